"""Two small types for Elo figures, `Estimate` and `Anchor`, which can be used without NumPy."""

import math
from typing import NamedTuple

WIDEST_USEFUL = 800
"""The width in Elo of an interval that allows any score from 9% to 91%, and so tells nothing."""


class Estimate(NamedTuple):
    """A rating or a lead in Elo, with the two ends of its 95% interval.

    A figure is None if the games do not determine it, as when one agent won every game.
    """

    elo: float | None = None
    low: float | None = None
    high: float | None = None

    def is_vague(self, origin: float = 0) -> bool:
        """Return whether the games were too few to tell anything, even which side of `origin`."""
        if self.low is None and self.high is None:
            return False
        low = -math.inf if self.low is None else self.low
        high = math.inf if self.high is None else self.high
        return low <= origin <= high and high - low > WIDEST_USEFUL

    def __neg__(self) -> "Estimate":
        """Return the same lead as seen from the opponent's side."""
        # Subtracting from 0.0 never gives -0.0, which would be printed with its sign.
        return Estimate(*(x if x is None else 0.0 - x for x in (self.elo, self.high, self.low)))


class Anchor(NamedTuple):
    """An agent whose rating is fixed, so that the other ratings can be compared between runs."""

    agent: str
    elo: float
