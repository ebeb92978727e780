"""Works out which squares a chess piece attacks, with the help of tables that are made once."""

from array import array
from collections.abc import Iterable, Iterator

from arena.core.bitops import bit, highest_bit, lowest_bit
from arena.games.chess.state import BISHOP, KING, KNIGHT, PAWN, ROOK, ChessState

Step = tuple[int, int]
"""A step on the board: so many files to the right, and so many ranks up."""

TO_HIGHER_BITS = (0, 1), (1, 0), (1, 1), (1, -1)
"""The four directions that lead to squares with higher numbers, as (files right, ranks up).

The first two are a rook's, and the other two a bishop's. Their opposites lead to lower numbers.
"""
DIRECTIONS = (*TO_HIGHER_BITS, *((-right, -up) for right, up in TO_HIGHER_BITS))
KNIGHT_STEPS = (1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)
PAWN_CAPTURES = ((-1, 1), (1, 1)), ((-1, -1), (1, -1))
"""The steps by which White's pawns capture, and those by which Black's do."""


def _walk(square: int, step: Step, furthest: int = 7) -> Iterator[int]:
    """Yield the squares reached by repeating `step` from `square`, at most `furthest` times."""
    for distance in range(1, furthest + 1):
        file, rank = square // 8 + distance * step[0], square % 8 + distance * step[1]
        if 0 <= file < 8 and 0 <= rank < 8:
            yield 8 * file + rank


def _table(steps: Iterable[Step], furthest: int = 1) -> "array[int]":
    """Make a table that has, for each square, the bitboard of the squares that `steps` reach."""
    reached = ([to for step in steps for to in _walk(at, step, furthest)] for at in range(64))
    return array("q", [sum(map(bit, squares)) for squares in reached])


class Attacks:
    """Tables of the squares attacked from each square, and the questions that they answer."""

    def __init__(self) -> None:
        self.knights = _table(KNIGHT_STEPS)
        self.kings = _table(DIRECTIONS)
        self.pawns = _table(PAWN_CAPTURES[0]) + _table(PAWN_CAPTURES[1])
        """The squares that a pawn attacks, at index `64 * player + square`."""
        self.straight = _table(DIRECTIONS[:2] + DIRECTIONS[4:6], 7)
        """The squares that a rook would attack on an empty board."""
        self.diagonal = _table(DIRECTIONS[2:4] + DIRECTIONS[6:], 7)
        """The squares that a bishop would attack on an empty board."""
        self.rays = array("q", [ray for step in DIRECTIONS for ray in _table([step], 7)])
        """For each direction and square, the bitboard of the squares from there to the edge.

        The square itself is left out. The index is `64 * direction + square`.
        """
        self.rays_through = array("q", [0] * 64 * 64)
        """For each two squares, the ray that leaves one, passes the other and goes on to the edge.

        It is a bitboard, at index `64 * one + other`, and is 0 if the squares are not in line.
        """
        for direction, step in enumerate(DIRECTIONS):
            for square in range(64):
                for seen in _walk(square, step):
                    self.rays_through[64 * square + seen] = self.rays[64 * direction + square]

    def through(self, square: int, seen: int) -> int:
        """Return the squares from `square`, through the square `seen`, to the edge of the board.

        `square` itself is left out. Return 0 if the two share no rank, file or diagonal.
        """
        ray: int = self.rays_through[64 * square + seen]
        return ray

    def between(self, one: int, other: int) -> int:
        """Return the squares strictly between two squares, or 0 if they are not in line."""
        return self.through(one, other) & self.through(other, one)

    def along(self, direction: int, square: int, occupied: int) -> int:
        """Return the squares that a sliding piece on `square` attacks along one line, both ways.

        `direction` is 0 for the file, 1 for the rank, and 2 or 3 for a diagonal. Each way, the
        piece attacks the ray to the edge, less the ray beyond the first piece on it. If there is no
        piece, the corner h8 or a1 is used in its place, since no ray goes on beyond that.
        """
        up, down, rays = 64 * direction, 64 * (direction + 4), self.rays
        above = lowest_bit((rays[up + square] & occupied) | bit(63))
        below = highest_bit((rays[down + square] & occupied) | 1)
        ahead: int = rays[up + square] ^ rays[up + above]
        behind: int = rays[down + square] ^ rays[down + below]
        return ahead | behind

    def of_rook(self, square: int, occupied: int) -> int:
        """Return the squares that a rook on `square` attacks, given the `occupied` squares."""
        return self.along(0, square, occupied) | self.along(1, square, occupied)

    def of_bishop(self, square: int, occupied: int) -> int:
        """Return the squares that a bishop on `square` attacks, given the `occupied` squares."""
        return self.along(2, square, occupied) | self.along(3, square, occupied)

    def of_piece(self, kind: int, player: int, square: int, occupied: int) -> int:
        """Return the squares that a player's piece of any kind attacks from `square`."""
        found = 0
        if kind == PAWN:
            found = self.pawns[64 * player + square]
        elif kind == KNIGHT:
            found = self.knights[square]
        elif kind == KING:
            found = self.kings[square]
        else:
            if kind != ROOK:
                found = self.of_bishop(square, occupied)
            if kind != BISHOP:
                found |= self.of_rook(square, occupied)
        return found

    def attackers(self, state: ChessState, square: int, occupied: int) -> int:
        """Return the opponent's pieces that attack `square`, counting only those in `occupied`.

        Attacks go both ways. So put each kind of piece on the square in turn, and see which of the
        opponent's pieces of that same kind it attacks.
        """
        theirs = state.other & occupied
        found: int = self.pawns[64 * state.player + square] & state.pawns
        found |= (self.knights[square] & state.knights) | (self.kings[square] & state.kings)
        straight = (state.rooks | state.queens) & theirs & self.straight[square]
        if straight:
            found |= self.of_rook(square, occupied) & straight
        diagonal = (state.bishops | state.queens) & theirs & self.diagonal[square]
        if diagonal:
            found |= self.of_bishop(square, occupied) & diagonal
        return found & theirs

    def pinned(self, state: ChessState, king: int) -> int:
        """Return the mover's pieces that stand alone between their `king` and an attacker."""
        aiming = (state.rooks | state.queens) & self.straight[king]
        aiming |= (state.bishops | state.queens) & self.diagonal[king]
        aiming, found = aiming & state.other, 0
        while aiming:
            square = lowest_bit(aiming)
            aiming ^= bit(square)
            shields = self.between(king, square) & (state.mover | state.other)
            if (shields & (shields - 1)) == 0:  # There is at most one.
                found |= shields
        return found & state.mover
