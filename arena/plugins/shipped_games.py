"""The names and options of the built-in games that are written in plain Python.

Their rules are the files in `arena.games.plain`, which are loaded and compiled just as a user's
file is. Like any built-in game's, their ids come from the name, the options and the `revision`,
and not from the file. So raise the `revision` here if an edit there changes how a game is played.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.core.game import Game
from arena.core.options import option
from arena.games import GAMES, plain
from arena.plugins.function_game.game import FunctionGame

FOLDER = Path(plain.__file__).parent
LONGEST_SIDE = 26
"""The most rows or columns of a board, so that one letter names a column."""


@dataclass(frozen=True, kw_only=True)
class Kalah(FunctionGame):
    """Sow seeds round a ring of pits, and gather the most in your store."""

    name = "kalah"
    file = FOLDER / "kalah.py"

    pits: int = option(6, "the pits on each side", ge=1, le=12)
    seeds: int = option(4, "the seeds in each pit at the start", ge=1, le=24)


@dataclass(frozen=True, kw_only=True)
class Gomoku(FunctionGame):
    """The first with five or more stones in a row wins."""

    name = "gomoku"
    file = FOLDER / "gomoku.py"

    size: int = option(15, "the height and width of the board", ge=5, le=LONGEST_SIDE)


@dataclass(frozen=True, kw_only=True)
class Breakthrough(FunctionGame):
    """The first to bring a pawn to the far row wins."""

    name = "breakthrough"
    file = FOLDER / "breakthrough.py"

    rows: int = option(8, "the height of the board", ge=3, le=LONGEST_SIDE)
    columns: int = option(8, "the width of the board", ge=2, le=LONGEST_SIDE)


@dataclass(frozen=True, kw_only=True)
class Isolation(FunctionGame):
    """Two knights use up the cells that they visit, and the first that cannot move loses."""

    name = "isolation"
    file = FOLDER / "isolation.py"

    rows: int = option(7, "the height of the board", ge=3, le=LONGEST_SIDE)
    columns: int = option(7, "the width of the board", ge=3, le=LONGEST_SIDE)


@dataclass(frozen=True, kw_only=True)
class UltimateTicTacToe(FunctionGame):
    """Tic-tac-toe on nine small boards, where each move decides the board of the next."""

    name = "ultimate-tic-tac-toe"
    file = FOLDER / "ultimate_tic_tac_toe.py"


BUILT_IN_GAMES: tuple[type[Game[Any]], ...] = (
    *GAMES,
    Kalah,
    Gomoku,
    Breakthrough,
    Isolation,
    UltimateTicTacToe,
)
"""Every game that comes with Arena."""
