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
from arena.stats.sprt import Sprt, SprtProgress

REPLAYS, LOST_OPENINGS, VOID = "replays", "lost_openings", "void"
"""The names of the notes that are stored beside a plan."""
SCORE_DOUBTS = "score_doubts"
"""The name of the note that warns of agents whose scores did not suit the adjudication."""
LASTING = "lasting:"
"""Starts the name of a note that depends on no game, and so outlives changes to the run."""


@dataclass(frozen=True)
class StoredSpec:
    """What a stored run keeps of an agent's spec."""

    name: str
    spec: str
    depth: int | None = None
    challenger: bool = False
    family: str | None = None
    """A name shared by the agents that one `sweep` made."""
    swept: dict[str, str] = field(default_factory=dict)
    """The agent's value of each option that the `sweep` varied."""
    series: str | None = None
    """A name shared by the agents whose files one wildcard matched."""
    written: dict[str, Any] | None = None
    """The spec of a user's agent as a config would give it, so that it can be loaded again."""
    folder: str = ""
    """The folder in which the `written` agent's program runs."""
    definition: int | None = None
    """A digest that says whether the `written` agent's file is still the same."""
    clock: Clock | None = None
    """The clock that the agent plays on: its own, or the tournament's."""


@dataclass(frozen=True)
class Pairing:
    """Two agents and some of their games, which are numbered from 0.

    Games 2p and 2p + 1 are the p-th pair: the same opening, with `agent` first and then second.
    The same two agents may have another pairing, in the same order, that goes on to later pairs.
    """

    agent: str
    opponent: str
    matchups: tuple[int, int]
    """For each seating, a digest of all that decides a game but its opening and repeat."""
    round: int = 1
    first_pair: int = 0
    pairs: int | None = None
    """The number of pairs of games. None means the plan's number. It is 0 if neither loads."""
    is_trial: bool = False
    """Whether the games only steer a tuning. They are stored, but no table counts them."""

    @property
    def names(self) -> tuple[str, str]:
        """The names of the agent and the opponent."""
        return self.agent, self.opponent

    def block(self, start: int, rows: Sequence[tuple[Any, ...]]) -> GameBlock:
        """Return rows of the pairing's games, from game number `start` on, as a block."""
        return GameBlock(self.names, start, rows, self.is_trial, self.round)


@dataclass(frozen=True)
class TuningRound:
    """How one round of a tuning came out."""

    score: float
    """The score of all the round's candidates together."""
    values: dict[str, int | float]
    """The best guess at each option after the round, by the option's path."""


@dataclass(frozen=True)
class TuningLog:
    """What a tuning set out to do, and how far it has come."""

    start: str
    tuned: str
    """`start` and `tuned` are the names of the two agents of the confirmation match."""
    ranges: dict[str, tuple[float, float]]
    games: int
    """The number of games in all the rounds, whether they have been played yet or not."""
    rounds: tuple[TuningRound, ...] = ()
    forfeits: int = 0
    first_forfeit: str = ""
    agent_file: str = ""
    """The text of tuned.yaml, once the rounds are over."""


@dataclass(frozen=True)
class SwissLog:
    """What a Swiss's standings need beyond its games."""

    rounds: int
    byes: tuple[str, ...] = ()
    """In an odd field, the agent that had the bye in each round that has been paired."""


@dataclass(frozen=True)
class Plan:
    """A run's game, agents, openings and pairings. The store keeps it as JSON."""

    game: str
    game_spec: dict[str, Any]
    """The game as a config would give it, so that it can be loaded again to explain losses."""
    rules: int
    """A digest of the game's definition."""
    seed: int
    participants: tuple[StoredSpec, ...]
    pairings: tuple[Pairing, ...]
    openings: tuple[int, ...]
    """The keys of the n openings. Pair p plays opening p % n, and its repeat is p // n."""
    pairs: int
    """The pairs of games in each pairing that has no number of its own."""
    expectations: tuple[Expectation, ...]
    warnings: tuple[str, ...]
    config: str
    """The text of the config that asked for the run."""
    version: str
    sprt: Sprt | None = None
    short_of_openings: bool = False
    """Whether the SPRT's `pairs` are fewer than its cap, since it uses each opening once."""
    sprt_ended: SprtProgress | None = None
    """Where the SPRT stopped, once it has. `pairs` has then been cut to that point."""
    missing: tuple[str, ...] = ()
    """The submissions whose folders held no file."""
    unloadable: tuple[str, ...] = ()
    """The names of the agents that did not load."""
    inspections: dict[str, str] = field(default_factory=dict)
    """By agent, the name of the note that holds its `Inspection`."""
    tuning: TuningLog | None = None
    limits: Limits = NO_LIMITS
    anchor: Anchor | None = None
    swiss: SwissLog | None = None
    bracket: tuple[tuple[str | None, ...], ...] = ()
    """A knockout's agents in each round so far, and at last its winner. None gives a bye."""
    matches_to_come: int = 0
    """The number of matches that cannot be paired until `pairings` have been played."""

    def numbers(self, pairing: Pairing) -> range:
        """Return the numbers of a pairing's games."""
        first, pairs = pairing.first_pair, self.pairs if pairing.pairs is None else pairing.pairs
        return range(2 * first, 2 * (first + pairs))

    def games_between(self, agent: str, opponent: str) -> int:
        """Return the number of games in a match between two agents, without any tie-break games."""
        return 0 if agent in self.unloadable and opponent in self.unloadable else 2 * self.pairs

    @property
    def matches(self) -> list[tuple[str, str]]:
        """The pairs of agents that the tables are about."""
        if self.tuning:
            return [(self.tuning.tuned, self.tuning.start)]
        return list(dict.fromkeys(each.names for each in self.pairings if not each.is_trial))

    @property
    def clocks(self) -> dict[str, Clock | None]:
        """Each agent's clock, by its name."""
        return {each.name: each.clock for each in self.participants}

    @property
    def depths(self) -> dict[str, int | None]:
        """Each agent's fixed depth of search, if it has one, by its name."""
        return {each.name: each.depth for each in self.participants}

    @property
    def games(self) -> int:
        """The number of games in the pairings so far."""
        return sum(len(self.numbers(each)) for each in self.pairings)

    @property
    def foreseen_games(self) -> int:
        """The number of games in the pairings so far and in the matches to come."""
        return self.games + 2 * self.pairs * self.matches_to_come

    @property
    def openings_used(self) -> int:
        """How many of the openings the pairings so far use."""
        reached = max((self.numbers(each).stop // 2 for each in self.pairings), default=self.pairs)
        return min(reached, len(self.openings))
