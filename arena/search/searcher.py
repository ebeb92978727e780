"""The minimax search made ready for one game: to a fixed depth, or by iterative deepening."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass

from arena.core.compiled import new_move_stack, scratch
from arena.core.game import Game
from arena.core.position import Position, coded_moves, state_of
from arena.core.rules import UNLIMITED, Constant, Heuristic, Rules
from arena.core.scores import INFINITY, plies_of
from arena.search.budget import Budget, ExhaustedError
from arena.search.compiling import bind, rules_for_search
from arena.search.negamax import (
    EVERY_BEST,
    EVERY_MOVE,
    FIRST_BEST,
    SearchContext,
    heuristic_score,
    negamax,
    quiesce,
    score_root,
)
from arena.search.ordering import ordering_for
from arena.search.repetitions import Repetitions
from arena.search.table import DictTable, PackedTable, TranspositionTable

MAX_DEPTH = 512
"""Iterative deepening stops here, if nothing else stops it."""
LARGEST_TABLE_BITS = 22
"""Limits a transposition table to 2**22 slots.

That is 128 MB once it is all in use, if a position's key is two 64-bit integers.
"""


@dataclass(frozen=True)
class Best:
    """The best moves that a search found, and their score for the player to move."""

    moves: list[str]
    score: int


class Searcher:
    """A minimax search for one game and heuristic, compiled if it can be.

    Call `begin` with an unfinished position, and then a method such as `first_best` to search it.
    Once `budget` has been given a limit of nodes or time, any search may raise `ExhaustedError`.
    """

    def __init__(
        self,
        game: Game,
        heuristic: Heuristic | None = None,
        *,
        pruning: bool = True,
        table: bool = True,
        quiescence: bool = False,
        deepest: int = UNLIMITED,
        most_nodes: int | None = None,
        compiled: bool = True,
        keeps_table: bool = False,
        is_timed: bool = False,
    ) -> None:
        """Set up the search for a game.

        `deepest` and `most_nodes` only choose the size of the transposition table. They limit no
        search. With `keeps_table`, the table's entries last from one position to the next, which
        gives correct scores only if there is no heuristic. A search that `is_timed`, and so will be
        given deadlines, waits here for the compiler.
        """
        self._keeps_table = keeps_table
        heuristic = heuristic or Constant()
        compiled = compiled and game.compiled and heuristic.compilable
        self.game = game
        self.pruning = pruning
        self.quiescence = quiescence
        self.budget = Budget(heuristic.nodes_between_checks())
        self._compiled = compiled
        rules = rules_for_search(game, self.budget, compiled)
        blank = scratch(rules)
        self._search = SearchContext(
            rules=rules,
            heuristic=heuristic,
            pruning=pruning,
            quiescence=array("q", [quiescence]),
            table=_make_table(game, rules, table and pruning, deepest, most_nodes, compiled),
            budget=self.budget,
            repetitions=Repetitions(game, rules, compiled),
            ordering=ordering_for(rules),
            searcher=array("q", [0]),
            move_stack=new_move_stack(rules),
            root_moves=array("q", blank) if compiled else [],
            root_scores=array("q", blank) if compiled else [],
        )
        label = f"the search for {game}"
        if heuristic.largest() > 1:
            label += " with a heuristic"
        start = rules.as_root(game.usual_start)
        self._score_root = bind(
            score_root,
            negamax,
            self._search,
            start,
            compiled=compiled,
            label=label,
            is_timed=is_timed,
        )

    @property
    def awaits_the_compiler(self) -> bool:
        """Whether the search can be compiled, but there was no machine code when it was set up."""
        return getattr(self._score_root, "starts_interpreted", False)

    def begin(self, position: Position, searcher: int | None = None) -> None:
        """Set the position to search, and start counting nodes from zero.

        Earlier searches are forgotten, so that no answer depends on them, unless `keeps_table` was
        asked for. The heuristic takes the view of the player `searcher`, by default the player to
        move.
        """
        self.position, search = position, self._search
        search.searcher[0] = position.player if searcher is None else searcher
        if not self._keeps_table:
            self.forget()
        if self.game.can_repeat:
            search.repetitions.begin(position)
        self.budget.reset()

    def forget(self) -> None:
        """Empty the transposition table, and forget which moves were good."""
        self._search.table.clear()
        self._search.ordering.clear()

    def first_best(
        self, moves: Sequence[str], depth: int, alpha: int = -INFINITY, beta: int = INFINITY
    ) -> tuple[str, int]:
        """Search `moves` to `depth`, and return the best with its score. The earliest wins a tie.

        The score is exact only if it is strictly between `alpha` and `beta`. Otherwise it is a
        bound.
        """
        index = self._run(moves, depth, alpha, beta, FIRST_BEST)
        return moves[index], self._search.root_scores[index]

    def every_best(self, moves: Sequence[str], depth: int) -> Best:
        """Search `moves` to `depth`, and return all that tie for the best score, with that score.

        They come in the order in which the game lists its legal moves.
        """
        scores = self._search.root_scores
        best = scores[self._run(moves, depth, -INFINITY, INFINITY, EVERY_BEST)]
        tied = {move for move, score in zip(moves, scores, strict=False) if score == best}
        return Best([move for move in coded_moves(self.position) if move in tied], best)

    def best_at_depth_one(self, moves: Sequence[str]) -> Best:
        """Return the best of `moves`, looking one ply ahead and not searching on through captures.

        That takes only one node for each move.
        """
        self._search.quiescence[0] = False
        try:
            return self.every_best(moves, 1)
        finally:
            self._search.quiescence[0] = self.quiescence

    def every_score(self, depth: int) -> dict[str, int]:
        """Return the exact score of each legal move, looking `depth` plies ahead."""
        moves = self.position.legal_moves()
        self._run(moves, depth, -INFINITY, INFINITY, EVERY_MOVE)
        return dict(zip(moves, self._search.root_scores, strict=False))

    def at_horizon(self) -> int:
        """Score the position with no plies left to look ahead. This always runs in Python."""
        state = self._search.rules.as_root(state_of(self.position))
        if self.quiescence:
            return quiesce(self._search, state, 0, -INFINITY, INFINITY)
        return heuristic_score(self._search, state)

    def likeliest_first(self) -> list[str]:
        """Return the legal moves, the most promising first, so that alpha-beta prunes more."""
        codes = scratch(self.game.rules)
        count = self.game.rules.write_candidates(state_of(self.position), UNLIMITED, codes)
        ranks = {code: rank for rank, code in enumerate(codes[:count])}
        legal = coded_moves(self.position)
        return sorted(legal, key=lambda move: ranks.get(legal[move], count))

    def _run(self, moves: Sequence[str], depth: int, alpha: int, beta: int, wanted: int) -> int:
        legal, count, codes = coded_moves(self.position), len(moves), self._search.root_moves
        if not self._compiled:
            codes[:] = self._search.root_scores[:] = [0] * count
        for index, move in enumerate(moves):
            codes[index] = legal[move]
        root = self._search.rules.as_root(state_of(self.position))
        return self._score_root(root, count, depth, alpha, beta, wanted)


def _make_table(
    game: Game, rules: Rules, enabled: bool, deepest: int, most_nodes: int | None, compiled: bool
) -> TranspositionTable:
    if not compiled:
        return DictTable(rules, enabled)
    # A table no larger than the search can fill stays in the processor's cache.
    plies = min(deepest, game.rules.longest(game.usual_start)) if enabled else 0
    plies *= 2 if game.rules.is_wide(game.usual_start) else 1
    bits = min(4 + plies, (most_nodes or game.max_nodes).bit_length(), LARGEST_TABLE_BITS)
    return PackedTable(rules, enabled, bits, len(rules.key(rules.as_root(game.usual_start))))


def deepen(
    searcher: Searcher, max_depth: int | None, nodes: int | None, deadline: float | None
) -> tuple[Best, int]:
    """Iterative deepening: search one ply deeper each time, until a limit is reached.

    Return the best moves of the deepest search that finished, and its depth. Depth 1 always
    finishes. Nothing here is random, so with a limit on nodes rather than on time, the depth
    reached depends on the position alone.
    """
    order = searcher.likeliest_first()
    best = searcher.best_at_depth_one(order)
    depth = 0 if searcher.quiescence else 1  # With quiescence, depth 1 is still to be searched.
    searcher.budget.limit(nodes, deadline)
    last = min(max_depth or MAX_DEPTH, searcher.game.rules.longest(state_of(searcher.position)))
    if deadline is not None and len(order) == 1:
        last = 1  # Time spent on a forced move is wasted.
    # Once the end is in sight, looking further changes nothing. (Quiescence can see past `depth`,
    # and then there may still be a faster win.)
    while depth < last and (plies_of(best.score) or UNLIMITED) > depth:
        order.sort(key=lambda move: move not in best.moves)
        try:
            best = searcher.every_best(order, depth + 1)
        except ExhaustedError:
            break
        depth += 1
    return best, max(depth, 1)
