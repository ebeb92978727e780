"""Reading games from PGN, the file format of chess, and from PDN, that of checkers.

Moves stay text, so no rules are needed. The reader is lenient, as real files are loosely written.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path

from arena.core.errors import Place

_ENDINGS = frozenset(("1-0", "0-1", "1/2-1/2", "½-½", "2-0", "0-2", "1-1", "*"))
"""The results that end a game's moves. `0-0` is left out, as people also write it for castling."""
# Tidy tags are taken a block at a time, and moves a line at a time, which is much quicker.
_TOKEN = re.compile(
    r"""\s*+(?:
        (?P<tags>(?:\[\w++\ "[^"\\\n]*+"\]\n)++)
      | (?P<tag>\[\s*(?P<key>[^\s"\[\]]++)\s*"(?:(?P<value>(?:[^\\\n]|\\.)*?|.*?)"\s*\])?)
      | (?P<comment>\{[^}]*\}? | ;.* | ^%.*)
      | (?P<moves>[()*] | \S[^\[{;()*\n]*)
      | \Z)""",
    re.VERBOSE | re.MULTILINE,
)
_COMMENT = r"\{[^}]*+\}? | ;.*+ | ^%.*+"
_END = r"""(?: \* | (?:(?<=\s1)-[01] | (?<=\s0)-[12] | (?<=\s2)-0 | (?<=/2)-1/2 | -½)(?!\S) )
    (?!\s*\))"""
"""A pattern for the result that ends a game: `*`, or a result such as `1-0` from its dash on.

It does not match before `)`, where the result only ends a variation (a side line in brackets).
"""
_WHOLE_GAME = re.compile(
    rf"""(?: \s++ | \[[^\n{{]*\]\n? | \[.*+ | {_COMMENT} )*+  # Its tags,
    (?: [^\[{{;%*-]++ | {_COMMENT} | (?!{_END})[%*-] )*+     # its moves,
    (?:{_END})?                                             # and its result.""",
    re.VERBOSE | re.MULTILINE,
)
_ONCE_A_GAME = ("event", "site", "date", "round", "white", "black", "red", "result", "fen", "setup")
_FIRST_MOVE = re.compile(r"1\.(?! *[.…])")
_SPACED_MOVE = re.compile(r"\b(\d\d?) *([-x]) *(?=\d)")
_ESCAPE = re.compile(r'\\(["\\])')
_BOOK = re.compile(r"\{\s*book\s*[,}]", re.IGNORECASE)
_SIGNS_OF_PGN = re.compile(
    r'^[ \t]*\[ *(?:(?:Event|White|Black|GameType) *"|FEN *".*\]\s*\*)', re.MULTILINE
)


@dataclass(slots=True)
class PgnGame:
    """One game of a PGN or PDN file, with the line numbers of its tags and its moves."""

    line: int
    tags: dict[str, str]
    """Maps the name of each tag, such as `[White "Ada"]`, to its value, in the order of the file.

    The names are in lower case.
    """
    tag_lines: dict[str, int]
    moves: list[str]
    """The moves that were played, as text, without the variations (side lines) in brackets.

    A bracket that has no partner is left among the moves.
    """
    move_lines: list[int]
    book: int = 0
    """How many moves came from an opening book, judging by the last `{book}` comment."""
    result: str | None = None
    """The result that is written after the moves, which may differ from the `Result` tag."""


def is_pgn(path: Path, text: str) -> bool:
    """Tell from a file's name, or else from the start of its text, whether it is PGN or PDN."""
    return path.suffix.lower() in (".pgn", ".pdn") or bool(_SIGNS_OF_PGN.search(text[:10_000]))


def read_games(path: Path, text: str, line: int = 1) -> Iterator[PgnGame]:
    """Yield the games in some PGN or PDN text. `line` is the text's first line number in its file.

    A game ends at its result, or else where the next one starts.
    """
    game, counted_to = None, 0
    variations: list[int] = []  # For each open variation, how many moves came before it.
    words = _Words()
    for token in _TOKEN.finditer(text):
        if not (kind := token.lastgroup):
            break
        found, start = token[kind], token.start(kind)
        line, counted_to = line + text.count("\n", counted_to, start), start
        if kind == "comment":
            if found[0] == "{" and (found[-1] != "}" or '\n[White "' in found):
                raise Place(path, line).error('this comment never ends. Close it with "}".')
            if game and not variations and _BOOK.match(found):
                game.book = len(game.moves)
        elif kind != "moves":
            # Keys and values alternate in `parts`.
            parts = found.split('"') if kind == "tags" else _untidy_tag(token, Place(path, line))
            for row in range(len(parts) // 2):
                key = parts[2 * row].strip("[] \n").lower()
                if game and (game.moves or (key in game.tags and key in _ONCE_A_GAME)):
                    yield _finished(game)
                    game, variations = None, []
                game = game or PgnGame(line + row, {}, {}, [], [])
                game.tags[key], game.tag_lines[key] = parts[2 * row + 1], line + row
        elif found == ")" and game and variations:
            opened, game.result = variations.pop(), None
            del game.moves[opened:], game.move_lines[opened:]
        else:
            if game and not variations and _begins_anew(game, found, line):
                yield _finished(game)
                game = None
            for written in _closed_up(found).split():
                for word in words[written]:
                    game = game or PgnGame(line, {}, {}, [], [])
                    if word in _ENDINGS:
                        game.result = word
                        if not variations:
                            yield _finished(game)
                            game = None
                    elif not (word.isdigit() and _numbers_a_move(game)):
                        if word == "(":
                            variations.append(len(game.moves))
                        game.moves.append(word)
                        game.move_lines.append(line)
    if game:
        yield _finished(game)


class PgnIndex:
    """Finds where each game of a PGN file starts, which is far quicker than reading them all."""

    def __init__(self, path: Path, text: str) -> None:
        self._path, self._text = path, text
        self._cuts = [found.start() for found in _WHOLE_GAME.finditer(text)]  # The last is empty.
        lengths = (text.count("\n", start, end) for start, end in pairwise(self._cuts))
        self._lines = list(accumulate(lengths, initial=1))

    def __len__(self) -> int:
        return len(self._cuts) - 1

    def read(self, index: int) -> Iterator[PgnGame]:
        """Yield the games in one of the pieces into which the PGN file has been cut.

        A piece is nearly always one game, but may hold none or many.
        """
        piece = self._text[self._cuts[index] : self._cuts[index + 1]]
        return read_games(self._path, piece, self._lines[index])


def _begins_anew(game: PgnGame, moves: str, line: int) -> bool:
    """Tell whether a line of the file starts a new game, by going back to move 1.

    A book of openings may have no tags or results to separate its games.
    """
    return bool(game.moves and game.move_lines[-1] < line and _FIRST_MOVE.match(moves))


def _closed_up(moves: str) -> str:
    """Remove the spaces that PDN allows inside a move, as in `11 - 15`."""
    # Few files have such spaces, and these tests are quicker than the regular expression.
    is_spaced = " -" in moves or "- " in moves or " x" in moves or "x " in moves
    return _SPACED_MOVE.sub(r"\1\2", moves) if is_spaced else moves


class _Words(dict[str, list[str]]):
    """A cache that maps a word of a PGN file to the moves in it: `2.Nf3+!` gives `["Nf3"]`.

    Move numbers and marks such as `+` and `!` are dropped.
    """

    def __missing__(self, written: str) -> list[str]:
        if len(self) > 100_000:
            self.clear()
        parts = re.sub(r"\$\d+|e\.p\.|(?<![\w-])\d+\.|[.…!?+#]", " ", written).split()
        self[written] = words = [part for part in parts if part == "--" or part.strip("-=/±∓∞")]
        return words


def _untidy_tag(token: re.Match[str], place: Place) -> list[str]:
    if token["value"] is None:
        raise place.error('this tag never ends. Write it on one line, as [White "Ada"].')
    return [token["key"], _ESCAPE.sub(r"\1", token["value"])]


def _numbers_a_move(game: PgnGame) -> bool:
    """Tell whether a bare number, read next in this game, would be a move number without its dot.

    It is taken for one if the last move was not a number. In a game such as Connect Four, the moves
    themselves are numbers.
    """
    return bool(game.moves) and not game.moves[-1].isdigit()


def _finished(game: PgnGame) -> PgnGame:
    """Return a game that has been read to its end, without two things that only looked like moves.

    One is a move number with no dot at the start, such as `1`. The other is a score at the end,
    such as `40-24`, that repeats the `Result` tag.
    """
    moves = game.moves
    if not game.result and moves and moves[-1] == game.tags.get("result"):
        game.result = moves.pop()
        game.move_lines.pop()
    if len(moves) > 1 and moves[0].isdigit() and not moves[1].isdigit():
        del moves[0], game.move_lines[0]
        game.book = max(game.book - 1, 0)
    return game
