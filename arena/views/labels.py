"""Short labels for long names. Names that differ always get labels that differ."""

import re
from collections import Counter
from collections.abc import Iterable

from arena.views.layout import shorten, width_of

_WORD = re.compile(r"(?:[^\W_]+=[^,]+|[^\W\d_]+|\d+(?:\.\d+)?)[\W_]*|[\W_]+")
"""A word or a number, with the marks that follow it. An option and its value are one word."""


def cut_names(names: Iterable[str], width: int) -> dict[str, str]:
    """As much of each name's two ends as fits, or `short_names` if two would then be the same."""
    cut = {name: shorten(name, width) for name in names}
    return cut if len(set(cut.values())) == len(cut) else short_names(cut, width)


def short_names(names: Iterable[str], width: int) -> dict[str, str]:
    """A label for each name. One that is too wide loses the words that most others have too.

    Labels that would be the same are given more than `width`, until they differ.
    """
    words = {name: _WORD.findall(name) for name in names}
    uses = Counter(word for each in words.values() for word in set(each))
    short: dict[str, str] = {}
    clashing = list(words)
    while clashing:
        short |= {name: _abridged(words[name], uses, width) for name in clashing}
        counts = Counter(short.values())
        clashing = [name for name, text in short.items() if counts[text] > 1 and text != name]
        width += 1
    return short


def _abridged(words: list[str], uses: Counter[str], width: int) -> str:
    """Words that are equally common go together, so that similar names are cut alike."""
    text = "".join(words)
    for too_common in sorted({uses[word] for word in words}, reverse=True)[:-1]:
        if width_of(text) > width:
            text = re.sub("…+", "…", "".join(w if uses[w] < too_common else "…" for w in words))
    return shorten(text, width)
