"""Saying a convention in one sentence, which a student can check against their code."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from arena.core.errors import printable
from arena.core.messages import listed
from arena.plugins.conventions.convention import (
    AtFirstMove,
    Attribute,
    BoardForm,
    BySide,
    Cells,
    Container,
    Convention,
    Heights,
    Instance,
    Items,
    LastMove,
    LegalMoves,
    Mark,
    MovesPlayed,
    Name,
    Notation,
    Origin,
    OwnNumber,
    Reading,
    Role,
    Shape,
    Step,
    Style,
    Unknown,
    Value,
    replays_in,
    values_in,
)
from arena.plugins.conventions.playing.boards import CHESS_SHAPES, GRID_SHAPES, holes, is_flat

_MOST_CHARACTERS = 1000
_ROLES = {
    Role.BOARD: "board",
    Role.MOVER: "mover",
    Role.OPPONENT: "opponent",
    Role.PLIES: "the number of moves so far",
    Role.EMPTY_CELLS: "the number of empty cells",
    Role.MOVERS_PIECES: "the number of its pieces",
    Role.OPPONENTS_PIECES: "the number of its opponent's pieces",
    Role.WINDOW: "a stand-in for its window",
    Role.ROW: "its row",
    Role.COLUMN: "its column",
    Role.PITS_A: "a1..an",
    Role.PITS_B: "b1..bn",
    Role.STORE_A: "A",
    Role.STORE_B: "B",
    Role.OBSERVATION: "observation",
    Role.CONFIGURATION: "configuration",
    Role.AIMA_GAME: "game",
    Role.AIMA_STATE: "state",
}
_CONTAINERS = {
    Container.LIST: "list",
    Container.TUPLE: "tuple",
    Container.TEXT: "string",
    Container.DICT: "dict",
    Container.ARRAY: "NumPy array",
    Container.FLOAT_ARRAY: "NumPy array of floats",
}
_MANCALA_ROLES = (Role.PITS_A, Role.PITS_B, Role.STORE_A, Role.STORE_B)


def in_words(convention: Convention) -> str:
    """Return a convention as a sentence, without a capital or a full stop.

    For example: best_move(board) is called, where board is a list of rows from the top with " "
    for empty, "O" for itself and "X" for its opponent, and it returns (row, column) from 0
    """
    form = convention.board
    owner = f"{_construction(convention.instance, form)}." if convention.instance else ""
    arguments = _arguments(convention.arguments, convention.keywords, form)
    sentence = f"{owner}{convention.function}({arguments}) is called"
    if preparations := [*dict.fromkeys(_preparations(convention))]:
        sentence += f" with {listed(preparations)}"
    meanings = [_meaning_of_arguments(convention), _meaning_of_mover(convention)]
    if any(meanings):
        sentence += f", where {', and '.join(filter(None, meanings))}"
    return printable(f"{sentence}, and {_reading(convention.reading)}", _MOST_CHARACTERS)


def literal(mark: Mark) -> str:
    """Return a constant as it would be written in the program's own file."""
    if isinstance(mark, Name):
        return mark.path
    is_plain_text = isinstance(mark, str) and mark.isprintable()
    return json.dumps(mark, ensure_ascii=False) if is_plain_text else repr(mark)


def steps_as_code(steps: tuple[Step, ...]) -> str:
    """Return the steps to a part of a value as Python, such as `[1].move`."""
    return "".join(
        f".{step.name}" if isinstance(step, Attribute) else f"[{literal(step)}]" for step in steps
    )


def mancala_picture(shape: Shape) -> str:
    """Return the order of a mancala board's pits and stores, such as "[a1..an, A, b1..bn, B]"."""
    rows = []
    for row in holes(shape, pits=2):
        names = [("a1 an A", "b1 bn B")[side].split()[number] for side, number in row]
        rows.append(re.sub(r"([ab][1n]), ([ab][1n])", r"\1..\2", f"[{', '.join(names)}]"))
    return rows[0] if len(rows) == 1 else f"[{', '.join(rows)}]"


def _arguments(
    arguments: tuple[Value, ...], keywords: tuple[tuple[str, Value], ...], form: BoardForm
) -> str:
    named = [f"{name}={_value(value, form)}" for name, value in keywords]
    return ", ".join([*(_value(value, form) for value in arguments), *named])


def _construction(instance: Instance, form: BoardForm) -> str:
    if instance.is_blank and not instance.keywords:
        return f"{instance.of.path}.__new__({instance.of.path})"
    return f"{instance.of.path}({_arguments(instance.arguments, instance.keywords, form)})"


def _value(value: Value, form: BoardForm) -> str:
    match value:
        case Role.MOVER | Role.OPPONENT:
            own = form.marks[value is Role.OPPONENT]
            return literal(own) if form.is_relative else _ROLES[value]
        case Role():
            return _ROLES[value]
        case BySide(first, second):
            return f"{_value(first, form)} if it is the first player else {_value(second, form)}"
        case AtFirstMove(first, later):
            return f"{_value(first, form)} at its first move else {_value(later, form)}"
        case LegalMoves(notation):
            return f"[each legal move as {_notation(notation)}]"
        case MovesPlayed(notation, by, is_set):
            whose = {None: "all the", Role.MOVER: "its own", Role.OPPONENT: "its opponent's"}[by]
            moves = f"{whose} moves so far, each as {_notation(notation)}"
            return f"{{{moves}}}" if is_set else f"[{moves}]"
        case LastMove(notation, None):
            return f"the last move as {_notation(notation)}"
        case LastMove(notation, item):
            is_row = (item == 0) == (notation.style is Style.ROW_COLUMN)
            return f"the last move's {'row' if is_row else 'column'} from {notation.base}"
        case Heights(start, step):
            return f"[{start} {'+' if step > 0 else '-'} the number of pieces in each column]"
        case Cells(shape, empty, pieces):
            whose = "own" if form.is_relative else "first player's"
            one, other = (_value(dict(pieces)[mark], form) for mark in form.marks)
            contents = f"{_value(empty, form)} if empty, {one} for its {whose} piece, else {other}"
            return f"[{'the cells' if shape is Shape.FLAT else shape.name.lower()} with {contents}]"
        case Unknown():
            return "a stand-in"
        case Items(values, is_list):
            items = _arguments(values, (), form)
            return f"[{items}]" if is_list else f"({items})"
        case Instance(Name("add", "operator"), (count, extra)):
            return f"{_value(count, form)} + {_value(extra, form)}"
        case Instance():
            return _construction(value, form)
    return literal(value)


def _preparations(convention: Convention) -> Iterator[str]:
    """Yield what is set or played before the call, each as a phrase that can follow "with"."""
    form = convention.board
    for name, value in convention.variables:
        yield f"the global {name.path} set to {_value(value, form)}"
    for instance in values_in(convention):
        if not isinstance(instance, Instance):
            continue
        if replay := instance.replay:
            # The mover of an earlier move may be either player, even where marks are relative.
            arguments = _arguments(replay.arguments, (), replace(form, is_relative=False))
            arguments = arguments.replace("the last move", "the move")
            call = f"{instance.of.path}.{replay.method}({arguments})"
            turns = "".join(f" once {name} names its player" for name, _ in replay.attributes)
            steps = [f"{method}()" for method in replay.then]
            then = f" (and then {listed(steps)})" if steps else ""
            yield f"each move so far played by {call}{turns}{then}"
        for attribute, value in instance.attributes:
            yield f"the {instance.of.path}'s {attribute} set to {_value(value, form)}"


def _meaning_of_arguments(convention: Convention) -> str:
    """Say what the names in the call stand for. Return "" if they need no explanation."""
    form, values = convention.board, [*values_in(convention)]
    if Role.OBSERVATION in values:
        return "the arguments are those of Kaggle's Connect X"
    if Role.AIMA_STATE in values:
        return "game and state are those of aima-python's tic-tac-toe"
    has_board = Role.BOARD in values
    if form.shape in CHESS_SHAPES:
        kind = "a python-chess Board" if form.shape is Shape.PYTHON_CHESS else "the FEN"
        if form.is_relative:
            colour = "White" if form.marks[0] else "Black"
            kind += f", mirrored if need be so that it plays {colour}"
        return f"board is {kind}" if has_board else ""
    if form.shape in GRID_SHAPES:
        if has_board:
            return f"board is {_grid(form)} with {_marks(form)}"
        return "row 0 is the bottom row" if form.is_upside_down else ""
    if not has_board and not any(role in values for role in _MANCALA_ROLES):
        return ""
    pits, store = ("b1..bn", "B") if form.is_upside_down else ("a1..an", "A")
    owner = "its own" if form.is_relative else "the first player's"
    sides = f"{pits} are {owner} pits in the order of sowing and {store} is that side's store"
    counting = " counted from 1" if form.base else _keys(form)
    board = f"board is the {_CONTAINERS[form.container]} {mancala_picture(form.shape)}{counting}"
    return f"{board}, {sides}" if has_board else sides


def _meaning_of_mover(convention: Convention) -> str:
    """Say what "mover" and "opponent" stand for. Return "" if the call has neither word."""
    form, values = convention.board, [*values_in(convention)]
    if form.is_relative:  # Its own marks are written out, except those of the moves so far.
        replays = replays_in(convention)
        own, other = map(literal, form.marks)
        is_named = any(Role.MOVER in each.arguments for each in replays)
        return (
            f"mover is {own} for its own moves and {other} for its opponent's" if is_named else ""
        )
    if Role.MOVER not in values and Role.OPPONENT not in values:
        return ""
    name = "mover" if Role.MOVER in values else "opponent"
    if form.shape in GRID_SHAPES and Role.BOARD in values:
        return f"{name} is the mark of the player {'to move' if name == 'mover' else 'who waits'}"
    first, second = map(literal, form.marks)
    return f"{name} is {first} for the first player and {second} for the second"


def _grid(form: BoardForm) -> str:
    container = _CONTAINERS[form.container]
    start = "from the bottom" if form.is_upside_down else "from the top"
    lines = "rows" if form.shape is Shape.ROWS else "columns"
    if form.keys:
        words = f"a dict of the cells, row by row {start}{_keys(form)},"
    elif is_flat(form):
        words = f"a {container} of the cells, row by row {start} and numbered from {form.base},"
    elif form.container is Container.DICT:
        key = "(row, column)" if form.shape is Shape.ROWS else "(column, row)"
        words = f"a dict by {key} from {form.base}, its rows {start},"
    elif form.container is Container.TEXT:
        words = f"a list of {lines} {start}, each a string,"
    elif form.container in (Container.ARRAY, Container.FLOAT_ARRAY):
        words = f"a {container}, by {lines} {start},"
    else:
        words = f"a {container} of {lines} {start}"
    if form.base and not is_flat(form) and form.container is not Container.DICT:
        words = f"{words.rstrip(',')}, after a spare row 0 and column 0,"
    if form.attribute:
        words = f"{words.rstrip(',')}, each cell an object with its mark in .{form.attribute},"
    return f"{words} inside a border of {literal(form.border[0])}," if form.border else words


def _keys(form: BoardForm) -> str:
    return f" under the keys {listed([*map(literal, form.keys)], 14)}" if form.keys else ""


def _marks(form: BoardForm) -> str:
    if isinstance(form.empty, OwnNumber):
        as_text = " as text" if form.empty.is_text else ""
        empty = f"each empty cell's number from {form.empty.base}{as_text}"
    elif form.is_sparse:
        empty = "no entry for an empty cell"
    else:
        empty = f"{literal(form.empty)} for empty"
    one, other = map(literal, form.marks)
    if form.is_relative:
        return f"{empty}, {one} for itself and {other} for its opponent"
    return f"{empty}, {one} for the first player and {other} for the second"


def _notation(notation: Notation) -> str:
    base = notation.base
    words = {
        Style.ROW_COLUMN: f"(row, column) from {base}",
        Style.COLUMN_ROW: f"(column, row) from {base}",
        Style.INDEX: f"an index from {base}",
        Style.KEY: "one of the board's keys",
        Style.COLUMN: f"a column from {base}",
        Style.PIT: f"one of its pits, numbered from {base} in the order of sowing",
        Style.CELL_NAME: f"a column's letter and a row's number from \"a{base}\"",
        Style.ROW_LETTER: f"a row's letter and a column's number from \"a{base}\"",
        Style.CHESS: "a chess move",
        Style.BOARD: "the board after its move",
    }[notation.style]
    example = "" if notation.separator == " " else f' such as "1{notation.separator}2"'
    return f"{words} as text{example}" if notation.is_text else words


def _reading(reading: Reading) -> str:
    notation = _notation(reading.notation)
    if reading.origin is Origin.BOARD:
        return "it makes its move on that board"
    if reading.origin is Origin.ANSWER and not reading.path and not reading.pair:
        return f"it returns {notation}"
    start = {
        Origin.ANSWER: "result",
        Origin.INSTANCE: "self",
        Origin.ARGUMENTS: "arguments",
        Origin.GLOBAL: "",
    }[reading.origin]
    paths = [(*reading.path, step) for step in reading.pair] or [reading.path]
    place = ", ".join((start + steps_as_code(path)).lstrip(".") for path in paths)
    place = f"({place})" if reading.pair else place
    if reading.origin is Origin.ANSWER:
        return f"it returns {notation} as {place}"
    owner = {Origin.GLOBAL: "the global ", Origin.ARGUMENTS: "its "}.get(reading.origin, "")
    return f"it leaves {notation} in {owner}{place}"
