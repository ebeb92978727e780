"""Copies of a running program's values, which stay as they are while the program goes on.

`copy.deepcopy` will not do. It runs the program's own code, fails on an open file, follows a search
tree to its last leaf, and does not tell which copy came from which object.
"""

import copy
import sys
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

_PLAIN = frozenset({bool, int, float, str, bytes, type(None)})
_CODE = type, FunctionType, BuiltinFunctionType, ModuleType
_MOST_ITEMS = 1000
"""A container with more items is a table or a cache, and is not copied."""
_MOST_PARTS = 500
"""How many containers and objects are copied for one variable. The rest are shared."""
_DEEPEST = 8


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The arguments of a call, and the program's globals, at one moment.

    Values that were one object are one copy. The program's objects keep their classes. What cannot
    change or cannot be copied, such as a function or a window, is the original.
    """

    arguments: dict[str, Any]
    """The value of each parameter in order, with `self` and with those left at their defaults."""
    variables: dict[str, dict[str, Any]]
    """The globals that hold data, by the name of their module and then by their own."""
    originals: dict[int, Any]
    """The program's own object for the `id` of each copy."""

    def identity(self, value: object) -> int:
        """Return a number that is the same for all copies of one object, in any snapshot."""
        return id(self.originals.get(id(value), value))


def take_snapshot(arguments: Mapping[str, Any], modules: Sequence[ModuleType]) -> Snapshot:
    """Copy some arguments, and the globals of a program's modules."""
    copier = _Copier({module.__name__ for module in modules})
    copies = {name: copier.copy(value) for name, value in arguments.items()}
    variables = {
        module.__name__: {name: copier.copy(value) for name, value in data_in(vars(module)).items()}
        for module in modules
    }
    return Snapshot(copies, variables, copier.originals)


def data_in(variables: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of some variables that hold data, and not a function, a class or a module."""
    return {
        name: value
        for name, value in variables.items()
        if name[:2] != "__" and not issubclass(type(value), _CODE)
    }


def attributes_of(value: object) -> dict[str, Any]:
    """Return an object's own attributes, with those in slots, without running any of its code."""
    attributes = {}
    with suppress(AttributeError):
        attributes.update(object.__getattribute__(value, "__dict__"))
    for kind in type(value).__mro__:
        slots = vars(kind).get("__slots__", ())
        for name in [slots] if isinstance(slots, str) else slots:
            if type(slot := vars(kind).get(name)) is MemberDescriptorType:
                with suppress(AttributeError):  # The slot has no value yet.
                    attributes[name] = slot.__get__(value)
    return attributes


def is_from_library(value: object, library: str, name: str) -> bool:
    """Tell whether a value is of a library's class, without importing the library."""
    kind = getattr(sys.modules.get(library), name, None)
    return isinstance(kind, type) and issubclass(type(value), kind)


class _Copier:
    """Makes the copies of one snapshot. `modules` names those that define the program's classes."""

    def __init__(self, modules: set[str]) -> None:
        self._modules = modules
        self._copies: dict[int, Any] = {}
        self.originals: dict[int, Any] = {}

    def copy(self, value: Any) -> Any:
        self._parts_left = _MOST_PARTS
        return self._copy(value, _DEEPEST)

    def _copy(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind in _PLAIN or issubclass(kind, (Enum, *_CODE)):
            return value
        if id(value) in self._copies:
            return self._copies[id(value)]
        self._parts_left -= 1
        if depth == 0 or self._parts_left < 0:
            return value
        if issubclass(kind, tuple):
            return tuple.__new__(kind, [self._copy(each, depth - 1) for each in value])
        if kind is MethodType:
            return MethodType(value.__func__, self._copy(value.__self__, depth - 1))
        new = self._shell_of(value)
        if new is value:
            return value
        self._copies[id(value)], self.originals[id(new)] = new, value
        if issubclass(kind, list):
            items = list.copy(value)
            if not _PLAIN.issuperset(map(type, items)):
                items = [self._copy(each, depth - 1) for each in items]
            list.extend(new, items)
        elif issubclass(kind, dict):
            for key, each in dict.items(value):
                new[key] = self._copy(each, depth - 1)
        if kind.__module__ in self._modules or kind.__name__.endswith("Namespace"):
            for name, each in attributes_of(value).items():
                with suppress(AttributeError):  # The class has a property of that name.
                    object.__setattr__(new, name, self._copy(each, depth - 1))
        return new

    def _shell_of(self, value: Any) -> Any:
        """Return a new object to be filled like `value`, or `value` itself if it is not copied."""
        kind = type(value)
        if issubclass(kind, list | dict | set | deque | bytearray) and len(value) > _MOST_ITEMS:
            return value
        if issubclass(kind, list):
            return list.__new__(kind)
        if is_from_library(value, "numpy", "ndarray"):
            return value.copy() if value.size <= _MOST_ITEMS else value
        with suppress(Exception):
            if issubclass(kind, dict | set | deque | bytearray):
                return copy.copy(value)
            if is_from_library(value, "chess", "Board"):
                return value.copy()
            if kind.__module__ in self._modules or kind.__name__.endswith("Namespace"):
                return object.__new__(kind)
        return value
