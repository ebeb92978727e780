import pytest

import arena
from tests.helpers import ROOT


def after(game, start, moves):
    position = arena.position(game, start)
    for move in moves:
        position = position.play(move)
    return position


@pytest.mark.parametrize("plies", [7, 8])
@pytest.mark.parametrize(
    ("game", "start", "repeating", "roaming"),
    [
        ("chess", "", "Nc3 Nc6 Nb1 Nb8 Nc3 Nc6 Nb1 Nb8", "Nc3 Nc6 Na4 Na5 Nc3 Nc6 Nb1 Nb8"),
        (
            "checkers",
            "B:WK32:BK1",
            "1-5 32-28 5-1 28-32 1-5 32-28 5-1 28-32",
            "1-5 32-28 5-9 28-24 9-5 24-28 5-1 28-32",
        ),
    ],
)
def test_positions_differ_if_only_one_is_drawn_or_about_to_be(
    game, start, repeating, roaming, plies
):
    one, other = (after(game, start, line.split()[:plies]) for line in (repeating, roaming))
    assert (one.board, one.player) == (other.board, other.player)
    assert one != other
    assert one == after(game, start, repeating.split()[:plies])


def test_a_transposition_is_the_same_position():
    assert len({after("chess", line, []) for line in ("Nf3 Nf6 Nc3", "Nc3 Nf6 Nf3")}) == 1


def test_go_positions_differ_if_only_one_may_retake_the_ko():
    ko = after("go:size=4", "b1 c1 a2 d2 b3 c3 c2 b2", [])
    no_ko = after("go:size=4", "b1 c1 a2 d2 b3 c3 pass b2", [])
    assert (ko.board, ko.player) == (no_ko.board, no_ko.player)
    assert ko != no_ko


def test_a_grid_is_new_lists_with_the_marks_asked_for():
    position = arena.position("tic-tac-toe", "a1 c2 b1")
    assert position.grid(0, first=1, second=2) == [[1, 1, 0], [0, 0, 2], [0, 0, 0]]
    assert position.grid(empty=None, mine="me", theirs="you")[1] == [None, None, "me"]
    assert position.grid(" ")[0] == ["X", "X", " "]
    assert arena.position("checkers").grid(0, mine=1, theirs=-1)[::7] == [[0, 1] * 4, [-1, 0] * 4]
    with pytest.raises(arena.InputError, match="not both"):
        position.grid(0, first=1, theirs=2)


@pytest.mark.parametrize(
    ("game", "row", "move"),
    [("mnk", 0, "c1"), ("othello", 3, "c4"), ("connect4", None, "3"), ("go", 0, "c9")],
)
def test_the_move_at_a_cell(game, row, move):
    assert after(game, "", []).move_at(row=row, column=2) == move


@pytest.mark.parametrize("game", ["tic-tac-toe", "othello", "checkers", "chess", "go"])
def test_text_and_start_lead_back_to_the_position(game):
    position = start = after(game, "", [])
    for _ in range(3):
        position = position.play(position.legal_moves()[-2])
    assert arena.position(game, position.text).board == position.board
    assert (arena.position(game, position.start), position.state) == (start, None)


def test_a_users_own_state_is_at_hand():
    assert arena.position(f"{ROOT}/agents/nim.py:Nim", "a1").state.heaps == (2, 4, 5)
