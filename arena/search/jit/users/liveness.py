"""Finds which variables of a function may still be read after each of its statements.

The compiler forgets the other variables, and their types. So one name can hold a row of a global
table in one loop and a new list in the next, without the two being taken for the same list.
"""

import ast
from functools import cache
from typing import TypeAlias

Names: TypeAlias = frozenset[str]
_RUN_LATER = ast.FunctionDef, ast.Lambda, ast.GeneratorExp


@cache
def live_after(function: ast.FunctionDef) -> dict[ast.stmt, Names]:
    """Find, for each statement of a function, the variables that may be read after it."""
    inner = [node for node in ast.walk(function) if isinstance(node, _RUN_LATER)][1:]
    always = frozenset().union(*map(_mentioned, inner))
    found: dict[ast.stmt, Names] = {}

    def before(block: list[ast.stmt], live: Names, on_jump: Names) -> Names:
        """Return the variables whose values may still be read at the start of some statements.

        `live` holds the variables that may be read after the last statement, and `on_jump` those
        that may be read after a `break` or a `continue`.
        """
        for node in reversed(block):
            found[node] = live | always
            match node:
                case ast.If():
                    branches = (before(each, live, on_jump) for each in (node.body, node.orelse))
                    live = _mentioned(node.test).union(*branches)
                case ast.For() | ast.While():
                    live = before_loop(node, live, on_jump)
                case ast.Break() | ast.Continue():
                    live = on_jump
                case ast.Assign():
                    live = _before_assigning(node.targets, live) | _mentioned(node.value)
                case _:
                    live |= _mentioned(node)
        return live

    def before_loop(node: ast.For | ast.While, after: Names, on_jump: Names) -> Names:
        head = node.iter if isinstance(node, ast.For) else node.test
        targets = [node.target] if isinstance(node, ast.For) else []
        live = before(node.orelse, after, on_jump) | _mentioned(head)
        # One turn shows all that is read before it is set. The second records that in `found`.
        for _ in range(2):
            live |= _before_assigning(targets, before(node.body, live, live | after))
        return live

    before(function.body, frozenset(), frozenset())
    return found


def _before_assigning(targets: list[ast.expr], live: Names) -> Names:
    for target in reversed(targets):
        if isinstance(target, ast.Tuple | ast.List):
            live = _before_assigning(target.elts, live)
        else:
            live = live - {target.id} if isinstance(target, ast.Name) else live | _mentioned(target)
    return live


def _mentioned(syntax: ast.AST) -> Names:
    return frozenset(node.id for node in ast.walk(syntax) if isinstance(node, ast.Name))
