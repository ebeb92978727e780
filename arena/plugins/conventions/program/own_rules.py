"""Rules by which a program picks some moves itself, before it asks its agent.

    def computer_move(board):
        for column in free_columns(board):
            if wins(board, column):
                return column
        return ai.minimax(board, 2)

Such a rule seldom applies in the first moves of a game, so it is read from the text. To play the
agent without it would make the program look weaker than it is.
"""

import ast
from collections.abc import Collection

from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.outline import CallSite, ProgramOutline
from arena.plugins.syntax import name_of

_URGENT = words.Words("win winning block blocking threat mate")


def callers_with_own_rules(
    outline: ProgramOutline, agent: str, among: Collection[str] | None = None
) -> list[str]:
    """List the functions that lead to an agent only if they have found no move themselves.

    Only those `among` some names are looked at, if any are given. The top level's name is "".
    """
    within, callers, found = outline.reach(agent), [agent], []
    for called in callers:
        for call in outline.calls[called]:
            if call.caller in (agent, *within) or (among is not None and call.caller not in among):
                continue
            found += [call.caller] if _follows_a_rule(outline, call) else []
            callers += [] if call.caller in (*callers, "") else [call.caller]
    return found


def _follows_a_rule(outline: ProgramOutline, call: CallSite) -> bool:
    """Tell whether a call is skipped once an earlier step of its function has found a move."""
    earlier = [
        node
        for node in outline.nodes[call.caller]
        if isinstance(node, ast.For | ast.Assign | ast.If) and node.lineno < call.node.lineno
    ]
    moves = {name for node in earlier for name in _moves_named_in(node)}
    for branch in (node for node in earlier if isinstance(node, ast.If)):
        tested = moves & _names_in(branch.test)
        if call.node in ast.walk(branch):  # As in `if move is None: move = minimax(board)`.
            assignments = [each for each in ast.walk(branch) if isinstance(each, ast.Assign)]
            own = [each for each in assignments if call.node in ast.walk(each)]
            if any(tested & _names_in(each.targets[0]) for each in own):
                return True
        elif isinstance(branch.body[-1], ast.Return):
            played = {name for each in branch.body for name in _names_played_in(each)}
            if tested & played:
                return True
    return False


def _moves_named_in(node: ast.stmt) -> set[str]:
    """Return the variables that a loop or an assignment seems to fill with a move."""
    match node:
        case ast.For(target) | ast.Assign([target], ast.Call() | ast.Name()):
            return {each for each in _names_in(target) if each in words.ONE_MOVE or each in _URGENT}
    return set()


def _names_played_in(statement: ast.stmt) -> set[str]:
    """Return the variables that a statement returns, or with which it makes a move."""
    match statement:
        case ast.Return(ast.expr() as move) | ast.Assign([ast.Subscript() as move]):
            return _names_in(move)
        case ast.Expr(ast.Call(called) as call) if name_of(called) in words.PLAYING:
            return _names_in(call)
    return set()


def _names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
