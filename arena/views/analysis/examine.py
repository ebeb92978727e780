"""Lays out the report of `arena examine`: an agent's blunders, and how far ahead it sees."""

import textwrap
from collections.abc import Callable, Sequence
from pathlib import PureWindowsPath

from arena.analysis.asking import Failure
from arena.analysis.comparison import Comparison, Difference
from arena.analysis.examine import ExamBlunder, Examination
from arena.analysis.inspection import MOST_EXAMPLES, ExampleBoards, InspectionDetails
from arena.core.errors import printable
from arena.core.expectation import REFERENCE, Expectation, Inspection
from arena.core.game import Game
from arena.core.messages import counted, listed
from arena.core.record import Termination
from arena.views.document import (
    Block,
    BoardStrip,
    Document,
    Heading,
    Paragraph,
    Preformatted,
    Table,
    columns_named,
)

LONGEST_DRAWN_LINE = 7
MOST_DEPTHS = 12
MOST_CHOICES = 6
TRACEBACK_LINES = 12
ADVICE_BY_HORIZON = {
    0: "It can overlook a move that ends the game. Check how it tests for a win, and the sign of "
    "the score that it gives one.",
    1: "It can overlook the opponent's win. Check that it looks at each reply, and expects the one "
    "that is worst for it.",
}
NOT_COUNTED = (
    "Its nodes could not be counted. Arena counts the calls of a recursive search that is written "
    "in Python, and saw none. So this says nothing about how much it searches."
)
NOTE_ON_SAME_VALUE = {
    "win": "With best play both moves win, though one may win sooner.",
    "draw": "With best play both moves draw.",
    "loss": "With best play both moves lose, though one may hold out longer.",
}
NOTE_ON_TIES = {
    "solved": "As {model} never blunders here, any move that is proved as good as its own agrees.",
    "unknown": "Arena could not see which moves {model} thinks equally good, so only the move that "
    "it plays agrees. A difference may be a tie that is broken in another way.",
}


def examination_document(
    game: Game, agent: str, found: Examination, file: str | None = None
) -> Document:
    """Build the report of `arena examine`, which tests an agent's moves in many positions.

    `file` names the file that the positions came from, if any.
    """
    boards = ExampleBoards.of(game, found)
    blocks = examination_blocks(str(game), agent, found, boards, file)
    if found.unjudged:
        blocks.append(
            Paragraph("To judge more moves, raise --max-nodes, or use a --file that has answers.")
        )
    if found.abandoned and _hung(found):
        blocks.append(Paragraph("If it is only slow, raise --watchdog."))
    return Document(blocks)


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
    if found.comparison:
        blocks += _comparison_blocks(
            found.comparison, found.comparison.like, boards, True, not found.first_forfeit
        )
    return blocks


def further_exam_blocks(
    seen: Inspection,
    expected: Sequence[Expectation],
    game_name: str,
    agent: str,
    hide: Callable[[str], str],
) -> list[Block]:
    """Return the sections of a student's feedback on files of positions, and on each model.

    `expected` is what the config asks of the agents, and `hide` removes folders from a name.
    """
    blocks: list[Block] = []
    for file in (None, *seen.files):
        found = seen.in_positions(file)
        if not found.details or not (file or found.comparisons):
            continue
        details = InspectionDetails.from_json(found.details)
        name = PureWindowsPath(file).name if file else None
        if name and details.examination:
            blocks.append(Heading(f"Its blunders in {name}"))
            names = hide(game_name), hide(agent)
            blocks += examination_blocks(*names, details.examination, details.boards, name)
        for like, stored in found.comparisons.items():
            own = [e for e in expected if (e.agent, e.like, e.positions) == (agent, like, file)]
            which = _titles(own) or (f"{like}, in {name}" if name else like)
            blocks.append(Heading(f"Compared with {REFERENCE} ({hide(which)})"))
            blocks += _comparison_blocks(
                Comparison.from_json(stored),
                REFERENCE,
                details.boards,
                any(each.key == "min_agreement" and each.limit for each in own),
                not details.examination,
            )
    return blocks


def _titles(expected: Sequence[Expectation]) -> str:
    """List the names that the teacher gave these tasks, or return "" if they have none."""
    return "; ".join(dict.fromkeys(each.title for each in expected if each.title))


def _comparison_blocks(
    found: Comparison, model: str, boards: ExampleBoards, with_moves: bool, with_forfeit: bool
) -> list[Block]:
    """Return the paragraphs and boards that set an agent's nodes and moves beside a model's."""
    blocks: list[Block] = []
    if found.forfeits < found.asked:
        blocks.append(Paragraph(_describe_work(found, model)))
    if with_moves:
        said = (
            f"Its move agrees with that of {model} in {found.agreed:,} of "
            f"{counted(found.asked, 'position')}: agreement {_percent(found.agreement)}."
        )
        if found.examples and found.ties in NOTE_ON_TIES:
            said += " " + NOTE_ON_TIES[found.ties].format(model=model)
        blocks.append(Paragraph(said))
        for each in found.examples[:MOST_EXAMPLES]:
            blocks += _difference(each, model, boards)
    if found.first_forfeit:
        blocks.append(Paragraph(f"It gave no legal move in {counted(found.forfeits, 'position')}."))
        if with_forfeit:
            blocks += _forfeit(found.first_forfeit, boards)
    return blocks


def _describe_work(found: Comparison, model: str) -> str:
    if found.nodes is None:
        return NOT_COUNTED
    where = counted(found.asked - found.forfeits, "position")
    said = f"In {where}, it searched {counted(found.nodes, 'node')}"
    if found.work is None:
        return f"{said}. The nodes of {model} could not be counted."
    return f"{said}, and {model} searched {found.model_nodes:,}: work {_ratio(found.work)}."


def _difference(found: Difference, model: str, boards: ExampleBoards) -> list[Block]:
    start, board = found.position, boards.after(found.position)
    expected = " or ".join(found.choices[:MOST_CHOICES])
    if len(found.choices) > MOST_CHOICES:
        expected += ", among others"
    said = f"{_where(start)}, as {board.to_move}, it can play {found.played}, "
    said += f"but {model} plays {expected}."
    if found.same_value:
        said += f" {NOTE_ON_SAME_VALUE[found.same_value]}"
    if found.nodes is not None and found.model_nodes is not None:
        said += f" It searched {counted(found.nodes, 'node')}, and {model} {found.model_nodes:,}."
    frames = [
        (f"{board.to_move} to move", board),
        (f"plays {found.played}", boards.after(start, [found.played])),
        (f"expected {found.choices[0]}", boards.after(start, found.choices[:1])),
    ]
    return [Paragraph(said), BoardStrip(frames)]


def _ratio(work: float) -> str:
    return f"{work:,.2f}" if work >= 0.1 else f"{work:.2g}"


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
    if found.agreement is not None:
        facts.append(f"agreement {_percent(found.agreement)}")
        facts.append("work not counted" if found.work is None else f"work {_ratio(found.work)}")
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
        where = counted(found.missed_wins, "position")
        said.append(f"In {where}, it can win with one move but may play another.")
        if not (found.blunders or found.unjudged):
            said[-1] += " It still wins them. To win at once, score a sooner win above a later one."
    if found.unjudged:
        said.append(
            f"In {counted(found.unjudged, 'position')} its move could not be solved. Those are not "
            "judged, and count neither way."
        )
    if found.abandoned:
        said.append(
            f"It {'hung' if _hung(found) else 'failed'} so often that the last "
            f"{counted(found.abandoned, 'position')} went unasked. They count as forfeits, but "
            "are no part of the accuracy."
        )
    return said


def _hung(found: Examination) -> bool:
    return bool(found.first_forfeit and found.first_forfeit.cause.startswith(Termination.TIMEOUT))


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
        doubt = "a move that is out of reach may be a simpler one"
        if found.forfeits:
            moved = found.asked - found.forfeits
            doubt = f"it gave a move in only {moved:,} of the {counted(found.asked, 'position')}"
        return (
            f"Its horizon is not known. Its simplest proved blunder takes "
            f"{counted(found.depths[0]['depth'], 'ply')} to see, but {doubt}. A ply is one "
            "player's move."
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
