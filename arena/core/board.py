"""`Board`, a snapshot of a position that can be drawn or stored without the rules of its game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from arena.core.board_layout import BoardLayout, Cell, Rows, row_text
from arena.core.position import Position, game_of, last_cell, line_to, state_of

_SEPARATORS = str.maketrans("\t\n", "  ")
"""Turns the characters that part cells and rows into spaces, in case a user's cell holds one."""


@dataclass(frozen=True)
class Board:
    """All that is needed to draw one position, as text or as a picture."""

    layout: BoardLayout | None
    """How the board is labelled and drawn, or None for a game that draws itself as text.

    In that case `rows` holds the lines of that text.
    """
    rows: Rows
    previous_rows: Rows
    """The rows before the last move, so that a picture can mark what has changed."""
    last_cell: Cell | None
    """The cell where the last move ended, if there is one."""
    to_move: str
    """The name of the side to move, such as `X` or `White`."""
    sub_boards: Sequence[str] = ()
    """The map of the small boards that make up this one, from `BoardLayout.sub_boards`."""
    own_text: str | None = None
    """What a terminal shows, if the game has a layout but draws itself there."""
    check: Cell | None = None
    """The cell of a king that is in check, if there is one."""

    @classmethod
    def of(cls, position: Position) -> Self:
        """Take a snapshot of `position`."""
        game, previous = game_of(position), line_to(position, 1)[0]
        layout = game.layout
        return cls(
            layout,
            drawn_rows(position),
            drawn_rows(previous) if layout else (),
            last_cell(position),
            game.sides[position.player],
            layout.sub_boards(state_of(position)) if layout else (),
            str(position) if layout and not layout.is_for_text else None,
            layout.cell_in_check(state_of(position)) if layout else None,
        )

    def as_text(self) -> str:
        """Draw the board for a terminal, with brackets round the cell of the last move."""
        if self.own_text is not None:
            return self.own_text
        if self.layout is None:
            return "\n".join(map(row_text, self.rows))
        return self.layout.draw(self.rows, self.last_cell, self.sub_boards)

    def to_json(self) -> dict[str, Any]:
        """Return the board as JSON values, which `from_json` reads."""
        return {**vars(self), "layout": layout_to_json(self.layout)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Rebuild a board from what `to_json` returned."""
        cells = {name: tuple(stored[name]) for name in ("last_cell", "check") if stored.get(name)}
        return cls(**{**stored, "layout": layout_from_json(stored["layout"]), **cells})


def drawn_rows(position: Position) -> Rows:
    """Return the rows to draw for a position, from the top, all with the same number of cells.

    For a game that draws itself as text, with no `BoardLayout`, return the lines of that text.
    """
    if game_of(position).layout is None:
        return str(position).split("\n")
    rows = position.board or (".",)  # A user's class may give rows of any lengths, or none.
    width = max(1, *map(len, rows))
    return [row if len(row) == width else (*row, *"." * (width - len(row))) for row in rows]


def board_for_scripts(position: Position) -> str:
    """Write a position's board in the short form that the script board.js reads.

    Each row is a line. Its cells are single characters, or else each ends with a tab. Two parts
    may follow, each after an empty line: the map of any sub-boards, and the `row,column` of a king
    that is in check.
    """
    layout = game_of(position).layout
    if layout is None:
        return str(position)
    lines = [
        row.translate(_SEPARATORS)
        if isinstance(row, str)
        else "".join(f"{cell.translate(_SEPARATORS)}\t" for cell in row)
        for row in drawn_rows(position)
    ]
    state = state_of(position)
    check = layout.cell_in_check(state) or ()
    parts = "\n".join(lines), "\n".join(layout.sub_boards(state)), ",".join(map(str, check))
    return "\n\n".join(parts).rstrip("\n")


def layout_to_json(layout: BoardLayout | None) -> dict[str, Any] | None:
    """Return a board's style and labels as JSON values. A cell is written as `row,column`."""
    if layout is None:
        return None
    own_pieces = {"marks": layout.marks, "has_discs": layout.has_discs} if layout.marks else {}
    return {
        **own_pieces,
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
        marks=tuple(stored["marks"]) if "marks" in stored else None,
        has_discs=stored.get("has_discs", False),
    )
