"""What k in a row, Connect Four and Othello share: a grid of X, O and empty cells.

Each keeps its board as two bitboards, one for the player to move and one for the other. The
functions here translate between those bitboards and rows of text or numbers.
"""

import re
from collections.abc import Callable, Sequence
from itertools import chain
from typing import TypeAlias

from arena.core.board_layout import BoardLayout, PlacementLayout
from arena.core.errors import InputError, quote
from arena.core.rules import Buffer

LETTERS = "abcdefghijklmnopqrstuvwxyz"

CellBits: TypeAlias = Sequence[Sequence[int]]
"""The rows of a board from the top, where each cell is the bitboard that holds only that cell."""


def lettered_layout(
    style: str, rows: int, columns: int, *, reads_coordinates: bool = False
) -> PlacementLayout:
    """Describe how to draw and click on a board with lettered columns and numbered rows.

    The top left cell is `a1`, and a move is the name of one cell.
    """
    return PlacementLayout(
        style=style,
        column_labels=tuple(LETTERS[:columns]),
        row_labels=tuple(str(row + 1) for row in range(rows)),
        reads_coordinates=reads_coordinates,
    )


def board_from_bits(cells: CellBits, mover: int, other: int, player: int) -> tuple[str, ...]:
    """Return the rows of a board as text. `player` is to move, and holds the bitboard `mover`."""
    crosses, noughts = (other, mover) if player else (mover, other)
    return tuple(
        "".join(["X" if crosses & cell else "O" if noughts & cell else "." for cell in row])
        for row in cells
    )


def write_cell_numbers(
    mover: int, other: int, player: int, bits: Buffer, count: int, out: Buffer
) -> None:
    """Write a board as `Rules.write_cells` wants it: 0 for an empty cell, 1 for X and 2 for O.

    `bits` holds the bit index of each of the board's `count` cells, row by row from the top.
    """
    crosses, noughts = (other, mover) if player else (mover, other)
    for cell in range(count):
        out[cell] = ((crosses >> bits[cell]) & 1) + 2 * ((noughts >> bits[cell]) & 1)


def bitboard_of(cells: CellBits, marks: str, mark: str) -> int:
    """Return the bitboard of the cells that hold `mark`. `marks` is the board's rows, joined."""
    return sum(cell for cell, found in zip(chain(*cells), marks, strict=True) if found == mark)


def read_grid(text: str, rows: int, columns: int) -> list[str] | None:
    """Return the rows of a text such as `XO./.X./..O`, or None if it looks like a list of moves."""
    if "/" not in text and not re.fullmatch(r"[xXoO.]+", text):
        return None
    grid = [row.strip() for row in text.upper().split("/")]
    if len(grid) != rows or not all(re.fullmatch(f"[XO.]{{{columns}}}", row) for row in grid):
        raise InputError(
            f"{quote(text)} is not a position: write {rows} rows from the top, each of "
            f'{columns} cells (X, O or "."), with "/" between the rows.'
        )
    return grid


def state_from_grid(
    grid: Sequence[str], cells: CellBits, has_line: Callable[[int], bool]
) -> tuple[int, int, int]:
    """Read rows of X, O and `.` as a position: two bitboards, and then the player to move.

    The first bitboard is that of the player to move. This is for games in which X starts and each
    move adds one mark, so that counting the marks tells whose turn it is. Raise `InputError` if the
    count is wrong, or if the player to move has already won.
    """
    marks = "".join(grid)
    crosses, noughts = marks.count("X"), marks.count("O")
    if crosses - noughts not in (0, 1):
        raise InputError(
            f"the position has {crosses} X and {noughts} O, but X moves first and the players "
            "take turns."
        )
    player = crosses - noughts
    movers_mark, others_mark = ("O", "X") if player else ("X", "O")
    mover = bitboard_of(cells, marks, movers_mark)
    if has_line(mover):
        raise InputError(f"{movers_mark} has a line, so the game ended a move earlier.")
    return mover, bitboard_of(cells, marks, others_mark), player


def why_no_cell(layout: BoardLayout, move: str) -> str:
    """Say why a move is not the name of a cell, such as `c3`, or return "" if it is one."""
    columns, rows = layout.column_labels, layout.row_labels
    if move[:1] in columns and move[1:] in rows:
        return ""
    cells = f"{columns[0]}1 to {columns[-1]}{len(rows)}"
    if re.fullmatch("[a-z]-?[0-9]+", move):
        return f"that is off the board, which goes from {cells}"
    return f"a move is a column's letter and a row's number, from {cells}"
