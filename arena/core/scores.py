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
"""The boundary between estimates and proofs: a higher score is a proven win.

A heuristic's float becomes a score by reading its bits as an integer. This number is larger than
any finite float read in that way, so a heuristic may return any of them.
"""
WIN = PROVEN + (1 << 20)
INFINITY = WIN + (1 << 20)
IN_PLAY = INFINITY + 1
"""Not a score: what `Rules.result` says of an unfinished game."""

DISPLAYED_WIN = 1_000_000_000
"""The score that users are shown for a win.

The plies until the win are subtracted from it or, in a game that is won on points, the winner's
lead is added.
"""

Value: TypeAlias = Literal["win", "draw", "loss"]


def plies_later(score: int, plies: int) -> int:
    """Return what `score` is worth to the same player when it is `plies` further away.

    A later win is worth less, and a later loss is less bad. Other scores do not change.
    """
    if PROVEN < score <= WIN:
        return score - plies
    if -WIN <= score < -PROVEN:
        return score + plies
    return score


def by_margin(margin: int) -> int:
    """Return the score of a game that the mover wins by `margin` points, or loses if negative."""
    if margin == 0:
        return DRAW
    return margin + WIN if margin > 0 else margin - WIN


def margin_of(exact_score: int) -> int:
    """Return the mover's final lead in points, given a proven score. It undoes `by_margin`."""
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
    """Convert a number from a user's heuristic to the integer score that the search uses.

    Return None if it is not a finite real number. The score is the float's own bits, read as an
    integer, so scores sort as the floats do and lose no digit.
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
