"""What each user's agent or game was seen to use, and which stored results rest on it."""

import os
import sqlite3
from collections.abc import Iterable

from arena.core.dependency import Access
from arena.store.database import format_of_store

Fingerprints = dict[tuple[Access, str], str]
"""By the kind of access and the path, what was found there."""
FIRST_FORMAT = 3


class Dependencies:
    """An `owner` is a number that stands for one version of an agent, or of a game."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._is_kept = format_of_store(connection) >= FIRST_FORMAT

    def of(self, owner: int) -> Fingerprints:
        query = "SELECT access, path, fingerprint FROM dependencies WHERE owner = ?"
        rows = self._connection.execute(query, (owner,)) if self._is_kept else ()
        return {(Access(access), os.fsdecode(path)): found for access, path, found in rows}

    def record(self, owner: int, access: Access, path: str, fingerprint: str) -> None:
        """This is committed together with the games that come next."""
        row = owner, access.value, os.fsencode(path), fingerprint
        self._connection.execute("REPLACE INTO dependencies VALUES (?, ?, ?, ?)", row)

    def link(self, dependents: Iterable[tuple[int, int | str]]) -> None:
        """Each is an owner, with a matchup that it plays in or the name of a note about it."""
        self._connection.executemany("INSERT OR IGNORE INTO dependents VALUES (?, ?)", dependents)

    def discard(self, owner: int) -> None:
        """Drop every game and note that rests on the owner, and all that is known of it."""
        dependents = "(SELECT dependent FROM dependents WHERE owner = ?)"
        for statement in (
            f"DELETE FROM games WHERE matchup IN {dependents}",
            f"DELETE FROM notes WHERE name IN {dependents}",
            "DELETE FROM dependencies WHERE owner = ?",
        ):
            self._connection.execute(statement, (owner,))
