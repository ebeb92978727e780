"""A game that could not be played is void, not lost."""

import json
import sys

import pytest

import arena
from tests.helpers import command, json_of, repeatable

pytestmark = pytest.mark.slow

NEEDS_A_SERVICE = """
import os, arena
def choose(position, context):
    if os.environ.get("DOWN") in ("always", str(position.player)):
        print(file=open("asked", "a"))
        raise arena.Unavailable("the service is down")
    return position.legal_moves()[0]
"""


AS_A_PROGRAM = """
import json, os, sys
for line in sys.stdin:
    told = json.loads(line)
    is_down = os.environ.get("DOWN") in ("always", str(told["player"]))
    print('{"unavailable": "no network"}' if is_down else told["legal_moves"][0], flush=True)
"""


def config(write, *others, **keys):
    """The first agent is a program, which starts far more quickly than a host does."""
    words = [sys.executable, "-S", write("a.py", AS_A_PROGRAM)]
    agents = [{"name": "a", "type": "process", "command": words}, *(others or ["random"])]
    return {"game": "tic-tac-toe", "games_per_pair": 4, "agents": agents, **keys}


def run(config, out=None):
    return arena.run(config, out, workers=1)


def test_an_outage_is_in_no_table_and_the_next_run_plays_it(tmp_path, write):
    agents = [write("a.py", NEEDS_A_SERVICE), "random", "greedy"]
    keys = {"game": "tic-tac-toe", "games_per_pair": 10, "agents": agents}
    file, out = write("t.yaml", json.dumps(keys)), tmp_path / "out"
    down = json_of("run", file, "--out", out, "--workers", 1, env={"DOWN": "always"}, code=3)
    assert down["void"] == [{"agent": "a", "cause": "the service is down", "games": 20}]
    assert (down["games"], (tmp_path / "asked").read_text()) == (10, "\n" * 3)
    assert sum(row["games"] for row in down["standings"] if row["agent"] == "a") == 0
    assert arena.load(out).void == down["void"]
    assert "the service is down" in (out / "report.html").read_text(encoding="utf-8")
    up = json_of("run", file, "--out", out, "--workers", 1)
    assert (up["played_now"], up["void"]) == (20, [])
    assert repeatable(arena.load(out)) == repeatable(run(file))


def test_only_the_void_games_are_played_by_the_next_run(tmp_path, write, monkeypatch):
    monkeypatch.setenv("DOWN", "1")
    part = run(config(write), tmp_path / "out")
    assert list(part.games["first"]) == ["a"] * 2
    assert part.void == [{"agent": "a", "cause": "no network", "games": 2}]
    monkeypatch.delenv("DOWN")
    assert run(config(write), tmp_path / "out").played_now == 2


@pytest.mark.parametrize(
    "keys",
    [{"format": "swiss"}, {"format": "knockout"}, {"sprt": {"elo0": 0, "elo1": 50}}],
    ids=str,
)
def test_nothing_is_decided_while_games_are_void(tmp_path, write, monkeypatch, keys):
    others = ["random"] if "sprt" in keys else ["random", "greedy", "minimax:depth=2"]
    keys = keys | {"games_per_pair": 10 if "sprt" in keys else 2}
    monkeypatch.setenv("DOWN", "always")
    down = run(config(write, *others, **keys), tmp_path / "out")
    assert (bool(down.void), down.winner, (down.sprt or {}).get("decision")) == (True, None, None)
    monkeypatch.delenv("DOWN")
    resumed = run(config(write, *others, **keys), tmp_path / "out")
    assert repeatable(resumed) == repeatable(run(config(write, *others, **keys)))


def test_an_outage_costs_no_marks(tmp_path, write, monkeypatch):
    expect = [{"agent": "a", "max_forfeits": 0, "points": 2}, {"agent": "a", "max_blunders": 9999}]
    monkeypatch.setenv("DOWN", "always")
    marking = config(write, expect=expect)
    marking["agents"][0]["sandbox"] = False
    down = run(marking, tmp_path / "out")
    assert list(down.marks.status) == ["unfinished"]
    monkeypatch.delenv("DOWN")
    up = run(marking, tmp_path / "out")
    assert (list(up.marks.points), up.passed, up.void) == ([2], True, [])


@pytest.mark.parametrize("verb", ["verify", "examine"])
def test_an_outage_is_no_verdict_on_an_agent(write, verb):
    done = command(verb, "tic-tac-toe", write("a.py", NEEDS_A_SERVICE), env={"DOWN": "always"})
    assert (done.returncode, done.stdout) == (3, "")
    assert "The agent is unavailable: the service is down" in done.stderr


@pytest.mark.parametrize("format", ["round-robin", "swiss", "knockout"])
@pytest.mark.parametrize("names", ["ab", pytest.param("abcd", marks=pytest.mark.exhaustive)])
def test_two_agents_that_do_not_load_win_nothing_from_each_other(tmp_path, write, format, names):
    for name in names:
        write(f"class/{name}.py", "def choose(:")
    keys = {"game": "tic-tac-toe", "games_per_pair": 2, "format": format}
    alone = run({**keys, "agents": [f"{tmp_path}/class/*.py"]}, tmp_path / "alone")
    assert (alone.standings.wins.sum(), alone.winner) == (0, None)
    assert not any("unfinished" in each for each in alone.warnings)


@pytest.mark.parametrize(
    "format",
    [
        "knockout",
        *(pytest.param(f, marks=pytest.mark.exhaustive) for f in ("round-robin", "swiss")),
    ],
)
def test_only_an_agent_that_loads_wins_among_those_that_do_not(tmp_path, write, format):
    for name in "abc":
        write(f"class/{name}.py", "def choose(:")
    keys = {"game": "tic-tac-toe", "games_per_pair": 2, "format": format}
    mixed = run({**keys, "agents": [f"{tmp_path}/class/*.py", "random"]}, tmp_path / "mixed")
    wins = mixed.standings.set_index("agent").wins
    assert wins["random"] == wins.sum() > 0
    assert mixed.winner == (None if format == "round-robin" else "random")


def test_two_agents_that_have_both_hung_win_no_game_that_was_not_played(write):
    words = [sys.executable, "-S", write("hang.py", "import time; input(); time.sleep(99)")]
    agents = [{"name": name, "type": "process", "command": words} for name in "ab"]
    keys = {"game": "tic-tac-toe", "games_per_pair": 20, "limits": {"watchdog": 0.05}}
    results = run({**keys, "agents": ["random", *agents]})
    assert results.crosstable.loc["a", "b"] == "0–0–0"
    assert [each["games"] for each in results.void] == [20]


def test_an_agent_that_is_not_there_wins_nothing_from_one_that_does_not_load(tmp_path, write):
    write("class/away.py", "import arena\nraise arena.Unavailable('no licence')")
    write("class/broken.py", "def choose(:")
    agent = {"type": "python", "source": f"{tmp_path}/class/*.py", "sandbox": False}
    results = run({"game": "tic-tac-toe", "agents": [agent]})
    assert results.games.empty
    assert results.void == [{"agent": "away", "cause": "no licence", "games": 100}]


def test_void_games_count_among_those_that_a_run_was_to_play(tmp_path, write):
    words = "match", "tic-tac-toe", write("a.py", NEEDS_A_SERVICE), "random", "--games", 6
    done = command(*words, "--workers", 1, "--out", tmp_path / "out", env={"DOWN": "always"})
    assert "Played 0 of 6 games now" in done.stderr
