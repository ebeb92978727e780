"""The formats with one round that is known in advance: round-robin, gauntlet and SPRT."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product, starmap

from arena.core.record import GameBlock
from arena.stats.sprt import SequentialTest
from arena.store.plan import Plan
from arena.tournament.formats.base import Format, PairingRequest, Round
from arena.tournament.schedule import Schedule


class RoundRobin(Format):
    """Every agent meets every other agent."""

    def pair_rounds(self) -> Iterator[Round]:
        yield starmap(
            PairingRequest, combinations((each.name for each in self.plan.participants), 2)
        )


class Gauntlet(Format):
    """Each challenger meets each agent that is not a challenger."""

    def pair_rounds(self) -> Iterator[Round]:
        challengers = [each.name for each in self.plan.participants if each.challenger]
        others = [each.name for each in self.plan.participants if not each.challenger]
        yield starmap(PairingRequest, product(challengers, others))


class SprtMatch(RoundRobin):
    """A match between two agents that stops as soon as its SPRT ends.

    Any games that the workers had played past that point stay in the store, outside the plan.
    """

    watches_results = True

    def __init__(self, schedule: Schedule) -> None:
        super().__init__(schedule)
        if 1 < len(self.plan.openings) < self.plan.pairs:  # It uses each opening once.
            self.plan = replace(self.plan, pairs=len(self.plan.openings), short_of_openings=True)
        (self._test,) = sequential_tests(self.plan)

    def observe(self, block: GameBlock) -> GameBlock:
        self._test.add(block)
        if not (progress := self._test.progress).ending:
            return block
        self.is_over, openings = True, self.plan.openings[: progress.pairs]
        self.plan = replace(self.plan, pairs=progress.pairs, openings=openings, sprt_ended=progress)
        return replace(block, rows=block.rows[: 2 * progress.pairs - block.start])

    def observe_void(self) -> None:
        self.is_over = True  # Pairs count only in order, so none after this one could.

    def games_ahead(self) -> int:
        return self._test.progress.pairs // 4


def sequential_tests(plan: Plan) -> list[SequentialTest]:
    """Return a list with a new test for the plan's SPRT, or an empty one if none is under way."""
    if plan.sprt is None or plan.sprt_ended:
        return []
    return [SequentialTest(plan.sprt, plan.pairs, "openings" if plan.short_of_openings else "cap")]
