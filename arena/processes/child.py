"""A child process that can be talked to with a deadline, and can always be stopped."""

import contextlib
import math
import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from arena.processes import system
from arena.processes.clocks import PAUSES, WorkClock, awake
from arena.processes.confinement.refusals import likely_rule
from arena.processes.sandbox import Sandbox
from arena.processes.supervisor import Supervisor

LONGEST_LINE = 1 << 16
LAST_WORDS_BYTES = 2000
"""How much of the end of a process's log is searched for the reason why it exited."""
CHECK_SECONDS = 0.1
"""How often to check whether a child process has exited, while waiting on one of its pipes.

The pipe alone may not show it, since the child's own children can hold the pipe open.
"""


class ChildError(Exception):
    """A child process is of no further use, and should be stopped."""


class ExitedError(ChildError):
    """A child process has ended or broken off the conversation.

    The message is the rest of a sentence that begins "the process".
    """


class SilentError(ChildError):
    """A deadline passed before the child process did what was asked."""


class Child:
    """A running program, with pipes to its standard input and output.

    A deadline is a time on the clock `awake()`, which stops while this process is paused. A
    deadline of None waits for ever. What the child writes to standard error is passed to the
    function `log`, if one was given, or else goes to our own standard error.
    """

    confines_itself = False
    """Whether the program enters its sandbox by itself, and so needs no launcher."""

    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        *,
        folder: Path | None = None,
        log: Callable[[bytes], None] | None = None,
        memory_mb: int | None = None,
        has_no_greeting: bool = False,
        sandbox: Sandbox | None = None,
    ) -> None:
        """Start the program `command`, with the variables in `environment` added to our own.

        Set `has_no_greeting` if the program does not say when it is ready, and then begin the
        conversation with `write_first`. In a `sandbox`, it inherits only a few of our variables.
        """
        PAUSES.watch()
        self._errors: int | None
        with contextlib.ExitStack() as theirs, contextlib.ExitStack() as ours:
            stdin, self._input = _pipe(theirs, ours)
            self._output, stdout = _pipe(ours, theirs)
            self._errors, stderr = _pipe(ours, theirs) if log else (None, None)
            ends = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
            env = {**(sandbox.environment() if sandbox else os.environ), **environment}
            self._supervisor = sandbox and Supervisor(
                command, env, memory_mb, sandbox, self.confines_itself, cwd=folder, **ends
            )
            if self._supervisor:
                self._tree = self._supervisor.tree
            else:
                self._tree = system.ProcessTree(command, env, memory_mb, cwd=folder, **ends)
            self._their_input = os.dup(stdin) if has_no_greeting else None
            ours.pop_all()
        self._open = {self._input, self._output, self._errors, self._their_input}
        self._process, self._memory_mb = self._tree.process, memory_mb
        self._write = system.writer_to(self._input)
        self._readable = self._poll_for(self._output, system.READABLE)
        self._writable = self._poll_for(self._input, system.WRITABLE)
        self._log = log
        self._last_words = b""
        self._received = bytearray()
        self._stopped = False
        self._work: WorkClock | None = None

    def fileno(self) -> int:
        """Return the descriptor that becomes readable when the child has something to say."""
        return self._output

    def time_by_work(self, sleep_weight: float) -> None:
        """From now on, extend deadlines by the time that the child spends waiting for a free core.

        Of the time that it spends asleep, only the fraction `sleep_weight` counts against it.
        """
        self._work = WorkClock(self._process.pid, sleep_weight)

    def time_by_the_clock(self) -> None:
        """From now on, measure the child's deadlines in real time, however busy the machine is."""
        self._work = None

    def seconds_left(self, deadline: float | None) -> float:
        """Return the seconds until a deadline, plus any extension from `time_by_work`."""
        if deadline is None:
            return math.inf
        return deadline - awake() + (self._work.excused() if self._work else 0)

    def write(self, data: bytes, deadline: float | None) -> None:
        """Write all of `data` to the child's input."""
        while data:
            try:
                data = data[self._write(data) :]
            except BlockingIOError:
                self._wait(self._input, deadline)
            except BrokenPipeError:
                raise self._exited() from None

    def write_first(self, data: bytes, deadline: float) -> None:
        """Write the first input, and wait until the child has read it or begins to answer."""
        assert self._their_input is not None
        self.write(data, deadline)
        with system.emptying(self._their_input, self._input) as is_empty:
            while not is_empty():
                if self.seconds_left(deadline) < 0:
                    raise SilentError
                with contextlib.suppress(SilentError):
                    self._wait(self._output, awake() + 0.002, is_firm=True)
                    break
        self._close(self._their_input)  # While we hold it, a closed input goes unnoticed.

    def read(self, size: int, deadline: float | None) -> bytes:
        """Return exactly `size` bytes of the child's output."""
        while len(self._received) < size:
            self._received += self._next_bytes(deadline)
        data = bytes(self._received[:size])
        del self._received[:size]
        return data

    def read_some(self, seconds: float) -> bytes:
        """Return the next output that arrives within `seconds`, or no bytes if none does."""
        try:
            return self._next_bytes(awake() + seconds, is_firm=True)
        except SilentError:
            return b""

    def read_line(self, deadline: float | None, longest: int = LONGEST_LINE) -> str:
        """Return the child's next line of output, stripped of its line ending and outer spaces.

        A line longer than `longest` bytes comes in pieces.
        """
        is_late = self.seconds_left(deadline) < -CHECK_SECONDS
        if is_late and not self._received:
            raise SilentError  # It keeps talking, but never says what was asked for.
        while (end := self._received.find(b"\n")) < 0 and len(self._received) < longest:
            self._received += self._next_bytes(deadline)
        line = self.read(end + 1 if end >= 0 else longest, deadline)
        return line.decode("utf-8-sig", errors="replace").strip()

    def take_unread(self) -> bytes:
        """Return whatever output is waiting, which the child has sent without being asked."""
        self.time_by_the_clock()
        self._received += self.read_some(0)
        return self.read(len(self._received), None)

    def drain_log(self) -> None:
        """Read what is waiting on the child's standard error, and pass it to the `log` function."""
        if self._errors is not None and self._errors in dict(self._readable.poll(0)):
            self._read_log()

    def hang_up(self, quit_message: bytes = b"") -> None:
        """Ask the child to end: send it `quit_message`, and close its input."""
        if quit_message and self._input in self._open:
            with contextlib.suppress(OSError):
                self._write(quit_message)
        self._close(self._input)

    def wait_for_end(self, deadline: float) -> None:
        """Wait for the child to end. Its output is dropped, so that a full pipe cannot stall it."""
        self.time_by_the_clock()
        with contextlib.suppress(ChildError):
            while not self._stopped and awake() < deadline:
                self._next_bytes(deadline)

    def stop(self) -> None:
        """Kill the child, and everything that it started."""
        if self._stopped:
            return
        self._stopped = True
        if self._supervisor:
            self._supervisor.stop()
        self._tree.kill()
        self._process.wait()
        self.drain_log()
        self._errors = None
        for pipe in [*self._open]:
            self._close(pipe)

    def _close(self, pipe: int | None) -> None:
        if pipe is not None and pipe in self._open:
            self._open.remove(pipe)
            os.close(pipe)

    def _read_log(self) -> None:
        assert self._errors is not None and self._log
        if data := os.read(self._errors, 1 << 16):
            self._last_words = (self._last_words + data)[-LAST_WORDS_BYTES:]
            self._log(data)
        else:
            self._readable.unregister(self._errors)
            self._writable.unregister(self._errors)
            self._errors = None

    def _next_bytes(self, deadline: float | None, is_firm: bool = False) -> bytes:
        self._wait(self._output, deadline, is_firm)
        if data := os.read(self._output, 1 << 16):
            return data
        raise self._exited()

    def _poll_for(self, pipe: int, event: int) -> "system.Poll":
        # The log is looked at second, so what was logged before an answer is seen with it.
        poll = system.Poll()
        poll.register(pipe, event)
        if self._errors is not None:
            poll.register(self._errors, system.READABLE)
        return poll

    def _wait(self, pipe: int, deadline: float | None, is_firm: bool = False) -> None:
        """Wait until a pipe to the child is ready. Raise `ChildError` if it ends or is late.

        With `is_firm`, the deadline is not extended for time that the child spent waiting or
        asleep.
        """
        poll = self._readable if pipe == self._output else self._writable
        while True:
            left = deadline - awake() if deadline and is_firm else self.seconds_left(deadline)
            events = poll.poll(1000 * min(max(left, 0), CHECK_SECONDS))
            if len(events) == 1 and events[0][0] == pipe:
                return
            ready = dict(events)
            if self._errors in ready:
                self._read_log()
            if pipe in ready:
                return
            if self._process.poll() is not None and pipe not in dict(poll.poll(0)):
                raise self._exited()
            if self._tree.has_outgrown_its_limit():
                raise ExitedError(f"took more than the {self._memory_mb} MB that it may use")
            if left <= 0:
                raise SilentError

    def _exited(self) -> ExitedError:
        try:
            end = self._tree.describe_end(self._process.wait(1))
        except subprocess.TimeoutExpired:
            return ExitedError("closed its input or output")
        if not self._supervisor:
            return ExitedError(end)
        self.drain_log()
        rule = likely_rule(end + self._last_words.decode(errors="replace"))
        return ExitedError(self._supervisor.offence or (f"{end} ({rule})" if rule else end))


def _pipe(reader: contextlib.ExitStack, writer: contextlib.ExitStack) -> tuple[int, int]:
    """Return the reading and writing ends of a new pipe.

    The `ExitStack` named `reader` will close the first, and `writer` will close the second.
    """
    reading_end, writing_end = system.new_pipe()
    reader.callback(os.close, reading_end)
    writer.callback(os.close, writing_end)
    return reading_end, writing_end
