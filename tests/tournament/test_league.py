"""Leagues: who meets whom, and what becomes of the games when the config changes."""

import json
from collections import Counter

import pytest

import arena
from arena.config.tournaments import read_config
from tests.helpers import command, repeatable, stopped_in_round_two
from tests.stats import simulated_league

FIRST_LEGAL = "def choose(position, context):\n    return position.legal_moves()[0]\n"
SOMETIMES_DOWN = """
import os, arena
def choose(position, context):
    if os.environ.get("ARENA_TEST_DOWN"):
        raise arena.Unavailable("the service is down")
    return context.rng.choice(position.legal_moves())
"""


def league(games, *agents, **keys):
    agents = [{"name": e, "type": "random"} if e in [*"abcde"] else e for e in agents]
    return {"game": "tic-tac-toe", "format": "league", "games": games, "agents": agents, **keys}


def run(config, out=None, **options):
    return arena.run(config, out, workers=1, **options)


def ids(results, without=""):
    games = results.games
    return {*games.game_id[(games["first"] != without) & (games["second"] != without)]}


def has_warning(results, words):
    return any(words in each for each in results.warnings)


def test_most_games_go_to_near_equals_and_each_pair_has_its_own_opening():
    truth = dict(zip(simulated_league.NAMES, simulated_league.LADDER, strict=True))
    schedule = simulated_league.schedule_of(format="league", games=2000)
    summary = simulated_league.play(schedule, truth, simulated_league.Random(0), 0)
    plan, near = summary.plan, 0
    for each in plan.pairings:
        near += 2 * each.pairs * (abs(truth[each.agent] - truth[each.opponent]) < 300)
    assert summary.games == 2000
    assert near > 1400  # A round-robin gives them 135 of its 435 pairings, or 620 games.
    assert plan.openings_used == 1000
    elos = [row["elo"] for row in summary.standings()]
    assert elos == sorted(elos, reverse=True)


@pytest.mark.exhaustive
def test_half_the_games_of_a_round_robin_give_its_gaps_and_honest_intervals():
    round_robin, found = simulated_league.side_by_side(games_per_pair=20, runs=100)
    assert found.gap_error <= round_robin.gap_error
    assert 0.93 <= found.coverage <= 0.97


@pytest.mark.slow
def test_the_games_depend_on_no_interruption_worker_or_order(tmp_path):
    config, out = league(120, "a", "b", "c", "greedy"), tmp_path / "out"
    whole = arena.run({**config, "agents": config["agents"][::-1]}, workers=2)

    with stopped_in_round_two():
        run(config, out)
    assert has_warning(arena.load(out), "of its 120 games")
    resumed = run(config, out)
    assert 0 < resumed.played_now < 120
    assert repeatable(resumed) == repeatable(whole) == repeatable(arena.load(out))
    assert run(config, out).played_now == 0


@pytest.mark.slow
def test_no_change_of_the_field_or_of_games_loses_or_replays_a_game(tmp_path):
    out = tmp_path / "out"
    first = run(league(60, "a", "b", "c"), out)
    waiting = run(league(60, "a", "b", "c", "d"), out)
    assert (waiting.played_now, ids(waiting)) == (0, ids(first))
    assert has_warning(waiting, 'none was left for d. Raise "games"')

    joined = run(league(100, "a", "b", "c", "d"), out)
    assert joined.played_now == 40
    assert ids(joined) > ids(first)
    assert len(ids(joined) - ids(joined, without="d")) > 20

    lowered = run(league(60, "a", "b", "c", "d"), out)
    assert (lowered.played_now, ids(lowered)) == (0, ids(first))
    assert has_warning(lowered, "40 more games")

    run(league(20, "a", "b", seed=1), out)
    run({"game": "tic-tac-toe", "games_per_pair": 2, "agents": ["random", "greedy"]}, out)
    left = run(league(100, "b", "c", "d"), out)
    assert ids(left) > ids(joined, without="a")
    back = run(league(100 + left.played_now, "a", "b", "c", "d"), out)
    assert (back.played_now, ids(back)) == (0, ids(joined) | ids(left))


@pytest.mark.slow
def test_a_retired_agent_keeps_its_games_without_its_file(tmp_path, write):
    old, out = write("old.py", FIRST_LEGAL), tmp_path / "out"
    sweep = {"name": "deep", "type": "minimax", "heuristic": "zero", "sweep": {"depth": [1, 2]}}
    before = run(league(80, "a", "b", "c", old, sweep), out)
    (tmp_path / "old.py").unlink()
    gone = {"type": "python", "source": str(old)}, sweep, {"name": "c"}, {"name": "nobody"}
    retired = [{**each, "retired": True} for each in gone]
    after = run(league(100, "a", "b", "c", *retired, anchor={"deep-1": 0}), out)
    assert after.played_now == 20
    assert ids(after) > ids(before)
    new = after.games[~after.games.game_id.isin(ids(before))]
    assert {*new["first"]} == {"a", "b"}
    assert after.standings.set_index("agent").elo["deep-1"] == 0
    assert has_warning(after, "no games in this league: nobody.")
    assert "Retired: c, deep-1, deep-2 and old." in " ".join(command("report", out).stdout.split())

    # Its games against an agent that has since changed are not that agent's games.
    changed = run(league(100, {"name": "a", "type": "greedy"}, "b", "c", *retired), out)
    assert ids(changed) & ids(after) == ids(after, without="a")
    replayed = run(league(100, "a", "b", "c", *retired), out, replay=["a"])
    met = {*replayed.games["second"][replayed.games["first"] == "a"]}
    assert (len(replayed.games), met) == (100, {"b"})


@pytest.fixture
def run_with(tmp_path, write):
    """Run a league with an agent that may be down, and return the exit code and the results."""

    def run_with(out, down="", **more):
        agent = {"type": "python", "source": str(write("far.py", SOMETIMES_DOWN)), **more}
        file = write("league.yaml", json.dumps(league(40, "a", "b", agent)))
        env = {"ARENA_TEST_DOWN": down, "ARENA_JIT": "0"}
        done = command("run", file, "--out", tmp_path / out, "--workers", 1, env=env)
        return done.returncode, arena.load(tmp_path / out)

    return run_with


@pytest.mark.slow
def test_void_games_are_left_out_on_retiring(run_with):
    code, down = run_with("out", down="yes")
    assert (code, {*down.games["first"]}) == (3, {"a", "b"})
    code, retired = run_with("out", down="yes", retired=True)
    assert (code, len(retired.games), {*retired.games["first"]}) == (0, 40, {"a", "b"})


@pytest.mark.exhaustive
def test_void_games_are_played_later_as_if_nothing_had_failed(run_with):
    assert run_with("resumed", down="yes")[0] == 3
    assert repeatable(run_with("resumed")[1]) == repeatable(run_with("whole")[1])


@pytest.mark.slow
def test_agents_that_only_repeat_their_games_stop_meeting(tmp_path, write):
    write("class/one.py", FIRST_LEGAL)
    write("class/broken.py", "def choose(:")
    write("class/other.py", FIRST_LEGAL.replace("[0]", "[-1]"))
    results = run(league(1000, str(tmp_path / "class/*.py"), openings={"plies": 1}))
    assert 18 < len(results.games) < 60
    times = Counter(results.games.groupby(["first", "moves"]).size())
    assert (times.total(), max(times) - min(times) <= 1) == (18, True)
    assert has_warning(results, "only repeat their games")
    assert has_warning(results, "broken does not load")
    assert not has_warning(results, "unfinished")


@pytest.mark.slow
def test_a_new_league_needs_two_agents_that_are_not_retired():
    with pytest.raises(arena.InputError, match="no two agents are left"):
        run(league(10, "a", {"name": "b", "retired": True}))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"games": None}, 'a league needs "games"'),
        ({"games": 7}, "7 is odd"),
        ({"games": 10**7}, "1,000,000|1000000"),
        ({"games_per_pair": 4}, "a league decides how often"),
        ({"format": "swiss"}, '"games" belongs to "format: league"'),
        ({"sprt": {"elo0": 0, "elo1": 5}}, "not a league"),
        (
            {"agents": ["random", {"name": "random", "type": "greedy", "retired": True}]},
            "two agents",
        ),
        (
            {"agents": ["random", {"type": "python", "source": "no/*.py", "retired": True}]},
            "only its",
        ),
        ({"agents": ["random", {"type": "greedy", "retired": "soon"}]}, "soon"),
        (
            {"format": "swiss", "games": None, "agents": ["random", "greedy:retired=true"]},
            "only a league has retired agents",
        ),
    ],
)
def test_a_faulty_league_is_refused(changes, words):
    with pytest.raises(arena.InputError, match=words):
        read_config(league(10, "a", "b") | changes, {})
