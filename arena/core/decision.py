"""What an agent says about a position: its move, or its score for every move."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple, Protocol

from arena.core.errors import printable
from arena.core.position import Position
from arena.core.scores import DISPLAYED_WIN, Value

LARGEST_COUNT = 10**14
MOST_EXTRAS = 32
"""How many numbers of its own naming an agent may report with one move."""
LONGEST_NAME = 40
TAKEN_NAMES = ("game_id", "ply", "agent", "move", "seconds", "nodes", "depth", "score", "text")
"""The columns that Arena itself gives a table of moves. A reported number needs another name."""
LONGEST_TEXT = 250_000
"""How many characters of the text reported with one move are kept."""


class Decision(NamedTuple):
    """An agent's move, and statistics on how it was found. A field is None if it is not known."""

    move: str
    nodes: int | None = None
    depth: int | None = None
    score: float | None = None
    """The agent's score for the player who moves, on the scale that users are shown."""
    extras: dict[str, Any] | None = None
    """Further numbers, by name, such as a language model's `input_tokens`."""
    text: str | None = None
    """What the agent says about the move, such as a language model's reply."""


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
        if not hasattr(value, "__float__") or value != value:
            raise _not_a_number(name, value)
        if name != "score":
            if not 0 <= value <= LARGEST_COUNT:
                raise ValueError(f"{name} must be from 0 to {LARGEST_COUNT:,}")
            stats[name] = int(value)
        elif abs(value) > sys.float_info.max:
            stats[name] = DISPLAYED_WIN if value > 0 else -DISPLAYED_WIN
        else:
            stats[name] = float(value)
    return stats


def _not_a_number(name: str, value: object) -> ValueError:
    return ValueError(f"{name} must be a number, not {printable(repr(value), 40)}")


def is_name_for_extra(name: object) -> bool:
    """Say whether an agent may report a number of its own under this name."""
    is_word = isinstance(name, str) and name.isidentifier() and len(name) <= LONGEST_NAME
    return is_word and name not in TAKEN_NAMES


def checked_extras(numbers: Mapping[str, Any]) -> dict[str, float]:
    """Check the further numbers that an agent reported, and return them as plain Python numbers.

    None and NaN mean that a number is not known, and are left out. Anything unusable raises
    `ValueError`.
    """
    if len(numbers) > MOST_EXTRAS:
        raise ValueError(f"at most {MOST_EXTRAS} further numbers can be reported with a move")
    extras: dict[str, float] = {}
    for name, value in numbers.items():
        if not is_name_for_extra(name):
            raise ValueError(
                f"a number cannot be reported as {printable(repr(name), 50)}: use a Python name "
                f"of up to {LONGEST_NAME} characters, other than {', '.join(TAKEN_NAMES)}"
            )
        if value is None:
            continue
        if isinstance(value, str) or not hasattr(value, "__float__"):
            raise _not_a_number(name, value)
        try:
            number = float(value)
        except (TypeError, ValueError, OverflowError):  # It is an array, or is far too large.
            raise _not_a_number(name, value) from None
        if number == number:
            is_whole = isinstance(value, Integral) and abs(number) <= LARGEST_COUNT
            extras[str(name)] = int(number) if is_whole else number
    return extras


def checked_text(text: object, limit: int = LONGEST_TEXT) -> str:
    """Return the text that an agent reported, in a form that can be stored.

    A text of more than `limit` characters loses its middle, since a reply's conclusion is at its
    end. Anything but text raises `ValueError`.
    """
    if not isinstance(text, str):
        raise ValueError(f"text must be a string, not {printable(repr(text), 40)}")
    if len(text) > limit:
        gap = f"\n[... the middle of these {len(text):,} characters is left out ...]\n"
        kept = (limit - len(gap)) // 2
        text = text[:kept] + gap + text[-kept:]
    return text.encode(errors="replace").decode()  # UTF-8 cannot hold half a surrogate pair.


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
    prior: float | None = None
    """The probability that a network gave the move before any search."""
    visits: int | None = None
    """How many simulations of a PUCT search began with the move."""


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

    It starts with the first move of `best`. After that, where several moves are equally good, each
    side takes the first.
    """


class Scorer(Protocol):
    """Gives a minimax agent's score for any position, so that its game tree can be drawn."""

    pruning: bool
    """Whether the agent uses alpha-beta, and so whether its tree shows cut-offs."""

    def score(self, position: Position, depth: int, searcher: int) -> int:
        """Return the score for the player to move, found by a search of `depth` plies.

        The heuristic judges the leaves from the view of `searcher`, who is player 0 or 1.
        """

    def line(self, position: Position, depth: int, start: str | None = None) -> tuple[str, ...]:
        """Return the best line of play from `position`, found by a search of `depth` plies.

        If a move is given as `start`, the line begins with it. Where several moves are equally
        good, each side takes the first.
        """

    def display_score(self, score: int) -> float:
        """Convert a score of the search to the scale that users are shown."""
