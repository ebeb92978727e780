"""The process in which a user's Python agent or heuristic runs."""

import contextlib
import faulthandler
import sys
from collections.abc import Sequence
from time import perf_counter
from typing import Any, cast

from arena.core.agent import Agent, AgentSpec, ForfeitError, Saved, Turn
from arena.core.decision import Appraisal
from arena.core.errors import ArenaError
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position, replay
from arena.core.rules import Buffer, Preparation
from arena.plugins import loading
from arena.plugins.audit import Audit
from arena.plugins.caches import CACHES
from arena.plugins.checkpoint import OpaqueError, users_modules
from arena.plugins.fresh import CannotRestoreError, Restoring
from arena.plugins.seeding import GENERATORS
from arena.plugins.watchdog import WATCHDOG
from arena.processes.forks import Forks
from arena.processes.messages import Parent


class Host:
    """Each public method answers the request of its name. The positions here are only copies.

    A position comes as `moves` from the text `start`, or from the last position if that is None.
    """

    def __init__(self, parent: Parent) -> None:
        self._parent = parent
        self._forks: Forks | None = None
        """Set if each game is played in a fork of this process."""
        self._plays_one_game = self._has_played = False

    def build(self, spec: AgentSpec, game: Game, limits: Limits) -> None:
        self._spec, self._game, self._limits = spec, game, limits
        WATCHDOG.limits = limits
        if game.is_outside:
            WATCHDOG.start_in_host()
            replay(game, "", ())  # This loads the game's modules, which are not the agent's.
        self._before_loading, modules = Forks(), set(sys.modules)
        if not spec.learns:
            CACHES.watch()
        GENERATORS.replace_system_seeds()
        Audit(self._parent.mention).start()
        self._agent = spec.build_here(game, limits)
        GENERATORS.loading_has_ended()
        self._loaded = [*loading.LOADED, *users_modules(sys.modules.keys() - modules)]
        self._player: Agent = self._agent
        """The agent as it plays games, with whatever makes each of them start afresh."""
        self._turn = Turn(0, limits.clock)

    def start(self, may_restore: bool) -> tuple[Preparation, list[str], bool]:
        """The last of the three says whether this process can play only one game."""
        agent = self._agent
        agent.start()
        if not (self._spec.learns or agent.preparation.code):  # What compiles keeps nothing.
            self._choose_how_to_start_afresh(may_restore)
        return agent.preparation, agent.warnings(), self._plays_one_game

    def _choose_how_to_start_afresh(self, may_restore: bool) -> None:
        if self._limits.clock:  # The time that an earlier game's entries save could decide one.
            CACHES.are_pure = False
        if may_restore:
            with contextlib.suppress(OpaqueError):
                self._player = Restoring(self._agent, self._loaded)
                return
        CACHES.are_pure = False  # No entry outlives its game, so none needs watching.
        if self._before_loading.are_possible():
            self._forks = self._before_loading
        else:
            self._plays_one_game = True

    def begin_game(self, seed: int) -> bool:
        """False if it takes a new process to start the game afresh."""
        if self._plays_one_game and self._has_played:
            return False
        self._has_played = True
        if self._forks:
            seed = self._forks.next_copy(seed)
            self._parent.take_over()
            if self._game.is_outside:
                WATCHDOG.start_in_host()  # Its thread is not copied.
        self._turn = Turn(seed, self._limits.clock)
        try:
            self._player.begin_game(seed)
        except CannotRestoreError:
            return False
        return True

    def save(self) -> Saved | None:
        return self._player.save()

    def rewind(self, moves: int) -> bool:
        return self._player.rewind(moves)

    def choose(
        self, start: str | None, moves: Sequence[str], seconds: float | None, to_go: int | None
    ) -> tuple[Any, ...]:
        """The fields of a `Decision`: a plain tuple is several times quicker to send."""
        turn = self._turn
        turn.began, turn.seconds, turn.moves_to_go = perf_counter(), seconds, to_go
        return tuple(self._player.choose(self._reach(start, moves), turn))

    def of_cells(self, cells: Buffer, piece: int) -> int:
        """For a search that has borrowed the heuristic's machine code, and got no score from it."""
        return int(cast(Any, self._agent).heuristic.of_cells(cells, piece))

    def choices(self, start: str | None, moves: Sequence[str]) -> list[str] | None:
        return self._agent.choices(self._reach(start, moves))

    def choices_at(
        self, start: str | None, moves: Sequence[str], depth: int, max_nodes: int
    ) -> list[str] | None:
        return self._agent.choices_at(self._reach(start, moves), depth, max_nodes)

    def appraise(self, start: str | None, moves: Sequence[str]) -> Appraisal:
        self._turn.began = perf_counter()
        return self._agent.appraise(self._reach(start, moves), self._turn)

    def _reach(self, start: str | None, moves: Sequence[str]) -> Position:
        if start is not None:
            self._position = replay(self._game, start, ())
        for move in moves:
            self._position = self._position.play(move)
        return self._position


def main() -> None:
    parent = Parent()
    host = Host(parent)
    faulthandler.enable()
    sys.dont_write_bytecode = True
    sys.stdout = sys.stderr  # Line by line and in order, so a crash loses no output.
    for request, *arguments in parent:
        try:
            answer = getattr(host, request)(*arguments)
        except (ArenaError, ForfeitError) as error:
            answer = error
        except BaseException as error:
            answer = ForfeitError.caused_by(error)
        try:  # noqa: SIM105 - `suppress` would cost a microsecond a move.
            sys.stdout.flush()
        except Exception:  # The agent may have closed or replaced it.
            pass
        parent.send(answer)
