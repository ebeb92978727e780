"""Arena's side of an agent that contains a user's Python code.

Such an agent runs in a separate process, called its host. This module sends requests to it.
"""

import contextlib
import pickle
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from time import perf_counter
from typing import TypeVar

from arena.agents.private_copy import PrivateCopy
from arena.agents.supervised import Supervised
from arena.agents.untrusted import (
    as_forfeit,
    checked_decision,
    failure_to_load,
    without_machine_code,
)
from arena.core.agent import AgentSpec, ForfeitError, Saved, Turn
from arena.core.decision import Decision, MoveScores, ObservedMove, Scorer
from arena.core.dependency import Use
from arena.core.errors import InputError, RulesError, Unavailable
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position, moves_between, start_text
from arena.core.record import Termination
from arena.core.rules import Buffer
from arena.plugins.conventions.playing.calling import NEEDS_EVERY_MOVE
from arena.plugins.host import Host, Route
from arena.processes.child import ChildError
from arena.processes.clocks import awake
from arena.processes.remote import Remote

T = TypeVar("T")

COMPILE_SECONDS = 300
"""The time allowed for compiling a user's heuristic and the search that calls it.

Compiling is Arena's work, so the agent's own time limits do not apply.
"""
PROBE_SECONDS = 3
"""How long to wait while a user's heuristic is tried on made-up boards."""
REPORT_SECONDS = 3
"""How long to wait for the answer to a question about a move that an agent failed to make."""


class Hosted(Supervised[Remote]):
    """An agent that forwards each call to the real agent, which runs in a separate process.

    That process is the host. A `Host` object in it builds the real agent, with the user's code.
    """

    logs_before_answering = True

    def __init__(self, spec: AgentSpec, game: Game, limits: Limits) -> None:
        super().__init__(game, limits)
        self._spec = spec
        self._warnings: list[str] = []
        self._may_restore = True
        """Whether the agent may be reset between games just by restoring its variables.

        It becomes False once the agent has done something that this cannot undo.
        """
        self._may_fork: bool | None = None if spec.own_files else True
        """Whether its games may be played in forks, or None if that is not yet known.

        A fork in the sandbox cannot look itself up in /proc. So a sandboxed agent first plays
        without one, which shows whether it does that.
        """
        self._last_sent: Position | None = None
        """The last position sent to the agent's process, so that only later moves need be sent."""

    def spawn(self) -> Remote:
        spec, game = self._spec, self.game
        if spec.own_files:
            self._copy = PrivateCopy(spec)
            self._copy.add_compiled_search(game, self.limits)
            spec = self._copy.of(replace(spec, own_files=None))
            game = self._copy.of(game) if game.is_user_code else game
        host = Host(spec, game, self.limits)
        self._pickled_host = self._copy.pickled(host) if self._copy else pickle.dumps(host)
        return Remote(
            Host.__module__,
            progress_type=Use,
            # When the agent's time ends in a call to a user's game, the game may be the one stuck.
            grace_seconds=2 * self.limits.start_up if self.game.is_user_code else 0,
            folder=spec.folder,
            sandbox=self._copy.sandbox() if self._copy else None,
            log=self.keep_output,
            memory_mb=self.limits.memory_mb,
        )

    def handshake(self, child: Remote, deadline: float) -> None:
        self._last_sent = None
        child.install(self._pickled_host)
        self._call_host(child, deadline, Host.load)
        resets = self._may_restore, bool(self._may_fork)
        ready = self._call_host(child, awake() + COMPILE_SECONDS, Host.prepare, *resets)
        self.preparation, self._warnings, plays_one_game, self.begins_at_once = ready
        self.restarts_for_each_game = plays_one_game and self._may_fork is not None
        if self._copy:
            self.preparation = without_machine_code(self.preparation)
            self._warnings = [*map(self._copy.original_text, self._warnings)]

    def warnings(self) -> list[str]:
        return self._warnings

    def probe(self) -> list[str]:
        if not self.preparation.is_user_code:
            return []
        try:
            return self._call_host(self.connected(), awake() + PROBE_SECONDS, Host.probe)
        except (ChildError, ForfeitError, InputError):
            return []  # If it hangs or crashes on a real board too, a game will show that.

    def new_game(self, child: Remote, seed: int, deadline: float) -> None:
        self._last_sent = None  # A fork holds no position from the game before.
        if not self._call_host(child, deadline, Host.begin_game, seed):
            self._give_up_on_resetting()
            child = self.connected()
            self._call_host(child, self.start_up_deadline(child), Host.begin_game, seed)

    def _give_up_on_resetting(self) -> None:
        """Stop a process that could not reset its agent, so that the next will try another way."""
        self._may_restore = False
        if self._may_fork is None:
            self._may_fork = not self.call(Host.has_used_proc)
        self.close()

    def request_move(self, child: Remote, position: Position, turn: Turn) -> Decision:
        route, deadline = self._route_to(position), self.deadline(turn)
        move = self._call_host(child, deadline, Host.choose, route, turn.seconds, turn.moves_to_go)
        return checked_decision(move) if self._copy else move

    def choose_in_new_game(self, position: Position, turn: Turn) -> Decision:
        if self._child:
            self._last_sent = None
            request = Host.choose_in_new_game, turn.seed, self._route_to(position)
            if move := self.on_the_clock(turn, self._call_host, self.deadline(turn), *request):
                return checked_decision(move) if self._copy else move
            self._give_up_on_resetting()
        self.begin_game(turn.seed)
        turn.began = perf_counter()  # Starting is never charged to an agent.
        return self.choose(position, turn)

    def take_report(self, turn: Turn) -> Decision:
        if self._child and not self._child.is_busy:  # The agent failed, but its process did not.
            with contextlib.suppress(ChildError, ForfeitError):
                deadline = awake() + REPORT_SECONDS
                return checked_decision(self._call_host(self._child, deadline, Host.take_report))
        return Decision("")

    def can_play_on_after(self, forfeit: ForfeitError) -> bool:
        # An agent that fails in every game would otherwise cost a new process for each.
        if forfeit.termination == Termination.TIMEOUT or "MemoryError" in forfeit.trace:
            return False
        return self.is_as_good_as_new()

    def is_as_good_as_new(self) -> bool:
        """Say whether the agent's process is running, and a new one would play no differently."""
        if self._child and not self._child.is_busy:
            with contextlib.suppress(ChildError, ForfeitError):
                deadline = awake() + REPORT_SECONDS
                return self._call_host(self._child, deadline, Host.is_as_good_as_new)
        return False

    def choose_observed(self, position: Position, turn: Turn, order: list[str]) -> ObservedMove:
        def request(child: Remote) -> ObservedMove:
            route, deadline = self._route_to(position), self.deadline(turn)
            return self._call_host(child, deadline, Host.choose_observed, route, order)

        return self.on_the_clock(turn, request)

    def choices(self, position: Position) -> list[str] | None:
        return self.call_about(Host.choices, position)

    def choices_at(self, position: Position, depth: int, max_nodes: int) -> list[str] | None:
        return self.call_about(Host.choices_at, position, depth, max_nodes)

    def score_moves(self, position: Position, turn: Turn) -> MoveScores | None:
        return self.call_about(Host.score_moves, position)

    def save(self) -> Saved | None:
        return self.call(Host.save)

    def rewind(self, moves: int) -> bool:
        return self.call(Host.rewind, moves)

    def scorer(self) -> Scorer | None:
        pruning = self.call(Host.open_scorer)
        return None if pruning is None else _HostedScorer(self, pruning)

    def score_cells(self, cells: Buffer, piece: int, turn: Turn) -> int:
        """Return the score that the user's heuristic, run as Python in its process, gives a board.

        The time that this takes counts towards the move that the agent is thinking about.
        """
        try:
            waited_from = awake()
            child = self.connected()
            turn.began += awake() - waited_from  # Starting is never charged to an agent.
            self.start_timing(child, turn)
            return self._call_host(child, self.deadline(turn), Host.score_cells, cells, piece)
        except InputError as error:
            raise ForfeitError(Termination.CRASH, str(error)) from None
        except ChildError as error:
            raise self.forfeit_for(error, turn) from None

    def call(self, method: Callable[..., T], *arguments: object) -> T:
        """Call a method of `Host` in the agent's process, and return its answer.

        This is for requests other than moves. They get as long as the agent gets for starting up.
        """
        try:
            child = self.connected()
            return self._call_host(child, self.start_up_deadline(child), method, *arguments)
        except ChildError as error:
            raise self.forfeit_for(error, None) from None

    def call_about(self, method: Callable[..., T], position: Position, *arguments: object) -> T:
        """Call a method of `Host` in the agent's process about a position, and return its answer.

        The position is the method's first argument, and is sent as the moves that lead to it.
        """
        self.connected()  # This comes first, as a new host holds no position.
        return self.call(method, self._route_to(position), *arguments)

    def _route_to(self, position: Position) -> Route:
        last_sent, self._last_sent = self._last_sent, position
        return moves_between(last_sent, position)

    def _call_host(
        self, child: Remote, deadline: float, method: Callable[..., T], *arguments: object
    ) -> T:
        copy = self._copy
        try:
            return child.call(deadline, method, arguments)
        except Exception as error:
            position, self._last_sent = self._last_sent, None
            if isinstance(error, RulesError) and child.is_busy:  # It is stuck in a user's game.
                self.close()
            if not copy or isinstance(error, ChildError) or self._lacks_the_moves(error, position):
                raise
            if isinstance(error, InputError) and method is Host.load:
                raise failure_to_load(error, copy) from None
            raise as_forfeit(error, copy) from None
        finally:
            if child.progress:  # Each file is reported as it is used, so a crash hides none.
                self._uses += copy.original_uses(child.progress) if copy else child.progress
                child.progress.clear()

    def _lacks_the_moves(self, error: Exception, position: Position | None) -> bool:
        """Say whether a program that is told each move was truly given a position without them."""
        is_claimed = isinstance(error, Unavailable) and error.cause == NEEDS_EVERY_MOVE
        is_adapted = bool(self._spec.convention_in_words)
        return is_claimed and is_adapted and position is not None and bool(start_text(position))


class _HostedScorer(Scorer):
    """Gets a minimax agent's scores for positions from the separate process that runs it."""

    def __init__(self, hosted: Hosted, pruning: bool) -> None:
        self._hosted, self.pruning = hosted, pruning
        self._display_score = cache(lambda score: hosted.call(Host.display_score, score))

    def score(self, position: Position, depth: int, searcher: int) -> int:
        return self._hosted.call_about(Host.score, position, depth, searcher)

    def line(self, position: Position, depth: int, start: str | None = None) -> tuple[str, ...]:
        return self._hosted.call_about(Host.line, position, depth, start)

    def display_score(self, score: int) -> float:
        return self._display_score(score)
