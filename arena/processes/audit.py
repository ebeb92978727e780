"""One audit hook for a whole process, which passes each event to those who listen for it.

An audit hook (PEP 578) is a function that Python calls before it opens a file, starts a program and
so on. It is also called for such common things as `id()`, so each further hook slows a program.

The arguments of the events that several listeners share are read here too.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any
from urllib.parse import unquote, urlsplit

Listener = Callable[[str, tuple[Any, ...]], None]

OUTWARD_EVENTS = frozenset(
    {"os.exec", "os.fork", "os.kill", "os.posix_spawn", "os.spawn", "os.startfile", "os.system"}
    | {"os.chmod", "os.link", "os.rmdir", "os.symlink", "subprocess.Popen", "webbrowser.open"}
    | {"socket.bind", "socket.connect", "socket.getaddrinfo", "socket.sendto", "sqlite3.connect"}
)
"""The audit events by which code could reach outside its process."""
WRITING_EVENTS = {"open": 1, "os.remove": 1, "os.rename": 2, "os.truncate": 1, "shutil.rmtree": 1}
"""For each audit event that can alter a file's contents, how many of its arguments are paths."""
WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_TRUNC | os.O_CREAT | os.O_APPEND
"""The flags of the event "open" with which the file may be altered."""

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


def paths_altered_by(event: str, arguments: tuple[Any, ...]) -> list[Path]:
    """Return the files or folders that an audit event would write, move or remove."""
    if event not in WRITING_EVENTS or (event == "open" and not arguments[2] & WRITING_FLAGS):
        return []
    # A number stands for a file that is already open.
    paths = [each for each in arguments[: WRITING_EVENTS[event]] if not isinstance(each, int)]
    return [Path(os.fsdecode(each)) for each in paths]


def database_file(database: Any) -> str | None:
    """Return the file that the event "sqlite3.connect" names, or None for a database in memory."""
    name = os.fsdecode(database)
    name = unquote(urlsplit(name).path) if name.startswith("file:") else name
    return None if name in ("", ":memory:") else name


def command_words(command: Any) -> list[str]:
    """Return the words of a command that an event gives either as a list or as one string."""
    return [*map(os.fsdecode, [command] if isinstance(command, str | bytes) else command)]


def _pass_on(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _listeners:
        for listener in _listeners[event]:
            listener(event, arguments)
