"""Isolation: each player moves one knight, and no cell may be visited twice.

A player's first move puts their knight on any empty cell. Whoever cannot move loses. The board is
plain lists. A cell holds 0 if it is empty, 1 or 2 for a player's knight, and 3 once it is used up.
"""

Board = list[list[int]]
Cell = tuple[int, int]  # A row and a column. A move is the cell that the knight goes to.

SIDES = ("White", "Black")
LOOK = "chequered"
PIECES = ".♘♞■"

EMPTY, USED = 0, 3
JUMPS = ((-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1))


def start(rows: int = 7, columns: int = 7) -> Board:
    return [[EMPTY] * columns for _ in range(rows)]


def cells_with(board: Board, held: int) -> list[Cell]:
    """List the cells that hold a number."""
    rows, columns = range(len(board)), range(len(board[0]))
    return [(row, column) for row in rows for column in columns if board[row][column] == held]


def jumps_from(board: Board, cell: Cell) -> list[Cell]:
    """List the empty cells that are a knight's move away. It may jump over anything."""
    found = []
    for down, right in JUMPS:
        row, column = cell[0] + down, cell[1] + right
        if 0 <= row < len(board) and 0 <= column < len(board[0]) and board[row][column] == EMPTY:
            found.append((row, column))
    return found


def moves(board: Board, player: int) -> list[Cell]:
    knights = cells_with(board, player)
    return jumps_from(board, knights[0]) if knights else cells_with(board, EMPTY)


def play(board: Board, player: int, move: Cell) -> int:
    for row, column in cells_with(board, player):
        board[row][column] = USED
    row, column = move
    board[row][column] = player
    return 3 - player


def winner(board: Board, player: int) -> int | None:
    return None if moves(board, player) else 3 - player


def score(board: Board, piece: int, mobility: float = 1, onward: float = 1) -> float:
    """Count each knight's moves, and the moves that it would have after each of them."""
    total = 0.0
    for player in (1, 2):
        for knight in cells_with(board, player):
            for cell in jumps_from(board, knight):
                value = mobility + onward * len(jumps_from(board, cell))
                total += value if player == piece else -value
    return total


def ending(board: Board) -> str:
    return "no moves left"


def why_illegal(board: Board, player: int, move: Cell) -> str:
    row, column = move
    if board[row][column] == EMPTY:
        return "that cell is not a knight's move away"
    return "that cell is used up" if board[row][column] == USED else "a knight is on that cell"
