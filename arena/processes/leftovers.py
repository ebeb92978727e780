"""Seeing whether a user's code has left anything behind it, besides its variables."""

import os
import signal
import sys
import threading
from typing import Any

from arena.processes import audit

_USED_BY_ARENA = {"os.fork", "os.kill"}
"""The audit events that come of playing each game in a fork. A child is seen in another way."""


class Leftovers:
    """Watches this process from now on, for changes that only a new process would be rid of."""

    def __init__(self) -> None:
        self._settings = _settings()
        self._has_reached_out = False
        audit.listen([*audit.WRITING_EVENTS], self._on_file)
        audit.listen({"os.mkdir", *audit.OUTWARD_EVENTS} - _USED_BY_ARENA, self._on_reaching_out)

    def exist(self) -> bool:
        """Say whether a file was written, a program, thread or timer started, or a limit moved."""
        return self._has_reached_out or _settings() != self._settings or _has_a_timer()

    def _on_file(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or arguments[2] & audit.WRITING_FLAGS:
            self._has_reached_out = True

    def _on_reaching_out(self, event: str, arguments: tuple[Any, ...]) -> None:
        self._has_reached_out = True


def has_children() -> bool:
    """Say whether this process has a child, running or ended. Only Linux is asked."""
    if sys.platform != "linux":
        return False
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def _settings() -> tuple[object, ...]:
    return has_children(), threading.active_count(), sys.getrecursionlimit(), sys.gettrace()


def _has_a_timer() -> bool:
    """Say whether a signal is due, as after `signal.alarm`."""
    if sys.platform == "win32":
        return False
    timers = signal.ITIMER_REAL, signal.ITIMER_VIRTUAL, signal.ITIMER_PROF
    return any(signal.getitimer(timer)[0] for timer in timers)
