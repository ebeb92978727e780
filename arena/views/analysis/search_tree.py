"""Drawing a search tree: as text that grows to the right, or as a picture that grows downwards."""

import textwrap
from collections.abc import Iterator
from xml.etree.ElementTree import Element, tostring

from arena.analysis.search_tree import MOST_BOARDS, Leaf, TreeNode
from arena.core.board import Board
from arena.core.board_layout import row_text
from arena.core.position import game_of
from arena.views.boards import CELL, add_element, board_size, draw_board
from arena.views.document import Diagram
from arena.views.text import wrap

SMALL_CELL, MARGIN, GAP, STUB = 14, 64, 14, 26
"""Sizes in the picture of a search tree: a board's cell, the left margin, a gap and a stub.

A stub is the short branch that stands for the moves that alpha-beta pruned.
"""
LINE_HEIGHT = 13
INK, FAINT, CHOSEN, CUT = "#1c2330", "#9aa3b2", "#0b66c3", "#b4490f"


def tree_diagram(tree: TreeNode) -> Diagram:
    """Return a drawing of a search tree for a report, both as text and as a picture."""
    legend = wrap(f"A star and a double line mark the chosen path. {_legend(tree)}")
    text = "\n".join([*_lines(tree), "", legend])
    return Diagram(text, lambda: tree_svg(tree), "The search tree, with MAX's value at each node")


def tree_svg(tree: TreeNode) -> str:
    """Draw a search tree as an SVG image."""
    return _TreePicture(tree).draw()


def _legend(tree: TreeNode) -> str:
    """Return the legend for a drawing of a search tree. It explains only the symbols used."""
    nodes, game = tree.walk(), game_of(tree.position)
    leaves = {node.leaf for node in nodes}
    if game.rules.has_payoffs:
        notes = ["Values are MAX's payoffs."]
    else:
        notes = [
            f"Values are for MAX, who is {game.sides[tree.position.player]}: +1 is a win, 0 a draw "
            'and −1 a loss, and "in 3" counts plies to the end. '
            "A faster win, or a slower loss, ranks higher."
        ]
    if tree.alpha:
        notes.append(
            "α is what MAX is already sure of, and β what MIN is; an arrow goes from the value "
            "on arrival to the value on leaving."
        )
    if any(" at " in label for node in nodes for label in node.alpha + node.beta):
        notes.append('There, "win at 3" is a win 3 plies below the top of the tree.')
    if Leaf.HORIZON in leaves or any("h" in node.label for node in nodes):
        notes.append('A value such as "h+2" or "h0" is only the heuristic\'s guess at the horizon.')
    if any(node.cut for node in nodes):
        notes.append("After a cut by alpha-beta, a value is only a bound: ≤ or ≥.")
    if Leaf.FOLDED in leaves:
        notes.append(
            f"The tree is folded to keep it to {MOST_BOARDS} boards; "
            "a folded board has the value of all that lies below it."
        )
    return " ".join(notes)


def _window(node: TreeNode) -> list[str]:
    """Return the labels for a node's α and β, such as `α 0 → 3`.

    Each gives the value when the search entered the node and, if it changed, when the search left.
    """
    named = {"α": node.alpha, "β": node.beta}
    return [f"{name} {' → '.join(values)}" for name, values in named.items() if values]


def _lines(node: TreeNode) -> Iterator[str]:
    """Yield the lines of a subtree as text. Its boards have no labels, to save room."""
    position = node.position
    board = [""]
    if game_of(position).has_board:
        board = [*map(row_text, position.board)] or str(position).split("\n")
    role = "" if node.leaf is Leaf.FINISHED else "MAX " if node.is_max else "MIN "
    note = f"  ({node.leaf.value})" if node.leaf else ""
    value = f"{role}{node.label}{note}{' *' if node.chosen else ''}"
    yield "  ".join(filter(None, [board[0], value, *_window(node)]))
    yield from board[1:]
    gap = ["│"] if any(board) else []
    width = max((len(child.move or "") for child in node.children), default=0)
    for child in node.children:
        is_last = child is node.children[-1] and not node.cut
        corner = ("╘═" if is_last else "╞═") if child.chosen else ("└─" if is_last else "├─")
        yield from gap
        lead = f"{corner} {child.move}"
        for line in _lines(child):
            yield f"{lead:{width + 5}}{line}".rstrip()
            lead = "" if is_last else "│"
    if node.cut:
        yield from gap
        yield f"└╳ cut by alpha-beta: {' '.join(node.cut)}"


class _TreePicture:
    """Lays out a tree: the leaves go side by side, and each other node above its children."""

    def __init__(self, tree: TreeNode) -> None:
        self.tree, game = tree, game_of(tree.position)
        self.has_boards = game.has_board
        self.scale = SMALL_CELL / CELL if game.layout else 0.8
        self.board_width = self.board_height = float(SMALL_CELL)
        if self.has_boards:
            sizes = [board_size(Board.of(node.position)) for node in tree.walk()]
            self.board_width = self.scale * max(width for width, _ in sizes)
            self.board_height = self.scale * max(height for _, height in sizes)
        captions = [line for node in tree.walk() for line in [node.label, *_window(node)]]
        self.leaf_width = max(self.board_width, 50, 6 * max(map(len, captions))) + GAP
        self.level_height = self.board_height + 124
        self.svg = Element("svg", xmlns="http://www.w3.org/2000/svg")
        self.svg.attrib |= {"font-family": "sans-serif", "font-size": "12", "text-anchor": "middle"}
        add_element(self.svg, "rect", width="100%", height="100%", fill="white")
        self.movers_by_level: dict[int, set[str]] = {}
        self.right = float(MARGIN)

    def draw(self) -> str:
        self._draw_subtree(self.tree, 0)
        for level, movers in self.movers_by_level.items():
            y = self._top_of(level) + self.board_height / 2 + 4
            self._text(MARGIN / 2, y, "/".join(sorted(movers)), font_weight="bold")
        width = max(self.right + GAP, 520)
        y = self._top_of(max(self.movers_by_level)) + self.board_height + 48
        legend = f"The thick line is the chosen path. {_legend(self.tree)}"
        for line in textwrap.wrap(legend, min(int(width / 7), 150)):
            y += 17
            self._text(GAP, y, line, text_anchor="start")
        self.svg.attrib |= {"width": f"{width:g}", "height": f"{y + GAP:g}"}
        self.svg.set("viewBox", f"0 0 {width:g} {y + GAP:g}")
        return tostring(self.svg, encoding="unicode") + "\n"

    def _top_of(self, level: int) -> float:
        return 20 + level * self.level_height

    def _take_room(self, width: float) -> float:
        """Reserve `width` to the right of the leaves drawn so far. Return its centre's x."""
        self.right += width
        return self.right - width / 2

    def _draw_subtree(self, node: TreeNode, level: int) -> float:
        """Draw a node and all that is below it, and return the node's centre."""
        self.movers_by_level.setdefault(level, set()).add("MAX" if node.is_max else "MIN")
        below = [self._draw_subtree(child, level + 1) for child in node.children]
        stub = self._take_room(2 * STUB) if node.cut else None
        x = (below[0] + below[-1]) / 2 if below else self._take_room(self.leaf_width)
        start = self._top_of(level) + self.board_height + 22 + LINE_HEIGHT * len(_window(node))
        end = self._top_of(level + 1) - 16
        branch = {"x1": x, "y1": start, "y2": end}
        for child, child_x in zip(node.children, below, strict=True):
            colour, width = (CHOSEN, 3) if child.chosen else (FAINT, 1)
            add_element(
                self.svg, "line", "", **branch, x2=child_x, stroke=colour, stroke_width=width
            )
            self._text(child_x, end + 12, child.move or "")
        if stub:
            add_element(self.svg, "line", "", **branch, x2=stub, stroke=CUT, stroke_dasharray="4 3")
            moves = node.cut if len(node.cut) <= 4 else [*node.cut[:3], f"+{len(node.cut) - 3}"]
            for row, words in enumerate(["✕ cut", *moves]):
                self._text(stub, end + 12 + LINE_HEIGHT * row, words, fill=CUT)
        self._draw_node(node, x, self._top_of(level))
        return x

    def _draw_node(self, node: TreeNode, x: float, y: float) -> None:
        left, bottom = x - self.board_width / 2, y + self.board_height
        if self.has_boards:
            place = f"translate({left:g} {y:g}) scale({self.scale:g})"
            draw_board(add_element(self.svg, "g", transform=place), Board.of(node.position))
        colour = CHOSEN if node.chosen else INK
        add_element(
            self.svg,
            "rect",
            x=left,
            y=y,
            width=self.board_width,
            height=self.board_height,
            fill="none",
            stroke=colour,
            stroke_width=2 if node.chosen else 1,
            stroke_dasharray="3 2" if node.leaf is Leaf.HORIZON else "none",
        )
        self._text(x, bottom + 16, node.label, fill=colour, font_weight="bold")
        for row, line in enumerate(_window(node)):
            self._text(x, bottom + 30 + LINE_HEIGHT * row, line, font_size=11)
        if node.leaf:
            self._text(x, bottom + 30, node.leaf.value, font_size=10, fill="#5b6575")

    def _text(self, x: float, y: float, content: str, **style: object) -> None:
        add_element(self.svg, "text", content, **{"x": x, "y": y, "fill": INK, **style})
