"""A tiny network for Connect Four, in NumPy. train.py trains it, and steps.yaml rates each step."""

import numpy as np

CELLS, COLUMNS = 42, 7


def features(position):
    """Return a 1 for each of the mover's pieces, followed by a 1 for each of the opponent's."""
    board, mine = position.array().ravel(), position.player + 1
    return np.concatenate([board == mine, board == 3 - mine]).astype(np.float32)


def forward(weights, inputs):
    """Return the hidden layer, each column's probability, and the value, for a batch of boards."""
    hidden = np.maximum(inputs @ weights["hidden"] + weights["bias"], 0)
    is_full = inputs[:, :COLUMNS] + inputs[:, CELLS : CELLS + COLUMNS] > 0
    logits = np.where(is_full, -np.inf, hidden @ weights["policy"])
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return hidden, odds / odds.sum(axis=1, keepdims=True), np.tanh(hidden @ weights["value"])


class Net:
    def __init__(self, checkpoint):
        self.weights = dict(np.load(checkpoint))

    def evaluate(self, position):
        _, policy, value = forward(self.weights, features(position)[np.newaxis])
        return [policy[0, int(move) - 1] for move in position.legal_moves()], value[0]
