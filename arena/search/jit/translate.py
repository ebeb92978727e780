"""Making a copy of a function that Numba can compile, leaving the original to the interpreter."""

import inspect
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

from numba.extending import register_jitable

from arena.core.reachable import globals_of
from arena.search.jit.intrinsics import PRIMITIVES, call_self

ENTRY_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
OPTIONS = {**ENTRY_OPTIONS, "forceinline": True}


@cache
def translate(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a copy of a function in which each function that it calls is a compiled one."""
    namespace = dict(function.__globals__)
    for name, callee in globals_of(function).items():
        if callee is function:
            namespace[name] = call_self
        elif inspect.isfunction(callee):
            namespace[name] = PRIMITIVES.get(callee) or compilable(callee)
    return FunctionType(function.__code__, namespace)


@cache
def compilable(function: Callable[..., Any]) -> Any:
    """Return a copy of a function that other compiled code can call."""
    is_recursive = function.__name__ in function.__code__.co_names
    is_inlined = not is_recursive and not hasattr(function, "not_inlined")
    return register_jitable(**(OPTIONS if is_inlined else ENTRY_OPTIONS))(translate(function))
