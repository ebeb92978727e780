"""Finding a program's convention. What is found is played, and judged without the finder."""

import builtins
import random
import sys
from types import ModuleType

import pytest

import arena
from arena.core.position import game_of
from arena.core.source import File, FileSource
from arena.plugins.conventions.convention import Role
from arena.plugins.conventions.finding import find_convention
from arena.plugins.conventions.playing.calling import play
from arena.plugins.scripts import running
from arena.plugins.syntax import parse
from tests.plugins.programs import (
    CONNECT_FOUR_FROM_THE_TOP,
    CONNECT_FOUR_WITH_HEIGHTS,
    GOMOKU,
    KALAH,
    LINES,
    OTHELLO,
    OTHELLO_WITH_A_SEARCH,
    PERFECT_AT_TIC_TAC_TOE,
    SEARCH,
)

pytestmark = pytest.mark.slow

FIRST_FREE = """
def first_free(board):
    return board.index(" ")
"""
PERFECT = """
def best_move(board):
    return value(board, "O", "X")[1]
"""


@pytest.fixture
def find(tmp_path, monkeypatch):
    """Load a program as a script, and return its finding and a function that plays by that."""
    # Loading a script replaces these for good.
    for holder, name in ((builtins, "input"), (builtins, "__import__"), (sys, "stdin")):
        monkeypatch.setattr(holder, name, getattr(holder, name))
    monkeypatch.setenv("MPLBACKEND", "Agg")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)

    def find(text, game="tic-tac-toe", name=None):
        path = tmp_path / "program.py"
        path.write_text(text)
        module = ModuleType("program")
        module.__file__ = str(path)
        running._prepare_process.cache_clear()
        running.Script(parse(path), str(path), skips_failures=False).run(module)
        source = FileSource(File.at(path), name, ())
        finding = find_convention(module, source, game_of(arena.position(game)))
        return finding, lambda position: play(module, finding.convention, position)

    yield find
    running._prepare_process.cache_clear()


def positions(game, count, plies):
    """Positions of random games, which the finder has not seen."""
    chance, found = random.Random(7), []
    while len(found) < count:
        position = arena.position(game)
        for _ in range(chance.choice(plies)):
            if not position.outcome:
                position = position.play(chance.choice(position.legal_moves()))
        found += [] if position.outcome else [position]
    return found


def true_value(position):
    if position.outcome:
        return 0 if position.outcome.winner is None else -1
    return max(-true_value(position.play(move)) for move in position.legal_moves())


def wins_in(position):
    outcomes = {move: position.play(move).outcome for move in position.legal_moves()}
    return [move for move, outcome in outcomes.items() if outcome and outcome.winner is not None]


def assert_wins_and_blocks_in_connect_four(choose):
    tested = 0
    for position in positions("connect-four", 30, range(12, 24)):
        safe = [move for move in position.legal_moves() if not wins_in(position.play(move))]
        if wins_in(position):
            assert choose(position) in wins_in(position)
            tested += 1
        elif len(safe) == 1 and wins_in(position.play(min({*position.legal_moves()} - {*safe}))):
            tested += [choose(position)] == safe
    assert tested >= 15


def assert_flips_most_discs(choose):
    for position in positions("othello", 6, range(6, 30)):
        marks = {"first": 1 - position.player, "second": position.player}
        discs = {
            move: sum(map(sum, position.play(move).grid(0, **marks)))
            for move in position.legal_moves()
        }
        assert discs[choose(position)] == max(discs.values())


@pytest.mark.parametrize("style", PERFECT_AT_TIC_TAC_TOE)
def test_a_perfect_program_makes_no_mistake_on_either_side(find, style):
    finding, choose = find(SEARCH + PERFECT_AT_TIC_TAC_TOE[style])
    assert (finding.problem, finding.function == "value") == ("", False)
    for position in positions("tic-tac-toe", 12, (4, 5)):
        assert -true_value(position.play(choose(position))) == true_value(position)


def test_a_search_is_played_the_right_way_up_and_at_its_own_depth(find):
    own_call = "\nif __name__ == '__main__':\n    minimax(create_board(), True, -1e9, 1e9, 3)\n"
    finding, choose = find(CONNECT_FOUR_FROM_THE_TOP + own_call, "connect-four")
    assert finding.convention.arguments == (Role.BOARD, True, -1e9, 1e9, 3)
    assert (finding.problem, finding.notes) == ("", ())
    assert_wins_and_blocks_in_connect_four(choose)


def test_a_depth_that_arena_chose_is_reported(find):
    finding, _ = find(CONNECT_FOUR_FROM_THE_TOP, "connect-four")
    assert finding.notes == ("has no depth that Arena could find, so it is given 4",)


def test_a_depth_that_is_fixed_inside_the_program_is_lowered_for_the_trials(find):
    deep = "\ndef ai_move(board):\n    return minimax(board, True, 0, 0, 12)[1]\n"
    finding, _ = find(CONNECT_FOUR_FROM_THE_TOP + deep, "connect-four")
    assert (finding.function, finding.problem) == ("ai_move", "")


def test_a_board_with_heights_is_kept_right_by_replaying_the_game(find):
    finding, choose = find(CONNECT_FOUR_WITH_HEIGHTS, "connect-four")
    assert finding.problem == ""
    assert_wins_and_blocks_in_connect_four(choose)


def test_a_list_that_would_be_stale_is_a_doubt(find):
    finding, _ = find("""
import random
board, free = [" "] * 9, list(range(9))

def put(at, mark):
    board[at] = mark
    free.remove(at)

def computer_move():
    at = random.choice([at for at in free if board[at] == " "])
    put(at, "O")
""")
    assert "changes free during its game" in finding.problem


def test_in_othello_legal_moves_settle_the_marks(find):
    finding, choose = find(OTHELLO, "othello")
    assert (finding.function, finding.problem) == ("computer_move", "")
    assert_flips_most_discs(choose)


@pytest.mark.exhaustive
@pytest.mark.xfail(strict=True, reason="the work runs out before a flag by side is tried")
def test_in_othello_each_side_seeks_its_own_good(find):
    finding, choose = find(OTHELLO + OTHELLO_WITH_A_SEARCH, "othello")
    assert (finding.function, finding.problem) == ("minimax", "")
    assert_flips_most_discs(choose)


def test_in_kalah_the_direction_of_sowing_is_found(find):
    finding, choose = find(KALAH, "kalah")
    assert finding.problem == ""
    for position in positions("kalah", 10, range(2, 12)):
        row, column = (0, 0) if position.player else (1, -1)
        store = {m: position.play(m).grid(0)[row][column] for m in position.legal_moves()}
        assert store[choose(position)] == max(store.values())


@pytest.mark.exhaustive
def test_in_gomoku_x_and_y_are_told_apart(find):
    finding, choose = find(GOMOKU, "gomoku")
    assert finding.problem == ""
    assert choose(arena.position("gomoku", "c5 a1 d5 b5 e5 a3 f5")) == "g5"


@pytest.mark.parametrize(
    ("text", "agent"),
    [(SEARCH + PERFECT + FIRST_FREE, "best_move"), (FIRST_FREE, "first_free")],
    ids=["beside a search", "alone"],
)
def test_a_weak_function_is_the_agent_only_if_there_is_no_other(find, text, agent):
    finding, _ = find(text)
    assert (finding.function, finding.problem) == (agent, "")


def test_a_name_narrows_the_search(find):
    finding, _ = find(SEARCH + PERFECT + FIRST_FREE, name="first_free")
    assert (finding.function, finding.problem) == ("first_free", "")


def test_a_bug_in_the_outer_function_is_not_hidden_by_playing_the_inner_one(find):
    buggy = """
def best_move(board):
    return board.index(" ") if board[4] == "X" else value(board, "O", "X")[1]
"""
    assert find(SEARCH + buggy)[0].function == "best_move"


@pytest.mark.parametrize(
    ("last_line", "failure"),
    [
        ("return mvoe", "it raised NameError"),
        ("pass", "it returned None"),
        ("return score", "could not read its answer"),
        pytest.param(
            "while True: score += 1",
            "takes too long",
            marks=pytest.mark.exhaustive,
        ),
    ],
)
def test_a_sound_search_is_not_played_in_place_of_its_broken_caller(find, last_line, failure):
    broken = f'def best_move(board):\n    score, move = value(board, "O", "X")\n    {last_line}\n'
    problem = find(SEARCH + broken)[0].problem
    assert problem.startswith("seems to choose its moves with best_move, but")
    assert failure in problem
    assert "name program.py:value" in problem


def test_a_caller_that_lacks_only_its_window_leaves_the_search_to_be_played(find):
    needs_a_window = """
def computer_move(board):
    window.show(value(board, "O", "X")[1])

if __name__ == "__main__":
    window = object()
"""
    finding, _ = find(SEARCH + needs_a_window)
    assert (finding.function, finding.problem) == ("value", "")
    assert "also has computer_move, which calls value and could not be tested" in finding.notes


@pytest.mark.parametrize(
    "body",
    [
        'board[value(board, "X", "O")[1]] = "O"',
        'return board.index(" ") if random.random() < 0.5 else value(board, "O", "X")[1]',
    ],
    ids=["searches for the wrong side", "moves by chance"],
)
def test_a_caller_that_spoils_a_sound_search_is_what_is_judged(find, body):
    finding, _ = find(SEARCH + f"def computer_move(board):\n    {body}\n")
    assert finding.function == "computer_move"


def test_a_turn_that_raises_an_error_to_end_the_game_leaves_the_search_to_be_played(find):
    ends_the_game = """
def computer_turn(board, mark, other):
    board[value(board, mark, other)[1]] = mark
    if won(board, mark):
        raise RuntimeError("game over")
"""
    finding, _ = find(SEARCH + ends_the_game)
    assert (finding.function, finding.problem) == ("value", "")


def test_a_search_for_the_wrong_side_is_given_the_mark_that_the_file_places(find):
    wrong_side = """
def best_move(board):
    return value(board, "X", "O")[1]

def main():
    board = [" "] * 9
    board[best_move(board)] = "O"
"""
    finding, _ = find(SEARCH + wrong_side)
    assert finding.convention.board.marks == ("O", "X")


@pytest.mark.parametrize(
    ("answer", "use", "problem"),
    [
        ("at + 1", "board[best_move(board)] = 'O'", "off by one"),
        ("at + 1", "at = best_move(board)\n    board[at] = 'O'", "off by one"),
        ("at + 1", "at = best_move(board)\n    at -= 1\n    board[at] = 'O'", ""),
        ("at + 1", "board[best_move(board) - 1] = 'O'", ""),
        ("at", "board[best_move(board)] = 'O'", ""),
    ],
)
def test_an_answer_is_not_read_otherwise_than_the_file_reads_it(find, answer, use, problem):
    text = f"""
def best_move(board):
    at = value(board, "O", "X")[1]
    return {answer}

def main():
    board = [" "] * 9
    {use}
"""
    found = find(SEARCH + text)[0].problem
    assert problem in found if problem else not found


@pytest.mark.parametrize(("column", "is_settled"), [("column", False), ("column - 1", True)])
def test_a_column_is_read_from_1_only_if_the_file_takes_1_off(find, column, is_settled):
    text = f"""
def ai_move(board):
    return minimax(board, True, 0, 0, 2)[1] + 1

def main():
    board = create_board()
    column = ai_move(board)
    drop_piece(board, {column}, AI_PIECE)
"""
    finding, _ = find(CONNECT_FOUR_FROM_THE_TOP + text, "connect-four")
    assert (finding.function, finding.is_settled) == ("ai_move", is_settled)


def test_a_caller_that_forgets_an_argument_of_its_search_is_not_passed(find):
    finding, _ = find(SEARCH + 'def best_move(board):\n    return value(board, "O")[1]\n')
    assert "missing 1 required positional argument" in finding.problem


def test_a_row_and_a_column_that_are_swapped_by_mistake_are_not_put_right(find):
    swapped = """
def best_move(board):
    return divmod(value(sum(board, []), "O", "X")[1], 3)[::-1]

def main():
    board = [[" "] * 3 for _ in range(3)]
    row, column = map(int, input().split())
    board[row][column] = "X"
    row, column = best_move(board)
    board[row][column] = "O"
"""
    assert "the other way round" in find(SEARCH + swapped)[0].problem


def test_a_constant_beside_the_move_is_not_taken_for_the_move(find):
    finding, _ = find(
        """
def my_agent(board):
    pieces = sum(cell != 0 for row in board for cell in row)
    return pieces % 9, 3
""",
        "connect-four",
    )
    assert finding.problem or finding.convention.reading.path == (0,)


@pytest.mark.parametrize("weak", ["ai_move", "first_free"])
def test_an_unused_search_is_not_played_in_place_of_what_the_game_uses(find, weak):
    unfinished = f"""
def {weak}(board):
    return board.index(" ")

def main():
    board = [" "] * 9
    board[{weak}(board)] = "O"
"""
    problem = find(SEARCH + unfinished)[0].problem
    assert problem.startswith(f"plays its own game with {weak}, and never calls value")
    assert find(SEARCH + unfinished, name="value")[0].is_settled


@pytest.mark.parametrize(
    ("last_line", "use", "is_settled"),
    [
        ("return mvoe", "pass", False),
        ("pass", "board[respond(board)] = 'O'", False),
        ("print(move)", "respond(board)", True),
    ],
)
def test_a_broken_caller_is_noticed_whatever_its_name(find, last_line, use, is_settled):
    text = f"""
def respond(board):
    score, move = value(board, "O", "X")
    {last_line}

def main():
    board = [" "] * 9
    {use}
"""
    problem = find(SEARCH + text)[0].problem
    assert not problem if is_settled else "choose its moves with respond, but" in problem


@pytest.mark.parametrize(
    ("flag", "mark", "is_right"), [(True, "O", True), (False, "X", True), (False, "O", False)]
)
def test_a_wrong_flag_is_not_put_right_by_swapping_the_marks(find, flag, mark, is_right):
    text = f"""
def minimax(board, maximising, mark):
    other = "X" if mark == "O" else "O"
    return value(board, mark, other) if maximising else value(board, other, mark)

def put(board, at, mark):
    board[at] = mark

def on_message(at):
    board = [" "] * 9
    put(board, at, "X")
    _, at = minimax(board, {flag}, "{mark}")
    put(board, at, "O")
"""
    problem = find(SEARCH + text)[0].problem
    assert not problem if is_right else "tries only its opponent's moves" in problem


def test_a_program_for_a_larger_board_is_not_judged_on_a_corner_of_it(find):
    finding, _ = find("""
N = 4
board = [[" "] * N for _ in range(N)]

def best_move(board):
    cells = sorted([(r, c) for r in range(N) for c in range(N)], key=max)
    return next((r, c) for r, c in cells if board[r][c] == " ")
""")
    assert "4 rows and 4 columns" in finding.problem


def test_a_program_that_blocks_before_it_wins_keeps_its_own_mark(find):
    blocks_first = """
COMPUTER, HUMAN = "O", "X"

def computer_move(board):
    free = [at for at in range(9) if board[at] == " "]
    for mark in (HUMAN, COMPUTER):
        for at in free:
            if won(board[:at] + [mark] + board[at + 1:], mark):
                return at
    return free[0]
"""
    finding, _ = find(LINES + blocks_first)
    assert (finding.problem, finding.convention.board.marks) == ("", ("O", "X"))


def test_a_search_that_seeks_to_lose_is_played_with_the_mark_that_it_places(find):
    seeks_to_lose = """
def best_move(board):
    scores = {}
    for at in range(9):
        if board[at] == " ":
            board[at] = "O"
            scores[at] = value(board, "X", "O")[0]
            board[at] = " "
    return max(scores, key=scores.get)
"""
    finding, _ = find(SEARCH + seeks_to_lose)
    assert (finding.function, finding.problem) == ("best_move", "")
    assert finding.convention.board.marks == ("O", "X")


def test_a_flawed_program_with_one_mark_keeps_it_on_both_sides(find):
    gives_up = """
def best_move(board):
    score, at = value(board, "O", "X")
    return at if score >= 0 else board.index(" ")

def main():
    board = [" "] * 9
    board[best_move(board)] = "O"
"""
    form = find(SEARCH + gives_up)[0].convention.board
    assert (form.marks, form.is_relative) == (("O", "X"), True)


def test_of_two_equal_agents_the_one_that_the_file_uses_is_played(find):
    other = PERFECT.replace("best_move", "alpha_beta_move")
    finding, _ = find(SEARCH + PERFECT + other + "\nprint(best_move(list('XOXOX    ')))\n")
    assert finding.function == "best_move"
    assert "alpha_beta_move" in finding.notes[0]
    assert "the file itself uses" in finding.notes[0]


def test_a_helper_is_not_played_in_place_of_a_search_that_cannot_be_called(find):
    finding, _ = find("""
import random

def minimax(game):
    return max(minimax(child) for child in game.children())

def random_ai_move(board):
    return random.choice([at for at in range(9) if board[at] == " "])
""")
    assert "seems to choose its moves with minimax" in finding.problem


def test_a_list_of_moves_is_no_agent(find):
    finding, _ = find("def spots(board):\n    return [n for n in range(9) if board[n] == ' ']\n")
    assert not finding.is_settled


def test_a_board_in_buttons_is_refused(find):
    finding, _ = find("""
import tkinter as tk
buttons = [tk.Button() for _ in range(9)]

def computer_move():
    for button in buttons:
        if button["text"] == "":
            return button.config(text="O")
""")
    assert (finding.function, finding.is_settled) == ("computer_move", False)


def test_a_missing_library_is_named(find):
    finding, _ = find("def my_agent(board):\n    import no_such_engine\n")
    assert "it raised ModuleNotFoundError" in finding.problem
    assert "no_such_engine" in finding.problem


def test_trials_leave_no_trace(find, tmp_path, capsys):
    (tmp_path / "scores.txt").write_text("3-0")
    harmful = """
calls = []

def best_move(board):
    print("thinking")
    time.sleep(1000)
    with open("scores.txt", "w") as file:
        file.write("lost")
    return None if calls else value(board, "O", "X")[1]

def minimax_forever(board):
    while True:
        try:
            calls.append(1)
        except:
            pass

def minimax_tidy(board):
    os.remove("scores.txt")

def minimax_quit(board):
    LINES.clear()
    exit()
"""
    finding, _ = find(SEARCH + harmful)
    assert (finding.function, finding.problem) == ("best_move", "")
    assert (tmp_path / "scores.txt").read_text() == "3-0"
    assert capsys.readouterr().out == ""


def test_a_program_that_uses_chance_and_the_clock_is_found_alike_every_time(find):
    text = """
import random, time

def my_agent(board):
    began, move = time.time(), None
    while move is None or time.time() - began < 0.01:
        move = random.choice([at for at in range(9) if board[at] == " "])
    return move
"""
    finding, _ = find(text)
    assert finding.is_settled
    assert find(text)[0] == finding


def test_a_search_that_never_ends_is_stopped_inside_generators_too(find):
    finding, _ = find("""
def minimax(board):
    while any(cell for cell in (1, 2)):
        pass
""")
    assert "takes too long" in finding.problem


def test_a_kaggle_agent_is_found_whatever_its_parameters_are_called(find):
    text = "def act(o, c):\n    return [n for n in range(c.columns) if not o.board[n]][0]\n"
    finding, _ = find(text, "connect-four")
    assert (finding.convention.arguments[0], finding.problem) == (Role.OBSERVATION, "")


@pytest.mark.parametrize("others", ["", ", player", ", move, player"])
def test_a_helper_that_takes_an_observation_is_not_played_as_a_kaggle_agent(find, others):
    finding, _ = find(f"def undo(observation{others}):\n    return observation\n", "connect-four")
    assert finding.problem


DROPPING = """
import math, random

def free(board):
    return [column for column in range(7) if not board[0][column]]

def dropped(board, column, mark):
    row = max(row for row in range(6) if not board[row][column])
    after = [each[:] for each in board]
    after[row][column] = mark
    lines = [
        [(row + down * n, column + right * n) for n in range(at, at + 4)]
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)) for at in range(-3, 1)
    ]
    is_on_board = lambda r, c: 0 <= r < 6 and 0 <= c < 7
    return after, any(all(is_on_board(r, c) and after[r][c] == mark for r, c in l) for l in lines)

COMPUTER, HUMAN = 2, 1
"""
LONG_SEARCHES = {
    "a count of plies up to a local limit": """
def ai_move(board):
    horizon = 12
    def worth(board, mark, level):
        if level == horizon:
            return 0, None
        options = [(0, None)] if not free(board) else []
        for column in free(board):
            after, has_won = dropped(board, column, mark)
            options.append((1 if has_won else -worth(after, 3 - mark, level + 1)[0], column))
        return max(options, key=lambda option: option[0])
    return worth(board, COMPUTER, 0)[1]
""",
    "a literal number of playouts": """
def ai_move(board):
    wins = dict.fromkeys(free(board), 0)
    for _ in range(1_000_000):
        column = random.choice(free(board))
        wins[column] += 2 * dropped(board, column, COMPUTER)[1] + dropped(board, column, HUMAN)[1]
    return max(wins, key=wins.get)
""",
    "an hour by the calendar": """
import datetime

def ai_move(board):
    wins = dict.fromkeys(free(board), 0)
    end = datetime.datetime.now() + datetime.timedelta(hours=1)
    while datetime.datetime.now() < end:
        column = random.choice(free(board))
        wins[column] += 2 * dropped(board, column, COMPUTER)[1] + dropped(board, column, HUMAN)[1]
    return max(wins, key=wins.get)
""",
}


@pytest.mark.parametrize("limit", LONG_SEARCHES)
def test_a_long_search_is_tried_wherever_its_limit_is_kept(find, limit):
    finding, _ = find(DROPPING + LONG_SEARCHES[limit], "connect-four")
    form = finding.convention.board
    assert (finding.function, finding.problem) == ("ai_move", "")
    assert (form.marks, form.is_relative, form.is_upside_down) == ((2, 1), True, False)


def test_a_toy_player_is_not_played_in_place_of_one_that_cannot_be_made(find):
    players = """
class RandomAgent:
    def get_move(self, board):
        return random.choice([at for at in range(9) if board[at] == " "])

class StrongAgent:
    def __init__(self, table):
        self.table = {"big": 1}[table + "?"]

    def get_move(self, board):
        def minimax(board):
            return max(minimax(each) for each in self.table[board])
        return minimax(board)
"""
    problem = find("import random\n" + players)[0].problem
    assert problem.startswith("seems to choose its moves with StrongAgent.get_move")


def test_a_step_of_a_search_is_not_played_in_place_of_the_search(find):
    finding, _ = find("""
def is_a_leaf_of_minimax(board):
    return " " not in board

def expand(board):
    return None if is_a_leaf_of_minimax(board) else board.index(" ")

def best_move(board):
    for _ in range(budget):
        at = expand(board)
    return at
""")
    assert finding.function == "best_move"
    assert "budget was not set" in finding.problem


def test_the_mark_that_a_weak_program_writes_is_its_own(find):
    finding, _ = find("""
import random

def computer_move(board):
    if board.count("X") < 9:
        board[random.choice([at for at in range(9) if board[at] == " "])] = chr(79)
    print("O has moved")
""")
    form = finding.convention.board
    assert (finding.problem, form.marks, form.is_relative) == ("", ("O", "X"), True)


def test_a_window_that_cannot_be_tried_leaves_work_for_the_search_behind_it(find):
    turns = "".join(
        f"def ai_turn_{n}(board, player, state):\n"
        f"    sum(n for n in range(9000))\n"
        f"    value(board[99], 'O', 'X')\n"
        for n in range(4)
    )
    finding, _ = find(SEARCH + turns)
    assert finding.function == "value"


def test_a_program_with_no_skill_and_no_first_move_is_in_doubt(find):
    only_replies = FIRST_FREE.replace("    return", '    assert board.count(" ") < 9\n    return')
    assert find(FIRST_FREE)[0].is_settled
    assert "gave no first move" in find(only_replies)[0].problem
