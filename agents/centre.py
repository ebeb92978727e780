"""A heuristic for any board of X and O: marks are worth more the nearer they are to the centre."""


def score(position, player):
    board, total = position.board, 0.0
    for row, cells in enumerate(board):
        for column, mark in enumerate(cells):
            if mark != ".":
                distance = abs(row - (len(board) - 1) / 2) + abs(column - (len(cells) - 1) / 2)
                total += (1 if mark == "XO"[player] else -1) / (1 + distance)
    return total
