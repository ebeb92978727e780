"""Small programs in the styles that people write, from which the tests put whole files together."""

LINES = """
import math, os, random, time
LINES = [(0,1,2), (3,4,5), (6,7,8), (0,3,6), (1,4,7), (2,5,8), (0,4,8), (2,4,6)]

def won(cells, mark):
    return any(cells[a] == cells[b] == cells[c] == mark for a, b, c in LINES)
"""

SEARCH = f"""{LINES}
def value(cells, mover, other):
    if won(cells, other):
        return -1, None
    best = -2, None
    for at in range(9):
        if cells[at] not in (mover, other) and best[0] < 1:
            score = -value(cells[:at] + [mover] + cells[at + 1:], other, mover)[0]
            best = (score, at) if score > best[0] else best
    return best if best[1] is not None else (0, None)
"""
"""`value` plays tic-tac-toe perfectly, on a flat list with any marks."""

PERFECT_AT_TIC_TAC_TOE = {
    "rows, as O": """
def best_move(board):
    return divmod(value([cell for row in board for cell in row], "O", "X")[1], 3)
""",
    "a global dict from 1 that it changes": """
board = {key: " " for key in range(1, 10)}
player, bot = "O", "X"

def compMove():
    board[value([board[key] for key in range(1, 10)], bot, player)[1] + 1] = bot
    if won(list(board.values()), bot):
        raise SystemExit

def playerMove():
    while True:
        try:
            board[int(input())] = player
            return
        except:
            pass

while True:
    playerMove()
    compMove()
""",
    "cells with names": """
def new_board():
    return {"top-L": " ", "top-M": " ", "top-R": " ", "mid-L": " ", "mid-M": " ", "mid-R": " ",
            "low-L": " ", "low-M": " ", "low-R": " "}

def think(board, letter):
    return list(board)[value(list(board.values()), letter, "X" if letter == "O" else "O")[1]]
""",
    "cells that hold their number, made only under __main__": """
def zug():
    return value([feld[n] for n in range(9)], "o", "x")[1] + 1

if __name__ == "__main__":
    feld = [1, 2, 3, 4, 5, 6, 7, 8, 9]
    feld[zug() - 1] = "o"
""",
    "marks that a person picks": """
board = [" "] * 10

def computer_move():
    return value(board[1:], computer, human)[1] + 1

human = input("X or O?")
computer = "O" if human == "X" else "X"
""",
    "an opponent of -1, and a depth of the empty cells": """
HUMAN, COMP = -1, +1
board = [[0, 0, 0], [0, 0, 0], [0, 0, 0]]

def empty_cells(state):
    return [[x, y] for x in range(3) for y in range(3) if state[x][y] == 0]

def minimax(state, depth, player):
    best, cells = [-1, -1, -math.inf * player], sum(state, [])
    if depth == 0 or won(cells, HUMAN) or won(cells, COMP):
        return [-1, -1, won(cells, COMP) - won(cells, HUMAN)]
    for x, y in empty_cells(state):
        state[x][y] = player
        score = minimax(state, depth - 1, -player)[2]
        state[x][y] = 0
        if score * player > best[2] * player:
            best = [x, y, score]
    return best

def main():
    input()
    print(minimax(board, len(empty_cells(board)), COMP))
""",
    "a player class and a game class": """
class TicTacToe:
    def __init__(self):
        self.board = [" " for _ in range(9)]
        self.current_winner = None

    def make_move(self, square, letter):
        self.board[square] = letter
        if won(self.board, letter):
            self.current_winner = letter

    def available_moves(self):
        return [at for at in range(9) if self.board[at] == " "]

class Player:
    def __init__(self, letter):
        self.letter = letter

class HumanPlayer(Player):
    def get_move(self, game):
        return int(input())

class SmartPlayer(Player):
    def get_move(self, game):
        return self.minimax(game, self.letter)["position"]

    def minimax(self, state, player):
        if state.current_winner or not state.available_moves():
            return {"position": None, "score": -1 if state.current_winner else 0}
        best = {"position": None, "score": -2}
        for at in state.available_moves():
            state.make_move(at, player)
            score = -self.minimax(state, "O" if player == "X" else "X")["score"]
            state.board[at], state.current_winner = " ", None
            if score > best["score"]:
                best = {"position": at, "score": score}
        return best

class RandomPlayer(Player):
    def get_move(self, game):
        return random.choice(game.available_moves())

if __name__ == "__main__":
    players = SmartPlayer("X"), HumanPlayer("O")
""",
    "a window, with a board of its own": """
import tkinter as tk

class App:
    def __init__(self, root):
        self.root = root
        self.root.title("Noughts and crosses")
        self.board = [""] * 9
        self.current_player = "X"
        self.buttons = [tk.Button(root) for _ in range(9)]

    def click(self, index):
        self.board[index] = self.current_player
        self.buttons[index].config(text=self.current_player)
        self.current_player = "O" if self.current_player == "X" else "X"

    def ai_move(self):
        self.click(value(self.board, "O", "X")[1])

if __name__ == "__main__":
    root = tk.Tk()
    App(root)
    root.mainloop()
""",
    "levels of difficulty": """
def random_move(board):
    return random.choice([at for at in range(9) if board[at] == "-"])

def computer_move(board, difficulty):
    if difficulty == "hard":
        return value(board, "O", "X")[1]
    if difficulty == "easy":
        return random_move(board)
""",
    "an enum for marks, and a new board for an answer": """
from enum import Enum

class Cell(Enum):
    EMPTY = 0
    CROSS = 1
    NOUGHT = 2

START = [Cell.EMPTY] * 9

def respond(board):
    at = value(board, Cell.NOUGHT, Cell.CROSS)[1]
    return board[:at] + [Cell.NOUGHT] + board[at + 1:]
""",
}
"""The ends of programs that begin with `SEARCH`."""

CONNECT_FOUR = """
import math, random
ROWS, COLUMNS = 6, 7

def connects(board, row, column):
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        run = 1
        for sign in (1, -1):
            r, c = row + sign * down, column + sign * right
            while 0 <= r < ROWS and 0 <= c < COLUMNS and board[r][c] == board[row][column]:
                run, r, c = run + 1, r + sign * down, c + sign * right
        if run >= 4:
            return True
    return False
"""

CONNECT_FOUR_FROM_THE_TOP = f"""{CONNECT_FOUR}
PLAYER_PIECE, AI_PIECE = 1, 2

def create_board():
    return [[0] * COLUMNS for _ in range(ROWS)]

def drop_piece(board, column, piece):
    row = max(r for r in range(ROWS) if board[r][column] == 0)
    board[row][column] = piece
    return row

def minimax(board, maximizing, alpha, beta, depth):
    sign, best = 1 if maximizing else -1, None
    for column in range(COLUMNS):
        if board[0][column] == 0:
            row = drop_piece(board, column, AI_PIECE if maximizing else PLAYER_PIECE)
            score = sign * depth if connects(board, row, column) else 0
            if depth > 1 and not score:
                score = minimax(board, not maximizing, alpha, beta, depth - 1)[0]
            board[row][column] = 0
            if best is None or sign * score > sign * best[0]:
                best = score, column
    return best or (0, None)
"""

CONNECT_FOUR_WITH_HEIGHTS = f"""{CONNECT_FOUR}
class Board:
    def __init__(self):
        self.grid = [["."] * COLUMNS for _ in range(ROWS)]
        self.heights = [0] * COLUMNS

    def drop(self, column, piece):
        self.grid[self.heights[column]][column] = piece
        self.heights[column] += 1
        return connects(self.grid, self.heights[column] - 1, column)

    def undo(self, column):
        self.heights[column] -= 1
        self.grid[self.heights[column]][column] = "."

def best_column(board):
    free = [column for column in range(COLUMNS) if board.heights[column] < ROWS]
    for piece in ("Y", "R"):
        for column in free:
            wins = board.drop(column, piece)
            board.undo(column)
            if wins:
                return column
    return free[0]
"""

OTHELLO = """
BLACK, WHITE = "B", "W"
WAYS = [(r, c) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c]

def flips(board, x, y, colour):
    flipped = []
    for dx, dy in WAYS:
        line, r, c = [], x + dx, y + dy
        while 0 <= r < 8 and 0 <= c < 8 and board[r][c] not in (".", colour):
            line, r, c = line + [(r, c)], r + dx, c + dy
        if 0 <= r < 8 and 0 <= c < 8 and board[r][c] == colour:
            flipped += line
    return flipped

def valid_moves(board, colour):
    cells = [(x, y) for x in range(8) for y in range(8) if board[x][y] == "."]
    return [(x, y) for x, y in cells if flips(board, x, y, colour)]

def computer_move(board, colour):
    return max(valid_moves(board, colour), key=lambda move: len(flips(board, *move, colour)))
"""

OTHELLO_WITH_A_SEARCH = """
import copy

class Game:
    def __init__(self):
        self.board = [["."] * 8 for _ in range(8)]
        self.board[3][3] = self.board[4][4] = WHITE
        self.board[3][4] = self.board[4][3] = BLACK
        self.turn, self.score = BLACK, {BLACK: 2, WHITE: 2}

    def make_move(self, x, y):
        other = WHITE if self.turn == BLACK else BLACK
        flipped = flips(self.board, x, y, self.turn)
        for r, c in [(x, y), *flipped]:
            self.board[r][c] = self.turn
        self.score[self.turn] += len(flipped) + 1
        self.score[other] -= len(flipped)
        self.turn = other if valid_moves(self.board, other) else self.turn

def minimax(game, depth, maximizing):
    moves = valid_moves(game.board, game.turn)
    if depth == 0 or not moves:
        return game.score[BLACK] - game.score[WHITE], None
    results = []
    for move in moves:
        child = copy.deepcopy(game)
        child.make_move(*move)
        results.append((minimax(child, depth - 1, child.turn == BLACK)[0], move))
    return max(results) if maximizing else min(results)

if __name__ == "__main__":
    print(minimax(Game(), 1, True))
"""
"""The end of a program that begins with `OTHELLO`."""

KALAH = """
def sow(board, pit):
    board, store = board[:], 6 if pit < 6 else 13
    seeds, board[pit] = board[pit], 0
    while seeds:
        pit = (pit + 1) % 14
        if pit != 19 - store:
            board[pit], seeds = board[pit] + 1, seeds - 1
    if store - 6 <= pit < store and board[pit] == 1 and board[12 - pit]:
        board[store] += 1 + board[12 - pit]
        board[pit] = board[12 - pit] = 0
    return board

def best_move(board, player):
    pits = [pit for pit in range(7 * player, 7 * player + 6) if board[pit]]
    return max(pits, key=lambda pit: sow(board, pit)[7 * player + 6])

board = [4] * 6 + [0] + [4] * 6 + [0]
"""

GOMOKU = """
SIZE = 15

class Gomoku:
    def __init__(self):
        self.board = [[0] * SIZE for _ in range(SIZE)]

    def run_through(self, x, y, stone):
        longest = 0
        for dx, dy in ((0, 1), (1, 0), (1, 1), (1, -1)):
            run = 1
            for sign in (1, -1):
                i, j = x + sign * dx, y + sign * dy
                while 0 <= i < SIZE and 0 <= j < SIZE and self.board[j][i] == stone:
                    run, i, j = run + 1, i + sign * dx, j + sign * dy
            longest = max(longest, min(run, 5))
        return longest

    def ai_move(self):
        free = [(x, y) for x in range(SIZE) for y in range(SIZE) if self.board[y][x] == 0]
        return max(free, key=lambda c: max(self.run_through(*c, 2) + 0.5, self.run_through(*c, 1)))
"""
