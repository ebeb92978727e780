"""Reading `openings`: a list, a file, or a number of random plies."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from arena.config.node import Node
from arena.config.values import build
from arena.core.game import Game
from arena.core.options import option
from arena.core.position import Position, read_position
from arena.core.source import Place
from arena.core.text import read_text
from arena.interchange.position_lines import PositionLine, PositionLines
from arena.interchange.sheets import without_guard

MAX_MEGABYTES = 512
MAX_PLIES = 200


class BookLine(NamedTuple):
    """Where an entry of a book or a list leads, and where it is written. The game may be over."""

    position: Position
    place: Place


@dataclass(frozen=True)
class Openings:
    """The `listed` openings, or those of a `file`, or else random ones of `plies` plies."""

    listed: tuple[BookLine, ...] = ()
    plies: int | None = option(
        None, "how many random moves to make, or where to cut a file's lines", ge=0, le=MAX_PLIES
    )
    file: Node | None = option(None, "a file of positions, or of games in PGN")
    order: Literal["sequential", "random"] = option("sequential", "how a file's lines are taken")
    balanced: bool = option(False, "keep only the openings that are drawn under best play")
    place: Place = field(default_factory=Place)

    @property
    def are_given(self) -> bool:
        return bool(self.listed or self.file or self.plies)


def read_openings(node: Node, game: Game[Any]) -> Openings:
    if isinstance(node.value, list):
        return Openings(tuple(_listed(node.items("positions"), game)), place=node.place)
    if isinstance(node.value, str):
        raise node.error(
            f"expected {{plies: 4}}, {{file: book.txt}} or a list of positions, "
            f"but found {node.describe()}."
        )
    openings = replace(build(Openings, node), place=node.place)
    if not openings.file:
        if openings.plies is None:
            raise node.error('give "plies" for random openings, or "file" for a book.')
        if order := node.find("order"):
            raise order.error('only a book has an order. Add "file", or remove "order".')
    return openings


def read_position_file(path: Path, game: Game[Any]) -> list[tuple[PositionLine, Position]]:
    """A position from each line, beside the line and any answer that it carries."""
    lines = PositionLines(path, read_text(path, MAX_MEGABYTES), game)
    return [(line, read_position_node(Node(line.text, line.place), game)) for line in lines]


def read_position_node(node: Node, game: Game[Any], *, stop_at_end: bool = False) -> Position:
    """Position text, moves, or a list of moves. A cell of `games.csv` is read as it stands."""
    parts = node.value if isinstance(node.value, list) else [node]
    text = " ".join(part.text("a position") for part in parts if part.value != "")
    with node.blamed():
        return read_position(game, without_guard(text), stop_at_end=stop_at_end)


def _listed(nodes: list[Node], game: Game[Any]) -> Iterator[BookLine]:
    for node in nodes:
        if node.value == "" and not node.quoted:
            raise node.error('this entry is empty. Remove it, or write "" for the usual start.')
        yield BookLine(read_position_node(node, game, stop_at_end=True), node.place)
