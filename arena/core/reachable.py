"""Following a function to everything that it can reach: its globals, its closure, and theirs.

Three things rest on this: the id of a function that a user gives as an object, the key under which
machine code is cached, and the checkpoint that resets an agent's variables between games.
"""

import dis
import hashlib
import inspect
from collections import ChainMap
from collections.abc import Iterator, Mapping
from functools import lru_cache
from types import CellType, CodeType, FunctionType
from typing import Any, NamedTuple

_PLAIN_TYPES = (type(None), bool, int, float, complex, str, bytes, type(...))
_CALLING_FLAGS = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS | inspect.CO_GENERATOR
_BOOKKEEPING = {
    *("__builtins__", "__cached__", "__dict__", "__doc__", "__file__", "__firstlineno__"),
    *("__loader__", "__module__", "__path__", "__slotnames__", "__spec__", "__warningregistry__"),
    *("__weakref__", "_abc_impl", "__annotate_func__", "__annotations_cache__"),
}
"""Variables that Python keeps for itself in modules and classes. They decide no move."""


class GlobalNames(NamedTuple):
    """The names by which a function's code reaches outside the function."""

    read: frozenset[str]
    assigned: frozenset[str]
    """The global variables that it sets or deletes."""
    imported: frozenset[str]
    """The top-level packages that it imports as it runs."""


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """Yield `code`, and the code of every function, lambda and comprehension inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


@lru_cache(4096)
def global_names(code: CodeType) -> GlobalNames:
    """Return the global names that are used by `code`, or by any code inside it."""
    read, assigned, imported = set(), set(), set()
    for part in nested_code(code):
        for instruction in dis.get_instructions(part):
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                read.add(instruction.argval)
            elif instruction.opname in ("STORE_GLOBAL", "DELETE_GLOBAL"):
                assigned.add(instruction.argval)
            elif instruction.opname == "IMPORT_NAME":
                imported.add(instruction.argval.partition(".")[0])
    return GlobalNames(frozenset(read), frozenset(assigned), frozenset(imported))


def globals_of(function: FunctionType) -> dict[str, Any]:
    """Return the global variables that a function reads, by name. Built-in names are left out."""
    variables = function.__globals__
    names = sorted(global_names(function.__code__).read)
    return {name: variables[name] for name in names if name in variables}


def closure_of(function: FunctionType) -> dict[str, CellType]:
    """Return the cells that hold the variables of the functions around a function, by name."""
    return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))


class Fingerprint:
    """Hashes a value together with everything that it can reach.

    The hash is the same in every process. It does not depend on line numbers, file names, memory
    addresses or the order of sets, as a hash of a pickle would.

    This class follows tuples, sets, code and functions. A subclass overrides `parts_of` to say
    what counts in other kinds of value. Stored ids are made of these hashes, so any change to what
    is hashed here makes users' games be played again.
    """

    def __init__(self) -> None:
        self.imported: set[str] = set()
        """The packages that the functions met so far import as they run."""
        self.path: list[str] = []
        """The names of the variables that lead to the value which is being hashed."""
        self._seen: ChainMap[int, tuple[int, object]] = ChainMap()
        """By address, each object that has been met and its number in the order of meeting.
        Holding the object keeps its address from being used for another."""
        self._count = 0

    def of(self, value: Any) -> bytes:
        """Return the SHA-256 of `value` and all that it can reach."""
        kind = type(value)
        if kind in _PLAIN_TYPES:
            text = value if kind is bytes else ascii(hex(value) if kind is int else value).encode()
            return hashlib.sha256(kind.__name__.encode() + b":" + text).digest()
        # Whether equal constants are one object is up to the compiler, so it must not count.
        if kind not in (tuple, frozenset, CodeType):
            if id(value) in self._seen:
                number, _ = self._seen[id(value)]
                return self.of(("again", number))
            self._count += 1
            self._seen[id(value)] = self._count, value
        total = hashlib.sha256(kind.__name__.encode())
        for part in self.parts_of(value):
            total.update(self.of(part))
        return total.digest()

    def parts_of(self, value: Any) -> Iterator[Any]:
        """Yield the values that `value` is made of, in a fixed order. Each is hashed in turn."""
        if isinstance(value, tuple):
            yield from value
        elif isinstance(value, set | frozenset):
            yield from (type(value), getattr(value, "__dict__", None))
            yield from sorted(map(self._of_set_member, value))
        elif isinstance(value, CodeType):
            yield value.co_code, value.co_exceptiontable, value.co_flags & _CALLING_FLAGS
            yield value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount
            yield value.co_consts, value.co_names, value.co_varnames, value.co_freevars
        elif isinstance(value, FunctionType):
            self.imported |= global_names(value.__code__).imported
            yield value.__code__, value.__defaults__, value.__kwdefaults__, vars(value)
            yield from self.variables(globals_of(value) | closure_of(value))

    def variables(self, variables: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        """Yield the name and value of each variable that counts, in alphabetical order."""
        for name in sorted(variables.keys() - _BOOKKEEPING):
            self.path.append(name)
            yield name, variables[name]
            self.path.pop()

    def _of_set_member(self, member: object) -> bytes:
        """Hash a member of a set as if it came first, so that the set's order does not count."""
        seen, count = self._seen, self._count
        self._seen = seen.new_child()
        member_hash = self.of(member)
        self._seen, self._count = seen, count
        return member_hash
