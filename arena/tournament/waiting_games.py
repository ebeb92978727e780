"""Handing the games of agents that call a server to workers that each play many at once."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

from arena.core.errors import ArenaError
from arena.core.waiting import DEFAULT_CONCURRENCY
from arena.processes.child import ChildError
from arena.processes.pool import Job, Pool
from arena.processes.remote import Remote
from arena.processes.resources import memory_for_agents
from arena.tournament.batch import Batch, Played, Setup
from arena.tournament.dispatch import lost_worker
from arena.tournament.waiting_worker import News, PaidMove, WaitingWorker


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
        try:
            process.job = self._pool.submit(process.worker, process.unsent)
        except ChildError as error:
            raise lost_worker(error) from None
        process.unsent = {}

    def _take_in(
        self, process: _Process, job: Job[None], progress: list[News]
    ) -> Iterator[Played | PaidMove]:
        """Yield what a process has sent. If its call has failed, so have all its other games."""
        for ticket, move, finished in progress:
            if move:
                yield move
            if finished:
                game = process.games.pop(ticket)
                yield Played(game, finished.rows, finished.logs, void=finished.void)
        if not job.is_done:
            return
        process.job = None
        try:
            job.result()
        except (ArenaError, ChildError) as error:
            cause = error if isinstance(error, ArenaError) else lost_worker(error)
            yield from [Played(game, error=cause) for game in process.games.values()]
            process.games, process.unsent = {}, {}
