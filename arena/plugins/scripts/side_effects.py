"""Working out from a script's syntax which variables a statement uses, and which it may change.

When a statement cannot be run, whatever it would have changed is no longer known. These functions
make a cautious guess at that. They follow calls into the script's own functions, which they know by
name alone, and they judge a library's function by what its name says.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from arena.plugins.syntax import name_of

_SETS_UP = re.compile(r"(load|read|restore|init|train|learn|tune)\w*")
"""Matches the names of functions, such as `load_weights`, that fill in an object or argument."""
_ALTERS_OBJECT = re.compile(
    r"(append|extend|insert|add|update|set|pop|remove|discard|sort|reverse|fill|put|assign)\w*"
    r"|\w+_"  # PyTorch's methods that work in place end with an underscore.
)
_ALTERS_ARGUMENTS = re.compile(r"(\w+\.)*(copyto|heap\w+|insort|setattr|shuffle)|(connectx\.)?play")


class Changes(NamedTuple):
    """The variables that some code changes."""

    assigned: set[str]
    """The names that are given a new value, as by `depth = 4`."""
    altered: set[str]
    """The names of the objects that are changed in place, as by `table.append(4)`."""


def changes_by(statements: list[ast.stmt], functions: list[ast.FunctionDef]) -> Changes:
    """Return the variables that some statements change, directly or through the script's functions.

    Passing an object to a library's function does not count as changing it, unless the function's
    name suggests so, as `shuffle` does.
    """
    return _changes_by(statements, functions, {})


def _changes_by(
    statements: list[ast.stmt],
    functions: list[ast.FunctionDef],
    changes_of: dict[ast.FunctionDef, Changes],
) -> Changes:
    nodes = _nodes_run_by(statements)
    changes = Changes(_assigned_by(nodes), _altered_by(nodes))
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        for function in (each for each in functions if each.name == name_of(call.func)):
            if function not in changes_of:
                changes_of[function] = Changes(set(), set())  # So that a recursive call ends.
                changes_of[function] = _changes_by(function.body, functions, changes_of)
            inside, local_names = changes_of[function], _locals_of(function)
            changes.assigned.update(inside.assigned - local_names)
            changes.altered.update(inside.altered - local_names)
            # A function that alters a parameter alters the variable that was passed for it.
            arguments = _arguments_of(call, function)
            passed = (arguments[name] for name in inside.altered & arguments.keys())
            changes.altered.update(variables_in(map(_base_variable, passed)))
    return changes


def is_called_for_its_answer(function: ast.FunctionDef) -> bool:
    """Return whether a function seems to be called only for its result, and not for its effects.

    An agent is such a function, and anything that it stores is taken to be only a cache. A function
    that loads weights, or steps through games to train, is not, even if it returns something too.
    """
    nodes = _nodes_run_by(function.body)
    calls = {name_of(node.func) for node in nodes if isinstance(node, ast.Call)}
    returns = any(isinstance(node, ast.Return) and node.value for node in nodes)
    sets_up = _is_for_setting_up(function.name) or "step" in calls
    return returns and bool(function.args.args) and not sets_up


def globals_used_by(functions: Iterable[ast.FunctionDef]) -> set[str]:
    """Return the names of the global variables that these functions mention."""
    return {name for each in functions for name in variables_in(ast.walk(each)) - _locals_of(each)}


def variables_seen_by_calls(statement: ast.stmt, functions: list[ast.FunctionDef]) -> set[str]:
    """Return the names of the variables that a script's functions can read when a statement runs.

    These are the variables that the statement passes to them as arguments, and the globals that the
    called functions use.
    """
    called = [*_functions_called_by(statement, functions)]
    names, seen = {function.name for function in called}, globals_used_by(called)
    for node in ast.walk(statement):
        if isinstance(node, ast.Call) and name_of(node.func) in names:
            seen |= variables_in(ast.walk(node))
    return seen


def names_used_by(statement: ast.stmt, functions: list[ast.FunctionDef]) -> set[str]:
    """Return the variable and attribute names in a statement and in the functions it calls."""
    trees: list[ast.AST] = [statement, *_functions_called_by(statement, functions)]
    return {name_of(node) for tree in trees for node in ast.walk(tree)}


def variables_in(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the names of the plain variables among these nodes of a syntax tree."""
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def _locals_of(function: ast.FunctionDef) -> set[str]:
    """Return a function's local names, with those of the comprehensions and functions in it."""
    nodes = [node for part in (function.args, *function.body) for node in ast.walk(part)]
    declared_global = (node.names for node in nodes if isinstance(node, ast.Global))
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return (parameters | _assigned_by(nodes)).difference(*declared_global)


def _arguments_of(call: ast.Call, function: ast.FunctionDef) -> dict[str, ast.expr]:
    """Return the expression that a call passes for each of the function's parameters."""
    parameters = [each.arg for each in (*function.args.posonlyargs, *function.args.args)]
    for_self = [call.func] if isinstance(call.func, ast.Attribute) else []
    by_keyword = {each.arg: each.value for each in call.keywords if each.arg}
    return dict(zip(parameters, [*for_self, *call.args], strict=False)) | by_keyword


def _functions_called_by(
    statement: ast.stmt, functions: list[ast.FunctionDef]
) -> Iterator[ast.FunctionDef]:
    """Yield each of `functions` that the statement calls, directly or through others."""
    nodes, seen = _nodes_run_by([statement]), set()
    for node in nodes:
        if isinstance(node, ast.Call) and (name := name_of(node.func)) not in seen:
            seen.add(name)
            for function in (each for each in functions if each.name == name):
                nodes += _nodes_run_by(function.body)
                yield function


def _nodes_run_by(statements: Iterable[ast.stmt]) -> list[ast.AST]:
    """Return the syntax nodes that are run when these statements are run.

    What is inside a `def` or a `class` is left out, and so are a comprehension's own variables.
    """
    nodes: list[ast.AST] = [*statements]
    for node in nodes:
        if isinstance(node, ast.comprehension):
            nodes += [node.iter, *node.ifs]
        elif not isinstance(node, ast.FunctionDef | ast.ClassDef):
            nodes += ast.iter_child_nodes(node)
    return nodes


def _assigned_by(nodes: list[ast.AST]) -> set[str]:
    defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    targets = (node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store))
    return defined | variables_in(targets)


def _altered_by(nodes: list[ast.AST]) -> set[str]:
    targets: list[ast.AST] = []
    for node in nodes:
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            targets.append(node)  # As in `table[0] = 1`.
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            if _is_for_setting_up(node.func.attr):
                targets.append(node.func)  # As in `history = model.fit(data)`.
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            call = node.value  # Its result is thrown away, so it is made for its effect.
            name = name_of(call.func)
            if isinstance(call.func, ast.Attribute) and _ALTERS_OBJECT.fullmatch(name):
                targets.append(call.func)
            if _SETS_UP.fullmatch(name) or _ALTERS_ARGUMENTS.fullmatch(ast.unparse(call.func)):
                targets += call.args
    return variables_in(map(_base_variable, targets))


def _is_for_setting_up(name: str) -> bool:
    return name in ("fit", "partial_fit") or bool(_SETS_UP.fullmatch(name))


def _base_variable(node: ast.AST) -> ast.AST:
    """Return the node that an expression starts from: `table`, for `table[0].scores`."""
    return _base_variable(node.value) if isinstance(node, ast.Attribute | ast.Subscript) else node
