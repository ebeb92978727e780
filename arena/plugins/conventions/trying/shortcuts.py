"""The places at which a trial can cut a long search short, wherever its limit is kept.

A trial needs only a move, and not the program's best. So a depth that counts up can be moved on to
its limit, and a loop that only repeats, as one of playouts does, can be left early.
"""

import ast
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from arena.plugins.syntax import parse_or_empty

_ORDERINGS = ast.Lt, ast.LtE, ast.Gt, ast.GtE


class PlyCounter(NamedTuple):
    """A parameter that counts the plies from the root, as in `if depth == self.limit: return`."""

    name: str
    limit: CodeType
    """The expression that it is compared with, ready to be evaluated in the function's frame."""


class Repetition(NamedTuple):
    """The lines of a loop whose body does not depend on how often it has run."""

    lines: range
    following: int
    """The line of the statement after it."""


class Shortcuts(NamedTuple):
    """The counters and repetitions of one function."""

    counters: list[PlyCounter]
    repetitions: list[Repetition]


def shortcuts_in(file: str) -> dict[int, Shortcuts]:
    """Return the shortcuts of each function in a file that has any, by its first line."""
    found = {}
    for node in _statements_in(parse_or_empty(Path(file))):
        if isinstance(node, ast.FunctionDef):
            shortcuts = Shortcuts([*_counters(node)], [*_repetitions(node)])
            if any(shortcuts):
                first_line = min([node.lineno, *(each.lineno for each in node.decorator_list)])
                found[first_line] = shortcuts
    return found


def _statements_in(tree: ast.AST) -> list[ast.AST]:
    """List what `ast.walk` does, but without the expressions, which are most of the syntax."""
    nodes = [tree]
    for node in nodes:
        nodes += [each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.expr)]
    return nodes


def _counters(function: ast.FunctionDef) -> Iterator[PlyCounter]:
    """Yield each parameter that is passed on with 1 added for every move, and is compared."""
    passed_on = {
        ast.unparse(argument)
        for loop in _statements_in(function)
        if isinstance(loop, ast.For)
        for call in ast.walk(loop)
        if isinstance(call, ast.Call)
        for argument in (*call.args, *(each.value for each in call.keywords))
        if isinstance(argument, ast.BinOp)
    }
    names = [each.arg for each in function.args.args if f"{each.arg} + 1" in passed_on]
    for node in ast.walk(function) if names else ():
        if isinstance(node, ast.Compare) and len(node.ops) == 1:
            sides = node.left, node.comparators[0]
            for one, other in (sides, sides[::-1]):
                has_a_call = any(isinstance(each, ast.Call) for each in ast.walk(other))
                if isinstance(one, ast.Name) and one.id in names and not has_a_call:
                    yield PlyCounter(one.id, compile(ast.unparse(other), "<limit>", "eval"))


def _repetitions(function: ast.FunctionDef) -> Iterator[Repetition]:
    for node in _statements_in(function):
        for block in (getattr(node, "body", None), getattr(node, "orelse", None)):
            statements = block if isinstance(block, list) else []
            for loop, following in pairwise(statements):
                if isinstance(loop, ast.For | ast.While) and _only_repeats(loop):
                    yield Repetition(range(loop.lineno, following.lineno), following.lineno)


def _only_repeats(loop: ast.For | ast.While) -> bool:
    """Tell whether a loop runs to a count or a time that its body never uses."""
    if isinstance(loop, ast.For):
        header, has_a_limit = loop.target, "range(" in ast.unparse(loop.iter)
    else:
        header = loop.test
        has_a_limit = isinstance(header, ast.Compare) and isinstance(header.ops[0], _ORDERINGS)
    used = {name for statement in loop.body for name in _variables_read(statement)}
    counted = {ast.unparse(header), *_variables_read(header)}
    return has_a_limit and not any(f"{a}.".startswith(f"{b}.") for a in used for b in counted)


def _variables_read(node: ast.AST) -> Iterator[str]:
    """Yield the variables, with their dots, that some code reads other than to print them."""
    match node:
        case ast.Name(ctx=ast.Load()) | ast.Attribute(ctx=ast.Load()):
            yield ast.unparse(node)
        case ast.Call(func=ast.Name(id="print")):
            return
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _variables_read(child)
