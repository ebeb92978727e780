"""Warnings about a heuristic that is written for another board than the one it is given."""

import random
from functools import partial
from pathlib import Path
from runpy import run_path

import numpy as np
import pytest

import arena
from arena.core.position import game_of
from arena.games.plain import gomoku, kalah
from arena.plugins.heuristic_probe import probe_of_array, probe_of_position

CENTRAL = np.array([1, 2, 3, 4, 3, 2, 1])
MATERIAL = [0, 1, 3, 3, 5, 9, 0]


def game(name):
    return game_of(arena.position(name))


def fours(board):
    for line in (*board, *board.T):
        for start in range(len(line) - 3):
            yield list(line[start : start + 4])


def windows(board, piece, opponent=lambda piece: 3 - piece, empty=0, own=5, other=4):
    total = 0
    for four in fours(board):
        total += own * (four.count(piece) >= 2 and four.count(piece) + four.count(empty) == 4)
        total -= other * (four.count(opponent(piece)) >= 2 and piece not in four)
    return total


def playable_threats(board, piece, down=1):
    total = windows(board, piece)
    for row, cells in enumerate(board):
        for start in range(4):
            four = list(cells[start : start + 4])
            if four.count(piece) == 3 and 0 in four:
                under = row + down
                total += 50 * (under not in range(6) or board[under, start + four.index(0)] != 0)
    return total


def sums_of_windows(board, piece):
    sums = [sum(four) * piece for four in fours(board)]
    return 5 * sums.count(2) - 4 * sums.count(-2)


def odd_threats_for_the_first_player(board, piece):
    return windows(board, piece) + (board[piece::2] == piece).sum()


def with_the_initiative(board, piece):
    mover = 1 if (board == 1).sum() == (board == 2).sum() else 2
    return ((board == piece) * CENTRAL).sum() + (mover == piece)


def signed_material(board, piece):
    return piece * sum(np.sign(cell) * MATERIAL[min(abs(cell), 6)] for cell in board.flat)


def material(board, piece):
    cells = [cell for cell in board.flat if cell]
    return sum(MATERIAL[(cell + 1) // 2] * (1 if cell % 2 == piece % 2 else -1) for cell in cells)


class Game:
    def __init__(self):
        self.board = np.zeros((6, 7))

    def evaluate(self, piece, depth):
        return self.board.sum()

    def score(self, board, piece):
        return windows(board, piece)


@pytest.mark.parametrize(
    ("name", "function", "expected"),
    [
        ("connect-four", partial(windows, opponent=lambda piece: -piece), "-1 and +1"),
        ("connect-four", sums_of_windows, "-1 and +1"),
        ("connect-four", lambda board, piece: (board * CENTRAL).sum() * piece, "-1 and +1"),
        ("othello", lambda board, piece: board.sum(), "0 for an empty cell, 1 for the first"),
        (
            "othello",
            lambda board, piece: (board * piece > 0).sum() - (board * piece < 0).sum(),
            "-1",
        ),
        ("tic-tac-toe", lambda board, piece: board[1][1] * piece, "-1 and +1"),
        ("gomoku", lambda board, piece: (board == 1).sum() - 2 * (board == -1).sum(), "-1 and +1"),
        ("chess", signed_material, "1, 3 and so on"),
        (
            "connect-four",
            partial(windows, opponent=lambda piece: "OX"[piece == "O"]),
            '"X" and "O"',
        ),
        ("connect-four", partial(windows, empty=None), "empty cells of None"),
        ("connect-four", partial(windows, empty=" "), "empty cells of ' '"),
        ("connect-four", lambda board, piece: windows(board, 2), "same score for both players"),
        ("kalah", lambda board, piece: board[0, -1] - board[1, -1], "same score for both players"),
        ("connect-four", partial(playable_threats, down=-1), "row 0 is the bottom"),
        ("connect-four", Game().evaluate, "every position the same score"),
    ],
)
def test_a_heuristic_for_another_board_is_warned_of(name, function, expected):
    [warning] = probe_of_array(function, game(name))
    assert expected in warning


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("connect-four", windows),
        ("connect-four", playable_threats),
        ("connect-four", lambda board, piece: playable_threats(board[::-1], piece, down=-1)),
        ("connect-four", odd_threats_for_the_first_player),
        ("connect-four", with_the_initiative),
        ("connect-four", Game().score),
        ("connect-four", partial(windows, other=0)),
        ("connect-four", partial(windows, own=0)),
        ("connect-four", partial(windows, own=0, other=0)),
        ("connect-four", lambda board, piece: -windows(board, piece)),
        ("connect-four", lambda board, piece: (board[:, 3] > 0).sum()),
        ("connect-four", lambda board, piece: random.random()),
        ("connect-four", lambda board, piece: 1 / 0),
        (
            "connect-four",
            lambda board, piece: sums_of_windows((board == piece) * 1 - (board == 3 - piece), 1),
        ),
        ("othello", lambda board, piece: (board == piece).sum()),
        ("othello", lambda board, piece: np.array([0, 1, -1])[board].sum() * (3 - 2 * piece)),
        (
            "othello",
            lambda board, piece: (board == piece).sum() - ((board != piece) & (board != 0)).sum(),
        ),
        ("chess", material),
        ("gomoku", gomoku.score),
        ("kalah", kalah.score),
    ],
)
def test_a_sound_heuristic_is_not_warned_of_however_weak(name, function):
    assert probe_of_array(function, game(name)) == []


def test_a_sound_heuristic_is_called_only_a_few_dozen_times():
    calls = []
    probe_of_array(lambda *given: calls.append(1) or windows(*given), game("connect-four"))
    assert 0 < len(calls) < 100


def lead(position, player, opponent, *marks):
    centre = [row[3] for row in position.grid(*marks)]
    return centre.count(player) - centre.count(opponent)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda position, player: lead(position, player, 3 - player, 0, 1, 2), "players 1 and 2"),
        (lambda position, player: lead(position, player, -player, 0, 1, -1), "players 1 and -1"),
        (lambda position, player: lead(position, "X", "O"), "same score for both players"),
    ],
)
def test_a_function_of_the_position_for_other_players_is_warned_of(function, expected):
    [warning] = probe_of_position(function, game("connect-four"))
    assert expected in warning


@pytest.mark.parametrize(
    "function",
    [
        run_path(str(Path(arena.__file__).parent.parent / "agents" / "centre.py"))["score"],
        lambda position, player: lead(position, "X", "O") * (1 if player == 0 else -1),
        lambda position, player: lead(position, "X", "O") * (-1 if player == 1 else 1),
        lambda position, player: lead(position, "XO"[player], None),
        lambda position, player: 0,
    ],
)
def test_a_sound_function_of_the_position_is_not_warned_of(function):
    assert probe_of_position(function, game("connect-four")) == []


def greedy(heuristic):
    agent = {"name": "mine", "type": "greedy", "heuristic": str(heuristic), "board": "array"}
    return {"game": "connect-four", "games_per_pair": 2, "agents": [agent, "random"]}


@pytest.mark.slow
def test_a_run_warns_of_a_heuristic_for_signed_cells(tmp_path, interpreted):
    path = tmp_path / "signed.py"
    path.write_text("def score(board, piece):\n    return board[:, 3].sum() * piece\n")
    warnings = arena.run(greedy(path), workers=1).warnings
    assert any("mine has a heuristic that seems written for cells of -1" in w for w in warnings)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("members", "reason"),
    [
        ("def evaluate(self): ...", "no object of its class holds the position"),
        (
            "def evaluate(self, board, piece): ...\n    def __init__(self, rows): ...",
            r'Arena calls Board\(\), but.*"rows".*needs an instance',
        ),
    ],
)
def test_a_method_that_cannot_be_a_heuristic_is_told_why(tmp_path, members, reason):
    (tmp_path / "board.py").write_text(f"class Board:\n    {members}\n")
    with pytest.raises(arena.InputError, match=reason):
        arena.run(greedy(f"{tmp_path}/board.py:Board.evaluate"), workers=1)
