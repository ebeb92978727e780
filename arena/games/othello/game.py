"""Options and notation for Othello."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, cast

from arena.core.board_layout import BoardLayout
from arena.core.errors import InputError, quote
from arena.core.game import Game
from arena.core.options import option
from arena.games.grid import (
    LETTERS,
    Cells,
    bitboard_of,
    board_from_bits,
    lettered_layout,
)
from arena.games.machine import bit, count_bits
from arena.games.othello.heuristics import Combined, DiscCount, Features, Mobility, Positional
from arena.games.othello.rules import PASS, Discs, OthelloRules

_NAMES = [f"{LETTERS[cell % 8]}{cell // 8 + 1}" for cell in range(PASS)] + ["pass"]


@dataclass(frozen=True, kw_only=True)
class Othello(Game[Discs]):
    """Outflank discs to turn them over; whoever has more at the end wins."""

    name = "othello"
    aliases = ("reversi",)
    sides = ("Black (X)", "White (O)")
    heuristics: ClassVar = {
        "combined": Combined,
        "discs": DiscCount,
        "mobility": Mobility,
        "positional": Positional,
        "weighted": Features,
    }
    max_nodes = 600_000_000

    size: int = option(8, "the side of the board: 4, 6 or 8", ge=4, le=8, multiple_of=2)

    @cached_property
    def layout(self) -> BoardLayout:
        return lettered_layout("discs", self.size, self.size)

    def make_rules(self) -> OthelloRules:
        return OthelloRules(self.size)

    def start(self) -> Discs:
        corner = 9 * (self.size // 2 - 1)
        black, white = bit(corner + 1) | bit(corner + 8), bit(corner) | bit(corner + 9)
        return self._state(black, white, 0)

    def _state(self, black: int, white: int, player: int) -> Discs:
        rules = cast(OthelloRules, self.rules)
        return rules.state(white, black, 1) if player else rules.state(black, white, 0)

    def move_text(self, state: Discs, move: int) -> str:
        return _NAMES[move]

    def split_moves(self, text: str) -> list[str]:
        """Transcripts are often run together: `f5d6c3`."""
        return super().split_moves(re.sub(r"(?<=[a-hA-H][1-8])(?=[a-hA-Hp])", " ", text))

    @cached_property
    def _cells(self) -> Cells:
        return [[bit(8 * row + column) for column in range(self.size)] for row in range(self.size)]

    def board(self, state: Discs) -> tuple[str, ...]:
        return board_from_bits(self._cells, state.mover, state.other, state.player)

    def ending(self, state: Discs) -> str:
        counts = count_bits(state.mover), count_bits(state.other)
        return f"no moves left, {counts[state.player]} discs to {counts[1 - state.player]}"

    def position_text(self, state: Discs) -> str:
        return f"{''.join(self.board(state)).replace('.', '-')} {'XO'[state.player]}"

    def read_position(self, text: str) -> Discs | None:
        # In published test sets, a semicolon starts a list of answers.
        marks = re.sub(r"[\s/]", "", text.partition(";")[0].upper()).replace(".", "-")
        if not re.fullmatch("[XO-]+", marks):
            return None
        if len(marks) != self.size**2 + 1 or marks[-1] == "-":
            raise InputError(
                f"{quote(text)} is not a position: write {self.size**2} cells (X, O or -), a "
                "space, and X or O for the player to move."
            )
        black, white = (bitboard_of(self._cells, marks[:-1], mark) for mark in "XO")
        return self._state(black, white, "XO".index(marks[-1]))
