"""Konane on a flat list, where a jump may turn. A move is its path, which is found by recursion."""

N = 5


def start():
    board = [1 + cell % 2 for cell in range(N * N)]
    board[11] = board[12] = 0
    return board


def extend(board, player, path, found):
    row, column = divmod(path[-1], N)
    for dr, dc in ((0, 1), (1, 0), (0, -1), (-1, 0)):
        if 0 <= row + 2 * dr < N and 0 <= column + 2 * dc < N:
            over, to = path[-1] + dr * N + dc, path[-1] + 2 * (dr * N + dc)
            if board[over] == 3 - player and board[to] == 0:
                found.append((*path, to))
                board[over] = 0
                extend(board, player, [*path, to], found)
                board[over] = 3 - player


def moves(board, player):
    found = []
    for cell in range(N * N):
        if board[cell] == player:
            extend(board, player, [cell], found)
    return found


def play(board, player, move):
    here, *landings = move
    for there in landings:
        board[here], board[(here + there) // 2], board[there] = 0, 0, player
        here = there
    return 3 - player


def winner(board, player):
    if moves(board, player) == []:
        return 3 - player
    return None
