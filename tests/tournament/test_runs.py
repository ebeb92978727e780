import itertools
import os
import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy
import pytest
from platformdirs import user_cache_path

import arena
from arena.games.connect_four import ConnectFour
from arena.games.mnk import TicTacToe
from arena.tournament.openings import random_openings
from tests.helpers import repeatable

CONFIG = {
    "game": "connect-four",
    "seed": 3,
    "games_per_pair": 20,
    "openings": {"plies": 2},
    "agents": ["random", "greedy", {"name": "deep", "type": "minimax", "depth": 4}],
}


@pytest.fixture(scope="module")
def unbroken():
    return repeatable(arena.run(CONFIG, workers=1))


def by_id(games):
    return {game["game_id"]: game for game in games}


@pytest.mark.slow
def test_the_games_do_not_depend_on_the_workers(unbroken):
    assert repeatable(arena.run(CONFIG, workers=3)) == unbroken


@pytest.mark.slow
def test_the_games_do_not_depend_on_the_order_of_agents(unbroken):
    reversed_run = arena.run({**CONFIG, "agents": CONFIG["agents"][::-1]}, workers=1)
    assert by_id(repeatable(reversed_run)) == by_id(unbroken)


@pytest.mark.slow
def test_another_seed_gives_other_games(unbroken):
    assert (
        not by_id(repeatable(arena.run(CONFIG, seed=4, workers=1))).keys() & by_id(unbroken).keys()
    )


@pytest.mark.slow
def test_every_record_replays_and_each_opening_is_played_from_both_seats(unbroken):
    for game in unbroken:
        winner = arena.position("connect-four", game["moves"]).outcome.winner
        assert game["result"] == {0: "first", 1: "second", None: "draw"}[winner]
    for one, other in zip(unbroken[::2], unbroken[1::2], strict=True):
        assert (one["first"], one["moves"][:3]) == (other["second"], other["moves"][:3])
    openings = [game["moves"][:3] for game in unbroken[::2]]
    assert openings == openings[:10] * 3
    assert len(set(openings)) == 10


@pytest.mark.slow
def test_only_what_is_missing_is_played(tmp_path, unbroken):
    def played(**changes):
        return arena.run({**CONFIG, **changes}, out=tmp_path, workers=1).played_now

    assert played(games_per_pair=14) == 42
    assert played() == 18
    assert played() == 0
    assert played(agents=[*CONFIG["agents"], "minimax:depth=2"]) == 60
    assert (
        played(agents=["greedy", "random", {"name": "deep", "type": "minimax", "depth": 3}]) == 40
    )
    assert played(games_per_pair=2) == 0
    assert len(arena.load(tmp_path).games) == 6
    assert played() == 0
    assert repeatable(arena.load(tmp_path)) == unbroken


@pytest.mark.parametrize("kept", [14, 15])
@pytest.mark.slow
def test_a_match_stopped_part_way_plays_exactly_the_rest(tmp_path, kept):
    config = {**CONFIG, "agents": ["random", "greedy"]}
    whole = arena.run(config, out=tmp_path, workers=1)
    with closing(sqlite3.connect(tmp_path / "arena.db")) as db, db:
        for game_id in whole.games.game_id[kept:]:
            db.execute("DELETE FROM games WHERE game_id = ?", (game_id,))
    assert f"{kept} of its 20 games" in arena.load(tmp_path).warnings[0]
    resumed = arena.run(config, out=tmp_path, workers=1)
    assert resumed.played_now == 20 - kept
    assert repeatable(resumed) == repeatable(whole)
    assert resumed.standings.equals(whole.standings)


@pytest.mark.slow
def test_twins_play_independent_games():
    twins = [{"name": name, "type": "random"} for name in "ab"]
    games = arena.run(
        {"game": "connect-four", "games_per_pair": 10, "agents": twins}, workers=1
    ).games
    assert games.moves.nunique() == 10


@pytest.mark.parametrize(
    ("game", "plies", "count"),
    [(TicTacToe(), 2, 72), (TicTacToe(), 8, 222), (ConnectFour(), 4, 1120)],
)
def test_random_openings_are_all_the_distinct_unfinished_positions(game, plies, count):
    openings = list(random_openings(game, plies, seed=1))
    assert len(openings) == len(set(openings)) == count
    assert {(len(each.history), each.outcome) for each in openings} == {(plies, None)}


@pytest.mark.slow
def test_openings_repeat_only_once_they_are_used_up():
    config = {"game": "mnk", "games_per_pair": 40, "openings": {"plies": 1}}
    games = arena.run({**config, "agents": ["random", "greedy"]}, workers=1).games
    firsts = [moves[:2] for moves in games.moves[::2]]
    assert len(set(firsts[:9])) == 9
    assert firsts == (firsts[:9] * 3)[:20]
    assert games.game_id.is_unique


@pytest.mark.slow
def test_a_script_needs_no_main_guard_and_nothing_is_written(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(f"import arena\nprint(len(arena.run({CONFIG!r}, workers=2).games))")
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "60\n"
    assert list(tmp_path.iterdir()) == [script]


def test_openings_are_found_even_where_most_lines_end_early():
    assert len(list(itertools.islice(random_openings(ConnectFour(), 38, seed=0), 40))) == 40


@pytest.mark.slow
def test_no_expectation_holds_until_its_games_are_played(tmp_path):
    config = {
        "game": "connect-four",
        "agents": ["minimax", "random"],
        "limits": {"max_nodes": 1000},
        "expect": [{"agent": "random", "max_losses": 0}],
    }
    with pytest.raises(arena.UnfinishedError, match="between minimax and random"):
        arena.run(config, out=tmp_path, workers=1)
    assert not arena.load(tmp_path).passed
    assert "undecided" in repr(arena.load(tmp_path))


@pytest.mark.slow
def test_python_values_are_read_as_their_yaml_would_be(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", os.environ.get("ARENA_CACHE", str(user_cache_path("arena"))))
    monkeypatch.setenv("HOME", str(tmp_path))
    sweep = {"depth": [1, None], "table": numpy.array([True])}
    config = {"game": "mnk", "agents": [{"name": "d", "type": "minimax", "sweep": sweep}]}
    results = pickle.loads(pickle.dumps(arena.run(config, out="~/run", workers=1)))
    assert set(results.games["first"]) == {"d-1-true", "d-null-true"}
    assert (tmp_path / "run/arena.db").exists()
