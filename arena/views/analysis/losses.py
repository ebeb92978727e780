"""What `arena explain` prints."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from arena.analysis.explain import Explanation
from arena.analysis.losses import Explained, Loss
from arena.core.position import Position
from arena.core.words import counted, listed
from arena.views.analysis import judged
from arena.views.analysis.boards import film_strip
from arena.views.labels import cut_names
from arena.views.layout import paragraph, table

EXAMPLES = 3
MOST_COLUMNS = 7
HINT = "To replay one game in full, add --game ID. To judge every move, add --all-moves."
TITLE = "Losses, by the depth that was needed to see them coming"


def render(found: Explained) -> str:
    if not found._game:
        return render_summary(found)
    parts = [_shown(loss, loss.line()[1:] or loss.line()) for loss in found.losses]
    parts = parts or [paragraph(judged.heading(found._game))]
    return "\n\n".join([*parts, judged.render_course(found._game), *judged.where(found.pictures)])


def render_summary(found: Explained) -> str:
    said = list(map(paragraph, notes(found)))
    if not found.losses:
        return "\n\n".join(["No game was lost by the rules.", *said])
    parts = [f"{TITLE}\n{table(*depths_table(found))}", *said]
    parts += (_shown(loss, frames) for loss, frames in examples(found))
    return "\n\n".join([*parts, HINT])


def notes(found: Explained) -> list[str]:
    counts = [f"{agent} ({games:,})" for agent, games in found.given_up.items()]
    kinds = "Forfeits, resignations and adjudications"
    left_out = f"{kinds} are left out, since no move lost them: {listed(counts)}."
    said = [left_out] if counts else []
    if unjudged := sum(loss.is_blunder is None for loss in found.losses):
        said.append(
            f"Not judged: {unjudged:,} of the {counted(len(found.losses), 'loss')}. The search "
            "could not prove which move was to blame. Raise --max-nodes to look further back."
        )
    return said


def examples(found: Explained) -> Iterator[tuple[Loss, list[Position]]]:
    """Each with the positions before and after the losing move, and the last."""
    # Those who lose least have the most telling losses.
    for own in sorted(_by_agent(found).values(), key=len)[:EXAMPLES]:
        loss = min(own, key=lambda each: (not each.is_blunder, not each.exact))
        frames = loss.line()[loss.ply - 1 : loss.ply + 1] if loss.ply else []
        yield loss, frames + [end for end in loss.line()[-1:] if end not in frames]


def introduction(loss: Loss) -> list[str]:
    game = loss.lost
    return [f"Game {game.game_id}: {game.first} (first) against {game.second}", loss.sentence()]


def _shown(loss: Loss, frames: list[Position]) -> str:
    return "\n".join(
        [*map(paragraph, introduction(loss)), "", film_strip(frames, loss.blunder_ply)]
    )


def _by_agent(found: Explained) -> dict[str, list[Loss]]:
    by_agent = defaultdict(list)
    for loss in found.losses:
        by_agent[loss.loser].append(loss)
    return by_agent


def depths_table(found: Explained) -> tuple[list[str], list[list[str]]]:
    own_depths, by_agent = found.depths, _by_agent(found)
    reasons = set(map(_why_no_depth, found.losses))
    others = [name for name in ("unknown", "at start", "not judged") if name in reasons]
    depths = sorted({loss.depth_needed or 0 for loss in found.losses if not _why_no_depth(loss)})
    columns, room = [str(depth) for depth in depths], MOST_COLUMNS - len(others)
    if len(depths) > room:
        columns[room - 1 :] = [f"{depths[room - 1]}+"]
    short = cut_names(own_depths, max(24, 50 - 6 * len(columns + others)))

    def column(why: Explanation) -> str:
        return _why_no_depth(why) or columns[min(depths.index(why.depth_needed or 0), room - 1)]

    def row(agent: str) -> list[str]:
        own = Counter(map(column, by_agent.get(agent, ())))
        counts = [own[name] or "." for name in columns + others]
        figures = [own_depths[agent] or "-", own.total(), *counts]
        return [short[agent], *map(str, figures)]

    return ["agent", "its depth", "losses", *columns, *others], list(map(row, own_depths))


def _why_no_depth(why: Explanation) -> str:
    """The column for a loss that cannot be listed by its depth; empty for one that can."""
    if why.is_blunder is None:
        return "not judged"
    if not why.is_blunder:
        return "at start"
    return "" if why.depth_needed else "unknown"
