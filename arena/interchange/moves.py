"""The table that has a row for each move that an agent chose."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TextIO

from arena.core.record import GameBlock, GameRecord
from arena.interchange.sheets import inert

MOVE_COLUMNS = {
    "game_id": str,
    "ply": int,
    "agent": str,
    "move": str,
    "seconds": float | None,
    "nodes": int | None,
    "depth": int | None,
    "score": float | None,
}
MOVES_LINE = re.compile(
    rb"(%s|[0-9a-f]{16},\d+,.+(,[-+.\w]*){4})\n" % ",".join(MOVE_COLUMNS).encode()
)
"""Matches the header and any row, as `MovesSheet` writes them."""

Movers = Callable[[GameRecord], Sequence[int | None]]
"""Who made each move after the opening, for a game whose record does not say."""


def move_rows(block: GameBlock, movers: Movers) -> Iterator[tuple[Any, ...]]:
    for game in block.games():
        record, names = game.record, {0: game.first, 1: game.second, None: None}
        figures: Sequence[Any] = record.move_figures() or [
            (each, *[None] * 4) for each in movers(record)
        ]
        chosen = zip(record.moves.split()[record.opening_plies :], figures, strict=True)
        for ply, (move, (player, *rest)) in enumerate(chosen, record.opening_plies + 1):
            yield game.game_id, ply, names[player], move, *rest


class MovesSheet:
    def __init__(self, file: TextIO, movers: Movers) -> None:
        self._writer, self._movers = csv.writer(file, lineterminator="\n"), movers
        self._writer.writerow(MOVE_COLUMNS)

    def add(self, block: GameBlock) -> None:
        self._writer.writerows(map(inert, row) for row in move_rows(block, self._movers))
