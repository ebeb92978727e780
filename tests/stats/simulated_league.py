"""Leagues with a known truth, played through the real format and the real ratings.

`python -m tests.stats.simulated_league [RUNS]` prints the figures in the docs.
"""

import itertools
import sys
from random import Random
from typing import NamedTuple

import numpy as np

from arena.config.tournaments import read_config
from arena.core.record import GameRecord
from arena.results.summary_builder import SummaryBuilder
from arena.tournament.formats import format_of
from arena.tournament.schedule import Schedule

NAMES = [f"a{number:02}" for number in range(30)]
LADDER = np.linspace(-750, 750, len(NAMES))
PAIRINGS = len(NAMES) * (len(NAMES) - 1) // 2
FIRST_MOVE = 30
CASES = [(4, 0, 1500), (10, 0, 1500), (20, 0, 1500), (10, 0.5, 1500), (10, 0, 3000), (10, 0, 200)]
"""A round-robin's games for each pair, how drawish the game is, and the Elo from worst to best."""


class Measured(NamedTuple):
    gap_error: float
    """The root mean square error of the gaps between neighbours on the ladder, in Elo."""
    coverage: float
    coverage_at_ends: float
    """Of the three strongest and the three weakest agents."""
    stretch: float
    """The slope of the ratings against the truth."""


def schedule_of(**keys):
    agents = [{"name": name, "type": "random"} for name in NAMES]
    config = {"game": "connect-four", "openings": {"plies": 6}, "agents": agents, **keys}
    return Schedule(read_config(config, {}), {})


def play(schedule, truth, rng, drawishness):
    format, builder, serial = format_of(schedule), SummaryBuilder(), itertools.count()
    for pairing in itertools.chain.from_iterable(format.rounds()):
        rows, numbers = [], format.plan.numbers(pairing)
        for number in numbers:
            first, second = pairing.names[:: -1 if number % 2 else 1]
            score = 1 / (1 + 10 ** ((truth[second] - truth[first] - FIRST_MOVE) / 400))
            draw, luck = drawishness * 2 * min(score, 1 - score), rng.random()
            result = "draw" if luck < draw else "first" if luck < score + draw / 2 else "second"
            ending = result, "rules", "", "", str(next(serial))
            rows.append(("", *GameRecord(*ending, 0, 1, 0, 0, 0, 0, 1, 1)))
        builder.add(format.observe(pairing.block(numbers.start, rows)))
    return builder.summarise(format.plan, 0, {})


def measure(schedule, runs, drawishness, span):
    rng, found, ladder = Random(2), [], LADDER * span / 1500
    for _ in range(runs):
        order = rng.sample(NAMES, len(NAMES))
        summary = play(schedule, dict(zip(order, ladder.tolist(), strict=True)), rng, drawishness)
        found.append([summary.comparison.rating(name) for name in order])
    elo, low, high = np.moveaxis(np.array(found, float), 2, 0)
    covered = (low <= ladder) & (high >= ladder)
    return Measured(
        gap_error=np.sqrt(np.mean(np.diff(elo - ladder) ** 2)),
        coverage=covered.mean(),
        coverage_at_ends=covered[:, [0, 1, 2, -3, -2, -1]].mean(),
        stretch=np.polyfit(ladder, elo.mean(axis=0), 1)[0],
    )


def side_by_side(games_per_pair, runs, drawishness=0.0, span=1500):
    """A round-robin, and a league with half of its games."""
    league = schedule_of(format="league", games=PAIRINGS * games_per_pair // 4 * 2)
    round_robin = schedule_of(games_per_pair=games_per_pair)
    return [measure(each, runs, drawishness, span) for each in (round_robin, league)]


def show(games_per_pair, drawishness, span, runs):
    print(f"{PAIRINGS * games_per_pair} games, drawishness {drawishness}, over {span} Elo")
    both = side_by_side(games_per_pair, runs, drawishness, span)
    for name, found in zip(("round-robin", "league, with half"), both, strict=True):
        print(f"  {name}:", *(f"{key} {value:.3f}" for key, value in found._asdict().items()))


if __name__ == "__main__":
    for case in CASES:
        show(*case, runs=int(sys.argv[1]) if sys.argv[1:] else 100)
