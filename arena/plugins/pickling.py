"""Packing a function or class that a user gives as an object, so that another process can run it.

The user's own code is pickled by value: the pickle holds the code itself, whichever module it is
in, since the other process may be on a machine that lacks the file. A library's code is pickled by
name, for the other process to import. The function also gets an id, which is a hash of all the code
and data that go by value.
"""

import contextlib
import functools
import io
import linecache
import marshal
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from arena.core.errors import InputError, printable
from arena.core.reachable import Fingerprint, imported_packages
from arena.core.source import File, PickledSource
from arena.core.user_code import Origin, origin_of_module
from arena.plugins.calling import name_of
from arena.plugins.imports import files_of_modules

_GLOBAL_GENERATORS = {"random": "_inst", "numpy.random.mtrand": "_rand"}
"""For each module that has a global random generator, the name of the variable that holds it."""
_CACHED_FUNCTION = type(functools.cache(len))


def source_of_function(target: Callable[..., Any]) -> PickledSource:
    """Return a user's function or class packed for another process, with a hash that identifies it.

    Raise `InputError` if it cannot be pickled.
    """
    name, folder = name_of(target), Path.cwd()
    pickler, fingerprint = _Pickler(), _FunctionId()
    try:
        function_id, pickled = fingerprint.of(target).hex(), pickler.pack(target)
    except Exception as error:
        culprit = f'"{printable(fingerprint.path[-1], 60)}"' if fingerprint.path else "something"
        raise InputError(
            f"{name} cannot be sent to a process of its own, because it uses {culprit} that cannot "
            f"be pickled ({printable(str(error), 200)}). Make that inside the function, or put "
            "the code in a file."
        ) from None
    imports = tuple(map(File.at, sorted(files_of_modules(folder, fingerprint.imported))))
    return PickledSource(name, function_id, imports, folder, pickled, pickler.texts)


def _goes_by_name(module: ModuleType | None) -> bool:
    """Return whether only a module's name is pickled, and not its code, as it is not the user's."""
    return module is not None and origin_of_module(vars(module)) is not Origin.USER


class _FunctionId(Fingerprint):
    """Computes a hash that identifies a function, from everything that is pickled with it.

    The user's own code and data are hashed in full. Of a library's code, only the name is hashed.
    """

    def __init__(self) -> None:
        super().__init__()
        self._pickler = _Pickler()
        self.imported: set[str] = set()
        """The packages named by `import` statements inside the functions hashed so far."""

    def parts_of(self, value: Any) -> Iterator[Any]:
        kind = type(value)
        if kind is list:
            yield from value
        elif kind is dict:
            yield from value.items()
        elif isinstance(value, ModuleType):
            yield value.__name__
            yield from self.variables({} if _goes_by_name(value) else vars(value))
        elif isinstance(value, FunctionType | type) and _is_defined_by_a_library(value):
            yield value.__module__, value.__qualname__
        elif isinstance(value, FunctionType):
            self.imported |= imported_packages(value.__code__)
            yield from super().parts_of(value)
        elif kind is tuple or isinstance(value, set | frozenset | CodeType):
            yield from super().parts_of(value)
        elif isinstance(value, type):
            yield value.__name__, kind, value.__bases__
            yield from self.variables(vars(value))
        elif hasattr(kind, "get_call_template"):  # A Numba function, whose pickle has a random id.
            yield value.py_func
            yield from self.variables(value.targetoptions)
        elif hasattr(kind, "to_dense") and hasattr(kind, "data_ptr"):
            dense = value.to_dense()  # A PyTorch tensor, whose pickle holds its address.
            yield str(value.dtype), tuple(value.shape), marshal.dumps(dense.tolist(), 2)
        else:
            yield from self._parts_of_pickle(value)

    def _parts_of_pickle(self, value: Any) -> Iterator[Any]:
        """Yield the parts from which `pickle` would rebuild an object, for hashing."""
        reduced = self._pickler.reducer_override(value)
        if reduced is NotImplemented:
            reducer = self._pickler.dispatch_table.get(type(value))
            reduced = reducer(value) if reducer else value.__reduce_ex__(4)
        if isinstance(reduced, str):  # The object is a global, and goes by this name.
            yield getattr(value, "__module__", None), reduced
        else:
            yield from (tuple(each) if isinstance(each, Iterator) else each for each in reduced)


def _is_defined_by_a_library(value: FunctionType | type) -> bool:
    """Return whether a function or class can be imported from a library by its name.

    That is not so for one that a library has made for the user, such as a dataclass's `__init__`.
    """
    found: Any = sys.modules.get(value.__module__)
    if not _goes_by_name(found):
        return False
    for name in value.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is value or value.__module__ == "builtins"


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles the user's code itself, not just its name, and collects its text for tracebacks."""

    def __init__(self) -> None:
        self._stream = io.BytesIO()
        super().__init__(self._stream)
        self.texts: dict[str, str] = {}
        """The source text of each pickled file or notebook cell, by its name in tracebacks."""
        self._cell_names: dict[str, str] = {}

    def pack(self, target: object) -> bytes:
        """Return the pickle of `target`."""
        with _pickling_user_modules_by_value():
            self.dump(target)
        return self._stream.getvalue()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            # Unlike cloudpickle, this keeps the name of the file, which a traceback needs.
            return marshal.loads, (marshal.dumps(self._keep_text_of(value)),)
        if isinstance(value, _CACHED_FUNCTION):
            return _cached, (value.__wrapped__, value.cache_parameters())
        for module, name in _GLOBAL_GENERATORS.items():
            # After `from random import choice`, a copy would escape the seed of each game.
            if module in sys.modules and value is getattr(sys.modules[module], name):
                return getattr, (sys.modules[module], name)
        reduced = super().reducer_override(value)
        if isinstance(reduced, tuple) and reduced[0].__name__.startswith("_make_skeleton_"):
            # Without its tracking id, a class is made anew at each load, and never overwritten.
            make_class, (*arguments, _tracking_id, extra), *rest = reduced
            return make_class, (*arguments, None, extra), *rest
        return reduced

    def _keep_text_of(self, code: CodeType) -> CodeType:
        """Keep a code object's source text for tracebacks, and return the code object to pickle.

        Jupyter names each cell by a number that its user never sees. So in the code that is
        returned, a cell is named instead after a function in it.
        """
        name, lines = code.co_filename, linecache.getlines(code.co_filename)
        if lines and not os.path.exists(name):
            cell_name = f"{len(self._cell_names)}/cell of {code.co_qualname}"
            name = self._cell_names.setdefault(name, cell_name)
        if name not in self.texts:
            self.texts[name] = "".join(lines)
        constants = tuple(
            self._keep_text_of(each) if isinstance(each, CodeType) else each
            for each in code.co_consts
        )
        return code.replace(co_filename=name, co_consts=constants)


def _cached(function: Any, settings: dict[str, Any]) -> Any:
    """Return an unpickled function wrapped in a new, empty `lru_cache`, as it had before pickling.

    Do not rename or move `_cached`. Its name and module go into the hash that identifies each
    user's function with a cache, so the stored games of those agents would be played again.
    """
    return functools.lru_cache(**settings)(function)


@contextlib.contextmanager
def _pickling_user_modules_by_value() -> Iterator[None]:
    """Within a `with` block, make cloudpickle pack the user's modules whole, and not by name."""
    registered = cloudpickle.list_registry_pickle_by_value()
    with contextlib.ExitStack() as stack:
        for name, module in [*sys.modules.items()]:
            is_ordinary_module = type(module) is ModuleType and module.__name__ == name
            if is_ordinary_module and name not in registered and not _goes_by_name(module):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield
