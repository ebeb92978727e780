import contextlib
import sqlite3

import pytest

import arena
from arena.core.record import Result
from arena.stats.sprt import SequentialTest, Sprt, log_likelihood_ratio
from tests.helpers import repeatable
from tests.stats.simulated import sprt_error_rate

CONFIG = {"game": "tic-tac-toe", "agents": ["greedy", "random"], "sprt": {"elo0": 0, "elo1": 20}}


@pytest.mark.parametrize(
    ("pairs", "model", "elo0", "elo1", "llr"),
    [
        ([365, 16618, 36229, 16974, 390], "normalized", 0, 2, 2.25),
        ([127, 4883, 10712, 5150, 104], "normalized", -1.75, 0.25, 3.01),
        ([0, 0, 0, 0, 5550], "normalized", 0, 5, 111.82),
        ([223, 9863, 21279, 10037, 246], "logistic", 0.5, 2.5, -3.07),
        ([871, 26175, 55983, 26678, 821], "logistic", 0, 2, -4.98),
    ],
)
def test_the_figures_of_fastchess(pairs, model, elo0, elo1, llr):
    test = Sprt(elo0=elo0, elo1=elo1, model=model)
    assert log_likelihood_ratio(test, pairs) == pytest.approx(llr, rel=0.01)
    assert (test.lower, test.upper) == pytest.approx((-2.944, 2.944), abs=0.001)


@pytest.mark.parametrize("order", [range(200), range(199, -1, -1)])
def test_nothing_but_wins_stops_at_the_same_pair_in_any_order(order):
    test = SequentialTest(Sprt(elo0=0, elo1=50), 100, "cap")
    test.observe((number, Result.of(number % 2), str(number)) for number in order)
    assert (test.progress.decision, test.progress.pairs) == ("H1", 23)
    assert 2.944 < test.progress.llr < 3.1


@pytest.mark.parametrize("is_h1_true", [False, True])
@pytest.mark.parametrize(
    ("model", "trials"),
    [
        ("logistic", 100),
        pytest.param("logistic", 300, marks=pytest.mark.exhaustive),
        ("normalized", 20),
        pytest.param("normalized", 100, marks=pytest.mark.exhaustive),
    ],
)
@pytest.mark.slow
def test_errors_are_as_rare_as_promised(model, trials, is_h1_true):
    standard_error = (0.05 * 0.95 / trials) ** 0.5
    assert sprt_error_rate(model, is_h1_true, trials) <= 0.05 + 2 * standard_error


@pytest.mark.slow
def test_the_stop_depends_on_neither_workers_nor_a_resume(tmp_path):
    whole = arena.run(CONFIG, workers=1)
    games = 2 * whole.sprt["pairs"]
    assert (whole.sprt["decision"], whole.played_now, len(whole.games)) == ("H1", games, games)
    assert not whole.warnings
    capped = arena.run(CONFIG | {"games_per_pair": 14}, tmp_path, workers=1)
    assert (capped.sprt["decision"], capped.sprt["pairs"], capped.passed) == (None, 7, True)
    assert "cap" in capped.warnings[0]
    with contextlib.closing(sqlite3.connect(tmp_path / "arena.db")) as store, store:
        store.execute("DELETE FROM games WHERE game_id = ?", (capped.games.game_id[5],))
    resumed = arena.run(CONFIG, tmp_path, workers=3)
    again = arena.run(CONFIG, tmp_path, workers=1)
    assert (resumed.played_now, again.played_now) == (games - 13, 0)
    for results in (resumed, again, arena.load(tmp_path)):
        assert (results.sprt, repeatable(results)) == (whole.sprt, repeatable(whole))
        assert results.standings.equals(whole.standings)


@pytest.mark.slow
def test_stored_games_beyond_the_stop_stay_out_of_the_tables(tmp_path):
    plain = arena.run(CONFIG | {"sprt": None, "games_per_pair": 400}, tmp_path, workers=1)
    tested = arena.run(CONFIG, tmp_path, workers=1)
    assert (plain.sprt, tested.played_now) == (None, 0)
    assert repeatable(tested) == repeatable(plain)[: 2 * tested.sprt["pairs"]]


@pytest.mark.parametrize(
    ("change", "pairs", "reason"),
    [
        ({"openings": {"plies": 1}}, 9, "openings ran out"),
        ({"agents": [f"minimax:depth={d},tie_break=first" for d in (4, 1)]}, 20, "was the same"),
    ],
)
@pytest.mark.slow
def test_it_stops_undecided_rather_than_count_repeats(change, pairs, reason):
    results = arena.run(CONFIG | change | {"sprt": {"elo0": 0, "elo1": 60}}, workers=1)
    assert (results.sprt["decision"], results.sprt["pairs"]) == (None, pairs)
    assert reason in results.warnings[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"agents": ["greedy", "random", "minimax"]}, "there are 3"),
        ({"sprt": {"elo0": 5, "elo1": 5}}, "must be more than"),
        ({"sprt": {"elo0": 0}}, '"elo1" is missing'),
        ({"sprt": {"elo0": 0, "elo1": 5, "alpha": 5}}, "less than 0.5"),
        ({"sprt": {"elo0": 0, "elo1": 500, "model": "normalized"}}, "within 200"),
    ],
)
def test_a_test_that_makes_no_sense_is_refused(change, message):
    with pytest.raises(arena.InputError, match=message):
        arena.run(CONFIG | change)
