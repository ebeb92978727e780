"""The code that runs inside a Dask worker, on each machine of a cluster.

Each of the worker's threads hands its games on to an ordinary local worker process. So games are
played just as they are without a cluster, in parallel, and can be stopped at any moment.
"""

import contextlib
import pickle
import platform
import socket
import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from time import monotonic

from arena.agents.launch import trial_start
from arena.core.dependency import Access, Use
from arena.core.errors import ArenaError, UnfinishedError
from arena.core.source import package_digest
from arena.core.version import VERSION
from arena.processes.resources import available_cores
from arena.tournament.batch import Batch, Played
from arena.tournament.cluster.bundle import Bundle, unpack
from arena.tournament.dispatch import LocalWorkers

IDLE_SECONDS = 60
"""An idle worker process is stopped after this long, in case the run that used it has died."""
HOLD_SECONDS = 0.5
"""If a task takes longer than this, the games that it has finished are sent back early.

They are sent as Dask events.
"""


@cache
def edition() -> str:
    """Return Arena's version with a hash of its source, as two checkouts can share a version."""
    return f"{VERSION} ({package_digest(Path(__file__).parents[2])[:8]})"


def other_python(machine: str, found: str, wanted: str) -> str | None:
    """Return the reason to refuse a worker whose minor version of Python differs, or else None."""
    if found.split(".")[:2] == wanted.split(".")[:2]:
        return None
    return (
        f"A worker on {machine} runs Python {found}, but this is Python {wanted}. "
        "Use the same minor version on every machine."
    )


def serve(
    python: str, wanted: str, work: tuple[str, int, bytes, bytes] | None = None
) -> str | list[Played] | None:
    """Play some games on this Dask worker and return them, or return why the worker cannot be used.

    `python` and `wanted` are the versions of Python and Arena on the machine that started the run,
    and this worker's must match them. `work` holds the run's id, the task's number, the pickled
    `Bundle` of settings and files, and the pickled `Batch` of games. With no `work`, only the
    versions are checked, and None means that they match.
    """
    machine = socket.gethostname()
    if refusal := other_python(machine, platform.python_version(), python):
        return refusal
    if edition() != wanted:
        return (
            f"A worker on {machine} has Arena {edition()}, but this is version {wanted}. "
            "Install the same version on every machine."
        )
    if work is None:
        return None
    from distributed import get_worker

    (run, ticket, bundle, batch), dask = work, get_worker()

    def send_ahead(played: list[Played]) -> None:
        dask.log_event(run, pickle.dumps((ticket, played)))

    return _play(run, bundle, pickle.loads(batch), dask.local_directory, send_ahead)


class _WorkerProcess:
    """One worker process, and the files that it needs."""

    def __init__(self, bundle: Bundle, folder: str) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="arena-", dir=folder)
        self._setup = unpack(bundle, Path(self._folder.name))
        self._tried: set[str] = set()
        self.pool = LocalWorkers(self._setup, 1, neighbours=available_cores() - 1)
        most = self._setup.most_at_once()
        self.core = _cores(most) if most else contextlib.nullcontext()
        self.expiry: threading.Timer | None = None

    def try_agents(self, batch: Batch) -> None:
        """Stop the run if either agent of these games fails to start on this machine.

        The agent did start on the machine that began the run. So the fault is this machine's, and
        must not cost the agent a game.
        """
        for name in {*batch.pairing.names} - self._tried - batch.suspended.keys():
            setup = self._setup
            if failure := trial_start(setup.specs(batch)[name], setup.game, setup.limits).failure:
                raise UnfinishedError(
                    f"{name} does not start on {socket.gethostname()}: {failure.detail} "
                    'Install what it needs there, or list its data under "files".'
                )
            self._tried.add(name)

    def for_the_client(self, played: Played) -> Played:
        """Return these games, listing only the used files that the main machine needs to hear of.

        It needs the programs that were started from PATH, and the files that were not found here.
        Those files are given under the paths that they would have on the main machine.
        """
        root = Path(self._folder.name).resolve()

        def translated(uses: tuple[Use, ...]) -> Iterator[Use]:
            for use in uses:
                path = Path(use.path)
                if use.access is Access.STARTED:
                    yield use
                elif use.access in (Access.READ, Access.SOUGHT) and not path.exists():
                    there = path.relative_to(root) if path.is_relative_to(root) else path
                    yield use._replace(path=str(path.anchor / there))

        logs = [(name, log._replace(uses=(*translated(log.uses),))) for name, log in played.logs]
        return replace(played, logs=logs)

    def close(self) -> None:
        self.pool.close()
        self._folder.cleanup()


@cache
def _cores(count: int) -> threading.Semaphore:
    """Return the semaphore that stops more timed games running than this machine has cores for."""
    return threading.Semaphore(count)


_lock = threading.Lock()
_idle: dict[str, list[_WorkerProcess]] = defaultdict(list)
_ended: set[str] = set()


def _play(
    run: str, bundle: bytes, batch: Batch, folder: str, send_ahead: Callable[[list[Played]], None]
) -> list[Played]:
    """Play some games in a worker process on this machine, and return them.

    Games that were already sent back early are returned too, as a Dask event may never arrive.
    """
    returned: list[Played] = []
    with contextlib.ExitStack() as unless_kept:
        worker = _take(run) or _WorkerProcess(pickle.loads(bundle), folder)
        unless_kept.callback(worker.close)
        try:
            with worker.core:
                worker.try_agents(batch)
                worker.pool.submit(batch)
                sent, sent_at = 0, monotonic()
                while not (returned and returned[-1].is_last):
                    if returned[sent:] and monotonic() - sent_at > HOLD_SECONDS:
                        send_ahead(returned[sent:])
                        sent, sent_at = len(returned), monotonic()
                    returned += map(worker.for_the_client, worker.pool.collect(0.2))
                    if run in _ended:
                        return [Played(batch)]
        except ArenaError as error:
            return [*returned, Played(returned[-1].rest if returned else batch, error=error)]
        with _lock:
            if run not in _ended:
                worker.expiry = threading.Timer(IDLE_SECONDS, _expire, (run, worker))
                worker.expiry.daemon = True
                worker.expiry.start()
                _idle[run].append(worker)
                unless_kept.pop_all()
        return returned


def end(run: str) -> None:
    """Stop this machine's worker processes for a run, and delete their files."""
    with _lock:
        _ended.add(run)
    while worker := _take(run):
        worker.close()


def _take(run: str) -> _WorkerProcess | None:
    with _lock:
        worker = _idle[run].pop() if _idle[run] else None
    if worker and worker.expiry:
        worker.expiry.cancel()
    return worker


def _expire(run: str, worker: _WorkerProcess) -> None:
    with _lock:
        if worker not in _idle[run]:
            return
        _idle[run].remove(worker)
    worker.close()
