"""Othello, also called Reversi.

A state is two bitboards. A cell's bit is 8 * row + column, and smaller boards use the top left.
A move is the number of its cell's bit, or `PASS`.

        a  b  ..  h
    1   0  1  ..  7        A shift by 1 moves every disc along its row, a shift by 8 along its
    2   8  9  .. 15        column, and a shift by 7 or 9 along a diagonal.
    :   :  :       :
    8  56 57  .. 63
"""

import re
from abc import abstractmethod
from array import array
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, cast

from arena.core.bitops import bit, count_bits, highest_bit, lowest_bit, shift_right, word
from arena.core.board_layout import BoardLayout
from arena.core.compiled import insert_ranked, scratch
from arena.core.errors import InputError, quote
from arena.core.game import Game
from arena.core.options import option
from arena.core.rules import UNLIMITED, Buffer, Heuristic, Rules
from arena.core.scores import IN_PLAY, by_margin
from arena.core.weighted import Weighted, feature
from arena.games.grid import (
    LETTERS,
    CellBits,
    bitboard_of,
    board_from_bits,
    lettered_layout,
    why_no_cell,
    write_cell_numbers,
)

PASS = 64
NEXT_ROW = 8
"""The shift that moves a disc to the next row."""

# In these bitboards, each pair of hexadecimal digits is one row.
COLUMNS_A_TO_G = 0x7F7F7F7F7F7F7F7F
COLUMNS_B_TO_G = 0x7E7E7E7E7E7E7E7E
ROWS_2_TO_7 = 0x00FFFFFFFFFFFF00
INNER_CELLS = COLUMNS_B_TO_G & ROWS_2_TO_7
TOP_LEFT_QUARTER = 0x0F0F0F0F
QUARTER_SHIFTS = 0, 4, 32, 36
"""The shifts that move the top left quarter of the board onto each of the four quarters."""

DIRECTIONS = ((0, 1), (1, -1), (1, 0), (1, 1), (0, -1), (-1, 1), (-1, 0), (-1, -1))
"""Steps as (rows down, columns right). The first four lead to higher bits, the rest to lower."""

FEWEST_EMPTY_TO_SORT = 5
"""With fewer empty cells than this, sorting the moves costs more than it saves."""
FEWEST_EMPTY_TO_REMEMBER = 8
"""The fewest empty cells with which a position is kept in the transposition table.

With fewer, searching the position again is quicker than looking it up.
"""


# Finding moves and flips on bitboards.


def playable(mover: int, other: int, board: int) -> int:
    """Return the cells where `mover` can play: empty, and beyond a run of the `other` discs."""
    # A run cannot be outflanked past an edge. Leaving out the discs there also keeps a shift from
    # wrapping round to the opposite edge.
    sideways = other & COLUMNS_B_TO_G
    ends = _run_ends(mover, sideways, 1) | _run_ends(mover, other & ROWS_2_TO_7, NEXT_ROW)
    ends |= _run_ends(mover, sideways, NEXT_ROW - 1) | _run_ends(mover, sideways, NEXT_ROW + 1)
    return word(ends) & (board ^ mover ^ other)


def _run_ends(mover: int, other: int, step: int) -> int:
    """Return the cells just past each unbroken run of opposing discs that starts beside one's own.

    Such a cell, if empty, is a legal move. The runs go both ways along the lines whose cells are
    `step` bits apart. All the runs grow at once: by one disc, by another, and then twice by a pair,
    up to the longest possible run of six.
    """
    pairs = other & (other << step)
    up = other & (mover << step)
    up |= other & (up << step)
    up |= pairs & (up << (2 * step))
    up |= pairs & (up << (2 * step))
    pairs >>= step
    down = other & shift_right(mover, step)
    down |= other & (down >> step)
    down |= pairs & (down >> (2 * step))
    down |= pairs & (down >> (2 * step))
    return (up << step) | (down >> step)


def flipped(mover: int, other: int, cell: int, rays: Buffer) -> int:
    """Return the `other` discs that turn over when `mover` plays on `cell`.

    Along each ray from the cell, find the nearest cell that is not the opponent's. If it holds a
    disc of the mover's, then everything on the ray before it turns over.
    """
    flips = 0
    for direction in range(4):  # Towards higher bits, the nearest cell is the lowest.
        ray = rays[8 * cell + direction]
        stops = ray & ~other
        own_disc = stops & -stops & mover
        bits_below = own_disc - (own_disc != 0)  # None, if there is no such disc.
        flips |= ray & bits_below
    for direction in range(4, 8):  # Towards lower bits, it is the highest.
        ray = rays[8 * cell + direction]
        stops = (ray & ~other) | 1  # Bit 0 is added because `highest_bit` needs some bit.
        own_disc = bit(highest_bit(stops)) & mover & ray
        bits_above = -2 * own_disc
        flips |= ray & bits_above
    return flips


def neighbours(discs: int) -> int:
    """Return `discs` together with every cell that touches one of them, diagonals included."""
    across = discs | ((discs & COLUMNS_A_TO_G) << 1) | (shift_right(discs, 1) & COLUMNS_A_TO_G)
    return word(across | (across << NEXT_ROW) | shift_right(across, NEXT_ROW))


def _ray(cell: int, down: int, right: int) -> int:
    """Return the bitboard of the cells beyond `cell` in one direction, as far as the edge."""
    row, column = divmod(cell, NEXT_ROW)
    cells = ((row + steps * down, column + steps * right) for steps in range(1, 8))
    return sum(bit(NEXT_ROW * r + c) for r, c in cells if 0 <= r < 8 and 0 <= c < 8)


def _append_cells(cells: int, out: Buffer, count: int) -> int:
    """Add each cell of a bitboard to a buffer of `count` moves, and return the new count."""
    while cells:
        out[count] = lowest_bit(cells)
        cells ^= bit(out[count])
        count += 1
    return count


# The rules.


class OthelloState(NamedTuple):
    """A position in Othello."""

    mover: int
    """The bitboard of the discs of the player to move."""
    other: int
    """The bitboard of the other player's discs."""
    player: int
    """The player to move: 0 for Black, 1 for White."""
    playable: int
    """The cells where the mover can play. They are stored because nearly every use needs them."""


class OthelloRules(Rules[OthelloState]):
    """The rules of Othello. A finished game is scored by its margin of discs."""

    most_moves = 64
    has_margins = True

    def __init__(self, size: int) -> None:
        self.cells = size * size
        self._size = size
        lines, ends = range(size), (0, size - 1)
        self.bits = array("q", [NEXT_ROW * row + column for row in lines for column in lines])
        self.board = sum(map(bit, self.bits))
        """The bitboard of the whole board."""
        self.corners = sum(bit(NEXT_ROW * row + column) for row in ends for column in ends)
        self.rays = array("q", [_ray(cell, *step) for cell in range(64) for step in DIRECTIONS])
        """For each cell and each of the eight directions, the bitboard of the cells up to the edge.
        """

    def state(self, mover: int, other: int, player: int) -> OthelloState:
        """Make the state with these discs, working out where the mover can play."""
        return OthelloState(mover, other, player, playable(mover, other, self.board))

    def to_move(self, state: OthelloState) -> int:
        return state.player

    def empty(self, state: OthelloState) -> int:
        """Return the bitboard of the empty cells."""
        return self.board ^ state.mover ^ state.other

    def result(self, state: OthelloState) -> int:
        if state.playable or playable(state.other, state.mover, self.board):
            return IN_PLAY
        return self.final_score(count_bits(state.mover), count_bits(state.other))

    def final_score(self, mine: int, theirs: int) -> int:
        """Score a finished game from each side's count of discs. Empty cells go to the winner."""
        if mine == theirs:
            return by_margin(0)
        return by_margin(self.cells - 2 * theirs if mine > theirs else 2 * mine - self.cells)

    def write_moves(self, state: OthelloState, out: Buffer) -> int:
        out[0] = PASS  # Any real move overwrites this.
        return max(1, _append_cells(state.playable, out, 0))

    def play(self, state: OthelloState, move: int) -> OthelloState:
        if move == PASS:
            return self.state(state.other, state.mover, 1 - state.player)
        flips = flipped(state.mover, state.other, move, self.rays)
        return self.state(state.other ^ flips, state.mover | flips | bit(move), 1 - state.player)

    def key(self, state: OthelloState) -> tuple[int, int]:
        return state.mover, state.other

    def board_shape(self) -> tuple[int, int]:
        return self._size, self._size

    def write_cells(self, state: OthelloState, out: Buffer) -> None:
        write_cell_numbers(state.mover, state.other, state.player, self.bits, self.cells, out)

    # The rest only makes a search faster.

    def longest(self, state: OthelloState) -> int:
        # At worst there is a pass before every move, except one that the mover can make now.
        return 2 * count_bits(self.empty(state)) - (state.playable != 0)

    def is_worth_remembering(self, state: OthelloState, depth: int) -> bool:
        return depth >= 3 and count_bits(self.empty(state)) >= FEWEST_EMPTY_TO_REMEMBER

    def bounds(self, state: OthelloState, depth: int) -> tuple[int, int]:
        empty = self.empty(state)
        if depth != UNLIMITED or count_bits(empty) != 1:
            return by_margin(-self.cells), by_margin(self.cells)
        # One move is left, for whoever can make it, so counting its flips gives the exact score.
        mine, cell = count_bits(state.mover), lowest_bit(empty)
        if state.playable:
            mine += 1 + count_bits(flipped(state.mover, state.other, cell, self.rays))
        else:
            mine -= count_bits(flipped(state.other, state.mover, cell, self.rays))
        score = by_margin(2 * mine - self.cells)
        return score, score

    def write_candidates(self, state: OthelloState, depth: int, out: Buffer) -> int:
        if count_bits(state.playable) < 2 or depth < 3:
            return self.write_moves(state, out)
        # It pays to have the last move in a region, so prefer the quarters of the board that have
        # an odd number of empty cells.
        empty, odd_quarters = self.empty(state), 0
        for shift in QUARTER_SHIFTS:
            quarter = word(TOP_LEFT_QUARTER << shift)
            odd_quarters |= quarter if count_bits(empty & quarter) & 1 else 0
        if count_bits(empty) < FEWEST_EMPTY_TO_SORT:
            count = _append_cells(state.playable & odd_quarters, out, 0)
            return _append_cells(state.playable & ~odd_quarters, out, count)
        ranks, cells, count = scratch(self), state.playable, 0
        while cells:
            cell = lowest_bit(cells)
            cells ^= bit(cell)
            rank = self.move_rank(state, cell) + 2 * ((odd_quarters >> cell) & 1)
            insert_ranked(out, ranks, count, cell, rank)
            count += 1
        return count

    def move_rank(self, state: OthelloState, cell: int) -> int:
        """Guess how good a move is, so that a search can try the higher ranks first.

        A move that leaves few replies tends to be good, and its subtree is small as well.
        """
        after = self.play(state, cell)
        empty = self.empty(after)
        replies = count_bits(after.playable) + count_bits(after.playable & self.corners)
        frontier = count_bits(neighbours(after.other) & empty)
        beside_corners = count_bits(neighbours(self.corners & empty) & after.other)
        is_corner = (self.corners >> cell) & 1
        return 8 * is_corner - 8 * replies - 2 * frontier - 3 * beside_corners


# The heuristics.


class _OthelloHeuristic(Heuristic[OthelloState]):
    """A heuristic that scores each side's discs separately, and takes the difference."""

    def __init__(self, rules: OthelloRules) -> None:
        self.rules = rules
        # A small board's far edges are the cells next to unused bits.
        self.edges = rules.board & (~INNER_CELLS | neighbours(~rules.board))

    def score(self, state: OthelloState, player: int) -> int:
        for_mover = self.worth(state.mover, state.other) - self.worth(state.other, state.mover)
        return for_mover if player == state.player else -for_mover

    @abstractmethod
    def worth(self, own: int, other: int) -> int:
        """Score the side whose discs are `own`."""

    def moves(self, own: int, other: int) -> int:
        """Count the moves that the side with the discs `own` would have on its turn."""
        return count_bits(playable(own, other, self.rules.board))

    def frontier(self, own: int, other: int) -> int:
        """Count the `own` discs that touch an empty cell. These give the opponent moves."""
        return count_bits(own & neighbours(self.rules.board ^ own ^ other))

    def next_to_empty_corners(self, own: int, other: int) -> int:
        """Return the bitboard of the `own` discs that touch an empty corner."""
        return own & neighbours(self.rules.corners & ~(own | other))

    def placement(self, own: int, other: int) -> int:
        """Score where the `own` discs stand.

        A corner can never be lost, and a disc next to an empty corner helps to give it away.
        """
        risky = self.next_to_empty_corners(own, other)
        return (
            25 * count_bits(own & self.rules.corners)
            + 2 * count_bits(own & self.edges)
            - 6 * count_bits(risky)
            - 6 * count_bits(risky & ~self.edges)
        )


class DiscCount(_OthelloHeuristic):
    """Discs on the board: the obvious guess, and a poor one.

    This heuristic scores a position as one player's number of discs minus the other's.
    """

    def worth(self, own: int, other: int) -> int:
        return count_bits(own)


class Mobility(_OthelloHeuristic):
    """Legal moves.

    This heuristic scores a position as one player's number of legal moves minus the other's.
    """

    def worth(self, own: int, other: int) -> int:
        return self.moves(own, other)


class OthelloPositional(_OthelloHeuristic):
    """Corners and edges are good, and cells next to an empty corner are bad.

    This heuristic scores each side's discs by where they stand, and takes the difference.
    """

    def worth(self, own: int, other: int) -> int:
        return self.placement(own, other)


class Combined(_OthelloHeuristic):
    """Mobility and position, few discs next to empty cells, and near the end the discs.

    This heuristic rewards a side for having many legal moves, for holding corners and edges, and
    for having few discs beside empty cells. In the last twelve moves, its number of discs counts
    too.
    """

    def worth(self, own: int, other: int) -> int:
        empty = self.rules.board ^ own ^ other
        frontier = self.frontier(own, other)
        lateness = max(0, 12 - count_bits(empty))  # Discs count only in the last twelve moves.
        discs = count_bits(own) * lateness // 2
        return 2 * self.placement(own, other) + 5 * self.moves(own, other) - 2 * frontier + discs


class OthelloFeatures(Weighted[OthelloState], _OthelloHeuristic):
    """The sum of these features, each times its weight.

    In this heuristic, a feature is something to count, such as corners held, and the user chooses
    its weight. `Weights` lists the features. The score is one side's sum minus the other's.
    """

    @dataclass(frozen=True)
    class Weights:
        discs: int = feature("discs on the board")
        mobility: int = feature("legal moves, were it that player's turn")
        corners: int = feature("discs in the corners")
        edges: int = feature("discs on the edges, corners included")
        frontier: int = feature("discs next to an empty cell")
        x_squares: int = feature("discs diagonally next to an empty corner")
        c_squares: int = feature("discs on an edge, next to an empty corner")

    weights: Weights

    def __init__(self, rules: OthelloRules, **weights: float) -> None:
        Weighted.__init__(self, rules, **weights)
        _OthelloHeuristic.__init__(self, rules)

    def worth(self, own: int, other: int) -> int:
        weights, risky = self.weights, self.next_to_empty_corners(own, other)
        worth = weights.discs * count_bits(own)
        worth += weights.corners * count_bits(own & self.rules.corners)
        worth += weights.edges * count_bits(own & self.edges)
        worth += weights.x_squares * count_bits(risky & ~self.edges)
        worth += weights.c_squares * count_bits(risky & self.edges)
        # These two are slower to count, so they are skipped when their weight is 0.
        if weights.frontier:
            worth += weights.frontier * self.frontier(own, other)
        if weights.mobility:
            worth += weights.mobility * self.moves(own, other)
        return worth


# The options and the notation.

_MOVE_NAMES = [f"{letter}{row}" for row in range(1, 9) for letter in LETTERS[:8]] + ["pass"]


@dataclass(frozen=True, kw_only=True)
class Othello(Game[OthelloState]):
    """Outflank discs to turn them over; whoever has more at the end wins."""

    name = "othello"
    aliases = ("reversi",)
    sides = ("Black (X)", "White (O)")
    heuristics: ClassVar = {
        "combined": Combined,
        "discs": DiscCount,
        "mobility": Mobility,
        "positional": OthelloPositional,
        "weighted": OthelloFeatures,
    }
    max_nodes = 600_000_000

    size: int = option(8, "the side of the board: 4, 6 or 8", ge=4, le=8, multiple_of=2)

    def rules_in_words(self) -> str:
        return (
            f"The game is Othello, on a board of {self.size} by {self.size}. Black (X) goes first, "
            "and then White (O). A move puts a disc on an empty cell, shown as a dot, so that "
            "one or more straight lines of the opponent's discs lie between it and another disc "
            "of yours. Those discs become yours. A player with no such move must pass. When "
            "neither can move, the player with more discs wins, and equal numbers draw. A move is "
            "a column's letter and a row's number, such as d3, or the word pass."
        )

    def make_rules(self) -> OthelloRules:
        return OthelloRules(self.size)

    def start(self) -> OthelloState:
        cells, after = self._cell_bits, self.size // 2
        before = after - 1  # The centre of the board lies between these two rows and columns.
        black = cells[before][after] | cells[after][before]
        white = cells[before][before] | cells[after][after]
        return self._state(black, white, 0)

    def move_text(self, state: OthelloState, move: int) -> str:
        return _MOVE_NAMES[move]

    def board(self, state: OthelloState) -> tuple[str, ...]:
        return board_from_bits(self._cell_bits, state.mover, state.other, state.player)

    def ending(self, state: OthelloState) -> str:
        mover, other = count_bits(state.mover), count_bits(state.other)
        black, white = (other, mover) if state.player else (mover, other)
        return f"no moves left, {black} discs to {white}"

    @cached_property
    def layout(self) -> BoardLayout:
        return lettered_layout("discs", self.size, self.size)

    def split_moves(self, text: str) -> list[str]:
        """Split a line of play, whose moves may be run together as in `f5d6c3`."""
        return super().split_moves(re.sub(r"(?<=[a-hA-H][1-8])(?=[a-hA-Hp])", " ", text))

    def why_illegal(self, state: OthelloState, move: str) -> str:
        if move == "pass":
            return "a player may pass only if no other move is legal"
        if problem := why_no_cell(self.layout, move):
            return problem
        row, column = self.layout.cell_named(move)
        is_empty = self.board(state)[row][column] == "."
        return "it would turn over no disc" if is_empty else "that cell is taken"

    def position_text(self, state: OthelloState) -> str:
        return f"{''.join(self.board(state)).replace('.', '-')} {'XO'[state.player]}"

    def read_position(self, text: str) -> OthelloState | None:
        # In published test sets, a semicolon starts a list of answers.
        marks = re.sub(r"[\s/]", "", text.partition(";")[0].upper()).replace(".", "-")
        if not re.fullmatch("[XO-]+", marks):
            return None
        cells, turn = marks[:-1], marks[-1]
        if len(cells) != self.size**2 or turn == "-":
            raise InputError(
                f"{quote(text)} is not a position: write {self.size**2} cells (X, O or -), a "
                "space, and X or O for the player to move."
            )
        black, white = (bitboard_of(self._cell_bits, cells, mark) for mark in "XO")
        return self._state(black, white, "XO".index(turn))

    def _state(self, black: int, white: int, player: int) -> OthelloState:
        rules = cast(OthelloRules, self.rules)
        return rules.state(white, black, 1) if player else rules.state(black, white, 0)

    @cached_property
    def _cell_bits(self) -> CellBits:
        lines = range(self.size)
        return [[bit(NEXT_ROW * row + column) for column in lines] for row in lines]
