"""Lays out the report of `arena verify`: whether an agent can lose, and a shortest such game."""

from collections.abc import Sequence

from arena.analysis.inspection import ExampleBoards
from arena.analysis.verify import SEEDS_SAMPLED, Seat, Verification
from arena.core.agent import Log
from arena.core.errors import printable
from arena.core.game import Game
from arena.core.messages import counted
from arena.views.document import (
    Block,
    BoardStrip,
    Document,
    OnlyIn,
    Paragraph,
    Table,
    columns_named,
    move_caption,
)

TRY_EXAMINE = (
    "An agent can blunder in positions that its own play never reaches: `arena examine` asks it "
    "those too."
)


def verification_document(game: Game, agent: str, found: Verification) -> Document:
    """Build the report of `arena verify` on one agent: whether it can lose, and if so how."""
    return Document(verification_blocks(str(game), agent, found, ExampleBoards.of(game, found)))


def verification_blocks(
    game_name: str, agent: str, found: Verification, boards: ExampleBoards
) -> list[Block]:
    """Return the paragraphs, table and boards that report whether an agent can lose.

    The example boards are passed in ready made, so the game's rules are not needed.
    """
    blocks: list[Block] = [Paragraph(_verdict(game_name, agent, found)), _seats_table(found)]
    if found.blunder_positions:
        where = counted(found.blunder_positions, "legal position")
        blocks.append(Paragraph(f"It can worsen the game's value in {where}."))
    elif found.blunder_positions == 0:
        blocks.append(Paragraph("In no legal position can it worsen the game's value."))
    if found.never_loses and found.blunder_positions != 0:
        blocks.append(OnlyIn(["text"], [Paragraph(TRY_EXAMINE)]))
    for name, seat in _seats(found):
        if not seat.never_loses:
            blocks += [Paragraph(_describe_loss(name, seat)), _draw_loss(seat, boards)]
    return blocks


def verification_line(found: Verification) -> str:
    """Say in one line whether an agent can lose, and how, for when many agents are verified."""
    for name, seat in _seats(found):
        if seat.never_loses:
            continue
        line = " ".join(seat.losing_line or []) or "the start"
        if seat.forfeit:
            return f"forfeits as {name} after {line}: {seat.forfeit}"
        if seat.losing_ply:
            return f"loses as {name}: {line}"
        return f"loses as {name}: {line} (a lost seat; {counted(seat.blunders, 'blunder')})"
    return "never loses" if found.exhaustive else "no loss found"


def render_log(log: Log) -> str:
    """Return the last lines that an agent printed, and its first traceback, for a terminal."""
    lines = [printable(each, 200) for each in log.output.splitlines()[-10:]]
    printed = ["The last that it printed:", *lines, ""] if lines else []
    return "\n".join([*printed, *log.failures[:1]])


def _seats(found: Verification) -> Sequence[tuple[str, Seat]]:
    return ("first", found.seats.first), ("second", found.seats.second)


def _verdict(game_name: str, agent: str, found: Verification) -> str:
    if not found.never_loses:
        return f"{agent} can lose at {game_name}."
    if found.exhaustive:
        return (
            f"Proved: {agent} never loses at {game_name}. Every reply of the opponent and every "
            "tie-break of the agent was followed, in both seats."
        )
    tested = f"No loss found: {agent} met every opposing line at {game_name}, in both seats."
    uses_chance = {seat.uses_chance for _, seat in _seats(found)}
    if uses_chance == {False}:
        return (
            f"{tested} Arena saw it draw no random number. So these are all the games that it can "
            "play, unless its moves depend on something else, such as the time."
        )
    seen = "It uses a random generator"
    if True not in uses_chance:
        seen = "Arena could not see whether it draws random numbers"
    return (
        f"{tested} {seen}, so it also played a random opponent with {SEEDS_SAMPLED} other seeds. "
        "With yet another seed, it might still lose."
    )


def _seats_table(found: Verification) -> Table:
    titles = ["seat", "can lose" if found.exhaustive else "loss found", "optimal"]
    titles += ["blunders", "positions"]
    has_chances = all(seat.vs_random for _, seat in _seats(found))
    if has_chances:
        titles += ["vs random win", "draw", "loss"]
    rows = []
    for name, seat in _seats(found):
        row = [name, "no" if seat.never_loses else "yes", "yes" if seat.optimal else "no"]
        row += [f"{seat.blunders:,}", f"{seat.positions:,}"]
        if has_chances:
            row += (f"{chance:.4%}" for chance in vars(seat.vs_random).values())
        rows.append(row)
    return Table(columns_named(*titles), rows)


def _describe_loss(name: str, seat: Seat) -> str:
    moves = seat.losing_line or []
    if seat.forfeit:
        where = f"after {' '.join(moves)}" if moves else "at the start"
        return f"As {name}, it forfeits {where}. The cause is {seat.forfeit}"
    text = f"A shortest loss as {name}: {' '.join(moves)}. "
    if seat.losing_ply:
        text += f"The losing move is {moves[seat.losing_ply - 1]}, at ply {seat.losing_ply}."
    else:
        text += "This seat is lost against best play, whatever the agent does."
        if seat.blunders:
            text += f" But it can also throw away {counted(seat.blunders, 'chance')}."
    return text


def _draw_loss(seat: Seat, boards: ExampleBoards) -> BoardStrip:
    """Draw the board after each move of a loss, or only the last board if it is a forfeit."""
    moves = seat.losing_line or []
    if seat.forfeit:
        return BoardStrip([(move_caption(moves), boards.after("", moves))])
    lines = (moves[:plies] for plies in range(1, len(moves) + 1))
    return BoardStrip([(move_caption(m, seat.losing_ply), boards.after("", m)) for m in lines])
