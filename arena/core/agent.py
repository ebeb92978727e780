"""The two forms of an agent: the `AgentSpec` that describes it, and the running `Agent`.

A spec is a frozen set of options, such as `minimax:depth=4`. `arena.agents.launch` turns a spec
into a running agent, and `arena.agents.ask` gets a move from one.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random
from time import perf_counter
from typing import Any, ClassVar, NamedTuple, Self

from arena.core.adjudication import Scale
from arena.core.decision import (
    Decision,
    MoveScores,
    ObservedMove,
    Scorer,
    checked_extras,
    checked_move_stats,
    checked_text,
)
from arena.core.dependency import Use
from arena.core.errors import Unavailable, describe_exception, trace_of
from arena.core.game import Game
from arena.core.limits import ENDLESS, Clock, Limits
from arena.core.options import Spec, option
from arena.core.own_files import OwnFiles
from arena.core.position import Position
from arena.core.randomness import RandomStream
from arena.core.record import MoveReport, Termination
from arena.core.rules import Preparation
from arena.core.source import File, Source


class Context:
    """What a user's agent is given besides the position: its clock and a random generator."""

    __slots__ = ("_reported", "_rng", "_seed", "increment", "moves_to_go", "seconds")

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._rng: Random | None = None
        self._reported: dict[str, Any] = {}
        self.seconds: float | None = None
        """The seconds left on the agent's clock for this move, or None if there is no clock."""
        self.increment: float | None = None
        """The seconds added after each move, or None unless the clock is for the whole game."""
        self.moves_to_go: int | None = None
        """How many moves, this one included, the agent must make before it is given more time.

        It is None except on a clock such as 40/60, which gives 60 seconds for every 40 moves.
        """

    @property
    def rng(self) -> Random:
        """A random generator that is seeded for this player in this game."""
        if self._rng is None:
            self._rng = Random(self._seed)
        return self._rng

    def report(
        self,
        *,
        score: float | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        text: str | None = None,
        **numbers: float | None,
    ) -> None:
        """Record how the move being chosen was found, to be stored with the game.

        A higher `score` is better for the player to move. Any further `numbers`, such as
        `entropy=0.4`, become columns of the table of moves, and a replay shows the `text`. If a
        name is reported twice for one move, the later value is kept.
        """
        self._reported |= checked_move_stats(score, depth, nodes)
        if numbers:
            self._reported["extras"] = checked_extras(self._reported.get("extras", {}) | numbers)
        if text is not None:
            self._reported["text"] = checked_text(text)


def decision_from(move: str, context: Context) -> Decision:
    """Return a `Decision` that holds `move` and the statistics that the agent reported with it.

    The statistics are then cleared from `context`, ready for the next move.
    """
    reported, context._reported = context._reported, {}
    return Decision(move, **reported)


class Turn(Context):
    """One player's clock, random numbers and running totals in one game.

    The same object is passed to the agent with each of its moves, and `ask` keeps it up to date.
    """

    __slots__ = (
        "began",
        "clock",
        "opponent",
        "random",
        "reports",
        "seconds_used",
        "times_asked",
        "total_nodes",
        "total_seconds",
    )

    def __init__(self, seed: int, clock: Clock | None = None) -> None:
        self._seed = seed
        self._rng = None
        self._reported = {}
        self.random = RandomStream(seed)
        self.clock = clock
        if clock:
            self.seconds = clock.at_start
            self.increment = None if clock.per_move else clock.increment
            self.moves_to_go = clock.moves
        else:
            self.seconds = self.increment = self.moves_to_go = None
        self.opponent: Turn | None = None
        """The other player's `Turn`, in a game where either player has a clock."""
        self.began = perf_counter()
        """The `perf_counter()` time at which the present move began.

        An agent may move it later, so that Arena's own work is not charged to the agent's clock.
        """
        self.seconds_used = 0.0
        """How long the agent took over its latest move."""
        self.total_seconds = 0.0
        self.total_nodes = self.times_asked = 0
        self.reports: tuple[MoveReport, ...] = ()
        """The further numbers and the text that the agent has reported in this game."""

    @property
    def seed(self) -> int:
        """The seed from which this player's random numbers in this game are made."""
        return self._seed

    def spend(self, used: float) -> None:
        """Charge a move's seconds to the clock, and add the time that the move earns."""
        clock = self.clock
        if not clock or clock.per_move:
            return
        self.seconds = max(0.0, (self.seconds or 0.0) - used) + clock.increment
        if self.moves_to_go == 1:
            self.seconds += clock.seconds
            self.moves_to_go = clock.moves
        elif self.moves_to_go:
            self.moves_to_go -= 1

    def stop_time(self, own_seconds: float | None) -> float | None:
        """Return the `perf_counter()` time at which a search should stop, or None for no limit.

        The search gets a sensible share of the clock, or the agent's own limit for each move,
        `own_seconds`, if that is less.
        """
        share = self.clock.share(self.seconds or 0, self.moves_to_go) if self.clock else None
        limits = [each for each in (own_seconds, share) if each is not None]
        return self.began + min(limits) if limits else None


class ForfeitError(Exception):
    """An agent has failed or resigned, and so loses the game that it is playing."""

    def __init__(self, termination: Termination, detail: str, trace: str = "") -> None:
        super().__init__(termination, detail, trace)
        self.termination = termination
        self.detail = detail
        self.trace = trace

    @classmethod
    def caused_by(cls, error: BaseException) -> Self:
        """Make the forfeit of an agent whose code raised `error`."""
        return cls(Termination.CRASH, describe_exception(error), trace_of(error))

    @classmethod
    def out_of_time(cls) -> Self:
        """Make the forfeit of an agent that overran its clock."""
        return cls(Termination.TIMEOUT, "out of time")


class VoidGameError(Unavailable):
    """A game was abandoned with no loser, because an agent could not play, as in an outage.

    The referee raises this. `seat` says which agent: 0 for the first player, 1 for the second.
    """

    seat: int


class Log(NamedTuple):
    """What a user's agent has printed, why it has forfeited, and which files it has used."""

    output: str
    """The text that the agent printed."""
    failures: tuple[str, ...] = ()
    """A description of each of the agent's forfeits."""
    uses: tuple[Use, ...] = ()
    """The files and programs that the agent has used for the first time."""

    def headed(self, heading: str) -> "Log":
        """Return this log with `heading` put before the output and before each failure."""
        output = heading + self.output if self.output else ""
        return Log(output, tuple(heading + each for each in self.failures), self.uses)


class Saved(NamedTuple):
    """What is learnt about an agent when `Agent.save` takes a snapshot of it during a game."""

    has_used_chance: bool
    """Whether the agent has drawn a random number in this game, and so may depend on its seed."""


class Agent(ABC):
    """A running agent, which turns positions into moves. It plays many games, one at a time.

    A subclass needs only `choose`. Use an agent in a `with` statement, or call `close`.
    """

    counts_nodes = True
    """Whether the agent always counts its nodes. If not, a total of 0 is stored as unknown."""
    keeps_time = False
    """Whether the agent is built to stop thinking before its clock runs out.

    If such an agent still runs out of time, a slow or busy machine is taken to be the cause.
    """
    preparation = Preparation()
    """Whether the agent's heuristic was compiled. This is known once the agent has started."""
    restarts_for_each_game = False
    """Whether `begin_game` has to start a new process, and so is slow."""
    begins_at_once = False
    """Whether `begin_game` is known to run none of a user's code, and so to need no time limit."""

    # Starting and stopping.

    def start(self) -> None:
        """Do any slow preparation, such as compiling or starting a process, before any game."""
        return

    def warnings(self) -> list[str]:
        """Return warnings about anything that may spoil the agent's games, once it has started.

        Each is the rest of a sentence that begins with the agent's name.
        """
        return [self.preparation.warning] if self.preparation.warning else []

    def probe(self) -> list[str]:
        """Return the warnings that come of trying a user's heuristic on made-up boards.

        Those calls could change what the heuristic remembers, so play no game afterwards.
        """
        return []

    def close(self) -> None:
        """Stop the agent's process, if it has one."""
        return

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # Playing.

    def begin_game(self, seed: int) -> None:
        """Get ready for a new game. No clock is running."""
        return

    @abstractmethod
    def choose(self, position: Position, turn: Turn) -> Decision:
        """Return the agent's move. Callers use `arena.agents.ask`, which also checks it."""

    def choose_in_new_game(self, position: Position, turn: Turn) -> Decision:
        """Begin a game with the turn's seed, and return the agent's move, unchecked.

        Use this only if the agent `begins_at_once`. It saves a message to an agent's process.
        """
        self.begin_game(turn.seed)
        return self.choose(position, turn)

    def choose_observed(self, position: Position, turn: Turn, order: list[str]) -> ObservedMove:
        """Return the agent's move, unchecked, with what Arena itself sees of its search.

        If the legal moves are given in an `order`, a user's Python is shown them in that order.
        """
        decision = self.choose(position, turn)
        return ObservedMove(decision.move, decision.nodes if self.counts_nodes else None)

    def take_report(self, turn: Turn) -> Decision:
        """After `choose` has failed, return what the agent had reported, with "" as the move."""
        return decision_from("", turn)

    def forfeited(self, forfeit: ForfeitError) -> None:
        """Tell the agent that it has forfeited, so that it can replace a process that failed."""
        return

    def take_log(self) -> Log:
        """Return the agent's printed output, forfeits and newly used files since the last call."""
        return Log("")

    # Showing how the agent thinks.

    def choices(self, position: Position) -> list[str] | None:
        """Return every move that the agent might play here, or None if they are not known.

        These are the moves among which `choose` picks at random.
        """
        return None

    def choices_at(self, position: Position, depth: int, max_nodes: int) -> list[str] | None:
        """Return every move that the agent might play here if it searched `depth` plies deep.

        Return None if the agent cannot say, or if the search would need more than `max_nodes`.
        """
        return None

    def score_moves(self, position: Position, turn: Turn) -> MoveScores | None:
        """Return the agent's score for each legal move, or None if it can only name its move."""
        return None

    def scorer(self) -> Scorer | None:
        """Return what is needed to draw the agent's game tree, or None if it searches no tree."""
        return None

    # Going back to an earlier move, which spares `arena verify` from replaying whole games.

    def save(self) -> Saved | None:
        """Save the agent's state after the move just made. Return None if it cannot be saved."""
        return None

    def rewind(self, moves: int) -> bool:
        """Put the agent back as it was saved after it had made `moves` moves of this game.

        Return whether that worked.
        """
        return False

    def game_state(self) -> list[object] | None:
        """Return the objects that hold the agent's memory of this game, or None if not known."""
        return None


@dataclass(frozen=True, kw_only=True)
class AgentSpec(Spec, ABC):
    """The options of one type of agent.

    To add a type, subclass this, declare its options with `option`, write `make_agent`, and add a
    line to `arena.agents.AGENTS`.
    """

    gives_scores: ClassVar[bool] = True
    """Whether the agent can give a score for each legal move, and not just name its own move."""
    shows_tree: ClassVar[bool] = False
    """Whether the agent has an `Agent.scorer`, from which its game tree can be drawn."""
    calls_a_server: ClassVar[bool] = False
    """Whether each move is a call to a server, which may be slow and may cost money.

    Such an agent uses no core while it waits, and many of it can play at once in threads. Starting
    it makes no call. Ask it for a move only if the user has asked for that.
    """

    time: Clock | None = option(None, "its own clock, in place of the tournament's")
    own_files: OwnFiles | None = field(default=None, compare=False, repr=False)
    """What the agent may see if it runs in the sandbox, or None if it does not run there."""

    @abstractmethod
    def make_agent(self, game: Game, limits: Limits) -> Agent:
        """Make the agent in this very process, without starting it.

        Callers use `arena.agents.launch`, which keeps a user's Python in a process of its own.
        """

    def for_game(self, game: Game) -> Self:
        """Return this agent's options, checked against `game` and with its defaults filled in."""
        return self

    def with_convention(self, game: Game, limits: Limits) -> Self:
        """Return these options, with the way to call a program that was not written for Arena.

        Finding that way may run the user's code, in a process of its own. If no way is found, the
        result has a `doubt`, and cannot play.
        """
        return self

    def may_see(self, files: Iterable[File]) -> bool:
        """Return whether the agent may use all of these files, as any outside the sandbox may."""
        return not self.own_files or self.own_files.holds(files)

    def has_price(self) -> bool:
        """Say whether an agent that `calls_a_server` can work out what its calls cost."""
        return False

    def check_server(self, game: Game) -> None:
        """Make one call, if the agent `calls_a_server`, to see that the server will answer it.

        Raise `InputError` for a fault that the user must mend, such as a bad key, and `Unavailable`
        for one that may pass.
        """
        return

    def compile_search(self, game: Game, limits: Limits) -> None:
        """Compile whatever of Arena's own the agent needs, without loading its user's code.

        A sandbox cannot add to Arena's cache, so each would otherwise compile that for itself.
        """
        return

    def written_definition(self) -> dict[str, Any]:
        """Return the part of `definition` that the user wrote, which is known with no code run."""
        return Spec.definition(self)

    def settings(self) -> dict[str, Any]:
        return super().settings() | ({"time": str(self.time)} if self.time else {})

    def without_clock(self) -> Self:
        """Return a copy of these options with no clock, for use outside a tournament."""
        return replace(self, time=ENDLESS)

    def at_depth(self, depth: int) -> "AgentSpec | None":
        """Return the options of the same agent, changed so that it searches `depth` plies deep.

        Return None unless a fixed depth is the only limit on the agent's search.
        """
        return None

    @cached_property
    def is_user_code(self) -> bool:
        """Whether the agent runs a user's Python or program, which gets a process of its own."""
        return self.folder is not None

    @property
    def needs_host(self) -> bool:
        """Whether the agent runs a user's Python, which is loaded in a separate host process."""
        return any(isinstance(value, Source) for value in self.settings().values())

    @property
    def lists_its_choices(self) -> bool:
        """Whether the agent can list every move that it might play in a position.

        The list, which `Agent.choices` gives, must depend on nothing but the position.
        """
        return False

    @property
    def searches_to_the_end(self) -> bool:
        """Whether the agent searches every line to the end of the game, and so never errs."""
        return False

    @property
    def fixed_depth(self) -> int | None:
        """The most plies that the agent ever looks ahead, or None if there is no such limit."""
        return None

    @property
    def learns(self) -> bool:
        """Whether the agent is meant to keep what it has learnt from one game to the next."""
        return getattr(self, "fresh", None) is False

    @property
    def watches_the_time(self) -> bool:
        """Whether the agent's moves depend on the machine's speed, even with no clock."""
        return getattr(self, "seconds", None) is not None

    def is_timed(self, limits: Limits) -> bool:
        """Say whether the machine's speed can change the agent's games under these limits."""
        return bool(limits.timed_by(self.time).clock) or self.watches_the_time

    @property
    def threads(self) -> int:
        """How many cores the agent is known to use while it thinks."""
        return 1

    @property
    def convention_in_words(self) -> str:
        """Sentences that say how Arena calls an agent that was not written for it, or else ""."""
        return ""

    @property
    def doubt(self) -> str:
        """Why Arena cannot tell how to call the agent, or "" if it can. See `with_convention`."""
        return ""

    @property
    def project_files(self) -> tuple[str, ...]:
        """The paths of the files that showed how to call the agent. It may play without them."""
        return ()

    def score_scale(self, game: Game) -> Scale:
        """Return the scale of the scores that the agent gives with its moves."""
        return Scale.OWN


@dataclass(frozen=True)
class SpecChanges:
    """An agent that is described as another agent with some of its options changed.

    Tuning describes the agents that it tries in this way. A worker process that already has the
    other agent's files needs nothing more to run this one.
    """

    base: str
    """The name of the agent whose options are changed."""
    changes: Mapping[str, Any]

    def applied_to(self, specs: Mapping[str, AgentSpec]) -> AgentSpec:
        """Return the original agent's options with these changes made to them.

        `specs` maps agents' names to their options, and must include the original agent.
        """
        return replace(specs[self.base], **self.changes)
