"""Generates machine code for NumPy's arrays: views, indexing, and operations on each element."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from arena.search.jit.users import arithmetic
from arena.search.jit.users.arithmetic import index, integer, kind_of, literal
from arena.search.jit.users.containers import (
    KEEP_NOTHING,
    checked_place,
    constant,
    slice_indices,
    text_of,
)
from arena.search.jit.users.emitter import BIT, Code, Primitive, is_literal
from arena.search.jit.users.kinds import (
    BOOLEANS,
    FLOATS,
    INT,
    NONE,
    NUMBERS,
    WORD,
    Array,
    Collection,
    Kind,
    Known,
    Layout,
    Number,
    Range,
    Tuple,
    UnsupportedError,
    Value,
    class_of,
    describe,
    join,
    tuple_of,
)

SHAPES_DIFFER = "the shapes of two arrays do not match"


def parts(array: Value) -> tuple[Array, list[Any], list[Any]]:
    """Return an array's compile-time type, its shape and its strides.

    Raises `UnsupportedError` if the value is not an array.
    """
    if not isinstance(array.kind, Array):
        raise UnsupportedError(f"it has {describe(array.kind)} where only an array compiles")
    ndim = array.kind.ndim
    return array.kind, [*array.words[1 : 1 + ndim]], [*array.words[1 + ndim :]]


def _view(kind: Array, data: Any, shape: list[Any], strides: list[Any], layout: Layout) -> Value:
    return Value(replace(kind, ndim=len(shape), layout=layout), (data, *shape, *strides))


def _product(code: Code, words: Sequence[Any]) -> Any:
    product = integer(WORD(1))
    for word in words:
        product = arithmetic.binary(code, operator.mul, product, integer(word))
    return product.word


def contiguous(code: Code, element: Number, data: Any, shape: list[Any]) -> Value:
    """Return a compiled array of a given shape, over memory that holds its elements row by row."""
    strides = [_product(code, shape[axis + 1 :]) for axis in range(len(shape))]
    return Value(Array(element, len(shape)), (data, *shape, *strides))


def _element(kind: Number) -> Number:
    """Return the compile-time type that numbers of a given type get as elements of an array.

    The dtype must be known, or else be one of int64 and float64, as when the board is multiplied by
    a weight that may be an int or a float. Any other doubt raises `UnsupportedError`.
    """
    classes = frozenset(np.dtype(each).type for each in kind.classes)
    if len(classes) > 1 and classes != {np.int64, np.float64}:
        cause = "the dtype of an array depends on the position"
        raise UnsupportedError(cause, "Put int(...) or float(...) round its numbers.")
    return Number(classes)


def _each_place(code: Code, shape: list[Any], body: Callable[[list[Any]], object]) -> None:
    def nest(place: list[Any]) -> None:
        if len(place) == len(shape):
            body(place)
        else:
            code.repeat(lambda: shape[len(place)], lambda count: nest([*place, count]))

    nest([])


def _address(code: Code, array: Value, place: list[Any]) -> Any:
    offsets = map(code.builder.mul, place, parts(array)[2])
    return code.at(array.word, reduce(code.builder.add, offsets))


def _read(code: Code, operand: Value, place: list[Any]) -> Value:
    if isinstance(operand.kind, Array):
        return code.load(_address(code, operand, place), operand.kind.element)
    return operand


def _stretched(code: Code, operand: Value, shape: list[Any]) -> Value:
    """Return a view of an array that is broadcast to a given shape. A number is returned as is."""
    if isinstance(operand.kind, Number):
        return operand
    builder, (kind, sizes, strides) = code.builder, parts(operand)
    if (extra := len(shape) - kind.ndim) < 0:
        raise UnsupportedError(SHAPES_DIFFER, "Give them the same number of dimensions.")
    for axis, size in enumerate(sizes):
        if size != shape[extra + axis]:
            differs = builder.icmp_signed("!=", size, shape[extra + axis])
            is_long = builder.icmp_signed("!=", size, WORD(1))
            code.decline_if(builder.and_(differs, is_long), SHAPES_DIFFER)
            strides[axis] = builder.select(differs, WORD(0), strides[axis])
    return _view(kind, operand.word, shape, [WORD(0)] * extra + strides, kind.layout)


def elementwise(code: Code, kind: Number, work: Callable[..., Value], *operands: Value) -> Value:
    """Generate a loop that applies a function to arrays element by element, giving a new array.

    The operands are broadcast to one shape. `work` generates the code for one element of the
    result, and `kind` is the compile-time type of that element.
    """
    arrays = [parts(each) for each in operands if not isinstance(each.kind, Number)]
    shape = [WORD(1)] * max(each.ndim for each, _, _ in arrays)
    for _, sizes, _ in arrays:
        for axis, size in enumerate(sizes, len(shape) - len(sizes)):
            if shape[axis] == WORD(1):
                shape[axis] = size
            elif not is_literal(shape[axis]) and shape[axis] != size:
                is_one = code.builder.icmp_signed("==", shape[axis], WORD(1))
                shape[axis] = code.builder.select(is_one, size, shape[axis])
    stretched = [_stretched(code, each, shape) for each in operands]
    result = contiguous(code, _element(kind), code.allocate(_product(code, shape)), shape)

    def write(place: list[Any]) -> None:
        value = work(*(_read(code, each, place) for each in stretched))
        code.store(_address(code, result, place), code.convert(value, kind).words)

    _each_place(code, shape, write)
    # NumPy lays a result out as its operands are laid out.
    if any(each.ndim > 1 and each.layout is Layout.UNKNOWN for each, _, _ in arrays):
        return Value(replace(parts(result)[0], layout=Layout.UNKNOWN), result.words)
    return result


def _numbers_in(operand: Value) -> Number:
    return operand.kind.element if isinstance(operand.kind, Array) else kind_of(operand)


def binary(code: Code, operation: Any, left: Value, right: Value) -> Value:
    """Generate code for an elementwise operation such as `+` or `==`, with at least one array."""
    kinds = _numbers_in(left), _numbers_in(right)
    kind = arithmetic.result_kind(operation, *kinds)
    if operation is operator.pow and (kind.is_float or kinds[0].classes & BOOLEANS):
        if kinds[0].is_float and literal(right) == 2 and right.kind == INT:
            return binary(code, operator.mul, left, left)
        raise UnsupportedError("it takes powers of an array of floats or booleans", "Use a loop.")
    if isinstance(right.kind, Number) and operation not in arithmetic.COMPARISONS:
        arithmetic.require_fit(code, right.word, kind)  # NumPy tests it even with no elements.
    if isinstance(left.kind, Number) and operation not in arithmetic.COMPARISONS:
        arithmetic.require_fit(code, left.word, kind)

    def work(one: Value, other: Value) -> Value:
        return arithmetic.binary(code, operation, one, other, wraps=True)

    return elementwise(code, kind, work, left, right)


def unary(code: Code, operation: Any, array: Value) -> Value:
    """Generate code for `-`, `+`, `~` or `abs` of each element of an array."""
    kind = arithmetic.result_kind(operation, _numbers_in(array))
    return elementwise(code, kind, lambda each: arithmetic.unary(code, operation, each), array)


def in_place(code: Code, operation: Any, array: Value, other: Value) -> Value:
    """Generate code for `array += other` or the like, which changes the array in place."""
    result = binary(code, operation, array, other)
    if _numbers_in(result) != _numbers_in(array) or len(_numbers_in(array).classes) > 1:
        cause = f"it may put {describe(result.kind)} into {describe(array.kind)}"
        raise UnsupportedError(cause, "Write a = a + b, or make the array with dtype=float.")
    assign(code, array, result)
    return array


def _is_basic(given: Value) -> bool:
    if isinstance(given.kind, Number) and given.kind.classes & BOOLEANS:
        raise UnsupportedError("it indexes an array with a boolean", "Put int(...) round it.")
    return class_of(given.kind) not in (list, tuple, range, np.ndarray)


def _indices(given: Value) -> list[Value]:
    if isinstance(given.kind, Collection) and given.kind.container is tuple:
        cause = "an index or a shape is a tuple of unknown length"
        raise UnsupportedError(cause, "Write out its items: (cell[0], cell[1]).")
    return given.items if isinstance(given.kind, Tuple) else [given]


def is_basic_index(given: Value) -> bool:
    """Return whether an array's index has only integers and slices, so that no copy is needed."""
    return all(_is_basic(each) for each in _indices(given))


def view_at(code: Code, array: Value, given: Value) -> Value:
    """Generate code for `array[index]`, where the index has only integers and slices.

    The result is always a view of the array. A single element is a view with no dimensions.
    """
    builder, (kind, sizes, steps) = code.builder, parts(array)
    indices = _indices(given)
    if len(indices) > kind.ndim:
        raise UnsupportedError(f"it gives {describe(kind)} too many indices", "Correct the index.")
    data, shape, strides, layout = array.word, [], [], kind.layout
    for each, size, stride in zip(indices, sizes, steps, strict=False):
        if isinstance(each.kind, Known) and isinstance(each.kind.value, slice):
            start, step, count = slice_indices(code, each.kind.value, size)
            shape.append(count)
            strides.append(builder.mul(stride, step))
            is_whole_rows = len(shape) == 1 and each is indices[-1] and step == WORD(1)
            layout = layout if is_whole_rows else max(layout, Layout.ROW_BY_ROW)
        else:
            start = checked_place(code, each, size)
        data = code.at(data, builder.mul(start, stride))
    shape, strides = shape + sizes[len(indices) :], strides + steps[len(indices) :]
    return _view(kind, data, shape, strides, layout)


def row_at(code: Code, array: Value, place: Any) -> Value:
    """Generate code for `array[place]`, for an integer index that is known to be in range."""
    kind, shape, strides = parts(array)
    data = code.at(array.word, code.builder.mul(place, strides[0]))
    return loaded(code, _view(kind, data, shape[1:], strides[1:], kind.layout))


def loaded(code: Code, view: Value) -> Value:
    """Return the result of indexing an array, given the view that the index picked out.

    A view with no dimensions is one element, so its number is read. Any other is returned as it is.
    """
    kind = parts(view)[0]
    return view if kind.ndim else code.load(view.word, kind.element)


def assign(code: Code, view: Value, value: Value) -> None:
    """Generate code for `view[...] = value`, broadcasting the value as NumPy does."""
    kind, shape, _ = parts(view)
    if kind.is_read_only:
        raise UnsupportedError("it changes an array of its module, or a diagonal", KEEP_NOTHING)
    for board in kind.boards:
        board.root.is_changed = True
    if isinstance(value.kind, Array):
        # This is a copy, since the two may overlap.
        value = _stretched(code, _converted(code, value, kind.element), shape)
    else:
        value = arithmetic.stored_as(code, value, kind.element)

    def write(place: list[Any]) -> None:
        target = _address(code, view, place) if place else view.word
        code.store(target, _read(code, value, place).words)

    _each_place(code, shape, write)


def _converted(code: Code, array: Value, element: Number) -> Value:
    def convert(each: Value) -> Value:
        return each if each.kind == element else arithmetic.stored_as(code, each, element)

    return elementwise(code, element, convert, array)


def attribute(code: Code, array: Value, name: str) -> Value | None:
    """Return an array's attribute, such as `shape`, or None if it is not one that compiles."""
    kind, shape, strides = parts(array)
    match name:
        case "shape":
            return tuple_of([*map(integer, shape)])
        case "size":
            return integer(_product(code, shape))
        case "ndim":
            return constant(code, kind.ndim)
        case "dtype":
            return Value(Known(kind.element))
        case "T":
            layout = Layout.UNKNOWN if kind.ndim > 1 else kind.layout
            return _view(kind, array.word, shape[::-1], strides[::-1], layout)
    return None


def _dtype(code: Code, given: Value) -> Number:
    named = given.kind.value if isinstance(given.kind, Known) else text_of(code, given)
    if isinstance(named, Number):
        return named
    for each in NUMBERS:
        if named is each or (isinstance(named, str) and named == each.__name__):
            return _element(Number(frozenset({each})))
    raise UnsupportedError("this dtype does not compile", "Use int, float or bool.")


def _sizes(code: Code, shape: Value) -> list[Any]:
    sizes = _indices(shape)
    if not sizes or not all(_is_basic(each) for each in sizes):
        raise UnsupportedError("this shape does not compile", "Write it as (rows, columns).")
    return [index(code, each) for each in sizes]


@Primitive
def filled(code: Code, shape: Value, value: Value, dtype: Value) -> Value:
    """Generate code for `np.full(shape, value, dtype)`."""
    sizes = _sizes(code, shape)
    for size in sizes:
        code.require_between(size, 0, 2**20, "the size of an array is negative or very large")
    array = contiguous(code, _dtype(code, dtype), code.allocate(_product(code, sizes)), sizes)
    assign(code, array, value)
    return array


@Primitive
def astype(code: Code, array: Value, /, dtype: Value) -> Value:
    """Generate code for `array.astype(dtype)`."""
    return _converted(code, array, _dtype(code, dtype))


@Primitive
def copy(code: Code, array: Value, /) -> Value:
    """Generate code for `array.copy()`.

    The copy is always stored row by row, whereas `np.copy` keeps the original's order in memory.
    """
    kind = parts(array)[0]
    return _converted(
        code, Value(replace(kind, layout=Layout.CONTIGUOUS), array.words), kind.element
    )


@Primitive
def dtype_for(code: Code, value: Value) -> Value:
    """Return the dtype that `np.array` would choose for a number, or for nested lists of them."""

    def numbers_in(kind: Kind) -> Kind:
        match kind:
            case Number():
                return kind
            case Array():
                return kind.element
            case Range():
                return INT
            case Tuple() if kind.items:
                return reduce(join, map(numbers_in, kind.items))
            case Collection() if kind.container is not set:
                if not kind.item:
                    raise UnsupportedError("it makes an array of a list that is always empty")
                return numbers_in(kind.item)
        raise UnsupportedError(f"it makes an array of {describe(kind)}", "Use lists of numbers.")

    return Value(Known(_element(kind_of(Value(numbers_in(value.kind))))))


@Primitive
def is_contiguous(code: Code, array: Value) -> Value:
    """Answer at compile time whether NumPy is sure to store an array row by row with no gaps."""
    return constant(code, parts(array)[0].layout is Layout.CONTIGUOUS)


@Primitive
def has_dtype(code: Code, array: Value, dtype: Value) -> Value:
    """Answer at compile time whether an array has a given dtype, or refuse if that is not known."""
    element = parts(array)[0].element
    if len(element.classes) > 1:
        raise UnsupportedError("the dtype of an array depends on the position", "Write np.array.")
    return constant(code, element == _dtype(code, dtype))


@Primitive
def holds(code: Code, array: Value, wanted: Value) -> Value:
    """Answer at compile time whether an array's elements may be of a class, such as float64."""
    return arithmetic.may_be.emit(code, Value(parts(array)[0].element), wanted)


@Primitive
def reshape(code: Code, array: Value, shape: Value) -> Value:
    """Generate code for `array.reshape(shape)`, which is a view of the same elements."""
    builder, (kind, old_sizes, _) = code.builder, parts(array)
    if kind.layout is not Layout.CONTIGUOUS:
        cause = "it reshapes a part of an array, which may or may not make a copy"
        raise UnsupportedError(cause, "Write flatten(), or copy() it first.")
    sizes, total = _sizes(code, shape), _product(code, old_sizes)
    if WORD(-1) in sizes:
        at = sizes.index(WORD(-1))
        others = integer(_product(code, sizes[:at] + sizes[at + 1 :]))
        sizes[at] = arithmetic.binary(code, operator.floordiv, integer(total), others).word
    for size in sizes:
        code.require_between(size, 0, 2**32, SHAPES_DIFFER)
    code.decline_if(builder.icmp_signed("!=", _product(code, sizes), total), SHAPES_DIFFER)
    words = contiguous(code, kind.element, array.word, sizes).words
    return Value(replace(kind, ndim=len(sizes)), words)


@Primitive
def ravel(code: Code, array: Value) -> Value:
    """Generate code for `array.ravel()`: a view if the elements have no gaps, or else a copy."""
    builder, (kind, shape, strides) = code.builder, parts(array)
    if kind.layout is Layout.UNKNOWN:
        raise UnsupportedError("ravel may or may not copy this array", "Write flatten().")
    has_gaps = BIT(0)
    if kind.layout is not Layout.CONTIGUOUS:
        for axis, size in enumerate(shape):
            is_off = builder.icmp_signed("!=", strides[axis], _product(code, shape[axis + 1 :]))
            is_long = builder.icmp_signed(">", size, WORD(1))
            has_gaps = builder.or_(has_gaps, builder.and_(is_off, is_long))
    whole = Value(replace(kind, layout=Layout.CONTIGUOUS), array.words)
    source = code.choose(has_gaps, lambda: copy.emit(code, array), lambda: whole)
    return reshape.emit(code, source, constant(code, -1))


@Primitive
def sqrt(code: Code, value: Value, /) -> Value:
    """Generate code for `np.sqrt` of a number or of an array."""
    root = partial(arithmetic.from_c(np.sqrt).emit, code)
    if not isinstance(value.kind, Array):
        return root(value)
    return elementwise(code, arithmetic.result_kind(np.sqrt, value.kind.element), root, value)


@Primitive
def diagonal(code: Code, array: Value) -> Value:
    """Generate code for `array.diagonal()`, which is a read-only view."""
    builder, (kind, shape, strides) = code.builder, parts(array)
    size = builder.select(builder.icmp_signed("<", *shape), *shape)
    kind = replace(kind, is_read_only=True)
    return _view(kind, array.word, [size], [builder.add(*strides)], Layout.UNKNOWN)


@Primitive
def where(code: Code, condition: Value, one: Value, other: Value) -> Value:
    """Generate code for `np.where(condition, one, other)`."""
    kind = arithmetic.result_kind(_either, _numbers_in(one), _numbers_in(other))
    if not any(isinstance(each.kind, Array) for each in (condition, one, other)):
        raise UnsupportedError("np.where is given no array", "Write x if condition else y.")

    def pick(test: Value, *choices: Value) -> Value:
        words = [code.convert(each, kind).word for each in choices]
        for word in words:
            arithmetic.require_fit(code, word, kind)
        return Value(kind, (code.builder.select(arithmetic.is_nonzero(code, test.word), *words),))

    return elementwise(code, kind, pick, condition, one, other)


def _either(one: Any, other: Any) -> Any:
    return np.where([True], one, other)[0]


@Primitive
def wrapping_add(code: Code, total: Value, element: Value) -> Value:
    """Generate code that adds an array's element to an integer sum, overflowing as NumPy does."""
    if not kind_of(element).classes.isdisjoint(FLOATS | {np.uint8, np.uint16, np.uint32}):
        raise UnsupportedError("NumPy's sum of unsigned numbers is a uint64", "Use astype(int).")
    return Value(total.kind, (code.builder.add(total.word, element.word),))


@Primitive
def as_element_of(code: Code, value: Value, array: Value) -> Value:
    """Return a float, such as an array's sum, with the compile-time type of the array's elements.

    That type may leave open whether the elements are int64 or float64. No code is generated.
    """
    return Value(parts(array)[0].element, value.words)


@Primitive
def initialise(code: Code, array: Value, given: Value, value: Value) -> Value:
    """Generate code that sets one element of an array that is still being built.

    Unlike an ordinary assignment, it accepts a fraction where the dtype may be either int64 or
    float64, since a new array takes its dtype from its elements.
    """
    cell, element = view_at(code, array, given), parts(array)[0].element
    if len(element.classes) > 1 and kind_of(value):
        code.store(cell.word, code.convert(value, element).words)
    else:
        assign(code, cell, value)
    return NONE


@Primitive
def is_nested(code: Code, values: Value) -> Value:
    """Answer at compile time whether a list or a tuple holds anything but numbers, such as rows."""
    kind = values.kind
    items = kind.items if isinstance(kind, Tuple) else [getattr(kind, "item", None) or INT]
    return constant(code, not all(isinstance(each, Number) for each in items))


@Primitive
def look_up(code: Code, table: Value, places: Value) -> Value:
    """Generate code for `table[places]`, where a 1-D array is indexed by an array of indices."""

    def entry(place: Value) -> Value:
        return loaded(code, view_at(code, table, place))

    return elementwise(code, parts(table)[0].element, entry, places)
