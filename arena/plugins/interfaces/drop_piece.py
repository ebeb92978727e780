"""minimax(board, depth, -inf, inf, True) gives (column, score) for 2, with row 0 at the bottom."""

from math import inf
from typing import Any

from arena.core.agent import Context
from arena.core.position import Position

GAMES = ["connect-four*"]


def recognises(functions: dict[str, list[str]]) -> bool:
    """Return whether a file has `drop_piece` and `minimax`, as in a Connect Four tutorial."""
    return "drop_piece" in functions and "minimax" in functions


def choose(
    code: Any, position: Position, context: Context, function: str = "minimax", depth: int = 4
) -> str:
    """Ask the program for its column, as the maximizing player, whose pieces are 2."""
    import numpy as np  # It is slow to import, and the other interfaces do without.

    board = np.array(position.grid(0, mine=2, theirs=1)[::-1], dtype=float)
    column, _ = getattr(code, function)(board, depth, -inf, inf, True)
    return position.move_at(column=column)
