"""The rules of a function game: one that a user wrote as plain functions over a board of numbers.

`FunctionRules` asks the user's Python, and is what the referee and every `Position` use.
"""

import math
from typing import NamedTuple, Protocol, TypeAlias

from arena.core.compiled import copy_words
from arena.core.rules import Buffer, Rules
from arena.core.scores import DRAW, IN_PLAY, WIN

Cells: TypeAlias = tuple[int, ...]
"""A board's numbers, by rows from the top."""


class GameCalls(Protocol):
    """The functions of a user's game, with their answers checked. Players are 1 and 2.

    A move is a code from `arena.core.move_codes`. A fault in the game raises `RulesError`.
    """

    @property
    def shape(self) -> tuple[int, int]:
        """The board's numbers of rows and columns."""

    def moves(self, cells: Cells, player: int) -> list[int]:
        """List the legal moves of an unfinished position: at least one, and not too many."""

    def play(self, cells: Cells, player: int, move: int) -> tuple[Cells, int, int | None]:
        """Return the board after a move, who moves next, and the winner.

        The winner is None while the game goes on, and 0 for a draw.
        """


class FunctionState(NamedTuple):
    """A position in a function game."""

    cells: Cells
    player: int
    """The player to move: 0 or 1, which is one less than the user's functions call them."""
    result: int
    """`IN_PLAY`, or the finished game's score for the player to move.

    The game is asked for its winner as each move is played, so a state needs no last move.
    """


def result_for(player: int, winner: int | None) -> int:
    """Return a state's `result`, from the player to move (1 or 2) and what `winner` gave."""
    if winner is None:
        return IN_PLAY
    if winner == 0:
        return DRAW
    return WIN if winner == player else -WIN


class FunctionRules(Rules[FunctionState]):
    """The rules of a function game, which call the user's functions in Python."""

    most_moves = 0
    learns_order = True

    def __init__(self, calls: GameCalls) -> None:
        self._calls = calls
        self.size = math.prod(calls.shape)

    def to_move(self, state: FunctionState) -> int:
        return state.player

    def result(self, state: FunctionState) -> int:
        return state.result

    def write_moves(self, state: FunctionState, out: Buffer) -> int:
        out[:] = self._calls.moves(state.cells, state.player + 1)
        return len(out)

    def play(self, state: FunctionState, move: int) -> FunctionState:
        cells, player, winner = self._calls.play(state.cells, state.player + 1, move)
        return FunctionState(cells, player - 1, result_for(player, winner))

    def key(self, state: FunctionState) -> tuple[Cells, int]:
        return state.cells, state.player

    def board_shape(self) -> tuple[int, int]:
        return self._calls.shape

    def write_cells(self, state: FunctionState, out: Buffer) -> None:
        copy_words(state.cells, out, self.size)
