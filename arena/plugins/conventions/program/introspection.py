"""Looking into a program's values without running any of its code.

Even `getattr` or `isinstance` may run a property of the program's, which could do anything. So
these functions go by a value's type, and read its attributes from where Python stores them.
"""

import re
import sys
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

from arena.core.user_code import is_user_file

MISSING: Any = object()
"""Stands for the value of an attribute or a global variable that does not exist."""
_MOST_ITEMS = 1000
_LONGEST_RECORD = 8
_LEVELS = 3
"""Through how many objects a board is looked for, as in `self.game.board.cells`."""
CODE_TYPES = type, FunctionType, BuiltinFunctionType, ModuleType


def is_object(value: Any) -> bool:
    """Tell whether a value is an object of one of the program's classes, and no enum member."""
    kind = type(value)
    if kind.__module__ == "builtins" or issubclass(kind, Enum | type):
        return False
    return kind.__name__.endswith("Namespace") or _is_users(kind)


def _is_users(kind: type) -> bool:
    if kind.__module__ not in sys.modules:  # A library's class is always found under its name.
        return True
    file = getattr(sys.modules[kind.__module__], "__file__", None)
    return isinstance(file, str) and is_user_file(file)


def is_frozen(value: Any) -> bool:
    """Tell whether an object is a named tuple or a frozen dataclass, whose fields cannot be set."""
    settings = getattr(type(value), "__dataclass_params__", None)
    return issubclass(type(value), tuple) or bool(settings and settings.frozen)


def is_from_library(value: object, library: str, name: str) -> bool:
    """Tell whether a value is of a library's class, without importing the library."""
    kind = getattr(sys.modules.get(library), name, None)
    return isinstance(kind, type) and issubclass(type(value), kind)


def is_array(value: object) -> bool:
    """Tell whether a value is a NumPy array, without importing NumPy."""
    return type(value).__name__ == "ndarray"


def is_from_numpy(value: Any) -> bool:
    """Tell whether a value is one of NumPy's arrays or numbers, which `tolist` makes plain."""
    return type(value).__module__ == "numpy" and hasattr(value, "tolist")


def data_in(variables: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of some variables that hold data, and not a function, a class or a module."""
    return {
        name: value
        for name, value in variables.items()
        if name[:2] != "__" and not issubclass(type(value), CODE_TYPES)
    }


def definitions_in(modules: Sequence[ModuleType]) -> list[Any]:
    """List the functions and classes that a program's modules define."""
    return [
        value
        for module in modules
        for value in vars(module).values()
        if issubclass(type(value), FunctionType | type) and value.__module__ == module.__name__
    ]


def classes_in(modules: Sequence[ModuleType]) -> list[type]:
    """List the classes that a program's modules define."""
    return [each for each in definitions_in(modules) if issubclass(type(each), type)]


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


def fields_of(value: Any) -> dict[str, Any]:
    """Return an object's attributes, with the fields of a named tuple and its class's tables."""
    tables = {
        name: each
        for kind in type(value).__mro__[-2::-1]
        for name, each in vars(kind).items()
        if type(each) in (list, dict) or is_array(each)
        if not (name.isupper() or name.startswith("_field") or name.endswith("__"))
    }
    names = getattr(type(value), "_fields", ()) if issubclass(type(value), tuple) else ()
    return tables | dict(zip(names, value, strict=False) if names else ()) | attributes_of(value)


def field_at(value: Any, path: str) -> Any:
    """Return the attribute at a path such as `board.cells`, or `MISSING`. No property is run."""
    for name in filter(None, path.split(".")):
        value = fields_of(value).get(name, MISSING) if is_object(value) else MISSING
    return value


def parts_of(value: Any) -> list[Any]:
    """List what a container or an object holds directly."""
    kind = type(value)
    if kind is MethodType:
        return [value.__self__]
    if is_object(value):
        return [*fields_of(value).values()]
    if is_from_library(value, "queue", "Queue"):
        return [*value.queue]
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


def with_paths(value: Any, path: str, levels: int = _LEVELS) -> Iterator[tuple[str, Any]]:
    """Yield a value, and then those up to `levels` steps within it, each after its path.

    A step leads into an object, or into a short tuple or dict such as `(board, player)`.
    """
    yield path, value
    kind = type(value)
    parts: Mapping[Any, Any] = fields_of(value) if levels and is_object(value) else {}
    if levels and kind in (tuple, dict) and len(value) <= _LONGEST_RECORD:
        parts = value if kind is dict else dict(enumerate(value))
    for name, part in parts.items():
        if type(name) in (int, str):
            yield from with_paths(part, f"{path}.{name}", levels - 1)


def leaves_of(table: Any) -> list[Any]:
    """List the numbers, texts and other plain values in a table of any shape, or in an array."""
    values = within([table.tolist() if is_from_numpy(table) else table])
    return [each for each in values if not parts_of(each)]


def held_twice(values: list[Any]) -> set[int]:
    """Return the `id` of each object that some values hold in more than one place."""
    counts = Counter(id(each) for each in within(values) if is_object(each))
    return {each for each, count in counts.items() if count > 1}


def as_written(path: str) -> str:
    """Return the last name of a path as its class writes it: `__cells` for `a._Board__cells`."""
    return re.sub(r"^_[A-Za-z]\w*?(?=__)", "", path.rpartition(".")[2])


def method_path(kind: type, method: str, path: str = "") -> str:
    """Return the path by which a method is called from outside its class."""
    if not hasattr(kind, method):  # Python renames a private method, as in `_Board__clear`.
        method = next((each for each in dir(kind) if each.endswith(method)), method)
    return f"{path}.{method}".lstrip(".")
