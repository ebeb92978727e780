import os
import re
from pathlib import Path
from random import Random

import pytest

import arena
from arena.core.position import game_of
from arena.core.scores import margin_of
from arena.search import exact
from arena.search.searcher import Searcher
from tests.helpers import json_of


def test_a_pass_does_not_end_the_game():
    position = arena.position("othello", "e6 f6 c4 c5 c6 d6 g7 f4 g4 g6 e7 h8 h6 g5 g8 f8")
    assert position.legal_moves() == ["pass"]
    assert sorted(position.play("pass").legal_moves()) == ["b4", "c3", "g3"]


@pytest.mark.needs("pyspiel")
def test_random_games_agree_with_openspiel():
    import pyspiel

    game, rng = pyspiel.load_game("othello"), Random(0)
    for _ in range(30):
        ours, theirs = arena.position("othello"), game.new_initial_state()
        while not theirs.is_terminal():
            actions = {theirs.action_to_string(each): each for each in theirs.legal_actions()}
            assert ours.legal_moves() == list(actions)
            move = rng.choice(ours.legal_moves())
            ours, theirs = ours.play(move), theirs.child(actions[move])
        assert ours.outcome.winner == {1: 0, 0: None, -1: 1}[theirs.returns()[0]]


@pytest.mark.slow
def test_black_loses_four_by_four_by_ten(interpreted):
    found = json_of("solve", "othello:size=4")
    assert (found["value"], found["margin"], found["plies"]) == ("loss", -10, None)


def naive_margin(position):
    if position.outcome:
        cells = "".join(position.board)
        lead = cells.count("XO"[position.player]) - cells.count("OX"[position.player])
        return lead + cells.count(".") * ((lead > 0) - (lead < 0))
    return max(-naive_margin(position.play(move)) for move in position.legal_moves())


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_endgames_agree_with_naive_minimax(seed, interpreted):
    rng, position = Random(seed), arena.position(f"othello:size={6 if seed % 2 else 8}")
    while "".join(position.board).count(".") > 7:
        position = position.play(rng.choice(position.legal_moves()))
    margins = {move: -naive_margin(position.play(move)) for move in position.legal_moves()}
    best = max(margins.values())
    searcher = Searcher(game_of(position))
    searcher.begin(position)
    assert margin_of(exact.solve(searcher)[1]) == best
    assert exact.best_moves(searcher) == [move for move in margins if margins[move] == best]


@pytest.mark.needs("reference")
def test_the_french_federations_endgames():
    problems = Path(os.environ["ARENA_REFERENCE"], "othello", "fforum-1-19.obf")
    for line in problems.read_text().splitlines():
        margins = {move.lower(): int(m) for move, m in re.findall(r"(\w\d):([-+]\d+)", line)}
        solution = arena.solve("othello", line)
        assert solution.margin == margins[solution.best] == max(margins.values())


@pytest.mark.slow
@pytest.mark.parametrize("text", ["-----OX--XO----- X", "--XX-OX--XO----- O"])
def test_a_position_that_starts_with_a_dash_is_not_taken_for_a_flag(text, interpreted):
    replies = len(arena.position("othello:size=4", text).legal_moves())
    assert json_of("perft", "othello:size=4", 1, text) == {"nodes": replies}


def test_a_transcript_may_be_run_together_and_leave_out_passes():
    assert arena.position("othello", "d3c3b3b2f5a3a1c1e3").history[-2:] == ("pass", "e3")
