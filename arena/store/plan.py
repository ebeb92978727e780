"""What a run consists of, in terms that need no rules and no agents.

A plan is stored with the games, and is all that a report knows about how they came to be.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from arena.core.expectation import Expectation
from arena.core.limits import NO_LIMITS, Clock, Limits
from arena.core.record import GameBlock
from arena.stats.estimate import Anchor
from arena.stats.sprt import Progress, Sprt

REPLAYS, LOST_OPENINGS, VOID = "replays", "lost_openings", "void"
"""The names of the notes that are stored beside a plan."""
SCORE_DOUBTS = "score_doubts"
"""The name of the note that warns of agents whose scores did not suit the adjudication."""
LASTING = "lasting:"
"""Starts the name of a note that depends on no game, and so outlives changes to the run."""


@dataclass(frozen=True)
class Participant:
    name: str
    spec: str
    depth: int | None = None
    challenger: bool = False
    family: str | None = None
    """Shared by the agents that one `sweep` made."""
    swept: dict[str, str] = field(default_factory=dict)
    series: str | None = None
    """Shared by the agents whose files one wildcard matched."""
    written: dict[str, Any] | None = None
    """For an agent with a user's file or program, enough to load it again."""
    folder: str = ""
    """With `written`, where its program runs."""
    definition: int | None = None
    """With `written`, a digest that says whether the file is still the same."""
    clock: Clock | None = None
    """The one that it plays on: its own, or the tournament's."""


@dataclass(frozen=True)
class Pairing:
    """Two agents and some of their games, which are numbered from 0.

    Games 2p and 2p + 1 are the p-th pair: the same opening, with `agent` first and then second.
    The same two may have another pairing, in the same order, that goes on to later pairs.
    """

    agent: str
    opponent: str
    matchups: tuple[int, int]
    """For each seating, a digest of all that decides a game but its opening and repeat."""
    round: int = 1
    first_pair: int = 0
    pairs: int | None = None
    """By default, the plan's. It is 0 if neither agent loads."""
    is_trial: bool = False
    """Its games only steer the format. They are stored and listed, but no table counts them."""

    @property
    def names(self) -> tuple[str, str]:
        return self.agent, self.opponent

    def block(self, start: int, rows: Sequence[tuple[Any, ...]]) -> GameBlock:
        return GameBlock(self.names, start, rows, self.is_trial, self.round)


@dataclass(frozen=True)
class TuningRound:
    score: float
    """Of all its candidates together."""
    values: dict[str, int | float]
    """The best guess after it, by path."""


@dataclass(frozen=True)
class TuningLog:
    start: str
    tuned: str
    """The names of the two agents of the confirmation match."""
    ranges: dict[str, tuple[float, float]]
    games: int
    """Of all the rounds, played yet or not."""
    rounds: tuple[TuningRound, ...] = ()
    forfeits: int = 0
    first_forfeit: str = ""
    agent_file: str = ""
    """The text of tuned.yaml, once the rounds are over."""


@dataclass(frozen=True)
class SwissLog:
    rounds: int
    byes: tuple[str, ...] = ()
    """In an odd field, one for each round that has been paired."""


@dataclass(frozen=True)
class Plan:
    game: str
    game_spec: dict[str, Any]
    """Enough to load the game again, to explain its losses."""
    rules: int
    """A digest of the game's definition."""
    seed: int
    participants: tuple[Participant, ...]
    pairings: tuple[Pairing, ...]
    openings: tuple[int, ...]
    """Their keys. Pair p plays opening p mod n, for the (p div n)-th time."""
    pairs: int
    """The pairs of games in each pairing that has no number of its own."""
    expectations: tuple[Expectation, ...]
    warnings: tuple[str, ...]
    config: str
    """The text that asked for the run."""
    version: str
    sprt: Sprt | None = None
    short_of_openings: bool = False
    """Whether the SPRT's `pairs` are fewer than its cap, since it uses each opening once."""
    sprt_ended: Progress | None = None
    """Set once the SPRT has stopped, and `pairs` has been cut to where it did."""
    missing: tuple[str, ...] = ()
    """The submissions whose folders held no file."""
    unloadable: tuple[str, ...] = ()
    """Those that did not load."""
    inspections: dict[str, str] = field(default_factory=dict)
    """By agent, the name of the note that holds its `Inspection`."""
    tuning: TuningLog | None = None
    limits: Limits = NO_LIMITS
    anchor: Anchor | None = None
    swiss: SwissLog | None = None
    bracket: tuple[tuple[str | None, ...], ...] = ()
    """Of a knockout: who starts each round so far, and at last the winner. None gives a bye."""
    matches_to_come: int = 0
    """Those that cannot be paired until `pairings` have been played."""

    def numbers(self, pairing: Pairing) -> range:
        """Of the pairing's games."""
        first, pairs = pairing.first_pair, self.pairs if pairing.pairs is None else pairing.pairs
        return range(2 * first, 2 * (first + pairs))

    def games_between(self, agent: str, opponent: str) -> int:
        """How many a match between these two has, without any extra ones."""
        return 0 if agent in self.unloadable and opponent in self.unloadable else 2 * self.pairs

    @property
    def matches(self) -> list[tuple[str, str]]:
        """The pairs of agents that the tables are about."""
        if self.tuning:
            return [(self.tuning.tuned, self.tuning.start)]
        return list(dict.fromkeys(each.names for each in self.pairings if not each.is_trial))

    @property
    def clocks(self) -> dict[str, Clock | None]:
        return {each.name: each.clock for each in self.participants}

    @property
    def depths(self) -> dict[str, int | None]:
        return {each.name: each.depth for each in self.participants}

    @property
    def games(self) -> int:
        return sum(len(self.numbers(each)) for each in self.pairings)

    @property
    def foreseen_games(self) -> int:
        return self.games + 2 * self.pairs * self.matches_to_come

    @property
    def openings_used(self) -> int:
        reached = max((self.numbers(each).stop // 2 for each in self.pairings), default=self.pairs)
        return min(reached, len(self.openings))
