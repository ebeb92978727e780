"""Dots and boxes. Edges and boxes share one grid, and whoever closes a box moves again."""


def start(boxes=3):
    return [[0] * (2 * boxes + 1) for _ in range(2 * boxes + 1)]


def moves(board, player):
    cells = [(r, c) for r in range(len(board)) for c in range(len(board[0]))]
    return sorted({(r, c) for r, c in cells if (r + c) % 2 == 1 and board[r][c] == 0})


def sides(r, c):
    return [(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)]


def play(board, player, move):
    r, c = move
    board[r][c] = True
    closed = False
    for y, x in sides(r, c):
        is_box = y % 2 == x % 2 == 1 and 0 < y < len(board) and 0 < x < len(board[0])
        if is_box and all(board[i][j] for i, j in sides(y, x)):
            board[y][x] = player
            closed = True
    return player if closed else 3 - player


def winner(board, player):
    owners = [owner for row in board[1::2] for owner in row[1::2]]
    if 0 in owners:
        return None
    counts = {p: owners.count(p) for p in (1, 2)}
    return 0 if counts[1] == counts[2] else max(counts, key=counts.get)
