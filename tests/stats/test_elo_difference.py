import itertools
import math

import pytest

import arena
from tests.stats import simulated
from tests.stats.simulated import estimate, of_games, of_pairs


@pytest.mark.parametrize(
    ("match", "elo", "margin"),
    [(of_games(136, 111, 96), 40.70, 30.43), (of_pairs([34, 54, 63, 64, 75]), 55.58, 27.65)],
)
def test_the_figures_of_fastchess(match, elo, margin):
    found = estimate(match)
    assert found.elo == pytest.approx(elo, abs=0.01)
    assert (found.high - found.low) / 2 == pytest.approx(margin, rel=0.01)


def test_a_clean_sweep_has_one_bound():
    assert estimate(of_games(6, 0, 0)) == (None, pytest.approx(28.4, abs=0.1), None)
    assert estimate(of_games(0, 0, 6)) == (None, None, pytest.approx(-28.4, abs=0.1))


@pytest.mark.parametrize(("pairs", "least"), [([0, 0, 0, 0, 5], 0.6915), ([0, 0, 1, 0, 4], 0.5550)])
def test_a_few_pairs_say_no_less_than_the_exact_binomial_interval(pairs, least):
    assert simulated.expected(estimate(of_pairs(pairs)).low) == pytest.approx(least, abs=1e-4)


def test_the_games_of_an_opening_count_as_one_where_they_go_together():
    def play(rng):
        return simulated.play_openings(rng, rng.binomial(1, 0.6, 50), 1)

    assert simulated.coverage(play, 0.6, 1000) >= 0.93


def test_nearly_a_clean_sweep_has_a_usable_interval():
    elo, low, high = estimate(of_games(18, 1, 1))
    assert 100 < low < round(elo) == 436 < high < 1000


def test_nothing_but_draws_leaves_room_for_doubt():
    elo, low, high = estimate(of_games(0, 100, 0))
    assert (elo, low) == (0, pytest.approx(-high))
    assert 5 < high < 30


def test_every_small_match_has_finite_figures_in_order():
    for counts in itertools.product([0, 1, 2, 5, 10**7], repeat=3):
        elo, low, high = estimate(of_games(*counts))
        figures = [each for each in (low, elo, high) if each is not None]
        assert all(map(math.isfinite, figures))
        assert figures == sorted(set(figures))


@pytest.mark.slow
def test_repeats_are_not_evidence():
    agents = [f"minimax:depth={depth},tie_break=first" for depth in (1, 4)]
    config = {"game": "tic-tac-toe", "agents": agents}
    results = arena.run(config, workers=1)
    for table in (results.standings, results.pairings):
        assert table[["elo_low", "elo_high"]].isna().all(axis=None)
    assert "2 distinct games" in results.warnings[0]
    assert "cannot tell" in results.findings[0]
    once, often = (
        arena.run(config | {"openings": {"plies": 1}, "games_per_pair": games}, workers=1)
        for games in (18, 400)
    )
    for table, column in itertools.product(("standings", "pairings"), ("elo", "elo_low")):
        expected = list(getattr(once, table)[column])
        assert list(getattr(often, table)[column]) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("measure", [simulated.coverage_by_game, simulated.coverage_by_pair])
def test_intervals_cover_the_truth(measure):
    assert all(0.93 <= measure(score, 0.3) <= 0.98 for score in (0.2, 0.5))
    assert measure(0.01, 0.3) >= 0.93


@pytest.mark.exhaustive
@pytest.mark.parametrize("measure", [simulated.coverage_by_game, simulated.coverage_by_pair])
@pytest.mark.parametrize("drawishness", [0, 0.3, 0.8])
def test_intervals_cover_the_truth_at_every_score(measure, drawishness):
    assert all(0.93 <= measure(score, drawishness) <= 0.98 for score in simulated.SCORES)
    assert all(measure(score, drawishness) >= 0.93 for score in simulated.ENDS)


@pytest.mark.parametrize(("openings", "repeats"), [(4, 100), (50, 1)])
@pytest.mark.parametrize(
    "score", [0.1, *(pytest.param(s, marks=pytest.mark.exhaustive) for s in (0.5, 0.7))]
)
@pytest.mark.slow
def test_intervals_over_openings_cover_the_truth(score, openings, repeats):
    assert 0.93 <= simulated.coverage_by_opening(score, openings, repeats) <= 0.98


@pytest.mark.slow
def test_intervals_cover_the_exact_score_that_verify_finds():
    seats = arena.verify("tic-tac-toe", "minimax:depth=2,heuristic=zero").seats
    chances = [list(vars(seat.vs_random).values()) for seat in (seats.first, seats.second)]
    score = sum(win + draw / 2 for win, draw, _ in chances) / 2
    found = simulated.coverage(lambda rng: simulated.play_pairs(rng, 50, *chances), score, 3000)
    assert 0.93 <= found <= 0.98
