"""Processes, pipes and signals on Linux and macOS. `system.py` documents each public name."""

import contextlib
import fcntl
import os
import resource
import select
import signal
import subprocess
import sys
import termios
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

assert sys.platform != "win32"  # This tells mypy to pass over the rest on Windows.

END = signal.SIGTERM
ALARM = signal.SIGURG
"""The signal with which a thread interrupts the main thread of its own process.

Few programs use SIGURG, and it does no harm to one that does not expect it.
"""
READABLE, WRITABLE = select.POLLIN, select.POLLOUT
Poll = select.poll
new_pipe = os.pipe
on_signal = signal.signal


class ProcessTree:
    """A child process and its descendants, which can be killed together.

    They run in a session of their own, so Ctrl-C at the terminal does not reach them.
    """

    def __init__(
        self, command: Sequence[str], env: Mapping[str, str], memory_mb: int | None, **options: Any
    ) -> None:
        from arena.processes.orphans import CHILDREN, MARK  # It imports psutil.

        mark = CHILDREN.new_mark()
        self._end_marked = partial(CHILDREN.end, mark)
        try:
            env = {**env, MARK: mark}
            self.process = subprocess.Popen(command, env=env, start_new_session=True, **options)
        except BaseException:
            self._end_marked()
            raise
        self._most_bytes = (memory_mb or 0) << 20
        if self._most_bytes and hasattr(resource, "prlimit"):
            # Not RLIMIT_AS: many runtimes reserve far more addresses than they ever use.
            with contextlib.suppress(OSError):
                resource.prlimit(self.process.pid, resource.RLIMIT_CORE, (0, 0))
                resource.prlimit(self.process.pid, resource.RLIMIT_DATA, (self._most_bytes,) * 2)
                self._most_bytes = 0

    def has_outgrown_its_limit(self) -> bool:
        """Return whether the child uses more memory than its limit allows.

        This check is for macOS. Linux enforces the limit itself, so there the answer is False.
        """
        if self._most_bytes:
            import psutil

            with contextlib.suppress(psutil.Error):
                return psutil.Process(self.process.pid).memory_info().rss > self._most_bytes
        return False

    def ask_to_end(self) -> None:
        """Ask the child process to end, by sending it SIGTERM."""
        self.process.send_signal(END)

    def kill(self) -> None:
        """Kill the child and all its descendants."""
        self._end_marked()
        with contextlib.suppress(OSError):
            os.killpg(self.process.pid, signal.SIGKILL)

    @staticmethod
    def describe_end(code: int) -> str:
        """Put an exit code into words that can follow "the process"."""
        if code >= 0:
            return f"exited with code {code}"
        return f"was ended by signal {-code} ({signal.strsignal(-code)})"


def writer_to(pipe: int) -> Callable[[bytes], int]:
    os.set_blocking(pipe, False)
    return partial(os.write, pipe)


@contextlib.contextmanager
def emptying(reading_end: int, writing_end: int) -> Iterator[Callable[[], bool]]:
    # Linux would answer for either end, but macOS counts the bytes only at the reading one.
    yield lambda: not any(fcntl.ioctl(reading_end, termios.FIONREAD, bytes(4)))


def become_child() -> None:
    from arena.processes.orphans import CHILDREN

    CHILDREN.guarded_from_above = True


def most_open_files() -> int:
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]


def signal_main_thread(number: int) -> None:
    signal.pthread_kill(threading.main_thread().ident or 0, number)


def after_fork(reset: Callable[[], None]) -> None:
    os.register_at_fork(after_in_child=reset)


def prepare_terminal() -> None:
    """Do nothing, as terminals on Linux and macOS already obey escape codes, as for colours."""
