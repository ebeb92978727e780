"""Telling a program that is written for another size of board which game to play it in."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from types import ModuleType

from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.options import options_of
from arena.core.source import Source
from arena.plugins.conventions.made_boards import MadeBoards, Sighting

_USUAL_GAMES = {(3, 3): "tic-tac-toe", (6, 7): "connect-four", (15, 15): "gomoku"}
"""The boards that are nearly always those of one game."""
_SHORTEST_SIDE = 3
_NO_OPTION = "No option of the game gives that size."


@dataclass(frozen=True)
class OtherSize:
    """The finding that a program is written for a board of another size than the game's."""

    problem: str
    """What its author is told: the rest of a sentence that begins with the file's name."""
    is_certain: bool
    """Whether the program is not to be played, even if it gives legal moves in its trials.

    One with a smaller board may never look at some of the game's cells. One with a larger board
    fails sooner or later if its loops count to that size. If it measures the board that it is
    given instead, nothing is amiss.
    """


def other_size(module: ModuleType, source: Source, game: Game) -> OtherSize | None:
    """Return the size that a program is written for, or None if it is the game's or is not fixed.

    None of the program's code is run.
    """
    options = {each.name for each in options_of(type(game))}
    if game.is_user_code or not all(game.rules.board_shape()):
        return None
    made = MadeBoards(module, source)
    return _other_pits(made, game) if "pits" in options else _other_grid(made, game)


def _other_grid(made: MadeBoards, game: Game) -> OtherSize | None:
    rows, columns = game.rules.board_shape()
    boards, constants, scans = map(_grids, (made.boards(), made.constants(), made.scans()))
    if {(rows, columns), (columns, rows)} & {*boards, *constants, *scans}:
        return None
    # A board may have a spare row and column to count from 1, or a border. Its loops tell.
    padded = {(rows + 1, columns + 1), (rows + 2, columns + 2), (rows + 1, columns)}
    padded |= {shape[::-1] for shape in padded}
    if boards & padded and not boards & (constants | scans):
        return None
    shapes = boards or constants or scans
    if len(constants) == 1 and {each[::-1] for each in constants} & boards:
        shapes = constants  # The board is kept column by column.
    if len(shapes) != 1:
        return None
    [shape] = shapes
    problem = (
        f"is written for a board of {shape[0]} rows and {shape[1]} columns, "
        f"but {game} has {rows} and {columns}. {_remedy_for_grid(game, *shape)}"
    )
    # Loops alone may stop short of the edge, as they do when they look for a line of pieces.
    is_smaller = bool(boards or constants) and (shape[0] < rows or shape[1] < columns)
    return OtherSize(problem, is_smaller or shape in boards & constants)


def _grids(sightings: list[Sighting]) -> set[tuple[int, ...]]:
    """Return the rows and columns of the sightings that could be of a grid."""
    shapes: set[tuple[int, ...]] = set()
    for each in sightings:
        cells = math.prod(each.shape)
        side = math.isqrt(cells)
        if len(each.shape) == 2:
            shapes.add(each.shape)
        elif cells - side * side in (0, 1):  # A flat board may have a spare item 0.
            shapes.add((side, side))
        elif cells == side * (side + 1):
            shapes.add((side, side + 1))
    return {shape for shape in shapes if min(shape) >= _SHORTEST_SIDE}


def _remedy_for_grid(game: Game, rows: int, columns: int) -> str:
    options = {each.name for each in options_of(type(game))}
    usual = _USUAL_GAMES.get((rows, columns))
    if usual and (rows == _SHORTEST_SIDE or options.isdisjoint({"size", "k"})):
        return f"Play it as {usual}."
    if "size" in options and rows == columns:
        return _remedy(game, size=rows)
    if {"rows", "columns"} <= options:
        return _remedy(game, rows=rows, columns=columns)
    if hasattr(game, "k"):  # The game is one of `mnk`, with its options fixed.
        return f"Play it as mnk:rows={rows},columns={columns},k=K, where K in a row wins."
    return f"Play it as {usual}." if usual else _NO_OPTION


def _other_pits(made: MadeBoards, game: Game) -> OtherSize | None:
    pits = game.value_at("pits")
    found = {each for board in made.boards() if (each := _pits_and_seeds(board))}
    if len(found) != 1 or (other := found.pop())[0] == pits:
        return None
    problem = f"is written for {other[0]} pits a side, but {game} has {pits}."
    return OtherSize(f"{problem} {_remedy(game, pits=other[0], seeds=other[1])}", other[0] < pits)


def _pits_and_seeds(board: Sighting) -> tuple[int, int] | None:
    """Read the start of a game of mancala: two sides of equal pits, and perhaps empty stores."""
    if not all(type(cell) is int for cell in board.cells):
        return None
    counts = Counter(board.cells)
    stores = counts.pop(0, 0)
    if len(counts) != 1 or stores not in (0, 2):
        return None
    [(seeds, pits)] = counts.items()
    # A flat list with no stores may as well be one side as both.
    is_both_sides = stores == 2 or board.shape[0] == 2
    return (pits // 2, seeds) if is_both_sides and pits % 2 == 0 else None


def _remedy(game: Game, **values: int) -> str:
    """Name the game that has these values for its options, or say that there is none."""
    limits = {each.name: each.limits for each in options_of(type(game))}
    for name, value in values.items():
        bounds = limits.get(name)
        if bounds is None or not bounds["ge"] <= value <= bounds["le"]:
            return _NO_OPTION
        if value % bounds.get("multiple_of", 1):
            return _NO_OPTION
    try:
        other = replace(game, **values)
    except InputError:
        return _NO_OPTION
    return f"Play it as {other.spelled(other.settings())}."
