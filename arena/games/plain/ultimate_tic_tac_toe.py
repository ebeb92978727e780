"""Ultimate tic-tac-toe: win three small boards in a row, on a large board of nine.

The cell that you take in a small board sends your opponent to the small board in the same place.
If that one is won or full, they may play in any that is not.

Rows 0 to 8 are the grid, where 0 is an empty cell, 1 is X and 2 is O. The rules need more than the
grid shows, so two more rows have a number for each small board, in reading order.
"""

import numpy as np

Move = tuple[int, int]  # A row and a column of the whole grid.

SIDES = ("X", "O")
LOOK = "sub-boards"
PIECES = ".XO"

RESULTS = 9  # This row has 0 for a small board that is in play, its winner, or FULL.
ALLOWED = 10  # This row has 1 for each small board in which the next move may be made.
EMPTY, FULL = 0, 3
LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


def start() -> np.ndarray:
    board = np.zeros((11, 9), dtype=int)
    board[ALLOWED] = 1
    return board


def small_board(board: np.ndarray, number: int) -> np.ndarray:
    """Return the nine cells of a small board, in reading order."""
    top, left = number // 3 * 3, number % 3 * 3
    return board[top : top + 3, left : left + 3].flatten()


def result_of(cells: np.ndarray) -> int:
    """Return who has a line among nine cells, or else FULL, or 0 if there is still room."""
    for a, b, c in LINES:
        if cells[a] in (1, 2) and cells[a] == cells[b] == cells[c]:
            return int(cells[a])
    return FULL if cells.all() else 0


def moves(board: np.ndarray, player: int) -> list[Move]:
    return [
        (row, column)
        for row in range(9)
        for column in range(9)
        if board[ALLOWED, row // 3 * 3 + column // 3] and board[row, column] == EMPTY
    ]


def play(board: np.ndarray, player: int, move: Move) -> int:
    row, column = move
    board[row, column] = player
    played_in, sent_to = row // 3 * 3 + column // 3, row % 3 * 3 + column % 3
    board[RESULTS, played_in] = result_of(small_board(board, played_in))
    is_free_choice = board[RESULTS, sent_to] != 0
    for number in range(9):
        is_allowed = board[RESULTS, number] == 0 and (is_free_choice or number == sent_to)
        board[ALLOWED, number] = 1 if is_allowed else 0
    return 3 - player


def winner(board: np.ndarray, player: int) -> int | None:
    result = result_of(board[RESULTS])
    if result == 0:
        return None
    return 0 if result == FULL else result


def lead_in_lines(cells: np.ndarray, piece: int) -> int:
    """Count the lines that only `piece` can still complete, less those of the opponent.

    A line with two marks counts four times as much as a line with one.
    """
    lead = 0
    for line in LINES:
        marks = [cells[place] for place in line]
        mine, theirs = marks.count(piece), marks.count(3 - piece)
        if FULL not in marks and (mine == 0 or theirs == 0):
            lead += mine * mine - theirs * theirs
    return lead


def score(board: np.ndarray, piece: int, large: float = 10, small: float = 1) -> float:
    """Value the open lines of the large board, and those of each small board that is in play."""
    total = large * lead_in_lines(board[RESULTS], piece)
    for number in range(9):
        if board[RESULTS, number] == 0:
            total += small * lead_in_lines(small_board(board, number), piece)
    return total


def ending(board: np.ndarray) -> str:
    return "no boards left" if result_of(board[RESULTS]) == FULL else "3 boards in a row"


def why_illegal(board: np.ndarray, player: int, move: Move) -> str:
    row, column = move
    if board[row, column] != EMPTY:
        return "that cell is taken"
    if board[RESULTS, row // 3 * 3 + column // 3] != 0:
        return "that small board is already won"
    return "the last move sent this player to another small board"


def view(board: np.ndarray) -> np.ndarray:
    return board[:9]


def sub_board_winners(board: np.ndarray) -> np.ndarray:
    return np.array(board[RESULTS]).reshape(3, 3)
