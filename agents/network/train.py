"""Train the network of net.py by self-play, and save checkpoints in runs/ as it goes.

Each step plays some games, and makes the moves that did better than expected more likely. That is
REINFORCE with a baseline, which is far cheaper than AlphaZero's way of learning from its search.

    python train.py [STEPS]
"""

import sys
from pathlib import Path

import numpy as np
from net import CELLS, COLUMNS, features, forward

import arena

HIDDEN, GAMES_A_STEP, STEPS_A_CHECKPOINT = 128, 48, 100
LEARNING_RATE = 0.003
ENTROPY_BONUS = 0.05
"""How hard the policy is pushed to keep trying all its moves."""


def self_play(weights, rng):
    """Play a batch of games. Return each move's board, its column, and its player's result."""
    positions = [arena.position("connect-four")] * GAMES_A_STEP
    boards, columns, movers = [], [], []
    while playing := [game for game, each in enumerate(positions) if not each.outcome]:
        inputs = np.array([features(positions[game]) for game in playing])
        _, policy, _ = forward(weights, inputs)
        # Dividing by exponential noise and taking the largest draws a column by its probability.
        drawn = (policy / rng.exponential(size=policy.shape)).argmax(axis=1)
        for game, column in zip(playing, drawn, strict=True):
            movers.append((game, positions[game].player))
            positions[game] = positions[game].play(str(column + 1))
        boards.extend(inputs)
        columns.extend(drawn)
    winners = [each.outcome.winner for each in positions]
    results = [{player: 1, None: 0}.get(winners[game], -1) for game, player in movers]
    return np.array(boards), np.array(columns), np.array(results)


def gradients(weights, boards, columns, results):
    """Return the direction in which to move each weight, by backpropagation."""
    hidden, policy, value = forward(weights, boards)
    surprise = results - value
    log_policy = np.log(policy + 1e-9)
    entropy = -(policy * log_policy).sum(axis=1, keepdims=True)
    at_logits = (np.eye(COLUMNS)[columns] - policy) * surprise[:, np.newaxis]
    at_logits -= ENTROPY_BONUS * policy * (log_policy + entropy)
    at_value = surprise * (1 - value**2)
    at_hidden = at_logits @ weights["policy"].T + np.outer(at_value, weights["value"])
    at_hidden *= hidden > 0
    return {
        "hidden": boards.T @ at_hidden,
        "bias": at_hidden.sum(axis=0),
        "policy": hidden.T @ at_logits,
        "value": hidden.T @ at_value,
    }


def train(steps):
    rng = np.random.default_rng(0)
    weights = {
        "hidden": rng.normal(0, 0.1, (2 * CELLS, HIDDEN)),
        "bias": np.zeros(HIDDEN),
        "policy": rng.normal(0, 0.1, (HIDDEN, COLUMNS)),
        "value": rng.normal(0, 0.1, HIDDEN),
    }
    mean_squares = {}  # RMSprop divides each gradient by its usual size.
    folder = Path(__file__).parent / "runs"
    folder.mkdir(exist_ok=True)
    for step in range(steps + 1):
        if step % STEPS_A_CHECKPOINT == 0:
            np.savez(folder / f"step{step}.npz", **weights)
            print(f"Saved step{step}.npz")
        for name, gradient in gradients(weights, *self_play(weights, rng)).items():
            mean_squares[name] = 0.99 * mean_squares.get(name, gradient**2) + 0.01 * gradient**2
            weights[name] += LEARNING_RATE * gradient / (np.sqrt(mean_squares[name]) + 1e-6)


if __name__ == "__main__":
    train(int(sys.argv[1]) if len(sys.argv) > 1 else 500)
