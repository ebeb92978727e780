"""Monte Carlo tree search: UCT with random playouts, which also backs up proven results.

Each simulation walks down the tree by the UCB1 rule, adds the first position that it has not seen,
plays on at random to the end, and credits the result to every move on the way down.
"""

import contextlib
import math
from array import array
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, cast

from arena.core.bitops import shift_right, word
from arena.core.compiled import MAX_PLY, scratch, zeroed_words
from arena.core.game import Game
from arena.core.position import Position, coded_moves, state_of
from arena.core.rules import Buffer, Rules
from arena.core.scores import DRAW, IN_PLAY
from arena.search.budget import Budget, ExhaustedError
from arena.search.compiling import bind, rules_for_search
from arena.search.repetitions import Repetitions

# A node is a run of words in `MonteCarloTree.nodes`, and is known by the index of its first.
MOVE, VISITS, HALF_POINTS, PROOF, CHILDREN, END_OF_CHILDREN = range(6)
"""The offsets of a node's six fields, in the array of integers that holds the tree.

`MOVE` leads to the node. `HALF_POINTS` are those of the player who made it: 2 for each win and 1
for each draw. `PROOF` is the winner under best play, if known. The node's children lie in the array
from the index `CHILDREN` up to `END_OF_CHILDREN`.
"""
WORDS = 6
ROOT = 0

NOBODY, UNPROVEN = 2, 3
"""What stands in place of a node's winner under best play, when that is not player 0 or 1.

`NOBODY` means a draw, and `UNPROVEN` that the result is not yet known.
"""

LONGEST_PLAYOUT = 1000
"""A playout of more plies than this counts as a draw.

It must not be above `MAX_PLY`, which is the room that a function game keeps for a playout's boards.
"""
PLIES_BETWEEN_CHECKS = 16
"""How often a slow playout looks at the clock. In a user's game, one may outlast a move's time."""
A_FEW = 16
"""How many simulations make one step. A search in Python can change to machine code between two."""
MILLION = 1_000_000
MOST_NODES_COMPILED = 8_000_000
MOST_NODES_INTERPRETED = 1_000_000


@dataclass(frozen=True)
class MonteCarloTree:
    """The nodes of a Monte Carlo search, with all that is needed to add more."""

    rules: Rules
    budget: Budget
    repetitions: Repetitions
    nodes: Buffer
    capacity: int
    """How many integers the tree's nodes may fill. Then it stops growing, but the playouts go on.
    """
    used: Buffer
    random_state: Buffer
    """The state of the random number generator, as an array of one integer."""
    exploration: int
    """UCB1's exploration constant, in millionths, since compiled fields are whole numbers."""


def grow(tree: MonteCarloTree, state: Any) -> int:
    """Grow a Monte Carlo tree by simulations, until the root's result under best play is known.

    Return the player who wins, or `NOBODY`. If the nodes or the time run out first,
    `ExhaustedError` is raised, and the tree keeps what was found.
    """
    reset(tree, ROOT, 0)
    tree.used[0] = WORDS
    expand(tree, state, ROOT)
    while tree.nodes[ROOT + PROOF] == UNPROVEN:
        simulate_a_few(tree, state)
    proof: int = tree.nodes[ROOT + PROOF]
    return proof


def simulate_a_few(tree: MonteCarloTree, state: Any) -> int:
    """Run a few simulations from the root, or until its result is known. Return how many ran."""
    count = 0
    while count < A_FEW and tree.nodes[ROOT + PROOF] == UNPROVEN:
        tree.budget.spend()
        simulate(tree, state, ROOT, 0)
        count += 1
    return count


def simulate(tree: MonteCarloTree, state: Any, node: int, ply: int) -> int:
    """Run one Monte Carlo simulation from `node` down, and return its winner or `NOBODY`.

    It walks down the tree, finishes the game at random, and updates the nodes on its way back.
    """
    rules, nodes = tree.rules, tree.nodes
    if tree.repetitions.is_draw(state, ply):
        nodes[node + PROOF] = NOBODY
    elif nodes[node + VISITS] == 0 and rules.result(state) != IN_PLAY:
        nodes[node + PROOF] = winner_of(rules, state)
    nodes[node + VISITS] += 1
    if nodes[node + PROOF] != UNPROVEN:
        proof: int = nodes[node + PROOF]
        return proof

    if nodes[node + CHILDREN] == 0:
        if nodes[node + VISITS] == 1 or tree.used[0] >= tree.capacity or ply == MAX_PLY - 1:
            return play_out(tree, state)
        expand(tree, state, node)

    mover = rules.to_move(state)
    child = select(tree, node)
    winner = simulate(tree, rules.play(state, nodes[child + MOVE]), child, ply + 1)
    if winner == mover:
        nodes[child + HALF_POINTS] += 2
    elif winner == NOBODY:
        nodes[child + HALF_POINTS] += 1
    if nodes[child + PROOF] != UNPROVEN:
        nodes[node + PROOF] = prove(tree, node, mover)
    return winner


def select(tree: MonteCarloTree, node: int) -> int:
    """Choose the child to visit by UCB1: its mean score, plus a bonus for being little tried."""
    nodes = tree.nodes
    first: int = nodes[node + CHILDREN]
    chosen, highest = first, -1.0
    bonus = tree.exploration / MILLION * math.sqrt(math.log(nodes[node + VISITS]))
    for child in range(first, nodes[node + END_OF_CHILDREN], WORDS):
        visits, proof = nodes[child + VISITS], nodes[child + PROOF]
        if visits == 0:
            return child
        urgency = 0.5 if proof == NOBODY else -1.0
        if proof == UNPROVEN:
            urgency = (0.5 * nodes[child + HALF_POINTS] + bonus * math.sqrt(visits)) / visits
        if urgency > highest:
            chosen, highest = child, urgency
    return chosen


def prove(tree: MonteCarloTree, node: int, mover: int) -> int:
    """Return who wins at `node` with best play, going by the results proven for its children.

    One winning move proves a win. A draw (`NOBODY`) or a loss needs every move to be proven. Return
    `UNPROVEN` if too little is known.
    """
    best = 1 - mover
    for child in range(tree.nodes[node + CHILDREN], tree.nodes[node + END_OF_CHILDREN], WORDS):
        proof = tree.nodes[child + PROOF]
        if proof == mover:
            return mover
        if proof >= NOBODY:
            best = max(best, proof)
    return best


def expand(tree: MonteCarloTree, state: Any, node: int) -> None:
    """Add a node's children, in a random order so that no move is favoured by its place."""
    moves = scratch(tree.rules)
    count = tree.rules.write_moves(state, moves)
    tree.nodes[node + CHILDREN] = tree.used[0]
    for left in range(count, 0, -1):
        pick = random_below(tree.random_state, left)
        reset(tree, tree.used[0], moves[pick])
        moves[pick] = moves[left - 1]
        tree.used[0] += WORDS
    tree.nodes[node + END_OF_CHILDREN] = tree.used[0]


def reset(tree: MonteCarloTree, node: int, move: Any) -> None:
    """Make `node` a new, unvisited node that is reached by `move`."""
    tree.nodes[node + MOVE] = move
    tree.nodes[node + VISITS] = tree.nodes[node + HALF_POINTS] = tree.nodes[node + CHILDREN] = 0
    tree.nodes[node + PROOF] = UNPROVEN


def play_out(tree: MonteCarloTree, state: Any) -> int:
    """Play random moves to the end of the game, and return the winner."""
    rules, moves = tree.rules, scratch(tree.rules)
    for plies in range(1, LONGEST_PLAYOUT + 1):
        if plies % PLIES_BETWEEN_CHECKS == 0:
            tree.budget.check_clock_if_slow()
        count = rules.write_moves(state, moves)
        state = rules.play(state, moves[random_below(tree.random_state, count)])
        if rules.result(state) != IN_PLAY:
            return winner_of(rules, state)
    return NOBODY


def winner_of(rules: Rules, state: Any) -> int:
    """Return the player who has won a finished game, or `NOBODY` for a draw."""
    result, mover = rules.result(state), rules.to_move(state)
    if result == DRAW:
        return NOBODY
    return mover if result > DRAW else 1 - mover


def random_below(random_state: Buffer, count: int) -> int:
    """Draw a number from 0 to `count` - 1, by Knuth's 64-bit linear congruential generator."""
    random_state[0] = word(random_state[0] * 6364136223846793005 + 1442695040888963407)
    return (shift_right(random_state[0], 32) * count) >> 32


@dataclass(frozen=True)
class MoveStatistics:
    """What a Monte Carlo search found out about one move."""

    move: str
    visits: int
    mean_score: float | None
    """The share of points that the move earned for its player, from 0 to 1."""
    proof: int
    """The player who wins after this move with best play, `NOBODY` for a draw, or else `UNPROVEN`.
    """


class MonteCarloSearcher:
    """Monte Carlo tree search, made ready for one game and compiled if it can be."""

    def __init__(
        self, game: Game, exploration: float, compiled: bool = True, is_timed: bool = False
    ) -> None:
        compiled = compiled and game.compiled
        capacity = WORDS * (MOST_NODES_COMPILED if compiled else MOST_NODES_INTERPRETED)
        self.budget = Budget()
        rules = rules_for_search(game, self.budget, compiled)
        room = capacity + WORDS * rules.most_moves
        self._tree = MonteCarloTree(
            rules=rules,
            budget=self.budget,
            repetitions=Repetitions(game, rules, compiled),
            nodes=zeroed_words(room) if compiled else cast(Buffer, defaultdict(int)),
            capacity=capacity,
            used=array("q", [0]),
            random_state=array("q", [0]),
            exploration=round(exploration * MILLION),
        )
        start = rules.as_root(game.usual_start)
        label = f"MCTS for {game}"
        self._grow = bind(
            grow,
            simulate_a_few,
            self._tree,
            start,
            compiled=compiled,
            label=label,
            is_timed=is_timed,
        )

    def search(
        self, position: Position, seed: int, simulations: int | None, deadline: float | None
    ) -> list[MoveStatistics]:
        """Search `position` with a new tree. Return each move's statistics, in a random order."""
        tree, nodes = self._tree, self._tree.nodes
        tree.random_state[0] = seed
        tree.repetitions.begin(position)
        self.budget.reset()
        self.budget.limit(simulations, deadline)
        with contextlib.suppress(ExhaustedError):
            self._grow(tree.rules.as_root(state_of(position)))
        texts = {code: text for text, code in coded_moves(position).items()}
        statistics = []
        for child in range(nodes[ROOT + CHILDREN], nodes[ROOT + END_OF_CHILDREN], WORDS):
            move, visits = texts[nodes[child + MOVE]], nodes[child + VISITS]
            mean_score = nodes[child + HALF_POINTS] / 2 / visits if visits else None
            statistics.append(MoveStatistics(move, visits, mean_score, nodes[child + PROOF]))
        return statistics
