"""Keeping a run's games until someone asks for `Results.games` or `Results.moves`."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

from arena.core.record import GameBlock
from arena.interchange.export import game_columns

IN_MEMORY_BYTES = 8 << 20


class GameSpool:
    """Holds a run's games, in a temporary file once there are too many to keep in memory."""

    def __init__(self, blocks: Iterable[GameBlock] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for block in blocks:
            self.add(block)

    def add(self, block: GameBlock) -> None:
        """Append a block of games: some consecutive games between the same two agents."""
        pickle.dump((block.names, block.start, block.rows, block.is_trial, block.round), self._file)

    def blocks(self) -> Iterator[GameBlock]:
        """Yield the games that were added, in the same groups and in the same order."""
        at, end = 0, self._file.seek(0, os.SEEK_END)
        while self._file.seek(at) < end:
            block, at = GameBlock(*pickle.load(self._file)), self._file.tell()
            yield block

    def __reduce__(self) -> tuple[Any, ...]:
        return GameSpool, ([*self.blocks()],)

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Yield a row for each game, with the columns of `games.csv`."""
        for block in self.blocks():
            yield from zip(*game_columns(block).values(), strict=True)
