"""player(game, state) gives (row, column) from 1, as in aima-python's games.py."""

import inspect
from itertools import product
from typing import Any, NamedTuple

from arena.core.agent import Context
from arena.core.position import Position, game_of

GAMES = ["tic-tac-toe", "mnk*"]

Cell = tuple[int, int]


def recognises(functions: dict[str, list[str]]) -> bool:
    """Return whether a file has `player(game, state)`."""
    return functions.get("player") == ["game", "state"]


def choose(code: Any, position: Position, context: Context, function: str = "player") -> str:
    """Return the move of a program written for aima-python, the code of Russell and Norvig's book.

    The program is given a game and a state like those of the book.
    """
    rows, player = position.board, getattr(code, function)
    game = AimaTicTacToe(len(rows), len(rows[0]), vars(game_of(position))["k"])
    board = {(x, y): rows[x - 1][y - 1] for x, y in game.initial.moves if rows[x - 1][y - 1] != "."}
    moves = [cell for cell in game.initial.moves if cell not in board]
    state = AimaState("XO"[position.player], 0, board, moves)
    # The book's players take the game first, but its search functions take the state first.
    is_search = [*inspect.signature(player).parameters][:2] == ["state", "game"]
    row, column = player(state, game) if is_search else player(game, state)
    return position.move_at(row=row - 1, column=column - 1)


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
