"""What Jupyter shows for a position, or for the result of an analysis."""

from dataclasses import replace

from arena.analysis.analyze import Analysis
from arena.analysis.annotate import Judged
from arena.analysis.examine import Examination
from arena.analysis.explain import Explained, Loss
from arena.analysis.search_tree import TreeNode
from arena.analysis.verify import Verification
from arena.core.board import Board
from arena.core.display import Finding
from arena.core.position import Position, game_of
from arena.views.analysis.analyze import analysis_document
from arena.views.analysis.annotate import annotation_document
from arena.views.analysis.examine import examination_document
from arena.views.analysis.explain import explanation_document, loss_document
from arena.views.analysis.search_tree import tree_diagram, tree_svg
from arena.views.analysis.verify import verification_document
from arena.views.boards import board_svg
from arena.views.conventions import convention_blocks
from arena.views.document import BoardStrip, Document
from arena.views.html.render import render_cell


def draw(value: object, form: str) -> str:
    """Return the HTML or SVG that Jupyter shows for a position or for the result of an analysis.

    `form` is "html" or "svg". Only a position or a search tree can be drawn as SVG.
    """
    if form == "svg" and isinstance(value, Position):
        return board_svg(Board.of(value))
    if form == "svg" and isinstance(value, TreeNode):
        return tree_svg(value)
    return render_cell(_document_of(value))


def _document_of(value: object) -> Document:
    match value:
        case Position():
            return Document([BoardStrip([(_caption(value), Board.of(value))])])
        case TreeNode():
            return Document([tree_diagram(value)])
        case Analysis():
            return analysis_document(value)
        case Verification():
            return _with_convention(verification_document(*value._subject, value), value)
        case Examination():
            return _with_convention(examination_document(*value._subject, value), value)
        case Explained():
            return explanation_document(value)
        case Loss():
            return loss_document(value)
        case Judged():
            return annotation_document(value)
    raise TypeError(f"A {type(value).__name__} has no document.")


def _with_convention(document: Document, found: Finding) -> Document:
    """Add to the result for one agent how that agent was called."""
    called = convention_blocks({found._subject[1]: found.convention})
    return replace(document, body=[*document.body, *called])


def _caption(position: Position) -> str:
    sides, outcome = game_of(position).sides, position.outcome
    if outcome is None:
        return f"{sides[position.player]} to move"
    return "a draw" if outcome.winner is None else f"{sides[outcome.winner]} has won"
