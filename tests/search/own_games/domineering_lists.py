"""Domineering in plain lists, with its size in globals that `start` sets."""

ROWS = COLUMNS = 0


def start(rows=5, columns=6):
    global ROWS, COLUMNS
    ROWS, COLUMNS = rows, columns
    return [[0] * columns for _ in range(rows)]


def moves(board, player):
    result = []
    for r in range(ROWS):
        for c in range(COLUMNS):
            if player == 1:
                if r + 1 < ROWS and board[r][c] == 0 and board[r + 1][c] == 0:
                    result.append((r, c))
            elif c + 1 < COLUMNS and board[r][c : c + 2] == [0, 0]:
                result.append((r, c))
    return result


def play(board, player, move):
    r, c = move
    if player == 1:
        board[r][c] = board[r + 1][c] = 1
    else:
        board[r][c : c + 2] = [2, 2]
    return 2 if player == 1 else 1


def winner(board, player):  # noqa: RET503
    if len(moves(board, player)) == 0:
        return 3 - player


def score(board, piece):
    return len(moves(board, piece)) - len(moves(board, 3 - piece))
