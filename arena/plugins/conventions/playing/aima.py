"""The game and the state that a program written for aima-python is given.

That is the code of Russell and Norvig's book. Its players take both as arguments, and do not bring
their own rules.
"""

from itertools import product
from typing import NamedTuple

from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.position import Position, game_of

Cell = tuple[int, int]


def line_length(game: Game) -> int:
    """Return how many in a row win a game. Raise `InputError` if it is not such a game."""
    if "k" not in vars(game):
        raise InputError(f"aima-python has no game like {game}.")
    return int(vars(game)["k"])


def aima_game(position: Position) -> "AimaTicTacToe":
    """Return the rules of a position's game, in the book's form."""
    rows = position.board
    return AimaTicTacToe(len(rows), len(rows[0]), line_length(game_of(position)))


def aima_state(position: Position) -> "AimaState":
    """Return a position in the book's form, whose rows and columns count from 1."""
    rows = position.board
    cells = {(x, y): mark for x, row in enumerate(rows, 1) for y, mark in enumerate(row, 1)}
    taken = {cell: mark for cell, mark in cells.items() if mark != "."}
    moves = [cell for cell in cells if cell not in taken]
    return AimaState("XO"[position.player], 0, taken, moves)


class AimaState(NamedTuple):
    """A position as aima-python represents it. Its board holds only the cells that are taken."""

    to_move: str
    utility: int
    """1 if X has won, -1 if O has won, and otherwise 0."""
    board: dict[Cell, str]
    moves: list[Cell]


class AimaTicTacToe:
    """A game of `k` in a row on an `h` by `v` board, with the methods of aima-python's games."""

    def __init__(self, h: int, v: int, k: int) -> None:
        self.h, self.v, self.k = h, v, k
        self.initial = AimaState("X", 0, {}, [*product(range(1, h + 1), range(1, v + 1))])

    def to_move(self, state: AimaState) -> str:
        return state.to_move

    def actions(self, state: AimaState) -> list[Cell]:
        return state.moves

    def result(self, state: AimaState, move: Cell) -> AimaState:
        if move not in state.moves:
            return state
        mark, board = state.to_move, {**state.board, move: state.to_move}
        left = [cell for cell in state.moves if cell != move]
        return AimaState(
            "O" if mark == "X" else "X", self.compute_utility(board, move, mark), board, left
        )

    def utility(self, state: AimaState, player: str) -> int:
        return state.utility if player == "X" else -state.utility

    def terminal_test(self, state: AimaState) -> bool:
        return bool(state.utility) or not state.moves

    is_terminal = terminal_test

    def compute_utility(self, board: dict[Cell, str], move: Cell, player: str) -> int:
        wins = any(
            self.k_in_row(board, move, player, way) for way in ((0, 1), (1, 0), (1, 1), (1, -1))
        )
        if not wins:
            return 0
        return 1 if player == "X" else -1

    def k_in_row(self, board: dict[Cell, str], move: Cell, player: str, way: Cell) -> bool:
        length = 1
        for down, right in (way, (-way[0], -way[1])):
            x, y = move[0] + down, move[1] + right
            while board.get((x, y)) == player:
                length, x, y = length + 1, x + down, y + right
        return length >= self.k

    def display(self, state: AimaState) -> None:
        for x in range(1, self.h + 1):
            print(*(state.board.get((x, y), ".") for y in range(1, self.v + 1)))
