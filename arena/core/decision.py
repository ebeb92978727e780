"""What an agent says about a position: its move, or its score for every move."""

import sys
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from arena.core.errors import printable
from arena.core.position import Position
from arena.core.scores import DISPLAYED_WIN, Value

LARGEST_COUNT = 10**14


class Decision(NamedTuple):
    """An agent's move, and statistics on how it was found. A field is None if it is not known."""

    move: str
    nodes: int | None = None
    depth: int | None = None
    score: float | None = None
    """The agent's score for the player who moves, on the scale that users are shown."""


class Calls(NamedTuple):
    """How often one of a user's functions called another, or itself, while choosing one move."""

    caller: str
    """The function that made the calls, or "" if none of the user's did."""
    callee: str
    times: int
    in_a_loop: bool
    """Whether one run of the caller made more than one of these calls."""
    may_call_back: bool
    """Whether the callee is another function, whose code mentions the caller's name."""


class ObservedMove(NamedTuple):
    """An agent's move, and what Arena itself saw of the search. Nothing here is self-reported."""

    move: str
    nodes: int | None = None
    """The nodes of the search, if it is one of Arena's own."""
    calls: tuple[Calls, ...] = ()
    """The calls among the agent's functions, if it is a user's Python."""


def checked_move_stats(score: Any = None, depth: Any = None, nodes: Any = None) -> dict[str, Any]:
    """Check the statistics that a user's agent reported, and return them as `Decision` fields.

    An infinite score stands for a proven win or loss. Anything unusable raises `ValueError`.
    """
    stats: dict[str, Any] = {}
    for name, value in {"score": score, "depth": depth, "nodes": nodes}.items():
        if value is None:
            continue
        is_nan = hasattr(value, "__float__") and value != value
        if is_nan or not hasattr(value, "__float__"):
            raise ValueError(f"{name} must be a number, not {printable(repr(value), 40)}")
        if name != "score":
            if not 0 <= value <= LARGEST_COUNT:
                raise ValueError(f"{name} must be from 0 to {LARGEST_COUNT:,}")
            stats[name] = int(value)
        elif abs(value) > sys.float_info.max:
            stats[name] = DISPLAYED_WIN if value > 0 else -DISPLAYED_WIN
        else:
            stats[name] = float(value)
    return stats


@dataclass(frozen=True)
class MoveScore:
    """What an agent thinks of one legal move, from the view of the player who makes it."""

    move: str
    value: Value | None = None
    """Whether the move wins, draws or loses, if the search proved that without the heuristic.

    Otherwise it is None.
    """
    plies: int | None = None
    """How many plies a proven win or loss takes, this move included."""
    score: float | None = None


@dataclass(frozen=True)
class MoveScores:
    """What an agent thinks of every legal move in a position, and what its search cost."""

    player: int
    best: list[str]
    """Every move that the agent might play."""
    moves: list[MoveScore]
    nodes: int | None
    seconds: float
    depth: int | None = None
    """How many plies the agent looked ahead, or None if it looked to the end or not at all."""
    line: tuple[str, ...] = ()
    """The line of play that the agent expects: its principal variation.

    Where several moves are equally good, each side takes the first.
    """


class Scorer(Protocol):
    """Gives a minimax agent's score for any position, so that its game tree can be drawn."""

    pruning: bool
    """Whether the agent uses alpha-beta, and so whether its tree shows cut-offs."""

    def score(self, position: Position, depth: int, searcher: int) -> int:
        """Return the score for the player to move, found by a search of `depth` plies.

        The heuristic judges the leaves from the view of `searcher`, who is player 0 or 1.
        """

    def line(self, position: Position, depth: int) -> tuple[str, ...]:
        """Return the best line of play from `position`, found by a search of `depth` plies.

        Where several moves are equally good, each side takes the first.
        """

    def display_score(self, score: int) -> float:
        """Convert a score of the search to the scale that users are shown."""
