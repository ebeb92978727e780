"""Finding a minimax agent's score for every move, which is more than it needs in order to play."""

from functools import cached_property

from arena.core.decision import MoveScore, Scorer
from arena.core.game import Game
from arena.core.position import Position, result_of
from arena.core.rules import UNLIMITED, Constant, Heuristic
from arena.core.scores import DRAW, is_decisive, plies_of, value_of
from arena.search import exact
from arena.search.searcher import Searcher


class MoveScorer(Scorer):
    """Scores positions as a minimax agent would, for `arena analyze` and for drawing game trees.

    It uses alpha-beta even if the agent does not, since pruning changes no score.
    """

    def __init__(
        self, game: Game, heuristic: Heuristic, pruning: bool, quiescence: bool, max_nodes: int
    ) -> None:
        self.pruning = pruning
        self._game = game
        self._heuristic = heuristic
        self._searcher = Searcher(game, heuristic, quiescence=quiescence)
        self._max_nodes = max_nodes

    def moves(self, position: Position, depth: int) -> list[MoveScore]:
        """Return each legal move's score, and whether it wins, draws or loses if that is proven."""
        scores = self._scores(position, depth)
        drawn = set(scores) if depth == UNLIMITED else self._proven_draws(position, depth)
        return [
            MoveScore(
                move,
                value_of(score) if is_decisive(score) or move in drawn else None,
                plies_of(score),
                self.display_score(score),
            )
            for move, score in scores.items()
        ]

    def display_score(self, score: int) -> float:
        return self._game.rules.display_score(self._heuristic, score)

    def _scores(self, position: Position, depth: int) -> dict[str, int]:
        if depth != UNLIMITED:
            self._searcher.begin(position, position.player)
            return self._searcher.every_score(depth)
        with exact.within_reach(self._searcher, position, self._max_nodes):
            return {move: exact.solve(self._searcher, [move])[1] for move in position.legal_moves()}

    def score(self, position: Position, depth: int, searcher: int) -> int:
        if position.outcome is not None:
            return result_of(position)
        if depth == 0:
            self._searcher.begin(position, searcher)
            return self._searcher.at_horizon()
        return self._first_best(position, depth, searcher)[1]

    def line(self, position: Position, depth: int, start: str | None = None) -> tuple[str, ...]:
        searcher = position.player
        moves: list[str] = []
        if start is not None:
            moves.append(start)
            position = position.play(start)
        while position.outcome is None and len(moves) < depth:
            left = depth if depth == UNLIMITED else depth - len(moves)
            moves.append(self._first_best(position, left, searcher)[0])
            position = position.play(moves[-1])
        return tuple(moves)

    def _first_best(self, position: Position, depth: int, searcher: int) -> tuple[str, int]:
        if depth != UNLIMITED:
            self._searcher.begin(position, searcher)
            return self._searcher.first_best(position.legal_moves(), depth)
        with exact.within_reach(self._searcher, position, self._max_nodes):
            return exact.first_best(self._searcher, position.legal_moves())

    def _proven_draws(self, position: Position, depth: int) -> set[str]:
        """Return the moves that are proven to draw within `depth` plies.

        A score of 0 could be a mere guess. It is a proof if the move scores 0 both when every
        position at the horizon counts as bad, and when every one counts as good.
        """
        drawn = set(position.legal_moves())
        for searcher in self._bound_searchers:
            searcher.begin(position)
            drawn &= {move for move, score in searcher.every_score(depth).items() if score == DRAW}
        return drawn

    @cached_property
    def _bound_searchers(self) -> list[Searcher]:
        return [Searcher(self._game, Constant(worth)) for worth in (-1, 1)]
