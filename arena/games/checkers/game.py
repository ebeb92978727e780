"""Notation for checkers."""

import re
from dataclasses import dataclass
from typing import ClassVar

from arena.core.board_layout import BoardLayout, Cell
from arena.core.errors import InputError, quote
from arena.core.game import Game
from arena.core.game_parts import PgnSupport
from arena.core.scores import DRAW
from arena.games.checkers.heuristics import Features, Material, Positional
from arena.games.checkers.rules import (
    BITS,
    BOTTOM_ROW,
    TOP_ROW,
    CheckersRules,
    Pieces,
    direction_of,
    jumps_in,
    step,
)

_NUMBERS = {bit: number for number, bit in BITS.items()}
_GRID = [
    [4 * row + column // 2 + 1 if (row + column) % 2 else None for column in range(8)]
    for row in range(8)
]
_CELLS = {number: (row, at) for row in range(8) for at, number in enumerate(_GRID[row]) if number}
_ITEM = re.compile(r"(K?)([0-9]{1,2})(?:-([0-9]{1,2}))?")


class CheckersLayout(BoardLayout):
    """The layout of checkers, where a move is the numbers of the squares along its path."""

    def cells_of(self, state: Pieces, move: str) -> list[Cell]:
        return [_CELLS[int(number)] for number in re.split("[-x]", move)]


@dataclass(frozen=True, kw_only=True)
class Checkers(Game[Pieces]):
    """English checkers: captures are forced, and a side with no move loses."""

    name = "checkers"
    aliases = ("english-draughts",)
    marks = ("bB", "wW")
    heuristics: ClassVar = {"positional": Positional, "material": Material, "weighted": Features}
    sides = ("Black", "White")
    has_captures = True
    pgn = PgnSupport(("21", "english", "american", "checkers", "english draughts", "from position"))
    layout = CheckersLayout(style="checkers", cell_labels={c: str(n) for n, c in _CELLS.items()})

    def make_rules(self) -> CheckersRules:
        return CheckersRules()

    def start(self) -> Pieces:
        black, white = (sum(BITS[first + n] for n in range(12)) for first in (1, 21))
        return Pieces(black, white, 0, 0, 0)

    def move_text(self, state: Pieces, move: int) -> str:
        path = [1 << (move & 63)]
        for leg in range(jumps_in(move)):
            direction = direction_of(move, leg)
            path.append(step(step(path[-1], direction), direction))
        if len(path) == 1:
            return f"{_NUMBERS[path[0]]}-{_NUMBERS[step(path[0], direction_of(move, 0))]}"
        return "x".join(str(_NUMBERS[each]) for each in path)

    def split_moves(self, text: str) -> list[str]:
        """A move may be spaced, as in `11 - 15`."""
        return super().split_moves(re.sub(r"(?<=\d) *([-–xX×]) *(?=\d)", r"\1", text))

    def read_move(self, state: Pieces, text: str) -> str:
        matches = self._matches(state, text)
        return matches[0] if len(matches) == 1 else text.lower()

    def why_illegal(self, state: Pieces, move: str) -> str:
        if len(self._matches(state, move)) > 1:
            return "it could mean more than one jump"
        return "a capture must be made" if "x" in next(iter(self.legal_moves(state))) else ""

    def _matches(self, state: Pieces, text: str) -> list[str]:
        """The moves with this whole path, or with these two ends."""
        squares = [square.lstrip("0") for square in re.split("[-–xX×]", text.rstrip("!?*"))]
        paths = {move: re.split("[-x]", move) for move in self.legal_moves(state)}
        return [move for move, path in paths.items() if squares in (path, [path[0], path[-1]])]

    def _piece(self, state: Pieces, number: int | None) -> str:
        bit = BITS[number] if number else 0
        colour = "bw"[state.player] if bit & state.mover else "wb"[state.player]
        if not bit & (state.mover | state.other):
            return "."
        return colour.upper() if bit & state.kings else colour

    def board(self, state: Pieces) -> tuple[str, ...]:
        return tuple("".join(self._piece(state, number) for number in row) for row in _GRID)

    def ending(self, state: Pieces) -> str:
        if self.rules.result(state) == DRAW:
            return "40 moves each with no capture or man's move"
        return "no move left" if state.mover else "no piece left"

    def position_text(self, state: Pieces) -> str:
        def side(colour: str) -> str:
            pieces = ((number, self._piece(state, number)) for number in BITS)
            own = (f"{'K' * p.isupper()}{number}" for number, p in pieces if p.upper() == colour)
            return colour + ",".join(own)

        return f"{'BW'[state.player]}:{side('W')}:{side('B')}"

    def read_position(self, text: str) -> Pieces | None:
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
        return Pieces(mover, other, black_kings | white_kings, "BW".index(turn), 0)


def _read_side(text: str) -> tuple[int, int]:
    """The pieces of `W18,K22,25-28`, and the kings among them."""
    pieces = kings = 0
    for item in filter(None, text[1:].split(",")):
        found = _ITEM.fullmatch(item)
        numbers = range(int(found[2]), int(found[3] or found[2]) + 1) if found else range(0)
        if not numbers or not all(number in BITS for number in numbers):
            raise InputError(f"{quote(item)} is not a square. They are numbered 1 to 32.")
        squares = sum(BITS[number] for number in numbers)
        pieces, kings = pieces | squares, kings | squares * item.startswith("K")
    if pieces.bit_count() > 12:
        raise InputError("a side has more than 12 pieces.")
    return pieces, kings
