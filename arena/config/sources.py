"""Reading the options that name users' files and programs, or are passed on to them."""

import glob
import os
import re
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from arena.config.node import Node
from arena.core.errors import printable, quote
from arena.core.secrets import filled_in
from arena.core.source import Command, File, FileSource, Options, PickledSource, Source, siblings_of
from arena.plugins.fingerprint import imported_by
from arena.processes.system import find_program

_SOURCE = re.compile(r"(?P<path>.*\.(?:py|ipynb))(?::(?P<attribute>\w+))?", re.IGNORECASE)
_SCRIPT = re.compile(r"[\w./-]+\.(py|m?js|pl|rb|sh|lua)")


def is_source(node: Node) -> bool:
    """Whether this is a function, `file.py` or `file.py:name`, and not a spec with one inside."""
    if isinstance(node.value, PickledSource):
        return True
    text = node.value.strip() if isinstance(node.value, str) else ""
    return bool(_SOURCE.fullmatch(text)) and not re.match(r"[\w-]+:\s*\w+\s*=", text)


def read_source(node: Node) -> Source:
    return node.value if isinstance(node.value, PickledSource) else read_file_source(node)


def read_file_source(node: Node) -> FileSource:
    found = _SOURCE.fullmatch(node.text("a Python file").strip())
    if not found:
        raise node.error(f"expected mine.py or mine.py:name, but found {node.describe()}.")
    file = _read_file(node, node.locate(found["path"]))
    imports = tuple(_read_file(node, path) for path in sorted(imported_by(file.path)))
    return FileSource(file, found["attribute"], imports)


def expand_wildcard(node: Node) -> dict[str, Node | None] | None:
    """For a source with a wildcard, each match by the parts of its path that the wildcard took.

    A folder that holds no matching file is there too, with None.
    """
    found = _SOURCE.fullmatch(node.text("a Python file").strip())
    if not found or not glob.has_magic(found["path"]) or node.locate(found["path"]).exists():
        return None
    pattern = PurePath(os.path.expanduser(found["path"].replace("\\", "/")))
    wild = [index for index, part in enumerate(pattern.parts) if glob.has_magic(part)]
    # Students hand in AGENT.PY as well as agent.py.
    any_case = re.sub(r"\[.*?\]|([A-Za-z])", _either_case, pattern.name)
    paths = _matching(node, str(pattern.with_name(any_case)))
    matches: dict[str, Node | None] = {}
    for path in map(PurePath, paths):
        if node.locate(str(path)).is_file() and path.name != "__init__.py":
            parts = path.with_suffix("").parts
            taken = [parts[index] for index in wild if "**" not in pattern.parts]
            after = len(pattern.parts) - 1 - wild[-1]  # With **, every part between them counts.
            name = "/".join(taken or parts[wild[0] : len(parts) - after] or parts[-1:])
            name = printable(name if printable(name, 150) not in matches else path.name, 150)
            suffix = f":{found['attribute']}" if found["attribute"] else ""
            matches[name] = replace(node, value=f"{path}{suffix}")
    if wild[0] < len(pattern.parts) - 1:
        handed_in = {PurePath(each).parts[wild[0]] for each in paths}
        for folder in _matching(node, f"{PurePath(*pattern.parts[: wild[0] + 1])}/", False):
            if (name := PurePath(folder).name) not in {*handed_in, "__pycache__", "__MACOSX"}:
                matches[printable(name, 150)] = None
    if not any(matches.values()):
        shown = quote(node.locate(found["path"]), 200)
        raise node.error(f"no file matches {shown}. Check the path.")
    return matches


def _matching(node: Node, pattern: str, recursive: bool = True) -> list[str]:
    """In the same order on every system."""
    found = glob.glob(pattern, root_dir=node.locate("."), recursive=recursive)
    return sorted(path.replace(os.sep, "/") for path in found)


def _either_case(found: re.Match[str]) -> str:
    return f"[{found[1].lower()}{found[1].upper()}]" if found[1] else found[0]


def read_files(node: Node) -> tuple[File, ...]:
    names = [node] if isinstance(node.value, str) else node.items("files")
    return tuple(file for each in names for file in _files_named(each))


def _files_named(node: Node) -> list[File]:
    """A file; or all the files in a folder, or that a wildcard matches."""
    pattern = os.path.expanduser(node.text("the name of a file").strip().replace("\\", "/"))
    if node.path().is_dir():
        pattern = f"{glob.escape(pattern)}/**"
    elif node.path().exists() or not glob.has_magic(pattern):
        return [_read_file(node, node.path())]
    paths = map(node.locate, _matching(node, pattern))
    found = [path for path in paths if path.is_file() and "__pycache__" not in path.parts]
    if not found:
        raise node.error(f"no file matches {quote(node.path(), 200)}. Check the path.")
    name = PurePath(pattern).name
    return [replace(_read_file(node, path), siblings=siblings_of(path, name)) for path in found]


def read_command(node: Node) -> Command:
    if isinstance(node.value, str) and " " in node.value.strip() and not node.path().is_file():
        words = ", ".join(node.value.split())
        raise node.error(f"a command is a list, since no shell reads it. Write [{words}].")
    items = [node] if isinstance(node.value, str) else node.items("a program and its arguments")
    program = items[0].text("a program")
    found = [_command_word(item) for item in items]
    if isinstance(found[0], File) and not os.access(found[0].path, os.X_OK):
        raise items[0].error(f"{program} is not executable. Use chmod +x, or name its interpreter.")
    if isinstance(found[0], str) and (re.search(r"[/\\]", program) or not find_program(program)):
        raise items[0].error(f"there is no program {quote(program)}. Install it, or give its path.")
    if isinstance(script := (*found, "")[1], str) and _SCRIPT.fullmatch(script):
        _read_file(items[1], items[1].path())
    return Command(tuple(found), node.locate(".").absolute())


def _command_word(node: Node) -> str | File:
    if not isinstance(node.value, str) or "\0" in node.value:
        raise node.error(f"expected one word of a command, but found {node.describe()}.")
    is_file = node.value.strip() and os.path.isfile(node.would_be_at(node.value))
    return _read_file(node, node.path()) if is_file else _with_secrets(node, node.value)


def _with_secrets(node: Node, text: str) -> str:
    with node.blamed():
        return filled_in(text)


def read_options(node: Node) -> Options:
    return Options({key: _typed(value) for key, value in node.entries().items()})


def _typed(node: Node) -> Any:
    """A value with no declared type: unquoted numbers, true, false and null mean what they say."""
    if isinstance(node.value, dict):
        return {key: _typed(value) for key, value in node.value.items()}
    if isinstance(node.value, list):
        return [_typed(value) for value in node.value]
    if isinstance(node.value, PickledSource):
        raise node.error("an option cannot be a function. Bind it with functools.partial.")
    if node.quoted:
        return _with_secrets(node, node.value)
    if node.is_null:
        return None
    if node.value.lower() in ("true", "false"):
        return node.value.lower() == "true"
    if re.fullmatch(r"[-+]?[0-9]{1,100}", node.value):
        return int(node.value)
    if re.fullmatch(r"[-+]?([0-9]{1,100}\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?", node.value):
        return float(node.value)
    return _with_secrets(node, node.value)


def _read_file(node: Node, path: Path) -> File:
    if not os.path.isfile(path):
        raise node.error(f"there is no file {quote(path, 200)}. Check the path.")
    try:
        return File.at(path)
    except OSError as error:
        raise node.error(f"cannot read {path}: {error.strerror}.") from None
