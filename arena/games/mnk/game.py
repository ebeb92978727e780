"""Options and notation for k in a row."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from arena.core.board_layout import BoardLayout
from arena.core.game import Game
from arena.core.options import OptionError, option
from arena.core.scores import DRAW
from arena.games.grid import (
    LETTERS,
    Cells,
    board_from_bits,
    lettered_layout,
    read_grid,
    read_turns,
)
from arena.games.machine import bit
from arena.games.mnk.heuristics import Features, OpenLines
from arena.games.mnk.rules import Marks, MnkRules


@dataclass(frozen=True, kw_only=True)
class Mnk(Game[Marks]):
    """The first to mark k cells in a line wins."""

    name = "mnk"
    heuristics: ClassVar = {"open-lines": OpenLines, "weighted": Features}

    rows: int = option(3, "the height of the board", ge=1, le=8)
    columns: int = option(3, "the width of the board", ge=1, le=8)
    k: int = option(3, "the length of a winning line", ge=1, le=8)

    def __post_init__(self) -> None:
        if self.k > (longest := max(self.rows, self.columns)):
            raise OptionError("k", f"no line of {self.k} fits the board. Use {longest} or less.")

    @cached_property
    def layout(self) -> BoardLayout:
        return lettered_layout("marks", self.rows, self.columns, reads_coordinates=True)

    def make_rules(self) -> MnkRules:
        return MnkRules(self.rows, self.columns, self.k)

    def start(self) -> Marks:
        return Marks(0, 0, 0)

    def move_text(self, state: Marks, move: int) -> str:
        return f"{LETTERS[move % self.columns]}{move // self.columns + 1}"

    def why_illegal(self, state: Marks, move: str) -> str:
        return "that cell is taken" if move in self.legal_moves(self.start()) else ""

    @cached_property
    def _cells(self) -> Cells:
        width = self.columns
        return [[bit(row * width + column) for column in range(width)] for row in range(self.rows)]

    def board(self, state: Marks) -> tuple[str, ...]:
        return board_from_bits(self._cells, *state)

    def ending(self, state: Marks) -> str:
        return "full board" if self.state_info(state).result == DRAW else f"{self.k} in a row"

    def position_text(self, state: Marks) -> str:
        return "/".join(self.board(state))

    def read_position(self, text: str) -> Marks | None:
        grid = read_grid(text, self.rows, self.columns)
        return Marks(*read_turns(grid, self._cells, self.make_rules().has_line)) if grid else None


@dataclass(frozen=True, kw_only=True)
class TicTacToe(Mnk):
    """Three in a row on three by three."""

    name = "tic-tac-toe"
    aliases = ("noughts-and-crosses",)

    rows: int = 3
    columns: int = 3
    k: int = 3
