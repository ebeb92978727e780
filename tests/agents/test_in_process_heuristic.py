"""A worker that runs a user's machine code itself plays the games that a host would."""

import json
from pathlib import Path

import pytest

import arena
from arena.agents.launch import trial_start
from arena.config.tournament import read_config
from tests.helpers import REPEATABLE, command

pytestmark = pytest.mark.slow

HEURISTIC = """
import numpy as np
with open("loads.txt", "a") as file:
    file.write("x")

def score(board, piece):
    if {}:
        {}
    return (board[:, 3] == piece).sum() - board[5, 1] / 3
"""
RARELY = "board[0, 0] and board[0, 1] and not board[5, 6]"
"""In none of the positions on which the two forms are compared."""
FULL_COLUMNS = "1 1 1 1 1 1 2 2 2 2 2"


def config(write, condition, action, **keys):
    mine = write("mine.py", HEURISTIC.format(condition, action)) + ":score"
    agent = {"name": "d", "type": "minimax", "heuristic": mine, "board": "array"}
    agents = [agent | {"sweep": {"depth": [2, 3]}}]
    return {"game": "connect-four", "games_per_pair": 2, "agents": agents, **keys}


@pytest.mark.parametrize(
    ("condition", "action", "loads"),
    [
        ("False", "pass", [1]),
        ("board[2, 3]", "return (piece + board[5, 0]) * 2**62 / 2**61", [3]),
    ],
)
def test_a_host_is_started_only_for_what_python_must_score(
    write, tmp_path, monkeypatch, condition, action, loads
):
    tournament = config(write, condition, action)
    in_process = arena.run(tournament, workers=1).games[REPEATABLE]
    assert len((tmp_path / "loads.txt").read_text()) in loads
    monkeypatch.setenv("ARENA_JIT", "0")
    assert arena.run(tournament, workers=1).games[REPEATABLE].equals(in_process)


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("return board[6, 0]", "IndexError: index 6 is out of bounds"),
        pytest.param("while board[0, 0]: pass", "watchdog", marks=pytest.mark.exhaustive),
        # Neither loop is long enough for the machine code to give up, so it stalls the worker.
        (
            "for i in range(10**6):\n            for j in range(10**6): piece = (piece + j) % 11",
            "watchdog",
        ),
    ],
    ids=["index", "endless", "stalling"],
)
def test_a_fault_loses_the_game_and_not_the_run(write, tmp_path, fault, said):
    openings = {"file": write("openings.txt", FULL_COLUMNS)}
    keys = {"openings": openings, "games_per_pair": 2, "limits": {"watchdog": 0.3}}
    games = arena.run(config(write, RARELY, fault, **keys), tmp_path / "out", workers=1).games
    assert [said in detail for detail in games.detail] == [True, True]
    if said != "watchdog":
        assert any("line 8, in score" in log.read_text() for log in tmp_path.rglob("*.log"))


def test_check_says_in_json_whether_each_heuristic_compiled(write):
    text = "def plain(board, piece): return piece\ndef loud(board, piece): print(); return 0"
    mine = write("mine.py", text)
    agents = [
        {"name": name, "type": "greedy", "heuristic": f"{mine}:{name}", "board": "array"}
        for name in ("plain", "loud")
    ]
    path = write("c.yaml", json.dumps({"game": "connect-four", "agents": [*agents, "random"]}))
    found = json.loads(command("check", Path(path), "--json").stdout)
    assert [each["compiled"] for each in found["agents"]] == [True, False, None]


def test_code_that_could_write_outside_its_arrays_stays_in_its_host(write):
    def may_run_in_a_worker(action):
        read = read_config(config(write, "True", action), {})
        trial = trial_start(read.entrants[0].spec, read.game, read.limits)
        assert trial.failure is None
        return trial.compiled is not None

    assert may_run_in_a_worker("return board[0, 1]")
    assert not may_run_in_a_worker("return np.lib.stride_tricks.as_strided(board, (2,), (8,))[1]")


@pytest.mark.exhaustive
def test_each_candidate_in_tuning_plays_with_its_own_weights(write, monkeypatch):
    text = "def score(board, piece, centre=0): return centre * (board[:, 3] == piece).sum()"
    mine = {"name": "mine", "type": "greedy", "board": "array"}
    tournament = {
        "game": "connect-four",
        "openings": {"plies": 2},
        "agents": [mine | {"heuristic": write("mine.py", text) + ":score"}, "random"],
        "tune": {"agent": "mine", "games": 100, "ranges": {"weights.centre": [-1.0, 1.0]}},
    }
    in_process = arena.tune(tournament, workers=1)
    monkeypatch.setenv("ARENA_JIT", "0")
    hosted = arena.tune(tournament, workers=1)
    assert (in_process.values, in_process.elo) == (hosted.values, hosted.elo)
