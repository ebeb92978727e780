"""The `minimax` agent: full, to a fixed depth, or deepening until its budget is spent."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from arena.agents import heuristics
from arena.core.agent import Agent, AgentSpec, Context
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.options import OptionError, option
from arena.core.position import Position
from arena.core.rules import UNLIMITED
from arena.search import exact
from arena.search.deepening import MAX_DEPTH, deepen
from arena.search.searcher import Searcher


@dataclass(frozen=True, kw_only=True)
class Minimax(AgentSpec):
    """Searches to the end of the game; or, given a limit, as far as that allows."""

    name = "minimax"

    depth: int | None = option(None, "plies to look ahead, its own included", ge=1, le=MAX_DEPTH)
    nodes: int | None = option(None, "positions to visit for each move", ge=1)
    heuristic: str | None = option(None, heuristics.HELP)
    pruning: bool = option(True, "use alpha-beta; false turns the table off too")
    table: bool = option(True, "remember positions within one search")
    tie_break: Literal["random", "first"] = option("random", "which of equally good moves to play")

    @property
    def is_full(self) -> bool:
        return self.depth is None and self.nodes is None

    def for_game(self, game: Game[Any]) -> Self:
        if not self.is_full:
            return replace(self, heuristic=heuristics.resolve_heuristic(self.heuristic, game))
        if self.heuristic is not None:
            raise OptionError(
                "heuristic",
                "a full search never guesses, so it has no use for a heuristic. "
                'Add "depth" or "nodes", or remove "heuristic".',
            )
        return self

    def build(self, game: Game[Any], limits: Limits) -> Agent:
        searcher = Searcher(
            game,
            game.heuristic(self.heuristic or "zero"),
            pruning=self.pruning,
            table=self.table,
            deepest=min(
                self.depth or UNLIMITED, self.nodes.bit_length() if self.nodes else UNLIMITED
            ),
        )
        if self.is_full:
            return FullMinimax(self, searcher, limits.max_nodes or game.max_nodes)
        return LimitedMinimax(self, searcher)


class SearchingAgent(Agent):
    def __init__(self, spec: Minimax, searcher: Searcher) -> None:
        self.spec = spec
        self.searcher = searcher

    def order(self, position: Position, context: Context) -> list[str]:
        """The moves, arranged so that the first of the best is the one to play.

        The first best move of a shuffled list is a uniform choice among the best, and is much
        cheaper to find than all of them.
        """
        moves = position.legal_moves()
        if self.spec.tie_break == "random":
            context.rng.shuffle(moves)
        return moves

    def tied(self, best_moves: list[str]) -> list[str]:
        return best_moves if self.spec.tie_break == "random" else best_moves[:1]


class FullMinimax(SearchingAgent):
    REMEDY = (
        'Give the agent a "depth", start later in the game with "openings", '
        'or raise "max_nodes" under "limits" (the flag is --max-nodes).'
    )

    def __init__(self, spec: Minimax, searcher: Searcher, max_nodes: int) -> None:
        super().__init__(spec, searcher)
        self.max_nodes = max_nodes

    def choose(self, position: Position, context: Context) -> str:
        with exact.within_reach(self.searcher, position, self.max_nodes, self.REMEDY):
            move = next(exact.best_moves(self.searcher, self.order(position, context)))
        self.nodes = self.searcher.budget.spent
        return move

    def choices(self, position: Position) -> list[str]:
        with exact.within_reach(self.searcher, position, self.max_nodes, self.REMEDY):
            return self.tied(list(exact.best_moves(self.searcher, position.legal_moves())))


class LimitedMinimax(SearchingAgent):
    def choose(self, position: Position, context: Context) -> str:
        if self.spec.depth and not self.spec.nodes:
            self.searcher.begin(position)
            move, _ = self.searcher.first_best(self.order(position, context), self.spec.depth)
        else:
            move = context.rng.choice(self.choices(position))
        self.nodes = self.searcher.budget.spent
        return move

    def choices(self, position: Position) -> list[str]:
        self.searcher.begin(position)
        if self.spec.depth and not self.spec.nodes:
            best = self.searcher.every_best(position.legal_moves(), self.spec.depth)
        else:
            best, _ = deepen(self.searcher, self.spec.depth, self.spec.nodes, None)
        return self.tied(best.moves)
