"""Giving the position to a program that keeps lists of stones, beside a board or instead of one.

If the two sides' lists were swapped, a program would still play legally and look fairly good. So
its text has to show which list is whose.
"""

import ast
from collections.abc import Mapping
from typing import Any

from arena.core.game import Game
from arena.core.position import Position
from arena.plugins.conventions.convention import BoardForm, MovesPlayed, Notation, Role, Style
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.trying.choices import Choice
from arena.plugins.syntax import name_of


def lists_of_stones(
    outline: ProgramOutline, game: Game, function: str, variables: Mapping[str, Any]
) -> dict[str, Choice]:
    """Return what to put in each of a function's variables that lists stones as `(row, column)`.

    There is an empty list or set for each side, and perhaps a third for both, or the result is {}.
    """
    if not _stones_go_anywhere(game):
        return {}
    empty = [name for name, value in variables.items() if type(value) in (list, set) and not value]
    added = {name: cells for name in empty if (cells := _added_to(outline, name))}
    owners: dict[str, Role | None] = {}
    if len(added) == 3:
        owners[max(added, key=lambda name: len(added[name]))] = None
    sides = [name for name in added if name not in owners]
    if len(sides) != 2:
        return {}
    own = (
        [name for name in sides if name in words.COMPUTER]
        or [name for name in sides if any(_is_result(outline, c, function) for c in added[name])]
        or [name for name in sides if name not in words.HUMAN and name not in words.OPPONENT]
    )
    if len(own) != 1:
        return {}
    owners |= {name: Role.MOVER if name in own else Role.OPPONENT for name in sides}
    size = len(Position(game, game.usual_start).board)
    notation = Notation(Style.ROW_COLUMN, base=int(_counts_from_1(outline, size)))
    return {
        name: Choice(
            MovesPlayed(notation, by, type(variables[name]) is set),
            boards=1,
            layouts=(BoardForm(empty=None),),
        )
        for name, by in owners.items()
    }


def history_of(outline: ProgramOutline, game: Game, name: str, boards: set[str]) -> list[Choice]:
    """Return a list of what to put in a list of all the moves, or [] if `name` is no such list.

    It is one if the program sets `board[a][b]` to a variable mark, and adds `(a, b)` to it there
    and nowhere else.
    """
    added = _added_to(outline, name)
    if len(added) != 1 or not _stones_go_anywhere(game):
        return []
    nodes = next(each for each in outline.nodes.values() if added[0] in each)
    for node in nodes:
        match node:
            case ast.Assign([ast.Subscript(ast.Subscript(board, a), b)], ast.Name(mark)):
                is_fixed = bool(outline.loaded_value(mark)) and len(outline.assignments[mark]) == 1
                if name_of(board) in boards and not is_fixed:
                    orders = {Style.ROW_COLUMN: [a, b], Style.COLUMN_ROW: [b, a]}
                    return [
                        Choice(MovesPlayed(Notation(style)))
                        for style, cell in orders.items()
                        if ast.unparse(ast.Tuple([*cell])) == ast.unparse(added[0])
                    ]
    return []


def _stones_go_anywhere(game: Game) -> bool:
    """Tell whether any cell may be played first. Then the moves say where the stones are."""
    start = Position(game, game.usual_start)
    return len(start.legal_moves()) == sum(map(len, start.board))


def _added_to(outline: ProgramOutline, name: str) -> list[ast.expr]:
    """Return each expression that the program adds to a list or a set."""
    return [
        call.node.args[0]
        for call in (*outline.calls["append"], *outline.calls["add"])
        if isinstance(call.node.func, ast.Attribute) and name_of(call.node.func.value) == name
        if call.node.args
    ]


def _is_result(outline: ProgramOutline, cell: ast.expr, function: str) -> bool:
    """Tell whether an expression is made from what a function returns."""
    parts = [*ast.walk(cell)]
    names = [each.id for each in parts if isinstance(each, ast.Name)]
    parts += [value for name in names for value, _ in outline.assignments[name]]
    return any(isinstance(each, ast.Call) and name_of(each.func) == function for each in parts)


def _counts_from_1(outline: ProgramOutline, size: int) -> bool:
    """Tell whether the program goes through rows or columns as `range(1, size + 1)` does."""
    for call in outline.calls["range"]:
        match call.node.args:
            case [ast.Constant(value=1), ast.BinOp(left, ast.Add(), ast.Constant(value=1))]:
                if size in outline.values_of([(left, call.caller)]):
                    return True
            case [ast.Constant(value=1), end]:
                if size + 1 in outline.values_of([(end, call.caller)]):
                    return True
    return False
