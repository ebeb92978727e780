"""Drawing a `Board` as a picture, and the pieces and colours of each style of board.

Python draws still pictures as SVG. board.js draws the boards that can be played on or stepped
through, and takes its pieces from here too.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from arena.core.board import Board, layout_to_json
from arena.core.board_layout import BoardLayout

CELL, EDGE = 32, 18
"""The size in pixels of a board's cell, and of the margin that holds the row and column labels."""
INK, SOFT, CHANGED = "#1c2330", "#586273", "#f5a400"


class Piece(NamedTuple):
    """How one kind of piece is shown."""

    classes: str
    """The piece's CSS classes in board.css. The first gives its shape: `disc`, `man` or `mark`."""
    text: str
    colour: str
    spoken: str
    """What a screen reader calls the piece, such as `white queen`."""


@dataclass(frozen=True)
class BoardStyle:
    """The pieces and colours of one kind of board. A game's `BoardLayout` names its style."""

    pieces: Mapping[str, Piece]
    """Maps each character in a board's text, such as `X`, to the piece that is drawn for it."""
    first: str = "X"
    """The characters that stand for the first player's pieces in a board's text, such as `bB`."""
    grounds: tuple[str, str] = ("#fff", "#fff")
    """The colours of the light and of the dark cells."""
    flips: bool = False
    """Whether pieces change sides by being turned over, rather than being captured."""


def _black(spoken: str, text: str = "") -> Piece:
    return Piece("disc first", text, "#1b1f27", spoken)


def _white(spoken: str, text: str = "") -> Piece:
    return Piece("disc second", text, "#fff", spoken)


def _chessmen() -> dict[str, Piece]:
    pieces = {}
    names = "king", "queen", "rook", "bishop", "knight", "pawn"
    for letter, figure, name in zip("kqrbnp", "♚♛♜♝♞♟", names, strict=True):
        text = f"{figure}\N{VARIATION SELECTOR-15}"  # This stops a pawn from becoming an emoji.
        pieces[letter.upper()] = Piece("man white", text, "#fff", f"white {name}")
        pieces[letter] = Piece("man black", text, "#111", f"black {name}")
    return pieces


_STONES = {"X": _black("black"), "O": _white("white")}
_CHEQUERED = "#eadfc8", "#9b7b59"

STYLES = {
    "marks": BoardStyle(
        {"X": Piece("mark X", "X", "#1668b3", "X"), "O": Piece("mark O", "O", "#c96400", "O")}
    ),
    "columns": BoardStyle(
        # These discs carry their letters, so that colour is not all that tells them apart.
        {
            "X": Piece("disc first", "X", "#1668b3", "X"),
            "O": Piece("disc second", "O", "#f0a040", "O"),
        },
        grounds=("#d3dae6", "#d3dae6"),
    ),
    "discs": BoardStyle(_STONES, grounds=("#3c8a66", "#3c8a66"), flips=True),
    "checkers": BoardStyle(
        {
            "b": _black("black man"),
            "B": _black("black king", "★"),
            "w": _white("white man"),
            "W": _white("white king", "★"),
        },
        first="bB",
        grounds=_CHEQUERED,
    ),
    "chess": BoardStyle(_chessmen(), first="KQRBNP", grounds=_CHEQUERED),
    "go": BoardStyle(_STONES, grounds=("#e2bf7d", "#e2bf7d")),
}


def look_of(layout: BoardLayout | None) -> dict[str, Any] | None:
    """Return the labels and pieces that the script board.js needs to draw a game's boards.

    Return None if the game has no layout, that is, no description of how to draw its board.
    """
    labels = layout_to_json(layout)
    if labels is None:
        return None
    style = STYLES[labels["style"]]
    pieces = {mark: piece._asdict() for mark, piece in style.pieces.items()}
    return {**labels, "pieces": pieces, "first": style.first, "flips": style.flips}


def board_svg(board: Board, scale: float = 1) -> str:
    """Draw a board as an SVG image. It has its own background, so it suits any page's theme."""
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
    add_element(svg, "title", "/".join(board.rows))
    add_element(svg, "rect", width="100%", height="100%", rx=4, fill="#fff")
    width, height = board_size(board)
    if board.layout:
        _draw_labels(svg, board.layout)
        draw_board(add_element(svg, "g", transform=f"translate({EDGE} {EDGE})"), board)
        width, height = width + EDGE + 6, height + EDGE + 6
    else:
        draw_board(svg, board)
    size = {"width": f"{width * scale:g}", "height": f"{height * scale:g}"}
    svg.attrib |= {**size, "viewBox": f"0 0 {width} {height}", "font-family": "sans-serif"}
    return tostring(svg, encoding="unicode")


def board_size(board: Board) -> tuple[int, int]:
    """Return the width and the height of what `draw_board` draws."""
    columns, rows = max(map(len, board.rows)), len(board.rows)
    return (CELL * columns, CELL * rows) if board.layout else (9 * columns + 16, 18 * rows + 10)


def draw_board(parent: Element, board: Board) -> None:
    """Add a board's cells and pieces to an SVG element, and frame where the last move landed."""
    if board.layout is None:
        font = {"font_family": "monospace", "font_size": 14, "text_anchor": "start", "fill": INK}
        for number, line in enumerate(board.rows, 1):
            add_element(parent, "text", line, x=8, y=18 * number, style="white-space: pre", **font)
        return
    style, changed = STYLES[board.layout.style], []
    for row, marks in enumerate(board.rows):
        for column, mark in enumerate(marks):
            x, y, ground = CELL * column, CELL * row, style.grounds[(row + column) % 2]
            _draw_square(parent, x, y, CELL, fill=ground, stroke="#0003")
            if mark in style.pieces:
                _draw_piece(parent, x + CELL / 2, y + CELL / 2, style.pieces[mark])
            if label := board.layout.cell_labels.get((row, column)):
                _draw_centred(parent, x + 5, y + 5, label, 7, "#fff")
            was = board.previous_rows[row][column]
            is_flipped = style.flips and was != "."
            if mark not in (was, ".") and not is_flipped:
                changed.append((x, y))
    for x, y in changed:  # These come last, so that no neighbouring cell covers them.
        _draw_square(parent, x + 1, y + 1, CELL - 2, fill="none", stroke=CHANGED, stroke_width=2.5)


def add_element(parent: Element, tag: str, text: str = "", **attributes: object) -> Element:
    """Add a child to an SVG element. An underscore in an attribute's name stands for a hyphen."""
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    child = SubElement(parent, tag, named)
    child.text = text
    return child


def _draw_labels(svg: Element, layout: BoardLayout) -> None:
    for column, label in enumerate(layout.column_labels):
        _draw_centred(svg, EDGE + CELL * (column + 0.5), EDGE / 2, label, 11, SOFT)
    for row, label in enumerate(layout.row_labels):
        _draw_centred(svg, EDGE / 2, EDGE + CELL * (row + 0.5), label, 11, SOFT)


def _draw_piece(parent: Element, x: float, y: float, piece: Piece) -> None:
    shape, side = piece.classes.split()
    if shape == "disc":
        add_element(parent, "circle", cx=x, cy=y, r=CELL * 0.38, fill=piece.colour, stroke="#0006")
        if piece.text:
            _draw_centred(parent, x, y, piece.text, 13, "#fff" if side == "first" else INK)
    elif shape == "man":
        _draw_centred(parent, x, y, piece.text, 27, piece.colour, stroke="#222", stroke_width=0.7)
    else:
        _draw_centred(parent, x, y, piece.text, 20, piece.colour, font_weight="bold")


def _draw_square(parent: Element, x: float, y: float, size: int, **pen: Any) -> None:
    add_element(parent, "rect", x=x, y=y, width=size, height=size, **pen)


def _draw_centred(
    parent: Element, x: float, y: float, text: str, size: int, ink: str, **pen: Any
) -> None:
    place = {"x": x, "y": y, "dy": "0.35em", "text_anchor": "middle"}
    add_element(parent, "text", text, **place, font_size=size, fill=ink, **pen)
