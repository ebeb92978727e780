import itertools
import math

import numpy as np
import pytest

from tests.stats.simulated import (
    Match,
    Sample,
    coverage_of_ratings,
    estimate,
    expected,
    few_openings,
    fit,
    of_games,
    of_pairs,
)


def test_ratings_are_found_despite_uneven_seats_and_a_large_advantage():
    truth, matches = {"A": 200, "B": -50, "C": -150}, []
    for a, b in itertools.combinations(truth, 2):
        first, second = (expected(truth[a] - truth[b] + edge) for edge in (150, -150))
        samples = [Sample(1, first, 0, 0, 90_000), Sample(0, 0, 1, second, 10_000)]
        matches.append(Match(a, b, samples, 100_000))
    ratings = fit(matches)
    assert {a: found.elo for a, found in ratings.estimates.items()} == pytest.approx(truth, abs=0.1)
    assert ratings.contenders == [["A"]]


def test_no_advantage_is_fitted_where_one_agent_always_starts():
    assert fit([of_games(300, 60, 840)]).estimates["B"].elo == pytest.approx(84, abs=0.5)


@pytest.mark.parametrize("pairs", [1, 3, 10**7])
@pytest.mark.parametrize("kind", [0, 2, 4])
def test_ratings_stay_finite_when_all_games_end_alike(pairs, kind):
    counts = [pairs * (each == kind) for each in range(5)]
    found = fit(of_pairs(counts, names) for names in itertools.combinations("ABCDE", 2)).estimates
    assert all(-math.inf < low < elo < high < math.inf for elo, low, high in found.values())
    assert sum(each.elo for each in found.values()) == pytest.approx(0, abs=1e-5)


def test_groups_that_never_met_each_have_mean_zero():
    ratings = fit([of_games(7, 0, 3, "AB"), of_games(1, 0, 9, "CD")])
    assert ratings.groups == [["A", "B"], ["D", "C"]]
    assert ratings.estimates["C"].elo == pytest.approx(-ratings.estimates["D"].elo)


def test_five_hundred_agents_are_ranked():
    elos = np.linspace(500, -500, 500)
    matches = (
        Match(str(a), str(b), [Sample(1, score, 1, score, 500)], 1000)
        for a, b in itertools.combinations(range(500), 2)
        if (b - a) % 10 == 1 and (score := expected(elos[a] - elos[b]))
    )
    assert fit(matches).groups == [list(map(str, range(500)))]


@pytest.mark.parametrize("openings", [0, 4])
def test_intervals_cover_the_true_ratings(openings):
    assert 0.93 <= coverage_of_ratings(openings) <= 0.98


@pytest.mark.parametrize("likings", [[0], [100]])
def test_many_games_from_two_openings_give_narrow_intervals_that_cover_the_truth(likings):
    coverage, half_width = few_openings(10, 2, 1, likings, trials=60)
    assert 0.93 <= coverage <= 0.99
    assert half_width < 220


def sweep(openings, pairs, distinct_games):
    samples = [Sample(pairs, pairs, pairs, pairs, 1, opening) for opening in range(openings)]
    return Match("A", "B", samples, distinct_games)


def test_replaying_the_same_openings_does_not_move_a_winners_rating():
    assert fit([sweep(4, 500, 4000)]) == fit([sweep(4, 1, 8)])


def test_only_different_games_narrow_an_interval():
    assert estimate(sweep(2, 500, 4)) == estimate(sweep(2, 1, 4))
    assert estimate(sweep(2, 500, 4)).low < 0 < estimate(sweep(2, 500, 2000)).low
