"""Matches with a known truth. `python -m tests.stats.simulated` prints the figures in the docs."""

import itertools
from collections import Counter
from typing import NamedTuple

import numpy as np

from arena.core.record import Result
from arena.stats.elo_difference import elo_differences
from arena.stats.estimate import Estimate
from arena.stats.ratings import fit_ratings
from arena.stats.samples import NO_OPENING, Matches, Samples
from arena.stats.sprt import SequentialTest, Sprt

POINTS = np.array([1, 0.5, 0])
SCORES = (0.1, 0.2, 0.35, 0.5, 0.7, 0.9)
ENDS = (0.002, 0.01, 0.03, 0.05, 0.97)
FEW_OPENINGS = [
    (10, 2, 1, 0),
    (10, 3, 1, 0),
    (10, 5, 1, 0),
    (10, 2, 25, 0),
    (4, 2, 1, 0),
    (3, 3, 10, 0),
    (20, 3, 1, 3),
]
LIKINGS = ([0], [50], [100], [0, 100])


class Sample(NamedTuple):
    games_as_first: int
    points_as_first: float
    games_as_second: int
    points_as_second: float
    times: int = 1
    opening: int = NO_OPENING


class Match(NamedTuple):
    agent: str
    opponent: str
    samples: list[Sample]
    distinct_games: int


def in_columns(matches):
    matches, numbers = list(matches), {}
    met = [[numbers.setdefault(name, len(numbers)) for name in match[:2]] for match in matches]
    rows = [
        (index, games_1, games_2, points_1, points_2, *rest)
        for index, match in enumerate(matches)
        for games_1, points_1, games_2, points_2, *rest in match.samples
    ]
    samples, never = Samples.of(np.array(rows, float).reshape(-1, 7)), np.zeros(len(met), bool)
    distinct = np.array([match.distinct_games for match in matches])
    return Matches(list(numbers), np.array(met), samples, distinct, never, never)


def estimates(matches):
    rows = elo_differences(in_columns(matches)).tolist()
    return [Estimate(*(None if np.isnan(x) else x for x in row)) for row in rows]


def estimate(match):
    return estimates([match])[0]


def of_games(wins, draws, losses, names="AB"):
    counts = zip(POINTS, (wins, draws, losses), strict=True)
    samples = [Sample(1, float(points), 0, 0, int(times)) for points, times in counts if times]
    return Match(*names, samples, wins + draws + losses)


def of_pairs(counts, names="AB"):
    samples = [Sample(1, k / 4, 1, k / 4, times) for k, times in enumerate(counts) if times]
    return Match(*names, samples, 2 * sum(counts))


def chances(score, drawishness):
    """Of a win, a draw and a loss."""
    draw = drawishness * 2 * min(score, 1 - score)
    return [score - draw / 2, draw, 1 - score - draw / 2]


def play_pairs(rng, pairs, as_first, as_second, names="AB"):
    counts = rng.multinomial(pairs, np.outer(as_first, as_second).ravel()).tolist()
    kinds = zip(itertools.product((1, 0.5, 0), repeat=2), counts, strict=True)
    return Match(*names, [Sample(1, a, 1, b, times) for (a, b), times in kinds if times], 2 * pairs)


def play_openings(rng, scores, repeats, names="AB"):
    points = rng.binomial(repeats, scores, (2, len(scores))).T.tolist()
    samples = [Sample(repeats, a, repeats, b, 1, index) for index, (a, b) in enumerate(points)]
    return Match(*names, samples, 2 * repeats * len(scores))


def covers(found, truth):
    return (found.low is None or found.low <= truth) and (found.high is None or truth <= found.high)


def coverage(play, score, trials):
    rng = np.random.default_rng(1)
    truth = -400 * np.log10(1 / score - 1)
    return np.mean([covers(found, truth) for found in estimates(play(rng) for _ in range(trials))])


def coverage_by_game(score, drawishness, games=100, trials=3000):
    each = chances(score, drawishness)
    return coverage(lambda rng: of_games(*rng.multinomial(games, each).tolist()), score, trials)


def coverage_by_pair(score, drawishness, games=100, trials=3000):
    edge = 0.4 * min(score, 1 - score)
    seats = chances(score + edge, drawishness), chances(score - edge, drawishness)
    return coverage(lambda rng: play_pairs(rng, games // 2, *seats), score, trials)


def coverage_by_opening(score, openings, repeats, trials=3000):
    def play(rng):
        return play_openings(rng, rng.beta(20 * score, 20 * (1 - score), openings), repeats)

    return coverage(play, score, trials)


def fit(matches):
    return fit_ratings(in_columns(matches))


def expected(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def coverage_of_ratings(openings=0, trials=200):
    """Four agents. With openings, each agent has its own liking for each of them."""
    rng, truth, hits = np.random.default_rng(1), {"A": 150, "B": 50, "C": -20, "D": -180}, []
    for _ in range(trials):
        form = {name: rng.normal(elo, 30, openings) for name, elo in truth.items()}
        matches = []
        for a, b in itertools.combinations(truth, 2):
            seats = [chances(expected(truth[a] - truth[b] + edge), 0.3) for edge in (60, -60)]
            matches.append(
                play_openings(rng, expected(form[a] - form[b]), 100, (a, b))
                if openings
                else play_pairs(rng, 50, *seats, (a, b))
            )
        hits += (covers(found, truth[name]) for name, found in fit(matches).estimates.items())
    return np.mean(hits)


def few_openings(agents, openings, pairs, likings, hubs=0, trials=200):
    """The coverage of the ratings, and the median half-width of their intervals in Elo.

    Each agent's strength varies from one opening to the next, with a deviation in Elo that is
    taken from `likings` in turn. With `hubs`, it is a gauntlet against that many of the agents.
    """
    rng, truth, hits, reaches = np.random.default_rng(1), np.linspace(200, -200, agents), [], []
    deviations = np.resize(likings, agents)[:, None]
    opponents = set(range(1, agents, agents // hubs)) if hubs else set()
    met = [
        (a, b)
        for a, b in itertools.combinations(range(agents), 2)
        if not hubs or (a in opponents) != (b in opponents)
    ]
    for _ in range(trials):
        form = rng.normal(truth[:, None], deviations, (agents, openings))
        matches = [play_openings(rng, expected(form[a] - form[b]), pairs, (a, b)) for a, b in met]
        for agent, found in fit(matches).estimates.items():
            hits.append(covers(found, truth[agent]))
            reaches.append((found.high - found.low) / 2)
    return np.mean(hits), np.median(reaches)


def sprt_error_rate(model, is_h1_true, trials, elo1=40):
    rng, endings = np.random.default_rng(1), Counter()
    score = expected(elo1) if is_h1_true else 0.5
    if model == "normalized":
        win, draw, _ = chances(expected(elo1), 0.3)
        deviation = np.sqrt(win + draw / 4 - expected(elo1) ** 2)
        elo1 = float((expected(elo1) - 0.5) / deviation * 800 / np.log(10))
    seats = (Result.FIRST, Result.DRAW, Result.SECOND), (Result.SECOND, Result.DRAW, Result.FIRST)
    for _ in range(trials):
        test = SequentialTest(Sprt(elo0=0, elo1=elo1, model=model), 1000, "cap")
        kinds = rng.choice(3, 2000, p=chances(score, 0.3))
        test.observe((n, seats[n % 2][kind], str(n)) for n, kind in enumerate(kinds))
        endings[test.progress.decision] += 1
    return 1 - endings["H1" if is_h1_true else "H0"] / trials


def main():
    def show(label, rates):
        print(f"{label}: {min(rates):.1%} to {max(rates):.1%}")

    for measure in (coverage_by_game, coverage_by_pair):
        for scores in (SCORES, ENDS):
            cases = itertools.product(scores, (0, 0.3, 0.8), (100, 1000))
            show(f"{measure.__name__} {scores}", [measure(*case) for case in cases])
    for measure in (coverage_by_game, coverage_by_pair):
        cases = itertools.product(SCORES, (0, 0.3, 0.8), (10, 20))
        show(f"{measure.__name__}, 10 or 20 games", [measure(*case) for case in cases])
    for size in ((5, 1), (4, 100), (10, 10), (50, 1)):
        show(f"openings and repeats {size}", [coverage_by_opening(s, *size) for s in SCORES])
    show("ratings by pair", [coverage_of_ratings(0, 500)])
    show("ratings by opening", [coverage_of_ratings(4, 500)])
    for agents, openings, pairs, hubs in FEW_OPENINGS:
        found = [few_openings(agents, openings, pairs, each, hubs, 300) for each in LIKINGS]
        label = f"{agents} agents, {openings} openings, {pairs} pairs each, {hubs} hubs"
        reaches = " ".join(f"±{reach:.0f}" for _, reach in found)
        show(f"{label} ({reaches})", [rate for rate, _ in found])
    for model in ("logistic", "normalized"):
        show(f"{model} SPRT errors", [sprt_error_rate(model, h1, 1000) for h1 in (False, True)])


if __name__ == "__main__":
    main()
