"""What a tournament file says must be true of its agents."""

from dataclasses import dataclass
from typing import Literal

Key = Literal[
    "max_losses", "min_score", "max_forfeits", "never_loses", "max_blunders", "min_horizon"
]
FROM_VERIFY, FROM_EXAMINE = {"never_loses"}, {"max_blunders", "min_horizon"}
"""The keys that games cannot settle."""


@dataclass(frozen=True)
class Expectation:
    agent: str
    against: str | None
    """As the user wrote it."""
    opponents: tuple[str, ...]
    key: Key
    limit: bool | int | float
    entry: int = 0
    """Which entry of `expect` it comes from. An entry's points need all of its expectations."""
    points: int | float | None = None


@dataclass(frozen=True)
class Inspection:
    """What `verify` and `examine` found of one agent, in numbers and in their own words."""

    never_loses: bool | None = None
    verified: str = ""
    blunders: int | None = None
    forfeits: int = 0
    horizon: int | None = None
    """The plies that it was shown to see. None if every answer was right."""
    examined: str = ""
    judged: int | None = None
    """How many positions its blunders and horizon rest on, unless on all that the game has."""
    unjudged: int = 0
    """The answers that could not be solved. Any of them may be a blunder."""
    timed_out_in_verify: bool = False
    """Whether every loss that `verify` found is a timeout."""
    timeouts: int = 0
    """That part of `forfeits`."""
