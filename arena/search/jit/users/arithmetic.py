"""Generates machine code for arithmetic on single numbers, with the results of Python and NumPy.

The class of a result is found by trying the operation on a number of each class that an operand may
have. The result's value is the mathematical one. Wherever that would overflow its class, or Python
would raise, the machine code gives up and Python scores the position instead.

No NaN is ever made, so comparisons need not allow for one. The sign of a zero is not kept, so
nothing that could show it, such as `math.copysign`, may be compiled.
"""

import itertools
import math
import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir

from arena.search.jit.users.emitter import (
    BIT,
    LARGEST_EXACT,
    TOO_LARGE,
    Code,
    Primitive,
    is_literal,
)
from arena.search.jit.users.kinds import (
    BOOL,
    BOOLEANS,
    FLOAT,
    FLOATS,
    INT,
    NARROW_RANGES,
    NUMBERS,
    POINTER,
    WORD,
    Known,
    Number,
    UnsupportedError,
    Value,
    class_of,
    describe,
)

COMPARISONS = {
    operator.eq: "==",
    operator.ne: "!=",
    operator.lt: "<",
    operator.le: "<=",
    operator.gt: ">",
    operator.ge: ">=",
}
_PLAIN = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
_BITWISE = {operator.and_: "and_", operator.or_: "or_", operator.xor: "xor"}
_LOWEST = -(2**63)
_NOT_FINITE = "it divides by zero, or a result is infinite or not a real number"
_WRAPS = "a result does not fit its NumPy type, such as int8 or bool"


def constant(code: Code, value: Any) -> Value:
    """Turn a Python or NumPy number into a constant in the code that is being generated."""
    kind = Number(frozenset({type(value)}))
    if kind.is_float and not math.isnan(value):
        return Value(kind, (FLOAT(float(value)),))
    if not kind.is_float and _LOWEST <= int(value) < -_LOWEST:
        return Value(kind, (WORD(int(value)),))
    code.decline_if(BIT(1), _NOT_FINITE if kind.is_float else TOO_LARGE)
    zero = code.builder.add(WORD(0), WORD(0))  # It is not a literal, so no branch is dropped.
    return Value(kind, (code.exact_float(zero) if kind.is_float else zero,))


def literal(value: Value) -> Any:
    """Return the number in a compiled value, if that is known at compile time, or else None."""
    if isinstance(value.kind, Number) and len(value.kind.classes) == 1 and is_literal(value.word):
        (only,) = value.kind.classes
        return only(value.word.constant)
    return None


def integer(word: Any) -> Value:
    """Wrap a 64-bit LLVM integer as a compiled value that stands for a Python int."""
    return Value(INT, (word,))


def boolean(code: Code, bit: Any, kind: Number = BOOL) -> Value:
    """Wrap a one-bit LLVM integer, such as a comparison's result, as a compiled boolean value."""
    word = WORD(int(bit.constant)) if is_literal(bit) else code.builder.zext(bit, WORD)
    return Value(kind, (word,))


def kind_of(value: Value) -> Number:
    """Return a number's compile-time type. Raise `UnsupportedError` if the value is no number."""
    if not isinstance(value.kind, Number):
        raise UnsupportedError(f"it has {describe(value.kind)} where only a number compiles")
    return value.kind


def index(code: Code, value: Value) -> Any:
    """Return the LLVM integer that holds a value which is used as an index or a count.

    Raises `UnsupportedError` if the value may be a float or a NumPy boolean, or is not a number.
    """
    if not isinstance(value.kind, Known):
        value = code.present(value)
    if class_of(value.kind) is tuple:
        code.fail("it uses a tuple as an index or a count")
    if kind_of(value).classes & {*FLOATS, np.bool_}:
        cause = f"it uses {describe(value.kind)} as an index or a count"
        raise UnsupportedError(cause, "Put int(...) round it.")
    return value.word


def is_nonzero(code: Code, word: Any) -> Any:
    """Generate code that tests whether an LLVM number is nonzero, and return the 1-bit result."""
    if is_literal(word):
        return BIT(int(word.constant != 0))
    return _compare(code, "!=", word, word.type(0))


@cache
def result_kind(operation: Callable[..., Any], *kinds: Number) -> Number:
    """Return the compile-time type of an operation's result, given the types of its operands.

    It is found by trying the operation on every combination of classes that the operands may have.
    """
    classes = set()
    for operands in itertools.product(*(sorted(kind.classes, key=str) for kind in kinds)):
        try:
            classes.add(type(operation(*(each(1) for each in operands))))
        except TypeError:
            names = " and ".join(describe(Number(frozenset({each}))) for each in operands)
            cause = f"Python has no {operation.__name__.strip('_')} for {names}"
            raise UnsupportedError(cause, "Use int(...) for a whole number.") from None
    for each in classes - NUMBERS:
        raise UnsupportedError(f"it makes a {each.__name__}", "Use int64 or float64.")
    return Number(frozenset(classes))


def binary(code: Code, operation: Any, left: Value, right: Value, wraps: bool = False) -> Value:
    """Generate code for an operation on two numbers, such as `+` or `<`.

    With `wraps`, int64 arithmetic wraps round on overflow, as it silently does in NumPy's arrays.
    Otherwise an overflow makes the machine code give up, and Python scores the position.
    """
    kinds = kind_of(left), kind_of(right)
    kind = result_kind(operation, *kinds)
    if (known := _folded(operation, literal(left), literal(right))) is not None:
        return constant(code, known)
    if operation in COMPARISONS:
        return boolean(code, _compare(code, COMPARISONS[operation], left.word, right.word), kind)
    if kind.classes == {np.bool_} and operation is operator.add:
        operation = operator.or_
    if kind.is_float:
        word = _of_floats(code, operation, left, right, kind)
    elif wraps and kind.classes == {np.int64} and operation in _PLAIN:
        word = getattr(code.builder, _PLAIN[operation])(left.word, right.word)
    else:
        word = _of_integers(code, operation, left.word, right.word)
    for each in left.word, right.word, word:  # NumPy raises if a Python int does not fit.
        require_fit(code, each, kind)
    return Value(kind, (word,))


def _folded(operation: Any, left: Any, right: Any) -> Any:
    """Return the result of an operation on two constants, worked out at compile time.

    Returns None if either is not a plain Python number, or if the operation would be slow or fail.
    """
    if not {type(left), type(right)} <= {bool, int, float}:
        return None
    if operation in (operator.pow, operator.lshift) and abs(right) > 1000:
        return None
    try:
        result = operation(left, right)
    except (ArithmeticError, ValueError):
        return None
    return None if isinstance(result, complex) else result


def _compare(code: Code, sign: str, left: Any, right: Any) -> Any:
    if left.type == right.type == WORD:
        return code.builder.icmp_signed(sign, left, right)
    return code.builder.fcmp_ordered(sign, code.exact_float(left), code.exact_float(right))


def require_fit(code: Code, word: Any, kind: Number) -> None:
    """Generate a check that a number fits its NumPy class, such as int8.

    If it does not fit, the machine code gives up, and Python scores the position instead.
    """
    if not kind.classes <= BOOLEANS:
        for narrow, limits in NARROW_RANGES.items():
            if narrow in kind.classes:
                code.require_between(word, *limits, _WRAPS)


def _of_integers(code: Code, operation: Any, left: Any, right: Any) -> Any:
    builder = code.builder
    if operation in _BITWISE:
        return getattr(builder, _BITWISE[operation])(left, right)
    if operation in _PLAIN:
        both = getattr(builder, f"s{_PLAIN[operation]}_with_overflow")(left, right)
        code.decline_if(builder.extract_value(both, 1), TOO_LARGE)
        return builder.extract_value(both, 0)
    if operation is operator.pow:
        return _whole_power(code, left, right)
    if operation in (operator.lshift, operator.rshift):
        code.require_between(right, 0, 63, "a shift is negative, or by more than 63 places")
        if operation is operator.rshift:
            return builder.ashr(left, right)
        shifted = builder.shl(left, right)
        code.decline_if(builder.icmp_signed("!=", builder.ashr(shifted, right), left), TOO_LARGE)
        return shifted
    code.decline_if(builder.icmp_signed("==", right, WORD(0)), "it divides by zero")
    code.decline_if(builder.icmp_signed("==", left, WORD(_LOWEST)), TOO_LARGE)
    rest = builder.srem(left, right)
    # The machine rounds a quotient towards zero, and Python rounds it down.
    signs_differ = builder.icmp_signed("<", builder.xor(rest, right), WORD(0))
    is_one_over = builder.and_(is_nonzero(code, rest), signs_differ)
    if operation is operator.mod:
        return builder.select(is_one_over, builder.add(rest, right), rest)
    return builder.sub(builder.sdiv(left, right), builder.zext(is_one_over, WORD))


def _whole_power(code: Code, base: Any, exponent: Any) -> Any:
    reason = "a whole number has a negative or very high power, and can be written as a float"
    code.require_between(exponent, 0, 1000, reason)
    with code.builder.goto_entry_block():
        product = code.builder.alloca(WORD)

    def multiply(_: Any) -> None:
        so_far = code.builder.load(product)
        code.builder.store(_of_integers(code, operator.mul, so_far, base), product)

    code.builder.store(WORD(1), product)
    code.repeat(lambda: exponent, multiply)
    return code.builder.load(product)


def _of_floats(code: Code, operation: Any, left: Value, right: Value, kind: Number) -> Any:
    builder = code.builder
    may_both_be_whole = all(kind_of(each).classes - FLOATS for each in (left, right))
    to_float = code.exact_float if may_both_be_whole else lambda word: _nearest_float(code, word)
    x, y = to_float(left.word), to_float(right.word)
    if operation in _PLAIN:
        result = getattr(builder, f"f{_PLAIN[operation]}")(x, y)
    elif operation is operator.truediv:
        result = builder.fdiv(x, y)
    elif operation is operator.pow:
        result = _float_power(code, x, y, kind_of(left).classes | kind_of(right).classes)
        if may_both_be_whole:
            is_negative = builder.fcmp_ordered("<", y, FLOAT(0))
            are_whole = builder.and_(_is_whole(code, x), _is_whole(code, y))
            code.decline_if(builder.and_(is_negative, are_whole), "a power is negative")
    else:
        result = _float_divmod(code, x, y)[operation is operator.mod]
    _require_finite(code, result)
    if kind.classes - FLOATS:
        # Python would keep every digit if both were whole. A larger operand must be a float.
        is_large = _is_beyond(code, result, LARGEST_EXACT - 1)
        is_float = builder.or_(*(_is_beyond(code, each, LARGEST_EXACT) for each in (x, y)))
        code.decline_if(builder.and_(is_large, builder.not_(is_float)), TOO_LARGE)
    return result


def _float_power(code: Code, x: Any, y: Any, classes: frozenset[type]) -> Any:
    result = code.call("pow", FLOAT, x, y)
    if classes - {bool, int, *FLOATS}:
        # With one of its whole numbers, NumPy may use a routine of its own in place of C's.
        _require_finite(code, result)
        numpys = call_python(code, "numpy", "power", x, y)
        reason = "NumPy's power rounds in its own way, which math.pow does not"
        code.decline_if(code.builder.fcmp_unordered("!=", result, numpys), reason)
    return result


def _float_divmod(code: Code, x: Any, y: Any) -> tuple[Any, Any]:
    builder = code.builder
    rest = code.call("fmod", FLOAT, x, y)
    for each in y, rest:
        _require_finite(code, each)
    quotient = builder.fdiv(builder.fsub(x, rest), y)
    signs_differ = builder.xor(*(builder.fcmp_ordered("<", each, FLOAT(0)) for each in (y, rest)))
    is_one_over = builder.and_(is_nonzero(code, rest), signs_differ)
    rest = builder.select(is_one_over, builder.fadd(rest, y), rest)
    quotient = builder.select(is_one_over, builder.fsub(quotient, FLOAT(1)), quotient)
    floor = code.call("llvm.floor.f64", FLOAT, quotient)
    is_nearer_above = builder.fcmp_ordered(">", builder.fsub(quotient, floor), FLOAT(0.5))
    return builder.select(is_nearer_above, builder.fadd(floor, FLOAT(1)), floor), rest


def _nearest_float(code: Code, word: Any) -> Any:
    return word if word.type == FLOAT else code.builder.sitofp(word, FLOAT)


def _is_whole(code: Code, word: Any) -> Any:
    return code.builder.fcmp_ordered("==", code.call("llvm.floor.f64", FLOAT, word), word)


def _is_beyond(code: Code, word: Any, limit: float) -> Any:
    """Generate code that tests whether a float is further from zero than a limit, or is a NaN."""
    size = code.call("llvm.fabs.f64", FLOAT, word)
    return code.builder.fcmp_unordered(">", size, FLOAT(float(limit)))


def _require_finite(code: Code, word: Any) -> None:
    code.decline_if(_is_beyond(code, word, float(np.finfo(float).max)), _NOT_FINITE)


def unary(code: Code, operation: Any, value: Value) -> Value:
    """Generate code for `-`, `+`, `~` or `abs` of a number."""
    builder, kind, word = code.builder, result_kind(operation, kind_of(value)), value.word
    if type(known := literal(value)) in (int, float):
        return constant(code, operation(known))
    if operation is operator.invert and np.bool_ in kind.classes:
        if len(kind.classes) > 1:
            cause = "~ means one thing for NumPy's booleans and another for Python's"
            raise UnsupportedError(cause, "Write not.")
        word = builder.xor(word, WORD(1))
    elif operation is operator.invert:
        word = builder.not_(word)
    elif operation is not operator.pos:
        zero = word.type(0)
        negated = (
            builder.fneg(word) if kind.is_float else _of_integers(code, operator.sub, zero, word)
        )
        is_negated = _compare(code, "<", word, zero) if operation is abs else BIT(1)
        word = builder.select(is_negated, negated, word)
    require_fit(code, word, kind)
    return Value(kind, (word,))


def cast(code: Code, value: Value, target: type) -> Value:
    """Generate code for a conversion such as `int(value)`, `float(value)` or `np.int8(value)`."""
    is_float, kind, word = kind_of(value).is_float, Number(frozenset({target})), value.word
    if target in BOOLEANS:
        return boolean(code, is_nonzero(code, word), kind)
    if target in FLOATS:
        return Value(kind, (_nearest_float(code, word),))
    if is_float:
        code.decline_if(_is_beyond(code, word, 2**62), TOO_LARGE)
        word = code.builder.fptosi(word, WORD)
    require_fit(code, word, kind)
    return Value(kind, (word,))


def stored_as(code: Code, value: Value, element: Number) -> Value:
    """Generate code that converts a number to an array's dtype, as storing it there would."""
    if len(element.classes) == 1:
        return cast(code, value, *element.classes)
    word = code.exact_float(value.word) if kind_of(value) else None
    is_odd = code.builder.not_(_is_whole(code, word))
    reason = "a fraction is put into an array that may hold whole numbers; give it dtype=float"
    code.decline_if(code.builder.or_(is_odd, _is_beyond(code, word, LARGEST_EXACT)), reason)
    return Value(element, (word,))


def rounding(function: Callable[[Any], Any], instruction: str) -> Primitive:
    """Make the compiled form of `round`, `math.floor` or the like, which gives a whole number."""

    def emit(code: Code, value: Value, /) -> Value:
        kind = result_kind(function, kind_of(value))
        rounded = code.call(f"llvm.{instruction}.f64", FLOAT, code.exact_float(value.word))
        whole = cast(code, Value(Number(FLOATS), (rounded,)), int)
        return code.convert(whole, kind)

    return Primitive(emit)


def from_c(function: Callable[..., Any], arity: int = 1) -> Primitive:
    """Make the compiled form of a function such as `math.sin`, which calls C's of the same name."""

    def emit(code: Code, *values: Value) -> Value:
        words = _finite_floats(code, function.__name__, values, arity)
        result = code.call(function.__name__, FLOAT, *words)
        _require_finite(code, result)
        return Value(result_kind(function, *map(kind_of, values)), (result,))

    return Primitive(emit)


def from_python(module: Any, name: str, arity: int = 1) -> Primitive:
    """Make the compiled form of a function such as `np.exp`, by calling back into Python.

    This is for functions whose results may be rounded differently from those of C's library.
    """

    def emit(code: Code, *values: Value) -> Value:
        words = _finite_floats(code, name, values, arity)
        kind = result_kind(getattr(module, name), *map(kind_of, values))
        return Value(kind, (call_python(code, module.__name__, name, *words),))

    return Primitive(emit)


def _finite_floats(code: Code, name: str, values: tuple[Value, ...], arity: int) -> list[Any]:
    if len(values) != arity or not all(isinstance(each.kind, Number) for each in values):
        given = " and ".join(describe(each.kind) for each in values)
        raise UnsupportedError(f"{name} of {given} does not compile")
    words = [code.exact_float(each.word) for each in values]
    for word in words:
        _require_finite(code, word)
    return words


def call_python(code: Code, module: str, name: str, *words: Any) -> Any:
    """Generate code that calls a Python module's function on numbers, and gets back a float.

    The call goes through Python's C interface.
    """

    def text(characters: str) -> Any:
        data = bytearray(f"{characters}\0".encode())
        return code.constant_memory(ir.ArrayType(ir.IntType(8), len(data))(data))

    def checked(result: Any) -> Any:
        with code.builder.if_then(
            is_null := code.builder.icmp_unsigned("==", result, POINTER(None))
        ):
            code.call("PyErr_Clear", ir.VoidType())
        code.decline_if(is_null, f"{name} raises an error")
        return result

    if "PyObject_CallMethod" not in code.module.globals:
        signature = ir.FunctionType(POINTER, [POINTER] * 3, var_arg=True)
        ir.Function(code.module, signature, "PyObject_CallMethod")
    owner = checked(code.call("PyImport_ImportModule", POINTER, text(module)))
    formats = "".join("d" if word.type == FLOAT else "L" for word in words)
    answer = code.call("PyObject_CallMethod", POINTER, owner, text(name), text(formats), *words)
    code.call("Py_DecRef", ir.VoidType(), owner)
    result = code.call("PyFloat_AsDouble", FLOAT, checked(answer))
    code.call("Py_DecRef", ir.VoidType(), answer)
    _require_finite(code, result)
    return result


@Primitive
def round_to_digits(code: Code, value: Value, digits: Value) -> Value:
    """Generate code for `round(value, digits)`.

    Python and NumPy round in different ways. If the value may be a float of either, the code tries
    both ways. Where they disagree it gives up, and Python scores the position instead.
    """
    kind, places = result_kind(_round_to_one_digit, kind_of(value)), index(code, digits)
    code.require_between(places, 0, 15, "it rounds to fewer than 0 or more than 15 digits")
    if not kind.is_float:
        return Value(kind, value.words)
    ways = {float: "builtins", np.float64: "numpy"}
    first, *others = (
        call_python(code, module, "round", value.word, places)
        for each, module in ways.items()
        if each in kind.classes
    )
    if kind.classes - FLOATS:
        others.append(code.builder.select(_is_whole(code, value.word), value.word, first))
    for other in others:
        reason = "Python and NumPy round this differently; write round(float(x), digits)"
        code.decline_if(code.builder.fcmp_unordered("!=", first, other), reason)
    return Value(kind, (first,))


def _round_to_one_digit(number: Any) -> Any:
    return round(number, 1)


@Primitive
def may_be(code: Code, value: Value, wanted: Value) -> Value:
    """Answer at compile time whether a value may be a number of a given class.

    A subclass does not count. As with `isinstance`, a tuple of classes may be given.
    """
    classes = [wanted] if isinstance(wanted.kind, Known) else wanted.items
    possible = value.kind.classes if isinstance(value.kind, Number) else ()
    return constant(code, any(Known(each) == one.kind for each in possible for one in classes))
