"""The built-in games in plain Python, held move by move to second implementations."""

from random import Random

import pytest

import arena
from arena.core.position import ending_of
from tests.games import plain_oracles as oracles


def rows_of(position):
    rows = position.text.split()[0]
    return [[int(cell) for cell in row.split(",")] for row in rows.split("/")]


def compare_random_games(name, make_oracle, options, games):
    """Play the same random games in Arena and in an oracle, and return the winners."""
    rng, winners = Random(1), set()
    start = arena.position({"name": name, **options})
    for _ in range(games):
        position, oracle = start, make_oracle(**options)
        while True:
            expected = oracle.rows()
            assert rows_of(position)[: len(expected)] == expected, position.history
            assert sorted(position.legal_moves()) == sorted(oracle.legal()), position.history
            if position.outcome:
                break
            assert position.player == oracle.player(), position.history
            move = rng.choice(position.legal_moves())
            position = position.play(move)
            oracle.play(move)
        assert position.outcome.winner == oracle.winner(), position.history
        winners.add(position.outcome.winner)
    return winners


DECISIVE, WITH_DRAWS = {0, 1}, {0, 1, None}


@pytest.mark.needs("pyspiel")
@pytest.mark.parametrize(
    ("name", "oracle", "options", "games", "winners"),
    [
        ("kalah", oracles.OpenSpielKalah, {}, 300, WITH_DRAWS),
        ("gomoku", oracles.OpenSpielGomoku, {"size": 5}, 100, WITH_DRAWS),
        ("gomoku", oracles.OpenSpielGomoku, {"size": 8}, 100, DECISIVE),
        ("gomoku", oracles.OpenSpielGomoku, {}, 10, DECISIVE),
        ("breakthrough", oracles.OpenSpielBreakthrough, {}, 40, DECISIVE),
        ("breakthrough", oracles.OpenSpielBreakthrough, {"rows": 6, "columns": 5}, 60, DECISIVE),
        ("breakthrough", oracles.OpenSpielBreakthrough, {"rows": 5, "columns": 6}, 60, DECISIVE),
        ("breakthrough", oracles.OpenSpielBreakthrough, {"rows": 4, "columns": 2}, 60, DECISIVE),
        ("breakthrough", oracles.OpenSpielBreakthrough, {"rows": 11, "columns": 3}, 20, DECISIVE),
        ("ultimate-tic-tac-toe", oracles.OpenSpielUltimate, {}, 30, WITH_DRAWS),
        *(
            pytest.param(*case, marks=pytest.mark.exhaustive)
            for case in [
                ("gomoku", oracles.OpenSpielGomoku, {}, 200, DECISIVE),
                ("gomoku", oracles.OpenSpielGomoku, {"size": 19}, 30, DECISIVE),
                ("breakthrough", oracles.OpenSpielBreakthrough, {}, 300, DECISIVE),
                ("ultimate-tic-tac-toe", oracles.OpenSpielUltimate, {}, 300, WITH_DRAWS),
            ]
        ),
    ],
)
def test_random_games_agree_with_openspiel(name, oracle, options, games, winners):
    assert compare_random_games(name, oracle, options, games) >= winners


@pytest.mark.parametrize(
    ("name", "oracle", "options", "games", "winners"),
    [
        ("kalah", oracles.NaiveKalah, {}, 12, DECISIVE),
        ("kalah", oracles.NaiveKalah, {"pits": 3, "seeds": 9}, 10, DECISIVE),
        ("kalah", oracles.NaiveKalah, {"pits": 2, "seeds": 2}, 20, DECISIVE),
        ("isolation", oracles.NaiveIsolation, {}, 10, DECISIVE),
        ("isolation", oracles.NaiveIsolation, {"rows": 3, "columns": 5}, 20, DECISIVE),
        ("ultimate-tic-tac-toe", oracles.NaiveUltimate, {}, 5, DECISIVE),
        *(
            pytest.param(*case, marks=pytest.mark.exhaustive)
            for case in [
                ("kalah", oracles.NaiveKalah, {"pits": 4, "seeds": 6}, 300, WITH_DRAWS),
                ("isolation", oracles.NaiveIsolation, {}, 300, DECISIVE),
                ("isolation", oracles.NaiveIsolation, {"rows": 9, "columns": 11}, 100, DECISIVE),
                ("ultimate-tic-tac-toe", oracles.NaiveUltimate, {}, 300, WITH_DRAWS),
            ]
        ),
    ],
)
def test_random_games_agree_with_a_naive_implementation(name, oracle, options, games, winners):
    assert compare_random_games(name, oracle, options, games) >= winners


def test_kalah_ends_with_every_seed_in_a_store_and_says_the_count():
    # The last seed of pit 1 lands in the empty pit 2, and takes the five that face it.
    end = arena.position("kalah:pits=3,seeds=3", "1,0,0,4/2,5,3,3 1").play("1")
    assert rows_of(end) == [[0, 0, 0, 10], [0, 0, 0, 8]]
    assert end.outcome.winner == 0
    assert "10 seeds to 8" in ending_of(end)


def test_six_in_a_row_wins_at_gomoku():
    before = arena.position("gomoku", "a1 a9 b1 c9 c1 e9 e1 g9 f1 i9")
    assert before.outcome is None
    assert before.play("d1").outcome.winner == 0


def test_taking_the_last_pawn_wins_at_breakthrough():
    position = arena.position("breakthrough:rows=4,columns=2", "0,0/0,2/1,0/0,0 1")
    assert position.play("a2b3").outcome.winner == 0
