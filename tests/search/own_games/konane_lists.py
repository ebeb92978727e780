"""Konane in lists. A move is one cell in the opening, and later where a stone starts and ends."""

import copy

DIRECTIONS = [(-1, 0), (1, 0), (0, -1), (0, 1)]


def start(size=6):
    return [[1 + (r + c) % 2 for c in range(size)] for r in range(size)]


def inside(board, r, c):
    return r in range(len(board)) and c in range(len(board))


def jumps(board, player, r, c):
    for dr, dc in DIRECTIONS:
        y, x = r, c
        while inside(board, y + 2 * dr, x + 2 * dc):
            if board[y + dr][x + dc] != 3 - player or board[y + 2 * dr][x + 2 * dc]:
                break
            y, x = y + 2 * dr, x + 2 * dc
            yield r, c, y, x


def all_jumps(board, player):
    for r, row in enumerate(board):
        for c, stone in enumerate(row):
            if stone == player:
                yield from jumps(board, player, r, c)


def moves(board, player):
    n = len(board)
    empty = sum(row.count(0) for row in board)
    if empty == 0:
        return [(0, 0), (n - 1, n - 1), (n // 2, n // 2)]
    if empty == 1:
        r, c = divmod(sum(board, []).index(0), n)  # noqa: RUF017
        return [(r + dr, c + dc) for dr, dc in DIRECTIONS if inside(board, r + dr, c + dc)]
    return list(all_jumps(board, player))


def sign(x):
    return (x > 0) - (x < 0)


def play(board, player, move):
    if len(move) == 2:
        board[move[0]][move[1]] = 0
        return 3 - player
    r, c, r2, c2 = move
    dr, dc = sign(r2 - r), sign(c2 - c)
    while (r, c) != (r2, c2):
        board[r][c] = 0
        r += dr
        c += dc
    board[r][c] = player
    return 3 - player


def winner(board, player):
    return 3 - player if not moves(board, player) else None


def score(board, piece):
    replies = []
    for move in moves(board, piece):
        after = copy.deepcopy(board)
        play(after, piece, move)
        replies.append(len(moves(after, 3 - piece)))
    return len(replies) - min(replies, default=0)
