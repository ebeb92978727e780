"""Pairing the rounds of a large Swiss."""

from random import Random
from time import perf_counter

from arena.stats.swiss_pairing import SwissPairer
from benchmarks.measuring import Row

AGENTS, ROUNDS, GAMES = 500, 9, 10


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
