"""Putting numbers and lists into sentences, and sorting names as people would."""

import re
from collections.abc import Sequence

_PLURALS = {"ply": "plies", "loss": "losses"}


def counted(number: int, noun: str) -> str:
    """Write a number with its noun, such as `1 game` or `1,200 games`."""
    return f"{number:,} {noun if number == 1 else _PLURALS.get(noun, noun + 's')}"


def listed(words: Sequence[str], most: int = 8) -> str:
    """Join words as `a, b and c`. A list longer than `most` is cut, and ends `and 5 more`."""
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def naturally(name: str) -> list[tuple[str, int]]:
    """Return a sort key that compares the numbers in names by value, so net9 comes before net10."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", name.lower())]
