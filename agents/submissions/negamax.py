"""A correct full minimax."""

from functools import cache


@cache
def value(position):
    """+1, 0 or -1, for the player to move."""
    if position.outcome:
        winner = position.outcome.winner
        return 0 if winner is None else 1 if winner == position.player else -1
    return max(-value(position.play(move)) for move in position.legal_moves())


def choose(position, context):
    return min(position.legal_moves(), key=lambda move: value(position.play(move)))
