"""A run's plan: its game, agents, openings and matches, as plain data that needs no game code.

A plan is stored with the games, and is all that a report knows about how they came to be.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from arena.core.expectation import Expectation
from arena.core.limits import NO_LIMITS, Clock, Limits
from arena.core.record import GameBlock
from arena.interchange.students import Gradebook, Student
from arena.stats.estimate import Anchor
from arena.stats.sprt import Sprt, SprtProgress

REPLAYS, LOST_OPENINGS, VOID = "replays", "lost_openings", "void"
"""The names under which three extra results of a run are stored.

They are the games that the report can replay, the counts of losses that began from a lost opening,
and the games that could not be played.
"""
SCORE_DOUBTS = "score_doubts"
"""The name under which warnings are stored about scores that do not suit the adjudication rules."""
LASTING = "lasting:"
"""The prefix for the name of a stored result that depends on no game, such as an agent's exam.

Such a result is kept when the run's games change.
"""
INTERPRETED = f"{LASTING}interpreted"
"""The name under which it is stored that some moves were timed before their search was compiled."""


@dataclass(frozen=True)
class StoredSpec:
    """What a stored run keeps of one agent: its name, its settings and how to load it again."""

    name: str
    spec: str
    depth: int | None = None
    challenger: bool = False
    family: str | None = None
    """A name shared by the agents that a config's `sweep` made by varying one agent's options."""
    swept: dict[str, str] = field(default_factory=dict)
    """This agent's value of each option that the config's `sweep` tried several values of."""
    series: str | None = None
    """A name shared by the agents whose files one wildcard matched."""
    written: dict[str, Any] | None = None
    """The settings of a user's agent as a config would give them, for loading it again."""
    folder: str = ""
    """The folder in which a user's agent runs if it is loaded again."""
    definition: int | None = None
    """A hash of a user's agent, which shows whether its file has changed since the run."""
    clock: Clock | None = None
    """The clock that the agent plays on: its own, or the tournament's."""
    convention: str = ""
    """How an agent that was not written for Arena is called, in words. Otherwise it is empty."""
    own_files: dict[str, Any] | None = None
    """What the agent may see in the sandbox, or None if it did not run there."""


@dataclass(frozen=True)
class Pairing:
    """Two agents and some of their games, which are numbered from 0.

    Games 2p and 2p + 1 are the p-th pair: the same opening, with `agent` first and then second.
    The same two agents may have another pairing, in the same order, that goes on to later pairs.
    """

    agent: str
    opponent: str
    matchups: tuple[int, int]
    """Two hashes that identify these games: one with `agent` moving first, and one with it second.

    Each covers all that decides a game, except its opening and how often that has been played.
    """
    round: int = 1
    first_pair: int = 0
    pairs: int | None = None
    """The number of pairs of games to play, or None for the plan's default.

    It is 0 if both agents failed to load.
    """
    is_trial: bool = False
    """Whether the games only try out values while tuning. They are stored, but in no table."""

    @property
    def names(self) -> tuple[str, str]:
        """The names of the agent and the opponent."""
        return self.agent, self.opponent

    def block(self, start: int, rows: Sequence[tuple[Any, ...]]) -> GameBlock:
        """Wrap the records of consecutive games, numbered from `start`, in a `GameBlock`."""
        return GameBlock(self.names, start, rows, self.is_trial, self.round)


@dataclass(frozen=True)
class TuningRound:
    """How one round of a tuning came out."""

    score: float
    """The combined score of all the versions of the agent that this round of tuning tried."""
    values: dict[str, int | float]
    """The best guess at each option after the round, by its path, such as `weights.centre`."""


@dataclass(frozen=True)
class TuningLog:
    """What a tuning set out to do, and how far it has come."""

    start: str
    tuned: str
    """The name of the tuned agent, which plays a final match against the original, `start`."""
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
    """The agent that had the bye in each round so far. Empty if the number of agents is even."""


@dataclass(frozen=True)
class LeagueEntrant:
    """An agent as it last played in a league, which is all that is needed once it is retired."""

    spec: StoredSpec
    version: int
    """A hash of all that the agent brings to the ids of its games."""


@dataclass(frozen=True)
class LeaguePairing:
    """Some games that a league scheduled, and the `version` of each of their two agents."""

    pairing: Pairing
    versions: tuple[int, int]

    @property
    def pairs(self) -> int:
        """The number of pairs of games."""
        return self.pairing.pairs or 0


@dataclass(frozen=True)
class LeagueLog:
    """Every agent and pairing that a league has had, over all its runs."""

    entrants: dict[str, LeagueEntrant] = field(default_factory=dict)
    pairings: tuple[LeaguePairing, ...] = ()

    @property
    def pairs(self) -> int:
        """The number of pairs of games ever scheduled, whether or not they still count."""
        return sum(each.pairs for each in self.pairings)


@dataclass(frozen=True)
class LeagueTerms:
    """What a league's report needs beyond its games."""

    games: int
    """The number of games that the league will have when it is over."""
    retired: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plan:
    """What a run is to play: its game, agents, openings and who meets whom.

    The run's database keeps it as JSON.
    """

    game: str
    game_spec: dict[str, Any]
    """The game as a config would give it, so that it can be loaded again to explain losses."""
    rules: int
    """A hash of the game's rules and options, which shows whether they have changed."""
    seed: int
    participants: tuple[StoredSpec, ...]
    pairings: tuple[Pairing, ...]
    openings: tuple[int, ...]
    """The key of each opening, in the order of play.

    With n openings, a match's p-th pair of games plays opening p % n, which the match has then used
    p // n times before.
    """
    pairs: int
    """How many pairs of games two agents play, unless their `Pairing` gives its own number.

    In a league, it is the most pairs of games in all.
    """
    expectations: tuple[Expectation, ...]
    warnings: tuple[str, ...]
    config: str
    """The text of the config that asked for the run."""
    version: str
    sprt: Sprt | None = None
    short_of_openings: bool = False
    """Whether a lack of openings lowers the SPRT's limit on games, as it uses each only once."""
    sprt_ended: SprtProgress | None = None
    """The state in which the SPRT stopped, once it has.

    The plan's `pairs` is then cut to the number of pairs of games that the test used.
    """
    missing: tuple[str, ...] = ()
    """The names of the agents that were to be handed in, but for which there is no file."""
    unloadable: tuple[str, ...] = ()
    """The names of the agents that did not load."""
    unrecognised: dict[str, str] = field(default_factory=dict)
    """For each submission that Arena could not tell how to run, why not. None of them plays."""
    inspections: dict[str, str] = field(default_factory=dict)
    """By agent, the name under which its results from `verify` and `examine` are stored."""
    tuning: TuningLog | None = None
    limits: Limits = NO_LIMITS
    anchor: Anchor | None = None
    swiss: SwissLog | None = None
    bracket: tuple[tuple[str | None, ...], ...] = ()
    """The agents in each round of a knockout so far, and finally its winner alone.

    Neighbours play each other, and an agent whose neighbour is None has a bye.
    """
    matches_to_come: int = 0
    """The number of matches in later rounds, whose players depend on results still to come."""
    students: dict[str, Student] = field(default_factory=dict)
    """What each member of a class handed in, by the name of their agent."""
    gradebook: Gradebook | None = None
    league: LeagueTerms | None = None
    league_logs: dict[str, LeagueLog] = field(default_factory=dict)
    """The log of each league that was played in this folder. Every plan hands them on."""

    def numbers(self, pairing: Pairing) -> range:
        """Return the range of game numbers that two agents are to play in this `Pairing`."""
        first, pairs = pairing.first_pair, self.pairs if pairing.pairs is None else pairing.pairs
        return range(2 * first, 2 * (first + pairs))

    def games_between(self, agent: str, opponent: str) -> int:
        """Return the number of games in a match between two agents, without any tie-break games."""
        return 0 if agent in self.unloadable and opponent in self.unloadable else 2 * self.pairs

    @property
    def matches(self) -> list[tuple[str, str]]:
        """The two names of each match that the report shows. For a tuning, only its final match."""
        if self.tuning:
            return [(self.tuning.tuned, self.tuning.start)]
        return list(dict.fromkeys(each.names for each in self.pairings if not each.is_trial))

    @property
    def clocks(self) -> dict[str, Clock | None]:
        """Each agent's clock, by its name."""
        return {each.name: each.clock for each in self.participants}

    @property
    def conventions(self) -> dict[str, str]:
        """How each agent that was not written for Arena is called, in words, by its name."""
        return {each.name: each.convention for each in self.participants if each.convention}

    @property
    def depths(self) -> dict[str, int | None]:
        """Each agent's fixed depth of search, if it has one, by its name."""
        return {each.name: each.depth for each in self.participants}

    @property
    def games(self) -> int:
        """The number of games in the rounds that have been scheduled so far."""
        return sum(len(self.numbers(each)) for each in self.pairings)

    @property
    def foreseen_games(self) -> int:
        """The number of games scheduled so far, plus those expected in the later rounds."""
        if self.league:
            return self.league.games
        return self.games + 2 * self.pairs * self.matches_to_come

    @property
    def openings_used(self) -> int:
        """How many different openings the games that are scheduled so far use."""
        if self.league:
            numbers = (number for each in self.pairings for number in self.numbers(each)[::2])
            return len({number // 2 % len(self.openings) for number in numbers})
        reached = max((self.numbers(each).stop // 2 for each in self.pairings), default=self.pairs)
        return min(reached, len(self.openings))
