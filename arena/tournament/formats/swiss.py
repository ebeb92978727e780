"""The Swiss format, in which agents with equal points meet, and no two meet twice."""

from collections.abc import Iterator
from dataclasses import replace

from arena.core.digest import digest
from arena.stats.swiss_points import SwissPoints
from arena.store.plan import SwissLog
from arena.tournament.formats.base import AdaptiveFormat, PairingRequest, Round


class Swiss(AdaptiveFormat):
    """A fixed number of rounds. In an odd field, one agent has a bye in each."""

    def pair_rounds(self) -> Iterator[Round]:
        from arena.stats.swiss_pairing import SwissPairer  # Only a Swiss needs the graph library.

        config = self.schedule.config
        # The agents are shuffled, so that nothing depends on the order in which they are listed.
        field = sorted(config.agents, key=lambda each: digest(config.seed, each.identity))
        names, log = [each.name for each in field], SwissLog(config.rounds)
        pairer = SwissPairer(len(names), log.rounds, digest("swiss", config.seed))
        swiss = SwissPoints(names, self.plan.unloadable)
        for number in range(1, log.rounds + 1):
            self.status, pairs = f"Round {number} of {log.rounds}", []
            for one, other in pairer.next_round([float(swiss.points[name]) for name in names]):
                if other < len(names):
                    pairs.append((names[one], names[other]))
                else:
                    log = replace(log, byes=(*log.byes, names[one]))
                    swiss.add_bye(names[one])
            pairs.sort(key=lambda pair: sum(swiss.points[name] for name in pair), reverse=True)
            to_come = (log.rounds - number) * len(pairs)
            self.plan = replace(self.plan, swiss=log, matches_to_come=to_come)
            yield [PairingRequest(*pair, number) for pair in pairs]
            for pair in pairs:
                if pair in self.tallies:  # Two agents that do not load play no game.
                    swiss.add_match(*pair, self.tallies[pair])
