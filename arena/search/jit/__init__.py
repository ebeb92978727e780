"""Compiles ordinary classes and functions with Numba. Nothing outside this package imports it.

Compiled code may use integers, booleans, tuples of them, buffers, the operations in
`arena.games.machine`, other such functions, and the fields and methods of objects. A function
may call itself. It cannot allocate, use `:=`, or assign to a field: what changes lives in a buffer.
It can raise only from a method that `stays_in_python`.

    mirror                                lays an object out as words that machine code can read
    compiler                              turns a function into machine code, with the help of
      translate, objects, primitives, wide
    cache, native                         keep that code, and call it
    users                                 compiles a user's heuristic, by stricter rules of its own

Only the compiler and its helpers need Numba, which takes most of a second to start.
"""

from collections.abc import Callable

from arena.search.jit.cache import compile_cached
from arena.search.jit.mirror import Mirror, StateLayout


def compile_bound(
    function: Callable[..., int],
    context: object,
    state: tuple[int, ...],
    label: str,
    wide_words: int = 1,
) -> Callable[..., int]:
    """Compile `function(context, state, *integers)`, and fix its first argument."""
    mirror, layout = Mirror(context), StateLayout.of(state, wide_words)
    call = compile_cached(function, mirror.layout, layout, label).bound_to(mirror)
    if max(layout.words) == 1:
        return call
    return lambda state, *integers: call(layout.split(state), *integers)
