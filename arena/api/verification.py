"""`arena.verify`: asking whether an agent can ever lose."""

from collections.abc import Callable, Iterator
from functools import partial

from arena.agents.python import FunctionAgent
from arena.analysis.verify import MAX_POSITIONS, Verification, verify_agent
from arena.api import arguments
from arena.api.arguments import PathLike, SpecLike
from arena.config.agents import Entrant
from arena.core.agent import Context
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.notices import notify
from arena.core.position import Position
from arena.plugins.fresh import restoring_if_possible
from arena.plugins.functions import name_of
from arena.plugins.seeding import keeping_global_generators
from arena.plugins.vetting import check_game
from arena.processes.mapping import map_on_every_core
from arena.views.analysis.verification import render_log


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
    played, limits = arguments.game_argument(game), arguments.limits_argument(max_nodes)
    most = arguments.count_argument("max_positions", max_positions, MAX_POSITIONS)
    if not callable(agent):
        entrant = arguments.agent_argument(agent, played)
        return verify_entrant(played, entrant, limits, most)._about(played, entrant.name)
    check_game(played)
    with keeping_global_generators():
        playing = restoring_if_possible(FunctionAgent(agent), [agent])
        found = verify_agent(played, playing, False, limits, most)
    return found._about(played, name_of(agent))


def verify_entrants(
    game: Game, entrants: list[Entrant], limits: Limits, most: int
) -> Iterator[Verification]:
    """Verify each of the agents, on every core, and yield the results in their order."""
    check_game(game, limits)
    return map_on_every_core(partial(verify_entrant, game, limits=limits, most=most), entrants)


def verify_entrant(game: Game, entrant: Entrant, limits: Limits, most: int) -> Verification:
    """Verify one agent in a game of at `most` so many positions, and show what it printed."""
    check_game(game, limits)
    with entrant.started(game, limits, or_forfeit=entrant.from_wildcard) as agent:
        try:
            return verify_agent(game, agent, entrant.spec.states_choices, limits, most)
        finally:
            log = agent.take_log()
            if not entrant.from_wildcard and (log.output or log.failures):
                notify(render_log(log))
