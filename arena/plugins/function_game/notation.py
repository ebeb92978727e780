"""The names of a function game's moves, and the text of its positions."""

import re
from collections.abc import Callable
from typing import NamedTuple

from arena.core.errors import InputError, quote
from arena.core.move_codes import PlainMove
from arena.plugins.function_game.board_form import BoardForm
from arena.search.function_rules import Cells

RESULTS = {"*": None, "1/2-1/2": 0, "1-0": 1, "0-1": 2}
"""The words that may end a position's text, as in PGN, each with what `winner` would give."""

_LOOKS_LIKE_ROWS = re.compile(r"[-\d\s,]*/[-\d\s,/*]*")
_NUMBER = re.compile(r"-?\d{1,19}")


def default_name(move: PlainMove, name_cell: Callable[[int, int], str | None]) -> str:
    """Name a move: `3` for a number, `c3` for a row and a column, and `a2a3` for two cells.

    Any other tuple is written as `1:2:3`. So is one for which `name_cell` finds no cell.
    """
    if isinstance(move, int):
        return str(move)
    if len(move) in (2, 4):
        names = [name_cell(*move[first : first + 2]) for first in range(0, len(move), 2)]
        if all(names):
            return "".join(map(str, names))
    return ":".join(map(str, move)) + (":" if len(move) == 1 else "") if move else "pass"


class TypedPosition(NamedTuple):
    """What the text of a position says."""

    cells: Cells
    player: int
    """The player to move: 1 or 2."""
    result: str
    """One of `RESULTS`, or "" if the text does not say."""


def read_rows(text: str, form: BoardForm) -> TypedPosition | None:
    """Read a position such as `4,4,0/4,4,0 1`. Return None if the text looks like moves instead."""
    height, width = form.shape
    board, *words = re.sub(r"\s*([,/])\s*", r"\1", text).split() or [""]
    rows = [row.split(",") for row in board.removesuffix("/").split("/")]
    are_numbers = all(_NUMBER.fullmatch(cell) for row in rows for cell in row)
    is_board = are_numbers and [len(row) for row in rows] == [width] * height
    has_mover = words[:1] in (["1"], ["2"])
    result = " ".join(words[1:])
    if is_board and has_mover and (not result or result in RESULTS):
        cells = tuple(int(cell) for row in rows for cell in row)
        if not form.can_hold(cells):
            raise InputError(f"{quote(text)} has a number that is too large for this game's board.")
        return TypedPosition(cells, int(words[0]), result)
    if not _LOOKS_LIKE_ROWS.fullmatch(text):
        return None
    raise InputError(
        f"{quote(text)} is not a position: write {height} rows from the top, each of {width} "
        'numbers, with "," between the numbers and "/" between the rows. Then add a space and '
        "the player to move, 1 or 2."
    )
