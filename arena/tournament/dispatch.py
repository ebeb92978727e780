"""Handing batches of games to workers, and collecting what they have played."""

from abc import ABC, abstractmethod
from dataclasses import replace

from arena.core.errors import ArenaError, UnfinishedError
from arena.processes.child import ChildError
from arena.processes.pool import Job, Pool
from arena.processes.remote import Remote
from arena.processes.resources import memory_for_agents
from arena.tournament.batch import Batch, Played, Setup
from arena.tournament.worker import FinishedGames, Worker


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
        try:
            self._unplayed[self._pool.submit(self._worker, batch)] = batch
        except ChildError as error:
            raise lost_worker(error) from None

    def collect(self, timeout: float) -> list[Played]:
        returned = []
        for job, progress in self._pool.wait(self._unplayed, timeout):
            batch = self._unplayed.pop(job)
            for games in progress:
                returned.append(Played(batch, games.rows, games.logs, is_last=False))
                batch = returned[-1].rest
            if not job.is_done:
                self._unplayed[job] = batch
                continue
            try:
                games = job.result()
                returned.append(Played(batch, games.rows, games.logs, void=games.void))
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
            raise lost_worker(error) from None
        setup = self._worker.setup
        compiled = {name: code for name, code in setup.compiled.items() if name not in suspects}
        if len(compiled) < len(setup.compiled):
            self._worker = Worker(replace(setup, compiled=compiled), self._worker.memory)
        self.submit(batch)


def new_worker() -> Remote:
    """Start a process in which a `Worker` can run."""
    return Remote(Worker.__module__, progress_type=FinishedGames)


def lost_worker(error: ChildError) -> UnfinishedError:
    """Return the error that ends a run when a worker process has died."""
    return UnfinishedError(
        f"A worker {error}. Finished games are kept. If memory ran out, use fewer --workers."
    )
