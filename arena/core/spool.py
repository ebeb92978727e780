"""Holding more rows than should be kept in memory, such as all the games or blunders of a run."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

MOST_BYTES_IN_MEMORY = 4 << 20


class Spool:
    """A list of tuples that moves to a temporary file when it grows large."""

    def __init__(self, rows: Iterable[tuple[Any, ...]] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(MOST_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for row in rows:
            self.add([row])

    def add(self, rows: list[tuple[Any, ...]]) -> None:
        """Append `rows`. All rows must be added before any are read."""
        pickle.dump(rows, self._file)

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Yield the rows in order. Each reader keeps its own place in the file."""
        offset, end = 0, self._file.seek(0, os.SEEK_END)
        while offset < end:
            self._file.seek(offset)
            rows = pickle.load(self._file)
            offset = self._file.tell()
            yield from rows

    def __reduce__(self) -> tuple[Any, ...]:
        return Spool, (list(self.rows()),)
