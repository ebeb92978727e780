"""Options and notation for Connect Four."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from arena.core.board_layout import BoardLayout, Cell
from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.options import OptionError, option
from arena.core.scores import DRAW
from arena.games.connect_four.heuristics import Features, Threats
from arena.games.connect_four.rules import ConnectFourRules, Discs
from arena.games.grid import Cells, board_from_bits, read_grid, read_turns

COLUMN_NAMES = "123456789"


@dataclass(frozen=True, kw_only=True)
class DropLayout(BoardLayout):
    """Connect Four's layout: a move is a column, and the disc falls to its lowest empty cell."""

    rows: int

    def cells_of(self, state: Discs, move: str) -> list[Cell]:
        column = self.column_labels.index(move)
        column_cells = ((1 << self.rows) - 1) << (column * (self.rows + 1))
        height = ((state.mover | state.other) & column_cells).bit_count()
        return [(self.rows - 1 - height, column)]

    def move_at(self, row: int | None, column: int) -> str:
        return self.column_labels[column]


@dataclass(frozen=True, kw_only=True)
class ConnectFour(Game[Discs]):
    """Discs drop down columns, and the first line of four wins."""

    name = "connect-four"
    aliases = ("connect-4",)
    heuristics: ClassVar = {"threats": Threats, "weighted": Features}

    rows: int = option(6, "the height of the board", ge=1, le=9)
    columns: int = option(7, "the width; (rows + 1) × columns is at most 64", ge=1, le=9)

    def __post_init__(self) -> None:
        if (self.rows + 1) * self.columns > 64:
            most = 64 // self.columns - 1
            raise OptionError("rows", f"with {self.columns} columns, use at most {most} rows.")

    @cached_property
    def layout(self) -> BoardLayout:
        labels = tuple(COLUMN_NAMES[: self.columns])
        return DropLayout(style="columns", column_labels=labels, rows=self.rows)

    def make_rules(self) -> ConnectFourRules:
        return ConnectFourRules(self.rows, self.columns)

    def start(self) -> Discs:
        return Discs(0, 0, 0)

    def move_text(self, state: Discs, move: int) -> str:
        return COLUMN_NAMES[move]

    def legal_moves(self, state: Discs) -> dict[str, int]:
        """They depend only on which columns are full, so a few answers serve every position."""
        full_columns = (state.mover | state.other) & self._top_row
        if full_columns not in self._moves_by_full_columns:
            self._moves_by_full_columns[full_columns] = super().legal_moves(state)
        return self._moves_by_full_columns[full_columns]

    @cached_property
    def _top_row(self) -> int:
        return sum(self._cells[0])

    @cached_property
    def _moves_by_full_columns(self) -> dict[int, dict[str, int]]:
        return {}

    def split_moves(self, text: str) -> list[str]:
        words = super().split_moves(text)
        return [move for word in words for move in (word if word.isdigit() else [word])]

    def why_illegal(self, state: Discs, move: str) -> str:
        return "that column is full" if move in self.legal_moves(self.start()) else ""

    @cached_property
    def _cells(self) -> Cells:
        return [
            [1 << column * (self.rows + 1) + row for column in range(self.columns)]
            for row in reversed(range(self.rows))
        ]

    def board(self, state: Discs) -> tuple[str, ...]:
        return board_from_bits(self._cells, *state)

    def ending(self, state: Discs) -> str:
        return "full board" if self.rules.result(state) == DRAW else "4 in a row"

    def position_text(self, state: Discs) -> str:
        return "/".join(self.board(state))

    def read_position(self, text: str) -> Discs | None:
        grid = read_grid(text, self.rows, self.columns)
        if grid is None:
            return None
        for name, cells in zip(COLUMN_NAMES, zip(*grid, strict=True), strict=False):
            if "." in "".join(cells).lstrip("."):
                raise InputError(f"a disc in column {name} has an empty cell below it.")
        return Discs(*read_turns(grid, self._cells, self.make_rules().has_line))
