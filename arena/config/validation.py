"""Checking a config's values against the options that Arena declares, with the library pydantic.

Options are declared once, with `arena.core.options.option`, on plain dataclasses, so that the
processes that play games can load them without pydantic. This module derives a pydantic model from
each such class. Pydantic is given `Node`s, which are values that know where they were written, so
`_input_error` can turn its complaint into a file, a line and a remedy.

An option of type `Node` is kept as written, to be read later, once the game or agents are known.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Annotated, Any, Literal, TypeVar, cast, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    WrapValidator,
    create_model,
)

from arena.config import sources
from arena.config.node import Node
from arena.config.numbers import MAX_SECONDS, number_in, parse_clock, read_number_tree
from arena.core.limits import Clock
from arena.core.messages import listed
from arena.core.options import REQUIRED, NumberTree, Option, OptionError, option, options_of
from arena.core.source import Command, File, FileSource, Options, Source

T = TypeVar("T")

LARGEST_NUMBER = 2**62

_DEFERRED = ConfigDict(defer_build=True)
"""A model is only ever part of an adapter, so it need not build a validator of its own."""
_WANTED = {int: "a whole number", float: "a number", bool: "true or false"}
_RELATIONS = {"ge": "at least", "gt": "more than", "le": "at most", "lt": "less than"}


def validate(node: Node, kind: type[T], **limits: float) -> T:
    """Check a config value and return it as the type `kind`, or raise `InputError`.

    `kind` is a dataclass of options, or any type that one option may have. `limits` are bounds for
    a number, such as `ge=1` for at least 1.
    """
    try:
        return cast(T, _adapter(cast(Any, kind), *limits.items()).validate_python(node))
    except ValidationError as error:
        raise _input_error(error, node, _unnamed_option(kind, limits)) from None


def describe_limits(limits: Mapping[str, float]) -> str:
    """Put a number's bounds into words, such as `at least 1 and at most 8` or `4, 6 or 8`."""
    if "multiple_of" in limits:
        allowed = range(int(limits["ge"]), int(limits["le"]) + 1, int(limits["multiple_of"]))
        return listed([*map(str, allowed)], len(allowed), last="or")
    return " and ".join(f"{_RELATIONS[relation]} {bound:,}" for relation, bound in limits.items())


def _input_error(error: ValidationError, node: Node, declared: Option) -> Exception:
    """Turn the first problem that pydantic found in `node` into an error for the user."""
    problem = error.errors()[0]
    # Follow the problem's path of keys down through the nodes and their declarations together.
    for key in map(str, problem["loc"]):
        declared = next(each for each in options_of(declared.value_type) if each.name == key)
        child = node.find(key)
        if child is None:
            return node.error(f'the key "{key}" is missing: {declared.help}.')
        node = child
    raised: Exception | None = problem.get("ctx", {}).get("error")
    if isinstance(raised, OptionError):  # The dataclass found that its options do not fit together.
        return node.option_error(raised)
    if raised:  # A reader of nodes, which gives the place itself.
        return raised
    wanted = _WANTED[declared.value_type]
    if problem["type"].startswith(("greater", "less", "multiple")):
        wanted += f" that is {describe_limits(declared.limits)}"
    has_comma = isinstance(node.value, str) and "," in node.value
    return node.expected(wanted, 'Use no "," and write fractions with ".".' if has_comma else "")


@cache
def _adapter(kind: Any, *limits: tuple[str, float]) -> TypeAdapter[Any]:
    return TypeAdapter(_annotation(_unnamed_option(kind, dict(limits))))


def _unnamed_option(kind: Any, limits: Mapping[str, float]) -> Option:
    return Option("value", kind, REQUIRED, "", limits)


@cache
def _model(cls: type[Any]) -> type[BaseModel]:
    """Derive the pydantic model of a dataclass from the options that it declares."""
    fields: dict[str, Any] = {}
    for each in options_of(cls):
        annotation = _annotation(each)
        if each.default is None and each.value_type is not Node:
            annotation = Annotated[annotation, WrapValidator(_allow_null)]
        fields[each.name] = (annotation, ... if each.default is REQUIRED else each.default)
    return create_model(cls.__name__, __config__=_DEFERRED, **fields)


def _annotation(declared: Option) -> Any:
    """Return the type annotation that tells pydantic how to read and check one declared option."""
    kind = declared.value_type
    if kind in (int, float):
        bounds: dict[str, Any] = dict(declared.limits)
        return Annotated[kind, Field(**bounds), WrapValidator(_read_number)]
    if kind is bool:
        return Annotated[bool, BeforeValidator(lambda node: node.text(_WANTED[bool]).strip())]
    if get_origin(kind) is Literal:
        return _read_by(lambda node: node.choice(declared.name, get_args(kind)))
    for code in (Source, FileSource):
        if kind is str and code in get_args(declared.type):
            return _read_by(partial(_read_name_or_code, code))
    if kind in _READERS:
        return _read_by(_READERS[kind])
    keys = [each.name for each in options_of(kind)]
    return Annotated[
        _model(kind),
        BeforeValidator(lambda node: node.fields(keys)),
        AfterValidator(lambda model: kind(**dict(model))),
    ]


def _read_by(reader: Callable[[Node], Any]) -> Any:
    return Annotated[Any, PlainValidator(lambda node: reader(node))]


def _allow_null(node: Node, check: Callable[[Node], Any]) -> Any:
    """Return None for a config value written as `null`, and pass any other value to `check`.

    A value that was left empty is more likely a mistake than a null, so it goes to `check` too.
    """
    return None if node.is_null and node.value else check(node)


def _read_number(node: Node, check: Callable[[object], float]) -> float:
    number = check(number_in(node))
    if abs(number) > LARGEST_NUMBER:
        raise node.error(f"{node.describe()} is too large. The limit is {LARGEST_NUMBER:,}.")
    return number


def _read_name_or_code(code: type[Source], node: Node) -> Any:
    """Read an option such as `heuristic`, which names either something built in or a file."""
    return _READERS[code if sources.is_source(node) else str](node)


@dataclass(frozen=True)
class _TimePerMove:
    per_move: float = option(REQUIRED, "the seconds for each move", gt=0, le=MAX_SECONDS)


def _read_clock(node: Node) -> Clock:
    """Read a time control. `{per_move: 0.5}` may also be written on one line, as `per_move=0.5`."""
    if isinstance(node.value, dict):
        return Clock(validate(node, _TimePerMove).per_move, per_move=True)
    text = "".join(node.text("a time control").lower().split())
    if per_move := re.fullmatch(r"\{?per[-_]?move[=:](.*?)\}?", text):
        return _read_clock(Node({"per_move": Node(per_move[1], node.place)}, node.place))
    if clock := parse_clock(text):
        return clock
    raise node.error(
        f"{node.describe()} is not a time control. Write seconds and an increment, not both 0, "
        "as 10+0.1; moves in so many seconds, as 40/60; {per_move: 0.5}; or inf."
    )


def _read_variable_names(node: Node) -> tuple[str, ...]:
    """Read the option `env`, which lists environment variables by name."""
    items = node.one_or_more("names of environment variables")
    for each in items:
        if not each.text("a variable's name").strip().isidentifier():
            raise each.error("give only the variable's name, such as API_KEY, and not its value.")
    return tuple(each.text().strip() for each in items)


_READERS: dict[Any, Callable[[Node], Any]] = {
    Node: lambda node: node,
    str: lambda node: node.text().strip(),
    Clock: _read_clock,
    NumberTree: read_number_tree,
    Source: sources.read_source,
    FileSource: sources.read_file_source,
    Command: sources.read_command,
    File: sources.read_file,
    tuple[File, ...]: sources.read_files,
    tuple[str, ...]: _read_variable_names,
    Options: lambda node: sources.read_options(node) or None,
}
"""For each type of option that pydantic cannot read itself, the function that reads it."""
