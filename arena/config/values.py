"""Giving a node the type that an option declares."""

import re
import types
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, Union, cast, get_args, get_origin

from pydantic import Field, TypeAdapter, ValidationError

from arena.config import sources
from arena.config.node import Node
from arena.core.errors import quote, suggest
from arena.core.options import REQUIRED, Option, OptionError, loosely, options_of
from arena.core.source import Command, File, Options, Source

T = TypeVar("T")

LARGEST = 2**62
_WANTED = {int: "a whole number", float: "a number", bool: "true or false"}
_READERS: dict[Any, Callable[[Node], Any]] = {
    Source: sources.read_source,
    Command: sources.read_command,
    Options: lambda node: sources.read_options(node) or None,
    tuple[File, ...]: sources.read_files,
}
_RELATIONS = {"ge": "at least", "gt": "more than", "le": "at most", "lt": "less than"}


def read_value(node: Node, kind: type[T], **limits: float) -> T:
    """A number or a truth value, within `limits`."""
    text = node.text(_WANTED[kind]).strip()
    if kind is int and re.fullmatch(r"\d{1,18}[eE]\+?1?\d", text):
        text = str(int(Decimal(text)))
    try:
        value: T = _adapter(cast(Any, kind), tuple(limits.items())).validate_python(text)
    except ValidationError as error:
        wanted = _WANTED[kind]
        if error.errors()[0]["type"].startswith(("greater", "less")):
            wanted += f" that is {describe_limits(limits)}"
        remedy = ' Use no "," and write fractions with ".".' if "," in text else ""
        raise node.error(f"expected {wanted}, but found {node.describe()}.{remedy}") from None
    if isinstance(value, int | float) and abs(value) > LARGEST:
        raise node.error(f"{node.describe()} is too large. The limit is {LARGEST:,}.")
    return value


def describe_limits(limits: Mapping[str, float]) -> str:
    return " and ".join(f"{_RELATIONS[relation]} {bound:,}" for relation, bound in limits.items())


@cache
def _adapter(kind: Any, limits: tuple[tuple[str, Any], ...]) -> TypeAdapter[Any]:
    finite: dict[str, Any] = {"allow_inf_nan": False} if kind is float else {}
    return TypeAdapter(Annotated[kind, Field(**dict(limits), **finite)])


def read_choice(node: Node, what: str, choices: Iterable[str]) -> str:
    known, text = list(choices), node.text(f"the {what}")
    for choice in known:
        if loosely(choice) == loosely(text):
            return choice
    raise node.error(f"unknown {what} {quote(text)}. {suggest(text, known)}")


def without_none(kind: Any) -> Any:
    if get_origin(kind) in (Union, types.UnionType):
        return get_args(kind)[0]
    return kind


def read_option(node: Node, option: Option) -> Any:
    kind = without_none(option.type)
    if option.default is None and node.is_null and node.value:
        return None
    if get_origin(kind) is Literal:
        return read_choice(node, option.name, get_args(kind))
    if Source in get_args(option.type) and sources.is_source(node):
        return sources.read_source(node)
    if kind in _READERS:
        return _READERS[kind](node)
    if kind is str:
        return node.text().strip()
    return read_value(node, kind, **option.limits)


def build(cls: type[T], node: Node, fields: Mapping[str, Node] | None = None) -> T:
    """Make a dataclass of options from the mapping `node`, or from `fields` taken out of it."""
    options = {option.name: option for option in options_of(cls)}
    if fields is None:
        fields = node.fields(options)
    for option in options.values():
        if option.default is REQUIRED and option.name not in fields:
            raise node.error(f'the key "{option.name}" is missing: {option.help}.')
    values = {key: read_option(field, options[key]) for key, field in fields.items()}
    try:
        return cls(**values)
    except OptionError as error:
        raise fields.get(error.key, node).error(str(error)) from None
