"""Bad rules get an error that names the function, the line and the position."""

import re

import pytest

import arena
from arena.api.arguments import game_argument
from arena.core.limits import NO_LIMITS, Limits
from arena.plugins.validate_game import validate_game
from arena.plugins.watchdog import WATCHDOG
from tests.helpers import command
from tests.plugins.function_games import NOUGHTS, TAKE_AWAY, line_of, spoiled

pytestmark = pytest.mark.usefixtures("interpreted")

HEAD = "import random, itertools\nimport numpy as np\nSEEN = []\n"
LISTS = "[[0] * size for _ in range(size)]"
FOUND, PUT, NEXT = "return found", "board[row][column] = player", "return 3 - player"
DRAWN, TOTAL = "return None if any(0 in cells for cells in board) else 0", "return total"
HERE = "  # here"
"""Marks the line that the error must name."""


def refusal(write, text, options=""):
    with pytest.raises(arena.InputError) as raised:
        validate_game(game_argument(write("g.py", text) + options))
    return str(raised.value)


@pytest.mark.parametrize(
    ("function", "old", "new", "words"),
    [
        ("moves", FOUND, "return found[:-4]", "no legal move"),
        ("moves", FOUND, "return None", "gave None"),
        ("moves", FOUND, "return ['a1']", "move_text"),
        ("moves", FOUND, "return [0.5]", "gave the move 0.5"),
        ("moves", FOUND, "return [list(each) for each in found]", "tuple(move)"),
        ("moves", FOUND, "return np.array(found)", "tuple(move)"),
        ("moves", FOUND, "return [(each, each) for each in found]", "to_row"),
        ("moves", FOUND, "return found + found[:1]", "(0, 0) twice"),
        ("moves", FOUND, "return itertools.count()", "4,096 moves"),
        ("moves", FOUND, f"board[0][0] = 1{HERE}\n    {FOUND}", "changed the board"),
        ("moves", FOUND, f"random.shuffle(found){HERE}\n    {FOUND}", "random"),
        ("moves", FOUND, "return found[: 2 // (len(found) > 3)]", "ZeroDivisionError"),
        ("moves", FOUND, "raise SystemExit", "SystemExit"),
        ("play", PUT, f"board.append([0, 0, 0]){HERE}\n    {PUT}", "must stay 3 by 3"),
        ("play", PUT, f"board[row].pop(){HERE}\n    row = 0", "changed the shape"),
        ("play", PUT, "board[row][column] = 'XO'[player - 1]", "put 'X' in a cell"),
        ("play", PUT, "board[row][column] = player / 4", "put 0.25 in a cell"),
        ("play", PUT, "board[row][column] = 2**70", "64 bits"),
        ("play", PUT, f"board = [[*r] for r in board]{HERE}\n    {PUT}", "never changes"),
        ("play", PUT, f"{PUT} + (np.random.random() > 2)", "random"),
        ("play", NEXT, "return board", "not who moves next"),
        ("play", NEXT, "return board, 3 - player", "not who moves next"),
        ("play", f"\n    {NEXT}", HERE, "gave None"),
        ("play", NEXT, "return 1 - player", "players are 1 and 2"),
        ("play", NEXT, "return -player", "players are 1 and 2"),
        ("winner", DRAWN, "return False", "gave False"),
        ("winner", DRAWN, "return -1", "gave -1"),
        ("winner", DRAWN, "return 0", "0 is a draw"),
        ("winner", DRAWN, f"board.reverse(){HERE}\n    {DRAWN}", "changed the board"),
        ("winner", DRAWN, f"SEEN.append(0){HERE}\n    if len(SEEN) % 7 == 0: return 0", "SEEN"),
        ("score", TOTAL, "return float('inf')", "not a finite number"),
        ("score", TOTAL, f"board[2][2] = 7{HERE}\n    {TOTAL}", "changed the board"),
        ("score", TOTAL, f"{TOTAL} + random.random()", "random"),
        ("move_text", TOTAL, f"{TOTAL}\ndef move_text(b, m): return 'a b'", "no space"),
        ("move_text", TOTAL, f"{TOTAL}\ndef move_text(b, m): return '\\x1b'", "\\x1b"),
        ("move_text", TOTAL, f"{TOTAL}\ndef move_text(b, m): return str(m[0])", "to both"),
        ("ending", TOTAL, f"{TOTAL}\ndef ending(board): return 3", "not text"),
    ],
)
def test_a_fault_is_named_with_its_function_line_and_position(write, function, old, new, words):
    text = HEAD + spoiled(NOUGHTS, old, new if HERE in new else new + HERE)
    message = refusal(write, text)
    assert words in message
    assert f" {function}() " in message
    assert f"(g.py, line {line_of(text, HERE)})" in message
    assert ", inside" not in message
    assert re.search(r'position was "(\d,\d,\d[/ ]){3}[12]"', message)


@pytest.mark.parametrize("fault", ["board[0] += 1", "random.random()", "[1 // 0 for _ in board]"])
def test_a_fault_inside_a_function_that_another_calls_names_them_both(write, fault):
    text = HEAD + spoiled(TAKE_AWAY, "    return list", f"    {fault}{HERE}\n    return list")
    text += "def score(board, piece): return len(moves(board, piece))"
    message = refusal(write, text)
    assert " score() " in message
    assert f"(g.py, line {line_of(text, HERE)}), inside moves()." in message


def test_randomness_from_a_generator_of_its_own_is_found(write):
    text = HEAD + spoiled(NOUGHTS, FOUND, f"random.Random().shuffle(found)\n    {FOUND}")
    assert "moves() gave two different answers" in refusal(write, text)


def test_a_cache_and_a_move_that_is_undone_are_no_faults(write):
    tried = "board[0][0] += 1\n    SEEN.append(player)\n    board[0][0] -= 1"
    game = write("g.py", HEAD + spoiled(NOUGHTS, FOUND, f"{tried}\n    {FOUND}"))
    assert arena.solve(game, "b2 a1 c1").value == "draw"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (LISTS, "None", "gave None, which is not a board"),
        (LISTS, "((0, 0), (0, 0))", "not a board"),
        (LISTS, f"{LISTS}, 1", "not a board"),
        (LISTS, "[[0, 0], [0]]", "rows are not all alike"),
        (LISTS, "[(0, 0), (0, 0)]", "rows that are lists"),
        (LISTS, "[['.'] * 3] * 3", "put '.' in a cell"),
        (LISTS, "np.full((3, 3), ' ')", "put ' ' in a cell"),
        (LISTS, "np.full((3, 3), np.nan)", "put nan in a cell"),
        (LISTS, "np.zeros((2, 3, 3))", "3 dimensions"),
        (LISTS, "[]", "0 cells"),
        (LISTS, "np.zeros((33, 32))", "from 1 to 1,024"),
        (LISTS, "[[random.randrange(3)] * 3] * 3", "two different boards (g.py, line 4)"),
        (LISTS, "size[0]", "start() raised TypeError"),
        ("size=3", "size", 'or a value in "options"'),
        ("def moves", "def legal_moves", 'Did you mean "legal_moves"?'),
        ("def winner", "def victor", "A game needs winner(board, player)"),
        (TOTAL, f"{TOTAL}\nwinner = None", "A variable has taken that name"),
        ("moves(board, player)", "moves(board)", "Write def moves(board, player) (g.py, line 7)"),
        ("player, move)", "move)", "Write def play(board, player, move)"),
        ("player, move)", "move, player)", "another order. Write def play(board, player, move)"),
        (TOTAL, f"{TOTAL}\nwhile True: input()", 'under if __name__ == "__main__"'),
        ("player, last)", "player, last, turn)", "Arena calls winner(board, player, last)"),
        ("centre=3", "centre", "a default for each weight"),
        (TOTAL, f"{TOTAL}\nSIDES = 'XO'", "two different names"),
    ],
)
def test_a_file_that_is_no_game_is_refused_with_the_remedy(write, old, new, words):
    assert words in refusal(write, HEAD + spoiled(NOUGHTS, old, new))


def test_an_unknown_option_is_refused_with_the_nearest(write):
    assert 'Did you mean "size"?' in refusal(write, NOUGHTS, ":sise=4")


def test_a_game_named_without_its_suffix_is_suggested(write):
    write("noughts.py", NOUGHTS)
    with pytest.raises(arena.InputError, match=r'Did you mean "noughts\.py"'):
        arena.run(write("t.yaml", "game: noughts\nagents: [random, greedy]"))


def test_a_game_given_in_place_of_a_tournament_is_told_what_to_do(write):
    with pytest.raises(arena.InputError, match="is code, and not a tournament's YAML file"):
        arena.run(write("g.py", NOUGHTS))


@pytest.mark.slow
def test_check_takes_a_games_file_with_no_tournament(write):
    done = command("check", f"{write('g.py', TAKE_AWAY)}:stones=5")
    assert (done.returncode, "g.py:stones=5: the game" in done.stdout) == (0, True)
    done = command("check", write("g.py", spoiled(TAKE_AWAY, "-= move", "-= mvoe")))
    assert (done.returncode, "play() raised NameError" in done.stderr) == (2, True)


def test_a_class_that_is_not_named_is_suggested(write):
    assert "as g.py:Nim" in refusal(write, "class Nim: pass")


def test_a_game_that_is_drawn_at_the_start_is_told_of_none(write):
    assert "it must give None" in refusal(write, spoiled(TAKE_AWAY, "else None", "else 0"))


def test_a_game_at_both_limits_is_played(write):
    text = """
        def start(): return [[0] * 32 for _ in range(32)]
        def moves(board, player): return range(4096)
        def play(board, player, move):
            board[31][31] = move + 1
            return 2
        def winner(board, player): return 1 if board[31][31] == 4096 else None
    """
    assert arena.position(write("g.py", text), "4095").outcome.winner == 0


def late_fault(fault):
    """A game that goes wrong in one position, which the first tests of its rules do not reach."""
    text = TAKE_AWAY.replace("stones=10", "stones=1000")
    return spoiled(text, "    board[0] -=", f"    while board[0] == 7: {fault}\n    board[0] -=")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("board[1]", "raised IndexError"),
        ("pass", "did not return within the watchdog's 2 s"),
        ("move = [move, bytes(range(256)) * 8]", "took more than 64 MB"),
    ],
)
def test_a_fault_in_a_run_stops_it_and_keeps_the_games_so_far(tmp_path, write, fault, words):
    write("g.py", text := late_fault(fault))
    config = """
        game: g.py
        agents: [greedy, random]
        openings: ["6 1", "5 1", "7 1"]
        limits: {watchdog: 2, memory_mb: 64}
    """
    done = command("run", write("t.yaml", config), "--out", tmp_path / "out", "--workers", 1)
    assert (done.returncode, "Traceback" in done.stderr) == (3, False), done.stderr
    assert f"play() {words}" in done.stderr or f"return, and {words}" in done.stderr
    assert f"(g.py, line {line_of(text, 'while')})" in done.stderr
    assert re.search(r'position was "7 [12]", and the move \d', done.stderr)
    assert len(arena.load(tmp_path / "out").games) == 4


@pytest.mark.slow
def test_an_endless_loop_is_stopped_in_the_callers_own_process(write):
    position = arena.position(write("g.py", late_fault("pass")), "7 2")
    WATCHDOG.limits = Limits(watchdog=0.3)
    try:
        with pytest.raises(arena.UnfinishedError, match=r'play\(\) did not return .* "7 2"'):
            position.play("1")
    finally:
        WATCHDOG.limits = NO_LIMITS
