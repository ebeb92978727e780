"""A Python object as compiled code sees it.

The object is copied once into a block of words, and passed as one pointer. That keeps recursive
calls cheap, and spares compiled code all reference counting.

    the Python object | field | field | ...      a field is an integer, or a pointer to a
                                                 buffer or to another object's block
"""

import ctypes
from array import array
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypeAlias, get_type_hints

from arena.core.rules import Wide

FieldType: TypeAlias = "Literal['integer', 'boolean', 'buffer'] | StructLayout"


class StructLayout(NamedTuple):
    """An object's class and the types of its fields, which is all that the compiler needs."""

    python_class: type
    fields: tuple[tuple[str, FieldType], ...]

    def classes(self) -> Iterator[type]:
        """Yield every class whose methods compiled code can reach from this object."""
        yield self.python_class
        for _, kind in self.fields:
            if isinstance(kind, StructLayout):
                yield from kind.classes()


class StateLayout(NamedTuple):
    """How a game state is passed to compiled code: each field as so many words, lowest first."""

    python_class: type
    words: tuple[int, ...]

    @classmethod
    def of(cls, state: tuple[int, ...], wide_words: int) -> "StateLayout":
        """Work out the layout of a state from the annotations of its class."""
        kinds = get_type_hints(type(state), include_extras=True).values()
        return cls(type(state), tuple(wide_words if kind == Wide else 1 for kind in kinds))

    def split(self, state: tuple[int, ...]) -> tuple[int, ...]:
        """Split the fields of a state into words. The call keeps only the low 64 bits of each."""
        fields = zip(state, self.words, strict=True)
        return tuple(value >> (64 * index) for value, words in fields for index in range(words))


class Struct:
    """One object as a block of words, made of the fields whose names have no underscore."""

    def __init__(self, source: object) -> None:
        self._kept: list[object] = [source]
        self._words = array("q", [id(source)])
        fields = tuple(
            (name, self._append(value))
            for name, value in vars(source).items()
            if not name.startswith("_")
        )
        self.layout = StructLayout(type(source), fields)
        self.address: int = self._words.buffer_info()[0]
        """Where the block is in memory, for as long as this struct lives."""

    def _append(self, value: Any) -> FieldType:
        if isinstance(value, int):
            self._words.append(value)
            return "boolean" if isinstance(value, bool) else "integer"
        if isinstance(value, array | memoryview):
            # While this view lives, Python refuses to resize the array, and so to move it.
            view = (ctypes.c_int64 * len(value)).from_buffer(value)
            self._kept.append(view)
            self._words.append(ctypes.addressof(view))
            return "buffer"
        inner = Struct(value)
        self._kept.append(inner)
        self._words.append(inner.address)
        return inner.layout
