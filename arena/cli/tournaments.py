"""The commands that play, check, tune or show a tournament."""

import contextlib
import logging
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.flags import json_flag, max_nodes_option, path_type, seed_option, workers_option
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
@click.option("--out", metavar="DIR", help="By default, reports/<CONFIG's name>.")
@click.option(
    "--replay", multiple=True, metavar="NAME|forfeits", help="Play these stored games again."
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
    _play(tournament, _default_folder(config, out), workers, as_json, first, replay, scheduler)


@click.command()
@click.argument("config", metavar="CONFIG|GAME.py", type=path_type)
@click.option("--out", metavar="DIR", help="The run folder, to count the games still to play.")
@seed_option
@max_nodes_option
@json_flag
def check(
    config: Path, out: str | None, seed: int | None, max_nodes: int | None, as_json: bool
) -> None:
    """Try out a tournament's file and agents, or a game of your own. Nothing is stored."""
    from arena.api.arguments import match_config, names_code, tournament_config
    from arena.results.agent_warnings import grouped_warnings
    from arena.tournament import dry_run
    from arena.views.listings import check_document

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
        print_document(
            check_document(found.plan, found.to_play, found.errors, remarks, found.game_remark)
        )
    print_warnings(found.warnings if as_json else grouped_warnings(found.plan, found.warnings))
    if found.refusal:
        raise found.refusal
    if any(found.errors.values()):
        sys.exit(ANSWER_IS_NO)


@click.command()
@click.argument("game")
@click.argument("agents", nargs=2, metavar="AGENT AGENT")
@click.option("--games", metavar="N", help="An even number. By default, 100.")
@click.option("--openings", metavar="PLIES|FILE", help="Random plies, or a file of positions.")
@click.option("--time", metavar="T", help="A clock: 10+0.1, 40/60, per_move=0.5 or inf.")
@click.option("--out", metavar="DIR", help="Store the run in this folder.")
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

    \b
    Example: arena match connect-four minimax:depth=4 greedy --openings 2
    """
    first = _first_worker()
    with collector_paused():
        from arena.api.arguments import match_config

    flags = {"--games": games, "--openings": openings, "--time": time, "--seed": seed}
    config = match_config(game, agents, flags | {"--max-nodes": max_nodes})
    _play(config, out, workers, as_json, first)


@click.command()
@click.argument("folder", metavar="DIR", type=path_type)
@click.option("--moves", type=path_type, metavar="FILE", help="Write every move's figures as CSV.")
@json_flag
def report(folder: Path, moves: Path | None, as_json: bool) -> None:
    """Print a stored run, and rewrite its derived files."""
    from arena.api import runs

    _show(runs.report(folder, moves), as_json)


@click.command()
@click.argument("file", type=path_type)
@click.option(
    "--columns",
    metavar="FIRST,SECOND,RESULT",
    help="The headings, or the tags, of the two players and the result.",
)
@click.option(
    "--anchor", metavar="NAME=ELO", help="Fix this player's rating, in place of the mean."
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
@click.option("--out", metavar="DIR", help="By default, reports/<CONFIG's name>.")
@workers_option
@seed_option
@json_flag
def tune(
    config: Path, out: str | None, workers: int | None, seed: int | None, as_json: bool
) -> None:
    """Tune an agent's numbers, as the "tune" of a YAML file asks.

    The result plays the starting agent on fresh openings, and is written to tuned.yaml in the run
    folder. The same command resumes a tuning that was stopped.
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
    as_json: bool,
    first: "Remote | None",
    replay: tuple[str, ...] = (),
    scheduler: str | None = None,
) -> None:
    with collector_paused():
        from arena.api.runs import start, summarise

    if scheduler:
        logging.disable()  # Dask logs pages of tracebacks for what Arena says in a sentence.
    with _resumable(out), start(config, out, workers, replay, scheduler, first) as started:
        summary = summarise(started, is_watched=True)
    if out:
        games = summary.games + sum(void.games for void in summary.void)
        notify(f"Played {summary.played_now:,} of {games:,} games now. The run is in {out}")
    elif summary.forfeits:
        notify("To keep the agents' output and tracebacks, add --out DIR.")
    _show(summary, as_json)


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
    """Print a run's results and warnings.

    Exit with an error code if some games could not be played, or if an expected result was not met.
    """
    from arena.views.run import run_document

    if as_json:
        print_streamed_json(summary.to_json(iter))
    else:
        print_document(run_document(summary))
    print_warnings([each for each in summary.warnings if as_json or each not in summary.findings])
    if summary.void:
        sys.exit(UNFINISHED)
    if unmet := [check for check in summary.requirements if not check.passed]:
        sys.exit(BAD_INPUT if all(check.is_in_doubt for check in unmet) else ANSWER_IS_NO)
