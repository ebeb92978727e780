"""Handing games to workers, and collecting what they have played.

A worker of `LocalWorkers` plays a batch of games one after another. A worker of `WaitingGames`
plays many games at once, since an agent in each of them spends its time waiting for a server.
"""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar

from arena.core.errors import ArenaError, UnfinishedError
from arena.core.waiting import DEFAULT_CONCURRENCY
from arena.processes.child import ChildError
from arena.processes.pool import Job, Pool
from arena.processes.remote import Remote
from arena.processes.resources import memory_for_agents
from arena.tournament.batch import Batch, Played, Setup
from arena.tournament.waiting_worker import News, PaidMove, WaitingWorker
from arena.tournament.worker import FinishedGames, Worker

T = TypeVar("T")
R = TypeVar("R")


class Workers(ABC):
    """The processes that play a run's games, either on this machine or on a cluster."""

    size: int
    """How many batches of games the workers can be given at once."""

    @abstractmethod
    def submit(self, batch: Batch) -> None:
        """Have a free worker begin to play a batch of games."""

    @abstractmethod
    def collect(self, timeout: float) -> list[Played]:
        """Return the games that have come back, waiting at most `timeout` seconds for any."""

    @abstractmethod
    def close(self) -> None:
        """Stop at once, dropping whatever is under way."""


class LocalWorkers(Workers):
    """Worker processes on this machine.

    For speed, a worker may run a user's compiled heuristic itself. If it then crashes or stalls, it
    is replaced, and from then on that heuristic runs only in the agent's own process. There the
    same fault loses one game, in the usual way.
    """

    def __init__(
        self, setup: Setup, size: int, neighbours: int = 0, first: Remote | None = None
    ) -> None:
        """Get ready to play games in up to `size` worker processes.

        `neighbours` counts any other workers that share this machine's memory. `first` is a process
        from `new_worker()` that was started ahead of time.
        """
        self.size = size
        self._worker = Worker(setup, memory_for_agents(size + neighbours))
        self._pool = Pool(size, new_worker, [first] if first else [])
        self._unplayed: dict[Job[FinishedGames], Batch] = {}
        """For each job that a worker is busy with, the games that have yet to come back."""

    def submit(self, batch: Batch) -> None:
        self._pool.end_idle_without(self._worker)  # It is replaced after a fault in machine code.
        self._unplayed[_submit(self._pool, self._worker, batch)] = batch

    def collect(self, timeout: float) -> list[Played]:
        returned = []
        for job, progress in self._pool.wait(self._unplayed, timeout):
            batch = self._unplayed.pop(job)
            for games in progress:
                returned.append(_played(batch, games, is_last=False))
                batch = returned[-1].rest
            if not job.is_done:
                self._unplayed[job] = batch
                continue
            try:
                returned.append(_played(batch, job.result()))
            except ArenaError as error:
                returned.append(Played(batch, error=error))
            except ChildError as error:
                self._play_again_in_hosts(batch, job, error)
        return returned

    def close(self) -> None:
        self._pool.close()

    def _play_again_in_hosts(
        self, batch: Batch, job: Job[FinishedGames], error: ChildError
    ) -> None:
        """Play a dead worker's games again, with users' compiled heuristics in separate processes.

        If the games use no such heuristic, it cannot have been the cause, so raise
        `UnfinishedError`.
        """
        assert isinstance(job.function, Worker)
        suspects = job.function.setup.compiled_in(batch)
        if not suspects:
            raise _lost_worker(error) from None
        setup = self._worker.setup
        compiled = {name: code for name, code in setup.compiled.items() if name not in suspects}
        if len(compiled) < len(setup.compiled):
            self._worker = Worker(replace(setup, compiled=compiled), self._worker.memory)
        self.submit(batch)


@dataclass
class _Process:
    """One worker process, as the main process sees it."""

    worker: WaitingWorker
    games: dict[int, Batch] = field(default_factory=dict)
    """Its unfinished games, by ticket."""
    unsent: dict[int, Batch] = field(default_factory=dict)
    """Those of its games that it will be given with its next call."""
    job: Job[None] | None = None


class WaitingGames:
    """The games under way in which an agent calls a server.

    They are played on this machine even when the others go to a cluster, since the keys are here.
    """

    def __init__(self, setup: Setup, cores: int, concurrency: int | None) -> None:
        """Get ready to play up to `concurrency` games at once, on at most so many `cores`."""
        self._concurrency = concurrency or DEFAULT_CONCURRENCY
        size = min(cores, self._concurrency)
        memory = memory_for_agents(size)
        self._processes = [_Process(WaitingWorker(setup, memory)) for _ in range(size)]
        self._pool = Pool(size, lambda: Remote(WaitingWorker.__module__, progress_type=News))
        self._tickets = itertools.count()

    @property
    def games(self) -> list[Batch]:
        """The games under way, each as a batch of one."""
        return [game for process in self._processes for game in process.games.values()]

    @property
    def is_full(self) -> bool:
        """Whether as many games are under way as the config's `concurrency` allows."""
        return len(self.games) >= self._concurrency

    @property
    def cores_in_use(self) -> int:
        """How many processes have games. Any may need a core at any moment, for an opponent."""
        return sum(bool(process.games) for process in self._processes)

    def get_ready(self) -> None:
        """Start the processes ahead of their games, since that takes longer than a call."""
        for process in self._processes:
            self._call(process)

    def submit(self, game: Batch) -> None:
        """Give a batch of one game to the process that has fewest. `collect` makes it begin."""
        process, ticket = min(self._processes, key=lambda p: len(p.games)), next(self._tickets)
        process.games[ticket] = process.unsent[ticket] = game

    def collect(self, timeout: float) -> list[Played | PaidMove]:
        """Keep the games going, and return the moves and games that finish within `timeout`."""
        for process in self._processes:
            if process.games and not process.job:
                self._call(process)
        busy = {process.job: process for process in self._processes if process.job}
        returned: list[Played | PaidMove] = []
        for job, progress in self._pool.wait(busy, timeout):
            returned += self._take_in(busy[job], job, progress)
        return returned

    def close(self) -> None:
        """Stop at once, dropping whatever is under way."""
        self._pool.close()

    def _call(self, process: _Process) -> None:
        process.job = _submit(self._pool, process.worker, process.unsent)
        process.unsent = {}

    def _take_in(
        self, process: _Process, job: Job[None], progress: list[News]
    ) -> Iterator[Played | PaidMove]:
        """Yield what a process has sent. If its call has failed, so have all its other games."""
        for ticket, move, finished in progress:
            if move:
                yield move
            if finished:
                yield _played(process.games.pop(ticket), finished)
        if not job.is_done:
            return
        process.job = None
        try:
            job.result()
        except (ArenaError, ChildError) as error:
            cause = error if isinstance(error, ArenaError) else _lost_worker(error)
            yield from [Played(game, error=cause) for game in process.games.values()]
            process.games, process.unsent = {}, {}


def new_worker() -> Remote:
    """Start a process in which a `Worker` can run."""
    return Remote(Worker.__module__, progress_type=FinishedGames)


def _submit(pool: Pool, worker: Callable[[T], R], games: T) -> Job[R]:
    """Have a worker begin on some games, or raise `UnfinishedError` if its process has died."""
    try:
        return pool.submit(worker, games)
    except ChildError as error:
        raise _lost_worker(error) from None


def _played(batch: Batch, games: FinishedGames, is_last: bool = True) -> Played:
    """Join what a worker has sent back to the batch that it was given."""
    return Played(batch, games.rows, games.logs, is_last, void=games.void)


def _lost_worker(error: ChildError) -> UnfinishedError:
    """Return the error that ends a run when a worker process has died."""
    return UnfinishedError(
        f"A worker {error}. Finished games are kept. If memory ran out, use fewer --workers."
    )
