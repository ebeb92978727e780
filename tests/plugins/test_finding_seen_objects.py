"""Making again the objects that a program's own game gives its agent.

Each agent here plays well only if all that it reads is as its own game would have it.
"""

import pytest

from arena.plugins.conventions.convention import Convention
from tests.plugins import test_finding
from tests.plugins.programs import SEARCH
from tests.plugins.test_finding import positions, true_value

pytestmark = pytest.mark.slow
find = test_finding.find

ASK = """
def ask(cells):
    while cells[at := int(input("Your move (0-8): "))] != " ":
        print("That is taken.")
    return at

def is_over(cells):
    return won(cells, "X") or won(cells, "O") or " " not in cells
"""
PERFECT = {
    "a constructor that needs another object, and a set-up call with an argument": """
class Rules:
    def __init__(self, side):
        self.cells = side * side

class Board:
    def __init__(self, rules):
        self.rules = rules

    def lay_out(self, order):
        self.cells = [" "] * self.rules.cells
        self.look = lambda: [self.cells[at] for at in range(order)]

def think(board):
    return value(board.look(), "O", "X")[1]

board = Board(Rules(3))
board.lay_out(9)
while not is_over(board.cells):
    board.cells[ask(board.cells)] = "X"
    if not is_over(board.cells):
        board.cells[think(board)] = "O"
""",
    "a player and a game that hold each other": """
class Robot:
    def __init__(self, mark):
        self.mark, self.table = mark, None

    def think(self):
        assert self.table.seats[1] is self
        return value(self.table.cells, self.mark, self.table.seats[0].mark)[1]

class Person:
    def __init__(self, mark):
        self.mark = mark

class Table:
    def __init__(self, one, other):
        self.cells, self.seats = [" "] * 9, [one, other]
        other.table = self

def main():
    robot = Robot("O")
    cells = Table(Person("X"), robot).cells
    while not is_over(cells):
        cells[ask(cells)] = "X"
        if not is_over(cells):
            cells[robot.think()] = "O"

if __name__ == "__main__":
    main()
""",
    "a constructor that asks a person and runs the game": """
class App:
    def __init__(self):
        self.name = input("What is your name? ")
        self.cells, self.marks = [" "] * 9, {"cpu": "O", "you": "X"}
        while not is_over(self.cells):
            self.cells[ask(self.cells)] = "X"
            if not is_over(self.cells):
                self.cells[self.think()] = "O"

    def think(self):
        return value(self.cells, self.marks["cpu"], self.marks["you"])[1]

if __name__ == "__main__":
    App()
""",
    "bits that one call keeps, and a turn that another passes on": """
class Game:
    def __init__(self):
        self.cells, self.bits, self.up = [" "] * 9, {"X": 0, "O": 0}, "X"

    def zet(self, at):
        self.cells[at] = self.up
        self.bits[self.up] |= 1 << at

    def wissel(self):
        self.up = "O" if self.up == "X" else "X"

def think(game):
    bits = game.bits
    cells = ["X" if bits["X"] >> at & 1 else "O" if bits["O"] >> at & 1 else " " for at in range(9)]
    assert cells == game.cells
    return value(cells, game.up, "O" if game.up == "X" else "X")[1]

if __name__ == "__main__":
    game = Game()
    while not is_over(game.cells):
        game.zet(ask(game.cells) if game.up == "X" else think(game))
        game.wissel()
""",
    "a call that must come before each move": """
class Robot:
    def look(self, cells):
        self.seen = "".join(cells)[::-1]

    def think(self, cells):
        assert len(cells) == 9
        return value(list(self.seen[::-1]), "O", "X")[1]

if __name__ == "__main__":
    cells, robot = [" "] * 9, Robot()
    while not is_over(cells):
        cells[ask(cells)] = "X"
        if not is_over(cells):
            robot.look(cells)
            cells[robot.think(cells)] = "O"
""",
    "globals that main makes": """
class Settings:
    def __init__(self, own, other):
        self.own, self.other = own, other

def think():
    assert taken == 9 - cells.count(" ")
    return value(cells, settings.own, settings.other)[1]

def main():
    global cells, settings, taken
    cells, settings, taken = [" "] * 9, Settings("O", "X"), 0
    while not is_over(cells):
        cells[ask(cells)] = "X"
        taken += 1
        if not is_over(cells):
            cells[think()] = "O"
            taken += 1

if __name__ == "__main__":
    main()
""",
    "a flag for its own first move": """
class Robot:
    def __init__(self):
        self.is_fresh = True

    def think(self, cells):
        if self.is_fresh:
            self.is_fresh = False
            return 4 if cells[4] == " " else 0
        return value(cells, "O", "X")[1]

if __name__ == "__main__":
    cells, robot = [" "] * 9, Robot()
    while not is_over(cells):
        cells[ask(cells)] = "X"
        if not is_over(cells):
            cells[robot.think(cells)] = "O"
""",
    "a state that each move replaces": """
class State:
    def __init__(self, cells, trail=()):
        self.cells, self.trail = cells, trail

    def after(self, at):
        cells = list(self.cells)
        cells[at] = "XO"[len(self.trail) % 2]
        return State(cells, (chr(65 + at), *self.trail))

def think(state):
    mover = "XO"[len(state.trail) % 2]
    return value(state.cells, mover, "O" if mover == "X" else "X")[1]

if __name__ == "__main__":
    state = State([" "] * 9)
    while not is_over(state.cells):
        state = state.after(think(state) if len(state.trail) % 2 else ask(state.cells))
""",
}


@pytest.mark.parametrize("text", PERFECT.values(), ids=PERFECT)
def test_an_agent_gets_its_objects_as_its_own_game_has_them(find, text):
    finding, choose = find(SEARCH + ASK + text)
    assert finding.is_settled, finding.problem
    assert finding.is_seen
    assert Convention.from_data(finding.convention.to_data()) == finding.convention
    for position in positions("tic-tac-toe", 12, range(3, 8)):
        assert -true_value(position.play(choose(position))) == true_value(position)
