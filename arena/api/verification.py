"""`arena.verify`: asking whether an agent can ever lose."""

from collections.abc import Callable, Iterator
from functools import partial

from arena.agents.python import FunctionAgent
from arena.analysis.verify import MAX_POSITIONS, Verification, verify_agent
from arena.api import arguments
from arena.api.arguments import PathLike, SpecLike
from arena.config.validated import NamedSpec
from arena.core.agent import Context
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.messages import notify
from arena.core.position import Position
from arena.plugins.calling import name_of
from arena.plugins.fresh_games.restoring import restoring_if_possible
from arena.plugins.fresh_games.seeding import keeping_global_generators
from arena.plugins.validate_game import validate_game
from arena.processes.pool import map_on_every_core
from arena.tournament.examiner import Examiner
from arena.views.analysis.verify import render_log


def verify(
    game: SpecLike,
    agent: SpecLike | PathLike | Callable[[Position, Context], str],
    *,
    max_positions: int | None = None,
    max_nodes: int | None = None,
) -> Verification:
    """Find out whether an agent can lose against any opponent, as the first player or the second.

    `agent` is a description such as "minimax:depth=2", a file, or a function that chooses a move,
    which is run in this process. Raises `UnfinishedError` for a game with more positions than
    `max_positions`, by default a million.
    """
    played, limits = arguments.game_argument(game), arguments.limits_argument(max_nodes)
    most = arguments.count_argument("max_positions", max_positions, MAX_POSITIONS)
    if not callable(agent):
        named = arguments.agent_argument(agent, played, limits)
        found = _verify_one(played, named, limits, most)
        return found._about(played, named.name, named.spec.convention_in_words)
    validate_game(played)
    with keeping_global_generators():
        playing = restoring_if_possible(FunctionAgent(agent), [agent])
        found = verify_agent(played, playing, False, limits, most)
    return found._about(played, name_of(agent))


def verify_each(
    game: Game, agents: list[NamedSpec], limits: Limits, most: int
) -> Iterator[Verification]:
    """Verify each of the agents, on every core, and yield the results in their order."""
    validate_game(game, limits)
    return map_on_every_core(partial(_verify_one, game, limits=limits, most=most), agents)


def _verify_one(game: Game, named: NamedSpec, limits: Limits, most: int) -> Verification:
    """Return whether one agent can lose, and show the user anything that the agent printed.

    `most` is the greatest number of positions that the game may have.
    """
    validate_game(game, limits)
    with Examiner(game, limits).launch(named, None, or_forfeit=named.from_wildcard) as agent:
        try:
            return verify_agent(game, agent, named.spec.lists_its_choices, limits, most)
        finally:
            log = agent.take_log()
            if not named.from_wildcard and (log.output or log.failures):
                notify(render_log(log))
