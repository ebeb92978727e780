"""One call to a function of a user's game, and the error that says where it went wrong.

An exception brings its own line, but a wrong answer does not. So the call is made once more, line
by line, to see which line returned that answer or changed what it should not have.
"""

import contextlib
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from types import FrameType
from typing import Any

from arena.core.compiled import MOST_MOVES
from arena.core.errors import RulesError, describe_exception, file_and_line
from arena.core.move_codes import PlainMove
from arena.core.rules import Cells
from arena.core.user_code import Origin, origin_of_module
from arena.plugins.calling import place_of
from arena.plugins.function_game.board_type import BoardType
from arena.plugins.watchdog import WATCHDOG


def position_text(form: BoardType, cells: Cells, player: int) -> str:
    """Write a position as its rows and its mover: `4,4,0/4,4,0 1`."""
    return "/".join(",".join(map(str, row)) for row in form.rows_of(cells)) + f" {player}"


@dataclass(slots=True)
class Call:
    """A call `function(board, *arguments)` in one position, where `player` (1 or 2) is to move."""

    name: str
    function: Callable[..., Any]
    form: BoardType
    cells: Cells
    player: int
    arguments: tuple[Any, ...]
    move: PlainMove | None = None
    """The move that the call is about, if there is one."""

    def make(self, board: Any) -> Any:
        """Call the function with `board`, under the watchdog. Any exception is a `RulesError`."""
        try:
            return WATCHDOG.watch(self._describe_overdue, self._answer, board)
        except RulesError:
            raise
        except (Exception, SystemExit) as error:
            frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
            inside = next((self._inside(frame) for frame in frames[::-1] if _is_users(frame)), "")
            raise self.fault(f"raised {describe_exception(error)}", place=inside) from error

    def fault(self, problem: str, remedy: str = "", place: str | None = None) -> RulesError:
        """Return an error that names the function, the line and the position.

        `problem` is the rest of a sentence that begins with the function's name. The line is by
        default the one at which the function returns.
        """
        if place is None:
            place = self._trace(lambda board: None)[0]
        return RulesError(self._sentences(f"{problem}{place}", remedy))

    def line_that_changes(self, observe: Callable[[Any], object]) -> str:
        """Return the place of the line that leaves `observe(board)` different than it was."""
        return self._trace(observe)[1]

    def _answer(self, board: Any) -> Any:
        answer = self.function(board, *self.arguments)
        # A generator runs only as it is read, and may never end.
        return list(islice(answer, MOST_MOVES + 1)) if isinstance(answer, Iterator) else answer

    def _sentences(self, problem: str, remedy: str) -> str:
        position = f'The position was "{position_text(self.form, self.cells, self.player)}"'
        if self.move is not None:
            position += f", and the {'last ' if self.name == 'winner' else ''}move {self.move}"
        return " ".join(filter(None, [f"{self.name}() {problem}.", remedy, f"{position}."]))

    def _describe_overdue(self, problem: str, remedy: str) -> str:
        running = sys._current_frames().get(WATCHDOG.main_thread or 0)
        stack = traceback.walk_stack(running) if running else ()
        place = next((self._line_of(frame) for frame, _ in stack if _is_users(frame)), "")
        return self._sentences(f"{problem}{place or place_of(self.function)}", remedy)

    def _trace(self, observe: Callable[[Any], object]) -> tuple[str, str]:
        """Make the call again, and return the places of two of its lines.

        They are the line that returns, and the line that last moves `observe(board)` away from its
        first value. Where the function is defined stands in for either if it is not found.
        """
        board = self.form.board_of(self.cells)
        at_first, was_changed = observe(board), False
        last_line = changing_line = place_of(self.function)

        def on_event(frame: FrameType, event: str, _: object) -> Any:
            nonlocal last_line, changing_line, was_changed
            if not _is_users(frame):
                return None
            is_changed = observe(board) != at_first
            if is_changed and not was_changed:
                changing_line = last_line
            was_changed = is_changed
            # After a helper returns, the line that called it is still running.
            caller = frame.f_back
            is_helper = event == "return" and caller and _is_users(caller)
            last_line = self._line_of(caller if caller and is_helper else frame)
            return on_event

        def traced() -> None:
            earlier = sys.gettrace()
            sys.settrace(on_event)
            try:
                self._answer(board)
            finally:
                sys.settrace(earlier)

        with contextlib.suppress(Exception, SystemExit):
            WATCHDOG.watch(self._describe_overdue, traced)
        return last_line, changing_line

    def _line_of(self, frame: FrameType) -> str:
        code = frame.f_code
        place = file_and_line(code.co_filename, frame.f_lineno or code.co_firstlineno)
        return place + self._inside(frame)

    def _inside(self, frame: FrameType) -> str:
        """Name the function that a frame runs, as in `, inside moves()`, unless it is this call's.

        A comprehension or a lambda counts as a part of the function that holds it.
        """
        names = [name for name in frame.f_code.co_qualname.split(".") if name.isidentifier()]
        return f", inside {names[-1]}()" if names and names[-1] != self.name else ""


def _is_users(frame: FrameType) -> bool:
    return origin_of_module(frame.f_globals) is Origin.USER
