"""Tuning, and what the loop lets any format do."""

import json
import sqlite3
from contextlib import closing, suppress
from dataclasses import replace

import pytest
import yaml

import arena
from arena.tournament.formats import FORMATS
from arena.tournament.formats.base import Format, PairingRequest
from tests.helpers import command, json_of, start, stopped_in_round_two, wait_until

MINE = {"name": "mine", "type": "greedy", "heuristic": "weighted"}
DEEP = {"name": "mine", "type": "minimax", "depth": 2}
RANGES = {"weights.centre": [-10, 10], "weights.threes": [-10, 10]}


def config(agent=MINE, ranges=RANGES, games=600, game="connect-four", **more):
    tune = {"agent": "mine", "games": games, "ranges": ranges}
    return {"game": game, "agents": [agent, "greedy"], "tune": tune, **more}


def openings_of(games, game="connect-four"):
    lines = (" ".join(row.moves.split()[: row.opening_plies]) for row in games.itertuples())
    return {arena.position(game, line).text for line in lines}


@pytest.mark.exhaustive
def test_tuning_finds_better_weights_for_connect_four():
    found = arena.tune(config(), workers=2)
    assert found.better
    assert found.values["weights.threes"] > 0


@pytest.mark.slow
@pytest.mark.usefixtures("interpreted")
def test_tuning_finds_a_better_agent_and_confirms_it_on_fresh_openings(tmp_path):
    ranges = {"weights.centre": [-10, 10], "weights.twos": [-10, 10]}
    small = config(ranges=ranges, games=200, game="tic-tac-toe", openings={"plies": 2})
    found = arena.tune(small, tmp_path, workers=2)
    assert found.better
    assert 0 < found.elo_low < found.elo < found.elo_high
    assert 160 < found.games <= 200
    assert found.values["weights.twos"] > 0

    results = arena.load(tmp_path)
    games = results.games
    last = games[(games["first"] == "tuned") | (games["second"] == "tuned")]
    assert len(games) - found.games == len(last) == found.confirmation_games
    assert games["game_id"].is_unique
    assert openings_of(last, "mnk").isdisjoint(openings_of(games.drop(last.index), "mnk"))
    assert list(results.standings["agent"]) == ["tuned", "mine"]
    assert results.findings == [found.verdict]
    assert 'aria-label="weights.twos against round"' in (tmp_path / "report.html").read_text()

    weights = yaml.safe_load((tmp_path / "tuned.yaml").read_text())["weights"]
    assert {f"weights.{name}": value for name, value in weights.items()} == found.values
    assert arena.tune(small, workers=1) == found
    assert arena.tune(small, tmp_path, workers=1) == replace(found, played_now=0)
    assert arena.tune(small, seed=1, workers=1).values != found.values


@pytest.mark.slow
@pytest.mark.usefixtures("interpreted")
def test_it_says_no_better_when_the_values_change_nothing():
    """Three marks in a line end the game, so no unfinished position has them."""
    agent = MINE | {"type": "minimax", "depth": 1, "tie_break": "first"}
    found = arena.tune(config(agent, {"weights.threes": [1, 9]}, 8, "tic-tac-toe"), workers=1)
    assert found.elo == 0
    assert not found.better
    assert "no better" in found.verdict
    assert found.games == 8


@pytest.mark.slow
def test_a_whole_number_is_tuned_on_a_few_openings_that_are_still_split(tmp_path):
    agent = {"name": "mine", "type": "minimax", "depth": 1}
    found = arena.tune(
        config(agent, {"depth": [1, 4]}, 400, openings={"plies": 1}), tmp_path, workers=1
    )
    assert found.values["depth"] in (3, 4)
    assert isinstance(found.values["depth"], int)
    assert "only 3 openings" in found.warnings[0]
    games = arena.load(tmp_path).games
    assert games["game_id"].is_unique
    assert len(games) == found.games + found.confirmation_games
    assert openings_of(games[: found.games]).isdisjoint(openings_of(games[found.games :]))


CAREFUL = """
def choose(position, context, care=0.0, spare=1):
    moves = position.legal_moves()
    range(spare)
    return min(moves, key=lambda m: abs(int(m) - 4)) if context.rng.random() < care else moves[0]
"""


@pytest.mark.slow
def test_a_plugins_options_are_tuned_and_its_agent_file_moves_with_the_project(tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "careful.py").write_text(CAREFUL)
    agent = {"name": "mine", "type": "python", "source": "careful.py"}
    tuning = config(agent, {"options.care": [0, 1], "options.spare": [1, 5]}, 8)
    (project / "t.yaml").write_text(json.dumps(tuning))
    found = json_of("tune", "t.yaml", "--workers", 1, cwd=project)
    assert [type(each) for each in found["values"].values()] == [float, int]
    assert found["warnings"] == []
    project = project.rename(tmp_path / "moved")
    played = arena.run(
        {"game": "connect-four", "agents": [project / "reports/t/tuned.yaml", "random"]}, workers=1
    )
    assert played.standings["forfeits"].sum() == 0

    (project / "t.yaml").write_text(json.dumps(config(agent, {"options.cure": [0, 1]})))
    refused = command("tune", "t.yaml", cwd=project)
    assert refused.returncode == 2
    assert "cure" in refused.stderr


@pytest.mark.slow
@pytest.mark.usefixtures("interpreted")
def test_a_function_is_tuned_and_only_the_last_match_is_explained(tmp_path):
    def score(position, player, spare=0.0):
        return spare

    agent = {"name": "mine", "type": "greedy", "heuristic": score}
    arena.tune(config(agent, {"weights.spare": [0, 1]}, 8, "tic-tac-toe"), tmp_path, workers=1)
    for run in (tmp_path, arena.load(tmp_path)):
        assert {each.loser for each in arena.explain(run).losses} == {"mine", "tuned"}


def stored_count(folder):
    address = f"file:{folder}/arena.db?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as store:
        return store.execute("SELECT count(*) FROM games").fetchone()[0]
    return 0


@pytest.mark.slow
def test_a_tuning_that_stops_part_way_goes_on_to_the_same_result(tmp_path):
    tuning = config(DEEP, {"depth": [1, 2]}, 200)

    with stopped_in_round_two():
        arena.tune(tuning, tmp_path, workers=1)
    assert "unfinished" in arena.load(tmp_path).warnings[0]
    kept, whole = stored_count(tmp_path), arena.tune(tuning, workers=1)
    assert kept > 0
    resumed = arena.tune(tuning, tmp_path, workers=1)
    assert resumed == replace(whole, played_now=whole.played_now - kept)


@pytest.mark.exhaustive
def test_a_killed_tuning_goes_on_to_the_same_result(tmp_path):
    (file := tmp_path / "t.yaml").write_text(json.dumps(config(DEEP, {"depth": [1, 2]}, 6000)))
    out = tmp_path / "out"
    process = start("tune", file, "--out", out, "--workers", 1)
    wait_until(lambda: stored_count(out) > 500)
    process.kill()
    process.communicate()
    assert "unfinished" in json_of("report", out)["warnings"][0]
    kept, resumed, whole = (
        stored_count(out),
        arena.tune(file, out, workers=1),
        arena.tune(file, workers=1),
    )
    assert resumed == replace(whole, played_now=whole.played_now - kept)


@pytest.mark.slow
@pytest.mark.usefixtures("interpreted")
def test_run_plays_the_agents_as_written_and_points_to_tune():
    results = arena.run(config(games_per_pair=2), workers=1)
    assert len(results.games) == 2
    assert "arena tune" in results.warnings[0]


@pytest.mark.parametrize(
    ("tuning", "message"),
    [
        (config(MINE | {"name": "mind"}), 'unknown agent "mine". Did you mean "mind"?'),
        (config(ranges={"weights.center": [0, 1]}), 'Did you mean "centre"?'),
        (config(ranges={"weight.centre": [0, 1]}), 'Did you mean "weights"?'),
        (config(ranges={"weights.centre": [3, 3]}), "is empty. Widen it"),
        (config(ranges={"weights.centre": [3, 1]}), "is empty. Write [1, 3]"),
        (config(ranges={"weights.centre": []}), "Write it as [0, 10]"),
        (config(ranges={"weights.centre": ["low", 1]}), 'expected a number, but found "low"'),
        (config(ranges={"weights.centre": [0, "inf"]}), "expected a number"),
        (config(ranges={"weights": [0, 1]}), "Give each a range"),
        (config(ranges={"heuristic": [0, 1]}), "not a number"),
        (config(ranges={}), "give from 1 to"),
        (config(DEEP, {"depth": [0, 4]}), "at least 1"),
        (config(DEEP, {"depth": [1, 2.5]}), "a whole number"),
        (config(DEEP, {"pruning": [0, 1]}), "not a number"),
        (config(DEEP), "has no weights"),
        (config(games=6), "Use at least 8"),
        (config(openings=["44"]), "only one opening"),
        ({"game": "connect-four", "agents": ["greedy", "random"]}, 'has no "tune"'),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, tuning, message):
    with pytest.raises(arena.InputError) as raised:
        arena.tune(tuning, tmp_path / "out")
    assert message in str(raised.value)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_match_that_plays_on_is_the_same_as_a_longer_one(tmp_path, monkeypatch):
    class PlayingOn(Format):
        def pair_rounds(self):
            yield [PairingRequest("greedy", "random")]
            yield [PairingRequest("greedy", "random", first_pair=self.plan.pairs, pairs=3)]

    match = {"game": "tic-tac-toe", "agents": ["greedy", "random"], "openings": ["a1", "b2"]}
    longer = arena.run(match | {"games_per_pair": 10}, workers=1)
    monkeypatch.setitem(FORMATS, "round-robin", PlayingOn)
    arena.run(match | {"games_per_pair": 4}, tmp_path, workers=1)
    stored = arena.load(tmp_path)
    assert list(stored.games["game_id"]) == list(longer.games["game_id"])
    assert stored.pairings.equals(longer.pairings)
