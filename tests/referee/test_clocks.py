"""Moves to go, and clocks of an agent's own."""

import sys

import pytest

import arena
from arena.config.tournaments import read_config
from arena.core.agent import Turn
from arena.core.limits import Clock
from arena.tournament.schedule import Schedule
from tests.agents.playing import endings, play

PLUG_IN = """
    def choose(position, context):
        context.report(score=context.seconds, depth=context.moves_to_go, nodes=context.increment)
        return position.legal_moves()[0]
"""
PROGRAM = """
    import json, sys
    for line in sys.stdin:
        told = json.loads(line)
        stats = dict(score=told["seconds"], depth=told["moves_to_go"], nodes=told["increment"])
        print(json.dumps({"move": told["legal_moves"][0], **stats}), flush=True)
"""


def schedule(*agents, **keys):
    named = [{"name": f"a{at}", "type": "random", **each} for at, each in enumerate(agents)]
    return Schedule(read_config({"game": "tic-tac-toe", "agents": named, **keys}, {}), {})


def test_time_is_given_again_after_each_period_and_carries_over():
    turn, seen = Turn(0, Clock(60, 0.5, moves=2)), []
    for used in (10, 20, 30, 40):
        turn.spend(used)
        seen.append((turn.seconds, turn.moves_to_go))
    assert seen == [(50.5, 1), (91, 2), (61.5, 1), (82, 2)]


def test_a_clock_with_only_an_increment_starts_with_one():
    turn = Turn(0, schedule({}, {}, time="0+0.5").config.limits.clock)
    assert turn.seconds == 0.5
    turn.spend(0.25)
    assert turn.seconds == 0.75


@pytest.mark.parametrize("time", ["0", "0+0", "40/0"])
def test_a_clock_with_no_time_at_all_is_bad_input(time):
    with pytest.raises(arena.InputError, match="not a time control"):
        schedule({}, {}, time=time)


def test_an_agent_that_spends_its_share_uses_most_of_a_period_but_never_all():
    turn = Turn(0, Clock(60, moves=40))
    for _ in range(40):
        turn.spend(turn.stop_time(None) - turn.began)
    assert 60 < turn.seconds < 63


@pytest.mark.parametrize(
    ("time", "matchups"),
    [
        ("10+0.1", (5987677743947965619, 9120140911308067062)),
        ({"per_move": 0.5}, (2879973544203308288, 6680259067769577539)),
        ("inf", (4171912390673997174, 7499930460954417635)),
    ],
)
def test_clocks_keep_the_ids_of_the_first_release(time, matchups):
    assert schedule({}, {}, time=time).pairing("a0", "a1").matchups == matchups


def test_an_agents_clock_changes_only_its_own_games():
    plain, odds = schedule({}, {}, {}, time=10), schedule({}, {}, {"time": "40/5"}, time=10)
    assert plain.pairing("a0", "a1") == odds.pairing("a0", "a1")
    assert plain.pairing("a0", "a2") != odds.pairing("a0", "a2")


def test_one_timed_agent_limits_the_workers():
    assert schedule({}, {"time": 5}).setup.most_at_once()
    assert not schedule({"time": "inf"}, {"time": "inf"}, time=5).setup.most_at_once()


@pytest.mark.parametrize("time", ["40/60+0.5", "inf", "per_move=0.00001", "100", "0+0.5"])
def test_a_one_line_spec_spells_its_clock_as_it_was_read(time):
    config = read_config({"game": "mnk", "agents": ["random", f"random:time={time}"]}, {})
    assert config.agents[1].name == str(config.agents[1].spec) == f"random:time={time}"


@pytest.mark.slow
def test_plug_ins_and_programs_are_told_their_own_clocks(write):
    agents = [
        {"name": "plug-in", "type": "python", "source": write("a.py", PLUG_IN), "time": "2/100+7"},
        {"name": "program", "type": "process", "command": [sys.executable, write("b.py", PROGRAM)]},
    ]
    config = {"game": "tic-tac-toe", "agents": agents, "games_per_pair": 2, "time": "3/500"}
    moves = arena.run(config, workers=1).moves
    for name, seconds, to_go, increment in [
        ("plug-in", [100, 107, 214], [2, 1, 2], 7),
        ("program", [500, 500, 500], [3, 2, 1], 0),
    ]:
        for _, told in moves[moves.agent == name].groupby("game_id"):
            assert list(told.score[:3]) == pytest.approx(seconds, abs=3)
            assert (list(told.depth[:3]), set(told.nodes)) == (to_go, {increment})


@pytest.mark.slow
def test_only_the_agent_with_the_short_clock_runs_out(write):
    source = write("slow.py", "import time\nwhile input(): time.sleep(0.2); print('b2')")
    agents = [
        {"name": name, "type": "process", "command": [sys.executable, "-S", source], "time": time}
        for name, time in (("rushed", 0.01), ("easy", "inf"))
    ]
    games = play("tic-tac-toe", *agents, time=0.01)
    assert endings(games) == ["timeout"] * 2
    assert [each.result for each in games] == ["second", "first"]
