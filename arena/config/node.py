"""`Node`, a value of a config together with the place where it was written.

Every scalar stays text until an option says what type it wants. That is why an agent can be named
`no` or `007`, and why `010` is ten.
"""

import itertools
import os
import re
from collections.abc import Iterable, Mapping, Set
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any

from arena.core.errors import InputError, Place, quote, suggest
from arena.core.options import OptionError, loosely, spell
from arena.core.source import PickledSource
from arena.plugins.pickling import source_of_function

MAX_NESTING = 32
MAX_ITEMS = 100_000
WINDOWS_PATHS = "In double quotes a backslash is an escape, so write a path with forward slashes."

_LIKELY_MEANT = {"games": "games_per_pair", "players": "agents"}
"""Keys that people guess, and that are too unlike the real key for a spelling check to find."""


@dataclass(frozen=True)
class Node:
    """A scalar, list or mapping of a config, with the place where it was written.

    In a config given from Python, a value may also be a function or a class.
    """

    value: "str | PickledSource | list[Node] | dict[str, Node]"
    place: Place
    quoted: bool = False
    """Whether a scalar was in quotes, which keeps `"null"` and `"1"` text in any option."""

    def error(self, message: str) -> InputError:
        """Return an error whose message starts with this node's file, line and key."""
        return self.place.error(message)

    def error_at(self, key: str, message: str) -> InputError:
        """Return an error about one entry of this mapping, or the mapping if it lacks the key."""
        return (self.find(key) or self).error(message)

    def option_error(self, error: OptionError) -> InputError:
        """Return `error` with the place of the option that it names in this mapping."""
        return self.error_at(error.key, str(error))

    def blamed(self) -> AbstractContextManager[None]:
        """Put this node's place in front of any `InputError` raised inside the `with` block."""
        return self.place.blamed()

    def expected(self, wanted: str, remedy: str = "") -> InputError:
        """Return the error that says that this node should have held `wanted`."""
        return self.error(f"expected {wanted}, but found {self.describe()}. {remedy}".rstrip())

    def describe(self) -> str:
        """Describe the value for a message: a scalar is quoted, and a list is `a list`."""
        if isinstance(self.value, str):
            return quote(self.value) if self.value else "nothing"
        if isinstance(self.value, PickledSource):
            return f"the function or class {self.value}"
        return "a list" if isinstance(self.value, list) else "a mapping"

    @property
    def is_null(self) -> bool:
        """Whether the value was left empty, or written as YAML's null."""
        return not self.quoted and self.value in ("", "~", "null", "Null", "NULL")

    def text(self, wanted: str = "text") -> str:
        """Return the scalar's text. Anything else is an error that asks for `wanted`."""
        if not isinstance(self.value, str) or not self.value.strip():
            raise self.expected(wanted)
        return self.value

    def choice(self, what: str, choices: Iterable[str]) -> str:
        """Return the one of `choices` that the scalar names, ignoring case, spaces and hyphens."""
        known, text = list(choices), self.text(f"the {what}")
        for choice in known:
            if loosely(choice) == loosely(text):
                return choice
        raise self.error(f"unknown {what} {quote(text)}. {suggest(text, known)}")

    def items(self, wanted: str) -> "list[Node]":
        """Return the list's items. An empty list or another value is an error naming `wanted`."""
        if not isinstance(self.value, list) or not self.value:
            found = "an empty list" if self.value == [] else self.describe()
            raise self.error(f"expected a list of {wanted}, but found {found}.")
        return self.value

    def one_or_more(self, wanted: str) -> "list[Node]":
        """Return the list's items, taking a lone scalar as a list of one."""
        return [self] if isinstance(self.value, str) else self.items(wanted)

    def entries(self) -> "dict[str, Node]":
        """Return the mapping's entries, with the keys as they were written."""
        if not isinstance(self.value, dict):
            raise self.expected('"key: value" entries')
        return self.value

    def fields(self, known: Iterable[str]) -> "dict[str, Node]":
        """Return the mapping's entries, with each key spelled as it is in `known`.

        A key that is unknown, or is given in two spellings, is an error.
        """
        spellings = {loosely(key): key for key in known}
        fields: dict[str, Node] = {}
        for written, node in self.entries().items():
            place = replace(self.place, line=node.place.line)
            key = spellings.get(loosely(written))
            if key is None:
                remedy = suggest(_LIKELY_MEANT.get(loosely(written), written), spellings.values())
                if ":" in written:
                    remedy = "Put a space after the colon."
                raise place.error(f"unknown key {quote(written)}. {remedy}")
            if key in fields:
                raise repeated_key(place, key, fields[key].place.line)
            fields[key] = node
        return fields

    def find(self, key: str) -> "Node | None":
        """Return the mapping's value under any spelling of `key`, or None if there is none."""
        found = (node for name, node in self.entries().items() if loosely(name) == loosely(key))
        return next(found, None)

    def path(self) -> Path:
        """Return the path that the scalar names. It starts from the folder of its config file."""
        return self.locate(self.text("the name of a file"))

    def locate(self, name: str) -> Path:
        """Return the path that `name` stands for, if it is written in this node's file."""
        has_control_character = re.search(r"[\a-\r\x1b]", name.strip())
        if has_control_character and not os.path.lexists(self.place.folder / name):
            raise self.error(f"{quote(name)} holds a control character. {WINDOWS_PATHS}")
        return self.locate_unchecked(name)

    def locate_unchecked(self, name: str) -> Path:
        """Do as `locate` does, but raise no error, for text that may not be meant as a path."""
        folder = self.place.file.parent if self.place.file else Path()
        return folder / portable_path(name)


def portable_path(text: str) -> str:
    """Expand `~` in a path, and turn the backslashes of Windows into forward slashes."""
    return os.path.expanduser(text.strip().replace("\\", "/"))


def repeated_key(place: Place, key: str, first_line: int | None) -> InputError:
    """Return the error for a key that is given at `place` and was given before."""
    lines = f", on line {first_line} and on line {place.line}" if first_line else ""
    return place.error(f"the key {quote(key)} is given twice{lines}. Keep one.")


def from_python(value: Any, place: Place, depth: int = 0) -> Node:
    """Make the node for a config given as dicts and lists, or for an argument of a command."""
    if depth > MAX_NESTING:
        raise place.error(f"this is nested more than {MAX_NESTING} deep.")
    if isinstance(value, Mapping):
        entries = {str(k): from_python(v, place.key(str(k)), depth + 1) for k, v in value.items()}
        return Node(entries, place)
    if callable(value):
        with place.blamed():
            return Node(source_of_function(value), place)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Set):
        items = enumerate(itertools.islice(value, MAX_ITEMS + 1))
        nodes = [from_python(item, place.item(index), depth + 1) for index, item in items]
        if len(nodes) > MAX_ITEMS:
            raise place.error(f"this list has more than {MAX_ITEMS:,} items, which is the limit.")
        return Node(nodes, place)
    return Node(spell(value), place, quoted=isinstance(value, str | PurePath))
