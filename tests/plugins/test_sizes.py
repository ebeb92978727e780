"""Programs that are written for another size of board."""

from types import ModuleType

import pytest

import arena
from arena.core.position import game_of
from arena.core.source import File, FileSource
from arena.plugins.conventions.sizes.comparing import other_size

SCAN = """
def count(board):
    stones = 0
    for r in range({}):
        for c in range({}):
            stones += board[r][c] != 0
    return stones
"""


@pytest.fixture
def size_of(tmp_path):
    def size_of(game, text):
        path = tmp_path / "program.py"
        path.write_text(text := f"import numpy as np\n{text}")
        module = ModuleType("program")
        module.__file__ = str(path)
        exec(compile(text, str(path), "exec"), vars(module))
        source = FileSource(File.at(path), None, ())
        return other_size(module, source, game_of(arena.position(game)))

    return size_of


@pytest.mark.parametrize(
    ("game", "text", "fitting", "is_certain"),
    [
        (
            "connect-four",
            "ROW_COUNT = 7\nCOLUMN_COUNT = 8\n"
            "def create_board():\n    return np.zeros((ROW_COUNT, COLUMN_COUNT))\n"
            + SCAN.format("ROW_COUNT", "COLUMN_COUNT"),
            "connect-four:rows=7,columns=8",
            True,
        ),
        (
            "connect-four",
            "ROWS, COLS = 5, 6\nboard = [[0] * ROWS for _ in range(COLS)]\n"
            + SCAN.format("COLS", "ROWS"),
            "connect-four:rows=5,columns=6",
            True,
        ),
        (
            "connect-four",
            "H, W = 7, 8\ndef score(board):\n"
            "    lines = [board[r, :] for r in range(H)] + [board[:, c] for c in range(W)]\n"
            "    return sum(map(sum, lines))",
            "connect-four:rows=7,columns=8",
            True,
        ),
        ("connect-four:rows=7,columns=8", "board = [0] * 42", "connect-four", True),
        ("connect-four", "board = [' '] * 10", "tic-tac-toe", True),
        (
            "gomoku",
            "def main():\n    n = 19\n    board = [['.' for _ in range(n)] for _ in range(n)]\n"
            "    input()",
            "gomoku:size=19",
            False,
        ),
        ("gomoku", SCAN.format(19, 19), "gomoku:size=19", False),
        ("gomoku", "N = 9\n" + SCAN.format("N", "N"), "gomoku:size=9", True),
        (
            "othello",
            "class Game:\n    SIZE = 6\n    def __init__(self, who):\n"
            "        self.board = np.zeros((self.SIZE, self.SIZE))",
            "othello:size=6",
            True,
        ),
        (
            "othello",
            "grid = []\nfor _ in range(6):\n    grid.append(['.'] * 6)",
            "othello:size=6",
            True,
        ),
        (
            "kalah",
            "def initial_state():\n    return 0, [4] * 8 + [0] + [4] * 8 + [0]",
            "kalah:pits=8",
            False,
        ),
        ("kalah", "board = [[3, 3, 3, 3], [3, 3, 3, 3]]", "kalah:pits=4,seeds=3", True),
    ],
)
def test_a_program_for_another_board_is_told_the_game_that_fits_it(
    size_of, game, text, fitting, is_certain
):
    found = size_of(game, text)
    assert found.problem.endswith(f"Play it as {fitting}.")
    assert found.is_certain == is_certain
    assert size_of(fitting, text) is None


@pytest.mark.parametrize(
    ("game", "text", "remedy"),
    [
        ("tic-tac-toe", "board = [[' '] * 4] * 4" + SCAN.format(4, 4), "mnk:rows=4,columns=4,k=K"),
        ("othello", "board = np.zeros((5, 5))", "No option"),
        ("connect-four", "board = np.zeros((9, 9))", "No option"),
    ],
)
def test_a_size_that_the_game_has_no_option_for(size_of, game, text, remedy):
    assert remedy in size_of(game, text).problem


@pytest.mark.parametrize(
    ("game", "text"),
    [
        ("tic-tac-toe", "board = [' '] * 10\nLINES = [[1, 2, 3]] * 8"),
        ("connect-four", "board = [[0] * 6 for _ in range(7)]"),
        ("connect-four", "WIDTH = HEIGHT = 700\n" + SCAN.format(6, 4) + SCAN.format(3, 7)),
        ("othello", "board = ['?'] * 100"),
        (
            "othello",
            "board = [[0] * 10 for _ in range(10)]\n"
            + SCAN.format(10, 10).replace("count", "show")
            + SCAN.format("1, 9", "1, 9"),
        ),
        ("othello", "board = [[0] * 9 for _ in range(9)]"),
        ("gomoku", "def new_board(size=19):\n    return np.zeros((size, size))"),
        ("gomoku", "N = 9\n" + SCAN.format("len(board)", "len(board[0])")),
        ("gomoku", "def new_board(size=9):\n    return np.zeros((size, size))"),
        ("othello", "BOARD_SIZE = 64\ndef bits(mine):\n    return [*range(BOARD_SIZE)]"),
        ("gomoku", "def later():\n    while True:\n        board = None"),
        ("kalah", "board = [3] * 6 + [0] + [3] * 6 + [0]"),
        ("kalah", "pits = [4] * 6"),
    ],
)
def test_a_board_that_fits_or_whose_size_is_not_fixed_is_left_alone(size_of, game, text):
    assert size_of(game, text) is None
