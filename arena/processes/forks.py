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

import psutil

_SEED_BYTES = 16


class Forks:
    """Makes a copy of this process for each game.

    Create it before the user's code loads, so that it can see what the loading has added.
    """

    def __init__(self) -> None:
        self._is_copy = False
        self._files: list[io.IOBase] = []
        self._request = mmap.mmap(-1, 1 + _SEED_BYTES)
        """Shared memory in which a copy asks for the next copy: a flag, and then the seed."""
        self._unshareable_before = self._unshareable()

    def are_possible(self) -> bool:
        """Return whether a copy would be faithful: no thread, socket or child has been added.

        A copy lacks the other threads, and would share sockets and children with the next copy.
        """
        # On macOS the system's own libraries may crash in a copy.
        return sys.platform == "linux" and self._unshareable() == self._unshareable_before

    def next_copy(self, seed: int) -> int:
        """End the present copy, if this is one, and return `seed` in a new one."""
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
        os.setpgid(0, 0)
        self._is_copy = True
        return seed

    def _wait_for(self, copy: int) -> None:
        """Return if the copy has asked for another. If it has died, die in the same way."""
        if sys.platform != "linux":
            raise NotImplementedError
        code = os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1])
        with contextlib.suppress(OSError):
            os.killpg(copy, signal.SIGKILL)  # Whatever it started during its game.
        if self._request[0]:
            return
        if code < 0:
            with contextlib.suppress(OSError):  # SIGKILL has no handler to take away.
                signal.signal(-code, signal.SIG_DFL)
            os.kill(os.getpid(), -code)
        os._exit(code)

    @staticmethod
    def _unshareable() -> tuple[int, int, bool]:
        """Count this process's threads, and its pipes and sockets. Say if it has children."""
        if sys.platform != "linux":
            return 0, 0, False
        process = psutil.Process()
        try:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            has_children = True
        except ChildProcessError:
            has_children = False
        return process.num_threads(), process.num_fds() - len(process.open_files()), has_children


def _flush_files(files: list[io.IOBase]) -> None:
    """Flush these files, or each copy would write their buffers again, or lose them on exit."""
    for file in files:
        with contextlib.suppress(OSError, ValueError):
            if file.writable():
                file.flush()
