"""What textbook alpha-beta does on a position, told one step at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from math import inf, isfinite
from typing import Literal

from arena.analysis.search_tree import TreeNode, max_player_at, trace_search, value_label
from arena.core.errors import InputError
from arena.core.messages import listed
from arena.core.position import Position, game_of, result_of, state_of
from arena.core.scores import is_decisive, plies_later
from arena.search import textbook

MOST_NODES = 5_000
MOST_DEPTH = 64
MOST_COUNTED = 10_000
"""The most positions to generate when counting the nodes that minimax visits without pruning."""
SMALL_TREE = 130
"""In a tree of at most this many nodes, the branches that are cut are shown too."""

StepKind = Literal["visit", "leaf", "back up", "cut", "done"]


@dataclass(frozen=True)
class SearchStep:
    """One thing that alpha-beta does. Its values are for MAX, as text such as "3" or "−∞"."""

    kind: StepKind
    node: int
    """Where the step happens, as an index into `SearchSteps.nodes`."""
    alpha: str
    beta: str
    best: str | None
    """The best value found so far at this step's node, as it stands after the step."""
    words: str
    source: int | None = None
    """The child that gave this step's node its best value, as an index into `SearchSteps.nodes`."""
    bound: str | None = None
    """What the moves tried so far show about the node's value, such as "≥3", if anything."""


@dataclass(frozen=True)
class SearchSteps:
    """The tree of one alpha-beta search, and the steps that walk through it."""

    depth: int
    heuristic: str
    max_player: int
    nodes: list[TreeNode]
    """The nodes, in the order in which the search visits them."""
    steps: list[SearchStep]
    unpruned: int | None
    """How many nodes minimax visits without pruning, or None if they take too long to count."""
    is_whole: bool
    """Whether the tree is small enough that the pruned branches are included too, to be drawn."""


class TooManyNodesError(InputError):
    """The search is too large to step through."""


def record_steps(root: Position, depth: int, heuristic: str) -> SearchSteps:
    """Run alpha-beta from `root` with one of the game's heuristics, and return its every step.

    Raises `TooManyNodesError` for a search of more than `MOST_NODES`.
    """
    tree = _search(root, depth, heuristic)
    if tree is None:
        fits = next(less for less in count() if not _search(root, less + 1, heuristic))
        remedy = f"The largest depth that fits is {fits}." if fits else "Start later in the game."
        if game_of(root).rules.has_payoffs:
            remedy += " To reach all of the payoffs, type a smaller tree."
        raise TooManyNodesError(
            f"At depth {depth}, alpha-beta visits more than {MOST_NODES:,} nodes here, "
            f"which is the limit for stepping through. {remedy}"
        )
    unpruned = _count_unpruned(root, depth)
    is_small = unpruned is not None and unpruned <= SMALL_TREE
    narrator, nodes = _Narrator(tree, heuristic), tree.walk()
    for node in nodes:
        node.label = node.bound_sign + narrator.label(node.value)
        if is_small:
            node.unvisited = [narrator.unvisited(node, move, depth) for move in node.cut]
    steps = [*narrator.steps(tree), narrator.last_step()]
    return SearchSteps(depth, heuristic, max_player_at(root), nodes, steps, unpruned, is_small)


def _search(root: Position, depth: int, heuristic: str) -> TreeNode | None:
    """Return the tree that alpha-beta visits, or None if it has more than `MOST_NODES` nodes."""
    guess, max_player, visits = game_of(root).heuristic(heuristic), max_player_at(root), count(1)

    def evaluate(node: TreeNode) -> int:
        if node.position.outcome:
            return _final_score(node)
        return guess.score(state_of(node.position), max_player)

    def count_visit(node: TreeNode) -> bool:
        if next(visits) > MOST_NODES:
            raise TooManyNodesError
        return False

    try:
        return trace_search(textbook.alpha_beta, root, depth, evaluate, stops_at=count_visit)
    except TooManyNodesError:
        return None


def _final_score(finished: TreeNode) -> int:
    score = plies_later(result_of(finished.position), finished.ply)
    return score if finished.is_max else -score


def _count_unpruned(root: Position, depth: int) -> int | None:
    """Count minimax's nodes level by level, or return None if that takes too long.

    A position that several lines reach is expanded once, and counted once for each line.
    """
    can_repeat = game_of(root).can_repeat  # Then the way to a position can change what follows.
    level, nodes, made = [(root, 1)], 1, 0
    for plies_left in reversed(range(depth)):
        below: dict[object, tuple[Position, int]] = {}
        for position, lines in level:
            moves = position.legal_moves()
            nodes += lines * len(moves)
            for move in moves if plies_left else ():
                made += 1
                if made > MOST_COUNTED:
                    return None
                after = position.play(move)
                key = made if can_repeat else after
                other_lines = below[key][1] if key in below else 0
                below[key] = after, lines + other_lines
        level = list(below.values())
    return nodes


class _Narrator:
    """Turns the tree of an alpha-beta search into steps, each with a sentence that explains it."""

    def __init__(self, tree: TreeNode, heuristic: str) -> None:
        self._tree = tree
        self._numbers = {node: number for number, node in enumerate(tree.walk())}
        self._game = game_of(tree.position)
        self._heuristic = self._game.heuristic(heuristic)

    def label(self, value: float) -> str:
        def guess_label(score: int) -> str:
            return f"{self._heuristic.unscaled(score):.10g}"

        return value_label(value, self._game.rules, guess_label)

    def unvisited(self, parent: TreeNode, move: str, depth: int) -> TreeNode:
        """Return the subtree that alpha-beta skipped by pruning `move`, so that it can be drawn.

        Only the nodes at which the game is over are labelled with a value.
        """
        position = parent.position.play(move)
        is_max = position.player == max_player_at(self._tree.position)
        node = TreeNode(position, parent, parent.ply + 1, is_max)
        if position.outcome:
            node.label = self.label(_final_score(node))
        elif node.ply < depth:
            node.children = [self.unvisited(node, each, depth) for each in position.legal_moves()]
        return node

    def steps(self, node: TreeNode) -> Iterator[SearchStep]:
        """Yield the steps that the search takes at `node` and below it."""
        if not node.children:
            yield self._step("leaf", node, node, self._leaf(node))
            return
        yield self._step("visit", node, None, self._arrival(node))
        best = None
        sure_of = -inf if node.is_max else inf
        for child in node.children:
            yield from self.steps(child)
            before, best = best, _better(node, best, child)
            step = self._step("back up", node, best, self._backing_up(node, child, before, best))
            # A move that gives "at most 2" does not make MAX sure of 2, or of anything.
            least, most = child.value_range
            sure_of = max(sure_of, least) if node.is_max else min(sure_of, most)
            bound = ("≥" if node.is_max else "≤") + self.label(sure_of)
            yield replace(step, bound=bound if isfinite(sure_of) else None)
        if node.cut:
            yield self._step("cut", node, best, self._cut(node))

    def last_step(self) -> SearchStep:
        root = self._tree
        best = next(child for child in root.children if child.value == root.value)
        words = f"Done. The value is {self.label(root.value)}, by move {best.move}."
        horizon = [node for node in root.walk() if not (node.children or node.position.outcome)]
        is_proved = is_decisive(int(root.value)) and not self._game.rules.has_margins
        if horizon and not is_proved:
            words += f" It rests on the heuristic's guesses at depth {horizon[0].ply}."
        return self._step("done", root, best, words)

    def _step(
        self, kind: StepKind, node: TreeNode, best: TreeNode | None, words: str
    ) -> SearchStep:
        """Return one step of the search at `node`, with its alpha, beta and best value so far.

        `best` is the node's best child so far, or at a leaf the node itself. `words` explain the
        step.
        """
        source = best if best is not node else None
        window = node.window_with(source.value) if source else node.window
        alpha, beta = map(self.label, window)
        value = self.label(best.value) if best else None
        number = self._numbers[source] if source else None
        return SearchStep(kind, self._numbers[node], alpha, beta, value, words, number)

    def _arrival(self, node: TreeNode) -> str:
        alpha, beta = map(self.label, node.window)
        if not node.parent:
            return f"Start at the root, where {_role(node)} moves. α is {alpha} and β is {beta}."
        return (
            f"{_role(node.parent)} tries {node.move}. Now {_role(node)} moves, "
            f"with α = {alpha} and β = {beta} handed down."
        )

    def _leaf(self, node: TreeNode) -> str:
        how = "This is the horizon, and the heuristic guesses"
        if node.position.outcome:
            how = (
                "This leaf pays" if self._game.rules.has_payoffs else "The game is over, and worth"
            )
        return f"{_role(node.parent or node)} tries {node.move}. {how} {self.label(node.value)}."

    def _backing_up(
        self, node: TreeNode, child: TreeNode, before: TreeNode | None, best: TreeNode
    ) -> str:
        words = f"Move {child.move} gives {self._worth(child)}"
        if best is not child:
            if best.bound_sign:
                return f"{words}, so {_role(node)} keeps move {best.move}."
            return f"{words}, so {_role(node)} keeps {self.label(best.value)}."
        words += f", {_role(node)}'s best here so far."
        was = node.window_with(before.value) if before else node.window
        now = node.window_with(child.value)
        if now != was:
            words += f" {'α rises' if node.is_max else 'β falls'} to {self.label(child.value)}."
        if now.alpha >= now.beta and not node.cut:
            words += " Now α ≥ β, but no move is left to cut."
        return words

    def _worth(self, node: TreeNode) -> str:
        """Put a node's value into words, which say so if a cut has left it only a bound."""
        return {"≥": "at least ", "≤": "at most ", "": ""}[node.bound_sign] + self.label(node.value)

    def _cut(self, node: TreeNode) -> str:
        alpha, beta = map(self.label, node.window_with(node.value))
        if node.is_max:
            why = f"MAX can get at least {alpha} here, but higher up MIN can hold it to {beta}"
        else:
            why = f"MIN can hold MAX to {beta} here, but higher up MAX is sure of {alpha}"
        cut = listed(node.cut, most=6)
        moves = f"moves {cut} are" if len(node.cut) > 1 else f"move {cut} is"
        other = "MIN" if node.is_max else "MAX"
        return (
            f"Cut, as α = {alpha} ≥ β = {beta}. {why}. "
            f"So {other} has no reason to come here, and {moves} never tried."
        )


def _role(node: TreeNode) -> str:
    return "MAX" if node.is_max else "MIN"


def _better(node: TreeNode, best: TreeNode | None, child: TreeNode) -> TreeNode:
    """Return whichever of `best` and `child` the player at `node` prefers. A tie keeps `best`."""
    if best is None:
        return child
    is_better = child.value > best.value if node.is_max else child.value < best.value
    return child if is_better else best
