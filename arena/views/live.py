"""The live view: a few lines under the progress bar that say how a run stands."""

import sys
from collections.abc import Callable
from time import perf_counter
from typing import NoReturn

from tqdm import tqdm

from arena.core.messages import counted
from arena.results.summary import Summary
from arena.views import text
from arena.views.labels import cut_names
from arena.views.run import elo_cells, sprt_meter, standings_table

MOST_ROWS = 8
NAME_WIDTH = 24
SHORTEST_REST = 0.5
"""The fewest seconds between two updates."""
REST_FOR_EACH_SECOND = 20
"""The games need the cores, so working out the standings gets only a twentieth of one."""


class LiveView:
    """Keeps the standings of a run up to date in a terminal, while the games are played."""

    def __init__(self) -> None:
        self._lines: list[tqdm[NoReturn]] = []
        self._next_update = perf_counter() + SHORTEST_REST

    @staticmethod
    def can_show() -> bool:
        """Tell whether the standard error is a terminal, where lines can be redrawn."""
        return sys.stderr is not None and sys.stderr.isatty()

    def offer(self, so_far: Callable[[], Summary]) -> None:
        """Redraw the view if an update is due. Only then is `so_far` called for the results."""
        began = perf_counter()
        if began < self._next_update:
            return
        for at, line in enumerate(_lines(so_far())):
            if at == len(self._lines):
                self._lines.append(tqdm(bar_format="{desc}", leave=False, dynamic_ncols=True))
            self._lines[at].set_description_str(line)
        seconds_taken = perf_counter() - began
        self._next_update = began + max(SHORTEST_REST, REST_FOR_EACH_SECOND * seconds_taken)

    def close(self) -> None:
        """Remove the view from the terminal."""
        for line in reversed(self._lines):
            line.close()


def _lines(summary: Summary) -> list[str]:
    """Show the top of the standings or, for two agents, their score, Elo gap and SPRT."""
    if not summary.games:
        return []
    if len(summary.tallies) > 2:
        columns, rows = standings_table(summary).as_strings()
        leaders = text.with_short_names(rows, NAME_WIDTH)[:MOST_ROWS]
        return text.table(columns, leaders, gap=1).split("\n")
    agent, opponent = summary.plan.matches[0]
    elo, interval = elo_cells(summary.comparison.lead(agent, opponent))
    short = cut_names((agent, opponent), NAME_WIDTH)
    lines = [
        f"{short[agent]} against {short[opponent]}: {summary.tallies[agent]}",
        f"Elo {elo} (95% interval: {interval})",
    ]
    if summary.progress and (meter := sprt_meter(summary)):
        lines.append(f"{text.render_block(meter)}  {counted(summary.progress.pairs, 'pair')}")
    return lines
