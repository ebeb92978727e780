"""Saving the variables of a user's Python code, so that they can be put back as they were.

A checkpoint follows every reference from the user's modules, and keeps the contents of each list,
dict, object and array that it meets. Restoring it takes microseconds, where a copy of the whole
process takes milliseconds. It is made only if every object is of a kind listed here, so whatever
might hide some state, such as an open file, an iterator or a neural network, means no checkpoint.
"""

import array
import os
import random
import sys
import threading
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from functools import cache, partial
from itertools import chain
from operator import eq, is_
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, NamedTuple

from arena.core.agent import Context
from arena.core.ownership import is_installed, is_users
from arena.core.position import Position
from arena.plugins.seeding import set_state_of, state_of

MOST_VALUES = 50_000
"""Past this many, it is quicker to copy the process. An array counts one for each 64 bytes."""
IMMUTABLE = frozenset({type(None), bool, int, float, complex, str, bytes, range, type(...)})
_CONSTANT = IMMUTABLE | {Position}
_STATELESS_MODULES = frozenset(
    {"__future__", "_abc", "dataclasses", "decimal", "fractions", "logging", "pathlib", "re"}
    | {"typing", "operator"}
)
"""Their objects hold nothing that a move could depend on and a game could change."""
_STATELESS_TYPES = frozenset(
    {"code", "getset_descriptor", "member_descriptor", "method_descriptor", "wrapper_descriptor"}
    | {"_tuplegetter", "GenericAlias", "UnionType", "object", "slice", "ufunc"}
    | {"_ArrayFunctionDispatcher"}
)
_TRANSPARENT_BASES = frozenset(
    {object, dict, list, tuple, set, frozenset, deque, defaultdict, OrderedDict, Counter}
    | {SimpleNamespace, int, float, str}
)
_CACHED_FUNCTION = type(cache(len))
_UNSET = object()


class OpaqueError(Exception):
    """The code holds something whose state cannot be seen or is too large to save."""


class Owner(Enum):
    """Whose code a module is."""

    USER = auto()
    ARENA = auto()
    PYTHON = auto()
    """The standard library, and NumPy. Of their own accord they keep nothing that sways a move."""
    OTHER = auto()


def owner_of(namespace: dict[str, Any]) -> Owner:
    """`namespace` is a module's variables."""
    package = str(namespace.get("__name__")).partition(".")[0]
    file = str(namespace.get("__file__") or "<none>")
    if is_users(file):
        return Owner.OTHER if file.endswith((".so", ".pyd")) else Owner.USER
    if package == "arena":
        return Owner.ARENA
    if package in sys.stdlib_module_names or package == "numpy":
        return Owner.PYTHON
    is_library = is_installed(file) and not package.startswith("arena_plug_in_")
    return Owner.OTHER if is_library else Owner.USER


def users_modules(names: Iterable[str]) -> list[ModuleType]:
    """Those of these imported modules that are the user's own files."""
    modules = [sys.modules[name] for name in sorted(names)]
    with_files = [m for m in modules if issubclass(type(m), ModuleType) and "__file__" in vars(m)]
    return [each for each in with_files if owner_of(vars(each)) is Owner.USER]


class _Saved(NamedTuple):
    """The contents of one object, with the means to read and write them."""

    contents: Any
    read: Callable[[], Any]
    write: Callable[[Any], object] | None
    """None if a change to this object cannot be undone."""
    is_same: Callable[[Any, Any], bool]

    def has_changed(self) -> bool:
        return not self.is_same(self.read(), self.contents)


def _are_identical(these: list[Any], those: list[Any]) -> bool:
    return len(these) == len(those) and all(map(is_, these, those))


class Checkpoint:
    def __init__(self, roots: Iterable[object]) -> None:
        """Save all that can be reached from `roots`. Raises `OpaqueError`."""
        self._saved: list[_Saved] = []
        self._generators: list[tuple[Any, Any]] = []
        self._values = 0
        seen: dict[int, object] = {}
        waiting: list[Any] = list(roots)
        while waiting:
            value = waiting.pop()
            kind = type(value)
            if kind in _CONSTANT or (kind is tuple and _CONSTANT.issuperset(map(type, value))):
                continue
            if id(value) not in seen:
                seen[id(value)] = value
                waiting += self._visit(value)
        self._modules = set(sys.modules)
        self._surroundings = _surroundings()

    @property
    def generators(self) -> int:
        """How many random generators it has met."""
        return len(self._generators)

    def is_intact(self) -> bool:
        """Whether every variable is as it was saved. Drawing random numbers does not count."""
        return not any(each.has_changed() for each in self._saved)

    def restore(self) -> bool:
        """Put everything back. False if the code has done something that cannot be undone."""
        if _surroundings() != self._surroundings or self._has_imported_more():
            return False
        for each in self._saved:
            if each.has_changed():
                try:
                    if each.write:
                        each.write(each.contents)
                except (TypeError, ValueError, AttributeError):  # As for an array reshaped since.
                    return False
                if each.has_changed():  # A set may come back in another order.
                    return False
        for generator, state in self._generators:
            set_state_of(generator, state)
        return True

    def _has_imported_more(self) -> bool:
        """Whether a module that was not saved, and that may keep state, has been imported."""
        if len(sys.modules) == len(self._modules):
            return False
        new = [sys.modules[name] for name in sys.modules.keys() - self._modules]
        self._modules = set(sys.modules)
        # Compiled libraries put some modules of their own there, which have no file.
        files = [
            vars(each) for each in new if type(each) is ModuleType and "__file__" in vars(each)
        ]
        return any(owner_of(each) in (Owner.USER, Owner.OTHER) for each in files)

    def _save(self, read: Callable[[], list[Any]], write: Callable[[Any], object] | None) -> Any:
        """Keep the list of references that `read` gives, and return it."""
        contents = read()
        self._count(len(contents))
        self._saved.append(_Saved(contents, read, write, _are_identical))
        return contents

    def _count(self, values: int) -> None:
        self._values += 1 + values
        if self._values > MOST_VALUES:
            raise OpaqueError

    def _visit(self, value: Any) -> Iterable[object]:
        """Save what can change in `value`, and return the objects that it refers to."""
        kind = type(value)
        if issubclass(kind, ModuleType):
            return self._visit_module(value)
        if issubclass(kind, type):
            return self._visit_class(value)
        if kind is FunctionType:
            return self._visit_function(value)
        if kind is CellType:
            return self._save_attributes(value, ["cell_contents"])  # type: ignore[no-any-return]
        if kind in (MethodType, staticmethod, classmethod):
            return [value.__func__, getattr(value, "__self__", None)]
        if kind is BuiltinFunctionType:
            return [value.__self__]
        if kind is partial:
            return [value.func, value.args, value.keywords]
        if kind is property:
            return [value.fget, value.fset]
        if kind is _CACHED_FUNCTION:  # Its entries are looked after in `caches`.
            return [value.__wrapped__]
        if kind is MappingProxyType:
            return [*value.values()]
        if kind in (bytearray, array.array) or kind.__module__.partition(".")[0] == "numpy":
            return self._visit_numbers(value)
        if kind is random.Random:
            self._generators.append((value, state_of(value)))
            return []
        return self._visit_instance(value)

    def _visit_module(self, module: ModuleType) -> Iterable[object]:
        namespace = object.__getattribute__(module, "__dict__")
        owner = owner_of(namespace)
        if owner is Owner.OTHER:
            raise OpaqueError
        if owner is Owner.USER:
            namespace.setdefault("__warningregistry__", {})  # Python adds it at the first warning.
            self._save_dict(namespace)
            return [value for name, value in namespace.items() if not _is_bookkeeping(name)]
        if owner is Owner.PYTHON:  # Code can hang a variable of its own on a library's module.
            self._save(lambda: [*namespace.values()], None)
        return []

    def _visit_class(self, cls: type) -> Iterable[object]:
        owner = _owner_of_class(cls)
        if owner is Owner.OTHER:
            raise OpaqueError
        if owner is not Owner.USER:
            return []

        def write(contents: list[Any]) -> None:
            saved = _as_dict(contents)
            for name in vars(cls).keys() - saved.keys():
                type.__delattr__(cls, name)
            for name, value in saved.items():
                if vars(cls).get(name, _UNSET) is not value:
                    type.__setattr__(cls, name, value)

        self._save(lambda: _flat(vars(cls)), write)
        members = [v for name, v in vars(cls).items() if callable(v) or not _is_bookkeeping(name)]
        return [*cls.__bases__, *members]

    def _visit_function(self, function: FunctionType) -> Iterable[object]:
        namespace = function.__globals__
        owner = owner_of(namespace)
        if owner is Owner.OTHER:
            raise OpaqueError
        if owner is Owner.ARENA:
            return []
        if owner is Owner.PYTHON:  # It may wrap a function of the user's.
            return [getattr(function, "__wrapped__", None)]
        # Only the globals that it names: the rest may be a whole notebook's.
        names = sorted(set(_names_in(function.__code__)))

        def write(values: list[Any]) -> None:
            for name, value in zip(names, values, strict=True):
                if value is _UNSET:
                    namespace.pop(name, None)
                else:
                    namespace[name] = value

        named = self._save(lambda: [namespace.get(name, _UNSET) for name in names], write)
        defaults = function.__defaults__, function.__kwdefaults__
        imported = [sys.modules.get(name) for name in names if name in sys.stdlib_module_names]
        return [*named, *imported, *defaults, *(function.__closure__ or ()), vars(function)]

    def _visit_numbers(self, value: Any) -> Iterable[object]:
        """An array or a random generator, or one of NumPy's own constants."""
        kind = type(value)
        bases = {each.__name__ for each in kind.__mro__}
        if bases & {"generic", "dtype"} or kind.__name__ in _STATELESS_TYPES:
            return []
        if "Generator" in bases:
            return [value.bit_generator]
        if "BitGenerator" in bases:
            self._save(lambda: [getattr(value.seed_seq, "n_children_spawned", None)], None)
            self._generators.append((value, state_of(value)))
            return []
        try:
            view = memoryview(value)
        except (TypeError, ValueError):
            raise OpaqueError from None
        with view:
            if "O" in view.format:  # It holds references, not numbers.
                raise OpaqueError
            self._count(view.nbytes // 64)
        saved = value.copy() if "ndarray" in bases else value[:]

        def read() -> tuple[object, bytes]:
            return getattr(value, "shape", None), memoryview(value).tobytes()

        def write(_: object) -> None:
            value[... if "ndarray" in bases else slice(None)] = saved

        self._saved.append(_Saved(read(), read, write, eq))
        return []

    def _visit_instance(self, value: Any) -> Iterable[object]:
        kind = type(value)
        owner = _owner_of_class(kind)
        if owner is Owner.ARENA and kind is not Context:
            return []
        if owner is Owner.PYTHON and (
            kind.__module__.partition(".")[0] in _STATELESS_MODULES
            or kind.__name__ in _STATELESS_TYPES
        ):
            return []
        if not all(map(_is_transparent, kind.__mro__)):
            raise OpaqueError
        slots = [
            name
            for base in kind.__mro__
            if base not in _TRANSPARENT_BASES
            for name, member in vars(base).items()
            if isinstance(member, MemberDescriptorType)
        ]
        in_slots = self._save_attributes(value, slots) if slots else []
        attributes = object.__getattribute__(value, "__dict__") if kind.__dictoffset__ else None
        return [kind, attributes, *in_slots, *self._save_items(value)]

    def _save_items(self, value: Any) -> Any:
        if isinstance(value, dict):
            return [
                *self._save_dict(value),
                value.default_factory if isinstance(value, defaultdict) else None,
            ]
        if isinstance(value, list | deque | set):
            base: Any = next(each for each in (list, deque, set) if isinstance(value, each))

            def write(items: list[Any]) -> None:
                base.clear(value)
                getattr(base, "update" if base is set else "extend")(value, items)

            return self._save(lambda: [*value], write)
        if isinstance(value, tuple | frozenset):
            self._count(len(value))
            return value
        return []

    def _save_dict(self, mapping: dict[Any, Any]) -> Any:
        def write(contents: list[Any]) -> None:
            mapping.clear()
            for key, value in _as_dict(contents).items():
                mapping[key] = value

        return self._save(lambda: _flat(mapping), write)

    def _save_attributes(self, value: Any, names: list[str]) -> Any:
        def read(name: str) -> Any:
            try:
                return object.__getattribute__(value, name)
            except (AttributeError, ValueError):  # An empty slot, or an empty cell.
                return _UNSET

        def write(contents: list[Any]) -> None:
            for name, each in zip(names, contents, strict=True):
                if each is not _UNSET:
                    object.__setattr__(value, name, each)
                elif read(name) is not _UNSET:
                    object.__delattr__(value, name)

        return self._save(lambda: [*map(read, names)], write)


def _surroundings() -> tuple[object, ...]:
    """What code can change about its process, other than its own variables."""
    return os.getcwd(), threading.active_count(), dict(vars(os.environ)["_data"])


def _owner_of_class(cls: type) -> Owner:
    """A class that came by pickle, or from a file that is loaded apart, has no module here."""
    module = sys.modules.get(str(cls.__module__))
    return owner_of(vars(module)) if isinstance(module, ModuleType) else Owner.USER


def _is_transparent(base: type) -> bool:
    """Whether this class keeps an instance's state only in attributes and items."""
    return (
        base in _TRANSPARENT_BASES
        or base is Context
        or base.__module__ in ("abc", "collections.abc", "enum", "typing")
        or _owner_of_class(base) is Owner.USER
    )


def _is_bookkeeping(name: object) -> bool:
    return isinstance(name, str) and name.startswith("__") and name.endswith("__")


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _flat(mapping: Any) -> list[Any]:
    """Each key, followed by its value."""
    return [*chain.from_iterable(mapping.items())]


def _as_dict(flat: list[Any]) -> dict[Any, Any]:
    return dict(zip(flat[::2], flat[1::2], strict=True))
