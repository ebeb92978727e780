"""Amazons on an array of bytes. `moves` lifts each queen, and puts it back."""

from itertools import product

import numpy as np

ARROW = -1
STEPS = [step for step in product((-1, 0, 1), repeat=2) if any(step)]


def start(size=6):
    board = np.zeros((size, size), dtype=np.int8)
    board[0, 1] = board[1, -1] = 1
    board[-1, -2] = board[-2, 0] = 2
    return board


def reach(board, row, column):
    for dr, dc in STEPS:
        r, c = row + dr, column + dc
        while 0 <= r < board.shape[0] and 0 <= c < board.shape[1] and not board[r, c]:
            yield r, c
            r, c = r + dr, c + dc


def moves(board, player):
    legal = []
    for queen in zip(*np.where(board == player)):  # noqa: B905
        board[queen] = 0
        for to in reach(board, *queen):
            legal.extend(queen + to + arrow for arrow in reach(board, *to))
        board[queen] = player
    return legal


def play(board, player, move):
    board[move[:2]] = 0
    board[move[2:4]] = player
    board[move[4:]] = ARROW
    return player % 2 + 1


def winner(board, player):
    for r, c in product(range(len(board)), repeat=2):
        if board[r][c] == player and next(reach(board, r, c), None) is not None:
            return None
    return 3 - player
