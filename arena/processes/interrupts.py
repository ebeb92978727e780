"""Making sure that one Ctrl-C, or one request to terminate, is enough."""

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator
from types import FrameType

from arena.core.ownership import is_users
from arena.processes.system import END, on_signal, signal_main_thread

LONGEST_WAIT_SECONDS = 2.0


def heed_interrupts() -> None:
    """Both raise `KeyboardInterrupt`. A shell's background job goes on ignoring Ctrl-C."""
    on_signal(END, _interrupt)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)


@contextlib.contextmanager
def heeding_ctrl_c() -> Iterator[None]:
    """For a call from a user's program, whose own handler, if it has one, is left in charge."""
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
    """Compiled libraries swallow any error in parts of their import, so wait for its end.

    A second signal does not wait, and one is sent if the import goes on for long.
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
    """The outermost import under way that has none of the user's code inside it."""
    found = None
    while frame and not is_users(frame.f_code.co_filename):
        if frame.f_code.co_name == "_find_and_load":
            found = frame
        frame = frame.f_back
    return found
