"""A hash of all that goes into a piece of machine code.

It is taken from the functions in memory, which are what is compiled. Their files may have been
edited since they were imported.
"""

import hashlib
import importlib.metadata
import inspect
import os
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

from arena.search.jit.mirror import Layout, StateLayout
from arena.search.jit.native import platform

_COMPILER = [source.read_bytes() for source in sorted(Path(__file__).parent.glob("*.py"))]


def surroundings() -> list[object]:
    """What goes into all machine code. The platform includes llvmlite's version."""
    settings = sorted(each for each in os.environ.items() if each[0].startswith("NUMBA_"))
    return [_COMPILER, platform(), _numba_version(), settings]


@cache
def _numba_version() -> str:
    """It is read without importing Numba, which cached code does not need."""
    return next((each.version for each in importlib.metadata.distributions(name="numba")), "")


def fingerprint(function: Callable[..., int], context: Layout, state: StateLayout) -> str:
    facts = list(_describe((function, state, *context.classes()), set()))
    text = repr([surroundings(), context, facts])
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def _describe(value: Any, seen: set[object]) -> Iterator[object]:
    """The constants and instructions that can be reached from `value`, in a fixed order."""
    if isinstance(value, int | float | str | bytes | None):
        yield value
    elif isinstance(value, tuple | frozenset):
        for each in value if isinstance(value, tuple) else sorted(value, key=repr):
            yield from _describe(each, seen)
    elif isinstance(value, CodeType):
        yield from _describe((value.co_code, value.co_names, value.co_consts), seen)
    elif inspect.isfunction(value) and value not in seen:
        seen.add(value)
        named = tuple(map(value.__globals__.get, value.__code__.co_names))
        yield from _describe((value.__code__, value.__defaults__, named), seen)
    elif inspect.isclass(value) and value not in seen:
        seen.add(value)
        members = (item for base in value.__mro__ for item in vars(base).items())
        public = tuple(item for item in members if item[0] == "_fields" or item[0][0] != "_")
        yield from _describe(public, seen)
