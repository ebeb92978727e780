"""A game's machine code gives its Python's answers, or else leaves the position to Python."""

import random
from array import array
from collections import Counter
from pathlib import Path

import pytest

from arena.core.compiled import NO_SCORE, NotCompiledError
from arena.core.errors import RulesError
from arena.core.move_codes import MoveCodes
from arena.core.source import File, FileSource
from arena.plugins.function_game.functions import GameFunctions
from arena.plugins.syntax import syntax_of
from arena.search.jit.native import CompiledScore
from arena.search.jit.users.compiler import compile_score
from arena.search.jit.users.game_rules import compile_calls, compile_rules

pytestmark = pytest.mark.slow
GAMES = Path(__file__).parent / "own_games"
QUICK = "domineering_lists", "hex_recursive", "konane_paths", "nim", "othello_lists", "sliding_rows"

SMALL_GAME = """\
import copy, functools, random
import numpy as np
TABLE = [0]
def start(): return {start}
def moves(board, player):
    {moves}
    return [c for c in range(3) if board[0][c] == 0]
def play(board, player, move):
    {play}
    board[0][move] = player
    return 3 - player
def winner(board, player):
    {winner}
    return 0 if all(board[0]) else None
def deeper(n): return n and deeper(n - 1)
def wider(n): return n and wider(n - 1) + wider(n - 1)
@functools.cache
def remembered(n): return n
"""
LISTS, INTS, FLOATS = "[[0] * 3, [0] * 3]", "np.zeros((2, 3), int)", "np.zeros((2, 3))"
EMPTY, MARKED = (0, 0, 0, 0, 0, 0), (0, 0, 0, 7, 0, 0)
FIRST_MOVE = MoveCodes().encode(0)


def loaded(path, **options):
    return GameFunctions(FileSource(File.at(Path(path)), None, ()), options)


def arguments_for(python):
    module, start = python.module, python.form.board_of(python.start_cells)
    return module.moves, module.play, module.winner, start, syntax_of


def small_game(write, start=LISTS, **lines):
    text = SMALL_GAME.format(start=start, **dict.fromkeys(("moves", "play", "winner"), "") | lines)
    return loaded(write("game.py", text))


def compare(python, plies):
    """Play random games in Python, and count the answers that machine code gave or declined."""
    compiled, rng, counts = compile_calls(*arguments_for(python)), random.Random(5), Counter()
    score = python.optional("score")
    if score:
        start = python.form.board_of(python.start_cells)
        code, _ = compile_score(score, start, {}, syntax_of, may_change_board=False)
        compiled_score = CompiledScore(code)

    def check(answer, expected, declined=None):
        assert answer in (expected, declined)
        counts["declined" if answer == declined else "same"] += 1

    cells, player = python.start_cells, 1
    for _ in range(plies):
        moves = python.moves(cells, player)
        check(compiled.moves(cells, player), moves)
        if score:
            expected = python.score(score, cells, player)
            check(compiled_score(array("q", cells), player), expected, NO_SCORE)
        for move in rng.choices(moves, k=2):
            check(compiled.play(cells, player, move), after := python.play(cells, player, move))
        cells, player, winner = after
        if winner is not None:
            counts["games"] += 1
            cells, player = python.start_cells, 1
    return counts


def styles():
    for path in sorted(GAMES.glob("[a-z]*.py")):
        if path.stem in QUICK:
            yield pytest.param(path, 150, id=path.stem)
        yield pytest.param(path, 3000, id=f"{path.stem}-long", marks=pytest.mark.exhaustive)


@pytest.mark.parametrize(("path", "plies"), list(styles()))
def test_ordinary_styles_compile_to_the_games_of_python(path, plies):
    counts = compare(loaded(path), plies)
    assert counts["games"] >= 2
    assert counts["declined"] == 0


def test_globals_that_start_sets_are_compiled_for_each_size():
    narrow, wide = (loaded(GAMES / "domineering_lists.py", rows=2, columns=n) for n in (2, 5))
    for python, count in (narrow, 2), (wide, 5):
        assert len(compile_calls(*arguments_for(python)).moves(python.start_cells, 1)) == count


@pytest.mark.parametrize(
    ("start", "function", "fault", "reason"),
    [
        (LISTS, "moves", "board[1][1] = 1", "leaves the board changed"),
        (INTS, "moves", "board.T[1:][0] += 1", "leaves the board changed"),
        (FLOATS, "winner", "board[1, 1] = 1", "leaves the board changed"),
        (LISTS, "winner", "board.reverse()", "leaves the board changed"),
        (LISTS, "moves", "return []", "no legal move"),
        (LISTS, "moves", "return [0] * 4097", "too many"),
        (LISTS, "moves", "return [0, None]", "None"),
        (LISTS, "play", "board[1].append(0)", "shape of the board"),
        (LISTS, "play", "board.pop()", "shape of the board"),
        (LISTS, "play", "board[1][1] = 0.5", "not a whole number"),
        (FLOATS, "play", "board[1, 1] = np.inf", "not a whole number"),
        (LISTS, "play", "board[1][3] = 1", "out of range"),
        (LISTS, "play", "board[1][1] = 2 ** (62 + player)", "too large"),
        (LISTS, "play", "return 0", "out of range"),
        (LISTS, "play", "return", "None"),
        (LISTS, "winner", "return 3", "out of range"),
        (LISTS, "winner", "return 1.5", "not a whole number"),
    ],
)
def test_what_python_rejects_is_declined(write, start, function, fault, reason):
    python = small_game(write, start, **{function: f"if board[1][0]: {fault}"})
    compiled = compile_calls(*arguments_for(python))
    name, *move = ("moves",) if function == "moves" else ("play", FIRST_MOVE)
    assert getattr(compiled, name)(EMPTY, 1, *move) == getattr(python, name)(EMPTY, 1, *move)
    assert getattr(compiled, name)(MARKED, 1, *move) is None
    assert reason in compiled.reason
    with pytest.raises(RulesError):
        getattr(python, name)(MARKED, 1, *move)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("while board[1][0]: pass", "loops for very long"),
        ("any(a + b + c < 0 for r in [range(999 * board[1][0])] for a in r for b in r for c in r)", "loops for very long"),  # noqa: E501
        ("deeper(-board[1][0])", "calls itself very deeply"),
        ("wider(9 * board[1][0])", "loops for very long"),
        ("[[0] * 9999 for _ in range(99 * board[1][0])]", "more memory"),
        ("if board[1][0]: return [2**40]", "too large"),
        ("if board[1][0]: return [(1, 2, 3, 4, 5, 6, 7)]", "more than 6 numbers"),
        ("if board[1][0]: return [(1, 2, 3, 4, 5, -3)]", "too large"),
    ],
)  # fmt: skip
def test_what_is_beyond_machine_code_is_declined(write, line, reason):
    compiled = compile_calls(*arguments_for(small_game(write, moves=line)))
    assert len(compiled.moves(EMPTY, 1)) == 3
    assert compiled.moves(MARKED, 1) is None
    assert reason in compiled.reason


@pytest.mark.parametrize("initial", ["", ", 0"])
def test_reduce_reads_a_generator_only_as_it_goes(write, initial):
    line = (
        "def add(total, cell): board[1][2] += 1; return total + cell\n    "
        f"board[1][0] = functools.reduce(add, (cell for cell in board[1]){initial})"
    )
    python = small_game(write, play=line)
    compiled = compile_calls(*arguments_for(python))
    assert compiled.play(MARKED, 1, FIRST_MOVE) == python.play(MARKED, 1, FIRST_MOVE)


@pytest.mark.parametrize("start", [LISTS, INTS])
def test_a_score_that_writes_never_touches_the_cells_that_it_is_called_with(write, start):
    line = "def score(board, piece): board[1][0] = 7; return board[1][0]\n"
    python = loaded(
        write("game.py", SMALL_GAME.format(start=start, moves="", play="", winner="") + line)
    )
    board = python.form.board_of(EMPTY)
    code, _ = compile_score(python.module.score, board, {}, syntax_of, may_change_board=False)
    score, cells = CompiledScore(code), array("q", EMPTY)
    assert score(cells, 1) == NO_SCORE
    assert tuple(cells) == EMPTY
    assert score(array("q", MARKED), 1) == python.score(python.module.score, MARKED, 1)


@pytest.mark.parametrize(
    ("lines", "line", "words"),
    [
        ({"moves": "random.random()"}, 6, "another answer each time"),
        ({"moves": "remembered(1)"}, 6, "Remove its decorator"),
        ({"moves": "return list({0, player})"}, 6, "sorted(...)"),
        ({"moves": "return [player / 1]"}, 5, "Put int(...) round it"),
        ({"moves": "int(10.0 ** (20 + player))"}, 6, "Python must answer in most positions"),
        ({"play": "TABLE[0] += 1"}, 9, "Keep nothing between calls"),
        ({"play": "global N; N = move"}, 9, "changes a global"),
        ({"winner": "return player > 1"}, 12, "may give a boolean"),
        ({"start": "np.zeros((2, 3), np.float32)"}, 5, "dtype=int"),
    ],
)
def test_what_does_not_compile_is_told_by_line_with_a_remedy(write, lines, line, words):
    python = small_game(write, **lines)
    with pytest.raises(NotCompiledError) as refusal:
        compile_rules(*arguments_for(python), python)
    assert f"game.py, line {line} " in str(refusal.value)
    assert words in str(refusal.value)
