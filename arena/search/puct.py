"""PUCT, the tree search of AlphaZero, in which a network takes the place of random playouts.

Each simulation walks down the tree to a position that it has not seen. The network gives that
position a value, and each of its moves a prior probability. The value is then credited to every
move on the way down. At each step the walk takes the move with the highest

    Q + c * P * sqrt(N) / (1 + n)

where Q is the move's mean value so far, or 0 if it is untried, P is its prior, n counts its visits,
and N counts those of the position that it is played from.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from time import perf_counter
from typing import NamedTuple

from arena.core.position import Position, coded_moves, mover_of

Evaluation = tuple[list[float], float]
"""The priors of a position's legal moves, which sum to 1, and its value for the player to move."""
Evaluate = Callable[[list[Position]], list[Evaluation]]

MOST_SIMULATIONS = 100_000
"""The longest search. Each simulation keeps a position, which in Go takes several kilobytes."""


class Node:
    """A position in the tree, with the statistics of the move that leads to it."""

    __slots__ = (
        "children",
        "move",
        "mover",
        "position",
        "prior",
        "priors",
        "total",
        "untried",
        "visits",
    )

    def __init__(self, position: Position, move: str, mover: int, prior: float) -> None:
        self.position = position
        self.move = move
        self.mover = mover
        """The player who made `move`. Players need not alternate, as in Kalah."""
        self.prior = prior
        self.visits = 0
        self.total = 0.0
        """The sum of the values that the visits found, from the view of `mover`."""
        self.priors: list[float] | None = None
        """The priors of the position's own moves, or None unless it has been evaluated."""
        self.children: list[Node] = []
        self.untried: list[tuple[float, float, str]] = []
        """The moves that have no child yet, as (prior, tie-break, move), with the best last."""


class MoveStatistics(NamedTuple):
    """What a PUCT search found out about one move."""

    move: str
    prior: float
    visits: int
    value: float | None
    """The move's mean value for its player, from -1 to 1, or None if it was never tried."""


@dataclass(frozen=True)
class PuctSearch:
    """A PUCT search with its settings. It keeps nothing from one position to the next."""

    evaluate: Evaluate
    c_puct: float
    batch_size: int
    """The most positions that `evaluate` is given at once."""
    random: Random
    """Breaks ties between equal priors, so that no move is favoured by its place."""

    def search(
        self, position: Position, simulations: int, deadline: float | None
    ) -> list[MoveStatistics]:
        """Run `simulations`, or stop at the `deadline`. Return the moves, with the best first.

        The best move is the most visited. Ties go to the higher value, then to the higher prior.
        """
        root = Node(position, "", position.player, 1.0)
        self._evaluate_leaves([[root]])
        self._list_moves(root)
        while (left := simulations - (root.visits - 1)) > 0:
            if deadline is not None and perf_counter() >= deadline:
                break
            if paths := self._gather(root, min(left, self.batch_size)):
                self._evaluate_leaves(paths)
        tried = sorted(root.children, key=lambda n: (n.visits, n.total, n.prior), reverse=True)
        return [
            *(MoveStatistics(n.move, n.prior, n.visits, n.total / n.visits) for n in tried),
            *(MoveStatistics(move, prior, 0, None) for prior, _, move in reversed(root.untried)),
        ]

    def _gather(self, root: Node, count: int) -> list[list[Node]]:
        """Begin up to `count` simulations, and return the paths whose leaves need evaluating.

        While a path waits, its moves count as lost, which steers the next simulation elsewhere.
        This is known as a virtual loss.
        """
        paths: list[list[Node]] = []
        for _ in range(count):
            node, path = root, [root]
            while node.priors is not None:
                node = self._select(node)
                path.append(node)
            if mover_of(node.position) is None:
                _back_up(path, _first_players_result(node.position))
            elif node.visits:
                break  # This leaf is already waiting, so the search must hear its value first.
            else:
                paths.append(path)
                if count > 1:
                    _add_virtual_losses(path, 1)
        if count > 1:
            for path in paths:
                _add_virtual_losses(path, -1)
        return paths

    def _select(self, node: Node) -> Node:
        """Return the child with the highest PUCT score, adding it to the tree if it is new."""
        if not (node.children or node.untried):
            self._list_moves(node)
        scale = self.c_puct * math.sqrt(node.visits)
        # Of the untried moves, only the one with the highest prior can have the highest score.
        chosen, highest = None, scale * node.untried[-1][0] if node.untried else -math.inf
        for child in node.children:
            score = child.total / child.visits + scale * child.prior / (1 + child.visits)
            if score > highest:
                chosen, highest = child, score
        if chosen is None:
            prior, _, move = node.untried.pop()
            chosen = Node(node.position.play(move), move, node.position.player, prior)
            node.children.append(chosen)
        return chosen

    def _list_moves(self, node: Node) -> None:
        """Put a node's moves in order. Most leaves are never visited again, and are spared this."""
        tie_breaks = iter(self.random.random, None)
        moves = coded_moves(node.position)
        node.untried = sorted(zip(node.priors or (), tie_breaks, moves, strict=False))

    def _evaluate_leaves(self, paths: list[list[Node]]) -> None:
        """Ask the network about the end of each path, and credit its value along the path."""
        evaluations = self.evaluate([path[-1].position for path in paths])
        for path, (priors, value) in zip(paths, evaluations, strict=True):
            leaf = path[-1]
            leaf.priors = priors
            _back_up(path, -value if leaf.position.player else value)


def _back_up(path: Sequence[Node], first_players_value: float) -> None:
    """Count a visit to each node of a path, with the value as its own mover sees it."""
    for node in path:
        node.visits += 1
        node.total += -first_players_value if node.mover else first_players_value


def _add_virtual_losses(path: Sequence[Node], count: int) -> None:
    for node in path:
        node.visits += count
        node.total -= count


def _first_players_result(position: Position) -> float:
    """Return 1 if the first player has won a finished game, -1 if the second has, or else 0."""
    assert position.outcome
    return {0: 1.0, 1: -1.0, None: 0.0}[position.outcome.winner]
