"""Writing a move as a program does, and reading one that a program has written."""

import re
from functools import lru_cache
from typing import Any

from arena.core.board_layout import Cell, column_name
from arena.core.errors import InputError, Unavailable
from arena.core.game import Game
from arena.core.position import Position, canonical_move, game_of, state_of
from arena.plugins.conventions.convention import BoardForm, Container, Notation, Shape, Style
from arena.plugins.conventions.playing.boards import (
    CHESS_SHAPES,
    GRID_SHAPES,
    TWO_ROW_SHAPES,
    as_shown,
    holes,
    index_of,
    is_flat,
    mark_at,
    python_chess,
    seeds_in,
    seeds_on,
    side_of,
)

PASS = "pass"
PAIR_STYLES = (Style.ROW_COLUMN, Style.COLUMN_ROW)
NUMBER_STYLES = (Style.INDEX, Style.COLUMN, Style.PIT)
NAME_STYLES = (Style.CELL_NAME, Style.ROW_LETTER)
_CELL_NAME = re.compile(r"([a-z])(\d+)")


def moves_are_columns(game: Game) -> bool:
    """Return whether a column alone is a move in a game, as it is in Connect Four."""
    try:
        return game.layout is not None and game.layout.move_at(None, 0) is not None
    except InputError:
        return False


@lru_cache(8)
def _size_of(game: Game) -> tuple[int, int]:
    """Return the height and width of a board as it is drawn, which its rules may keep otherwise."""
    rows = Position(game, game.usual_start).board
    return len(rows), len(rows[0])


def notations_for(game: Game, form: BoardForm) -> list[Notation]:
    """List the ways in which a program with such a board may write a move, the commonest first."""
    styles: tuple[Style, ...]
    if form.shape in CHESS_SHAPES:
        styles = (Style.CHESS,)
    elif form.shape in TWO_ROW_SHAPES:
        styles = (Style.PIT, Style.INDEX, Style.ROW_COLUMN)
    elif form.shape not in GRID_SHAPES:
        styles = (Style.INDEX, Style.PIT)
    elif moves_are_columns(game):
        styles = (Style.COLUMN, *PAIR_STYLES, *([Style.INDEX] if is_flat(form) else []))
    else:
        styles = (*PAIR_STYLES, Style.INDEX, *NAME_STYLES)
    bases = (0,) if form.shape in CHESS_SHAPES else (0, 1)
    notations = [Notation(style, base) for style in styles for base in bases]
    texts = [Notation(each.style, each.base, True) for each in notations]
    notations += [each for each in texts if each.style in (*NUMBER_STYLES, *PAIR_STYLES)]
    if Style.CELL_NAME in styles:
        notations += [Notation(Style.ROW_COLUMN, b, True, gap) for gap in ("", ",") for b in bases]
    if form.keys and is_flat(form):
        notations.insert(0, Notation(Style.KEY))
    return notations if form.shape is Shape.FEN else [*notations, Notation(Style.BOARD)]


def write_move(
    move: str, notation: Notation, form: BoardForm, position: Position, agent: int
) -> Any:
    """Return a legal move in `position` as a program that plays for `agent` writes it.

    A pass is written as None.
    """
    style, base = notation.style, notation.base
    if move == PASS:
        return None
    if style is Style.CHESS:
        move = as_shown(move, form, agent)
        return python_chess().Move.from_uci(move) if form.shape is Shape.PYTHON_CHESS else move
    layout, (height, width) = game_of(position).layout, _size_of(game_of(position))
    assert layout is not None
    row, column = layout.cells_of(state_of(position), move)[-1]
    if form.shape in GRID_SHAPES:
        row = height - 1 - row if form.is_upside_down else row
        number = column if style is Style.COLUMN else index_of(form, (row, column), width)
    else:
        pit = column if position.player == 0 else width - 1 - column
        row, column = _place_of_pit(pit, form, position, agent)
        number = pit if style is Style.PIT else column
    if style is Style.KEY:
        return form.keys[number]
    if style in NUMBER_STYLES:
        return str(number + base) if notation.is_text else number + base
    one, other = (row, column) if style in (Style.ROW_COLUMN, Style.ROW_LETTER) else (column, row)
    if style in NAME_STYLES:
        return f"{column_name(one)}{other + base}"
    pair = one + base, other + base
    return notation.separator.join(map(str, pair)) if notation.is_text else pair


def _place_of_pit(pit: int, form: BoardForm, position: Position, agent: int) -> Cell:
    """Return the row and the index at which a program's board has one of the mover's pits."""
    hole = side_of(form, position.player, agent), pit
    rows = holes(form.shape, _size_of(game_of(position))[1] - 1)
    return next((at, row.index(hole)) for at, row in enumerate(rows) if hole in row)


def read_move(value: Any, notation: Notation, form: BoardForm, position: Position) -> str:
    """Return the move that a program means by `value`. It may be an illegal one.

    A value that is no move in this notation raises `InputError`, `TypeError` or `ValueError`.
    """
    if notation.style is Style.CHESS:
        return as_shown(value if isinstance(value, str) else value.uci(), form, position.player)
    if notation.style is Style.KEY:
        value, notation = form.keys.index(value), Notation(Style.INDEX)
    if form.shape not in GRID_SHAPES:
        return _read_pit(value, notation, form, position)
    if notation.style is Style.COLUMN:
        return position.move_at(column=_read_number(value, notation))
    if notation.style is Style.INDEX:
        margin = len(form.border)
        row, column = divmod(_read_number(value, notation), len(position.board[0]) + 2 * margin)
        return _move_at((row - margin, column - margin), form, position)
    return _move_at(_read_cell(value, notation), form, position)


def _read_number(value: Any, notation: Notation) -> int:
    """Return a number that a program has written, counted from 0."""
    if notation.is_text:
        return int(value.strip()) - notation.base
    if isinstance(value, bool) or value != int(value):
        raise TypeError("not a whole number")
    return int(value) - notation.base


def _read_cell(value: Any, notation: Notation) -> Cell:
    if notation.style in NAME_STYLES:
        name = _CELL_NAME.fullmatch(value.strip().lower())
        if name is None:
            raise ValueError("not the name of a cell")
        one, other = ord(name[1]) - ord("a"), int(name[2]) - notation.base
    else:
        if notation.is_text:  # Two digits need nothing between them.
            value = re.findall(r"\d+" if len(value) > 2 else r"\d", value)
        one, other = value
        one, other = _read_number(one, notation), _read_number(other, notation)
    return (one, other) if notation.style in (Style.ROW_COLUMN, Style.ROW_LETTER) else (other, one)


def _move_at(cell: Cell, form: BoardForm, position: Position) -> str:
    """Return the move at a cell whose row is counted as the program does."""
    row, column = cell
    if form.is_upside_down:
        row = len(position.board) - 1 - row
    return position.move_at(row=row, column=column)


def _read_pit(value: Any, notation: Notation, form: BoardForm, position: Position) -> str:
    pits, style = _size_of(game_of(position))[1] - 1, notation.style
    if style is Style.PIT:
        pit = _read_number(value, notation)
    else:
        places = [_place_of_pit(pit, form, position, position.player) for pit in range(pits)]
        if style is Style.INDEX:
            place = places[0][0], _read_number(value, notation)
        else:
            place = _read_cell(value, notation)
        pit = places.index(place) if place in places else -1
    if pit not in range(pits):
        raise InputError("that is not one of the mover's pits.")
    return str(pit + 1)


def read_board(after: Any, before: Any, form: BoardForm, position: Position) -> str:
    """Return the move that turns a program's board `before`, which shows `position`, into `after`.

    Raise `InputError` if no single move does.
    """
    if form.shape is Shape.PYTHON_CHESS:
        played = after.move_stack[len(position.history) :]
        moves = [as_shown(move.uci(), form, position.player) for move in played]
    elif form.shape in GRID_SHAPES:
        filled = _filled_cells(after, before, form, position)
        if moves_are_columns(game_of(position)) and not all(
            _is_lowest_empty_cell(cell, form, position) for cell in filled
        ):
            raise InputError("its board has a piece in mid-air.")
        moves = [_move_at(cell, form, position) for cell in filled]
    else:
        moves = _sown_pits(after, form, position)
    if len(moves) != 1:
        raise InputError("its board does not show exactly one move.")
    return canonical_move(position, moves[0])


def move_before_new_game(after: Any, before: Any, form: BoardForm, position: Position) -> str:
    """Return the move with which a program ended the game, if it has since reset its own board.

    Return "" if it has not. Of several moves that end the game with one result, the first stands
    for all. If their results differ, `Unavailable` makes the game void.
    """
    if form.shape in GRID_SHAPES:
        width, taken = len(position.board[0]), _cells_of(position, form, is_empty=False)
        marks = [mark_at(before, form, cell, width) for cell in taken]
        kept = sum(mark_at(after, form, cell, width) in marks for cell in taken)
        is_reset = 2 * kept < len(taken)  # The next game may begin with a few pieces.
    elif form.shape in CHESS_SHAPES:
        return ""
    else:
        start = Position(game_of(position), game_of(position).usual_start)
        is_reset = seeds_on(after, form) == seeds_in(form, start, position.player)
    outcomes = {move: position.play(move).outcome for move in position.legal_moves() if is_reset}
    endings = {move: outcome for move, outcome in outcomes.items() if outcome}
    if len({*endings.values()}) > 1:
        raise Unavailable("it began a new game before Arena could read its last move")
    return next(iter(endings), "")


def _cells_of(position: Position, form: BoardForm, is_empty: bool) -> list[Cell]:
    """List the empty cells of a grid or the taken ones, with rows counted as the program does."""
    rows = position.board[::-1] if form.is_upside_down else position.board
    return [
        (row, column)
        for row, cells in enumerate(rows)
        for column, cell in enumerate(cells)
        if (cell == ".") == is_empty
    ]


def _is_lowest_empty_cell(cell: Cell, form: BoardForm, position: Position) -> bool:
    row, column = cell
    rows_above = len(position.board) - 1 - row if form.is_upside_down else row
    return all(below[column] != "." for below in position.board[rows_above + 1 :])


def _sown_pits(after: Any, form: BoardForm, position: Position) -> list[str]:
    """List the moves that may have led to a program's mancala board.

    Programs differ in their rules for capturing, so the pit that has lost seeds is enough. Only
    where several have, as at the end of a game, must the whole board be the one after a move.
    """
    agent = position.player
    seeds, earlier = seeds_on(after, form), seeds_in(form, position, agent)
    if len(seeds) != len(earlier):
        raise TypeError("not a board")

    def has_lost_seeds(move: str) -> bool:
        row, at = _place_of_pit(int(move) - 1, form, position, agent)
        return bool(seeds[at] < earlier[at] if is_flat(form) else seeds[row][at] < earlier[row][at])

    moves = [*filter(has_lost_seeds, position.legal_moves())]
    if len(moves) == 1:
        return moves
    return [move for move in moves if seeds_in(form, position.play(move), agent) == seeds][:1]


def _filled_cells(after: Any, before: Any, form: BoardForm, position: Position) -> list[Cell]:
    """List the cells that are empty in `position`, and in which the board `after` has changed."""
    is_dict = form.container is Container.DICT
    growth = 1 if is_dict and form.is_sparse else 0
    if len(after) != len(before) + growth or isinstance(after, dict) != is_dict:
        raise TypeError("not a board")
    width = len(position.board[0])
    changed = [
        cell
        for cell in _cells_of(position, form, is_empty=True)
        if mark_at(after, form, cell, width) != mark_at(before, form, cell, width)
    ]
    if len(changed) < 2:
        return changed
    # Some programs go on to mark the cells in which their opponent may play.
    taken = _cells_of(position, form, is_empty=False)
    marks = [mark_at(before, form, cell, width) for cell in taken]
    return [cell for cell in changed if mark_at(after, form, cell, width) in marks]
