"""Keeping a script from reaching outside its process while it is being loaded.

Many programs are clients of a course's game server. To connect is how such a script begins its own
game, so that is treated as a call of `input()` is. A library may still fetch what the script needs.
"""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from arena.core.user_code import is_user_file
from arena.plugins.scripts.stand_ins import EndOfLoading, is_loading
from arena.processes import audit

OUTWARD_EVENTS = frozenset(
    {"os.exec", "os.fork", "os.kill", "os.posix_spawn", "os.spawn", "os.startfile", "os.system"}
    | {"os.chmod", "os.link", "os.rmdir", "os.symlink", "subprocess.Popen", "webbrowser.open"}
    | {"socket.bind", "socket.connect", "socket.getaddrinfo", "socket.sendto", "sqlite3.connect"}
)
"""Python's audit events (PEP 578) by which code could reach outside its process."""
_seals: list[object] = []
"""One item for each `sealed` block that is now running."""


class ReachedOut(EndOfLoading):
    """A script that is being loaded has tried to reach outside its process."""


@contextmanager
def sealed() -> Iterator[None]:
    """Within a `with` block, let no script that loads start a program or use the network at all.

    This is for files that the user has not asked Arena to run. It is no sandbox.
    """
    _seals.append(object())
    try:
        yield
    finally:
        _seals.pop()


@cache
def watch_scripts() -> None:
    """Begin to stop scripts that reach out. This cannot be undone."""
    # A sandbox would refuse the connection, and the script would then seem to have failed.
    audit.listen(OUTWARD_EVENTS, _stop_a_script, goes_first=True)


def _stop_a_script(event: str, _: tuple[Any, ...]) -> None:
    if not is_loading():
        return
    if _seals:
        raise ReachedOut(f"it uses {event}")
    if event.startswith("socket.") and _is_the_scripts_own_socket():
        raise ReachedOut("it opens a connection, which is taken for the start of its own game")


def _is_the_scripts_own_socket() -> bool:
    """Return whether the call that is being audited came straight from the user's code."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe(3)))
    caller = next(each for each in frames if each.f_globals.get("__name__") != "socket")
    return is_user_file(caller.f_code.co_filename)
