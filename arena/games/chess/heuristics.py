"""Heuristics for chess, which guess how far one player is ahead.

They count in hundredths of a pawn, except `ChessFeatures`, whose weights the user chooses.
"""

from array import array
from dataclasses import dataclass
from functools import cache
from itertools import product

from arena.core.bitops import bit, count_bits, lowest_bit, shift_right, word
from arena.core.compiled import not_inlined
from arena.core.rules import Heuristic
from arena.core.weighted import MOST_COUNTED, Weighted, feature
from arena.games.chess.rules import ChessRules
from arena.games.chess.state import (
    BISHOP,
    FIRST_RANK,
    KNIGHT,
    LAST_RANK,
    NEXT_FILE,
    PAWN,
    QUEEN,
    ROOK,
    ChessState,
    forward,
    kind_at,
    pieces_of,
)

VALUES = 100, 300, 300, 500, 900, 0
"""What each kind of piece is worth, from the pawn to the king."""
ALL_OFFICERS = 14
"""The number of knights, bishops, rooks and queens at the start, on both sides together.

The fewer of these "officers" remain, the more a position counts as an endgame.
"""
TABLE_SIZE = 12 * 64
"""The size of a table of what each piece is worth on each square: 6 kinds, 2 colours, 64 squares.
"""


def _officers(state: ChessState) -> int:
    """Return the bitboard of the officers: the knights, bishops, rooks and queens."""
    return state.knights | state.bishops | state.rooks | state.queens


@dataclass(frozen=True)
class ChessMaterial(Heuristic[ChessState]):
    """A pawn is 100, a knight or bishop 300, a rook 500 and a queen 900.

    This heuristic adds up each side's pieces at those values, and takes the difference.
    """

    rules: ChessRules

    def score(self, state: ChessState, player: int) -> int:
        own, theirs, lead = pieces_of(state, player), pieces_of(state, 1 - player), 0
        for kind, pieces in enumerate(state[:6]):
            lead += VALUES[kind] * (count_bits(pieces & own) - count_bits(pieces & theirs))
        return lead


class PieceSquare(Heuristic[ChessState]):
    """Material, and where each piece stands: central, advanced, or for a king, sheltered.

    This heuristic looks up what each piece is worth on its square, and takes one side's total from
    the other's.
    """

    def __init__(self, rules: ChessRules) -> None:
        self.worths = _piece_square_tables()

    @not_inlined
    def score(self, state: ChessState, player: int) -> int:
        table = TABLE_SIZE * min(ALL_OFFICERS, count_bits(_officers(state)))
        pieces, black, lead = state.mover | state.other, pieces_of(state, 1), 0
        while pieces:
            square = lowest_bit(pieces)
            pieces ^= bit(square)
            piece = 2 * kind_at(state, square) + ((black >> square) & 1)
            lead += self.worths[table + 64 * piece + square]
        return -lead if player else lead


@cache
def _piece_square_tables() -> "array[int]":
    """Tabulate what a piece adds to White's lead, by its kind, its owner and its square.

    There is one table for each number of knights, bishops, rooks and queens left. The tables blend
    the opening's bonuses into the endgame's, so that the score does not jump when a piece is
    traded.
    """
    bonuses = [
        (VALUES[kind], *_bonuses(kind, file, 7 - rank if owner else rank), -1 if owner else 1)
        for kind, owner, file, rank in product(range(6), range(2), range(8), range(8))
    ]
    worths = (
        sign * (value + (early * officers + late * (ALL_OFFICERS - officers)) // ALL_OFFICERS)
        for officers in range(ALL_OFFICERS + 1)
        for value, early, late, sign in bonuses
    )
    return array("q", worths)


def _bonuses(kind: int, file: int, rank: int) -> tuple[int, int]:
    """Return the bonus for a piece on a square: first in the opening, and then in the endgame.

    `rank` counts from 0 on the piece's own side of the board.
    """
    inward = min(file, 7 - file)  # From 0 on the edge files to 3 on the central ones.
    central = inward + min(rank, 7 - rank) - 3  # From -3 in a corner to 3 in the centre.
    if kind == PAWN:
        steps = rank - 1
        return (0, 0, 3, 12)[inward] * min(steps, 2) + steps**2, 4 * steps**2
    if kind == KNIGHT:
        return 11 * central, 8 * central
    if kind == BISHOP:
        undeveloped = 10 if rank == 0 else 0
        return 15 + 5 * central - undeveloped, 15 + 4 * central
    if kind == ROOK:
        is_on_seventh = rank == 6
        return (3 * inward + 20, 10) if is_on_seventh else (3 * inward, 0)
    if kind == QUEEN:
        return central, 4 * central
    # A king should shelter near a corner at first, and come to the centre in the endgame.
    return (15, 25, 10, -5)[inward] - 25 * min(rank, 3), 10 * central


class ChessFeatures(Weighted[ChessState]):
    """The sum of these features, each times its weight.

    In this heuristic, a feature is something to count, such as pawns, and the user chooses its
    weight. `Weights` lists the features. The score is one side's sum minus the other's.
    """

    @dataclass(frozen=True)
    class Weights:
        pawns: int = feature("pawns")
        knights: int = feature("knights")
        bishops: int = feature("bishops")
        rooks: int = feature("rooks")
        queens: int = feature("queens")
        mobility: int = feature(
            "moves of knights, bishops, rooks and queens, checks and pins aside"
        )
        passed_pawns: int = feature(
            "pawns with no enemy pawn ahead, on their file or one beside it"
        )

    rules: ChessRules
    weights: Weights

    def score(self, state: ChessState, player: int) -> int:
        return self.worth(state, player) - self.worth(state, 1 - player)

    @not_inlined
    def worth(self, state: ChessState, owner: int) -> int:
        """Add up the weighted features of one player."""
        weights, own = self.weights, pieces_of(state, owner)
        worth = weights.pawns * count_bits(own & state.pawns)
        worth += weights.knights * count_bits(own & state.knights)
        worth += weights.bishops * count_bits(own & state.bishops)
        worth += weights.rooks * count_bits(own & state.rooks)
        worth += weights.queens * count_bits(own & state.queens)
        worth += weights.passed_pawns * count_bits(_passed_pawns(state, owner))
        if weights.mobility:  # It is slow to count.
            worth += weights.mobility * self.mobility(state, owner)
        return worth

    def mobility(self, state: ChessState, owner: int) -> int:
        """Count the moves of a player's knights, bishops, rooks and queens.

        Checks and pins are ignored.
        """
        own, occupied = pieces_of(state, owner), state.mover | state.other
        pieces, moves = own & _officers(state), 0
        while pieces:
            square = lowest_bit(pieces)
            pieces ^= bit(square)
            attacked = self.rules.attacks.of_piece(kind_at(state, square), owner, square, occupied)
            moves += count_bits(attacked & ~own)
        return min(moves, MOST_COUNTED)


def _passed_pawns(state: ChessState, owner: int) -> int:
    """Return a player's pawns that no opposing pawn can block or capture on their way."""
    # Find the squares in front of the opposing pawns, then widen them by a file on each side.
    ahead, guarded = state.pawns & pieces_of(state, 1 - owner), 0
    for _ in range(5):
        ahead = forward(ahead, 1 - owner) & ~(FIRST_RANK | LAST_RANK)
        guarded |= ahead
    guarded |= word(guarded << NEXT_FILE) | shift_right(guarded, NEXT_FILE)
    return state.pawns & pieces_of(state, owner) & ~guarded
