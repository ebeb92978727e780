"""Minimax as the books print it. Start reading here.

MAX wants the highest value and MIN the lowest, and every value is from MAX's side. `max_player`
says who MAX is, 0 or 1. `evaluate` values a position where the search stops: by who won if the
game is over, and otherwise by a heuristic's estimate.

`negamax.py` finds the same values far faster, and the tests hold it to these.
"""

from collections.abc import Callable
from math import inf

from arena.core.position import Position

Evaluate = Callable[[Position], float]


def minimax(position: Position, max_player: int) -> int:
    """1 if MAX wins when both sides play their best, -1 if MIN does, and 0 for a draw."""
    if position.outcome:
        return {max_player: 1, None: 0, 1 - max_player: -1}[position.outcome.winner]
    values = [minimax(position.play(move), max_player) for move in position.legal_moves()]
    return max(values) if position.player == max_player else min(values)


def depth_limited_minimax(
    position: Position, max_player: int, depth: int, evaluate: Evaluate
) -> float:
    """Return the minimax value, looking only `depth` plies ahead. That limit is the horizon."""
    if position.outcome or depth == 0:
        return evaluate(position)
    values = [
        depth_limited_minimax(position.play(move), max_player, depth - 1, evaluate)
        for move in position.legal_moves()
    ]
    return max(values) if position.player == max_player else min(values)


def alpha_beta(
    position: Position,
    max_player: int,
    depth: int,
    evaluate: Evaluate,
    alpha: float = -inf,
    beta: float = inf,
) -> float:
    """Return the same value as `depth_limited_minimax`, skipping the moves that cannot change it.

    Higher up the tree, MAX already has a way to get `alpha`, and MIN a way to get `beta`.
    """
    if position.outcome or depth == 0:
        return evaluate(position)
    is_max = position.player == max_player
    best = -inf if is_max else inf
    for move in position.legal_moves():
        value = alpha_beta(position.play(move), max_player, depth - 1, evaluate, alpha, beta)
        if is_max:
            best, alpha = max(best, value), max(alpha, value)
        else:
            best, beta = min(best, value), min(beta, value)
        if alpha >= beta:
            break  # The other player will never let the game come here.
    return best
