"""The `greedy` agent."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from arena.agents import heuristics
from arena.agents.minimax import Minimax
from arena.core.adjudication import Scale
from arena.core.agent import Agent, AgentSpec
from arena.core.decision import Scorer
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.options import option
from arena.core.rules import Preparation
from arena.core.source import FILES_HELP, File, Options, Source


@dataclass(frozen=True, kw_only=True)
class Greedy(AgentSpec):
    """Takes a win on the spot, or else the move whose position scores best."""

    name = "greedy"
    states_choices = True
    fixed_depth = 1

    heuristic: str | Source | None = option(None, heuristics.HELP)
    board: Literal["array"] | None = option(None, heuristics.BOARD_HELP)
    weights: Options | None = option(None, heuristics.WEIGHTS_HELP)
    files: tuple[File, ...] | None = option(None, FILES_HELP)

    @property
    def is_outside(self) -> bool:
        return isinstance(self.heuristic, Source)

    def for_game(self, game: Game) -> Self:
        name = heuristics.resolve_heuristic(self, game)
        return replace(self, heuristic=name, weights=heuristics.resolve_weights(self, game))

    def at_depth(self, depth: int) -> AgentSpec | None:
        return replace(self._as_minimax(), files=self.files).at_depth(depth)

    def score_scale(self, game: Game) -> Scale:
        return self._as_minimax().score_scale(game)

    def build(self, game: Game, limits: Limits) -> Agent:
        return self._as_minimax().build(game, limits)

    def build_borrowing(self, game: Game, limits: Limits, lent: Preparation) -> Agent:
        return self._as_minimax().build_borrowing(game, limits, lent)

    def scorer(self, game: Game, limits: Limits) -> Scorer:
        return self._as_minimax().scorer(game, limits)

    def _as_minimax(self) -> Minimax:
        """Being greedy is exactly a search of one ply."""
        return Minimax(depth=1, heuristic=self.heuristic, board=self.board, weights=self.weights)
