"""Finds a function's syntax tree, and makes sure that it matches the code that Python would run."""

import ast
import builtins
import inspect
import sys
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from types import CodeType, FunctionType
from typing import Any, TypeAlias

from arena.core.reachable import closure_of, nested_code
from arena.search.jit.users.kinds import UnsupportedError

Parser: TypeAlias = Callable[[str], ast.Module]
"""A function that takes a file's name and returns its syntax tree, or an empty one if it cannot."""
Definition: TypeAlias = ast.FunctionDef | ast.Lambda

COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp


@dataclass(frozen=True)
class Function:
    """A function that is to be compiled: its syntax tree, and the outside values that it sees."""

    definition: Definition
    file: str
    outside: Mapping[str, Any]
    """The values of the function's globals, its closure's variables and the built-ins, by name."""
    defaults: Mapping[str, Any]
    is_user_code: bool
    """Whether a user wrote the function. False for Arena's versions of `max`, `np.sum`, etc."""
    enclosing: Any = None
    """For a nested function, the translator's `Frame` for the call that defined it, else None.

    The variables of the outer function are looked up through it.
    """

    @property
    def name(self) -> str:
        return getattr(self.definition, "name", "lambda")


class Definitions:
    """Finds the syntax trees of Python functions, parsing each file only once.

    `definitions.of(function)` returns a `Function`, which holds the tree.
    """

    def __init__(self, parse: Parser) -> None:
        self._parse = cache(parse)
        self.of = cache(self._find)

    def _find(self, function: FunctionType) -> Function:
        code = function.__code__
        is_user_code = not (function.__module__ or "").startswith(__package__)
        if is_user_code:
            tree = self._parse(code.co_filename)
            definition = _definition_in(tree, code)
            if not definition or not (
                _uses_try(definition) or _is_compiled_from(tree, definition, code)
            ):
                cause = f"the text of {function.__name__} is not at hand, or has been changed"
                raise UnsupportedError(cause, "Define it in a file or a notebook.")
        else:
            definition = _library(function.__module__)[function.__name__]
        enclosed = {name: cell.cell_contents for name, cell in closure_of(function).items()}
        outside = ChainMap(enclosed, function.__globals__, vars(builtins))
        defaults = defaults_by_name(definition, function.__defaults__ or ())
        defaults |= function.__kwdefaults__ or {}
        return Function(definition, code.co_filename, outside, defaults, is_user_code)


@cache
def _library(module: str) -> dict[str, ast.FunctionDef]:
    """Return the syntax tree of each function, by name, in one of the compiler's own modules."""
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}


def defaults_by_name(definition: Definition, values: Any) -> dict[str, Any]:
    """Return a dict from the names of a function's last parameters to their default values."""
    positional = [each.arg for each in (*definition.args.posonlyargs, *definition.args.args)]
    return dict(zip(reversed(positional), reversed(values), strict=False))


def _first_line(node: Definition) -> int:
    return min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", ()))])


def _definition_in(tree: ast.Module, code: CodeType) -> Definition | None:
    """Return the `def` or `lambda` in a file's syntax tree that a code object came from, or None.

    They are matched by their name and by where they start.
    """
    found = [
        node
        for node in ast.walk(tree)
        if isinstance(node, Definition)
        and (getattr(node, "name", "<lambda>"), _first_line(node))
        == (code.co_name, code.co_firstlineno)
    ]
    if len(found) > 1:  # Several lambdas share a line.
        spans = {*code.co_positions()}
        found = [each for each in found if isinstance(each, ast.Lambda) and _span(each) in spans]
    return found[0] if len(found) == 1 else None


def _span(node: ast.Lambda) -> tuple[int | None, ...]:
    return node.body.lineno, node.body.end_lineno, node.body.col_offset, node.body.end_col_offset


def _uses_try(definition: Definition) -> bool:
    """Return whether a function has a `try` statement.

    Arena rewrites `try` statements when it loads a user's script, so such a function's bytecode may
    not match its source even though nobody edited it. The compiler refuses `try` in any case, with
    a message that names the line.
    """
    nodes = (node for child in ast.iter_child_nodes(definition) for node in _in_scope(child))
    return any(isinstance(node, ast.Try) for node in nodes)


def _is_compiled_from(tree: ast.Module, definition: Definition, code: CodeType) -> bool:
    """Return whether a function's source still compiles to the bytecode that is in memory.

    If not, the source was edited after it was loaded. Python compiles a file whole, but a notebook
    one statement at a time, and the results differ a little. So both ways are tried.
    """
    alone = [each for each in tree.body if any(node is definition for node in ast.walk(each))]
    for body in alone, tree.body:
        try:
            compiled = compile(ast.Module(body, []), code.co_filename, "exec", dont_inherit=True)
        except SyntaxError:
            continue
        if _essentials(code) in map(_essentials, nested_code(compiled)):
            return True
    return False


def _essentials(code: CodeType) -> object:
    """Return the parts of a code object that decide what it does, in a form to compare."""
    constants = [
        _essentials(each) if isinstance(each, CodeType) else (type(each), each)
        for each in code.co_consts
    ]
    return code.co_firstlineno, code.co_code, code.co_names, code.co_varnames, constants


@dataclass(frozen=True)
class Outline:
    """The facts that a function's syntax alone gives, such as its parameters and local names."""

    signature: inspect.Signature
    own_names: frozenset[str]
    global_names: frozenset[str]
    is_generator: bool
    statements: tuple[ast.stmt, ...]
    """All the function's statements at any depth, but not those of the functions inside it."""


@cache
def outline(definition: Definition, with_defaults: frozenset[str]) -> Outline:
    """Read a function's parameters, local names and statements from its syntax tree.

    `with_defaults` holds the names of the parameters that have default values.
    """
    given, parameter = definition.args, inspect.Parameter
    groups = {
        parameter.POSITIONAL_ONLY: given.posonlyargs,
        parameter.POSITIONAL_OR_KEYWORD: given.args,
        parameter.VAR_POSITIONAL: [given.vararg] if given.vararg else [],
        parameter.KEYWORD_ONLY: given.kwonlyargs,
        parameter.VAR_KEYWORD: [given.kwarg] if given.kwarg else [],
    }
    parameters = [
        parameter(each.arg, kind, default=None if each.arg in with_defaults else parameter.empty)
        for kind, group in groups.items()
        for each in group
    ]
    body = definition.body if isinstance(definition.body, list) else [definition.body]
    nodes = [node for each in body for node in _in_scope(each)]
    own = {each.name for each in parameters}.union(*map(names_set_by, body))
    shared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    enclosed = {name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names}
    return Outline(
        inspect.Signature(parameters),
        frozenset(own - shared - enclosed),
        frozenset(shared),
        any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes),
        tuple(node for node in nodes if isinstance(node, ast.stmt)),
    )


def names_set_by(syntax: ast.AST) -> set[str]:
    """Return the names that some code assigns, deletes or defines, in its own scope."""
    names = set()
    for node in _in_scope(syntax):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.FunctionDef):
            names.add(node.name)
    return names


def _in_scope(node: ast.AST) -> Iterator[ast.AST]:
    """Yield a syntax node and those below it, without entering a function or a comprehension."""
    yield node
    if not isinstance(node, (ast.FunctionDef, ast.Lambda, *COMPREHENSIONS)):
        for child in ast.iter_child_nodes(node):
            yield from _in_scope(child)
