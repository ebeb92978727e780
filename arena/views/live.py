"""A few lines under the progress bar that say how a run stands."""

import sys
from collections.abc import Callable
from time import perf_counter
from typing import NoReturn

from tqdm import tqdm

from arena.core.words import counted
from arena.results.summary import Summary
from arena.views import sections
from arena.views.labels import cut_names
from arena.views.layout import table

MOST_ROWS = 8
NAME_WIDTH = 24
METER_WIDTH = 31
SHORTEST_REST = 0.5
REST_FOR_EACH_SECOND = 20
"""The games need the cores, so working out the standings gets a twentieth of one."""


class LiveView:
    def __init__(self) -> None:
        self._lines: list[tqdm[NoReturn]] = []
        self._due = perf_counter() + SHORTEST_REST

    @staticmethod
    def can_show() -> bool:
        return sys.stderr is not None and sys.stderr.isatty()

    def offer(self, so_far: Callable[[], Summary]) -> None:
        if (began := perf_counter()) < self._due:
            return
        for at, text in enumerate(lines(so_far())):
            if at == len(self._lines):
                self._lines.append(tqdm(bar_format="{desc}", leave=False, dynamic_ncols=True))
            self._lines[at].set_description_str(text)
        self._due = began + max(SHORTEST_REST, REST_FOR_EACH_SECOND * (perf_counter() - began))

    def close(self) -> None:
        for line in reversed(self._lines):
            line.close()


def lines(summary: Summary) -> list[str]:
    if not summary.games:
        return []
    if len(summary.tallies) > 2:
        standings = sections.standings(summary)
        rows = standings.short_rows(NAME_WIDTH)[:MOST_ROWS]
        return table(standings.header, rows, gap=1).split("\n")
    agent, opponent = summary.plan.matches[0]
    tally, lead = summary.tallies[agent], summary.strengths.lead(agent, opponent)
    elo, interval = sections.elo_cells(lead)
    short = cut_names((agent, opponent), NAME_WIDTH)
    found = [
        f"{short[agent]} against {short[opponent]}: {tally}",
        f"Elo {elo} (95% interval: {interval})",
    ]
    if test := summary.sprt():
        share = (test["llr"] - test["lower"]) / (test["upper"] - test["lower"])
        place = round(min(max(share, 0), 1) * (METER_WIDTH - 1))
        meter = "-" * place + "|" + "-" * (METER_WIDTH - 1 - place)
        found.append(
            f"LLR {test['llr']:+.2f}  H0 {test['lower']:.2f} [{meter}] {test['upper']:.2f} H1  "
            + counted(test["pairs"], "pair")
        )
    return found
