"""Othello in lists, where a move is a cell and a pass is the number -1."""

PASS = -1


def start(size=6):
    board = [[0] * size for _ in range(size)]
    m = size // 2
    board[m - 1][m] = board[m][m - 1] = 1
    board[m - 1][m - 1] = board[m][m] = 2
    return board


def flips(board, player, row, col):
    if board[row][col] != 0:
        return False
    flipped = []
    for dr in [-1, 0, 1]:
        for dc in [-1, 0, 1]:
            if dr == dc == 0:
                continue
            line, r, c = [], row + dr, col + dc
            while 0 <= r < len(board) and 0 <= c < len(board) and board[r][c] == 3 - player:
                line.append((r, c))
                r, c = r + dr, c + dc
            if 0 <= r < len(board) and 0 <= c < len(board) and board[r][c] == player:
                flipped += line
    return flipped


def moves(board, player):
    n = len(board)
    return [(r, c) for r in range(n) for c in range(n) if flips(board, player, r, c)] or [PASS]


def play(board, player, move):
    if move != PASS:
        for r, c in [move, *flips(board, player, *move)]:
            board[r][c] = player
    return 3 - player


def winner(board, player):
    if moves(board, 1) != [PASS] or PASS not in moves(board, 2):
        return None
    black, white = (sum(row.count(p) for row in board) for p in (1, 2))
    return 1 if black > white else 2 if white > black else 0


def score(board, piece, corner=2.5):
    best = 0
    for move in moves(board, piece):
        after = [row[:] for row in board]
        play(after, piece, move)
        best = max(best, sum(cell == piece for row in after for cell in row))
    return best + corner * [board[0][0], board[0][-1], board[-1][0], board[-1][-1]].count(piece)
