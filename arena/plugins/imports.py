"""Finding, without running it, the other files that a user's Python file imports.

Most programs import only the files beside them. But a file may be one module of a larger project,
written to be run from a folder further up:

    project/                ← the root, from which the imports are found
        board.py
        agents/
            base.py
            minimax.py      from board import Board;  from agents.base import Agent
"""

import ast
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NamedTuple

from arena.core.source import ImportPlace
from arena.plugins.notebook import is_notebook
from arena.plugins.syntax import parse_or_empty, read_once

_IMPORT_FUNCTIONS = ("import_module", "__import__")


class Import(NamedTuple):
    """One module that a file may import."""

    parts: tuple[str, ...]
    """The parts of its dotted name."""
    level: int = 0
    """The number of dots before the name, in a relative import."""


def imports_of(path: Path) -> tuple[ImportPlace, set[Path]]:
    """Return a Python file's place in its project, and the files that it imports, directly or not.

    Those files go into the hash that identifies the user's code, so that an edit to any of them is
    noticed.
    """
    place = _place_of(path)
    folders = dict.fromkeys([path.parents[place.depth], path.parent])
    return place, _files_reached(list(folders), [path]) - {path}


def files_of_modules(folder: Path, names: Iterable[str], on_path: Iterable[Path] = ()) -> set[Path]:
    """Return the files in `folder` that hold these modules, and those that they import in turn.

    `on_path` are folders within it in which imports are found too.
    """
    files = [file for name in names for file in _files_of(folder, name)]
    return _files_reached([folder, *on_path], files)


def uninstalled_modules_of(path: Path) -> set[str]:
    """Return the dotted names of the modules that a file imports, other than installed ones."""
    absolute = [each.parts for each in imports_in(path) if not each.level]
    known = {"arena", *sys.stdlib_module_names}
    return {".".join(each) for each in absolute if not (each[0] in known or _is_installed(each[0]))}


def _files_reached(folders: list[Path], starts: Iterable[Path]) -> set[Path]:
    """Return the files `starts`, and all that they import from `folders`, directly or not.

    The first folder is the project's root, and holds the others.
    """
    root, waiting = folders[0], list(dict.fromkeys(starts))
    found, seen = set(waiting), set()
    for file in waiting:
        for parts, level in imports_in(file):
            places = file.parents[level - 1 : level] if level else folders
            for folder in places:
                if folder.is_relative_to(root) and (folder, parts[0]) not in seen:
                    seen.add((folder, parts[0]))
                    new_files = _files_of(folder, parts[0])
                    if level:  # Importing from a package runs its own file first.
                        new_files |= _files_of(folder, "__init__")
                    waiting += new_files - found
                    found |= new_files
    return found


def _files_of(folder: Path, name: str) -> set[Path]:
    """Return the files in `folder` of the module `name`. A package counts as all of its files."""
    stem = folder / name
    candidates = {stem.with_suffix(".py"), *stem.rglob("*.py")} if name else set()
    return {file for file in candidates if file.is_file()}


def _place_of(path: Path) -> ImportPlace:
    """Work out from its imports how far below its project's root a file is, and how it is named."""
    beside = [file for file in _files_reached([path.parent], [path]) if file.parent == path.parent]
    imports = {each for file in beside for each in imports_in(file)}
    dots = min(max((each.level for each in imports), default=0), len(path.parents) - 1)
    absolute = [each.parts for each in imports if not each.level]
    if any(map(_sets_its_own_path, beside)):
        absolute = []
    depth = max(0, dots - 1, *(_levels_up_to(parts, path) for parts in absolute))
    folders = path.parent.relative_to(path.parents[depth]).parts
    imports_own_package = bool(folders) and any(parts[0] == folders[0] for parts in absolute)
    has_dotted_name = not any("." in each for each in (*folders, path.stem))
    is_in_package = (dots > 0 or imports_own_package) and has_dotted_name and not is_notebook(path)
    return ImportPlace(depth, is_in_package, root_is_package=is_in_package and dots > depth)


def _levels_up_to(parts: tuple[str, ...], path: Path) -> int:
    """Return how many folders above its own a file must look to find a module that it imports.

    Return 0 if the module is beside the file, is installed, or is not found. A stray file far above
    must not be taken for the module. So a plain name is looked for one folder up and a dotted name
    two, and only a package that holds the file itself is looked for all the way.
    """
    top = parts[0]
    is_beside = (path.parent / f"{top}.py").is_file() and path.stem != top
    if is_beside or holds_module(path.parent, parts) or top in sys.stdlib_module_names:
        return 0
    for depth, folder in enumerate(path.parents[1:], 1):
        is_in_reach = depth <= min(len(parts), 2) or path.parents[depth - 1].name == top
        if is_in_reach and holds_module(folder, parts):
            return 0 if _is_installed(top) else depth
    return 0


def holds_module(folder: Path, parts: tuple[str, ...]) -> bool:
    """Return whether a folder has a file for the module whose dotted name has these parts."""
    stem = folder.joinpath(*parts)
    return stem.with_suffix(".py").is_file() or (stem / "__init__.py").is_file()


def _is_installed(name: str) -> bool:
    """Return whether a new process could import the module `name`, whatever its working folder."""
    here = ("", str(Path.cwd()))
    spec = PathFinder.find_spec(name, [folder for folder in sys.path if folder not in here])
    return bool(spec and spec.origin)


def _sets_its_own_path(path: Path) -> bool:
    """Return whether a file uses `sys.path`, and so sees to it that its imports are found."""
    nodes = ast.walk(parse_or_empty(path))
    return any(isinstance(n, ast.Attribute) and ast.unparse(n) == "sys.path" for n in nodes)


@read_once
def imports_in(path: Path) -> Iterator[Import]:
    """Yield each module that a file may import, anywhere in its code.

    `from a import b` gives both `a` and `a.b`, since `b` may be a module.
    """
    for node in ast.walk(parse_or_empty(path)):
        names: list[object] = []
        level = 0
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            prefix, level = f"{node.module}." if node.module else "", node.level
            names = [node.module or "__init__", *(prefix + alias.name for alias in node.names)]
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(_IMPORT_FUNCTIONS):
            names = [each.value for each in node.args[:1] if isinstance(each, ast.Constant)]
        for name in names:
            parts = tuple(str(name).split("."))
            if all(map(str.isidentifier, parts)):
                yield Import(parts, level)
