"""Settings that change as a game goes on are told from those that are chosen before it."""

import ast
from types import ModuleType

import pytest

import arena
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.program.phases import Phases
from tests.plugins.programs import SEARCH
from tests.plugins.test_finding import find as find
from tests.plugins.test_finding_seen_calls import with_a_game


@pytest.mark.parametrize(
    ("setting", "is_of_the_phase"),
    [
        ("depth = 10 if count(board, ' ') < 12 else 4", True),
        ("n += 1\nif n > 20: depth = 6\nelse: depth = 4", True),
        ("k = board.count(0)\nif k > 50: depth = 2\nelif k > 9: depth = 4\nelse: depth = 9", True),
        ("depth = 9 if len(board) < 4 else 3", False),
        ("level += 1\ndepth = 6 if level > 2 else 2", False),
        ("depth = int(input())\nif depth > 8: depth = 8", False),
        ("depth = 6 if answer == 'hard' else 2", False),
    ],
)
def test_a_depth_belongs_to_the_phase_only_if_progress_decides_it(
    tmp_path, setting, is_of_the_phase
):
    module = ModuleType("program")
    module.__file__ = str(tmp_path / "program.py")
    (tmp_path / "program.py").write_text(f"{setting}\nsearch(board, depth)\n")
    phases = Phases(ProgramOutline([module]), "search")
    assert phases.decide_argument("depth", [(ast.Name("depth"), "")]) == is_of_the_phase


@pytest.mark.slow
def test_a_search_whose_game_deepens_it_later_is_not_played_at_one_depth(find):
    text = """
def best_move(board, depth):
    return value(board, "O", "X")[1] if depth > 1 else board.index(" ")
"""
    turn = """
        depth = 9 if board.count(" ") < 2 else 1
        board[best_move(board, depth)] = "O"
    """
    finding, _ = find(SEARCH + text + with_a_game(turn), name="best_move")
    assert finding.problem.startswith("changes depth during its game")


@pytest.mark.slow
def test_a_search_that_its_game_uses_only_early_on_is_not_taken_for_the_agent(find):
    text = """
def early(board):
    return value(board, "O", "X")[1]

def late(board):
    return value(board, "X", "O")[1]
"""
    turn = """
        if board.count(" ") > 3:
            board[early(board)] = "O"
        else:
            board[late(board)] = "O"
    """
    finding, _ = find(SEARCH + text + with_a_game(turn))
    assert finding.problem.startswith("changes its choice of search during its game")


@pytest.mark.slow
def test_an_agent_that_counts_its_moves_is_told_how_many_it_has_made(find):
    text = """
class Bot:
    def __init__(self):
        self.left = 10

    def move(self, board):
        self.left -= 1
        free = [at for at in range(9) if board[at] == " "]
        return free[0] if self.left > 7 else free[-1]
"""
    finding, choose = find(text + with_a_game('board[bot.move(board)] = "O"', "bot = Bot()"))
    assert finding.is_seen
    position = arena.position("tic-tac-toe")
    for row, column in [(1, 1), (0, 0), (0, 1), (2, 1), (1, 0)]:
        position = position.play(position.move_at(row=row, column=column))
    assert choose(position) == position.move_at(row=2, column=2)
