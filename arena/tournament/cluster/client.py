"""Handing games to a Dask cluster to play, through the same interface as local workers have."""

import contextlib
import itertools
import os
import pickle
import platform
import queue
import secrets
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from arena.core.dependency import Access
from arena.core.errors import ArenaError, InputError, UnfinishedError, printable, quote
from arena.core.extras import require
from arena.core.messages import counted, notify
from arena.processes.clocks import PAUSES, awake
from arena.tournament.batch import Batch, Played, Setup
from arena.tournament.cluster import dask_worker
from arena.tournament.cluster.bundle import pack
from arena.tournament.dispatch import Workers

CONNECT_SECONDS = 10
ANSWER_SECONDS = 30
PATIENCE_SECONDS = 120
"""How long to wait while the cluster has no worker."""
RESUME = "Finished games are kept; run the same command again to go on."
NO_ARENA = "has no Arena that can play on a cluster. Install the same version on every machine."

_serve = partial(
    eval, f"__import__('pkgutil').resolve_name('{dask_worker.__name__}:serve')(*request)"
)
"""The function that a Dask worker is asked to run, which calls `dask_worker.serve`.

The call is sent as source text. A function would be sent as bytecode, which crashes another version
of Python, or by name, which Dask's scheduler would have to import.
"""


class ClusterWorkers(Workers):
    """Plays games on the workers of a Dask cluster.

    If a worker is lost, Dask itself gives its games to another. Each game is collected only once.
    """

    def __init__(self, setup: Setup, address: str) -> None:
        require("cluster", "--scheduler")
        from distributed import Client
        from distributed.comm import get_address_host_port

        self._address = address
        self._run = secrets.token_hex(8)
        self._versions = platform.python_version(), dask_worker.edition()
        self._tickets = itertools.count()
        self._under_way: dict[int, tuple[Any, Batch]] = {}
        """For each task sent to Dask, by its number: its future, and its unreturned games."""
        self._news: queue.SimpleQueue[tuple[int, list[Played] | None]] = queue.SimpleQueue()
        """Messages from Dask: a task's number, with the games sent early, or None once it ends."""
        PAUSES.watch()
        self._counted_at = self._had_workers_at = awake()
        bundle = pickle.dumps(pack(setup))
        try:
            get_address_host_port(address)
        except (ValueError, NotImplementedError):
            raise InputError(
                f"scheduler: {quote(address)} is not an address. Write it as tcp://HOST:8786."
            ) from None
        try:
            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (TypeError, ValueError) as error:  # As for tls:// with no certificates set up.
            cause = printable(str(error), 200)
            raise InputError(f"scheduler: Dask cannot use {quote(address)}: {cause}") from None
        except OSError:
            raise UnfinishedError(
                f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
            ) from None
        try:
            self._refuse_other_editions()
            if not self._count_threads():
                notify(f"Waiting for a worker to join {address}.")
            # As the result of a task, rather than scattered, it survives the loss of any worker.
            self._bundle = self._client.submit(bytes, bundle, key=f"bundle-{self._run}")
            self._client.subscribe_topic(self._run, lambda e: self._news.put(pickle.loads(e[1])))
        except BaseException:
            self.close()
            raise

    def submit(self, batch: Batch) -> None:
        ticket = next(self._tickets)
        request = [*self._versions, [self._run, ticket, self._bundle, pickle.dumps(batch)]]
        future = self._ask(lambda: self._client.submit(_serve, {"request": request}, pure=False))
        self._under_way[ticket] = future, batch
        future.add_done_callback(lambda _: self._news.put((ticket, None)))

    def collect(self, timeout: float) -> list[Played]:
        if awake() - self._counted_at > 1:
            self._count_threads()
        if self._counted_at - self._had_workers_at > PATIENCE_SECONDS:
            raise UnfinishedError(f"The cluster at {self._address} has no workers. {RESUME}")
        try:
            ticket, ahead = self._news.get(timeout=timeout)
        except queue.Empty:
            return []
        if ticket not in self._under_way:
            return []
        future, awaited = self._under_way.pop(ticket)
        fresh = []
        for played in ahead or self._result(future):
            _check_nothing_was_missed(played)
            # Games come again in the result, and again if their worker is lost.
            known = awaited.numbers.start - played.batch.numbers.start
            if known >= 0 and (played.rows[known:] or played.is_last):
                logs = played.logs if played.rows[known:] or not known else []
                fresh.append(replace(played, batch=awaited, rows=played.rows[known:], logs=logs))
                awaited = fresh[-1].rest
        if ahead:
            self._under_way[ticket] = future, awaited
        return fresh

    def close(self) -> None:
        if self._client.status == "running":
            with contextlib.suppress(Exception):
                self._client.run(dask_worker.end, self._run, on_error="ignore", callback_timeout=1)
        with contextlib.suppress(Exception):
            self._client.close(timeout=1)

    def _result(self, future: Any) -> list[Played]:
        from distributed import KilledWorker

        def fetch() -> Any:
            try:
                return future.result(timeout=ANSWER_SECONDS)
            except KilledWorker as error:
                return _too_many_deaths(error.allowed_failures)
            except (ImportError, AttributeError):
                return f"A worker {NO_ARENA}"

        if isinstance(answer := self._ask(fetch), str):
            raise UnfinishedError(f"{answer} {RESUME}")
        return list(answer)

    def _count_threads(self) -> int:
        """Return how many threads the cluster has now, and allow two tasks at once for each."""

        def ask() -> Any:
            return self._client.sync(self._client.scheduler.ncores, callback_timeout=ANSWER_SECONDS)

        threads: int = sum(self._ask(ask).values())
        self.size = 2 * max(threads, 1)  # One batch to play and one waiting, to hide the network.
        self._counted_at = awake()
        if threads:
            self._had_workers_at = self._counted_at
        return threads

    def _refuse_other_editions(self) -> None:
        """Raise `InputError` if any worker has a different Python or a different Arena."""

        def ask_each(*question: Any, on_error: str = "raise") -> Any:
            run = partial(self._client.run, on_error=on_error, callback_timeout=ANSWER_SECONDS)
            return self._ask(lambda: run(*question)).items()

        for address, python in ask_each(platform.python_version):
            if refusal := dask_worker.other_python(address, python, self._versions[0]):
                raise InputError(refusal)
        for address, answer in ask_each(_serve, {"request": self._versions}, on_error="return"):
            if isinstance(answer, ImportError | AttributeError):
                raise InputError(f"The worker at {address} {NO_ARENA}")
            if isinstance(answer, str):
                raise InputError(answer)

    def _ask(self, question: Callable[[], Any]) -> Any:
        """Return the result of a function that talks to Dask's scheduler.

        If it fails, raise `UnfinishedError` to say that the scheduler or its work has been lost.
        """
        try:
            if self._client.status == "running":
                return question()
            cause = "the connection closed"
        except ArenaError:
            raise
        except Exception as error:
            cause = printable(f"{type(error).__name__}: {error}", 200)
        raise UnfinishedError(
            f"Lost the cluster's scheduler or work at {self._address} ({cause}). {RESUME}"
        )


def _too_many_deaths(allowed: int) -> str:
    """Return the message for when Dask gives up on some games, as too many workers died on them."""
    return (
        f"Dask gave up on a batch of games, as {counted(allowed + 1, 'worker')} died while playing "
        f"it, and the scheduler allows {allowed}. If the workers ran out of memory, give them a "
        "higher --memory-limit. If they come and go, start the scheduler with "
        f"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES={10 * (allowed + 1)} in its environment."
    )


def _check_nothing_was_missed(played: Played) -> None:
    """Stop the run if a user's code looked for a file that exists here but was not sent."""
    for name, log in played.logs:
        for use in log.uses:
            if use.access is not Access.STARTED and os.path.isfile(use.path):
                raise UnfinishedError(
                    f"{name or 'The game'} needs {use.path}, which the cluster's workers lack. "
                    f'List it under "files", so that it is sent to them. {RESUME}'
                )
