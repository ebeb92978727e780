"""The `random` agent."""

from dataclasses import dataclass
from functools import lru_cache

from arena.core.adjudication import Scale
from arena.core.agent import Agent, AgentSpec, Turn
from arena.core.decision import Decision
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position, coded_moves


@dataclass(frozen=True, kw_only=True)
class Uniform(AgentSpec):
    """Plays any legal move, each as likely as the next."""

    name = "random"

    states_choices = True

    def score_scale(self, game: Game) -> Scale:
        return Scale.NONE

    def build(self, game: Game, limits: Limits) -> Agent:
        return UniformAgent()


_decision = lru_cache(1024)(Decision)
"""Looking one up is three times as quick as making it."""


class UniformAgent(Agent):
    keeps_time = True

    def choose(self, position: Position, turn: Turn) -> Decision:
        moves = [*coded_moves(position)]
        return _decision(moves[turn.random.below(len(moves))], 0)

    def choices(self, position: Position) -> list[str]:
        return position.legal_moves()
