"""NumPy's functions, rewritten in the subset of Python that Arena compiles.

Python never runs these. When a user's heuristic calls NumPy, the compiler translates the version
here in its place, as it does with the built-in functions in `library.py`.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from arena.search.jit.users import arrays
from arena.search.jit.users.arithmetic import may_be
from arena.search.jit.users.arrays import astype, dtype_for, filled, holds, initialise
from arena.search.jit.users.containers import as_index, decline_if, refuse

_COUNT = type(np.count_nonzero([1]))
"""The class that `np.count_nonzero` returns: Python's int in older NumPy, and NumPy's in newer."""
_NARROW = np.int8, np.int16, np.int32, np.uint8, np.uint16, np.uint32
_BLOCK = 128
_ANY_ORDER = (
    "the rounding of a sum of fractions depends on NumPy's order; "
    "np.sum of a row or of a whole array compiles, and so does a loop"
)

# Making arrays


def zeros(shape: Any, dtype: Any = float) -> Any:
    return filled(shape, 0, dtype)


def ones(shape: Any, dtype: Any = float) -> Any:
    return filled(shape, 1, dtype)


def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    return filled(shape, fill_value, dtype_for(fill_value) if dtype is None else dtype)


def zeros_like(a: Any, dtype: Any = None) -> Any:
    result = array(a, dtype)
    result[:] = 0
    return result


def ones_like(a: Any, dtype: Any = None) -> Any:
    result = array(a, dtype)
    result[:] = 1
    return result


def fill_all(values: Any, value: Any, /) -> None:
    if _is_sequence(value):
        refuse("fill is given several numbers", "Give it one.")
    values[:] = value


def arange(*ends: Any) -> Any:
    for end in ends:
        if may_be(end, bool) or may_be(end, _NARROW):
            refuse("np.arange is given a boolean or a narrow number", "Put int(...) round it.")
    return array(range(*ends))


def array(values: Any, /, dtype: Any = None) -> Any:
    if isinstance(values, np.ndarray):
        return astype(values, values.dtype if dtype is None else dtype)
    element = dtype_for(values) if dtype is None else dtype
    if not _is_sequence(values):
        refuse("it makes an array of something that is not a list", "Give it a list.")
    decline_if(dtype is None and len(values) == 0, "it makes an array of an empty list")
    if not arrays.is_nested(values):
        line = filled(len(values), 0, element)
        for at in range(len(values)):
            initialise(line, at, values[at])
        return line
    width = len(values[0])
    decline_if(width == 0, "it makes an array of empty lists")
    table = filled((len(values), width), 0, element)
    for row in range(len(values)):
        cells = values[row]
        if not _is_sequence(cells):
            refuse("it makes an array of something that is not a list", "Give it lists.")
        decline_if(len(cells) != width, "the rows of an array differ in length")
        for column in range(width):
            initialise(table, (row, column), cells[column])
    return table


def _is_sequence(values: Any) -> bool:
    return isinstance(values, (list, tuple, range, np.ndarray))


def asarray(a: Any, dtype: Any = None) -> Any:
    is_ready = isinstance(a, np.ndarray) and (dtype is None or arrays.has_dtype(a, dtype))
    return a if is_ready else array(a, dtype)


def copy(a: Any) -> Any:
    return array(a)


def tolist(values: Any, /) -> Any:
    if values.ndim > 1:
        return [tolist(row) for row in values]
    if holds(values, np.float64) and holds(values, np.int64):
        refuse("the dtype of an array depends on the position", "Give it dtype=float.")
    if holds(values, np.float64):
        return [float(each) for each in values]
    return [bool(each) if holds(values, np.bool_) else int(each) for each in values]


# Views


def flat(values: Any, /) -> Iterator[Any]:
    if values.ndim == 1:
        return (each for each in values)
    return (each for row in values for each in flat(row))


def place_of_flat(values: Any, at: Any) -> Any:
    """Return the index of the element `values.flat[at]`."""
    if may_be(at, bool):
        refuse("it indexes an array with a boolean", "Put int(...) round it.")
    return as_index(at) if values.ndim == 1 else divmod(as_index(at), _table(values).shape[1])


def shape(a: Any) -> Any:
    return asarray(a).shape


def size(a: Any) -> Any:
    return asarray(a).size


def unravel_index(indices: Any, shape: Any) -> Any:
    height, width = shape
    at, size = as_index(indices), as_index(height) * as_index(width)
    decline_if(height < 0 or not 0 <= at < size, "an index is out of range")
    return np.int64(at // as_index(width)), np.int64(at % as_index(width))


def column_stack(tup: Any) -> Any:
    return _table(array(tup)).T


def ndindex(*given: Any) -> Iterator[Any]:
    height, width = given[0] if len(given) == 1 else given
    return _cells(zeros((height, width)))


def _cells(table: Any) -> Iterator[Any]:
    for row in range(table.shape[0]):
        for column in range(table.shape[1]):
            yield row, column


def ndenumerate(arr: Any) -> Iterator[Any]:
    return _cells_with_values(_table(arr))


def _cells_with_values(table: Any) -> Iterator[Any]:
    for cell in _cells(table):
        yield cell, table[cell]


def flatten(values: Any, /) -> Any:
    return arrays.reshape(arrays.copy(values), -1)


def ravel(a: Any) -> Any:
    return arrays.ravel(asarray(a))


def reshape(values: Any, /, *shape: Any) -> Any:
    return arrays.reshape(values, shape[0] if len(shape) == 1 else shape)


def transpose(a: Any) -> Any:
    return asarray(a).T


def _table(values: Any) -> Any:
    table = asarray(values)
    if table.ndim != 2:
        refuse("only an array of two dimensions compiles here", "Use a loop.")
    return table


def flipud(m: Any) -> Any:
    return asarray(m)[::-1]


def fliplr(m: Any) -> Any:
    return asarray(m)[:, ::-1]


def flip(m: Any, axis: Any = None) -> Any:
    values = asarray(m)
    if values.ndim == 1:
        _axis_of(values, 0 if axis is None else axis)
        return values[::-1]
    if axis is None:
        return _table(values)[::-1, ::-1]
    return values[::-1] if _axis_of(_table(values), axis) == 0 else values[:, ::-1]


def _axis_of(values: Any, axis: Any) -> Any:
    if may_be(axis, bool):
        refuse("an axis is a boolean", "Write 0 or 1.")
    decline_if(not -values.ndim <= as_index(axis) < values.ndim, "an axis is out of range")
    return as_index(axis) % values.ndim


def rot90(m: Any, k: Any = 1) -> Any:
    table, turns = _table(m), as_index(k) % 4
    if turns % 2 == 0:
        return table if turns == 0 else table[::-1, ::-1]
    return table[:, ::-1].T if turns == 1 else table.T[:, ::-1]


def diagonal(a: Any, offset: Any = 0) -> Any:
    table, steps = _table(a), as_index(offset)
    decline_if(abs(steps) > 2**30, "a diagonal is far outside its array")
    return arrays.diagonal(table[:, steps:] if steps >= 0 else table[-steps:, :])


def diag(v: Any, k: Any = 0) -> Any:
    return diagonal(v, k)


def trace(a: Any, offset: Any = 0) -> Any:
    return sum_(diagonal(a, offset))


# Indexing by masks and by lists of places


def select(values: Any, index: Any) -> Any:
    if isinstance(index, tuple) and len(index) == 2 and isinstance(index[0], slice):
        return _rows(_table(values)[index[0]].T, index[1]).T
    if isinstance(index, tuple) and len(index) == 2 and isinstance(index[1], slice):
        return _rows(_table(values)[:, index[1]], index[0])
    if isinstance(index, tuple):
        rows, columns = _places(values, index)
        line = filled(len(rows), 0, values.dtype)
        for at in range(len(rows)):
            initialise(line, at, values[rows[at], columns[at]])
        return line
    places = asarray(index)
    if holds(places, np.bool_):
        _require_mask(values, places)
        chosen, count, wanted = flatten(values), 0, flatten(places)
        for at in range(len(chosen)):
            initialise(chosen, count, chosen[at])
            count += int(wanted[at])
        return chosen[:count]
    return arrays.look_up(values, places) if values.ndim == 1 else _rows(_table(values), places)


def _rows(table: Any, places: Any) -> Any:
    """Return the rows of a 2-D array that a list of indices picks, as `table[places]` does.

    NumPy chooses for itself how to arrange such a result in memory. Transposing twice changes no
    element, but tells the compiler that the arrangement is unknown.
    """
    return array([table[at] for at in _line_of_places(places)]).T.T


def _places(values: Any, index: Any) -> Any:
    """Return the two indices in `values[rows, columns]`, broadcast to arrays of the same length."""
    if len(index) != 2 or values.ndim != 2:
        refuse("this index of an array does not compile", "Use a loop.")
    rows, columns = _line_of_places(index[0]), _line_of_places(index[1])
    return rows + 0 * columns, columns + 0 * rows


def _line_of_places(given: Any) -> Any:
    line = asarray(given) if _is_sequence(given) else array([given])
    if line.ndim != 1 or not holds(line, np.int64):
        refuse("this index of an array does not compile", "Use lists of whole numbers.")
    return line


def _require_mask(values: Any, mask: Any) -> None:
    if not isinstance(mask, np.ndarray) or not holds(mask, np.bool_) or mask.ndim != values.ndim:
        refuse("this index of an array does not compile", "Use a loop, or a mask of its shape.")
    decline_if(values.shape != mask.shape, arrays.SHAPES_DIFFER)


def fill(values: Any, mask: Any, number: Any) -> None:
    _require_mask(values, mask)
    if _is_sequence(number):
        refuse("it assigns several values through a mask", "Use np.where.")
    values[:] = np.where(mask, filled(1, number, values.dtype), values)


def where(condition: Any, /, *choices: Any) -> Any:
    if len(choices) == 0:
        return nonzero(condition)
    one, other = choices
    return arrays.where(_operand(condition), _operand(one), _operand(other))


def _operand(value: Any) -> Any:
    return asarray(value) if _is_sequence(value) else value


def nonzero(a: Any) -> Any:
    places = argwhere(a).T
    return (places[0],) if asarray(a).ndim == 1 else (places[0], places[1])


def flatnonzero(a: Any) -> Any:
    return nonzero(flatten(asarray(a)))[0]


def isin(element: Any, test_elements: Any) -> Any:
    values = asarray(element)
    found = zeros_like(values, bool)
    for wanted in flat(_at_least_1d(test_elements)):
        found |= values == wanted
    return found


def argwhere(a: Any) -> Any:
    values = asarray(a)
    places, count = filled((values.ndim, count_nonzero(values)), 0, int).T, 0
    for at, each in enumerate(flat(values)):
        if values.ndim == 1:
            if each:
                places[count, 0] = at
        elif each:
            places[count, 0], places[count, 1] = divmod(at, _table(values).shape[1])
        count += bool(each)
    return places


# Sums


def _along(function: Any, values: Any, axis: Any) -> Any:
    """Return the results of a function for each column (axis 0) or row (axis 1) of an array.

    For an array of one dimension, return the function's result for the whole array.
    """
    is_down = _axis_of(values, axis) == 0
    if values.ndim == 1:
        return function(values)
    return array([function(line) for line in (_table(values).T if is_down else values)])


def sum_(a: Any, axis: Any = None) -> Any:
    values = asarray(a)
    if axis is not None and values.ndim == 2 and _is_contiguous_floats(values):
        is_down = _axis_of(values, axis) == 0 and values.shape[1] > 1
        return _along(_sum_in_turn, values, 0) if is_down else _along(sum_, values, axis)
    if axis is not None:
        return _along(_sum_in_any_order if values.ndim > 1 else sum_, values, axis)
    if not holds(values, np.float64):
        return _sum_of_integers(values)
    if values.ndim > 1 and not arrays.is_contiguous(values):
        return _sum_in_any_order(values)
    line = values if values.ndim == 1 else ravel(values)
    if holds(values, np.int64):
        for each in line:
            decline_if(abs(each) > 2**40, "a large number may be whole; give it dtype=float")
    total = 0.0
    for half in _halves(line):
        part = 0.0
        for quarter in _halves(half):
            part += _sum_of_block(quarter)
        total += part
    return arrays.as_element_of(total, values)


def _is_contiguous_floats(values: Any) -> Any:
    return (
        arrays.is_contiguous(values) and holds(values, np.float64) and not holds(values, np.int64)
    )


def _sum_in_turn(column: Any) -> Any:
    """Add up numbers one after another, which is the order in which NumPy sums a column."""
    return sum(column, np.float64(0))


def _sum_of_integers(values: Any) -> Any:
    total = np.int64(0)
    for each in flat(values):
        total = arrays.wrapping_add(total, each)
    return total


def _halves(line: Any) -> Iterator[Any]:
    """Yield the two parts of a long 1-D array that NumPy sums separately, or a short one whole.

    Splitting where NumPy does makes a sum of floats round in the same way.
    """
    middle = len(line) // 16 * 8 if len(line) > _BLOCK else len(line)
    for is_second in range(1 + (len(line) > _BLOCK)):
        yield line[middle:] if is_second else line[:middle]


def _sum_of_block(line: Any) -> Any:
    """Sum a short 1-D array in NumPy's order: eight running sums, and then what is left over."""
    decline_if(len(line) > _BLOCK, "it adds up an array of about 500 floats or more")
    whole, sums = len(line) // 8 * 8, zeros(8)
    for start in range(0, whole, 8):
        for lane in range(8):
            sums[lane] += line[start + lane]
    total = (sums[0] + sums[1] + (sums[2] + sums[3])) + (sums[4] + sums[5] + (sums[6] + sums[7]))
    for at in range(whole, len(line)):
        total += line[at]
    return total


def _sum_in_any_order(values: Any) -> Any:
    """Return the sum of an array whose elements NumPy would add in an order that is not known.

    The order changes how floats are rounded. So unless the sum is sure to need no rounding at all,
    the machine code gives up, and Python scores the position instead.
    """
    if not holds(values, np.float64):
        return _sum_of_integers(values)
    _require_short_fractions(values, 256, 2**32)
    total = 0.0
    for each in flat(values):
        total += float(each)
    return arrays.as_element_of(total, values)


def _require_short_fractions(values: Any, denominator: int, largest: int) -> None:
    decline_if(values.size > 4096, _ANY_ORDER)
    for each in flat(values):
        scaled = float(each) * denominator
        decline_if(abs(each) > largest or scaled != math.floor(scaled), _ANY_ORDER)


def mean(a: Any) -> Any:
    values = asarray(a)
    if holds(values, np.float64):
        return np.float64(sum_(values)) / values.size
    return _sum_in_any_order(astype(values, float)) / values.size


def dot(a: Any, b: Any) -> Any:
    one, other = asarray(a), asarray(b)
    products = one * other
    if one.ndim != 1 or other.ndim != 1 or not holds(products, (np.int64, np.float64)):
        refuse("np.dot compiles only for two lines of int64 or float64", "Write np.sum(a * b).")
    decline_if(len(one) != len(other), arrays.SHAPES_DIFFER)
    if holds(products, np.float64):
        _require_short_fractions(one, 16, 2**16)
        _require_short_fractions(other, 16, 2**16)
    return _sum_in_any_order(products)


def count_nonzero(a: Any, axis: Any = None) -> Any:
    if axis is not None:
        return sum_(asarray(a) != 0, axis)
    count = 0
    for each in flat(asarray(a)):
        count += bool(each)
    return _COUNT(count)


# Other reductions


def any_(a: Any, axis: Any = None) -> Any:
    if axis is not None:
        return _along(any_, asarray(a), axis)
    return np.bool_(any(flat(_at_least_1d(a))))


def all_(a: Any, axis: Any = None) -> Any:
    if axis is not None:
        return _along(all_, asarray(a), axis)
    return np.bool_(all(flat(_at_least_1d(a))))


def _at_least_1d(value: Any) -> Any:
    return asarray(value) if _is_sequence(value) else array([value])


def max_(a: Any, axis: Any = None) -> Any:
    return max(flat(asarray(a))) if axis is None else _along(max_, asarray(a), axis)


def min_(a: Any, axis: Any = None) -> Any:
    return min(flat(asarray(a))) if axis is None else _along(min_, asarray(a), axis)


def argmax(a: Any) -> Any:
    line = flatten(asarray(a))
    return np.int64(max(range(len(line)), key=lambda at: line[at]))


def argmin(a: Any) -> Any:
    line = flatten(asarray(a))
    return np.int64(min(range(len(line)), key=lambda at: line[at]))


def array_equal(a1: Any, a2: Any) -> bool:
    one, other = asarray(a1), asarray(a2)
    return one.shape == other.shape and bool((one == other).all())


# Functions of each element. Of single numbers, they give one of NumPy's own.


def _of_each(function: Any, one: Any, other: Any) -> Any:
    if _is_sequence(one) or _is_sequence(other):
        return function(_operand(one), _operand(other))
    if may_be(one, (int, float)) and may_be(other, _NARROW):
        refuse("it gives a narrow number to a function of NumPy's", "Put int(...) round it.")
    return function(array([one]), other)[0]


def absolute(x: Any, /) -> Any:
    return abs(asarray(x)) if _is_sequence(x) else abs(array([x]))[0]


def sign(x: Any, /) -> Any:
    values = _at_least_1d(x)
    if holds(values, np.bool_):
        refuse("NumPy has no sign for a boolean", "Put int(...) round it.")
    signs = astype(values > 0, values.dtype) - astype(values < 0, values.dtype)
    return signs if _is_sequence(x) else signs[0]


def maximum(x1: Any, x2: Any, /) -> Any:
    return _of_each(lambda one, other: np.where(one >= other, one, other), x1, x2)


def minimum(x1: Any, x2: Any, /) -> Any:
    return _of_each(lambda one, other: np.where(one <= other, one, other), x1, x2)


def clip(a: Any, a_min: Any, a_max: Any) -> Any:
    clipped = minimum(maximum(_at_least_1d(a), a_min), a_max)
    return clipped if _is_sequence(a) or _is_sequence(a_min) or _is_sequence(a_max) else clipped[0]


def multiply(x1: Any, x2: Any, /) -> Any:
    return _of_each(lambda one, other: one * other, x1, x2)


def power(x1: Any, x2: Any, /) -> Any:
    if holds(_at_least_1d(x1), np.float64):
        refuse("np.power of floats rounds in its own way", "Write x * x, or math.pow.")
    return _of_each(lambda one, other: one**other, x1, x2)


def square(x: Any, /) -> Any:
    if holds(_at_least_1d(x), np.bool_):
        refuse("it squares a boolean", "Put int(...) round it.")
    return multiply(x, x)


def logical_and(x1: Any, x2: Any, /) -> Any:
    return _of_each(lambda one, other: (one != 0) & (other != 0), x1, x2)


def logical_or(x1: Any, x2: Any, /) -> Any:
    return _of_each(lambda one, other: (one != 0) | (other != 0), x1, x2)


def logical_not(x: Any, /) -> Any:
    return asarray(x) == 0 if _is_sequence(x) else np.bool_(x == 0)
