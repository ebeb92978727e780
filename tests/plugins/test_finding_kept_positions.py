"""Finding how to call programs that keep the position in objects."""

import pytest

import arena
from arena.core.position import game_of
from arena.plugins.conventions.convention import Convention
from arena.plugins.conventions.playing.interface_file import interface_file
from tests.plugins import test_finding
from tests.plugins.programs import SEARCH
from tests.plugins.test_finding import positions, true_value

pytestmark = pytest.mark.slow
find = test_finding.find

PERFECT = {
    "candidates that end with the move": """
def best_move(board):
    cells = [cell for row in board for cell in row]
    candidates = [divmod(at, 3) for at in range(9) if cells[at] == " "]
    return candidates + [divmod(value(cells, "O", "X")[1], 3)]
""",
    "a move method with a name in another language, on an object within": """
class Brett:
    def __init__(self):
        self.felder, self.frei = [" "] * 9, set(range(9))

    def setze(self, feld, mark):
        self.felder[feld] = mark
        self.frei -= {feld}

class Spiel:
    def __init__(self):
        self.brett = Brett()

    def best_move(self):
        cells = [" " if at in self.brett.frei else self.brett.felder[at] for at in range(9)]
        return value(cells, "O", "X")[1]
""",
    "a last move that starts as None": """
class Game:
    def __init__(self):
        self.board, self.turn, self.latest = [" "] * 9, "X", None

    def play(self, at):
        self.board[at], self.latest = self.turn, at
        self.turn = "O" if self.turn == "X" else "X"

def best_move(game):
    return value(game.board, game.turn, game.board[game.latest])[1]
""",
    "bitboards": """
class Board:
    def __init__(self):
        self.bits, self.count = [0, 0], 0

    def do_move(self, at):
        self.bits[self.count % 2] |= 1 << at
        self.count += 1

class Player:
    def set_score(self, score):
        self.score = score

    def best_move(self, board):
        own, other = board.bits[board.count % 2], board.bits[1 - board.count % 2]
        cells = ["X" if own >> at & 1 else "O" if other >> at & 1 else " " for at in range(9)]
        return value(cells, "X", "O")[1]
""",
    "constants that are named for the players": """
class Board:
    PLAYER1, PLAYER2 = "X", "O"

    def __init__(self):
        self.cells = [" "] * 9

class Window:
    PLAYER1, PLAYER2 = "X", "O"

def best_move(board):
    return value(board.cells, board.PLAYER2, board.PLAYER1)[1]
""",
    "a move after which it asks for the person's": """
board = [" "] * 9

def ai():
    board[value(board, "O", "X")[1]] = "O"
    while True:
        try:
            board[int(input())] = "X"
            return
        except:
            print("Try again.")
""",
}
MIRRORED_OTHELLO = """
class Game:
    def __init__(self):
        self.board = [[0] * 8 for _ in range(8)]
        self.board[3][3] = self.board[4][4] = 1
        self.board[3][4] = self.board[4][3] = -1
        self.turn = 1
        self.free = [(r, c) for r in range(8) for c in range(8) if not self.board[r][c]]

    def flips(self, row, column):
        found = []
        for down in (-1, 0, 1):
            for across in (-1, 0, 1):
                r, c, run = row + down, column + across, []
                while 0 <= r < 8 and 0 <= c < 8 and self.board[r][c] == -self.turn:
                    run.append((r, c))
                    r, c = r + down, c + across
                if 0 <= r < 8 and 0 <= c < 8 and self.board[r][c] == self.turn:
                    found += run
        return found

    def make_move(self, row, column):
        for r, c in self.flips(row, column) + [(row, column)]:
            self.board[r][c] = self.turn
        self.free.remove((row, column))
        self.turn = -self.turn

    def best_move(self):
        return max(self.free, key=lambda cell: len(self.flips(*cell)))
"""


@pytest.mark.parametrize("style", PERFECT)
def test_a_perfect_player_is_played_perfectly(find, style):
    finding, choose = find(SEARCH + PERFECT[style])
    assert finding.is_settled, finding.problem
    assert finding.function.endswith(("ai", "best_move"))
    assert "set_score" not in repr(finding.convention)
    assert Convention.from_data(finding.convention.to_data()) == finding.convention
    for position in positions("tic-tac-toe", 20, range(3, 8)):
        assert -true_value(position.play(choose(position))) == true_value(position)


def test_the_interface_file_plays_the_same_moves(find):
    text = PERFECT["a last move that starts as None"]
    finding, choose = find(SEARCH + text)
    code, interface = type(arena)("program"), {}
    exec(SEARCH + text, vars(code))
    exec(interface_file(finding.convention, game_of(arena.position("tic-tac-toe"))), interface)
    for position in positions("tic-tac-toe", 10, range(3, 8)):
        assert interface["choose"](code, position, None) == choose(position)


def test_a_program_is_asked_on_the_turn_at_which_its_own_game_asks_it(find):
    plays_for_the_wrong_side = """
class Game:
    def __init__(self):
        self.board, self.turn = [" "] * 9, "X"

    def best_move(self):
        move = value(self.board, "X", "O")[1]
        return move if self.turn == "X" else self.board.index(" ")

def main(game):
    while True:
        at = int(input()) if game.turn == "X" else None
        if game.turn == "O":
            at = game.best_move()
        game.board[at] = game.turn
        game.turn = "O" if game.turn == "X" else "X"
"""
    finding, _ = find(SEARCH + plays_for_the_wrong_side, name="Game.best_move")
    assert ("turn", "O") in finding.convention.instance.attributes


def test_othello_is_replayed_from_a_mirrored_start_and_through_passes(find):
    finding, choose = find(MIRRORED_OTHELLO, "othello")
    assert finding.is_settled, finding.problem

    def discs_left(position, move):
        rows = position.play(move).grid(0, first=position.player, second=1 - position.player)
        return sum(map(sum, rows))

    for position in positions("othello", 10, range(5, 58)):
        fewest = min(discs_left(position, move) for move in position.legal_moves())
        assert discs_left(position, choose(position)) == fewest


@pytest.mark.parametrize("first", ["X", "O"])
def test_the_first_player_gets_the_mark_with_which_the_program_opens(find, first):
    opens_as = f"""
def best_move(board, player):
    if board.count(" ") == 9:
        assert player == "{first}"
        return 4
    return value(board, player, "X" if player == "O" else "O")[1]
"""
    finding, choose = find(SEARCH + opens_as)
    assert (finding.problem, finding.notes) == ("", ())
    assert choose(arena.position("tic-tac-toe")) == "b2"


def test_a_replay_may_name_the_players_otherwise_than_the_cells_do(find):
    finding, choose = find("""
LINES = (0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)

class Model:
    def __init__(self):
        self.tiles = [{"owner": 0} for _ in range(9)]

    def move(self, player, position):
        self.tiles[position]["owner"] = {"X": 1, "O": -1}[player]

def best_move(model):
    owners = [tile["owner"] for tile in model.tiles]
    urgent = [at for two in (-2, 2) for line in LINES for at in line
              if sum(owners[each] for each in line) == two]
    return next(at for at in urgent + [*range(9)] if owners[at] == 0)

def example():
    board = [0] * 9
    Model().move("X", 4)
""")
    assert finding.is_settled, finding.problem
    assert choose(arena.position("tic-tac-toe", "a1 b2 a2")) == "a3"
    assert choose(arena.position("tic-tac-toe", "a1 b1 a2 b2")) == "a3"
