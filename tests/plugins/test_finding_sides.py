"""Programs whose moves in the test positions do not show that they are given the wrong side."""

import pytest

import arena
from arena.core.position import game_of
from arena.plugins.conventions.playing.interface_file import interface_file
from tests.plugins.programs import LINES
from tests.plugins.test_finding import find as find

pytestmark = pytest.mark.slow

# It values the cell that it tries by the lines through it, and prefers a block to a win. So it
# answers the questions better when its marks are swapped.
BLOCKS_FIRST = f"""{LINES}
def worth(board, at):
    lines = [[board[cell] for cell in line] for line in LINES if at in line]
    return sum(100 * (line.count("x") == 2) + 10 * (line.count("o") == 3) for line in lines)

def best_move(board):
    scores = {{}}
    for at in range(9):
        if board[at] == " ":
            copy = list(board)
            copy[at] = "o"
            scores[at] = worth(copy, at)
    return max(scores, key=scores.get)
"""


def test_a_program_that_is_faultless_only_with_the_marks_swapped_is_in_doubt(find):
    finding, _ = find(BLOCKS_FIRST)
    assert "tries only its opponent's moves" in finding.problem


def test_a_program_plays_the_mark_that_it_tries_though_the_other_scores_better(find):
    finding, _ = find(BLOCKS_FIRST.replace("in LINES if", "in LINES[:6] if"))
    assert finding.is_settled
    assert finding.convention.board.marks == ("o", "x")
    assert finding.convention.board.is_relative


def test_a_search_that_replies_with_a_third_mark_is_in_doubt(find):
    finding, _ = find(f"""{LINES}
def minimax(board, is_max, depth=2):
    free = [at for at in range(9) if board[at] == " "]
    for mark in set(board) - {{" "}}:
        if won(board, mark):
            return (1 if mark == "O" else -1), None
    scores = []
    for at in free if depth else []:
        copy = board[:at] + ["O" if is_max else chr(215)] + board[at + 1:]
        scores.append((minimax(copy, not is_max, depth - 1)[0], at))
    return (max if is_max else min)(scores, default=(0, None))

board = [" "] * 9
HUMAN, COMPUTER = "X", "O"
""")
    assert "tries a mark that neither player has on the board" in finding.problem


def test_a_side_that_is_learnt_from_the_first_move_is_given_for_the_whole_game(find):
    finding, choose = find(f"""{LINES}
class Player:
    def __init__(self):
        self.moves = []
        self.side = 1

    def make_move(self, move):
        self.moves.append(range(9)[move])

    def get_move(self):
        if not self.moves:
            self.side = 0
        free = [at for at in range(9) if at not in self.moves]
        return max(free, key=self.worth)

    def worth(self, at):
        turn = len(self.moves) % 2
        for score, player in ((200, turn), (100, 1 - turn)):
            if any(set(line) <= {{at, *self.moves[player::2]}} for line in LINES):
                return score
        corner_or_centre = at % 2 == 0
        return corner_or_centre * (1 if turn == self.side else -1)
""")
    assert finding.is_settled
    for moves in ("a2", "a2 b3"):
        assert choose(arena.position("tic-tac-toe", moves)) in ("a1", "a3", "b2", "c1", "c3")


COUNTING = f"""{LINES}
class State:
    def __init__(self, board):
        self.board = board
        self.filled = START

    def make_move(self, at, mark):
        self.board[at] = mark
        self.filled += 1

def best_move(state: State):
    free = [at for at in range(9) if state.board[at] == " "]
    for mark in "OX":
        for at in free:
            after = State(list(state.board))
            after.make_move(at, mark)
            if won(after.board, mark):
                return at
    return free[state.filled % len(free)]

game = State([" "] * 9)
"""


def test_a_counter_that_a_constructor_does_not_work_out_from_its_board_is_stale(find):
    finding, _ = find(COUNTING.replace("START", "0"))
    assert "changes filled during its game" in finding.problem
    finding, _ = find(COUNTING.replace("START", '9 - board.count(" ")'))
    assert finding.is_settled


def test_a_refusal_does_not_take_a_search_that_only_scores_for_the_agent(find):
    finding, _ = find("""
def worth(stones):
    return max([-worth(stones | 1 << at) for at in range(3) if not stones >> at & 1], default=0)

def draw(stones):
    print(worth(stones))
""")
    assert finding.problem.startswith("has no function that Arena could see to choose a move")


def test_a_refusal_does_not_blame_a_helper(find):
    finding, _ = find("""
def location_to_move(row, col):
    return 3 * row + col

def draw(board):
    print(board)
""")
    assert finding.problem.startswith("has no function that Arena could see to choose a move")


def test_the_template_for_a_kalah_program_that_could_not_be_tried_has_pits(find):
    finding, _ = find("def best_move(board, row):\n    return 0\n", "kalah")
    start = arena.position("kalah")
    interface, boards = {}, []
    exec(interface_file(finding.convention, game_of(start), [finding.problem]), interface)

    class Program:
        @staticmethod
        def best_move(board, row):
            boards.append(board)
            return 2

    assert interface["choose"](Program, start, None) in start.legal_moves()
    assert boards == [[4, 4, 4, 4, 4, 4, 0] * 2]


def test_a_whole_number_is_told_that_a_move_is_text():
    with pytest.raises(arena.ArenaError, match=r'1 is of type int, .* must be text, such as "1"'):
        arena.position("kalah").play(1)


def test_a_program_that_is_told_each_move_has_its_own_mark_in_both_seats(find):
    finding, choose = find(f"""{LINES}
class Game:
    def __init__(self):
        self.board = [0] * 9
        self.free = set(range(9))
        self.turn = 1

    def play(self, at):
        self.board[at] = self.turn
        self.free.remove(at)
        self.turn = 2 if self.turn == 1 else 1

def best_move(game: Game):
    for mark in (2, 1):
        for at in sorted(game.free):
            if won(game.board[:at] + [mark] + game.board[at + 1:], mark):
                return at
    return min(game.free)

def main():
    game = Game()
    game.turn = 2
""")
    assert finding.is_settled
    assert choose(arena.position("tic-tac-toe", "a1 a2 b1 b2")) == "c1"
    assert choose(arena.position("tic-tac-toe", "a1 a2 b1 b2 a3")) == "c2"


@pytest.mark.needs("chess")
def test_a_chess_program_keeps_the_flag_that_its_game_gives_it(find):
    finding, _ = find(
        """
import chess

def minimax(board, depth, maximising):
    if depth == 0 or board.is_checkmate():
        return (-1 if board.turn == chess.BLACK else 1) * board.is_checkmate()
    scores = []
    for move in board.legal_moves:
        board.push(move)
        scores.append(minimax(board, depth - 1, not maximising))
        board.pop()
    return (max if maximising else min)(scores, default=0)

def best_move(board, depth, maximising):
    scores = {}
    for move in board.legal_moves:
        board.push(move)
        scores[move] = minimax(board, depth - 1, not maximising)
        board.pop()
    return max(scores, key=scores.get)

def main():
    board = chess.Board()
    board.push_uci(input())
    board.push(best_move(board, 2, True))
""",
        "chess",
    )
    assert finding.is_settled
    assert finding.convention.arguments[1:] == (2, True)
    assert finding.convention.board.is_relative
    assert finding.convention.board.marks[0] is False  # It plays Black.


@pytest.mark.needs("chess")
def test_a_chess_program_in_a_window_keeps_the_colour_that_its_game_gives_it(find):
    finding, _ = find(
        """
import chess, pygame

def best_move(board):
    def whites_lead(move):
        after = board.copy()
        after.push(move)
        mate = 99 * after.is_checkmate() * (1 if board.turn else -1)
        return mate + sum(1 if each.color else -1 for each in after.piece_map().values())
    return max(board.legal_moves, key=whites_lead)

if __name__ == "__main__":
    screen, board, held = pygame.display.set_mode((600, 400)), chess.Board(), chess.A8
    while True:
        for event in pygame.event.get():
            if event.type == pygame.MOUSEBUTTONDOWN and event.pos[0] < 400:
                square = chess.square(event.pos[0] // 50, 7 - event.pos[1] // 50)
                move, held = chess.Move(held, square), square
                if move in board.legal_moves:
                    board.push(move)
                    board.push(best_move(board))
""",
        "chess",
    )
    assert (finding.is_settled, finding.is_seen) == (True, True)
    assert finding.convention.board.marks[0] is False  # It plays Black, and for the wrong side.


def test_the_marks_are_not_swapped_for_a_search_that_counts_them_to_tell_the_turn(find):
    finding, _ = find(f"""{LINES}
def score(board, depth):
    if won(board, "X") or won(board, "O") or " " not in board or depth == 0:
        return won(board, "X") - won(board, "O")
    mark = "O" if board.count("X") > board.count("O") else "X"
    free = [at for at in range(9) if board[at] == " "]
    scores = [score(board[:at] + [mark] + board[at + 1:], depth - 1) for at in free]
    return max(scores) if mark == "X" else min(scores)

def best_move(board):
    free = [at for at in range(9) if board[at] == " "]
    return max(free, key=lambda at: score(board[:at] + ["X"] + board[at + 1:], 1))
""")
    assert "could not be told which side it plays" in finding.problem


def test_a_refusal_names_the_search_that_the_game_uses_and_not_dead_code(find):
    finding, _ = find("""
def alpha_beta_decision(board, queue):
    queue.put(board.best())

def minimax_decision(board, queue):
    queue.put(board.no_longer_there())

if __name__ == "__main__":
    Thread(target=alpha_beta_decision, args=(Board(), Queue())).start()
""")
    assert finding.function == "alpha_beta_decision"


def test_a_refusal_says_that_no_board_was_recognised(find):
    finding, _ = find("def best_move():\n    return SECRET.pop()")
    assert "with best_move, but Arena could not see how to give it the board" in finding.problem


def test_a_program_that_starts_an_engine_from_a_thread_does_not_hang_its_trial(find):
    finding, _ = find("""
import queue, subprocess, threading

def best_move(board):
    def start():
        try:
            results.put(subprocess.Popen("./absent"))
        except Exception as error:
            results.put(error)

    results = queue.Queue()
    threading.Thread(target=start).start()
    raise results.get(timeout=5)
""")
    assert "it uses subprocess.Popen, which Arena does not allow" in finding.problem


def test_a_refusal_shows_no_error_that_came_of_a_guess(find):
    finding, _ = find(
        "def best_move(board, outbox):\n    outbox.put(board.index(' '))", name="best_move"
    )
    assert "stopped at `outbox.put(board.index(' '))` (program.py, line 2)" in finding.problem
    assert "Error" not in finding.problem
