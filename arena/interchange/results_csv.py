"""Reading game results from a table, as spreadsheets save it."""

import contextlib
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from arena.core.errors import InputError, Place, quote
from arena.core.options import loosely
from arena.core.record import Result
from arena.interchange.export import unescape_formula
from arena.interchange.results import (
    Columns,
    ReportedGame,
    WrittenResult,
    clean_name,
    is_forfeit,
    read_result,
    unknown_result,
)

LONGEST_CELL = 1 << 24
"""The most characters that one cell of a CSV file may hold.

It is large because a table of matches between chatbots may hold whole conversations.
"""

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 50
_PLAYER_HEADINGS = (
    ("first", "second"),
    ("white", "black"),
    ("first", "black"),
    ("white", "second"),
    ("modela", "modelb"),
    ("playera", "playerb"),
    ("player1", "player2"),
)
_RESULT_HEADINGS = ("result", "winner", "outcome", "score")
_PADDING = re.compile("^player(?=white|black)|(?<=.)(?:id|username|name|player)$")
_SOME_LINES = re.compile(r"(?s:.{1,65536}).*\n?")
_WINS = WrittenResult(Result.FIRST), WrittenResult(Result.SECOND)
_OWN_POINTS = {
    "1": _WINS[0],
    "0.5": WrittenResult(Result.DRAW),
    ".5": WrittenResult(Result.DRAW),
    "0": _WINS[1],
}
_GO_RESULT = re.compile(r"([bw])\+(?:[0-9.]*|r|resign|t|time|f|forfeit)", re.IGNORECASE)
_SGF_WIN = re.compile(r"[BbWw]\+")
_OPENING_HEADINGS = ("opening", "start", "startfen", "startposition", "fen")
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d|\d+[/.]\d+[/.]\d{4}\b|\d\d?:\d\d")
_NOT_MOVES = re.compile(r"\d{1,3}(?:[.,]\d+)?|[^\d\s]{0,8}")
"""Matches a cell of the `moves` column that lists no moves: a count, or a word such as `n/a`."""


@dataclass(frozen=True)
class _Header:
    """A table's header row, and the columns in it that matter."""

    delimiter: str
    line: int
    headings: list[str]
    columns: list[int]
    """The indexes of the columns for the first player, the second player and the result."""


def _heading(cell: str) -> str:
    """Reduce a cell of the header to one spelling, with no case, spaces or quotes."""
    return loosely(clean_name(cell)).strip('"')


def _stem(name: str) -> str:
    """Strip words such as `id` from a heading, so that `whiteid` and `playerwhite` give `white`."""
    return _PADDING.sub("", name)


def _find_header(path: Path, lines: Iterable[str], named: Columns | None) -> _Header:
    """Find the header row and the delimiter. A title or notes may come before the header."""
    wanted = [(*pair, result) for pair in _PLAYER_HEADINGS for result in _RESULT_HEADINGS]
    if named:
        wanted = [(_heading(named.first), _heading(named.second), _heading(named.result))]
    head = [line[:50_000] for line in islice(lines, _HEADER_WITHIN_LINES)]
    for number, line in enumerate(head, 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            headings = [_heading(cell) for cell in cells]
            present = {*headings, *map(_stem, headings)}
            if names := next(filter(present.issuperset, wanted), None):
                columns = [_column(Place(path, number), headings, name) for name in names]
                return _Header(delimiter, number, headings, columns)
    first, second, result = map(quote, named or wanted[0])
    number, line = next((each for each in enumerate(head, 1) if each[1].strip()), (1, ""))
    raise Place(path, number).error(
        f"found no header with the columns {first}, {second} and {result}, and no PGN tags. The "
        f"file starts with {quote(line.strip())}. Add such a header, or name the file's own "
        "columns with --columns FIRST,SECOND,RESULT."
    )


def _column(place: Place, headings: list[str], name: str) -> int:
    """Return the index of the column with a given name, or raise an error if two have that heading.

    Failing an exact match, take the first heading that only adds a word such as `id`. For `white`,
    either `white_id` or `white_name` will do.
    """
    found = name if name in headings else next(each for each in headings if _stem(each) == name)
    if headings.count(found) > 1:
        raise place.error(f"there are two columns called {quote(found)}. Rename one.")
    return headings.index(found)


def read_csv(
    path: Path, text: str, columns: Columns | None, warn: Callable[[str], None]
) -> Iterator[ReportedGame]:
    """Yield the games in a CSV table of results.

    Wherever the table's meaning has to be guessed, the function `warn` is called with a message.
    """
    header = _find_header(path, _lines(text), columns)
    results = _ResultColumn(header, columns is not None, _has_sgf_results(path, text, header), warn)
    play = _PlayColumns.among(header)
    width, (at_first, at_second, at_result) = len(header.headings), header.columns
    ending = header.headings.index("termination") if "termination" in header.headings else None
    winner = None  # A column of winners beside the results is checked against them.
    if not columns and "winner" in header.headings and header.headings[at_result] != "winner":
        winner = header.headings.index("winner")
    for line, row in _rows(path, text, header):
        cells = row if len(row) >= width else row + [""] * width
        first, second, result = _name(cells[at_first]), _name(cells[at_second]), cells[at_result]
        try:
            if len(row) > width and "".join(row[width:]).strip():
                raise InputError(
                    f"this row has more cells than the header. Put quotes around any cell "
                    f"that holds {quote(header.delimiter)}."
                )
            if not first or not second:
                raise InputError(
                    "this row does not name two players, each on one line. Fill them in, close "
                    "any open quote, or remove the row."
                )
            first, second, score = results.read(first, second, result)
            if winner is not None:
                _check_winner(_name(cells[winner]), first, second, score)
            start, moves = play.read(cells) if play else (None, None)
        except InputError as error:
            if _is_no_game(cells, header):
                continue
            raise Place(path, line).error(str(error)) from None
        forfeit = score.forfeit or (ending is not None and is_forfeit(cells[ending]))
        yield ReportedGame(line, first, second, score.result, forfeit, start, moves)


def _has_sgf_results(path: Path, text: str, header: _Header) -> bool:
    """Tell whether any result in a table is written as in SGF, Go's file format, such as `B+R`.

    If so, a result of `0` means a draw, and not that the first player scored nothing.
    """
    if "+" not in text or not _SGF_WIN.search(text):  # This spares most files a second reading.
        return False
    *players, result = header.columns
    rows = (row for _, row in _rows(path, text, header) if len(row) > max(header.columns))
    return any(
        _GO_RESULT.fullmatch(row[result].strip()) and all(row[result] != row[p] for p in players)
        for row in rows
    )


class _PlayColumns(NamedTuple):
    """The indexes of a table's columns of openings and moves, with None for any that is absent.

    These columns serve to find games that are repeats of one another.
    """

    opening: int | None
    moves: int | None
    opening_plies: int | None

    @classmethod
    def among(cls, header: _Header) -> "_PlayColumns | None":
        at = {name: n for n, name in enumerate(header.headings) if n not in header.columns}
        opening = next((at[name] for name in _OPENING_HEADINGS if name in at), None)
        if opening is None and "moves" not in at:
            return None
        return cls(opening, at.get("moves"), at.get("openingplies"))

    def read(self, cells: list[str]) -> tuple[str | None, str | None]:
        """Return the texts that identify a row's opening and its moves. Each is None if absent."""
        start = "" if self.opening is None else _opening(cells[self.opening])
        if self.moves is None:
            return start or None, None
        moves = cells[self.moves]
        plies = None if self.opening_plies is None else _opening_plies(cells[self.opening_plies])
        if plies is None:
            return start or None, None if _NOT_MOVES.fullmatch(moves.strip()) else moves
        return " ".join([start, *moves.split(None, plies)[:plies]]) if plies else start, moves


@lru_cache(maxsize=16384)
def _opening(cell: str) -> str:
    """Return the text of a cell in the column of openings, or "" if it is a date or a time.

    A column headed `start` is taken to hold openings, but in some tables it says when a game began.
    """
    return "" if _DATE_OR_TIME.match(cell.strip()) else cell.strip()


@lru_cache(maxsize=256)
def _opening_plies(cell: str) -> int | None:
    """Read the number of an opening's plies, or return None if the cell is empty."""
    if not cell.strip():
        return None
    with contextlib.suppress(ValueError):
        if (plies := float(cell.replace(",", "."))).is_integer() and 0 <= plies < LONGEST_CELL:
            return int(plies)
    raise InputError(f'"opening_plies" is {quote(cell)}. Write a whole number, or nothing.')


def _check_winner(name: str, first: str, second: str, score: WrittenResult) -> None:
    """Raise `InputError` if the winner that a row names contradicts the row's score.

    That happens in tables that put the winner's score first, whoever moved first.
    """
    is_rated = score.result and first != second
    if is_rated and name in (first, second) and score.result != _WINS[name != first].result:
        raise InputError(
            f"the winner is given as {quote(name)}, but the result says otherwise. Say which "
            "column counts, with --columns FIRST,SECOND,RESULT."
        )


class _ResultColumn:
    """Reads the cells in a table's column of results.

    A cell holds a score such as `1-0`, or it says who won: by name, by the heading of that player's
    column, or by colour.
    """

    def __init__(
        self, header: _Header, is_named: bool, is_sgf: bool, warn: Callable[[str], None]
    ) -> None:
        *players, result = (header.headings[column] for column in header.columns)
        self._warn, self._is_sgf = warn, is_sgf
        self._first = players[0]
        is_a_score = "score" in result or "points" in result
        self._holds_names = not is_a_score
        self._prefers_names = result != "result" and not is_a_score
        # Under `winner`, a 0 or a 1 may as well be the number of a seat.
        self._holds_points = is_a_score or "result" in result or "outcome" in result
        self._by_colour = not is_named and _stem(players[0]) == "white"
        self._black_is_left = self._by_colour and header.columns[1] < header.columns[0]
        self._has_colours = any("white" in name or "black" in name for name in players)
        is_swapped = "black" in players[0] or "white" in players[1]
        is_swapped |= is_sgf and not self._has_colours  # In Go, Black moves first.
        self._winners = {
            word: win
            for words in (players, map(_stem, players))
            for word, win in zip(words, _WINS, strict=True)
        } | {"white": _WINS[is_swapped], "black": _WINS[not is_swapped]}
        self._meaning = lru_cache(maxsize=16384)(self._work_out)

    def read(self, first: str, second: str, cell: str) -> tuple[str, str, WrittenResult]:
        """Return a row's two players, with the one who moved first in front, and their result."""
        score, name = self._meaning(cell)
        may_be_name = self._prefers_names or not score or name in _OWN_POINTS
        if self._holds_names and may_be_name and name in (first, second):
            by_name = _WINS[name != first]
            if score not in (None, by_name):
                raise InputError(
                    f"{quote(name)} is both a player and a result. Rename the player, or call "
                    'the column "score" if it never holds a name.'
                )
            return first, second, by_name
        if not score:
            raise InputError(f"{unknown_result(cell)} The winner's name will do too.")
        if score.counts_discs and self._by_colour:  # In Othello, Black moves first.
            return second, first, score
        return first, second, score

    def _work_out(self, cell: str) -> tuple[WrittenResult | None, str]:
        """Read a cell of the column of results in two ways: as a result (or None), and as a name.

        Both are returned, since the cell may hold either a score or the name of the winner.
        """
        word, score = _heading(cell), read_result(cell) or self._own_points(cell)
        if word not in self._winners:
            word = _side_that_won(cell)
        if word in ("white", "black") and not self._has_colours:
            side = "Black" if self._is_sgf else "White"
            self._warn(f"No column names a colour, so {side} is taken to be the first player.")
        if score and score.result in (Result.FIRST, Result.SECOND) and self._by_colour:
            self._warn_of_order(score)
        return score or self._winners.get(word), _name(cell)

    def _own_points(self, cell: str) -> WrittenResult | None:
        """Read a bare 1, 0.5 or 0 as the first player's points. Return None for anything else.

        In a table whose results are written as in Go's SGF files, only 0 is read, and it means a
        draw.
        """
        number = re.sub(r"\.0+$|(?<=\.5)0+$", "", cell.strip().replace(",", "."))
        if self._is_sgf:
            return WrittenResult(Result.DRAW) if number == "0" else None
        if not self._holds_points or number not in _OWN_POINTS:
            return None
        self._warn(
            f"A result of 1, 0.5 or 0 is read as the points of {quote(self._first)}. If they are "
            "the other player's, name that column first in --columns FIRST,SECOND,RESULT."
        )
        return _OWN_POINTS[number]

    def _warn_of_order(self, score: WrittenResult) -> None:
        if score.counts_discs != self._black_is_left:
            side = "Black" if score.counts_discs else "White"
            self._warn(
                f"Results are read with {side}'s score first, though {side}'s column comes second. "
                "If that is wrong, give the order with --columns FIRST,SECOND,RESULT."
            )


def _side_that_won(cell: str) -> str:
    """Reduce a cell such as `White`, `White wins` or Go's `W+3.5` to the side, `white`."""
    if go := _GO_RESULT.fullmatch(cell.strip()):
        return "black" if go[1] in "bB" else "white"
    return re.sub("(?<=.)(?:wins?|won)$", "", _heading(cell))


def _lines(text: str) -> Iterator[str]:
    """Yield a text's lines, a piece of it at a time, so that a huge file is never copied whole."""
    return chain.from_iterable(io.StringIO(piece[0]) for piece in _SOME_LINES.finditer(text))


def _rows(path: Path, text: str, header: _Header) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows under the header, each with the number of the line that it starts on."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    # The added blank line is the last row, unless an open quote has swallowed it.
    lines = chain(islice(_lines(text), header.line, None), ["\n"])
    reader = csv.reader(
        lines, delimiter=header.delimiter, skipinitialspace=header.delimiter != "\t"
    )
    line = here = header.line + 1
    try:
        for row in reader:
            here, line = line, header.line + reader.line_num + 1
            if row:
                yield here, row
    except csv.Error as error:
        raise Place(path, line).error(f"cannot read this row: {error}. Check its quotes.") from None
    if row:
        raise Place(path, here).error("a quote in this row never ends. Close it.")


def _is_no_game(cells: list[str], header: _Header) -> bool:
    """Whether a row is empty, is a remark, or repeats the header where two files were joined."""
    return (
        not any(cells[column].strip() for column in header.columns)
        or (cells[0].startswith("#") and not any(cells[1:]))
        or [_heading(cell) for cell in cells[: len(header.headings)]] == header.headings
    )


@lru_cache(maxsize=16384)
def _name(cell: str) -> str:
    """Return the player's name in a cell, or an empty string if it cannot be a name."""
    return "" if "\n" in cell.strip() else unescape_formula(clean_name(cell))
