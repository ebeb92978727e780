"""Gomoku: take turns to place a stone, and be the first with five or more in a row.

A cell holds 0 if it is empty, 1 for a black stone and 2 for a white one. Black moves first.
"""

import numpy as np

Move = tuple[int, int]  # The row and the column of the new stone.

SIDES = ("Black", "White")
LOOK = "lines"
ROWS_FROM_BOTTOM = True

EMPTY = 0
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))  # Each is a step down and a step to the right.


def start(size: int = 15) -> np.ndarray:
    return np.zeros((size, size), dtype=int)


def moves(board: np.ndarray, player: int) -> list[Move]:
    lines = range(len(board))
    return [(row, column) for row in lines for column in lines if board[row, column] == EMPTY]


def play(board: np.ndarray, player: int, move: Move) -> int:
    row, column = move
    board[row, column] = player
    return 3 - player


def winner(board: np.ndarray, player: int, last: Move) -> int | None:
    """Look only at the lines through the last stone, as no other line has changed."""
    row, column = last
    if makes_five(board, row, column):
        return 3 - player
    return 0 if board.all() else None


def makes_five(board: np.ndarray, row: int, column: int) -> bool:
    """Tell whether a stone is one of five or more in a row."""
    stone = board[row, column]
    for down, right in DIRECTIONS:
        ahead = run_length(board, row, column, down, right, stone)
        behind = run_length(board, row, column, -down, -right, stone)
        if behind + 1 + ahead >= 5:
            return True
    return False


def is_on(board: np.ndarray, row: int, column: int) -> bool:
    return 0 <= row < len(board) and 0 <= column < len(board)


def run_length(board: np.ndarray, row: int, column: int, down: int, right: int, held: int) -> int:
    """Count the cells that hold `held`, going from a cell's neighbour onwards. Stop at four."""
    for count in range(4):
        row, column = row + down, column + right
        if not is_on(board, row, column) or board[row, column] != held:
            return count
    return 4


def score(
    board: np.ndarray,
    piece: int,
    ones: float = 1,
    twos: float = 8,
    threes: float = 64,
    fours: float = 512,
    initiative: float = 1.5,
) -> float:
    """Value each line of five cells that only one player has stones in, by how many they have.

    The lines of the player to move are multiplied by `initiative`, as they can be extended first.
    """
    worth = [0, ones, twos, threes, fours]
    totals, stones = [0.0, 0.0, 0.0], 0  # The totals are indexed by player.
    for row in range(len(board)):
        for column in range(len(board)):
            if board[row, column] != EMPTY:
                totals[board[row, column]] += worth_of_lines(board, row, column, worth)
                stones += 1
    totals[1 + stones % 2] *= initiative
    return totals[piece] - totals[3 - piece]


def worth_of_lines(board: np.ndarray, row: int, column: int, worth: list[float]) -> float:
    """Add up the lines of five in which this is the first stone, so that each is counted once."""
    stone, total = board[row, column], 0.0
    for down, right in DIRECTIONS:
        room_behind = run_length(board, row, column, -down, -right, EMPTY)
        stones = 0
        for ahead in range(5):
            end_row, end_column = row + ahead * down, column + ahead * right
            if not is_on(board, end_row, end_column) or board[end_row, end_column] == 3 - stone:
                break
            if board[end_row, end_column] == stone:
                stones += 1
            if room_behind + 1 + ahead >= 5:  # A line of five ends here.
                total += worth[min(stones, 4)]
    return total


def ending(board: np.ndarray) -> str:
    stones = np.argwhere(board != EMPTY).tolist()
    is_won = any(makes_five(board, row, column) for row, column in stones)
    return "5 in a row" if is_won else "full board"


def why_illegal(board: np.ndarray, player: int, move: Move) -> str:
    return "that point is taken"
