"""Resuming a run: which of a folder's stored games are still valid, and how many it lacks."""

import contextlib
import sqlite3
from dataclasses import replace
from pathlib import Path

from arena.core.errors import InputError
from arena.core.file_names import STORE
from arena.store.blunders import forget_judgements
from arena.store.database import connect, connect_in_memory
from arena.store.dependencies import StoredDependencies
from arena.store.games import GameStore
from arena.store.plan import Plan
from arena.tournament.batch import THE_GAME
from arena.tournament.dependencies import DependencyTracker
from arena.tournament.formats import format_of
from arena.tournament.recheck import RecheckResult, Uses, erratic_note, recheck
from arena.tournament.runner import preview
from arena.tournament.schedule import Schedule


def earlier_plan(out: Path | None) -> Plan | None:
    """Return the plan of the latest run in a folder, or None if there is none."""
    if out is None:
        return None
    # If the store cannot be read, whoever goes on to open the folder will be told why.
    with contextlib.suppress(InputError), _reading(out, checking=False) as connection:
        return GameStore.of_latest_run(connection).plan
    return None


def recheck_folder(schedule: Schedule, out: Path | None, on_loading: Uses) -> RecheckResult:
    """Find the agents whose stored games are out of date. Nothing is written."""
    if not (out and schedule.owners):
        return RecheckResult()
    # If the store cannot be read, whoever goes on to open the folder will be told why.
    with contextlib.suppress(InputError), _reading(out, checking=False) as connection:
        games = GameStore(connection, schedule.plan)
        pairings = [*filter(schedule.can_play, preview(format_of(schedule), games)[0].pairings)]
        tracker = DependencyTracker(schedule, StoredDependencies(connection))
        return recheck(schedule, games, pairings, tracker, on_loading)
    return RecheckResult(uses=dict(on_loading))


def drop_outdated(
    found: RecheckResult,
    schedule: Schedule,
    games: GameStore,
    tracker: DependencyTracker,
    out: Path | None,
) -> None:
    """Delete the stored results that `recheck_folder` found to be out of date.

    Also store what it learnt: the files that each agent uses, and which agents play unrepeatably.
    Its warnings are added to the run's plan.
    """
    warnings = schedule.config.secrets.hide(tuple(found.warnings()))
    schedule.plan = replace(schedule.plan, warnings=schedule.plan.warnings + warnings)
    if out and found.outdated:
        tracker.link(found.pairings)  # A store of format 1 or 2 lacks the links.
        for name in found.outdated:
            tracker.discard(name)
        games.outdate_derived()
        # Solved positions rest on the rules, and horizon curves on agents of a fixed depth.
        agents = schedule.setup.agents
        if any(name == THE_GAME or agents[name].fixed_depth for name in found.outdated):
            forget_judgements(out)
    for name, uses in found.uses.items():
        tracker.add(name, uses)
    notes = games.notes() if found.erratic else {}
    for name in found.erratic:
        if (note := erratic_note(schedule, name)) not in notes:
            games.save_note(note, True)


def games_to_play(schedule: Schedule, out: Path, found: RecheckResult) -> int:
    """Return at most how many games a run into this folder would play. Nothing is written."""
    with _reading(out, checking=True) as connection:
        return preview(format_of(schedule), GameStore(connection, schedule.plan), found.outdated)[1]


def _reading(out: Path, checking: bool) -> contextlib.AbstractContextManager[sqlite3.Connection]:
    """Open the folder's store for reading, or an empty store if it has none."""
    if (out / STORE).is_file() and (out / STORE).stat().st_size:
        return connect(out / STORE, writing=False, checking=checking)
    return contextlib.closing(connect_in_memory())
