"""What the readers of results in CSV and in PGN share.

That is the record of one game, and the functions that read the many spellings of results and names.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from arena.core.errors import printable, quote
from arena.core.record import FORFEITS, Result


class ReportedGame(NamedTuple):
    """One game of a file of results, with the player who moved first in `first`."""

    line: int
    first: str
    second: str
    result: Result | None
    """The result, or None if the game is unfinished or both sides forfeited."""
    forfeit: bool = False
    start: str | None = None
    """Text that identifies the opening: empty for the usual start, or None if it is not given."""
    moves: str | None = None
    """The game's moves as text, by which repeats of a game are found. None if the file has none."""


class Columns(NamedTuple):
    """Where a file of results gives the two players and the result, as named with `--columns`.

    Each field is the heading of a table's column, or the name of a PGN tag.
    """

    first: str
    second: str
    result: str


class WrittenResult(NamedTuple):
    """What a result such as `1-0`, `draw` or `+/-` means."""

    result: Result | None
    """A draw, or who won: `FIRST` is the side whose score is written first.

    It is None if the game is unfinished or both sides forfeited.
    """
    forfeit: bool = False
    counts_discs: bool = False
    """Whether the result is a count of Othello's discs, such as `40-24`, with Black's first."""


_WORDS = {
    "first": WrittenResult(Result.FIRST),
    "second": WrittenResult(Result.SECOND),
    **dict.fromkeys(
        ("draw", "drawn", "tie", "tied", "jigo", "=-=", "1/2", "½"), WrittenResult(Result.DRAW)
    ),
    **dict.fromkeys(("tie(bothbad)", "both_bad"), WrittenResult(Result.DRAW)),
    **dict.fromkeys(
        ("+/-", "+--", "+-", "1f-0f", "1-0f", "1-0ff"), WrittenResult(Result.FIRST, True)
    ),
    **dict.fromkeys(
        ("-/+", "--+", "-+", "0f-1f", "0-1f", "0-1ff"), WrittenResult(Result.SECOND, True)
    ),
    **dict.fromkeys(("*", "", "?", "unfinished", "void"), WrittenResult(None)),
    **dict.fromkeys(("0-0", "-/-", "---", "0f-0f"), WrittenResult(None, True)),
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
"""The possible numbers of discs at the end of a game of Othello. The shortest game ends with 13."""


@lru_cache(maxsize=4096)
def read_result(text: str) -> WrittenResult | None:
    """Read a result in any of its usual spellings, or return None if `text` is not one."""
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
        return None if ours or theirs else WrittenResult(None, True)
    result = Result.FIRST if ours > theirs else Result.SECOND
    if ours == theirs:
        result = Result.DRAW
    return WrittenResult(result, counts_discs=ours + theirs in _DISCS)


@lru_cache(maxsize=64)
def is_forfeit(termination: str) -> bool:
    """Tell whether the stated reason for a game's end is a forfeit, such as `time forfeit`.

    Both Arena's words and those of PGN's `Termination` tag are understood.
    """
    return termination.strip().lower() in _FORFEITS


def unknown_result(text: str) -> str:
    """Return the error message for a result that cannot be read."""
    remedy = "Write first, second or draw; or 1-0, 0-1 or 1/2-1/2; or * if it is unfinished."
    if re.search(r"jan|feb|\d{4}", text.lower()):
        remedy += " If a spreadsheet made a date of it, format the column as text."
    return f"unknown result {quote(text.strip())}. {remedy}"


@lru_cache(maxsize=16384)
def clean_name(text: str) -> str:
    """Return a player's name in a standard form, so that names that look the same are equal.

    The result has no control characters, so it is safe to print in a terminal.
    """
    if not text.isascii():
        from ftfy import fix_encoding  # Slow to import.

        # Where UTF-8 was joined to Windows-1252, `Müller` has been read as `MÃ¼ller`.
        text = re.sub("[\u200b\ufeff]|ï»¿", "", fix_encoding(text))
    name = " ".join(unicodedata.normalize("NFC", text).split())
    return printable(name, len(name))
