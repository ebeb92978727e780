"""What a worker is sent and sends back, and each game's id and random seeds."""

import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import Any

from arena.core.agent import AgentSpec, ForfeitError, Log
from arena.core.errors import ArenaError
from arena.core.game import Game
from arena.core.limits import Clock, Limits
from arena.core.opening import Opening
from arena.core.record import ROW, GameBlock, Void
from arena.core.rules import Preparation
from arena.core.secrets import Secrets
from arena.processes.resources import available_cores
from arena.store.plan import Pairing

THE_GAME = ""
"""Stands in place of an agent's name for what a user's game does."""
_THREE_WORDS = struct.Struct(">3q")
_TWO_SEEDS = struct.Struct(">2Q")


@dataclass(frozen=True)
class Setup:
    """What a worker needs to know for every game."""

    game: Game
    agents: dict[str, AgentSpec]
    openings: tuple[Opening, ...]
    limits: Limits
    lent: Mapping[str, Preparation] = field(default_factory=dict)
    """By agent, the compiled heuristics that a worker may run in its own process."""

    def lenders(self, batch: "Batch") -> set[str]:
        """The keys of `lent` on which the batch's agents are based."""
        names, variants = batch.pairing.names, batch.variants
        return {variants[name].base if name in variants else name for name in names} & {*self.lent}

    def specs(self, batch: "Batch") -> dict[str, AgentSpec]:
        """Of the batch's two agents."""
        return {
            name: variant.of(self) if (variant := batch.variants.get(name)) else self.agents[name]
            for name in batch.pairing.names
        }

    def clock_of(self, spec: AgentSpec) -> Clock | None:
        return self.limits.timed_by(spec.time).clock

    def is_timed(self, specs: Iterable[AgentSpec]) -> bool:
        """Whether the speed of the machine can decide a game among these agents."""
        return any(self.clock_of(spec) or spec.watches_the_time for spec in specs)

    def most_at_once(self) -> int | None:
        """The timed games that fit on this machine with none waiting for a core."""
        if not self.is_timed(self.agents.values()):
            return None
        return max(1, available_cores() // max(spec.threads for spec in self.agents.values()))


@dataclass(frozen=True)
class Variant:
    """An agent that a format brings in. As only its changes travel, it needs no further files."""

    base: str
    """One of the setup's agents."""
    changes: Mapping[str, Any]

    def of(self, setup: Setup) -> AgentSpec:
        return replace(setup.agents[self.base], **self.changes)


@dataclass(frozen=True)
class Batch:
    """Some games of one pairing."""

    pairing: Pairing
    streams: tuple[int, int]
    """For each seating, where the games' seeds come from."""
    numbers: range
    variants: Mapping[str, Variant] = field(default_factory=dict)
    """Those of the two agents that the setup lacks."""
    suspended: Mapping[str, ForfeitError] = field(default_factory=dict)
    """Those of the two agents that forfeit without playing."""


@dataclass(frozen=True)
class Played:
    """The first games of `batch`. A worker sends them as it goes, so it may have more to come."""

    batch: Batch
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    logs: list[tuple[str, Log]] = field(default_factory=list)
    is_last: bool = True
    """If so, the worker is free, and has left the rest of the batch unplayed."""
    error: ArenaError | None = None
    void: Void | None = None
    """The game that follows `rows`, if it could not be played."""

    @property
    def block(self) -> GameBlock:
        return self.batch.pairing.block(self.batch.numbers.start, self.rows)

    def hiding(self, secrets: Secrets) -> "Played":
        """The same games, with no secret in what the agents printed or raised."""
        at = ROW.index("detail")
        hidden = {detail: secrets.hide(detail) for detail in {row[at] for row in self.rows}}
        rows = self.rows
        if any(detail != shown for detail, shown in hidden.items()):
            rows = [(*row[:at], hidden[row[at]], *row[at + 1 :]) for row in rows]
        logs = [(name, secrets.hide(log._replace(uses=()))) for name, log in self.logs]
        return replace(self, rows=rows, logs=logs, void=secrets.hide(self.void))

    @property
    def rest(self) -> Batch:
        done = len(self.rows) + (1 if self.void else 0)
        return replace(self.batch, numbers=self.batch.numbers[done:])


def game_id(matchup: int, opening: int, repeat: int) -> str:
    return blake2b(_THREE_WORDS.pack(matchup, opening, repeat), digest_size=8).hexdigest()


def game_seeds(stream: int, opening: int, repeat: int) -> tuple[int, ...]:
    """One for each seat."""
    hashed = blake2b(_THREE_WORDS.pack(stream, opening, repeat), digest_size=16)
    return _TWO_SEEDS.unpack(hashed.digest())
