"""Generates machine code for lists, tuples, sets, dicts, ranges, and a user's global constants."""

import inspect
import operator
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from functools import reduce
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from llvmlite import ir

from arena.search.jit.users import arithmetic
from arena.search.jit.users.arithmetic import index, integer, literal
from arena.search.jit.users.emitter import BIT, TOO_LARGE, Code, Primitive, is_literal
from arena.search.jit.users.kinds import (
    BOOL,
    NONE,
    NUMBERS,
    WORD,
    Array,
    Collection,
    Contents,
    Dict,
    Kind,
    Known,
    Layout,
    Maybe,
    Number,
    NumberOrSequence,
    Range,
    Text,
    Tuple,
    UnsupportedError,
    Value,
    class_of,
    describe,
    join,
    long_tuple,
    tuple_of,
)

OUT_OF_RANGE = "an index is out of range"
KEEP_NOTHING = "Keep nothing between calls: change a copy, in a local variable."
NO_SEQUENCE = "it has a number where a list or a tuple should be"
_LENGTH, _ROOM = range(2)
_LONGEST_IN_REGISTERS = 4
_LARGEST_TABLE = 1 << 17

Body = Callable[[Value], object]


class Generator:
    """The compiler's record of a generator, or of the result of `zip`, `enumerate` and the like.

    No generator exists at run time: the code for its loop is generated at the point where its items
    are used. Python can run a generator only once, so a second use does not compile.
    """

    def __init__(self, code: Code, run: Callable[[Body], object]) -> None:
        self._code, self._run = code, run
        self.is_view = False
        """True if this stands for a dict's `keys()`, `values()` or `items()`.

        A loop can run over those as over a generator, but `next` does not accept them.
        """
        self.array: Value | None = None
        """The array whose `flat` this is, if it is one. That can also be indexed."""
        self._loops: list[int] | None = [*code.loops]

    def run(self, body: Body) -> None:
        around, self._loops = self._loops, None
        if around is None or around[: len(self._code.loops)] != self._code.loops:
            raise UnsupportedError("it may use a generator twice", "Make a list of it first.")
        self._run(body)


def constant(code: Code, value: Any) -> Value:
    """Turn a Python object, such as a user's global table, into a constant in the compiled code.

    An instance of a subclass is not treated as a list, a number or the like, since it may behave
    differently.
    """
    if isinstance(value, Value):
        return value
    if type(value) in NUMBERS:
        return arithmetic.constant(code, value)
    if type(value) is str:
        return Value(Text(), (WORD(code.texts.setdefault(value, len(code.texts))),))
    if isinstance(value, np.generic):
        raise UnsupportedError(f"it uses a {type(value).__name__}", "Use int64 or float64.")
    if type(value) is range:
        ends = (constant(code, each) for each in (value.start, value.stop, value.step))
        return new_range.emit(code, *ends)
    if type(value) is slice:
        ends = (constant(code, each) for each in (value.start, value.stop, value.step))
        return Value(Known(slice(*ends)))
    if type(value) is np.ndarray:
        if id(value) not in code.constants:
            code.constants[id(value)] = value, _constant_array(code, value)
        return code.constants[id(value)][1]
    is_named_tuple = type(value).__bases__ == (tuple,) and "_make" in vars(type(value))
    if is_named_tuple:
        return tuple_of([constant(code, each) for each in value], value._fields)
    if type(value) is tuple and not _is_table(value):
        return tuple_of([constant(code, each) for each in value])
    if type(value) in (list, tuple, set, frozenset):
        container = set if type(value) is frozenset else type(value)
        items = sorted(value, key=repr) if container is set else value
        made = _constant_collection(code, id(value), container, items)
        if container is set:
            code.sets.append((made, value))
        if type(value) is frozenset:
            code.contents(("constant", id(value))).root.may_be_frozen = True
        return made
    return Value(Known(value))


def _is_table(items: tuple[Any, ...]) -> bool:
    """Return whether a constant tuple is better kept in memory than in registers.

    It is if it is long, and its items are all plain data of one class.
    """
    classes = {*map(type, items)}
    is_data = classes <= {*NUMBERS, str, list, tuple, np.ndarray}
    return len(items) > _LONGEST_IN_REGISTERS and len(classes) == 1 and is_data


def _constant_collection(code: Code, key: Any, container: type, items: Any) -> Value:
    if key in code.constants:
        return code.constants[key][1]
    if len(items) > _LARGEST_TABLE:
        raise UnsupportedError("it uses a very large table", "Keep each under 100,000 items.")
    kind = Collection(container, code.contents(("constant", key)))
    kind.contents.root.outlives_the_call = True
    values = [as_dict(code, constant(code, each)) for each in items]
    made = code.collection(kind, values, is_fixed=True)
    made = Value(long_tuple(kind.item), made.words) if container is tuple else made
    if isinstance(made.word, ir.Constant):
        code.constants[key] = items, made
    return made


def in_order(code: Code, members: Value) -> Value:
    """Return a list of a set's items in Python's order, which is known only for a constant set."""
    for compiled, original in code.sets:
        if compiled.word is members.word:
            return _constant_collection(code, (id(original), "in order"), list, [*original])
    raise UnsupportedError("it depends on the order of a set", "Use sorted(...), or a list.")


def _constant_array(code: Code, array: Any) -> Value:
    if array.dtype.type not in NUMBERS or not array.dtype.isnative or not array.ndim:
        raise UnsupportedError(f"it uses an array of {array.dtype}", "Use int64 or float64.")
    if array.size > _LARGEST_TABLE:
        raise UnsupportedError("it uses a very large table", "Keep each under 100,000 items.")
    if np.isnan(array).any():
        raise UnsupportedError("it uses an array that holds a NaN", "Put a number there.")
    element = Number(frozenset({array.dtype.type}))
    words = np.array(array, np.float64 if element.is_float else np.int64, order="C")
    data = bytearray(words.tobytes())
    pointer = code.constant_memory(ir.ArrayType(ir.IntType(8), len(data))(data))
    sizes = *words.shape, *(stride // words.itemsize for stride in words.strides)
    layout = Layout.CONTIGUOUS if array.flags.c_contiguous else Layout.UNKNOWN
    kind = Array(element, array.ndim, layout, is_read_only=True)
    return Value(kind, (pointer, *map(WORD, sizes)))


def constant_attribute(code: Code, owner: Any, name: str) -> Value:
    """Read an attribute such as `math.pi` or `config.rows` at compile time, as a constant.

    Raises `UnsupportedError` if reading it would run code, as reading a property does.
    """
    if isinstance(owner, Enum) and name == "value" and "value" not in vars(type(owner)):
        return constant(code, owner.value)
    if isinstance(owner, ModuleType) and hasattr(owner, name):
        return constant(code, getattr(owner, name))
    readers: list[object] = [each.__getattribute__ for each in (object, type, SimpleNamespace)]
    found = inspect.getattr_static(owner, name, property())
    if type(owner).__getattribute__ in readers:
        if isinstance(found, staticmethod):
            return constant(code, found.__func__)
        is_slot = inspect.ismemberdescriptor(found) and hasattr(owner, name)
        is_member = isinstance(owner, type) and (
            inspect.isfunction(found) or issubclass(owner, Enum)
        )
        if is_slot or (is_member and hasattr(owner, name)) or not hasattr(found, "__get__"):
            return constant(code, getattr(owner, name))
    cause = f"{name} is a method, or is not a plain attribute of {describe(Known(owner))}"
    raise UnsupportedError(cause, "Use plain functions, and settings that are plain numbers.")


def as_dict(code: Code, value: Value) -> Value:
    """Turn a dict that so far only the compiler knows into one that machine code can read.

    Any other value is returned as it is. This is put off for as long as possible, since a dict in
    machine code needs one type for all its values, and a user's dict may mix them.
    """
    if not (isinstance(value.kind, Known) and type(table := value.kind.value) is dict):
        return value
    is_keywords = any(isinstance(each, Value) for each in table.values()) or not table
    key = code.site() if is_keywords else id(table)
    keys = _constant_collection(code, (key, "keys"), list, [*table])
    _require_hashable(_item_kind(keys) or BOOL)
    return _dict_of(keys, _constant_collection(code, (key, "values"), list, [*table.values()]))


def _dict_of(keys: Value, values: Value) -> Value:
    assert isinstance(keys.kind, Collection)
    assert isinstance(values.kind, Collection)
    return Value(Dict(keys.kind, values.kind), (keys.word, values.word))


def text_of(code: Code, value: Value) -> str | None:
    """Return the string in a compiled value, if that is known at compile time, or else None."""
    is_known = isinstance(value.kind, Text) and is_literal(value.word)
    return [*code.texts][value.word.constant] if is_known else None


def new_collection(
    code: Code, container: type, items: list[Value], *, is_fixed: bool = False
) -> Value:
    """Generate code that makes a new list or set. `is_fixed` promises that it will never change."""
    kind = Collection(container, code.contents(code.site()))
    return code.collection(kind, [as_dict(code, each) for each in items], is_fixed=is_fixed)


@Primitive
def new_dict(code: Code) -> Value:
    """Generate code that makes an empty dict."""
    return _dict_of(new_collection(code, list, []), new_collection(code, list, []))


@Primitive
def keys_and_values(code: Code, table: Value) -> Value:
    """Return the two lists in which compiled code stores a dict: its keys, and its values."""
    kind, words = as_dict(code, table)
    if not isinstance(kind, Dict):
        raise UnsupportedError(f"it uses {describe(kind)}", "Use a plain dict.")
    return Value(Tuple((kind.keys, kind.values)), words)


@Primitive
def relabel(code: Code, items: Value, container: Value) -> Value:
    """Return a compiled list as a tuple, a set or a deque, or the other way round, without a copy.

    All are stored alike, so `library.py` builds the others as lists.
    """
    assert isinstance(items.kind, Collection)
    assert isinstance(container.kind, Known)
    if container.kind.value is tuple:
        items.kind.contents.root.becomes_tuple = True
        return Value(long_tuple(items.kind.item), items.words)
    return Value(replace(items.kind, container=container.kind.value), items.words)


@Primitive
def new_range(code: Code, first: Value, /, *rest: Value) -> Value:
    """Generate code for `range(...)` of one, two or three numbers."""
    if len(rest) > 2:
        raise UnsupportedError("range takes at most three numbers", "Correct the call.")
    words = [index(code, each) for each in (first, *rest)]
    start, stop, step = (*words, WORD(1))[:3] if rest else (WORD(0), *words, WORD(1))
    for word in start, stop, step:
        code.require_between(word, -(2**61), 2**61, TOO_LARGE)
    return Value(Range(), (start, step, _steps_between(code, start, stop, step)))


def _steps_between(code: Code, start: Any, stop: Any, step: Any) -> Any:
    builder = code.builder
    if all(map(is_literal, (start, stop, step))) and step.constant:
        return WORD(len(range(start.constant, stop.constant, step.constant)))
    steps = builder.sub(stop, start)
    if step != WORD(1):
        code.decline_if(builder.icmp_signed("==", step, WORD(0)), "a step is zero")
        sign = builder.select(builder.icmp_signed("<", step, WORD(0)), WORD(-1), WORD(1))
        steps = builder.sdiv(builder.add(steps, builder.sub(step, sign)), step)
    return builder.select(builder.icmp_signed("<", steps, WORD(0)), WORD(0), steps)


def slice_indices(code: Code, part: slice, size: Any) -> tuple[Any, Any, Any]:
    """Generate code that finds a slice's start, step and length, in a sequence of a given size."""
    builder = code.builder
    step = WORD(1) if part.step.kind == NONE.kind else index(code, part.step)
    code.require_between(step, -(2**31), 2**31, TOO_LARGE)
    is_backwards = builder.icmp_signed("<", step, WORD(0))
    lowest = builder.sext(is_backwards, WORD)
    highest = builder.add(size, lowest)

    def end(given: Value, if_forwards: Any, if_backwards: Any) -> Any:
        if given.kind == NONE.kind:
            return builder.select(is_backwards, if_backwards, if_forwards)
        place = _from_the_start(code, index(code, given), size)
        place = builder.select(builder.icmp_signed("<", place, lowest), lowest, place)
        return builder.select(builder.icmp_signed(">", place, highest), highest, place)

    start, stop = end(part.start, lowest, highest), end(part.stop, highest, lowest)
    return start, step, _steps_between(code, start, stop, step)


@Primitive
def places_in(code: Code, part: Value, size: Value) -> Value:
    """Generate code for the range of indices that a slice picks from a sequence of a given size."""
    assert isinstance(part.kind, Known)
    return Value(Range(), slice_indices(code, part.kind.value, size.word))


def _from_the_start(code: Code, place: Any, size: Any) -> Any:
    if is_literal(place) and place.constant >= 0:
        return place
    is_negative = code.builder.icmp_signed("<", place, WORD(0))
    return code.builder.select(is_negative, code.builder.add(place, size), place)


def checked_place(code: Code, given: Value, size: Any) -> Any:
    """Generate code that turns an index, which may be negative, into one counted from the start.

    If the index is out of range, the machine code gives up, and Python scores the position instead.
    """
    place = _from_the_start(code, index(code, given), size)
    code.decline_if(code.builder.icmp_unsigned(">=", place, size), OUT_OF_RANGE)
    return place


@Primitive
def length(code: Code, value: Value, /) -> Value:
    """Generate code for `len(value)`."""
    value = code.present(value)
    match value.kind:
        case Known(table) if type(table) is dict:
            return integer(WORD(len(table)))
        case Tuple():
            return integer(WORD(len(value.kind.items)))
        case Number():
            code.fail(NO_SEQUENCE)
        case Collection() if (size := _bare_length(value.kind)) is not None:
            return integer(WORD(size))
        case Collection() | Dict():
            return integer(code.builder.load(code.at(value.word, _LENGTH)))
        case Array():
            return integer(value.words[1])
        case Range():
            return integer(value.words[2])
    raise UnsupportedError(f"it takes the length or the items of {describe(value.kind)}")


def _bare_length(kind: Kind) -> int | None:
    return kind.contents.root.bare_length if isinstance(kind, Collection) else None


def item_at(code: Code, items: Value, place: Any) -> Value:
    """Generate code that reads an item of a tuple, list or range, at an index known to be valid."""
    builder = code.builder
    if isinstance(items.kind, Range):
        start, step, _ = items.words
        return integer(builder.add(start, builder.mul(place, step)))
    if isinstance(items.kind, Tuple) and items.kind.items:
        choices = [as_dict(code, each) for each in items.items]
        kind = reduce(join, (each.kind for each in choices))
        words, *others = (code.convert(each, kind).words for each in choices)
        for number, other in enumerate(others, 1):
            is_it = builder.icmp_signed("==", place, WORD(number))
            words = tuple(builder.select(is_it, *pair) for pair in zip(other, words, strict=True))
        return Value(kind, words)
    if isinstance(items.kind, Tuple) or not (item := _item_kind(items)):
        code.fail(OUT_OF_RANGE)
    if _bare_length(items.kind) and (width := _bare_length(item)):
        return Value(item, (code.at(items.word, builder.mul(place, WORD(width))),))
    return code.load(code.item_address(items, place), item)


def get_item(code: Code, items: Value, given: Value) -> Value:
    """Generate code for `items[index]`, for a list, a tuple or a range."""
    if isinstance(items.kind, Tuple) and type(known := literal(given)) is int:
        if not -len(items.items) <= known < len(items.items):
            code.fail(OUT_OF_RANGE)
        return items.items[known]
    if class_of(items.kind) not in (list, tuple, range, deque) and not isinstance(
        items.kind, Number
    ):
        raise UnsupportedError(f"it indexes {describe(items.kind)}")
    return item_at(code, items, checked_place(code, given, length.emit(code, items).word))


def set_item(code: Code, items: Value, given: Value, item: Value) -> None:
    """Generate code for `items[index] = item`, for a list."""
    _note_change(items)
    words = _admitted(code, items, item)
    place = checked_place(code, given, length.emit(code, items).word)
    code.store(code.item_address(items, place), words)


@Primitive
def append(code: Code, items: Value, item: Value, /) -> Value:
    """Generate code for `items.append(item)`."""
    _note_change(items).bare_length = None
    return append_to_new.emit(code, items, item)


@Primitive
def append_to_new(code: Code, items: Value, item: Value) -> Value:
    """Generate code that appends to a list which is still being built, as by a comprehension.

    Such a list cannot be one of the user's globals, so this skips the check that `append` makes.
    """
    builder, words, header = code.builder, _admitted(code, items, item), items.word
    size, room = (builder.load(code.at(header, field)) for field in (_LENGTH, _ROOM))

    def move_to_more_room() -> None:
        larger, width = builder.add(builder.add(size, size), WORD(4)), WORD(len(words))
        new, old = code.allocate(builder.mul(larger, width)), code.item_address(items, WORD(0))
        code.copy(new, old, builder.mul(size, width))
        code.store(code.at(header, _ROOM), [larger, new])

    is_full = code.call("llvm.expect.i1", BIT, builder.icmp_signed("==", size, room), BIT(0))
    code.choose(is_full, move_to_more_room, lambda: None)
    code.store(code.item_address(items, size), words)
    code.store(header, [builder.add(size, WORD(1))])
    return NONE


@Primitive
def shorten(code: Code, items: Value, size: Value) -> Value:
    """Generate code that cuts a list down to a given length, dropping its last items."""
    _note_change(items).bare_length = None
    code.store(items.word, size.words)
    return NONE


@Primitive
def drop_first(code: Code, items: Value) -> Value:
    """Generate code that removes the first item of a list that has one, and moves no others."""
    _note_change(items).bare_length = None
    builder, header = code.builder, items.word
    sizes = (builder.load(code.at(header, field)) for field in (_LENGTH, _ROOM))
    fewer = [builder.sub(size, WORD(1)) for size in sizes]
    code.store(header, [*fewer, code.item_address(items, WORD(1))])
    return NONE


@Primitive
def is_same_list(code: Code, one: Value, other: Value) -> Value:
    """Generate code for `one is other`, for two items of the same list of lists."""
    headers = code.present(one).word, code.present(other).word
    return arithmetic.boolean(code, code.builder.icmp_unsigned("==", *headers))


def _note_change(items: Value) -> Contents:
    """Record that a list may be changed, and return its contents. Refuse a list of the module."""
    if not (isinstance(items.kind, Collection) and items.kind.container is list):
        raise UnsupportedError(f"it changes {describe(items.kind)}", "Use a list.")
    if items.kind.contents.root.outlives_the_call:
        raise UnsupportedError("it changes a list, set or dict of its module", KEEP_NOTHING)
    items.kind.contents.root.is_changed = True
    return items.kind.contents.root


def _admitted(code: Code, items: Value, item: Value) -> tuple[Any, ...]:
    assert isinstance(items.kind, Collection)
    item = as_dict(code, item)
    return code.convert(item, items.kind.contents.admit(item.kind)).words


def _item_kind(items: Value) -> Kind | None:
    assert isinstance(items.kind, Collection)
    return items.kind.item


@Primitive
def hashable(code: Code, value: Value) -> Value:
    """Return a value unchanged if it can be a dict's key, and raise `UnsupportedError` if not."""
    _require_hashable(value.kind)
    return value


def _require_hashable(kind: Kind) -> None:
    match kind:
        case Tuple():
            for item in kind.items:
                _require_hashable(item)
        case Collection() if kind.container is tuple:
            _require_hashable(kind.item or BOOL)
        case Maybe():
            _require_hashable(kind.inner)
        case NumberOrSequence():
            _require_hashable(kind.sequence)
        case _ if not isinstance(kind, Number | Text) and kind != NONE.kind:
            raise UnsupportedError(f"it uses {describe(kind)} as a key", "Use a number or a tuple.")


def is_none(code: Code, value: Value) -> Any:
    """Generate code for the test `value is None`, and return the one-bit result."""
    if isinstance(value.kind, Maybe):
        return code.builder.icmp_signed("==", value.word, WORD(0))
    return BIT(int(value.kind == NONE.kind))


@Primitive
def is_instance(code: Code, value: Value, wanted: Value, /) -> Value:
    """Answer `isinstance` at compile time, or raise `UnsupportedError` if the answer may vary."""
    if isinstance(value.kind, Maybe):
        value = code.present(value)
    if isinstance(value.kind, NumberOrSequence):
        return for_number_or_sequence(
            code, value, lambda each: is_instance.emit(code, each, wanted)
        )
    named = wanted.items if isinstance(wanted.kind, Tuple) else [wanted]
    classes = tuple(each.kind.value for each in named if isinstance(each.kind, Known))
    possible = value.kind.classes if isinstance(value.kind, Number) else {class_of(value.kind)}
    if len(classes) == len(named) and {*classes} <= {*NUMBERS, *_TESTABLE}:
        answers = {each is not None and issubclass(each, classes) for each in possible}
        if len(answers) == 1:
            return constant(code, answers.pop())
    raise UnsupportedError("the answer of isinstance is not known before the function runs")


def for_number_or_sequence(code: Code, value: Value, work: Callable[[Value], Value]) -> Value:
    """Generate code that does some work on a value, whichever it is of a number and a sequence."""
    number, sequence = value.alternatives
    is_sequence = arithmetic.is_nonzero(code, value.word)
    return code.choose(is_sequence, lambda: work(sequence), lambda: work(number))


_TESTABLE = (
    str,
    deque,
    list,
    tuple,
    dict,
    range,
    slice,
    np.ndarray,
    np.integer,
    np.floating,
    np.number,
)


@Primitive
def is_set(code: Code, value: Value) -> Value:
    """Answer at compile time whether a value is a set or a frozenset, which compile alike."""
    return constant(code, isinstance(value.kind, Collection) and value.kind.container is set)


@Primitive
def may_be_frozen(code: Code, members: Value) -> Value:
    """Answer at compile time whether a set may be a frozenset."""
    assert isinstance(members.kind, Collection)
    return constant(code, members.kind.contents.root.may_be_frozen)


@Primitive
def is_generator(code: Code, value: Value) -> Value:
    """Answer at compile time whether a value is a generator that `next` accepts."""
    found = value.kind.value if isinstance(value.kind, Known) else None
    return constant(code, isinstance(found, Generator) and not found.is_view)


@Primitive
def as_view(code: Code, generator: Value) -> Value:
    """Mark a generator as standing for a dict's `keys()`, `values()` or `items()`, and return it.

    The mark makes `next` reject it, as Python's `next` rejects those.
    """
    assert isinstance(generator.kind, Known)
    generator.kind.value.is_view = True
    return generator


def as_flat(generator: Value, array: Value) -> Value:
    """Mark a generator as standing for `array.flat`, and return it."""
    assert isinstance(generator.kind, Known)
    generator.kind.value.array = array
    return generator


def same_text(code: Code, left: Value, right: Value) -> Value:
    """Generate code that compares two strings with `==`."""
    return arithmetic.binary(code, operator.eq, integer(left.word), integer(right.word))


@Primitive
def decline_if(code: Code, condition: Value, reason: Value) -> Value:
    """Generate a check that makes the machine code give up if a condition holds.

    Python then scores the position instead. The reason is a message for the user.
    """
    code.decline_if(arithmetic.is_nonzero(code, condition.word), text_of(code, reason) or "")
    return NONE


@Primitive
def refuse(code: Code, cause: Value, remedy: Value) -> Value:
    """Stop compiling, by raising `UnsupportedError` with a cause and a remedy for the user.

    Arena's versions of the built-in and NumPy functions call this for cases that they do not
    support. A call in a branch that is ruled out at compile time has no effect.
    """
    raise UnsupportedError(text_of(code, cause) or "", text_of(code, remedy) or "")


@Primitive
def present(code: Code, value: Value) -> Value:
    """Return a value that is known not to be None, with None removed from its compile-time type."""
    return code.present(value)


@Primitive
def as_index(code: Code, value: Value) -> Value:
    """Return a value as a compiled Python int, as `operator.index` would. A float is refused."""
    return integer(index(code, value))
