"""Finding the values that a program expects in its cells, by watching what it does with a board.

Each function is called with a probe in place of a board. A probe has every attribute, and every
item of it is another probe. So `board.grid[row][column] == "X"` runs, and shows that a cell may
hold "X". That works in whatever language the program's names are written.
"""

import inspect
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from types import FunctionType
from typing import Any

from arena.plugins.conventions.playing.boards import look_up
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.trying.trials import Trials
from arena.plugins.syntax import parameter_names

_WORK_FOR_A_FUNCTION = 1_500
_MOST_FUNCTIONS = 30
_LENGTH = 3
"""How many rows a probe seems to have, and how many cells in each."""
_MOST_INDICES = 3
_REPLIES = ((False,), (True, True, False))
"""What a probe says to each comparison, in each run. The runs then take different branches."""


def values_in_cells(
    outline: ProgramOutline, trials: Trials, is_board: Callable[[str, Any], bool]
) -> list[Any]:
    """Return the constants that a program compares with a cell or puts there, the commonest first.

    `is_board` tells from its name and value whether a global variable is to be a probe as well.
    """
    boards = [
        (vars(module), name)
        for module in outline.modules
        for name, value in vars(module).items()
        if not callable(value) and is_board(name, value)
    ]

    def watch(function: FunctionType, owner: type | None, run: int, seen: list[Any]) -> None:
        probe = partial(_Probe, seen, cycle(_REPLIES[run]))
        for variables, name in boards:
            variables[name] = probe()
        arguments = [probe(owner=owner)] if owner else []
        for own in _own_arguments(outline, function):
            arguments.append(look_up(outline.modules[0], own[run % len(own)]) if own else probe())
        function(*arguments)

    functions_using = Counter[Any]()
    for function, owner in [*_functions_in(outline)][:_MOST_FUNCTIONS]:
        seen: list[Any] = []
        for run in range(len(_REPLIES)):
            trials.run(partial(watch, function, owner, run, seen), _WORK_FOR_A_FUNCTION)
        constants = (constant for value in seen for constant in outline.as_constant(value))
        functions_using.update(dict.fromkeys(constants, 1))
    trials.run(lambda: None, 0)  # This puts the program's own variables back.
    return [value for value, _ in functions_using.most_common()]


def _functions_in(outline: ProgramOutline) -> Iterator[tuple[FunctionType, type | None]]:
    """Yield the program's functions that no person takes part in, each method with its class."""
    for module in outline.modules:
        own = [each for each in vars(module).values() if type(each) is FunctionType]
        found: list[tuple[Any, type | None]] = [(each, None) for each in own]
        for kind in [each for each in vars(module).values() if issubclass(type(each), type)]:
            for member in vars(kind).values():
                is_static = type(member) is staticmethod
                found.append((member.__func__, None) if is_static else (member, kind))
        for function, owner in found:
            if type(function) is FunctionType and function.__globals__ is vars(module):
                name = function.__name__
                if name[:2] != "__" and "input" not in outline.mentions[name]:
                    yield function, owner


def _own_arguments(outline: ProgramOutline, function: FunctionType) -> list[list[Any]]:
    """Return, for each parameter that has no default, the constants that the program passes."""
    name = function.__name__
    parameters = [
        each for d in outline.definitions.get(name, [])[-1:] for each in parameter_names(d)
    ]
    needed = parameters[: len(parameters) - len(function.__defaults__ or ())]
    passed = (outline.arguments_for(name, place, each) for place, each in enumerate(needed))
    return [[value for value in outline.values_of(each) if value is not None] for each in passed]


class _Probe:
    """A board, a row or a cell, or an object that holds one. It adds what it meets to a list."""

    def __init__(
        self, seen: list[Any], replies: Iterator[bool], depth: int = 0, owner: type | None = None
    ) -> None:
        """`depth` counts the indices that lead to it. `owner` is its class if it is a `self`."""
        self.__seen, self.__replies, self.__depth, self.__owner = seen, replies, depth, owner

    def __inside(self, steps: int) -> "_Probe":
        return _Probe(self.__seen, self.__replies, self.__depth + steps)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        member = inspect.getattr_static(self.__owner, name, self)
        if type(member) is FunctionType:
            return partial(member, self)
        return member if isinstance(member, str | int) else self.__inside(0)

    def __call__(self, *_: object, **__: object) -> "_Probe":
        return self.__inside(0)

    def __getitem__(self, key: object) -> "_Probe":
        return self.__inside(1)

    def __iter__(self) -> Iterator["_Probe"]:
        return iter([self.__inside(1)] * len(self))

    def __len__(self) -> int:
        # NumPy goes through every item of every item, so they have to end somewhere.
        return _LENGTH if self.__depth < _MOST_INDICES else 0

    def __index__(self) -> int:
        return 0

    def __deepcopy__(self, memo: object) -> "_Probe":
        return self

    def __setitem__(self, key: object, mark: object) -> None:
        self.__seen.append(mark)

    def __contains__(self, mark: object) -> bool:
        self.__seen.append(mark)
        return next(self.__replies)

    def count(self, mark: object) -> int:
        """Note the mark that is counted, or looked for."""
        return int(mark in self)

    index = count

    def __eq__(self, mark: object) -> bool:
        # With no index it is no cell, but perhaps a depth or a player.
        return mark in self if self.__depth else next(self.__replies)

    __hash__ = object.__hash__
