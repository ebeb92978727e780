"""Keeping the web app up to date with a run's folder, even while games are still being added."""

import contextlib
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from arena.api.runs import summarise
from arena.core.errors import ArenaError
from arena.core.record import PlayedGame
from arena.results.game_index import GameIndex, IndexEntry
from arena.results.summary import Summary
from arena.store import blunders
from arena.store.folder import STORE, is_in_use, store_in
from arena.tournament.run import stored_game, stored_run

PATIENCE_SECONDS = 0.4


@dataclass(frozen=True)
class Snapshot:
    """A run's results and list of games, as they stood when its database was last read."""

    summary: Summary
    index: GameIndex
    version: str
    """A text that changes when the database does or a run ends. It shows that a page is stale."""


class WatchedRun:
    """Reads a run's folder for the web app, and on request reads it again if it has changed.

    It never writes to the folder.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.trouble = ""
        """Why the latest attempt to read the run's folder failed, or "" if it did not.

        After a failure, the results that were last read are still shown.
        """
        store_in(folder)
        self.latest = self._read()
        self._reader = threading.Thread()
        self._lock, self._rest_until = threading.Lock(), 0.0
        self._reading = threading.Lock()
        """The lock that is held while the run's database is read.

        Reading can take seconds, so a request for a page never waits for this lock.
        """

    def snapshot(self) -> Snapshot:
        """Return the run's current results, or the previous ones if reading is taking too long."""
        with self._lock:
            is_rested = not self._reader.is_alive() and time.monotonic() >= self._rest_until
            is_due = is_rested and self._version() != self.latest.version
            if is_due:
                self._reader = threading.Thread(target=self.catch_up, daemon=True)
                self._reader.start()
        if is_due:
            self._reader.join(PATIENCE_SECONDS)
        return self.latest

    def catch_up(self) -> None:
        """Read the run's folder again if it has changed, and return only once that is done."""
        with self._reading:
            began = time.monotonic()
            try:
                if self._version() != self.latest.version:
                    self.latest = self._read()
                self.trouble = ""
            except ArenaError as error:
                self.trouble = str(error)
            # A run may need every core, so reading takes at most a third of one.
            self._rest_until = began + 3 * (time.monotonic() - began)

    def game(self, snapshot: Snapshot, entry: IndexEntry) -> PlayedGame:
        """Read from the database the whole game for one entry in the run's list of games."""
        return stored_game(self.folder, snapshot.summary.plan, entry.kind.pairing, entry.number)

    def _read(self) -> Snapshot:
        version, index = self._version(), GameIndex(blunders.stored_blunders(self.folder))
        with stored_run(self.folder) as stored:
            summary = summarise(stored, index.add)
        index.finish()
        return Snapshot(summary, index, version)

    def _version(self) -> str:
        stamps = [str(is_in_use(self.folder))]  # A run that is killed changes no file.
        for name in (STORE, f"{STORE}-wal", blunders.FILE):
            with contextlib.suppress(OSError):
                status = (self.folder / name).stat()
                stamps.append(f"{status.st_mtime_ns:x}-{status.st_size:x}")
        return "-".join(stamps)
