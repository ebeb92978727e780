"""Programs as courses and tutorials have them written, played with no change."""

import json
import re

import pytest

import arena
from arena.agents.ask import ask
from arena.core.agent import ForfeitError, Turn
from arena.core.limits import Clock, Limits
from tests.helpers import command
from tests.plugins.helpers import kaggle_reply_of, launched, python, reply_of, run

pytestmark = pytest.mark.slow

GAUNTLET = {"format": "gauntlet", "challengers": ["minimax"]}
ONLY_C1_BLOCKS = "a1 b2 b1"
LINES = "[(0,1,2), (3,4,5), (6,7,8), (0,3,6), (1,4,7), (2,5,8), (0,4,8), (2,4,6)]"
SOLVER = f"""
from functools import cache
@cache
def value(cells, me, you):
    if any(all(cells[i] == you for i in line) for line in {LINES}):
        return -1, None
    free = [i for i, cell in enumerate(cells) if cell not in (me, you)]
    tries = [(-value((*cells[:i], me, *cells[i + 1 :]), you, me)[0], i) for i in free]
    return max(tries, default=(0, None))
"""
CS50 = f"""{SOLVER}
def minimax(board):
    cells = tuple(sum(board, []))
    assert set(cells) <= {{"X", "O", None}}
    return divmod(value(cells, *("XO" if cells.count(None) % 2 else "OX"))[1], 3)
"""
TUTORIAL = f"""{SOLVER}
board = [[" "] * 3 for _ in range(3)]
def cells():
    return tuple(sum(board, []))
def best_move(board):
    assert set(cells()) <= set("XO ")
    return divmod(value(cells(), "X", "O")[1], 3)
def main():
    while True:
        try:
            row = int(input("Your row: "))
        except:
            print("Try again")
main()
"""
AIMA = """
def player(game, state):
    seen = {}
    def value(state):
        key = frozenset(state.board.items())
        if key not in seen:
            over, mover = game.terminal_test(state), game.to_move(state)
            after = (-value(game.result(state, move)) for move in game.actions(state))
            seen[key] = game.utility(state, mover) if over else max(after)
        return seen[key]
    return min(game.actions(state), key=lambda move: value(game.result(state, move)))
def search(state, game):
    return player(game, state)
"""
KAGGLE = """
from kaggle_environments import make
def agent(obs, config): return 6
env = make("connectx")
def helper(): pass
def agent(obs, config):
    assert (config.rows, config["columns"], config.inarow, len(obs["board"])) == (6, 7, 4, 42)
    return [c for c in range(7) if obs.board[35 + c] == obs.mark][0]
"""
DROP_PIECE = """
import sys, pygame, numpy as np
def drop_piece(board, row, col, piece): board[row][col] = piece
def minimax(board, depth, alpha, beta, maximizing):
    assert (alpha, beta, maximizing, board.shape) == (-np.inf, np.inf, True, (6, 7))
    return np.argmax(board[0] == 2) + depth - 4, 0
pygame.init()
screen = pygame.display.set_mode((700, 700))
while True:
    for event in pygame.event.get():
        sys.exit()
"""


def test_a_perfect_program_is_recognised_and_draws_with_minimax(write):
    programs = {"cs50": CS50, "best-move": TUTORIAL, "aima": AIMA}
    agents = [write(f"for-{name}.py", text) for name, text in programs.items()]
    results = run(None, agents=["minimax", *agents], games_per_pair=6, **GAUNTLET)
    games = results.games
    assert (len(games), set(games.result), set(games.termination)) == (18, {"draw"}, {"rules"})
    for name, call in zip(
        programs, ("minimax(board)", "best_move(board)", "player(game"), strict=True
    ):
        assert f"for-{name}: {call}" in results._repr_html_()


@pytest.mark.parametrize("helper", ["best_move(board)", "best_move(board, player)"])
def test_a_cs50_file_may_have_a_helper_called_best_move(write, helper):
    source = write("t.py", f"{CS50}\ndef initial_state(): pass\ndef {helper}: pass")
    reply = reply_of(source, moves=ONLY_C1_BLOCKS)
    assert (reply.interface, reply.move) == ("cs50", "c1")


def test_a_function_may_be_named(write):
    source = write("games.py", AIMA.replace("player(", "best("))
    assert reply_of(f"{source}:search", moves=ONLY_C1_BLOCKS, interface="AIMA").move == "c1"


@pytest.mark.parametrize(
    ("text", "options", "move"),
    [(KAGGLE, None, "3"), (DROP_PIECE, None, "3"), (DROP_PIECE, {"depth": 5}, "4")],
)
def test_connect_four_programs_see_the_board_their_way_up(write, text, options, move):
    keys = {"interface": "kaggle" if text == KAGGLE else "drop-piece", "options": options}
    assert reply_of(write("c4.py", text), "connect-four", "3 5", **keys).move == move


def first_column_of(write, text):
    return kaggle_reply_of(write("c4.py", text)).move


@pytest.mark.parametrize(
    "text",
    [
        "def agent(obs, *, order=2, **others): return order",
        "def agent(obs, config): return config.agentTimeout // 30",
        "def agent(obs, config): return 2 * config['__raw_path__'].endswith('c4.py')",
        "def agent(obs, config):\n    obs.board = [2]\n    return obs['board'][0]",
        "class A:\n    def act(self, obs, config): return 2\ndef f(): pass\nplay = A().act",
    ],
)
def test_a_kaggle_agent_is_called_as_on_kaggle(write, text):
    assert first_column_of(write, text) == "3"


def forfeit_under(limits, source, game):
    """Why the agent, in a real host, forfeits its first move."""
    start = arena.position(game)
    with launched(source, start, limits) as agent, pytest.raises(ForfeitError) as caught:
        agent.begin_game(0)
        ask(agent, start, Turn(0, limits.clock))
    return caught.value.detail


@pytest.mark.parametrize(
    ("limits", "seconds"),
    [
        (Limits(clock=Clock(1, per_move=True)), 1),
        (Limits(clock=Clock(10)), 10),
        (Limits(watchdog=30), 30),
    ],
)
def test_a_kaggle_agent_may_use_all_the_time_that_it_is_told_of(write, limits, seconds):
    text = "def agent(obs, config): raise Exception(config.actTimeout + obs.remainingOverageTime)"
    assert float(forfeit_under(limits, write("c4.py", text), "connect-four").split()[1]) == seconds


def test_a_default_stands_in_for_a_persons_answer(write):
    text = "N = 2\ndef agent(obs): return N\nlevel = input()\nif level == 'easy':\n    N = 0"
    assert first_column_of(write, text) == "3"


def test_a_loop_that_fills_a_table_is_not_taken_for_the_scripts_game(write):
    text = "ORDER = [0]\ndef agent(obs): return ORDER[-1]\nwhile len(ORDER) < 3:\n"
    assert first_column_of(write, f"{text}    ORDER.append(len(ORDER))\nwhile True: pass") == "3"


@pytest.mark.parametrize(
    "loop",
    [
        "while turn < 2:\n    agent(None)\n    turn += 1",
        "while len(played) < 2:\n    played.append(agent(None))",
        "while turn < 2:\n    turn += 1",
    ],
)
def test_a_loop_that_may_be_the_scripts_game_is_left_out_with_a_warning(write, loop):
    text = f"turn, played = 0, []\ndef agent(obs): return turn + len(played)\n{loop}"
    reply = kaggle_reply_of(write("c4.py", text))
    assert reply.move == "1"
    assert "its own game, and all after it (c4.py, line 3)" in reply.warnings[0]


def test_an_interface_of_ones_own_and_a_notebook(tmp_path, write):
    interface = """
        def choose(code, position, context, empty):
            row, column = code.find(position.grid(empty=empty, mine="O", theirs="X"))
            return position.move_at(row=row, column=column)
    """
    find = "def find(b):\n    !ls\n    return max((r, c) for r in R for c in R if b[r][c] == '_')"
    cells = ["%pip install x", "R = range(7\n% 4)", "%%bash\nls -l", f"%%time\n{find}"]
    notebook = [{"cell_type": "code", "source": each.splitlines(True)} for each in cells]
    write("class/a/b/hw.ipynb", json.dumps({"cells": [{"cell_type": "markdown"}, *notebook]}))
    write("class/c.ipynb", "{")
    keys = {"interface": write("ours.py", interface), "options": {"empty": "_"}}
    results = run(python(f"{tmp_path}/class/**/*.ipynb", **keys))
    assert {moves[:2] for moves in results.games.query("first == 'a/b/hw'").moves if moves} == {
        "c3"
    }
    assert (
        "c.ipynb does not load: ValueError: this is not a Jupyter notebook" in results.warnings[0]
    )


@pytest.mark.parametrize(
    ("body", "termination", "detail"),
    [
        ("return (1, 3)", "illegal_move", "(1, 3) (column 3 is off the board"),
        ("return [-1, 0]", "illegal_move", "[-1, 0] (row -1 is off the board"),
        ("return (0, 0)", "illegal_move", '(0, 0) ("a1" is not a legal move: that cell is taken'),
        ("pass", "illegal_move", "None (not the kind of answer expected)"),
        ("return random.choice([])", "crash", "(t.py, line 3)"),
        ("input()", "crash", "EOFError"),
        ("return typo", "crash", "name 'typo' is not defined (t.py, line 3)"),
        ("return N, N\nN = 2\ninput()\nN = 1", "crash", "is set on line 6, after the"),
        ("return late\ninput()\nlate = 1, 1", "crash", "so set it above that"),
    ],
)
def test_a_fault_is_told_in_the_students_own_terms(write, body, termination, detail):
    source = write("t.py", f"import random\ndef minimax(board):\n    {body}")
    reply = reply_of(source, moves="a1", interface="cs50")
    assert reply.termination == termination
    assert detail in reply.detail


@pytest.mark.parametrize(
    ("text", "game", "keys", "message"),
    [
        (CS50, "mnk", {"interface": "cs5"}, 'Did you mean "cs50"?'),
        (CS50, "othello", {"interface": "cs50"}, "is for tic-tac-toe and mnk, not othello"),
        ("def ai(board): pass\ninput()", "mnk", {}, "with ai, but it returned None"),
        ("exit()\ndef minimax(board): pass", "mnk", {}, "so define it before that"),
        (CS50, "mnk", {"options": {"depth": 3}}, 'no parameter for the option "depth"'),
    ],
)
def test_a_program_that_cannot_be_played_is_bad_input(write, text, game, keys, message):
    with pytest.raises(arena.InputError, match=re.escape(message)):
        reply_of(write("t.py", text), game, **keys)


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ("python:source=t.py,interface=cs5", 'Did you mean "cs50"?'),
        ("t.py:minmax", 'Did you mean "minimax"?'),
    ],
)
def test_bad_input_is_exit_2(tmp_path, write, agent, message):
    write("t.py", CS50)
    done = command("match", "mnk", agent, "random", cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize(
    ("clock", "increment"), [(Clock(10, 0.5), 0.5), (Clock(5, per_move=True), None), (None, None)]
)
def test_an_agent_is_told_the_increment(write, clock, increment):
    source = write("m.py", "def choose(position, context): return str(context.increment)")
    answer, _ = forfeit_under(Limits(clock=clock), source, "tic-tac-toe").split(" (")
    assert answer == str(increment)


FIRST_FREE = """
def best_move(board):
    return next((r, c) for r in range(3) for c in range(3) if board[r][c] == " " and r < inf)
"""


@pytest.mark.parametrize(
    ("top", "bottom"),
    [
        ("import sys", "def main():\n    while sys.stdin.readline() != 'q': pass\nmain()"),
        ("from tkinter import *", "root = Tk()\nButton(root, relief=SUNKEN)\nroot.mainloop()"),
        ("from turtle import *", "speed(0)\nforward(10)\ndone()"),
        ("from pygame.locals import *", "KEYS = {K_UP: 1}"),
        ("from google.colab import drive", "drive.mount('/content/drive')"),
    ],
)
def test_a_script_loads_whatever_its_keyboard_and_screen(write, top, bottom):
    source = write("t.py", f"from math import *\n{top}\n{FIRST_FREE}\n{bottom}")
    assert reply_of(source).move == "a1"


@pytest.mark.parametrize("folder", [".local/lib/site-packages", "usr/lib/python3/dist-packages"])
def test_an_error_is_at_the_users_line_wherever_the_library_is(
    tmp_path, write, monkeypatch, folder
):
    write(f"{folder}/boards.py", "def pick(board):\n    raise ValueError('full')")
    monkeypatch.syspath_prepend(tmp_path / folder)
    text = "import boards\n\ndef choose(p, c): return boards.pick(p)"
    reply = reply_of(write("no-site-packages/mine.py", text))
    assert reply.detail == "ValueError: full (mine.py, line 3)"


@pytest.mark.parametrize(
    ("text", "game"),
    [
        (FIRST_FREE.replace("inf", "3"), "tic-tac-toe"),
        ("def agent(obs): return 0", "connect-four"),
    ],
)
def test_an_interface_holds_nothing_that_a_checkpoint_cannot_save(write, text, game):
    """Otherwise each of its games would cost a fork, and `verify` could not go back a move."""
    start = arena.position(game)
    with launched(write("t.py", text), start) as agent:
        agent.begin_game(0)
        ask(agent, start, Turn(0))
        assert agent.save() is not None
