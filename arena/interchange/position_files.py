"""Reading files of positions: test sets, with the answers beside them, and books of openings.

Such a file has a position on each line. A book may also be games in PGN or PDN.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from arena.core.digest import digest
from arena.core.errors import InputError, Place, quote
from arena.core.game import Game
from arena.core.messages import notify
from arena.core.options import loosely
from arena.core.position import Position, line_to, read_position
from arena.core.text import read_text
from arena.interchange.export import unescape_formula
from arena.interchange.pgn import PgnGame, PgnIndex, is_pgn, read_games

MAX_MEGABYTES = 512

_QUOTE_OR_COMMENT = re.compile(r'("[^"]*")|(?:^|\s)#.*')
_TWO_NUMBERS = re.compile(r"\d+[\s,]+[1-9]\d*")
_WORD_AND_SCORE = re.compile(r"([^\s,;]+)[\s,;]+([-+]?[0-9]{1,9})")


@dataclass(frozen=True)
class PositionLine:
    """One line of a file of positions, with any answer that a test set gives beside the position.

    The moves in an answer are spelled as in the file. `Position.play` reads them.
    """

    place: Place
    text: str
    """The text of one line of a file of positions, without any `#` comment or column of scores."""
    score: int | None = None
    """The score that the file gives the position, if any: the 11 in Connect Four's `32164625 11`.
    """

    @property
    def best_moves(self) -> list[str]:
        """The moves that a line of EPD lists under `bm`, for "best move"."""
        return self._operands("bm")

    @property
    def moves_to_avoid(self) -> list[str]:
        """The moves that a line of EPD lists under `am`, for "avoid move"."""
        return self._operands("am")

    @property
    def margins(self) -> Mapping[str, int]:
        """Maps each move listed beside the position to the final lead of the player who makes it.

        Test sets for Othello write these after the position, as in `; G8:+18; H1:+12;`.
        """
        found = re.findall(r";\s*(\w+)\s*:\s*([-+]?[0-9]{1,9})\b", self.text)
        return {move.lower(): int(margin) for move, margin in found}

    def _operands(self, opcode: str) -> list[str]:
        unquoted = re.sub(r'"[^"]*"', "", self.text)
        found = re.search(rf"[\s;]{opcode}\s([^;]*)", unquoted)
        return found[1].replace(",", " ").split() if found else []


class OpeningBook(NamedTuple):
    """A file of openings for games to start from, as named in a tournament's config."""

    path: Path
    named_at: Place
    """Where the config names the file. An error about the file as a whole is reported there."""
    is_shuffled: bool = False


class BookLine(NamedTuple):
    """One opening from a book: the position that it leads to, and its place in the file.

    The position may be one in which the game is already over.
    """

    position: Position
    place: Place


def read_position_at(
    place: Place, text: str, game: Game[Any], *, stop_at_end: bool = False
) -> Position:
    """Read a position from text. An error names `place`, the file and line that the text is from.

    The text may be a cell of `games.csv`, with the apostrophe that guards it from spreadsheets.
    """
    with place.blamed():
        return read_position(game, unescape_formula(text), stop_at_end=stop_at_end)


def read_position_file(path: Path, game: Game[Any]) -> list[tuple[PositionLine, Position]]:
    """Read every line of a file of positions. Return each line with its position."""
    lines = _PositionLines(path, read_text(path, MAX_MEGABYTES), game)
    return [(line, read_position_at(line.place, line.text, game)) for line in lines]


def read_book(
    book: OpeningBook, game: Game[Any], plies: int | None, seed: int
) -> Iterator[BookLine]:
    """Yield the openings in a file of openings, each cut to at most `plies` plies if that is given.

    The file may be huge, so an opening is checked only when the caller asks for it. The order of
    the openings does not depend on how many the caller asks for.
    """

    def indexes(count: int) -> list[int]:
        order = list(range(count))
        if book.is_shuffled:
            Random(digest("book", seed)).shuffle(order)
        return order

    path = book.path
    with book.named_at.blamed():
        text = read_text(path, MAX_MEGABYTES)
        if not is_pgn(path, text):
            lines = _PositionLines(path, text, game)
            return (_opening_on_line(lines[at], game, plies) for at in indexes(len(lines)))
        if game.pgn is None:
            remedy = f"For {game}, write a position on each line."
            raise Place(path).error(f"PGN is for chess, and PDN for checkers. {remedy}")
    games = read_games(path, text)
    if book.is_shuffled:
        index = PgnIndex(path, text)
        games = (each for at in indexes(len(index)) for each in index.read(at))
    return _openings_of_games(path, games, game, game.pgn.variants, plies)


def _opening_on_line(line: PositionLine, game: Game[Any], plies: int | None) -> BookLine:
    position = read_position_at(line.place, line.text, game, stop_at_end=True)
    if plies is not None and plies < len(position.history):
        position = line_to(position)[plies]
    return BookLine(position, line.place)


def _openings_of_games(
    path: Path,
    pgn_games: Iterable[PgnGame],
    game: Game[Any],
    variants: Iterable[str],
    plies: int | None,
) -> Iterator[BookLine]:
    """Yield an opening for each game of a PGN or PDN file: the position that its moves lead to.

    If `plies` is given, only that many of each game's moves are played.
    """
    usual_start = Position(game, game.start())
    standard = {"", *map(loosely, variants)}
    # The games of a book share their first moves, and reading SAN is slow. So each move's result
    # is kept, by the id of the position before it. That position is kept too, to keep its id.
    played: dict[tuple[int, str], tuple[Position, Position]] = {}
    written = None
    for written in pgn_games:
        tags, tag_lines = written.tags, written.tag_lines
        for tag in ("variant", "gametype"):
            if tag in tags and loosely(tags[tag].partition(",")[0]) not in standard:
                message = f"{quote(tags[tag])} is not standard {game}. Remove the game."
                raise Place(path, tag_lines[tag]).error(message)
        position = usual_start
        if "fen" in tags:
            place = Place(path, tag_lines["fen"])
            if not tags["fen"].strip():
                raise place.error("expected FEN, but found nothing.")
            position = read_position_at(place, tags["fen"], game)
        for move, line in zip(written.moves[:plies], written.move_lines, strict=False):
            if move == "(":
                raise Place(path, line).error('this variation never ends. Add its ")".')
            if position.outcome:  # People play on after a repetition that nobody claims.
                break
            key = id(position), move
            if key not in played:
                with Place(path, line).blamed():
                    played[key] = position, position.play(move)
            _, position = played[key]
        yield BookLine(position, Place(path, written.line))
    if written is None:
        raise Place(path).error("the file holds no game, only comments.")


class _PositionLines:
    """The lines of a file of positions, without blank lines and `#` comments.

    A line is split into its position and its score only when it is asked for.
    """

    def __init__(self, path: Path, text: str, game: Game[Any]) -> None:
        self._path, self._rows = path, text.split("\n")
        self._kept = [at for at, row in enumerate(self._rows) if row.lstrip()[:1] not in ("", "#")]
        if not self._kept:
            raise Place(path).error("the file holds no position, only comments.")
        self._has_scores = self._ends_in_scores(game)

    def __len__(self) -> int:
        return len(self._kept)

    def __getitem__(self, index: int) -> PositionLine:
        at = self._kept[index]
        place, text = Place(self._path, at + 1), _without_comment(self._rows[at])
        if self._has_scores and (split := _WORD_AND_SCORE.fullmatch(text)):
            return PositionLine(place, split[1], int(split[2]))
        return PositionLine(place, text)

    def __iter__(self) -> Iterator[PositionLine]:
        return map(self.__getitem__, range(len(self)))

    def _texts(self) -> Iterator[str]:
        return (_without_comment(self._rows[at]) for at in self._kept)

    def _ends_in_scores(self, game: Game[Any]) -> bool:
        """Whether the last number on each line is a score, and not another move.

        One line, such as `251 4` in Connect Four, may read both ways, so the whole file decides.
        """

        def plies_in(text: str) -> int:
            return len(game.split_moves(_WORD_AND_SCORE.sub(r"\1", text)))

        if not all(map(_WORD_AND_SCORE.fullmatch, self._texts())):
            return False
        if all(_TWO_NUMBERS.fullmatch(text) and plies_in(text) == 1 for text in self._texts()):
            return False  # Each line is two moves, with the usual space between them.
        if any(_is_board(text, game) for text in self._texts()):
            return False  # The number is the player to move.
        if not all(_is_position(text, game) for text in self._texts()):
            return True
        # Every line reads both ways. The longer the lines are, the likelier it is to be a score.
        lengths = [plies_in(text) for text in self._texts()]
        plies = max(lengths)
        longest = Place(self._path, self._kept[lengths.index(plies)] + 1)
        doubt, remedy = "the last number could be a score or another move", "Put + before a score"
        if plies >= 4:
            raise longest.error(f"{doubt}. {remedy}, or join a move on.")
        if plies > 1:
            notify(str(longest.error(f"{doubt}, and is read as a move. {remedy}.")))
        return False


def _without_comment(row: str) -> str:
    return (_QUOTE_OR_COMMENT.sub(r"\1", row) if "#" in row else row).strip()


def _is_board(text: str, game: Game[Any]) -> bool:
    """Whether a line spells out a board, and is not a list of moves."""
    try:
        return game.read_position(text) is not None
    except InputError:
        return False


def _is_position(text: str, game: Game[Any]) -> bool:
    try:
        read_position(game, text)
    except InputError:
        return False
    return True
