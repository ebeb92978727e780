"""Asking whether an agent can ever lose."""

import contextlib
from collections.abc import Callable
from typing import Any

from arena.agents.function import FunctionAgent
from arena.analysis.graph import GameGraph
from arena.analysis.probe import probe
from arena.analysis.proof import prove
from arena.analysis.verdict import Verification
from arena.api.arguments import (
    PathLike,
    SpecLike,
    agent_argument,
    count_argument,
    game_argument,
    limits_argument,
)
from arena.core.agent import AgentSpec, Context
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position

MAX_POSITIONS = 1_000_000


def verify(
    game: SpecLike,
    agent: SpecLike | PathLike | Callable[[Position, Context], str],
    *,
    max_positions: int | None = None,
    max_nodes: int | None = None,
) -> Verification:
    """Find out whether an agent can lose, in either seat, against any opponent.

    `agent` is a spec, or a `choose` function, which is run in this process. Raises
    `UnfinishedError` for a game of more than `max_positions`, by default a million.
    """
    rules, limits = game_argument(game), limits_argument(max_nodes)
    most = count_argument("max_positions", max_positions, MAX_POSITIONS)
    if callable(agent):
        return probe(rules, FunctionAgent(agent), limits, most)
    return verify_spec(rules, agent_argument(agent, rules).spec, limits, most)


def verify_spec(game: Game[Any], spec: AgentSpec, limits: Limits, most: int) -> Verification:
    graph = GameGraph(game, most) if spec.states_choices else None
    with contextlib.closing(spec.build(game, limits)) as agent:
        return prove(graph, agent) if graph else probe(game, agent, limits, most)
