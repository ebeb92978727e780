"""What every tournament format must provide. `Runner` is the one loop that plays any of them."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from arena.core.record import GameBlock
from arena.stats.tally import Tally, tally_block
from arena.store.games import GameStore
from arena.store.plan import Pairing
from arena.tournament.schedule import Schedule


class PairingRequest(NamedTuple):
    """A format's request for games between two agents. The fields are those of a `Pairing`."""

    agent: str
    opponent: str
    round: int = 1
    first_pair: int = 0
    pairs: int | None = None
    is_trial: bool = False


Round = Iterable[PairingRequest]


class Format(ABC):
    """Decides who plays whom, one round at a time.

    A format sees the results in schedule order, whether they are new or stored. So its rounds
    depend neither on the number of workers nor on whether the run was resumed.
    """

    watches_results = False
    """Whether the rounds depend on the results, so that `observe` must see the stored games."""
    is_over = False
    """`observe` sets this to end the run in the middle of a round."""
    status = ""
    """A few words, such as "Round 2 of 5", that are shown beside the progress bar."""

    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        self.plan = schedule.plan
        """The run's plan, with the pairings of the rounds that have been given so far."""

    @abstractmethod
    def pair_rounds(self) -> Iterator[Round]:
        """Yield who meets whom in each round. Each is asked for after the last was observed."""

    def rounds(self, stored: GameStore | None = None) -> Iterator[tuple[Pairing, ...]]:
        """Yield the pairings of each round, and add them to `plan`.

        `stored` holds the games of earlier runs, for a format that cannot play them all again.
        """
        for requests in self.pair_rounds():
            pairings = tuple(self.schedule.pairing(*request) for request in requests)
            self.plan = replace(self.plan, pairings=self.plan.pairings + pairings)
            yield pairings

    def observe(self, block: GameBlock) -> GameBlock:
        """Take in the next games, and return those of them that count."""
        return block

    def observe_void(self) -> None:  # noqa: B027
        """Take note that the next games could not be played."""

    def games_ahead(self) -> int:
        """Return how many games past the observed ones it is worth handing to the workers."""
        return self.plan.games

    def most_games(self) -> int:
        """Return the number of games in the whole run, as far as that is known."""
        return self.plan.foreseen_games


class AdaptiveFormat(Format):
    """A format that pairs each round according to the results of the earlier ones."""

    watches_results = True

    def __init__(self, schedule: Schedule) -> None:
        super().__init__(schedule)
        self.tallies = defaultdict[tuple[str, str], Tally](Tally)
        """The results so far, by a pairing's agent and opponent, from the agent's side."""

    def observe(self, block: GameBlock) -> GameBlock:
        self.tallies[block.names] += tally_block(block)
        return block
