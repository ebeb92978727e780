"""Reading YAML into `Node`s, which are values that remember their file and line, and writing it.

The parser stops at the syntax tree, so no YAML tag in a file can ever build a Python object.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from arena.config.node import MAX_NESTING, WINDOWS_PATHS, Node, repeated_key
from arena.core.errors import Place, quote
from arena.core.options import loosely
from arena.core.source import PickledSource
from arena.core.text import read_text

MAX_MEGABYTES = 1
MAX_VALUES = 100_000
"""The most values that a YAML file may hold, once each alias (`*name`) is replaced by its value."""

_PLAIN_TAGS = {
    f"tag:yaml.org,2002:{kind}" for kind in ("str", "int", "float", "bool", "null", "seq", "map")
}


def read_yaml(path: Path) -> tuple[Node, str]:
    """Read a YAML file. Return its root node and its text."""
    # Text pasted from a web page often has no-break spaces for its indentation and after colons.
    text = re.sub(
        r"(?m)(^|[:,-])[ \xa0]+",
        lambda found: found[0].replace("\xa0", " "),
        read_text(path, MAX_MEGABYTES),
    )
    return parse_yaml(text, Place(path)), text


def parse_yaml(text: str, place: Place) -> Node:
    """Parse YAML text into a tree of `Node`s.

    The text is a whole file, or a snippet from within one line. `place` says which file or line.
    """
    return _YamlReader(place).read(text)


def write_yaml(root: Node) -> str:
    """Return a config as YAML text, to be saved with its results if it came from no file."""

    def tree(node: Node) -> yaml.Node:
        if isinstance(node.value, str | PickledSource):
            return yaml.ScalarNode("tag:yaml.org,2002:str", str(node.value))
        if isinstance(node.value, list):
            return yaml.SequenceNode("tag:yaml.org,2002:seq", [tree(each) for each in node.value])
        pairs = [(tree(Node(key, node.place)), tree(each)) for key, each in node.value.items()]
        return yaml.MappingNode("tag:yaml.org,2002:map", pairs)

    return str(yaml.serialize(tree(root), Dumper=yaml.BaseDumper, allow_unicode=True))


class _ShallowLoader(yaml.BaseLoader):
    """A loader that refuses deep nesting before PyYAML runs out of stack."""

    nesting = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.nesting > MAX_NESTING:
            problem = f"this is nested more than {MAX_NESTING} deep"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=self.get_mark())
        self.nesting += 1
        node = super().compose_node(parent, index)
        self.nesting -= 1
        return node


class _YamlReader:
    """Converts PyYAML's syntax tree into `Node`s, expanding aliases (`*name`) and merges (`<<`)."""

    def __init__(self, origin: Place) -> None:
        self.origin = origin
        self.values = 0

    def read(self, text: str) -> Node:
        try:
            documents = [d for d in yaml.compose_all(text, _ShallowLoader) if d.value != ""]
        except yaml.MarkedYAMLError as error:
            raise self._at(self.origin, error.problem_mark).error(_explain(error)) from None
        except yaml.reader.ReaderError as error:
            line = self.origin.line or text.count("\n", 0, error.position) + 1
            message = f"the character U+{error.character:04X} is not allowed. Remove it."
            raise replace(self.origin, line=line).error(message) from None
        except (ValueError, OverflowError):
            raise self.origin.error("a \\U escape names no character. " + WINDOWS_PATHS) from None
        if not documents:
            raise self.origin.error("the file is empty, apart from comments.")
        if len(documents) > 1:
            place = self._at(self.origin, documents[1].start_mark)
            raise place.error('a second document starts here. Remove the "---" before it.')
        return self._convert(documents[0], self._at(self.origin, documents[0].start_mark), 0)

    def _at(self, place: Place, mark: Any) -> Place:
        """Return `place` with its line number set from `mark`, PyYAML's position in the text.

        If the text is only a snippet from within one line of a config, `place` is returned
        unchanged.
        """
        is_whole_file = self.origin.file and not self.origin.line
        return replace(place, line=mark.line + 1) if is_whole_file and mark else place

    def _convert(self, node: yaml.Node, place: Place, depth: int) -> Node:
        self.values += 1
        if self.values > MAX_VALUES:
            raise self.origin.error(f"there are over {MAX_VALUES:,} values, counting each alias.")
        if depth > MAX_NESTING:
            raise place.error(f"with its aliases, this is nested more than {MAX_NESTING} deep.")
        if node.tag not in _PLAIN_TAGS:
            raise place.error(f"the tag {quote(node.tag)} is not allowed. Write a plain value.")
        if isinstance(node, yaml.ScalarNode):
            return Node(node.value, place, quoted=bool(node.style))
        if isinstance(node, yaml.MappingNode):
            return Node(self._entries(node, place, depth), place)
        return Node(
            [
                self._convert(item, self._at(place.item(index), item.start_mark), depth + 1)
                for index, item in enumerate(node.value)
            ],
            place,
        )

    def _entries(self, mapping: yaml.MappingNode, place: Place, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        merged: list[Node] = []
        for key, value in mapping.value:
            here = self._at(place, key.start_mark)
            if not isinstance(key, yaml.ScalarNode):
                raise here.error("a key must be a word, not a list or a mapping.")
            if key.value == "<<" and not key.style:
                sources = self._convert(value, here, depth + 1)
                merged += sources.value if isinstance(sources.value, list) else [sources]
            elif key.value in entries:
                raise repeated_key(here, key.value, entries[key.value].place.line)
            else:
                entries[key.value] = self._convert(value, here.key(key.value), depth + 1)
        # A mapping's own keys win over merged ones, and an earlier merge wins over a later one.
        taken = set(map(loosely, entries))
        for source in merged:
            entries |= {k: v for k, v in source.entries().items() if loosely(k) not in taken}
            taken.update(map(loosely, source.entries()))
        return entries


def _explain(error: yaml.MarkedYAMLError) -> str:
    """Reword a syntax error from PyYAML, with a remedy for the usual slips."""
    problem = error.problem or "this cannot be read"
    if "nested more than" in problem:
        return f"{problem}."
    if "'\\t'" in problem:
        return "YAML does not allow a tab here. Use spaces."
    if "alias" in f"{error.context} {problem}":
        return f'{problem}. Put quotes round a value that starts with "*".'
    if "escape" in problem:
        return f"{problem}. {WINDOWS_PATHS}"
    context = ""
    if error.context and error.context_mark:
        context = f" {error.context} that starts on line {error.context_mark.line + 1}"
    return (
        f"this is not valid YAML: {problem}{context}. Check the indentation, brackets and quotes."
    )
