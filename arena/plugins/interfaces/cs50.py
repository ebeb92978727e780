"""minimax(board) gives (row, column), for 3×3 lists of "X", "O" and None."""

from typing import Any

from arena.core.agent import Context
from arena.core.position import Position

GAMES = ["tic-tac-toe", "mnk"]


def recognises(functions: dict[str, list[str]]) -> bool:
    """Return whether a file seems to choose its moves with `minimax(board)`, as in the CS50 course.

    It does not count if `minimax` seems only to help a function called `best_move`.
    """
    has_other_entry = "best_move" in functions and "initial_state" not in functions
    return len(functions.get("minimax", ())) == 1 and not has_other_entry


def choose(code: Any, position: Position, context: Context, function: str = "minimax") -> str:
    """Ask the program for its move, as the runner of CS50's tic-tac-toe project does."""
    row, column = getattr(code, function)(position.grid(None, first="X", second="O"))
    return position.move_at(row=row, column=column)
