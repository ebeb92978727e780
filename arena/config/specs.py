"""The syntax for describing a game or an agent, which is called its spec.

A spec gives a kind and its options, either as a mapping or on one line, as in `minimax:depth=2`. A
key may be a dotted path, such as `weights.threes`, which names one value inside an option.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

from arena.config.node import MAX_LINE_LENGTH, MAX_NESTING, Node, repeated_key
from arena.config.sources import is_source
from arena.config.yaml_tree import parse_yaml
from arena.core.errors import quote
from arena.core.options import Spec, loosely, options_of
from arena.core.source import Options

CLASS_KEYS = ("submissions", "roster", "assignment")
"""The keys that make an agent's entry stand for a whole class of students."""
CODE_KEYS = ("source", "heuristic", "evaluator")
"""The options that can name a file of code, such as the one that each student writes."""

SpecT = TypeVar("SpecT", bound=Spec)

_KEYS_THAT_NAME_FILES = {
    "source",
    "command",
    "files",
    "sweep",
    "submissions",
    "roster",
    "checkpoint",
    "prompt",
}
"""The keys that a request to the web app may not use when it describes a game or an agent.

Their values can name a file or a program without looking like a Python file.
"""


def as_mapping(node: Node, kind_key: str) -> Node:
    """Return the description of a game or an agent as a mapping, however it was written.

    `kind_key` is the key that says which game or agent it is. If that is `name`, then
    `mnk:rows=4,k=3` becomes `{name: mnk, rows: 4, k: 3}`, and `nim.py` becomes `{name: python,
    source: nim.py}`.
    """
    if isinstance(node.value, dict):
        return node
    if is_source(node):
        return Node({kind_key: Node("python", node.place), "source": node}, node.place)
    line = node.text("a name or a mapping").strip()
    kind, _, options = line.partition(":")
    if "=" in kind:
        raise node.error(
            f"{quote(kind)} is only part of a spec. Write one as name:key=value,key=value, "
            "and put it in quotes inside [...], where a comma would split it."
        )
    if re.match(r"([A-Za-z]:)?[^:]*[/\\]", line):
        raise node.error(f"{quote(line)} looks like a path. Give its ending too, .yaml or .py.")
    entries = options_on_line(node, kind, options)
    if kind_key in entries:
        raise repeated_key(node.place, kind_key, None)
    return Node({kind_key: Node(kind.strip(), node.place), **entries}, node.place)


def options_on_line(node: Node, kind: str, options: str) -> dict[str, Node]:
    """Read the `key=value,key=value` that follows `kind` and a colon in a one-line spec."""
    if len(options) > MAX_LINE_LENGTH:
        raise node.error(f"this line is over the limit of {MAX_LINE_LENGTH:,} characters.")
    entries: dict[str, Node] = {}
    for pair in filter(None, map(str.strip, _split_outside_brackets(options))):
        key, equals, text = map(str.strip, pair.partition("="))
        if not equals:
            raise node.error(f'{quote(pair)} has no value. Write "{kind}:key=value,key=value".')
        if key in entries:
            raise repeated_key(node.place, key, None)
        place = node.place.key(key)
        is_nested = text.startswith(("[", "{"))
        entries[key] = parse_yaml(text, place) if is_nested else Node(text, place)
    return entries


def as_mapping_without_files(node: Node, kind_key: str, remedy: str) -> Node:
    """Return the description of a game or an agent as a mapping, unless it names a file or program.

    That is an error, since this reads requests from web pages, which must not run such things.
    """
    mapping = as_mapping(node, kind_key)
    for key, value in mapping.entries().items():
        if loosely(key) in _KEYS_THAT_NAME_FILES or is_source(value):
            problem = f"{node.describe()} names code or a file, which a page may not."
            raise node.error(f"{problem} {remedy}")
    return mapping


def _split_outside_brackets(text: str) -> list[str]:
    """Split at each comma that is not inside brackets of any shape."""
    parts, start, nesting = [], 0, 0
    for at, char in enumerate(text):
        if char in "([{":
            nesting += 1
        elif char in ")]}":
            nesting -= 1
        elif char == "," and nesting == 0:
            parts.append(text[start:at])
            start = at + 1
    return [*parts, text[start:]]


def find_kind(mapping: Node, key: str, what: str, kinds: Iterable[type[SpecT]]) -> type[SpecT]:
    """Return the class of game or agent, out of `kinds`, that the mapping names under `key`."""
    named, by_name = mapping.find(key), {}
    for kind in kinds:
        if named and named.value == kind.name:
            return kind  # So the later kinds in a `Registry` are never imported.
        by_name[kind.name] = kind
    if named is None:
        keys = ",".join(mapping.entries())
        if loosely(keys) in map(loosely, by_name):  # YAML reads `minimax: depth=2` as a mapping.
            raise mapping.error(f'write "{{{key}: {keys}, ...}}", or no space after the colon.')
        raise mapping.error(f'the key "{key}" is missing. Choose from: {", ".join(by_name)}.')
    for kind in by_name.values():
        if loosely(named.text(f"the {what}")) in map(loosely, kind.aliases):
            return kind
    name = named.text(f"the {what}")
    is_known = loosely(name) in map(loosely, by_name)
    if not is_known and os.path.isfile(named.place.folder / f"{name}.py"):
        raise named.error(f"unknown {what} {quote(name)}. Did you mean the file {name}.py?")
    return by_name[named.choice(what, by_name)]


def read_paths(mapping: Node, kind: type[Spec], other_keys: Iterable[str] = ()) -> dict[str, Node]:
    """Return the options in a game's or agent's mapping, with their names checked and respelled.

    A key may be a dotted path, such as `weights.threes`, for one value inside an option. Each key
    must start with an option of the class `kind`, or else be one of `other_keys`.
    """
    known = [*other_keys, *(each.name for each in options_of(kind))]
    holding_mappings = [each.name for each in options_of(kind) if each.value_type is Options]
    fields: dict[str, Node] = {}
    for written, value in mapping.entries().items():
        # In a key such as `seconds:0.5`, the dot is no path. A space is missing after the colon.
        head, *keys = [written] if ":" in written else written.split(".")
        (option,) = replace(mapping, value={head: value}).fields(known)
        if keys and option not in holding_mappings:
            remedy = f'Write just "{option}".'
            raise value.error(f'"{option}" is one value, with nothing inside it. {remedy}')
        if not all(map(str.strip, keys)) or len(keys) > MAX_NESTING:
            raise value.error(f'{quote(written)} is not a path. Write it as "{option}.name".')
        path = ".".join([option, *keys])
        if path in fields:
            place = replace(mapping.place, line=value.place.line)
            raise repeated_key(place, path, fields[path].place.line)
        fields[path] = value
    return fields


def nest_paths(fields: Mapping[str, Node]) -> dict[str, Node]:
    """Turn entries such as `weights.twos: 1` into whole options, such as `weights: {twos: 1}`."""
    options = {path: node for path, node in fields.items() if "." not in path}
    for path, node in fields.items():
        if "." in path:
            options = _with_node_at(options, path.split("."), node)
    return options


def _with_node_at(entries: Mapping[str, Node], keys: list[str], value: Node) -> dict[str, Node]:
    key, *deeper_keys = keys
    existing = entries.get(key)
    if deeper_keys:
        inside = existing.entries() if existing and not existing.is_null else {}
        value = Node(_with_node_at(inside, deeper_keys, value), (existing or value).place)
    elif existing:
        raise repeated_key(value.place, key, existing.place.line)
    return {**entries, key: value}


def flatten_along(fields: Mapping[str, Node], paths: Iterable[str]) -> dict[str, Node]:
    """Return the options `fields`, with some of their nested mappings rewritten as dotted keys.

    A mapping is rewritten if one of the dotted `paths` leads into it. Given the path
    `weights.threes`, the option `weights: {twos: 1}` becomes `weights.twos: 1`.
    """
    paths = list(paths)

    def flatten(path: str, node: Node) -> Iterator[tuple[str, Node]]:
        is_entered = any(each.startswith(f"{path}.") for each in paths)
        # A key that holds a dot of its own could not be told from two keys of a path.
        if is_entered and isinstance(node.value, dict) and "." not in "".join(node.value):
            for key, inner in node.value.items():
                yield from flatten(f"{path}.{key}", inner)
        else:
            yield path, node

    return dict(entry for path, node in fields.items() for entry in flatten(path, node))
