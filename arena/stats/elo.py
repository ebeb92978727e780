"""The Elo difference between two agents, with its 95% interval."""

import math
from functools import cache

from scipy.special import gammaincinv, stdtrit

from arena.stats.estimate import Estimate
from arena.stats.samples import Match

ELO_PER_LOGIT = 400 / math.log(10)
TAIL = 0.025
RARE = 6
"""With fewer games' worth of points than this, the normal approximation fails on the near side."""
LEAST_ALLOWANCE = 0.09
"""The variance of a game at a score of 10%. Nearer the ends, the allowance shrinks no further."""


def elo_of(score: float) -> float | None:
    return ELO_PER_LOGIT * math.log(score / (1 - score)) if 0 < score < 1 else None


@cache
def t_quantile(degrees_of_freedom: int) -> float:
    return float(stdtrit(max(degrees_of_freedom, 1), 1 - TAIL))


def estimate(match: Match) -> Estimate:
    """From the side of `match.agent`."""
    if not (size := match.size):
        return Estimate()
    scores = [(sample.score, sample.times) for sample in match.samples]
    mean = math.fsum(score * times for score, times in scores) / size
    if match.identical:
        return Estimate(elo_of(mean))
    if len({score for score, _ in scores}) == 1:
        # There is no spread to go by. But up to this share of all samples could be anything at
        # all, and still not have turned up.
        unseen = 1 - TAIL ** (1 / size)
        return Estimate(*map(elo_of, (mean, mean * (1 - unseen), mean + (1 - mean) * unseen)))
    variance = math.fsum((score - mean) ** 2 * times for score, times in scores) / (size - 1)
    # A match with few decisive games understates its spread, so allow for one more win and loss.
    games_in_sample, of_a_toss = max(match.distinct_games / size, 1), mean * (1 - mean)
    variance += 2 * max(of_a_toss, LEAST_ALLOWANCE) / (size * games_in_sample**2)
    trials, t = size * of_a_toss / variance, t_quantile(size - 1)
    ceiling = elo_of(_lowest_score(1 - mean, trials, t))
    return Estimate(elo_of(mean), elo_of(_lowest_score(mean, trials, t)), ceiling and -ceiling)


def _lowest_score(mean: float, trials: float, t: float) -> float:
    """The lower end of a t interval in Wilson's form, which cannot leave the range 0 to 1.

    `trials` is the number of coin tosses that would measure the mean as well as the samples do.
    """
    points = mean * trials
    reach = t * math.sqrt(points * (1 - mean) + t * t / 4)
    lowest = (points + t * t / 2 - reach) / (trials + t * t)
    if 0.5 < points < RARE:
        return min(lowest, float(gammaincinv(points, TAIL)) / trials)
    return lowest
