"""Worker processes on this machine."""

import os
import selectors
from abc import ABC, abstractmethod

from arena.core.errors import UnfinishedError
from arena.processes.child import ChildError
from arena.processes.messages import PythonChild
from arena.tournament import worker
from arena.tournament.work import Batch, Setup
from arena.tournament.worker import Played


class Pool(ABC):
    """Somewhere to have batches played."""

    size: int
    """How many batches can be under way at once."""

    @abstractmethod
    def submit(self, batch: Batch) -> None: ...

    @abstractmethod
    def collect(self, timeout: float) -> list[Played]:
        """The batches that have come back, waiting at most `timeout` seconds for the first."""

    @abstractmethod
    def close(self) -> None:
        """Stop at once, dropping whatever is under way."""


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class LocalPool(Pool):
    """Workers are fresh interpreters, not forks, so the caller needs no `__main__` guard."""

    def __init__(self, setup: Setup, size: int) -> None:
        self.size = size
        self._setup = setup
        self._workers: list[PythonChild] = []
        self._idle: list[PythonChild] = []
        self._busy = selectors.DefaultSelector()

    def submit(self, batch: Batch) -> None:
        try:
            child = self._idle.pop() if self._idle else self._start()
            child.send(batch)
        except ChildError as error:
            raise _lost(error) from None
        self._busy.register(child, selectors.EVENT_READ, child)

    def collect(self, timeout: float) -> list[Played]:
        returned = []
        for key, _ in self._busy.select(timeout):
            try:
                returned.append(key.data.receive())
            except ChildError as error:
                raise _lost(error) from None
            self._busy.unregister(key.data)
            self._idle.append(key.data)
        return returned

    def close(self) -> None:
        self._busy.close()
        for child in self._workers:
            child.stop()

    def _start(self) -> PythonChild:
        self._workers.append(PythonChild(worker.__name__))
        self._workers[-1].send(self._setup)
        return self._workers[-1]


def _lost(error: ChildError) -> UnfinishedError:
    return UnfinishedError(
        f"A worker {error}. Finished games are kept. If memory ran out, use fewer --workers."
    )
