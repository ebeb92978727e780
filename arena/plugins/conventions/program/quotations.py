"""Quoting the lines that show how a program calls its agent. The program is read, and not run."""

import ast
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from arena.core.errors import file_and_line, printable
from arena.plugins.syntax import name_of, parameter_names, parse_or_empty

_MOST_LINES = 12


class _Use(NamedTuple):
    """A call of a function, in its `statement`. `scope` is the function or the file around it."""

    path: Path
    scope: ast.AST
    statement: ast.stmt
    call: ast.Call


def own_call(function: str, paths: Sequence[Path]) -> str:
    """Return a sentence that quotes a program's call of its function, or "" if it makes none."""
    for use in _uses(function, {path: parse_or_empty(path) for path in paths})[:1]:
        place = file_and_line(str(use.path), use.call.lineno)
        return f"Compare the program's own call, `{printable(ast.unparse(use.call), 150)}`{place}."
    return ""


def lines_about(function: str, paths: Sequence[Path]) -> list[str]:
    """Return the lines that define a function, make its arguments, call it, and use its answer.

    Each is a line such as "main.py: best_move(board, 4)".
    """
    trees = {path: parse_or_empty(path) for path in paths}
    lines = [line for name in function.split(".") for line in [*_definitions(name, trees)][:1]]
    for path, scope, statement, call in _uses(function, trees)[:1]:
        for name in dict.fromkeys(filter(None, map(name_of, ast.walk(call)))):
            for made in [*_assignments(name, scope), *_assignments(name, trees[path])][:1]:
                lines += _definitions(name_of(getattr(made.value, "func", None)), trees)
                lines.append(f"{path.name}: {ast.unparse(made)}")
        answers = {name_of(n) for each in getattr(statement, "targets", ()) for n in ast.walk(each)}
        later = [each for each in _statements(scope) if each.lineno > statement.lineno]
        readers = [each for each in later if (answers - {""}) & {*map(name_of, ast.walk(each))}]
        lines = lines[:_MOST_LINES]
        lines += [f"{path.name}: {ast.unparse(each)}" for each in (statement, *readers[:2])]
    return [*dict.fromkeys(line.partition("\n")[0] for line in lines)]


def _uses(function: str, trees: dict[Path, ast.Module]) -> list[_Use]:
    """List the calls that may be of a function, but not those from within its own search.

    A file that makes the method's class comes first. The agent's own file, the first of `trees`,
    comes after any other, since a call there is often only a test.
    """
    owner, _, name = function.rpartition(".")
    uses = []
    own = [each for tree in trees.values() for each in _functions(tree) if each.name == name]
    inner = {name, *(name_of(node) for each in own for node in ast.walk(each))}
    for path, tree in trees.items():
        for scope in [tree, *(each for each in _functions(tree) if each.name not in inner)]:
            for statement in _statements(scope):
                calls = [each for each in ast.walk(statement) if isinstance(each, ast.Call)]
                fitting = [call for call in calls if own and _is_call_of(own[0], call)]
                uses += [_Use(path, scope, statement, call) for call in fitting]
    makers = [path for path in trees if owner in map(name_of, ast.walk(trees[path]))]
    return sorted(uses, key=lambda each: (each.path not in makers, each.path == next(iter(trees))))


def _is_call_of(function: ast.FunctionDef, call: ast.Call) -> bool:
    """Tell whether a call has a function's name and suits it, as a namesake's seldom does."""
    left_out = len(parameter_names(function)) - len(call.args) - len(call.keywords)
    return name_of(call.func) == function.name and 0 <= left_out <= len(function.args.defaults)


def _functions(tree: ast.AST) -> list[ast.FunctionDef]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]


def _statements(scope: ast.AST) -> Iterator[ast.stmt]:
    """Yield the simple statements of a function or a file, but not those of functions within it."""
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.Expr | ast.Return):
            yield node
        elif not isinstance(node, ast.FunctionDef | ast.expr):
            yield from _statements(node)


def _assignments(name: str, tree: ast.AST) -> list[ast.Assign]:
    """List the assignments to a variable or an attribute, those of a call's result first."""
    found = [node for node in ast.walk(tree) if isinstance(node, ast.Assign)]
    found = [each for each in found if name in map(name_of, each.targets)]
    return sorted(found, key=lambda each: not isinstance(each.value, ast.Call))


def _definitions(name: str, trees: dict[Path, ast.Module]) -> Iterator[str]:
    """Yield the first line of each function of some name, or of such a class's constructor."""
    for path, node in ((each, node) for each in trees for node in ast.walk(trees[each])):
        if isinstance(node, ast.FunctionDef) and node.name == name:
            yield f"{path.name}: def {name}({ast.unparse(node.args)})"
        elif isinstance(node, ast.ClassDef) and node.name == name:
            for each in [each for each in _functions(node) if each.name == "__init__"][:1]:
                yield f"{path.name}: class {name}: def __init__({ast.unparse(each.args)})"
