"""Small games in plain functions, as text for the tests to write to files and to spoil."""

NOUGHTS = """\
def start(size=3):
    return [[0] * size for _ in range(size)]

def moves(board, player):
    lines = range(len(board))
    found = [(row, column) for row in lines for column in lines if board[row][column] == 0]
    return found

def play(board, player, move):
    row, column = move
    board[row][column] = player
    return 3 - player

def winner(board, player, last):
    row, column = last
    lines = range(len(board))
    mover = 3 - player
    if all(board[row][at] == mover for at in lines):
        return mover
    if all(board[at][column] == mover for at in lines):
        return mover
    if row == column and all(board[at][at] == mover for at in lines):
        return mover
    if row + column == len(board) - 1 and all(board[at][-1 - at] == mover for at in lines):
        return mover
    return None if any(0 in cells for cells in board) else 0

def score(board, piece, centre=3, corner=1):
    total = 0
    for row, column, weight in [(1, 1, centre), (0, 0, corner)]:
        if board[row][column]:
            total += weight if board[row][column] == piece else -weight
    return total
"""
"""Tic-tac-toe in lists, whose `winner` looks only at the lines through the last move."""

TAKE_AWAY = """\
def start(stones=10, most=3):
    global MOST
    MOST = most
    return [stones]

def moves(board, player):
    return list(range(1, min(board[0], MOST) + 1))

def play(board, player, move):
    board[0] -= move
    return 3 - player

def winner(board, player):
    return 3 - player if board[0] == 0 else None
"""
"""Take up to `most` stones, and win by taking the last. A multiple of `most + 1` is lost."""

RACE = """\
def start():
    return [[1, 0, 0, 0], [0, 0, 0, 2]]

def moves(board, player):
    row, step = player - 1, 1 if player == 1 else -1
    at = board[row].index(player)
    return [(row, at, row, at + far) for far in (step, 2 * step) if 0 <= at + far < 4]

def play(board, player, move):
    board[move[0]][move[1]], board[move[2]][move[3]] = 0, player
    return 3 - player

def winner(board, player, last):
    return 3 - player if last[3] in (0, 3) else None
"""
"""Two pawns race along their rows. Its `winner` goes by the last move alone."""


def spoiled(text, old, new):
    assert text.count(old) == 1, old
    return text.replace(old, new)


def line_of(text, words):
    """The number of the one line that holds these words."""
    (number,) = [at for at, line in enumerate(text.splitlines(), 1) if words in line]
    return number
