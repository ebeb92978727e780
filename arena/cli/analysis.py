"""The commands that ask exact questions about a position, an agent or a stored run."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from arena.cli.flags import (
    TAKES_POSITION,
    json_flag,
    max_nodes_option,
    node_limit,
    path_type,
    position_argument,
    watchdog_option,
)
from arena.cli.next_step import same_command, suggest_command, suggest_other_moves, suggest_serving
from arena.cli.output import (
    ANSWER_IS_NO,
    BAD_INPUT,
    print_document,
    print_json,
    print_streamed_json,
    print_text,
)
from arena.core.messages import notify

if TYPE_CHECKING:
    from arena.analysis.examine import Examination
    from arena.analysis.verify import Verification
    from arena.config.validated import NamedSpec
    from arena.views.document import Document

Found = TypeVar("Found", "Verification", "Examination")


@click.command(context_settings=TAKES_POSITION)
@click.argument("game")
@position_argument
@click.option("--file", type=path_type, metavar="FILE", help="Solve the position on each line.")
@max_nodes_option
@json_flag
def solve(
    game: str, position: tuple[str, ...], file: Path | None, max_nodes: int | None, as_json: bool
) -> None:
    """Find who wins a position with best play, and a best move.

    POSITION is the moves played so far, or a board. By default, it is the start of the game.

    \b
    Example: arena solve tic-tac-toe b2 a2
    """
    from arena.api import analysis, positions
    from arena.views.analysis.analyze import solution_document, solution_line

    if file and position:
        raise click.UsageError("Give either POSITION or --file.")
    if len(position) == 1 and Path(position[0]).suffix == ".txt":
        raise click.UsageError(f"To solve the positions in a file, write --file {position[0]}.")
    if file:
        for line, solution in analysis.solve_file(game, file, max_nodes):
            if as_json:
                print_json({"position": line, **asdict(solution)}, one_line=True)
            else:
                print_text(f"{line}: {solution_line(solution)}")
        return
    solution = analysis.solve(game, position, max_nodes=max_nodes)
    if as_json:
        print_json(asdict(solution))
    else:
        print_document(solution_document(positions.position(game, position), solution))
    if solution.best:
        suggest_command("To see the value of every move", "analyze", game, *position)


@click.command(context_settings=TAKES_POSITION)
@click.argument("game")
@position_argument
@click.option(
    "--agent",
    default="minimax",
    metavar="AGENT",
    help="The agent that scores the moves. By default, minimax with no depth limit.",
)
@click.option("--tree", is_flag=True, help="Draw the game tree.")
@click.option("--svg", type=path_type, metavar="FILE", help="Save the game tree as a picture.")
@max_nodes_option
@json_flag
def analyze(
    game: str,
    position: tuple[str, ...],
    agent: str,
    tree: bool,
    svg: Path | None,
    max_nodes: int | None,
    as_json: bool,
) -> None:
    """Show every move as an agent sees it.

    POSITION is the moves played so far, or a board. By default, it is the start of the game.

    \b
    Example: arena analyze tic-tac-toe XOX/O.X/..O --tree
    """
    from arena.api import analysis
    from arena.views.analysis.analyze import analysis_document

    text = " ".join(position)
    found = analysis.analyze(game, text, agent=agent, tree=tree, svg=svg, max_nodes=max_nodes)
    if as_json:
        print_json(found.to_json())
    else:
        print_document(analysis_document(found, with_tree=tree))
    suggest_command("To step through a search in a browser", "serve", game)


@click.command()
@click.argument("folder", metavar="DIR", type=path_type)
@click.option(
    "--all-moves",
    is_flag=True,
    help="Judge every move, and show how many blunders a deeper search would avoid.",
)
@click.option("--game", "game_id", metavar="ID", help="Follow this one game, move by move.")
@node_limit(
    help="How many positions each search may visit. "
    "By default, the games share a few minutes' work."
)
@json_flag
def explain(
    folder: Path, all_moves: bool, game_id: str | None, max_nodes: int | None, as_json: bool
) -> None:
    """Find the move that lost each game of a stored run.

    DIR is the run's folder, which `arena run` or `arena match --out DIR` has written.
    """
    from arena.api import explaining
    from arena.config.validated import game_as_typed
    from arena.views.analysis.annotate import annotation_document
    from arena.views.analysis.explain import example_losses, explanation_document

    examples = []
    if all_moves:
        every = explaining.explain(folder, game=game_id, max_nodes=max_nodes, all_moves=True)
        if as_json:
            print_streamed_json(every.to_json())
        else:
            print_document(annotation_document(every))
    else:
        found = explaining.explain(folder, game=game_id, max_nodes=max_nodes)
        if as_json:
            print_json(found.to_json())
        else:
            print_document(explanation_document(found))
        examples = example_losses(found)
    if examples and not game_id:
        following = same_command("--game", examples[0].game_id)
        suggest_command("To follow a lost game move by move", *following)
        return
    for loss in examples:
        if loss.played and (before := loss.position_before()):
            suggest_other_moves(loss.played, game_as_typed(loss.game), before.text)
    suggest_serving(folder)


@click.command()
@click.argument("game")
@click.argument("agent")
@click.option(
    "--max-positions",
    type=click.IntRange(min=1),
    default=1_000_000,
    metavar="N",
    help="Give up if the game has more positions than this. By default, a million.",
)
@watchdog_option
@max_nodes_option
@json_flag
def verify(
    game: str, agent: str, max_positions: int, watchdog: float, max_nodes: int | None, as_json: bool
) -> None:
    """Prove that an agent never loses, or show how it can.

    AGENT may be your own file, or a wildcard in quotes, which gives a row for each file.

    \b
    Example: arena verify tic-tac-toe minimax:depth=2,heuristic=zero
    """
    from arena.api.arguments import game_argument, limits_argument, submissions_argument
    from arena.api.verification import verify_each
    from arena.views.analysis.verify import verification_document, verification_line

    played, limits = game_argument(game), limits_argument(max_nodes, watchdog)
    agents = submissions_argument(agent, played, limits)
    results = verify_each(played, _recognised(agents), limits, max_positions)
    in_full = partial(verification_document, played)
    shown = _show_each(agents, results, verification_line, in_full, as_json)
    if shown:
        _after_verifying(game, agent, None if _is_in_rows(agents) else shown[0])
    if not all(found.never_loses for found in shown):
        sys.exit(ANSWER_IS_NO)
    if not shown:
        sys.exit(BAD_INPUT)


def _after_verifying(game: str, agent: str, found: "Verification | None") -> None:
    """Suggest a look at the agent's losing move, or else a test that could still find a fault."""
    if found and found.never_loses and found.blunder_positions == 0:
        suggest_command("To try to beat it yourself", "play", game, agent)
        return
    for seat in (found.seats.first, found.seats.second) if found else ():
        if seat.losing_line and seat.losing_ply:
            *before, played = seat.losing_line[: seat.losing_ply]
            suggest_other_moves(played, game, *before)
            return
    purpose = "To look for blunders in positions that an agent's own play never reaches"
    suggest_command(purpose, "examine", game, agent)


@click.command()
@click.argument("game")
@click.argument("agent")
@click.option(
    "--like",
    metavar="AGENT",
    help="Compare its moves, and how many positions it searches, with this agent's.",
)
@click.option(
    "--file", type=path_type, metavar="FILE", help="Ask for a move in the position on each line."
)
@click.option(
    "--positions",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many positions to ask it about, at most. "
    "By default, all of a small game or a file, and otherwise 200.",
)
@click.option(
    "--seed", type=int, default=0, metavar="N", help="The seed that picks the sample of positions."
)
@click.option(
    "--concurrency",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many calls a language model gets at once. By default, 4.",
)
@watchdog_option
@max_nodes_option
@json_flag
def examine(
    game: str,
    agent: str,
    like: str | None,
    file: Path | None,
    positions: int | None,
    seed: int,
    concurrency: int | None,
    watchdog: float,
    max_nodes: int | None,
    as_json: bool,
) -> None:
    """Find an agent's blunders, and measure how far ahead it sees.

    AGENT may be your own file, or a wildcard in quotes, which gives a row for each file.

    \b
    Example: arena examine connect-four minimax:depth=3
    """
    from arena.api.arguments import game_argument, limits_argument, submissions_argument
    from arena.api.examination import examine_each, read_exam, read_examiner, read_model
    from arena.views.analysis.examine import examination_document, examination_line

    played, limits = game_argument(game), limits_argument(max_nodes, watchdog)
    agents = submissions_argument(agent, played, limits, like)
    examiner = read_examiner(played, limits, seed, concurrency)
    exam = read_exam(played, file, positions, seed, limits)
    model = read_model(like, exam, positions, examiner)
    results = examine_each(exam, model, examiner, _recognised(agents))
    in_full = partial(examination_document, played, file=file.name if file else None)
    if not _show_each(agents, results, examination_line, in_full, as_json):
        sys.exit(BAD_INPUT)
    if not _is_in_rows(agents):
        suggest_command("To see how it does in whole games", "match", game, agent, like or "greedy")


def _recognised(agents: list["NamedSpec"]) -> list["NamedSpec"]:
    return [each for each in agents if not each.spec.doubt]


def _is_in_rows(agents: list["NamedSpec"]) -> bool:
    return len(agents) > 1 or agents[0].from_wildcard


def _show_each(
    agents: list["NamedSpec"],
    results: Iterator[Found],
    in_a_line: Callable[[Found], str],
    in_full: Callable[[str, Found], "Document"],
    as_json: bool,
) -> list[Found]:
    """Print what `verify` or `examine` finds about each agent as it comes, and return it all.

    `results` has nothing for the agents that Arena could not tell how to call.
    """
    from arena.views.conventions import convention_blocks
    from arena.views.document import Document

    in_rows, name_width = _is_in_rows(agents), max(len(each.name) for each in agents)
    conventions = {each.name: each.spec.convention_in_words or None for each in agents}
    shown = []
    for each in agents:
        if doubt := each.spec.doubt:
            fields, line = {"status": "unrecognised", "why": doubt}, f"unrecognised: {doubt}"
        else:
            shown.append(found := next(results))
            fields, line = asdict(found), in_a_line(found)
        if as_json:
            called = {"convention": conventions[each.name]}
            print_json({"agent": each.name, **fields, **called}, one_line=in_rows)
        elif in_rows:
            print_text(f"{each.name:{name_width}}  {line}")
        else:
            print_document(in_full(each.name, found))
    next(results, None)  # This ends the workers.
    if any(conventions.values()) and not as_json:
        print_text("")
        print_document(Document(convention_blocks(conventions)))
    if len(shown) < len(agents):
        notify("For the nearest way to call an unrecognised file, run: arena adapt GAME FILE")
    return shown


@click.command()
@click.argument("game")
@click.argument("file")
@watchdog_option
def adapt(game: str, file: str, watchdog: float) -> None:
    """Show how Arena calls a program that was not written for it.

    This prints an interface file, which you can keep or edit. If no way of calling the program
    fits, the nearest is printed, with what is in doubt marked, and the exit code is 1.

    \b
    Example: arena adapt tic-tac-toe tutorial.py > ours.py
    """
    from arena.api import adapting

    found = adapting.adapt(game, file, watchdog=watchdog)
    print_text(found.interface.rstrip())
    if found.doubt:
        remedy = "To play it anyway, save this as ours.py, edit it, and give the agent as"
        notify(f"{found.doubt}\n{remedy} python:source=FILE,interface=ours.py")
        sys.exit(ANSWER_IS_NO)
    suggest_command("To play it", "match", game, file, "random")


@click.command(context_settings=TAKES_POSITION)
@click.argument("game")
@click.argument("depth", type=click.IntRange(0, 512))
@position_argument
@json_flag
def perft(game: str, depth: int, position: tuple[str, ...], as_json: bool) -> None:
    """Count the sequences of DEPTH moves, to test a game's rules.

    They start from POSITION, which is the moves played so far or a board, or else from the start.
    """
    from arena.api import positions

    nodes = positions.perft(game, depth, " ".join(position))
    print_json({"nodes": nodes} if as_json else nodes)
