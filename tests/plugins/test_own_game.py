"""Running a program's own game on trial, and recording how it calls its agent."""

import multiprocessing
import os

import pytest

import arena
from arena.core.position import game_of
from arena.plugins.conventions.own_game.prompts import (
    is_about_a_move,
    question_in,
    ways_to_move,
    ways_to_set,
)
from arena.plugins.conventions.own_game.running import watch_own_game
from arena.plugins.conventions.program.project import (
    calling_files,
    starting_files,
    with_files_named_in,
    with_own_game,
)
from arena.plugins.conventions.sizes.comparing import size_as_seen
from arena.plugins.loading import load_module
from tests.plugins.helpers import spec_of
from tests.plugins.programs import SEARCH

START = arena.position("tic-tac-toe")
AGENT = f"""{SEARCH}
def best_move(board, mark, depth=9):
    return value(board, mark, "XO".replace(mark, ""))[1]
"""
LOOP = """
board = [" "] * 9
while " " in board:
    cell = {read}
    if board[cell] == " ":
        board[cell] = "X"
        board[best_move(board, "O", 7)] = "O"
"""


def project_of(path):
    source = spec_of(path, START, tried=False).source
    return with_own_game(source, calling_files(source))


def watched(path, summary, game="tic-tac-toe"):
    """What `summary` makes of a program's games. A script takes its process's keyboard for good."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(_watch, (project_of(path), summary, game)).get(60)


def _watch(source, summary, game):
    os.chdir(source.folder)
    multiprocessing.current_process().daemon = False  # Or it could start no process anyway.
    module = load_module(source, is_script=True)
    return summary(watch_own_game(module, source, game_of(arena.position(game))))


def calls_of_agent(games):
    """For each game, the arguments and the result of each finished call of `best_move`."""
    return [
        [(*c.before.arguments.values(), c.result) for c in each.calls if _is_a_move(c)]
        for each in games
    ]


def _is_a_move(call):
    return call.name == "best_move" and call.after


@pytest.mark.slow
@pytest.mark.parametrize(
    "read",
    [
        'int(input("Your move: ")) - 1',
        'int(input("Row: ")) * 3 + int(input("Column: "))',
        '[3 * int(r) + int(c) - 4 for r, c in [input().split(",")]][0]',
        '["abc".index(a) + 3 * int(b) - 3 for a, b in [input("> ")]][0]',
        'int(__import__("sys").stdin.readline())',
    ],
)
def test_the_person_finds_how_moves_are_typed(write, read):
    calls, *_ = watched(write("game.py", AGENT + LOOP.format(read=read)), calls_of_agent)
    assert [(board.count("X"), board.count("O")) for board, *_ in calls[:2]] == [(1, 0), (2, 1)]
    for board, mark, depth, move in calls[:2]:
        assert (mark, depth, board[move]) == ("O", 7, " ")


@pytest.mark.slow
def test_a_definition_wins_over_an_earlier_import_of_the_same_name(write):
    write("old.py", "def best_move(board, mark, depth):\n    return 0")
    text = "from old import *" + AGENT + LOOP.format(read="int(input())")
    assert watched(write("game.py", text), modules_with_a_move) == {"game"}


def modules_with_a_move(games):
    return {call.module for each in games for call in each.calls if _is_a_move(call)}


MENUS = """
def main():
    input("What is your name? ")
    print("1. Two players\\n2. Play the computer\\n3. Quit")
    mode = input("> ")
    if mode == "3":
        exit()
    depth = {"e": 1, "m": 4, "h": 8}[input("Level: (e) easy (m) medium (h) hard ")]
    is_my_turn = input("Do you want to begin? (y/n) ") == "y"
    board = [" "] * 9
    while " " in board:
        mark = "X" if board.count(" ") % 2 else "O"
        if is_my_turn or mode != "2":
            try:
                cell = int(input("Your move: "))
                assert board[cell] == " "
            except:
                continue
        else:
            cell = best_move(board, mark, depth)
        board[cell], is_my_turn = mark, not is_my_turn
"""


@pytest.mark.slow
@pytest.mark.parametrize("start", ['if __name__ == "__main__":\n    main()', "main()"])
def test_the_computer_is_seen_at_its_strongest_level_in_both_seats(write, start):
    games = watched(write("game.py", AGENT + MENUS + start), calls_of_agent)
    seen = {(mark, depth) for calls in games for _, mark, depth, _ in calls}
    assert seen == {("X", 8), ("O", 8)}


@pytest.mark.parametrize(
    ("shown", "first", "alternatives"),
    [
        ("Choose X or O: ", "X", ["X", "O"]),
        ("Play? [n/y] ", "y", ["y", "n"]),
        ("Difficulty (1-5): ", "5", []),
        ("1) Human vs Human\n2) AI vs AI\n3) Human vs AI\n4) Exit\nMode:", "3", ["3", "1", "2"]),
        ("Board size (3-9): ", "3", []),
        ("[1] Moi\n[2] L'IA\n--> ", "2", ["2", "1"]),
        ("1. Bot vs bot\n2. Me vs an A.I. bot\nMode:", "2", ["2", "1"]),
        ("Press Enter to continue...", "", []),
        ("Is X the computer? Type Y/y if so: ", "Y", ["Y", "y", "n"]),
        ("1. Fácil\n2. DIFÍCIL\n3. Médio\nOpção:", "2", []),
        ("1. 困难模式\n2. 简单模式\n请选择:", "1", []),
        ("1. 双人对战\n2. 人机对战\n3. 退出游戏\n请选择:", "2", ["2", "1"]),
    ],
)
def test_a_question_suggests_its_answers(shown, first, alternatives):
    suggested = ways_to_set(shown, [], game_of(START))
    assert (suggested.offered[0], suggested.alternatives) == (first, alternatives)


ENDLESS = """
from functools import lru_cache

@lru_cache(None)
def search(cells, depth):
    if depth == 0:
        return 0, cells
    after = [cells[:at] + "O" + cells[at + 1:] for at in range(49) if cells[at] == " "]
    return max((search(each, depth - 1)[0], each) for each in after)

def best_move(board, depth):
    after = search("".join(board), depth)[1]
    [cell] = [at for at in range(49) if after[at] != board[at]]
    return cell

board = [" "] * 49
for turn in range(3 * (__name__ == "__main__")):
    board[best_move(board, 20)] = "O"
"""


def moves_and_search(games):
    calls = [
        (c.before.arguments["depth"], c.was_shortened) for c in games[0].calls if _is_a_move(c)
    ]
    return calls, games[0].modules[0].search("  ", 0)


@pytest.mark.slow
def test_a_search_is_cut_short_with_its_depth_unchanged_and_is_whole_afterwards(write):
    assert watched(write("game.py", ENDLESS), moves_and_search) == ([(20, True)] * 3, (0, "  "))


BOARD = """
from dataclasses import dataclass

@dataclass
class Rules:
    size: int

class Board:
    def __init__(self, rules):
        self.rules = rules

    def clear(self):
        self.cells = [" "] * self.rules.size ** 2

    def place(self, cell, mark):
        is_free = self.cells[cell] == " "
        self.cells[cell] = mark if is_free else self.cells[cell]
        return is_free
"""
RUNNER = """
from ai import best_move
from board import Board, Rules

def run(size):
    board = Board(Rules(size))
    board.clear()
    while True:
        if board.place(int(input("Move: ")), "X"):
            board.place(best_move(board, "O"), "O")
"""
FIRST_FREE = 'def best_move(board, mark):\n    return board.cells.index(" ")'


def history_of_board(games):
    [seen] = games
    call = next(filter(_is_a_move, seen.calls))
    board = call.before.arguments["board"]

    def calls_on(value):
        identity = call.before.identity(value)
        return [c for c in seen.calls if c.subject and c.before.identity(c.subject) == identity]

    history, [made] = calls_on(board), calls_on(board.rules)
    placed = [(c.before.arguments["mark"], c.result) for c in history[2:]]
    is_loaded_class = type(board) is __import__("board").Board
    return (
        seen.entry,
        [c.name for c in history[:2]],
        placed,
        made.before.arguments["size"],
        is_loaded_class,
    )


def size_problem(games):
    return size_as_seen(None, games, game_of(START))


@pytest.mark.slow
def test_a_game_is_reached_through_other_files_and_shows_how_its_objects_were_made(write):
    write("p/board.py", BOARD)
    write("p/runner.py", RUNNER)
    write("p/main.py", "import runner\nrunner.run(3)")
    agent = write("p/ai.py", FIRST_FREE)
    entry, made, placed, size, is_loaded_class = watched(agent, history_of_board)
    assert (entry, made, size) == ("main", ["Board.__init__", "Board.clear"], 3)
    assert placed[:6] == [("X", True), ("O", True)] * 3  # No rejected move is among them.
    assert is_loaded_class
    assert watched(agent, size_problem) is None

    write("p/main.py", "import runner\nrunner.run(15)")
    assert watched(agent, size_problem).problem.endswith("Play it as gomoku.")


def test_an_interface_gets_a_module_that_only_the_game_imports(write):
    write("p/board.py", BOARD)
    write("p/runner.py", RUNNER)
    write("p/main.py", "import runner, settings")
    write("p/settings.py", "import board")
    source = spec_of(write("p/ai.py", AGENT), START, tried=False).source
    interface = spec_of(write("mine.py", 'import_module("settings")'), START, tried=False).source
    added = with_files_named_in(interface, source).imports
    assert [file.path.name for file in added] == ["board.py", "settings.py"]


@pytest.mark.parametrize(
    ("other", "is_run"), [("bob", False), ("bob_minimax", False), ("random_player", True)]
)
def test_a_file_that_also_runs_a_classmates_is_not_the_programs_game(write, other, is_run):
    write(f"class/{other}.py", AGENT)
    write("class/main.py", f"import ann, {other}\nprint()")
    names = [*starting_files(project_of(write("class/ann.py", AGENT))).values()]
    assert names == (["main"] if is_run else [])


@pytest.mark.slow
@pytest.mark.parametrize(
    "act",
    [
        'open("scores.txt", "w").write("lost")',
        'os.remove("scores.txt")',
        'os.system("echo lost > scores.txt")',
        '__import__("multiprocessing").get_context("spawn").Process(\n'
        '    target=os.remove, args=["scores.txt"]).start() or os.wait()',
        '__import__("queue").Queue().get()',
        "while True:\n    pass",
    ],
)
def test_a_game_does_no_harm_and_comes_to_an_end(write, tmp_path, act):
    write("scores.txt", "kept")
    write("main.py", f'import os, ai\nai.best_move([" "] * 9, "X")\n{act}')
    assert len(watched(write("ai.py", AGENT), calls_of_agent)[0]) == 1
    assert (tmp_path / "scores.txt").read_text() == "kept"


def has_run_bob(games):
    return len(games), hasattr(os, "bob_was_here")


@pytest.mark.slow
def test_a_game_cannot_run_a_file_that_it_finds_for_itself(write):
    write("class/bob.py", "import os\nos.bob_was_here = True")
    text = 'import ann\nann.best_move([" "] * 9, "X")\n__import__("BOB".lower())'
    write("class/main.py", text)
    assert watched(write("class/ann.py", AGENT), has_run_bob) == (1, False)


@pytest.mark.slow
def test_an_edit_to_any_file_of_the_game_is_noticed(write):
    agent = write("p/ai.py", AGENT)
    loop = LOOP.format(read="int(input())").replace("7", "DEPTH")
    write("p/main.py", f"from ai import best_move\nfrom settings import DEPTH\n{loop}")
    for depth in (5, 6):
        write("p/settings.py", f"DEPTH = {depth}")
        spec = spec_of(agent, START)
        assert f", {depth})" in spec.convention_in_words
        assert [file.path.name for file in spec.source.files] == ["ai.py"]


@pytest.mark.slow
def test_a_game_that_ends_in_a_loop_on_one_line_is_stopped(tmp_path):
    path = tmp_path / "game.py"
    game = LOOP.format(read="int(input())") + "        while True: pass\n"
    path.write_text(AGENT + game)
    assert watched(str(path), len) >= 1


MATCH = """
def play(*players):
    board = [" "] * 9
    for mark, player in zip("XOXOXO", players * 3):
        board[best_move(board, mark, 7) if player == "minimax" else board.index(" ")] = mark
"""
OPTIONS = "import argparse\nparser = argparse.ArgumentParser()\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    "start",
    [
        f"""{OPTIONS}
parser.add_argument("--player1", default="random")
parser.add_argument("--player2", default="random")
play(*vars(parser.parse_args()).values())
""",
        f"""{OPTIONS}
commands = parser.add_subparsers(required=True)
commands.add_parser("train")
commands.add_parser("play").add_argument("who", choices=["easy", "minimax", "human"])
play("easy", parser.parse_args().who)
""",
        f"""{OPTIONS}
parser.add_argument("--ai", action="store_true")
play("easy", "minimax" if parser.parse_args().ai else "easy")
""",
        "import sys\nplay(sys.argv[1], sys.argv[2])",
        """
verb, *players = input("Command: ").split()
if verb == "start" and set(players) <= {"user", "easy", "minimax"}:
    play(*players)
""",
    ],
)
def test_a_game_is_started_with_the_words_that_seat_the_agent(write, start):
    main = "def main():" + f"\n{start}".replace("\n", "\n    ")
    calls, *_ = watched(write("game.py", AGENT + MATCH + main), calls_of_agent)
    assert ("O", 7) in [(mark, depth) for _, mark, depth, _ in calls]


@pytest.mark.slow
def test_no_number_is_made_up_for_a_command_line(write):
    main = """
import sys
if __name__ == "__main__" and sys.argv[1] == "minimax":
    best_move([" "] * 9, "X", int(sys.argv[2]))
elif __name__ == "__main__" and sys.argv[1] == "shallow":
    best_move([" "] * 9, "X", 1)
"""
    assert watched(write("game.py", AGENT + main), calls_of_agent) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("other", "imports"),
    [
        ("ai/__init__.py", "from ai import best_move"),
        ("ai/marks.py", "import sys; sys.path.append('./ai')\nimport marks\nfrom search import *"),
    ],
)
def test_a_game_may_reach_the_agent_through_its_package_or_its_folder(write, other, imports):
    write(other, "from .search import best_move" if "init" in other else "EMPTY = ' '")
    write("main.py", imports + LOOP.format(read="int(input())"))
    calls, *_ = watched(write("ai/search.py", AGENT), calls_of_agent)
    assert [(mark, depth) for _, mark, depth, _ in calls[:2]] == [("O", 7)] * 2


@pytest.mark.parametrize(
    ("question", "way"),
    [
        ("Player X, your move:", "{index}"),
        ("X's turn:", "{index}"),
        ("Position for X:", "{index}"),
        ("Enter X:", "{row}"),
    ],
)
def test_the_mark_x_is_not_taken_for_a_coordinate(question, way):
    assert ways_to_move(question, [], game_of(START))[0] == way


@pytest.mark.slow
@pytest.mark.parametrize(
    "read", ["int(input()) - 1", 'int(input("Row: ")) * 3 + int(input("Column: "))']
)
def test_the_person_keeps_off_taken_cells_of_a_board_that_is_text(write, read):
    game = f"""
cells = " " * 9
for mark in "XOXOXO":
    cell = {read} if mark == "X" else best_move(list(cells), mark)
    cells = cells[:cell] + mark + cells[cell + 1 :]
"""
    calls, *_ = watched(write("game.py", AGENT + game), calls_of_agent)
    assert [board.count(" ") for board, *_ in calls] == [8, 6, 4]


@pytest.mark.slow
def test_a_game_that_sets_its_own_trace_is_still_watched(write):
    read = '__import__("sys").settrace(None) or int(input())'
    calls, *_ = watched(write("game.py", AGENT + LOOP.format(read=read)), calls_of_agent)
    assert [(mark, depth) for _, mark, depth, _ in calls[:2]] == [("O", 7)] * 2


@pytest.mark.parametrize(
    ("shown", "is_a_move"),
    [
        ("Your move\n>>> ", True),
        ("Un numero del 1 al 9:", True),
        ("Strength (1-9):", False),
        ("Pick 1-3:", False),
    ],
)
def test_a_question_about_a_move_is_told_from_one_about_a_setting(shown, is_a_move):
    assert is_about_a_move(question_in(shown), game_of(START)) == is_a_move


def test_a_question_about_the_length_of_a_line_gets_the_games_own():
    game = game_of(arena.position("mnk:rows=6,columns=6,k=5"))
    assert ways_to_set("How many in a row to win?", [], game).offered[0] == "5"


@pytest.mark.slow
def test_a_move_is_noticed_on_a_board_that_holds_only_the_pieces(write):
    game = """
board = {}
while len(board) < 4:
    board[int(input("Your cell: "))] = "X"
    board[best_move([board.get(cell, " ") for cell in range(9)], "O")] = "O"
"""
    assert watched(write("game.py", AGENT + game), turns_of_agent) == [0, 1]


@pytest.mark.slow
def test_a_move_is_noticed_in_a_named_tuple(write):
    game = """
from collections import namedtuple
State = namedtuple("State", "marks")
now = State((" ",) * 9)
for mark in "XOXO":
    cell = int(input("Your cell: ")) if mark == "X" else best_move(list(now.marks), mark)
    now = State((*now.marks[:cell], mark, *now.marks[cell + 1 :]))
"""
    assert watched(write("game.py", AGENT + game), turns_of_agent) == [0, 1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "imports"),
    [
        ("main.py", 'FILE = "search"\nexec("from " + FILE + " import best_move")'),
        ("main.py", "from .search import best_move"),
        ("game_test.py", "from search import best_move"),
    ],
)
def test_a_game_is_found_however_it_names_the_agent_or_itself(write, game, imports):
    write("project/__init__.py", "from .search import best_move")
    write(f"project/{game}", imports + LOOP.format(read="int(input())"))
    calls, *_ = watched(write("project/search.py", AGENT), calls_of_agent)
    assert [(mark, depth) for _, mark, depth, _ in calls[:2]] == [("O", 7)] * 2


@pytest.mark.slow
def test_a_level_that_is_asked_for_is_the_programs_default(write):
    start = 'DEFAULT_LEVEL = 6\nlevel = int(input("Level: "))'
    loop = LOOP.format(read="int(input())").replace("7", "level")
    calls, *_ = watched(write("game.py", AGENT + start + loop), calls_of_agent)
    assert {depth for _, _, depth, _ in calls} == {6}


@pytest.mark.slow
def test_a_person_takes_a_seat_that_the_command_line_offers(write):
    game = f"""{OPTIONS}
parser.add_argument("-x", choices=["minimax", "human"], default="minimax")
parser.add_argument("-o", choices=["minimax", "human"], default="minimax")
seats, board = vars(parser.parse_args()), [" "] * 9
for mark in "XOXO":
    board[int(input("Move: ")) if seats[mark.lower()] == "human" else best_move(board, mark)] = mark
"""
    main = "def main():" + f"\n{game}".replace("\n", "\n    ")
    assert max(watched(write("game.py", AGENT + main), moves_typed)) == 2


def moves_typed(games):
    return [sum(answer.is_move for answer in game.answers) for game in games]


def turns_of_agent(games):
    return [call.turn for call in games[0].calls if _is_a_move(call)]
