"""Options and notation for Go."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from arena.core.board_layout import BoardLayout, PlacementLayout
from arena.core.game import Game
from arena.core.game_parts import GtpProtocol
from arena.core.options import OptionError, option
from arena.games.go.heuristics import Influence
from arena.games.go.rules import NO_KO, PASS, GoRules, SmallGoRules, Stones

COLUMNS = "abcdefghjklmnopqrst"
"""GTP has no column i."""


@dataclass(frozen=True, kw_only=True)
class Go(Game[Stones]):
    """Go, scored by area with every stone counted as alive."""

    name = "go"
    heuristics: ClassVar = {"influence": Influence}
    sides = ("Black", "White")

    size: int = option(9, "the lines each way", ge=2, le=19)
    komi: float = option(7.5, "the points that White is given", ge=-361, le=361)

    def __post_init__(self) -> None:
        if self.komi % 0.5:
            raise OptionError("komi", "use a whole number of points, or one that ends in .5.")

    @property
    def max_nodes(self) -> int:
        """On a large board, a node takes longer for every point."""
        return min(200_000_000, 20_000_000_000 // self.size**2)

    @cached_property
    def layout(self) -> BoardLayout:
        rows = tuple(str(number) for number in range(self.size, 0, -1))
        columns = tuple(COLUMNS[: self.size])
        return PlacementLayout(style="go", column_labels=columns, row_labels=rows)

    @property
    def protocol(self) -> GtpProtocol:
        return GtpProtocol(self.size, self.komi)

    def make_rules(self) -> GoRules:
        kind = SmallGoRules if self.size <= SmallGoRules.LARGEST else GoRules
        return kind(self.size, self.komi)

    @cached_property
    def _names(self) -> dict[int, str]:
        """Of each point, by rows from the top."""
        stride, lines = self.make_rules().row(), range(self.size)
        return {row * stride + at: f"{COLUMNS[at]}{row + 1}" for row in lines[::-1] for at in lines}

    def start(self) -> Stones:
        points = sum(1 << point for point in self._names)
        return Stones(0, 0, points, NO_KO, 0, 0, fewest_empty=len(self._names), board=0, line=0)

    def board_key(self, state: Stones) -> Hashable:
        return state.mover, state.other, state.ko, state.passes

    def move_text(self, state: Stones, move: int) -> str:
        return "pass" if move == PASS else self._names[move]

    def why_illegal(self, state: Stones, move: str) -> str:
        if move not in self.legal_moves(self.usual_start):
            return "Go has no column i" if move[:1] == "i" and move[1:].isdigit() else ""
        row, column = self.layout.cell_named(move)
        is_empty = self.board(state)[row][column] == "."
        return "it would be suicide, or retake a ko" if is_empty else "that point is taken"

    def board(self, state: Stones) -> tuple[str, ...]:
        cells, size = [0] * self.size**2, self.size
        self.rules.write_cells(state, cells)
        marks = "".join([".XO"[cell] for cell in cells])
        return tuple(marks[start : start + size] for start in range(0, len(marks), size))

    def ending(self, state: Stones) -> str:
        return "two passes" if state.passes == 2 else "longest game"

    def ending_on_repetition(self, state: Stones) -> str:
        return "repeated board"

    def final_score(self, state: Stones) -> str:
        rules = self.make_rules()
        mover = rules.area(state, state.mover, state.other)
        other = rules.area(state, state.other, state.mover)
        black, white = (other, mover) if rules.to_move(state) else (mover, other)
        lead = black - white - self.komi
        verdict = f"{self.sides[lead < 0]} by {abs(lead):g}" if lead else "Level"
        return f"{verdict}: Black has {black} points, and White {white} plus komi of {self.komi:g}."
