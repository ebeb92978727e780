"""Which of a script's variables a statement might have changed, had it been run to its end."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_SETS_UP = re.compile(r"(load|read|restore|init|train|learn|tune)\w*")
"""Calls that are made to fill in their object or their arguments."""
_ALTERS_OBJECT = re.compile(
    r"(append|extend|insert|add|update|set|pop|remove|discard|sort|reverse|fill|put|assign)\w*"
    r"|\w+_"  # PyTorch marks its own with a final underscore.
)
_ALTERS_ARGUMENTS = re.compile(r"(\w+\.)*(copyto|heap\w+|insort|setattr|shuffle)|(connectx\.)?play")


class Changes(NamedTuple):
    assigned: set[str]
    """The names that are given a new value."""
    altered: set[str]
    """The names of the objects that are changed in place."""


def changes_by(statements: list[ast.stmt], functions: list[ast.FunctionDef]) -> Changes:
    """The changes that the code shows: in the statements, and in the functions that they call.

    To be handed to a library is no change, unless the name of the call says so.
    """
    return _changes_by(statements, functions, {})


def _changes_by(
    statements: list[ast.stmt],
    functions: list[ast.FunctionDef],
    seen: dict[ast.FunctionDef, Changes],
) -> Changes:
    nodes = _run_directly(statements)
    changes = Changes(_assigned_by(nodes), _altered_by(nodes))
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        for function in (each for each in functions if each.name == name_of(call.func)):
            if function not in seen:
                seen[function] = Changes(set(), set())  # So that a recursive call ends.
                seen[function] = _changes_by(function.body, functions, seen)
            inside, private = seen[function], _locals_of(function)
            changes.assigned.update(inside.assigned - private)
            changes.altered.update(inside.altered - private)
            given = _arguments_of(call, function)
            changes.altered.update(names_in(_root(given[n]) for n in inside.altered & given.keys()))
    return changes


def only_answers(function: ast.FunctionDef) -> bool:
    """Whether it is called for its answer, as an agent is, so that what it stores is a cache.

    One that loads, or that steps through games to train, may return something as well.
    """
    nodes = _run_directly(function.body)
    calls = {name_of(node.func) for node in nodes if isinstance(node, ast.Call)}
    returns = any(isinstance(node, ast.Return) and node.value for node in nodes)
    sets_up = _is_for_setting_up(function.name) or "step" in calls
    return returns and bool(function.args.args) and not sets_up


def globals_used_by(functions: Iterable[ast.FunctionDef]) -> set[str]:
    return {name for f in functions for name in names_in(ast.walk(f)) - _locals_of(f)}


def seen_by_functions(statement: ast.stmt, functions: list[ast.FunctionDef]) -> set[str]:
    """The variables that the statement hands to these functions, or that those it calls use."""
    called = [*_called_by([statement], functions)]
    names = {function.name for function in called}
    calls = (n for n in ast.walk(statement) if isinstance(n, ast.Call) and name_of(n.func) in names)
    return globals_used_by(called).union(*(names_in(ast.walk(call)) for call in calls))


def names_used_by(statement: ast.stmt, functions: list[ast.FunctionDef]) -> set[str]:
    """The variables and attributes in the statement, and in the functions that it calls."""
    trees: list[ast.AST] = [statement, *_called_by([statement], functions)]
    return {name_of(node) for tree in trees for node in ast.walk(tree)}


def name_of(node: ast.AST) -> str:
    """A variable's or an attribute's name. For any other node it is empty."""
    return str(getattr(node, "id", "") or getattr(node, "attr", ""))


def names_in(nodes: Iterable[ast.AST]) -> set[str]:
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def _locals_of(function: ast.FunctionDef) -> set[str]:
    """With those of the comprehensions and functions inside it."""
    nodes = [each for part in (function.args, *function.body) for each in ast.walk(part)]
    declared = (node.names for node in nodes if isinstance(node, ast.Global))
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return (parameters | _assigned_by(nodes)).difference(*declared)


def _arguments_of(call: ast.Call, function: ast.FunctionDef) -> dict[str, ast.expr]:
    """What the call gives for each of the function's parameters."""
    parameters = [each.arg for each in (*function.args.posonlyargs, *function.args.args)]
    receiver = [call.func] if isinstance(call.func, ast.Attribute) else []
    by_keyword = {each.arg: each.value for each in call.keywords if each.arg}
    return dict(zip(parameters, [*receiver, *call.args], strict=False)) | by_keyword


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
    targets: list[ast.AST] = []
    for node in nodes:
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            targets.append(node)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            if _is_for_setting_up(node.func.attr):
                targets.append(node.func)
        elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            name = name_of(call.func)
            if isinstance(call.func, ast.Attribute) and _ALTERS_OBJECT.fullmatch(name):
                targets.append(call.func)
            if _SETS_UP.fullmatch(name) or _ALTERS_ARGUMENTS.fullmatch(ast.unparse(call.func)):
                targets += call.args
    return names_in(map(_root, targets))


def _is_for_setting_up(name: str) -> bool:
    return name in ("fit", "partial_fit") or bool(_SETS_UP.fullmatch(name))


def _root(node: ast.AST) -> ast.AST:
    """For `table[0].scores`, that is `table`."""
    return _root(node.value) if isinstance(node, ast.Attribute | ast.Subscript) else node
