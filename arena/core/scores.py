"""One integer scale for everything that a search can find, from the mover's point of view.

    -WIN ... -PROVEN | heuristic scores, with DRAW = 0 | PROVEN ... WIN - 2, WIN - 1, WIN
    lost sooner                                                                won sooner

A win in n plies is `WIN - n`. A game that is won by a margin scores `WIN + margin` instead,
however long it takes. Negating a score gives the opponent's view.
"""

import math
import numbers
import struct
from typing import Literal, TypeAlias

DRAW = 0
PROVEN = 0x7FF0 << 48
"""Scores beyond this are proven wins. It is above the bits of every finite float, so that any float
can be a heuristic's score.
"""
WIN = PROVEN + (1 << 20)
INFINITY = WIN + (1 << 20)
IN_PLAY = INFINITY + 1
"""Not a score: what `Rules.result` says of an unfinished game."""

DISPLAYED_WIN = 1_000_000_000
"""Users see a win as this number, less the plies to the win or plus its margin."""

Value: TypeAlias = Literal["win", "draw", "loss"]


def plies_later(score: int, plies: int) -> int:
    """Return what `score` is worth to the same player when it is `plies` further away."""
    if PROVEN < score <= WIN:
        return score - plies
    if -WIN <= score < -PROVEN:
        return score + plies
    return score


def by_margin(margin: int) -> int:
    """Return the score of a game that the mover wins by `margin`, or loses if it is negative."""
    if margin == 0:
        return DRAW
    return margin + WIN if margin > 0 else margin - WIN


def margin_of(exact_score: int) -> int:
    """Return the mover's final lead, in a game that is won by a margin. It undoes `by_margin`."""
    if exact_score == DRAW:
        return 0
    return exact_score - WIN if exact_score > 0 else exact_score + WIN


def is_decisive(score: int) -> bool:
    """Whether `score` is a proven win or loss."""
    return abs(score) > PROVEN


def value_of(exact_score: int) -> Value:
    """Say whether an exact score is a win, a draw or a loss for the mover."""
    if exact_score == DRAW:
        return "draw"
    return "win" if exact_score > 0 else "loss"


def plies_of(score: int) -> int | None:
    """Return the plies to a proven win or loss, or None if the score does not say."""
    return WIN - abs(score) if PROVEN < abs(score) <= WIN else None


_FLOAT, _WORD = struct.Struct("d"), struct.Struct("q")


def to_score(number: object) -> int | None:
    """Convert a user's number to a score, or return None if it is not a finite real number.

    The score is the float's own bits, which sort as the floats do and lose no digit.
    """
    try:
        if not (isinstance(number, numbers.Real) or hasattr(number, "__float__")):
            return None
        value = float(number)
    except (TypeError, ValueError, OverflowError):
        return None
    if not math.isfinite(value):
        return None
    size: int = _WORD.unpack(_FLOAT.pack(abs(value)))[0]
    return size if value > 0 else -size


def from_score(score: int) -> float:
    """Convert a score back to the user's float that `to_score` made it from."""
    size: float = _FLOAT.unpack(_WORD.pack(abs(score)))[0]
    return size if score >= 0 else -size
