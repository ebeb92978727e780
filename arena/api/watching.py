"""Keeping the web app up to date with a run's folder, even while games are still being added."""

import contextlib
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from arena.api.runs import summarise
from arena.core.errors import ArenaError, InputError
from arena.core.file_names import STORE
from arena.core.record import PlayedGame
from arena.results.game_index import GameIndex, IndexEntry
from arena.results.summary import Summary
from arena.store import blunders
from arena.store.folder import is_in_use, store_in
from arena.tournament.resume import earlier_plan
from arena.tournament.run import stored_game, stored_report, stored_run

PATIENCE_SECONDS = 0.4
MOST_GAMES_READ_AT_ONCE = 50_000
"""A run with more games is first read in the background, so that the server need not wait."""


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
        self._latest: Snapshot | None = None
        self._reader = threading.Thread(target=self.catch_up, daemon=True)
        self._lock, self._rest_until = threading.Lock(), 0.0
        self._reading = threading.Lock()
        """The lock that is held while the run's database is read.

        Reading can take seconds, so once there are results to show, no page waits for this lock.
        """
        plan = earlier_plan(folder)
        if plan and plan.games > MOST_GAMES_READ_AT_ONCE:
            self.plan = plan
            """The run's plan as it was last read. It is known before the games are."""
            self._reader.start()
        else:
            self._read()

    @property
    def is_opening(self) -> bool:
        """Whether the first reading of the run is still under way."""
        return self._latest is None and not self.trouble

    def saved_report(self) -> str:
        """Return the run's `report.md`, or "" if it does not describe the games now stored."""
        return stored_report(self.folder, "report.md")

    def snapshot(self) -> Snapshot:
        """Return the run's current results, or the previous ones if reading is taking too long.

        If there are none yet, this waits for them.
        """
        if self._latest is None:
            self.catch_up()
        if self._latest is None:
            raise InputError(self.trouble)
        with self._lock:
            is_rested = not self._reader.is_alive() and time.monotonic() >= self._rest_until
            is_due = is_rested and self._version() != self._latest.version
            if is_due:
                self._reader = threading.Thread(target=self.catch_up, daemon=True)
                self._reader.start()
        if is_due:
            self._reader.join(PATIENCE_SECONDS)
        return self._latest

    def catch_up(self) -> None:
        """Read the run's folder again if it has changed, and return only once that is done."""
        with self._reading:
            began = time.monotonic()
            try:
                if self._latest is None or self._version() != self._latest.version:
                    self._read()
                self.trouble = ""
            except ArenaError as error:
                self.trouble = str(error)
            # A run may need every core, so reading takes at most a third of one.
            self._rest_until = max(self._rest_until, began + 3 * (time.monotonic() - began))

    def game(self, snapshot: Snapshot, entry: IndexEntry) -> PlayedGame:
        """Read from the database the whole game for one entry in the run's list of games."""
        return stored_game(self.folder, snapshot.summary.plan, entry.kind.pairing, entry.number)

    def _read(self) -> None:
        version, index = self._version(), GameIndex(blunders.stored_blunders(self.folder))
        with stored_run(self.folder) as stored:
            summary = summarise(stored, index.add)
        index.finish()
        self.plan, self._latest = summary.plan, Snapshot(summary, index, version)

    def _version(self) -> str:
        stamps = [str(is_in_use(self.folder))]  # A run that is killed changes no file.
        for name in (STORE, f"{STORE}-wal", blunders.FILE):
            with contextlib.suppress(OSError):
                status = (self.folder / name).stat()
                stamps.append(f"{status.st_mtime_ns:x}-{status.st_size:x}")
        return "-".join(stamps)
