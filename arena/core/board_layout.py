"""How a game's board is labelled, which cells a move touches, and how a board is drawn as text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any, TypeAlias

from arena.core.errors import InputError

Cell: TypeAlias = tuple[int, int]
"""A row and a column, both counted from 0 at the top left of the board."""
Rows: TypeAlias = Sequence[Sequence[str]]
"""A board's rows from the top. `rows[row][column]` is the text of a cell, and `.` if it is empty.

A row is a string if each cell is one character, and otherwise a sequence of strings.
"""

PITS = "pits"
"""The style of a mancala board. It has two rows, and the two stores are cells of those rows:

    store  pit  pit  pit
           pit  pit  pit  store
"""
OPEN = "*"
"""The mark, in a map of sub-boards, of one in which the next move may be made."""


def row_text(row: Sequence[str]) -> str:
    """Write one row of a board on a line, with spaces between its cells if they may be wide."""
    return row if isinstance(row, str) else " ".join(row)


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
    marks: tuple[str, str] | None = None
    """The text of the first player's piece and of the second's, if the game has its own pieces.

    It is None if the style gives the pieces, as that of chess does.
    """
    has_discs: bool = False
    """Whether a picture shows the two `marks` as a black and a white disc, rather than as text."""
    is_for_text: bool = True
    """Whether a terminal uses this layout too. If not, the game draws itself there."""

    def sub_boards(self, state: Any) -> tuple[str, ...]:
        """Return a map of the equal small boards that make up this one, or () if it has none.

        The map has one character for each small board: `1` or `2` for the player who has won it,
        `OPEN` if the next move may be made in it, and otherwise `.`.
        """
        return ()

    def cells_of(self, state: Any, move: str) -> list[Cell]:
        """Return the cells that a person would click, in order, to make a legal move in `state`.

        The list is empty for a move that touches no cell, such as a pass.
        """
        return []

    def cell_in_check(self, state: Any) -> Cell | None:
        """Return the cell of a king that is in check, or None if there is none."""
        return None

    def promoted_piece(self, state: Any, move: str) -> str | None:
        """Return the text of the piece that a legal move chooses to promote to, if it does."""
        return None

    def move_at(self, row: int | None, column: int) -> str | None:
        """Return the move that one cell stands for, or None if a move takes more than one cell."""
        return None

    def cell_named(self, name: str) -> Cell:
        """Return the cell with a name such as `c3`: its column's letter, then its row's label."""
        return self.row_labels.index(name[1:]), self.column_labels.index(name[0])

    def draw(self, rows: Rows, marked: Cell | None = None, sub_boards: Sequence[str] = ()) -> str:
        """Draw a board as text, with its labels, and with brackets round the `marked` cell.

           a  b  c
        1  X  .  .
        2  . [O] .

        `sub_boards` is what the method of that name gave for the position.
        """
        if self.style == PITS:
            lines = self._draw_pits(rows, marked)
        else:
            lines = self._draw_grid(rows, marked, sub_boards)
        return "\n".join(line.rstrip() for line in lines)

    def _draw_grid(self, rows: Rows, marked: Cell | None, sub_boards: Sequence[str]) -> list[str]:
        row_labels = [self._row_label(row) for row in range(len(rows))]
        margin = max(map(len, row_labels), default=0)
        width = max((_width_of(text) for row in rows for text in row), default=1)
        # A column's label may also fill the place of the bracket on its left.
        width = max([width, *(len(label) - 1 for label in self.column_labels)])

        def draw_cell(cell: Cell, text: str) -> str:
            is_unused = self.cell_labels and cell not in self.cell_labels
            padded = _right_aligned("" if is_unused else text, width)
            return f"[{padded}]" if cell == marked else f" {padded} "

        def join(cells: list[str], divider: str) -> str:
            if not sub_boards:
                return "".join(cells)
            size = len(cells) // len(sub_boards[0])
            return divider.join("".join(cells[at : at + size]) for at in range(0, len(cells), size))

        lines = []
        if self.column_labels:
            heading = [f"{label:>{width + 1}} " for label in self.column_labels]
            lines.append(" " * margin + join(heading, " "))
        for row, texts in enumerate(rows):
            if sub_boards and row > 0 and row % (len(rows) // len(sub_boards)) == 0:
                lines.append(" " * margin + join(["-" * (width + 2)] * len(texts), "+"))
            cells = [draw_cell((row, column), text) for column, text in enumerate(texts)]
            lines.append(row_labels[row].rjust(margin) + join(cells, "|"))
        if sub_boards:
            lines += (" " * margin + line for line in self._draw_map(sub_boards))
        return lines

    def _draw_map(self, sub_boards: Sequence[str]) -> list[str]:
        """Draw who has won each of the sub-boards, and where the next move may be made."""
        winners = dict(zip("12", self.marks or "XO", strict=True))
        lines = [" " + " ".join(winners.get(each) or each for each in row) for row in sub_boards]
        lines[0] += "   boards won"
        if any(OPEN in row for row in sub_boards):
            lines[0] += f"; {OPEN} to play in"
        return ["", *lines]

    def _draw_pits(self, rows: Rows, marked: Cell | None) -> list[str]:
        """Draw two rows of pits between two stores, with each pit's label outside it.

              6   5   4
             (4) (4) (5)
        |0|               |1|
             (4) [0] (5)
              1   2   3
        """
        texts = [*rows[0], *rows[1], *self.cell_labels.values()]
        width, last = max(map(_width_of, texts)), len(rows[0]) - 1
        beside_store = " " * (width + 3)

        def draw_cell(cell: Cell, brackets: str) -> str:
            around = "[]" if cell == marked else brackets
            return around[0] + _right_aligned(rows[cell[0]][cell[1]], width) + around[1]

        def draw_pits(cells: list[Cell]) -> str:
            return beside_store + " ".join(draw_cell(cell, "()") for cell in cells)

        def draw_labels(cells: list[Cell]) -> list[str]:
            labels = [_right_aligned(self.cell_labels.get(cell, ""), width) for cell in cells]
            return [f"{beside_store} {'   '.join(labels)}"] if self.cell_labels else []

        top = [(0, column + 1) for column in range(last)]
        bottom = [(1, column) for column in range(last)]
        stores = f"{draw_cell((0, 0), '||')} {beside_store * last}{draw_cell((1, last), '||')}"
        return [*draw_labels(top), draw_pits(top), stores, draw_pits(bottom), *draw_labels(bottom)]

    def _row_label(self, row: int) -> str:
        """Return the label to print beside a row when the board is drawn as text.

        Text has no room for a number in each cell, so a row of numbered cells is labelled with
        their range, such as `9-12`.
        """
        if self.row_labels:
            return self.row_labels[row]
        labels = [label for cell, label in sorted(self.cell_labels.items()) if cell[0] == row]
        return f"{labels[0]:>2}-{labels[-1]:<2}" if labels else ""


def _width_of(text: str) -> int:
    """Return how many columns of a terminal a cell's text fills. An emoji fills two."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth  # It is slow to import, and few boards need it.

    return max(wcswidth(text), 1)


def _right_aligned(text: str, width: int) -> str:
    return " " * (width - _width_of(text)) + text


class PlacementLayout(BoardLayout):
    """The layout of a game in which a move is the name of one cell, such as `c3`, or `pass`."""

    def cells_of(self, state: Any, move: str) -> list[Cell]:
        return [] if move == "pass" else [self.cell_named(move)]

    def move_at(self, row: int | None, column: int) -> str:
        if row is None:
            raise InputError("move_at() needs a row in this game.")
        return self.column_labels[column] + self.row_labels[row]
