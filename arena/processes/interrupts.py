"""Interrupting the main thread so that the code in it cannot swallow the interruption."""

import contextlib
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from arena.core.user_code import Origin, is_user_file, origin_of_file
from arena.processes.system import ALARM, END, on_signal, signal_main_thread

LONGEST_WAIT_SECONDS = 2.0


def heed_interrupts() -> None:
    """Make both Ctrl-C and a request to terminate raise `KeyboardInterrupt`.

    A shell's background job, which starts out ignoring Ctrl-C, goes on ignoring it.
    """
    on_signal(END, _interrupt)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)


@contextlib.contextmanager
def heeding_ctrl_c() -> Iterator[None]:
    """Handle Ctrl-C within this block, unless the user's program has a handler of its own."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, _interrupt)
    try:
        yield
    finally:
        if signal.getsignal(signal.SIGINT) is _interrupt:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Raise `KeyboardInterrupt`, after waiting for the end of any library's import.

    Compiled libraries swallow any error in parts of their import. A second signal does not wait,
    and one is sent if the import goes on for long.
    """
    importing = _library_import(frame)
    if importing is None or sys.getprofile():
        raise KeyboardInterrupt
    second_signal = threading.Timer(LONGEST_WAIT_SECONDS, signal_main_thread, [number])
    second_signal.daemon = True

    def raise_at_its_end(current: FrameType, event: str, _: object) -> None:
        if current is importing and event == "return":
            second_signal.cancel()
            raise KeyboardInterrupt  # That also removes this function.

    second_signal.start()
    sys.setprofile(raise_at_its_end)


def _library_import(frame: FrameType | None) -> FrameType | None:
    """Return the frame of the outermost import under way that is running no user's code."""
    found = None
    while frame and not is_user_file(frame.f_code.co_filename):
        if frame.f_code.co_name == "_find_and_load":
            found = frame
        frame = frame.f_back
    return found


class MainThreadInterrupter:
    """Lets another thread raise an error in the main thread. Create it in the main thread."""

    def __init__(self) -> None:
        self._error = Exception()
        self._is_still_wanted: Callable[[], bool] = lambda: False
        self._is_repeat = False
        on_signal(ALARM, self._raise)

    def interrupt(self, error: Exception, is_still_wanted: Callable[[], bool]) -> None:
        """Raise `error` in the main thread, if `is_still_wanted()` when the signal gets there.

        If the last interruption is still wanted, then a user's code has caught it. This one is then
        raised again in that code's `except` clause, where nothing catches it.
        """
        self._is_repeat = self._is_still_wanted()
        self._error, self._is_still_wanted = error, is_still_wanted
        signal_main_thread(ALARM)

    def _raise(self, number: int, frame: FrameType | None) -> None:
        error = self._error
        if not self._is_still_wanted():
            return

        def raise_at_next_line(frame: FrameType, event: str, argument: object) -> Any:
            if event == "line":
                raise error  # This also ends the tracing.
            return raise_at_next_line

        if self._is_repeat and (entry := _entry_to_users_code(frame)):
            sys.settrace(lambda *_: None)
            entry.f_trace = raise_at_next_line
        raise error


def _entry_to_users_code(frame: FrameType | None) -> FrameType | None:
    """Return the frame on this stack that Arena called last, if that is not Arena's own."""
    entry = None
    for each, _ in traceback.walk_stack(frame) if frame else ():
        if origin_of_file(each.f_code.co_filename) is Origin.ARENA:
            break
        entry = each
    return entry
