"""Raising an exception in the main thread, as for Ctrl-C, so that no code there can swallow it."""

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
    """Within this `with` block, keep Ctrl-C from being lost while a library is being imported.

    Nothing is changed if the user's program has its own handler, or if this is not the main thread.
    """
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
    """Handle a signal by raising `KeyboardInterrupt`, once any library's import has finished.

    The wait is needed since compiled libraries swallow any error in parts of their import. A second
    signal raises at once, and a timer sends one if the import goes on for long.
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
    """Return the stack frame of the library import that is under way, or None if there is none.

    Of nested imports this is the outermost. An import that is running a user's code does not count.
    """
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
        """Send the main thread a signal that raises `error` there, if `is_still_wanted()` by then.

        If the previous call's `is_still_wanted()` is true even now, a user's code must have caught
        that error and carried on. This error is then raised a second time, inside that code's
        `except` clause, so that it escapes.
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
    """Return the stack frame at which Arena's code called into the outside code that is running.

    Return None if the code that is running is Arena's own.
    """
    entry = None
    for each, _ in traceback.walk_stack(frame) if frame else ():
        if origin_of_file(each.f_code.co_filename) is Origin.ARENA:
            break
        entry = each
    return entry
