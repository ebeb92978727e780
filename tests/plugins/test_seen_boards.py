"""Reading the form of a board, and the game on it, from copies taken as a game went on."""

import enum
import sys
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest

from arena.api.arguments import game_argument
from arena.plugins.conventions.convention import Container, OwnNumber, Shape
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.seen.boards import games_shown
from arena.plugins.conventions.trying.forms import Forms
from arena.plugins.conventions.trying.trials import Trials


@pytest.fixture
def shown(tmp_path, monkeypatch):
    """Return a function that gives each form of some boards, with the moves on the last."""
    path = tmp_path / "seen_program.py"
    path.write_text('SIDES = "x", "o"\n')
    module = ModuleType("seen_program")
    vars(module).update(__file__=str(path), Disc=Disc)
    monkeypatch.setitem(sys.modules, module.__name__, module)

    def shown(game, *boards):
        with Trials([module], {}) as trials:
            forms = Forms(ProgramOutline([module]), trials, game_argument(game))
            games = games_shown(boards, forms)
        return [(each.form, " ".join(each.positions[-1].history)) for each in games]

    return shown


class Disc(enum.Enum):
    NONE = 0
    RED = 1
    GOLD = 2


def grid(rows, columns, empty, pieces):
    return [[pieces.get((r, c), empty) for c in range(columns)] for r in range(rows)]


def test_any_marks_are_read_and_the_first_to_appear_is_the_first_players(shown):
    first, later = {(1, 1): " O "}, {(1, 1): " O ", (0, 0): " X ", (2, 0): " O "}
    [(form, _)] = shown("tic-tac-toe", grid(3, 3, "[ ]", first), grid(3, 3, "[ ]", later))
    assert (form.shape, form.empty, form.marks) == (Shape.ROWS, "[ ]", (" O ", " X "))

    [(form, _)] = shown("tic-tac-toe", [*"1234X6789"], [*"O234X678X"])
    assert (form.shape, form.empty, form.marks) == (Shape.FLAT, OwnNumber.TEXT_FROM_1, ("X", "O"))

    cells = [[SimpleNamespace(size=9, of=mark) for mark in row] for row in grid(3, 3, "", later)]
    [(form, _)] = shown("tic-tac-toe", cells)
    assert (form.attribute, form.empty, form.marks) == ("of", "", (" O ", " X "))


def test_a_mark_that_has_not_appeared_is_guessed_from_the_programs_text(shown):
    [(form, _), *_] = shown("tic-tac-toe", [*"----o----"])
    assert form.marks == ("o", "x")


def test_the_way_up_is_the_one_in_which_no_disc_floats(shown):
    pieces = {(0, 3): Disc.GOLD, (1, 3): Disc.RED, (0, 0): Disc.GOLD}
    [(form, moves)] = shown("connect-four", grid(6, 7, Disc.NONE, pieces))
    assert form.is_upside_down
    assert [mark.path for mark in form.marks] == ["Disc.GOLD", "Disc.RED"]
    assert moves == "4 4 1"

    array = np.array(grid(7, 6, 0, {(2, 5): -1, (2, 4): 1}), dtype=float)
    [(form, moves)] = shown("connect-four", array)
    assert (form.shape, form.container) == (Shape.COLUMNS, Container.FLOAT_ARRAY)
    assert (form.is_upside_down, form.marks, moves) == (False, (-1, 1), "3 3")

    [(form, moves)] = shown("connect-four", [[], ["r", "y"], [], [], [], [], []])
    assert (form.is_sparse, form.marks, moves) == (True, ("r", "y"), "2 2")


def test_an_othello_board_may_start_mirrored_and_show_the_legal_moves(shown):
    start = {(3, 3): "B", (4, 4): "B", (3, 4): "W", (4, 3): "W"}
    after = start | {(2, 4): "B", (3, 4): "B", (2, 3): "*", (2, 5): "*", (4, 5): "*"}
    [(form, moves)] = shown("othello", grid(8, 8, ".", start), grid(8, 8, ".", after))
    assert (form.empty, form.marks, form.is_upside_down, moves) == (".", ("B", "W"), True, "e6")


def test_sowing_shows_the_order_of_a_mancala_board(shown):
    # The third pit ends in the store, so the same player goes on to sow the last pit.
    [(form, moves)] = shown("kalah", [5, 5, 5, 5, 4, 4, 0, 4, 4, 0, 5, 5, 0, 2])
    assert (form.shape, form.is_upside_down, moves) == (Shape.RING, True, "3 6")


def test_what_is_no_board_shows_no_game(shown):
    weights = [[3, 2, 3], [2, 4, 2], [3, 2, 3]]
    visits = [[0] * 9, [0, 7, 0, 7, 0, 0, 0, 0, 7]]
    for values in ([weights], visits, [5, 6], ["text"], [None], [{"depth": 3}], [[[1], 2]]):
        assert shown("tic-tac-toe", *values) == []
        assert shown("kalah", *values) == []


def test_the_moves_between_two_chess_positions_are_worked_out(shown):
    fens = (
        "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1",
        "rnbqkbnr/pp1ppppp/8/2p5/4P3/5N2/PPPP1PPP/RNBQKB1R b KQkq - 1 2",
    )
    [(form, moves)] = shown("chess", *fens)
    assert (form.shape, moves) == (Shape.FEN, "e2e4 c7c5 g1f3")
