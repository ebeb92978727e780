"""What the display hooks call: a drawing for each kind of value."""

from collections.abc import Iterable
from functools import singledispatch

from arena.analysis.analyze import Analysis
from arena.analysis.examine import Examination
from arena.analysis.judged import Judged, JudgedGame
from arena.analysis.losses import Explained, Loss
from arena.analysis.tree import TreeNode
from arena.analysis.verdict import Verification
from arena.core.position import Position, game_of, line_to, read_position, replay
from arena.core.words import counted
from arena.views.analysis import (
    appraisal,
    examination,
    judged,
    losses,
    pictures,
    tree_svg,
    verification,
)
from arena.views.analysis.boards import SEATS, captioned, to_move
from arena.views.notebook import board
from arena.views.notebook.parts import boards, image, paragraphs, table, verbatim, whole


def picture(value: object) -> str:
    if isinstance(value, TreeNode):
        return tree_svg.render(value)
    assert isinstance(value, Position)
    return board.render(value)


@singledispatch
def draw(value: object) -> str:
    """A picture with nothing to add. A wide one scrolls."""
    return whole(f'<div style="overflow-x: auto">{picture(value)}</div>')


@draw.register
def _position(position: Position) -> str:
    caption = f"{to_move(position)} to move"
    if outcome := position.outcome:
        sides = game_of(position).sides
        caption = "a draw" if outcome.winner is None else f"{sides[outcome.winner]} has won"
    return whole(boards([(caption, position)], scale=1))


@draw.register
def _analysis(found: Analysis) -> str:
    return whole(
        paragraphs(f"{to_move(found.position)} to move, as {found.agent} sees it:"),
        boards([("", found.position)], scale=1),
        table(appraisal.COLUMNS, appraisal.move_rows(found, game_of(found.position))),
        paragraphs(*appraisal.remarks(found)),
        draw(found.tree) if found.tree else "",
    )


@draw.register
def _verification(found: Verification) -> str:
    game, agent = found._subject
    seats = {name: found.seats[name] for name in SEATS}
    parts = [
        paragraphs(verification.finding(game, agent, found)),
        table(*verification.seats_table(seats, found.exhaustive)),
    ]
    for name, seat in seats.items():
        if not seat.never_loses:
            line = line_to(replay(game, "", seat.losing_line or []))
            parts.append(paragraphs(verification.loss_sentence(name, seat)))
            parts.append(
                _strip(line[-1:], None) if seat.forfeit else _strip(line[1:], seat.losing_ply)
            )
    return whole(*parts)


@draw.register
def _examination(found: Examination) -> str:
    game, agent = found._subject
    parts = [paragraphs(*examination.findings(game, agent, found))]
    for example in found.examples[: examination.DRAWN]:
        parts.append(paragraphs(examination.blunder_sentence(game, example)))
        parts.append(boards(examination.blunder_frames(game, example)))
    if failure := found.first_forfeit:
        parts.append(paragraphs(f"It forfeits here. The cause is {failure.cause}"))
        parts += [boards([("", read_position(game, failure.position))]), verbatim(failure.trace)]
    return whole(*parts)


@draw.register
def _loss(loss: Loss) -> str:
    line = loss.line()
    return whole(paragraphs(*losses.introduction(loss)), _strip(line[1:] or line, loss.blunder_ply))


@draw.register
def _judged(found: Judged) -> str:
    parts = [paragraphs(f"{judged.ACCURACY}:"), table(*judged.accuracy_table(found))]
    if curve := pictures.curve(found):
        parts += [paragraphs(f"{judged.CURVE}:"), table(*judged.curve_table(found))]
        parts.append(image(curve, judged.CURVE))
    parts.append(paragraphs(*judged.notes(found)))
    return whole(
        *parts, _course(found._game) if found._game else paragraphs(*judged.examples(found))
    )


def _course(game: JudgedGame) -> str:
    svg = pictures.game(game)
    picture = image(svg, "Each side's own score beside the true value") if svg else ""
    return paragraphs(judged.heading(game)) + picture + paragraphs(*judged.course_sentences(game))


@draw.register
def _explained(found: Explained) -> str:
    if found._game:
        return whole(_course(found._game), *map(draw, found.losses))
    parts = [paragraphs(f"{counted(len(found.losses), 'game')} lost by the rules.")]
    if found.losses:
        parts += [paragraphs(f"{losses.TITLE}:"), table(*losses.depths_table(found))]
    parts.append(paragraphs(*losses.notes(found)))
    for loss, frames in losses.examples(found):
        parts += [paragraphs(*losses.introduction(loss)), _strip(frames, loss.blunder_ply)]
    return whole(*parts)


def _strip(line: Iterable[Position], marked_ply: int | None) -> str:
    return boards(captioned(line, marked_ply))
