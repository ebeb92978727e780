"""How a game's board is labelled, which cells a move touches, and how a board is drawn as text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any, TypeAlias

from arena.core.errors import InputError

Cell: TypeAlias = tuple[int, int]
"""A row and a column, both counted from 0 at the top left of the board."""


def column_name(column: int) -> str:
    """Return the letters of a column, counted from 0: `a` to `z`, then `aa`, `ab` and so on."""
    earlier, letter = divmod(column, 26)
    return (column_name(earlier - 1) if earlier else "") + ascii_lowercase[letter]


def cell_name(row: int, column: int) -> str:
    """Return a cell's name, such as `c3`, on a board whose top left cell is `a1`."""
    return f"{column_name(column)}{row + 1}"


@dataclass(frozen=True, kw_only=True)
class BoardLayout:
    """All that is needed to draw a rectangular board, and to play on it by clicking."""

    style: str
    """Which colours and pieces a picture of the board uses, such as `discs` or `chess`."""
    column_labels: tuple[str, ...] = ()
    """The label of each column, from the left. Empty if the columns have no labels."""
    row_labels: tuple[str, ...] = ()
    """The label of each row, from the top. Empty if the rows have no labels."""
    cell_labels: Mapping[Cell, str] = field(default_factory=dict)
    """The label of each cell that is played on, in a game that numbers them, as checkers does."""
    reads_coordinates: bool = False
    """Whether a person may type a move as a row and a column, both counted from 0."""

    def cells_of(self, state: Any, move: str) -> list[Cell]:
        """Return the cells that a person would click, in order, to make a legal move in `state`.

        The list is empty for a move that touches no cell, such as a pass.
        """
        return []

    def move_at(self, row: int | None, column: int) -> str | None:
        """Return the move that one cell stands for, or None if a move takes more than one cell."""
        return None

    def cell_named(self, name: str) -> Cell:
        """Return the cell with a name such as `c3`: its column's letter, then its row's label."""
        return self.row_labels.index(name[1:]), self.column_labels.index(name[0])

    def draw(self, rows: Sequence[Sequence[str]], marked: Cell | None = None) -> str:
        """Draw a board as text, with its labels, and with brackets round the `marked` cell.

           a  b  c
        1  X  .  .
        2  . [O] .
        """
        row_labels = [self._row_label(row) for row in range(len(rows))]
        margin = max(map(len, row_labels), default=0)
        width = max((len(text) for row in rows for text in row), default=1)

        def draw_cell(cell: Cell, text: str) -> str:
            is_unused = self.cell_labels and cell not in self.cell_labels
            padded = ("" if is_unused else text).rjust(width)
            return f"[{padded}]" if cell == marked else f" {padded} "

        lines = []
        if self.column_labels:
            heading = "".join(f" {label:>{width}} " for label in self.column_labels)
            lines.append(" " * margin + heading)
        for row, texts in enumerate(rows):
            cells = "".join(draw_cell((row, column), text) for column, text in enumerate(texts))
            lines.append(row_labels[row].rjust(margin) + cells)
        return "\n".join(line.rstrip() for line in lines)

    def _row_label(self, row: int) -> str:
        """Return the label to print beside a row when the board is drawn as text.

        Text has no room for a number in each cell, so a row of numbered cells is labelled with
        their range, such as `9-12`.
        """
        if self.row_labels:
            return self.row_labels[row]
        labels = [label for cell, label in sorted(self.cell_labels.items()) if cell[0] == row]
        return f"{labels[0]:>2}-{labels[-1]:<2}" if labels else ""


class PlacementLayout(BoardLayout):
    """The layout of a game in which a move is the name of one cell, such as `c3`, or `pass`."""

    def cells_of(self, state: Any, move: str) -> list[Cell]:
        return [] if move == "pass" else [self.cell_named(move)]

    def move_at(self, row: int | None, column: int) -> str:
        if row is None:
            raise InputError("move_at() needs a row in this game.")
        return self.column_labels[column] + self.row_labels[row]
