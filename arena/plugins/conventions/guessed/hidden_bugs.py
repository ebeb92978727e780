"""Telling when a guess plays well only because it puts right one of the program's bugs.

A program's game may use an answer that is off by one, or ask its search to play for the wrong side.
Where Arena could not watch that game, only the text of the call shows this.
"""

import ast

from arena.core.messages import listed
from arena.plugins.conventions.convention import (
    BySide,
    Convention,
    Notation,
    Reading,
    Role,
    Shape,
    Style,
    Value,
)
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.outline import (
    ProgramOutline,
    items_of,
    place_of,
    without_indices,
)
from arena.plugins.conventions.trying.attempts import Attempt
from arena.plugins.conventions.trying.candidates import Candidate
from arena.plugins.conventions.trying.doubts import Doubt
from arena.plugins.conventions.trying.watching import Tried
from arena.plugins.syntax import name_of, parameter_names

_STYLE_OF_AN_INDEX = {
    Shape.FLAT: Style.INDEX,
    Shape.ROWS: Style.ROW_COLUMN,
    Shape.COLUMNS: Style.COLUMN_ROW,
}


def doubt_about_index(
    agent: Candidate, convention: Convention, outline: ProgramOutline
) -> Doubt | None:
    """Return a doubt if an answer, which the file uses as an index of its board, is read otherwise.

    Such a reading would mend the program's own bug, such as a move that is off by one.
    """
    form, notation = convention.board, convention.reading.notation
    style = _STYLE_OF_AN_INDEX.get(form.shape)
    if not style or form.border or form.keys or convention.reading != Reading(notation):
        return None
    if notation.style is Style.COLUMN:
        style, is_an_index = Style.COLUMN, _passes_on_as_an_index(outline, agent.bare_name)
    else:
        is_a_cell = notation.style in _STYLE_OF_AN_INDEX.values()
        is_an_index = is_a_cell and _indexes_board_with(outline, agent.bare_name)
    if not is_an_index or notation == Notation(style, form.base):
        return None
    how = "off by one" if notation.style is style else "the other way round"
    reason = f"uses the answer of {agent.name} as an index of its board, but it seems to be {how}"
    return Doubt(reason, "answer")


def doubt_about_side(agent: Candidate, best: Attempt, outline: ProgramOutline) -> Doubt | None:
    """Return a doubt if a search plays well, but never for the side that the file asks it for.

    The file shows this by a flag such as `maximising`, by any mark that it passes, and by the mark
    with which it then makes the move. A convention that differs would mend a wrong flag.
    A flawed search that never lets the opponent move is in doubt too.
    """
    convention, name = best.convention, agent.bare_name
    if agent.searches and not best.is_flawless and _never_lets_the_opponent_move(best):
        reason = (
            f"looks ahead as if its opponent never moved when {agent.name} is called, so Arena may "
            "not have shown it both players' pieces"
        )
        return Doubt(reason, "board")
    form, played = convention.board, _marks_played_for(outline, name)
    if not best.is_skilled or len(played) != 1 or played[0] not in form.marks:
        return None
    names = [each.name for each in agent.parameters]
    given = dict(zip(names, convention.arguments, strict=False)) | dict(convention.keywords)
    flags: dict[str, Value] = {}
    marks: dict[str, Value] = {}
    for parameter in given:
        own = outline.fixed_values(outline.arguments_for(name, names.index(parameter), parameter))
        if len(own) == 1 and type(own[0]) is bool:
            flags[parameter] = own[0]
        elif parameter in words.SIDE:
            if len(own) != 1 or own[0] not in form.marks:
                return None
            marks[parameter] = own[0]

    def is_as_in_file(player: int) -> bool:
        mover, opponent = form.marks[::-1] if player and not form.is_relative else form.marks

        def passed(parameter: str) -> Value:
            value = given[parameter]
            if isinstance(value, BySide):
                value = value.second if player else value.first
            return mover if value is Role.MOVER else opponent if value is Role.OPPONENT else value

        # A search that is told a mark may have either, if it is the same player's as in the file.
        are_alike = all((passed(each) == mover) == (marks[each] == played[0]) for each in marks)
        is_same_side = are_alike if marks else mover == played[0]
        return is_same_side and all(passed(each) == flags[each] for each in flags)

    if not flags or is_as_in_file(0) or is_as_in_file(1):
        return None
    call = listed([f"{parameter}={value!r}" for parameter, value in (flags | marks).items()])
    reason = (
        f"calls {agent.name} with {call} to move for {played[0]!r}, but that seems to search for "
        "the other player"
    )
    return Doubt(reason, "arguments", is_in_the_file=True)


def _never_lets_the_opponent_move(attempt: Attempt) -> bool:
    """Tell whether a search was seen to add two pieces in a row to its board, and never a reply.

    It does so if it keeps each player's pieces on a board of their own.
    """
    tried = set[Tried]().union(*attempt.tried.values())
    return Tried.TWICE in tried and Tried.REPLY not in tried


def _marks_played_for(outline: ProgramOutline, function: str) -> list[Value]:
    """Return the marks with which a function's moves are made, or [] if any may vary."""
    marks = [
        (mark, caller)
        for given, caller in outline.moves_made_with(function)
        for mark in given
        if name_of(mark) not in words.BOARD and name_of(mark) not in words.ONE_MOVE
    ]
    return outline.fixed_values(marks)


def _indexes_board_with(outline: ProgramOutline, function: str) -> bool:
    """Tell whether the program puts a mark in the very cell that a function returns.

    That is `board[f()] = ...`, or `row, column = f()` and then `board[row][column] = ...`.
    """
    for call in outline.calls[function]:
        nodes = outline.nodes[call.caller]
        stores = [
            node
            for node in nodes
            if isinstance(node, ast.Name | ast.Subscript) and isinstance(node.ctx, ast.Store)
        ]
        indices, start = [ast.unparse(call.node)], (call.node.lineno, 0)
        for node in nodes:
            if isinstance(node, ast.Assign) and node.value is call.node:
                indices = [*map(name_of, items_of(node.targets[0]))]
                start = place_of(call.node)
        for store in sorted(stores, key=place_of):
            if place_of(store) < start:
                continue
            if name_of(store) in indices:  # The answer is altered before it is used.
                break
            if name_of(without_indices(store)) in words.BOARD and _indices_of(store) == indices:
                return True
    return False


def _passes_on_as_an_index(outline: ProgramOutline, function: str) -> bool:
    """Tell whether a function's answer is passed on unaltered, to be an index of the board.

    That is `column = f()` and then `drop_piece(board, column)`, with nothing ever taken off.
    """
    holders = [
        (call.caller, name_of(node.targets[0]))
        for call in outline.calls[function]
        for node in outline.nodes[call.caller]
        if isinstance(node, ast.Assign) and node.value is call.node
        if isinstance(node.targets[0], ast.Name)
    ]
    is_an_index = False
    for scope, name in holders:
        for node in outline.nodes[scope]:
            if _is_taken_from(node, name):
                return False
            if name_of(without_indices(node)) in words.BOARD and name in _indices_of(node):
                is_an_index = True
            if isinstance(node, ast.Call):
                holders += [
                    (definition.name, parameter)
                    for definition in outline.definitions.get(name_of(node.func), ())
                    for parameter, given in zip(
                        parameter_names(definition), node.args, strict=False
                    )
                    if name_of(given) == name and (definition.name, parameter) not in holders
                ]
    return is_an_index


def _is_taken_from(node: ast.AST, name: str) -> bool:
    """Tell whether a node is `name - ...` or `name -= ...`."""
    match node:
        case ast.BinOp(op=ast.Sub(), left=left) | ast.AugAssign(op=ast.Sub(), target=left):
            return any(name_of(each) == name for each in ast.walk(left))
    return False


def _indices_of(node: ast.AST) -> list[str]:
    """Return `["row", "column"]` for `board[row][column]` or `board[row, column]`."""
    if not isinstance(node, ast.Subscript):
        return []
    return [*_indices_of(node.value), *map(ast.unparse, items_of(node.slice))]
