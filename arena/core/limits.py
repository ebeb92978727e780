"""The limits on agents' games: clocks, how long an agent may hang, memory, and game length."""

import math
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from typing import Any

from arena.core.adjudication import Adjudication
from arena.core.options import option

SHORTEST_START_UP = 10.0


@dataclass(frozen=True)
class Clock:
    """A time control: `seconds` for the whole game, plus `increment` after each move.

    With `per_move`, each move has `seconds` to itself, and unused time is not carried over.
    """

    seconds: float
    increment: float = 0.0
    per_move: bool = False
    moves: int | None = None
    """How many moves `seconds` must last for, as in 40 moves in 60 seconds, or None for all.

    Each time that a player has made this many moves, `seconds` is added to their clock again.
    """

    @property
    def at_start(self) -> float:
        """The seconds on the clock when the game begins.

        A clock that has only an increment, such as 0+0.5, starts with one increment.
        """
        return self.seconds or self.increment

    def share(self, left: float, moves_to_go: int | None) -> float:
        """Return how many seconds a built-in agent should spend on a move, with `left` to use."""
        if self.per_move:
            return 0.9 * left
        moves_expected = moves_to_go + 1 if moves_to_go else 20
        return min(left / moves_expected + self.increment, left / 2)

    def __str__(self) -> str:
        """Write the clock as a config gives it, such as `40/60+0.5`."""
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
"""The clock of an agent that may take as long as it likes, written `time: inf` in a config.

`Limits.timed_by` turns it into no clock at all.
"""


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The limits on time, memory, search and game length under which games are played.

    They come from a config's `limits`, `time`, `move_limit` and `adjudicate`.
    """

    watchdog: float = option(
        60.0,
        "seconds for an outside agent's move with no clock, or for a call to your own game",
        gt=0,
        le=10**6,
    )
    margin: float = option(0.05, "seconds by which a move may overrun the clock", ge=0, le=10**6)
    memory_mb: int = option(
        2048, "the memory of an outside agent, or of a call to your own game", ge=64, le=10**8
    )
    max_nodes: int | None = option(
        None, "where a full search gives up; by default, about a minute's work", ge=1
    )
    clock: Clock | None = None
    move_limit: int | None = None
    adjudication: Adjudication | None = None

    @property
    def start_up(self) -> float:
        """The seconds that a user's agent gets to start. They are never charged to its clock."""
        return max(self.watchdog, SHORTEST_START_UP)

    def timed_by(self, clock: Clock | None) -> "Limits":
        """Return these limits with an agent's own `clock` in force, or unchanged if it is None."""
        if clock is None:
            return self
        return replace(self, clock=None if clock == ENDLESS else clock)

    def definition(self, with_user_code: bool) -> dict[str, Any]:
        """Return the limits that can change how a game ends, as JSON values.

        They go into the game's id, so a stored game is not reused under different limits.
        """
        found: dict[str, Any] = {"move_limit": self.move_limit} if self.move_limit else {}
        if self.clock:
            given = {key: value for key, value in vars(self.clock).items() if value is not None}
            found |= {**given, "margin": self.margin}
        if self.adjudication:
            found["adjudication"] = asdict(self.adjudication)
        if with_user_code:
            found |= {"watchdog": self.watchdog, "memory_mb": self.memory_mb}
        return found


NO_LIMITS = Limits()
"""The default limits, with no clock and no limit on a game's length."""
