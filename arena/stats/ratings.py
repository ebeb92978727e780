"""Computing the Elo rating of each agent, by fitting a Bradley–Terry model to all the matches.

The first mover's expected score is logistic(its rating - the other's + the advantage), and a draw
is half a win. The model's parameters are the ratings and then the advantage, all in logits.
"""

from dataclasses import dataclass

import numpy as np

from arena.stats.elo_difference import ELO_PER_LOGIT, TAIL, elo_differences
from arena.stats.estimate import Anchor, Estimate
from arena.stats.from_scipy import csr_array, expit, log_expit, ndtri, stdtrit
from arena.stats.graphs import find_groups
from arena.stats.samples import NO_OPENING, Floats, Integers, Matches

MOST_STEPS = 200
PRIOR_VARIANCE = 0.5
"""The variance added by the one made-up draw that the rating model gives to each agent.

It ensures that no rating's confidence interval has zero width.
"""
LEAGUE_DRAWS = 3
"""Further made-up draws for each agent of a league, shared out in proportion to its games.

An agent that starts with luck moves up to stronger opponents, and seldom meets the weaker ones
again. That stretches the scale, by a share that is inversely proportional to the number of games.
These draws shrink it in the same proportion. Their number was chosen by simulation.
"""
ENOUGH_FREEDOM = 10
"""The degrees of freedom (the number of openings, less one) needed to trust an agent's variance.

With fewer, the variance of each agent's results is blended with the average over all the agents.
"""


@dataclass(frozen=True)
class RatingFit:
    """The agents' ratings, and which of them can be compared."""

    estimates: dict[str, Estimate]
    """The rating of every agent that has played, by name.

    The ratings of agents that are linked by games average 0, unless one of them is fixed.
    """
    groups: list[list[str]]
    """The sets of agents that are linked by games, each with the highest rated first."""
    contenders: list[list[str]]
    """For each group of agents linked by games, the top-rated and those not clearly below it."""


def fit_ratings(
    matches: Matches, anchor: Anchor | None = None, is_league: bool = False
) -> RatingFit:
    """Return the ratings under which the results are likeliest, with their 95% intervals.

    `is_league` says that the games were chosen by their results, to pair near equals.
    """
    if not matches.size.any():
        return RatingFit({}, [], [])
    names, model = matches.names, _BradleyTerry(matches, is_league)
    best = model.maximise()
    covariance, t = model.covariance(best)
    elo, variance = best * ELO_PER_LOGIT, covariance.diagonal()
    is_varied = np.zeros(len(names), np.bool_)
    is_varied[matches.met[(matches.size > 0) & ~matches.identical]] = True
    has_interval, doubt = is_varied.copy(), variance.copy()
    linked = next(g for g in model.groups if names.index(anchor.agent) in g) if anchor else []
    if anchor and len(linked) > 1:
        # Each rating is then a gap to the anchor, and so shares in the doubt about the anchor.
        fixed = names.index(anchor.agent)
        elo[linked] += anchor.elo - elo[fixed]
        doubt[linked] += variance[fixed] - 2 * covariance[linked, fixed]
        has_interval[linked] &= is_varied[fixed]
        doubt[fixed] = 0
    reach = t * np.sqrt(np.abs(doubt)) * ELO_PER_LOGIT

    def rating(i: int) -> Estimate:
        ends = (elo[i] - reach[i], elo[i] + reach[i]) if has_interval[i] else ()
        # Without rounding, floating-point noise would give equal agents different ratings.
        return Estimate(*(round(float(value), 8) + 0.0 for value in (elo[i], *ends)))

    def is_behind(i: int, group: list[int]) -> bool:
        top, rivals = group[0], len(group) - 1
        # Among many equals, one is on top by luck. So it must clear a higher bar (Bonferroni).
        bar = t * ndtri(TAIL / rivals) / ndtri(TAIL)
        spread = variance[i] + variance[top] - 2 * covariance[i, top]
        is_known = is_varied[i] and is_varied[top] and i != top
        return bool(is_known and (best[top] - best[i]) ** 2 > bar * bar * spread)

    groups = [group for group in model.groups if len(group) > 1]
    found = {i: rating(i) for group in groups for i in group}
    found |= _rate_lone_matches(matches, groups, anchor)
    for group in groups:
        group.sort(key=lambda i: (-round(found[i].elo or 0, 6), names[i]))
    return RatingFit(
        {names[i]: found[i] for group in groups for i in group},
        [[names[i] for i in group] for group in groups],
        [[names[i] for i in group if not is_behind(i, group)] for group in groups],
    )


def tighten_extremes(fit: RatingFit, names: list[str], leads: Floats) -> dict[str, Estimate]:
    """Return narrower rating intervals for any agent that clearly beat, or lost to, all its rivals.

    The ratings of a group of agents that are linked by games average 0, so an agent that is
    stronger than all the others must be above 0. The fit alone can miss that, as its intervals are
    widest where one side won every game. `leads` is the table that `certain_leads` returns, with
    the agents in the order of `names`.
    """
    numbers, tightened = {name: number for number, name in enumerate(names)}, {}
    for group in fit.groups:
        best, worst = group[0], group[-1]
        for name, sign, gaps in (
            (best, 1, leads[numbers[best]]),
            (worst, -1, leads[:, numbers[worst]]),
        ):
            rating = fit.estimates[name]
            elo, low, high = rating if sign > 0 else -rating
            least = float(gaps.sum()) / len(group)
            differs_from_all = np.count_nonzero(gaps) == len(group) - 1
            if differs_from_all and low is not None and low <= 0 < least < (elo or 0):
                rating = Estimate(elo, least, high)
                tightened[name] = rating if sign > 0 else -rating
    return tightened


def _rate_lone_matches(
    matches: Matches, groups: list[list[int]], anchor: Anchor | None
) -> dict[int, Estimate]:
    """Rate two agents that met only each other so that their gap is their match's Elo difference.

    Return the ratings by agent number. Two such agents are left out if one mostly moved first or
    won every game, since the Bradley–Terry fit handles those cases better.
    """
    alone = [i for group in groups if len(group) == 2 for i in group]
    if not alone:
        return {}
    leads, found = elo_differences(matches), {}
    is_wanted = np.isin(matches.met[:, 0], alone) & np.isin(matches.lopsided, (0, 1))
    for match in np.flatnonzero(is_wanted & ~np.isnan(leads[:, 0]) & (matches.size > 0)):
        agent, opponent = matches.met[match].tolist()
        lead, names = leads[match], (matches.names[agent], matches.names[opponent])
        origin, share = 0.0, 0.5  # How much of the gap lies on the agent's side of the origin.
        if anchor and anchor.agent in names:
            origin, share = anchor.elo, float(anchor.agent == names[1])
        for i, figures in ((agent, share * lead), (opponent, (share - 1) * lead[[0, 2, 1]])):
            found[i] = Estimate(*(None if np.isnan(x) else origin + x for x in figures.tolist()))
    return found


def _weights(matches: Matches) -> tuple[Floats, Floats]:
    """Return how much each sample (an independent group of games) counts when ratings are fitted.

    The first array has the weight of one game of each sample. The second has the number of times
    that the sample counts.
    """
    samples, size = matches.samples, np.maximum(matches.size, 1)
    # Where the openings are only replayed move for move, each counts as one pair. So it does
    # where all have one score: with no scatter to go by, repeats would only swamp the prior.
    repeats = matches.is_flat | (matches.distinct_games <= 2 * size)
    # Forfeits all count, or the prior would lift a broken agent above a weak one.
    worth = np.minimum(matches.games / size, np.where(repeats & ~matches.walkover, 2, np.inf))
    copies = np.where(matches.identical & ~matches.walkover, size, 1)
    of_a_game = worth[samples.match] / samples.games.sum(axis=1)
    weights = np.where(samples.opening == NO_OPENING, 1, of_a_game)
    return weights, samples.times / copies[samples.match]


def _moderated(
    by_opening: Floats, by_sample: Floats, freedom: float, ratings: int
) -> tuple[Floats, float]:
    """Return a steadier estimate of how much results vary, for a run that has only a few openings.

    An opening may suit an agent in all its matches, so its results can vary more from opening to
    opening (`by_opening`) than they would if its matches were independent (`by_sample`). Two or
    three openings say little of how much more for one agent, but the average over the agents says a
    good deal, so the two are blended. The second value is the estimate's degrees of freedom.
    """
    together, apart = by_opening[:-1, :-1].trace(), by_sample[:-1, :-1].trace()
    design_effect = float(together / apart) if together > apart else 1.0
    pooled = ratings * freedom
    own_share = freedom / min(pooled, ENOUGH_FREEDOM)
    scatter = own_share * by_opening + (1 - own_share) * design_effect * by_sample
    # Satterthwaite's rule, for an agent's own scatter mixed with a pool that it is part of.
    return scatter, 1 / (own_share**2 / freedom + (1 - own_share**2) / pooled)


class _BradleyTerry:
    """The likelihood of the results, given the agents' ratings and the advantage of moving first.

    The games are summed into cells, each with a number of games and the agent's points in them. A
    match is a column of three cells: the agent first, the agent second, and virtual draws. Virtual
    draws are made-up games that keep a rating finite even if its agent won every real game. One
    more of them, between equals, keeps the advantage finite.
    """

    def __init__(self, matches: Matches, is_league: bool) -> None:
        self.matches, self.agents, samples = matches, len(matches.names), matches.samples
        met, is_played = matches.met, matches.size > 0
        self.agent, self.opponent = np.ascontiguousarray(met.T)
        self.weights, self.times = _weights(matches)
        counted = self.weights * self.times / samples.times
        # Each agent has one virtual draw, shared out among its opponents.
        opponents = np.bincount(met[is_played].ravel(), minlength=self.agents)
        prior = (1 / np.maximum(opponents, 1))[met].mean(axis=1) * is_played
        by_seat = [matches.total(counted * c) for c in samples.games.T]
        if is_league:
            played = by_seat[0] + by_seat[1]
            of_agents = np.bincount(met.ravel(), played.repeat(2), self.agents)
            prior += played * (LEAGUE_DRAWS / np.maximum(of_agents, 1))[met].mean(axis=1)
        self.games = np.stack([*by_seat, prior])
        self.points = np.stack([*(matches.total(counted * c) for c in samples.points.T), prior / 2])
        seatings = np.vstack([met[self.games[0] > 0], met[self.games[1] > 0, ::-1]])
        self.groups, has_advantage = find_groups(self.agents, seatings)
        self.seats = np.array([1.0, -1.0, 0.0]) * has_advantage

    def maximise(self) -> Floats:
        """Return the ratings and the first mover's advantage that make the results likeliest.

        They are found by Newton's method. A step that overshoots is halved.
        """
        best = np.zeros(self.agents + 1)
        height = self._log_likelihood(best)
        for _ in range(MOST_STEPS):
            chances = expit(self._leads(best))
            slope = self._by_parameter(self.points - self.games * chances)
            slope[-1] += 0.5 - expit(best[-1])
            step = np.linalg.solve(self._information(chances, best[-1]), slope)
            floor = height * (1 + 1e-12)
            while (height := self._log_likelihood(best + step)) < floor:
                step /= 2
            best += step
            if np.abs(step).max() < 1e-9:
                break
        return best

    def covariance(self, best: Floats) -> tuple[Floats, float]:
        """Return the covariance of the fitted ratings, and the t quantile for their 95% intervals.

        This is the "sandwich" estimate. It measures how far independent groups of games stray from
        what the ratings predict, so draws and the correlation within a group need no model. All the
        games from one opening form one group, across all the matches.
        """
        matches, samples, chances = self.matches, self.matches.samples, expit(self._leads(best))
        ratings = self.agents - len(self.groups)  # Each group's mean is fixed.

        def by_sample() -> tuple[Floats, float]:
            count = int(np.where(matches.identical, 1, matches.size).sum())
            freedom = max(count - ratings, 1)
            return self._scatter(chances, np.arange(len(samples.match))) * count / freedom, freedom

        if samples.opening.min() == NO_OPENING:
            scatter, freedom = by_sample()
        else:
            count = len(np.unique(samples.opening))
            freedom = max(count - 1, 1)
            scatter = self._scatter(chances, samples.opening) * count / freedom
            if ratings > 1 and freedom < ENOUGH_FREEDOM:
                scatter, freedom = _moderated(scatter, by_sample()[0], freedom, ratings)
        scatter += self._weighted_square(self.games * [[0], [0], [PRIOR_VARIANCE]])
        inverse = np.linalg.inv(self._information(chances, best[-1]))
        return inverse @ scatter @ inverse, float(stdtrit(freedom, 1 - TAIL))

    def _scatter(self, chances: Floats, cluster: Integers) -> Floats:
        """Return a matrix that measures how far the results stray from what the ratings predict.

        `cluster` sorts the results into independent groups. The matrix is the sum, over those
        groups, of the outer product of the group's gradient of the log-likelihood with itself.
        """
        samples = self.matches.samples
        surplus = samples.points - samples.games * chances[:2, samples.match].T
        surplus *= (self.weights * np.sqrt(self.times))[:, None]
        gain, advantage = surplus.sum(axis=1), np.full(len(cluster), self.agents)
        columns = self.agent[samples.match], self.opponent[samples.match], advantage
        places = np.tile(cluster.astype(np.int32), 3), np.concatenate(columns, dtype=np.int32)
        pulls = csr_array((np.concatenate([gain, -gain, surplus @ self.seats[:2]]), places))
        return np.asarray((pulls.T @ pulls).toarray())

    def _leads(self, parameters: Floats) -> Floats:
        """Return the first-named agent's lead in each match, in logits, under these parameters.

        There are three rows: for when it moves first, for when it moves second, and with no
        advantage to either side.
        """
        gaps = parameters[self.agent] - parameters[self.opponent]
        return np.asarray(gaps + self.seats[:, None] * parameters[-1])

    def _log_likelihood(self, parameters: Floats) -> float:
        lead, advantage = self._leads(parameters), parameters[-1]
        # log(chance of a loss) = log(chance of a win) - lead
        of_games = np.vdot(self.games, log_expit(lead)) - np.vdot(self.games - self.points, lead)
        return float(of_games + log_expit(advantage) - advantage / 2)

    def _information(self, chances: Floats, advantage: float) -> Floats:
        """Return the Fisher information: how sharply the log-likelihood curves."""
        information = self._weighted_square(self.games * chances * (1 - chances))
        information[-1, -1] += expit(advantage) * expit(-advantage)
        # Games fix only differences. This holds each group's mean where it starts, at 0.
        for group in self.groups:
            information[np.ix_(group, group)] += 1
        return information

    def _by_parameter(self, cells: Floats) -> Floats:
        """Sum the matches' values into one for each rating and one for the first-move advantage.

        This is how a gradient is built. `cells` has three values for each match: for the agent
        moving first, for it moving second, and for made-up draws. Each adds to the agent's sum and
        subtracts from its opponent's. The first also adds to the advantage's sum, and the second
        subtracts from it.
        """
        each = cells.sum(axis=0)
        ahead, behind = (np.bincount(i, each, self.agents) for i in (self.agent, self.opponent))
        return np.append(ahead - behind, self.seats @ cells.sum(axis=1))

    def _weighted_square(self, cells: Floats) -> Floats:
        """Sum values for the matches into a matrix over the model's parameters, as in a Hessian.

        The parameters are the ratings and the first mover's advantage. In the entry for two of
        them, a value counts with the product of the signs that `_by_parameter` gives it for those
        two.
        """
        square = np.zeros((self.agents + 1, self.agents + 1))
        each = -cells.sum(axis=0)
        square[self.agent, self.opponent] = square[self.opponent, self.agent] = each
        np.fill_diagonal(square, -square.sum(axis=1))
        square[-1] = square[:, -1] = self._by_parameter(cells * self.seats[:, None])
        return square
