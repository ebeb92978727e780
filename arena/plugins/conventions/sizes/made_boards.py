"""Watching a program, to see which sizes of board it makes and how far it looks on one.

Each function or class that has to do with a board is run for a moment, on trial. It need not get to
its end: a board that `main()` makes before it asks for input is seen too.
"""

import inspect
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

from arena.plugins.calling import positional_parameters
from arena.plugins.conventions.own_game.recording import SeenGame
from arena.plugins.conventions.program.introspection import classes_in, definitions_in, is_array
from arena.plugins.conventions.program.vocabulary import BOARD_NAME
from arena.plugins.conventions.trying.trials import Trials
from arena.plugins.scripts.stand_ins import StandIn, WhyUnknown

_WORK_FOR_A_LOOK = 8_000
_MOST_LOOKS = 25
_MOST_CELLS = 1000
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
    classes = classes_in(modules)
    for holder in (*modules, *classes):
        yield from _boards_among(dict(vars(holder)), classes)
    for maker in [*filter(_may_make_a_board, definitions_in(modules))][:_MOST_LOOKS]:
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
        classes = classes_in(seen.modules)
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
    functions = [each for each in definitions_in(modules) if type(each) is FunctionType]
    for function in [*filter(_takes_a_board, functions)][:_MOST_LOOKS]:
        cells: set[tuple[int, ...]] = set()
        board = _WatchedBoard(shape, cells)
        arguments = [board if BOARD_NAME.match(p) else 1 for p in positional_parameters(function)]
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


def _takes_a_board(function: Callable[..., Any]) -> bool:
    return any(map(BOARD_NAME.match, positional_parameters(function)))


def _may_make_a_board(definition: Any) -> bool:
    """Tell whether a function or a class uses a board that it is not given."""
    parts = vars(definition).values() if inspect.isclass(definition) else [definition]
    codes = [each.__code__ for each in parts if type(each) is FunctionType]
    names = [
        name
        for code in codes
        for name in (code.co_name, *code.co_names, *code.co_varnames, *code.co_cellvars)
    ]
    return any(map(BOARD_NAME.match, names)) and not _takes_a_board(definition)


def _boards_among(variables: dict[str, Any], classes: list[type]) -> Iterator[MadeBoard]:
    """Yield the boards among some variables, and among the attributes of the program's objects."""
    objects = [each for each in variables.values() if type(each) in classes]
    for names in (variables, *(getattr(each, "__dict__", {}) for each in objects)):
        for name, value in names.items():
            if BOARD_NAME.match(name) and (board := _as_board(value)):
                yield board


def _as_board(value: Any) -> MadeBoard | None:
    """Describe a list of cells, or of rows that are equally long. Otherwise return None."""
    if is_array(value) and value.size <= _MOST_CELLS:
        value = value.tolist()
    if type(value) not in (list, tuple) or not 2 <= len(value) <= _MOST_CELLS:
        return None
    is_row = [type(each) in (list, tuple) for each in value]
    if not any(is_row):
        return MadeBoard((len(value),), tuple(value))
    if all(is_row) and len({len(row) for row in value}) == 1 and 2 < len(value[0]) <= _MOST_CELLS:
        return MadeBoard((len(value), len(value[0])), tuple(cell for row in value for cell in row))
    return None
