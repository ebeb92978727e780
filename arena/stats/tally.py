"""A count of wins, draws and losses."""

from collections.abc import Iterable
from dataclasses import dataclass

from arena.core.record import GameBlock, Result


@dataclass(frozen=True)
class Tally:
    """The wins, draws and losses of some games, from one agent's side."""

    wins: int = 0
    draws: int = 0
    losses: int = 0
    forfeits: int = 0
    """How many of the losses were forfeits."""

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.wins + other.wins,
            self.draws + other.draws,
            self.losses + other.losses,
            self.forfeits + other.forfeits,
        )

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def points(self) -> float:
        """One point for each win, and half a point for each draw."""
        return self.wins + self.draws / 2

    @property
    def score(self) -> float | None:
        """The average points per game, from 0 to 1, or None if there are no games."""
        return self.points / self.games if self.games else None

    def __str__(self) -> str:
        return f"{self.wins}–{self.draws}–{self.losses}"


def total(tallies: Iterable[Tally]) -> Tally:
    """Return the sum of the tallies."""
    return sum(tallies, Tally())


def tally_block(block: GameBlock) -> Tally:
    """Count the first-named agent's wins, draws and losses in some games between two agents.

    A forfeit counts as an ordinary loss, so the tally's `forfeits` is always 0.
    """
    wins = draws = 0
    for seated, rows in block.seatings():
        results = block.columns["result"][rows]
        wins += results.count(Result.FIRST if seated == block.names else Result.SECOND)
        draws += results.count(Result.DRAW)
    return Tally(wins, draws, len(block.rows) - wins - draws)
