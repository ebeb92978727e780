"""Finding the move that lost a game."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeVar

from arena.core.game import Game
from arena.core.position import Position, line_to, repeatable_keys, state_of
from arena.core.scores import PROVEN, plies_of
from arena.search import exact
from arena.search.budget import ExhaustedError
from arena.search.deepening import MAX_DEPTH
from arena.search.repetitions import TooDeepError
from arena.search.searcher import Searcher

T = TypeVar("T")


@dataclass(frozen=True)
class Explanation:
    """With no `ply`, the game was lost before the loser had made a move of its own."""

    ply: int | None = None
    played: str | None = None
    better: list[str] | None = None
    """The moves there that are proved not to lose. If there are none, `played` is not judged:
    it loses, but the game may have been lost already."""
    depth_needed: int | None = None
    """The least depth at which minimax proves that `played` loses."""
    exact: bool = True
    """If not, `better` may lack a move, or `depth_needed` is out of reach."""
    winning: list[str] | None = field(default=None, repr=False)
    """Those of `better` that win, if that is known."""

    @property
    def is_blunder(self) -> bool | None:
        """Whether a move of the loser's threw the game away. None if that is not judged."""
        if self.ply is None:
            return False
        return True if self.better else None


class Explainer:
    """Each question that it puts to the search may take `max_nodes`."""

    def __init__(self, game: Game, max_nodes: int, compiled: bool = True) -> None:
        self._searcher = Searcher(game, most_nodes=max_nodes, compiled=compiled)
        self.max_nodes = max_nodes
        self.nodes = 0
        """All the work done so far."""
        # The games of a small game pass through the same positions again and again.
        self._defences = lru_cache(100_000)(lambda position, _history: self._defence(position))

    def explain(self, end: Position, loser: int, opening_plies: int) -> Explanation:
        """Work back from the end to the last position that is not proved lost for the loser.

        The move played there loses, since it leads to a position that is.
        """
        line, moves = line_to(end), end.history
        for index in reversed(range(opening_plies, len(moves))):
            position, played = line[index], moves[index]
            if position.player != loser:
                continue
            others = [move for move in position.legal_moves() if move != played]
            if not others:
                continue
            defence = self._defences(position, tuple(repeatable_keys(position)))
            if defence:
                return self._blunder(position, index + 1, played, defence)
            if defence is None and not self._loses_within(position, others)[0]:
                return Explanation(index + 1, played, [], self._depth(position, played), False)
        return Explanation()

    def _defence(self, position: Position) -> list[str] | None:
        """A list of one move that avoids a loss, or of none if all lose. None if out of reach."""

        def find(searcher: Searcher) -> list[str]:
            move = exact.holding_move(searcher, searcher.likeliest_first())
            return [] if move is None else [move]

        return self._ask(position, find)

    def _blunder(
        self, position: Position, ply: int, played: str, defence: list[str]
    ) -> Explanation:
        legal, holding = position.legal_moves(), set(defence)

        def find_the_rest(searcher: Searcher) -> bool:
            for move in legal:
                if move not in (played, *defence) and exact.holds(searcher, [move]):
                    holding.add(move)
            return True

        has_all = bool(self._ask(position, find_the_rest))
        better = [move for move in legal if move in holding]
        winning = self._ask(position, lambda s: [m for m in better if exact.value(s, [m]) == "win"])
        needed = self._depth(position, played)
        return Explanation(ply, played, better, needed, has_all and needed is not None, winning)

    def _depth(self, position: Position, played: str) -> int | None:
        """The least depth at which minimax proves that `played` loses."""
        needed = None
        if not self._searcher.game.rules.has_margins:
            needed = self._ask(position, lambda s: plies_of(exact.solve(s, [played])[1]))
        if needed is None:
            lost, depth = self._loses_within(position, [played])
            needed = depth if lost else None
        return needed

    def _loses_within(self, position: Position, moves: Sequence[str]) -> tuple[bool, int]:
        """Deepen until all of `moves` are seen to lose. Return whether they were, and the depth."""
        finished = 0

        def deepen(searcher: Searcher) -> bool:
            nonlocal finished
            for finished in range(min(MAX_DEPTH, searcher.game.rules.longest(state_of(position)))):
                if _is_refuted(searcher, moves, finished + 1):
                    finished += 1
                    return True
            return False

        return bool(self._ask(position, deepen)), finished

    def _ask(self, position: Position, question: Callable[[Searcher], T]) -> T | None:
        self._searcher.begin(position)
        self._searcher.budget.limit(self.max_nodes, None)
        answer = None
        with contextlib.suppress(ExhaustedError, TooDeepError):
            answer = question(self._searcher)
        self.nodes += self._searcher.budget.spent
        return answer


def _is_refuted(searcher: Searcher, moves: Sequence[str], depth: int) -> bool:
    return searcher.first_best(moves, depth, -PROVEN - 1, -PROVEN)[1] < -PROVEN
