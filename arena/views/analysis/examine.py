"""Lays out the report of `arena examine`: an agent's blunders, and how far ahead it sees."""

import textwrap

from arena.analysis.examine import ExamBlunder, Examination, Failure
from arena.analysis.inspection import MOST_EXAMPLES, ExampleBoards
from arena.core.errors import printable
from arena.core.game import Game
from arena.core.messages import counted, listed
from arena.core.record import Termination
from arena.views.document import (
    Block,
    BoardStrip,
    Document,
    Paragraph,
    Preformatted,
    Table,
    columns_named,
)

LONGEST_DRAWN_LINE = 7
MOST_DEPTHS = 12
TRACEBACK_LINES = 12
ADVICE_BY_HORIZON = {
    0: "It can overlook a move that ends the game. Check how it tests for a win, and the sign of "
    "the score that it gives one.",
    1: "It can overlook the opponent's win. Check that it looks at each reply, and expects the one "
    "that is worst for it.",
}


def examination_document(
    game: Game, agent: str, found: Examination, file: str | None = None
) -> Document:
    """Build the report of `arena examine`, which tests an agent's moves in many positions.

    `file` names the file that the positions came from, if any.
    """
    boards = ExampleBoards.of(game, found)
    return Document(examination_blocks(str(game), agent, found, boards, file))


def examination_blocks(
    game_name: str, agent: str, found: Examination, boards: ExampleBoards, file: str | None = None
) -> list[Block]:
    """Return the paragraphs, tables and boards that report an agent's blunders in `arena examine`.

    The example boards are passed in ready made, so the game's rules are not needed.
    """
    blocks: list[Block] = [*map(Paragraph, _findings(game_name, agent, found, file))]
    if len(found.depths) > 1:
        shown = found.depths[:MOST_DEPTHS]
        columns = columns_named("plies to see it", *(str(each["depth"]) for each in shown))
        blocks.append(Table(columns, [["blunders", *(f"{each['blunders']:,}" for each in shown)]]))
    for blunder in found.examples[:MOST_EXAMPLES]:
        blocks += [Paragraph(_describe_blunder(blunder, boards)), _draw_blunder(blunder, boards)]
    if found.first_forfeit:
        blocks += _forfeit(found.first_forfeit, boards)
    return blocks


def examination_line(found: Examination) -> str:
    """Sum up an agent's accuracy and blunders in one line, for when many agents are examined."""
    facts = [f"{counted(found.blunders, 'blunder')} in {counted(found.judged, 'position')}"]
    if found.horizon is not None:
        facts.append(f"sees {counted(found.horizon, 'ply')}")
    if found.missed_wins:
        facts.append(counted(found.missed_wins, "missed win"))
    if found.judged < found.asked:
        facts.append(f"{found.asked - found.judged:,} not judged")
    if found.first_forfeit:
        forfeits = counted(found.forfeits - found.abandoned, "forfeit")
        facts.append(f"{forfeits} ({found.first_forfeit.cause})")
    accuracy = "-" if found.accuracy is None else _percent(found.accuracy)
    return f"{accuracy:>6}  {', '.join(facts)}"


def _findings(game_name: str, agent: str, found: Examination, file: str | None) -> list[str]:
    """Return paragraphs on how an agent did in test positions: an overview, then its faults."""
    said = [_overview(game_name, agent, found, file)]
    if found.blunders:
        said[0] += " A blunder turns a win into a draw or a loss, or a draw into a loss"
        said[0] += ", or goes against the file's answer." if file else "."
        said.append(_describe_horizon(found))
    if found.missed_wins:
        said.append(f"It can pass over a win in one in {counted(found.missed_wins, 'position')}.")
        if not (found.blunders or found.unjudged):
            said[-1] += " It still wins them. To win at once, score a sooner win above a later one."
    if found.unjudged:
        said.append(
            f"In {counted(found.unjudged, 'position')} its move could not be solved. Those are not "
            "judged, and count neither way. Raise --max-nodes, or use a --file that has answers."
        )
    if found.abandoned:
        is_slow = found.first_forfeit and found.first_forfeit.cause.startswith(Termination.TIMEOUT)
        said.append(
            f"It {'hung' if is_slow else 'failed'} so often that the last "
            f"{counted(found.abandoned, 'position')} went unasked. They count as forfeits, but "
            "are no part of the accuracy."
        )
        if is_slow:
            said[-1] += " If it is only slow, raise --watchdog."
    return said


def _overview(game_name: str, agent: str, found: Examination, file: str | None) -> str:
    where = f"{counted(found.asked, 'position')} of {game_name}"
    share = "all" if found.exhaustive else "a sample of"
    where = f"{where} from {file}" if file else f"{share} {where}"
    if found.accuracy is None:
        return f"{agent} was asked {where}. None of its answers could be judged."
    faults = counted(found.blunders, "blunder") if found.blunders else "no blunder"
    if forfeits := found.forfeits - found.abandoned:
        faults += f" and {counted(forfeits, 'forfeit')}"
    result = f"made {faults}: accuracy {_percent(found.accuracy)}."
    if found.judged == found.asked:
        return f"{agent} was asked {where}, and {result}"
    return f"{agent} was given {where}. In the {found.judged:,} that could be judged, it {result}"


def _describe_horizon(found: Examination) -> str:
    if found.horizon is None and found.depths:
        return (
            f"Its horizon is not known. Its simplest proved blunder takes "
            f"{counted(found.depths[0]['depth'], 'ply')} to see, but a move that is out of reach "
            "may be a simpler one. A ply is one player's move."
        )
    if found.horizon is None:
        return "Its blunders lie too deep for a short search to prove, so no horizon was measured."
    sure = "It sees" if found.exhaustive and not found.forfeits else "In these positions it sees"
    deeper = f"If it should see {found.horizon + 1}, its search may be stopping a ply early."
    return (
        f"{sure} {counted(found.horizon, 'ply')} ahead: a search of "
        f"{counted(found.horizon + 1, 'ply')} would avoid its simplest blunder. A ply is one "
        f"player's move. {ADVICE_BY_HORIZON.get(found.horizon, deeper)}"
    )


def _describe_blunder(blunder: ExamBlunder, boards: ExampleBoards) -> str:
    side = boards.after(blunder.position).to_move
    said = f"{_where(blunder.position)}, as {side}, it can play {blunder.played}"
    if blunder.kind:
        harm = "walks into a loss" if blunder.kind == "loss" else "misses a win"
        said += f", which {harm} in {counted(blunder.depth or 0, 'ply')}: {' '.join(blunder.line)}"
    verb = "is" if len(blunder.better) == 1 else "are"
    return f"{said}. Better {verb} {listed(blunder.better)}." if blunder.better else f"{said}."


def _draw_blunder(blunder: ExamBlunder, boards: ExampleBoards) -> BoardStrip:
    """Return a row of boards that shows a blunder: the position, and then the move that was played.

    If it is short enough, the line that follows is drawn too: the loss, or the win that was missed.
    """
    start, line = blunder.position, blunder.line
    frames = [
        (f"{boards.after(start).to_move} to move", boards.after(start)),
        (f"plays {blunder.played}", boards.after(start, [blunder.played])),
    ]
    if 0 < len(line) <= LONGEST_DRAWN_LINE:
        if blunder.kind != "loss":  # A losing line starts with the blunder, which is drawn already.
            frames.append((f"better {line[0]}", boards.after(start, line[:1])))
        for plies in range(2, len(line) + 1):
            frames.append((f"then {line[plies - 1]}", boards.after(start, line[:plies])))
    return BoardStrip(frames)


def _forfeit(failure: Failure, boards: ExampleBoards) -> list[Block]:
    board = boards.after(failure.position)
    trace = [printable(line, 200) for line in failure.trace.splitlines()[-TRACEBACK_LINES:]]
    return [
        Paragraph(f"{_where(failure.position)}, it forfeits. The cause is {failure.cause}"),
        BoardStrip([(f"{board.to_move} to move", board)]),
        Preformatted(textwrap.indent("\n".join(trace), "  ")),
    ]


def _where(text: str) -> str:
    return f'In "{text}"' if text else "At the start"


def _percent(share: float) -> str:
    """Write a share as a percentage, in which one fault among thousands is not rounded away."""
    return f"{share if share == 1 else min(share, 0.999):.1%}"
