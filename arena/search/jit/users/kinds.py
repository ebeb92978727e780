"""The compile-time types of the values in a user's function, which this compiler calls kinds.

A kind says which Python classes a value may have, and which 64-bit machine words hold it. Where two
paths through the code meet, as after an `if`, a variable's two kinds are "joined": they are
replaced by one that covers both.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache, reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from llvmlite import ir

WORD, FLOAT = ir.IntType(64), ir.DoubleType()
POINTER = WORD.as_pointer()

BOOLEANS: frozenset[type] = frozenset({bool, np.bool_})
FLOATS: frozenset[type] = frozenset({float, np.float64})
NARROW_RANGES: dict[type, tuple[int, int]] = {np.bool_: (0, 1)}
"""The lowest and highest value of each NumPy class that has fewer than 64 bits, such as int8."""
if not np.__version__.startswith("1."):  # NumPy 1 chose the class of a result by its value.
    for _narrow in (np.int8, np.int16, np.int32, np.uint8, np.uint16, np.uint32):
        NARROW_RANGES[_narrow] = int(np.iinfo(_narrow).min), int(np.iinfo(_narrow).max)
NUMBERS = BOOLEANS | FLOATS | {int, np.int64, *NARROW_RANGES}

UNSET = object()
"""A marker for what a variable holds before its first assignment."""


class UnsupportedError(Exception):
    """Raised when a heuristic does something that is not known to mean the same when compiled."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        usual = "Write it with loops, numbers, lists and NumPy arrays."
        super().__init__(f"{cause}. {remedy or usual}")


class MixedKindsError(UnsupportedError):
    """Raised when one variable, list or result holds two types that compiled code cannot mix.

    An example is a variable that is a number on one path and a list on another.
    """

    def __init__(self, one: "Kind", other: "Kind") -> None:
        cause = f"one variable, list or result holds both {describe(one)} and {describe(other)}"
        super().__init__(cause, "Keep each to one kind: all numbers, say, or all lists of numbers.")


@dataclass(frozen=True)
class Number:
    """The compile-time type of a number: the set of Python and NumPy classes that it may have.

    If any of them is a float class, the number is stored as a machine float. An integer is then
    stored that way only if it loses no digit.
    """

    classes: frozenset[type]

    @property
    def is_float(self) -> bool:
        return bool(self.classes & FLOATS)


@dataclass(frozen=True)
class Text:
    """The compile-time type of a string, which compiled code can do nothing with but compare.

    A string is stored as its index among all the strings that the heuristic uses.
    """


@dataclass(frozen=True)
class Range:
    """The compile-time type of a `range`, which is stored as its start, step and length."""


@dataclass(frozen=True)
class Tuple:
    """The compile-time type of a tuple of known length, which is stored as its items in a row."""

    items: tuple["Kind", ...]
    fields: tuple[str, ...] = ()
    """The names of the items, in a named tuple."""


class Contents:
    """The compile-time type of a collection's items, which grows as more is put into it.

    All lists, sets or tuples that may be the same object at run time share one `Contents`. When a
    variable may hold either of two, their `Contents` are merged, as in a union-find structure.
    """

    def __init__(self) -> None:
        self.item: Kind | None = None
        """The compile-time type of the collection's items, or None if nothing is ever put in."""
        self.outlives_the_call = False
        """True if the collection may be a user's global, which compiled code must not change."""
        self.may_be_frozen = False
        """True if the collection may be a frozenset, which is otherwise compiled as a set."""
        self.is_changed = False
        """True if the user's code may change the collection after it has been made."""
        self.bare_length: int | None = None
        """The length of a list that is "bare", or None for any other collection.

        A board's lists are bare for as long as they keep their length, hold whole numbers, and
        share no variable with other lists. A bare list is only a pointer to its first cell.
        """
        self.becomes_tuple = False
        """True if a tuple takes over the list's memory once the list has been built."""
        self._merged_into: Contents | None = None

    @property
    def root(self) -> "Contents":
        return self._merged_into.root if self._merged_into else self

    def admit(self, kind: "Kind") -> "Kind":
        """Widen the type of a collection's items to allow for a new item, and return the result."""
        root = self.root
        old = root.item or kind
        root.item = _number_or_sequence(old, kind) or join(old, kind)
        if not isinstance(root.item, Number) or root.item.is_float:
            root.bare_length = None
        return root.item

    def merge(self, other: "Contents") -> None:
        root, other = self.root, other.root
        if root is not other:
            if other.item:
                root.admit(other.item)
            root.outlives_the_call |= other.outlives_the_call
            root.may_be_frozen |= other.may_be_frozen
            root.is_changed |= other.is_changed
            root.becomes_tuple |= other.becomes_tuple
            root.bare_length = None
            other._merged_into = root

    def summary(self) -> object:
        """Return a value that changes whenever the compiler learns more about these items."""
        return tuple(vars(self.root).values()), self.root


@dataclass(frozen=True)
class Collection:
    """The compile-time type of a list, a set, or a tuple of unknown length.

    Such a value is stored as a pointer to its length, its capacity and the address of its items.
    """

    container: type
    contents: Contents

    @property
    def item(self) -> "Kind | None":
        return self.contents.root.item


@dataclass(frozen=True)
class Dict:
    """The compile-time type of a dict, stored as lists of keys and values in insertion order."""

    keys: Collection
    values: Collection


class Layout(IntEnum):
    """How NumPy would arrange an array's elements in memory.

    That decides the order in which NumPy adds them up, and so how a sum of floats is rounded.
    """

    CONTIGUOUS = 0
    ROW_BY_ROW = 1
    UNKNOWN = 2


@dataclass(frozen=True)
class Array:
    """The compile-time type of a NumPy array.

    An array is stored as a pointer to its elements, then its shape, then its strides. Each element
    takes 64 bits, whatever the dtype.
    """

    element: Number
    ndim: int
    layout: Layout = Layout.CONTIGUOUS
    is_read_only: bool = False
    boards: frozenset[Contents] = frozenset()
    """The boards that the array may be a view of, to be marked as changed if the array is."""


@dataclass(frozen=True, eq=False)
class Known:
    """The type of a value that is one particular object, known at compile time.

    Examples are None, a module and a function. Such a value takes no storage at run time.
    """

    value: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Known) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)


@dataclass(frozen=True)
class Maybe:
    """The compile-time type of a value that may be None, or of a variable that may be unassigned.

    It is stored as a flag that says whether there is a value, followed by that value.
    """

    inner: "Kind"
    absent: Known


@dataclass(frozen=True)
class NumberOrSequence:
    """The compile-time type of a value that is either a number, or else a tuple or a list.

    A list of moves may hold both cells and a pass of -1, and a function may give either a list or
    False. It is stored as a flag that says whether it is the sequence, the number and the sequence.
    """

    number: "Kind"
    sequence: "Kind"


@dataclass(frozen=True)
class Conflict:
    """The type of a variable that holds incompatible types on two paths, such as int and list.

    That does no harm unless the variable is read after the paths meet, which does not compile.
    """

    one: "Kind"
    other: "Kind"


Kind: TypeAlias = (
    Number
    | Text
    | Range
    | Tuple
    | Collection
    | Dict
    | Array
    | Known
    | Maybe
    | NumberOrSequence
    | Conflict
)
INT, BOOL = Number(frozenset({int})), Number(frozenset({bool}))


class Value(NamedTuple):
    """A value in compiled code: its compile-time type, and the 64-bit LLVM values that hold it."""

    kind: Kind
    words: tuple[Any, ...] = ()

    @property
    def word(self) -> Any:
        return self.words[0]

    @property
    def items(self) -> list["Value"]:
        """The compiled values of the items, if this value is a tuple of known length."""
        assert isinstance(self.kind, Tuple)
        return values_in(self.words, self.kind.items)

    @property
    def alternatives(self) -> list["Value"]:
        """The number and the sequence, if this value may be either. Only one of them is meant."""
        assert isinstance(self.kind, NumberOrSequence)
        return values_in(self.words[1:], (self.kind.number, self.kind.sequence))


def values_in(words: Iterable[Any], kinds: Iterable[Kind]) -> list[Value]:
    """Share out a row of LLVM values among compiled values of the given compile-time types."""
    rest = iter(words)
    return [Value(kind, tuple(next(rest) for _ in word_types(kind))) for kind in kinds]


NONE = Value(Known(None))


def tuple_of(items: list[Value], fields: tuple[str, ...] = ()) -> Value:
    """Return a compiled tuple of the given values. For a named tuple, `fields` names them."""
    words = tuple(word for item in items for word in item.words)
    return Value(Tuple(tuple(item.kind for item in items), fields), words)


def word_types(kind: Kind) -> list[Any]:
    """Return LLVM's type for each of the 64-bit words that store a value of a compile-time type."""
    match kind:
        case Number():
            return [FLOAT if kind.is_float else WORD]
        case Text():
            return [WORD]
        case Range():
            return [WORD] * 3
        case Tuple():
            return [each for item in kind.items for each in word_types(item)]
        case Collection():
            return [POINTER]
        case Dict():
            return [POINTER] * 2
        case Array():
            return [POINTER, *[WORD] * (2 * kind.ndim)]
        case Maybe():
            return [WORD, *word_types(kind.inner)]
        case NumberOrSequence():
            return [WORD, *word_types(kind.number), *word_types(kind.sequence)]
    return []


def kinds_within(*kinds: Kind) -> Iterator[Kind]:
    """Yield some compile-time types, and those of all that their values hold, at any depth."""
    waiting, seen = [*kinds], set()
    while waiting:
        if (kind := waiting.pop()) in seen:
            continue
        seen.add(kind)
        yield kind
        match kind:
            case Tuple() | Collection():
                waiting += _item_kinds(kind)
            case Dict():
                waiting += kind.keys, kind.values
            case Maybe():
                waiting.append(kind.inner)
            case NumberOrSequence():
                waiting.append(kind.sequence)


def join(one: Kind, other: Kind) -> Kind:
    """Return one compile-time type that covers two others, as "int or float" covers int and float.

    This is needed where two paths through the code meet. Raises `MixedKindsError` if there is no
    such type, as for a number and a list.
    """
    if one == other or isinstance(one, Conflict):
        return one
    if isinstance(other, Conflict):
        return other
    for absent in Known(UNSET), Known(None):
        present = [_without(absent, kind) for kind in (one, other) if kind != absent]
        if present != [one, other]:
            return Maybe(join(present[0], present[-1]), absent)
    match one, other:
        case Number(), Number():
            return Number(one.classes | other.classes)
        case Tuple(), Tuple() if len(one.items) == len(other.items):
            fields = one.fields if one.fields == other.fields else ()
            return Tuple(tuple(map(join, one.items, other.items)), fields)
        case _ if class_of(one) is class_of(other) is tuple:
            items = [*_item_kinds(one), *_item_kinds(other)]
            return long_tuple(reduce(join, items) if items else None)
        case Collection(), Collection() if one.container is other.container:
            one.contents.merge(other.contents)
            return one
        case Dict(), Dict():
            join(one.keys, other.keys)
            join(one.values, other.values)
            return one
        case Array(), Array() if (one.element, one.ndim) == (other.element, other.ndim):
            is_read_only = one.is_read_only or other.is_read_only
            layout, boards = max(one.layout, other.layout), one.boards | other.boards
            return replace(one, layout=layout, is_read_only=is_read_only, boards=boards)
    is_meant = any(isinstance(kind, NumberOrSequence) or kind == BOOL for kind in (one, other))
    if is_meant and (either := _number_or_sequence(one, other)):
        return either
    raise MixedKindsError(one, other)


def _number_or_sequence(*kinds: Kind) -> NumberOrSequence | None:
    """Return the type that covers numbers and tuples, or booleans and lists, or else None."""
    parts: list[Kind] = []
    for kind in kinds:
        parts += (kind.number, kind.sequence) if isinstance(kind, NumberOrSequence) else (kind,)
    numbers: list[Kind] = [each for each in parts if isinstance(each, Number)]
    others: list[Kind] = [each for each in parts if not isinstance(each, Number)]
    classes = {*map(class_of, others)}
    if numbers and (classes == {tuple} or (classes == {list} and {*numbers} == {BOOL})):
        return NumberOrSequence(reduce(join, numbers), reduce(join, others))
    return None


def _without(absent: Known, kind: Kind) -> Kind:
    return kind.inner if isinstance(kind, Maybe) and kind.absent == absent else kind


def _item_kinds(kind: Kind) -> list[Kind]:
    if isinstance(kind, Collection):
        return [kind.item] if kind.item else []
    assert isinstance(kind, Tuple)
    return [*kind.items]


@cache
def long_tuple(item: Kind | None) -> Collection:
    """Return the compile-time type of a tuple of unknown length, given the type of its items.

    Unlike a list's, its item type never widens. To hold more general items, the tuple is copied.
    """
    contents = Contents()
    contents.item = item
    return Collection(tuple, contents)


def class_of(kind: Kind) -> type | None:
    """Return the Python class that all values of a compile-time type have, such as `list`.

    Returns None for a number, and for a value that may be of several classes.
    """
    match kind:
        case Collection():
            return kind.container
        case Known():
            return type(kind.value)
    classes = {Text: str, Range: range, Tuple: tuple, Dict: dict, Array: np.ndarray}
    return classes.get(type(kind))


def is_compilers_own(thing: Any) -> bool:
    """Return whether an object is one that the compiler uses to represent a value.

    Examples are its records of functions and generators, and the dicts and slices in which it keeps
    compiled values. Their attributes must not be read as if they were a user's settings.
    """
    return type(thing) in (dict, slice) or type(thing).__module__.startswith(__package__)


def describe(kind: Kind) -> str:
    """Describe a compile-time type in a user's words, such as "a whole number", for a warning."""
    match kind:
        case Number() if kind.classes <= BOOLEANS:
            return "a NumPy boolean" if np.bool_ in kind.classes else "a boolean"
        case Number() if kind.is_float:
            return "a float" if kind.classes <= FLOATS else "a number that may be a float"
        case Number():
            return "a whole number"
        case Array():
            dtypes = " or ".join(sorted(each.__name__ for each in kind.element.classes))
            return f"a {kind.ndim}-D array of {dtypes}"
        case Maybe():
            return f"{describe(kind.inner)} or None"
        case NumberOrSequence():
            return f"{describe(kind.number)} or {describe(kind.sequence)}"
        case Known(None):
            return "None"
        case Known() if type(kind.value).__module__ != "builtins":
            return f"an object of the class {type(kind.value).__name__}"
    name = getattr(class_of(kind), "__name__", "value").lower()
    return f"an {name}" if name[0] in "aeiou" else f"a {name}"
