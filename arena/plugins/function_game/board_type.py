"""Turning a user's board, a NumPy array or lists, into a flat tuple of cells and back again."""

from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

from arena.core.compiled import MOST_CELLS
from arena.core.errors import printable
from arena.core.rules import Cells

CELL_LIMIT = 2**63
"""A cell's number must fit in a signed 64-bit word."""
_WHAT_A_BOARD_IS = "A board is a NumPy array, or a list of rows that are lists of equal length."


class AnswerError(Exception):
    """A user's function gave, or left behind, something that a game may not.

    `problem` is the rest of a sentence that begins with the function's name.
    """

    def __init__(self, problem: str, remedy: str = "") -> None:
        super().__init__(problem, remedy)
        self.problem, self.remedy = problem, remedy


def shown(value: object) -> str:
    """Write a user's value for an error message, on one short line."""
    return printable(" ".join(repr(value)[:500].split()), 60)


def is_array(value: object) -> bool:
    """Whether a value is a NumPy array, and not one of NumPy's single numbers."""
    return bool(getattr(value, "ndim", 0))


def whole_number(value: Any) -> int | None:
    """Return the int that a value equals, such as 2 for `np.int8(2)` or `2.0`, or else None."""
    if type(value) is int:
        return value
    try:
        return int(value) if not is_array(value) and int(value) == value else None
    except (TypeError, ValueError, OverflowError):
        return None


@dataclass(frozen=True)
class BoardType:
    """The kind of board that a game's `start` gave, which all its functions are given too."""

    dimensions: tuple[int, ...]
    """The numbers of rows and columns, or only the length of a flat board."""
    dtype: Any
    """The type of a NumPy array's cells, or None if the board is made of lists."""

    @classmethod
    def of(cls, board: Any) -> Self:
        """Return the form of the board that `start` gave. Raise `AnswerError` if it is no board."""
        if isinstance(board, list):
            has_rows = bool(board) and isinstance(board[0], list)
            form = cls((len(board), len(board[0])) if has_rows else (len(board),), None)
        elif type(board).__module__ == "numpy" and is_array(board):
            form = cls(board.shape, board.dtype)
        else:
            raise AnswerError(f"gave {shown(board)}, which is not a board", _WHAT_A_BOARD_IS)
        if len(form.dimensions) > 2:
            problem = f"gave an array of {len(form.dimensions)} dimensions"
            raise AnswerError(problem, "A board has one or two, so lay its layers side by side.")
        rows, columns = form.shape
        if not 0 < rows * columns <= MOST_CELLS:
            problem = f"gave a board of {rows * columns:,} cells"
            raise AnswerError(problem, f"A board has from 1 to {MOST_CELLS:,}.")
        if not form._fits(board):
            raise AnswerError("gave a board whose rows are not all alike", _WHAT_A_BOARD_IS)
        return form

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns. A flat board is one row."""
        return (self.dimensions[0] if len(self.dimensions) == 2 else 1), self.dimensions[-1]

    def rows_of(self, cells: Cells) -> list[list[int]]:
        """Return the cells as a new list of rows."""
        width = self.dimensions[-1]
        return [list(cells[first : first + width]) for first in range(0, len(cells), width)]

    def board_of(self, cells: Cells) -> Any:
        """Return a new board with these cells, for a user's function to keep or to change."""
        if self.dtype is None:
            return self.rows_of(cells) if len(self.dimensions) == 2 else list(cells)
        import numpy as np  # A game in plain lists starts sooner without it.

        return np.fromiter(cells, self.dtype, len(cells)).reshape(self.dimensions)

    def cells_of(self, board: Any) -> Cells:
        """Return a board's cells. Raise `AnswerError` if it is no longer a board of this form."""
        if not self._fits(board):
            size = " by ".join(map(str, self.dimensions))
            raise AnswerError("changed the shape of the board", f"It must stay {size}.")
        values = self._values(board)
        if self.dtype is not None and self.dtype.kind == "i":
            return values
        is_plain = set(map(type, values)) == {int}
        if is_plain and min(values) >= -CELL_LIMIT and max(values) < CELL_LIMIT:
            return values
        return tuple(map(_cell_of, values))

    def holds(self, board: Any, cells: Cells) -> bool:
        """Whether a board is of this form and has exactly these cells."""
        try:
            return self._fits(board) and self._values(board) == cells
        except ValueError:  # A cell holds an array, which is neither equal nor unequal.
            return False

    def can_hold(self, cells: Cells) -> bool:
        """Whether a board of this form has room for each number, as one of `np.int8` may not."""
        try:
            return self.cells_of(self.board_of(cells)) == cells
        except (OverflowError, AnswerError):
            return False

    def _fits(self, board: Any) -> bool:
        if self.dtype is not None:
            return bool(board.shape == self.dimensions)
        if len(self.dimensions) == 1:
            return len(board) == self.dimensions[0]
        height, width = self.dimensions
        are_lists = set(map(type, board)) == {list}
        return are_lists and len(board) == height and set(map(len, board)) == {width}

    def _values(self, board: Any) -> tuple[Any, ...]:
        if self.dtype is not None:
            return tuple(board.ravel().tolist())
        return tuple(chain.from_iterable(board) if len(self.dimensions) == 2 else board)


def _cell_of(value: object) -> int:
    number = whole_number(value)
    if number is None:
        remedy = "A cell holds a whole number, such as 0 for empty and 1 or 2 for a piece."
        if isinstance(value, list | tuple) or is_array(value):
            remedy = _WHAT_A_BOARD_IS
        raise AnswerError(f"put {shown(value)} in a cell", remedy)
    if not -CELL_LIMIT <= number < CELL_LIMIT:
        raise AnswerError("put a huge number in a cell", "A cell's number must fit in 64 bits.")
    return number
