"""A game in someone else's file of results, and the ways that people write a result or a name."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from arena.core.errors import printable, quote
from arena.core.record import FORFEITS, Result


class Reported(NamedTuple):
    line: int
    first: str
    second: str
    result: Result | None
    """None if the game is unfinished, or if both sides forfeited."""
    forfeit: bool = False
    start: str | None = None
    """Tells one opening from another. Empty for the usual start; None if the file does not say."""
    moves: str | None = None
    """Tells one game from another. None if the file does not say."""


class Columns(NamedTuple):
    """The headings of a table, or the tags of PGN, as the user has named them."""

    first: str
    second: str
    result: str


class Score(NamedTuple):
    result: Result | None
    """`FIRST` is whoever is scored first. None if there is nothing to rate."""
    forfeit: bool = False
    counts_discs: bool = False
    """Othello's discs, of which Black's come first."""


_WORDS = {
    "first": Score(Result.FIRST),
    "second": Score(Result.SECOND),
    **dict.fromkeys(
        ("draw", "drawn", "tie", "tied", "jigo", "=-=", "1/2", "½"), Score(Result.DRAW)
    ),
    **dict.fromkeys(("tie(bothbad)", "both_bad"), Score(Result.DRAW)),
    **dict.fromkeys(("+/-", "+--", "+-", "1f-0f", "1-0f", "1-0ff"), Score(Result.FIRST, True)),
    **dict.fromkeys(("-/+", "--+", "-+", "0f-1f", "0-1f", "0-1ff"), Score(Result.SECOND, True)),
    **dict.fromkeys(("*", "", "?", "unfinished", "void"), Score(None)),
    **dict.fromkeys(("0-0", "-/-", "---", "0f-0f"), Score(None, True)),
}
_FORFEITS = (
    *FORFEITS,
    "time forfeit",
    "rules infraction",
    "illegal move",
    "stalled connection",
    "abandoned",
)
_POINTS = re.compile(r"([0-9]{1,2}(?:\.[05])?)-([0-9]{1,2}(?:\.[05])?)")
_DISCS = range(13, 65)
"""The shortest game of Othello ends with 13 on the board."""


@lru_cache(maxsize=4096)
def read_score(text: str) -> Score | None:
    """None if `text` is not a result."""
    spelling = re.sub("[\u2010-\u2015\u2212:]", "-", clean_name(text).lower().replace(" ", ""))
    # An apostrophe or ="..." is how people stop a spreadsheet from making a date of 1-0.
    spelling = re.sub(r"""^(?:'|=?"|=(?=\d))(.+?)["']?$""", r"\1", spelling)
    if spelling in _WORDS:
        return _WORDS[spelling]
    points = _POINTS.fullmatch(re.sub("1/2|½", "0.5", spelling).replace(",", "."))
    if not points:
        return None
    ours, theirs = map(float, points.groups())
    if ours + theirs < 1:
        return None if ours or theirs else Score(None, True)
    result = Result.DRAW if ours == theirs else Result.FIRST if ours > theirs else Result.SECOND
    return Score(result, counts_discs=ours + theirs in _DISCS)


@lru_cache(maxsize=64)
def is_forfeit(termination: str) -> bool:
    """In Arena's words, or in those of PGN."""
    return termination.strip().lower() in _FORFEITS


def unknown_result(text: str) -> str:
    remedy = "Write first, second or draw; or 1-0, 0-1 or 1/2-1/2; or * if it is unfinished."
    if re.search(r"jan|feb|\d{4}", text.lower()):
        remedy += " If a spreadsheet made a date of it, format the column as text."
    return f"unknown result {quote(text.strip())}. {remedy}"


@lru_cache(maxsize=16384)
def clean_name(text: str) -> str:
    """One spelling for names that look the same, with nothing that a terminal would obey."""
    if not text.isascii():
        from ftfy import fix_encoding  # Slow to import.

        # Where UTF-8 was joined to Windows-1252, `Müller` has been read as `MÃ¼ller`.
        text = re.sub("[\u200b\ufeff]|ï»¿", "", fix_encoding(text))
    name = " ".join(unicodedata.normalize("NFC", text).split())
    return printable(name, len(name))
