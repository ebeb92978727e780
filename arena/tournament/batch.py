"""Batches of games: what a worker needs to play one, what comes back, and each game's id."""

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
from arena.core.record import ROW, GameBlock, Void
from arena.core.rules import Preparation
from arena.core.secrets import Secrets
from arena.processes.resources import available_cores
from arena.store.plan import Pairing

THE_GAME = ""
"""The name under which a user's game is logged, where an agent's name would be."""
_THREE_WORDS = struct.Struct(">3q")
_TWO_SEEDS = struct.Struct(">2Q")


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
        """Return the keys of `compiled` whose machine code plays in this batch."""
        names, variants = batch.pairing.names, batch.variants
        bases = {variants[name].base if name in variants else name for name in names}
        return bases & self.compiled.keys()

    def specs(self, batch: "Batch") -> dict[str, AgentSpec]:
        """Return the specs of the batch's two agents, by name."""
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
    """Some games of one pairing, which are handed to a worker together."""

    pairing: Pairing
    streams: tuple[int, int]
    """For each of the two seatings, the number from which the games' seeds are made."""
    numbers: range
    """The games' numbers within the pairing. In odd-numbered games the agents swap seats."""
    variants: Mapping[str, SpecChanges] = field(default_factory=dict)
    """How to make any agent of the pairing that is not among the setup's, as in tuning."""
    suspended: Mapping[str, ForfeitError] = field(default_factory=dict)
    """The forfeit of any agent of the pairing that loses without playing."""


@dataclass(frozen=True)
class Played:
    """The first games of `batch`. A worker sends them as it goes, so it may have more to come."""

    batch: Batch
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    logs: list[tuple[str, Log]] = field(default_factory=list)
    is_last: bool = True
    """Whether the worker is now free, having left any further games of the batch unplayed."""
    error: ArenaError | None = None
    void: Void | None = None
    """The game that follows `rows`, if it could not be played."""

    @property
    def block(self) -> GameBlock:
        """The games that were played, in the form in which they are stored."""
        return self.batch.pairing.block(self.batch.numbers.start, self.rows)

    def hiding(self, secrets: Secrets) -> "Played":
        """Return the same games, with no secret in what the agents printed or raised."""
        at = ROW.index("detail")
        hidden = {detail: secrets.hide(detail) for detail in {row[at] for row in self.rows}}
        rows = self.rows
        if any(detail != shown for detail, shown in hidden.items()):
            rows = [(*row[:at], hidden[row[at]], *row[at + 1 :]) for row in rows]
        logs = [(name, secrets.hide(log._replace(uses=()))) for name, log in self.logs]
        return replace(self, rows=rows, logs=logs, void=secrets.hide(self.void))

    @property
    def rest(self) -> Batch:
        """The games of the batch that come after these."""
        done = len(self.rows) + (1 if self.void else 0)
        return replace(self.batch, numbers=self.batch.numbers[done:])


def game_id(matchup: int, opening: int, repeat: int) -> str:
    """Return a game's id: a hash of who plays whom, from which opening, for which time."""
    return blake2b(_THREE_WORDS.pack(matchup, opening, repeat), digest_size=8).hexdigest()


def game_seeds(stream: int, opening: int, repeat: int) -> tuple[int, ...]:
    """Return the random seeds of one game, one for each seat."""
    hashed = blake2b(_THREE_WORDS.pack(stream, opening, repeat), digest_size=16)
    return _TWO_SEEDS.unpack(hashed.digest())
