"""`arena.run`, `match`, `tune` and `load`: playing tournaments, and reading stored ones.

The code that writes reports is imported where it is used, since a run with no folder writes none.
"""

import contextlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arena.api.arguments import (
    AgentLike,
    PathLike,
    SpecLike,
    argument,
    count_argument,
    match_config,
    path_argument,
    tournament_config,
)
from arena.config.agents import match_names
from arena.config.validated import Config, NamedSpec
from arena.core.errors import InputError, UnfinishedError
from arena.core.file_names import MARKS
from arena.core.messages import notify
from arena.core.record import GameBlock
from arena.interchange.export import game_files
from arena.processes.remote import Remote
from arena.processes.resources import available_cores
from arena.results.game_spool import GameSpool
from arena.results.summary import Summary
from arena.results.summary_builder import SummaryBuilder
from arena.results.tuning import Tuning
from arena.store.folder import BusyError, Folder, open_for_export, store_in
from arena.tournament.formats.round_robin import sequential_tests
from arena.tournament.run import Run, start_run, stored_run
from arena.views.live import LiveView

if TYPE_CHECKING:
    from arena.api.results import Results

MAX_WORKERS = 1024


def run(
    config: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    workers: int | None = None,
    seed: int | None = None,
    replay: str | Sequence[str] = (),
    scheduler: str | None = None,
) -> "Results":
    """Play a tournament, given as a YAML file or as a dict with the same keys.

    With `out`, the run is stored in that folder, and only the games that it lacks are played.
    `workers` defaults to the number of cores, and `seed` replaces the config's. `replay`
    names agents whose stored games are to be played again, or is "forfeits". With `scheduler`, the
    address of a Dask scheduler, the games are played on that cluster.
    """
    read = tournament_config(config, seed)
    with start(read, out, workers, replay, scheduler) as started:
        return _results(started, out, read.agents)


def match(
    game: SpecLike,
    agent: AgentLike,
    opponent: AgentLike,
    *,
    games: int | None = None,
    openings: int | PathLike | None = None,
    time: str | float | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    seed: int | None = None,
    max_nodes: int | None = None,
) -> "Results":
    """Play two agents against each other, by default for 100 games, and return the results.

    `openings` is a number of random plies to start each game with, or a file of starting positions.
    `time` sets a clock: "10+0.1" is 10 seconds for the game, plus 0.1 for each move.
    """
    flags = {"games": games, "openings": openings, "time": time, "seed": seed}
    config = match_config(game, (agent, opponent), flags | {"max_nodes": max_nodes})
    with start(config, out, workers) as started:
        return _results(started, out, config.agents)


def tune(
    config: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    workers: int | None = None,
    seed: int | None = None,
) -> Tuning:
    """Tune an agent's numeric options, as the config's `tune` section asks, and return the outcome.

    The tuned agent is then played against the original. With `out`, the games, the report and
    `tuned.yaml` are kept in that folder, and only the games that it lacks are played. `workers`
    defaults to the number of cores, and changes no result.
    """
    folder = None if out is None else path_argument("out", out)
    with start(tournament_config(config, seed).for_tuning(folder), folder, workers) as started:
        summary = summarise(started)
    if not summary.tuning:
        agent, cause, _ = summary.void[0]
        raise UnfinishedError(
            f"The tuning cannot go on, as games of {agent} are void: {cause.rstrip('.')}. "
            "Once that is put right, the same command plays them."
        )
    return summary.tuning


def load(folder: PathLike) -> "Results":
    """Read a stored run. This changes nothing, and needs neither the config nor the agents."""
    with stored_run(path_argument("folder", folder)) as stored:
        return _results(stored, folder)


def start(
    config: Config,
    out: PathLike | None,
    workers: int | None,
    replay: str | Sequence[str] = (),
    scheduler: str | None = None,
    first_worker: Remote | None = None,
) -> contextlib.AbstractContextManager[Run]:
    """Check the arguments that `run`, `match` and `tune` share, and start the config's tournament.

    Return a context manager that gives the `Run`. `first_worker` is one that was started early.
    """
    if scheduler is not None and workers is not None:
        raise InputError("workers: a cluster has its own. Give either workers or a scheduler.")
    size = count_argument("workers", workers, available_cores(), le=MAX_WORKERS)
    path = None if out is None else path_argument("out", out)
    wanted = {replay} if isinstance(replay, str) else set(replay)
    names = [agent.name for agent in config.agents]
    replayed = {n for w in wanted - {"forfeits"} for n in match_names(argument("replay", w), names)}
    derived = _derived_files(config) if path else []
    pool = size if scheduler is None else scheduler
    return start_run(config, path, pool, replayed, "forfeits" in wanted, derived, first_worker)


def summarise(
    run: Run, *other_readers: Callable[[GameBlock], None], is_watched: bool = False
) -> Summary:
    """Play or read a run to its end, write its folder's files, and return its summary.

    The games arrive in groups, and each function in `other_readers` is called with each group too.
    If `is_watched` is true, a terminal shows the standings as they change.
    """
    builder, folder = SummaryBuilder(), run.folder
    if folder:
        from arena.views.html.render import compile_templates

        run.meanwhile(compile_templates)
    with contextlib.ExitStack() as drafts:
        readers = [builder.add, *other_readers]
        writers = game_files(run.plan.game_spec["name"], run.plan.clocks) if folder else {}
        for name, writer in writers.items():
            if folder and run.needs(name):
                readers.append(writer(drafts.enter_context(folder.replacing(name))).add)
        if is_watched and LiveView.can_show():
            readers.append(
                _live_reader(run, builder, drafts.enter_context(contextlib.closing(LiveView())))
            )
        for block in run.blocks():
            for read in readers:
                read(block)
    summary = replace(builder.summarise(run.plan, run.played_now, run.notes), is_live=run.is_live)
    if folder:
        _write_reports(run, folder, summary)
    return summary


def report(path: Path, moves: Path | None = None) -> Summary:
    """Return the summary of a stored run, and bring its reports and exported games up to date.

    The files are left as they are if the folder is read-only, or if a run is using it.
    """
    obstacle = f"{path} is read-only"
    if os.access(store_in(path), os.W_OK) and os.access(path, os.W_OK):
        obstacle = f"A run is using {path}"
        with contextlib.suppress(BusyError), stored_run(path, writing=True) as stored:
            return _with_moves(stored, moves)
    notify(f"{obstacle}, so its files are left as they are.")
    with stored_run(path) as stored:
        return _with_moves(stored, moves)


def _derived_files(config: Config) -> list[str]:
    """Return the names of the reports and tables that a run of this config writes in its folder."""
    from arena.views.files import SUMMARY_FILES

    derived = [*SUMMARY_FILES, *game_files(config.game.name)]
    if config.marked:
        derived.append(MARKS)
        if config.cohort.gradebook:
            derived.append("gradebook.csv")
    if config.is_tuning:
        derived.append("tuned.yaml")
    return derived


def _write_reports(run: Run, folder: Folder, summary: Summary) -> None:
    """Write those of a run's reports and tables that are missing or out of date."""
    from arena.views.feedback import FEEDBACK, changes_since
    from arena.views.files import files_of

    files = files_of(summary)
    if summary.marks:  # A page with no row in the marks might be sent out with the rest.
        folder.remove_others(FEEDBACK, files)
    is_marked_anew = MARKS in files and run.needs(MARKS)
    if is_marked_anew and (changes := changes_since(folder.path / MARKS, summary.marks)):
        notify(changes)
    for name in filter(run.needs, files):
        with folder.replacing(name) as file:
            files[name](summary, file)


def _live_reader(run: Run, builder: SummaryBuilder, view: LiveView) -> Callable[[GameBlock], None]:
    """Return a function that takes each group of finished games and updates the live standings."""
    tests = sequential_tests(run.plan)

    def so_far() -> Summary:
        progress = tests[0].progress if tests else None
        return builder.summarise(replace(run.plan_so_far, sprt_ended=progress), 0, {})

    def read(block: GameBlock) -> None:
        for test in tests:
            test.add(block)
        view.offer(so_far)

    return read


def _results(run: Run, out: PathLike | None, agents: Iterable[NamedSpec] = ()) -> "Results":
    games = GameSpool()
    summary = summarise(run, games.add)
    from arena.api.results import Results  # The command line has no need of pandas.

    folder = None if out is None else path_argument("out", out).absolute()
    return Results(summary, games, folder, {each.name: each.spec for each in agents})


def _with_moves(run: Run, path: Path | None) -> Summary:
    """Summarise a run, and export its moves as CSV if there is a `path` for them."""
    if path is None:
        return summarise(run)
    from arena.api.stored_specs import MoversByTheRules
    from arena.interchange.moves import MovesTable, csv_rows
    from arena.views.run import TIMED_INTERPRETED

    games = GameSpool()
    summary = summarise(run, games.add)
    if summary.was_interpreted:
        notify(TIMED_INTERPRETED)
    table = MovesTable(games.blocks, MoversByTheRules(run.plan))
    with open_for_export(path, table.csv_row, csv_rows) as file:
        table.write_csv(file)
    return summary
