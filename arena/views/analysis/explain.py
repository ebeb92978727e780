"""Lays out the report of `arena explain`: each losing move, and the depth needed to see it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import inf

from arena.analysis.explain import Explained, Loss
from arena.core.board import Board
from arena.core.messages import counted, listed
from arena.core.position import Position
from arena.views.analysis.annotate import game_course, game_heading, picture_hints
from arena.views.conventions import convention_blocks
from arena.views.document import (
    Block,
    BoardStrip,
    Document,
    Paragraph,
    Section,
    Table,
    columns_named,
    move_caption,
    sentences,
    terminal_hint,
)
from arena.views.labels import short_names

MOST_EXAMPLES = 3
MOST_COLUMNS = 7
NO_DEPTH = {
    "unknown": "the losing move was found, but not the depth that shows it",
    "at start": "the game was already lost when the agent first moved",
    "not judged": "the search could not prove which move lost",
}
"""The headings of the columns for losses that have no depth, each with what it means."""


def explanation_document(found: Explained) -> Document:
    """Build the report on why games were lost: all those of a tournament, or one chosen game."""
    return Document([*_explanation(found), *convention_blocks(found.conventions)])


def _explanation(found: Explained) -> list[Block]:
    if game := found._game:
        losses = [block for loss in found.losses for block in loss_document(loss).body]
        opening = losses or [game_heading(game)]
        return [*opening, *game_course(game), *picture_hints(found.pictures)]
    if not found.losses:
        return [Paragraph("No game was lost by the rules."), *_remarks(found)]
    title = "Losses, by the depth that was needed to see them coming"
    hint = "To judge every move, and not only the losing ones, add --all-moves."
    table = _depths_table(found)
    return [
        Section(title, [table]),
        _key_to(table),
        *_remarks(found),
        *_examples(found),
        terminal_hint(hint),
    ]


def loss_document(loss: Loss) -> Document:
    """Show one lost game move by move, with the reason why it was lost."""
    line = loss.line()
    return Document(_draw_loss(loss, line[1:] or line))


def _draw_loss(loss: Loss, positions: Sequence[Position]) -> list[Block]:
    game = loss.lost
    players = f"Game {game.game_id}: {game.first} (first) against {game.second}"
    frames = [(move_caption(each.history, loss.blunder_ply), Board.of(each)) for each in positions]
    said = [players, loss.sentence()]
    if (before := loss.position_before()) and before.text:
        said.append(f"The position before that move: {before.text}")
    return [sentences(said, indent=0), BoardStrip(frames)]


def _remarks(found: Explained) -> list[Paragraph]:
    """Return the paragraphs that go under the table of lost games.

    They count the losses that it leaves out, such as forfeits, and those for which the search could
    not prove which move was to blame.
    """
    said = []
    if found.given_up:
        counts = listed([f"{agent} ({games:,})" for agent, games in found.given_up.items()])
        kinds = "Forfeits, resignations and adjudications"
        said.append(
            f"{kinds} are left out: {counts}. A blunder may have come before such an ending. "
            "To judge the moves of those games too, add --all-moves."
        )
    if unjudged := sum(loss.is_blunder is None for loss in found.losses):
        said.append(
            f"Not judged: {unjudged:,} of the {counted(len(found.losses), 'loss')}. The search "
            "could not prove which move was to blame. Raise --max-nodes to look further back."
        )
    return [*map(Paragraph, said)]


def example_losses(found: Explained) -> list[Loss]:
    """Choose a loss of each of the agents that lose least, since theirs are the most telling.

    Of an agent's blunders, the one that loses soonest is chosen, as it is the easiest to follow.
    """
    return [
        min(own, key=lambda each: (not each.is_blunder, each.depth_needed or inf, not each.exact))
        for own in sorted(_by_loser(found).values(), key=len)[:MOST_EXAMPLES]
    ]


def _examples(found: Explained) -> list[Block]:
    """Draw each example's boards just before and after the losing move, and the game's last."""
    blocks = []
    for loss in example_losses(found):
        line = loss.line()
        shown = line[loss.ply - 1 : loss.ply + 1] if loss.ply else []
        if line[-1] not in shown:
            shown.append(line[-1])
        blocks += _draw_loss(loss, shown)
    return blocks


def _by_loser(found: Explained) -> dict[str, list[Loss]]:
    losses = defaultdict(list)
    for loss in found.losses:
        losses[loss.loser].append(loss)
    return losses


def _depths_table(found: Explained) -> Table:
    """Return a table of each agent's losses, by the search depth needed to see them coming.

    If there are too many depths, the greatest share a column.
    """
    reasons = set(map(_why_no_depth, found.losses))
    other_titles = [name for name in NO_DEPTH if name in reasons]
    depths = sorted({loss.depth_needed or 0 for loss in found.losses if not _why_no_depth(loss)})
    depth_titles, room = [str(depth) for depth in depths], MOST_COLUMNS - len(other_titles)
    if len(depths) > room:
        depth_titles[room - 1 :] = [f"{depths[room - 1]}+"]
    titles = depth_titles + other_titles

    def column_of(loss: Loss) -> str:
        if reason := _why_no_depth(loss):
            return reason
        return depth_titles[min(depths.index(loss.depth_needed or 0), room - 1)]

    rows, by_loser = [], _by_loser(found)
    short = short_names(found.depths, max(24, 50 - 6 * len(titles)))
    for agent, own_depth in found.depths.items():
        counts = Counter(map(column_of, by_loser.get(agent, ())))
        cells = (str(counts[title]) for title in titles)
        rows.append([short[agent], str(own_depth or "-"), str(counts.total()), *cells])
    return Table(columns_named("agent", "its depth", "losses", *titles), rows)


def _key_to(table: Table) -> Block:
    """Say what the headings in the table of losses mean."""
    titles = [column.title for column in table.columns]
    meanings = []
    if depths := [title for title in titles if title[0].isdigit()]:
        meanings.append(
            f"{', '.join(depths)}: how many plies (moves by either player) a search must look "
            "ahead to see that the losing move loses."
        )
        if depths[-1].endswith("+"):
            meanings[0] += f" {depths[-1]} is {depths[-1][:-1]} or more."
    meanings += (f"{title}: {NO_DEPTH[title]}." for title in titles if title in NO_DEPTH)
    own_depth = 'its depth: how far the agent itself looks; "-" if that is unknown or varies.'
    return sentences([own_depth, *meanings])


def _why_no_depth(loss: Loss) -> str:
    """Say why a loss has no search depth at which it could have been foreseen, or "" if it has one.

    The reason is the heading of a column in the table of losses: `not judged`, `at start` or
    `unknown`.
    """
    if loss.is_blunder is None:
        return "not judged"
    if not loss.is_blunder:
        return "at start"
    return "" if loss.depth_needed else "unknown"
