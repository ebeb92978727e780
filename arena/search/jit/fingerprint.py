"""Hashing all that goes into a piece of machine code, to name it in the cache.

The hash is taken from the functions in memory, which are what is compiled. Their files may have
been edited since they were imported.
"""

import hashlib
import importlib.metadata
import os
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from arena.core.reachable import Fingerprint
from arena.search.jit.native import platform
from arena.search.jit.struct_layout import StateLayout, StructLayout

_COMPILER = [
    hashlib.sha256(source.read_bytes()).digest()
    for source in sorted(Path(__file__).parent.glob("*.py"))
]


def surroundings() -> list[object]:
    """Return a description of what all machine code depends on, to go into its key in the cache.

    That is Arena's compiler, the versions of Python and Numba, Numba's settings and the processor.
    """
    settings = sorted(each for each in os.environ.items() if each[0].startswith("NUMBA_"))
    return [_COMPILER, platform(), _numba_version(), settings]


@cache
def _numba_version() -> str:
    """Return Numba's version without importing Numba, which cached code does not need."""
    return next((each.version for each in importlib.metadata.distributions(name="numba")), "")


def fingerprint(function: Callable[..., int], context: StructLayout, state: StateLayout) -> str:
    """Return a hash that changes whenever a function's machine code could, as its cache key."""
    code = _CodeFingerprint().of((function, state, *context.classes()))
    return hashlib.sha256(repr([surroundings(), context, code]).encode()).hexdigest()[:20]


class _CodeFingerprint(Fingerprint):
    """Hashes what compiled code can use: functions, constants and classes' public members.

    Anything else, such as a list or a module, counts only by its type.
    """

    def parts_of(self, value: Any) -> Iterator[Any]:
        if isinstance(value, CodeType):
            yield value.co_code + repr(value.co_names).encode()
            yield from value.co_consts
        elif isinstance(value, tuple | frozenset | FunctionType):
            yield from super().parts_of(value)
        elif isinstance(value, int | float | str | bytes):  # A subclass, such as an IntEnum.
            yield repr(value)
        elif isinstance(value, type):
            for base in value.__mro__:
                if base.__module__ != "builtins":
                    for name, member in vars(base).items():
                        if name == "_fields" or not name.startswith("_"):
                            yield name, member
