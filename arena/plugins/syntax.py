"""Reading a user's Python file or notebook without running it: what it defines and imports."""

import ast
import contextlib
import linecache
import re
import sys
import warnings
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar, cast

from arena.core.text import python_text
from arena.plugins.notebook import Notebook, is_notebook

ORDERINGS = ast.Lt, ast.LtE, ast.Gt, ast.GtE
"""The comparisons that ask which of two values is greater."""
_Fact = TypeVar("_Fact")
_MOST_FILES_REMEMBERED = 4096
_NEWER_SYNTAX = {
    r"^\s*(type \w+ *[=\[]|(async def|def|class) \w+\[)": (3, 12),
    r"""\b[rR]?[fF][rR]?(["'])(?:(?!\1).)*\{(?:(?!\1)[^}])*(\1|\\).*\}""": (3, 12),
    r"""[\s(=]t["'].*\{""": (3, 14),
}
"""Patterns for lines that only a later Python can read, each with the first version that can.

They are type parameters, an f-string with its own quote or a backslash in a field, and a t-string.
"""


def parse(path: Path, cells: str | None = None) -> ast.Module:
    """Return the syntax tree of a Python file or a notebook, however it is encoded.

    For a notebook, `cells` may pick a part: it is the name of a module that `%%writefile` cells
    make, or `ORDINARY_CELLS` for the other cells.
    """
    name = str(path)
    notebook = Notebook(path) if is_notebook(path) else None
    whole_text = notebook.text() if notebook else python_text(path)
    remember_lines(name, whole_text)
    text = notebook.text(cells) if notebook else whole_text
    try:
        # ast.parse would put a line of its own into the user's traceback.
        tree = cast(ast.Module, compile(text, name, "exec", ast.PyCF_ONLY_AST, dont_inherit=True))
    except SyntaxError as error:
        error.text = linecache.getline(name, error.lineno or 0)
        for pattern, (major, minor) in _NEWER_SYNTAX.items():
            if sys.version_info < (major, minor) and re.search(pattern, error.text):
                running = f"{sys.version_info.major}.{sys.version_info.minor}"
                error.msg += (
                    f". This seems to need Python {major}.{minor} or later, "
                    f"and Arena is running in {running}"
                )
                break
        raise
    if notebook:  # Any cell may import from __future__, but a module must do that first.
        tree.body.sort(key=lambda node: not is_future_import(node))
    return tree


def parse_or_empty(path: Path) -> ast.Module:
    """Return a file's syntax tree, or an empty tree if the file cannot be parsed.

    What is wrong with the file is reported later, when it is loaded.
    """
    unparsable = SyntaxError, ValueError, RecursionError, MemoryError, OSError
    with contextlib.suppress(*unparsable), warnings.catch_warnings(action="ignore"):
        return parse(path)
    return ast.Module([], [])


def read_once(read: Callable[[Path], Iterable[_Fact]]) -> Callable[[Path], tuple[_Fact, ...]]:
    """Make a function that lists facts about a file remember them, until the file's bytes change.

    Parsing is slow, and each file of a project is asked about many times.
    """

    @lru_cache(maxsize=_MOST_FILES_REMEMBERED)
    def remembered(path: Path, _: int) -> tuple[_Fact, ...]:
        return tuple(read(path))

    def facts_in(path: Path) -> tuple[_Fact, ...]:
        try:
            contents = path.read_bytes()
        except OSError:
            return tuple(read(path))
        return remembered(path, hash(contents))

    return facts_in


def syntax_of(file: str) -> ast.Module:
    """Return the syntax tree of a Python file, or of a notebook's cell that is only in memory."""
    if Path(file).is_file():
        return parse_or_empty(Path(file))
    return ast.parse("".join(linecache.getlines(file)))


def remember_lines(file_name: str, text: str) -> None:
    """Let tracebacks quote code that Python could not read for itself, such as a notebook's."""
    linecache.cache[file_name] = len(text), None, re.findall(r".*\n|.+", text), file_name


def is_future_import(node: ast.stmt) -> bool:
    """Return whether a statement is `from __future__ import ...`."""
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def may_define(path: Path, name: str) -> bool:
    """Return whether a file may give `name` a value, outside its functions and classes.

    The name "*" asks whether the file has an `import *`.
    """
    nodes: list[ast.AST] = [*parse_or_empty(path).body]
    for node in nodes:
        if name in (getattr(node, field, None) for field in ("name", "asname", "id")):
            return True
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            nodes += ast.iter_child_nodes(node)
    return False


def constant_in(path: Path, name: str) -> object:
    """Return the literal value that a file assigns to `name`, or None if it assigns none."""
    for node in parse_or_empty(path).body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name:
            with contextlib.suppress(ValueError):
                return ast.literal_eval(node.value)
    return None


def name_of(node: ast.AST | None) -> str:
    """Return the name of a variable, or the last name of `a.b.c`, or else ""."""
    return str(getattr(node, "id", None) or getattr(node, "attr", ""))


def parameter_names(definition: ast.FunctionDef) -> list[str]:
    """Return the names of a definition's positional parameters, without a method's `self`."""
    names = [each.arg for each in (*definition.args.posonlyargs, *definition.args.args)]
    return names[1:] if names[:1] in (["self"], ["cls"]) else names
