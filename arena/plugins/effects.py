"""Which of a script's variables a statement might have changed, had it been run to its end."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_ONLY_SHOWS = re.compile(r"(p?print|display|dump|save|write|show|plot|summary|render|draw|to_)\w*")
"""Functions and methods that leave what they are given as it is."""


class Changes(NamedTuple):
    assigned: set[str]
    """The names that are given a new value."""
    altered: set[str]
    """The names of the objects that are changed in place."""


def changes_by(statements: list[ast.stmt], functions: list[ast.FunctionDef]) -> Changes:
    """By the statements themselves, and by those of the functions that they call."""
    own = _run_directly(statements)
    changes = Changes(_assigned_by(own), _altered_by(own))
    for function in _called_by(statements, functions):
        nodes, private = _run_directly(function.body), locals_of(function)
        changes.assigned.update(_assigned_by(nodes) - private)
        changes.altered.update(_altered_by(nodes) - private)
    return changes


def names_used_by(statement: ast.stmt, functions: list[ast.FunctionDef]) -> set[str]:
    """The variables and attributes in the statement, and in the functions that it calls."""
    trees: list[ast.AST] = [statement, *_called_by([statement], functions)]
    return {name_of(node) for tree in trees for node in ast.walk(tree)}


def name_of(node: ast.AST) -> str:
    """A variable's or an attribute's name. For any other node it is empty."""
    return str(getattr(node, "id", "") or getattr(node, "attr", ""))


def names_in(nodes: Iterable[ast.AST]) -> set[str]:
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def locals_of(function: ast.FunctionDef) -> set[str]:
    nodes = _run_directly(function.body)
    declared = (node.names for node in nodes if isinstance(node, ast.Global))
    parameters = {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)}
    return (parameters | _assigned_by(nodes)).difference(*declared)


def _called_by(
    statements: list[ast.stmt], functions: list[ast.FunctionDef]
) -> Iterator[ast.FunctionDef]:
    """Directly or not. A function or method is known by its name alone."""
    nodes, seen = _run_directly(statements), set()
    for node in nodes:
        if isinstance(node, ast.Call) and (name := name_of(node.func)) not in seen:
            seen.add(name)
            for function in (each for each in functions if each.name == name):
                nodes += _run_directly(function.body)
                yield function


def _run_directly(statements: Iterable[ast.stmt]) -> list[ast.AST]:
    """Their nodes, but for the insides of definitions and the variables of comprehensions."""
    nodes: list[ast.AST] = [*statements]
    for node in nodes:
        if not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.comprehension):
            nodes += ast.iter_child_nodes(node)
    return nodes


def _assigned_by(nodes: list[ast.AST]) -> set[str]:
    defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    return defined | names_in(n for n in nodes if isinstance(getattr(n, "ctx", None), ast.Store))


def _altered_by(nodes: list[ast.AST]) -> set[str]:
    """A call whose result is thrown away is made for what it does to its object or arguments."""
    targets: list[ast.AST] = []
    for node in nodes:
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            targets.append(node)
        elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            targets += [] if _ONLY_SHOWS.fullmatch(name_of(call.func)) else [call.func, *call.args]
        elif isinstance(node, ast.Call) and name_of(node.func) in ("fit", "learn", "train"):
            targets.append(node.func)
    return names_in(map(_root, targets))


def _root(node: ast.AST) -> ast.AST:
    """For `table[0].scores`, that is `table`."""
    return _root(node.value) if isinstance(node, ast.Attribute | ast.Subscript) else node
