"""Generates machine code for a user's function that calls itself, as a flood fill does.

Every other call is inlined. A recursive function gets an LLVM function of its own, a subroutine.
As in a loop, the types of its arguments and of its result are widened until they cover every call.
It is also handed the variables of the functions around it, and hands back those that it may change.
"""

import contextlib
from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

from llvmlite import ir

from arena.search.jit.users.definitions import Function
from arena.search.jit.users.emitter import Code, Routine, UnreachableError, widen
from arena.search.jit.users.kinds import (
    INT,
    POINTER,
    WORD,
    Conflict,
    Known,
    MixedKindsError,
    Tuple,
    UnsupportedError,
    Value,
    is_compilers_own,
    kinds_within,
    values_in,
    word_types,
)

DEEPEST = 200
"""How many calls deep machine code recurses. That is well within Python's own limit."""
_RESULT = "result"
_NOT_YET = "it calls itself for ever"

Arguments: TypeAlias = dict[str, Value]
Body: TypeAlias = Callable[[Arguments], Value]


def call(code: Code, function: Function, arguments: Arguments, body: Body) -> Value:
    """Generate a call of a recursive function, and return its result.

    `body(arguments)` translates the function's statements. Only the outermost call uses it.
    """
    for argument in arguments.values():
        _require_portable(function, argument)
    subroutine: Subroutine | None = code.subroutines.get(id(function))
    if subroutine is None:
        subroutine = Subroutine(code, function, arguments)
        subroutine.define(body)
    return subroutine.call(arguments)


def _is_portable(value: Value) -> bool:
    """Return whether a value can be passed from one LLVM function to another.

    A generator or a slice cannot, since it refers to values of the LLVM function that made it.
    """
    for kind in kinds_within(value.kind):
        if isinstance(kind, Known) and isinstance(kind.value, Function):
            defaults = [each for each in kind.value.defaults.values() if isinstance(each, Value)]
            if not all(_is_portable(each) and not _computed(each) for each in defaults):
                return False
        elif isinstance(kind, Known) and type(kind.value) is dict:
            if any(isinstance(each, Value) for each in kind.value.values()):
                return False
        elif isinstance(kind, Known) and is_compilers_own(kind.value):
            return False
    return True


def _require_portable(function: Function, value: Value) -> None:
    if not _is_portable(value):
        cause = f"{function.name} calls itself, and is passed a generator, a slice or a method"
        raise UnsupportedError(cause, "Pass numbers, tuples, lists, sets and arrays.")


def _computed(value: Value) -> list[Any]:
    """Return those of a value's words that are not constants."""
    return [word for word in value.words if not isinstance(word, ir.Constant)]


def _fits(value: Value, pattern: Value) -> bool:
    """Return whether a value has the type of another, and the same constants among its words."""
    pairs = zip(value.words, pattern.words, strict=False)
    same = (word == fixed for word, fixed in pairs if isinstance(fixed, ir.Constant))
    return value.kind == pattern.kind and all(same)


class Subroutine:
    """The LLVM function for a recursive function, from the point of its outermost call.

    It takes a pointer to room for its outputs, the memory, the top of the heap, the fuel and the
    depth; then its inputs; then the variables around it that it only reads. It returns 0, unless it
    gives up. Its outputs are the top of the heap, the fuel, the variables that it changes, and its
    result.
    """

    def __init__(self, code: Code, function: Function, arguments: Arguments) -> None:
        self._code, self._function, self._site = code, function, code.site()
        self._parameters = [*arguments]
        self._inputs = code.findings.loop_variables.setdefault(self._site, {})
        """The types of the arguments, and of the variables around the function that it changes."""
        self._outputs = code.findings.loop_variables.setdefault(code.site(), {})
        """The types of those same variables, and of the result once the function has returned."""
        widen(self._inputs, self._with(arguments), [*arguments, *self._inputs])
        self._assumed = dict(self._inputs), dict(self._outputs)
        self._read = {
            name: value
            for name, value in code.variables.items()
            if name not in self._inputs and _is_portable(value)
        }
        types = [POINTER, POINTER, POINTER, WORD, WORD]
        types += [each for kind in self._inputs.values() for each in word_types(kind)]
        types += [word.type for value in self._read.values() for word in _computed(value)]
        name = code.module.get_unique_name("subroutine")
        self._machine_code = ir.Function(code.module, ir.FunctionType(WORD, types), name)
        self._machine_code.linkage = "internal"

    def _with(self, values: dict[Any, Value]) -> dict[Hashable, Value]:
        return {**self._code.variables, **values}

    def define(self, body: Body) -> None:
        """Generate the subroutine's own code."""
        code = self._code
        caller, variables = code.routine, code.variables
        outputs, memory, heap_top, fuel, depth, *words = self._machine_code.args
        code.routine = Routine(self._machine_code, memory, depth)
        code.subroutines[id(self._function)] = self
        code.loops.append(self._site)
        code.builder.store(heap_top, code.routine.heap_top)
        code.builder.store(fuel, code.routine.fuel)
        code.variables = self._received(words)
        for name in variables.keys() - code.variables.keys():
            code.variables[name] = Value(Conflict(variables[name].kind, INT))
        arguments = {name: code.variables.pop(name) for name in self._parameters}
        at_entry = dict(code.variables)
        with contextlib.suppress(UnreachableError):
            code.require_between(depth, 0, DEEPEST, "it calls itself very deeply")
            code.burn_fuel(WORD(10))
            self._return(outputs, body(arguments), at_entry)
        code.loops.pop()
        del code.subroutines[id(self._function)]
        code.routine, code.variables = caller, variables

    def _received(self, words: list[Any]) -> dict[Hashable, Value]:
        """Return the arguments and the variables, given the subroutine's own parameters."""
        rest = iter(words)
        variables = dict(zip(self._inputs, values_in(rest, self._inputs.values()), strict=True))
        for name, value in self._read.items():
            own = (word if isinstance(word, ir.Constant) else next(rest) for word in value.words)
            variables[name] = Value(value.kind, tuple(own))
        return variables

    def _return(self, outputs: Any, result: Value, at_entry: dict[Hashable, Value]) -> None:
        code, routine = self._code, self._code.routine
        changed = [name for name, now in code.variables.items() if now is not at_entry.get(name)]
        for value in result, *(code.variables[name] for name in changed):
            _require_portable(self._function, value)
        widen(self._inputs, at_entry, changed)
        code.variables = self._with({_RESULT: result})
        widen(self._outputs, code.variables, [_RESULT, *changed, *self._outputs])
        self._require_settled()
        counters = [code.builder.load(each) for each in (routine.heap_top, routine.fuel)]
        code.store(outputs, [*counters, *code.converted(self._outputs)])
        code.builder.ret(WORD(0))

    def _require_settled(self) -> None:
        """End this path if a type has just been widened, since it will be translated again."""
        if (self._inputs, self._outputs) != self._assumed or _RESULT not in self._outputs:
            self._code.fail(_NOT_YET)

    def call(self, arguments: Arguments) -> Value:
        """Generate a call of the subroutine, and return its result."""
        code, builder, routine = self._code, self._code.builder, self._code.routine
        variables, code.variables = code.variables, self._with(arguments)
        altered = [name for name, read in self._read.items() if not _fits(variables[name], read)]
        widen(self._inputs, code.variables, [*self._inputs, *altered])
        self._require_settled()
        words = code.converted(self._inputs)
        code.variables = variables
        for name, value in self._read.items():
            pairs = zip(value.words, variables[name].words, strict=True)
            words += [now for first, now in pairs if not isinstance(first, ir.Constant)]
        layout = Tuple(tuple(self._outputs.values()))
        outputs = code.on_stack(2 + len(word_types(layout)))
        counters = [builder.load(each) for each in (routine.heap_top, routine.fuel)]
        depth = builder.add(routine.depth, WORD(1))
        status = builder.call(
            self._machine_code, [outputs, routine.memory, *counters, depth, *words]
        )
        with builder.if_then(builder.icmp_signed("!=", status, WORD(0)), likely=False):
            builder.ret(status)
        heap_top = builder.load(builder.bitcast(outputs, POINTER.as_pointer()))
        builder.store(heap_top, routine.heap_top)
        builder.store(builder.load(code.at(outputs, 1)), routine.fuel)
        returned = code.load(code.at(outputs, 2), layout).items
        code.variables = self._with(dict(zip(self._outputs, returned, strict=True)))
        result = code.variables.pop(_RESULT)
        if isinstance(result.kind, Conflict):
            raise MixedKindsError(result.kind.one, result.kind.other)
        return result
