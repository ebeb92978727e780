"""The horizon curve: whether the same agent, looking further, would have avoided a blunder."""

from collections.abc import Mapping
from functools import partial

from arena.agents.agent_cache import AgentCache
from arena.analysis.judge import Judgement
from arena.analysis.solved_cache import SolvedCache
from arena.core.agent import AgentSpec, ForfeitError
from arena.core.digest import digest
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position

EXTRA_PLIES = range(1, 7)
"""How many plies deeper than usual an agent is made to search, to see if it avoids a blunder.

Each number gives one point of the curve.
"""


class HorizonCurve:
    """Asks agents again in the positions where they blundered, each time searching a ply deeper."""

    def __init__(
        self, game: Game, specs: Mapping[str, AgentSpec], limits: Limits, cache: SolvedCache
    ) -> None:
        self._cache = cache
        self._nodes = limits.max_nodes or game.max_nodes // 20
        self._depths: dict[str, int] = {}
        """The usual search depth of each agent that can be made to search deeper."""
        self._families: dict[str, int] = {}
        """For each agent, a hash of all its options but depth.

        Agents with the same hash choose alike at any given depth, so they share cached answers.
        """
        deepest: dict[str, AgentSpec] = {}
        for name, spec in specs.items():
            depth = spec.fixed_depth or 0
            if deeper := spec.at_depth(depth + EXTRA_PLIES[-1]):
                deepest[name], self._depths[name] = deeper.without_clock(), depth
                self._families[name] = digest((deeper.at_depth(1) or deeper).definition())
        self._agents = AgentCache(game, limits, deepest)
        self.failures: dict[str, str] = {}
        """For each agent whose heuristic failed, what went wrong. It is not asked again."""

    def was_cut_short(self, name: str, depth_reached: int | None) -> bool:
        """Return whether the clock stopped an agent's search short of its usual depth."""
        return bool(depth_reached and depth_reached < self._depths.get(name, 0))

    def avoids(self, name: str, blunder: Judgement) -> dict[int, bool]:
        """Return, for each number of extra plies, whether the agent would surely avoid `blunder`.

        A number is left out if the answer is not known. `blunder` must already list its better
        moves.
        """
        found: dict[int, bool] = {}
        if name not in self._depths:
            return found
        for extra in EXTRA_PLIES:
            choices = self._choices(name, blunder.position, self._depths[name] + extra)
            if choices is None:
                break
            not_better = {move for move in choices if move not in blunder.better}
            if not not_better:
                found[extra] = True
            elif not not_better.issubset(blunder.unsettled):
                found[extra] = False
        return found

    def close(self) -> None:
        """Stop the agents that have been started."""
        self._agents.close()

    def _choices(self, name: str, position: Position, depth: int) -> list[str] | None:
        """Return the moves that an agent might play at `depth`, or None if it cannot say."""
        question = "choices", self._families[name], depth
        work_out = partial(self._ask, name, position, depth)
        try:
            return self._cache.answer(position, question, self._nodes, work_out)
        except ForfeitError as forfeit:
            self.failures.setdefault(name, forfeit.detail)
            self._agents.discard(name)
            return None

    def _ask(self, name: str, position: Position, depth: int) -> tuple[list[str] | None, bool]:
        if name in self.failures:
            raise ForfeitError.caused_by(RuntimeError(self.failures[name]))
        agent = self._agents.get(name)
        agent.begin_game(0)
        choices = agent.choices_at(position, depth, self._nodes)
        return choices, choices is not None
