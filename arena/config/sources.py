"""Reading the options that name a user's files and programs, and the settings passed to them."""

import glob
import os
import re
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from arena.config.node import Node, portable_path
from arena.config.numbers import parse_number
from arena.core.errors import InputError, printable, quote
from arena.core.file_names import NOT_WORK
from arena.core.messages import naturally
from arena.core.secrets import filled_in
from arena.core.source import Command, File, FileSource, Options, PickledSource, Source, siblings_of
from arena.plugins.imports import imports_of
from arena.processes.system import find_program

MAX_MATCH_LENGTH = 150

_SOURCE = re.compile(
    r"(?P<path>.*?\.(?:py|ipynb))(?::(?P<attribute>\w+(?:\.\w+)?))?", re.IGNORECASE
)
_SPEC_WITH_OPTIONS = re.compile(r"[\w-]+:\s*\w+\s*=")
_SCRIPT = re.compile(r"[\w./-]+\.(py|m?js|pl|rb|sh|lua)")


def is_source(node: Node) -> bool:
    """Whether a config value refers to a user's code: a function, `file.py` or `file.py:name`.

    A line that merely ends with a file, such as `minimax:heuristic=file.py`, does not count.
    """
    if isinstance(node.value, PickledSource):
        return True
    text = node.value.strip() if isinstance(node.value, str) else ""
    return bool(_SOURCE.fullmatch(text)) and not _SPEC_WITH_OPTIONS.match(text)


def read_source(node: Node) -> Source:
    """Read a config value that refers to a user's code: a file, or a Python function or class."""
    return node.value if isinstance(node.value, PickledSource) else read_file_source(node)


def read_file_source(node: Node) -> FileSource:
    """Read `mine.py` or `mine.py:name`, and find the user's other files that it imports."""
    name, attribute = split_source(node)
    file = _read_file(node, node.locate(name))
    place, paths = imports_of(file.path)
    imports = tuple(_read_file(node, path) for path in sorted(paths))
    return FileSource(file, attribute.removeprefix(":") or None, imports, place)


def split_source(node: Node) -> tuple[str, str]:
    """Split `mine.py:name` into `mine.py` and `:name`. The second part may be empty."""
    found = _SOURCE.fullmatch(node.text("a Python file").strip())
    if not found:
        raise node.expected("mine.py or mine.py:name")
    return found["path"], found.string[found.end("path") :]


class Match(NamedTuple):
    """What a wildcard found for one student. For a zip in place of a folder, it has neither."""

    file: Path | None
    home: Path | None
    """The student's own folder, if the first wildcard stands for a folder."""


def expand_wildcard(node: Node) -> dict[str, Match] | None:
    """Find the files that match a pattern such as `class/*/agent.py`.

    Return them by what the wildcards matched, such as the name of a student's folder. A folder
    that holds no matching file is listed too. If the text has no wildcard, return None.
    """
    found = _SOURCE.fullmatch(node.text("a Python file").strip())
    if not found or not glob.has_magic(found["path"]) or node.locate(found["path"]).exists():
        return None
    pattern = PurePath(portable_path(found["path"]))
    wild = [index for index, part in enumerate(pattern.parts) if glob.has_magic(part)]
    # Students hand in AGENT.PY as well as agent.py.
    any_case = re.sub(r"\[.*?\]|([A-Za-z])", _either_case, pattern.name)
    paths = [PurePath(each) for each in _matching(node, str(pattern.with_name(any_case)))]
    depth = wild[0] + 1
    matches: dict[str, Match] = {}
    for path in paths:
        if (file := node.locate(".") / path).is_file() and path.name != "__init__.py":
            name = printable(_matched_part(path, pattern, wild), MAX_MATCH_LENGTH)
            if name in matches:  # As with ann.py and ann.PY.
                name = printable("/".join(path.parts[wild[0] :]), MAX_MATCH_LENGTH)
            home = node.locate(".").joinpath(*path.parts[:depth]).absolute()
            matches[name] = Match(file, home if len(path.parts) > depth else None)
    if depth < len(pattern.parts):  # The first wildcard stands for a folder.
        handed_in = {path.parts[wild[0]] for path in paths}
        for each in _matching(node, str(PurePath(*pattern.parts[:depth])), recursive=False):
            other = (node.locate(".") / each).absolute()
            if other.name in handed_in or other.name in NOT_WORK:
                continue
            if other.is_dir():
                matches[printable(other.name, MAX_MATCH_LENGTH)] = Match(None, other)
            elif other.suffix.lower() == ".zip":
                matches.setdefault(printable(other.stem, MAX_MATCH_LENGTH), Match(None, None))
    if not any(each.file for each in matches.values()):
        raise _no_match(node, node.locate(found["path"]))
    return matches


def expand_checkpoints(node: Node) -> dict[str, Path] | None:
    """Find the files that match a pattern such as `runs/step*.npz`, in the order of their numbers.

    Return them by what the wildcards matched, such as `step100`. With no wildcard, return None.
    """
    text = portable_path(node.text("the name of a file").strip())
    if not glob.has_magic(text) or node.path().exists():
        return None
    pattern = PurePath(text)
    wild = [index for index, part in enumerate(pattern.parts) if glob.has_magic(part)]
    files: dict[str, Path] = {}
    for path in sorted(_matching(node, text), key=naturally):
        if (file := node.locate(".") / path).is_file():
            name = printable(_matched_part(PurePath(path), pattern, wild), MAX_MATCH_LENGTH)
            if name in files:
                raise node.error(f"two files that match would both be named {quote(name)}.")
            files[name] = file.absolute()
    if not files:
        raise _no_match(node, node.path())
    return files


def _matched_part(path: PurePath, pattern: PurePath, wild: list[int]) -> str:
    """Return the part of `path` that the wildcards of `pattern` matched, without any file ending.

    For `class/ann/agent.py` and `class/*/agent.py`, that is `ann`. `wild` holds the indexes of the
    pattern's parts that have wildcards.
    """
    # An ending that a wildcard matched tells files apart, as in `model.ckpt-100`.
    has_fixed_ending = pattern.suffix and not glob.has_magic(pattern.suffix)
    parts = (path.with_suffix("") if has_fixed_ending else path).parts
    if "**" not in pattern.parts:
        return "/".join(parts[index] for index in wild)
    # `**` matches any number of folders, so take all from the first wildcard to the last.
    fixed_at_end = len(pattern.parts) - 1 - wild[-1]
    return "/".join(parts[wild[0] : len(parts) - fixed_at_end] or parts[-1:])


def _matching(node: Node, pattern: str, recursive: bool = True) -> list[str]:
    """List the paths that match a pattern, in the same order on every system."""
    found = glob.glob(pattern, root_dir=node.locate("."), recursive=recursive)
    return sorted(path.replace(os.sep, "/") for path in found)


def _no_match(node: Node, pattern: Path) -> InputError:
    return node.error(f"no file matches {quote(pattern, 200)}. Check the path.")


def _either_case(found: re.Match[str]) -> str:
    letter = found[1]
    return f"[{letter.lower()}{letter.upper()}]" if letter else found[0]


def read_file(node: Node) -> File:
    """Return the one file that an option such as `checkpoint` names."""
    if node.path().is_dir():
        raise node.error(f"{quote(node.path(), 200)} is a folder. Name one file.")
    return _read_file(node, node.path())


def read_files(node: Node) -> tuple[File, ...]:
    """Return the files that an agent or game lists under `files`, by name, folder or wildcard."""
    return tuple(file for each in node.one_or_more("files") for file in _files_named(each))


def _files_named(node: Node) -> list[File]:
    pattern = portable_path(node.text("the name of a file"))
    if node.path().is_dir():
        pattern = f"{glob.escape(pattern)}/**"
    elif node.path().exists() or not glob.has_magic(pattern):
        return [_read_file(node, node.path())]
    paths = map(node.locate, _matching(node, pattern))
    found = [path for path in paths if path.is_file() and "__pycache__" not in path.parts]
    if not found:
        raise _no_match(node, node.path())
    name = PurePath(pattern).name
    return [replace(_read_file(node, path), siblings=siblings_of(path, name)) for path in found]


def read_command(node: Node) -> Command:
    """Read a command line, which is given as a list of a program and its arguments.

    An item that names an existing file becomes a `File`, so that changes to it can be noticed.
    """
    if isinstance(node.value, str) and " " in node.value.strip() and not node.path().is_file():
        listed = ", ".join(node.value.split())
        raise node.error(f"a command is a list, since no shell reads it. Write [{listed}].")
    items = node.one_or_more("a program and its arguments")
    program = items[0].text("a program")
    words = [_read_command_word(item) for item in items]
    if isinstance(words[0], File) and not os.access(words[0].path, os.X_OK):
        raise items[0].error(f"{program} is not executable. Use chmod +x, or name its interpreter.")
    if isinstance(words[0], str) and (re.search(r"[/\\]", program) or not find_program(program)):
        raise items[0].error(f"there is no program {quote(program)}. Install it, or give its path.")
    if len(words) > 1 and isinstance(words[1], str) and _SCRIPT.fullmatch(words[1]):
        _read_file(items[1], items[1].path())  # This reports the script that was not found.
    return Command(tuple(words), node.place.folder)


def _read_command_word(node: Node) -> str | File:
    if not isinstance(node.value, str) or "\0" in node.value:
        raise node.expected("one word of a command")
    is_file = node.value.strip() and os.path.isfile(node.locate_unchecked(node.value))
    return _read_file(node, node.path()) if is_file else _with_secrets(node, node.value)


def read_options(node: Node) -> Options:
    """Read the settings that are passed on to a user's code or program, guessing their types."""
    return Options({key: _guess_type(value) for key, value in node.entries().items()})


def _guess_type(node: Node) -> Any:
    """Convert a config value that has no declared type to the Python value that it looks like.

    Numbers, true, false and null are converted unless they are in quotes. Any other single value
    stays text. Lists and mappings are converted item by item.
    """
    if isinstance(node.value, dict):
        return {key: _guess_type(value) for key, value in node.value.items()}
    if isinstance(node.value, list):
        return [_guess_type(value) for value in node.value]
    if isinstance(node.value, PickledSource):
        raise node.error("an option cannot be a function. Bind it with functools.partial.")
    if node.is_null:
        return None
    if not node.quoted:
        if node.value.lower() in ("true", "false"):
            return node.value.lower() == "true"
        number = parse_number(node.value)
        if isinstance(number, int):
            return number
        # A word with a huge exponent, such as 12e345, is more likely to be a hash.
        if number is not None and abs(number.adjusted()) < 100:
            return float(number)
    return _with_secrets(node, node.value)


def _with_secrets(node: Node, text: str) -> str:
    with node.blamed():
        return filled_in(text)


def _read_file(node: Node, path: Path) -> File:
    if not os.path.isfile(path):
        raise node.error(f"there is no file {quote(path, 200)}. Check the path.")
    try:
        return File.at(path)
    except OSError as error:
        raise node.error(f"cannot read {path}: {error.strerror}.") from None
