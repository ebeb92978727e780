"""English checkers, also called draughts.

A state is three bitboards: each side's pieces, and the kings. Only the 32 dark squares have bits.
A spare bit after every eighth square makes each diagonal step a shift by 4 or 5, and stops a step
from wrapping round the edge. Black starts at the top and moves towards higher bits.

    squares   .  1  .  2  .  3  .  4      bits   .  0  .  1  .  2  .  3
              5  .  6  .  7  .  8  .             4  .  5  .  6  .  7  . (8)
              .  9  . 10  . 11  . 12             .  9  . 10  . 11  . 12

A move is one integer that holds its whole path. A plain step has no jumps and one direction.

    bits     ... 13 12   11 10   9 8 7 6   5 4 3 2 1 0
             ... second  first   number    the bit that the
               directions        of jumps  piece starts on
"""

import re
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from arena.core.bitops import count_bits, lowest_bit
from arena.core.board_layout import BoardLayout, Cell
from arena.core.compiled import insert_ranked, scratch
from arena.core.errors import InputError, quote
from arena.core.game import Game, PgnSupport
from arena.core.rules import Buffer, Heuristic, Rules
from arena.core.scores import DRAW, IN_PLAY, WIN
from arena.core.weighted import Weighted, feature

SQUARE_BITS = {index + 1: 1 << (index + index // 8) for index in range(32)}
"""Maps each square's number, from 1 to 32, to the bitboard that holds only that square."""


def _squares(*numbers: int) -> int:
    return sum(SQUARE_BITS[number] for number in numbers)


ALL_SQUARES = _squares(*SQUARE_BITS)
TOP_ROW = _squares(1, 2, 3, 4)
BOTTOM_ROW = _squares(29, 30, 31, 32)
TOP_HALF = _squares(*range(1, 17))
CENTRE = _squares(10, 11, 14, 15, 18, 19, 22, 23)
SIDES = _squares(5, 13, 21, 12, 20, 28)

# A direction and its opposite add up to `DOWN_RIGHT`.
UP_LEFT, UP_RIGHT, DOWN_LEFT, DOWN_RIGHT = range(4)
# These are sets of directions, with one bit for each.
UPWARDS, DOWNWARDS, EVERY_WAY = 0b0011, 0b1100, 0b1111

ORIGIN_MASK = 0b111111
JUMPS_SHIFT, JUMPS_MASK = 6, 0b1111
DIRECTIONS_SHIFT, DIRECTION_BITS, DIRECTION_MASK = 10, 2, 0b11

# A key is two words. Each has one side's pieces in its low bits, and part of the kings above them.
BOARD_BITS = 35
LOW_KINGS_BITS = 28
LOW_KINGS_MASK = (1 << LOW_KINGS_BITS) - 1
PLAYER_SHIFT = 62

PIECES_EACH = 12
MOST_MOVES = 128
QUIET_LIMIT = 80
"""The game is drawn after this many plies with no capture and no man's move: forty moves each."""


# The rules.


class CheckersState(NamedTuple):
    """A position in checkers."""

    mover: int
    """The bitboard of the pieces of the player to move."""
    other: int
    """The bitboard of the other player's pieces."""
    kings: int
    """The bitboard of both sides' kings."""
    player: int
    """The player to move: 0 for Black, 1 for White."""
    quiet: int
    """The plies since the last capture or man's move."""


def step(squares: int, direction: int) -> int:
    """Move every square of a bitboard one diagonal step. Any that leaves the board is dropped."""
    # The four directions are shifts of 5 and 4 to lower bits, and of 4 and 5 to higher bits.
    moved = squares >> (5 - direction) if direction < DOWN_LEFT else squares << (2 + direction)
    return moved & ALL_SQUARES


def jumps_in(move: int) -> int:
    """Return the number of pieces that a move captures."""
    return (move >> JUMPS_SHIFT) & JUMPS_MASK


def direction_of(move: int, leg: int) -> int:
    """Return the direction of one jump or step within a move. `leg` counts the jumps from 0."""
    return (move >> (DIRECTIONS_SHIFT + DIRECTION_BITS * leg)) & DIRECTION_MASK


class CheckersRules(Rules[CheckersState]):
    """The rules of English checkers."""

    most_moves = MOST_MOVES

    def to_move(self, state: CheckersState) -> int:
        return state.player

    def allowed_to_go(self, state: CheckersState, direction: int) -> int:
        """Return the mover's pieces that may move in a direction. Only kings may go backwards."""
        is_forward = (direction >= DOWN_LEFT) == (state.player == 0)
        return state.mover if is_forward else state.mover & state.kings

    def steppers(self, state: CheckersState) -> int:
        """Return the mover's pieces that have an empty square to step to."""
        empty, found = ALL_SQUARES ^ state.mover ^ state.other, 0
        for direction in range(4):
            back = DOWN_RIGHT - direction
            found |= self.allowed_to_go(state, direction) & step(empty, back)
        return found

    def jumpers(self, state: CheckersState) -> int:
        """Return the bitboard of the pieces with which the player to move can capture.

        It works backwards: from each empty square, over an opposing piece, to a piece that could
        jump.
        """
        empty, found = ALL_SQUARES ^ state.mover ^ state.other, 0
        for direction in range(4):
            back = DOWN_RIGHT - direction
            victims = state.other & step(empty, back)
            found |= self.allowed_to_go(state, direction) & step(victims, back)
        return found

    def result(self, state: CheckersState) -> int:
        if not self.steppers(state) and not self.jumpers(state):
            return -WIN
        return DRAW if state.quiet >= QUIET_LIMIT else IN_PLAY

    def write_captures(self, state: CheckersState, out: Buffer) -> int:
        empty = ALL_SQUARES ^ state.mover ^ state.other
        pieces, count = self.jumpers(state), 0
        while pieces:
            piece = pieces & -pieces
            pieces ^= piece
            # A man keeps to its own two directions, so being crowned ends its move.
            forwards = UPWARDS if state.player else DOWNWARDS
            directions = EVERY_WAY if piece & state.kings else forwards
            count = _write_jumps(
                piece, directions, state.other, empty | piece, lowest_bit(piece), out, count
            )
        return count

    def may_stand_pat(self, state: CheckersState) -> bool:
        return False

    def write_moves(self, state: CheckersState, out: Buffer) -> int:
        count = self.write_captures(state, out)
        empty = ALL_SQUARES ^ state.mover ^ state.other
        pieces = 0 if count else self.steppers(state)  # A capture must be made if there is one.
        while pieces:
            piece = pieces & -pieces
            pieces ^= piece
            for direction in range(4):
                if step(piece & self.allowed_to_go(state, direction), direction) & empty:
                    out[count] = (direction << DIRECTIONS_SHIFT) | lowest_bit(piece)
                    count += 1
        return count

    def play(self, state: CheckersState, move: int) -> CheckersState:
        origin = 1 << (move & ORIGIN_MASK)
        piece, captured = origin, 0
        for leg in range(jumps_in(move)):
            piece = step(piece, direction_of(move, leg))
            captured |= piece
            piece = step(piece, direction_of(move, leg))
        if not captured:
            piece = step(origin, direction_of(move, 0))
        was_king = origin & state.kings
        kings = state.kings & ~(origin | captured)
        kings |= piece if was_king else piece & (TOP_ROW | BOTTOM_ROW)
        quiet = state.quiet + 1 if was_king and not captured else 0
        moved = (state.mover ^ origin) | piece
        return CheckersState(state.other ^ captured, moved, kings, 1 - state.player, quiet)

    def key(self, state: CheckersState) -> tuple[int, int]:
        low_kings, high_kings = state.kings & LOW_KINGS_MASK, state.kings >> LOW_KINGS_BITS
        return (
            state.mover | (low_kings << BOARD_BITS),
            state.other | (high_kings << BOARD_BITS) | (state.player << PLAYER_SHIFT),
        )

    def board_shape(self) -> tuple[int, int]:
        return 8, 8

    def write_cells(self, state: CheckersState, out: Buffer) -> None:
        # Each dark square is written with the light square beside it, which is always empty.
        for square in range(32):
            index, is_odd_row = square + square // 8, (square // 4) % 2
            piece = ((state.mover >> index) & 1) * (1 + state.player)
            piece += ((state.other >> index) & 1) * (2 - state.player)
            out[2 * square + is_odd_row] = 0
            out[2 * square + 1 - is_odd_row] = piece + 2 * ((state.kings >> index) & 1)

    def quiet_plies(self, state: CheckersState) -> int:
        return state.quiet

    def write_candidates(self, state: CheckersState, depth: int, out: Buffer) -> int:
        count = self.write_moves(state, out)
        if depth >= 3:
            self.sort_moves(state, out, count)
        return count

    def sort_moves(self, state: CheckersState, moves: Buffer, count: int) -> None:
        """Sort moves in place, so that a search tries the most promising first.

        A move ranks higher the more pieces it captures, and the fewer of the opponent's pieces can
        capture in reply.
        """
        ranks = scratch(self)
        for index in range(count):
            move = moves[index]
            rank = 2 * jumps_in(move) - count_bits(self.jumpers(self.play(state, move)))
            insert_ranked(moves, ranks, index, move, rank)


def _write_jumps(
    piece: int, directions: int, victims: int, empty: int, move: int, out: Buffer, count: int
) -> int:
    """Find every way to finish a capture, which may take several jumps, and add each as a move.

    `move` holds the jumps made so far, and `piece` is the square that they have reached. The
    finished moves go into the buffer `out`, after the `count` that it already holds. Return the new
    count.
    """
    finished = True
    for direction in range(4):
        victim = step(piece, direction) & victims
        landing = step(victim, direction) & empty
        if landing and (directions >> direction) & 1:
            finished = False
            next_leg = direction << (DIRECTIONS_SHIFT + DIRECTION_BITS * jumps_in(move))
            longer = (move + (1 << JUMPS_SHIFT)) | next_leg
            count = _write_jumps(landing, directions, victims ^ victim, empty, longer, out, count)
    if finished and count < MOST_MOVES:
        out[count] = move
        count += 1
    return count


# The heuristics.

MAN_VALUE, KING_VALUE = 100, 140
ENDGAME_PIECES = 10
"""With this many pieces on the board or fewer, men should advance and not guard the back row."""


def _material(pieces: int, kings: int) -> int:
    return MAN_VALUE * count_bits(pieces & ~kings) + KING_VALUE * count_bits(pieces & kings)


def _back_row(owner: int) -> int:
    return BOTTOM_ROW if owner else TOP_ROW


def _far_half(owner: int) -> int:
    return TOP_HALF if owner else ~TOP_HALF


@dataclass(frozen=True)
class CheckersMaterial(Heuristic[CheckersState]):
    """100 for a man and 140 for a king.

    This heuristic adds up each side's pieces at those values, and takes the difference.
    """

    rules: CheckersRules

    def score(self, state: CheckersState, player: int) -> int:
        for_mover = _material(state.mover, state.kings) - _material(state.other, state.kings)
        return for_mover if player == state.player else -for_mover


@dataclass(frozen=True)
class CheckersPositional(Heuristic[CheckersState]):
    """Material, the centre, a guarded back row, and trading pieces when ahead.

    This heuristic rewards each of those, and scores a position by one side's lead in them.
    """

    rules: CheckersRules

    def score(self, state: CheckersState, player: int) -> int:
        pieces = count_bits(state.mover | state.other)
        lead = _material(state.mover, state.kings) - _material(state.other, state.kings)
        # A lead counts for a twentieth more with each piece that has left the board.
        for_mover = lead + (lead // 20) * (2 * PIECES_EACH - pieces)
        for_mover += self.placement(state.mover, state.kings, state.player, pieces)
        for_mover -= self.placement(state.other, state.kings, 1 - state.player, pieces)
        return for_mover if player == state.player else -for_mover

    def placement(self, own: int, kings: int, owner: int, pieces: int) -> int:
        """Score where one side's pieces stand, when `pieces` are left on the whole board."""
        men = own & ~kings
        worth = 6 * count_bits(own & CENTRE) + 6 * count_bits(own & kings & CENTRE)
        worth -= 3 * count_bits(own & SIDES)
        if pieces > ENDGAME_PIECES:
            return worth + 10 * count_bits(men & _back_row(owner))
        return worth + 10 * count_bits(men & _far_half(owner))


class CheckersFeatures(Weighted[CheckersState]):
    """The sum of these features, each times its weight.

    In this heuristic, a feature is something to count, such as kings, and the user chooses its
    weight. `Weights` lists the features. The score is one side's sum minus the other's.
    """

    @dataclass(frozen=True)
    class Weights:
        men: int = feature("pieces that are not kings")
        kings: int = feature("kings")
        centre: int = feature("pieces on the eight central squares")
        centre_kings: int = feature("kings on those squares")
        sides: int = feature("pieces on the left and right edges, but for the back rows")
        back_row: int = feature("men on their own back row")
        advanced: int = feature("men in the opponent's half")

    weights: Weights

    def score(self, state: CheckersState, player: int) -> int:
        for_mover = self.worth(state.mover, state.kings, state.player)
        for_mover -= self.worth(state.other, state.kings, 1 - state.player)
        return for_mover if player == state.player else -for_mover

    def worth(self, own: int, kings: int, owner: int) -> int:
        """Add up the weighted features of the player `owner`, whose pieces are `own`."""
        weights, men = self.weights, own & ~kings
        worth = weights.men * count_bits(men) + weights.kings * count_bits(own & kings)
        worth += weights.centre * count_bits(own & CENTRE)
        worth += weights.centre_kings * count_bits(own & kings & CENTRE)
        worth += weights.sides * count_bits(own & SIDES)
        worth += weights.back_row * count_bits(men & _back_row(owner))
        worth += weights.advanced * count_bits(men & _far_half(owner))
        return worth


# The notation.

_NUMBER_OF_BIT = {bit: number for number, bit in SQUARE_BITS.items()}
_NUMBERED_ROWS = [
    [4 * row + column // 2 + 1 if (row + column) % 2 else None for column in range(8)]
    for row in range(8)
]
"""The whole board, with each dark square's number, and None for each light square."""
_CELL_OF_NUMBER = {
    number: (row, column)
    for row, numbers in enumerate(_NUMBERED_ROWS)
    for column, number in enumerate(numbers)
    if number
}
_FEN_ITEM = re.compile(r"(?P<king>K?)(?P<first>[0-9]{1,2})(?:-(?P<last>[0-9]{1,2}))?")
"""Matches a square or a range of squares in a written position: `18`, `K22` or `25-28`.

`K` marks a king. The notation is the FEN of PDN, the file format of checkers.
"""


class CheckersLayout(BoardLayout):
    """How a checkers board is drawn and clicked on. A move lists the squares along its path."""

    def cells_of(self, state: CheckersState, move: str) -> list[Cell]:
        return [_CELL_OF_NUMBER[int(number)] for number in re.split("[-x]", move)]


@dataclass(frozen=True, kw_only=True)
class Checkers(Game[CheckersState]):
    """English checkers: captures are forced, and a side with no move loses."""

    name = "checkers"
    aliases = ("english-draughts",)
    sides = ("Black", "White")
    marks = ("bB", "wW")
    heuristics: ClassVar = {
        "positional": CheckersPositional,
        "material": CheckersMaterial,
        "weighted": CheckersFeatures,
    }
    has_captures = True

    pgn = PgnSupport(("21", "english", "american", "checkers", "english draughts", "from position"))
    layout = CheckersLayout(
        style="checkers",
        cell_labels={cell: str(number) for number, cell in _CELL_OF_NUMBER.items()},
    )

    def rules_in_words(self) -> str:
        return (
            "The game is English checkers. The dark squares are numbered 1 to 32 from the top "
            "left, and each row of the board shows its numbers. Black (b) starts at the top and "
            "goes first, and White (w) starts at the bottom. A man steps one square diagonally "
            "forwards, or captures by jumping forwards over an opposing piece to the empty square "
            "beyond. You must capture if you can, and go on jumping while you can. A man that "
            "reaches the far row ends its move and becomes a king (B or W), which also steps and "
            "jumps backwards. A player with no move loses. The game is drawn when a position "
            "occurs three times, or after 40 moves each with no capture and no move by a man. A "
            "step is written as 11-15, and a jump as 15x24."
        )

    def make_rules(self) -> CheckersRules:
        return CheckersRules()

    def start(self) -> CheckersState:
        black, white = _squares(*range(1, 13)), _squares(*range(21, 33))
        return CheckersState(mover=black, other=white, kings=0, player=0, quiet=0)

    def move_text(self, state: CheckersState, move: int) -> str:
        origin = 1 << (move & ORIGIN_MASK)
        if not jumps_in(move):
            target = step(origin, direction_of(move, 0))
            return f"{_NUMBER_OF_BIT[origin]}-{_NUMBER_OF_BIT[target]}"
        path = [origin]
        for leg in range(jumps_in(move)):
            direction = direction_of(move, leg)
            path.append(step(step(path[-1], direction), direction))
        return "x".join(str(_NUMBER_OF_BIT[square]) for square in path)

    def board(self, state: CheckersState) -> tuple[str, ...]:
        return tuple("".join(_mark_on(state, number) for number in row) for row in _NUMBERED_ROWS)

    def ending(self, state: CheckersState) -> str:
        if self.rules.result(state) == DRAW:
            return "40 moves each with no capture or man's move"
        return "no move left" if state.mover else "no piece left"

    def read_move(self, state: CheckersState, text: str) -> str:
        matches = self._moves_matching(state, text)
        return matches[0] if len(matches) == 1 else text.lower()

    def split_moves(self, text: str) -> list[str]:
        """Split a line of play, in which a move may have spaces inside it, as in `11 - 15`."""
        return super().split_moves(re.sub(r"(?<=\d) *([-–xX×]) *(?=\d)", r"\1", text))

    def why_illegal(self, state: CheckersState, move: str) -> str:
        if len(self._moves_matching(state, move)) > 1:
            return "it could mean more than one jump"
        squares = [square.lstrip("0") for square in re.split("[-–xX×]", move.rstrip("!?*"))]
        if len(squares) < 2 or not set(squares) <= set(map(str, SQUARE_BITS)):
            return "a move joins squares numbered 1 to 32, as in 11-15 or 15x24"
        start, end = int(squares[0]), int(squares[-1])
        if not state.mover & SQUARE_BITS[start]:
            is_theirs = state.other & SQUARE_BITS[start]
            return f"the piece on {start} is the opponent's" if is_theirs else f"{start} is empty"
        jumps = [legal.split("x") for legal in self.legal_moves(state) if "x" in legal]
        if any(jump[: len(squares)] == squares for jump in jumps):
            return "the piece must go on jumping while it can"
        if _mark_on(state, end) != "." and end != start:
            return f"{end} is taken"
        rows_on = (end - 1) // 4 - (start - 1) // 4  # Black advances to the higher numbers.
        is_backwards = rows_on > 0 if state.player else rows_on < 0
        if is_backwards and not state.kings & SQUARE_BITS[start]:
            return "only a king may move backwards"
        if jumps:
            return "a capture must be made"
        return "a piece moves one square diagonally, or jumps over one of the opponent's"

    def position_text(self, state: CheckersState) -> str:
        """Write a state in PDN FEN: the side to move, then each side's squares, as `B:W18:BK5`."""
        squares: dict[str, list[str]] = {"w": [], "b": []}
        for number in SQUARE_BITS:
            mark = _mark_on(state, number)
            if mark != ".":
                squares[mark.lower()].append(f"K{number}" if mark.isupper() else str(number))
        return f"{'BW'[state.player]}:W{','.join(squares['w'])}:B{','.join(squares['b'])}"

    def read_position(self, text: str) -> CheckersState | None:
        if ":" not in text:
            return None
        fen = re.sub(r'^\[FEN"|"\]$', "", "".join(text.upper().split())).rstrip(".")
        # Some programs add counts of plies and of moves, as in `:H0:F1`.
        turn, *sides = re.sub(r":[HF][0-9]+", "", fen).split(":")
        if turn not in ("B", "W") or sorted(side[:1] for side in sides) != ["B", "W"]:
            raise InputError(f"{quote(text)} is not a position. Write PDN FEN, as B:W18,K22:B5,9.")
        (black, black_kings), (white, white_kings) = map(_read_side, sorted(sides))
        if black & white:
            raise InputError("the position has two pieces on one square.")
        if black & ~black_kings & BOTTOM_ROW or white & ~white_kings & TOP_ROW:
            raise InputError("a man on the far row would be a king. Write K before its square.")
        mover, other = (black, white) if turn == "B" else (white, black)
        return CheckersState(mover, other, black_kings | white_kings, "BW".index(turn), quiet=0)

    def _moves_matching(self, state: CheckersState, text: str) -> list[str]:
        """List the legal moves that a written move could mean.

        It may name every square along the path, or only the first and the last.
        """
        squares = [square.lstrip("0") for square in re.split("[-–xX×]", text.rstrip("!?*"))]
        paths = {move: re.split("[-x]", move) for move in self.legal_moves(state)}
        return [move for move, path in paths.items() if squares in (path, [path[0], path[-1]])]


def _mark_on(state: CheckersState, number: int | None) -> str:
    """Return what stands on a square: `b` or `w` for a man, `B` or `W` for a king, or `.`."""
    square = SQUARE_BITS[number] if number else 0
    if not square & (state.mover | state.other):
        return "."
    owner = state.player if square & state.mover else 1 - state.player
    return "BW"[owner] if square & state.kings else "bw"[owner]


def _read_side(text: str) -> tuple[int, int]:
    """Read one side of a FEN, such as `W18,K22,25-28`, as bitboards of its pieces and its kings."""
    pieces = kings = 0
    for item in filter(None, text[1:].split(",")):
        match = _FEN_ITEM.fullmatch(item)
        numbers = range(0)
        if match:
            numbers = range(int(match["first"]), int(match["last"] or match["first"]) + 1)
        if not match or not numbers or not all(number in SQUARE_BITS for number in numbers):
            raise InputError(f"{quote(item)} is not a square. They are numbered 1 to 32.")
        pieces |= _squares(*numbers)
        if match["king"]:
            kings |= _squares(*numbers)
    if pieces.bit_count() > PIECES_EACH:
        raise InputError(f"a side has more than {PIECES_EACH} pieces.")
    return pieces, kings
