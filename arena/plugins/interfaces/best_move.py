"""best_move(board) gives (row, column) for "X", on 3×3 lists in which " " is empty."""

from typing import Any

from arena.core.agent import Context
from arena.core.position import Position
from arena.plugins.stand_ins import StandIn

GAMES = ["tic-tac-toe", "mnk"]


def recognises(functions: dict[str, list[str]]) -> bool:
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
    board: list[Any] = position.grid(empty, mine=mark, theirs="O" if mark == "X" else "X")
    board = [cell for row in board for cell in row] if flat else board
    if isinstance(own := getattr(code, "board", None), list):
        own[:], board = board, own  # Such programs often read their global board as well.
    elif isinstance(own, StandIn):  # The script's own game would have changed it.
        code.board = board
    answer = getattr(code, function)(board)
    row, column = divmod(answer, 3) if flat else answer
    return position.move_at(row=row, column=column)
