"""How a chess position and a chess move are held as numbers.

A set of squares is a bitboard. The bits run up each file, so counting upwards through the squares,
or through the moves, is going through their names in alphabetical order.

    8 |  7 15 23 31 39 47 55 63
    : |  :  :  :  :  :  :  :  :
    2 |  1  9 17 25 33 41 49 57
    1 |  0  8 16 24 32 40 48 56
      +------------------------
         a  b  c  d  e  f  g  h

A move is one integer. Castling is the king's move of two squares.

    bits     14 ... 9    8 ... 3    2 1 0
             origin      target     what a promoted pawn becomes, or 0
"""

from typing import NamedTuple

from arena.core.bitops import shift_right, word

PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(6)
"""The kinds of piece. Each number is also the index of that kind's bitboard in `ChessState`."""
LETTERS = "pnbrqk"
FILES = "abcdefgh"
SQUARES = [file + rank for file in FILES for rank in "12345678"]
"""The name of each square, by its number."""

ORIGIN_SHIFT, TARGET_SHIFT = 9, 3
SQUARE_MASK, NEW_PIECE_MASK = 0b111111, 0b111
MOVE_BITS = 15
MOVE_MASK = (1 << MOVE_BITS) - 1

NEW_PIECES = "", "b", "n", "q", "r"
"""The letter of the piece that a pawn is promoted to, indexed by the lowest three bits of a move.
"""
TO_BISHOP, TO_KNIGHT, TO_QUEEN, TO_ROOK = range(1, 5)

NEXT_FILE = 8
"""The shift that moves a piece one file to the right. A shift by 1 moves it one rank up."""
EVERY_SQUARE = -1
FIRST_RANK = 0x0101010101010101
LAST_RANK = word(FIRST_RANK << 7)
THIRD_RANKS = FIRST_RANK << 2, FIRST_RANK << 5
"""White's third rank and Black's: where a pawn stands after one step from its start."""
DARK_SQUARES = word(0xAA55AA55AA55AA55)


class ChessState(NamedTuple):
    """A position in chess. The first six bitboards each hold both sides' pieces of one kind."""

    pawns: int
    knights: int
    bishops: int
    rooks: int
    queens: int
    kings: int
    mover: int
    """The pieces of the player to move."""
    other: int
    """The other player's pieces."""
    castling: int
    """The bitboard of the rooks that may still castle."""
    en_passant: int
    """The bitboard of the square that a pawn has just passed over in a double step, or 0.

    It is set only if the pawn can be taken there. If it cannot, the rule of repetition treats the
    position as the same as one reached without a double step.
    """
    checkers: int
    """The pieces that are giving check to the mover's king."""
    player: int
    """The player to move: 0 for White, 1 for Black."""
    clock: int
    """The plies since the last capture or pawn's move."""
    move_number: int
    """The number of the move, which starts at 1 and rises after each of Black's."""


def move_of(origin: int, target: int, new_piece: int) -> int:
    """Pack a move into one integer."""
    return (origin << ORIGIN_SHIFT) | (target << TARGET_SHIFT) | new_piece


def origin_of(move: int) -> int:
    """Return the square that a move starts from."""
    return move >> ORIGIN_SHIFT


def target_of(move: int) -> int:
    """Return the square that a move goes to."""
    return (move >> TARGET_SHIFT) & SQUARE_MASK


def new_piece_of(move: int) -> int:
    """Return what a move promotes a pawn to, such as `TO_QUEEN`, or 0 if it is no promotion."""
    return move & NEW_PIECE_MASK


def kind_at(state: ChessState, square: int) -> int:
    """Return the kind of piece on an occupied square, such as `ROOK`."""
    # The kind's number is built one binary digit at a time, which is faster than six tests.
    ones = ((state.knights | state.rooks | state.kings) >> square) & 1
    twos = ((state.bishops | state.rooks) >> square) & 1
    fours = ((state.queens | state.kings) >> square) & 1
    return ones + 2 * twos + 4 * fours


def planes_of(state: ChessState) -> tuple[int, int, int]:
    """Return three bitboards that together give each square a number from 0 to 6, in binary.

    An empty square is 0, a pawn 1, and so on to 6 for a king. The first bitboard holds the ones
    digit of every square, the second the twos, and the third the fours.
    """
    return (
        state.pawns | state.bishops | state.queens,
        state.knights | state.bishops | state.kings,
        state.rooks | state.queens | state.kings,
    )


def pieces_of(state: ChessState, player: int) -> int:
    """Return the bitboard of one player's pieces."""
    return state.mover if player == state.player else state.other


def home_rank(player: int) -> int:
    """Return the bitboard of the rank on which a player's king starts."""
    return LAST_RANK if player else FIRST_RANK


def forward(pawns: int, player: int) -> int:
    """Move every square of a bitboard one rank in the direction that `player`'s pawns go."""
    return shift_right(pawns, 1) if player else word(pawns << 1)
