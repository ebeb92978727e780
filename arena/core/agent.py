"""What it takes to be an agent."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from random import Random
from typing import Any, Self

from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.options import Spec
from arena.core.position import Position


class Context:
    """What an agent is told besides the position."""

    __slots__ = ("_rng", "_seed", "seconds")

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._rng: Random | None = None
        self.seconds: float | None = None
        """The time left for this move, or None if there is no clock."""

    @property
    def rng(self) -> Random:
        """A generator seeded for this game and seat."""
        if self._rng is None:
            self._rng = Random(self._seed)
        return self._rng


class Agent(ABC):
    """Turns a position into a move. One agent plays many games, one at a time."""

    nodes: int | None = 0
    """The positions that the last `choose` looked at, if that is known."""

    @abstractmethod
    def choose(self, position: Position, context: Context) -> str: ...

    def choices(self, position: Position) -> list[str] | None:
        """The moves among which `choose` picks uniformly, or None if that cannot be known."""
        return None

    def close(self) -> None:  # noqa: B027
        """Release whatever the agent holds."""


@dataclass(frozen=True, kw_only=True)
class AgentSpec(Spec, ABC):
    """Subclass this, declare options with `option`, and add a line to `arena.agents.AGENTS`."""

    def for_game(self, game: Game[Any]) -> Self:
        """Check the options against the game, and fill in those that depend on it."""
        return self

    @abstractmethod
    def build(self, game: Game[Any], limits: Limits) -> Agent:
        """Make the agent. Slow preparation, such as compiling, belongs here."""
