"""Spelling a position as the board that a program expects, and reading such a board back."""

import sys
from dataclasses import replace
from functools import cache, reduce
from importlib import import_module
from operator import getitem
from types import ModuleType
from typing import Any, TypeAlias

from arena.core.board_layout import PITS, Cell
from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.position import Position
from arena.plugins.conventions.convention import BoardForm, Container, Name, OwnNumber, Shape
from arena.plugins.conventions.program.introspection import is_object
from arena.plugins.scripts.guards import sealed

GRID_SHAPES = (Shape.ROWS, Shape.COLUMNS, Shape.FLAT)
RING_SHAPES = (
    *(Shape.RING, Shape.RING_FROM_STORE, Shape.RING_BACKWARDS, Shape.RING_OF_PITS),
    *(Shape.RING_BACKWARDS_TO_STORE, Shape.PITS_THEN_STORES, Shape.STORES_THEN_PITS),
)
TWO_ROW_SHAPES = (
    *(Shape.SIDES, Shape.SIDES_OF_PITS, Shape.FACING, Shape.FACING_PITS),
    *(Shape.FACING_STORES_LAST, Shape.FACING_FROM_BELOW, Shape.FACING_PITS_FROM_BELOW),
)
CHESS_SHAPES = (Shape.PYTHON_CHESS, Shape.FEN)
_MIRRORED_RANKS = str.maketrans("12345678", "87654321")

Hole: TypeAlias = tuple[int, int]
"""A pit or store of a mancala board: its side, and its number in the order of sowing."""


def shapes_for(game: Game) -> tuple[Shape, ...]:
    """Return the shapes that a program's board may have in a game, or () if Arena knows none."""
    if game.layout is None:
        return ()
    if game.layout.style == PITS:
        return RING_SHAPES + TWO_ROW_SHAPES
    return CHESS_SHAPES if game.layout.style == "chess" else GRID_SHAPES


def module_of(code: ModuleType, name: Name) -> ModuleType:
    """Return the module of the program `code` that holds a name, and import it if need be."""
    if not name.module:
        return code
    if name.module in sys.modules:
        return sys.modules[name.module]
    with sealed():  # The user has not asked for this file to be run.
        return import_module(name.module)


def look_up(code: ModuleType, value: Any) -> Any:
    """Return what a `Name` stands for in a program. Any other value stands for itself."""
    if not isinstance(value, Name):
        return value
    module = module_of(code, value)
    first, *rest = value.path.split(".")
    found = vars(module)[first] if first in vars(module) else getattr(module, first)
    return reduce(getattr, rest, found)


def mark_index(form: BoardForm, player: int, agent: int) -> int:
    """Return which of `form.marks` is a player's, when the program plays for the player `agent`."""
    return int(player != agent) if form.is_relative else player


def spell_board(code: ModuleType, form: BoardForm, position: Position) -> Any:
    """Return a new board that shows a position to the program `code`, which is to move."""
    if form.shape is Shape.FEN:
        return position.text
    if form.shape is Shape.PYTHON_CHESS:
        board = python_chess().Board(position.start)
        if _is_mirrored(form, position.player):
            board = board.mirror()
        for move in position.history:
            board.push_uci(as_shown(move, form, position.player))
        return board
    if form.shape not in GRID_SHAPES:
        return _contain(seeds_in(form, position, position.player), form, 0)
    empty = _spare_item(code, form)
    board = _contain(_cells(code, form, position), form, empty)
    if not form.is_sparse:
        return board
    if form.container is Container.DICT:
        return {key: mark for key, mark in board.items() if mark != empty}
    return [[mark for mark in column if mark != empty] for column in board]


def _is_mirrored(form: BoardForm, agent: int) -> bool:
    """Tell whether a chess program that always has one colour is playing for the other."""
    return form.is_relative and form.marks[0] != (agent == 0)


def as_shown(move: str, form: BoardForm, agent: int) -> str:
    """Turn a chess move into the same move on the program's board, or back again."""
    return move.translate(_MIRRORED_RANKS) if _is_mirrored(form, agent) else move


def fill_cells(cells: Any, marks: Any, attribute: str) -> Any:
    """Copy a board of marks into a board whose cells are objects, and return that board."""
    for key in marks if isinstance(marks, dict) else range(len(marks)):
        if isinstance(marks[key], list):
            fill_cells(cells[key], marks[key], attribute)
        else:
            setattr(cells[key], attribute, marks[key])
    return cells


def python_chess() -> Any:
    """Return the package python-chess, which Arena uses only if the program has imported it."""
    module = sys.modules.get("chess")
    if not hasattr(module, "Board"):
        raise InputError('a program that takes a python-chess board must "import chess".')
    return module


def _cells(code: ModuleType, form: BoardForm, position: Position) -> list[Any]:
    """Return the marks of a grid, as one list if the board is flat, or else as a list of lists."""
    rows = rows_of(position, form, *(look_up(code, each) for each in (form.empty, *form.marks)))
    if isinstance(form.empty, OwnNumber):
        _number_empty_cells(rows, form.empty)
    if form.border:
        edge = look_up(code, form.border[0])
        width = len(rows[0]) + 2
        rows = [[edge] * width, *([edge, *row, edge] for row in rows), [edge] * width]
    return in_shape(rows, form.shape)


def rows_of(position: Position, form: BoardForm, empty: Any, one: Any, other: Any) -> list[Any]:
    """Return a grid's rows in the program's order, with `one` and `other` for the form's marks."""
    if form.is_relative:
        rows = position.grid(empty, mine=one, theirs=other)
    else:
        rows = position.grid(empty, first=one, second=other)
    return rows[::-1] if form.is_upside_down else rows


def in_shape(rows: list[list[Any]], shape: Shape) -> list[Any]:
    """Return the rows of a grid as they are, as columns, or as one list."""
    if shape is Shape.FLAT:
        return [cell for row in rows for cell in row]
    if shape is Shape.COLUMNS:
        return [list(column) for column in zip(*rows, strict=True)]
    return rows


def _number_empty_cells(rows: list[list[Any]], empty: OwnNumber) -> None:
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if cell is empty:
                number = row * len(cells) + column + empty.base
                cells[column] = str(number) if empty.is_text else number


def _spare_item(code: ModuleType, form: BoardForm) -> Any:
    """Return what fills the unused places of a board that counts from 1. They look empty."""
    if isinstance(form.empty, OwnNumber):
        return "0" if form.empty.is_text else 0
    return look_up(code, form.empty)


def is_flat(form: BoardForm) -> bool:
    """Return whether a board's cells have one index each, rather than two."""
    return form.shape is Shape.FLAT or form.shape in RING_SHAPES


def _contain(cells: list[Any], form: BoardForm, spare: Any) -> Any:
    """Put a list of cells, or a list of such lists, into the type that the program uses."""
    flat, container = is_flat(form), form.container
    if container is Container.DICT:
        if form.keys:
            return dict(zip(form.keys, cells, strict=True))
        if flat:
            return dict(enumerate(cells, form.base))
        return {
            (outer, inner): cell
            for outer, line in enumerate(cells, form.base)
            for inner, cell in enumerate(line, form.base)
        }
    if flat:
        cells = [spare] * form.base + cells
    elif form.base:
        cells = [[spare] * (len(cells[0]) + 1), *([spare, *line] for line in cells)]
    if container is Container.LIST:
        return cells
    if container is Container.TUPLE:
        return tuple(cells) if flat else tuple(map(tuple, cells))
    if container is Container.TEXT:
        return "".join(cells) if flat else ["".join(line) for line in cells]
    import numpy as np  # It is slow to import, and most boards do without.

    return np.array(cells, dtype=float if container is Container.FLOAT_ARRAY else None)


def index_of(form: BoardForm, cell: Cell, width: int) -> int:
    """Return the number of a cell of the program's board, from 0, counting any border's cells."""
    row, column = cell
    return (row + 1) * (width + 2) + column + 1 if form.border else row * width + column


def mark_at(board: Any, form: BoardForm, cell: Cell, width: int) -> Any:
    """Return what a program's board holds in a cell, whose row is counted as the program does."""
    keys: tuple[Any, ...]
    if form.keys:
        keys = (form.keys[index_of(form, cell, width)],)
    elif form.shape is Shape.FLAT:
        keys = (index_of(form, cell, width) + form.base,)
    else:
        keys = tuple(number + len(form.border) + form.base for number in cell)
        keys = keys if form.shape is Shape.ROWS else keys[::-1]
        keys = (keys,) if form.container is Container.DICT else keys
    try:
        content = reduce(getitem, keys, board)
    except LookupError:
        if form.is_sparse:
            return form.empty
        raise
    return mark_in(content, form)


def mark_in(cell: Any, form: BoardForm) -> Any:
    """Return the mark in a cell. On a board of objects, an empty cell may hold a bare mark."""
    return getattr(cell, form.attribute) if form.attribute and is_object(cell) else cell


def side_of(form: BoardForm, player: int, agent: int) -> int:
    """Return a player's side of a program's mancala board: 0 for `Shape`'s `a`, and 1 for `b`."""
    return mark_index(form, player, agent) ^ form.is_upside_down


def sides(form: BoardForm, position: Position, agent: int) -> list[list[int]]:
    """Return the seeds of the mancala sides `a` and `b`: each side's pits, and then its store."""
    top, bottom = position.grid(0)
    by_player = [bottom, top[::-1]]
    return by_player[::-1] if side_of(form, 0, agent) else by_player


@cache
def holes(shape: Shape, pits: int) -> list[list[Hole]]:
    """Return the holes of a mancala board in the program's order, as one row or as two."""
    a, b = ([(side, number) for number in range(pits + 1)] for side in (0, 1))
    return {
        Shape.RING: [a + b],
        Shape.RING_FROM_STORE: [b[-1:] + a + b[:-1]],
        Shape.RING_BACKWARDS: [a[::-1] + b[::-1]],
        Shape.RING_OF_PITS: [a[:-1] + b[:-1]],
        Shape.RING_BACKWARDS_TO_STORE: [a[-2::-1] + b[::-1] + a[-1:]],
        Shape.PITS_THEN_STORES: [a[:-1] + b[:-1] + [a[-1], b[-1]]],
        Shape.STORES_THEN_PITS: [[a[-1], b[-1], *a[:-1], *b[:-1]]],
        Shape.SIDES: [a, b],
        Shape.SIDES_OF_PITS: [a[:-1], b[:-1]],
        Shape.FACING: [a[::-1], b],
        Shape.FACING_PITS: [a[-2::-1], b[:-1]],
        Shape.FACING_STORES_LAST: [a[-2::-1] + a[-1:], b],
        Shape.FACING_FROM_BELOW: [a, b[::-1]],
        Shape.FACING_PITS_FROM_BELOW: [a[:-1], b[-2::-1]],
    }[shape]


def seeds_in(form: BoardForm, position: Position, agent: int) -> list[Any]:
    """Return the seeds of a mancala board in the program's order, as one list or a list of two."""
    seeds = sides(form, position, agent)
    rows = [
        [seeds[side][number] for side, number in row]
        for row in holes(form.shape, len(seeds[0]) - 1)
    ]
    return rows[0] if is_flat(form) else rows


def seeds_on(board: Any, form: BoardForm) -> list[Any]:
    """Return the seeds on a program's mancala board, in the form that `seeds_in` gives."""
    if form.keys:
        return [board[key] if is_flat(form) else list(board[key]) for key in form.keys]
    if form.container is Container.DICT:
        seeds = list(board.values())
        half = len(seeds) // 2
        return seeds if is_flat(form) else [seeds[:half], seeds[half:]]
    if is_flat(form):
        return list(board)[form.base :]
    return [list(row)[form.base :] for row in list(board)[form.base :]]


def turned_round(form: BoardForm, seat: int) -> BoardForm:
    """Return the form that shows either player the board as `form` shows it to one of them."""
    is_mancala = form.shape not in (*GRID_SHAPES, *CHESS_SHAPES)
    return replace(
        form,
        marks=(form.marks[seat], form.marks[1 - seat]),
        is_relative=True,
        is_upside_down=form.is_upside_down != (is_mancala and seat == 1),
    )
