"""A search tree as a textbook draws it, with no move ordering and no transposition table.

`trace_search` runs a search of `textbook.py`, and records each of its calls as a `TreeNode`.
`analyze --tree` draws such a tree whole, and `search_steps` walks through one step by step.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, cached_property
from math import inf
from types import FunctionType
from typing import NamedTuple

from arena.core.decision import Scorer
from arena.core.display import Picture
from arena.core.position import Position, game_of
from arena.core.rules import UNLIMITED, Rules
from arena.core.scores import DRAW, is_decisive, plies_later, plies_of
from arena.search import textbook

MOST_BOARDS = 60
"""The most nodes to draw of a search tree. The lower parts of a larger tree are hidden.

The root's children are always shown, however many there are.
"""


class Leaf(Enum):
    """Why a node of a drawn tree has no children."""

    FINISHED = "game over"
    HORIZON = "horizon"
    FOLDED = "folded"


class Window(NamedTuple):
    """Alpha-beta's bounds: the score that MAX is already sure of, and the one that MIN is."""

    alpha: float = -inf
    beta: float = inf


@dataclass(eq=False)
class TreeNode(Picture):
    """One call of a search: what it was given, the calls that it made, and what it returned.

    Values are for MAX. The fields from `label` on are filled in afterwards, for drawing.
    """

    position: Position
    parent: "TreeNode | None" = field(repr=False)
    ply: int
    """How many plies the node lies below the root."""
    is_max: bool
    """Whether MAX is to move here."""
    window: Window = field(default_factory=Window)
    """Alpha and beta as they were when the search entered this node."""
    value: float = 0
    children: list["TreeNode"] = field(default_factory=list)

    label: str = ""
    """The value as text, after ≤ or ≥ if it is only a bound."""
    chosen: bool = False
    """Whether the node lies on the principal variation: the line of play that the agent expects."""
    leaf: Leaf | None = None
    alpha: tuple[str, ...] = ()
    """Alpha as text, when the search entered this node and, if it changed, when the search left.

    It is empty at a leaf, and in a search without pruning.
    """
    beta: tuple[str, ...] = ()
    """Beta as text, when the search entered this node and, if it changed, when the search left.

    It is empty at a leaf, and in a search without pruning.
    """
    unvisited: list["TreeNode"] = field(default_factory=list)
    """The subtrees that alpha-beta pruned here, if the tree is small enough to show them too."""

    @property
    def move(self) -> str | None:
        """The move that leads here, or None at the root."""
        return self.position.history[-1] if self.parent else None

    @property
    def cut(self) -> list[str]:
        """The moves that alpha-beta left untried here."""
        return self.position.legal_moves()[len(self.children) :] if self.children else []

    @property
    def bound_sign(self) -> str:
        """≥ or ≤ if pruning left the node's value only a bound, or else an empty string."""
        least, most = self.value_range
        if least == most:
            return ""
        return "≥" if self.value == least else "≤"

    def window_with(self, value: float) -> Window:
        """Return alpha and beta as they stand once `value` is the best that was found here."""
        alpha, beta = self.window
        return Window(max(alpha, value), beta) if self.is_max else Window(alpha, min(beta, value))

    def walk(self) -> list["TreeNode"]:
        """Return this node and all below it, in the order in which the search visited them."""
        return [self, *(node for child in self.children for node in child.walk())]

    @cached_property
    def value_range(self) -> tuple[float, float]:
        """The least and the most that the node can be worth, given only what was seen below it."""
        if not self.children:
            return self.value, self.value
        ranges = [child.value_range for child in self.children]
        if self.cut:
            ranges.append((-inf, inf))
        best = max if self.is_max else min
        return best(least for least, _ in ranges), best(most for _, most in ranges)


def max_player_at(root: Position) -> int:
    """Return which player is MAX in a search from `root`. That is usually the player to move.

    In a game whose leaves pay out numbers, such as a textbook's tree, it is always the first
    player.
    """
    return 0 if game_of(root).rules.has_payoffs else root.player


def trace_search(
    search: Callable[..., float],
    root: Position,
    depth: int,
    evaluate: Callable[[TreeNode], float],
    stops_at: Callable[[TreeNode], bool],
) -> TreeNode:
    """Run one of the search functions of `textbook.py`, and return the tree of its recursive calls.

    The search goes no deeper than a node for which `stops_at` is true. `evaluate` scores each leaf.

    The search function calls itself by its name. What runs here is a copy with the same code, in
    which that name means a wrapper that records the call. So every call is seen, with no line of
    the search changed.
    """
    stack: list[TreeNode] = []
    roots: list[TreeNode] = []

    def traced(position: Position, player: int, depth: int, _: object, *window: float) -> float:
        parent = stack[-1] if stack else None
        node = TreeNode(position, parent, len(stack), position.player == player, Window(*window))
        (parent.children if parent else roots).append(node)
        stack.append(node)
        plies_left = 0 if stops_at(node) else depth
        node.value = copy(position, player, plies_left, lambda _: evaluate(node), *window)
        return stack.pop().value

    names = {**search.__globals__, search.__name__: traced}
    copy = FunctionType(search.__code__, names, argdefs=search.__defaults__)
    traced(root, max_player_at(root), depth, None)
    return roots[0]


def value_label(value: float, rules: Rules, guess_label: Callable[[int], str]) -> str:
    """Return a search's value as text, such as "3", "−∞" or "win at 5".

    Plies are counted from the root, so a value reads the same at every level of the tree.
    """
    if abs(value) == inf:
        return "+∞" if value > 0 else "−∞"
    score = int(value)
    if not is_decisive(score):
        return "0" if score == DRAW else guess_label(score).replace("-", "−")
    if rules.has_payoffs:
        return str(rules.margin(score)).replace("-", "−")
    result = "win" if score > 0 else "loss"
    if rules.has_margins:
        return f"{result} by {abs(rules.margin(score))}"
    return f"{result} at {plies_of(score)}"


def folded_tree(scorer: Scorer, root: Position, depth: int) -> TreeNode:
    """Return the top of an agent's search tree, with enough hidden to fit in `MOST_BOARDS` nodes.

    It has as many whole levels as fit, and then as much more as fits of the line of play that the
    agent expects.
    """
    builder = _TreeBuilder(scorer, root, depth)
    levels = line_plies = 1
    tree = builder.build(levels, line_plies)
    for more_levels in (1, 0):
        while True:
            larger = builder.build(levels + more_levels, line_plies + 1)
            if not len(tree.walk()) < len(larger.walk()) <= MOST_BOARDS:
                break
            tree, levels, line_plies = larger, levels + more_levels, line_plies + 1
    return tree


class _TreeBuilder:
    """Builds the top of a search tree, to be drawn.

    Where a node's subtree is hidden, the node gets its value from the agent's own search.
    """

    def __init__(self, scorer: Scorer, root: Position, depth: int) -> None:
        self._scorer, self._root, self._depth = scorer, root, depth
        self._rules = game_of(root).rules
        self._line = tuple(scorer.line(root, depth))
        self._score = cache(scorer.score)

    def build(self, levels: int, line_plies: int) -> TreeNode:
        """Return the top of the search tree, down to `levels` plies below the root.

        The line of play that the agent expects is followed further, to `line_plies` plies.
        """

        def is_folded(node: TreeNode) -> bool:
            return node.ply >= (line_plies if self._is_chosen(node) else levels)

        search = textbook.alpha_beta if self._scorer.pruning else textbook.depth_limited_minimax
        tree = trace_search(search, self._root, self._depth, self._evaluate, is_folded)
        for node in reversed(tree.walk()):  # A node's label depends on the leaves below it.
            self._fill_in(node)
        return tree

    def _is_chosen(self, node: TreeNode) -> bool:
        return node.position.history[len(self._root.history) :] == self._line[: node.ply]

    def _plies_left(self, node: TreeNode) -> int:
        return UNLIMITED if self._depth == UNLIMITED else self._depth - node.ply

    def _evaluate(self, node: TreeNode) -> int:
        for_mover = self._score(node.position, self._plies_left(node), self._root.player)
        score = plies_later(for_mover, node.ply)
        return score if node.is_max else -score

    def _fill_in(self, node: TreeNode) -> None:
        node.chosen = self._is_chosen(node)
        if node.position.outcome:
            node.leaf = Leaf.FINISHED
        elif not node.children:
            node.leaf = Leaf.FOLDED if self._plies_left(node) else Leaf.HORIZON
        elif self._scorer.pruning:
            on_leaving = node.window_with(node.value)
            node.alpha = self._change(node.window.alpha, on_leaving.alpha)
            node.beta = self._change(node.window.beta, on_leaving.beta)
        node.label = node.bound_sign + self._node_label(node)

    def _change(self, before: float, after: float) -> tuple[str, ...]:
        return tuple(map(self._value_label, [before] if before == after else [before, after]))

    def _value_label(self, value: float) -> str:
        def guess_label(score: int) -> str:
            return f"h{self._scorer.display_score(score):+.4g}"

        return value_label(value, self._rules, guess_label)

    def _node_label(self, node: TreeNode) -> str:
        """Return a node's value as text, such as "+1 in 3" for a win three plies after it."""
        score = int(node.value)
        if score == DRAW:
            is_unfinished = any(each.leaf in (Leaf.HORIZON, Leaf.FOLDED) for each in node.walk())
            return "h0" if is_unfinished and self._depth != UNLIMITED else "0"
        if self._rules.has_payoffs or not is_decisive(score):
            return self._value_label(score)
        result, plies = "+1" if score > 0 else "−1", (plies_of(score) or node.ply) - node.ply
        return f"{result} in {plies}" if plies else result
