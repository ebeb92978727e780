"""Wins if it can, blocks if it must, and otherwise likes the centre and the corners."""

FAVOURITES = ["b2", "a1", "c1", "a3", "c3"]


def wins(position, move):
    outcome = position.play(move).outcome
    return outcome is not None and outcome.winner == position.player


def is_safe(position, move):
    after = position.play(move)
    return not any(wins(after, reply) for reply in after.legal_moves())


def choose(position, context):
    moves = position.legal_moves()
    context.rng.shuffle(moves)
    return max(moves, key=lambda m: (wins(position, m), is_safe(position, m), m in FAVOURITES))
