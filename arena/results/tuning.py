"""The result of tuning an agent's options.

Whether the tuning helped is judged only by a final match between the tuned agent and the original.
"""

import textwrap
from dataclasses import dataclass
from typing import Self

from arena.core.messages import counted
from arena.stats.estimate import Estimate
from arena.store.plan import TuningLog


@dataclass(frozen=True)
class Tuning:
    """What `arena.tune` returns: the values it found, and how they did against the old ones."""

    values: dict[str, float]
    """The tuned value of each option, by its path, such as `weights.centre`."""
    games: int
    """The number of games that were spent on trying out values for the options."""
    confirmation_games: int
    elo: float | None
    """The tuned agent's lead over the starting one; None if either won every game."""
    elo_low: float | None
    elo_high: float | None
    better: bool
    """Whether the tuned agent is clearly stronger: its lead's whole 95% interval is above 0."""
    verdict: str
    played_now: int
    warnings: list[str]

    @classmethod
    def of(
        cls, log: TuningLog, lead: Estimate, games: int, played_now: int, warnings: list[str]
    ) -> Self:
        """Build the result from the record of a tuning, and its final match against the original.

        `lead` is the tuned agent's lead in that match, and `games` is the match's number of games.
        """
        better = lead.low is not None and lead.low > 0
        judged = "better than" if better else "no better than"
        if lead.high is not None and lead.high < 0:
            judged = "no better, and in fact worse, than"
        verdict = f"The tuned agent is {judged} {log.start}, going by {counted(games, 'game')} "
        verdict += f"on fresh openings: {_describe_lead(lead)}."
        values = log.rounds[-1].values
        return cls(values, log.games, games, *lead, better, verdict, played_now, warnings)

    def __str__(self) -> str:
        width = max(map(len, self.values))
        lines = (f"  {path:{width}}  {value}" for path, value in self.values.items())
        title = f"After {counted(self.games, 'game')} of tuning:"
        return "\n".join([title, *lines, "", textwrap.fill(self.verdict, 80)])


def _describe_lead(lead: Estimate) -> str:
    elo, low, high = (None if each is None else f"{round(each):+}" for each in lead)
    if not (low or high):
        return "every pair of games was the same, so there is no interval"
    if lead.is_vague():
        return "there are too few games to measure its lead"
    if not (low and high):
        return f"it won every game, so at least {low} Elo" if low else "it lost every game"
    return f"{elo} Elo (95%: {low} to {high})"
