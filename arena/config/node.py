"""Defines `Node`: a value in a config, together with the place where it was written.

A single value stays text until an option says what type it wants. So an agent can be named `no` or
`007`, and `010` is ten, where YAML's usual rules would give false, 7 and 8.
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

MAX_NESTING = 32
MAX_ITEMS = 100_000
MAX_LINE_LENGTH = 100_000
WINDOWS_PATHS = "In double quotes a backslash is an escape, so write a path with forward slashes."

_LIKELY_MEANT = {"games": "games_per_pair", "players": "agents"}
"""Maps wrong config keys that people often guess to the real keys, for error messages to suggest.

These are too unlike the real keys for a spelling check to find.
"""


@dataclass(frozen=True)
class Node:
    """A scalar, list or mapping of a config, with the place where it was written.

    In a config given from Python, a value may also be a function or a class.
    """

    value: "str | PickledSource | list[Node] | dict[str, Node]"
    place: Place
    quoted: bool = False
    """Whether the value was written in quotes. If so, `"null"` is text, and not YAML's null.

    Where an option has no declared type, quotes also keep `"1"` from being read as a number.
    """

    def error(self, message: str) -> InputError:
        """Return an error whose message starts with this node's file, line and key."""
        return self.place.error(message)

    def error_at(self, key: str, message: str) -> InputError:
        """Return an error with the file and line of this mapping's entry `key`.

        If there is no such entry, the error points at the mapping itself.
        """
        return (self.find(key) or self).error(message)

    def option_error(self, error: OptionError) -> InputError:
        """Return an error about one of this mapping's options, with its file and line added."""
        return self.error_at(error.key, str(error))

    def blamed(self) -> AbstractContextManager[None]:
        """Add this node's file and line to any `InputError` raised inside a `with` block."""
        return self.place.blamed()

    def expected(self, wanted: str, remedy: str = "") -> InputError:
        """Return the error "expected `wanted`, but found ...", at this node's file and line."""
        return self.error(f"expected {wanted}, but found {self.describe()}. {remedy}".rstrip())

    def describe(self) -> str:
        """Return words for this value in an error message: its text in quotes, or `a list`, say."""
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
        """Return this node's text. If it is empty or not text, raise an error.

        `wanted` tells the user what was expected, such as "a name".
        """
        if not isinstance(self.value, str) or not self.value.strip():
            raise self.expected(wanted)
        return self.value

    def choice(self, what: str, choices: Iterable[str]) -> str:
        """Return the one of `choices` that this node names, ignoring case, spaces and hyphens."""
        known, text = list(choices), self.text(f"the {what}")
        for choice in known:
            if loosely(choice) == loosely(text):
                return choice
        raise self.error(f"unknown {what} {quote(text)}. {suggest(text, known)}")

    def items(self, wanted: str) -> "list[Node]":
        """Return the items of this list. If it is empty or not a list, raise an error.

        `wanted` tells the user what the list should hold, such as "agents".
        """
        if not isinstance(self.value, list) or not self.value:
            found = "an empty list" if self.value == [] else self.describe()
            raise self.error(f"expected a list of {wanted}, but found {found}.")
        return self.value

    def one_or_more(self, wanted: str) -> "list[Node]":
        """Return the items of this list, or a list of just this node if it is a single value."""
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
        """Return this mapping's value for `key`, or None if it has none.

        Case, spaces, hyphens and underscores in keys are ignored.
        """
        found = (node for name, node in self.entries().items() if loosely(name) == loosely(key))
        return next(found, None)

    def path(self) -> Path:
        """Return this node's text as a path. A relative one starts from the config's folder."""
        return self.locate(self.text("the name of a file"))

    def locate(self, name: str) -> Path:
        """Return `name` as a path. A relative path starts from the folder of this node's config.

        A control character, as left by a backslash in double quotes, is an error unless a file of
        that name exists.
        """
        has_control_character = re.search(r"[\a-\r\x1b]", name.strip())
        if has_control_character and not os.path.lexists(self.place.folder / name):
            raise self.error(f"{quote(name)} holds a control character. {WINDOWS_PATHS}")
        return self.locate_unchecked(name)

    def locate_unchecked(self, name: str) -> Path:
        """Return `name` as a path from the folder of this node's config, and never raise an error.

        This is for text that may not be meant as a path at all.
        """
        folder = self.place.file.parent if self.place.file else Path()
        return folder / portable_path(name)


def portable_path(text: str) -> str:
    """Expand `~` in a path, and turn the backslashes of Windows into forward slashes."""
    return os.path.expanduser(text.strip().replace("\\", "/"))


def repeated_key(place: Place, key: str, first_line: int | None) -> InputError:
    """Return the error for a key that appears twice in one mapping, the second time at `place`."""
    lines = f", on line {first_line} and on line {place.line}" if first_line else ""
    return place.error(f"the key {quote(key)} is given twice{lines}. Keep one.")


def from_python(value: Any, place: Place, depth: int = 0) -> Node:
    """Convert a Python value, such as a config made of dicts and lists, to a tree of `Node`s.

    The arguments of commands are converted in the same way.
    """
    if depth > MAX_NESTING:
        raise place.error(f"this is nested more than {MAX_NESTING} deep.")
    if isinstance(value, Mapping):
        entries = {str(k): from_python(v, place.key(str(k)), depth + 1) for k, v in value.items()}
        return Node(entries, place)
    if callable(value):
        with place.blamed():
            from arena.plugins.pickling import source_of_function  # Few configs hold a function.

            return Node(source_of_function(value), place)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Set):
        items = enumerate(itertools.islice(value, MAX_ITEMS + 1))
        nodes = [from_python(item, place.item(index), depth + 1) for index, item in items]
        if len(nodes) > MAX_ITEMS:
            raise place.error(f"this list has more than {MAX_ITEMS:,} items, which is the limit.")
        return Node(nodes, place)
    return Node(spell(value), place, quoted=isinstance(value, str | PurePath))
