"""Making again the objects that a program's own game gives its agent.

Each agent here plays well only if all that it reads is as its own game would have it.
"""

from functools import reduce
from types import ModuleType

import pytest

import arena
from arena.core.position import game_of
from arena.plugins.conventions.convention import Convention
from arena.plugins.conventions.playing.calling import play
from arena.plugins.conventions.playing.interface_file import interface_file
from arena.plugins.conventions.playing.options import with_options
from tests.plugins import test_finding
from tests.plugins.programs import LINES, SEARCH
from tests.plugins.test_finding import assert_wins_and_blocks_in_connect_four, positions, true_value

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
    "a dict of the taken cells, which is empty at its first move": """
taken = {}

def marks():
    return [taken.get(at, " ") for at in range(9)]

def think():
    return value(marks(), "O", "X")[1]

if __name__ == "__main__":
    while not is_over(marks()):
        taken[think()] = "O"
        if not is_over(marks()):
            taken[ask(marks())] = "X"
""",
    "named tuples as cells, on which it makes its move": """
from typing import NamedTuple

class Square(NamedTuple):
    row: int
    column: int
    label: str = " "

class Game:
    def __init__(self):
        self.squares = [Square(*divmod(at, 3)) for at in range(9)]

    def labels(self):
        return [each.label for each in self.squares]

    def think(self):
        at = value(self.labels(), "O", "X")[1]
        self.squares[at] = self.squares[at]._replace(label="O")

if __name__ == "__main__":
    game = Game()
    while not is_over(game.labels()):
        at = ask(game.labels())
        game.squares[at] = Square(*divmod(at, 3), "X")
        game.think()
""",
    "a board of 0 and 1 for each player": """
def marks(own, other):
    return ["O" if one else "X" if two else " " for one, two in zip(own, other)]

def think(own, other):
    return value(marks(own, other), "O", "X")[1]

if __name__ == "__main__":
    noughts, crosses = [0] * 9, [0] * 9
    while not is_over(marks(noughts, crosses)):
        crosses[ask(marks(noughts, crosses))] = 1
        noughts[think(noughts, crosses)] = 1
""",
    "a board of None or pieces that know their places": """
class Piece:
    def __init__(self, mark, row, column):
        self.mark, self.row, self.column = mark, row, column

def marks(grid):
    cells = [" "] * 9
    for piece in filter(None, sum(grid, [])):
        cells[3 * piece.row + piece.column] = piece.mark
    return cells

def think(grid):
    return divmod(value(marks(grid), "O", "X")[1], 3)

if __name__ == "__main__":
    rows = [[None] * 3 for _ in range(3)]
    while not is_over(marks(rows)):
        row, column = divmod(ask(marks(rows)), 3)
        rows[row][column] = Piece("X", row, column)
        row, column = think(rows)
        rows[row][column] = Piece("O", row, column)
""",
    "cells that hold the players themselves": """
class Player:
    def __init__(self, mark):
        self.mark = mark

    def think(self, cells):
        marks = [" " if each is None else "O" if each is self else "X" for each in cells]
        return value(marks, "O", "X")[1]

if __name__ == "__main__":
    cells, you, robot = [None] * 9, Player("X"), Player("O")
    while not is_over(shown := [each.mark if each else " " for each in cells]):
        cells[ask(shown)] = you
        cells[robot.think(cells)] = robot
""",
    "an array of weights that main makes": """
import numpy as np

def think(cells, weights):
    return value(cells, "O", "X")[1] * int(weights.sum()) // 5

if __name__ == "__main__":
    cells = [" "] * 9
    while not is_over(cells):
        cells[ask(cells)] = "X"
        cells[think(cells, np.array([[1, 0], [2, 2]]))] = "O"
""",
    "cells with a flag beside their mark": """
class Cell:
    def __init__(self):
        self.mark, self.is_taken = " ", False

class Game:
    def __init__(self):
        self.cells = [Cell() for _ in range(9)]

    def marks(self):
        return [each.mark if each.is_taken else " " for each in self.cells]

    def think(self):
        return value(self.marks(), "O", "X")[1]

if __name__ == "__main__":
    game = Game()
    while not is_over(game.marks()):
        cell = game.cells[ask(game.marks())]
        cell.mark, cell.is_taken = "X", True
        cell = game.cells[game.think()]
        cell.mark, cell.is_taken = "O", True
""",
    "a second board, of numbers": """
shown, numbers = [" "] * 9, [[0] * 3 for _ in range(3)]

def think():
    cells = [" OX"[each] for row in numbers for each in row]
    assert cells.count(" ") == shown.count(" ")
    return value(cells, "O", "X")[1]

if __name__ == "__main__":
    for mark, number in [("X", -1), ("O", 1)] * 4:
        at = ask(shown) if mark == "X" else think()
        shown[at], numbers[at // 3][at % 3] = mark, number
""",
    "a move that comes through a queue": """
from queue import Queue

def think(cells, replies):
    replies.put(value(cells, "O", "X")[1])

if __name__ == "__main__":
    cells, replies = [" "] * 9, Queue()
    while not is_over(cells):
        cells[ask(cells)] = "X"
        think(cells, replies)
        cells[replies.get()] = "O"
""",
    "a move on its own board, which only a replay can keep up": """
class Game:
    def __init__(self, size):
        self.size, self.cells, self.key = size, [" "] * 9, 0

    @property
    def size(self):
        return self._size

    @size.setter
    def size(self, size):
        self._size = size

    def put(self, at, mark):
        self.cells[at] = mark
        self.key += " XO".index(mark) * 3**at

    def think(self):
        cells = [" XO"[self.key // 3**at % 3] for at in range(self.size**2)]
        assert cells == self.cells
        self.put(value(cells, "O", "X")[1], "O")

if __name__ == "__main__":
    game = Game(3)
    while not is_over(game.cells):
        game.put(ask(game.cells), "X")
        game.think()
""",
    "a window that is told of each move": """
import tkinter

class Game:
    def __init__(self, on_move):
        self.cells, self.on_move = [" "] * 9, on_move

    def think(self):
        self.cells[value(self.cells, "O", "X")[1]] = "O"
        self.on_move()

class App:
    def __init__(self):
        self.label, self.game = tkinter.Label(), Game(self.draw)
        while not is_over(self.game.cells):
            self.game.cells[ask(self.game.cells)] = "X"
            self.game.think()

    def draw(self):
        self.label.config(text=str(self.game.cells))

if __name__ == "__main__":
    App()
""",
    "a state that is a dict": """
def think(state):
    assert all(state["board"][at] == " " for at in state["free"])
    return value(state["board"], state["turn"], "X" if state["turn"] == "O" else "O")[1]

if __name__ == "__main__":
    cells = [" "] * 9
    while not is_over(cells):
        cells[ask(cells)] = "X"
        free = [at for at in range(9) if cells[at] == " "]
        if not is_over(cells):
            cells[think({"board": cells[:], "free": free, "turn": "O"})] = "O"
""",
    "a set of the free cells": """
def think(cells, free):
    assert free == {at for at in range(9) if cells[at] == " "}
    return value(cells, "O", "X")[1]

if __name__ == "__main__":
    cells, free = [" "] * 9, set(range(9))
    for mark in "XO" * 4:
        at = ask(cells) if mark == "X" else think(cells, free)
        cells[at] = mark
        free.remove(at)
""",
    "a variable of a class, which the game sets": """
class Settings:
    looks_ahead = False

def think(cells):
    return value(cells, "O", "X")[1] if Settings.looks_ahead else cells.index(" ")

if __name__ == "__main__":
    Settings.looks_ahead, cells = True, [" "] * 9
    while not is_over(cells):
        cells[ask(cells)] = "X"
        cells[think(cells)] = "O"
""",
    "a constructor that needs another object": """
class Rules:
    def __init__(self, *sides, **more):
        self.cells = sides[0] * more["height"]

class Board:
    def __init__(self, rules):
        self.cells = [" "] * rules.cells

def think(board):
    return value(board.cells, "O", "X")[1]

board = Board(Rules(3, height=3))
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
    "free cells that are written as two digits": """
cells, free = [" "] * 9, [f"{at // 3}{at % 3}" for at in range(9)]

def think():
    marks = [" " if f"{at // 3}{at % 3}" in free else cells[at] or "X" for at in range(9)]
    return "%d%d" % divmod(value(marks, "O", "X")[1], 3)

def put(spot, mark):
    free.remove(spot)
    cells[int(spot, 3)] = mark

if __name__ == "__main__":
    while not is_over(cells):
        put("%d%d" % divmod(ask(cells), 3), "X")
        if not is_over(cells):
            put(think(), "O")
""",
    "a constructor that searches": """
class Tree:
    def __init__(self, cells):
        self.cells = list(cells)
        self.scores = self.grow(self.cells, "O", "X")

    def grow(self, cells, mover, other):
        scores = {}
        for at in [at for at in range(9) if cells[at] == " "]:
            after = [*cells[:at], mover, *cells[at + 1:]]
            replies = {at: -1} if won(after, mover) else self.grow(after, other, mover)
            scores[at] = -max(replies.values(), default=0)
            if scores[at] == 1:
                break
        return scores

    def think(self):
        return max(self.scores, key=self.scores.get)

if __name__ == "__main__":
    cells = [" "] * 9
    while not is_over(cells):
        cells[ask(cells)] = "X"
        if not is_over(cells):
            cells[Tree(cells).think()] = "O"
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
    "a move that is an object, on a game that is told whose turn it is": """
class Point:
    def __init__(self, x, y):
        self.x, self.y = x, y

class Game:
    def __init__(self):
        self.cells, self.sums, self.turn = [" "] * 9, {"X": 0, "O": 0}, "X"

    def place(self, point):
        self.cells[3 * point.y + point.x] = self.turn
        self.sums[self.turn] += 10 + 3 * point.y + point.x

    def think(self):
        assert self.sums["X"] == sum(10 + at for at in range(9) if self.cells[at] == "X")
        return value(self.cells, "O", "X")[1]

if __name__ == "__main__":
    game = Game()
    while not is_over(game.cells):
        at = ask(game.cells) if game.turn == "X" else game.think()
        game.place(Point(at % 3, at // 3))
        game.turn = "O" if game.turn == "X" else "X"
""",
    "a list of moves beside the board": """
cells, history = [" "] * 9, []

def think():
    return value([cells[at] if at in history else " " for at in range(9)], "O", "X")[1]

if __name__ == "__main__":
    while not is_over(cells):
        mark = "XO"[len(history) % 2]
        at = ask(cells) if mark == "X" else think()
        cells[at] = mark
        history.append(at)
""",
    "a board and a table that belong to the class": """
class Game:
    cells, order = [" "] * 9, [range(0, 5), range(5, 9)]

    def think(self):
        return value([self.cells[at] for part in self.order for at in part], "O", "X")[1]

if __name__ == "__main__":
    game = Game()
    while not is_over(game.cells):
        game.cells[ask(game.cells)] = "X"
        if not is_over(game.cells):
            game.cells[game.think()] = "O"
""",
    "a player that is set up after a global game is given it": """
class Robot:
    def think(self):
        return value(self.table.cells, self.mark, "X" if table.robot is self else None)[1]

class Table:
    def __init__(self, robot):
        self.cells, self.robot = [" "] * 9, robot

if __name__ == "__main__":
    table = Table(Robot())
    table.robot.table, table.robot.mark = table, "O"
    while not is_over(table.cells):
        table.cells[ask(table.cells)] = "X"
        if not is_over(table.cells):
            table.cells[table.robot.think()] = "O"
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
    assert finding.function.endswith("think")
    assert Convention.from_data(finding.convention.to_data()) == finding.convention
    for position in positions("tic-tac-toe", 12, range(3, 8)):
        assert -true_value(position.play(choose(position))) == true_value(position)

    code, interface = ModuleType("program"), {}
    exec(SEARCH + ASK + text.replace("\nwhile not", "\nwhile False and"), vars(code))
    exec(interface_file(finding.convention, game_of(position)), interface)
    for position in positions("tic-tac-toe", 4, range(3, 8)):
        assert interface["choose"](code, position, None) == choose(position)


def test_before_any_move_the_last_move_is_the_programs_own_value(find):
    text = """
class Game:
    def __init__(self):
        self.cells, self.last = [" "] * 9, -1

    def think(self):
        return 7 if self.last < 0 else value(self.cells, "O", "X")[1]

if __name__ == "__main__":
    game = Game()
    while not is_over(game.cells):
        game.last = ask(game.cells)
        game.cells[game.last] = "X"
        game.cells[game.think()] = "O"
"""
    finding, choose = find(SEARCH + ASK + text)
    start, code, interface = arena.position("tic-tac-toe"), ModuleType("program"), {}
    exec(SEARCH + ASK + text, vars(code))
    exec(interface_file(finding.convention, game_of(start)), interface)
    assert choose(start) == interface["choose"](code, start, None) == "b3"


def test_a_dict_that_the_game_fills_is_not_taken_for_a_cache(find):
    text = """
cells, heat = [" "] * 9, {}

def think():
    free = [at for at in range(9) if cells[at] == " "]
    return max(free, key=lambda at: heat.get(at, 0))

if __name__ == "__main__":
    while not is_over(cells):
        cells[think()] = "O"
        cells[at := ask(cells)] = "X"
        heat[8 - at] = 1
"""
    finding, _ = find(SEARCH.partition("def value")[0] + ASK + text)
    assert "changes heat during its game" in finding.problem


WITH_A_LOG = """
class Robot:
    def think(self, cells):
        self.log = self.log + ["thinking"]
        {}
        return value(cells, "O", "X")[1]

if __name__ == "__main__":
    cells, robot = [" "] * 9, Robot()
    robot.log = []
    while not is_over(cells):
        cells[at := ask(cells)] = "X"
        robot.log.append(f"X took {{at}}")
        if not is_over(cells):
            cells[robot.think(cells)] = "O"
"""


def test_what_cannot_be_kept_up_does_no_harm_if_it_is_only_written(find):
    finding, choose = find(SEARCH + ASK + WITH_A_LOG.format("pass"))
    assert (finding.problem, finding.function) == ("", "Robot.think")
    for position in positions("tic-tac-toe", 6, range(3, 8)):
        assert -true_value(position.play(choose(position))) == true_value(position)


def test_an_agent_is_refused_if_it_ever_reads_what_cannot_be_kept_up(find):
    reads_it_late = (
        'if cells.count(" ") < 4 and "X took 4" not in self.log: return cells.index(" ")'
    )
    finding, _ = find(SEARCH + ASK + WITH_A_LOG.format(reads_it_late), name="Robot.think")
    assert "changes log during its game" in finding.problem


def test_a_game_is_void_if_it_needs_what_no_trial_did(find):
    finding, _ = find(SEARCH + ASK + WITH_A_LOG.format("pass"))
    code = ModuleType("program")
    exec(SEARCH + ASK + WITH_A_LOG.format("len(self.log)"), vars(code))
    with pytest.raises(arena.Unavailable, match="it needs log"):
        play(code, finding.convention, arena.position("tic-tac-toe", "b2"))


def test_an_option_replaces_an_attribute_that_the_game_sets(find):
    text = """
class Robot:
    def __init__(self, style="first"):
        self.style = style

    def think(self, cells):
        return value(cells, "O", "X")[1] if self.style == "best" else cells.index(" ")

if __name__ == "__main__":
    cells, robot = [" "] * 9, Robot()
    robot.style = "best"
    while not is_over(cells):
        cells[ask(cells)] = "X"
        if not is_over(cells):
            cells[robot.think(cells)] = "O"
"""
    finding, _ = find(SEARCH + ASK + text)
    code = ModuleType("program")
    exec(SEARCH + ASK + text, vars(code))
    position = arena.position("tic-tac-toe", "b2 a3 b3")
    assert play(code, finding.convention, position) == "b1"
    simple = with_options(code, finding.convention, {"style": "first"})
    assert play(code, simple, position) == "a1"


def test_the_heights_and_the_open_columns_are_given_beside_the_board(find):
    finding, choose = find(
        """
def makes_four(grid, row, column, mark):
    def run(down, right):
        r, c = row + down, column + right
        return 1 + run_from(r, c, down, right) if is_own(r, c) else 0
    def run_from(r, c, down, right):
        r, c = r + down, c + right
        return 1 + run_from(r, c, down, right) if is_own(r, c) else 0
    def is_own(r, c):
        return 0 <= r < 6 and 0 <= c < 7 and grid[r][c] == mark
    return any(run(d, r) + run(-d, -r) >= 3 for d, r in ((0, 1), (1, 0), (1, 1), (1, -1)))

free = list(range(7))

def drop(grid, tops, column, mark):
    grid[tops[column]][column] = mark
    tops[column] -= 1
    if tops[column] < 0:
        free.remove(column)

def think(grid, tops):
    good = [c for mark in (2, 1) for c in free if makes_four(grid, tops[c], c, mark)]
    return (good + free)[0]

if __name__ == "__main__":
    grid, tops = [[0] * 7 for _ in range(6)], [5] * 7
    for mark in [1, 2] * 21:
        column = int(input("Column (0-6): ")) if mark == 1 else think(grid, tops)
        if makes_four(grid, tops[column], column, mark):
            break
        drop(grid, tops, column, mark)
""",
        "connect-four",
    )
    assert finding.is_settled, finding.problem
    assert_wins_and_blocks_in_connect_four(choose)
    assert choose(arena.position("connect-four", "1 1 1 1 1 1")) == "2"


def test_one_call_is_enough_if_a_second_that_never_ends_shows_the_next_state(find):
    text = """
class State:
    def __init__(self):
        self.cells, self.last = [[" "] * 3 for _ in range(3)], None

    def after(self, move, mark):
        new = State()
        new.cells, new.last = [row[:] for row in self.cells], move
        new.cells[move[0]][move[1]] = mark
        return new

def search(cells, depth):
    if depth:
        for at in range(9):
            if cells[at] == " ":
                search(cells[:at] + ["O"] + cells[at + 1 :], depth - 1)
    return cells.index(" ") if " " in cells else None

def think(state):
    while is_slow:
        pass
    cells = sum(state.cells, [])
    assert state.last is None or state.cells[state.last[0]][state.last[1]] == "X"
    return divmod(search(cells, 1), 3)

is_slow = False
if __name__ == "__main__":
    state = State()
    while True:
        state = state.after([*divmod(ask(sum(state.cells, [])), 3)], "X")
        state = state.after(think(state), "O")
        is_slow = True
"""
    finding, choose = find(ASK + text)
    assert finding.is_settled, finding.problem
    assert finding.is_seen
    assert choose(arena.position("tic-tac-toe", "a1")) == "b1"


@pytest.mark.parametrize("clearing", ['self.cells = [" "] * 9', 'self.cells[:] = " " * 9'])
def test_a_move_is_read_though_it_ends_the_game_and_the_board_is_cleared(find, clearing):
    text = f"""
class Game:
    def __init__(self):
        self.cells = [" "] * 9

    def think(self):
        self.cells[value(self.cells, "O", "X")[1]] = "O"
        if is_over(self.cells):
            {clearing}

if __name__ == "__main__":
    game = Game()
    while True:
        game.cells[ask(game.cells)] = "X"
        game.think()
"""
    finding, choose = find(SEARCH + ASK + text)
    assert (finding.function, finding.is_seen) == ("Game.think", True)
    for moves, last in {
        "b2 a2 c3 a3 c2 b3": {"a1", "c1"},
        "b2 a1 a2 c2 b1 b3 c3 a3": {"c1"},
    }.items():
        position = reduce(arena.Position.play, moves.split(), arena.position("tic-tac-toe"))
        assert choose(position) in last


def test_a_turn_that_only_the_moves_pass_on_is_right_on_the_empty_board(find):
    text = """
class Game:
    def __init__(self):
        self.cells, self.trail, self.vez = [" "] * 9, "", "X"

    def put(self, at):
        self.cells[at], self.trail = self.vez, self.trail + str(at)
        self.vez = "X" if self.vez == "O" else "O"

def think(game):
    if game.vez != "O" or not game.trail:
        return 4 if game.vez == "O" else 1
    return value(game.cells, "O", "X")[1]

if __name__ == "__main__":
    game = Game()
    while not is_over(game.cells):
        game.put(think(game) if game.vez == "O" else ask(game.cells))
"""
    finding, choose = find(SEARCH + ASK + text)
    assert finding.is_seen
    assert choose(arena.position("tic-tac-toe")) == "b2"


def test_a_constant_is_not_taken_for_the_turn_by_its_name(find):
    text = """
NEXT_MARK = "O"

def think(cells):
    return value(cells, NEXT_MARK, "X")[1]

if __name__ == "__main__":
    cells = [" "] * 9
    while not is_over(cells):
        cells[ask(cells)] = "X"
        cells[think(cells)] = "O"
"""
    finding, _ = find(SEARCH + ASK + text)
    assert finding.is_seen
    assert finding.convention.variables == ()


def test_an_agent_that_finds_the_last_move_on_its_own_copy_of_the_board_is_refused(find):
    text = """
known = [0] * 9

def think(cells):
    new = next((at for at in range(9) if cells[at] == "X" and not known[at]), 0)
    known[new] = 1
    at = next(at % 9 for at in range(new, 18) if cells[at % 9] == " ")
    known[at] = 2
    return at

if __name__ == "__main__":
    cells = [" "] * 9
    while not is_over(cells):
        cells[ask(cells)] = "X"
        if not is_over(cells):
            cells[think(cells)] = "O"
"""
    finding, _ = find(LINES + ASK + text)
    assert not finding.is_settled
    assert "known" in finding.problem
