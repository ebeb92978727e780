"""On Linux and macOS, makes sure that no process outlives the one that started it.

Each child gets a mark in its environment, which its own children inherit, even those that detach
themselves. A child's mark extends its parent's, so a whole family can be found by a prefix.

A process that is killed outright cannot clean up. So, while it has children, it keeps a guardian:
a tiny process that waits for a pipe to close and then ends everything with the mark. The
folders of their sandboxes carry the mark too, and go with them.
"""

import contextlib
import fcntl
import itertools
import os
import secrets
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator

import psutil

from arena.processes.interpreter import python_command
from arena.processes.private_folders import remove_folders_of

assert sys.platform != "win32"  # This tells mypy to pass over the rest on Windows.

MARK = "ARENA_LINEAGE"


class Children:
    """Tags this process's children, so that they and their descendants can be found and killed.

    The tag, or mark, is an environment variable. While any child lives, this also keeps a guardian:
    a tiny process that kills them all if this process dies.
    """

    def __init__(self) -> None:
        self._prefix = f"{os.environ.get(MARK, '')}{secrets.token_hex(6)}/"
        self._numbers = itertools.count()
        self._living = 0
        self._guardian: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self.guarded_from_above = False
        """Whether another Arena process started this one, and so will kill its children if it dies.

        If so, this process needs no guardian process of its own to do that.
        """

    @property
    def own_mark(self) -> str:
        """The start of the mark of every child of this process."""
        return self._prefix

    def new_mark(self) -> str:
        """Return a unique tag to put in the environment of a child that is about to start.

        This also starts the guardian process, which kills the children if we die, if one is needed.
        """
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
        """Kill the child that was tagged with `mark`, and its descendants, if any still run."""
        end_marked(mark)
        remove_folders_of(mark)
        with self._lock:
            self._living -= 1
            if self._living == 0 and self._guardian:
                self._guardian.kill()
                self._guardian.communicate()
                self._guardian = None


CHILDREN = Children()
os.register_at_fork(after_in_child=CHILDREN.__init__)  # type: ignore[misc]


def end_marked(prefix: str) -> None:
    """Kill each process whose environment variable `MARK` starts with `prefix`, and its group."""
    for _ in range(100):  # A process may fork between being found and being killed.
        found = [pid for pid in psutil.pids() if _mark_of(pid).startswith(prefix)]
        if not found:
            return
        for pid in [*found, *(each for marked in found for each in _descendants(marked))]:
            with contextlib.suppress(OSError):
                # Every child starts a session, so the group holds none but its descendants.
                os.killpg(os.getpgid(pid), signal.SIGKILL)


@contextlib.contextmanager
def killed_with_us(group: int) -> Iterator[None]:
    """Have Linux kill a process group when this block or this process ends, however it ends.

    One end of a pipe can be set to send a signal when the other end closes. This process holds both
    ends, so a sandboxed program cannot undo this, as it could by dropping its mark.
    """
    if sys.platform != "linux":
        raise NotImplementedError
    ends = os.pipe()
    try:
        for end in ends:
            fcntl.fcntl(end, fcntl.F_SETOWN, -group)
            fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)
        yield
    finally:
        for end in ends:
            os.close(end)


def _descendants(pid: int) -> list[int]:
    """Return the ids of a process's children, their children, and so on.

    This finds even those that have dropped the environment variable by which Arena tags them.
    """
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
    """Run the guardian process: wait until its parent dies, then kill the parent's descendants."""
    sys.stdin.buffer.read()
    end_marked(sys.argv[1])
    remove_folders_of(sys.argv[1])
