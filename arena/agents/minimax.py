"""The `minimax` agent: full, to a fixed depth, or deepening until its budget is spent."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter
from typing import Any, Literal, Self

from arena.agents import heuristics
from arena.agents.appraising import Appraiser
from arena.core.agent import Agent, AgentSpec, Context
from arena.core.appraisal import Appraisal
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.options import OptionError, option
from arena.core.position import Position
from arena.core.rules import UNLIMITED, Heuristic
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

    @property
    def states_choices(self) -> bool:
        return True

    @property
    def fixed_depth(self) -> int | None:
        return self.depth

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
        kind = FullMinimax if self.is_full else LimitedMinimax
        return kind(self, game, game.heuristic(self.heuristic or "zero"), limits)


class SearchingAgent(Agent):
    def __init__(
        self, spec: Minimax, game: Game[Any], heuristic: Heuristic[Any], limits: Limits
    ) -> None:
        self.spec = spec
        self.heuristic = heuristic
        self.max_nodes = limits.max_nodes or game.max_nodes
        deepest = min(spec.depth or UNLIMITED, spec.nodes.bit_length() if spec.nodes else UNLIMITED)
        self.searcher = Searcher(
            game, heuristic, pruning=spec.pruning, table=spec.table, deepest=deepest
        )

    @abstractmethod
    def search(self, position: Position) -> tuple[list[str], int]:
        """All the best moves, and the depth at which they were found."""

    def choices(self, position: Position) -> list[str]:
        return self.tied(self.search(position)[0])

    def appraise(self, position: Position, context: Context) -> Appraisal:
        began = perf_counter()
        best, depth = self.search(position)
        seconds = perf_counter() - began
        return Appraisal(
            position.player,
            self.tied(best),
            self.appraiser.moves(position, depth),
            self.searcher.budget.spent,
            seconds,
            None if depth == UNLIMITED else depth,
            self.appraiser.line(position, depth),
        )

    @cached_property
    def appraiser(self) -> Appraiser:
        return Appraiser(self.searcher.game, self.heuristic, self.max_nodes)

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
        'Give the agent a "depth", start later in the game (in a tournament, with "openings"), '
        'or raise "max_nodes" under "limits" (the flag is --max-nodes).'
    )

    def choose(self, position: Position, context: Context) -> str:
        with exact.within_reach(self.searcher, position, self.max_nodes, self.REMEDY):
            move = next(exact.best_moves(self.searcher, self.order(position, context)))
        self.nodes = self.searcher.budget.spent
        return move

    def search(self, position: Position) -> tuple[list[str], int]:
        with exact.within_reach(self.searcher, position, self.max_nodes, self.REMEDY):
            return list(exact.best_moves(self.searcher, position.legal_moves())), UNLIMITED


class LimitedMinimax(SearchingAgent):
    def choose(self, position: Position, context: Context) -> str:
        if self.spec.depth and not self.spec.nodes:
            self.searcher.begin(position)
            move, _ = self.searcher.first_best(self.order(position, context), self.spec.depth)
        else:
            move = context.rng.choice(self.choices(position))
        self.nodes = self.searcher.budget.spent
        return move

    def search(self, position: Position) -> tuple[list[str], int]:
        self.searcher.begin(position)
        if (depth := self.spec.depth) and not self.spec.nodes:
            best = self.searcher.every_best(self.searcher.likeliest_first(), depth)
        else:
            best, depth = deepen(self.searcher, self.spec.depth, self.spec.nodes, None)
        return best.moves, depth
