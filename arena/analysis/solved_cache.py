"""The cache of solved positions: in memory, and in a file that many processes can share."""

import contextlib
import hashlib
import json
import math
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from arena.core.digest import digest
from arena.core.game import Game
from arena.core.messages import notify
from arena.core.position import Position, game_of, start_text, state_of

T = TypeVar("T")

FILE = "solved.db"
APPLICATION_ID = int.from_bytes(b"Arsv")
MOST_IN_MEMORY = 100_000

# `nodes` is the budget that cut an answer short, and NULL for a complete answer.
_SCHEMA = f"""BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, json TEXT NOT NULL, nodes REAL)
    WITHOUT ROWID;
    PRAGMA application_id = {APPLICATION_ID}; COMMIT;"""
_FIND = "SELECT json, nodes FROM answers WHERE key = ? AND ifnull(nodes >= ?, true)"
_KEEP_THE_BETTER = """INSERT INTO answers VALUES (?, ?, ?)
    ON CONFLICT (key) DO UPDATE SET json = excluded.json, nodes = excluded.nodes
    WHERE nodes IS NOT NULL AND (excluded.nodes IS NULL OR excluded.nodes > nodes)"""


class SolvedCache:
    """Remembers what searches have found out about one game's positions, such as their values.

    If it is given the path of a database from `solved_file`, each answer is also saved there as
    soon as it is found, so killing the process loses only the search that is under way.
    """

    def __init__(self, game: Game, path: Path | None = None) -> None:
        self._game = game
        self._connection = _connect(path) if path else None
        self._rules = digest(game.definition()) if path else None
        self._in_memory: dict[tuple[Any, ...], tuple[Any, float]] = {}
        """For each question and position, the answer and the node limit under which it was found.

        The limit is infinite for a complete answer, which no longer search could improve.
        """
        self._names: dict[Position, str] = {}

    def answer(
        self,
        position: Position,
        question: tuple[Any, ...],
        nodes: int,
        work_out: Callable[[], tuple[T, bool]],
    ) -> T:
        """Return the answer to `question` about `position`, calling `work_out` if it is not cached.

        `work_out` returns the answer, which must be storable as JSON, and whether it is complete.
        `nodes` is the search's node limit. An answer that the limit left incomplete is worked out
        again only when it is asked for with a higher limit.
        """
        key = question, self._name_of(position)
        known = self._in_memory.get(key)
        if known is None or known[1] < nodes:
            known = self._read(key, nodes)
            if known is None:
                found, is_complete = work_out()
                known = found, math.inf if is_complete else nodes
                self._write(key, *known)
            if len(self._in_memory) >= MOST_IN_MEMORY:
                self._in_memory.clear()
            self._in_memory[key] = known
        answer: T = known[0]
        return answer

    def close(self) -> None:
        """Close the cache's file, if it has one."""
        if self._connection:
            self._connection.close()

    def _name_of(self, position: Position) -> str:
        if not self._game.is_tiny:
            return _unique_name(position)
        if (name := self._names.get(position)) is None:  # A tiny game meets each position often.
            name = self._names[position] = _unique_name(position)
        return name

    def _read(self, key: tuple[Any, ...], nodes: int) -> tuple[Any, float] | None:
        if self._connection is None:
            return None
        rows = self._connection.execute(_FIND, (self._hashed(key), float(nodes))).fetchall()
        if not rows:
            return None
        text, budget = rows[0]
        return json.loads(text), math.inf if budget is None else budget

    def _write(self, key: tuple[Any, ...], answer: Any, nodes: float) -> None:
        if self._connection:
            row = self._hashed(key), json.dumps(answer), None if nodes == math.inf else float(nodes)
            with contextlib.suppress(sqlite3.OperationalError):  # A full disk costs only time.
                self._connection.execute(_KEEP_THE_BETTER, row)

    def _hashed(self, key: tuple[Any, ...]) -> bytes:
        (kind, *details), name = key
        text = json.dumps([self._rules, kind, name, *details])
        return hashlib.blake2b(text.encode(), digest_size=16).digest()


def _unique_name(position: Position) -> str:
    """Return a position's key in the cache, which only positions with the same future can share.

    Where a repetition can draw the game, the key holds the moves so far and not only the board.
    """
    game = game_of(position)
    text = None if game.can_repeat or game.is_user_code else game.position_text(state_of(position))
    return text or name_by_history(position)


def name_by_history(position: Position) -> str:
    """Name a position by where its game began, and by the moves since then."""
    return f"{start_text(position)}|{' '.join(position.history)}"


@contextlib.contextmanager
def solved_file(folder: Path | None) -> Iterator[Path]:
    """Give the path of the cache's file in `folder`, which is made if need be.

    If that file cannot be written, or there is no folder, give a temporary file instead.
    """
    with contextlib.ExitStack() as stack:
        if folder:
            path = folder / FILE
            try:
                folder.mkdir(exist_ok=True)
                if not all(os.access(each, os.W_OK) for each in (folder, path) if each.exists()):
                    raise PermissionError(0, "it is read-only")
                stack.enter_context(_prepared(path))
            except (OSError, sqlite3.DatabaseError) as error:
                cause = error.strerror if isinstance(error, OSError) else f"{error}; delete it"
                notify(f"What is solved now will not be kept in {path} ({cause}).")
            else:
                yield path
                return
        copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), FILE)
        try:
            if folder:
                shutil.copyfile(folder / FILE, copy)
            stack.enter_context(_prepared(copy))
        except (OSError, sqlite3.DatabaseError):
            stack.enter_context(_prepared(copy := copy.with_stem("empty")))
        yield copy


@contextlib.contextmanager
def _prepared(path: Path) -> Iterator[None]:
    """Check the cache's SQLite file, create its table, and hold it open while it is in use.

    The last connection to close merges SQLite's write-ahead log back into the file.
    """
    from filelock import FileLock  # It is slow to import.

    with contextlib.closing(_connect(path)) as connection:
        # Changing the journal mode fails at once, with no wait, if another process is doing so.
        with FileLock(path.with_name(f".{FILE}.lock")):
            (application,) = connection.execute("PRAGMA application_id").fetchone()
            tables = connection.execute("SELECT 1 FROM sqlite_master").fetchall()
            if application != APPLICATION_ID and tables:
                raise sqlite3.DatabaseError("it is not Arena's")
            if connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
                raise sqlite3.DatabaseError("it is damaged")
            connection.execute("PRAGMA journal_mode = WAL")
            connection.executescript(_SCHEMA)
        yield


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=30, isolation_level=None)
    connection.execute("PRAGMA synchronous = NORMAL")
    return connection
