"""Following a function to everything that it can reach: its globals, its closure, and theirs.

Arena does this to identify a function that a user gives as an object, to make the key under which
machine code is cached, and to find the variables of an agent that must be reset between games.
"""

import dis
import hashlib
import inspect
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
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
"""Variables that Python keeps for itself in modules and classes.

They cannot affect an agent's moves, so they are left out when its code is hashed.
"""
_LOAD_GLOBAL, _LOAD_NAME = dis.opmap["LOAD_GLOBAL"], dis.opmap["LOAD_NAME"]
_STORE_GLOBAL, _DELETE_GLOBAL = dis.opmap["STORE_GLOBAL"], dis.opmap["DELETE_GLOBAL"]


class GlobalNames(NamedTuple):
    """The names of the global variables that some code uses."""

    read: frozenset[str]
    assigned: frozenset[str]
    """The names of the global variables that the code sets or deletes."""


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """Yield `code`, and the code of every function, lambda and comprehension inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


@lru_cache(4096)
def global_names(code: CodeType) -> GlobalNames:
    """Return the global variables that are used by `code`, or by any code inside it.

    Each bytecode instruction is two bytes: an operation and its argument. They are read here
    directly, since `dis` is far slower, and every worker process does this for all the search's
    code as it starts.
    """
    read, assigned = set(), set()
    for part in nested_code(code):
        instructions, high_bits = part.co_code, 0
        for operation, low_bits in zip(instructions[::2], instructions[1::2], strict=True):
            argument = high_bits | low_bits
            high_bits = argument << 8 if operation == dis.EXTENDED_ARG else 0
            if operation == _LOAD_GLOBAL:
                read.add(part.co_names[argument >> 1])  # The lowest bit is a flag.
            elif operation == _LOAD_NAME:
                read.add(part.co_names[argument])
            elif operation in (_STORE_GLOBAL, _DELETE_GLOBAL):
                assigned.add(part.co_names[argument])
    return GlobalNames(frozenset(read), frozenset(assigned))


@lru_cache(4096)
def imported_packages(code: CodeType) -> frozenset[str]:
    """Return the top-level packages that `code`, or any code inside it, imports as it runs."""
    return frozenset(
        instruction.argval.partition(".")[0]
        for part in nested_code(code)
        for instruction in dis.get_instructions(part)
        if instruction.opname == "IMPORT_NAME"
    )


def globals_of(function: Callable[..., Any]) -> dict[str, Any]:
    """Return the global variables that a function reads, by name. Built-in names are left out."""
    variables = function.__globals__
    names = sorted(global_names(function.__code__).read)
    return {name: variables[name] for name in names if name in variables}


def closure_of(function: FunctionType) -> dict[str, CellType]:
    """Return a function's closure: by name, the cell of each enclosing variable that it uses."""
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
        self.path: list[str] = []
        """The names of the variables that lead to the value which is being hashed."""
        self._seen: ChainMap[int, tuple[int, object]] = ChainMap()
        """Maps the `id` of each object visited so far to its number in the visit, and to itself.

        Holding the object keeps its `id` from being used for another.
        """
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
            yield value.__code__, value.__defaults__, value.__kwdefaults__, vars(value)
            yield from self.variables(globals_of(value) | closure_of(value))

    def variables(self, variables: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        """Yield the name and value of each variable to hash, sorted, skipping Python's own."""
        for name in sorted(variables.keys() - _BOOKKEEPING):
            self.path.append(name)
            yield name, variables[name]
            self.path.pop()

    def _of_set_member(self, member: object) -> bytes:
        """Hash one member of a set, and then forget which objects were met on the way.

        Python lists a set's members in no fixed order. Forgetting keeps each member's hash from
        depending on those hashed before it.
        """
        seen, count = self._seen, self._count
        self._seen = seen.new_child()
        member_hash = self.of(member)
        self._seen, self._count = seen, count
        return member_hash
