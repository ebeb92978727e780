"""Reading a book of openings. It may be huge, so a line is checked only when it is taken."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import Any

from arena.config.node import Node
from arena.config.openings import MAX_MEGABYTES, BookLine, Openings, read_position_node
from arena.core.digest import digest
from arena.core.errors import quote
from arena.core.game import Game
from arena.core.options import loosely
from arena.core.position import Position, line_to
from arena.core.source import Place
from arena.core.text import read_text
from arena.interchange.pgn import GameIndex, PgnGame, is_pgn, read_games
from arena.interchange.position_lines import PositionLine, PositionLines


def read_book(file: Node, wanted: Openings, game: Game[Any], seed: int) -> Iterator[BookLine]:
    """The book's lines, in an order that does not depend on how many are taken."""

    def in_order(count: int) -> list[int]:
        numbers = list(range(count))
        if wanted.order == "random":
            Random(digest("book", seed)).shuffle(numbers)
        return numbers

    with file.blamed():
        text = read_text(path := file.path(), MAX_MEGABYTES)
        if not is_pgn(path, text):
            lines = PositionLines(path, text, game)
            return (_from_line(lines[at], game, wanted.plies) for at in in_order(len(lines)))
        if not game.pgn_variants:
            remedy = f"For {game}, write a position on each line."
            raise Place(path).error(f"PGN is for chess, and PDN for checkers. {remedy}")
    games = read_games(path, text)
    if wanted.order == "random":
        index = GameIndex(path, text)
        games = (each for at in in_order(len(index)) for each in index.read(at))
    return _from_games(path, games, game, wanted.plies)


def _from_line(line: PositionLine, game: Game[Any], plies: int | None) -> BookLine:
    position = read_position_node(Node(line.text, line.place), game, stop_at_end=True)
    return BookLine(position if plies is None else line_to(position)[: plies + 1][-1], line.place)


def _from_games(
    path: Path, games: Iterable[PgnGame], game: Game[Any], plies: int | None
) -> Iterator[BookLine]:
    """The end of each game's main line, or of its first `plies`."""
    usual, written = Position(game, game.start()), None
    variants = {"", *map(loosely, game.pgn_variants)}
    # The games of a book share their first moves, and reading SAN is slow.
    reached: dict[tuple[int, str], tuple[Position, Position]] = {}
    for written in games:
        tags = {k: Node(v, Place(path, written.tag_lines[k])) for k, v in written.tags.items()}
        for variant in filter(None, map(tags.get, ("variant", "gametype"))):
            if loosely(str(variant.value).partition(",")[0]) not in variants:
                shown = quote(variant.value)
                raise variant.error(f"{shown} is not standard {game}. Remove the game.")
        fen = tags.get("fen")
        position = read_position_node(fen, game) if fen and fen.text("FEN") else usual
        for move, line in zip(written.moves[:plies], written.move_lines, strict=False):
            if move == "(":
                raise Place(path, line).error('this variation never ends. Add its ")".')
            if position.outcome:  # People play on after a repetition that nobody claims.
                break
            if (key := (id(position), move)) not in reached:
                with Node(move, Place(path, line)).blamed():
                    reached[key] = position, position.play(move)
            position = reached[key][1]
        yield BookLine(position, Place(path, written.line))
    if written is None:
        raise Place(path).error("the file holds no game, only comments.")
