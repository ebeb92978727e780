"""Forgets to return a move once the centre is taken, and so forfeits."""


def choose(position, context):
    for move in position.legal_moves():
        if move == "b2":
            return move
    return None
