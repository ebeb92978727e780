"""What `arena examine` prints."""

import textwrap

from arena.analysis.examine import Examination, Failure
from arena.analysis.judge import Blunder
from arena.core.errors import printable
from arena.core.game import Game
from arena.core.position import Position, line_to, read_position
from arena.core.record import Termination
from arena.core.words import counted, listed
from arena.views.analysis.boards import side_by_side, to_move
from arena.views.layout import paragraph, table

DRAWN = 3
LONGEST_DRAWN_LINE = 7
ADVICE = {
    0: "It can overlook a move that ends the game. Check how it tests for a win, and the sign of "
    "the score that it gives one.",
    1: "It can overlook the opponent's win. Check that it looks at each reply, and expects the one "
    "that is worst for it.",
}


def render(game: Game, agent: str, found: Examination, file: str | None = None) -> str:
    parts = [paragraph(each) for each in findings(game, agent, found, file)]
    if len(found.depths) > 1:
        shown = found.depths[:12]
        header = ["plies to see it", *(str(each["depth"]) for each in shown)]
        parts.append(table(header, [["blunders", *(f"{each['blunders']:,}" for each in shown)]]))
    for example in found.examples[:DRAWN]:
        parts += [paragraph(blunder_sentence(game, example)), draw_blunder(game, example)]
    if found.first_forfeit:
        parts += _forfeit(game, found.first_forfeit)
    return "\n\n".join(parts)


def render_row(agent: str, found: Examination, width: int) -> str:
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
    return f"{agent:{width}}  {accuracy:>6}  {', '.join(facts)}"


def findings(game: Game, agent: str, found: Examination, file: str | None = None) -> list[str]:
    """Paragraphs, not yet wrapped."""
    said = [_overview(game, agent, found, file)]
    if found.blunders:
        said[0] += " A blunder turns a win into a draw or a loss, or a draw into a loss"
        said[0] += ", or goes against the file's answer." if file else "."
        said.append(_horizon(found))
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


def _overview(game: Game, agent: str, found: Examination, file: str | None) -> str:
    where = f"{counted(found.asked, 'position')} of {game}"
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


def blunder_sentence(game: Game, blunder: Blunder) -> str:
    position = read_position(game, blunder.position)
    said = f"{_where(blunder.position)}, as {to_move(position)}, it can play {blunder.played}"
    if blunder.kind:
        harm = "walks into a loss" if blunder.kind == "loss" else "misses a win"
        said += f", which {harm} in {counted(blunder.depth or 0, 'ply')}: {' '.join(blunder.line)}"
    verb = "is" if len(blunder.better) == 1 else "are"
    return f"{said}. Better {verb} {listed(blunder.better)}." if blunder.better else f"{said}."


def draw_blunder(game: Game, blunder: Blunder) -> str:
    return side_by_side(blunder_frames(game, blunder))


def blunder_frames(game: Game, blunder: Blunder) -> list[tuple[str, Position]]:
    """The position, its move, and then the loss that follows or the win that it had."""
    position = read_position(game, blunder.position)
    frames = [(f"{to_move(position)} to move", position)]
    frames.append((f"plays {blunder.played}", position.play(blunder.played)))
    if len(blunder.line) <= LONGEST_DRAWN_LINE:
        for ply, after in enumerate(_along(position, blunder.line)):
            if ply or blunder.kind != "loss":
                frames.append((f"{'then' if ply else 'better'} {after.history[-1]}", after))
    return frames


def _along(position: Position, moves: list[str]) -> list[Position]:
    for move in moves:
        position = position.play(move)
    return line_to(position, len(moves))[1:]


def _horizon(found: Examination) -> str:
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
        f"player's move. {ADVICE.get(found.horizon, deeper)}"
    )


def _forfeit(game: Game, failure: Failure) -> list[str]:
    position = read_position(game, failure.position)
    trace = "\n".join(printable(line, 200) for line in failure.trace.splitlines()[-12:])
    return [
        paragraph(f"{_where(failure.position)}, it forfeits. The cause is {failure.cause}"),
        side_by_side([(f"{to_move(position)} to move", position)]),
        *([textwrap.indent(trace, "  ")] if trace else []),
    ]


def _where(text: str) -> str:
    return f'In "{text}"' if text else "At the start"


def _percent(share: float) -> str:
    """One fault among thousands is not rounded away."""
    return f"{share if share == 1 else min(share, 0.999):.1%}"
