"""Hex in lists, with a flood fill that keeps a stack and a set."""

NEIGHBOURS = {}


def start(size=7):
    cells = [(r, c) for r in range(size) for c in range(size)]
    for r, c in cells:
        around = [(r - 1, c), (r - 1, c + 1), (r, c - 1), (r, c + 1), (r + 1, c - 1), (r + 1, c)]
        NEIGHBOURS[r, c] = [cell for cell in around if cell in cells]
    return [[0 for _ in range(size)] for _ in range(size)]


def moves(board, player):
    return [(r, c) for r, row in enumerate(board) for c, cell in enumerate(row) if not cell]


def play(board, player, move):
    board[move[0]][move[1]] = player
    return 3 - player


def crosses(rows, player):
    stack = [(0, c) for c in range(len(rows)) if rows[0][c] == player]
    seen = set(stack)
    while stack:
        for r, c in NEIGHBOURS[stack.pop()]:
            if rows[r][c] == player and (r, c) not in seen:
                seen.add((r, c))
                stack.append((r, c))
    return bool(seen & {(len(rows) - 1, c) for c in range(len(rows))})


def winner(board, player):
    if crosses(board, 1):
        return 1
    if crosses(list(zip(*board)), 2):  # noqa: B905
        return 2
    return None
