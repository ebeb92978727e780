"""An agent with a user's Python code in it, seen from outside the process that hosts it."""

import contextlib
from pathlib import Path
from typing import Any, cast

from arena.agents.supervised import Supervised
from arena.core.agent import AgentSpec, Saved, Turn
from arena.core.decision import Appraisal, Decision
from arena.core.dependency import Use
from arena.core.errors import RulesError
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.notices import notify
from arena.core.position import Position, way_between
from arena.plugins import host
from arena.processes.child import ChildError, SilentError
from arena.processes.messages import PythonChild
from arena.processes.pauses import awake

COMPILE_SECONDS = 300
"""Compiling is Arena's work, so the agent's own limits do not apply to it."""


class Hosted(Supervised[PythonChild]):
    """Passes each call to the agent that `spec.build_here` makes in the host."""

    logs_before_answering = True

    def __init__(self, spec: AgentSpec, folder: Path, game: Game, limits: Limits) -> None:
        super().__init__(game, limits)
        self._spec = spec
        self._folder = folder
        self._warnings: list[str] = []
        self._is_compiling = False
        self._may_restore = True
        """False once the agent has done something that restoring its variables cannot undo."""
        self._sent: Position | None = None
        """The position that the host holds."""

    def launch(self) -> PythonChild:
        memory, log = self.limits.memory_mb, self.keep_output
        return PythonChild(host.__name__, folder=self._folder, log=log, memory_mb=memory)

    def greet(self, child: PythonChild, deadline: float) -> None:
        self._sent = None
        self._call(child, deadline, ("build", self._spec, self.game, self.limits))
        self._is_compiling = True
        try:
            deadline = awake() + COMPILE_SECONDS
            started = self._call(child, deadline, ("start", self._may_restore))
            self.preparation, self._warnings, self.restarts_for_each_game = started
        finally:
            self._is_compiling = False

    def warnings(self) -> list[str]:
        return self._warnings

    def keep_output(self, data: bytes) -> None:
        if self._is_compiling:  # These are Arena's own words, which the user is waiting for.
            notify(data.decode(errors="replace").rstrip())
        else:
            super().keep_output(data)

    def new_game(self, child: PythonChild, seed: int, deadline: float) -> None:
        self._sent = None  # A fork holds no position from the game before.
        if not self._call(child, deadline, ("begin_game", seed)):
            self._may_restore = False
            self.close()
            child = self._connected()
            self._call(child, self.start_up_deadline(child), ("begin_game", seed))

    def ask(self, child: PythonChild, position: Position, turn: Turn) -> Decision:
        start, moves = self._way_to(position)
        request = "choose", start, moves, turn.seconds, turn.moves_to_go
        return Decision._make(self._call(child, self.deadline(turn), request))

    def choices(self, position: Position) -> list[str] | None:
        return cast(list[str] | None, self._about("choices", position))

    def choices_at(self, position: Position, depth: int, max_nodes: int) -> list[str] | None:
        return cast(list[str] | None, self._about("choices_at", position, depth, max_nodes))

    def appraise(self, position: Position, turn: Turn) -> Appraisal:
        return cast(Appraisal, self._about("appraise", position))

    def save(self) -> Saved | None:
        return cast(Saved | None, self._request("save"))

    def rewind(self, moves: int) -> bool:
        return bool(self._request("rewind", moves))

    def _about(self, question: str, position: Position, *more: object) -> Any:
        self._connected()  # A new host holds no position.
        return self._request(question, *self._way_to(position), *more)

    def _request(self, *request: object) -> Any:
        try:
            child = self._connected()
            return self._call(child, self.start_up_deadline(child), request)
        except ChildError as error:
            raise self.forfeit_for(error, None) from None

    def _way_to(self, position: Position) -> tuple[str | None, list[str]]:
        sent, self._sent = self._sent, position
        return way_between(sent, position)

    def _call(self, child: PythonChild, deadline: float, request: tuple[object, ...]) -> Any:
        try:
            answer = child.exchange(request, deadline)
            if type(answer) is Use:
                answer = self._past_any_uses(child, answer, deadline)
        except SilentError:
            if self.game.is_outside:
                self._blame_a_hung_game(child)
            raise
        if isinstance(answer, Exception):
            self._sent = None
            raise answer
        return answer

    def _past_any_uses(self, child: PythonChild, message: Any, deadline: float) -> Any:
        """The host tells of each file at once, so that a crash or a hang hides none."""
        while type(message) is Use:
            self._uses.append(message)
            message = child.receive(deadline)
        return message

    def _blame_a_hung_game(self, child: PythonChild) -> None:
        """A nudged host exits, unless it is in a call to the rules that then never returns."""
        child.nudge()
        child.time_by_the_clock()
        with contextlib.suppress(ChildError):
            deadline = awake() + 2 * self.limits.start_up
            answer = self._past_any_uses(child, child.receive(deadline), deadline)
            if isinstance(answer, RulesError):
                raise answer from None
