"""Nim on a flat list, whose `moves` is a generator."""

from functools import reduce
from operator import xor


def start(heaps=(3, 5, 7)):
    return list(heaps)


def moves(board, player):
    for heap, size in enumerate(board):
        for taken in range(1, size + 1):
            yield heap, taken


def play(board, player, move):
    heap, taken = move
    board[heap] -= taken
    return 3 - player


def winner(board, player):
    return None if any(board) else 3 - player


def score(board, piece):
    return reduce(xor, board)
