"""Users' float scores on the search's integer scale, with nothing rounded."""

import math
import numbers
import struct

_FLOAT, _WORD = struct.Struct("d"), struct.Struct("q")


def to_score(number: object) -> int | None:
    """None unless `number` is a finite real. Positive floats sort as their bit patterns do."""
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
    size: float = _FLOAT.unpack(_WORD.pack(abs(score)))[0]
    return size if score >= 0 else -size
