"""The names and options of the built-in games that are written in plain Python.

Their rules are the files in `arena.games.plain`, which are loaded and compiled just as a user's
file is. Like any built-in game's, their ids come from the name, the options and the `revision`,
and not from the file. So raise the `revision` here if an edit there changes how a game is played.
"""

from dataclasses import dataclass
from pathlib import Path

from arena.core.options import option
from arena.games import plain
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

    def rules_in_words(self) -> str:
        return (
            f"The game is Kalah. South goes first, and owns the lower {self.pits} pits and the "
            "store on the right. North owns the upper pits and the store on the left. A pit's "
            "seeds are shown in round brackets, and a store's between bars. A move takes all the "
            "seeds from one of your pits and sows them one by one anticlockwise, in every pit and "
            "in your own store. If the last lands in your store, you move again. If it lands in "
            "an empty pit of yours that faces some seeds, it and they go to your store. When "
            "either side's pits are all empty, the other seeds go to their own side's store, and "
            "the fuller store wins. A move is the number of one of your pits, as shown beside it."
        )


@dataclass(frozen=True, kw_only=True)
class Gomoku(FunctionGame):
    """The first with five or more stones in a row wins."""

    name = "gomoku"
    file = FOLDER / "gomoku.py"

    size: int = option(15, "the height and width of the board", ge=5, le=LONGEST_SIDE)

    def rules_in_words(self) -> str:
        return (
            f"The game is Gomoku, on a board of {self.size} by {self.size}. Black (X) goes first, "
            "and then White (O). A move puts a stone on an empty point, shown as a dot. The first "
            "with five or more stones in a line, across, down or diagonally, wins. A full board "
            "with no such line is a draw. A move is a column's letter and a row's number, such as "
            "c3."
        )


@dataclass(frozen=True, kw_only=True)
class Breakthrough(FunctionGame):
    """The first to bring a pawn to the far row wins."""

    name = "breakthrough"
    file = FOLDER / "breakthrough.py"

    rows: int = option(8, "the height of the board", ge=3, le=LONGEST_SIDE)
    columns: int = option(8, "the width of the board", ge=2, le=LONGEST_SIDE)

    def rules_in_words(self) -> str:
        return (
            "The game is Breakthrough. White (♙) starts at the bottom and goes first, and Black "
            "(♟) starts at the top. A pawn steps one row forwards, straight or diagonally, to an "
            "empty cell, shown as a dot. It may also capture by stepping diagonally forwards. The "
            "first to reach the far row, or to capture every opposing pawn, wins. A move is the "
            "cell that a pawn leaves and the cell that it goes to, such as a2a3."
        )


@dataclass(frozen=True, kw_only=True)
class Isolation(FunctionGame):
    """Two knights use up the cells that they visit, and the first that cannot move loses."""

    name = "isolation"
    file = FOLDER / "isolation.py"

    rows: int = option(7, "the height of the board", ge=3, le=LONGEST_SIDE)
    columns: int = option(7, "the width of the board", ge=3, le=LONGEST_SIDE)

    def rules_in_words(self) -> str:
        return (
            "The game is Isolation. White (♘) goes first, and then Black (♞). Your first move "
            "puts your knight on any empty cell, shown as a dot. After that it moves to an empty "
            "cell as a knight does in chess, and may jump over anything. A cell that a knight has "
            "left (■) is never used again. A player who cannot move loses. A move is the cell "
            "that your knight goes to, such as c3."
        )


@dataclass(frozen=True, kw_only=True)
class UltimateTicTacToe(FunctionGame):
    """Tic-tac-toe on nine small boards, where each move decides the board of the next."""

    name = "ultimate-tic-tac-toe"
    file = FOLDER / "ultimate_tic_tac_toe.py"

    def rules_in_words(self) -> str:
        return (
            "The game is ultimate tic-tac-toe, on nine small boards that form a large one. X and "
            "O take turns to mark an empty cell, shown as a dot, and X goes first. Three in a "
            "line win a small board, and three small boards in a line win the game. If all are "
            "won or full with no such line, it is a draw. The place of your mark in its small "
            "board sends your opponent to the small board in that place. If that one is won or "
            "full, they may play in any that is not. A move is a column's letter and a row's "
            "number on the whole grid, such as e5."
        )
