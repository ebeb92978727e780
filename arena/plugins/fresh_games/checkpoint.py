"""Saving the variables of a user's Python code, so that they can be put back as they were.

The saved copy is called a checkpoint. It follows every reference from the user's modules, and keeps
the contents of each list, dict, object and array that it meets. Restoring it takes microseconds,
where a copy of the whole process takes milliseconds. A checkpoint can be made only if every object
is of a kind that this module knows. It cannot be made if an object might hide some state, as an
open file, an iterator or a neural network does.
"""

import array
import os
import random
import sys
import threading
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import chain
from operator import eq, is_
from types import (
    BuiltinFunctionType,
    CellType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, NamedTuple

from arena.core.agent import Context
from arena.core.position import Position
from arena.core.reachable import closure_of, global_names, imported_packages
from arena.core.user_code import Origin, origin_of_module
from arena.plugins.fresh_games.seeding import set_state_of, state_of
from arena.plugins.scripts.stand_ins import Model, StandIn
from arena.processes.clocks import OWN_THREAD

MOST_VALUES = 50_000
"""The most values to save from an agent's variables. With more, copying its process is quicker."""
BYTES_PER_VALUE = 64
"""How many bytes of an array count as one value, towards the limit on how much may be saved."""
IMMUTABLE_TYPES = frozenset({type(None), bool, int, float, complex, str, bytes, range, type(...)})
_CONSTANT_TYPES = IMMUTABLE_TYPES | {Position}
_STATELESS_MODULES = frozenset(
    {"__future__", "_abc", "dataclasses", "decimal", "fractions", "logging", "pathlib", "re"}
    | {"typing", "operator"}
)
"""The standard modules whose objects need not be saved with an agent's variables.

Nothing in those objects can both change during a game and affect a move.
"""
_STATELESS_TYPES = frozenset(
    {"code", "getset_descriptor", "member_descriptor", "method_descriptor", "wrapper_descriptor"}
    | {"_tuplegetter", "GenericAlias", "UnionType", "object", "slice", "ufunc"}
    | {"_ArrayFunctionDispatcher"}
)
_TRANSPARENT_BASES = frozenset(
    {object, dict, list, tuple, set, frozenset, deque, defaultdict, OrderedDict, Counter}
    | {SimpleNamespace, int, float, str}
)
"""The built-in classes whose objects keep all their state in attributes and items."""
_CACHED_FUNCTION = type(cache(len))
_UNSET = object()
"""Saved in place of a variable or an attribute that does not exist."""


class OpaqueError(Exception):
    """The user's variables cannot be saved, as they hold hidden state or are too large."""


def _origin(variables: dict[str, Any]) -> Origin:
    """Return who owns the module with these globals: the user, Arena or a library.

    That decides how its variables are saved. NumPy counts as part of the standard library, since
    neither keeps, of its own accord, anything that could affect a move. Code with no file, such as
    an unpickled function, counts as the user's.
    """
    origin = origin_of_module(variables)
    if origin is not Origin.USER and str(variables.get("__name__")).partition(".")[0] == "numpy":
        return Origin.STANDARD_LIBRARY
    return Origin.USER if origin is Origin.NO_FILE else origin


def is_saved_module(variables: dict[str, Any]) -> bool:
    """Return whether the module with these globals is the user's, and so is reset for each game."""
    return _origin(variables) is Origin.USER


def user_modules(names: Iterable[str]) -> list[ModuleType]:
    """Return the modules, among the imported ones with these names, that are the user's files."""
    modules = [sys.modules[name] for name in sorted(names)]
    with_files = [m for m in modules if issubclass(type(m), ModuleType) and "__file__" in vars(m)]
    return [module for module in with_files if is_saved_module(vars(module))]


class _SavedObject(NamedTuple):
    """The contents of one object, with the means to read and write them."""

    contents: Any
    read: Callable[[], Any]
    write: Callable[[Any], object] | None
    """The function that puts the saved contents back, or None if a change cannot be undone."""
    is_same: Callable[[Any, Any], bool]

    def has_changed(self) -> bool:
        return not self.is_same(self.read(), self.contents)


def _are_identical(these: list[Any], those: list[Any]) -> bool:
    return len(these) == len(those) and all(map(is_, these, those))


class Checkpoint:
    """A saved copy of some objects and of all that they refer to, which can be restored later."""

    def __init__(self, roots: Iterable[object]) -> None:
        """Save the objects in `roots`, and all that they refer to, directly or not.

        Raise `OpaqueError` if one of them hides its state, or if there is too much to save.
        """
        self._saved: list[_SavedObject] = []
        self._generators: list[tuple[Any, Any]] = []
        self._values = 0
        seen: dict[int, object] = {}
        waiting: list[Any] = list(roots)
        while waiting:
            value = waiting.pop()
            kind = type(value)
            if kind in _CONSTANT_TYPES:
                continue
            if kind is tuple and _CONSTANT_TYPES.issuperset(map(type, value)):
                continue
            if id(value) not in seen:
                seen[id(value)] = value
                waiting += self._visit(value)
        self._modules = set(sys.modules)
        self._surroundings = _surroundings()

    @property
    def generators(self) -> int:
        """The number of random generators among the objects that were saved."""
        return len(self._generators)

    def is_intact(self) -> bool:
        """Return whether every variable is as it was saved. Random generators are not compared."""
        return not any(each.has_changed() for each in self._saved)

    def restore(self) -> bool:
        """Put every saved object back as it was. Return False if some change cannot be undone."""
        if _surroundings() != self._surroundings or self._has_imported_more():
            return False
        return self.restore_objects()

    def restore_objects(self) -> bool:
        """Act as `restore`, even if the process has changed in other ways, as by an import."""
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
        """Return whether a module that may keep state was imported since this copy was made."""
        if len(sys.modules) == len(self._modules):
            return False
        new = [sys.modules[name] for name in sys.modules.keys() - self._modules]
        self._modules = set(sys.modules)
        # Compiled libraries put some modules of their own there, which have no file.
        files = [
            vars(each) for each in new if type(each) is ModuleType and "__file__" in vars(each)
        ]
        return any(_origin(each) in (Origin.USER, Origin.INSTALLED_LIBRARY) for each in files)

    def _save(self, read: Callable[[], list[Any]], write: Callable[[Any], object] | None) -> Any:
        """Save the contents of one object, as a list of references, and return that list.

        `read` is a function that lists the contents. `write` is one that puts them back, or None if
        that cannot be done.
        """
        contents = read()
        self._count(len(contents))
        self._saved.append(_SavedObject(contents, read, write, _are_identical))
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
        origin = _origin(namespace)
        if origin is Origin.INSTALLED_LIBRARY:
            raise OpaqueError
        if origin is Origin.USER:
            namespace.setdefault("__warningregistry__", {})  # Python adds it at the first warning.
            self._save_dict(namespace)
            return [value for name, value in namespace.items() if not _is_bookkeeping(name)]
        if (
            origin is Origin.STANDARD_LIBRARY
        ):  # Code can hang a variable of its own on a library's module.
            self._save(lambda: [*namespace.values()], None)
        return []

    def _visit_class(self, cls: type) -> Iterable[object]:
        origin = _origin_of_class(cls)
        if origin is Origin.INSTALLED_LIBRARY:
            raise OpaqueError
        if origin is not Origin.USER:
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
        origin = _origin(namespace)
        if origin is Origin.INSTALLED_LIBRARY:
            raise OpaqueError
        if origin is Origin.ARENA:
            return []
        if origin is Origin.STANDARD_LIBRARY:  # It may wrap a function of the user's.
            return [getattr(function, "__wrapped__", None)]
        # Only the globals that it names are saved, since the rest may be a whole notebook's.
        used, packages = global_names(function.__code__), imported_packages(function.__code__)
        names = sorted(used.read | used.assigned | packages)

        def write(values: list[Any]) -> None:
            for name, value in zip(names, values, strict=True):
                if value is _UNSET:
                    namespace.pop(name, None)
                else:
                    namespace[name] = value

        named = self._save(lambda: [namespace.get(name, _UNSET) for name in names], write)
        defaults = function.__defaults__, function.__kwdefaults__
        imported = [sys.modules.get(name) for name in packages & sys.stdlib_module_names]
        return [*named, *imported, *defaults, *closure_of(function).values(), vars(function)]

    def _visit_numbers(self, value: Any) -> Iterable[object]:
        """Save an array of numbers, or any other object of NumPy's, such as a random generator."""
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
            self._count(view.nbytes // BYTES_PER_VALUE)
        saved = value.copy() if "ndarray" in bases else value[:]

        def read() -> tuple[object, bytes]:
            return getattr(value, "shape", None), memoryview(value).tobytes()

        def write(_: object) -> None:
            value[... if "ndarray" in bases else slice(None)] = saved

        self._saved.append(_SavedObject(read(), read, write, eq))
        return []

    def _visit_instance(self, value: Any) -> Iterable[object]:
        """Save an ordinary object: its slots, its attributes and, for a container, its items."""
        kind = type(value)
        origin = _origin_of_class(kind)
        if kind is StandIn:
            return [value._model_]
        if issubclass(kind, Model) and origin is Origin.ARENA:
            return [vars(value)]
        if origin is Origin.ARENA and kind is not Context:
            return []
        if origin is Origin.STANDARD_LIBRARY and (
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
    """Return what code can change about its process: its folder, threads and environment."""
    threads = sum(each.name != OWN_THREAD for each in threading.enumerate())
    return os.getcwd(), threads, dict(vars(os.environ)["_data"])


def _origin_of_class(cls: type) -> Origin:
    """Return who owns a class: the user, Arena or a library.

    A class whose module has not been imported came in a user's pickle, so it is the user's.
    """
    module = sys.modules.get(str(cls.__module__))
    return _origin(vars(module)) if isinstance(module, ModuleType) else Origin.USER


def _is_transparent(base: type) -> bool:
    """Return whether a class keeps all the state of its objects in attributes and items."""
    return (
        base in _TRANSPARENT_BASES
        or base is Context
        or base.__module__ in ("abc", "collections.abc", "enum", "typing")
        or _origin_of_class(base) is Origin.USER
    )


def _is_bookkeeping(name: object) -> bool:
    """Return whether a name is one of Python's own, such as `__doc__`."""
    return isinstance(name, str) and name.startswith("__") and name.endswith("__")


def _flat(mapping: Any) -> list[Any]:
    """Return a mapping as one list, in which each key is followed by its value."""
    return [*chain.from_iterable(mapping.items())]


def _as_dict(flat: list[Any]) -> dict[Any, Any]:
    """Return the dict that a list of alternating keys and values stands for."""
    return dict(zip(flat[::2], flat[1::2], strict=True))
