"""Reading game results from PGN and PDN. The moves are compared as text, so no rules are needed.

A result such as 1-0 gives the score of the side that moves first. That is White in chess and in
most kinds of draughts, but Black in English checkers and Othello, so the game must be worked out.
"""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

from arena.core.errors import Place
from arena.interchange.pgn import PgnGame, read_games
from arena.interchange.results import (
    Columns,
    ReportedGame,
    clean_name,
    is_forfeit,
    read_result,
    unknown_result,
)

LOOK_AHEAD = 1000
"""How many games at the start of a file are searched for one that shows which colour moves first.
"""
WHITE_FIRST, BLACK_FIRST = ("white", "black"), ("black", "white")

_BLACK_GAME_TYPES = ("21", "23", "31", "50")
"""The numbers in a PDN file's `GameType` tag for the games in which Black moves first.

They stand for English checkers, pool checkers, Thai draughts and Othello.
"""
_BLACK_VARIANT = re.compile("english|american|checkers|othello|reversi", re.IGNORECASE)
_FIRST_MOVES = re.compile(
    r"""(?P<black>
          (?:0?9|1[012])-1[3-6]\b                       # English checkers
        | (?i:f5|e6|(?:d3|c4)\ ?(?:[ce]3|c5\ ?[b-f]6))  # Othello, as soon as it cannot be chess
      ) | (?:2[1-4]|3[1-5])-\d                          # draughts, from White's side
        | [a-h][1-8]-?[a-h][1-8] | N | [abe-h][34] | c3 | d4 | .*\ [KQRN][a-hx]""",
    re.VERBOSE,
)
_PAST_32 = re.compile(r"(?<!\d)(?:3[3-9]|4\d|50)(?!\d)")
"""Matches a square's number from 33 to 50, which only the board of international draughts has."""


def read_pgn(
    path: Path, text: str, columns: Columns | None, warn: Callable[[str], None]
) -> Iterator[ReportedGame]:
    """Yield the players and the result of each game in a PGN or PDN file.

    Wherever the file's meaning has to be guessed, the function `warn` is called with a message.
    Text with no tags before it, such as a title, does not count as a game.
    """
    games = (game for game in read_games(path, text) if game.tags)
    if columns:
        first, second, result = (name.lower() for name in columns)
        yield from (_reported(path, game, (first, second), result) for game in games)
        return
    # A game that does not tell who moves first, such as a forfeit, is like its neighbours.
    head = list(islice(games, LOOK_AHEAD))
    if head:
        sides = next(filter(None, map(_told_sides, head)), None) or _assumed_sides(
            path, head[0], warn
        )
        for game in chain(head, games):
            sides = _told_sides(game) or sides
            yield _reported(path, game, sides, "result")


def _told_sides(game: PgnGame) -> tuple[str, str] | None:
    score = read_result(game.tags.get("result", ""))
    return _sides_by_tags_or_moves(game) or (BLACK_FIRST if score and score.counts_discs else None)


def _sides_by_tags_or_moves(game: PgnGame) -> tuple[str, str] | None:
    """Return the two colours in the order in which they move, if the tags or moves tell that."""
    tags = game.tags
    if "red" in tags and "white" in tags and "black" not in tags:
        return "red", "white"  # As the sides of English checkers are called in tournaments.
    if "gametype" in tags:
        number, colour, *_ = *tags["gametype"].replace(" ", "").upper().split(","), ""
        if colour in ("B", "W"):
            return BLACK_FIRST if colour == "B" else WHITE_FIRST
        if number.isdigit():
            return BLACK_FIRST if number in _BLACK_GAME_TYPES else WHITE_FIRST
    for key in ("gametype", "variant", "game"):
        if key in tags and _BLACK_VARIANT.match(tags[key]):
            return BLACK_FIRST
    if fen := tags.get("fen"):
        return WHITE_FIRST if "/" in fen or _PAST_32.search(fen.partition(":H")[0]) else None
    if found := _FIRST_MOVES.match(" ".join(game.moves[:12])):
        return BLACK_FIRST if found["black"] else WHITE_FIRST
    return None


def _assumed_sides(path: Path, game: PgnGame, warn: Callable[[str], None]) -> tuple[str, str]:
    """Guess the order in which the two colours move, for a file that does not show it.

    A PGN file is usually chess, where White starts. In a PDN file, for checkers, the tag of the
    side that starts usually comes first.
    """
    is_draughts = path.suffix.lower() == ".pdn" or ":" in game.tags.get("fen", "")
    names_black_first = next((tag for tag in game.tags if tag in WHITE_FIRST), "") == "black"
    first, second = sides = BLACK_FIRST if is_draughts and names_black_first else WHITE_FIRST
    if is_draughts or names_black_first:
        warn(
            f"The file does not say which game it holds, so 1-0 is read as a win for "
            f"{first.title()}. If that is wrong, add --columns {second},{first},result."
        )
    return sides


def _reported(path: Path, game: PgnGame, sides: tuple[str, str], result_tag: str) -> ReportedGame:
    tags, ending, moves = game.tags, game.result, game.moves
    written = tags.get(result_tag, ending or "*")
    if not (score := read_result(written)):
        raise Place(path, game.tag_lines[result_tag]).error(unknown_result(written))
    first, second = clean_name(tags.get(sides[0], "")), clean_name(tags.get(sides[1], ""))
    if not score.result:
        return ReportedGame(game.line, first or "?", second or "?", None, score.forfeit)
    if not first or not second:
        wanted = " and ".join(f'[{side.title()} "…"]' for side in sides)
        raise Place(path, game.line).error(f"this game does not name both players. Add {wanted}.")
    after = read_result(ending) if ending and ending != written else None
    if after and after.result not in (score.result, None):
        raise Place(path, game.line).error(
            f"the Result tag disagrees with the {ending} after the moves. Mend one."
        )
    forfeit = score.forfeit or is_forfeit(tags.get("termination", ""))
    opening = " ".join([tags.get("fen", ""), *moves[: game.book]]).strip()
    reported = game.line, first, second, score.result, forfeit
    if tags.get("event") == "Arena" and "gameid" in tags:  # It leaves out no opening and no move.
        return ReportedGame(*reported, opening, " ".join(moves))
    return ReportedGame(*reported, opening or None, " ".join(moves) or None)
