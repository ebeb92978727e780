"""`arena solve`: the exact value of a position."""

from dataclasses import dataclass
from time import perf_counter

from arena.core.game import Game
from arena.core.position import Position, result_of
from arena.core.scores import Value, plies_of, value_of
from arena.search import exact
from arena.search.searcher import Searcher


@dataclass(frozen=True)
class Solution:
    """What `arena.solve` returns: the value of a position under best play, and a best move."""

    value: Value
    """The result for the player to move: "win", "draw" or "loss"."""
    plies: int | None
    """How many plies a win or a loss takes under best play."""
    best: str | None
    """One of the best moves, or None if the game is over."""
    margin: float | None
    """The final lead of the player to move under best play, in a game such as Othello.

    In a textbook's tree of numbered leaves, it is that player's payoff. It is None in a game that
    is only won, drawn or lost.
    """
    nodes: int
    seconds: float


class Solver:
    """Solves positions of one game, and raises `OutOfReachError` for one that takes too long.

    That error ends with `remedy`, a sentence that tells the user what to do about it.
    """

    def __init__(self, game: Game, max_nodes: int | None, remedy: str = exact.REMEDY) -> None:
        self._searcher = Searcher(game)
        self._max_nodes = max_nodes or game.max_nodes
        self._remedy = remedy

    def solve(self, position: Position) -> Solution:
        """Return the value of `position`, how soon it is reached, and a best move."""
        best, score, nodes, began = None, result_of(position), 1, perf_counter()
        if position.outcome is None:
            with exact.within_reach(self._searcher, position, self._max_nodes, self._remedy):
                best, score = exact.solve(self._searcher)
            nodes = self._searcher.budget.spent
        rules = self._searcher.game.rules
        margin = rules.margin(score) if rules.has_margins else None
        seconds = perf_counter() - began
        return Solution(value_of(score), plies_of(score), best, margin, nodes, seconds)

    def winner(self, position: Position) -> int | None:
        """Return who wins `position` under best play, or None for a draw.

        This is quicker than `solve`, which also finds how soon the game ends.
        """
        if position.outcome is not None:
            return position.outcome.winner
        with exact.within_reach(self._searcher, position, self._max_nodes, self._remedy):
            value = exact.value(self._searcher, self._searcher.likeliest_first())
        return {"win": position.player, "draw": None, "loss": 1 - position.player}[value]
