"""Lays out the report of `arena explain --all-moves`, which compares each move with perfect play.

It shows each agent's accuracy, and its horizon curve: the share of its blunders that each extra ply
of search would avoid. It can also follow one game move by move.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.analysis.annotate import Judged, JudgedGame, JudgedMove, RunBlunder
from arena.analysis.horizon_curve import EXTRA_PLIES
from arena.core.messages import counted, listed
from arena.core.record import Result
from arena.core.scores import DISPLAYED_WIN, Value
from arena.views.charts import Axis, Chart, Point, linear_axis, percent_axis
from arena.views.conventions import convention_blocks
from arena.views.document import (
    Block,
    Diagram,
    Document,
    Paragraph,
    Section,
    Table,
    columns_named,
    sentences,
    terminal_hint,
)
from arena.views.html.render import template
from arena.views.labels import short_names
from arena.views.text import wrap

MOST_EXAMPLES = 6
MOST_CURVES = 12
MOVES_ACROSS = 17
CURVE_TITLE = "The horizon curve: the share of its blunders that more plies would avoid"
COURSE_KEY = (
    "W, D and L are a win, a draw and a loss, for that side after its move; ? is out of reach. "
    "A bar is a guess: ▄ is level, and higher is better."
)
NAME_WIDTH = 30
BARS = "▁▂▃▄▅▆▇"
HEIGHTS: dict[Value, int] = {"loss": -1, "draw": 0, "win": 1}
"""The height at which a loss, a draw and a win are drawn, in the chart of one game's scores."""
HEIGHT_OF_LARGEST_GUESS = 0.5
MOST_PLIES_TO_A_WIN = 1 << 20


def annotation_document(found: Judged) -> Document:
    """Build the report on how well each agent's moves in a tournament match perfect play.

    It shows each agent's accuracy, and how many of its blunders a deeper search would avoid. Then
    come examples of blunders or, if one game was asked for, that game move by move.
    """
    blocks: list[Block] = [Section("Accuracy against perfect play", [_accuracy_table(found)])]
    if any(each.avoided for each in found.agents):
        picture = Diagram("", lambda: curve_svg(found) or "", CURVE_TITLE)
        blocks.append(Section(CURVE_TITLE, [_curve_table(found), picture]))
    blocks += map(Paragraph, _remarks(found))
    if found._game:
        blocks += [game_heading(found._game), *game_course(found._game)]
    elif found._shallowest:
        examples = sentences(map(_describe_example, found._shallowest[:MOST_EXAMPLES]))
        hint = terminal_hint("--json lists every blunder. To follow one game, add --game ID.")
        blocks += [Section("The plainest blunders", [examples]), hint]
    blocks += convention_blocks(found.conventions)
    return Document([*blocks, *picture_hints(found.pictures)])


def picture_hints(pictures: Sequence[Path]) -> list[Block]:
    """Return lines that say where each picture was saved, since a terminal cannot show it."""
    return [terminal_hint(f"The picture is in {path}") for path in pictures]


def curve_svg(found: Judged) -> str | None:
    """Return an SVG chart of the share of each agent's blunders that extra plies would avoid.

    Return None if no agent has such figures. If there are too many agents to tell apart, those with
    the most blunders are drawn.
    """
    with_curves = [each for each in found.agents if each.avoided]
    worst = sorted(with_curves, key=lambda each: -each.blunders)[:MOST_CURVES]
    shown = [each for each in with_curves if each in worst]
    if not shown:
        return None
    series = {
        each.agent: [
            Point(f"{each.agent} at depth {at.depth}", at.depth - (each.depth or 0), 100 * at.share)
            for at in each.avoided
        ]
        for each in shown
    }
    ticks = [(float(extra), f"+{extra}") for extra in EXTRA_PLIES]
    x = Axis("extra plies of search", EXTRA_PLIES[0] - 0.3, EXTRA_PLIES[-1] + 0.3, ticks)
    short = short_names(series, 22)
    return template("curve.svg").render(
        chart=Chart(x, percent_axis("blunders avoided"), series),
        labels=[f"{short[each.agent]} ({each.blunders:,})" for each in shown],
    )


def _accuracy_table(found: Judged) -> Table:
    rows, short = [], short_names((each.agent for each in found.agents), NAME_WIDTH)
    for each in found.agents:
        counts = (f"{count:,}" for count in (each.moves, each.judged, each.blunders))
        accuracy = "-" if each.accuracy is None else _percent(each.accuracy, 1)
        rows.append([short[each.agent], *counts, accuracy])
    return Table(columns_named("agent", "moves", "judged", "blunders", "accuracy"), rows)


def _curve_table(found: Judged) -> Table:
    rows, short = [], short_names((each.agent for each in found.agents), NAME_WIDTH)
    for each in found.agents:
        shares = {}
        for point in each.avoided:
            footnote = "*" if point.blunders < each.blunders else ""
            shares[point.depth - (each.depth or 0)] = _percent(point.share, 0) + footnote
        if shares:
            cells = (shares.get(extra, "?") for extra in EXTRA_PLIES)
            rows.append([short[each.agent], str(each.depth), *cells])
    return Table(columns_named("agent", "its depth", *(f"+{n}" for n in EXTRA_PLIES)), rows)


def _percent(share: float, places: int) -> str:
    """Write a share as a percentage, which reads 0% or 100% only if the share is exactly 0 or 1."""
    least = 10 ** -(places + 2)
    return f"{share if share in (0, 1) else min(max(share, least), 1 - least):.{places}%}"


def _remarks(found: Judged) -> list[str]:
    said, moves = [], sum(each.moves for each in found.agents)
    if any(at.blunders < each.blunders for each in found.agents for at in each.avoided):
        said.append("* Of the blunders for which that search was within reach.")
    if found.unjudged:
        said.append(
            f"{found.unjudged:,} of the {counted(moves, 'move')} could not be judged within "
            f"{counted(found.max_nodes, 'node')} a search, and count neither way. Those near the "
            "end of a game are the easiest to judge, so they are no fair sample. Raise --max-nodes "
            "to look further back."
        )
    else:
        said.append("Every move was judged." if moves else "No agent made a move.")
    return said + found.warnings


def _describe_example(blunder: RunBlunder) -> str:
    return f"Game {blunder.game_id}: {_describe_blunder(blunder, blunder.played, blunder.depth)}"


def _describe_blunder(blunder: RunBlunder | JudgedMove, move: str, depth: int | None) -> str:
    said = (
        f"{blunder.agent} played {move} at ply {blunder.ply}, "
        f"and turned a {blunder.value} into a {blunder.value_after}."
    )
    if blunder.better:
        said += f" Better: {listed(blunder.better)}."
    if depth:
        seen = "the win that it missed" if blunder.kind == "missed_win" else "that the move loses"
        said += f" A search of depth {depth} sees {seen}."
    return said


# The course of one game: each side's own score beside the true value, move by move.


@dataclass(frozen=True)
class SideScores:
    """One player's moves in a game, with the scale for charting the agent's own scores of them."""

    title: str
    moves: list[JudgedMove]
    largest_guess: float

    def height(self, score: float) -> float:
        """Return how high to draw a score, from -1 for a proven loss to 1 for a proven win."""
        if _is_proven(score):
            return 1 if score > 0 else -1
        return HEIGHT_OF_LARGEST_GUESS * score / (self.largest_guess or 1)


def game_heading(game: JudgedGame) -> Paragraph:
    """Say who played a game, and how it ended."""
    played = game.played
    winner = {Result.FIRST: played.first, Result.SECOND: played.second}.get(played.record.result)
    ending = f"{winner} won" if winner else "It was a draw"
    return Paragraph(
        f"Game {played.game_id}: {played.first} (first) against {played.second}. "
        f"{ending} ({played.record.cause})."
    )


def game_course(game: JudgedGame) -> list[Block]:
    """Return a diagram of one game, move by move, and a list of its blunders.

    The diagram sets the score that each agent gave its move beside the value under perfect play.
    """
    said = [_describe_blunder(m, m.move, m.depth_needed) for m in game.moves if m.is_blunder]
    if unjudged := sum(each.is_blunder is None for each in game.moves):
        moves = counted(len(game.moves), "move")
        said.append(f"{unjudged} of the {moves} could not be judged. Raise --max-nodes for more.")
    blunders = sentences(said or ["No move was a blunder."])
    if not game.moves:
        return [blunders]
    strips = ["\n".join([side.title, *_strip_lines(side)]) for side in _sides(game) if side.moves]
    text = "\n\n".join([*strips, wrap(COURSE_KEY)])
    description = "Each side's own score beside the true value"
    return [Diagram(text, lambda: game_svg(game) or "", description), blunders]


def game_svg(game: JudgedGame) -> str | None:
    """Return an SVG chart of the agents' scores through one game, beside the true values.

    Return None if no agent made a move in the game.
    """
    if not game.moves:
        return None
    first, last = game.moves[0].ply, game.moves[-1].ply
    ticks = [
        (ply, label) for ply, label in linear_axis("ply", [last]).ticks if first <= ply <= last
    ]
    return template("game.svg").render(
        game_id=game.played.game_id,
        sides=_sides(game),
        x=Axis("ply", first - 1, last + 2, ticks),
        heights=HEIGHTS,
    )


def _is_proven(score: float) -> bool:
    """Tell whether a score stands for a forced win or loss, rather than a heuristic's guess."""
    return abs(abs(score) - DISPLAYED_WIN) < MOST_PLIES_TO_A_WIN


def _sides(game: JudgedGame) -> list[SideScores]:
    sides, names = [], (game.played.first, game.played.second)
    short = short_names(names, NAME_WIDTH)
    for player, seat in enumerate(("first", "second")):
        moves = [each for each in game.moves if each.player == player]
        guesses = (abs(each.score) for each in moves if each.score and not _is_proven(each.score))
        sides.append(SideScores(f"{short[names[player]]} ({seat})", moves, max(guesses, default=0)))
    return sides


def _strip_lines(side: SideScores) -> Iterator[str]:
    """Yield lines of text that chart one player's moves in a game, with a column for each move.

    The rows give the ply, the agent's own score, the true value, and a mark under each blunder.
    """
    for start in range(0, len(side.moves), MOVES_ACROSS):
        moves = side.moves[start : start + MOVES_ACROSS]
        rows = {
            "ply": [str(each.ply) for each in moves],
            "own score": [_score_symbol(side, each.score) for each in moves],
            "true value": [(each.value_after or "?")[0].upper() for each in moves],
            "blunder": ["^" if each.is_blunder else "" for each in moves],
        }
        for label, cells in rows.items():
            if any(cells):
                yield f"  {label:10}{''.join(cell.rjust(4) for cell in cells)}".rstrip()


def _score_symbol(side: SideScores, score: float | None) -> str:
    if score is None:
        return ""
    if _is_proven(score):
        return "W" if score > 0 else "L"
    middle = len(BARS) // 2
    return BARS[middle + round(middle * score / (side.largest_guess or 1))]
