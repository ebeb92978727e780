"""Opening `arena.db`, the SQLite file that stores a run, and checking that Arena can read it."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

from arena.core.errors import InputError, UnfinishedError, printable
from arena.core.messages import notify
from arena.core.record import Result, Termination

FORMAT = 4
MIGRATIONS = {
    1: "ALTER TABLE games ADD COLUMN figures BLOB;",
    2: """
        CREATE TABLE dependencies (
            owner INTEGER NOT NULL, access TEXT NOT NULL, path BLOB NOT NULL,
            fingerprint TEXT NOT NULL, PRIMARY KEY (owner, access, path)
        ) WITHOUT ROWID;
        CREATE TABLE dependents (
            owner INTEGER NOT NULL, dependent NOT NULL, PRIMARY KEY (owner, dependent)
        ) WITHOUT ROWID;
    """,
    3: "ALTER TABLE games ADD COLUMN reports BLOB;",
}
"""For each earlier format of the store, the SQL that brings it to the next format."""
APPLICATION_ID = int.from_bytes(b"Arna")
STILL_SAFE = "The games stored so far are safe."
READERS_MILLISECONDS = 3000
"""How long a run that has ended waits for other programs to finish reading its database."""


def connect_in_memory() -> sqlite3.Connection:
    """Return an empty store in memory, for a run that has no folder."""
    connection = sqlite3.connect(":memory:")
    _create(connection)
    return connection


@contextlib.contextmanager
def connect(path: Path, *, writing: bool, checking: bool = True) -> Iterator[sqlite3.Connection]:
    """Open a run's database, and turn SQLite's errors into Arena's while it is open.

    With `writing`, the file is created if need be. With `checking`, the whole file is first read to
    look for damage.
    """
    with _translating_errors(path), contextlib.closing(_open(path, writing)) as connection:
        is_new = _is_new(connection, path)
        if checking and not is_new and (damage := _damage(connection, path)):
            raise _damaged(path, damage)
        if not writing:
            if is_new:
                raise InputError(f"{path} holds no run yet. Start one with `arena run`.")
            connection.execute("BEGIN")  # One snapshot, even while a run goes on.
            yield connection
            return
        # With a write-ahead log, a commit is cheap and readers never block the writer.
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        if is_new:
            _create(connection)
        try:
            yield connection
        finally:
            _checkpoint(connection, path)


def _checkpoint(connection: sqlite3.Connection, path: Path) -> None:
    """Merge SQLite's write-ahead log into the database, so that a single file holds the run.

    That file can then be copied, or read on a read-only disk.
    """
    with contextlib.suppress(sqlite3.Error):
        connection.rollback()
        # Copying the log into the file waits only for those who are in the middle of reading.
        connection.execute(f"PRAGMA busy_timeout = {READERS_MILLISECONDS}")
        _, logged, copied = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if copied < logged:
            notify(
                f"Warning: another program is reading {path}, so the latest games are still in "
                f"{path.name}-wal. Copy the two together, or close that program and run: "
                f"arena report {path.parent}"
            )
        # Giving up the log fails if anyone has the file open at all. It is empty by now.
        connection.execute("PRAGMA busy_timeout = 0")
        connection.execute("PRAGMA journal_mode = DELETE")


def format_of_store(connection: sqlite3.Connection) -> int:
    """Return the version number of the table layout that an open database uses."""
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection) -> None:
    """Upgrade an older database's tables, in one transaction so that it is never left half done."""
    if steps := [MIGRATIONS[each] for each in range(format_of_store(connection), FORMAT)]:
        connection.executescript(
            f"BEGIN; {' '.join(steps)} PRAGMA user_version = {FORMAT}; COMMIT;"
        )


def _open(path: Path, writing: bool) -> sqlite3.Connection:
    # Even a reader asks for write access: it may have to recover from a killed run. SQLite
    # falls back to reading where the file is protected.
    return open_sqlite(path, "rwc" if writing else "rw")


def open_sqlite(path: Path, mode: str) -> sqlite3.Connection:
    """Open any SQLite file. `mode` is one of SQLite's own: `ro`, `rw` or `rwc`."""
    # Slashes are escaped too, since SQLite would take a network share's server for a host.
    address = f"file:{quote(os.fsencode(path.resolve()), safe='')}?mode={mode}"
    return sqlite3.connect(address, uri=True, timeout=30)


def _is_new(connection: sqlite3.Connection, path: Path) -> bool:
    """Say whether the database is empty. Raise `InputError` if Arena cannot use it."""
    # This is a single query, since a run might create the store between two.
    application, version, tables = connection.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application == 0 and not tables:
        return True
    if application != APPLICATION_ID or version < 1:
        raise InputError(f"{path} is not Arena's, and was left alone. Choose another folder.")
    if version > FORMAT:
        raise InputError(
            f"{path} has format {version}, from a newer Arena; this one reads up to {FORMAT}. "
            "Upgrade Arena, or choose another folder."
        )
    return False


def _damage(connection: sqlite3.Connection, path: Path) -> str:
    """Return a few words on how the store is damaged, or an empty string if it is sound."""
    if path.stat().st_size % connection.execute("PRAGMA page_size").fetchone()[0]:
        return "it is cut short"
    if connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
        return "a page is unreadable"
    # SQLite checks the pages, but not the text on them.
    results, endings = (
        ", ".join(repr(str(each)) for each in kind) for kind in (Result, Termination)
    )
    questions = {
        "SELECT 1 FROM (SELECT json FROM plan UNION ALL SELECT json FROM notes) "
        "WHERE NOT json_valid(json)": "its plan or notes are garbled",
        f"SELECT 1 FROM games WHERE result NOT IN ({results}) OR termination NOT IN ({endings})": (
            "a game is garbled"
        ),
    }
    return next(
        (damage for query, damage in questions.items() if connection.execute(query).fetchone()), ""
    )


def _damaged(path: Path, cause: object) -> InputError:
    return InputError(
        f"{path} is damaged or is not Arena's ({printable(str(cause), 80)}), and was left alone. "
        "Restore it, or choose another folder."
    )


def _create(connection: sqlite3.Connection) -> None:
    schema = (files("arena.store") / "schema.sql").read_text(encoding="utf-8")
    connection.executescript(
        f"BEGIN; {schema} PRAGMA application_id = {APPLICATION_ID}; "
        f"PRAGMA user_version = {FORMAT}; COMMIT;"
    )


@contextlib.contextmanager
def _translating_errors(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into Arena's, with a remedy."""
    try:
        yield
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        # With no code, the text was not UTF-8. The plain "error" is a table or a column gone.
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR):
            raise _damaged(path, error) from None
        remedy = "Check that the disk has room and can be written"
        if code == sqlite3.SQLITE_BUSY:
            remedy = "Close the program that has it open"
        raise UnfinishedError(
            f"Could not use {path}: {error}. {STILL_SAFE} "
            f"{remedy}, then run the same command again."
        ) from None
