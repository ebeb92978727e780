"""Storing what each user's agent or game was seen to use, and which results depend on it."""

import os
import sqlite3
from collections.abc import Iterable

from arena.core.dependency import Access
from arena.store.database import format_of_store

Fingerprints = dict[tuple[Access, str], str]
"""For each kind of access and path, the fingerprint of what was found there."""
FIRST_FORMAT = 3
"""The first store format that has the tables `dependencies` and `dependents`."""


class StoredDependencies:
    """The tables in which a run folder records what its agents and its game have used.

    An *owner* is a number that stands for one version of a user's agent, or of a user's game.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._has_tables = format_of_store(connection) >= FIRST_FORMAT

    def of(self, owner: int) -> Fingerprints:
        """Return all that an owner was seen to use. An older store has no such record."""
        query = "SELECT access, path, fingerprint FROM dependencies WHERE owner = ?"
        rows = self._connection.execute(query, (owner,)) if self._has_tables else ()
        return {(Access(access), os.fsdecode(path)): found for access, path, found in rows}

    def record(self, owner: int, access: Access, path: str, fingerprint: str) -> None:
        """Store one thing that an owner has used. It is committed with the next games."""
        row = owner, access.value, os.fsencode(path), fingerprint
        self._connection.execute("REPLACE INTO dependencies VALUES (?, ?, ?, ?)", row)

    def link(self, dependents: Iterable[tuple[int, int | str]]) -> None:
        """Store pairs of an owner and a result that depends on it: a matchup or a note's name."""
        self._connection.executemany("INSERT OR IGNORE INTO dependents VALUES (?, ?)", dependents)

    def discard(self, owner: int) -> None:
        """Delete every game and note that depends on an owner, and the record of what it used."""
        dependents = "(SELECT dependent FROM dependents WHERE owner = ?)"
        for statement in (
            f"DELETE FROM games WHERE matchup IN {dependents}",
            f"DELETE FROM notes WHERE name IN {dependents}",
            "DELETE FROM dependencies WHERE owner = ?",
        ):
            self._connection.execute(statement, (owner,))
