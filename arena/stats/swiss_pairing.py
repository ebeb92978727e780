"""Choosing who meets whom in a Swiss tournament: similar scores meet, and no two meet twice.

Players are numbered. If there is an odd number of them, one more number stands for the bye, so
nobody gets the bye twice.
"""

from collections.abc import Callable, Sequence
from itertools import combinations
from random import Random

import rustworkx

Pair = tuple[int, int]
"""Two players who meet, with the lower number first."""

LOT_BITS = 40
"""How many random bits are added to the cost of pairing two players, to break ties."""
ATTEMPTS = 30
MOST_TO_LOOK_AHEAD = 50
"""The most players for whom `SwissPairer` searches for a new way to pair all later rounds.

The search is slow.
"""


class SwissPairer:
    """Pairs one round after another, and always leaves a way to pair the remaining rounds.

    In a tournament so long that more than half of all pairs of players meet, the best pairs for one
    round may leave no way to pair a later one. So a reserve is kept: a set of rounds that would
    finish the tournament. The best pairs are used only if a new reserve can be found to follow
    them. Otherwise the best round of the old reserve is played.
    """

    def __init__(self, players: int, rounds: int, seed: int) -> None:
        self._size, self._left = players + players % 2, rounds
        self._unplayed = set(combinations(range(self._size), 2))
        self._seed = seed
        # While each has half the field left to meet, some pairing exists (Dirac's theorem).
        self._reserve = _circle(self._size) if rounds > self._size // 2 else []

    def next_round(self, points: Sequence[float]) -> list[Pair]:
        """Return who meets whom in the next round, given each player's points so far.

        Players are numbered from 0. One that is paired with the number `len(points)` has the bye.
        """
        self._seed, self._left = self._seed + 1, self._left - 1
        lots, cost = Random(self._seed), self._cost_function(points)
        chosen = self._cheapest(self._unplayed, cost, lots)
        if self._reserve and self._left:
            if reserve := self._find_reserve(self._unplayed - {*chosen}, lots):
                self._reserve = reserve
            else:
                chosen = min(self._reserve, key=lambda pairs: sum(map(cost, pairs)))
                self._reserve.remove(chosen)
        self._unplayed -= {*chosen}
        return chosen

    def _cost_function(self, points: Sequence[float]) -> Callable[[Pair], int]:
        """Return a function that says how bad a pair is: the square of its gap in points.

        Giving the bye to anyone but the lowest score costs more than all the gaps together.
        """
        least = min(points)
        steps = [round(1024 * (each - least)) for each in points]
        of_a_bye = len(steps) * max(steps) ** 2 + 1

        def cost(pair: Pair) -> int:
            one, other = pair
            return (
                steps[one] * of_a_bye if other == len(steps) else (steps[one] - steps[other]) ** 2
            )

        return cost

    def _cheapest(
        self, allowed: set[Pair], cost: Callable[[Pair], int], lots: Random
    ) -> list[Pair]:
        """Choose as many of the `allowed` pairs as can play in one round, at the least cost."""
        # The scale is so large that all the lots together never outweigh a difference in cost.
        scale = self._size * 2**LOT_BITS
        costs = {pair: cost(pair) * scale + lots.getrandbits(LOT_BITS) for pair in sorted(allowed)}
        ceiling, graph = max(costs.values(), default=0) + 1, rustworkx.PyGraph[None, int]()
        graph.add_nodes_from([None] * self._size)
        graph.add_edges_from([(*pair, ceiling - each) for pair, each in costs.items()])
        found = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
        return sorted(_pair(*each) for each in found)

    def _find_reserve(self, unplayed: set[Pair], lots: Random) -> list[list[Pair]] | None:
        """Return a way to pair all the remaining rounds from the `unplayed` pairs of players.

        The search is random, and returns None if it finds no way.
        """
        for _ in range(ATTEMPTS if self._size <= MOST_TO_LOOK_AHEAD else 0):
            left, rounds = set(unplayed), list[list[Pair]]()
            while 2 * len(pairs := self._cheapest(left, lambda _: 0, lots)) == self._size:
                left -= {*pairs}
                rounds.append(pairs)
                if len(rounds) == self._left:
                    return rounds
        return None


def _circle(size: int) -> list[list[Pair]]:
    """Return the rounds of a round-robin: the last player stands still, and the rest rotate."""
    last = size - 1
    return [
        [(turn, last), *(_pair((turn + k) % last, (turn - k) % last) for k in range(1, size // 2))]
        for turn in range(last)
    ]


def _pair(one: int, other: int) -> Pair:
    return min(one, other), max(one, other)
