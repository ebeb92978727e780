"""What it takes to be an agent."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from random import Random
from time import perf_counter
from typing import Any, Self

from arena.core.appraisal import Appraisal, MoveAppraisal
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.options import Spec
from arena.core.position import Position
from arena.core.record import Termination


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


class ForfeitError(Exception):
    """The agent has failed, and loses this one game."""

    def __init__(self, termination: Termination, detail: str) -> None:
        super().__init__(termination, detail)
        self.termination = termination
        self.detail = detail


class Agent(ABC):
    """Turns a position into a move. One agent plays many games, one at a time."""

    nodes: int | None = 0
    """The positions that the last `choose` looked at, if that is known."""

    def begin_game(self, seed: int) -> None:  # noqa: B027
        """Get ready for a new game. No clock is running."""

    @abstractmethod
    def choose(self, position: Position, context: Context) -> str: ...

    def choices(self, position: Position) -> list[str] | None:
        """The moves among which `choose` picks uniformly, or None if that cannot be known."""
        return None

    def appraise(self, position: Position, context: Context) -> Appraisal:
        """How the agent sees the position. One that keeps no scores only says what it plays."""
        began = perf_counter()
        best = self.choices(position) or [self.choose(position, context)]
        moves = [MoveAppraisal(move) for move in position.legal_moves()]
        return Appraisal(position.player, best, moves, self.nodes, perf_counter() - began)

    def close(self) -> None:  # noqa: B027
        """Release whatever the agent holds."""


@dataclass(frozen=True, kw_only=True)
class AgentSpec(Spec, ABC):
    """Subclass this, declare options with `option`, and add a line to `arena.agents.AGENTS`."""

    @property
    def states_choices(self) -> bool:
        """Whether the agent's `choices` are known, and depend on the position alone."""
        return False

    @property
    def fixed_depth(self) -> int | None:
        """The most plies that it ever looks ahead, if there is such a number."""
        return None

    def for_game(self, game: Game[Any]) -> Self:
        """Check the options against the game, and fill in those that depend on it."""
        return self

    @abstractmethod
    def build(self, game: Game[Any], limits: Limits) -> Agent:
        """Make the agent. Slow preparation, such as compiling, belongs here."""
