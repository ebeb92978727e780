"""Quoting the lines of a program that its user needs in order to correct an interface file."""

import ast
from collections.abc import Iterator
from itertools import islice

from arena.core.source import FileSource
from arena.plugins.conventions.convention import Convention, Instance, values_in
from arena.plugins.conventions.program.project import calling_files
from arena.plugins.syntax import name_of, parse_or_empty

_MOST_OF_A_KIND = 2


def lines_about(convention: Convention, source: FileSource) -> list[str]:
    """Return where a program defines and calls a convention's function and classes.

    Each is a line such as "main.py: best_move(board, 4)". The program is read, and not run.
    """
    paths = [*(file.path for file in source.files), *(each.path for each in calling_files(source))]
    trees = {path: parse_or_empty(path) for path in paths}
    classes = [each.of.path for each in values_in(convention) if isinstance(each, Instance)]
    lines: list[str] = []
    for name in dict.fromkeys(each.split(".")[-1] for each in (*classes, convention.function)):
        for find in (_definitions, _calls):
            found = (f"{path.name}: {text}" for path in trees for text in find(name, trees[path]))
            lines += islice(dict.fromkeys(found), _MOST_OF_A_KIND)
    return lines


def _definitions(name: str, tree: ast.AST) -> Iterator[str]:
    """Yield the first line of each function of some name, or of such a class's constructor."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name == name:
            yield f"def {name}({ast.unparse(node.args)})"
        elif isinstance(node, ast.ClassDef) and node.name == name:
            yield from (f"class {name}: {each}" for each in _definitions("__init__", node))


def _calls(name: str, node: ast.AST) -> Iterator[str]:
    """Yield each call of a function or a class, but not those of a function by itself."""
    if isinstance(node, ast.FunctionDef) and node.name == name:
        return
    if isinstance(node, ast.Assign | ast.Return | ast.Call):
        call = node if isinstance(node, ast.Call) else node.value
        if isinstance(call, ast.Call) and name_of(call.func) == name:
            yield ast.unparse(node)
            return
    for child in ast.iter_child_nodes(node):
        yield from _calls(name, child)
