"""Comparing an object that Arena has made with the one that a program's own game was seen to use.

`==` will not do. Most of a program's classes have none, and those that do may run any code in it.
"""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum
from types import FunctionType, MethodType
from typing import Any

from arena.plugins.conventions.program.introspection import fields_of, is_from_numpy, is_object
from arena.plugins.scripts.stand_ins import StandIn

_DEEPEST = 6
_NUMBERS = (bool, int, float)
_PLAIN = frozenset({*_NUMBERS, str, type(None)})


def are_alike(one: Any, other: Any, depth: int = _DEEPEST) -> bool:
    """Tell whether two values hold the same. Any two parts of a window are alike."""
    with suppress(Exception):  # A key of a dict or a set may be the program's, and raise anything.
        return _are_alike(one, other, depth, set())
    return False


def _are_alike(one: Any, other: Any, depth: int, compared: set[tuple[int, int]]) -> bool:
    if one is other or depth == 0:
        return True
    one, other = (each.tolist() if is_from_numpy(each) else each for each in (one, other))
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


def are_all_alike(values: Sequence[Any]) -> bool:
    """Tell whether some values hold the same."""
    return all(are_alike(each, values[0]) for each in values[1:])
