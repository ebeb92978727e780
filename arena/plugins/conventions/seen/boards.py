"""Reading the boards that a program was seen to use in its own game.

A form is right if, under it, the boards show one legal game. Nothing else is assumed. The marks are
whatever appears in the cells, the first player's is the one that appears first, and the way up is
the one in which no disc floats.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, permutations
from operator import eq
from typing import Any, NamedTuple

from arena.core.errors import InputError
from arena.core.position import Position, game_of, read_position
from arena.plugins.conventions.convention import BoardForm, Mark, OwnNumber, Shape
from arena.plugins.conventions.playing.boards import holes, is_flat, seeds_on
from arena.plugins.conventions.playing.notation import moves_are_columns
from arena.plugins.conventions.playing.reaching import (
    children_of,
    position_with,
    within_two_turns,
)
from arena.plugins.conventions.trying.forms import NO_BOARD, Forms

Grid = list[list[Any]]
"""The marks of a board as a list of rows, in the program's order."""

_MOST_VALUES = 3
"""Beside the empty mark, cells may hold the players' marks and one that shows the legal moves."""
_MOST_GUESSES = 4


class ShownGame(NamedTuple):
    """A form of board, with the game that some boards show if they have that form."""

    form: BoardForm
    """Its `marks[0]` belongs to whoever moved first in that game."""
    positions: list[Position]
    """The position on each board. It ends early if the program's rules then differ from Arena's."""


def games_shown(boards: Sequence[Any], forms: Forms) -> list[ShownGame]:
    """Return the forms under which the most of some values, from the first on, show one game.

    The values are copies of one variable, taken as the program's own game went on. The list is
    empty if they are no boards. Marks that they do not show yet are guessed, and so are the names
    of mancala's players.
    """
    if not boards:
        return []
    if forms.is_chess:
        shown = _chess_games(boards, forms.start)
    else:
        shown = [*(_grid_games if forms.is_grid else _mancala_games)(boards, forms)]
    # A table of zeros looks like an empty board too, until it changes in a way that no game does.
    begun = [each for each in shown if each.positions and each.positions[-1].history]
    most = max((len(each.positions) for each in begun), default=len(boards))
    longest = [each for each in begun or shown if len(each.positions) == most]
    # An attribute such as a piece's row may pass for its mark, but leaves some pieces unexplained.
    plies = max((len(each.positions[-1].history) for each in longest), default=0)
    return [e for e in longest if not e.form.attribute or len(e.positions[-1].history) == plies]


def _follow(
    start: Position, boards: Sequence[Any], reach: Callable[[Position, Any], Position | None]
) -> list[Position]:
    """Return the position on each board, for as long as `reach` finds it from the one before."""
    positions = [start]
    with suppress(*NO_BOARD):
        for board in boards:
            if (position := reach(positions[-1], board)) is None:
                break
            positions.append(position)
    return positions[1:]


# Grids


def _grid_games(boards: Sequence[Any], forms: Forms) -> Iterator[ShownGame]:
    has_a_top = moves_are_columns(game_of(forms.start))
    for layout in forms.arrangements_of(boards[-1]):
        grids: list[Grid] = []
        with suppress(*NO_BOARD):
            for board in boards:
                grids.append(forms.marks_on(board, layout))
        for form in _with_marks(layout, grids, forms) if grids else []:
            for is_upside_down in (True,) if form.is_upside_down else (False, True):
                turned = replace(form, is_upside_down=is_upside_down)
                positions = _follow(forms.start, grids, partial(_reach_grid, turned))
                yield ShownGame(turned, positions)
                if len(positions) == len(grids) and not has_a_top:
                    break  # The game is the same the other way up.


def _with_marks(layout: BoardForm, grids: list[Grid], forms: Forms) -> list[BoardForm]:
    """Return a layout with each choice of marks that its cells allow."""
    cells = [[cell for row in grid for cell in row] for grid in grids]
    empty, empty_board = _emptiness_of(cells[0])
    pieces = [a for each in cells for a, b in zip(each, empty_board, strict=True) if a != b]
    seen = [*dict.fromkeys(pieces)]
    if len(seen) > _MOST_VALUES or (layout.is_sparse and empty is not None):
        return []
    layout = replace(layout, empty=empty)
    pairs = [*permutations(seen, 2)]
    if not pairs:
        guesses = [pair for pair in forms.pairs_for(layout, seen) if {*seen} <= {*pair}]
        pairs = [each for pair in guesses[:_MOST_GUESSES] for each in (pair, pair[::-1])]
    return [replace(layout, marks=pair) for pair in pairs if {*pair}.isdisjoint(empty_board)]


def _emptiness_of(cells: list[Any]) -> tuple[Mark | OwnNumber, list[Any]]:
    """Return the empty mark of a board early in a game, and its cells as they were at the start."""
    for own in OwnNumber:
        numbers = [str(n) if own.is_text else n for n in range(own.base, own.base + len(cells))]
        if sum(map(eq, cells, numbers)) > len(cells) / 2:
            return own, numbers
    [(commonest, _)] = Counter(cells).most_common(1)
    return commonest, [commonest] * len(cells)


def _reach_grid(form: BoardForm, position: Position, grid: Grid) -> Position | None:
    """Return the position that a grid shows, if a few moves lead to it from an earlier one."""
    rows = grid[::-1] if form.is_upside_down else grid
    owners = {mark: player for player, mark in enumerate(form.marks)}
    wanted = tuple(tuple(map(owners.get, row)) for row in rows)
    return position_with(wanted, position)


# Mancala and chess


def _mancala_games(boards: Sequence[Any], forms: Forms) -> Iterator[ShownGame]:
    for layout in forms.arrangements_of(boards[0]):
        for is_upside_down in (False, True):
            form = replace(layout, marks=(0, 1), is_upside_down=is_upside_down)
            yield ShownGame(form, _follow(forms.start, boards, partial(_reach_seeds, form)))


def _reach_seeds(form: BoardForm, position: Position, board: Any) -> Position | None:
    """Return the position that a mancala board shows, if it is within two turns of another."""
    rows = [seeds_on(board, form)] if is_flat(form) else seeds_on(board, form)
    places = holes(form.shape, len(position.board[0]) - 1)
    seeds = [*zip(chain(*places), chain(*rows), strict=True)]
    for after, by_player in within_two_turns(position):
        if all(by_player[side ^ form.is_upside_down][at] == count for (side, at), count in seeds):
            return after
    return None


def _chess_games(boards: Sequence[Any], start: Position) -> list[ShownGame]:
    with suppress(InputError, *NO_BOARD):
        if _reach_chess(start, boards[0]) is None:  # The game may begin with a puzzle.
            start = read_position(game_of(start), _fen_of(boards[0]))
    shape = Shape.FEN if type(boards[0]) is str else Shape.PYTHON_CHESS
    return [ShownGame(BoardForm(shape, marks=(True, False)), _follow(start, boards, _reach_chess))]


def _reach_chess(position: Position, board: Any) -> Position | None:
    """Return the position that a chess board shows, if it is within two moves of another."""
    wanted = _fen_of(board).split()[:2]
    replies = (each for after in children_of(position) for each in children_of(after))
    near = chain([position], children_of(position), replies)
    return next((each for each in near if each.text.split()[:2] == wanted), None)


def _fen_of(board: Any) -> str:
    """Return a FEN or a python-chess board as a FEN, or raise an error of `NO_BOARD`."""
    return board if type(board) is str and board.count("/") == 7 else str(board.fen())
