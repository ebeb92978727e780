"""The file in a run's folder that records how many blunders were found in each analysed game."""

import contextlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

from arena.core.atomic_write import replacing
from arena.core.record import BlunderCount
from arena.store.database import open_sqlite

FILE = "explain/blunders.db"


def can_save_blunders(folder: Path) -> bool:
    """Return whether the file of blunder counts can be written in this run folder."""
    home = (folder / FILE).parent
    nearest = home if home.exists() else folder
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def save_blunders(folder: Path, counts: Iterable[BlunderCount]) -> None:
    """Replace the blunder counts in a run folder. Do nothing if the folder cannot be written."""
    columns, values = ", ".join(BlunderCount._fields), ", ".join("?" * len(BlunderCount._fields))
    with (
        contextlib.suppress(OSError, sqlite3.OperationalError),
        replacing(folder / FILE) as draft,
        contextlib.closing(sqlite3.connect(draft)) as connection,
        connection,
    ):
        connection.execute(f"CREATE TABLE judged ({columns})")
        connection.executemany(f"INSERT INTO judged VALUES ({values})", counts)


def stored_blunders(folder: Path) -> Iterator[BlunderCount]:
    """Yield each analysed game's blunder counts, or nothing if their file is missing or damaged."""
    with (
        contextlib.suppress(sqlite3.DatabaseError),
        contextlib.closing(open_sqlite(folder / FILE, "ro")) as connection,
    ):
        yield from connection.execute("SELECT * FROM judged")


def forget_judgements(folder: Path) -> None:
    """Delete a run's blunder counts and its solved positions. Both can be worked out again."""
    for file in (folder / FILE).parent.glob("*.db*"):
        if file.name.startswith(("blunders.db", "solved.db")):
            with contextlib.suppress(OSError):
                file.unlink()
