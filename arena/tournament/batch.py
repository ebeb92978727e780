"""Batches: the groups of games that are handed to a worker process to play.

This defines what a worker needs to play a batch, what it sends back, and each game's id and seeds.
"""

import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import Any

from arena.core.agent import AgentSpec, ForfeitError, Log, SpecChanges
from arena.core.errors import ArenaError
from arena.core.game import Game
from arena.core.limits import Clock, Limits
from arena.core.position import Opening
from arena.core.record import ROW, GameBlock, Void, reworded_reports
from arena.core.rules import Preparation
from arena.core.secrets import Secrets
from arena.processes.resources import available_cores
from arena.store.plan import Pairing

THE_GAME = ""
"""The name that stands for a user's own game in logs and records that go by agents' names."""
_THREE_WORDS = struct.Struct(">3q")
_TWO_SEEDS = struct.Struct(">2Q")
# Copying an empty hash is quicker than making one.
_EMPTY_ID, _EMPTY_SEEDS = blake2b(digest_size=8), blake2b(digest_size=_TWO_SEEDS.size)


@dataclass(frozen=True)
class Setup:
    """What a worker needs to know for every game."""

    game: Game
    agents: dict[str, AgentSpec]
    openings: tuple[Opening, ...]
    limits: Limits
    compiled: Mapping[str, Preparation] = field(default_factory=dict)
    """By agent, the users' compiled heuristics that a worker may run in its own process."""

    def compiled_in(self, batch: "Batch") -> set[str]:
        """Return the names of the agents whose compiled heuristics a worker runs for these games.

        An agent that a tuning made is given under the name of the agent that it was made from.
        """
        names, variants = batch.pairing.names, batch.variants
        bases = {variants[name].base if name in variants else name for name in names}
        return bases & self.compiled.keys()

    def specs(self, batch: "Batch") -> dict[str, AgentSpec]:
        """Return, by name, the settings of the two agents that play these games."""
        variants = batch.variants
        return {
            name: variants[name].applied_to(self.agents) if name in variants else self.agents[name]
            for name in batch.pairing.names
        }

    def clock_of(self, spec: AgentSpec) -> Clock | None:
        """Return the clock that an agent plays on: its own, or else the tournament's."""
        return self.limits.timed_by(spec.time).clock

    def is_timed(self, specs: Iterable[AgentSpec]) -> bool:
        """Return whether the speed of the machine can decide a game among these agents."""
        return any(spec.is_timed(self.limits) for spec in specs)

    def most_at_once(self) -> int | None:
        """Return how many timed games this machine has cores for, or None if no game is timed."""
        if not self.is_timed(self.agents.values()):
            return None
        return max(1, available_cores() // max(spec.threads for spec in self.agents.values()))


@dataclass(frozen=True)
class Batch:
    """Some consecutive games between two agents, which are handed to a worker process together."""

    pairing: Pairing
    streams: tuple[int, int]
    """Two numbers from which the games' random seeds are made: one for each agent moving first."""
    numbers: range
    """The games' numbers in their match.

    In odd-numbered games the second-named agent moves first.
    """
    variants: Mapping[str, SpecChanges] = field(default_factory=dict)
    """How to make any agent of these games that a tuning has added, by its name.

    Each is given as an agent of the config, with some options changed.
    """
    suspended: Mapping[str, ForfeitError] = field(default_factory=dict)
    """By name, why an agent forfeits these games unplayed: it did not load, or kept hanging."""
    games_after: int = 0
    """About how many more games the same worker will be given in this round."""


@dataclass(frozen=True)
class Played:
    """The results that a worker sends back for the first games of those it was given, `batch`.

    A worker sends results as it goes, so more may follow.
    """

    batch: Batch
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    logs: list[tuple[str, Log]] = field(default_factory=list)
    is_last: bool = True
    """Whether this is the worker's last message about these games. Any others are left unplayed."""
    error: ArenaError | None = None
    void: Void | None = None
    """If the next game could not be played, which agent was the cause and why."""

    @property
    def block(self) -> GameBlock:
        """The games that were played, in the form in which they are stored."""
        return self.batch.pairing.block(self.batch.numbers.start, self.rows)

    def hiding(self, secrets: Secrets) -> "Played":
        """Return a copy with API keys and passwords hidden in all that the agents have said."""
        at = ROW.index("detail")
        hidden = {detail: secrets.hide(detail) for detail in {row[at] for row in self.rows}}
        rows = self.rows
        if any(detail != shown for detail, shown in hidden.items()):
            rows = [(*row[:at], hidden[row[at]], *row[at + 1 :]) for row in rows]
        if any(row[-1] for row in rows):  # A row's last field is what the agents reported.
            rows = [(*row[:-1], reworded_reports(row[-1], secrets.hide)) for row in rows]
        logs = [(name, secrets.hide(log._replace(uses=()))) for name, log in self.logs]
        return replace(self, rows=rows, logs=logs, void=secrets.hide(self.void))

    @property
    def rest(self) -> Batch:
        """The games that the worker was given but has not yet reported on, as a new `Batch`."""
        done = len(self.rows) + (1 if self.void else 0)
        return replace(self.batch, numbers=self.batch.numbers[done:])


def game_id(matchup: int, opening: int, repeat: int) -> str:
    """Return a game's id: a hash of its players and settings, its opening, and its repeat number.

    The repeat number tells apart the games that are alike in everything else.
    """
    hashed = _EMPTY_ID.copy()
    hashed.update(_THREE_WORDS.pack(matchup, opening, repeat))
    return hashed.hexdigest()


def game_seeds(stream: int, opening: int, repeat: int) -> tuple[int, ...]:
    """Return the random seeds of one game, one for each seat."""
    hashed = _EMPTY_SEEDS.copy()
    hashed.update(_THREE_WORDS.pack(stream, opening, repeat))
    return _TWO_SEEDS.unpack(hashed.digest())
