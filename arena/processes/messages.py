"""Both ends of a conversation in pickled objects, between Arena and a process running Arena."""

import contextlib
import os
import pickle
from collections.abc import Iterator, Sequence
from typing import Any

from arena.processes import system
from arena.processes.child import Child
from arena.processes.interpreter import ENVIRONMENT, python_command

_SOON_MS = 10
_WHOLE_WRITE_BYTES = 4096
"""A write of this size to a pipe is never mixed with another's."""


def _framed(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(4) + data


class PythonChild(Child):
    """Runs `main()` of one of Arena's modules, which answers through `Parent`."""

    def __init__(self, module: str, **settings: Any) -> None:
        super().__init__(python_command(module), ENVIRONMENT, **settings)
        self._answer_alone = [(self._output, system.READABLE)]

    def nudge(self) -> None:
        self._tree.send(system.NUDGE)

    def interrupt(self) -> None:
        """Ask it to end, in the middle of its work."""
        self._tree.send(system.END)

    def send(self, message: object, deadline: float | None = None) -> None:
        self.write(_framed(message), deadline)

    def exchange(self, message: object, deadline: float) -> Any:
        """`send`, then `receive`. This is done for every move, and a switch of process leaves the
        processor's caches cold, so the usual case goes through as little Python as it can."""
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        self.write(len(data).to_bytes(4) + data, deadline)
        if not self._received and self._readable.poll(_SOON_MS) == self._answer_alone:
            data = os.read(self._output, 1 << 12)
            if len(data) == 4 + int.from_bytes(data[:4]):
                return pickle.loads(data[4:])
            self._received += data
        return self.receive(deadline)

    def receive(self, deadline: float | None = None) -> Any:
        if not self._received:
            data = self._next_bytes(deadline)
            if len(data) == 4 + int.from_bytes(data[:4]):  # Nearly always: one whole message.
                return pickle.loads(data[4:])
            self._received += data
        return pickle.loads(self.read(int.from_bytes(self.read(4, deadline)), deadline))


def with_news(children: Sequence[PythonChild], timeout: float) -> list[PythonChild]:
    """Those that have something to say, waiting at most `timeout` seconds for the first."""
    if waiting := [child for child in children if child.has_unread]:
        return waiting
    poll = system.Poll()
    for child in children:
        poll.register(child.fileno(), system.READABLE)
    ready = dict(poll.poll(1000 * timeout))
    return [child for child in children if child.fileno() in ready]


class Parent:
    """Takes over the standard pipes: from here on `print` goes to standard error, and `input`
    finds the end of a file."""

    def __init__(self) -> None:
        system.become_child()
        self._input = os.fdopen(os.dup(0), "rb")
        self._output, self._own_id = os.dup(1), os.getpid()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def __iter__(self) -> Iterator[Any]:
        while header := self._input.read(4):
            yield pickle.loads(self._input.read(int.from_bytes(header)))

    def take_over(self) -> None:
        """Answer from this process, which is a fork of the one that has answered so far."""
        self._own_id = os.getpid()

    def mention(self, message: object) -> None:
        """Send something that is no answer. It is safe from any thread, and from a user's fork."""
        with contextlib.suppress(OSError):
            if len(data := _framed(message)) <= _WHOLE_WRITE_BYTES:
                os.write(self._output, data)

    def send(self, message: object) -> None:
        if os.getpid() != self._own_id:
            os._exit(0)  # A user's code forked, and only one of the two may answer.
        unsent = _framed(message)
        try:
            while unsent:
                unsent = unsent[os.write(self._output, unsent) :]
        except OSError:  # The parent has gone.
            raise SystemExit from None
