"""Finding the loops in a program that a trial may leave early."""

import ast
from collections.abc import Container, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from arena.plugins.syntax import ORDERINGS, name_of, parse_or_empty


class Loop(NamedTuple):
    """A loop that only repeats, or else one that gives its number to a search, maybe as a depth."""

    lines: range
    is_over_a_range: bool
    """If it is not, it can be left only by a jump, so its lines end at the statement after it."""
    only_repeats: bool


def loops_in(file: str, searches: Container[str]) -> dict[tuple[int, str], list[Loop]]:
    """Return the loops of each function in a file, by the function's first line and its name."""
    found = {}
    for node in _statements_in(parse_or_empty(Path(file))):
        if isinstance(node, ast.FunctionDef):
            first_line = min([node.lineno, *(each.lineno for each in node.decorator_list)])
            found[first_line, node.name] = [*_loops_of(node, searches)]
    return found


def _statements_in(tree: ast.AST) -> list[ast.AST]:
    """List what `ast.walk` does, but without the expressions, which are most of the syntax."""
    nodes = [tree]
    for node in nodes:
        nodes += [each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.expr)]
    return nodes


def _loops_of(function: ast.FunctionDef, searches: Container[str]) -> Iterator[Loop]:
    nodes = _statements_in(function)
    blocks = [getattr(node, part, []) for node in nodes for part in ("body", "orelse")]
    following = {one: after.lineno for block in blocks for one, after in pairwise(block)}
    for node in nodes:
        match node:
            case ast.For(iter=ast.Call(func=ast.Name(id="range")), end_lineno=int(last)):
                if (repeats := _only_repeats(node)) or _feeds_a_search(node, searches):
                    yield Loop(range(node.lineno, last + 1), True, repeats)
            case ast.For() | ast.While() if node in following and _only_repeats(node):
                yield Loop(range(node.lineno, following[node]), False, True)


def _feeds_a_search(loop: ast.For, searches: Container[str]) -> bool:
    return any(
        getattr(argument, "id", None) == ast.unparse(loop.target)
        for call in ast.walk(loop)
        if isinstance(call, ast.Call)
        if name_of(call.func) in searches
        for argument in (*call.args, *(each.value for each in call.keywords))
    )


def _only_repeats(loop: ast.For | ast.While) -> bool:
    """Tell whether a loop runs to a count or a time that its body never uses."""
    if isinstance(loop, ast.For):
        header, has_a_limit = loop.target, "range(" in ast.unparse(loop.iter)
    else:
        header = loop.test
        has_a_limit = isinstance(header, ast.Compare) and isinstance(header.ops[0], ORDERINGS)
    used = {name for statement in loop.body for name in _variables_read(statement)}
    counted = {ast.unparse(header), *_variables_read(header)}
    return has_a_limit and not any(f"{a}.".startswith(f"{b}.") for a in used for b in counted)


def _variables_read(node: ast.AST) -> Iterator[str]:
    """Yield the variables, with their dots, that some code reads other than to show progress."""
    match node:
        case ast.Name(ctx=ast.Load()) | ast.Attribute(ctx=ast.Load()):
            yield ast.unparse(node)
        case (
            ast.Call(func=ast.Name(id="print"))
            | ast.If(body=[ast.Expr(ast.Call(ast.Name("print")))], orelse=[])
        ):
            return
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _variables_read(child)
