"""What it takes to be an agent."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from random import Random
from time import perf_counter
from typing import Any, ClassVar, NamedTuple, Self

from arena.core.adjudication import Scale
from arena.core.decision import Appraisal, Decision, MoveAppraisal, Scorer, reported_figures
from arena.core.dependency import Use
from arena.core.errors import Unavailable, describe_exception, trace_of
from arena.core.game import Game
from arena.core.limits import Clock, Limits
from arena.core.options import Spec, option
from arena.core.position import Position
from arena.core.randomness import RandomStream
from arena.core.record import Termination
from arena.core.rules import Preparation


class Context:
    """What an agent is told besides the position."""

    __slots__ = ("_reported", "_rng", "_seed", "increment", "moves_to_go", "seconds")

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._rng: Random | None = None
        self._reported: dict[str, Any] = {}
        self.seconds: float | None = None
        """The time left for this move, or None if there is no clock."""
        self.increment: float | None = None
        """The seconds added after each move, or None unless the clock is for the whole game."""
        self.moves_to_go: int | None = None
        """On a clock such as 40/60, the moves until more time is given, this one included."""

    @property
    def rng(self) -> Random:
        """A generator seeded for this game and seat."""
        if self._rng is None:
            self._rng = Random(self._seed)
        return self._rng

    def report(
        self, *, score: float | None = None, depth: int | None = None, nodes: int | None = None
    ) -> None:
        """Put this move's figures on record. A higher `score` is better for the player to move."""
        self._reported |= reported_figures(score, depth, nodes)


def decision_from(move: str, context: Context) -> Decision:
    """With what has been reported since the last one."""
    reported, context._reported = context._reported, {}
    return Decision(move, **reported)


class Turn(Context):
    """What Arena's own agents are told. The referee keeps one for each seat."""

    __slots__ = ("began", "clock", "opponent", "random")

    def __init__(self, seed: int, clock: Clock | None = None) -> None:
        self._seed, self._rng = seed, None
        self.random = RandomStream(seed)
        self.clock = clock
        self.seconds, self.moves_to_go = (clock.at_start, clock.moves) if clock else (None, None)
        self.increment = clock.increment if clock and not clock.per_move else None
        self.opponent: Turn | None = None
        """The other seat's, in a game where either has a clock."""
        self.began = perf_counter()

    def spend(self, used: float) -> None:
        """Charge a move to the clock, and add the time that the move earns."""
        if not (clock := self.clock) or clock.per_move:
            return
        self.seconds = max(0.0, (self.seconds or 0.0) - used) + clock.increment
        if self.moves_to_go == 1:
            self.seconds += clock.seconds
            self.moves_to_go = clock.moves
        elif self.moves_to_go:
            self.moves_to_go -= 1

    def stop_time(self, own_seconds: float | None) -> float | None:
        """When an agent that budgets its time, and has that limit of its own, should move."""
        share = self.clock.share(self.seconds or 0, self.moves_to_go) if self.clock else None
        limits = [each for each in (own_seconds, share) if each is not None]
        return self.began + min(limits) if limits else None


class ForfeitError(Exception):
    """The agent has failed or resigned, and loses this one game."""

    def __init__(self, termination: Termination, detail: str, trace: str = "") -> None:
        super().__init__(termination, detail, trace)
        self.termination = termination
        self.detail = detail
        self.trace = trace

    @classmethod
    def caused_by(cls, error: BaseException) -> Self:
        return cls(Termination.CRASH, describe_exception(error), trace_of(error))

    @classmethod
    def out_of_time(cls) -> Self:
        return cls(Termination.TIMEOUT, "out of time")


class VoidGameError(Unavailable):
    """What the referee raises when the agent in `seat` is unavailable."""

    seat: int


class Log(NamedTuple):
    """What an outside agent has done besides making moves."""

    output: str
    failures: tuple[str, ...] = ()
    uses: tuple[Use, ...] = ()
    """The files and programs that it has used for the first time."""

    def headed(self, heading: str) -> "Log":
        output = heading + self.output if self.output else ""
        return Log(output, tuple(heading + each for each in self.failures), self.uses)


class Saved(NamedTuple):
    """What is learnt from saving an agent in mid-game."""

    has_used_chance: bool
    """Whether it has drawn a random number in this game, so that another seed might sway it."""


class Agent(ABC):
    """Turns a position into a move. One agent plays many games, one at a time."""

    counts_nodes = True
    """Its count of nodes is known even in a game where it never moves."""
    keeps_time = False
    """It always stops within its time, so any overrun is the machine's doing and is forgiven."""
    preparation = Preparation()
    """Once it has started, how its heuristic will run."""
    restarts_for_each_game = False
    """Beginning a game takes a new process, and so is slow."""

    def start(self) -> None:  # noqa: B027
        """Find out now, rather than in the first game, whether the agent can start at all."""

    def warnings(self) -> list[str]:
        """Once it has started, what may spoil its games. Each reads on from the agent's name."""
        return [self.preparation.warning] if self.preparation.warning else []

    def begin_game(self, seed: int) -> None:  # noqa: B027
        """Get ready for a new game. No clock is running."""

    @abstractmethod
    def choose(self, position: Position, turn: Turn) -> Decision: ...

    def choices(self, position: Position) -> list[str] | None:
        """The moves among which `choose` picks uniformly, or None if that cannot be known."""
        return None

    def choices_at(self, position: Position, depth: int, max_nodes: int) -> list[str] | None:
        """Its `choices` if it looked that far ahead. None if that is out of reach."""
        return None

    def appraise(self, position: Position, turn: Turn) -> Appraisal:
        """How the agent sees the position. One that keeps no scores only says what it plays."""
        turn.began = perf_counter()
        decision = self.choose(position, turn)
        seconds, best = perf_counter() - turn.began, self.choices(position) or [decision.move]
        moves = [MoveAppraisal(move) for move in position.legal_moves()]
        return Appraisal(position.player, best, moves, decision.nodes, seconds)

    def save(self) -> Saved | None:
        """Remember how it stands after the move that it has just made. None if it cannot."""
        return None

    def rewind(self, moves: int) -> bool:
        """Go back to where it was saved after that many of its moves, and say if it could."""
        return False

    def game_state(self) -> list[object] | None:
        """The objects that hold all that it knows of the present game, if there are such."""
        return None

    def forfeited(self, forfeit: ForfeitError) -> None:  # noqa: B027
        """The referee has ended the game against this agent."""

    def take_log(self) -> Log:
        """What there has been to log since the last call."""
        return Log("")

    def close(self) -> None:  # noqa: B027
        """Release whatever the agent holds."""


@dataclass(frozen=True, kw_only=True)
class AgentSpec(Spec, ABC):
    """Subclass this, declare options with `option`, and add a line to `arena.agents.AGENTS`."""

    gives_scores: ClassVar[bool] = True
    """Whether its `appraise` can say more than which move it plays."""

    time: Clock | None = option(None, "its own clock, in place of the tournament's")

    def settings(self) -> dict[str, Any]:
        return super().settings() | ({"time": str(self.time)} if self.time else {})

    @property
    def states_choices(self) -> bool:
        """Whether the agent's `choices` are known, and depend on the position alone."""
        return False

    @property
    def searches_to_the_end(self) -> bool:
        return False

    @property
    def is_outside(self) -> bool:
        """Whether it runs anyone else's code, and so needs a process of its own."""
        return False

    @property
    def learns(self) -> bool:
        """Whether it is meant to keep what it has learnt from one game to the next."""
        return getattr(self, "fresh", None) is False

    @property
    def watches_the_time(self) -> bool:
        """Whether its moves depend on the machine's speed, even with no clock."""
        return getattr(self, "seconds", None) is not None

    @property
    def threads(self) -> int:
        """The cores that it is known to use while it thinks."""
        return 1

    @property
    def fixed_depth(self) -> int | None:
        """The most plies that it ever looks ahead, if there is such a number."""
        return None

    @property
    def remark(self) -> str:
        """What the user should be told about how its options were filled in."""
        return ""

    def score_scale(self, game: Game) -> Scale:
        """The scale of the scores in its decisions."""
        return Scale.OWN

    def at_depth(self, depth: int) -> "AgentSpec | None":
        """An agent that chooses as this one would with that depth, if depth is its only limit."""
        return None

    def for_game(self, game: Game) -> Self:
        """Check the options against the game, and fill in those that depend on it."""
        return self

    @abstractmethod
    def build(self, game: Game, limits: Limits) -> Agent:
        """Make the agent. Slow preparation, such as compiling, belongs here."""

    def build_here(self, game: Game, limits: Limits) -> Agent:
        """Make the agent with any Python code of a user's running in this very process."""
        return self.build(game, limits)

    def build_borrowing(self, game: Game, limits: Limits, lent: Preparation) -> Agent:
        """Make the agent, with the machine code from its host running in this very process."""
        return self.build(game, limits)

    def scorer(self, game: Game, limits: Limits) -> Scorer | None:
        """None unless it is a minimax. A user's heuristic then runs in this very process."""
        return None
