"""Which attributes and global variables a function may read, itself or through other functions.

This goes by compiled code, in which `self.turn` and a local variable `turn` are told apart. The
class of an object is not known there, so `x.score()` may be the `score` of any class.
"""

import dis
import inspect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from arena.core.reachable import nested_code

_LOADS_AN_ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR")
_ONLY_CALLED_BY_NAME = frozenset({"__init__", "__post_init__", "__repr__", "__str__", "__del__"})
"""Python calls the other special methods unseen, as `board[3]` calls `__getitem__`."""


class Reach:
    """What may be read by the functions with some `names`, in a program made of `modules`.

    `held` lists further values that may be called, each after the attribute that holds it.
    """

    def __init__(
        self,
        modules: Sequence[ModuleType],
        names: Iterable[str],
        held: Iterable[tuple[str, Any]] = (),
    ) -> None:
        self._modules = {id(vars(module)): module for module in modules}
        self.attributes: set[str] = set()
        self.variables: dict[tuple[ModuleType, str], None] = {}
        """The global variables, each after its module, in the order in which they were met."""

        by_name: defaultdict[str, list[FunctionType]] = defaultdict(list)
        for name, value in (*_members_of(modules), *held):
            by_name[name] += [f for f in _functions_in(value) if id(f.__globals__) in self._modules]
        special = [name for name in by_name if name[:2] == name[-2:] == "__"]
        waiting = [*names, *(name for name in special if name not in _ONLY_CALLED_BY_NAME)]
        for name in waiting:
            for function in by_name.pop(name, ()):
                waiting += self._read(function)

    def _read(self, function: FunctionType) -> list[str]:
        """Note what one function reads, and return all those names."""
        module = self._modules[id(function.__globals__)]
        variables, attributes = _loaded_by(function.__code__)
        self.attributes.update(attributes)
        for name, taken in variables:
            other = vars(module).get(name)
            if type(other) is not ModuleType:
                self.variables[module, name] = None
            elif taken and id(vars(other)) in self._modules:
                self.variables[other, taken] = None
        return [*(name for name, _ in variables), *attributes]


def _members_of(modules: Sequence[ModuleType]) -> Iterator[tuple[str, Any]]:
    """Yield what some modules and their classes define. A class stands for its constructors."""
    for module in modules:
        for name, value in vars(module).items():
            yield name, value
            for kind in value.__mro__ if issubclass(type(value), type) else ():
                if kind.__module__ in (each.__name__ for each in modules):
                    yield from vars(kind).items()
                    yield from ((name, vars(kind).get(n)) for n in ("__init__", "__post_init__"))


def _functions_in(value: Any) -> list[FunctionType]:
    """List the functions behind a method, a property, a decorator or a table of functions."""
    kind = type(value)
    if kind in (staticmethod, classmethod, MethodType):
        return _functions_in(value.__func__)
    if kind is property:
        return [*_functions_in(value.fget), *_functions_in(value.fset)]
    if kind in (dict, list, tuple):
        items = value.values() if kind is dict else value
        return [
            f
            for each in items
            if type(each) in (FunctionType, MethodType)
            for f in _functions_in(each)
        ]
    inner = [inspect.getattr_static(value, name, None) for name in ("__wrapped__", "func")]
    if kind is FunctionType:
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # The variable has no value yet.
                inner.append(cell.cell_contents)
    return [each for each in (value, *inner) if type(each) is FunctionType]


@cache
def _loaded_by(function: CodeType) -> tuple[list[tuple[str, str]], list[str]]:
    """List the globals that a function's code reads, and the attributes.

    Each global comes with the attribute that is taken from it, as in `settings.depth`, or with "".
    """
    variables, attributes = [], []
    for code in nested_code(function):
        instructions = [e for e in dis.get_instructions(code) if e.opname != "EXTENDED_ARG"]
        for instruction, following in pairwise(instructions):
            if instruction.opname == "LOAD_GLOBAL":
                taken = following.argval if following.opname in _LOADS_AN_ATTRIBUTE else ""
                variables.append((instruction.argval, taken))
            elif instruction.opname in _LOADS_AN_ATTRIBUTE:
                attributes.append(instruction.argval)
    if ("getattr", "") in variables:
        attributes += [each for each in function.co_consts if type(each) is str]
    return variables, attributes
