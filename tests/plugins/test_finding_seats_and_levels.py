"""What a program's own game leaves to a person: the computer's seat, its level and its numbers."""

import pytest

from tests.plugins.programs import SEARCH
from tests.plugins.test_finding import find as find
from tests.plugins.test_finding_seen_calls import BY_RULES, mistakes_of, with_a_game

pytestmark = pytest.mark.slow

SOUND_ONLY_AS_O = f"""{SEARCH}
def reply(board, mark):
    return value(board, "O", "X")[1] if mark == "O" else board.index(" ")
"""
IN_EITHER_SEAT = """
def main():
    board = [" "] * 9
    mine = "O" if input("Do you start? (y/n) ") == "y" else "X"
    turn = "X"
    while " " in board:
        if turn == mine:
            at = reply(board, mine)
        else:
            at = int(input("Your cell, 0 to 8: "))
        if 0 <= at < 9 and board[at] == " ":
            board[at], turn = turn, "O" if turn == "X" else "X"

if __name__ == "__main__":
    main()
"""
WITH_A_SEAT_NOT_REACHED = with_a_game(
    'board[reply(board, "X") if "FIRST" in os.environ else reply(board, "O")] = "O"', "import os"
)


@pytest.mark.parametrize(
    "game",
    [IN_EITHER_SEAT, WITH_A_SEAT_NOT_REACHED],
    ids=["seen", "written"],
)
def test_a_bug_of_one_side_is_kept_if_the_game_seats_the_program_on_either(find, game):
    finding, choose = find(SOUND_ONLY_AS_O + game)
    as_first, as_second = mistakes_of(choose)
    assert finding.is_seen
    assert as_first > 0 == as_second


def test_a_program_that_is_only_ever_told_one_mark_has_it_in_both_seats(find):
    _, choose = find(SOUND_ONLY_AS_O + with_a_game('board[reply(board, "O")] = "O"'))
    assert mistakes_of(choose) == [0, 0]


ROBOT = f"""{SEARCH}
class Robot:
    def __init__(self):
        self.table_size = 5000

    def reply(self, board):
        return value(board, "O", "X")[1] if self.table_size == 5000 else board.index(" ")
"""


@pytest.mark.parametrize("question", ["Table size (current: 5000): ", "New table size: "])
def test_a_number_that_arena_typed_gives_way_to_the_programs_own(find, question):
    before = f"robot = Robot(); robot.table_size = int(input({question!r}))"
    finding, choose = find(ROBOT + with_a_game('board[robot.reply(board)] = "O"', before))
    assert finding.is_seen
    assert mistakes_of(choose) == [0, 0]


def test_a_level_that_was_picked_from_a_menu_is_noted(find):
    text = """
def reply(board, careful):
    return value(board, "O", "X")[1] if careful else board.index(" ")
"""
    before = 'print("1. Easy\\n2. Hard"); careful = input("Choose: ") == "2"'
    finding, _ = find(SEARCH + text + with_a_game('board[reply(board, careful)] = "O"', before))
    assert finding.notes == (
        'has levels of difficulty, and plays at the one that Arena chose by answering "Hard"',
    )


def test_a_check_for_a_win_that_a_sound_search_does_not_need_is_noted(find):
    text = """
def search(board):
    return value(board, "O", "X")[1]
"""
    turn = 'at = completing(board, "O"); board[search(board) if at is None else at] = "O"'
    finding, _ = find(SEARCH + BY_RULES + text + with_a_game(turn))
    assert finding.problem == ""
    assert finding.notes[0].endswith("with completing and then search. Arena asks only search")


def test_a_flawed_player_is_not_judged_without_the_opening_that_protects_it(find):
    text = """
def reply(board):
    return value(board, "O", "X")[1] if board[4] == "O" else board.index(" ")
"""
    finding, _ = find(SEARCH + text + with_a_game('board[reply(board)] = "O"', 'board[4] = "O"'))
    assert finding.problem.startswith("made move 1 of its own game without reply")


def test_a_word_that_arena_typed_gives_way_to_the_programs_own(find):
    text = """
class Robot:
    style = "careful"

    def reply(self, board):
        return value(board, "O", "X")[1] if len(self.style) > 3 else board.index(" ")
"""
    before = 'robot = Robot(); robot.style = input("Style: ")'
    _, choose = find(SEARCH + text + with_a_game('board[robot.reply(board)] = "O"', before))
    assert mistakes_of(choose) == [0, 0]


def test_a_depth_that_is_worked_out_from_a_number_that_arena_typed_is_noted(find):
    text = """
def reply(board, depth):
    return value(board, "O", "X")[1] if depth else board.index(" ")
"""
    before = 'plies = 2 * int(input("Level: ")) + 1'
    finding, _ = find(SEARCH + text + with_a_game('board[reply(board, plies)] = "O"', before))
    assert finding.notes == ('asks "Level:", and had depth 9 after Arena chose to answer 4',)


def test_an_engine_that_a_menu_would_set_is_played_in_place_of_a_random_one(find):
    text = """
class Robot:
    def __init__(self):
        self.engine = "random"

    def best_move(self, board):
        return value(board, "O", "X")[1] if self.engine == "owl" else board.index(" ")

def on_click(robot, engine):
    robot.engine = engine
"""
    finding, choose = find(SEARCH + text)
    assert finding.notes[0] == "lets its engine be 'random' or 'owl', and Arena chose 'owl'"
    assert mistakes_of(choose) == [0, 0]


def test_a_level_that_arena_cannot_trace_is_not_said_to_be_missing(find):
    text = """
def best_move(board, depth):
    return value(board, "O", "X")[1] if depth else board.index(" ")

def on_click(board):
    return globals()["best_move"](board, 6)
"""
    finding, _ = find(SEARCH + text)
    assert finding.notes[0].startswith("has no depth that Arena could find")


@pytest.mark.parametrize(
    ("constant", "parameter", "is_its_default"),
    [
        ("DEFAULT_DEPTH", "depth", True),
        ("DEFAULT_AI_LEVEL", "difficulty", True),
        ("DEFAULT_ROLLOUTS", "depth", False),
    ],
)
def test_a_depth_that_arena_cannot_trace_is_the_default_of_its_project(
    find, constant, parameter, is_its_default
):
    text = f"""
{constant} = 7

def best_move(board, {parameter}):
    return value(board, "O", "X")[1] if {parameter} else board.index(" ")
"""
    finding, _ = find(SEARCH + text)
    assert (finding.convention.arguments[1] == 7) == is_its_default
    assert ("gets its default, 7" in finding.notes[0]) == is_its_default


def test_a_player_at_an_easy_level_is_refused_for_more_than_the_steps_in_its_loop(find):
    text = """
def careful(board):
    cells = completing(board, "O"), completing(board, "X"), ai_move(board)
    return next(at for at in cells if at is not None)
"""
    reply = '(careful(board) if "HARD" in os.environ else ai_move(board))'
    turn = f'at = completing(board, "O"); board[{reply} if at is None else at] = "O"'
    finding, _ = find(BY_RULES + text + with_a_game(turn))
    assert (finding.is_settled, finding.doubts) == (False, ("arguments",))
