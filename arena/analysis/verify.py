"""Asking whether an agent can ever lose: by proof where it states its choices, else by probing."""

from arena.analysis.graph import GameGraph
from arena.analysis.probe import probe
from arena.analysis.proof import prove
from arena.analysis.verdict import Verification
from arena.core.agent import Agent, ForfeitError
from arena.core.game import Game
from arena.core.limits import Limits


def verify_agent(
    game: Game, agent: Agent, states_choices: bool, limits: Limits, most: int
) -> Verification:
    if states_choices:
        try:
            return prove(GameGraph(game, most), agent)
        except ForfeitError as forfeit:  # A user's heuristic failed. Find a game in which it does.
            agent.forfeited(forfeit)
    return probe(game, agent, limits, most)
