"""Tic-tac-toe, mnk and Connect Four."""

from collections import Counter
from functools import cache
from random import Random

import pytest

import arena
from tests import naive


def test_tic_tac_toe_has_the_known_positions_and_games():
    @cache
    def endings(position):
        if position.outcome:
            return Counter([position.outcome.winner])
        return sum((endings(position.play(move)) for move in position.legal_moves()), Counter())

    assert endings(arena.position("tic-tac-toe")) == {0: 131_184, 1: 77_904, None: 46_080}
    assert endings.cache_info().currsize == 5_478


@pytest.mark.parametrize(
    ("game", "k"),
    [
        ("mnk:rows=8,columns=8,k=4", 4),
        ("mnk:rows=3,columns=8,k=5", 5),
        ("connect-four", 4),
        ("connect-four:rows=7,columns=8", 4),
        ("connect-four:rows=9,columns=4", 4),
        ("connect-four:rows=1,columns=9", 4),
        ("connect-four:rows=3,columns=9", 4),
    ],
)
def test_a_game_is_won_exactly_when_the_board_shows_a_line(game, k):
    rng = Random(2)
    for _ in range(12):
        position = arena.position(game)
        while position.outcome is None:
            assert not naive.has_line(position.board, k)
            mover, position = position.player, position.play(rng.choice(position.legal_moves()))
        assert position.outcome.winner == (mover if naive.has_line(position.board, k) else None)


def test_a_win_on_the_last_cell_is_no_draw():
    position = arena.position("connect-four", "211131416572345677654327654322345677654321")
    assert (len(position.history), position.outcome.winner) == (42, 1)


@pytest.mark.parametrize("text", ["a1 b2", "A1,B2", " a1,  b2 ", "X../.O./...", "x../.o./..."])
def test_a_position_may_be_spelled_in_many_ways(text):
    assert arena.position("tic-tac-toe", text).board == ("X..", ".O.", "...")


def test_connect_four_moves_may_be_run_together():
    position = arena.position("connect4", "4453")
    assert position == arena.position("connect-four", "4 4,5 3")
    assert position.board[-2:] == ("...O...", "..OXX..")


@pytest.mark.parametrize(
    ("game", "text", "cause"),
    [
        ("tic-tac-toe", "a1 a1", 'move 2: "a1" is not a legal move'),
        ("tic-tac-toe", "a1 a2 b1 b2 c1 c2", "the game is over"),
        ("tic-tac-toe", "XX./.../...", "2 X and 0 O"),
        ("tic-tac-toe", "X../...", "write 3 rows"),
        ("tic-tac-toe", "XXX/OO./O..", "ended a move earlier"),
        ("connect-four:rows=2,columns=2", "X./..", "empty cell below"),
        ("connect-four:rows=8,columns=8", "", "at most 7 rows"),
        ("mnk:k=4", "", "no line of 4 fits"),
    ],
)
def test_an_impossible_position_is_refused_with_the_cause(game, text, cause):
    with pytest.raises(arena.InputError, match=cause):
        arena.position(game, text)
