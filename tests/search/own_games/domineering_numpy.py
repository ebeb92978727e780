"""Domineering on the floats of `np.zeros`, with masks."""

import numpy as np


def start(size=6):
    return np.zeros((size, size))


def room(board, player):
    free = board == 0
    return free[:-1] & free[1:] if player == 1 else free[:, :-1] & free[:, 1:]


def moves(board, player):
    return [tuple(cell) for cell in np.argwhere(room(board, player))]


def play(board, player, move):
    down, right = {1: (1, 0), 2: (0, 1)}[player]
    board[move] = player
    board[move[0] + down, move[1] + right] = player
    return 3 - player


def winner(board, player, last):
    return None if room(board, player).any() else board[last]


def score(board, piece):
    return np.count_nonzero(room(board, piece)) - room(board, 3 - piece).sum()
