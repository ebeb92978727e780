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
class RandomSpec(AgentSpec):
    """Plays any legal move, each as likely as the next."""

    name = "random"
    lists_its_choices = True

    def score_scale(self, game: Game) -> Scale:
        return Scale.NONE

    def make_agent(self, game: Game, limits: Limits) -> Agent:
        return RandomAgent()


@lru_cache(1024)
def _decision(move: str) -> Decision:
    """Return `move` wrapped in a `Decision`, from a cache: that is three times as quick."""
    return Decision(move, nodes=0)


class RandomAgent(Agent):
    """The running `random` agent."""

    keeps_time = True

    def choose(self, position: Position, turn: Turn) -> Decision:
        moves = [*coded_moves(position)]
        return _decision(moves[turn.random.below(len(moves))])

    def choices(self, position: Position) -> list[str]:
        return position.legal_moves()
