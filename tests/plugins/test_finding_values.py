"""Finding a program's marks, the layout of its board, and its other arguments."""

import pytest

import arena
from tests.plugins import test_finding
from tests.plugins.programs import KALAH, SEARCH
from tests.plugins.test_finding import positions, true_value

pytestmark = pytest.mark.slow
find = test_finding.find

PERFECT = {
    "marks that only its code shows": """
def zet(veld):
    assert all(vak in ("leeg", "kruis", "rondje") for vak in veld)
    return value(veld, "rondje", "kruis")[1]
""",
    "a spare row and column": """
def nuovo(lato):
    griglia = []
    for _ in range(lato + 1):
        griglia.append(["~"] * (lato + 1))
    return griglia

def main():
    board = nuovo(3)

def best_move(griglia):
    at = value([cell for row in griglia[1:] for cell in row[1:]], "O", "X")[1]
    return at // 3 + 1, at % 3 + 1
""",
    "a helper that gives its cells to NumPy": """
import numpy as np

def product_of_a_line(board):
    return np.prod([board[at] for at in LINES[0]])

def best_move(board):
    return value(list(board), 2, 1)[1]
""",
    "a cell as text": """
def best_move(board):
    return "{}, {}".format(*divmod(value(sum(board, []), "O", "X")[1], 3))
""",
    "cells that are objects": """
class Cell:
    def __init__(self, number):
        self.number, self.mark = number, "-"

class Game:
    def __init__(self):
        self.cells = [Cell(number) for number in range(9)]

    def computer_move(self):
        self.cells[value([cell.mark for cell in self.cells], "O", "X")[1]].mark = "O"
""",
    "arguments that its game works out": """
BONUS = [0, 0, 0, 0, 1, 0, 0, 0, 0]

def free(board):
    return {at for at in range(9) if board[at] == " "}

def best_move(board, among, extra, began, known):
    assert time.time() - began < 100 and extra[4] and known == {}
    at = value(board, "O", "X")[1]
    return at if among & {at} else None

def main():
    board = [" "] * 9
    board[int(input())] = "X"
    began = time.time()
    board[best_move(board, free(board), BONUS, began, {})] = "O"
""",
}


@pytest.mark.parametrize("style", PERFECT)
def test_a_perfect_program_is_played_perfectly(find, style):
    finding, choose = find(SEARCH + PERFECT[style])
    assert finding.problem == ""
    assert finding.function != "value"
    for position in positions("tic-tac-toe", 8, (3, 4, 5, 6)):
        assert -true_value(position.play(choose(position))) == true_value(position)


def test_a_side_that_is_not_yet_chosen_is_no_mark(find):
    text = """
human, computer = "", ""

def ask():
    global human, computer
    human, computer = ("X", "O") if input() == "X" else ("O", "X")

def best_move(board):
    return value(board, computer, human)[1]
"""
    finding, _ = find(SEARCH + text)
    assert set(finding.convention.board.marks) == {"X", "O"}


def test_a_wrong_sign_is_not_mended_by_giving_a_program_its_opponents_mark(find):
    text = """
def best_move(board, mark):
    free = [at for at in range(9) if board[at] == 0]
    wins = [at for at in free if won(board[:at] + [3 - mark] + board[at + 1:], 3 - mark)]
    return (wins or free)[0]

board = [0] * 9
sides = 1, 2
"""
    finding, _ = find(SEARCH + text, name="best_move")
    assert "does not show what best_move should be given as mark" in finding.problem


def test_columns_may_be_lists_that_grow(find):
    text = """
def new_board():
    return [[] for _ in range(7)]

def wins(board, x, mark):
    def has(i, j):
        return 0 <= i < 7 and 0 <= j < len(board[i]) and board[i][j] == mark

    y = len(board[x])
    return any(
        all(k == 0 or has(x + k * dx, y + k * dy) for k in range(first, first + 4))
        for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1))
        for first in range(-3, 1)
    )

def computer_move(board):
    free = [x for x in range(7) if len(board[x]) < 6]
    return max(free, key=lambda x: (wins(board, x, "Y"), wins(board, x, "R")))
"""
    finding, choose = find(text, "connect-four")
    assert finding.problem == ""
    assert choose(arena.position("connect-four", "5 6 5 6 5 6")) == "5"
    assert choose(arena.position("connect-four", "5 6 5 6 5")) == "5"


@pytest.mark.parametrize(
    ("text", "depth"),
    [
        ("LEVELS = {'easy': 1, 'hard': 3}\ndepth = LEVELS[input()]", 3),
        ("parser.add_argument('-d', '--depth', default=7)\ndepth = parser.parse_args().depth", 7),
        ("depth = 2 * SIDE - 1", 5),
    ],
)
def test_a_depth_is_worked_out_as_the_program_does(find, text, depth):
    agent = """
SIDE = 3

def best_move(board, depth):
    return value(board, "O", "X")[1]

def main(parser):
    board = [" "] * 9
"""
    lines = [*text.replace("depth =", "limit =").splitlines(), "print(best_move(board, limit))"]
    finding, _ = find(SEARCH + agent + "".join(f"    {line}\n" for line in lines))
    assert finding.convention.arguments[1] == depth


GREEDY_AT_KALAH = {
    "a dict whose second row runs backwards": """
START = {**dict.fromkeys("ABCDEFGHIJKL", 4), "1": 0, "2": 0}
RING = "ABCDEF1LKJIHG2"

def computer_move(board):
    return RING[greedy([board[key] for key in RING], 1)]
""",
    "stores after the pits": """
def new_board():
    return [4] * 12 + [0, 0]

def computer_move(board):
    return greedy(board[:6] + board[12:13] + board[6:12] + board[13:], 1) - 1
""",
    "two rows that face each other from below": """
def new_board():
    return [[4] * 6 + [0], [0] + [4] * 6]

def computer_move(board):
    return greedy(board[0] + board[1][::-1], 0)
""",
}


@pytest.mark.parametrize("style", GREEDY_AT_KALAH)
def test_a_greedy_kalah_program_takes_the_most_seeds(find, style):
    rules = KALAH.replace("best_move", "greedy").partition("\nboard = [4]")[0]
    name = "Game" if "class" in GREEDY_AT_KALAH[style] else "computer_move"
    finding, choose = find(rules + GREEDY_AT_KALAH[style], "kalah", name)
    assert finding.problem == ""
    # For either player, the seed in pit 2 lands in an empty pit that faces nine seeds.
    assert choose(arena.position("kalah", "1,1,0,2,2,2,10/2,2,2,9,2,2,11 1")) == "2"
    assert choose(arena.position("kalah", "2,2,2,9,2,2,11/1,1,0,2,2,2,10 2")) == "2"


def test_a_weak_kalah_program_plays_the_side_on_whose_turn_its_game_calls_it(find):
    text = """
def minimax(board, player):
    pits = [pit for pit in range(7 * player, 7 * player + 6) if board[pit]]
    return max(pits, key=lambda pit: len(sow(sow(board, pit), pit)))

def main():
    player = int(input())
    while True:
        if player == 1:
            print(minimax(board, player))
        player = 1 - player
"""
    finding, _ = find(KALAH + text, "kalah", "minimax")
    form = finding.convention.board
    assert (finding.problem, form.is_relative, form.marks[0]) == ("", True, 1)


@pytest.mark.needs("chess")
def test_a_chess_program_for_black_plays_white_on_a_mirrored_board(find):
    text = """
import chess
WORTH = {1: 1, 2: 3, 3: 3, 4: 5, 5: 9, 6: 0}

def for_black(board, move):
    board.push(move)
    score = sum(WORTH[p.piece_type] * (-1 if p.color else 1) for p in board.piece_map().values())
    score += 100 * board.is_checkmate() * (1 if board.turn == chess.WHITE else -1)
    board.pop()
    return score

def best_move(board):
    return max(board.legal_moves, key=lambda move: for_black(board, move))
"""
    finding, choose = find(text, "chess")
    assert finding.problem == ""
    assert choose(arena.position("chess", "f3 e5 g4")) == "d8h4"
    assert choose(arena.position("chess", "e4 f6 d4 g5")) == "d1h5"
