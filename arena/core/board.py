"""`Board`, a snapshot of a position that can be drawn or stored without the rules of its game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from arena.core.board_layout import BoardLayout, Cell
from arena.core.position import Position, game_of, last_cell, line_to


@dataclass(frozen=True)
class Board:
    """All that is needed to draw one position, as text or as a picture."""

    layout: BoardLayout | None
    """How the board is labelled and drawn, or None for a game that draws itself as text.

    In that case `rows` holds the lines of that text.
    """
    rows: Sequence[str]
    previous_rows: Sequence[str]
    """The rows before the last move, so that a picture can mark what has changed."""
    last_cell: Cell | None
    """The cell where the last move ended, if there is one."""
    to_move: str
    """The name of the side to move, such as `X` or `White`."""

    @classmethod
    def of(cls, position: Position) -> Self:
        """Take a snapshot of `position`."""
        game, previous = game_of(position), line_to(position, 1)[0]
        rows = drawn_rows(position)
        previous_rows = previous.board if game.layout else ()
        return cls(
            game.layout, rows, previous_rows, last_cell(position), game.sides[position.player]
        )

    def as_text(self) -> str:
        """Draw the board for a terminal, with brackets round the cell of the last move."""
        return self.layout.draw(self.rows, self.last_cell) if self.layout else "\n".join(self.rows)

    def to_json(self) -> dict[str, Any]:
        """Return the board as JSON values, which `from_json` reads."""
        return {**vars(self), "layout": layout_to_json(self.layout)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Rebuild a board from what `to_json` returned."""
        cell = tuple(stored["last_cell"]) if stored["last_cell"] else None
        return cls(**{**stored, "layout": layout_from_json(stored["layout"]), "last_cell": cell})


def drawn_rows(position: Position) -> Sequence[str]:
    """Return the rows to draw for a position, from the top, with one character for each cell.

    For a game that draws itself as text, with no `BoardLayout`, return the lines of that text.
    """
    return position.board if game_of(position).layout else str(position).split("\n")


def layout_to_json(layout: BoardLayout | None) -> dict[str, Any] | None:
    """Return a board's style and labels as JSON values. A cell is written as `row,column`."""
    if layout is None:
        return None
    return {
        "style": layout.style,
        "column_labels": layout.column_labels,
        "row_labels": layout.row_labels,
        "cell_labels": {f"{row},{column}": s for (row, column), s in layout.cell_labels.items()},
    }


def layout_from_json(stored: Mapping[str, Any] | None) -> BoardLayout | None:
    """Rebuild a board's style and labels from what `layout_to_json` returned.

    The result can draw a board, but cannot tell which cells a move touches.
    """
    if stored is None:
        return None
    cell_labels = {}
    for cell, label in stored["cell_labels"].items():
        row, column = map(int, cell.split(","))
        cell_labels[row, column] = label
    return BoardLayout(
        style=stored["style"],
        column_labels=tuple(stored["column_labels"]),
        row_labels=tuple(stored["row_labels"]),
        cell_labels=cell_labels,
    )
