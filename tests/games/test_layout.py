"""What a game tells a board that is drawn or clicked on."""

import json

import pytest

import arena
from arena.core.board import Board
from arena.core.board_layout import BoardLayout
from arena.core.position import game_of, last_cell, state_of
from arena.views.boards import CHECK, board_svg
from tests.helpers import ROOT


@pytest.mark.parametrize(
    ("game", "moves", "move", "cells"),
    [
        ("tic-tac-toe", "", "c1", [(0, 2)]),
        ("mnk:rows=2,columns=5", "", "e2", [(1, 4)]),
        ("connect-four", "4 4", "4", [(3, 3)]),
        ("othello", "", "f5", [(4, 5)]),
        ("othello:size=4", "XO-------------- O", "pass", []),
        ("checkers", "B:W6,15:B1", "1x10x19", [(0, 1), (2, 3), (4, 5)]),
        ("chess", "8/P7/8/8/8/8/8/k6K w - - 0 1", "a7a8q", [(1, 0), (0, 0)]),
        ("go", "", "j1", [(8, 8)]),
        ("go", "", "pass", []),
    ],
)
def test_a_move_names_its_cells_in_the_order_of_clicking(game, moves, move, cells):
    position = arena.position(game, moves)
    assert move in position.legal_moves()
    assert game_of(position).layout.cells_of(state_of(position), move) == cells
    assert last_cell(position.play(move)) == (cells[-1] if cells else None)


@pytest.mark.parametrize(
    ("game", "move"), [(f"{ROOT}/agents/nim.py:Nim", "a1"), ("tree:leaves=[[1,2],[3,4]]", "1")]
)
def test_a_game_that_draws_itself_as_text_marks_no_cell(game, move):
    position = arena.position(game, move)
    assert last_cell(position) is None
    assert Board.of(position).as_text() == str(position)


@pytest.mark.parametrize(
    ("game", "moves", "lines"),
    [
        ("tic-tac-toe", "a1 b2", ["  a  b  c", "1 X  .  .", "2 . [O] .", "3 .  .  ."]),
        ("connect-four:rows=3,columns=2", "2 2", [" 1  2", " .  .", " . [O]", " .  X"]),
        ("go:size=2", "a1", ["  a  b", "2 .  .", "1[X] ."]),
    ],
)
def test_a_board_is_drawn_with_its_labels_and_the_last_move(game, moves, lines):
    assert Board.of(arena.position(game, moves)).as_text().split("\n") == lines


def test_checkers_is_drawn_with_the_range_of_squares_in_each_row():
    lines = Board.of(arena.position("checkers", "9-13")).as_text().split("\n")
    assert lines[2:4] == [" 9-12    .     b     b     b", "13-16[b]    .     .     ."]


def test_columns_are_as_wide_as_the_widest_cell():
    layout = BoardLayout(style="marks", column_labels=("a", "b"))
    lines = layout.draw([["4", "12"], ["0", "7"]], marked=(1, 1)).split("\n")
    assert lines == ["  a   b", "  4  12", "  0 [ 7]"]


def test_a_move_of_more_than_one_cell_is_at_no_cell():
    with pytest.raises(arena.InputError, match="a move in chess is more than a cell"):
        arena.position("chess").move_at(0, 0)


@pytest.mark.parametrize(
    ("moves", "king"), [("e4 f5", None), ("e4 f5 Qh5", (0, 4)), ("f3 e5 g4 Qh4", (7, 4))]
)
def test_a_stored_board_is_drawn_with_its_king_in_check(moves, king):
    stored = json.loads(json.dumps(Board.of(arena.position("chess", moves)).to_json()))
    board = Board.from_json(stored)
    assert board.check == king
    assert (CHECK in board_svg(board)) == bool(king)
    del stored["check"]  # Earlier releases did not store it.
    assert Board.from_json(stored).check is None
