"""The host: the process in which a user's Python agent or heuristic runs.

`agents.hosted` is the other end, which calls the methods of `Host` through `processes.remote`.
"""

import contextlib
import faulthandler
import sys
from collections.abc import Sequence
from time import perf_counter
from typing import Any, NamedTuple, cast

from arena.core.agent import Agent, AgentSpec, ForfeitError, Saved, Turn
from arena.core.decision import Decision, MoveScores, Scorer
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position, replay
from arena.core.rules import Buffer, Preparation
from arena.plugins import loading
from arena.plugins.dependency_audit import DependencyAudit
from arena.plugins.fresh_games.caches import CACHES
from arena.plugins.fresh_games.checkpoint import OpaqueError, user_modules
from arena.plugins.fresh_games.restoring import CannotRestoreError, RestoringAgent
from arena.plugins.fresh_games.seeding import GENERATORS
from arena.plugins.watchdog import WATCHDOG
from arena.processes.forks import Forks
from arena.processes.remote import CALLER

Route = tuple[str | None, Sequence[str]]
"""How a position is sent: the text of a start, or None for the last position sent, then moves."""


class Readiness(NamedTuple):
    """What a host reports once its agent is ready to play."""

    preparation: Preparation
    warnings: list[str]
    plays_one_game: bool
    """Whether every game needs a new host, as there is no other way to start it afresh."""


class Host:
    """Holds one agent, and answers for it. Call `load` and then `prepare` before anything else.

    Each answer is checked against the return type that is declared here.
    """

    def __init__(self, spec: AgentSpec, game: Game, limits: Limits) -> None:
        self._spec, self._game, self._limits = spec, game, limits
        self._plays_in_forks = self._plays_one_game = self._has_played = False

    def blame(self, error: BaseException) -> ForfeitError:
        """Treat any unexpected exception in this process as the agent's crash."""
        return ForfeitError.caused_by(error)

    def load(self) -> None:
        """Load the user's code, and report each file that it uses as progress from now on."""
        faulthandler.enable()
        sys.dont_write_bytecode = True
        sys.stdout = sys.stderr  # That is written line by line, so a crash loses no output.
        WATCHDOG.limits = self._limits
        if self._game.is_user_code:
            replay(self._game, "", ())  # This loads the game's modules, which are not the agent's.
        self._forks, earlier_modules = Forks(), set(sys.modules)
        if not self._spec.learns:
            CACHES.watch()
        GENERATORS.replace_system_seeds()
        DependencyAudit(CALLER.send_progress).start()
        self._agent = self._spec.make_agent(self._game, self._limits)
        GENERATORS.loading_has_ended()
        self._loaded = [*loading.LOADED, *user_modules(sys.modules.keys() - earlier_modules)]
        self._player: Agent = self._agent
        """The agent as it plays games, with whatever makes each of them start afresh."""
        self._turn = Turn(0, self._limits.clock)

    def prepare(self, may_restore: bool) -> Readiness:
        """Compile whatever the agent needs, and choose how each game will start afresh."""
        agent = self._agent
        agent.start()
        if not (self._spec.learns or agent.preparation.code):  # Compiled code keeps no state.
            self._choose_how_to_start_afresh(may_restore)
        return Readiness(agent.preparation, agent.warnings(), self._plays_one_game)

    def _choose_how_to_start_afresh(self, may_restore: bool) -> None:
        if self._limits.clock:  # The time that an earlier game's entries save could decide a game.
            CACHES.are_pure = False
        if may_restore:
            with contextlib.suppress(OpaqueError):
                self._player = RestoringAgent(self._agent, self._loaded)
                return
        CACHES.are_pure = False  # No entry outlives its game, so none needs watching.
        self._plays_in_forks = self._forks.are_possible()
        self._plays_one_game = not self._plays_in_forks

    def begin_game(self, seed: int) -> bool:
        """Begin a game, or return False if only a new host could start it afresh."""
        if self._plays_one_game and self._has_played:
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

    def choose(self, route: Route, seconds: float | None, moves_to_go: int | None) -> Decision:
        """Return the agent's move. `seconds` and `moves_to_go` are what its clock shows."""
        turn = self._turn
        turn.began, turn.seconds, turn.moves_to_go = perf_counter(), seconds, moves_to_go
        return self._player.choose(self._position_at(route), turn)

    def save(self) -> Saved | None:
        """Answer `Agent.save`."""
        return self._player.save()

    def rewind(self, moves: int) -> bool:
        """Answer `Agent.rewind`."""
        return self._player.rewind(moves)

    def choices(self, route: Route) -> list[str] | None:
        """Answer `Agent.choices`."""
        return self._agent.choices(self._position_at(route))

    def choices_at(self, route: Route, depth: int, max_nodes: int) -> list[str] | None:
        """Answer `Agent.choices_at`."""
        return self._agent.choices_at(self._position_at(route), depth, max_nodes)

    def score_moves(self, route: Route) -> MoveScores | None:
        """Answer `Agent.score_moves`."""
        self._turn.began = perf_counter()
        return self._agent.score_moves(self._position_at(route), self._turn)

    def score_cells(self, cells: Buffer, piece: int) -> int:
        """Score a board with the user's heuristic, for a search that runs in another process."""
        return int(cast(Any, self._agent).heuristic.of_cells(cells, piece))

    def open_scorer(self) -> bool | None:
        """Make the agent's `Scorer`, and return whether it prunes. Return None if there is none."""
        scorer = self._agent.scorer()
        if scorer is None:
            return None
        self._scorer: Scorer = scorer
        return scorer.pruning

    def score(self, route: Route, depth: int, searcher: int) -> int:
        """Answer `Scorer.score`."""
        return self._scorer.score(self._position_at(route), depth, searcher)

    def line(self, route: Route, depth: int) -> tuple[str, ...]:
        """Answer `Scorer.line`."""
        return self._scorer.line(self._position_at(route), depth)

    def display_score(self, score: int) -> float:
        """Answer `Scorer.display_score`."""
        return self._scorer.display_score(score)

    def _position_at(self, route: Route) -> Position:
        start, moves = route
        if start is not None:
            self._position = replay(self._game, start, ())
        for move in moves:
            self._position = self._position.play(move)
        return self._position
