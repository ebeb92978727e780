"""PUCT, the tree search of AlphaZero, in which a network takes the place of random playouts.

Each simulation walks down the tree to a position that it has not seen. The network gives that
position a value, and each of its moves a prior probability. The value is then credited to every
move on the way down. At each step the walk takes the move with the highest

    Q + c * P * sqrt(N) / (1 + n)

where Q is the move's mean value so far, or 0 if it is untried, P is its prior, n counts its visits,
and N counts those of the position that it is played from.
"""

import contextlib
import gc
import math
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from random import Random
from time import perf_counter
from typing import NamedTuple, Protocol

from arena.core.position import Position, coded_moves, mover_of

MOST_SIMULATIONS = 100_000
"""The longest search. Each simulation keeps a position, which in Go takes several kilobytes."""
VISITS_PER_WAITING_LEAF = 4
"""A batch has at most one position for every so many simulations that are already done.

Virtual losses would swamp a small tree, and send a simulation to each move whatever its prior.
"""
OBJECTS_BETWEEN_COLLECTIONS = 20_000

Evaluation = tuple[list[float], float]
"""The priors of a position's legal moves, on any scale, and its value for the player to move.

The search keeps the list, and changes it.
"""


class Network(Protocol):
    """Whatever evaluates positions for the search."""

    def evaluate(self, position: Position) -> Evaluation:
        """Evaluate one unfinished position."""

    def evaluate_batch(self, positions: list[Position]) -> list[Evaluation]:
        """Evaluate several unfinished positions at once."""


class Node:
    """A position in the tree, with the statistics of the move that leads to it."""

    __slots__ = (
        "best_prior",
        "children",
        "mean",
        "move",
        "position",
        "prior",
        "prior_sum",
        "sign",
        "total",
        "untried_moves",
        "untried_priors",
        "visits",
        "weight",
    )

    mean: float
    """Q in the formula. It is kept, as is `weight`, because it is read far more than it changes."""
    weight: float
    """P / (1 + n) in the formula."""

    def __init__(self, position: Position, move: str, mover: int, prior: float) -> None:
        self.position = position
        self.move = move
        self.sign = -1.0 if mover else 1.0
        """Turns a value for the first player into one for the player who made `move`.

        Players need not take turns, as in Kalah, so the depth of a node does not tell.
        """
        self.prior = prior
        self.visits = 0
        self.total = 0.0
        """The sum of the values that the visits found, for the player who made `move`."""
        self.untried_priors: list[float] | None = None
        """The network's priors for the moves that have no child yet. None until it is asked."""
        self.children: list[Node] | None = None
        """None until a simulation passes through this node, as most never do."""

    def expand(self) -> list["Node"]:
        """Get an evaluated node ready to have children, and return the empty list of them."""
        assert self.untried_priors
        self.untried_moves = [*coded_moves(self.position)]
        self.prior_sum = math.fsum(self.untried_priors)
        self.best_prior = max(self.untried_priors)
        """The highest of `untried_priors`, or 0 once all the moves are tried."""
        self.children = []
        return self.children

    def try_next_move(self, chance: float) -> "Node":
        """Return a new child for the untried move with the highest prior.

        `chance`, from 0 to 1, says where to start looking, so that no move wins every tie.
        """
        priors, best, position = self.untried_priors, self.best_prior, self.position
        assert priors
        index = int(chance * len(priors))
        while priors[index] != best:
            index -= 1  # Below 0, this goes round to the end of the list.
        del priors[index]
        move = self.untried_moves.pop(index)
        self.best_prior = max(priors) if priors else 0.0
        return Node(position.play(move), move, position.player, best / self.prior_sum)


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

    network: Network
    c_puct: float
    batch_size: int
    """The most positions that the network is given at once."""
    random: Random
    """Breaks ties between equal priors, so that no move is favoured by its place."""

    def search(
        self, position: Position, simulations: int, deadline: float | None
    ) -> list[MoveStatistics]:
        """Run `simulations`, or stop at the `deadline`. Return the moves, with the best first.

        The best move is the most visited. Ties go to the higher value, then to the higher prior.
        """
        with _collecting_garbage_rarely():
            return self._search(Node(position, "", position.player, 1.0), simulations, deadline)

    def _search(self, root: Node, simulations: int, deadline: float | None) -> list[MoveStatistics]:
        self._simulate(root)  # This only evaluates the root, and does not count.
        self._simulate(root)  # There is always one simulation, however short the time.
        while root.visits <= simulations and (deadline is None or perf_counter() < deadline):
            if self.batch_size == 1:
                self._simulate(root)
            else:
                left = simulations + 1 - root.visits
                room = max(1, root.visits // VISITS_PER_WAITING_LEAF)
                self._simulate_batch(root, min(self.batch_size, room, left))
        tried = sorted(root.children or (), key=attrgetter("visits", "mean", "prior"), reverse=True)
        untried = zip(root.untried_moves, root.untried_priors or (), strict=True)
        return [
            *(MoveStatistics(each.move, each.prior, each.visits, each.mean) for each in tried),
            *(MoveStatistics(move, prior / root.prior_sum, 0, None) for move, prior in untried),
        ]

    def _simulate(self, root: Node) -> None:
        """Run one simulation: walk down to a leaf, find its value, and credit that to the path."""
        path = self._descend(root)
        leaf = path[-1]
        mover = mover_of(leaf.position)
        if mover is None:
            _back_up(path, _result(leaf.position))
        else:
            leaf.untried_priors, value = self.network.evaluate(leaf.position)
            _back_up(path, -value if mover else value)

    def _simulate_batch(self, root: Node, count: int) -> None:
        """Run up to `count` simulations, whose leaves the network evaluates in one call.

        While a path waits, its moves count as lost, which steers the next simulation elsewhere.
        This is known as a virtual loss.
        """
        waiting: list[list[Node]] = []
        for _ in range(count):
            path = self._descend(root)
            leaf = path[-1]
            if leaf.position.outcome:
                _back_up(path, _result(leaf.position))
            elif leaf.visits:
                break  # This leaf is already waiting, so the search must hear its value first.
            else:
                waiting.append(path)
                for node in path:
                    _back_up([node], -node.sign)
        if not waiting:
            return
        evaluations = self.network.evaluate_batch([path[-1].position for path in waiting])
        for path, (priors, value) in zip(waiting, evaluations, strict=True):
            for node in path:  # Take back the virtual loss.
                node.visits -= 1
                node.total += 1
            path[-1].untried_priors = priors
            _back_up(path, -value if path[-1].position.player else value)

    def _descend(self, node: Node) -> list[Node]:
        """Follow the highest PUCT scores to a finished or unevaluated position. Return the path."""
        path = [node]
        while node.untried_priors is not None:
            children = node.children or node.expand()
            scale = self.c_puct * math.sqrt(node.visits)
            # Of the untried moves, only the one with the highest prior can have the highest score.
            chosen = None
            highest = scale * node.best_prior / node.prior_sum if node.untried_priors else -math.inf
            for child in children:
                score = child.mean + scale * child.weight
                if score > highest:
                    chosen, highest = child, score
            if chosen is None:
                chosen = node.try_next_move(self.random.random())
                children.append(chosen)
            path.append(chosen)
            node = chosen
        return path


def _back_up(path: list[Node], first_players_value: float) -> None:
    """Count a visit to each node of a path, with the value as its own mover sees it."""
    for node in path:
        node.visits += 1
        node.total += node.sign * first_players_value
        node.mean = node.total / node.visits
        node.weight = node.prior / (1 + node.visits)


def _result(position: Position) -> float:
    """Return 1 if the first player has won a finished game, -1 if the second has, or else 0."""
    assert position.outcome
    return {0: 1.0, 1: -1.0, None: 0.0}[position.outcome.winner]


@contextlib.contextmanager
def _collecting_garbage_rarely() -> Iterator[None]:
    """Keep Python from scanning a growing tree again and again, which takes a fifth of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
