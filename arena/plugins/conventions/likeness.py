"""Comparing an object that Arena has made with the one that a program's own game was seen to use.

`==` will not do. Most of a program's classes have none, and those that do may run any code in it.
"""

import sys
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum
from types import FunctionType, MethodType
from typing import Any

from arena.core.user_code import is_user_file
from arena.plugins.conventions.snapshots import attributes_of
from arena.plugins.scripts.stand_ins import StandIn

MISSING: Any = object()
"""Stands for the value of an attribute or a global variable that does not exist."""

_DEEPEST = 6
_MOST_ITEMS = 1000
_NUMBERS = (bool, int, float)
_PLAIN = frozenset({*_NUMBERS, str, type(None)})


def is_object(value: Any) -> bool:
    """Tell whether a value is an object of one of the program's classes, and no enum member."""
    kind = type(value)
    if issubclass(kind, Enum | type):
        return False
    return kind.__name__.endswith("Namespace") or _is_users(kind)


def _is_users(kind: type) -> bool:
    if kind.__module__ not in sys.modules:  # A library's class is always found under its name.
        return True
    file = getattr(sys.modules[kind.__module__], "__file__", None)
    return isinstance(file, str) and is_user_file(file)


def fields_of(value: Any) -> dict[str, Any]:
    """Return an object's attributes, with the fields of a named tuple and its class's tables."""
    tables = {
        name: each
        for kind in type(value).__mro__[-2::-1]
        for name, each in vars(kind).items()
        if type(each) in (list, dict) or type(each).__name__ == "ndarray"
        if not (name.isupper() or name.startswith("_field") or name.endswith("__"))
    }
    names = getattr(type(value), "_fields", ()) if issubclass(type(value), tuple) else ()
    return tables | dict(zip(names, value, strict=False) if names else ()) | attributes_of(value)


def parts_of(value: Any) -> list[Any]:
    """List what a container or an object holds directly."""
    kind = type(value)
    if kind is MethodType:
        return [value.__self__]
    if is_object(value):
        return [*fields_of(value).values()]
    if issubclass(kind, list | tuple | dict) and len(value) <= _MOST_ITEMS:
        return [*(value.values() if issubclass(kind, dict) else value)]
    return []


def within(values: list[Any]) -> Iterator[Any]:
    """Yield some values and all that they hold, each once for every place that holds it."""
    opened, waiting = set(), deque(values)
    while waiting:
        yield (value := waiting.popleft())
        if id(value) not in opened and (parts := parts_of(value)):
            opened.add(id(value))
            waiting += parts


def leaves_of(table: Any) -> list[Any]:
    """List the numbers, texts and other plain values in a table of any shape, or in an array."""
    values = within([table.tolist() if _is_numpy(table) else table])
    return [each for each in values if not parts_of(each)]


def held_twice(values: list[Any]) -> set[int]:
    """Return the `id` of each object that some values hold in more than one place."""
    counts = Counter(id(each) for each in within(values) if is_object(each))
    return {each for each, count in counts.items() if count > 1}


def are_alike(one: Any, other: Any, depth: int = _DEEPEST) -> bool:
    """Tell whether two values hold the same. Any two parts of a window are alike."""
    with suppress(Exception):  # A key of a dict or a set may be the program's, and raise anything.
        return _are_alike(one, other, depth, set())
    return False


def _are_alike(one: Any, other: Any, depth: int, compared: set[tuple[int, int]]) -> bool:
    if one is other or depth == 0:
        return True
    one, other = (each.tolist() if _is_numpy(each) else each for each in (one, other))
    kind = type(one)
    if kind in _NUMBERS and type(other) in _NUMBERS:
        return bool(one == other)
    if kind is not type(other):
        return False
    if kind in (list, tuple) and _PLAIN.issuperset(map(type, (*one, *other))):
        return bool(one == other)  # This is much quicker, and most of a board is such rows.
    if kind in _PLAIN:
        return bool(one == other)
    if kind is StandIn:
        return True
    if kind in (FunctionType, MethodType):
        return bool(one.__qualname__ == other.__qualname__)
    if is_object(one):
        if (id(one), id(other)) in compared:  # It holds itself, through another object.
            return True
        compared.add((id(one), id(other)))
        if not _are_alike(fields_of(one), fields_of(other), depth, compared):
            return False
    if issubclass(kind, dict):
        return one.keys() == other.keys() and all(
            _are_alike(each, other[key], depth - 1, compared) for key, each in one.items()
        )
    if issubclass(kind, list | tuple | deque):
        return len(one) == len(other) and all(
            _are_alike(*pair, depth - 1, compared) for pair in zip(one, other, strict=True)
        )
    if issubclass(kind, str | bytes | bytearray | set | frozenset | range | Enum | type):
        return bool(one == other)
    # Of a library's objects, such as a lock or a random generator, only a chess board is looked at.
    return bool(one == other) if kind.__module__ == "chess" else True


def _is_numpy(value: Any) -> bool:
    return type(value).__module__ == "numpy" and hasattr(value, "tolist")


def are_all_alike(values: Sequence[Any]) -> bool:
    """Tell whether some values hold the same."""
    return all(are_alike(each, values[0]) for each in values[1:])


def field_at(value: Any, path: str) -> Any:
    """Return the attribute at a path such as `board.cells`, or `MISSING`. No property is run."""
    for name in filter(None, path.split(".")):
        value = fields_of(value).get(name, MISSING) if is_object(value) else MISSING
    return value
