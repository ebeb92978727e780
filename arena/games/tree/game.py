"""Options and notation for a textbook's tree."""

from dataclasses import dataclass
from typing import cast

from arena.core.game import Game
from arena.core.options import REQUIRED, NumberTree, option, spell
from arena.games.tree.rules import Node, TreeRules

EXAMPLE = "[[3,12,8],[2,4,6],[14,5,2]]"
"""The two-ply tree in Russell and Norvig's chapter on games."""
ROWS, WIDTH = 12, 60
"""A drawing is cut to this size."""
_ROUND_BRACKETS = str.maketrans("[],", "() ")


@dataclass(frozen=True, kw_only=True)
class Tree(Game[int]):
    """A textbook's game tree: MAX and MIN take turns to pick a branch, down to a payoff."""

    name = "tree"
    sides = ("MAX", "MIN")
    marks = ("", "")
    compiled = False
    max_nodes = 5_000_000
    has_board = False

    leaves: NumberTree = option(REQUIRED, f"MAX's payoffs in nested lists, as in {EXAMPLE}")

    def __str__(self) -> str:
        """A large tree is too long to serve as a name."""
        return _shortened(super().__str__(), 2 * WIDTH)

    def make_rules(self) -> TreeRules:
        return TreeRules(self.leaves)

    @property
    def _nodes(self) -> list[Node]:
        return cast(TreeRules, self.rules).nodes

    def start(self) -> int:
        return len(self._nodes) - 1

    def move_text(self, state: int, move: int) -> str:
        return str(move + 1)

    def board(self, state: int) -> tuple[str, ...]:
        """One row: all that lies below, which is valid JSON."""
        return (spell(self._nodes[state].below),)

    def draw(self, state: int, marked_move: str | None = None) -> str:
        below = self._nodes[state].below
        if not isinstance(below, tuple):
            return f"payoff {below}"
        rows = [
            _shortened(f"{move}: {spell(branch).translate(_ROUND_BRACKETS)}", WIDTH)
            for move, branch in enumerate(below[:ROWS], 1)
        ]
        return "\n".join(rows + [f"and so on, to {len(below)}"] * (len(below) > ROWS))

    def ending(self, state: int) -> str:
        return f"a payoff of {self._nodes[state].below}"


def _shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."
