"""Drawing a `Board` as a picture, and the pieces and colours of each style of board.

Python draws still pictures as SVG. board.js draws the boards that can be played on or stepped
through, and takes its pieces from here too.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from arena.core.board import Board, layout_to_json
from arena.core.board_layout import OPEN, PITS, BoardLayout, Cell, row_text

CELL, EDGE = 32, 18
"""The size in pixels of a board's cell, and of the margin that holds the row and column labels."""
INK, SOFT, CHANGED = "#1c2330", "#586273", "#f5a400"
BLUE, ORANGE, CHECK = "#1668b3", "#c96400", "#e5372b"
PIT, PIT_LABEL = 44, 16
"""The size in pixels of a pit's cell, and the height of the rim that holds the pits' labels."""
MOST_SEEDS = 16
"""A pit is drawn with at most this many seeds round its number."""


class Piece(NamedTuple):
    """How one kind of piece is shown."""

    classes: str
    """The piece's two CSS classes in board.css.

    The first gives its shape: `disc`, `man`, `mark` or `block`.
    """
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
    has_lines: bool = False
    """Whether pieces stand where lines cross, rather than inside squares."""
    bottom_player: int | None = None
    """The player, 0 or 1, whose pieces start at the bottom. The other sees the board turned round.

    It is None if the board looks the same to both players.
    """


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


def _figures() -> dict[str, Piece]:
    """Return the characters that stand for a shape, when a game has pieces of its own."""
    chessmen = _chessmen()
    figures = {
        figure: chessmen[letter]
        for figure, letter in zip("♔♕♖♗♘♙♚♛♜♝♞♟", "KQRBNPkqrbnp", strict=True)
    }
    figures |= dict.fromkeys("●⚫", _black("black"))
    figures |= dict.fromkeys("○⚪", _white("white"))
    return figures | dict.fromkeys("■█#", Piece("block neutral", "", "#4a4f59", "blocked"))


_FIGURES = _figures()
_STONES = {"X": _black("black"), "O": _white("white")}
_CHEQUERED = "#eadfc8", "#9b7b59"

STYLES = {
    "marks": BoardStyle(
        {"X": Piece("mark X", "X", BLUE, "X"), "O": Piece("mark O", "O", ORANGE, "O")}
    ),
    "columns": BoardStyle(
        # These discs carry their letters, so that colour is not all that tells them apart.
        {
            "X": Piece("disc first", "X", BLUE, "X"),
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
        bottom_player=1,
    ),
    "chess": BoardStyle(_chessmen(), first="KQRBNP", grounds=_CHEQUERED, bottom_player=0),
    "go": BoardStyle(_STONES, grounds=("#e2bf7d", "#e2bf7d"), has_lines=True),
    # The rest are for games that have pieces of their own.
    "squares": BoardStyle(_FIGURES, grounds=("#f1e9d8", "#f1e9d8")),
    "chequered": BoardStyle(_FIGURES, grounds=("#f1e9d8", "#cbb08a")),
    "lines": BoardStyle(_FIGURES, grounds=("#e2bf7d", "#e2bf7d"), has_lines=True),
    "sub-boards": BoardStyle(_FIGURES, grounds=("#f1e9d8", "#f1e9d8")),
    PITS: BoardStyle({}),
}


def _pieces_of(layout: BoardLayout) -> dict[str, Piece]:
    """Map the text of a cell to the piece that is drawn for it. Other text is drawn as it is."""
    pieces = dict(STYLES[layout.style].pieces)
    if layout.marks is None:
        return pieces
    first, second = layout.marks
    if layout.has_discs:
        return pieces | {first: _STONES["X"], second: _STONES["O"]}
    lettered = {
        first: Piece("mark X", first, BLUE, first),
        second: Piece("mark O", second, ORANGE, second),
    }
    return lettered | pieces


def _owners_of(layout: BoardLayout) -> dict[str, int]:
    """Map the text of each player's pieces to that player, 0 or 1."""
    if layout.marks is not None:
        return {mark: player for player, mark in enumerate(layout.marks) if mark}
    style = STYLES[layout.style]
    return {mark: int(mark not in style.first) for mark in style.pieces}


def look_of(layout: BoardLayout | None) -> dict[str, Any] | None:
    """Return the labels and pieces that the script board.js needs to draw a game's boards.

    Return None if the game has no layout, that is, no description of how to draw its board.
    """
    labels = layout_to_json(layout)
    if layout is None or labels is None:
        return None
    style = STYLES[layout.style]
    return {
        **labels,
        "pieces": {mark: piece._asdict() for mark, piece in _pieces_of(layout).items()},
        "piece_order": [*style.pieces],
        "owners": _owners_of(layout),
        "flips": style.flips,
        "has_lines": style.has_lines,
        "bottom_player": style.bottom_player,
    }


def board_svg(board: Board, scale: float = 1) -> str:
    """Draw a board as an SVG image. It has its own background, so it suits any page's theme."""
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
    add_element(svg, "title", "/".join(map(row_text, board.rows)))
    add_element(svg, "rect", width="100%", height="100%", rx=4, fill="#fff")
    width, height = board_size(board)
    if board.layout and board.layout.style != PITS:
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
    if board.layout is None:
        return 9 * columns + 16, 18 * rows + 10
    if board.layout.style == PITS:
        return PIT * (columns + 1) + 8, 2 * (PIT + PIT_LABEL)
    return CELL * columns, CELL * rows


def draw_board(parent: Element, board: Board) -> None:
    """Add a board's cells and pieces to an SVG element, and frame where the last move landed."""
    if board.layout is None:
        font = {"font_family": "monospace", "font_size": 14, "text_anchor": "start", "fill": INK}
        for number, line in enumerate(map(row_text, board.rows), 1):
            add_element(parent, "text", line, x=8, y=18 * number, style="white-space: pre", **font)
    elif board.layout.style == PITS:
        _draw_pits(parent, board, board.layout)
    else:
        _draw_grid(parent, board, board.layout)


def _draw_grid(parent: Element, board: Board, layout: BoardLayout) -> None:
    style, pieces = STYLES[layout.style], _pieces_of(layout)
    cells = [(row, column) for row, marks in enumerate(board.rows) for column in range(len(marks))]
    for row, column in cells:
        ground = style.grounds[(row + column) % 2]
        edge = ground if style.has_lines else "#0003"
        _draw_square(parent, CELL * column, CELL * row, CELL, fill=ground, stroke=edge)
    if style.has_lines:
        _draw_lines(parent, len(board.rows), len(board.rows[0]))
    for row, column in cells:
        x, y, mark = CELL * column, CELL * row, board.rows[row][column]
        if (row, column) == board.check:
            add_element(parent, "circle", cx=x + CELL / 2, cy=y + CELL / 2, r=CELL / 2, fill=CHECK)
        if mark != ".":
            piece = pieces.get(mark, Piece("mark neutral", mark, INK, mark))
            _draw_piece(parent, x + CELL / 2, y + CELL / 2, piece)
        if label := layout.cell_labels.get((row, column)):
            _draw_centred(parent, x + 5, y + 5, label, 7, "#fff")
    if board.sub_boards:
        _draw_sub_boards(parent, board, [pieces[mark] for mark in layout.marks or "XO"])
    for row, column in _arrivals(board, layout):  # Last, so that no other cell covers them.
        x, y = CELL * column + 1, CELL * row + 1
        _draw_square(parent, x, y, CELL - 2, fill="none", stroke=CHANGED, stroke_width=2.5)


def _arrivals(board: Board, layout: BoardLayout) -> list[Cell]:
    """Return the cells in which the last move put something."""
    flips, owners, arrivals = STYLES[layout.style].flips, _owners_of(layout), []
    for row, (marks, earlier) in enumerate(zip(board.rows, board.previous_rows, strict=False)):
        for column, (mark, was) in enumerate(zip(marks, earlier, strict=False)):
            is_flipped = flips and was != "."
            is_left = mark == "." or (was in owners and mark not in owners)
            if mark != was and not is_flipped and not is_left:
                arrivals.append((row, column))
    return arrivals


def _draw_lines(parent: Element, rows: int, columns: int) -> None:
    """Draw the lines of a board whose pieces stand on their crossings."""
    half = CELL // 2
    across = [f"M{half} {half + CELL * row}h{CELL * (columns - 1)}" for row in range(rows)]
    down = [f"M{half + CELL * column} {half}v{CELL * (rows - 1)}" for column in range(columns)]
    add_element(parent, "path", d="".join(across + down), stroke="#6b5530")


def _draw_sub_boards(parent: Element, board: Board, players: list[Piece]) -> None:
    """Frame each sub-board. Tint those that may be played in, and mark the winner of any other."""
    width, height = board_size(board)
    width, height = width // len(board.sub_boards[0]), height // len(board.sub_boards)
    for row, marks in enumerate(board.sub_boards):
        for column, mark in enumerate(marks):
            x, y = width * column, height * row
            tint = {OPEN: "#0a84ff30", ".": "none"}.get(mark, "#ffffffb0")
            size = {"width": width, "height": height}
            add_element(parent, "rect", "", x=x, y=y, **size, fill=tint, stroke=INK, stroke_width=2)
            if mark in "12":
                scale = min(width, height) / CELL
                place = f"translate({x + width / 2:g} {y + height / 2:g}) scale({scale:g})"
                _draw_piece(add_element(parent, "g", transform=place), 0, 0, players[int(mark) - 1])


def _draw_pits(parent: Element, board: Board, layout: BoardLayout) -> None:
    """Draw a mancala board: two rows of pits, with a tall store at each end."""
    width, height = board_size(board)
    add_element(parent, "rect", width=width, height=height, rx=PIT / 2, fill="#c99a5b")
    stores = (0, 0), (1, len(board.rows[1]) - 1)
    for row, counts in enumerate(board.rows):
        for column, count in enumerate(counts):
            cell = row, column
            x = 4 + PIT * (column + row + 0.5)
            y = height / 2 if cell in stores else PIT_LABEL + PIT * (row + 0.5)
            across, down = PIT - 4, (2 * PIT if cell in stores else PIT) - 4
            rim = CHANGED if cell == board.last_cell else "none"
            box = {"x": x - across / 2, "y": y - down / 2, "width": across, "height": down}
            add_element(
                parent, "rect", "", **box, rx=across / 2, fill="#5d3b1a", stroke=rim, stroke_width=3
            )
            _draw_seeds(parent, x, y, int(count) if count.isdecimal() else 0)
            _draw_centred(parent, x, y, count, _font_size(count, 15), "#fff", font_weight="bold")
            if label := layout.cell_labels.get(cell):
                label_y = height - PIT_LABEL / 2 if row else PIT_LABEL / 2
                _draw_centred(parent, x, label_y, label, 10, "#2e1c0a")


def _draw_seeds(parent: Element, x: float, y: float, count: int) -> None:
    """Draw a ring of seeds round a pit's centre."""
    shown, radius = min(count, MOST_SEEDS), PIT * 0.35
    for seed in range(shown):
        angle = math.tau * seed / shown
        seed_x, seed_y = x + radius * math.sin(angle), y - radius * math.cos(angle)
        add_element(parent, "circle", cx=f"{seed_x:.1f}", cy=f"{seed_y:.1f}", r=2.3, fill="#f0d9a8")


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
    elif shape == "block":
        _draw_square(parent, x - CELL / 2 + 1, y - CELL / 2 + 1, CELL - 2, fill=piece.colour)
    else:
        size = _font_size(piece.text, 20)
        _draw_centred(parent, x, y, piece.text, size, piece.colour, font_weight="bold")


def _font_size(text: str, largest: int) -> int:
    """Return a size of type, up to `largest`, in which `text` fits across a cell."""
    return max(1, min(largest, 2 * largest // max(len(text), 1)))


def _draw_square(parent: Element, x: float, y: float, size: int, **pen: Any) -> None:
    add_element(parent, "rect", x=x, y=y, width=size, height=size, **pen)


def _draw_centred(
    parent: Element, x: float, y: float, text: str, size: int, ink: str, **pen: Any
) -> None:
    place = {"x": x, "y": y, "dy": "0.35em", "text_anchor": "middle"}
    add_element(parent, "text", text, **place, font_size=size, fill=ink, **pen)
