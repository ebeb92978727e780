"""Telling, without running it, whether a user's file was written to be called as Arena does.

Arena's own call is `choose(position, context)`. Any other program's convention is found by trying.
"""

import ast
import re
from collections.abc import Mapping
from typing import Any

from arena.core.source import FileSource
from arena.plugins.syntax import may_define, parameter_names, parse_or_empty

_POSITION, _CONTEXT = ("position", "pos", "p"), ("context", "ctx")
_LIKE_A_HEURISTIC = re.compile("score|eval|heuristic|utility", re.IGNORECASE)


def is_written_for_arena(source: FileSource, options: Mapping[str, Any]) -> bool:
    """Return whether a file plainly has an agent that takes Arena's own arguments.

    That is a `choose` that could take them, or the function that the user named if its parameters
    are named like them. Of any other named function, only a trial can tell.
    """
    if source.attribute and source.attribute != "choose":
        return _has_arenas_parameters(_definition_of(source, source.attribute))
    has_star_import = may_define(source.file.path, "*")
    files = source.files if has_star_import else [source.file]
    if not any(may_define(file.path, "choose") for file in files):
        return False
    choose = _definition_of(source, "choose")
    if not isinstance(choose, ast.FunctionDef):
        return True
    names = parameter_names(choose)
    required = set(names[: len(names) - len(choose.args.defaults)]) - options.keys()
    could_take_them = len(required) <= 2 and (len(names) >= 2 or bool(choose.args.vararg))
    is_meant_to = any(each in (*_POSITION, *_CONTEXT) for each in names[:2])
    return could_take_them or is_meant_to or bool(choose.decorator_list)


def function_for_arena(source: FileSource) -> str:
    """Return the name of an agent for Arena that is in a file but was not named, or else "".

    It may be a misspelled `choose`, or a class.
    """
    if source.attribute:
        return ""
    for node in parse_or_empty(source.file.path).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            function = _member(node, "choose") if isinstance(node, ast.ClassDef) else node
            if isinstance(function, ast.FunctionDef) and _takes_a_context(function):
                return node.name
    return ""


def likely_heuristic(source: FileSource) -> str:
    """Return the name of a function in a file that is named like a heuristic, or else "".

    If the source names a function, only that one is considered.
    """
    body = parse_or_empty(source.file.path).body
    names = [node.name for node in body if isinstance(node, ast.FunctionDef)]
    wanted = [name for name in names if source.attribute in (None, "", name)]
    return next(filter(_LIKE_A_HEURISTIC.search, wanted), "")


def takes_a_position(source: FileSource, name: str) -> bool:
    """Return whether the first parameter of a file's function `name` is named like a position."""
    function = _definition_of(source, name)
    names = parameter_names(function) if isinstance(function, ast.FunctionDef) else []
    return any(each in _POSITION for each in names[:1])


def _has_arenas_parameters(definition: ast.AST | None) -> bool:
    if isinstance(definition, ast.ClassDef):
        return _member(definition, "choose") is not None
    if not isinstance(definition, ast.FunctionDef):
        return False
    first, second, *_ = *parameter_names(definition), "", ""
    is_short_for_them = first in _POSITION and (second in ("", "c") or second.startswith("_"))
    return is_short_for_them or second in _CONTEXT


def _takes_a_context(function: ast.FunctionDef) -> bool:
    names = parameter_names(function)
    return len(names) >= 2 and names[0] in _POSITION and names[1] in _CONTEXT


def _definition_of(source: FileSource, name: str) -> ast.AST | None:
    """Return the `def` or `class` statement of `name` or `Class.method` in a file, or None."""
    found: ast.AST | None = parse_or_empty(source.file.path)
    for part in name.split("."):
        found = _member(found, part) if isinstance(found, ast.Module | ast.ClassDef) else None
    return found


def _member(scope: ast.Module | ast.ClassDef, name: str) -> ast.AST | None:
    definitions = (node for node in scope.body if isinstance(node, ast.FunctionDef | ast.ClassDef))
    return {node.name: node for node in definitions}.get(name)
