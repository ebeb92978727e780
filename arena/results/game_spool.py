"""Keeping a run's games until someone asks for `Results.games` or `Results.moves`."""

from collections.abc import Iterator
from typing import Any

from arena.core.record import GameBlock
from arena.core.spool import Spool
from arena.interchange.export import game_columns


class GameSpool:
    """Holds a run's games, in a temporary file once there are too many to keep in memory."""

    def __init__(self) -> None:
        self._blocks = Spool()

    def add(self, block: GameBlock) -> None:
        """Append a block of games: some consecutive games between the same two agents."""
        self._blocks.add([(block.names, block.start, block.rows, block.is_trial, block.round)])

    def blocks(self) -> Iterator[GameBlock]:
        """Yield the games that were added, in the same groups and in the same order."""
        return (GameBlock(*fields) for fields in self._blocks.rows())

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Yield a row for each game, with the columns of `games.csv`."""
        for block in self.blocks():
            yield from zip(*game_columns(block).values(), strict=True)
