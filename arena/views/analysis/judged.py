"""What `arena explain` prints of every move: accuracy, the horizon curve, and one game's course."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from arena.analysis.curve import EXTRA_PLIES
from arena.analysis.judged import Judged, JudgedGame
from arena.core.record import Result
from arena.core.scores import Value
from arena.core.words import counted, listed
from arena.views.analysis.pictures import HEIGHTS, Side, is_proven, sides
from arena.views.labels import cut_names
from arena.views.layout import paragraph, table

Table = tuple[list[str], list[list[str]]]

EXAMPLES = 6
MOVES_ACROSS = 17
ACCURACY = "Accuracy against perfect play"
CURVE = "The horizon curve: the share of its blunders that more plies would avoid"
KEY = (
    "W, D and L are a win, a draw and a loss, for that side after its move; ? is out of reach. "
    "A bar is a guess: ▄ is level, and higher is better."
)
_BARS = "▁▂▃▄▅▆▇"


def render(found: Judged) -> str:
    parts = [f"{ACCURACY}\n{table(*accuracy_table(found))}"]
    if (curve := curve_table(found))[1]:
        parts.append(f"{CURVE}\n{table(*curve)}")
    parts += map(paragraph, notes(found))
    if found._game:
        parts += [paragraph(heading(found._game)), render_course(found._game)]
    elif said := examples(found):
        parts.append("\n".join(["The plainest blunders", *(paragraph(s, "    ") for s in said)]))
        parts.append("--json lists every blunder. To follow one game, add --game ID.")
    return "\n\n".join([*parts, *where(found.pictures)])


def where(pictures: Sequence[Path]) -> list[str]:
    return [f"The picture is in {path}" for path in pictures]


def accuracy_table(found: Judged) -> Table:
    short = cut_names((each.agent for each in found.agents), 34)
    return ["agent", "moves", "judged", "blunders", "accuracy"], [
        [
            short[each.agent],
            *(f"{count:,}" for count in (each.moves, each.judged, each.blunders)),
            "-" if each.accuracy is None else _percent(each.accuracy, 1),
        ]
        for each in found.agents
    ]


def curve_table(found: Judged) -> Table:
    rows, short = [], cut_names((each.agent for each in found.agents), 26)
    for each in (each for each in found.agents if each.avoided):
        shares = {
            at.depth - (each.depth or 0): _percent(at.share, 0)
            + "*" * (at.blunders < each.blunders)
            for at in each.avoided
        }
        cells = (shares.get(extra, "?") for extra in EXTRA_PLIES)
        rows.append([short[each.agent], str(each.depth), *cells])
    return ["agent", "its depth", *(f"+{extra}" for extra in EXTRA_PLIES)], rows


def _percent(share: float, places: int) -> str:
    """Only all is 100%, and only none is 0%."""
    least = 10 ** -(places + 2)
    return f"{share if share in (0, 1) else min(max(share, least), 1 - least):.{places}%}"


def notes(found: Judged) -> list[str]:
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


def examples(found: Judged) -> list[str]:
    return [
        f"Game {each.game_id}: "
        + _blunder(each.agent, each.played, each.ply, each.value, each.value_after)
        + _remedy(each.better, each.depth)
        for each in found._plainest[:EXAMPLES]
    ]


def heading(game: JudgedGame) -> str:
    played = game.played
    winner = {Result.FIRST: played.first, Result.SECOND: played.second}.get(played.record.result)
    ending = f"{winner} won" if winner else "It was a draw"
    return (
        f"Game {played.game_id}: {played.first} (first) against {played.second}. "
        f"{ending} ({played.record.cause})."
    )


def course_sentences(game: JudgedGame) -> list[str]:
    said = [
        _blunder(each.agent, each.move, each.ply, each.value, each.value_after)
        + _remedy(each.better, each.depth_needed)
        for each in game.moves
        if each.is_blunder
    ]
    if unjudged := sum(each.is_blunder is None for each in game.moves):
        of = counted(len(game.moves), "move")
        return [*said, f"{unjudged} of the {of} could not be judged. Raise --max-nodes for more."]
    return said or ["No move was a blunder."]


def render_course(game: JudgedGame) -> str:
    strips = ["\n".join([side.title, *_strips(side)]) for side in sides(game) if side.moves]
    sentences = "\n".join(paragraph(each, "    ") for each in course_sentences(game))
    return "\n\n".join([*strips, *[paragraph(KEY)] * bool(strips), sentences])


def _strips(side: Side) -> Iterator[str]:
    for at in range(0, len(side.moves), MOVES_ACROSS):
        moves = side.moves[at : at + MOVES_ACROSS]
        rows = {
            "ply": [str(each.ply) for each in moves],
            "own score": [_mark(side, each.score) for each in moves],
            "true value": [(each.value_after or "?")[0].upper() for each in moves],
            "blunder": ["^" * bool(each.is_blunder) for each in moves],
        }
        for label, cells in rows.items():
            if any(cells):
                yield f"  {label:10}{''.join(cell.rjust(4) for cell in cells)}".rstrip()


def _mark(side: Side, score: float | None) -> str:
    if score is None:
        return ""
    if is_proven(score):
        return next(name for name, at in HEIGHTS.items() if at == side.height(score))[0].upper()
    middle = len(_BARS) // 2
    return _BARS[middle + round(middle * score / (side.largest_guess or 1))]


def _blunder(agent: str, move: str, ply: int, before: Value | None, after: Value | None) -> str:
    return f"{agent} played {move} at ply {ply}, and turned a {before} into a {after}."


def _remedy(better: list[str], depth: int | None) -> str:
    return f" Better: {listed(better)}." * bool(better) + f" Depth {depth} shows it." * bool(depth)
