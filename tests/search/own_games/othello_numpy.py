"""Othello on an array of 1 and -1, where a pass is (-1, -1)."""

import numpy as np

PASS = (-1, -1)
COLOUR = {1: 1, 2: -1}
DIRECTIONS = np.array([(dr, dc) for dr in (-1, 0, 1) for dc in (-1, 0, 1) if dr or dc])


def start(size=6):
    board = np.zeros((size, size), dtype=np.int32)
    board[size // 2 - 1 : size // 2 + 1, size // 2 - 1 : size // 2 + 1] = [[-1, 1], [1, -1]]
    return board


def run(board, colour, cell, step):
    here, taken = np.array(cell) + step, []
    while (here >= 0).all() and (here < len(board)).all():
        if board[tuple(here)] != -colour:
            return taken if board[tuple(here)] == colour else []
        taken.append(tuple(here))
        here += step
    return []


def moves(board, player):
    legal = [
        (int(r), int(c))
        for r, c in np.argwhere(board == 0)
        if any(run(board, COLOUR[player], (r, c), step) for step in DIRECTIONS)
    ]
    if not legal:
        legal.append(PASS)
    return legal


def play(board, player, move):
    if move == PASS:
        return 3 - player
    for step in DIRECTIONS:
        for cell in run(board, COLOUR[player], move, step):
            board[cell] *= -1
    board[move] = COLOUR[player]
    return 3 - player


def winner(board, player, last):
    if last == PASS and moves(board, player) == [PASS]:
        return {1: 1, -1: 2, 0: 0}[np.sign(board.sum())]
    return None
