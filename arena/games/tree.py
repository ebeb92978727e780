"""A textbook's game tree, typed in as nested lists of payoffs, and played as a game.

A state is the number of a node. A move is the number of one of that node's branches, from 0.
"""

from dataclasses import dataclass
from typing import NamedTuple, cast

from arena.core.game import Game
from arena.core.options import REQUIRED, NumberTree, option, spell
from arena.core.rules import Buffer, Rules
from arena.core.scores import IN_PLAY, by_margin, margin_of

EXAMPLE = "[[3,12,8],[2,4,6],[14,5,2]]"
"""The two-ply tree in Russell and Norvig's chapter on games."""
MOST_ROWS_DRAWN = 12
WIDEST_ROW_DRAWN = 60
_ROUND_BRACKETS = str.maketrans("[],", "() ")


class Subtree(NamedTuple):
    """One node of the tree, with all that lies below it."""

    below: NumberTree | float
    """The nested payoffs below this node or, at a leaf, the first player's payoff."""
    player: int
    """The player to move here: 0 for MAX, 1 for MIN."""
    children: list[int]
    """The number of the node at the end of each branch."""
    height: int
    """The plies from here to the deepest leaf."""


class TreeRules(Rules[int]):
    """The rules of walking down a given tree.

    A search's scores are integers, but a payoff may be any number. Minimax only ever compares
    payoffs, so each is replaced by the rank of its size, with its sign, as a margin of victory:

        payoff   -40  -0.5   0   3   40   1e12
        margin    -3    -1   0   2    3      4
    """

    most_moves = 0
    has_margins = True
    has_payoffs = True

    def __init__(self, tree: NumberTree) -> None:
        self.nodes: list[Subtree] = []
        """Every node, by its number. Children come before their parent, so the root is last."""
        self._add_node(tree, 0)
        payoffs = [node.below for node in self.nodes if not isinstance(node.below, tuple)]
        self._sizes = sorted({0, *map(abs, payoffs)})
        self._ranks = {size: rank for rank, size in enumerate(self._sizes)}

    def _add_node(self, below: NumberTree | float, player: int) -> int:
        """Add a node and everything below it to `nodes`, and return its number."""
        branches = below if isinstance(below, tuple) else ()
        children = [self._add_node(branch, 1 - player) for branch in branches]
        height = max((self.nodes[child].height + 1 for child in children), default=0)
        self.nodes.append(Subtree(below, player, children, height))
        return len(self.nodes) - 1

    def to_move(self, state: int) -> int:
        return self.nodes[state].player

    def result(self, state: int) -> int:
        node = self.nodes[state]
        if isinstance(node.below, tuple):
            return IN_PLAY
        for_mover = -node.below if node.player else node.below
        rank = self._ranks[abs(for_mover)]
        return by_margin(rank if for_mover > 0 else -rank)

    def margin(self, score: int) -> float:
        rank = margin_of(score)
        return self._sizes[rank] if rank >= 0 else -self._sizes[-rank]

    def write_moves(self, state: int, out: Buffer) -> int:
        out[:] = range(len(self.nodes[state].children))
        return len(out)

    def play(self, state: int, move: int) -> int:
        return self.nodes[state].children[move]

    def key(self, state: int) -> tuple[int, int]:
        return state, 0

    def longest(self, state: int) -> int:
        return self.nodes[state].height

    def bounds(self, state: int, depth: int) -> tuple[int, int]:
        # A heuristic's guess must lie between the bounds, so they are a loss and a win even if
        # every payoff is 0.
        most = by_margin(max(len(self._sizes) - 1, 1))
        return -most, most


@dataclass(frozen=True, kw_only=True)
class TreeGame(Game[int]):
    """A textbook's game tree: MAX and MIN take turns to pick a branch, down to a payoff."""

    name = "tree"
    sides = ("MAX", "MIN")
    marks = ("", "")
    compiled = False
    max_nodes = 5_000_000
    has_board = False

    leaves: NumberTree = option(REQUIRED, f"MAX's payoffs in nested lists, as in {EXAMPLE}")

    def rules_in_words(self) -> str:
        return (
            "The game is played on a tree. MAX and MIN take turns to pick a branch, and MAX goes "
            "first. The game ends at a number, which is the payoff: MAX wants it high, and MIN "
            "wants it low. Each line of the board is a branch, with all that lies below it in "
            "nested brackets. A move is the number of a branch, from 1."
        )

    def make_rules(self) -> TreeRules:
        return TreeRules(self.leaves)

    def start(self) -> int:
        return len(self._nodes) - 1

    def move_text(self, state: int, move: int) -> str:
        return str(move + 1)

    def board(self, state: int) -> tuple[str, ...]:
        """Return a node's subtree as one row of JSON, since a game tree has no real board."""
        return (spell(self._nodes[state].below),)

    def ending(self, state: int) -> str:
        return f"a payoff of {self._nodes[state].below}"

    def why_illegal(self, state: int, move: str) -> str:
        return f"this node's branches go from 1 to {len(self.legal_moves(state))}"

    def draw(self, state: int) -> str:
        """List the branches from this node, one on each line."""
        below = self._nodes[state].below
        if not isinstance(below, tuple):
            return f"payoff {below}"
        rows = [
            _shorten(f"{move}: {spell(branch).translate(_ROUND_BRACKETS)}", WIDEST_ROW_DRAWN)
            for move, branch in enumerate(below[:MOST_ROWS_DRAWN], 1)
        ]
        if len(below) > MOST_ROWS_DRAWN:
            rows.append(f"and so on, to {len(below)}")
        return "\n".join(rows)

    def __str__(self) -> str:
        """Name the game by its tree, cut short if the tree is large."""
        return _shorten(super().__str__(), 2 * WIDEST_ROW_DRAWN)

    @property
    def _nodes(self) -> list[Subtree]:
        return cast(TreeRules, self.rules).nodes


def _shorten(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."
