"""Watching a program, to see which sizes of board it makes and how far it looks on one.

Each function or class that has to do with a board is run for a moment, on trial. It need not get to
its end: a board that `main()` makes before it asks for input is seen too.
"""

import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import partial
from itertools import islice
from types import FrameType, FunctionType, ModuleType
from typing import Any

from arena.plugins.calling import positional_parameters
from arena.plugins.conventions.recording import SeenGame
from arena.plugins.conventions.snapshots import attributes_of, data_in, is_from_library
from arena.plugins.conventions.trials import Trials
from arena.plugins.scripts.stand_ins import StandIn, WhyUnknown

_BOARD = re.compile(
    r"(?i)^_*(?:(?:create|make|new|init\w*?|empty|start\w*?|reset|game|the|my|chess)_?)*"
    r"(?:board|grid|field|state|matrix|cells|pits|holes|tablero|plateau|tabuleiro)(?:_?state)?$"
)
"""Matches the name of a variable that holds a board, or of a function that makes one.

A name is needed, as nothing in its contents tells an empty board from a table of counts.
"""
_WORK_FOR_A_LOOK = 8_000
_MOST_LOOKS = 25
_MOST_CELLS = 1000
_FEWEST_CELLS = 6
_MOST_OF_AN_AREA = 0.75
_ANYTHING = StandIn("argument", WhyUnknown("this depends on an argument", only_draws=True))
"""Given for every argument, so that a board whose size is the caller's choice is never made."""


@dataclass(frozen=True)
class MadeBoard:
    """A board that a program was seen to make."""

    shape: tuple[int, ...]
    """The lengths of the board, from the outside in. A flat board has one."""
    cells: tuple[Any, ...]
    """What the cells hold, row after row."""


def boards_made(modules: Sequence[ModuleType], trials: Trials) -> Iterator[MadeBoard]:
    """Yield the boards that a loaded program holds, and then those that it makes when it is run."""
    own = _definitions(modules)
    classes = [each for each in own if inspect.isclass(each)]
    for holder in (*modules, *classes):
        yield from _boards_among(dict(vars(holder)), classes)
    for maker in [*filter(_may_make_a_board, own)][:_MOST_LOOKS]:
        arguments = [_ANYTHING] * len(positional_parameters(maker))
        trial = trials.run(partial(maker, *arguments), _WORK_FOR_A_LOOK)
        # A function may return its board among other things, such as whose turn it is.
        for value in (trial.value, *(trial.value if type(trial.value) is tuple else ())):
            yield from _boards_among({maker.__name__: value}, classes)
        for module in modules:
            yield from _boards_among(dict(vars(module)), classes)
        for frame, _ in traceback.walk_tb(trial.error.__traceback__ if trial.error else None):
            if any(frame.f_globals is vars(module) for module in modules):
                yield from _boards_among(dict(frame.f_locals), classes)


def boards_seen(own_games: Sequence[SeenGame]) -> Iterator[MadeBoard]:
    """Yield the boards that the agent's file had to do with as a program's own games began."""
    for seen in own_games:
        classes = [each for each in _definitions(seen.modules) if inspect.isclass(each)]
        calls = [call for call in seen.calls if call.module == seen.modules[0].__name__]
        for call in calls[:_MOST_LOOKS]:
            for variables in (call.before.arguments, call.before.variables[call.module]):
                yield from _boards_among(variables, classes)


def areas_scanned(
    modules: Sequence[ModuleType], trials: Trials, shape: tuple[int, int]
) -> Iterator[tuple[range, range]]:
    """Yield the rows and columns that a program's functions go through, given a board of `shape`.

    A function counts only if it reads most of the cells in that area.
    """
    functions = [each for each in _definitions(modules) if type(each) is FunctionType]
    for function in [*filter(_takes_a_board, functions)][:_MOST_LOOKS]:
        cells: set[tuple[int, ...]] = set()
        board = _WatchedBoard(shape, cells)
        arguments = [board if _BOARD.match(p) else 1 for p in positional_parameters(function)]
        trial = trials.run(partial(function, *arguments), _WORK_FOR_A_LOOK)
        if not cells:
            continue
        rows, columns = (range(min(each), max(each) + 1) for each in zip(*cells, strict=True))
        # A function that has failed might have gone further, unless it is past the edge already.
        is_complete = not trial.error or (rows.stop > shape[0] and columns.stop > shape[1])
        if is_complete and len(cells) > _MOST_OF_AN_AREA * len(rows) * len(columns):
            yield rows, columns


class _WatchedBoard:
    """An empty board, or a row of one, that notes each cell that is read, even past its edge."""

    def __init__(
        self, shape: tuple[int, int], read: set[tuple[int, ...]], row: tuple[int, ...] = ()
    ) -> None:
        self._shape, self._read, self._row = shape, read, row

    def __len__(self) -> int:
        return self._shape[len(self._row)]

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple):  # As in NumPy's `board[row, column]` and `board[:, column]`.
            row, column = key
            is_many = isinstance(row, slice)
            return [each[column] for each in self[row]] if is_many else self[row][column]
        if isinstance(key, slice):
            return [self[index] for index in range(max(len(self), key.stop or 0))[key]]
        if not self._row:
            return _WatchedBoard(self._shape, self._read, (int(key),))
        self._read.add((*self._row, int(key)))
        return 0


def _definitions(modules: Sequence[ModuleType]) -> list[Any]:
    """List the functions and classes that a program's modules define."""
    return [
        value
        for module in modules
        for value in vars(module).values()
        if issubclass(type(value), FunctionType | type) and value.__module__ == module.__name__
    ]


def _takes_a_board(function: Callable[..., Any]) -> bool:
    return any(map(_BOARD.match, positional_parameters(function)))


def _may_make_a_board(definition: Any) -> bool:
    """Tell whether a function or a class uses a board that it is not given."""
    parts = vars(definition).values() if inspect.isclass(definition) else [definition]
    codes = [each.__code__ for each in parts if type(each) is FunctionType]
    names = [
        name
        for code in codes
        for name in (code.co_name, *code.co_names, *code.co_varnames, *code.co_cellvars)
    ]
    return any(map(_BOARD.match, names)) and not _takes_a_board(definition)


def _boards_among(variables: dict[str, Any], classes: list[type]) -> Iterator[MadeBoard]:
    """Yield the boards among some variables, and among the attributes of the program's objects."""
    objects = [each for each in variables.values() if type(each) in classes]
    for names in (variables, *(getattr(each, "__dict__", {}) for each in objects)):
        for name, value in names.items():
            if _BOARD.match(name) and (board := _as_board(value)):
                yield board


def _as_board(value: Any) -> MadeBoard | None:
    """Describe a list of cells, or of rows that are equally long. Otherwise return None."""
    numpy = sys.modules.get("numpy")
    if numpy and type(value) is numpy.ndarray and value.size <= _MOST_CELLS:
        value = value.tolist()
    if type(value) not in (list, tuple) or not 2 <= len(value) <= _MOST_CELLS:
        return None
    is_row = [type(each) in (list, tuple) for each in value]
    if not any(is_row):
        return MadeBoard((len(value),), tuple(value))
    if all(is_row) and len({len(row) for row in value}) == 1 and 2 < len(value[0]) <= _MOST_CELLS:
        return MadeBoard((len(value), len(value[0])), tuple(cell for row in value for cell in row))
    return None


def contents_of_boards(
    modules: Sequence[ModuleType], frames: Sequence[FrameType]
) -> set[tuple[object, ...]]:
    """Return the cells of everything that may be a board in a running program's variables.

    They are good only for noticing that a board has changed.
    """
    names = {module.__name__ for module in modules}
    spaces = [*(frame.f_locals for frame in frames), *map(vars, modules)]
    classes = [each for each in _definitions(modules) if inspect.isclass(each)]
    waiting = [item for space in (*spaces, *map(vars, classes)) for item in data_in(space).items()]
    found: set[tuple[object, ...]] = set()
    seen = set()
    for name, value in islice(waiting, _MOST_CELLS):
        if type(value) in (int, str):
            if _BOARD.match(name):  # It is a bitboard, or a board as text.
                found.add((value,))
        elif id(value) not in seen:
            seen.add(id(value))
            if is_from_library(value, "chess", "Board"):
                found.add((value.occupied,))
            elif type(value).__module__ in names and not issubclass(type(value), list | dict):
                waiting += attributes_of(value).items()
            elif len(cells := tuple(islice(_cells_in(value, names), _MOST_CELLS))) >= _FEWEST_CELLS:
                found.add(cells)
    return found


def _cells_in(value: Any, modules: set[str], depth: int = 4) -> Iterator[object]:
    """Yield the plain values within containers, and within objects of the classes of `modules`."""
    kind = type(value)
    if value is None or issubclass(kind, int | float | str | Enum):
        yield value if kind in (int, str) else repr(value)
        return
    parts: Iterable[Any] = ()
    if is_from_library(value, "numpy", "ndarray"):
        parts = value.flat[:_MOST_CELLS].tolist()
    elif issubclass(kind, list | tuple | dict):
        parts = value.values() if issubclass(kind, dict) else value
    elif kind.__module__ in modules:
        parts = attributes_of(value).values()
    for part in islice(parts, _MOST_CELLS if depth else 0):
        if type(part) in (int, str):
            yield part
        else:
            yield from _cells_in(part, modules, depth - 1)
