"""How a game in plain Python is drawn, and which cells its moves take."""

import json
import random
from xml.etree import ElementTree

import pytest

import arena
from arena.core.board import Board
from arena.core.position import game_of, state_of
from arena.views.boards import board_svg

GAME = """
def start():
    return {board}

def moves(board, player):
    return {moves}

def play(board, player, move):
    {play}
    return 3 - player

def winner(board, player):
    return None

{more}
"""


@pytest.fixture
def start_of(write):
    def start_of(board, moves="[0]", play="pass", more=""):
        text = GAME.format(board=board, moves=moves, play=play, more=more)
        return arena.position(write("game.py", text))

    return start_of


def drawn(position):
    return Board.of(position).as_text().split("\n")


def clicks(position):
    layout, state = game_of(position).layout, state_of(position)
    return {move: layout.cells_of(state, move) for move in position.legal_moves()}


def test_small_numbers_are_discs_and_the_last_move_is_marked(start_of):
    start = start_of("[[0, 0, 2], [0, 0, 0]]", "[(1, 1)]", "board[move[0]][move[1]] = player")
    assert drawn(start.play("b2")) == ["  a  b  c", "1 .  .  O", "2 . [X] ."]
    assert start.move_at(1, 1) == "b2"


def test_minus_one_is_the_second_players_disc_where_there_is_no_two(start_of):
    assert start_of("[[1, 0, -1]]").board == ("X.O",)
    assert start_of("[[1, 2, -1]]").board == (("X", "O", "-1"),)


def test_wide_and_negative_numbers_line_up(start_of):
    start = start_of("[[0, 12], [-100, 2]]", "[(0, 0)]")
    assert start.board == (("0", "12"), ("-100", "2"))
    assert drawn(start) == ["     a     b", "1    0    12", "2 -100     2"]


def test_a_board_that_will_hold_large_numbers_is_numbers_from_the_start(start_of):
    assert start_of("[0, 1, 2]", play="board[0] += 1").board == (("0", "1", "2"),)


def test_a_large_number_that_the_sample_missed_leaves_the_discs_as_they_are(start_of):
    game = game_of(start_of("[0, 1, 2]"))
    late = arena.position(str(game.source.file.path), "7,1,2 1")
    assert late.board == ("7XO",)


def test_the_widest_board_has_a_name_for_each_column(start_of):
    start = start_of("[[0] * 32 for _ in range(32)]", "[(31, 31)]", "board[31][31] = player")
    lines = drawn(start.play("af32"))
    assert lines[0].endswith(" z aa ab ac ad ae af")
    assert lines[-1].index("[X]") + 1 == len(lines[0]) - 1


def test_pieces_as_wide_as_emoji_line_up(start_of):
    start = start_of("[[1, 0], [0, 2]]", "[(0, 1)]", more="PIECES = {1: '🐺', 2: 'o'}")
    assert drawn(start) == ["   a   b", "1 🐺   .", "2  .   o"]


def test_pieces_stay_text(start_of):
    start = start_of("[[1, 2]]", more=r"PIECES = {1: '<b>&', 2: '\x1b[2J\n'}")
    assert drawn(start)[1].split() == ["<b>&", r"\x1b[2J"]
    picture = ElementTree.fromstring(board_svg(Board.of(start)))
    assert {"<b>&", r"\x1b[2J"} <= {each.text for each in picture.iter()}


def test_a_tuple_of_rows_and_columns_is_a_path(start_of):
    moves = "[(0, 1), (1, 1, 1, 1), (0, 0, 1, 2), (0, 0, 0, 2, 1, 2), (-1, -1)]"
    assert list(clicks(start_of("[[0, 0, 0], [0, 0, 0]]", moves)).values()) == [
        [(0, 1)],
        [(1, 1)],
        [(0, 0), (1, 2)],
        [(0, 0), (0, 2), (1, 2)],
        [],
    ]


def test_a_bare_number_is_clicked_where_it_changes_its_one_cell(start_of):
    drop = "board[1 if board[1][move] == 0 else 0][move] = player"
    start = start_of("[[0, 0], [1, 0]]", "[0, 1]", drop)
    assert clicks(start) == {"0": [(0, 0)], "1": [(1, 1)]}
    assert drawn(start)[0].split() == ["0", "1"]


def test_bare_numbers_all_get_buttons_if_some_change_several_cells(start_of):
    start = start_of("[0, 0, 0]", "[1, 2]", "board[:move] = [player] * move")
    assert clicks(start) == {"1": [], "2": []}


@pytest.mark.parametrize("board", ["[[0] * 4 for _ in range(4)]", "np.zeros((4, 4), np.int8)"])
def test_a_move_is_found_in_a_view_that_leaves_out_a_border(start_of, board):
    view = "import numpy as np\ndef view(board): return [row[1:-1] for row in board[1:-1]]"
    start = start_of(board, "[(1, 2)]", "board[1][2] = player", view)
    assert clicks(start) == {"b1": [(0, 1)]}
    assert drawn(start.play("b1")) == ["  a  b", "1 . [X]", "2 .  ."]


def test_cells_may_depend_on_the_player(start_of):
    start = start_of("[[0], [0]]", more="def cells(board, move, player): return [(player - 1, 0)]")
    assert (clicks(start), clicks(start.play("0"))) == ({"0": [(0, 0)]}, {"0": [(1, 0)]})


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("LOOK = 'checkered'", 'Did you mean "chequered"'),
        ("LOOK = 'pits'", "1 by 2 cells are drawn"),
        ("LOOK = 'sub-boards'", "needs a function sub_board_winners"),
        ("LOOK = 'sub-boards'\ndef sub_board_winners(board): return [0] * 3", "do not fill"),
        ("PIECES = {'X': 1}", "a character for each number"),
        ("def view(board): return 'XO'", r"view\(\) gave 'XO' \(game.py, line 15\)"),
        ("def view(board): return [[0], [0, 0]]", "rows of equal length"),
        ("def view(board): return [0] * (1 + board[0])", "must always give 1 by 1"),
        ("def view(board): return board[5]", r"view\(\) raised IndexError.*line 15"),
        ("def cells(board, move): return [(0, 2)]", r"\(0, 2\), which is off the board"),
        ("def cells(board, move): return 'a1'", r"cells\(\) gave 'a1'.*list of \(row, column\)"),
    ],
)
def test_a_mistake_in_the_drawing_is_explained(start_of, more, message):
    with pytest.raises(arena.ArenaError, match=message):
        drawn(start_of("[0, 0]", play="board[0] = 1", more=more).play("0"))


def test_kalah_is_a_ring_of_pits_between_two_stores():
    assert drawn(arena.position("kalah:pits=3,seeds=2", "2")) == [
        "     3   2   1",
        "    (2) (2) (2)",
        "|0|             |1|",
        "    (2) [0] (3)",
        "     1   2   3",
    ]


def test_ultimate_tic_tac_toe_shows_the_boards_won_and_where_to_play():
    position = arena.position("ultimate-tic-tac-toe", "b1 d1 c1 g1 a1")
    assert Board.of(position).sub_boards == ("1**", "***", "***")
    assert drawn(position.play("e5"))[-3:] == [
        "  X . .   boards won; * to play in",
        "  . * .",
        "  . . .",
    ]
    assert drawn(position)[1] == "1[X] X  X | O  .  . | O  .  ."


@pytest.mark.parametrize(
    "game", ["kalah", "gomoku:size=7", "breakthrough", "isolation", "ultimate-tic-tac-toe"]
)
def test_each_shipped_move_has_its_own_clicks_and_a_stored_board_looks_the_same(game):
    position, chance = arena.position(game), random.Random(0)
    while not position.outcome:
        paths = [tuple(path) for path in clicks(position).values()]
        assert all(paths) and len(set(paths)) == len(paths)
        position = position.play(chance.choice(position.legal_moves()))
    board = Board.of(position)
    stored = Board.from_json(json.loads(json.dumps(board.to_json())))
    assert (stored.as_text(), board_svg(stored)) == (board.as_text(), board_svg(board))


CLASS = """
from typing import NamedTuple

class Game(NamedTuple):
    player: int = 0
    board = [[10, "X"], [3]]
    def legal_moves(self): return ["go"]
    def play(self, move): return Game(1)
    def is_over(self): return self.player == 1
    def winner(self): return 0
    def __str__(self): return "its own text"
"""


def test_a_class_is_a_grid_in_pictures_and_its_own_text_in_a_terminal(write):
    board = Board.of(arena.position(write("own.py", CLASS) + ":Game"))
    texts = ElementTree.fromstring(board_svg(board)).findall(".//{*}text")
    assert [each.text for each in texts] == ["10", "X", "3"]
    assert texts[0].get("x") == texts[2].get("x") != texts[1].get("x")
    assert board.as_text() == "its own text"
