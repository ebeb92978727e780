"""Interface files for the rarer forms of board and answer."""

import pytest

import arena
from arena.core.position import game_of
from arena.plugins.conventions.convention import (
    Attribute,
    BoardForm,
    Container,
    Convention,
    Instance,
    Items,
    Name,
    Notation,
    Origin,
    Reading,
    Role,
    Shape,
    Style,
    Unknown,
)
from arena.plugins.conventions.playing.calling import ask, play
from arena.plugins.conventions.playing.interface_file import interface_file
from arena.plugins.conventions.playing.wording import in_words
from tests.plugins.test_calling_by_convention import WIDE, program, through_file

ON_THE_BOARD = Reading(Notation(Style.BOARD), Origin.BOARD)


@pytest.mark.parametrize(
    ("form", "board", "statement", "words"),
    [
        (
            BoardForm(container=Container.DICT, is_sparse=True),
            {(1, 0): "X"},
            "board[1, 2] = 'O'",
            "no entry for an empty cell",
        ),
        (
            BoardForm(Shape.COLUMNS, is_upside_down=True, is_sparse=True),
            [["X"], [], []],
            "board[2].append('O')",
            "no entry for an empty cell",
        ),
        (
            BoardForm(base=1),
            [[*"    "], [*"    "], [*" X  "]],
            "board[2][3] = 'O'",
            "a spare row 0 and column 0",
        ),
    ],
)
def test_a_board_may_lack_its_empty_cells_or_have_spare_ones(form, board, statement, words):
    code = program(f"def f(board):\n assert board == {board}\n {statement}")
    convention = Convention("f", form, reading=ON_THE_BOARD)
    assert through_file(code, convention, arena.position(WIDE, "a2")) == "c2"
    assert words in in_words(convention)


def test_a_winning_move_is_read_though_the_program_then_clears_its_board():
    code = program("def f(board): board[:] = ' ' * 9")
    convention = Convention("f", BoardForm(Shape.FLAT), reading=ON_THE_BOARD)
    assert through_file(code, convention, arena.position("tic-tac-toe", "a1 a2 b1 b2")) == "c1"


def test_cells_may_be_objects():
    code = program(
        "from types import SimpleNamespace\n"
        "cells = [SimpleNamespace(mark=None) for _ in range(6)]\n"
        "def f(): cells[[cell.mark for cell in cells].index('X') + 1].mark = 'O'"
    )
    form, variables = BoardForm(Shape.FLAT, attribute="mark"), ((Name("cells"), Role.BOARD),)
    convention = Convention("f", form, (), variables=variables, reading=ON_THE_BOARD)
    assert through_file(code, convention, arena.position(WIDE, "a2")) == "b2"


def test_a_cell_may_be_two_numbers_in_text():
    convention = Convention("f", reading=Reading(Notation(Style.ROW_COLUMN, 1, is_text=True)))
    code = program("def f(board): return '2, 3'")
    assert through_file(code, convention, arena.position(WIDE)) == "c2"


@pytest.mark.needs("chess")
@pytest.mark.parametrize(("moves", "reply"), [("d4", "g8f6"), ("d4 Nf6", "g1f3")])
def test_a_chess_program_for_one_colour_is_shown_a_mirrored_board(moves, reply):
    code = program("def f(board):\n assert not board.turn\n return board.parse_san('Nf6')")
    form = BoardForm(Shape.PYTHON_CHESS, marks=(False, True), is_relative=True)
    convention = Convention("f", form, reading=Reading(Notation(Style.CHESS)))
    assert through_file(code, convention, arena.position("chess", moves)) == reply
    assert "so that it plays Black" in in_words(convention)


@pytest.mark.parametrize(
    ("game", "shape", "answer", "move"),
    [("chess", Shape.FEN, "e2e4", "e2e4"), ("connect-four", Shape.ROWS, 3, "4")],
)
def test_the_file_for_a_program_that_gave_no_move_reads_the_games_usual_answer(
    game, shape, answer, move
):
    position = arena.position(game)
    nearest = Convention("f", BoardForm(shape))
    text = interface_file(nearest, game_of(position), ["it gave no move."], ["marks"])
    lines = text.splitlines()
    [marked] = [number for number, line in enumerate(lines) if "IN DOUBT" in line]
    assert lines[marked + 1].startswith("    board = ")
    assert program(text).choose(program(f"def f(board): return {answer!r}"), position, None) == move


PLACES = """
class Grid:
    cells = None

class Game:
    def __init__(self):
        self.grid = Grid()

class Player:
    def __init__(self):
        self.game = Game()

    def move(self, board):
        self.game.grid.cells = [board[0], [*board[1][:2], "O"]]

def into_a_list(board, reply):
    reply[:] = [5]

def as_a_node(board):
    player = Player()
    player.move(board)
    return 0.5, player.game
"""
TO_THE_CELLS = Attribute("grid"), Attribute("cells")


@pytest.mark.parametrize(
    "convention",
    [
        Convention(
            "into_a_list",
            keywords=(("reply", Items((None,), is_list=True)),),
            reading=Reading(Notation(Style.INDEX), Origin.ARGUMENTS, (1, 0)),
        ),
        Convention(
            "move",
            instance=Instance(Name("Player")),
            reading=Reading(
                Notation(Style.BOARD), Origin.INSTANCE, (Attribute("game"), *TO_THE_CELLS)
            ),
        ),
        Convention("as_a_node", reading=Reading(Notation(Style.BOARD), path=(1, *TO_THE_CELLS))),
    ],
    ids=lambda each: each.function,
)
def test_a_move_may_be_left_in_a_list_or_on_a_board_deep_in_an_object(convention):
    position = arena.position(WIDE, "a2")
    assert ask(program(PLACES), convention, position).readings()[convention.reading] == "c2"
    assert through_file(program(PLACES), convention, position) == "c2"


def test_the_legal_replies_that_a_program_marks_on_its_board_are_not_its_move():
    code = program("def f(board): board[2][2:5] = '*X*'; board[3][3] = 'X'")
    convention = Convention("f", reading=ON_THE_BOARD)
    assert play(code, convention, arena.position("othello")) == "d3"
    assert through_file(code, convention, arena.position("othello")) == "d3"


def test_a_program_that_draws_is_given_no_real_window():
    code = program("def f(board, canvas): canvas.create_oval(0, 0, 9, 9); return 1, 2")
    convention, position = (
        Convention("f", arguments=(Role.BOARD, Role.WINDOW)),
        arena.position(WIDE),
    )
    assert through_file(code, convention, position) == "c2"
    assert "tkinter" not in interface_file(convention, game_of(position))


def test_a_program_may_add_to_what_arena_cannot_keep_up():
    code = program("def f(board, undo, log): undo.append(1); log.add(undo.pop()); return 1, 2")
    convention = Convention("f", arguments=(Role.BOARD, Unknown("undo"), Unknown("log")))
    assert through_file(code, convention, arena.position(WIDE)) == "c2"
