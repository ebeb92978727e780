"""Copies of a running program's values, which stay as they are while the program goes on.

`copy.deepcopy` will not do. It runs the program's own code, fails on an open file, follows a search
tree to its last leaf, and does not tell which copy came from which object.
"""

import copy
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from types import MethodType, ModuleType
from typing import Any

from arena.plugins.conventions.program.introspection import (
    CODE_TYPES,
    attributes_of,
    data_in,
    is_from_library,
)

_PLAIN = frozenset({bool, int, float, str, bytes, type(None)})
_MOST_ITEMS = 1000
"""A container with more items is a table or a cache, and is not copied."""
_MOST_PARTS = 400
"""How many containers and objects are copied for one variable. The rest are shared."""
_PARTS_OF_A_BOARD = 25
_VARIABLES_PER_PART = 5
_DEEPEST = 8


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The arguments of a call, and the program's globals, at one moment.

    Values that were one object are one copy. The program's objects keep their classes. What cannot
    change or cannot be copied, such as a function or a window, is the original. A list or a dict
    that belongs to a class becomes an attribute of each copied object of that class.
    """

    arguments: dict[str, Any]
    """The value of each parameter in order, with `self` and with those left at their defaults."""
    variables: dict[str, dict[str, Any]]
    """The globals that hold data, by the name of their module and then by their own."""
    class_variables: dict[tuple[type, str], Any]
    """The numbers, texts and enum members that the program's classes hold, as `Bot.depth`."""
    originals: dict[int, Any]
    """The program's own object for the `id` of each copy."""

    def identity(self, value: object) -> int:
        """Return a number that is the same for all copies of one object, in any snapshot."""
        return id(self.originals.get(id(value), value))


class Camera:
    """Takes the snapshots of one program."""

    def __init__(self, modules: Sequence[ModuleType]) -> None:
        self._modules = {module.__name__: module for module in modules}
        self._classes = [
            value
            for module in modules
            for name, value in vars(module).items()
            if issubclass(type(value), type) and not issubclass(value, Enum)
            if (value.__module__, value.__qualname__) == (module.__name__, name)
        ]
        self._tables: dict[int, object] = {}
        """The containers that have proved too large to copy, by their `id`."""
        self._earlier: dict[int, object] = {}
        """The latest copy of each large global, which serves again if that has not changed."""
        self.parts_copied = 0
        """How many containers and objects all the snapshots so far have."""

    def snapshot(self, arguments: Mapping[str, Any]) -> Snapshot:
        """Copy some arguments, and the globals of the program's modules."""
        self._copies: dict[int, Any] = {}
        self._originals: dict[int, Any] = {}
        copies = self._copy_variables(arguments, _DEEPEST)
        variables = {name: self._copy_globals(each) for name, each in self._modules.items()}
        class_variables = {
            (kind, name): value
            for kind in self._classes
            for name, value in vars(kind).items()
            if type(value) in _PLAIN or issubclass(type(value), Enum)
        }
        return Snapshot(copies, variables, class_variables, self._originals)

    def _copy_globals(self, module: ModuleType) -> dict[str, Any]:
        copies = data_in(vars(module))
        self.parts_copied += len(vars(module)) // _VARIABLES_PER_PART
        for name, value in copies.items():
            if type(value) in _PLAIN or id(value) in self._tables:
                continue
            earlier = self._earlier.get(id(value))
            if earlier is not None and id(value) not in self._copies and _is_same(earlier, value):
                self._copies[id(value)] = earlier
                self._originals[id(earlier)] = value
                copies[name] = earlier
                continue
            before = self.parts_copied
            copies |= self._copy_variables({name: value}, _DEEPEST)
            if self.parts_copied - before > _PARTS_OF_A_BOARD and _is_plain(value):
                self._earlier[id(value)] = copies[name]
        return copies

    def _copy_variables(self, variables: Mapping[str, Any], depth: int) -> dict[str, Any]:
        """Copy some values, each with its own allowance of parts."""
        copies = {}
        for name, value in variables.items():
            if type(value) in _PLAIN or id(value) in self._tables:
                copies[name] = value
                continue
            self._parts_left = _MOST_PARTS
            copies[name] = self._copy(value, depth)
            if self._parts_left < 0 and type(value) in (list, tuple, dict):
                self._tables[id(value)] = value
        return copies

    def _copy(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind in _PLAIN or issubclass(kind, (Enum, *CODE_TYPES)):
            return value
        if id(value) in self._copies:
            return self._copies[id(value)]
        self._parts_left -= 1
        if depth == 0 or self._parts_left < 0:
            return value
        self.parts_copied += 1
        if issubclass(kind, tuple):
            if _PLAIN.issuperset(map(type, value)):
                return value
            return tuple.__new__(kind, [self._copy(each, depth - 1) for each in value])
        if kind is MethodType:
            return MethodType(value.__func__, self._copy(value.__self__, depth - 1))
        new = self._shell_of(value)
        if new is value:
            return value
        self._copies[id(value)], self._originals[id(new)] = new, value
        if issubclass(kind, list):
            items = list.copy(value)
            if not _PLAIN.issuperset(map(type, items)):
                items = [self._copy(each, depth - 1) for each in items]
            list.extend(new, items)
        elif issubclass(kind, dict):
            for key, each in dict.items(value):
                new[key] = self._copy(each, depth - 1)
        elif is_from_library(value, "numpy", "ndarray") and value.dtype == object:
            for index, each in enumerate(value.flat):
                new.flat[index] = self._copy(each, depth - 1)
        if kind.__module__ in self._modules or kind.__name__.endswith("Namespace"):
            self._copy_attributes(value, new, depth)
        return new

    def _copy_attributes(self, value: object, new: object, depth: int) -> None:
        attributes = attributes_of(value)
        for kind in type(value).__mro__:  # A board may belong to the class, and be shared.
            for name, each in vars(kind).items() if kind.__module__ in self._modules else ():
                is_data = type(each) in (list, dict) or is_from_library(each, "numpy", "ndarray")
                if is_data and not (name.isupper() or name.endswith("__")):
                    attributes.setdefault(name, each)
        if depth >= _DEEPEST - 1:  # A search tree must not crowd out the board beside it.
            attributes = self._copy_variables(attributes, depth - 1)
        else:
            attributes = {name: self._copy(each, depth - 1) for name, each in attributes.items()}
        for name, each in attributes.items():
            with suppress(AttributeError):  # The class has a property of that name.
                object.__setattr__(new, name, each)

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
            if is_from_library(value, "queue", "Queue"):
                queue = kind()
                queue.queue = copy.copy(value.queue)
                return queue
            if is_from_library(value, "chess", "Board"):
                return value.copy()
            if kind.__module__ in self._modules or kind.__name__.endswith("Namespace"):
                return object.__new__(kind)
        return value


def _is_plain(value: Any, depth: int = _DEEPEST) -> bool:
    """Tell whether a value is made only of numbers, text, lists, tuples and dicts."""
    if depth and type(value) in (list, tuple, dict):
        items = value.values() if type(value) is dict else value
        return all(_is_plain(each, depth - 1) for each in items)
    return type(value) in _PLAIN


def _is_same(earlier: object, value: object) -> bool:
    with suppress(Exception):  # An array may have been put in it since.
        return earlier == value
    return False
