"""A format says who plays next. The one loop that plays any of them is in `runner`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from arena.core.record import GameBlock
from arena.store.plan import Pairing
from arena.tournament.schedule import Schedule


class Meeting(NamedTuple):
    """A `Pairing`, as a format asks for it. `Schedule.enter` brings in a new agent."""

    agent: str
    opponent: str
    round: int = 1
    first_pair: int = 0
    pairs: int | None = None
    is_trial: bool = False


Round = Iterable[Meeting]


class Format(ABC):
    """Results come in schedule order, so nothing depends on the workers or on a resume."""

    watches_results = False
    is_over = False
    """Set by `observe`, to end the run in mid-round."""
    status = ""
    """Shown beside the progress bar."""

    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        self.plan = schedule.plan
        """With the pairings of the rounds given so far."""

    @abstractmethod
    def meetings(self) -> Iterator[Round]:
        """Who meets whom. Each round is asked for once all the earlier ones have been observed."""

    def rounds(self) -> Iterator[tuple[Pairing, ...]]:
        for meetings in self.meetings():
            pairings = tuple(self.schedule.pairing(*meeting) for meeting in meetings)
            self.plan = replace(self.plan, pairings=self.plan.pairings + pairings)
            yield pairings

    def observe(self, block: GameBlock) -> GameBlock:
        """Take in the next games, and return those of them that count."""
        return block

    def observe_void(self) -> None:  # noqa: B027
        """The next games could not be played."""

    def games_ahead(self) -> int:
        """How far past the observed games it is worth playing."""
        return self.plan.games

    def most_games(self) -> int:
        """Of the whole run, as far as that is known."""
        return self.plan.foreseen_games
