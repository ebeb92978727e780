"""On Linux and macOS, makes sure that no process outlives the one that started it.

Each child gets a mark in its environment, which its own children inherit, even those that detach
themselves. A child's mark extends its parent's, so a whole family can be found by a prefix.

A process that is killed outright cannot clean up. So, while it has children, it keeps a guardian:
a tiny process that waits for a pipe to close and then ends everything with the mark.
"""

import contextlib
import itertools
import os
import secrets
import signal
import subprocess
import sys
import threading

import psutil

from arena.processes.interpreter import python_command

assert sys.platform != "win32"  # This tells mypy to pass over the rest on Windows.

MARK = "ARENA_LINEAGE"


class Children:
    """Hands out the marks for this process's children, and keeps a guardian while any lives."""

    def __init__(self) -> None:
        self._prefix = f"{os.environ.get(MARK, '')}{secrets.token_hex(6)}/"
        self._numbers = itertools.count()
        self._living = 0
        self._guardian: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self.guarded_from_above = False
        """Whether Arena started this process, so that its starter's guardian is enough."""

    def new_mark(self) -> str:
        """Return the mark for a child that is about to start."""
        with self._lock:
            if self._guardian is None and not self.guarded_from_above:
                self._guardian = subprocess.Popen(
                    python_command(__name__, self._prefix),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )
            self._living += 1
            return f"{self._prefix}{next(self._numbers)}/"

    def end(self, mark: str) -> None:
        """End whatever is left of a child and its descendants."""
        end_marked(mark)
        with self._lock:
            self._living -= 1
            if self._living == 0 and self._guardian:
                self._guardian.kill()
                self._guardian.communicate()
                self._guardian = None


CHILDREN = Children()
os.register_at_fork(after_in_child=CHILDREN.__init__)  # type: ignore[misc]


def end_marked(prefix: str) -> None:
    """Kill each process whose mark starts with `prefix`, with its process group."""
    for _ in range(100):  # A process may fork between being found and being killed.
        found = [pid for pid in psutil.pids() if _mark_of(pid).startswith(prefix)]
        if not found:
            return
        for pid in [*found, *(each for marked in found for each in _descendants(marked))]:
            with contextlib.suppress(OSError):
                # Every child starts a session, so the group holds none but its descendants.
                os.killpg(os.getpgid(pid), signal.SIGKILL)


def _descendants(pid: int) -> list[int]:
    """Return the descendants of a process, some of which may lack the mark."""
    try:
        return [each.pid for each in psutil.Process(pid).children(recursive=True)]
    except psutil.Error:
        return []


def _mark_of(pid: int) -> str:
    try:
        return psutil.Process(pid).environ().get(MARK, "")
    except (psutil.Error, OSError):
        return ""


def main() -> None:
    """Be the guardian: wait until the parent has gone, then end all that carry its mark."""
    sys.stdin.buffer.read()
    end_marked(sys.argv[1])
