"""The limits under which agents play."""

import math
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from typing import Any

from arena.core.adjudication import Adjudication
from arena.core.options import option

SHORTEST_START_UP = 10.0


@dataclass(frozen=True)
class Clock:
    """`seconds` for the whole game, plus `increment` after each move; or else for each move."""

    seconds: float
    increment: float = 0.0
    per_move: bool = False
    moves: int | None = None
    """If given, `seconds` is for this many moves, and is added again each time they are made."""

    @property
    def at_start(self) -> float:
        """The time for the first move. A clock such as 0+0.5 starts with one increment."""
        return self.seconds or self.increment

    def share(self, left: float, moves_to_go: int | None) -> float:
        """What a sensible agent spends on a move."""
        if self.per_move:
            return 0.9 * left
        return min(left / (moves_to_go + 1 if moves_to_go else 20) + self.increment, left / 2)

    def __str__(self) -> str:
        """As a config would give it."""
        if self == ENDLESS:
            return "inf"
        seconds, increment = (
            format(Decimal(str(each)).normalize(), "f") for each in (self.seconds, self.increment)
        )
        if self.per_move:
            return f"per_move={seconds}"
        period = f"{self.moves}/{seconds}" if self.moves else seconds
        return f"{period}+{increment}" if self.increment else period


ENDLESS = Clock(math.inf)
"""`time: inf`, as it is written. In `Limits` it becomes no clock at all."""


@dataclass(frozen=True, kw_only=True)
class Limits:
    watchdog: float = option(
        60.0,
        "seconds for an outside agent's move with no clock, or for a call to your own game",
        gt=0,
        le=10**6,
    )
    margin: float = option(0.05, "seconds by which a move may overrun the clock", ge=0, le=10**6)
    memory_mb: int = option(2048, "the memory of an outside agent", ge=64, le=10**8)
    max_nodes: int | None = option(
        None, "where a full search gives up; by default, about a minute's work", ge=1
    )
    clock: Clock | None = None
    move_limit: int | None = None
    adjudication: Adjudication | None = None

    @property
    def start_up(self) -> float:
        """The seconds that an outside agent gets to start. They are never charged to it."""
        return max(self.watchdog, SHORTEST_START_UP)

    def timed_by(self, clock: Clock | None) -> "Limits":
        """With `clock` in place of its own, if one is given."""
        return replace(self, clock=None if clock == ENDLESS else clock) if clock else self

    def definition(self, for_outside_agents: bool) -> dict[str, Any]:
        """The limits that can end a game, and so belong to its id."""
        found: dict[str, Any] = {"move_limit": self.move_limit} if self.move_limit else {}
        if self.clock:
            given = {key: value for key, value in vars(self.clock).items() if value is not None}
            found |= {**given, "margin": self.margin}
        if self.adjudication:
            found["adjudication"] = asdict(self.adjudication)
        if for_outside_agents:
            found |= {"watchdog": self.watchdog, "memory_mb": self.memory_mb}
        return found


NO_LIMITS = Limits()
