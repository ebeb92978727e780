"""A Python object as compiled code sees it.

The object's fields are copied once into a block of 64-bit words, which is passed as one pointer.
That keeps recursive calls cheap, and spares compiled code all reference counting. The block holds:

    the Python object | field | field | ...      a field is an integer, or a pointer to a
                                                 buffer or to another object's block
"""

import ctypes
from array import array
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypeAlias, get_type_hints

from arena.core.compiled import address_of
from arena.core.rules import Buffer, Wide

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
    """How a game state is passed to compiled code: how many 64-bit words each field takes.

    A field of several words is passed with its lowest bits first. A buffer is passed by address.
    """

    python_class: type
    words: tuple[int, ...]
    is_buffer: tuple[bool, ...]

    @classmethod
    def of(cls, state: tuple[int, ...], wide_words: int) -> "StateLayout":
        """Work out how many 64-bit words each field of a game state takes, from its type hints."""
        kinds = get_type_hints(type(state), include_extras=True).values()
        words = tuple(wide_words if kind == Wide else 1 for kind in kinds)
        return cls(type(state), words, tuple(kind == Buffer for kind in kinds))

    def with_addresses(self, state: tuple[Any, ...]) -> tuple[int, ...]:
        """Return the fields of a game state, with each buffer replaced by its address."""
        fields = zip(state, self.is_buffer, strict=True)
        return tuple(address_of(value) if is_buffer else value for value, is_buffer in fields)

    def split(self, state: tuple[int, ...]) -> tuple[int, ...]:
        """Split the fields of a game state into 64-bit words, to pass to machine code.

        The higher bits are not masked off, since the call keeps only the low 64 bits of each.
        """
        fields = zip(state, self.words, strict=True)
        return tuple(value >> (64 * index) for value, words in fields for index in range(words))


class Struct:
    """A copy of an object's fields in one block of 64-bit words, which machine code can read.

    Fields whose names begin with an underscore are left out.
    """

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
        """The memory address of the copied fields. It is valid for as long as this struct lives."""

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
