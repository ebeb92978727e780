"""A worker that runs a user's machine code itself plays the games that a host would."""

import json
from pathlib import Path

import pytest

import arena
from arena.agents.launch import launch, trial_start
from arena.agents.random_agent import RandomAgent
from arena.config.tournaments import read_config
from arena.referee import play_game
from tests.helpers import REPEATABLE, command

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("insisting_on_machine_code")]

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


def in_process(write, condition, action):
    """Launch the agent as a worker would."""
    read = read_config(config(write, condition, action), {})
    spec = read.agents[0].spec
    compiled = trial_start(spec, read.game, read.limits).compiled
    return launch(spec, read.game, read.limits, lazy=True, compiled=compiled)


def test_a_host_is_started_only_for_what_python_must_score(write, tmp_path, monkeypatch):
    tournament = config(write, "board[0, 0]", "return (piece + board[5, 0]) * 2**62 / 2**61")
    arena.run(tournament | {"move_limit": 2}, workers=1)
    assert (tmp_path / "loads.txt").read_text() == "x"  # Only the trial before the games.
    tournament["openings"] = {"file": write("openings.txt", FULL_COLUMNS)}
    compiled = arena.run(tournament, workers=1).games[REPEATABLE]
    assert (tmp_path / "loads.txt").read_text() == "x" + "xxx"
    monkeypatch.setenv("ARENA_JIT", "0")
    assert arena.run(tournament, workers=1).games[REPEATABLE].equals(compiled)


def test_an_error_in_the_heuristic_is_a_forfeit_with_the_users_traceback(write):
    with in_process(write, RARELY, "return board[6, 0]") as agent:
        opening = arena.position("connect-four", FULL_COLUMNS)
        game = play_game(opening, [RandomAgent(), agent], (0, 0))
        assert "IndexError: index 6 is out of bounds" in game.detail
        assert "line 8, in score" in agent.take_log().failures[0]


@pytest.mark.parametrize(
    "fault",
    [
        # Neither loop is long enough for the machine code to give up, so it stalls the worker.
        "for i in range(10**6):\n            for j in range(10**6): piece = (piece + j) % 11",
        pytest.param("while board[0, 0]: pass", marks=pytest.mark.exhaustive),
    ],
    ids=["stalling", "endless"],
)
def test_a_hang_loses_the_game_and_not_the_run(write, fault):
    keys = {"openings": {"file": write("openings.txt", FULL_COLUMNS)}, "limits": {"watchdog": 0.3}}
    games = arena.run(config(write, RARELY, fault, **keys), workers=1).games
    assert ["watchdog" in detail for detail in games.detail] == [True, True]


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
    action = "return np.lib.stride_tricks.as_strided(board, (2,), (8,))[1]"
    read = read_config(config(write, "True", action), {})
    trial = trial_start(read.agents[0].spec, read.game, read.limits)
    assert (trial.failure, trial.compiled) == (None, None)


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
    compiled = arena.tune(tournament, workers=1)
    monkeypatch.setenv("ARENA_JIT", "0")
    hosted = arena.tune(tournament, workers=1)
    assert (compiled.values, compiled.elo) == (hosted.values, hosted.elo)
