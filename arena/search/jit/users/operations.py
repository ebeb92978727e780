"""Compiles Python's operators, choosing the right code for the types of their operands."""

import operator
from collections import deque
from typing import Any

import numpy as np

from arena.search.jit.users import arithmetic, arrays, containers, library, numpy_library
from arena.search.jit.users.arithmetic import COMPARISONS, boolean, is_nonzero, literal
from arena.search.jit.users.containers import (
    Body,
    Generator,
    as_dict,
    constant,
    for_number_or_sequence,
    length,
    text_of,
)
from arena.search.jit.users.emitter import BIT, Code, Primitive, is_literal
from arena.search.jit.users.kinds import (
    BOOL,
    BOOLEANS,
    NONE,
    WORD,
    Array,
    Collection,
    Kind,
    Known,
    Maybe,
    Number,
    NumberOrSequence,
    Text,
    Tuple,
    UnsupportedError,
    Value,
    class_of,
    describe,
    tuple_of,
)

_MISMATCH = "the number of values does not match the number of variables"
_SEQUENCES = list, tuple, range
_OF_SETS = {
    operator.or_: library.union,
    operator.and_: library.intersection,
    operator.sub: library.difference,
    operator.le: library.issubset,
    operator.ge: library.issuperset,
}
_IN_PLACE_OF_SETS = {operator.or_: library.update, operator.sub: library.difference_update}
_LONGEST_SHORT_TUPLE = 6
_EMPTY_TUPLE = tuple_of([])
_EITHER = Number(BOOLEANS)
"""The compile-time type of a boolean that may be either Python's `bool` or NumPy's."""


def for_each(code: Code, items: Value, body: Body) -> None:
    """Generate a loop over the items of a sequence, a dict or a generator.

    `body` is a function that generates the code for one item.
    """
    items = code.present(items)
    if class_of(items.kind) is dict:
        items = code.inline(library.dict_keys, items)
    if isinstance(items.kind, Known) and isinstance(items.kind.value, Generator):
        items.kind.value.run(body)
        return
    if class_of(items.kind) is set:
        items = containers.in_order(code, items)
    if class_of(items.kind) is deque:
        raise UnsupportedError("it loops over a deque", "Use a list.")
    item_at = arrays.row_at if isinstance(items.kind, Array) else containers.item_at
    code.repeat(lambda: length.emit(code, items).word, lambda at: body(item_at(code, items, at)))


def unpack(code: Code, items: Value, count: int, star: int | None = None) -> list[Value]:
    """Generate code that unpacks a sequence, as `row, column = cell` does, and return the items.

    `star` is the place of a variable such as `*rest`, if one of the `count` variables is starred.
    """
    items = code.present(items)
    if star is not None:
        items, after = code.inline(library.list_, items), count - star - 1
        code.require_between(length.emit(code, items).word, count - 1, 2**32, _MISMATCH)
        rest = slice(star, -after or None)
        places = (*range(star), rest, *range(-after, 0))
        return [get_item(code, items, constant(code, place)) for place in places]
    if isinstance(items.kind, Tuple) and len(items.kind.items) == count:
        return items.items
    if class_of(items.kind) not in (*_SEQUENCES, np.ndarray):
        items = code.inline(library.list_, items)
    code.require_between(length.emit(code, items).word, count, count, _MISMATCH)
    return [get_item(code, items, constant(code, at)) for at in range(count)]


def truth(code: Code, value: Value) -> Any:
    """Generate code for the test that `if value` makes, and return the one-bit result."""
    match value.kind:
        case Number():
            return is_nonzero(code, value.word)
        case Known(None):
            return BIT(0)
        case Maybe():
            either = code.choose(
                containers.is_none(code, value),
                lambda: constant(code, False),
                lambda: boolean(code, truth(code, code.present(value))),
            )
            return is_nonzero(code, either.word)
        case NumberOrSequence():
            either = for_number_or_sequence(
                code, value, lambda one: boolean(code, truth(code, one))
            )
            return is_nonzero(code, either.word)
        case Array():
            raise UnsupportedError("it tests the truth of an array", "Write .any() or .all().")
    return is_nonzero(code, length.emit(code, value).word)


def negation(code: Code, value: Value) -> Value:
    """Generate code for `not value`."""
    zero = arithmetic.integer(WORD(0))
    return arithmetic.binary(code, operator.eq, boolean(code, truth(code, value)), zero)


def unary(code: Code, operation: Any, value: Value) -> Value:
    """Generate code for `-`, `+`, `~` or `abs` of a number or an array."""
    value = code.present(value)
    if isinstance(value.kind, Array):
        return arrays.unary(code, operation, value)
    return arithmetic.unary(code, operation, value)


def binary(code: Code, operation: Any, left: Value, right: Value) -> Value:
    """Generate code for an operator such as `+` or `<`, on numbers, arrays or other operands."""
    is_equality = operation in (operator.eq, operator.ne)
    if is_equality and (equal := _equal_without_numbers(code, left, right)):
        answer = equal if operation is operator.eq else negation(code, equal)
        return Value(equal.kind, answer.words)
    left, right = code.present(left), code.present(right)
    classes = class_of(left.kind), class_of(right.kind)
    if isinstance(left.kind, Number) and isinstance(right.kind, Number):
        return arithmetic.binary(code, operation, left, right)
    if np.ndarray in classes and operation is operator.matmul:
        return code.inline(numpy_library.dot, left, right)
    if np.ndarray in classes:
        return arrays.binary(code, operation, _as_operand(code, left), _as_operand(code, right))
    if operation is operator.add and isinstance(left.kind, Tuple) and isinstance(right.kind, Tuple):
        return tuple_of(left.items + right.items)
    if classes in ((list, list), (tuple, tuple)):
        if operation is operator.add:
            return code.inline(library.concatenate, left, right)
        if operation in COMPARISONS:
            order = code.inline(library.order, left, right)
            return Value(_EITHER, binary(code, operation, order, constant(code, 0)).words)
    if classes == (set, set) and operation in _OF_SETS:
        return code.inline(_OF_SETS[operation], left, right)
    if operation is operator.mul and classes in ((list, None), (tuple, None)):
        return code.inline(library.repeat, left, right)
    if operation is operator.mul and classes in ((None, list), (None, tuple)):
        return code.inline(library.repeat, right, left)
    if _are_sequence_and_plain_number(left.kind, right.kind):
        code.fail("it has a list or a tuple where a number should be")
    name = operation.__name__.strip("_")
    cause = f"{name} does not compile for {describe(left.kind)} and {describe(right.kind)}"
    raise UnsupportedError(cause)


def _equal_without_numbers(code: Code, left: Value, right: Value) -> Value | None:
    """Generate code for `left == right`, for operands such as strings, lists, sets and None.

    Returns None if the operands are two numbers or include an array. The caller handles those.
    """
    kinds = left.kind, right.kind
    classes = {*map(class_of, kinds)}
    if all(isinstance(kind, Number) for kind in kinds):
        return None
    if isinstance(left.kind, NumberOrSequence):
        return for_number_or_sequence(code, left, lambda one: binary(code, operator.eq, one, right))
    if isinstance(right.kind, NumberOrSequence):
        return _equal_without_numbers(code, right, left)
    if any(isinstance(kind, Maybe) or kind == NONE.kind for kind in kinds):
        if any(isinstance(getattr(kind, "inner", kind), Array) for kind in kinds):
            raise UnsupportedError("it may compare an array with None", "Write is None.")
        return Value(_EITHER, code.inline(library.equal_or_none, left, right).words)
    if np.ndarray in classes:
        return None
    if classes == {str}:
        return containers.same_text(code, left, right)
    if classes == {str, None}:
        return Value(_EITHER, (WORD(0),))
    if classes == {list, tuple} or _are_sequence_and_plain_number(*kinds):
        return constant(code, False)
    if all(map(_is_tuple_of_numbers, kinds)) and len(left.words) == len(right.words):
        equal = constant(code, True)
        for pair in zip(left.items, right.items, strict=True):
            equal = binary(code, operator.and_, equal, binary(code, operator.eq, *pair))
        return Value(BOOL, equal.words)
    if classes in ({list}, {tuple}):
        return code.inline(library.equal_sequences, left, right)
    if classes == {set}:
        return code.inline(library.equal_sets, left, right)
    raise UnsupportedError(f"it compares {describe(left.kind)} with {describe(right.kind)}")


def _is_tuple_of_numbers(kind: Kind) -> bool:
    return isinstance(kind, Tuple) and all(isinstance(item, Number) for item in kind.items)


def _are_sequence_and_plain_number(*kinds: Kind) -> bool:
    """Return whether one operand is a list or a tuple, and the other one of Python's own numbers.

    One of NumPy's numbers would treat the sequence as an array.
    """
    numbers = (kind for kind in kinds if isinstance(kind, Number))
    has_number = any(kind.classes <= {bool, int, float} for kind in numbers)
    return has_number and any(class_of(kind) in (list, tuple) for kind in kinds)


def is_same(code: Code, left: Value, right: Value) -> Value:
    """Generate code for `left is right`, which compiles only for None, True and False."""
    if right.kind == NONE.kind:
        return boolean(code, containers.is_none(code, left))
    if isinstance(left.kind, NumberOrSequence):
        return for_number_or_sequence(code, left, lambda one: is_same(code, one, right))
    if class_of(left.kind) in _SEQUENCES and right.kind == BOOL:
        return constant(code, False)
    if left.kind == right.kind == BOOL:
        return arithmetic.binary(code, operator.eq, left, right)
    raise UnsupportedError("is compiles only for None, and for Python's own booleans", "Write ==.")


def _as_operand(code: Code, value: Value) -> Value:
    is_sequence = class_of(value.kind) in _SEQUENCES
    return code.inline(numpy_library.array, value) if is_sequence else value


def in_place(code: Code, operation: Any, left: Value, right: Value) -> Value:
    """Generate code for `left += right` or the like, which changes a list or an array in place."""
    left = code.present(left)
    if isinstance(left.kind, Array) and operation is operator.matmul:
        raise UnsupportedError("@= does not compile", "Write a = a @ b.")
    if isinstance(left.kind, Array):
        return arrays.in_place(code, operation, left, _as_operand(code, code.present(right)))
    if class_of(left.kind) is set:
        if operation not in _IN_PLACE_OF_SETS or class_of(right.kind) is not set:
            raise UnsupportedError("only |= and -= change a set in place", "Write a = a & b.")
        code.inline(_IN_PLACE_OF_SETS[operation], left, right)
        return left
    if class_of(left.kind) is not list:
        return binary(code, operation, left, right)
    if operation is not operator.add or isinstance(code.present(right).kind, Array):
        raise UnsupportedError("only += with a list changes a list in place", "Write a = a * n.")
    code.inline(library.extend, left, right)
    return left


def _known_key(code: Code, table: Value, key: Value) -> tuple[dict[Any, Any], Any] | None:
    """Return the dict and the key of a lookup if both are known at compile time, or else None."""
    known = text_of(code, key) if isinstance(key.kind, Text) else literal(key)
    if isinstance(table.kind, Known) and type(table.kind.value) is dict and known is not None:
        return table.kind.value, known
    return None


def contains(code: Code, items: Value, wanted: Value) -> Value:
    """Generate code for `wanted in items`."""
    if known := _known_key(code, items, wanted):
        return constant(code, known[1] in known[0])
    return code.inline(library.contains, as_dict(code, code.present(items)), wanted)


def _subscript(code: Code, items: Value, given: Value) -> tuple[Value, Value]:
    """Return a container and an index for it, with an array's index in its plainest form."""
    items = code.present(items)
    generator = items.kind.value if isinstance(items.kind, Known) else None
    if isinstance(generator, Generator) and generator.array:
        return generator.array, code.inline(numpy_library.place_of_flat, generator.array, given)
    if not isinstance(items.kind, Array):
        return items, given
    if isinstance(given.kind, NumberOrSequence | Maybe):
        given = code.present(given)
    if isinstance(given.kind, Collection) and given.kind.container is tuple:
        given = tuple_of(unpack(code, given, items.kind.ndim))
    return items, given


def _part_of_tuple(items: Value, part: slice) -> Value | None:
    """Return a slice of a tuple, such as `move[:2]`, if its items are known at compile time."""
    ends = part.start, part.stop, part.step
    if not all(end.kind == NONE.kind or type(literal(end)) is int for end in ends):
        return None
    known = slice(*map(literal, ends))
    return None if known.step == 0 else tuple_of(items.items[known])


def get_item(code: Code, items: Value, given: Value) -> Value:
    """Generate code for `items[index]`, for any container that can be indexed."""
    items, given = _subscript(code, items, given)
    if known := _known_key(code, items, given):
        table, key = known
        return constant(code, table[key]) if key in table else code.fail(library.NO_SUCH_KEY)
    if class_of(items.kind) is dict:
        return code.inline(library.dict_item, items, given)
    if isinstance(items.kind, Array):
        if arrays.is_basic_index(given):
            return arrays.loaded(code, arrays.view_at(code, items, given))
        return code.inline(numpy_library.select, items, given)
    if isinstance(given.kind, Known) and isinstance(given.kind.value, slice):
        is_tuple = isinstance(items.kind, Tuple)
        part = _part_of_tuple(items, given.kind.value) if is_tuple else None
        return part or code.inline(library.get_slice, items, given)
    return containers.get_item(code, items, given)


def set_item(code: Code, items: Value, given: Value, value: Value) -> None:
    """Generate code for `items[index] = value`, for a list, a dict or an array."""
    items, given = _subscript(code, items, given)
    if class_of(items.kind) is dict:
        code.inline(library.set_dict_item, items, given, value)
    elif isinstance(items.kind, Array) and arrays.is_basic_index(given):
        view = arrays.view_at(code, items, given)
        arrays.assign(code, view, _as_operand(code, value))
    elif isinstance(items.kind, Array):
        code.inline(numpy_library.fill, items, given, value)
    elif class_of(given.kind) is slice:
        code.inline(library.set_slice, items, given, value)
    else:
        containers.set_item(code, items, given, value)


def converter(target: type) -> Primitive:
    """Make the compiled form of `int`, `float`, `bool`, or one of NumPy's classes of number."""

    def emit(code: Code, value: Value, /) -> Value:
        if target is bool:
            return boolean(code, truth(code, value))
        if target is float and (text := text_of(code, value)) in ("inf", "-inf", "Inf", "-Inf"):
            return constant(code, float(str(text)))
        return arithmetic.cast(code, code.present(value), target)

    return Primitive(emit)


@Primitive
def as_tuple(code: Code, items: Value = _EMPTY_TUPLE, /) -> Value:
    """Generate code for `tuple(items)`. A short array, as from `np.argwhere`, needs no memory."""
    if isinstance(items.kind, Tuple):
        return tuple_of(items.items)
    size = items.words[1] if isinstance(items.kind, Array) else None
    if size and is_literal(size) and size.constant <= _LONGEST_SHORT_TUPLE:
        return tuple_of(unpack(code, items, size.constant))
    return code.inline(library.tuple_, items)


@Primitive
def absolute(code: Code, value: Value, /) -> Value:
    """Generate code for `abs(value)`."""
    return unary(code, abs, value)
