"""The requirements that a config sets its agents, and the results of checking an agent.

There are two checks: `verify` finds out whether an agent can lose, and `examine` looks for its
blunders in test positions.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

Key = Literal[
    "max_losses",
    "min_score",
    "max_forfeits",
    "never_loses",
    "max_blunders",
    "min_horizon",
    "min_agreement",
    "max_work",
]
FROM_VERIFY = {"never_loses"}
"""The requirements in a config's `expect` that are decided by asking if an agent can lose.

`verify` does that by its own search, so the tournament's games play no part.
"""
FROM_COMPARISON = {"min_agreement", "max_work"}
"""The requirements in a config's `expect` that compare an agent with the one named by `like`."""
FROM_EXAMINE = {"max_blunders", "min_horizon"} | FROM_COMPARISON
"""The requirements in a config's `expect` that are decided by asking an agent test positions.

`examine` does that, so the tournament's games play no part.
"""
REFERENCE = "the reference program"
"""What a student is told in place of the name in `like`, which means nothing outside the config."""


@dataclass(frozen=True)
class Expectation:
    """One requirement that one agent must meet, such as losing at most 0 games to `random`."""

    agent: str
    against: str | None
    """The name or pattern that selected the `opponents`, as the user wrote it."""
    opponents: tuple[str, ...]
    key: Key
    limit: bool | int | float
    entry: int = 0
    """The index of the entry in the config's `expect` list that this requirement comes from.

    An entry may hold several requirements, and earns its points only if all of them are met.
    """
    points: int | float | None = None
    like: str | None = None
    """The name of the model: the agent with whose moves or nodes this one's are compared."""
    positions: str | None = None
    """The file of test positions, as the config names it, or None for the game's usual exam."""
    positions_path: str | None = None
    """The absolute path of the file of test positions."""
    title: str | None = None
    """The teacher's own name for the entry, to show in the marks and the feedback."""


@dataclass(frozen=True)
class Inspection:
    """Whether one agent can lose, as `verify` found, and its blunders, as `examine` found."""

    never_loses: bool | None = None
    verified: str = ""
    """The report on whether the agent can lose, as text.

    Only runs stored in database formats 1 and 2 have it. Later ones keep `details` instead.
    """
    blunders: int | None = None
    forfeits: int = 0
    horizon: int | None = None
    """How many plies ahead the agent was shown to see, or None if it made no wrong move."""
    examined: str = ""
    """The report on the agent's blunders, as text.

    Only runs stored in database formats 1 and 2 have it. Later ones keep `details` instead.
    """
    judged: int | None = None
    """In how many positions the agent's move was checked for a blunder.

    It is None if the agent was tested on every position of the game.
    """
    unjudged: int = 0
    """How many of the agent's moves needed too much search to check. Any may be a blunder."""
    timed_out_in_verify: bool = False
    """Whether the search for ways to beat the agent found losses, and all were timeouts."""
    timeouts: int = 0
    """How many of the agent's forfeits in the test positions were for running out of time."""
    details: dict[str, Any] | None = None
    """The full results of checking the agent for losses and blunders, as JSON values.

    They include the example boards that are drawn in the feedback to the agent's author.
    """
    comparisons: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By the name of each model, the agent's `analysis.comparison.Comparison` as JSON values."""
    files: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By the name of each file of test positions, what was found in those, as JSON values."""

    def in_positions(self, file: str | None) -> "Inspection":
        """Return what was found in the positions of a file, or with None in the usual exam."""
        return self if file is None else Inspection(**self.files[file])

    @property
    def has_forfeits(self) -> bool:
        """Whether the agent forfeited in any test position, of whichever file or comparison."""
        counts = [self.forfeits, *(each["forfeits"] for each in self.comparisons.values())]
        return any(counts) or any(self.in_positions(file).has_forfeits for file in self.files)
