"""Connect Four.

A state is two bitboards, whose bits run up each column. The spare bit on top of a column is always
empty. It keeps a line from wrapping into the next column, and catches the carry when 1 is added to
a full column. For six rows:

     6 13 20 27 34 41 48   spare
     5 12 19 26 33 40 47
     :  :  :  :  :  :  :
     0  7 14 21 28 35 42

So the cell above is 1 bit away, the cell to the right is `stride` bits away (7 here), and the
diagonals are `stride + 1` and `stride - 1`. A move is the number of its column, from 0.
"""

from abc import abstractmethod
from array import array
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

from arena.core.bitops import count_bits, lowest_bit
from arena.core.board_layout import BoardLayout, Cell
from arena.core.compiled import insert_ranked, scratch
from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.options import OptionError, option
from arena.core.rules import UNLIMITED, Buffer, Heuristic, Rules
from arena.core.scores import DRAW, IN_PLAY, PROVEN, WIN, plies_later
from arena.core.weighted import Weighted, feature
from arena.games.connect_four_book import BOOK, BOOK_COLUMNS, BOOK_PLIES, BOOK_ROWS, UNLISTED
from arena.games.grid import (
    CellBits,
    board_from_bits,
    read_grid,
    state_from_grid,
    write_cell_numbers,
)

COLUMN_NAMES = "123456789"
LEAST_DEPTH_TO_SORT = 5
"""The least depth left to search at which moves are sorted by how many threats they make.

With less depth left, counting the threats costs more time than the better order saves.
"""


# The rules.


class ConnectFourState(NamedTuple):
    """A position in Connect Four."""

    mover: int
    """The bitboard of the discs of the player to move."""
    other: int
    """The bitboard of the other player's discs."""
    player: int
    """The player to move: 0 for X, 1 for O."""


class ConnectFourRules(Rules[ConnectFourState]):
    """The rules of Connect Four, with bounds on scores and a move order to speed up a search."""

    most_moves = len(COLUMN_NAMES)

    def __init__(self, rows: int, columns: int) -> None:
        self.rows = rows
        self.columns = columns
        self.stride = rows + 1
        """The number of bits from one column to the next."""
        self.first_column = (1 << rows) - 1
        self.by_column = array("q", [self.first_column << c * self.stride for c in range(columns)])
        """The bitboard of each whole column."""
        self.bottom_row = sum(1 << (column * self.stride) for column in range(columns))
        self.full = self.bottom_row * self.first_column
        """The bitboard of the whole board, without the spare bits."""
        by_distance = sorted(range(columns), key=lambda column: abs(2 * column + 1 - columns))
        self.centre_first = array("q", by_distance)
        downwards = range(rows - 1, -1, -1)
        self.bits = array("q", [c * self.stride + r for r in downwards for c in range(columns)])
        """The bit index of each cell, row by row from the top."""
        self.top_and_alternate_rows = sum(self.bottom_row << row for row in downwards[::2])
        self.book = BOOK
        self.has_book = (rows, columns) == (BOOK_ROWS, BOOK_COLUMNS)

    def to_move(self, state: ConnectFourState) -> int:
        return state.player

    def has_line(self, discs: int) -> bool:
        """Tell whether the bitboard `discs` contains four in a line."""
        # In each direction, find the discs that start a pair, and then a pair of such pairs.
        stride = self.stride
        upright = discs & (discs >> 1)
        level = discs & (discs >> stride)
        rising = discs & (discs >> (stride + 1))
        falling = discs & (discs >> (stride - 1))
        return (
            (upright & (upright >> 2))
            | (level & (level >> (2 * stride)))
            | (rising & (rising >> (2 * (stride + 1))))
            | (falling & (falling >> (2 * (stride - 1))))
        ) != 0

    def result(self, state: ConnectFourState) -> int:
        if self.has_line(state.other):
            return -WIN
        return DRAW if (state.mover | state.other) == self.full else IN_PLAY

    def landing_cells(self, state: ConnectFourState) -> int:
        """Return the lowest empty cell of each column that has one."""
        # Adding 1 at the foot of a column carries up through its discs, to the first empty cell.
        return ((state.mover | state.other) + self.bottom_row) & self.full

    def column_cells(self, column: int) -> int:
        """Return the bitboard of one whole column."""
        return self.by_column[column]

    def write_moves(self, state: ConnectFourState, out: Buffer) -> int:
        landing = self.landing_cells(state)
        count = 0
        for column in range(self.columns):
            if (landing >> (column * self.stride)) & self.first_column:
                out[count] = column
                count += 1
        return count

    def play(self, state: ConnectFourState, move: int) -> ConnectFourState:
        mover, other, player = state
        disc = ((mover | other) + self.bottom_row) & self.column_cells(move)
        return ConnectFourState(other, mover | disc, 1 - player)

    def key(self, state: ConnectFourState) -> tuple[int, int]:
        return state.mover, state.other

    def board_shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    def write_cells(self, state: ConnectFourState, out: Buffer) -> None:
        cells = self.rows * self.columns
        write_cell_numbers(state.mover, state.other, state.player, self.bits, cells, out)

    # The rest only makes a search faster. A score of `WIN - n` is a win in n plies.

    def longest(self, state: ConnectFourState) -> int:
        return count_bits(self.full ^ state.mover ^ state.other)

    def threats(self, discs: int, taken: int) -> int:
        """Return the empty cells that would complete a line of four for the player who has `discs`.

        A cell counts even if it cannot be played yet, because the cell below it is empty.
        """
        cells = (discs << 1) & (discs << 2) & (discs << 3)  # On top of three in a column.
        cells |= _completing_cells(discs, self.stride)
        cells |= _completing_cells(discs, self.stride + 1)
        cells |= _completing_cells(discs, self.stride - 1)
        return cells & (self.full ^ taken)

    def winning_cells(self, state: ConnectFourState) -> int:
        """Return the cells where the mover can win at once."""
        return self.landing_cells(state) & self.threats(state.mover, state.mover | state.other)

    def safe_cells(self, state: ConnectFourState) -> int:
        """Return the cells where the mover can play without losing on the next ply."""
        landing = self.landing_cells(state)
        dangers = self.threats(state.other, state.mover | state.other)
        must_block = landing & dangers
        if must_block:
            is_more_than_one = must_block & (must_block - 1)
            landing = 0 if is_more_than_one else must_block
        return landing & ~(dangers >> 1)  # Never play just below an opponent's threat.

    def bounds(self, state: ConnectFourState, depth: int) -> tuple[int, int]:
        if self.winning_cells(state):
            return WIN - 1, WIN - 1
        if depth >= 2 and not self.safe_cells(state):
            return -(WIN - 2), -(WIN - 2)
        if depth == UNLIMITED:
            return self.bounds_to_the_end(state)
        # The earliest loss is now in 4 plies and the earliest win in 3, if the search goes so far.
        least = -(WIN - 4) if depth >= 4 else -PROVEN
        most = WIN - 3 if depth >= 3 else PROVEN
        return least, most

    def read_book(self) -> None:
        if self.has_book and not self.book.is_loaded[0]:
            self.book.load()

    def bounds_to_the_end(self, state: ConnectFourState) -> tuple[int, int]:
        """Return a lower and an upper bound on a position's score under perfect play.

        The position must be one in which neither side can win within two plies. Only a search to
        the end of the game may use these bounds, since they rest on more than a search of limited
        depth could see.
        """
        plies, least = count_bits(state.mover | state.other), -(WIN - 4)
        if self.has_book and plies == BOOK_PLIES:
            score = self.book.score(state.mover, state.other)
            if score != UNLISTED:
                return score, score
        if self.has_book and plies == BOOK_PLIES + 1:
            least = max(least, self.least_after_book(state))
        return least, self.most_against_follow_up(state)

    def least_after_book(self, state: ConnectFourState) -> int:
        """Return a lower bound on the score of a position of 13 discs, from the opening book.

        The book has the exact scores of positions of 12 discs. Take back any of the opponent's top
        discs, and look the position up. Playing that disc cannot have been worth more to the
        opponent than the book's score, which is for best play.
        """
        least = -WIN
        tops = state.other & ~((state.mover | state.other) >> 1)
        while tops:
            disc = tops & -tops
            tops ^= disc
            before = self.book.score(state.other ^ disc, state.mover)
            if before != UNLISTED:
                least = max(least, plies_later(-before, -1))
        return least

    def most_against_follow_up(self, state: ConnectFourState) -> int:
        """Return an upper bound on the score, by supposing that the opponent plays "follow-up".

        That means always playing on top of the mover's last disc. Pair each column's empty cells
        from the top down, and the opponent gets the upper cell of each pair. Cells left over at the
        foot of a column are paired with one another, and count as the mover's. If the mover has no
        line even with all the cells that remain, then the mover cannot win.
        """
        taken = state.mover | state.other
        empty, landing = self.full ^ taken, self.landing_cells(state)
        dangers = self.threats(state.other, taken) & ~landing
        upper = self.top_and_alternate_rows
        if count_bits(empty) & 1:
            # One cell would have no partner, unless a column is paired from a threat downwards.
            if not dangers & ~upper:
                return WIN - 3
            upper ^= self.column_cells(lowest_bit(dangers & ~upper) // self.stride)
        theirs = upper & empty & ~landing
        # The game ends when the opponent reaches a threat, so the cells above one are never played.
        harmless = self.full ^ (dangers & theirs)
        below_dangers = harmless & ~(harmless + self.bottom_row)
        if self.has_line(state.mover | (empty & ~theirs & below_dangers)):
            return WIN - 3
        return -(WIN - count_bits(empty)) if self.has_line(state.other | theirs) else DRAW

    def write_candidates(self, state: ConnectFourState, depth: int, out: Buffer) -> int:
        cells = self.winning_cells(state)
        if not cells and depth >= 2:
            cells = self.safe_cells(state)
        if not cells:
            cells = self.landing_cells(state)
        count = 0
        for index in range(self.columns):
            # A column that is not counted is overwritten. An `if` here would be slower, since the
            # processor cannot guess which way it will go.
            out[count] = column = self.centre_first[index]
            count += (cells & self.column_cells(column)) != 0
        if depth >= LEAST_DEPTH_TO_SORT and count > 1:
            self.sort_by_threats(state, out, count)
        return count

    def sort_by_threats(self, state: ConnectFourState, moves: Buffer, count: int) -> None:
        """Put first the moves that make the most threats. Equal moves keep their order."""
        landing, taken = self.landing_cells(state), state.mover | state.other
        ranks = scratch(self)
        for index in range(count):
            disc = landing & self.column_cells(moves[index])
            ranks[index] = count_bits(self.threats(state.mover | disc, taken | disc))
        for index in range(1, count):
            insert_ranked(moves, ranks, index, moves[index], ranks[index])


def _completing_cells(discs: int, step: int) -> int:
    """Return the cells that would complete a line of four for one player, in one direction.

    `discs` is that player's bitboard, and neighbours in that direction are `step` bits apart.
    """
    one_before, one_after = discs << step, discs >> step
    two_before = one_before & (discs << (2 * step))
    two_after = one_after & (discs >> (2 * step))
    ending = two_before & ((discs << (3 * step)) | one_after)  # XXX. or XX.X
    starting = two_after & ((discs >> (3 * step)) | one_before)  # .XXX or X.XX
    return ending | starting


# The heuristics.

ODD_ROWS = 0b101010101
"""The bitboard of the cells in rows 1, 3, 5, 7 and 9 of the first column, from the bottom."""


class _ConnectFourHeuristic(Heuristic[ConnectFourState]):
    """A heuristic that scores each side's discs separately, and takes the difference."""

    def __init__(self, rules: ConnectFourRules) -> None:
        self.rules = rules
        self.odd_rows = rules.bottom_row * (ODD_ROWS & rules.first_column)
        # Each of these three bands of columns includes the one before it.
        self.centre, self.inner, self.middle = (_near_centre(rules, reach) for reach in range(3))

    def score(self, state: ConnectFourState, player: int) -> int:
        taken = state.mover | state.other
        for_mover = self.worth(state.mover, taken, state.player)
        for_mover -= self.worth(state.other, taken, 1 - state.player)
        return for_mover if player == state.player else -for_mover

    @abstractmethod
    def worth(self, discs: int, taken: int, owner: int) -> int:
        """Score the `discs` of the player `owner`. `taken` holds both players' discs."""

    def own_rows(self, owner: int) -> int:
        """Return the bitboard of the rows in which a player's threats are the most dangerous.

        A threat is an empty cell that would complete a line. When the board fills up in turn, the
        first player gets the odd rows and the second player the even ones, so a threat there is the
        likeliest to be carried out.
        """
        return self.odd_rows if owner == 0 else ~self.odd_rows


class Threats(_ConnectFourHeuristic):
    """Empty cells that would complete a line, and discs near the centre.

    This heuristic gives each side points for those, and takes the difference.
    """

    def worth(self, discs: int, taken: int, owner: int) -> int:
        threats = self.rules.threats(discs, taken)
        return (
            6 * count_bits(threats)
            + 8 * count_bits(threats & self.own_rows(owner))
            + 2 * count_bits(discs & self.centre)
            + count_bits(discs & self.inner)
            + count_bits(discs & self.middle)
        )


class ConnectFourFeatures(Weighted[ConnectFourState], _ConnectFourHeuristic):
    """The sum of these features, each times its weight.

    In this heuristic, a feature is something to count, such as central discs, and the user chooses
    its weight. `Weights` lists the features. The score is one side's sum minus the other's.
    """

    @dataclass(frozen=True)
    class Weights:
        centre: int = feature("discs in the middle column, or the middle two")
        inner: int = feature("discs in the columns on either side of the middle")
        twos: int = feature("lines of four with two of a player's discs and two empty cells")
        threes: int = feature("lines of four with three of a player's discs and one empty cell")
        threats: int = feature("empty cells that would complete a line")
        parity: int = feature("threats in odd rows for the first player, in even for the second")

    weights: Weights

    def __init__(self, rules: ConnectFourRules, **weights: float) -> None:
        Weighted.__init__(self, rules, **weights)
        _ConnectFourHeuristic.__init__(self, rules)

    def worth(self, discs: int, taken: int, owner: int) -> int:
        weights, stride = self.weights, self.rules.stride
        worth = weights.centre * count_bits(discs & self.centre)
        worth += weights.inner * count_bits(discs & self.inner & ~self.centre)
        if weights.twos or weights.threes:
            free = self.rules.full ^ taken ^ discs  # Every cell that is not the opponent's.
            worth += self.lines(discs, free, 1) + self.lines(discs, free, stride)
            worth += self.lines(discs, free, stride + 1) + self.lines(discs, free, stride - 1)
        if weights.threats or weights.parity:
            threats = self.rules.threats(discs, taken)
            worth += weights.threats * count_bits(threats)
            worth += weights.parity * count_bits(threats & self.own_rows(owner))
        return worth

    def lines(self, discs: int, free: int, step: int) -> int:
        """Score the lines of four, in one direction, that hold two or three of a player's discs.

        A line counts only if all its cells are `free` of the opponent's discs. Neighbours in the
        direction are `step` bits apart.

        Here a bit stands for the line that starts at that cell. So the discs in every line can be
        added up at once, in binary: first in each half of the line, and then the two halves.
        """
        half = 2 * step
        free &= free >> step
        free &= free >> half
        one, both = discs ^ (discs >> step), discs & (discs >> step)
        odd = one ^ (one >> half)
        two_or_three = free & ((both ^ (both >> half)) | (one & (one >> half)))
        worth = self.weights.twos * count_bits(two_or_three & ~odd)
        worth += self.weights.threes * count_bits(two_or_three & odd)
        return worth


def _near_centre(rules: ConnectFourRules, reach: int) -> int:
    """Return the cells within `reach` columns of the central column, or of the central two."""
    return sum(
        rules.column_cells(column)
        for column in range(rules.columns)
        if abs(2 * column + 1 - rules.columns) // 2 <= reach
    )


# The options and the notation.


@dataclass(frozen=True, kw_only=True)
class ConnectFourLayout(BoardLayout):
    """How a Connect Four board is drawn and clicked on. A move is a column to drop a disc in."""

    rules: ConnectFourRules

    def cells_of(self, state: ConnectFourState, move: str) -> list[Cell]:
        column = self.column_labels.index(move)
        height = count_bits((state.mover | state.other) & self.rules.column_cells(column))
        return [(self.rules.rows - 1 - height, column)]

    def move_at(self, row: int | None, column: int) -> str:
        return self.column_labels[column]


@dataclass(frozen=True, kw_only=True)
class ConnectFour(Game[ConnectFourState]):
    """Discs drop down columns, and the first line of four wins."""

    name = "connect-four"
    aliases = ("connect-4",)
    heuristics: ClassVar = {"threats": Threats, "weighted": ConnectFourFeatures}

    rows: int = option(6, "the height of the board", ge=1, le=9)
    columns: int = option(7, "the width; (rows + 1) × columns is at most 64", ge=1, le=9)

    def __post_init__(self) -> None:
        if (self.rows + 1) * self.columns > 64:
            most = 64 // self.columns - 1
            raise OptionError("rows", f"with {self.columns} columns, use at most {most} rows.")

    def rules_in_words(self) -> str:
        return (
            f"The game is Connect Four, on {self.rows} rows and {self.columns} columns. X and O "
            "take turns to drop a disc into a column, and X goes first. The disc falls to the "
            "lowest empty cell, shown as a dot. The first with four discs in a line, across, down "
            "or diagonally, wins. A full board with no such line is a draw. A move is the number "
            "of a column, from 1 on the left."
        )

    def make_rules(self) -> ConnectFourRules:
        return ConnectFourRules(self.rows, self.columns)

    def start(self) -> ConnectFourState:
        return ConnectFourState(mover=0, other=0, player=0)

    def move_text(self, state: ConnectFourState, move: int) -> str:
        return COLUMN_NAMES[move]

    def board(self, state: ConnectFourState) -> tuple[str, ...]:
        return board_from_bits(self._cell_bits, *state)

    def ending(self, state: ConnectFourState) -> str:
        return "full board" if self.rules.result(state) == DRAW else "4 in a row"

    @cached_property
    def layout(self) -> BoardLayout:
        labels = tuple(COLUMN_NAMES[: self.columns])
        return ConnectFourLayout(style="columns", column_labels=labels, rules=self.make_rules())

    def legal_moves(self, state: ConnectFourState) -> dict[str, int]:
        # The moves depend only on which columns are full, so a few answers serve every position.
        full_columns = (state.mover | state.other) & self._top_row
        moves = self._moves_by_full_columns.get(full_columns)
        if moves is None:
            moves = self._moves_by_full_columns[full_columns] = super().legal_moves(state)
        return moves

    def split_moves(self, text: str) -> list[str]:
        """Split a line of play, whose moves may be run together as in `4453`."""
        words = super().split_moves(text)
        return [move for word in words for move in (word if word.isdigit() else [word])]

    def why_illegal(self, state: ConnectFourState, move: str) -> str:
        if move in self.legal_moves(self.usual_start):
            return "that column is full"
        return f"the columns go from {COLUMN_NAMES[0]} to {COLUMN_NAMES[self.columns - 1]}"

    def position_text(self, state: ConnectFourState) -> str:
        return "/".join(self.board(state))

    def read_position(self, text: str) -> ConnectFourState | None:
        grid = read_grid(text, self.rows, self.columns)
        if grid is None:
            return None
        for column in range(self.columns):
            from_top_disc = "".join(row[column] for row in grid).lstrip(".")
            if "." in from_top_disc:
                name = COLUMN_NAMES[column]
                raise InputError(f"a disc in column {name} has an empty cell below it.")
        return ConnectFourState(*state_from_grid(grid, self._cell_bits, self.make_rules().has_line))

    @cached_property
    def _cell_bits(self) -> CellBits:
        return [
            [1 << (column * (self.rows + 1) + row) for column in range(self.columns)]
            for row in reversed(range(self.rows))
        ]

    @cached_property
    def _top_row(self) -> int:
        return sum(self._cell_bits[0])

    @cached_property
    def _moves_by_full_columns(self) -> dict[int, dict[str, int]]:
        return {}
