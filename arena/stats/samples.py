"""The independent pieces of evidence that a match consists of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Sample(NamedTuple):
    """The games of one opening, or else one pair or one game, from the agent's side."""

    games_as_first: int
    points_as_first: float
    games_as_second: int
    points_as_second: float
    times: int = 1
    """How many samples turned out this way."""
    opening: int | None = None
    """Set where the sample is an opening, which other matches may have played too."""

    @property
    def games(self) -> int:
        return self.games_as_first + self.games_as_second

    @property
    def score(self) -> float:
        return (self.points_as_first + self.points_as_second) / self.games


@dataclass(frozen=True)
class Match:
    """All the games between two agents."""

    agent: str
    opponent: str
    samples: Sequence[Sample]
    distinct_games: int
    identical: bool = False
    """Whether it is one pair of games over and over, move for move."""
    walkover: bool = False
    """Whether one of the two forfeited every game."""

    @property
    def size(self) -> int:
        return sum(sample.times for sample in self.samples)

    @property
    def games(self) -> int:
        return sum(sample.times * sample.games for sample in self.samples)

    @property
    def share_as_first(self) -> float:
        return sum(sample.times * sample.games_as_first for sample in self.samples) / self.games
