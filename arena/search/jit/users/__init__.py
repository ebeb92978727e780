"""Compiles a user's `score(board, piece, **weights)`, if it is known to mean the same compiled.

Numba is not used here, as it gives Python's numbers and NumPy's the same types, and makes whole
numbers into floats where the two meet. This compiler knows which classes each value may have.

    compiler              writes the entry point, and repeats the translation until it settles
      definitions         finds each function's syntax
      liveness            finds the variables that will not be read again
      translator          the statements and expressions that compile
      allowed             the functions and methods that compile
      operations          sends each operator to one of these:
        arithmetic, containers, arrays        which write machine code
        library, numpy_library                which are Python, and are compiled as the user's is
      emitter, kinds      branches, loops and memory; and what is known of a value
    linking               makes an object file

The machine code need not answer. Wherever Python might raise, or a number might not fit, it
declines by giving `NO_SCORE`, and Python is asked about that position. So every failure that a
user sees is Python's own.
"""

import ctypes
import hashlib
import inspect
from array import array
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arena.core.memory import zeroed_words
from arena.core.rules import ScoreCode
from arena.search.jit.cache import cached
from arena.search.jit.fingerprint import surroundings
from arena.search.jit.native import load_object, platform
from arena.search.jit.users import linking
from arena.search.on_cells import HEAP_WORDS, NotCompiledError

if TYPE_CHECKING:
    from arena.search.jit.users.definitions import Parser

ENTRY = "arena_score"
_LINKER = Path(linking.__file__).read_bytes()


class CompiledScore:
    """The machine code and its weights, at addresses that are good for as long as this lives."""

    def __init__(self, code: ScoreCode) -> None:
        self._engine, self._weights = load_object(code.object_file), len(code.weights) // 8
        self.address: int = self._engine.get_function_address(ENTRY)
        self.memory = zeroed_words(self._weights + HEAP_WORDS)
        """The weights, and then room for what one call allocates."""
        self.memory[: self._weights] = array("q", code.weights)

    def __call__(self, cells: "array[int]", piece: int) -> int:
        kind = ctypes.PYFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * 3)
        memory = ctypes.addressof(ctypes.c_int64.from_buffer(self.memory))  # type: ignore[arg-type]
        return int(kind(self.address)(cells.buffer_info()[0], piece, memory))

    @property
    def reason(self) -> int:
        """After a call that declined: why, as a place in the list from `compile_score`."""
        return int(self.memory[self._weights])


def compile_score(
    function: Callable[..., Any],
    shape: tuple[int, int],
    weights: Mapping[str, float],
    parse: "Parser",
    *,
    for_any_weights: bool = False,
) -> tuple[ScoreCode, list[str]]:
    """The machine code, and its reasons for declining. Raises `NotCompiledError`.

    Only the names and classes of `weights` are compiled. With `for_any_weights`, the same code
    serves whether each one is an int or a float.
    """
    # Running the code needs no NumPy, which these import.
    import numpy as np

    from arena.search.jit.users.compiler import translate
    from arena.search.jit.users.kinds import FLOATS, NUMBERS

    if hasattr(function, "py_func"):
        raise NotCompiledError("Numba compiles it by rules of its own. Remove the decorator.")
    if not inspect.isfunction(function) or not {*map(type, weights.values())} <= NUMBERS:
        raise NotCompiledError(
            "It is not a plain function. Write it with def, outside any class, and give only "
            "numbers as weights."
        )
    if "raise" in np.geterr().values():
        raise NotCompiledError("It asks NumPy to raise errors for floats. Remove the np.seterr.")
    classes, packed = {}, b""
    for name, weight in weights.items():
        if not abs(weight) <= (float("inf") if type(weight) in FLOATS else 2**53):
            raise NotCompiledError(f"The weight {name} is {weight}. Write a float, such as 1e20.")
        is_either = for_any_weights and type(weight) in (int, float)
        classes[name] = frozenset({int, float} if is_either else {type(weight)})
        packed += array("d" if classes[name] & FLOATS else "q", [weight]).tobytes()
    assembly, reasons = translate(function, shape, classes, parse, ENTRY)
    # The assembly holds all that the function reads, so no edit can be missed.
    digest = hashlib.sha256(repr([surroundings(), _LINKER, assembly]).encode()).hexdigest()
    label = f"the heuristic {function.__name__}"
    object_file = cached(
        f"heuristic-{digest[:20]}", label, lambda: linking.object_file_of(assembly)
    )
    return ScoreCode(object_file, packed, platform()), reasons
