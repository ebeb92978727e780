"""A Go engine that passes over dead stones, or repeats a board, keeps a game that it has won."""

import sys
from random import Random

import pytest

import arena
from arena.agents.ask import ask
from arena.core.agent import Turn
from arena.games.go_cleanup import Cleanup
from arena.processes.system import find_program
from tests.agents.playing import launched, play

HIDING = """
    import subprocess, sys
    program, *hidden = sys.argv[1:]
    go = subprocess.Popen([program, "--mode", "gtp"], stdin=-1, stdout=-1, text=True, bufsize=1)
    for command in sys.stdin:
        go.stdin.write(command)
        lines = iter(go.stdout.readline, "\\n")
        print("".join(line for line in lines if line.strip() not in hidden), flush=True)
        if command.startswith("quit"):
            break
"""
SCRIPTED = """
    import sys
    answers = dict(word.split(":") for word in sys.argv[1:])
    answers["list_commands"] = "= " + "\\n".join(answers)
    for line in sys.stdin:
        print(answers.get(line.split()[0], "=") + "\\n", flush=True)
"""
GAME = "go:size=5,komi=0.5"
#   5  . X X O .    Black is to move. Once White's a1 is taken, Black has 15 points to 10.
#   4  . . X O O    While it stands, the empty points on the left are nobody's.
#   3  . . X O .
#   2  X . X O O
#   1  O . X O .
WON = "c1 d1 c2 d2 c3 d3 c4 d4 c5 d5 a2 e2 b5 e4 pass a1"
CLEAN = WON.replace("pass a1", "b4 pass")
CLEANUP, STATUS = "kgs-genmove_cleanup", "final_status_list"


def answer(write, moves, *answers, game=GAME):
    position = arena.position(game, moves)
    command = [sys.executable, "-S", write("engine.py", SCRIPTED), *answers]
    with launched(game, {"type": "gtp", "command": command}) as agent:
        agent.begin_game(0)
        return ask(agent, position, Turn(0))[0].move


@pytest.mark.needs("gnugo")
@pytest.mark.parametrize("hidden", [[], [CLEANUP], [CLEANUP, STATUS]], ids=len)
def test_gnugo_needs_no_flags_to_win_whatever_commands_it_offers(write, hidden):
    command = [sys.executable, "-S", write("hiding.py", HIDING), find_program("gnugo"), *hidden]
    engine = {"name": "gnugo", "type": "gtp", "command": command, "options": {"level": 1}}
    assert [each.result for each in play("go:size=7", engine, games=6)] == ["first", "second"] * 3


@pytest.mark.parametrize(
    ("answers", "move"),
    [
        ([f"{CLEANUP}:= B2"], "b2"),
        ([f"{CLEANUP}:? not now", f"{STATUS}:= A1"], "b1"),
        ([f"{CLEANUP}:= pass", f"{STATUS}:= A1"], "b1"),
        ([f"{STATUS}:= A1 Z9"], "b1"),
        ([f"{STATUS}:="], "pass"),
        ([f"{STATUS}:? the game is not over"], "b1"),
        ([], "b1"),
    ],
)
def test_a_pass_over_dead_stones_gives_way_to_their_capture(write, answers, move):
    assert answer(write, WON, "genmove:= pass", *answers) == move


def test_a_pass_that_wins_stands(write):
    assert answer(write, CLEAN, "genmove:= pass", f"{CLEANUP}:= B2") == "pass"


def test_nothing_is_played_for_an_engine_that_has_lost_anyway(write):
    assert answer(write, WON, "genmove:= pass", game="go:size=5,komi=7.5") == "pass"


def test_living_stones_are_not_taken_for_dead():
    cleanup = Cleanup(arena.position(GAME, WON))
    assert cleanup.likely_dead(Random(0)) == cleanup.stones_at(["a1"]) != 0


#   2  X X O .    White sends two stones, at b1 and then a1. Black takes both at c1, and White takes
#   1  O O . O    that stone back at b1. It is no simple ko, but it brings back an earlier board.
SENT_TWO = "a2 c2 b2 d1 e5 b1 pass a1 c1"


@pytest.mark.parametrize(("komi", "move"), [(50, "pass"), (-50, "b1")])
def test_an_engine_draws_by_repeating_a_board_only_if_it_is_not_ahead(write, komi, move):
    game = f"go:size=5,komi={komi}"
    assert arena.position(game, f"{SENT_TWO} b1").outcome.winner is None
    assert answer(write, SENT_TWO, "genmove:= B1", f"{STATUS}:=", game=game) == move


def test_an_engine_that_is_ahead_does_not_pass_into_a_repeated_board(write):
    game, moves = "go:size=5,komi=-50", "a2 c2 b2 d1 e5 a1 pass b1 c1 b1"
    assert arena.position(game, f"{moves} pass a1").outcome.winner is None
    assert answer(write, moves, "genmove:= pass", f"{CLEANUP}:= E4", game=game) == "e4"
