"""A game that replaces, swaps and resizes the board's own rows: push a piece in from the left."""


def start(size=4):
    return [[0] * size for _ in range(size)]


def moves(board, player):
    return range(len(board))


def play(board, player, move):
    board[move].insert(0, player)
    del board[move][-1]
    board[0], board[move] = board[move][::-1], board[0]
    board.append(board.pop(0))
    return 3 - player


def winner(board, player):
    for line in board + [list(column) for column in zip(*board)]:  # noqa: B905
        if line[0] and len(set(line)) == 1:
            return line[0]
    return None
