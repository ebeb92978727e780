"""Choosing the games of a league: those that most narrow the ratings.

A game says most when its result is hard to predict, and when the gap between its two agents is
least known. If the first wins with chance p, and their gap has variance v, then n more games
divide the volume of the ratings' joint confidence region by the square root of

    1 + n * p * (1 - p) * v

So the next games go to the two agents with the largest p * (1 - p) * v, less a discount for having
met often. In the design of experiments this is greedy D-optimal design. Ratings are in logits here.
"""

from collections import Counter

import numpy as np

from arena.stats.from_scipy import expit
from arena.stats.samples import Flags, Floats

PRIOR_DEVIATION = 2.5
"""How far from the mean an agent is assumed to be before it has played: about 430 Elo.

This only steers the choice of games. The ratings in a report do not use it.
"""
SMALLEST_ROUND = 10
"""The fewest pairs of games in a round, so that several workers have something to do."""
GROWTH = 0.25
"""A round ends once an agent's games have grown by this share, as its rating is then stale."""
STEPS = 4
"""In about how many portions an agent gets its games of one round."""
SPREAD = 0.2
"""The gain from a pairing is divided by (1 + its pairs of games so far) to this power.

With 0, an agent meets only those who seem its equals, so early luck is never corrected and the
intervals are too narrow. With much more, the league comes close to a round-robin.
"""
MOST_NEWTON_STEPS = 100


def next_round(
    games: Floats, points: Floats, may_meet: Flags, most: int
) -> dict[tuple[int, int], int]:
    """Return how many pairs of games to give to agents i and j, by (i, j) with i < j.

    `games[i, j]` is the number of games between the two so far, and `points[i, j]` is what i scored
    in them. Only agents that `may_meet` are paired, for at most `most` pairs of games in all.
    """
    chosen = Counter[tuple[int, int]]()
    if not may_meet.any():
        return chosen
    ratings = _likeliest_ratings(games, points)
    per_game = _information_per_game(ratings)
    covariance = np.linalg.inv(_precision(games * per_game))
    allowance = np.maximum(GROWTH * games.sum(axis=1) / 2, 2)
    given, met = np.zeros(len(games)), 1 + games / 2
    appeal = np.triu(may_meet, 1) * np.maximum(per_game, 1e-12) / met**SPREAD
    while (total := chosen.total()) < most and (total < SMALLEST_ROUND or all(given < allowance)):
        variance = covariance.diagonal()
        of_gaps = variance[:, None] + variance - 2 * covariance
        gain = appeal * of_gaps
        # Take the first of those that are as good as equal, so that rounding errors decide nothing.
        i, j = divmod(int(np.argmax(gain >= gain.max() * (1 - 1e-6))), len(games))
        pairs = min(max(int(min(allowance[i], allowance[j]) / STEPS), 1), most - total)
        chosen[i, j] += pairs
        appeal[i, j] *= (met[i, j] / (met[i, j] + pairs)) ** SPREAD
        met[i, j] += pairs
        given[[i, j]] += pairs
        # How much these games will narrow the ratings is known before they are played.
        shared, information = covariance[i] - covariance[j], 2 * pairs * per_game[i, j]
        covariance -= np.outer(shared, shared / (1 / information + of_gaps[i, j]))
    return chosen


def _likeliest_ratings(games: Floats, points: Floats) -> Floats:
    """Fit a Bradley–Terry model by Newton's method.

    Its normal prior gives a rating and a variance even to an agent that has not played.
    """
    ratings = np.zeros(len(games))
    for _ in range(MOST_NEWTON_STEPS):
        expected = games * expit(ratings[:, None] - ratings)
        slope = (points - expected).sum(axis=1) - ratings / PRIOR_DEVIATION**2
        step = np.linalg.solve(_precision(games * _information_per_game(ratings)), slope)
        longest = np.abs(step).max()
        ratings += step / max(longest, 1)  # A longer step than one logit can overshoot.
        if longest < 1e-8:
            break
    return ratings


def _information_per_game(ratings: Floats) -> Floats:
    """Return p * (1 - p) for each two agents, where p is the chance that the first wins."""
    chances = expit(ratings[:, None] - ratings)
    return np.asarray(chances * chances.T)


def _precision(information: Floats) -> Floats:
    """Return the inverse of the ratings' covariance, given the information on each gap."""
    return np.asarray(np.diag(information.sum(axis=1) + 1 / PRIOR_DEVIATION**2) - information)
