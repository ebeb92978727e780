"""Measuring text, and shortening agents' names. Names that differ always get labels that differ."""

import re
from collections import Counter
from collections.abc import Iterable

from wcwidth import wcswidth, wcwidth

_WORD = re.compile(r"(?:[^\W_]+=[^,:]+|[^\W\d_]+|\d+(?:\.\d+)?)[\W_]*|[\W_]+")
"""Matches one word or number of an agent's name, with the punctuation that follows it.

An option and its value, such as `depth=3`, count as one word, which ends at any colon.
"""


def width_of(text: str) -> int:
    """Return how many columns of a terminal `text` fills. A Chinese character fills two."""
    if text.isascii():
        return len(text)
    width = wcswidth(text)
    return width if width >= 0 else len(text)  # wcswidth gives -1 for a control character.


def pad(text: str, width: int, align: str) -> str:
    """Add spaces until `text` fills `width` columns, aligned to the "left" or the "right"."""
    spaces = " " * (width - width_of(text))
    return text + spaces if align == "left" else spaces + text


def shorten(text: str, width: int) -> str:
    """Fit `text` to `width` by cutting out its middle, as related names often differ at the end."""
    if width_of(text) <= width:
        return text
    head, tail = list(text[: width // 2]), list(text[-((width - 1) // 2) :])
    while sum(max(wcwidth(char), 1) for char in head + tail) >= width:
        if len(head) > len(tail):
            del head[-1]
        else:
            del tail[0]
    return f"{''.join(head)}…{''.join(tail)}"


def short_names(names: Iterable[str], width: int) -> dict[str, str]:
    """Map each name to a label of about `width`, by dropping the words that most names share.

    Labels that would be the same are given more room, until they differ.
    """
    words = {name: _WORD.findall(name) for name in names}
    uses = Counter(word for each in words.values() for word in {*map(_bare, each)})
    short: dict[str, str] = {}
    clashing = list(words)
    while clashing:
        short |= {name: _drop_common_words(words[name], uses, width) for name in clashing}
        counts = Counter(short.values())
        clashing = [name for name, text in short.items() if counts[text] > 1 and text != name]
        width += 1
    return short


def _drop_common_words(words: list[str], uses: Counter[str], width: int) -> str:
    """Shorten a name to `width` by replacing words with `…`, first those that most names share.

    Words that are equally common are dropped together, so that similar names are cut alike.
    """
    text = "".join(words)
    for too_common in sorted({uses[_bare(word)] for word in words}, reverse=True)[:-1]:
        if width_of(text) > width:
            kept = (word if uses[_bare(word)] < too_common else "…" for word in words)
            text = re.sub("…+", "…", "".join(kept))
    return shorten(text, width)


def _bare(word: str) -> str:
    """Return a word without its comma, so that an option counts alike wherever it stands."""
    return word.removesuffix(",")
