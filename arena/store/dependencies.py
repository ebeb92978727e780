"""Storing the files and programs that a user's agent or game used, and what depends on them."""

import os
import sqlite3
from collections.abc import Iterable

from arena.core.dependency import Access
from arena.store.database import format_of_store

Fingerprints = dict[tuple[Access, str], str]
"""What a user's code found at each path that it used, such as a hash of the file's contents.

The key is how the path was used, such as by reading it, and the path.
"""
FIRST_FORMAT = 3
"""The first store format that has the tables `dependencies` and `dependents`."""


class StoredDependencies:
    """The database tables that record which files and programs a run's agents and game used.

    An *owner* is a number that stands for one version of a user's agent, or of a user's game.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._has_tables = format_of_store(connection) >= FIRST_FORMAT

    def of(self, owner: int) -> Fingerprints:
        """Return the files and programs that one user's agent or game used, and their fingerprints.

        `owner` is the number that stands for that agent or game. A database in an older format has
        no such record, so the result is then empty.
        """
        query = "SELECT access, path, fingerprint FROM dependencies WHERE owner = ?"
        rows = self._connection.execute(query, (owner,)) if self._has_tables else ()
        return {(Access(access), os.fsdecode(path)): found for access, path, found in rows}

    def record(self, owner: int, access: Access, path: str, fingerprint: str) -> None:
        """Store a file or program that a user's agent or game used.

        It is committed with the next games.
        """
        row = owner, access.value, os.fsencode(path), fingerprint
        self._connection.execute("REPLACE INTO dependencies VALUES (?, ?, ?, ?)", row)

    def link(self, dependents: Iterable[tuple[int, int | str]]) -> None:
        """Record which stored results depend on which user's agent or game.

        Each pair holds the number that stands for the agent or game, and the key of a result. That
        is either the hash under which some games are stored, or the name of an entry in `notes`.
        """
        self._connection.executemany("INSERT OR IGNORE INTO dependents VALUES (?, ?)", dependents)

    def discard(self, owner: int) -> None:
        """Delete the results that depend on a user's agent or game, and its list of used files."""
        dependents = "(SELECT dependent FROM dependents WHERE owner = ?)"
        for statement in (
            f"DELETE FROM games WHERE matchup IN {dependents}",
            f"DELETE FROM notes WHERE name IN {dependents}",
            "DELETE FROM dependencies WHERE owner = ?",
        ):
            self._connection.execute(statement, (owner,))
