"""The part of a function game's board that is drawn: what its `view` gives, once checked."""

from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, TypeAlias

from arena.core.compiled import MOST_CELLS
from arena.core.errors import RulesError
from arena.plugins.function_game.board_type import shown, whole_number
from arena.plugins.function_game.functions import GameFunctions
from arena.plugins.watchdog import HungError
from arena.search.function_rules import FunctionState

Numbers: TypeAlias = list[list[int]]
"""Rows of whole numbers, all of one length."""

_FIRST_TAG = 1_000_000
"""Where the numbers start that tell a board's cells apart. No `view` is likely to invent one."""


class View:
    """Gives the numbers to draw in a position: those from the file's `view`, or the whole board."""

    def __init__(self, functions: GameFunctions, start: FunctionState) -> None:
        self._functions, self._start = functions, start
        self.shape = shape_of(self._unchecked(start))
        """The numbers of rows and columns that are drawn, which never change."""

    def of(self, state: FunctionState) -> Numbers:
        """Return the rows to draw, from the top."""
        rows = self._unchecked(state)
        if shape_of(rows) != self.shape:
            problem = "gave {} by {} cells".format(*shape_of(rows))
            remedy = "It must always give {} by {}, as at the start.".format(*self.shape)
            raise self._functions.fault(
                "view", state.cells, state.player + 1, problem, remedy=remedy
            )
        return rows

    @cached_property
    def origins(self) -> tuple[list[int], list[int]] | None:
        """The row of the board that each drawn row shows, and the column that each column shows.

        They are found by giving `view` a board on which every cell has a different number. The
        answer is None if `view` does more than to pick and reorder whole rows and columns.
        """
        functions, (height, width) = self._functions, self._functions.shape
        form = replace(functions.form, dtype=None if functions.form.dtype is None else int)
        tags = tuple(range(_FIRST_TAG, _FIRST_TAG + height * width))
        if not functions.optional("view"):
            return [*range(height)], [*range(width)]
        try:
            seen = _as_rows(functions.prepared("view", tags, 1).make(form.board_of(tags)))
        except HungError:
            raise
        except RulesError:  # A `view` need not cope with a board that no game can reach.
            return None
        if seen is None or shape_of(seen) != self.shape:
            return None
        rows = [(each[0] - _FIRST_TAG) // width for each in seen]
        columns = [(tag - _FIRST_TAG) % width for tag in seen[0]]
        picked = [[_FIRST_TAG + row * width + column for column in columns] for row in rows]
        is_picked = seen == picked and all(0 <= row < height for row in rows)
        return (rows, columns) if is_picked else None

    def _unchecked(self, state: FunctionState) -> Numbers:
        if self._functions.optional("view"):
            return rows_from(self._functions, "view", state)
        return self._functions.form.rows_of(state.cells)


def shape_of(rows: Numbers) -> tuple[int, int]:
    """Return the numbers of rows and columns."""
    return len(rows), len(rows[0])


def rows_from(functions: GameFunctions, name: str, state: FunctionState) -> Numbers:
    """Call the file's function `name(board)`, which must give rows of numbers, and return them."""
    about = name, state.cells, state.player + 1
    given = functions.call(*about)
    if (rows := _as_rows(given)) is None:
        remedy = (
            f"It must give from 1 to {MOST_CELLS:,} whole numbers, in rows of equal length, "
            "as start() does."
        )
        raise functions.fault(*about, f"gave {shown(given)}", remedy=remedy)
    return rows


def _as_rows(given: Any) -> Numbers | None:
    """Read an array, a list of rows or one flat row. Return None if it is none of these."""
    try:
        items = list(islice(given, MOST_CELLS + 1))
        is_flat = all(whole_number(item) is not None for item in items)
        lines = [items] if is_flat else items
        width = min(len(lines[0]), MOST_CELLS + 1)
        if not 0 < len(lines) * width <= MOST_CELLS or any(len(line) != width for line in lines):
            return None
        cells = [[whole_number(cell) for cell in line] for line in lines]
    except TypeError:
        return None
    rows = [[cell for cell in row if cell is not None] for row in cells]
    return rows if rows == cells else None
