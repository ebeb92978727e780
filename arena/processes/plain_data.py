"""Sending values as plain data, so that reading them cannot run the sender's code.

A pickle names the functions that rebuild it, so whoever writes one can run code in its reader.
Plain data is only numbers, text, bytes, and arrays and maps of them, here in MessagePack's format.
It names no class. The reader says which type it expects, and the data is checked against that:

    Decision("c3", nodes=12)  →  ["c3", 12, null, ...]  →  reader_for(Decision)  →  Decision(...)
"""

import dataclasses
import operator
from collections.abc import Callable
from enum import Enum
from functools import cache, partial
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import msgpack

Reader = Callable[[Any], Any]

_SIMPLE_TYPES: dict[Any, tuple[type, ...]] = {
    Any: (object,),
    None: (NoneType,),
    NoneType: (NoneType,),
    bool: (bool,),
    int: (int,),
    float: (float, int),
    str: (str,),
    bytes: (bytes,),
    tuple[Any, ...]: (tuple,),
    dict[str, Any]: (dict,),
}
"""The type hints whose values can be used just as they are unpacked from a message.

Each maps to the classes that are accepted for it. For example, an `int` will do for a `float`.
"""


def _simplify(value: Any) -> Any:
    """Convert a dataclass, an enum or a NumPy integer to a value that MessagePack can encode."""
    if dataclasses.is_dataclass(value):
        return [getattr(value, field.name) for field in dataclasses.fields(value)]
    if isinstance(value, Enum):
        return value.value
    return operator.index(value)  # It may be one of NumPy's integers.


# A file's name may hold lone surrogates, which strict UTF-8 refuses.
pack: Callable[[Any], bytes] = msgpack.Packer(
    default=_simplify, unicode_errors="surrogatepass"
).pack
"""Encode a value as MessagePack bytes. Only one thread may call this at a time."""
unpack: Callable[[bytes], Any] = partial(
    msgpack.unpackb, use_list=False, unicode_errors="surrogatepass"
)
"""Decode MessagePack bytes, with a tuple for every array. Bad bytes raise `ValueError`."""


@cache
def reader_for(hint: Any) -> Reader:
    """Return a function that builds a value of the type `hint` from unpacked data.

    The function raises `ValueError` if the data does not fit. A hint may be made of the simple
    types, literals, enums, unions, lists, tuples, named tuples and dataclasses.
    """
    if classes := _simple_classes(hint):
        return partial(_check, classes)
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return partial(_read_any_of, [reader_for(part) for part in parts])
    if origin is Literal:
        return partial(_read_one_of, parts)
    if origin is list or (origin is tuple and parts[-1] is ...):
        read_item = reader_for(parts[0])
        return lambda data: origin(map(read_item, _check((tuple,), data)))
    if origin is tuple:
        return _fields_reader(parts, lambda *values: values)
    if issubclass(hint, Enum):
        return hint  # type: ignore[no-any-return]
    field_hints = get_type_hints(hint)
    if dataclasses.is_dataclass(hint):
        names = [field.name for field in dataclasses.fields(hint)]
        build = partial(_build_dataclass, hint, names)
        return _fields_reader(tuple(field_hints[name] for name in names), build)
    return _fields_reader(tuple(field_hints[name] for name in hint._fields), hint)


def _simple_classes(hint: Any) -> tuple[type, ...]:
    """Return the classes accepted for a type hint such as `int` or `str | None`.

    Return () for a hint whose values have to be rebuilt after unpacking, such as a dataclass.
    """
    choices = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    if not all(choice in _SIMPLE_TYPES for choice in choices):
        return ()
    return tuple(cls for choice in choices for cls in _SIMPLE_TYPES[choice])


def _check(classes: tuple[type, ...], data: Any) -> Any:
    if not isinstance(data, classes):
        raise ValueError(f"expected {classes[0].__name__}, not {type(data).__name__}")
    return data


def _read_one_of(values: tuple[Any, ...], data: Any) -> Any:
    return values[values.index(data)]


def _read_any_of(readers: list[Reader], data: Any) -> Any:
    for read in readers[:-1]:
        try:
            return read(data)
        except ValueError:
            continue
    return readers[-1](data)


def _build_dataclass(cls: Any, names: list[str], *values: Any) -> Any:
    return cls(**dict(zip(names, values, strict=True)))


def _fields_reader(hints: tuple[Any, ...], build: Callable[..., Any]) -> Reader:
    """Return a function that builds an object, such as a dataclass, from an array of its fields.

    The function reads each item as the matching type in `hints`, and passes them all to `build`.
    """
    readers = [reader_for(hint) for hint in hints]
    classes = [_simple_classes(hint) for hint in hints]

    def read(data: Any) -> Any:
        if type(data) is not tuple or len(data) != len(hints):
            raise ValueError(f"expected {len(hints)} fields")
        if all(map(isinstance, data, classes)):  # The quick way, which every move takes.
            return build(*data)
        return build(*map(operator.call, readers, data))

    return read
