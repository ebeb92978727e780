"""Turns a user's function into LLVM's code for `entry(cells, piece, memory)`."""

import linecache
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from arena.core.errors import printable
from arena.search.jit.users import arithmetic, arrays, translator
from arena.search.jit.users.definitions import Definitions, Parser
from arena.search.jit.users.emitter import Code, Findings, Place, UnreachableError
from arena.search.jit.users.kinds import (
    FLOAT,
    POINTER,
    WORD,
    Number,
    UnsupportedError,
    Value,
    describe,
)
from arena.search.on_cells import HEAP_WORDS, NO_SCORE, NotCompiledError

_MOST_PASSES = 50


class Translation(NamedTuple):
    assembly: str
    reasons: list[str]
    """Why the code may decline. It leaves the reason's number in the word after the weights."""


def translate(
    function: Callable[..., Any],
    shape: tuple[int, int],
    weights: Mapping[str, frozenset[type]],
    parse: Parser,
    entry: str,
) -> Translation:
    """`weights` has the classes that each weight may be of. Raises `NotCompiledError`."""
    definitions, findings = Definitions(parse), Findings()
    start = Place(function.__code__.co_filename, function.__code__.co_firstlineno)
    for _ in range(_MOST_PASSES):
        before, refusal = findings.summary(), None
        signature = ir.FunctionType(WORD, [POINTER, WORD, POINTER])
        code = Code(ir.Function(ir.Module(), signature, entry), findings, start)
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
    """The same word as `to_score` gives."""
    if not isinstance(result.kind, Number):
        raise UnsupportedError(f"the result is {describe(result.kind)}", "Return one number.")
    builder, number = code.builder, arithmetic.cast(code, result, float).word
    size = code.call("llvm.fabs.f64", FLOAT, number)
    code.decline_if(builder.fcmp_ordered("==", size, FLOAT(np.inf)), "the result is infinite")
    bits = builder.bitcast(size, WORD)
    return builder.select(builder.fcmp_ordered("<", number, FLOAT(0)), builder.neg(bits), bits)


def located(place: Place, words: str) -> str:
    text = linecache.getline(*place).strip() if place.file.endswith(".py") else ""
    shown = f" (`{printable(text, 80)}`)" if text else ""
    return f"{Path(place.file).name}, line {place.line}{shown}: {words}"
