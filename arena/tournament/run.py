"""Starting a run of a tournament, or opening a stored one. Either gives its games in order.

What only some runs need (a cluster, marking, replays) is imported where it is used, so that a short
match starts sooner.
"""

import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any, Protocol

from arena.config.validated import Config, NamedSpec
from arena.core.errors import Unavailable
from arena.core.expectation import Inspection
from arena.core.messages import counted, notify
from arena.core.record import GameBlock, PlayedGame, Void
from arena.processes.clocks import COLD_SEARCHES
from arena.processes.remote import Remote
from arena.processes.resources import available_cores
from arena.store.database import connect, connect_in_memory, migrate
from arena.store.dependencies import StoredDependencies
from arena.store.example_games import EXAMPLE_GAMES
from arena.store.folder import Folder, is_in_use, open_for_writing, store_in
from arena.store.games import GameStore, find_game
from arena.store.logs import Logs
from arena.store.plan import INTERPRETED, LASTING, LOST_OPENINGS, REPLAYS, SCORE_DOUBTS, VOID, Plan
from arena.store.redaction import redact_folder
from arena.tournament.batch import Setup
from arena.tournament.budget import Ledger
from arena.tournament.dependencies import DependencyTracker, with_unused_files
from arena.tournament.dispatch import LocalWorkers, WaitingGames, Workers, new_worker
from arena.tournament.formats import format_of
from arena.tournament.formats.round_robin import sequential_tests
from arena.tournament.lost_openings import LostOpenings
from arena.tournament.resume import drop_outdated, earlier_plan, games_to_play, recheck_folder
from arena.tournament.runner import Runner, preview
from arena.tournament.schedule import Schedule, try_agents
from arena.tournament.score_ranges import ScoreRanges


class NoteTaker(Protocol):
    """Sees all of a run's games, and works out one extra result to store with them."""

    def add(self, block: GameBlock) -> None:
        """Look at the run's next games."""

    def finish(self, plan: Plan) -> object:
        """Return the result as JSON values, or None if there is nothing to store."""


class Run:
    """One run of a tournament, new or stored, whose games are read by calling `blocks()`.

    Its `plan` and its `notes` (extra results, such as replays) are final once all have been read.
    """

    def __init__(
        self,
        games: GameStore,
        folder: Folder | None = None,
        runner: Runner | None = None,
        note_takers: Mapping[str, NoteTaker] | None = None,
        not_inspected: Sequence[Void] | None = None,
        complete_plan: Callable[[Plan], Plan] | None = None,
        is_live: bool = False,
    ) -> None:
        """Wrap the stored games, and the `runner` that plays any that are missing.

        `not_inspected` lists the agents that were unavailable when they were to be verified or
        examined. It is None if the run is only being read. `complete_plan` adds to the plan what
        is known only once the games have been played.
        """
        self._not_inspected, self._complete_plan = not_inspected, complete_plan
        self.plan, self.folder, self.played_now = games.plan, folder, 0
        self.notes: dict[str, Any] = {
            k: v for k, v in games.notes().items() if k.startswith(LASTING) or not runner
        }
        """The run's extra results by name, such as replays, so that a report needs no game code."""
        self.is_live = is_live
        """Whether the run is only being read here, while another command is still playing it."""
        self._games, self._runner = games, runner
        self._note_takers = {k: v for k, v in (note_takers or {}).items() if k not in self.notes}

    @property
    def plan_so_far(self) -> Plan:
        """The run's plan, with the matches of every round up to and including the current one."""
        return self._games.plan

    def needs(self, file_name: str) -> bool:
        """Say whether a file of the run's folder is missing or out of date, or is about to be."""
        return bool(self.folder and (self._runner or not self.folder.is_current(file_name)))

    def meanwhile(self, chore: Callable[[], object]) -> None:
        """Offer a task to do while the workers play, to save time later. It may be left undone."""
        if self._runner:
            self._runner.meanwhile(chore)

    def blocks(self) -> Iterator[GameBlock]:
        """Yield all the run's games in schedule order, playing those that are not yet stored."""
        began = perf_counter()
        for block in self._runner.blocks() if self._runner else self._stored_blocks():
            if self._runner and COLD_SEARCHES.last_seen > began and not self.notes.get(INTERPRETED):
                self.notes[INTERPRETED] = True
                self._games.save_note(INTERPRETED, True)
            for taker in self._note_takers.values():
                taker.add(block)
            yield block
        if self._runner:
            if self._complete_plan:
                self._games.save_plan(self._complete_plan(self._games.plan))
            self.plan, self.played_now = self._games.plan, self._runner.played_now
        if self._not_inspected is not None:
            void = [*(self._runner.void if self._runner else ()), *self._not_inspected]
            if void or self._games.notes().get(VOID):
                self.notes[VOID] = void
                self._games.save_note(VOID, void)
        for name, taker in self._note_takers.items():
            if (note := taker.finish(self.plan)) is not None:
                self.notes[name] = note
                self._games.save_note(name, note)

    def _stored_blocks(self) -> Iterator[GameBlock]:
        tests = sequential_tests(self.plan)
        for pairing in self.plan.pairings:
            for stored, _ in self._games.stretches(pairing):
                for block in self._games.blocks(pairing, stored):
                    for test in tests:
                        test.add(block)
                    yield block
        for test in tests:
            self.plan = replace(self.plan, sprt_ended=test.progress)


@contextlib.contextmanager
def start_run(
    config: Config,
    out: Path | None,
    workers: int | str,
    replayed: Collection[str],
    replay_forfeits: bool,
    derived_files: Collection[str],
    first: Remote | None = None,
) -> Iterator[Run]:
    """Plan a run, open its folder and start its workers. `Run.blocks` then plays the games.

    `workers` is a number of local workers, or the address of a cluster. `replayed` names the agents
    whose stored games are to be played again. `derived_files` names the files, such as reports,
    that will be written. `first` is a local worker from `new_worker`, if one is already starting.
    """
    with contextlib.ExitStack() as stack:
        if isinstance(workers, int):
            first = first or new_worker()  # It starts while the run is planned.
            stack.callback(first.stop)
        config = config.with_conventions()
        unloadable, warnings, compiled, on_loading = try_agents(config)
        schedule = Schedule(config, unloadable, warnings, compiled, earlier_plan(out))
        found = recheck_folder(schedule, out, on_loading)
        pool: Workers
        if isinstance(workers, int):
            size = _workers_that_fit(schedule.setup, workers)
            pool = LocalWorkers(schedule.setup, size, first=first)
            stack.callback(pool.close)
        elif replayed or replay_forfeits or not out or games_to_play(schedule, out, found):
            from arena.tournament.cluster.client import ClusterWorkers

            pool = stack.enter_context(contextlib.closing(ClusterWorkers(schedule.setup, workers)))
        else:
            pool = LocalWorkers(schedule.setup, 1)  # A finished run needs no cluster.
        folder = stack.enter_context(open_for_writing(out, derived_files)) if out else None
        migrate(connection := folder.connection if folder else connect_in_memory())
        if folder:
            redact_folder(folder, config.secrets)
        games = GameStore(connection, schedule.plan)
        stack.callback(games.commit)
        dependencies = StoredDependencies(connection)
        tracker = DependencyTracker(schedule, dependencies)
        complete_plan = partial(with_unused_files, schedule=schedule, stored=dependencies)
        drop_outdated(found, schedule, games, tracker, out)
        warnings += found.warnings()
        ledger = Ledger(config.budget, games)
        # These are checked before their games are discarded, so that a bad key loses none.
        _check_servers(config, _callers_among(replayed, config, ledger))
        if replayed or replay_forfeits:
            for pairing in preview(format_of(schedule), games)[0].pairings:
                is_named = any(name in replayed for name in pairing.names)
                if is_named or (replay_forfeits and schedule.can_play(pairing)):
                    games.discard(pairing, only_forfeits=not is_named)
        plan, to_play = preview(format_of(schedule), games)
        cores = pool.size if first else schedule.setup.most_at_once() or available_cores()
        waiting = WaitingGames(schedule.setup, cores, config.concurrency)
        stack.callback(waiting.close)
        playing = {name for each in plan.pairings if games.gaps(each) for name in each.names}
        if to_play and (callers := _callers_among(playing, config, ledger)):
            waiting.get_ready()
            _check_servers(config, [each for each in callers if each.name not in replayed])
        tracker.link(plan.pairings)
        games.save_plan(complete_plan(plan))
        games.commit()
        for warning in warnings if to_play else ():
            notify(f"Warning: {warning}")
        notes, names = games.notes(), plan.inspections
        if notes.get(INTERPRETED) and to_play >= plan.games:
            games.save_note(INTERPRETED, False)  # None of the games that it was about is kept.
        due = [
            agent
            for agent, name in names.items()
            if name not in notes
            or agent in replayed
            or (replay_forfeits and Inspection(**notes[name]).has_forfeits)
        ]
        try:
            not_inspected = _inspect_those_due(due, config, games, tracker, pool.size, ledger)
        finally:
            ledger.save()
        if due:
            games.save_plan(complete_plan(plan))
        logs = Logs(out, dict(schedule.definitions))
        is_tracking = folder or any(each.other_files for each in plan.students.values())
        tracking = tracker if is_tracking else None
        runner = Runner(format_of(schedule), games, pool, waiting, ledger, logs, tracking)
        takers: dict[str, NoteTaker] = {LOST_OPENINGS: LostOpenings(config)}
        takers[SCORE_DOUBTS] = ScoreRanges(config)
        if folder:
            from arena.tournament.example_games import ExampleGames
            from arena.tournament.replays import ReplaySample

            takers[EXAMPLE_GAMES] = ExampleGames(config)
            takers[REPLAYS] = sample = ReplaySample(config.game)
            runner.meanwhile(sample.get_ready)
        yield Run(games, folder, runner if to_play else None, takers, not_inspected, complete_plan)


def _callers_among(names: Collection[str], config: Config, ledger: Ledger) -> list[NamedSpec]:
    """Return those of the named agents that will call a server: none, if the budget is spent."""
    callers = [each for each in config.agents if each.name in names and each.spec.calls_a_server]
    return [] if ledger.is_spent else callers


def _check_servers(config: Config, callers: list[NamedSpec]) -> None:
    """Make one call for each of these agents, and raise `InputError` for a fault such as a bad key.

    An outage may pass, so it gets only a warning, and is left for the games to wait out.
    """
    for agent in callers:
        try:
            with agent.place.blamed():
                agent.spec.check_server(config.game)
        except Unavailable as outage:
            cause = config.secrets.hide(outage.cause).rstrip(".")
            notify(
                f"Warning: a trial call for {agent.name} failed: {cause}. "
                "The games are started anyway, in case that passes."
            )


def _inspect_those_due(
    due: list[str],
    config: Config,
    games: GameStore,
    tracker: DependencyTracker,
    workers: int,
    ledger: Ledger,
) -> list[Void]:
    """Run `verify` and `examine` on the agents named in `due`, and store the results.

    Return an entry for each agent that was unavailable, with the cause.
    """
    if not due:
        return []
    from arena.tournament.marking import inspect

    unavailable = []
    for agent, found, uses in inspect(config, due, workers, ledger):
        if uses:
            tracker.add(agent, uses)
        if isinstance(found, Void):
            unavailable.append(config.secrets.hide(found))
        else:
            games.save_note(games.plan.inspections[agent], config.secrets.hide(asdict(found)))
    return unavailable


def _workers_that_fit(setup: Setup, wanted: int) -> int:
    """Return how many of the wanted workers can play timed games without sharing a core."""
    most = setup.most_at_once() or wanted
    if wanted > most:
        notify(
            f"Using {counted(most, 'worker')}, not {wanted}: the games are timed, and with more "
            "workers the agents would wait for a core on their own clocks."
        )
    return min(wanted, most)


@contextlib.contextmanager
def stored_run(path: Path, *, writing: bool = False) -> Iterator[Run]:
    """Open the latest run in a folder. Only with `writing` may its reports be replaced."""
    store = store_in(path)
    if writing:
        with open_for_writing(path) as folder:
            yield Run(GameStore.of_latest_run(folder.connection), folder)
    else:
        is_live = is_in_use(path)
        with connect(store, writing=False) as connection:
            yield Run(GameStore.of_latest_run(connection), is_live=is_live)


def stored_report(path: Path, name: str) -> str:
    """Return the text of a run's report, or "" if it is out of date or has been edited."""
    with connect(store_in(path), writing=False, checking=False) as connection:
        is_current = Folder(path, connection).is_current(name)
    return (path / name).read_text(encoding="utf-8") if is_current else ""


def stored_game(path: Path, plan: Plan, names: tuple[str, str], number: int) -> PlayedGame:
    """Read one game of a stored run whose plan is already known, without reading the rest."""
    pairing = next(each for each in plan.pairings if each.names == names)
    with connect(store_in(path), writing=False, checking=False) as connection:
        return find_game(connection, plan, pairing, number)
