"""What runs inside a Dask worker.

Each of its threads hands batches on to an ordinary local worker process. So games are played just
as they are without a cluster, in parallel, and can be stopped at any moment.
"""

import contextlib
import hashlib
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

from arena.agents.startup import try_to_start
from arena.core.dependency import Access, Use
from arena.core.errors import ArenaError, UnfinishedError
from arena.core.version import VERSION
from arena.processes.resources import available_cores
from arena.tournament.cluster.parcel import Parcel, unpack
from arena.tournament.pool import LocalPool
from arena.tournament.work import Batch, Played

IDLE_SECONDS = 60
"""A run whose client has vanished is cleared away after this long."""
HOLD_SECONDS = 0.5
"""Most batches return sooner. The games of one that does not are sent ahead, as events."""


@cache
def edition() -> str:
    """The version, and a hash of the source: two checkouts can differ under one version number."""
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parents[2].rglob("*.py")):
        digest.update(source.read_bytes().replace(b"\r\n", b"\n"))
    return f"{VERSION} ({digest.hexdigest()[:8]})"


def other_python(machine: str, found: str, wanted: str) -> str | None:
    """A refusal, if the two differ in more than their last number."""
    if found.split(".")[:2] == wanted.split(".")[:2]:
        return None
    return (
        f"A worker on {machine} runs Python {found}, but this is Python {wanted}. "
        "Use the same minor version on every machine."
    )


def serve(
    python: str, wanted: str, work: tuple[str, int, bytes, bytes] | None = None
) -> str | list[Played] | None:
    """Return why this worker is refused; or else play the `work`, if there is any."""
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

    (run, ticket, parcel, batch), dask = work, get_worker()

    def send_ahead(played: list[Played]) -> None:
        dask.log_event(run, pickle.dumps((ticket, played)))

    return _play(run, parcel, pickle.loads(batch), dask.local_directory, send_ahead)


class _LocalWorker:
    """One worker process, and the files that it needs."""

    def __init__(self, parcel: Parcel, folder: str) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="arena-", dir=folder)
        self._setup = unpack(parcel, Path(self._folder.name))
        self._tried: set[str] = set()
        self.pool = LocalPool(self._setup, 1, neighbours=available_cores() - 1)
        most = self._setup.most_at_once()
        self.core = _cores(most) if most else contextlib.nullcontext()
        self.expiry: threading.Timer | None = None

    def try_agents(self, batch: Batch) -> None:
        """They started on the client, so a failure here is this machine's, and no forfeit."""
        for name in {*batch.pairing.names} - self._tried - batch.suspended.keys():
            setup = self._setup
            if failure := try_to_start(setup.specs(batch)[name], setup.game, setup.limits).failure:
                raise UnfinishedError(
                    f"{name} does not start on {socket.gethostname()}: {failure.detail} "
                    'Install what it needs there, or list its data under "files".'
                )
            self._tried.add(name)

    def for_the_client(self, played: Played) -> Played:
        """With only those uses that mean something on the client's machine: the programs on PATH,
        and the files that were not found here, by the paths that they would have there."""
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
    """Timed games take turns at these, if Dask has more threads than the machine has cores."""
    return threading.Semaphore(count)


_lock = threading.Lock()
_idle: dict[str, list[_LocalWorker]] = defaultdict(list)
_ended: set[str] = set()


def _play(
    run: str, parcel: bytes, batch: Batch, folder: str, send_ahead: Callable[[list[Played]], None]
) -> list[Played]:
    """All that was played, even what was sent ahead: an event may arrive late, or never."""
    returned: list[Played] = []
    with contextlib.ExitStack() as unless_kept:
        worker = _take(run) or _LocalWorker(pickle.loads(parcel), folder)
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
    with _lock:
        _ended.add(run)
    while worker := _take(run):
        worker.close()


def _take(run: str) -> _LocalWorker | None:
    with _lock:
        worker = _idle[run].pop() if _idle[run] else None
    if worker and worker.expiry:
        worker.expiry.cancel()
    return worker


def _expire(run: str, worker: _LocalWorker) -> None:
    with _lock:
        if worker not in _idle[run]:
            return
        _idle[run].remove(worker)
    worker.close()
