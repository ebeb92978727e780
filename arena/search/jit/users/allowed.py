"""Lists the Python and NumPy functions and methods that a user's compiled code may call.

Each is mapped to the version that is compiled in its place, and no others compile. To add one,
write it in `library` or `numpy_library` and list it here. Then add it to
`tests/search/random_heuristics.py`, which generates heuristics to check that compiled code gives
the same results as Python.
"""

import copy
import functools
import itertools
import math
import operator
from collections import deque
from typing import Any

import numpy

from arena.search.jit.users import arithmetic, arrays, containers, library, operations
from arena.search.jit.users import numpy_library as numpy_
from arena.search.jit.users.kinds import NUMBERS, Known

np: Any = numpy
"""NumPy with its type hints hidden, as mypy takes minutes to compare so many overloaded keys."""

_FROM_C = math.sqrt, math.exp, math.log2, math.log10, math.fabs
_ANGLES = math.sin, math.cos, math.tan, math.atan, math.tanh

FUNCTIONS: dict[Any, Any] = {
    **{each: operations.converter(each) for each in NUMBERS},
    abs: operations.absolute,
    all: library.all_,
    any: library.any_,
    dict: library.dict_,
    divmod: library.divmod_,
    enumerate: library.enumerate_,
    filter: library.filter_,
    isinstance: containers.is_instance,
    len: containers.length,
    list: library.list_,
    map: library.map_,
    max: library.max_,
    min: library.min_,
    next: library.next_,
    pow: library.pow_,
    range: containers.new_range,
    reversed: library.reversed_,
    round: library.round_,
    set: library.set_,
    sorted: library.sorted_,
    sum: library.sum_,
    tuple: operations.as_tuple,
    zip: library.zip_,
    copy.copy: library.copy,
    copy.deepcopy: library.deepcopy,
    deque: library.deque_,
    functools.reduce: library.reduce,
    itertools.chain: library.chain,
    itertools.combinations: library.combinations,
    itertools.product: library.product,
    operator.xor: library.xor,
    **{each: arithmetic.from_c(each) for each in (*_FROM_C, *_ANGLES)},
    math.ceil: arithmetic.rounding(math.ceil, "ceil"),
    math.floor: arithmetic.rounding(math.floor, "floor"),
    math.hypot: arithmetic.from_python(math, "hypot", 2),
    math.isfinite: library.isfinite,
    math.isinf: library.isinf,
    math.log: library.log,
    math.log1p: arithmetic.from_python(math, "log1p"),
    math.pow: arithmetic.from_c(math.pow, 2),
    math.trunc: arithmetic.rounding(math.trunc, "trunc"),
    **{getattr(np, name): arithmetic.from_python(np, name) for name in ("exp", "log", "tanh")},
    np.abs: numpy_.absolute,
    np.all: numpy_.all_,
    np.amax: numpy_.max_,
    np.amin: numpy_.min_,
    np.any: numpy_.any_,
    np.arange: numpy_.arange,
    np.argmax: numpy_.argmax,
    np.argmin: numpy_.argmin,
    np.argwhere: numpy_.argwhere,
    np.array: numpy_.array,
    np.array_equal: numpy_.array_equal,
    np.asarray: numpy_.asarray,
    np.clip: numpy_.clip,
    np.column_stack: numpy_.column_stack,
    np.copy: numpy_.copy,
    np.count_nonzero: numpy_.count_nonzero,
    np.diag: numpy_.diag,
    np.diagonal: numpy_.diagonal,
    np.dot: numpy_.dot,
    np.empty: numpy_.zeros,  # Its elements may be anything at all.
    np.flatnonzero: numpy_.flatnonzero,
    np.flip: numpy_.flip,
    np.fliplr: numpy_.fliplr,
    np.flipud: numpy_.flipud,
    np.full: numpy_.full,
    np.isin: numpy_.isin,
    np.logical_and: numpy_.logical_and,
    np.logical_not: numpy_.logical_not,
    np.logical_or: numpy_.logical_or,
    np.max: numpy_.max_,
    np.maximum: numpy_.maximum,
    np.mean: numpy_.mean,
    np.min: numpy_.min_,
    np.minimum: numpy_.minimum,
    np.multiply: numpy_.multiply,
    np.ndenumerate: numpy_.ndenumerate,
    np.ndindex: numpy_.ndindex,
    np.nonzero: numpy_.nonzero,
    np.ones: numpy_.ones,
    np.ones_like: numpy_.ones_like,
    np.power: numpy_.power,
    np.ravel: numpy_.ravel,
    np.rot90: numpy_.rot90,
    np.shape: numpy_.shape,
    np.sign: numpy_.sign,
    np.size: numpy_.size,
    np.sqrt: arrays.sqrt,
    np.square: numpy_.square,
    np.sum: numpy_.sum_,
    np.trace: numpy_.trace,
    np.transpose: numpy_.transpose,
    np.unravel_index: numpy_.unravel_index,
    np.where: numpy_.where,
    np.zeros: numpy_.zeros,
    np.zeros_like: numpy_.zeros_like,
}

FUNCTIONS_OF_A_LIST: dict[Known, Any] = {
    Known(zip): library.zip_all,
    Known(itertools.chain): library.chain_all,
}
"""The versions for calls such as `zip(*board)`, which are given all their arguments as one list."""

METHODS: dict[type | None, dict[str, Any]] = {
    list: {
        "append": containers.append,
        "clear": library.clear,
        "copy": library.copy,
        "count": library.count,
        "extend": library.extend,
        "index": library.index,
        "insert": library.insert,
        "pop": library.pop,
        "remove": library.remove,
        "reverse": library.reverse,
        "sort": library.sort,
    },
    tuple: {"count": library.count, "index": library.index},
    deque: {
        "append": library.deque_append,
        "appendleft": library.appendleft,
        "extend": library.deque_extend,
        "pop": library.deque_pop,
        "popleft": library.popleft,
    },
    set: {
        "add": library.add,
        "clear": library.clear,
        "copy": library.set_copy,
        "difference": library.difference,
        "discard": library.discard,
        "intersection": library.intersection,
        "isdisjoint": library.isdisjoint,
        "issubset": library.issubset,
        "issuperset": library.issuperset,
        "pop": library.set_pop,
        "remove": library.set_remove,
        "union": library.union,
        "update": library.update,
    },
    dict: {
        "copy": library.dict_,
        "get": library.dict_get,
        "items": library.dict_items,
        "keys": library.dict_keys,
        "setdefault": library.setdefault,
        "values": library.dict_values,
    },
    np.ndarray: {
        "all": numpy_.all_,
        "any": numpy_.any_,
        "argmax": numpy_.argmax,
        "argmin": numpy_.argmin,
        "astype": arrays.astype,
        "copy": arrays.copy,
        "diagonal": numpy_.diagonal,
        "dot": numpy_.dot,
        "fill": numpy_.fill_all,
        "flatten": numpy_.flatten,
        "max": numpy_.max_,
        "mean": numpy_.mean,
        "min": numpy_.min_,
        "nonzero": numpy_.nonzero,
        "ravel": numpy_.ravel,
        "reshape": numpy_.reshape,
        "sum": numpy_.sum_,
        "tolist": numpy_.tolist,
        "trace": numpy_.trace,
        "transpose": numpy_.transpose,
    },
}
