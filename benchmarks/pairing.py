"""Pairing the rounds of a large Swiss, and of a large league."""

from random import Random
from time import perf_counter, process_time

import numpy as np

from arena.stats.league_pairing import next_round
from arena.stats.swiss_pairing import SwissPairer
from benchmarks.measuring import Row

AGENTS, ROUNDS, GAMES = 500, 9, 10
LEAGUE_GAMES = 20_000


def rows():
    pairer, rng, points, seconds = SwissPairer(AGENTS, ROUNDS, 0), Random(0), [0.0] * AGENTS, []
    for _ in range(ROUNDS):
        began = perf_counter()
        pairs = pairer.next_round(points)
        seconds.append(perf_counter() - began)
        assert len(pairs) == AGENTS // 2
        for one, other in pairs:
            share = rng.randint(0, 2 * GAMES) / (2 * GAMES)
            points[one] += share
            points[other] += 1 - share
    yield Row(
        f"Pairing a Swiss of {AGENTS}: the slowest of {ROUNDS} rounds", f"{max(seconds):.1f} s"
    )


def league():
    rng, truth = np.random.default_rng(0), np.linspace(-4, 4, AGENTS)
    games, points = np.zeros((2, AGENTS, AGENTS))
    may_meet, began = np.ones((AGENTS, AGENTS), bool), process_time()
    while left := (LEAGUE_GAMES - int(games.sum()) // 2) // 2:
        for (one, other), pairs in next_round(games, points, may_meet, left).items():
            wins = rng.binomial(2 * pairs, 1 / (1 + np.exp(truth[other] - truth[one])))
            games[[one, other], [other, one]] += 2 * pairs
            points[[one, other], [other, one]] += wins, 2 * pairs - wins
    work = f"Pairing a league of {AGENTS}: all {LEAGUE_GAMES:,} games"
    yield Row(work, f"{process_time() - began:.0f} s of CPU")
