"""The commands that play, check, tune or show a tournament."""

import contextlib
import logging
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.flags import (
    json_flag,
    max_nodes_option,
    out_option,
    path_type,
    seed_option,
    workers_option,
)
from arena.cli.next_step import (
    after_match,
    after_stored_run,
    given_flags,
    suggest_command,
    suggest_serving,
)
from arena.cli.output import (
    ANSWER_IS_NO,
    BAD_INPUT,
    UNFINISHED,
    print_document,
    print_json,
    print_streamed_json,
    print_text,
    print_warnings,
)
from arena.core.importing import collector_paused
from arena.core.messages import notify

if TYPE_CHECKING:
    from arena.config.validated import Config
    from arena.processes.remote import Remote
    from arena.results.summary import Summary


@click.command()
@click.argument("config", type=path_type)
@out_option
@click.option(
    "--replay",
    multiple=True,
    metavar="NAME|forfeits",
    help="Play again the stored games of the agent NAME, or those that were forfeited.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Play on the Dask cluster of this scheduler.")
@workers_option
@seed_option
@max_nodes_option
@json_flag
def run(
    config: Path,
    out: str | None,
    replay: tuple[str, ...],
    scheduler: str | None,
    workers: int | None,
    seed: int | None,
    max_nodes: int | None,
    as_json: bool,
) -> None:
    """Play the tournament in a YAML file.

    Only the games that the run folder lacks are played, so the same command resumes a run,
    extends it, or brings it up to date after a change.
    """
    first = None if scheduler else _first_worker()
    with collector_paused():
        from arena.api.arguments import tournament_config

    tournament = tournament_config(config, seed, max_nodes)
    folder = _default_folder(config, out)
    summary = _play(tournament, folder, workers, first, replay, scheduler)
    _show(summary, as_json)
    after_stored_run(summary, folder)
    _exit_if_unmet(summary)


@click.command()
@click.argument("config", metavar="CONFIG|GAME.py", type=path_type)
@out_option
@seed_option
@max_nodes_option
@json_flag
def check(
    config: Path, out: str | None, seed: int | None, max_nodes: int | None, as_json: bool
) -> None:
    """Try out a tournament's file, or a game of your own.

    Each agent plays a few moves, and the games that the run folder lacks are counted. Nothing is
    stored.
    """
    from arena.api.arguments import match_config, names_code, tournament_config
    from arena.results.agent_warnings import grouped_warnings
    from arena.tournament import dry_run
    from arena.views.listings import check_document, games_left

    folder = Path(_default_folder(config, out))
    if names_code(config):
        flags = {"--seed": seed, "--max-nodes": max_nodes}
        tournament = match_config(str(config), ("random", "greedy"), flags)
    else:
        tournament = tournament_config(config, seed, max_nodes)
    found = dry_run.check(tournament, folder)
    if as_json:
        agents = found.agents()
        counts = {"games": found.plan.foreseen_games, "to_play": found.to_play}
        about_game = {"game_compiled": found.game_compiled, **counts}
        print_json({"agents": agents, **about_game, "warnings": found.warnings})
    else:
        remarks = {name: each.remark for name, each in found.preparations.items()}
        size = (
            ""
            if names_code(config)
            else games_left(found.plan, found.to_play, folder, found.has_run)
        )
        print_document(check_document(found.plan, found.errors, remarks, found.game_remark, size))
    print_warnings(found.warnings if as_json else grouped_warnings(found.plan, found.warnings))
    if found.refusal:
        raise found.refusal
    if any(found.errors.values()):
        sys.exit(ANSWER_IS_NO)
    if names_code(config):
        suggest_command("To play it yourself", "play", config)
    elif tournament.tune:
        suggest_command("To tune the agent", "tune", config, *given_flags("--out", "--seed"))
    elif found.has_run and not found.to_play:
        suggest_command("To see the results", "report", folder)
    else:
        flags_given = given_flags("--out", "--seed", "--max-nodes")
        suggest_command("To play the tournament", "run", config, *flags_given)


def _two_agents(
    _ctx: click.Context, _name: click.Parameter, words: tuple[str, ...]
) -> tuple[str, ...]:
    """Return the words that follow a match's game, or refuse them unless they are two agents."""
    if len(words) == 2:
        return words
    remedy = "For example: arena match tic-tac-toe minimax random"
    if len(words) > 2:
        remedy = (
            "An agent's options follow a colon, with no spaces, as in minimax:depth=4,table=false. "
            "For more than two agents, use `arena run`."
        )
    raise click.UsageError(f"A match needs a game and then two agents. {remedy}")


@click.command()
@click.argument("game")
@click.argument("agents", nargs=-1, metavar="AGENT AGENT", callback=_two_agents)
@click.option(
    "--games",
    metavar="N",
    help="How many games to play: an even number, as the agents take turns to start. "
    "By default, 100.",
)
@click.option(
    "--openings",
    metavar="PLIES|FILE",
    help="Vary the games: start them with this many random moves, or from a file's positions.",
)
@click.option(
    "--time",
    metavar="T",
    help="Each agent's clock, in seconds: 10+0.1 (10 for the game, and 0.1 more each move), "
    "40/60 (60 for every 40 moves), per_move=0.5, or inf (no clock).",
)
@click.option(
    "--out",
    metavar="DIR",
    help="The folder to store the games and a report in. By default, nothing is stored.",
)
@workers_option
@seed_option
@max_nodes_option
@json_flag
def match(
    game: str,
    agents: tuple[str, str],
    games: str | None,
    openings: str | None,
    time: str | None,
    out: str | None,
    workers: int | None,
    seed: int | None,
    max_nodes: int | None,
    as_json: bool,
) -> None:
    """Play two agents against each other.

    An AGENT is a name from `arena list`, with any options, or your own Python file.

    \b
    Example: arena match connect-four minimax:depth=4 greedy --openings 2
    """
    first = _first_worker()
    with collector_paused():
        from arena.api.arguments import match_config

    flags = {"--games": games, "--openings": openings, "--time": time, "--seed": seed}
    config = match_config(game, agents, flags | {"--max-nodes": max_nodes})
    summary = _play(config, out, workers, first)
    _show(summary, as_json)
    after_match(summary, config.game, out, has_openings=openings is not None)
    _exit_if_unmet(summary)


@click.command()
@click.argument("folder", metavar="DIR", type=path_type)
@click.option(
    "--moves",
    type=path_type,
    metavar="FILE",
    help="Also write a CSV file with a row for each move.",
)
@json_flag
def report(folder: Path, moves: Path | None, as_json: bool) -> None:
    """Print a stored run's results, and refresh its reports."""
    from arena.api import runs

    summary = runs.report(folder, moves)
    _show(summary, as_json)
    after_stored_run(summary, folder)
    _exit_if_unmet(summary)


@click.command()
@click.argument("file", type=path_type)
@click.option(
    "--columns",
    metavar="FIRST,SECOND,RESULT",
    help="Which CSV columns, or PGN tags, hold the two players and the result.",
)
@click.option(
    "--anchor",
    metavar="NAME=ELO",
    help="Fix this player's rating. By default, the ratings average 0.",
)
@json_flag
def rate(file: Path, columns: str | None, anchor: str | None, as_json: bool) -> None:
    """Rate the players in a CSV, PGN or PDN file.

    A CSV file needs columns such as first, second and result, or white, black and winner.
    """
    from arena.api.rate import rate_file
    from arena.views.run import ratings_document

    rated = rate_file(file, columns, anchor)
    if as_json:
        print_streamed_json(rated.to_json(iter))
    else:
        print_document(ratings_document(rated))
    print_warnings(rated.warnings)


@click.command()
@click.argument("config", type=path_type)
@out_option
@workers_option
@seed_option
@json_flag
def tune(
    config: Path, out: str | None, workers: int | None, seed: int | None, as_json: bool
) -> None:
    """Find better values for an agent's weights or other numbers.

    The "tune" section of the YAML file says which. The tuned agent then plays the original on fresh
    openings, and is written to tuned.yaml in the run folder. The same command resumes a tuning that
    was stopped.
    """
    from arena.api import runs

    folder = _default_folder(config, out)
    with _resumable(folder):
        found = runs.tune(config, folder, workers=workers, seed=seed)
    games = f"{found.played_now:,} of {found.games + found.confirmation_games:,} games"
    notify(f"Played {games} now. The agent is {Path(folder, 'tuned.yaml')}, beside the report.")
    if as_json:
        print_json(asdict(found))
    else:
        print_text(str(found))
    print_warnings(found.warnings)
    suggest_serving(folder)


def _default_folder(config: Path, out: str | None) -> str:
    return str(Path("reports", config.stem)) if out is None else out


def _first_worker() -> "Remote":
    """Start a worker now, so that it does its imports while this process reads the config."""
    with collector_paused():
        from arena.tournament.dispatch import new_worker

    worker = new_worker()
    click.get_current_context().call_on_close(worker.stop)
    return worker


def _play(
    config: "Config",
    out: str | None,
    workers: int | None,
    first: "Remote | None",
    replay: tuple[str, ...] = (),
    scheduler: str | None = None,
) -> "Summary":
    with collector_paused():
        from arena.api.runs import start, summarise

    if scheduler:
        logging.disable()  # Dask logs pages of tracebacks for what Arena says in a sentence.
    with _resumable(out), start(config, out, workers, replay, scheduler, first) as started:
        if started.plan.sprt:
            notify(started.plan.sprt.question(*started.plan.pairings[0].names))
        summary = summarise(started, is_watched=True)
    if out:
        games = summary.games + sum(void.games for void in summary.void)
        notify(f"Played {summary.played_now:,} of {games:,} games now. The run is in {out}")
    return summary


@contextlib.contextmanager
def _resumable(out: str | None) -> Iterator[None]:
    """If Ctrl-C interrupts the `with` block, add advice on resuming the run to the message."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(
            f"Any finished games are kept in {out}; run the same command again to go on."
            if out
            else "Nothing was stored; with --out DIR, the same command would go on from here."
        )
        raise


def _show(summary: "Summary", as_json: bool) -> None:
    """Print a run's results and warnings."""
    from arena.views.run import run_document

    if as_json:
        print_streamed_json(summary.to_json(iter))
    else:
        print_document(run_document(summary))
    print_warnings([each for each in summary.warnings if as_json or each not in summary.findings])


def _exit_if_unmet(summary: "Summary") -> None:
    """Exit with an error code if some games could not be played, or an expectation was not met."""
    if summary.void:
        sys.exit(UNFINISHED)
    if unmet := [check for check in summary.requirements if not check.passed]:
        sys.exit(BAD_INPUT if all(check.is_in_doubt for check in unmet) else ANSWER_IS_NO)
