import contextlib
from functools import cache
from random import Random

import pytest

import arena
from arena.analysis.judge import Judge, Verdict
from arena.analysis.solved_cache import SolvedCache, solved_file
from arena.core.position import game_of


def random_game(game, seed):
    position, rng = arena.position(game), Random(seed)
    while not position.outcome:
        position = position.play(rng.choice(position.legal_moves()))
    return position


@cache
def sure_winner(position, plies):
    """Who can force a win within `plies`, by plain minimax with no heuristic."""
    if position.outcome or not plies:
        return position.outcome.winner if position.outcome else None
    winners = {sure_winner(position.play(move), plies - 1) for move in position.legal_moves()}
    return next(each for each in (position.player, None, 1 - position.player) if each in winners)


def naive_depth(position, move):
    for plies in range(1, 30):
        loses = sure_winner(position.play(move), plies - 1) == 1 - position.player
        if loses or sure_winner(position, plies) == position.player:
            return plies
    raise AssertionError("It is no blunder.")


@pytest.mark.parametrize(("game", "opening"), [("tic-tac-toe", 2), ("othello:size=4", 5)])
def test_a_blunder_has_one_depth_in_a_game_and_in_an_exam(game, opening, interpreted):
    """Tic-tac-toe's scores count plies, and Othello's do not, so each way to a depth is taken."""
    blunders = []
    for end in (random_game(game, seed) for seed in range(6)):
        judged = Judge(game_of(end)).judge_game(end, opening)
        blunders += [each for each in judged if each.verdict is Verdict.BLUNDER]
    assert len({each.depth for each in blunders}) > 1
    for each in blunders:
        (alone,) = Judge(game_of(each.position)).judge_moves(each.position, [each.move])
        assert (alone.verdict, alone.proof) == (Verdict.BLUNDER, each.proof)
        assert each.depth == naive_depth(each.position, each.move)


@pytest.mark.parametrize("max_nodes", [3, 10, 30, 1000])
def test_the_losing_move_is_the_last_that_judging_every_move_does_not_clear(max_nodes):
    ends = [random_game("tic-tac-toe", seed) for seed in range(20)]
    lost = [(end, 1 - end.outcome.winner) for end in ends if end.outcome.winner is not None]
    assert lost
    for end, loser in lost:
        every = Judge(game_of(end), max_nodes).judge_game(end, 0)
        own = [e for e in every if e.position.player == loser and e.verdict is not Verdict.RIGHT]
        losing = Judge(game_of(end), max_nodes).losing_move(end, loser, 0)
        assert (losing.position, losing.move) == (own[-1].position, own[-1].move)


def test_only_a_larger_budget_asks_again_what_was_cut_short(tmp_path):
    start, asked = arena.position("tic-tac-toe"), []

    def answer(cache, nodes):
        def work_out():
            asked.append(nodes)
            return ("draw", True) if nodes >= 100 else (None, False)

        return cache.answer(start, ("value",), nodes, work_out)

    with solved_file(tmp_path) as file:
        with contextlib.closing(SolvedCache(game_of(start), file)) as first:
            assert [answer(first, nodes) for nodes in (10, 10, 5, 20)] == [None] * 4
        with contextlib.closing(SolvedCache(game_of(start), file)) as second:
            assert [answer(second, nodes) for nodes in (20, 100, 1)] == [None, "draw", "draw"]
    assert asked == [10, 20, 100]
