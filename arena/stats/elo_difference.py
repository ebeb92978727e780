"""The Elo difference between the two agents of each match, with its 95% interval.

Each match is taken by itself. `ratings` puts all the agents on one scale.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from arena.stats.from_scipy import betaincinv, gammaincinv, logit, stdtrit
from arena.stats.samples import NO_OPENING, Floats, Matches

ELO_PER_LOGIT = 400 / math.log(10)
TAIL = 0.025
"""The chance that the truth lies beyond one given end of a 95% interval."""
RARE = 6
"""The number of points below which a score is too small for the usual confidence interval.

The interval's low end is then lowered to the exact Poisson bound, if that is lower.
"""
LEAST_ALLOWANCE = 0.09
"""The least variance of the made-up win and loss that widen a match's confidence interval.

It is the variance of one game for an agent that wins 10% of the time.
"""
FEWEST_TOSSES = 6
"""The fewest independent games that can show one agent to be stronger, if it wins them all."""
MOST_TOSSES_OF_AN_OPENING = 4
"""The most independent games that all the games from one opening can count as.

There is a limit because an opening may happen to suit one of the agents.
"""


def elo_of(score: Floats) -> Floats:
    """Return the Elo difference at which each score is expected, or NaN for a score of 0 or 1."""
    return np.where((score > 0) & (score < 1), ELO_PER_LOGIT * logit(score), np.nan)


@np.errstate(divide="ignore", invalid="ignore")
def elo_differences(matches: Matches, tail: float = TAIL) -> Floats:
    """Return, for each match, the first-named agent's lead in Elo and its confidence interval.

    A row is [lead, low, high]. A figure is NaN if the games do not determine it, as when one agent
    won every game.
    """
    samples, mean, size = matches.samples, matches.score, matches.size
    squares = matches.total((samples.score - mean[samples.match]) ** 2)
    tosses = _independent_games(matches, squares)

    def lowest(score: Floats) -> Floats:
        # Where there is no spread to go by, up to a share of 1 - tail^(1/n) of all samples could
        # be anything at all, and still not have turned up.
        bound = score * tail ** (1 / size)
        varied = ~matches.is_flat
        columns = score, squares, size, matches.distinct_games.astype(np.float64)
        bound[varied] = _by_spread(tail, *(column[varied] for column in columns))
        # A few samples say little of their spread, but no game varies more than a coin toss.
        return np.where(
            tosses < FEWEST_TOSSES, bound, np.fmax(bound, _by_tosses(tail, score, tosses))
        )

    low, high = elo_of(lowest(mean)), 0.0 - elo_of(lowest(1 - mean))
    found = np.column_stack([elo_of(mean), low, high])
    found[matches.identical | (size == 0), 1:] = np.nan
    return found


def certain_leads(matches: Matches, differences: Floats) -> Floats:
    """Return a table, by agent and opponent, of the Elo lead that the agent is shown to have.

    An entry is the low end of the lead's confidence interval, as `elo_differences` gave it in
    `differences`. It is 0 if the interval allows that there is no lead, or if one of the two agents
    moved first in most of the games.
    """
    leads = np.zeros((len(matches.names),) * 2)
    is_fair = matches.lopsided == 0
    agent, opponent = matches.met[is_fair].T
    leads[agent, opponent] = np.fmax(differences[is_fair, 1], 0)
    leads[opponent, agent] = np.fmax(-differences[is_fair, 2], 0)
    return leads


def _independent_games(matches: Matches, squares: Floats) -> Floats:
    """Return a cautious count of the independent games in each match. A repeat adds nothing."""
    mean, size = matches.score, matches.size
    games = np.minimum(matches.distinct_games, matches.games)
    # The more the openings differ, the more the games of each one go together.
    by_spread = np.where(matches.is_flat, np.inf, size * size * mean * (1 - mean) / squares)
    of_openings = np.minimum(by_spread, MOST_TOSSES_OF_AN_OPENING * size)
    has_openings = matches.total(matches.samples.opening != NO_OPENING) > 0
    return np.where(has_openings, np.minimum(games, of_openings), games)


def _by_tosses(tail: float, mean: Floats, tosses: Floats) -> Floats:
    """Return a lower bound on an agent's true score, treating its games as coin tosses.

    `mean` is the score seen in `tosses` independent games, and `tail` is the chance that the bound
    is wrong. This is the low end of the exact binomial (Clopper–Pearson) interval.
    """
    return _once_each(lambda a, b: betaincinv(a, b, tail), mean * tosses, (1 - mean) * tosses + 1)


def _by_spread(
    tail: float, mean: Floats, squares: Floats, size: Floats, distinct_games: Floats
) -> Floats:
    """Return the low end of a mean score's confidence interval, going by how much the results vary.

    It is Student's t interval in Wilson's form, which stays within 0 to 1.
    """
    # A match with few decisive games understates its spread, so allow for one more win and loss.
    games_in_sample, of_a_toss = np.maximum(distinct_games / size, 1), mean * (1 - mean)
    allowance = 2 * np.maximum(of_a_toss, LEAST_ALLOWANCE) / (size * games_in_sample**2)
    # This is the number of coin tosses that would measure the mean as well as the samples do.
    trials = size * of_a_toss / (squares / (size - 1) + allowance)
    sizes, which = np.unique(size, return_inverse=True)
    t, points = stdtrit(sizes - 1, 1 - tail)[which], mean * trials
    reach = t * np.sqrt(points * (1 - mean) + t * t / 4)
    lowest = (points + t * t / 2 - reach) / (trials + t * t)
    rare = (points > 0.5) & (points < RARE)
    poisson = _once_each(lambda a, b: gammaincinv(a, tail) / b, points[rare], trials[rare])
    lowest[rare] = np.minimum(lowest[rare], poisson)
    return np.asarray(lowest)


def _once_each(function: Callable[[Floats, Floats], ArrayLike], a: Floats, b: Floats) -> Floats:
    """Return `function(a, b)`, working it out only once for each distinct pair of arguments.

    Quantiles are slow to find, and most of a million matches have the same few counts.
    """
    # A complex number holds both arguments, and is sorted much faster than a row of two.
    pairs, which = np.unique(a + 1j * b, return_inverse=True)
    return np.asarray(function(pairs.real, pairs.imag), np.float64)[which]
