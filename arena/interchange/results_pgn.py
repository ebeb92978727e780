"""Reading game results from PGN and PDN. The moves are compared as text, so no rules are needed."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

from arena.core.source import Place
from arena.interchange.pgn import PgnGame, read_games
from arena.interchange.pgn_sides import BLACK_FIRST, WHITE_FIRST, sides_of
from arena.interchange.results import (
    Columns,
    Reported,
    clean_name,
    is_forfeit,
    read_score,
    unknown_result,
)

LOOK_AHEAD = 1000


def read_pgn(
    path: Path, text: str, columns: Columns | None, warn: Callable[[str], None]
) -> Iterator[Reported]:
    """Text that follows no tags, such as a title, is not a game."""
    games = (game for game in read_games(path, text) if game.tags)
    if columns:
        first, second, result = (name.lower() for name in columns)
        yield from (_reported(path, game, (first, second), result) for game in games)
        return
    # A game that does not tell who moves first, such as a forfeit, is like its neighbours.
    head = list(islice(games, LOOK_AHEAD))
    if head:
        sides = next(filter(None, map(_told_sides, head)), None) or _assumed(path, head[0], warn)
        for game in chain(head, games):
            sides = _told_sides(game) or sides
            yield _reported(path, game, sides, "result")


def _told_sides(game: PgnGame) -> tuple[str, str] | None:
    score = read_score(game.tags.get("result", ""))
    return sides_of(game) or (BLACK_FIRST if score and score.counts_discs else None)


def _assumed(path: Path, game: PgnGame, warn: Callable[[str], None]) -> tuple[str, str]:
    """PGN is chess unless it says otherwise. PDN usually names the first mover first."""
    is_draughts = path.suffix.lower() == ".pdn" or ":" in game.tags.get("fen", "")
    names_black_first = next((tag for tag in game.tags if tag in WHITE_FIRST), "") == "black"
    first, second = sides = BLACK_FIRST if is_draughts and names_black_first else WHITE_FIRST
    if is_draughts or names_black_first:
        warn(
            f"The file does not say which game it holds, so 1-0 is read as a win for "
            f"{first.title()}. If that is wrong, add --columns {second},{first},result."
        )
    return sides


def _reported(path: Path, game: PgnGame, sides: tuple[str, str], result_tag: str) -> Reported:
    tags, ending, moves = game.tags, game.result, game.moves
    written = tags.get(result_tag, ending or "*")
    if not (score := read_score(written)):
        raise Place(path, game.tag_lines[result_tag]).error(unknown_result(written))
    first, second = clean_name(tags.get(sides[0], "")), clean_name(tags.get(sides[1], ""))
    if not score.result:
        return Reported(game.line, first or "?", second or "?", None, score.forfeit)
    if not first or not second:
        wanted = " and ".join(f'[{side.title()} "…"]' for side in sides)
        raise Place(path, game.line).error(f"this game does not name both players. Add {wanted}.")
    after = read_score(ending) if ending and ending != written else None
    if after and after.result not in (score.result, None):
        raise Place(path, game.line).error(
            f"the Result tag disagrees with the {ending} after the moves. Mend one."
        )
    forfeit = score.forfeit or is_forfeit(tags.get("termination", ""))
    opening = " ".join([tags.get("fen", ""), *moves[: game.book]]).strip()
    reported = game.line, first, second, score.result, forfeit
    if tags.get("event") == "Arena" and "gameid" in tags:  # It leaves out no opening and no move.
        return Reported(*reported, opening, " ".join(moves))
    return Reported(*reported, opening or None, " ".join(moves) or None)
