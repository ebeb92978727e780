"""Two small types for Elo figures, `Estimate` and `Anchor`, which can be used without NumPy."""

from typing import NamedTuple


class Estimate(NamedTuple):
    """A rating or a lead in Elo, with the two ends of its 95% interval.

    A figure is None if the games do not determine it, as when one agent won every game.
    """

    elo: float | None = None
    low: float | None = None
    high: float | None = None

    def __neg__(self) -> "Estimate":
        """Return the same lead as seen from the opponent's side."""
        # Subtracting from 0.0 never gives -0.0, which would be printed with its sign.
        return Estimate(*(x if x is None else 0.0 - x for x in (self.elo, self.high, self.low)))


class Anchor(NamedTuple):
    """An agent whose rating is fixed, so that the other ratings can be compared between runs."""

    agent: str
    elo: float
