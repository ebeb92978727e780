"""Telling a program that is written for another size of board which game to play it in."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from types import ModuleType

from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.options import options_of
from arena.core.source import Source
from arena.plugins.conventions.own_game.recording import SeenGame
from arena.plugins.conventions.program.outline import modules_of
from arena.plugins.conventions.sizes.made_boards import (
    MadeBoard,
    areas_scanned,
    boards_made,
    boards_seen,
)
from arena.plugins.conventions.trying.trials import Trials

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

    This runs the user's code, so it belongs in a host process.
    """
    if not _has_a_known_size(game):
        return None
    modules = modules_of(module, source)
    with Trials(modules) as trials:
        if _has_pits(game):
            return _other_pits(boards_made(modules, trials), game)
        return _other_grid(modules, trials, game)


def size_as_seen(
    guess: OtherSize | None, own_games: Sequence[SeenGame], game: Game
) -> OtherSize | None:
    """Correct what `other_size` found by the boards of the program's own game, if it has one.

    That game may have another size although its agent would play on any, so this is never certain,
    and is told only if another game has that size.
    """
    if not _has_a_known_size(game):
        return guess
    boards = [*boards_seen(own_games)]
    if _has_pits(game):
        other = _other_pits(boards, game)
        return guess or (other and replace(other, is_certain=False))
    rows, columns = game.rules.board_shape()
    grids = set(filter(None, map(_as_grid, boards)))
    if grids and grids <= {(rows, columns), (columns, rows)}:
        return None
    if guess or len(grids) != 1 or grids & _padded(rows, columns):
        return guess
    shape = _as_it_lies(grids.pop(), game)
    problem = _describe("plays its own game on", shape, game)
    return None if problem.endswith(_NO_OPTION) else OtherSize(problem, is_certain=False)


def _has_a_known_size(game: Game) -> bool:
    return not game.is_user_code and all(game.rules.board_shape())


def _has_pits(game: Game) -> bool:
    return any(each.name == "pits" for each in options_of(type(game)))


def _padded(rows: int, columns: int) -> set[tuple[int, int]]:
    """Return the shapes of a board with a spare row or column, or with a border."""
    shapes = {(rows + 1, columns + 1), (rows + 2, columns + 2), (rows + 1, columns)}
    return shapes | {(across, down) for down, across in shapes}


def _as_it_lies(shape: tuple[int, int], game: Game) -> tuple[int, int]:
    """Return the rows and columns of a board. Lists do not show which are which."""
    rows, columns = game.rules.board_shape()
    return shape if rows == columns else (min(shape), max(shape))  # Few are taller than wide.


def _describe(verb: str, shape: tuple[int, int], game: Game) -> str:
    rows, columns = game.rules.board_shape()
    return (
        f"{verb} a board of {shape[0]} rows and {shape[1]} columns, but {game} has {rows} and "
        f"{columns}. {_remedy_for_grid(game, *shape)}"
    )


def _other_grid(modules: Sequence[ModuleType], trials: Trials, game: Game) -> OtherSize | None:
    rows, columns = game.rules.board_shape()
    fitting = {(rows, columns), (columns, rows)}
    made = set()
    for grid in filter(None, map(_as_grid, boards_made(modules, trials))):
        if grid in fitting:
            return None
        made.add(grid)
    areas = [*areas_scanned(modules, trials, (rows, columns))]
    # A board may have a spare row and column to count from 1, or a border. Its loops tell.
    is_padded = (range(1, rows + 1), range(1, columns + 1)) in areas
    ends = [(down.stop, across.stop) for down, across in areas if down.start == across.start == 0]
    scanned = (max(end[0] for end in ends), max(end[1] for end in ends)) if ends else None
    if is_padded or scanned in fitting or len(made) > 1:
        return None
    if made & _padded(rows, columns) and scanned not in made:
        return None
    shape = next(iter(made), scanned)
    if shape is None or min(shape) < _SHORTEST_SIDE:
        return None
    shape = _as_it_lies(shape, game)
    is_smaller = min(shape) < min(rows, columns) or max(shape) < max(rows, columns)
    # Loops may stop short of the edge, as they do when they look for a line of pieces.
    constants = {each for module in modules for each in vars(module).values() if type(each) is int}
    is_stated = constants.issuperset(shape)
    if is_smaller and not made and not is_stated:
        return None
    problem = _describe("makes" if made else "goes through", shape, game)
    return OtherSize(problem, is_smaller or (scanned in made if made else is_stated))


def _as_grid(board: MadeBoard) -> tuple[int, int] | None:
    """Return the rows and columns of a board, if it could be a grid."""
    cells = math.prod(board.shape)
    side = math.isqrt(cells)
    if len(board.shape) == 2:
        shape = board.shape[0], board.shape[1]
    elif cells - side * side in (0, 1):  # A flat board may have a spare item 0.
        shape = side, side
    elif cells == side * (side + 1):
        shape = side, side + 1
    else:
        return None
    return shape if min(shape) >= _SHORTEST_SIDE else None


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


def _other_pits(boards: Iterable[MadeBoard], game: Game) -> OtherSize | None:
    pits = game.value_at("pits")
    found = {each for board in boards if (each := _pits_and_seeds(board))}
    if len(found) != 1 or (other := found.pop())[0] == pits:
        return None
    problem = f"is written for {other[0]} pits a side, but {game} has {pits}."
    return OtherSize(f"{problem} {_remedy(game, pits=other[0], seeds=other[1])}", other[0] < pits)


def _pits_and_seeds(board: MadeBoard) -> tuple[int, int] | None:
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
