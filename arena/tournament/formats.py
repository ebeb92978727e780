"""The formats, by name."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product, starmap

from arena.core.record import GameBlock
from arena.stats.sequential import SequentialTest
from arena.store.plan import Plan
from arena.tournament.by_results import Knockout, Swiss
from arena.tournament.format import Format, Meeting, Round
from arena.tournament.schedule import Schedule
from arena.tournament.tuning import Tuning


class RoundRobin(Format):
    def meetings(self) -> Iterator[Round]:
        yield starmap(Meeting, combinations((each.name for each in self.plan.participants), 2))


class Gauntlet(Format):
    def meetings(self) -> Iterator[Round]:
        challengers = [each.name for each in self.plan.participants if each.challenger]
        others = [each.name for each in self.plan.participants if not each.challenger]
        yield starmap(Meeting, product(challengers, others))


class Sequential(RoundRobin):
    """An SPRT. Games that workers had played past its end stay in the store, outside the plan."""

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
    """The plan's SPRT, if it has one that has not ended."""
    if plan.sprt is None or plan.sprt_ended:
        return []
    return [SequentialTest(plan.sprt, plan.pairs, "openings" if plan.short_of_openings else "cap")]


FORMATS: dict[str, type[Format]] = {
    "round-robin": RoundRobin,
    "gauntlet": Gauntlet,
    "swiss": Swiss,
    "knockout": Knockout,
    "sprt": Sequential,
    "tune": Tuning,
}


def format_of(schedule: Schedule) -> Format:
    return FORMATS[schedule.config.format](schedule)
