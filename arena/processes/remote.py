"""Calling an object that lives in another Python process. Both ends are here.

The object is called the *service*. `Remote` is the caller's end, and `main` is the loop that runs
in the other process. There is one call at a time:

    caller                                       remote process
      │ ── request: a method and its arguments ──▶ │
      │ ◀── notices, progress and time limits ──── │   any number of these
      │ ◀── the answer, or an error ────────────── │   exactly one

Requests are pickled. Replies are plain data (see `plain_data`), read as the type that the method is
declared to return, so a user's code in the remote process cannot run code in the caller by what it
replies. Only a process that the caller marks as trusted replies in pickles.

A service may have two methods that the loop itself calls:

- `close()` runs when the caller hangs up or interrupts.
- `blame(error)` returns the error to report for an unexpected exception, which would otherwise end
  the process.
"""

import contextlib
import importlib
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, Self, TypeVar, get_type_hints

from arena.core.agent import ForfeitError
from arena.core.errors import (
    ArenaError,
    InputError,
    OutOfReachError,
    RulesError,
    Unavailable,
    UnfinishedError,
    printable,
)
from arena.core.messages import notify, send_notices_to
from arena.core.record import Termination
from arena.processes import plain_data, system
from arena.processes.child import CHECK_SECONDS, Child, ExitedError, SilentError
from arena.processes.clocks import COLD_SEARCHES, awake, cpu_seconds
from arena.processes.confinement import semaphores
from arena.processes.confinement.entering import enter
from arena.processes.confinement.python_checks import PythonChecks
from arena.processes.interpreter import ENVIRONMENT, python_command
from arena.processes.interrupts import heed_interrupts

T = TypeVar("T")

# Each message is its length, in four bytes, and then its body. A reply's body is (kind, payload).
_ANSWER, _ERROR, _NOTICE, _PROGRESS, _TIME_LIMIT, _EXTENSION, _COLD_SEARCH = range(7)
_HEADER_BYTES = 4
_MOST_PLAIN_BYTES = 1 << 28
"""The longest reply, in bytes, that is accepted from a process that may run untrusted code."""
_ATOMIC_WRITE_BYTES = 4096
"""A write of up to this size to a pipe is never mixed with another process's."""
_QUICK_ANSWER_MS = 10
_TRUSTED = "trusted"
_UNREADABLE = "sent a reply that cannot be read"

_ERROR_CLASSES = {
    cls.__name__: cls
    for cls in (InputError, OutOfReachError, RulesError, Unavailable, UnfinishedError, ArenaError)
}
"""The errors, by name, that a remote process can send to its caller, besides `ForfeitError`.

An error is sent as the first of these classes that it belongs to, so subclasses come first.
"""


class TimeLimit(NamedTuple):
    """A time limit that a remote process sets for one part of its work, and its caller enforces.

    The deadline of the whole call still holds. But while this limit is set, that deadline is later
    by the `grace_seconds` that the caller gave to `Remote`.
    """

    seconds: float
    fault: str = ""
    """The message to report if time runs out, when the work is a call to a user's game.

    If it is not empty, the caller raises it as a `RulesError`, which blames the game's code.
    """
    counts_waiting: bool = True
    """Whether the limit is in real time. If not, only the process's own CPU time counts."""


class _Failure(NamedTuple):
    """An exception reduced to strings, so that it can be sent safely to another process.

    It is rebuilt there as a `ForfeitError` or one of `_ERROR_CLASSES`, even if it was a subclass.
    """

    name: str
    arguments: tuple[str, ...]
    notes: tuple[str, ...]

    @classmethod
    def of(cls, error: ArenaError | ForfeitError) -> Self:
        notes = tuple(getattr(error, "__notes__", ()))
        if isinstance(error, ForfeitError):
            return cls("ForfeitError", (error.termination, error.detail, error.trace), notes)
        name = next(name for name, known in _ERROR_CLASSES.items() if isinstance(error, known))
        if isinstance(error, RulesError):
            return cls(name, (error.fault,), notes)
        if isinstance(error, Unavailable):
            return cls(name, (error.cause,), notes)
        return cls(name, (str(error),), notes)

    def reworded(self, reword: Callable[[str], str]) -> Self:
        """Return the same failure, with its message passed through the function `reword`."""
        arguments = [*self.arguments]
        message_at = 1 if self.name == "ForfeitError" else 0
        arguments[message_at] = reword(arguments[message_at])
        return self._replace(arguments=tuple(arguments))

    def to_error(self) -> Exception:
        error: Exception
        if self.name == "ForfeitError":
            termination, detail, trace = self.arguments
            error = ForfeitError(Termination(termination), detail, trace)
        else:
            (message,) = self.arguments
            error = _ERROR_CLASSES.get(self.name, ArenaError)(message)
        for note in self.notes:
            error.add_note(note)
        return error


@cache
def _answer_reader(method: Callable[..., Any]) -> plain_data.Reader:
    return plain_data.reader_for(get_type_hints(method)["return"])


def _unchanged(value: T) -> T:
    return value


class Remote(Child):
    """Another Python process, which holds one object whose methods can be called from this one.

    A call raises the error that the method raised, or a `ChildError` if the process ended or missed
    its deadline. If `is_busy` is still true after a call has raised, the process must be stopped.
    """

    confines_itself = True

    def __init__(
        self,
        module: str,
        *,
        is_trusted: bool = False,
        progress_type: Any = None,
        grace_seconds: float = 0,
        **child_options: Any,
    ) -> None:
        """Start the process, which imports `module` while the caller gets on with other things.

        Set `is_trusted` only if the process runs no code that the caller would not run itself.
        `progress_type` is the type of the progress reports that it sends with
        `CALLER.send_progress`. A call's deadline is `grace_seconds` later while the process has set
        a `TimeLimit` of its own.
        """
        trust = [_TRUSTED] if is_trusted else []
        super().__init__(python_command(__name__, module, *trust), ENVIRONMENT, **child_options)
        self.is_busy = False
        """Whether a call has been started and has not been answered."""
        self.progress: list[Any] = []
        """The progress reports that the process has sent. The caller removes those it has handled.
        """
        self._is_trusted, self._grace_seconds = is_trusted, grace_seconds
        self._decode: Callable[[bytes], Any] = pickle.loads if is_trusted else plain_data.unpack
        self._read_progress = _unchanged if is_trusted else plain_data.reader_for(progress_type)
        self._read_answer: plain_data.Reader = _unchanged
        self._only_output_is_ready = [(self._output, system.READABLE)]
        self._unsent_service: bytes | None = None
        self._deadline: float | None = None
        self._time_limit: TimeLimit | None = None
        self._time_limit_began = 0.0
        self._answer: Any = None
        self._error: Exception | None = None

    @property
    def has_a_deadline(self) -> bool:
        """Whether the call under way can run out of time, and so needs polling even if silent."""
        return self._deadline is not None or self._time_limit is not None

    def install(self, pickled_service: bytes) -> None:
        """Give the process the pickled object whose methods will be called.

        The object is sent along with the first call.
        """
        self._unsent_service = pickled_service

    def call(
        self, deadline: float | None, method: Callable[..., T], arguments: Sequence[object] = ()
    ) -> T:
        """Call a method of the object in the other process, and wait for and return its answer.

        `deadline` is a time on the clock `awake()`, or None to wait for ever.
        """
        self.start_call(deadline, method, arguments)
        # This is done for every move, and a switch of process leaves the processor's caches cold,
        # so a quick answer goes through as little Python as it can.
        if self._readable.poll(_QUICK_ANSWER_MS) == self._only_output_is_ready:
            self._take_in(os.read(self._output, _ATOMIC_WRITE_BYTES))
        while self.is_busy:
            left = self.seconds_left(self._deadline)
            self.poll(CHECK_SECONDS if self._time_limit else min(max(left, 0), CHECK_SECONDS))
        answer: T = self.answer()
        return answer

    def start_call(
        self, deadline: float | None, method: Callable[..., Any], arguments: Sequence[object]
    ) -> None:
        """Ask the other process to call a method of its object, and do not wait for the answer.

        To get the answer, call `poll` until `is_busy` is false, and then call `answer`.
        """
        # The arguments are pickled apart, so that a failure to load them is an error of this call
        # alone. A position loads its game, which may be a user's file that has since been edited.
        body = pickle.dumps((self._unsent_service, method.__name__, pickle.dumps(arguments)))
        self.is_busy, self._deadline, self._unsent_service = True, deadline, None
        self.write(len(body).to_bytes(_HEADER_BYTES) + body, deadline)
        if not self._is_trusted:
            self._read_answer = _answer_reader(method)

    def poll(self, seconds: float) -> None:
        """Handle what the process sends within `seconds`. Raise an error if its call is overdue."""
        data = self.read_some(seconds)
        self._take_in(data)
        if not self.is_busy:
            return
        limit = self._time_limit
        # After some data, more may be waiting that lifts the limit.
        if limit and not data and self._time_by(limit) - self._time_limit_began > limit.seconds:
            if limit.fault:
                raise RulesError(printable(limit.fault, 10_000))
            raise SilentError
        grace = self._grace_seconds if limit else 0
        if self.seconds_left(self._deadline) + grace <= 0:
            raise SilentError

    def answer(self) -> Any:
        """Return the answer to the call that has just ended, or raise its error."""
        if self._error:
            error, self._error = self._error, None
            raise error
        return self._answer

    def interrupt(self) -> None:
        """Ask the process to stop in the middle of a call, clean up its object, and exit."""
        self._tree.ask_to_end()

    def _take_in(self, data: bytes) -> None:
        """Add `data` to the bytes received from the process, and handle each complete message."""
        received = self._received
        if not received and len(data) == _HEADER_BYTES + int.from_bytes(data[:_HEADER_BYTES]):
            self._read_message(data[_HEADER_BYTES:])  # Nearly always, it is one whole message.
            return
        received += data
        while len(received) >= _HEADER_BYTES:
            end = _HEADER_BYTES + int.from_bytes(received[:_HEADER_BYTES])
            if end > _MOST_PLAIN_BYTES and not self._is_trusted:
                raise ExitedError(_UNREADABLE)
            if len(received) < end:
                return
            body = bytes(received[_HEADER_BYTES:end])
            del received[:end]
            self._read_message(body)

    def _read_message(self, body: bytes) -> None:
        try:
            kind, payload = self._decode(body)
            if kind == _ANSWER:
                self._answer = self._read_answer(payload)
                self.is_busy, self._time_limit = False, None
            else:
                self._act_on(kind, payload)
        except (TypeError, ValueError):
            raise ExitedError(_UNREADABLE) from None

    def _act_on(self, kind: int, payload: Any) -> None:
        if kind == _PROGRESS:
            self.progress.append(self._read_progress(payload))
        elif kind == _ERROR:
            self._error = plain_data.reader_for(_Failure)(payload).to_error()
            self.is_busy, self._time_limit = False, None
        elif kind == _NOTICE:
            lines = plain_data.reader_for(str)(payload).split("\n")
            notify("\n".join(each if self._is_trusted else printable(each, 1000) for each in lines))
        elif kind == _TIME_LIMIT:
            self._time_limit = plain_data.reader_for(TimeLimit | None)(payload)
            if self._time_limit:
                self._time_limit_began = self._time_by(self._time_limit)
        elif kind in (_EXTENSION, _COLD_SEARCH) and self._supervisor:
            pass  # A process in a sandbox is not taken at its word about time.
        elif kind == _COLD_SEARCH:
            CALLER.report_cold_search(plain_data.reader_for(float)(payload))
        elif kind == _EXTENSION:
            self._extend_time_limits(plain_data.reader_for(float)(payload))
        else:
            raise ValueError(f"no reply is of kind {kind}")

    def _extend_time_limits(self, seconds: float) -> None:
        self._time_limit_began += seconds
        if self._deadline is not None:
            self._deadline += seconds

    def _time_by(self, limit: TimeLimit) -> float:
        """Return the present time as `limit` measures it: real time, or the process's CPU time."""
        return awake() if limit.counts_waiting else cpu_seconds(self._process.pid)


class Caller:
    """The connection from a process that a `Remote` started back to the process that calls it."""

    def __init__(self) -> None:
        self.is_connected = False
        """Whether another process started this one, with a `Remote`, in order to send it calls."""
        self._renew_lock()
        system.after_fork(self._renew_lock)

    def connect(self, is_trusted: bool) -> None:
        """Reserve this process's standard input and output for messages to and from its caller.

        From here on `print` goes to standard error, and `input` finds the end of a file.
        """
        system.become_child()
        self.is_connected = True
        self._encode: Callable[[Any], bytes] = pickle.dumps if is_trusted else plain_data.pack
        self._input = os.fdopen(os.dup(0), "rb")
        self._output, self._answering_process = os.dup(1), os.getpid()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        send_notices_to(lambda message: self._send(_NOTICE, message))

    def take_over(self) -> None:
        """Make this process, a new fork, the one that answers the caller in place of its parent."""
        self._answering_process = os.getpid()

    def send_progress(self, value: object) -> None:
        """Send the calling process a progress report, which it will find in `Remote.progress`.

        Any thread of this process, or a fork of it, may call this.
        """
        self._send(_PROGRESS, value)

    def set_time_limit(self, limit: TimeLimit | None) -> None:
        """Tell the calling process to stop this one if `limit` runs out before it is cancelled.

        It is cancelled by passing None, by setting another limit, or by answering the present call.
        """
        self._send(_TIME_LIMIT, tuple(limit) if limit else None)

    def extend_time_limits(self, seconds: float) -> None:
        """Ask the calling process, if there is one, to allow the present call this much longer."""
        if self.is_connected:
            self._send(_EXTENSION, seconds)

    def report_cold_search(self, seconds_waited: float) -> None:
        """Add to `COLD_SEARCHES`, in this process and in each that awaits its answer."""
        COLD_SEARCHES.add(seconds_waited)
        if self.is_connected:
            self._send(_COLD_SEARCH, seconds_waited)

    def _requests(self) -> Iterator[Any]:
        while header := self._input.read(_HEADER_BYTES):
            yield pickle.loads(self._input.read(int.from_bytes(header)))

    def _send(self, kind: int, payload: object) -> None:
        with self._lock:
            body = self._encode((kind, payload))
            unsent = len(body).to_bytes(_HEADER_BYTES) + body
            if os.getpid() != self._answering_process:
                # A user's code has forked. Only one of the two processes may answer.
                if kind in (_ANSWER, _ERROR):
                    os._exit(0)
                if len(unsent) > _ATOMIC_WRITE_BYTES:
                    return
            try:
                while unsent:
                    unsent = unsent[os.write(self._output, unsent) :]
            except OSError:
                pass  # The caller has gone, and the loop ends when it finds no further request.

    def _renew_lock(self) -> None:
        self._lock = threading.RLock()


CALLER = Caller()


def main() -> None:
    """Serve the caller's requests until it hangs up. This is what a `Remote` process runs."""
    module, *trust = sys.argv[1:]
    del sys.argv[1:]  # A user's script may read its arguments.
    CALLER.connect(is_trusted=trust == [_TRUSTED])
    checks = _enter_sandbox()
    importlib.import_module(module)
    service: Any = None
    pickled_service = b""
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as clean_up:
        for newly_sent, method, pickled_arguments in CALLER._requests():
            if checks:
                checks.latest_refusal = None
            try:
                if service is None:
                    pickled_service = newly_sent or pickled_service
                    service = pickle.loads(pickled_service)
                    if hasattr(service, "close"):
                        clean_up.callback(service.close)
                        heed_interrupts()
                answer = getattr(service, method)(*pickle.loads(pickled_arguments))
                _flush_output()
                CALLER._send(_ANSWER, answer)
            except BaseException as error:
                _report(error, service, checks)
    _flush_output()
    os._exit(0)  # The caller may be waiting, and an interpreter is slow to take itself apart.


def _enter_sandbox() -> PythonChecks | None:
    """Confine this process if it was started in a sandbox, and return the checks on its code."""
    policy = enter()
    if policy is None:
        return None
    if sys.platform == "linux":
        semaphores.keep_in_private_memory()
    checks = PythonChecks(policy)
    checks.start()
    return checks


def _report(error: BaseException, service: Any, checks: PythonChecks | None) -> None:
    """Send the calling process an error that a method raised, or raise it again if it is a bug.

    An error that is not one of Arena's own kinds counts as a bug, unless the object that was called
    has a `blame` method to convert it.
    """
    if isinstance(error, ArenaError | ForfeitError):
        failure = _Failure.of(error)
    elif hasattr(service, "blame"):
        failure = _Failure.of(service.blame(error))
    else:
        raise error
    if checks:
        failure = failure.reworded(checks.explain)
    _flush_output()
    CALLER._send(_ERROR, tuple(failure))


def _flush_output() -> None:
    """Flush standard output, so that the calling process gets what was printed before the reply."""
    try:
        sys.stdout.flush()
    except Exception:  # A user's code may have closed or replaced the stream.
        return
