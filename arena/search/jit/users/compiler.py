"""Compiles a user's function: translates it to LLVM's code, and makes an object file of that."""

import contextlib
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
from arena.search.jit.native import ENTRY, platform, processor
from arena.search.jit.users import arithmetic, translator
from arena.search.jit.users.boards import Board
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
    board: Any,
    weights: Mapping[str, float],
    parse: Parser,
    *,
    for_any_weights: bool = False,
    may_change_board: bool = True,
) -> tuple[ScoreCode, list[str]]:
    """Compile a user's heuristic, `function(board, piece, **weights)`, or raise an error.

    Returns the machine code, and the list of reasons for which that code may give up on a position,
    which Python must then score. Raises `NotCompiledError` if the heuristic cannot be compiled.

    `board` is an example of the array or the lists that the function is given. The machine code
    never changes the cells that it is called with. Unless `may_change_board`, it gives up if the
    function leaves its board changed.

    Only the names and classes of the weights are compiled in, not their values. With
    `for_any_weights`, the same code serves whether each weight is an int or a float.
    """
    require_plain(function)
    if not {*map(type, weights.values())} <= NUMBERS:
        raise NotCompiledError("A weight is not a plain number. Give only numbers as weights.")
    classes, packed = {}, b""
    for name, weight in weights.items():
        if not abs(weight) <= (float("inf") if type(weight) in FLOATS else 2**53):
            raise NotCompiledError(f"The weight {name} is {weight}. Write a float, such as 1e20.")
        is_either = for_any_weights and type(weight) in (int, float)
        classes[name] = frozenset({int, float} if is_either else {type(weight)})
        packed += array("d" if classes[name] & FLOATS else "q", [weight]).tobytes()

    def write(code: Code, cells: Any, piece: Any, memory: Any) -> Any:
        code.start_heap_at(len(weights))
        named = {
            name: code.load(code.at(memory, at), Number(possible))
            for at, (name, possible) in enumerate(classes.items())
        }
        given = Board(code, "score", board)
        lent = given.lent(cells)
        result = code.inline(function, lent, arithmetic.integer(piece), **named)
        if not may_change_board:
            given.require_unchanged(lent, cells)
        return _score_of(code, code.present(result))

    entry = Entry(ENTRY, (POINTER, WORD, POINTER), NO_SCORE, write)
    assembly, reasons = translate(entry, function, parse)
    object_file = cached_object_file("heuristic", f"the heuristic {function.__name__}", assembly)
    return ScoreCode(object_file, packed, platform()), reasons


def require_plain(function: Any) -> None:
    """Raise `NotCompiledError` unless this is an ordinary function, run in the ordinary way."""
    if hasattr(function, "py_func"):
        raise NotCompiledError("Numba compiles it by rules of its own. Remove the decorator.")
    if not inspect.isfunction(function):
        raise NotCompiledError("It is not a plain function. Write it with def, outside any class.")
    if "raise" in np.geterr().values():
        raise NotCompiledError("It asks NumPy to raise errors for floats. Remove the np.seterr.")


class Entry(NamedTuple):
    """A function of machine code that the search calls, and that runs a user's code."""

    symbol: str
    parameters: tuple[Any, ...]
    """LLVM's type for each parameter. The last points to the memory, and no two overlap."""
    declined: int
    """What the function returns when it gives up, and leaves the position to Python."""
    write: Callable[..., Any]
    """`write(code, *arguments)` generates the function's body, and returns its result."""


class Translation(NamedTuple):
    """A user's function in LLVM's assembly language."""

    assembly: str
    reasons: list[str]
    """A message for each case in which the machine code gives up and leaves a position to Python.

    When it gives up, the code stores an index into this list in its memory, just after any weights.
    """


def translate(entry: Entry, function: Callable[..., Any], parse: Parser) -> Translation:
    """Translate an entry and the user's code in it to LLVM's assembly, or raise `NotCompiledError`.

    An obstacle that has no line of its own is reported at the first line of `function`.
    """
    definitions, findings = Definitions(parse), Findings()
    start, signature = first_line_of(function), ir.FunctionType(WORD, entry.parameters)
    for _ in range(_MOST_PASSES):
        before, refusal = findings.summary(), None
        routine = ir.Function(ir.Module(), signature, entry.symbol)
        for argument in routine.args:
            if argument.type == POINTER:
                argument.add_attribute("noalias")
        code = Code(routine, findings, start, entry.declined)
        code.inline = partial(translator.call, code, definitions)
        try:
            with warnings.catch_warnings(action="ignore"), contextlib.suppress(UnreachableError):
                result = entry.write(code, *routine.args)
                code.builder.ret(result)
        except UnsupportedError as error:
            refusal = located(code.place, str(error))
        except RecursionError:
            raise NotCompiledError(located(code.place, "it nests too deeply.")) from None
        if findings.summary() == before:
            if refusal:
                raise NotCompiledError(refusal)
            return Translation(str(code.module), [located(*each) for each in code.reasons])
    raise NotCompiledError(refusal or located(start, "the kinds of its values never settle."))


def first_line_of(function: Callable[..., Any]) -> SourceLine:
    """Return the file and the line at which a user's function begins."""
    return SourceLine(function.__code__.co_filename, function.__code__.co_firstlineno)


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


def cached_object_file(prefix: str, label: str, *assemblies: str) -> bytes:
    """Return one object file for some translations, from the cache if they were compiled before.

    `prefix` begins the name of the cache's file, and `label` tells the user what is being compiled.
    """
    # The assembly holds all that the functions read, so no edit can be missed.
    digest = hashlib.sha256(repr([surroundings(), _OWN_SOURCE, assemblies]).encode()).hexdigest()
    key, remark = f"{prefix}-{digest[:20]}", "This takes a moment, and again only after an edit."
    return bytes(cached(key, label, lambda: object_file_of(*assemblies), remark))


def object_file_of(*assemblies: str) -> bytes:
    """Optimise LLVM's assembly for this processor, and return it as an object file."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    machine = target.create_target_machine(*processor(), opt=3, jit=True)
    first, *others = modules = [*map(llvm.parse_assembly, assemblies)]
    for module, assembly in zip(modules, assemblies, strict=True):
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        is_long = len(assembly) >= _LONG_PROGRAM
        _optimise(module, machine, _USUAL_UNROLLING if is_long else _GENEROUS_UNROLLING)
    for module in others:
        first.link_in(module)
    return bytes(machine.emit_object(first))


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
