"""Compiles ordinary classes and functions with Numba. Nothing outside this package imports it.

Compiled code may use integers, booleans, tuples of them, buffers, the operations in
`arena.core.machine`, other such functions, and the fields and methods of objects. A function
may call itself. It cannot allocate, use `:=`, or assign to a field: what changes lives in a buffer.
"""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from numba import types

from arena.search.jit.cache import compile_cached
from arena.search.jit.objects import Mirror


def compile_bound(
    function: Callable[..., int], context: object, state: Any, label: str
) -> Callable[..., int]:
    """Compile `function(context, state, *integers)`, and fix its first argument."""
    mirror = Mirror(context)
    # Left to itself, Numba would choose signed or unsigned words by the values at hand.
    state_type = types.NamedUniTuple(types.int64, len(state), type(state))
    integers = [types.int64] * (len(inspect.signature(function).parameters) - 2)
    signature = (mirror.type, state_type, *integers)
    bound = partial(compile_cached(function, signature, label), mirror.address)
    bound.mirror = mirror  # type: ignore[attr-defined]  # The address must outlive every call.
    return bound
