"""best_move(board) gives (row, column) for "X", on 3×3 lists in which " " is empty."""

from typing import Any

from arena.core.agent import Context
from arena.core.position import Position
from arena.plugins.scripts.stand_ins import StandIn

GAMES = ["tic-tac-toe", "mnk"]


def recognises(functions: dict[str, list[str]]) -> bool:
    """Return whether a file seems to choose its moves with a function `best_move(board)`.

    A file for the CS50 course does not count, since there `best_move` only helps `minimax`.
    """
    is_for_cs50 = "initial_state" in functions and len(functions.get("minimax", ())) == 1
    return len(functions.get("best_move", ())) == 1 and not is_for_cs50


def choose(
    code: Any,
    position: Position,
    context: Context,
    function: str = "best_move",
    mark: str = "X",
    empty: str = " ",
    flat: bool = False,
) -> str:
    """Return the program's move. On the board that it is shown, its own symbol is always `mark`."""
    board: list[Any] = position.grid(empty, mine=mark, theirs="O" if mark == "X" else "X")
    board = [cell for row in board for cell in row] if flat else board
    global_board = getattr(code, "board", None)
    if isinstance(global_board, list):  # Such programs often read their global board as well.
        global_board[:] = board
        board = global_board
    elif isinstance(global_board, StandIn):  # The script's own game would have changed it.
        code.board = board
    answer = getattr(code, function)(board)
    row, column = divmod(answer, 3) if flat else answer
    return position.move_at(row=row, column=column)
