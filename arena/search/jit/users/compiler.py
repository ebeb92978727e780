"""Compiles a user's heuristic: translates it to LLVM's code, and makes an object file of that."""

import hashlib
import inspect
import linecache
import warnings
from array import array
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding as llvm
from llvmlite import ir

from arena.core.compiled import NO_SCORE, NotCompiledError
from arena.core.errors import printable
from arena.core.rules import ScoreCode
from arena.search.jit.cache import cached
from arena.search.jit.fingerprint import surroundings
from arena.search.jit.native import ENTRY, HEAP_WORDS, platform, processor
from arena.search.jit.users import arithmetic, arrays, translator
from arena.search.jit.users.definitions import Definitions, Parser
from arena.search.jit.users.emitter import Code, Findings, SourceLine, UnreachableError
from arena.search.jit.users.kinds import (
    FLOAT,
    FLOATS,
    NUMBERS,
    POINTER,
    WORD,
    Number,
    UnsupportedError,
    Value,
    describe,
)

_MOST_PASSES = 50
_OWN_SOURCE = Path(__file__).read_bytes()
_GENEROUS_UNROLLING = 2000
_USUAL_UNROLLING = 300
_LONG_PROGRAM = 150_000
"""The length of LLVM assembly, in characters, from which loops are unrolled only as usual.

Unrolling more generously in so long a program would take LLVM many seconds.
"""


def compile_score(
    function: Callable[..., Any],
    shape: tuple[int, int],
    weights: Mapping[str, float],
    parse: Parser,
    *,
    for_any_weights: bool = False,
) -> tuple[ScoreCode, list[str]]:
    """Compile a user's heuristic, `function(board, piece, **weights)`, or raise an error.

    Returns the machine code, and the list of reasons for which that code may give up on a position,
    which Python must then score. Raises `NotCompiledError` if the heuristic cannot be compiled.

    Only the names and classes of the weights are compiled in, not their values. With
    `for_any_weights`, the same code serves whether each weight is an int or a float.
    """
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
    assembly, reasons = translate(function, shape, classes, parse)
    # The assembly holds all that the function reads, so no edit can be missed.
    digest = hashlib.sha256(repr([surroundings(), _OWN_SOURCE, assembly]).encode()).hexdigest()
    label = f"the heuristic {function.__name__}"
    object_file = cached(f"heuristic-{digest[:20]}", label, lambda: object_file_of(assembly))
    return ScoreCode(object_file, packed, platform()), reasons


class Translation(NamedTuple):
    """A user's function in LLVM's assembly language."""

    assembly: str
    reasons: list[str]
    """A message for each case in which the machine code gives up and leaves a position to Python.

    When it gives up, the code stores an index into this list in its memory, just after the weights.
    """


def translate(
    function: Callable[..., Any],
    shape: tuple[int, int],
    weights: Mapping[str, frozenset[type]],
    parse: Parser,
) -> Translation:
    """Translate a user's heuristic to LLVM's assembly, or raise `NotCompiledError`.

    `weights` maps the name of each of the heuristic's weights to the classes that it may have.
    """
    definitions, findings = Definitions(parse), Findings()
    start = SourceLine(function.__code__.co_filename, function.__code__.co_firstlineno)
    for _ in range(_MOST_PASSES):
        before, refusal = findings.summary(), None
        signature = ir.FunctionType(WORD, [POINTER, WORD, POINTER])
        code = Code(ir.Function(ir.Module(), signature, ENTRY), findings, start)
        code.inline = partial(translator.call, code, definitions)
        try:
            with warnings.catch_warnings(action="ignore"):
                _write_entry(code, function, shape, weights)
        except UnsupportedError as error:
            refusal = located(code.place, str(error))
        except RecursionError:
            raise NotCompiledError(located(code.place, "it nests too deeply.")) from None
        if findings.summary() == before:
            if refusal:
                raise NotCompiledError(refusal)
            return Translation(str(code.module), [located(*each) for each in code.exits])
    raise NotCompiledError(refusal or located(start, "the kinds of its values never settle."))


def _write_entry(
    code: Code,
    function: Callable[..., Any],
    shape: tuple[int, int],
    weights: Mapping[str, frozenset[type]],
) -> None:
    builder = code.builder
    cells, piece, memory = builder.function.args
    for pointer in cells, memory:
        pointer.add_attribute("noalias")
    after_weights = code.at(memory, len(weights))
    code.use_heap(after_weights, HEAP_WORDS)
    board = arrays.contiguous(code, Number(frozenset({np.int64})), cells, [*map(WORD, shape)])
    named = {
        name: code.load(code.at(memory, at), Number(classes))
        for at, (name, classes) in enumerate(weights.items())
    }
    try:
        result = code.inline(function, board, arithmetic.integer(piece), **named)
        builder.ret(_score_of(code, code.present(result)))
    except UnreachableError:
        pass
    for number, block in enumerate(code.exits.values()):
        builder.position_at_end(block)
        builder.store(WORD(number), after_weights)
        builder.ret(WORD(NO_SCORE))


def _score_of(code: Code, result: Value) -> Any:
    """Generate code that turns a heuristic's result into the integer that the search compares.

    It gives the same integer as `to_score` does in Python.
    """
    if not isinstance(result.kind, Number):
        raise UnsupportedError(f"the result is {describe(result.kind)}", "Return one number.")
    builder, number = code.builder, arithmetic.cast(code, result, float).word
    size = code.call("llvm.fabs.f64", FLOAT, number)
    code.decline_if(builder.fcmp_ordered("==", size, FLOAT(np.inf)), "the result is infinite")
    bits = builder.bitcast(size, WORD)
    return builder.select(builder.fcmp_ordered("<", number, FLOAT(0)), builder.neg(bits), bits)


def located(place: SourceLine, words: str) -> str:
    """Return a message with the file, number and text of a line of the user's code before it."""
    text = linecache.getline(*place).strip() if place.file.endswith(".py") else ""
    shown = f" (`{printable(text, 80)}`)" if text else ""
    return f"{Path(place.file).name}, line {place.line}{shown}: {words}"


def object_file_of(assembly: str) -> bytes:
    """Optimise LLVM's assembly for this processor, and return it as an object file."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    machine = target.create_target_machine(*processor(), opt=3, jit=True)
    module = llvm.parse_assembly(assembly)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    _optimise(
        module, machine, _GENEROUS_UNROLLING if len(assembly) < _LONG_PROGRAM else _USUAL_UNROLLING
    )
    return bytes(machine.emit_object(module))


def _optimise(module: llvm.ModuleRef, machine: llvm.TargetMachine, unrolling: int) -> None:
    """Run LLVM's optimiser, with a given limit on how far it may unroll loops.

    A generous limit pays, because loops over a board are short and of known length. Once they are
    unrolled, their bounds checks can be dropped.
    """
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(3))
    llvm.set_option("", f"--unroll-threshold-aggressive={unrolling}")
    try:
        builder.getModulePassManager().run(module, builder)
    finally:
        llvm.set_option("", f"--unroll-threshold-aggressive={_USUAL_UNROLLING}")
