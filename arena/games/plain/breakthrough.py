"""Breakthrough: race a pawn to the far row.

A pawn steps forwards, straight or diagonally, and captures only diagonally. A cell holds 0 if it
is empty, 1 for a white pawn and 2 for a black one. White starts at the bottom, and moves first.
"""

import numpy as np

Move = tuple[int, int, int, int]  # The row and column that a pawn leaves, and those it goes to.

SIDES = ("White", "Black")
LOOK = "chequered"
PIECES = ".♙♟"
ROWS_FROM_BOTTOM = True

EMPTY, WHITE, BLACK = 0, 1, 2


def start(rows: int = 8, columns: int = 8) -> np.ndarray:
    board = np.zeros((rows, columns), dtype=int)
    rows_of_pawns = 2 if rows >= 6 else 1
    board[:rows_of_pawns] = BLACK
    board[-rows_of_pawns:] = WHITE
    return board


def moves(board: np.ndarray, player: int) -> list[Move]:
    rows, columns = board.shape
    found = []
    for row in range(rows):
        ahead = row - 1 if player == WHITE else row + 1
        for column in range(columns):
            if board[row, column] != player:
                continue
            if column > 0 and board[ahead, column - 1] != player:
                found.append((row, column, ahead, column - 1))
            if board[ahead, column] == EMPTY:
                found.append((row, column, ahead, column))
            if column < columns - 1 and board[ahead, column + 1] != player:
                found.append((row, column, ahead, column + 1))
    return found


def play(board: np.ndarray, player: int, move: Move) -> int:
    row, column, to_row, to_column = move
    board[row, column] = EMPTY
    board[to_row, to_column] = player
    return 3 - player


def winner(board: np.ndarray, player: int) -> int | None:
    """There are no draws: a player's foremost pawn can always move diagonally."""
    if WHITE in board[0]:
        return WHITE
    if BLACK in board[-1]:
        return BLACK
    return None if player in board else 3 - player


def score(
    board: np.ndarray, piece: int, pawns: float = 10, advance: float = 1, guards: float = 10
) -> float:
    """Value each pawn, each row that it has advanced, and each that still guards its home row."""
    rows, columns = board.shape
    total = 0.0
    for row in range(rows):
        for column in range(columns):
            owner = board[row, column]
            if owner != EMPTY:
                steps = rows - 1 - row if owner == WHITE else row
                value = pawns + (guards if steps == 0 else advance * steps)
                total += value if owner == piece else -value
    return total


def ending(board: np.ndarray) -> str:
    return "far row reached" if WHITE in board[0] or BLACK in board[-1] else "no pawns left"


def why_illegal(board: np.ndarray, player: int, move: Move) -> str:
    row, column, to_row, to_column = move
    if board[row, column] != player:
        return "it does not start from one of the mover's pawns"
    if to_row != (row - 1 if player == WHITE else row + 1) or abs(to_column - column) > 1:
        return "a pawn steps one row forwards, straight or diagonally"
    if board[to_row, to_column] == player:
        return "one of the mover's own pawns is there"
    return "a pawn captures only diagonally"
