"""What the compiler knows about a value before the function runs: its kind.

A kind says which Python classes the value may have, and which machine words hold it. Where two
paths meet, their kinds are joined into one that covers both.
"""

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
"""The classes whose whole numbers wrap round before 64 bits, with their lowest and highest."""
if not np.__version__.startswith("1."):  # NumPy 1 chose the class of a result by its value.
    for _narrow in (np.int8, np.int16, np.int32, np.uint8, np.uint16, np.uint32):
        NARROW_RANGES[_narrow] = int(np.iinfo(_narrow).min), int(np.iinfo(_narrow).max)
NUMBERS = BOOLEANS | FLOATS | {int, np.int64, *NARROW_RANGES}

UNSET = object()
"""What a variable holds before its first assignment."""


class UnsupportedError(Exception):
    """The function does something that is not known to mean the same when compiled."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        usual = "Write it with loops, numbers, lists and NumPy arrays."
        super().__init__(f"{cause}. {remedy or usual}")


class MixedKindsError(UnsupportedError):
    """One variable, list or result holds values of two kinds that cannot be joined."""

    def __init__(self, one: "Kind", other: "Kind") -> None:
        cause = f"one variable, list or result holds both {describe(one)} and {describe(other)}"
        super().__init__(cause, "Keep each to one kind: all numbers, say, or all lists of numbers.")


@dataclass(frozen=True)
class Number:
    """A number of one of these classes. If any is a float, the word is a float, and a whole
    number is put there only if it loses no digit."""

    classes: frozenset[type]

    @property
    def is_float(self) -> bool:
        return bool(self.classes & FLOATS)


@dataclass(frozen=True)
class Text:
    """A string, as its number among the function's strings. It can only be compared."""


@dataclass(frozen=True)
class Range:
    """A Python range, held in three words: start, step and length."""


@dataclass(frozen=True)
class Tuple:
    """A tuple of known length. Its words are those of its items."""

    items: tuple["Kind", ...]
    fields: tuple[str, ...] = ()
    """The names of the items, in a named tuple."""


class Contents:
    """The kind of the items, shared by all collections that may be the same object.

    Two of these are merged when their collections meet, as in a union-find structure.
    """

    def __init__(self) -> None:
        self.item: Kind | None = None
        """None if nothing is ever put in."""
        self.outlives_the_call = False
        """True for a collection of the module, which compiled code must not change."""
        self._merged_into: Contents | None = None

    @property
    def root(self) -> "Contents":
        return self._merged_into.root if self._merged_into else self

    def admit(self, kind: "Kind") -> "Kind":
        """Widen the items' kind to cover this one, and return it."""
        root = self.root
        root.item = join(root.item, kind) if root.item else kind
        return root.item

    def merge(self, other: "Contents") -> None:
        root, other = self.root, other.root
        if root is not other:
            if other.item:
                root.admit(other.item)
            root.outlives_the_call |= other.outlives_the_call
            other._merged_into = root

    def summary(self) -> object:
        """Return a value that changes whenever something new is learned about the items."""
        return self.root, self.root.item, self.root.outlives_the_call


@dataclass(frozen=True)
class Collection:
    """A list, a set, or a tuple of unknown length. It points to its length, room and items."""

    container: type
    contents: Contents

    @property
    def item(self) -> "Kind | None":
        return self.contents.root.item


@dataclass(frozen=True)
class Dict:
    """A dict, held as a list of keys and a list of values in the order of insertion."""

    keys: Collection
    values: Collection


class Layout(IntEnum):
    """How NumPy would lay an array out in memory, which decides the order of a sum."""

    CONTIGUOUS = 0
    ROW_BY_ROW = 1
    UNKNOWN = 2


@dataclass(frozen=True)
class Array:
    """A NumPy array: a pointer, then the shape, then the strides. Each element takes one word."""

    element: Number
    ndim: int
    layout: Layout = Layout.CONTIGUOUS
    is_read_only: bool = False


@dataclass(frozen=True, eq=False)
class Known:
    """An object that is known while compiling, such as None, a module or a function."""

    value: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Known) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)


@dataclass(frozen=True)
class Maybe:
    """A value that may be None or unset. Its first word says whether it is present."""

    inner: "Kind"
    absent: Known


@dataclass(frozen=True)
class Conflict:
    """A variable whose kinds have no join. That does no harm unless it is read."""

    one: "Kind"
    other: "Kind"


Kind: TypeAlias = (
    Number | Text | Range | Tuple | Collection | Dict | Array | Known | Maybe | Conflict
)
INT, BOOL = Number(frozenset({int})), Number(frozenset({bool}))


class Value(NamedTuple):
    """A value in compiled code: its kind, and the words of LLVM that hold it."""

    kind: Kind
    words: tuple[Any, ...] = ()

    @property
    def word(self) -> Any:
        return self.words[0]

    @property
    def items(self) -> list["Value"]:
        """The items of a tuple of known length."""
        assert isinstance(self.kind, Tuple)
        words = iter(self.words)
        return [
            Value(kind, tuple(next(words) for _ in word_types(kind))) for kind in self.kind.items
        ]


NONE = Value(Known(None))


def tuple_of(items: list[Value], fields: tuple[str, ...] = ()) -> Value:
    """Make a tuple of these values. `fields` names them, for a named tuple."""
    words = tuple(word for item in items for word in item.words)
    return Value(Tuple(tuple(item.kind for item in items), fields), words)


def word_types(kind: Kind) -> list[Any]:
    """Return LLVM's type for each word that holds a value of this kind."""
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
    return []


def join(one: Kind, other: Kind) -> Kind:
    """Return the kind that covers both kinds, or raise `MixedKindsError` if there is none."""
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
            return replace(one, layout=max(one.layout, other.layout), is_read_only=is_read_only)
    raise MixedKindsError(one, other)


def _without(absent: Known, kind: Kind) -> Kind:
    return kind.inner if isinstance(kind, Maybe) and kind.absent == absent else kind


def _item_kinds(kind: Kind) -> list[Kind]:
    if isinstance(kind, Collection):
        return [kind.item] if kind.item else []
    assert isinstance(kind, Tuple)
    return [*kind.items]


@cache
def long_tuple(item: Kind | None) -> Collection:
    """Return the kind of a tuple of unknown length. To hold wider items, it must be copied."""
    contents = Contents()
    contents.item = item
    return Collection(tuple, contents)


def class_of(kind: Kind) -> type | None:
    """Return the Python class of a kind, or None for a number or if it may be of several."""
    match kind:
        case Collection():
            return kind.container
        case Known():
            return type(kind.value)
    classes = {Text: str, Range: range, Tuple: tuple, Dict: dict, Array: np.ndarray}
    return classes.get(type(kind))


def describe(kind: Kind) -> str:
    """Name a kind as a user would, such as "a whole number", for a warning."""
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
        case Known(None):
            return "None"
        case Known() if type(kind.value).__module__ != "builtins":
            return f"an object of the class {type(kind.value).__name__}"
    name = getattr(class_of(kind), "__name__", "value").lower()
    return f"an {name}" if name[0] in "aeiou" else f"a {name}"
