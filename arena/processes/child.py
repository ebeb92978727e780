"""A child process that can be talked to with a deadline, and can always be stopped."""

import contextlib
import os
import select
import signal
import subprocess
from collections.abc import Mapping, Sequence
from time import perf_counter

from arena.processes.lineage import FAMILY, MARK


class ChildError(Exception):
    """The child is of no further use."""


class ExitedError(ChildError):
    """It has ended, or closed its pipes. The message says how."""


class SilentError(ChildError):
    """The deadline passed."""


class Child:
    """Deadlines are `perf_counter()` times, and None waits for ever."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        self._mark = FAMILY.welcome()
        try:
            # In a session of its own, the child does not get the terminal's Ctrl-C.
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                env={**os.environ, **environment, MARK: self._mark},
                start_new_session=True,
            )
        except BaseException:
            FAMILY.dismiss(self._mark)
            raise
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin.fileno(), self._process.stdout.fileno()
        os.set_blocking(self._input, False)
        self._received = bytearray()
        self._stopped = False

    def fileno(self) -> int:
        """Becomes readable when the child has something to say."""
        return self._output

    def write(self, data: bytes, deadline: float | None) -> None:
        unsent = memoryview(data)
        while unsent:
            try:
                unsent = unsent[os.write(self._input, unsent) :]
            except BlockingIOError:
                self._wait(self._input, select.POLLOUT, deadline)
            except BrokenPipeError:
                raise self._exited() from None

    def read(self, size: int, deadline: float | None) -> bytes:
        """Exactly `size` bytes."""
        while len(self._received) < size:
            self._receive(deadline)
        data = bytes(self._received[:size])
        del self._received[:size]
        return data

    def stop(self) -> None:
        """Kill the child, and everything that it started."""
        if self._stopped:
            return
        self._stopped = True
        with contextlib.suppress(OSError):
            os.killpg(self._process.pid, signal.SIGKILL)
        FAMILY.dismiss(self._mark)
        with self._process:  # Closes the pipes and reaps the child.
            pass

    def _receive(self, deadline: float | None) -> None:
        self._wait(self._output, select.POLLIN, deadline)
        data = os.read(self._output, 1 << 16)
        if not data:
            raise self._exited()
        self._received += data

    def _wait(self, pipe: int, event: int, deadline: float | None) -> None:
        poll = select.poll()
        poll.register(pipe, event)
        if not poll.poll(None if deadline is None else max(0, deadline - perf_counter()) * 1000):
            raise SilentError

    def _exited(self) -> ExitedError:
        try:
            code = self._process.wait(1)
        except subprocess.TimeoutExpired:
            return ExitedError("closed its input or output")
        if code >= 0:
            return ExitedError(f"exited with code {code}")
        return ExitedError(f"was ended by signal {-code} ({signal.strsignal(-code)})")
