"""A chess position as a tuple of numbers, which is far cheaper to make than a `chess.Board`.

A set of squares is a bitboard, laid out as in python-chess: a1 is bit 0, h1 bit 7 and h8 bit 63.
"""

from typing import NamedTuple

PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(6)
"""Each kind of piece is also the place of its bitboard in `Pieces`."""
LETTERS = "pnbrqk"
FILES = "abcdefgh"
SQUARES = [file + rank for rank in "12345678" for file in FILES]


class Pieces(NamedTuple):
    pawns: int
    knights: int
    bishops: int
    rooks: int
    queens: int
    kings: int
    white: int
    black: int
    castling: int
    """The rooks that may still castle."""
    en_passant: int | None
    """Set only if the capture is legal, since only then does it make the position another one."""
    player: int
    clock: int
    """The plies since a capture or a pawn's move."""
    move_number: int


def kind_at(state: Pieces, square: int) -> int:
    """The kind of piece on an occupied square."""
    kind = PAWN
    while not state[kind] >> square & 1:  # type: ignore[operator]
        kind += 1
    return kind


def letter_at(state: Pieces, square: int) -> str:
    """As in FEN, or `.` for an empty square."""
    if state.white >> square & 1:
        return LETTERS[kind_at(state, square)].upper()
    return LETTERS[kind_at(state, square)] if state.black >> square & 1 else "."
