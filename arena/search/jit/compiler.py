"""Turns a function into machine code that runs without Numba."""

import contextlib
import inspect
from collections.abc import Callable, Iterator

import numba
from llvmlite import binding as llvm
from numba import types

from arena.search.jit.intrinsics import WideType
from arena.search.jit.native import MachineCode
from arena.search.jit.objects import ObjectType
from arena.search.jit.struct_layout import StateLayout, StructLayout
from arena.search.jit.translate import ENTRY_OPTIONS, translate


@contextlib.contextmanager
def _enabled() -> Iterator[None]:
    """Turn Numba on for a while. People turn it off to debug code of their own."""
    numba.config.reload_config()
    usual, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
    try:
        yield
    finally:
        numba.config.DISABLE_JIT = usual


def compile_function(
    function: Callable[..., int], context: StructLayout, state: StateLayout
) -> MachineCode:
    """Compile a function of an object laid out as `context`, a state, and some integers."""
    fields = [types.int64 if words == 1 else WideType(words) for words in state.words]
    state_type = types.BaseTuple.from_types(fields, state.python_class)
    integers = [types.int64] * (len(inspect.signature(function).parameters) - 2)
    signature = types.int64(ObjectType(context), state_type, *integers)
    with _enabled():
        jit = numba.njit(signature, no_cpython_wrapper=True, **ENTRY_OPTIONS)
        (compiled,) = jit(translate(function)).overloads.values()
    _, _, (object_file, bitcode) = compiled.library.serialize_using_object_code()
    for needed in llvm.parse_bitcode(bitcode).functions:
        if needed.is_declaration and needed.name.startswith(("numba_", "NRT_")):
            raise TypeError(f"{function.__name__} calls {needed.name}, which only Numba provides.")
    words = 1 + sum(state.words) + len(integers)
    return MachineCode(compiled.fndesc.llvm_func_name, words, object_file)
