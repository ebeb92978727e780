"""Shows a tournament's standings in a few lines under the progress bar, as it is played."""

import sys
from collections.abc import Callable
from time import perf_counter
from typing import NoReturn

from tqdm import tqdm

from arena.core.messages import counted
from arena.results.summary import Summary
from arena.views import text
from arena.views.labels import short_names
from arena.views.run import elo_cells, sprt_meter, standings_table

MOST_ROWS = 8
NAME_WIDTH = 24
SHORTEST_REST = 0.5
"""The fewest seconds between two updates of the standings that are shown during a tournament."""
REST_FOR_EACH_SECOND = 20
"""The seconds between updates of the live standings, for each second that an update takes.

The games need the processor, so the standings get only a twentieth of one core's time.
"""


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
        """Redraw the live standings, if enough time has passed since they were last drawn.

        `so_far` is a function that sums up the results so far. It is called only for a redraw.
        """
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
    """Return the lines of text that show a tournament's progress: the top of the standings.

    With only two agents, they give the score, the difference in Elo, and the gauge of any
    sequential test (SPRT) of which agent is the stronger.
    """
    if not summary.games:
        return []
    short = short_names(summary.tallies, NAME_WIDTH)
    if len(summary.tallies) > 2:
        columns, rows = standings_table(summary).as_strings("text")
        leaders = [[short[name], *cells] for name, *cells in rows[:MOST_ROWS]]
        return text.table(columns, leaders, gap=1).split("\n")
    agent, opponent = summary.plan.matches[0]
    elo, interval = elo_cells(summary.comparison.lead(agent, opponent))
    lines = [
        f"{short[agent]} against {short[opponent]}: {summary.tallies[agent]}",
        f"Elo {elo} (95% interval: {interval})",
    ]
    if summary.progress and (meter := sprt_meter(summary)):
        lines.append(f"{text.render_block(meter)}  {counted(summary.progress.pairs, 'pair')}")
    return lines
