"""Tic-tac-toe, and its general form: k in a row on a board of m rows and n columns.

A state is two bitboards. A move is the number of its cell, which is also that cell's bit:

       a  b  c                                 . . X
    1  0  1  2        So 0b001_010_100 is      . X .      which is bits 2, 4 and 6.
    2  3  4  5                                 X . .
    3  6  7  8

Every possible line is worked out in advance as a bitboard. A player has won if their bitboard
contains one of them.
"""

from abc import abstractmethod
from array import array
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

from arena.core.bitops import bit, count_bits, word
from arena.core.board_layout import BoardLayout
from arena.core.game import Game
from arena.core.options import OptionError, option
from arena.core.rules import Buffer, Heuristic, Rules
from arena.core.scores import DRAW, IN_PLAY, WIN
from arena.core.weighted import Weighted, feature
from arena.games.grid import (
    LETTERS,
    CellBits,
    board_from_bits,
    lettered_layout,
    read_grid,
    state_from_grid,
    why_no_cell,
    write_cell_numbers,
)

LONGEST_SIDE = 8
"""The most rows or columns that a board may have. 8 by 8 cells just fit in a 64-bit bitboard."""


# The rules.


class MnkState(NamedTuple):
    """A position in k in a row."""

    mover: int
    """The bitboard of the cells that the player to move has marked."""
    other: int
    """The bitboard of the cells that the other player has marked."""
    player: int
    """The player to move: 0 for X, 1 for O."""


class MnkRules(Rules[MnkState]):
    """The rules of k in a row."""

    most_moves = LONGEST_SIDE * LONGEST_SIDE

    def __init__(self, rows: int, columns: int, k: int) -> None:
        lines = _all_lines(rows, columns, k)
        self.rows = rows
        self.columns = columns
        self.cells = rows * columns
        self.bits = array("q", range(self.cells))
        self.full = word((1 << self.cells) - 1)
        """The bitboard of the whole board."""
        self.lines = array("q", lines)
        self.line_count = len(lines)

        def lines_through(cell: int) -> int:
            return sum((line >> cell) & 1 for line in lines)

        self.busiest_first = array("q", sorted(range(self.cells), key=lines_through, reverse=True))
        """The cells, with those on the most lines first. These tend to be the best moves."""

    def to_move(self, state: MnkState) -> int:
        return state.player

    def has_line(self, marks: int) -> bool:
        """Tell whether the bitboard `marks` contains k cells in a line."""
        complete = False
        for index in range(self.line_count):
            line = self.lines[index]
            complete |= (marks & line) == line
        return complete

    def result(self, state: MnkState) -> int:
        # Only the player who has just moved can have made a line.
        if self.has_line(state.other):
            return -WIN
        return DRAW if (state.mover | state.other) == self.full else IN_PLAY

    def write_moves(self, state: MnkState, out: Buffer) -> int:
        taken = state.mover | state.other
        count = 0
        for cell in range(self.cells):
            if not (taken >> cell) & 1:
                out[count] = cell
                count += 1
        return count

    def play(self, state: MnkState, move: int) -> MnkState:
        # The turn passes, so the two bitboards change places.
        return MnkState(state.other, state.mover | bit(move), 1 - state.player)

    def key(self, state: MnkState) -> tuple[int, int]:
        return state.mover, state.other

    def board_shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    def write_cells(self, state: MnkState, out: Buffer) -> None:
        write_cell_numbers(state.mover, state.other, state.player, self.bits, self.cells, out)

    def longest(self, state: MnkState) -> int:
        return self.cells - count_bits(state.mover | state.other)

    def write_candidates(self, state: MnkState, depth: int, out: Buffer) -> int:
        taken = state.mover | state.other
        count = 0
        for index in range(self.cells):
            cell = self.busiest_first[index]
            if not (taken >> cell) & 1:
                out[count] = cell
                count += 1
        return count


def _all_lines(rows: int, columns: int, k: int) -> list[int]:
    """List every line of k cells that fits on the board, each as a bitboard."""
    lines = set()
    for row in range(rows):
        for column in range(columns):
            for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
                cells = [(row + steps * down, column + steps * right) for steps in range(k)]
                last_row, last_column = cells[-1]
                if last_row < rows and 0 <= last_column < columns:
                    lines.add(sum(bit(r * columns + c) for r, c in cells))
    return sorted(lines)


# The heuristics.


class _LineHeuristic(Heuristic[MnkState]):
    """A heuristic that looks at the open lines: those in which only one player has marks."""

    rules: MnkRules

    def open_lines(self, own: int, other: int) -> int:
        """Return one player's lead in open lines: those that only one player has marked."""
        lead = 0
        for index in range(self.rules.line_count):
            mine = count_bits(own & self.rules.lines[index])
            theirs = count_bits(other & self.rules.lines[index])
            if mine == 0 or theirs == 0:
                lead += self.line_worth(mine, theirs)
        return lead

    @abstractmethod
    def line_worth(self, mine: int, theirs: int) -> int:
        """Score a line that only one player has marked, given how many marks each has in it."""


@dataclass(frozen=True)
class OpenLines(_LineHeuristic):
    """Lines that only one player has marked: 1 for one mark, 3 for two, 7 for three, and so on.

    This heuristic adds up those points for each side, and takes the difference.
    """

    rules: MnkRules

    def score(self, state: MnkState, player: int) -> int:
        for_mover = self.open_lines(state.mover, state.other)
        return for_mover if player == state.player else -for_mover

    def line_worth(self, mine: int, theirs: int) -> int:
        return (1 << mine) - (1 << theirs)


class MnkFeatures(Weighted[MnkState], _LineHeuristic):
    """The sum of these features, each times its weight.

    In this heuristic, a feature is something to count, such as corners held, and the user chooses
    its weight. `Weights` lists the features. The score is one side's sum minus the other's.
    """

    @dataclass(frozen=True)
    class Weights:
        centre: int = feature("marks on the middle cell, or the middle two or four")
        corners: int = feature("marks in the corners")
        ones: int = feature("lines of k that hold one of a player's marks and are otherwise empty")
        twos: int = feature("such lines with two marks")
        threes: int = feature("such lines with three marks")
        fours: int = feature("such lines with four marks")

    weights: Weights

    def __init__(self, rules: MnkRules, **weights: float) -> None:
        super().__init__(rules, **weights)
        rows, columns = rules.rows, rules.columns

        def cells(in_rows: set[int], in_columns: set[int]) -> int:
            return sum(bit(row * columns + column) for row in in_rows for column in in_columns)

        self.centre = cells({(rows - 1) // 2, rows // 2}, {(columns - 1) // 2, columns // 2})
        self.corners = cells({0, rows - 1}, {0, columns - 1})
        worths = [self.weights.ones, self.weights.twos, self.weights.threes, self.weights.fours]
        worths += [0] * (LONGEST_SIDE - len(worths))
        self.worth_by_lead = array("q", [*(-worth for worth in reversed(worths)), 0, *worths])
        """The score of a line that only one player has marked, by the number of marks in it.

        The index runs from 8 of the opponent's marks, through none, to 8 of one's own.
        """

    def score(self, state: MnkState, player: int) -> int:
        for_mover = self.open_lines(state.mover, state.other)
        for_mover += self.placement(state.mover) - self.placement(state.other)
        return for_mover if player == state.player else -for_mover

    def line_worth(self, mine: int, theirs: int) -> int:
        return self.worth_by_lead[LONGEST_SIDE + mine - theirs]

    def placement(self, marks: int) -> int:
        """Score one player's marks in the centre and in the corners."""
        worth = self.weights.centre * count_bits(marks & self.centre)
        worth += self.weights.corners * count_bits(marks & self.corners)
        return worth


# The options and the notation.


@dataclass(frozen=True, kw_only=True)
class Mnk(Game[MnkState]):
    """The first to mark k cells in a line wins."""

    name = "mnk"
    heuristics: ClassVar = {"open-lines": OpenLines, "weighted": MnkFeatures}

    rows: int = option(3, "the height of the board", ge=1, le=LONGEST_SIDE)
    columns: int = option(3, "the width of the board", ge=1, le=LONGEST_SIDE)
    k: int = option(3, "the length of a winning line", ge=1, le=LONGEST_SIDE)

    def __post_init__(self) -> None:
        longest = max(self.rows, self.columns)
        if self.k > longest:
            raise OptionError("k", f"no line of {self.k} fits the board. Use {longest} or less.")

    def rules_in_words(self) -> str:
        return (
            f"The game is played on a grid of {self.rows} rows and {self.columns} columns, like "
            "tic-tac-toe. X and O take turns to mark an empty cell, shown as a dot, and X goes "
            f"first. The first with {self.k} marks in a line, across, down or diagonally, wins. A "
            "full board with no such line is a draw. A move is a column's letter and a row's "
            "number, such as a1."
        )

    def make_rules(self) -> MnkRules:
        return MnkRules(self.rows, self.columns, self.k)

    def start(self) -> MnkState:
        return MnkState(mover=0, other=0, player=0)

    def move_text(self, state: MnkState, move: int) -> str:
        return self._cell_names[move]

    def board(self, state: MnkState) -> tuple[str, ...]:
        return board_from_bits(self._cell_bits, *state)

    def ending(self, state: MnkState) -> str:
        return "full board" if self.rules.result(state) == DRAW else f"{self.k} in a row"

    @cached_property
    def layout(self) -> BoardLayout:
        return lettered_layout("marks", self.rows, self.columns, reads_coordinates=True)

    def legal_moves(self, state: MnkState) -> dict[str, int]:
        if not self.is_tiny:
            return super().legal_moves(state)
        # The moves depend only on which cells are taken, so a few answers serve every position.
        taken = state.mover | state.other
        if taken not in self._moves_by_taken_cells:
            self._moves_by_taken_cells[taken] = super().legal_moves(state)
        return self._moves_by_taken_cells[taken]

    def why_illegal(self, state: MnkState, move: str) -> str:
        return why_no_cell(self.layout, move) or "that cell is taken"

    def position_text(self, state: MnkState) -> str:
        return "/".join(self.board(state))

    def read_position(self, text: str) -> MnkState | None:
        grid = read_grid(text, self.rows, self.columns)
        if grid is None:
            return None
        return MnkState(*state_from_grid(grid, self._cell_bits, self.make_rules().has_line))

    @cached_property
    def _moves_by_taken_cells(self) -> dict[int, dict[str, int]]:
        return {}

    @cached_property
    def _cell_names(self) -> list[str]:
        letters = LETTERS[: self.columns]
        return [f"{letter}{row + 1}" for row in range(self.rows) for letter in letters]

    @cached_property
    def _cell_bits(self) -> CellBits:
        width = self.columns
        return [[bit(row * width + column) for column in range(width)] for row in range(self.rows)]


@dataclass(frozen=True, kw_only=True)
class TicTacToe(Mnk):
    """Three in a row on three by three."""

    name = "tic-tac-toe"
    aliases = ("noughts-and-crosses",)

    rows: int = 3
    columns: int = 3
    k: int = 3
