"""Running each game in a copy of this process, so that the original stays as it is.

    original ── fork ── wait ─────────── fork ── wait ─────────── ...
                   ╲                        ╲
                    copy plays a game, exits  copy plays a game, exits

A copy takes over the original's pipes, so whoever is at their other end notices nothing.
"""

import contextlib
import gc
import io
import mmap
import os
import signal
import sys
from pathlib import Path

import psutil

from arena.core.user_code import is_user_file
from arena.processes import audit
from arena.processes.leftovers import has_children

_SEED_BYTES = 16


class Forks:
    """Makes a copy of this process for each game, so that no game can affect the next.

    Create it before the user's code loads, so that it can tell whether that code has started
    threads, sockets or child processes, which cannot be copied.
    """

    def __init__(self) -> None:
        self._is_copy = False
        self._files: list[io.IOBase] = []
        self._request = mmap.mmap(-1, 1 + _SEED_BYTES)
        """Shared memory in which a forked copy of this process asks to be replaced by a fresh one.

        It holds one byte that is set to ask, and then the random seed for the next game.
        """
        self._unshareable_before = self._unshareable()

    def are_possible(self) -> bool:
        """Return whether this process can safely be forked for each game.

        It can on Linux, if it has gained no thread, socket or child since this object was made. A
        fork lacks the other threads, and would share sockets and children with the next fork.
        """
        # On macOS the system's own libraries may crash in a copy.
        return sys.platform == "linux" and self._unshareable() == self._unshareable_before

    def next_copy(self, seed: int) -> int:
        """Continue in a fresh fork of the original process, and return the game's `seed` there.

        The call returns only in the new fork. If it is made in an earlier fork, that one exits.
        """
        if sys.platform != "linux":
            raise NotImplementedError
        if self._is_copy:
            _flush_files(self._files)
            self._request[:] = b"\1" + seed.to_bytes(_SEED_BYTES)
            os._exit(0)
        self._files = [each for each in gc.get_objects() if issubclass(type(each), io.IOBase)]
        _flush_files(self._files)
        # Copies also share their place in each open file.
        reading = [each for each in psutil.Process().open_files() if each.mode in ("r", "r+")]
        gc.freeze()  # A collection in the copy would touch, and so duplicate, every page.
        while copy := os.fork():
            self._wait_for(copy)
            seed = int.from_bytes(self._request[1:])
            self._request[0] = 0
            for file in reading:
                os.lseek(file.fd, file.position, os.SEEK_SET)
        with contextlib.suppress(PermissionError):  # A sandbox keeps its processes in one group.
            os.setpgid(0, 0)
        self._is_copy = True
        return seed

    def _wait_for(self, copy: int) -> None:
        """Wait for a forked copy of this process to end, and return if it asked for a fresh copy.

        If it died without asking, end this process too, with the same exit code or signal.
        """
        if sys.platform != "linux":
            raise NotImplementedError
        code = os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1])
        with contextlib.suppress(OSError):
            os.killpg(copy, signal.SIGKILL)  # Whatever it started during its game.
        _end_adopted_children()
        if self._request[0]:
            return
        if code < 0:
            with contextlib.suppress(OSError):  # SIGKILL has no handler to take away.
                signal.signal(-code, signal.SIG_DFL)
            os.kill(os.getpid(), -code)
        os._exit(code)

    @staticmethod
    def _unshareable() -> tuple[int, int, bool]:
        """Return a count of what a fork could not safely copy from this process.

        That is the number of threads, the number of pipes and sockets, and whether it has children.
        """
        if sys.platform != "linux":
            return 0, 0, False
        process = psutil.Process()
        return process.num_threads(), process.num_fds() - len(process.open_files()), has_children()


class ProcWatch:
    """Sees whether a user's code looks its own process up in /proc, as psutil does.

    A sandbox lets only its first process do that, so such code cannot be run in a fork there.
    """

    def __init__(self) -> None:
        self.is_used = False
        self._folders = ("/proc/self/", f"/proc/{os.getpid()}/")
        audit.listen(["open", "os.listdir", "os.scandir"], self._on_reading)

    def _on_reading(self, event: str, arguments: tuple[object, ...]) -> None:
        path = arguments[0]
        if self.is_used or not isinstance(path, str | bytes | os.PathLike):
            return
        if os.fsdecode(path).startswith(self._folders):
            callers = audit.callers(__file__)
            self.is_used = any(is_user_file(frame.f_code.co_filename) for frame in callers)


def _end_adopted_children() -> None:
    """Kill what a fork has left running. In a sandbox, such orphans become our own children."""
    if sys.platform != "linux":
        raise NotImplementedError
    children = Path(f"/proc/self/task/{os.getpid()}/children")
    with contextlib.suppress(OSError):
        while adopted := [int(pid) for pid in children.read_text().split()]:
            for pid in adopted:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


def _flush_files(files: list[io.IOBase]) -> None:
    """Flush these files, which must be done before this process forks and before a fork exits.

    Otherwise every fork would write the same buffered data again, or would lose its own on exit.
    """
    for file in files:
        with contextlib.suppress(OSError, ValueError):
            if file.writable():
                file.flush()
