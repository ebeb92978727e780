"""Reading and drawing boards that are grids of X, O and empty cells."""

import re
from collections.abc import Callable, Sequence
from itertools import chain

from arena.core.board_layout import PlacementLayout
from arena.core.errors import InputError, quote

LETTERS = "abcdefghijklmnopqrstuvwxyz"


Cells = Sequence[Sequence[int]]
"""The bit of each cell in a bitboard, by rows from the top."""


def board_from_bits(cells: Cells, movers: int, others: int, player: int) -> tuple[str, ...]:
    """The board on which `player`, who is to move, holds the bits of `movers`."""
    mover, other = "XO"[player], "OX"[player]
    return tuple(
        "".join([mover if movers & cell else other if others & cell else "." for cell in row])
        for row in cells
    )


def bitboard_of(cells: Cells, marks: str, mark: str) -> int:
    """Where `mark` stands in `marks`, which has the rows one after another."""
    return sum(cell for cell, found in zip(chain(*cells), marks, strict=True) if found == mark)


def lettered_layout(
    style: str, rows: int, columns: int, *, reads_coordinates: bool = False
) -> PlacementLayout:
    """Return the layout of a board whose top left cell is `a1`, and where a move is one cell."""
    return PlacementLayout(
        style=style,
        column_labels=tuple(LETTERS[:columns]),
        row_labels=tuple(str(row + 1) for row in range(rows)),
        reads_coordinates=reads_coordinates,
    )


def read_grid(text: str, rows: int, columns: int) -> list[str] | None:
    """The rows of a text such as `XO./.X./..O`, or None if it looks like a list of moves."""
    if "/" not in text and not re.fullmatch(r"[xXoO.]+", text):
        return None
    grid = [row.strip() for row in text.upper().split("/")]
    if len(grid) != rows or not all(re.fullmatch(f"[XO.]{{{columns}}}", row) for row in grid):
        raise InputError(
            f"{quote(text)} is not a position: write {rows} rows from the top, each of "
            f'{columns} cells (X, O or "."), with "/" between the rows.'
        )
    return grid


def read_turns(
    grid: Sequence[str], cells: Cells, has_line: Callable[[int], bool]
) -> tuple[int, int, int]:
    """The mover's bits, the other's and the mover, where X starts and each move adds one mark."""
    crosses, noughts = (sum(row.count(mark) for row in grid) for mark in "XO")
    if crosses - noughts not in (0, 1):
        raise InputError(
            f"the position has {crosses} X and {noughts} O, but X moves first and the players "
            "take turns."
        )
    player = crosses - noughts
    mover, other = (bitboard_of(cells, "".join(grid), marks[player]) for marks in ("XO", "OX"))
    if has_line(mover):
        raise InputError(f"{'XO'[player]} has a line, so the game ended a move earlier.")
    return mover, other, player
