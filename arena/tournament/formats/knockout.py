"""The knockout format, in which the loser of each match is out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from arena.config.validated import EXTRA_PAIRS, NamedSpec
from arena.core.messages import naturally
from arena.tournament.formats.base import AdaptiveFormat, PairingRequest, Round


class Knockout(AdaptiveFormat):
    """A seeded bracket. A level match goes on to extra pairs of games, and then to the higher seed.

    Who goes through is decided only here, and is recorded in the plan's `bracket`.
    """

    def pair_rounds(self) -> Iterator[Round]:
        seeds = {name: seed for seed, name in enumerate(_seeding(self.schedule.config.agents))}
        bracket = [_first_column(list(seeds))]
        while len(column := bracket[-1]) > 1:
            number, self.status = len(bracket), f"Round {len(bracket)}"
            # Each tie is two agents with the higher seed first, or one agent that has a bye.
            ties = [
                sorted(filter(None, column[at : at + 2]), key=seeds.__getitem__)
                for at in range(0, len(column), 2)
            ]
            matches = [PairingRequest(tie[0], tie[1], number) for tie in ties if len(tie) == 2]
            self.plan = replace(self.plan, bracket=tuple(bracket), matches_to_come=len(ties) - 1)
            yield matches
            matches = [each for each in matches if each.agent not in self.plan.unloadable]
            for pair in range(self.plan.pairs, self.plan.pairs + EXTRA_PAIRS):
                if level := [each for each in matches if not self._lead(each.agent, each.opponent)]:
                    yield [each._replace(first_pair=pair, pairs=1) for each in level]
            bracket.append(tuple(self._winner(*tie) for tie in ties))
        self.plan = replace(self.plan, bracket=tuple(bracket))

    def _lead(self, higher_seed: str, lower_seed: str) -> int:
        """Return how many more games the higher seed has won than it has lost."""
        tally = self.tallies[higher_seed, lower_seed]
        return tally.wins - tally.losses

    def _winner(self, higher_seed: str, lower_seed: str | None = None) -> str:
        if lower_seed is not None and self._lead(higher_seed, lower_seed) < 0:
            return lower_seed
        return higher_seed


def _seeding(agents: Sequence[NamedSpec]) -> Iterator[str]:
    """Yield the names, best seed first: as listed, with a wildcard's files in natural order."""
    for _, group in groupby(agents, lambda each: each.wildcard):
        yield from (each.name for each in sorted(group, key=lambda each: naturally(each.match)))


def _first_column(names: Sequence[str]) -> tuple[str | None, ...]:
    """Place the seeds in the bracket. An empty place, None, gives its neighbour a bye.

    The top two seeds can meet only in the final, the top four in the semi-finals, and so on.
    """
    seeds = [0]
    while len(seeds) < len(names):
        seeds = [each for seed in seeds for each in (seed, 2 * len(seeds) - 1 - seed)]
    return tuple(names[seed] if seed < len(names) else None for seed in seeds)
