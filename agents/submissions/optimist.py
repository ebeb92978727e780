"""A minimax with a common bug: it takes the best case on the opponent's turns too."""

from functools import cache


@cache
def value(position, me):
    if position.outcome:
        winner = position.outcome.winner
        return 0 if winner is None else 1 if winner == me else -1
    return max(value(position.play(move), me) for move in position.legal_moves())


def choose(position, context):
    return max(position.legal_moves(), key=lambda move: value(position.play(move), position.player))
