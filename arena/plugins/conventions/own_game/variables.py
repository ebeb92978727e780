"""Looking for the board among the variables of a program that is waiting for the person.

Whatever has about as many items as the game has cells may be the board. Its cells are listed in the
order in which the program keeps them, and nothing is assumed here about what they mean.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from itertools import chain, islice, product
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

from arena.core.game import Game
from arena.plugins.conventions.program.introspection import (
    attributes_of,
    classes_in,
    data_in,
    is_from_numpy,
    is_object,
    with_paths,
)
from arena.plugins.scripts.stand_ins import Model, StandIn

Marks = tuple[str, ...]
"""What each cell of a board holds, as Python writes it."""

_CALLS_IN_A_PLACE = 3
_LEVELS_IN_A_CELL = 2


def frames_of(modules: Sequence[ModuleType], innermost: FrameType | None = None) -> list[FrameType]:
    """List the frames of a program's code that are now running, from the innermost."""
    files, frames = {module.__file__ for module in modules}, []
    frame: FrameType | None = innermost or sys._getframe()
    while frame:
        if frame.f_code.co_filename in files:
            frames.append(frame)
        frame = frame.f_back
    return frames


def place_of(frames: Sequence[FrameType]) -> str:
    """Name the calls by which a program came to a question. To ask it again adds none.

    A call is known by its line and column, as one line may ask two questions.
    """
    calls: dict[CodeType, object] = {}
    for frame in frames:
        instruction = frame.f_lasti // 2
        calls.setdefault(frame.f_code, next(islice(frame.f_code.co_positions(), instruction, None)))
    places = [f"{Path(code.co_filename).stem}{call}" for code, call in calls.items()]
    return " ".join(places[:_CALLS_IN_A_PLACE])


def variables_of(
    modules: Sequence[ModuleType], frames: Sequence[FrameType], held: Iterable[object]
) -> dict[str, Any]:
    """Return a running program's values by their paths, with those inside its objects.

    `held` are objects of the program that perhaps only its window refers to.
    """
    spaces = [
        *((Path(str(module.__file__)).stem, vars(module)) for module in modules),
        *((kind.__name__, vars(kind)) for kind in classes_in(modules)),
        *((f.f_code.co_name, f.f_locals) for f in frames[::-1] if f.f_locals is not f.f_globals),
    ]
    roots = {
        f"{owner}.{name}": value
        for owner, space in spaces
        for name, value in data_in(space).items()
    }
    roots |= {f"<{type(each).__name__}>": each for each in held}
    return dict(chain.from_iterable(with_paths(value, path) for path, value in roots.items()))


def boards_among(variables: dict[str, Any], game: Game) -> dict[tuple[str, str], Marks]:
    """Return the marks of all that may be a board, by its path and the part of a cell."""
    by_identity = {id(value): value for value in variables.values()}
    marks = {identity: marks_on(value, game) for identity, value in by_identity.items()}
    return {
        (path, part): cells
        for path, value in variables.items()
        for part, cells in marks[id(value)].items()
    }


def marks_on(board: Any, game: Game) -> dict[str, Marks]:
    """Return the marks in a value's cells, or {} if it cannot be a board of the game.

    Cells that are objects give a list for each of their attributes. Otherwise the only key is "".
    """
    cells = [dict(parts_of_cell(each)) for each in _cells_of(board, game)]
    parts = [*dict.fromkeys(part for cell in cells for part in cell if part)] or [""]
    return {
        part: tuple(cell.get(part, cell.get("", "")) for cell in cells) for part in parts if cells
    }


def _cells_of(board: Any, game: Game) -> list[Any]:
    """Return the items of a flat board, or those of its rows one after another, or else []."""
    rows, columns = game.rules.board_shape()
    fewest, most = rows * columns - 2, (rows + 2) * (columns + 2)  # Mancala's stores may be apart.
    items = _items_of(board, most)
    if type(board) is dict and len(items) < fewest and all(type(key) is tuple for key in board):
        return [board.get(cell) for cell in product(range(rows + 1), range(columns + 1))]
    if len(items) < fewest:
        lines = [_items_of(each, most) for each in items]
        if len(lines) == columns != rows and all(type(each) is list for each in items):
            lines = [each + [None] * (rows - len(each)) for each in lines]  # They may be stacks.
        items = [*chain.from_iterable(lines)]
    return items if fewest <= len(items) <= most else []


def _items_of(value: Any, most: int) -> list[Any]:
    kind = type(value)
    if is_from_numpy(value):
        return value.ravel().tolist() if value.size <= most else []
    if not issubclass(kind, list | tuple | dict | str | bytearray) or len(value) > most:
        return []
    return [*(value.values() if issubclass(kind, dict) else value)]


def parts_of_cell(
    cell: Any, path: str = "", levels: int = _LEVELS_IN_A_CELL
) -> Iterator[tuple[str, str]]:
    """Yield what one cell holds, or each of its attributes, which for a widget are its options."""
    cell = cell._model_ if type(cell) is StandIn else cell
    cell = cell.tolist() if is_from_numpy(cell) else cell
    kind = type(cell)
    if issubclass(kind, Enum):
        yield path, cell.name
    elif cell is None or issubclass(kind, int | float | str):
        yield path, repr(cell)
    elif issubclass(kind, list | tuple) and {*map(type, cell)} <= {int, str}:
        yield path, repr([*cell])  # It may be a colour.
    elif levels and (is_object(cell) or issubclass(kind, dict | Model)):
        parts = cell if issubclass(kind, dict) else attributes_of(cell)
        for name, part in parts.items():
            if type(name) is str:
                yield from parts_of_cell(part, f"{path}.{name}", levels - 1)
