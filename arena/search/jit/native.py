"""Loads machine code into this process, and calls it."""

import ctypes
import sys
from array import array
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import llvmlite
from llvmlite import binding as llvm

from arena.core.compiled import call_machine_code, zeroed_words
from arena.core.rules import Buffer, RulesCode, ScoreCode
from arena.search.jit.struct_layout import Struct

HEAP_WORDS = 1 << 21
"""How much memory one call of a user's compiled heuristic may allocate, in 64-bit words."""
ENTRY = "arena_score"
"""The name of the function to call in a user's compiled heuristic."""
MOVES_ENTRY, PLAY_ENTRY = "arena_moves", "arena_play"
"""The names of the two functions to call in a user's compiled rules."""


class MachineCode(NamedTuple):
    """A compiled function, in a form that can be kept in a file."""

    symbol: str
    """The name by which the compiled function is found in its object file."""
    words: int
    """How many arguments the compiled function takes. Each 64-bit word of the game state is one."""
    object_file: bytes


def platform() -> str:
    """Return a string that names this machine's Python, llvmlite, system and processor.

    Machines that share a cache may differ in these, and then cannot run each other's machine code.
    """
    return f"{sys.version} {llvmlite.__version__} {llvm.get_process_triple()} {processor()}"


def processor() -> tuple[str, str]:
    """Return the name of this machine's processor, and its features."""
    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list the features of some ARM processors.
        return llvm.get_host_cpu_name(), ""


def load_object(object_file: bytes) -> llvm.ExecutionEngine:
    """Load an object file's machine code, and return the LLVM engine that holds it.

    The code stays in memory only for as long as that engine lives.
    """
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target)
    engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
    engine.finalize_object()
    return engine


class NativeFunction:
    """A function that Numba compiled, loaded into this process without Numba."""

    def __init__(self, code: MachineCode) -> None:
        self._engine = load_object(code.object_file)
        # Numba's functions return a status, and take two pointers first: where to put the answer,
        # and where to describe a failure. A PYFUNCTYPE passes on any error that Python has set.
        # ctypes converts an integer to `c_void_p` three times as fast as to `c_int64`.
        prototype = ctypes.PYFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * (2 + code.words))
        self._entry = prototype(self._engine.get_function_address(code.symbol))

    def bound_to(self, context: Struct) -> Callable[..., int]:
        """Return a Python function that calls the machine code with its first argument fixed.

        That argument is `context`. The caller gives the rest: a game state and some integers.
        """
        replies = array("q", [0, 0])  # The answer, and any failure.
        at = replies.buffer_info()[0]
        entry = partial(self._entry, at, at + replies.itemsize, context.address)

        def call(state: tuple[int, ...], *integers: int) -> int:
            if entry(*state + integers):
                # Naming these two also keeps their memory alive for as long as this function.
                raise RuntimeError("Only a `stays_in_python` method may raise.", self, context)
            return replies[0]

        return call


class CompiledScore:
    """A user's compiled heuristic and its weights, loaded into this process."""

    def __init__(self, code: ScoreCode) -> None:
        self._engine = load_object(code.object_file)
        self._weights = len(code.weights) // 8
        self.address: int = self._engine.get_function_address(ENTRY)
        self.memory = zeroed_words(self._weights + HEAP_WORDS)
        """The heuristic's memory: its weights, followed by room for what one call allocates."""
        self.memory[: self._weights] = array("q", code.weights)

    def __call__(self, cells: "array[int]", piece: int) -> int:
        return call_machine_code(self.address, cells, piece, self.memory)

    @property
    def reason(self) -> int:
        """Why the machine code could not score the last position, and so left it to Python.

        This is an index into the list of reasons that `compile_score` returned.
        """
        return int(self.memory[self._weights])


class CompiledRules:
    """A user's compiled rules, loaded into this process. Any number of searches may share them."""

    def __init__(self, code: RulesCode) -> None:
        self._engine = load_object(code.object_file)
        self.moves: int = self._engine.get_function_address(MOVES_ENTRY)
        """The address to give to `call_moves`."""
        self.play: int = self._engine.get_function_address(PLAY_ENTRY)
        """The address to give to `call_play`."""

    def new_memory(self) -> Buffer:
        """Make room for what one call of the code allocates. Each search needs its own."""
        return zeroed_words(HEAP_WORDS)
