"""What a config expects of its agents, and what `verify` and `examine` found of them."""

from dataclasses import dataclass
from typing import Any, Literal

Key = Literal[
    "max_losses", "min_score", "max_forfeits", "never_loses", "max_blunders", "min_horizon"
]
FROM_VERIFY = {"never_loses"}
"""The keys of `expect` that are settled by running `verify` on the agent, and not by games."""
FROM_EXAMINE = {"max_blunders", "min_horizon"}
"""The keys of `expect` that are settled by running `examine` on the agent, and not by games."""


@dataclass(frozen=True)
class Expectation:
    """One limit that one agent must meet, such as losing at most 0 games to `random`."""

    agent: str
    against: str | None
    """The name or pattern that selected the `opponents`, as the user wrote it."""
    opponents: tuple[str, ...]
    key: Key
    limit: bool | int | float
    entry: int = 0
    """The index of its entry in `expect`. An entry earns points only if all its limits are met."""
    points: int | float | None = None


@dataclass(frozen=True)
class Inspection:
    """What `verify` and `examine` found out about one agent."""

    never_loses: bool | None = None
    verified: str = ""
    """The text of `verify` that store formats 1 and 2 kept in place of `details`."""
    blunders: int | None = None
    forfeits: int = 0
    horizon: int | None = None
    """How many plies ahead the agent was shown to see, or None if every answer was right."""
    examined: str = ""
    """The text of `examine` that store formats 1 and 2 kept in place of `details`."""
    judged: int | None = None
    """How many positions were judged, or None if they were all the positions of the game."""
    unjudged: int = 0
    """How many of the agent's moves were too hard to judge. Any of them may be a blunder."""
    timed_out_in_verify: bool = False
    """Whether every loss that `verify` found is a timeout."""
    timeouts: int = 0
    """How many of the `forfeits` were timeouts."""
    details: dict[str, Any] | None = None
    """All that `verify` and `examine` found, as JSON, with the boards that feedback draws."""
