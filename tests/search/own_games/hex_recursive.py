"""Hex on an array, with numbers for moves, a recursive flood fill, and a queue in its score."""

from collections import deque

import numpy as np

STEPS = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))


def start(size=7):
    return np.zeros((size, size), int)


def moves(board, player):
    return np.flatnonzero(board == 0)


def play(board, player, move):
    board.flat[move] = player
    return 3 - player


def winner(board, player, last):
    mover, n = 3 - player, len(board)
    grid = board if mover == 1 else board.T
    visited = set()

    def reaches_bottom(r, c):
        if not (0 <= r < n and 0 <= c < n) or grid[r, c] != mover or (r, c) in visited:
            return False
        visited.add((r, c))
        return r == n - 1 or any(reaches_bottom(r + dr, c + dc) for dr, dc in STEPS)

    return mover if any(reaches_bottom(0, c) for c in range(n)) else None


def stones_needed(grid, player):
    n = len(grid)
    best = [[float("inf")] * n for _ in range(n)]
    queue = deque((0, c, 0) for c in range(n))
    while queue:
        r, c, cost = queue.popleft()
        if 0 <= r < n and 0 <= c < n and grid[r, c] in (0, player):
            cost += 1 if grid[r, c] == 0 else 0
            if cost < best[r][c]:
                best[r][c] = cost
                queue.extend([(r + dr, c + dc, cost) for dr, dc in STEPS])
    return min(min(best[-1]), n * n)


def score(board, piece):
    lead = stones_needed(board.T, 2) - stones_needed(board, 1)
    return lead if piece == 1 else -lead
