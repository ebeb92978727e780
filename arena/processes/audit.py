"""One audit hook for a whole process, which passes each event to those who listen for it.

An audit hook (PEP 578) is a function that Python calls before it opens a file, starts a program and
so on. It is also called for such common things as `id()`, so each further hook slows a program.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from types import FrameType
from typing import Any

Listener = Callable[[str, tuple[Any, ...]], None]

_listeners: dict[str, list[Listener]] = {}


def listen(events: Iterable[str], listener: Listener, *, goes_first: bool = False) -> None:
    """From now on, call `listener` with the name and the arguments of each of these events.

    If it raises an exception, the operation is not done, and later listeners do not hear of it.
    """
    if not _listeners:
        sys.addaudithook(_pass_on)
    for event in events:
        listeners = _listeners.setdefault(event, [])
        listeners.insert(0 if goes_first else len(listeners), listener)


def callers(listener_file: str) -> Iterator[FrameType]:
    """Yield the stack frames that led to an event, the innermost first.

    The hook's own frames are left out, and so are those of the file that holds the listener.
    """
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_code.co_filename not in (__file__, listener_file):
            yield frame
        frame = frame.f_back


def _pass_on(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _listeners:
        for listener in _listeners[event]:
            listener(event, arguments)
