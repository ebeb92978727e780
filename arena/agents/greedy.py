"""The `greedy` agent, which is exactly a minimax search of one ply."""

from dataclasses import dataclass
from typing import Literal

from arena.agents.heuristics import BOARD_HELP, HEURISTIC_HELP, WEIGHTS_HELP, HeuristicSpec
from arena.agents.minimax import MinimaxSpec
from arena.core.adjudication import Scale
from arena.core.agent import Agent, AgentSpec
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.options import option
from arena.core.own_files import ENV_HELP, SANDBOX_HELP
from arena.core.rules import Heuristic
from arena.core.source import FILES_HELP, File, Options, Source


@dataclass(frozen=True, kw_only=True)
class GreedySpec(HeuristicSpec):
    """Takes a win on the spot, or else the move whose position scores best."""

    name = "greedy"
    lists_its_choices = True
    fixed_depth = 1

    heuristic: str | Source | None = option(None, HEURISTIC_HELP)
    board: Literal["array"] | None = option(None, BOARD_HELP)
    weights: Options | None = option(None, WEIGHTS_HELP)
    files: tuple[File, ...] | None = option(None, FILES_HELP)
    sandbox: bool | None = option(None, SANDBOX_HELP)
    env: tuple[str, ...] | None = option(None, ENV_HELP)

    def at_depth(self, depth: int) -> AgentSpec | None:
        return self._as_minimax().at_depth(depth)

    def score_scale(self, game: Game) -> Scale:
        return self._as_minimax().score_scale(game)

    def search_with(self, heuristic: Heuristic, game: Game, limits: Limits) -> Agent:
        return self._as_minimax().search_with(heuristic, game, limits)

    def _as_minimax(self) -> MinimaxSpec:
        return MinimaxSpec(
            depth=1,
            heuristic=self.heuristic,
            board=self.board,
            weights=self.weights,
            files=self.files,
            sandbox=self.sandbox,
            env=self.env,
            own_files=self.own_files,
        )
