"""Making a program move first, although its game always begins with the person's move.

The person makes a move, and Arena takes it back before the program has begun to think. Only the
program's lists, dicts and arrays are put back. Whatever says whose turn it is stays as the move
left it, so the program goes on to reply, and finds an empty board.

This may leave a trace, such as a count of moves. `learning` checks that it makes no difference.
"""

import copy
import sys
from collections.abc import Sequence
from contextlib import suppress
from types import FrameType, ModuleType
from typing import Any

from arena.plugins.conventions.driven.tracker import Tracker
from arena.plugins.conventions.own_game.variables import frames_of
from arena.plugins.conventions.program.introspection import is_array
from arena.plugins.fresh_games.checkpoint import Checkpoint, OpaqueError

_MOST_CALLS_IN_BETWEEN = 2000
"""If a program makes more calls while its move is waiting to be taken back, it is thinking."""


class TakingBack:
    """Takes back the next move that is made in a running program.

    Once the board has changed, `delay` calls or returns are let by, in which the program may finish
    recording the move.
    """

    def __init__(self, modules: Sequence[ModuleType], tracker: Tracker, delay: int) -> None:
        self._modules, self._tracker, self._board = modules, tracker, tracker.board()
        self._files = {module.__file__ for module in modules}
        self._delay, self._calls_in_between = delay, 0
        self._depth: int | None = None
        """How deep in the program's calls the move was made, once it has been."""
        self._containers = {path: v for path, v in tracker.variables().items() if _is_container(v)}
        self._checkpoints = []
        for each in {id(each): each for each in self._containers.values()}.values():
            with suppress(OpaqueError):
                self._checkpoints.append(Checkpoint([each]))
        self.is_done = False
        sys.setprofile(self._on_event)

    def stop(self) -> None:
        """Stop waiting for the move."""
        sys.setprofile(None)

    def _on_event(self, frame: FrameType, event: str, _: object) -> None:
        running = {"call": frame.f_back, "return": frame}.get(event)
        if not running or running.f_code.co_filename not in self._files:
            return
        depth = len(frames_of(self._modules, running))
        if self._depth is None and self._tracker.board() == self._board:
            return
        if self._depth is not None and depth > self._depth:
            self._calls_in_between += 1
            if self._calls_in_between > _MOST_CALLS_IN_BETWEEN:
                self.stop()
            return
        self._depth = depth - (event == "return")
        self._delay -= 1
        if self._delay < 0:
            self.stop()
            self._put_back()

    def _put_back(self) -> None:
        now = self._tracker.variables()
        for each in self._checkpoints:
            each.restore_objects()
        for path, old in self._containers.items():
            new = now.get(path)
            if new is not old and type(new) is type(old):  # The move has made a new board.
                _fill(new, copy.copy(old))
        self.is_done = True


def _is_container(value: object) -> bool:
    return issubclass(type(value), list | dict | set) or is_array(value)


def _fill(container: Any, contents: Any) -> None:
    if isinstance(container, dict | set):
        container.clear()
        container.update(contents)
    else:
        with suppress(ValueError):  # It is an array of another shape.
            container[:] = contents
