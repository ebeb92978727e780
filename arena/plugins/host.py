"""The host: the separate process in which a user's Python agent or heuristic runs.

The process that plays the game uses `agents.hosted` to call the methods of this module's `Host`.
`processes.remote` carries those calls between the two processes.
"""

import contextlib
import faulthandler
import sys
from collections.abc import Sequence
from time import perf_counter
from typing import Any, NamedTuple, Protocol, cast, runtime_checkable

from arena.core.agent import Agent, AgentSpec, ForfeitError, Saved, Turn
from arena.core.decision import Decision, MoveScores, ObservedMove, Scorer
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position, replay
from arena.core.rules import Buffer, Preparation
from arena.plugins import loading
from arena.plugins.call_counting import CallCounter, legal_moves_in_order
from arena.plugins.dependency_audit import DependencyAudit
from arena.plugins.fresh_games.caches import CACHES
from arena.plugins.fresh_games.checkpoint import OpaqueError, user_modules
from arena.plugins.fresh_games.restoring import CannotRestoreError, RestoringAgent
from arena.plugins.fresh_games.seeding import GENERATORS
from arena.plugins.watchdog import WATCHDOG
from arena.processes.forks import Forks, ProcWatch
from arena.processes.leftovers import Leftovers
from arena.processes.remote import CALLER

Route = tuple[str | None, Sequence[str]]
"""A position as it is sent to the agent's process: where to start, and the moves to play.

The start is a position written as text, or None to go on from the last position that was sent.
"""


class Readiness(NamedTuple):
    """What the process that runs a user's agent reports once the agent is ready to play."""

    preparation: Preparation
    warnings: list[str]
    plays_one_game: bool
    """Whether the agent needs a new process for every game, as nothing else can reset it."""
    begins_at_once: bool
    """Whether beginning a game takes no more than putting the agent's variables back."""


@runtime_checkable
class SelfChecking(Protocol):
    """An agent that has no cause to remember a game, and that can be tried to see if it has."""

    def acts_as_when_loaded(self) -> bool:
        """Return whether the agent still answers as it did before its first game."""


def become_host(game: Game, limits: Limits) -> None:
    """Get this process ready to load a user's agent. This cannot be undone."""
    faulthandler.enable()
    sys.dont_write_bytecode = True
    sys.stdout = sys.stderr  # That is written line by line, so a crash loses no output.
    WATCHDOG.limits = limits
    if game.is_user_code:
        replay(game, "", ())  # This loads the game's modules, which are not the agent's.


class Host:
    """Runs one user's agent in a process of its own, and answers Arena's calls to that agent.

    Call `load` and then `prepare` before anything else. The calling process checks each answer
    against the return type that the method declares.
    """

    def __init__(self, spec: AgentSpec, game: Game, limits: Limits) -> None:
        self._spec, self._game, self._limits = spec, game, limits
        self._plays_in_forks = self._plays_one_game = self._has_played = False

    def blame(self, error: BaseException) -> ForfeitError:
        """Return the forfeit for an unexpected exception, which counts as the agent's crash."""
        return ForfeitError.caused_by(error)

    def load(self) -> None:
        """Load the user's code. From now on, tell the calling process of each file that it uses."""
        become_host(self._game, self._limits)
        self._forks, earlier_modules = Forks(), set(sys.modules)
        self._proc = ProcWatch()
        self._other_modules = list(sys.modules.values())
        """The modules that are not the agent's, such as those of a user's game."""
        if not self._spec.learns:
            CACHES.watch()
        GENERATORS.replace_system_seeds()
        DependencyAudit(CALLER.send_progress).start()
        self._agent = self._spec.make_agent(self._game, self._limits)
        GENERATORS.loading_has_ended()
        self._loaded = [*loading.LOADED, *user_modules(sys.modules.keys() - earlier_modules)]
        self._player: Agent = self._agent
        """The agent that plays the games, wrapped if need be so that it is reset for each one."""
        self._turn = Turn(0, self._limits.clock)

    def prepare(self, may_restore: bool, may_fork: bool) -> Readiness:
        """Compile whatever the agent needs, and choose how it will be reset before each game.

        Return a report of the outcome, with any warnings about the agent.
        """
        agent = self._agent
        agent.start()
        if not (self._spec.learns or agent.preparation.code):  # Compiled code keeps no state.
            self._choose_how_to_start_afresh(may_restore, may_fork)
        self._leftovers = Leftovers()
        begins_at_once = agent.begins_at_once and isinstance(self._player, RestoringAgent)
        return Readiness(agent.preparation, agent.warnings(), self._plays_one_game, begins_at_once)

    def probe(self) -> list[str]:
        """Return the warnings that come of trying the agent's heuristic on made-up boards."""
        return self._agent.probe()

    def has_used_proc(self) -> bool:
        """Say whether the agent has looked its own process up in /proc."""
        return self._proc.is_used

    def is_as_good_as_new(self) -> bool:
        """Say whether the agent's next game would begin here just as it would in a new process."""
        is_reset = self._plays_in_forks or isinstance(self._player, RestoringAgent)
        return is_reset and not self._leftovers.exist()

    def _choose_how_to_start_afresh(self, may_restore: bool, may_fork: bool) -> None:
        if self._limits.clock:  # The time that an earlier game's entries save could decide a game.
            CACHES.are_pure = False
        if may_restore:
            with contextlib.suppress(OpaqueError):
                self._player = RestoringAgent(self._agent, self._loaded)
                return
        CACHES.are_pure = False  # No entry outlives its game, so none needs watching.
        self._plays_in_forks = may_fork and self._forks.are_possible()
        self._plays_one_game = not self._plays_in_forks

    def begin_game(self, seed: int) -> bool:
        """Begin a game. Return False if the agent cannot be reset without a new process."""
        if self._plays_one_game and self._has_played and not self._can_play_on():
            return False
        self._has_played = True
        if self._plays_in_forks:
            seed = self._forks.next_copy(seed)
            CALLER.take_over()
            if self._game.is_user_code:
                WATCHDOG.start()  # A fork does not copy its thread.
        self._turn = Turn(seed, self._limits.clock)
        try:
            self._player.begin_game(seed)
        except CannotRestoreError:
            return False
        return True

    def _can_play_on(self) -> bool:
        """Say whether an agent that cannot be reset is seen not to need it.

        That spares a network that has started threads from being loaded again for each game.
        """
        return isinstance(self._agent, SelfChecking) and self._agent.acts_as_when_loaded()

    def choose(self, route: Route, seconds: float | None, moves_to_go: int | None) -> Decision:
        """Return the agent's move. `seconds` and `moves_to_go` are what its clock shows."""
        turn = self._turn
        turn.began, turn.seconds, turn.moves_to_go = perf_counter(), seconds, moves_to_go
        return self._player.choose(self._position_at(route), turn)

    def choose_in_new_game(self, seed: int, route: Route) -> Decision | None:
        """Begin a game and return the agent's move, or None if that needs a new process."""
        return self.choose(route, None, None) if self.begin_game(seed) else None

    def take_report(self) -> Decision:
        """Return what the agent had reported about the move that it has just failed to make."""
        return self._agent.take_report(self._turn)

    def choose_observed(self, route: Route, order: list[str]) -> ObservedMove:
        """Return the agent's move, with the calls that it made to find it.

        If the legal moves are given in an `order`, the agent sees them so, and nothing is counted.
        """
        # What earlier positions left in a cache would spare this one its search.
        CACHES.are_pure = False
        CACHES.clear()
        position, turn = self._position_at(route), self._turn
        turn.began = perf_counter()
        if order:
            with legal_moves_in_order(position, order):
                return ObservedMove(self._player.choose(position, turn).move)
        if self._agent.counts_nodes:
            decision = self._player.choose(position, turn)
            return ObservedMove(decision.move, decision.nodes)
        with CallCounter(self._other_modules) as counter:
            move = self._player.choose(position, turn).move
        return ObservedMove(move, None, counter.calls())

    def save(self) -> Saved | None:
        """Save the agent's state after its latest move, so that `rewind` can go back to it.

        Return whether it has used chance in this game, as a `Saved`, or None if it cannot be saved.
        """
        return self._player.save()

    def rewind(self, moves: int) -> bool:
        """Restore the state saved after that many of the agent's moves. Return False on failure."""
        return self._player.rewind(moves)

    def choices(self, route: Route) -> list[str] | None:
        """Return the moves among which the agent picks at random, or None if they are not known."""
        return self._agent.choices(self._position_at(route))

    def choices_at(self, route: Route, depth: int, max_nodes: int) -> list[str] | None:
        """Return the moves among which the agent would pick if it searched to `depth`.

        Return None if they are not known, or if that search is too costly.
        """
        return self._agent.choices_at(self._position_at(route), depth, max_nodes)

    def score_moves(self, route: Route) -> MoveScores | None:
        """Return the agent's score for each legal move, or None if it only ever chooses a move."""
        self._turn.began = perf_counter()
        return self._agent.score_moves(self._position_at(route), self._turn)

    def score_cells(self, cells: Buffer, piece: int) -> int:
        """Score a board with the user's heuristic, for a search that runs in another process."""
        return int(cast(Any, self._agent).heuristic.of_cells(cells, piece))

    def open_scorer(self) -> bool | None:
        """Get ready to score positions as the agent does, so that its game tree can be drawn.

        Return whether the agent uses alpha-beta pruning, or None if it searches no tree.
        """
        scorer = self._agent.scorer()
        if scorer is None:
            return None
        self._scorer: Scorer = scorer
        return scorer.pruning

    def score(self, route: Route, depth: int, searcher: int) -> int:
        """Return the agent's score of a position for the player to move, searching to `depth`.

        The heuristic takes the point of view of the player `searcher`.
        """
        return self._scorer.score(self._position_at(route), depth, searcher)

    def line(self, route: Route, depth: int, start: str | None) -> tuple[str, ...]:
        """Return the moves that the agent expects both sides to play, searching to `depth`.

        If a move is given as `start`, they begin with it.
        """
        return self._scorer.line(self._position_at(route), depth, start)

    def display_score(self, score: int) -> float:
        """Convert a score from the agent's search to the scale that users are shown."""
        return self._scorer.display_score(score)

    def _position_at(self, route: Route) -> Position:
        start, moves = route
        if start is not None:
            self._position = replay(self._game, start, ())
        for move in moves:
            self._position = self._position.play(move)
        return self._position
