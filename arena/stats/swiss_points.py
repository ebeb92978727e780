"""Match points and the Buchholz tie-break of a Swiss tournament.

The rounds are paired by these points, and the standings show them.
"""

from collections.abc import Collection, Iterable
from fractions import Fraction

from arena.stats.tally import Tally


class SwissPoints:
    """Each agent's points so far. They are exact fractions, so that equal scores compare equal."""

    def __init__(self, agents: Iterable[str], unloadable: Collection[str]) -> None:
        """Start every agent on 0 points. Those that failed to load stay on 0, even after a bye."""
        self.points = dict.fromkeys(agents, Fraction(0))
        self._unloadable = unloadable
        self._opponents: dict[str, list[str]] = {agent: [] for agent in self.points}

    def add_match(self, agent: str, opponent: str, tally: Tally) -> None:
        """Share one point between two agents, in proportion to what they scored in their match.

        `tally` is from the side of `agent`, and has at least one game.
        """
        share = Fraction(tally.points) / tally.games
        self._award(agent, share, opponent)
        self._award(opponent, 1 - share, agent)

    def add_bye(self, agent: str) -> None:
        """Give a whole point to an agent that has no opponent in a round."""
        # As in FIDE's tie-breaks of 2024, the dummy opponent ends on the agent's own points.
        self._award(agent, Fraction(1), opponent=agent)

    def buchholz(self, agent: str) -> Fraction:
        """Return the sum of the points of the agent's opponents."""
        return sum((self.points[each] for each in self._opponents[agent]), Fraction(0))

    def _award(self, agent: str, points: Fraction, opponent: str) -> None:
        self._opponents[agent].append(opponent)
        if agent not in self._unloadable:
            self.points[agent] += points
