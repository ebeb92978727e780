"""A pool of processes that each run one function, on one argument at a time.

A tournament's workers, `map_on_every_core` and the web app's searches all use it. The processes
are fresh interpreters, not forks, so the user's program needs no `__main__` guard.
"""

import contextlib
import pickle
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Generic, TypeVar

from arena.core.errors import RulesError, UnfinishedError
from arena.processes import system
from arena.processes.child import CHECK_SECONDS, ChildError, ExitedError
from arena.processes.clocks import awake
from arena.processes.remote import Remote
from arena.processes.resources import available_cores

T = TypeVar("T")
R = TypeVar("R")

CLOSE_SECONDS = 2.0
"""How long a pool's processes get to clean up, as by asking engines to quit, before being killed.
"""


@dataclass(eq=False)
class Job(Generic[R]):
    """One call that has been submitted to a pool."""

    function: Callable[[Any], R]
    remote: Remote
    is_done: bool = False
    _result: Any = None
    _error: Exception | None = None

    def result(self) -> R:
        """Return what the finished call returned, or raise what it raised.

        A `ChildError` says that its process ended or missed the deadline.
        """
        if self._error:
            raise self._error
        result: R = self._result
        return result


def trusted_process() -> Remote:
    """Start a process for a pool, and trust it to reply in pickles, which can run code when read.

    Use it only for functions that the caller would be willing to run in its own process.
    """
    return Remote(__name__, is_trusted=True)


class Pool:
    """Runs function calls in other processes, each in an idle process or else a new one.

    No call waits in a queue. Threads may share a pool.

    A function is any callable that can be pickled. It is sent to a process once, and that process
    is used again only for an equal function, so a function may keep state between its calls. If it
    has a `close` method, that is called when the pool is done with the process.
    """

    def __init__(
        self,
        most_idle: int,
        start_process: Callable[[], Remote] = trusted_process,
        started: Iterable[Remote] = (),
    ) -> None:
        """Make a pool that keeps at most `most_idle` processes waiting for work.

        `start_process` starts a new one. `started` are processes that the caller started early, to
        give them time for their imports, and they are used first.
        """
        self._most_idle, self._start_process = most_idle, start_process
        self._unused = list(started)
        self._idle: list[Job[Any]] = []
        """The idle processes, each held as the last job that it ran, with the most recent last."""
        self._running: set[Job[Any]] = set()
        self._last_pickled: tuple[object, bytes] = None, b""
        self._lock = threading.Lock()
        self._is_closed = False

    def submit(
        self, function: Callable[[T], R], argument: T, deadline: float | None = None
    ) -> Job[R]:
        """Start `function(argument)` in another process, and return the `Job` that tracks it.

        `deadline` is when the call must end, as a time on the clock `awake()`, or None for no
        limit.
        """
        with self._lock:
            if self._is_closed:
                raise ExitedError("was stopped")
            job = Job(function, self._process_for(function))
            self._running.add(job)
        try:
            job.remote.start_call(deadline, type(function).__call__, (argument,))
        except BaseException:
            self.cancel(job)
            raise
        return job

    def wait(self, jobs: Collection[Job[R]], seconds: float) -> list[tuple[Job[R], list[Any]]]:
        """Wait at most `seconds` for any of these unfinished jobs to finish or to report progress.

        Return each job that has done either, paired with a list of the progress reports that it
        sent.
        """
        poll = system.Poll()
        for job in jobs:
            poll.register(job.remote.fileno(), system.READABLE)
        ready = dict(poll.poll(1000 * seconds))
        news = []
        for job in jobs:
            if job.remote.fileno() in ready or job.remote.has_a_deadline:
                progress = self._look_at(job)
                if progress or job.is_done:
                    news.append((job, progress))
        return news

    def cancel(self, job: Job[Any]) -> None:
        """Kill the process of a job, unless the job is done."""
        with self._lock:
            if job in self._running:
                self._stop(job, ExitedError("was stopped"))

    def end_idle_without(self, function: object) -> None:
        """End every idle process except those that were given `function`, to free their memory."""
        with self._lock:
            outdated = [job for job in self._idle if job.function is not function]
            self._idle = [job for job in self._idle if job.function is function]
        _end_processes(outdated)

    def close(self) -> None:
        """End every process, dropping whatever is under way."""
        with self._lock:
            self._is_closed = True
            jobs, unused = [*self._running, *self._idle], self._unused
            self._running, self._idle, self._unused = set(), [], []
        for remote in unused:
            remote.stop()
        _end_processes(jobs)

    def _process_for(self, function: object) -> Remote:
        """Return a process to run `function`: an idle one that already has it, or a new one."""
        for job in self._idle[::-1]:
            if job.function == function:
                self._idle.remove(job)
                return job.remote
        if self._last_pickled[0] is not function:
            self._last_pickled = function, pickle.dumps(function)
        remote = self._unused.pop() if self._unused else self._start_process()
        remote.install(self._last_pickled[1])
        return remote

    def _stop(self, job: Job[Any], error: Exception) -> None:
        job.is_done, job._error = True, error
        self._running.remove(job)
        job.remote.stop()

    def _look_at(self, job: Job[Any]) -> list[Any]:
        """Read what a job's process has sent, and return the progress reports among it.

        If the job has finished, record its result and make its process available for another job.
        """
        remote = job.remote
        with self._lock:
            if job not in self._running:  # It has been cancelled, or the pool has been closed.
                job.is_done, job._error = True, ExitedError("was stopped")
                return []
            try:
                remote.poll(0)
            except (ChildError, RulesError) as error:
                self._stop(job, error)
            progress, remote.progress = remote.progress, []
            if job.is_done or remote.is_busy:
                return progress
            job.is_done = True
            try:
                job._result = remote.answer()
            except Exception as error:
                job._error = error
            self._running.remove(job)
            self._idle.append(job)
            surplus = [self._idle.pop(0)] if len(self._idle) > self._most_idle else []
        _end_processes(surplus)
        return progress


def _end_processes(jobs: list[Job[Any]]) -> None:
    """Kill the processes of these jobs, after a moment for those that have cleaning up to do."""
    try:
        closing = [job.remote for job in jobs if hasattr(job.function, "close")]
        for remote in closing:
            if remote.is_busy:
                remote.interrupt()
            else:
                remote.hang_up()
        deadline = awake() + CLOSE_SECONDS
        for remote in closing:
            remote.wait_for_end(deadline)
    finally:
        for job in jobs:
            job.remote.stop()


def map_on_every_core(
    function: Callable[[T], R], items: Iterable[T], most_workers: int | None = None
) -> Iterator[R]:
    """Yield `function(item)` for each item, in order, with one process for each core.

    An item is taken from `items` only when a process is free. With one item or one core, the
    function runs in this process.
    """
    cores, later_items = available_cores(), iter(items)
    first_items = list(islice(later_items, min(cores, most_workers or cores)))
    workers, items = len(first_items), chain(first_items, later_items)
    if workers <= 1:
        yield from map(function, items)
        return
    pool = Pool(workers, started=[trusted_process() for _ in range(workers)])
    try:
        with contextlib.closing(pool):
            in_order = [pool.submit(function, item) for item in islice(items, workers)]
            running = set(in_order)
            while in_order:
                while not in_order[0].is_done:
                    for job, _ in pool.wait(running, CHECK_SECONDS):
                        running.remove(job)
                        for item in islice(items, 1):
                            in_order.append(pool.submit(function, item))
                            running.add(in_order[-1])
                yield in_order.pop(0).result()
    except ChildError as error:
        raise UnfinishedError(f"A worker {error}. Memory may have run out.") from None
