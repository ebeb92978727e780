from random import Random

import pytest

import arena
from arena.core.errors import InputError
from arena.core.position import game_of, state_of
from arena.search.perft import perft
from tests.helpers import command

pytestmark = pytest.mark.needs("pyspiel")


def test_tic_tac_toe_has_its_published_counts_and_value():
    assert perft(arena.position("openspiel:id=tic_tac_toe"), 5) == 15_120
    assert arena.solve("openspiel:id=tic_tac_toe", "X(1_1)").value == "draw"


def test_a_player_may_move_twice_running():
    game = "openspiel:id=dots_and_boxes(num_rows=1,num_cols=2)"

    def winner(position):
        if position.outcome:
            return position.outcome.winner
        found = {winner(position.play(move)) for move in position.legal_moves()}
        return next(each for each in (position.player, None, 1 - position.player) if each in found)

    position, players = arena.position(game), []
    while position.outcome is None:
        value = {position.player: "win", None: "draw"}.get(winner(position), "loss")
        assert arena.solve(game, " ".join(position.history)).value == value
        players.append(position.player)
        position = position.play(position.legal_moves()[0])
    assert players[-1] == players[-2]


def test_the_first_seat_is_whoever_starts():
    mate = arena.position("openspiel:id=chess", "f3 e5 g4 Qh4#")
    assert (mate.player, mate.outcome.winner) == (0, 1)


@pytest.mark.parametrize("name", ["nim", "amazons", "twixt"])
def test_moves_are_distinct_words(name):
    position, rng = arena.position(f"openspiel:id={name}"), Random(0)
    while moves := position.legal_moves():
        assert len(moves) == len(state_of(position).inner.legal_actions())
        assert " ".join(moves).replace(",", " ").split() == moves
        position = position.play(rng.choice(moves))


def test_the_spelling_of_parameters_changes_no_definition():
    one, other = (arena.position(f"openspiel:id={id}") for id in ("hex", "hex(board_size=11)"))
    assert game_of(one).definition() == game_of(other).definition()


@pytest.mark.parametrize(
    ("id", "reason"),
    [
        ("backgammon", "it has chance"),
        ("phantom_ttt", "hidden information"),
        ("matrix_pd", "do not take turns; .*not zero-sum"),
        ("chinese_checkers(players=3)", "for 3, not 2 players"),
        ("hex(size=3)", "Unknown parameter 'size'"),
        ("hex(board_size=0)", "Check its parameters"),
        ("connect_four(rows=-1)", "Check its parameters"),
    ],
)
def test_other_games_are_refused_with_the_reason(id, reason):
    with pytest.raises(InputError, match=reason):
        arena.position(f"openspiel:id={id}")


def test_an_unknown_game_is_exit_2_with_one_line():
    done = command("perft", "openspiel:id=brekthrough", 1)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert 'Did you mean "breakthrough"?' in done.stderr
