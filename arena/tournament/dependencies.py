"""Tracking the files and programs that a run's agents and game really use.

A game's id covers what the config names. Whatever else is used is recorded beside the games, as in
a compiler's dependency file. The stored games are kept only while all of that is unchanged.
"""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from arena.core.dependency import MISSING, Access, Use, fingerprint_of, stamp_of
from arena.core.errors import quote
from arena.interchange.students import Student
from arena.processes.system import find_program
from arena.store.dependencies import Fingerprints, StoredDependencies
from arena.store.plan import Pairing, Plan
from arena.tournament.schedule import CodeOwner, Schedule

NEVER_OPENED = "the code was not seen to import it or open it"
_STALE = "changed since it was read"
"""Recorded in place of a file's hash if the file changed while a run was using it.

It matches no real file, so the next run plays again the games that used the file.
"""


class DependencyTracker:
    """Records the files and programs that each user's agent or game uses, and detects changes.

    Its methods take the `name` of an agent, or `THE_GAME` for a user's own game.
    """

    def __init__(self, schedule: Schedule, stored: StoredDependencies) -> None:
        self._schedule, self._stored = schedule, stored
        self._known: dict[int, Fingerprints] = {}
        self._opened: dict[tuple[str, Use], None] = {}
        """The files that were read in this run, in order, each with the name of its reader."""

    def link(self, pairings: Iterable[Pairing]) -> None:
        """Record which users' code these matches, and the agents' exam results, depend on.

        That is how the right results are found and deleted when the user's code changes.
        """
        owners_in, plan = self._schedule.owners_in, self._schedule.plan
        self._stored.link(
            (owner.key, matchup)
            for pairing in pairings
            for owner in owners_in(pairing.names)
            for matchup in pairing.matchups
        )
        models = defaultdict(list)
        for each in plan.expectations:
            if each.like:
                models[each.agent].append(each.like)
        self._stored.link(
            (owner.key, note)
            for name, note in plan.inspections.items()
            for owner in owners_in([name, *models[name]])
        )

    def add(self, name: str, uses: Iterable[Use]) -> None:
        """Record the files and programs that an agent or game used.

        A path that holds a secret, such as an API key, is left out.
        """
        owner, hide = self._schedule.owners[name], self._schedule.config.secrets.hide
        known = self._known_of(owner)
        for use in uses:
            path = _as_stored(use, owner.folder)
            if use.access in (Access.READ, Access.SHARED):
                self._opened[name, use] = None
            if (use.access, path) not in known and hide(path) == path:
                self._record(owner, use.access, path, _fingerprint(use.access, use.path))
                self._note_any_change(owner, use, is_just_recorded=True)

    def finish(self) -> list[str]:
        """Return a warning for each file that changed while the run's games were using it."""
        changed = [
            f"{quote(Path(use.path).name)} changed while {name or 'the game'} was using it, so "
            "these results mix its old and new contents. Run the same command again."
            for name, use in self._opened
            if self._note_any_change(self._schedule.owners[name], use)
        ]
        return list(dict.fromkeys(changed))

    def change(self, name: str) -> str | None:
        """Describe a change to a file or program that an agent's stored games used.

        Return None if nothing has changed.
        """
        owner = self._schedule.owners[name]
        for (access, path), then in _inputs(self._known_of(owner)):
            where = os.path.normpath(os.path.join(os.path.realpath(owner.folder), path))
            now = _fingerprint(access, path if access is Access.STARTED else where)
            if now != then:
                return _describe(access, path, then, now)
        return None

    def new_input(self, name: str, uses: Sequence[Use]) -> str | None:
        """Describe a file that an agent reads now but did not read for its stored games, if any.

        `uses` lists the files that it has just used. A new one appears when PYTHONPATH changes, for
        example. Return None if there is none, or if nothing was ever recorded for the agent.
        """
        owner, hide = self._schedule.owners[name], self._schedule.config.secrets.hide
        known = {path for _, path in self._known_of(owner)}
        written = {use.path for use in uses if use.access is Access.WRITTEN}
        for use in uses if known else ():
            path = _as_stored(use, owner.folder)
            is_input = use.access is Access.READ and use.stamp and use.path not in written
            if is_input and path not in known and hide(path) == path:
                return f"it now reads {quote(path, 200)}"
        return None

    def discard(self, name: str) -> None:
        """Delete the stored results that depend on an agent or game, and its list of used files."""
        owner = self._schedule.owners[name]
        self._stored.discard(owner.key)
        self._known[owner.key] = {}

    def _known_of(self, owner: CodeOwner) -> Fingerprints:
        if owner.key not in self._known:
            self._known[owner.key] = self._stored.of(owner.key)
        return self._known[owner.key]

    def _record(self, owner: CodeOwner, access: Access, path: str, fingerprint: str) -> None:
        self._known_of(owner)[access, path] = fingerprint
        self._stored.record(owner.key, access, path, fingerprint)

    def _note_any_change(self, owner: CodeOwner, use: Use, is_just_recorded: bool = False) -> bool:
        """Return whether something else has changed a file since an agent or game opened it.

        If so, the file is marked as stale, so that the next run plays the games again. A file that
        the agent or game had open for writing is taken to be its own output, and is recorded as
        that.
        """
        if use.access not in (Access.READ, Access.SHARED) or stamp_of(use.path) == use.stamp:
            return False
        known, path = self._known_of(owner), _as_stored(use, owner.folder)
        if (use.access, path) not in known or (Access.WRITTEN, path) in known:
            return False
        if use.access is Access.SHARED:
            self._record(owner, Access.WRITTEN, path, "")
            return False
        if not is_just_recorded and _fingerprint(use.access, use.path) == known[use.access, path]:
            return False  # It has only been saved again.
        self._record(owner, use.access, path, _STALE)
        return True


def _inputs(known: Fingerprints) -> Iterator[tuple[tuple[Access, str], str]]:
    """Yield the files and programs that an agent or game used as inputs, with their fingerprints.

    The files that it writes are left out, and so are folder listings that would include them.
    """
    written = {path for access, path in known if access is Access.WRITTEN}
    for (access, path), fingerprint in known.items():
        lists_its_own = access is Access.LISTED and any(_matches(each, path) for each in written)
        if path not in written and not lists_its_own:
            yield (access, path), fingerprint


def _matches(path: str, wildcard: str) -> bool:
    """Return whether a path matches a wildcard, in which only `**` reaches into other folders."""
    is_as_deep = "**" in wildcard or path.count("/") == wildcard.count("/")
    return is_as_deep and fnmatch(path, wildcard)


def _as_stored(use: Use, folder: Path) -> str:
    """Return the path to store for a file or program that an agent or game used.

    A file's path is made relative to that code's `folder`, so that a project can be moved.
    """
    if use.access is not Access.STARTED:
        with contextlib.suppress(ValueError):  # On Windows it may be on another drive.
            return Path(os.path.relpath(use.path, os.path.realpath(folder))).as_posix()
    return use.path


def _fingerprint(access: Access, path: str) -> str:
    if access is Access.STARTED:
        program = find_program(path)
        return fingerprint_of(access, program) if program else MISSING
    return fingerprint_of(access, path)


def _describe(access: Access, path: str, then: str, now: str) -> str:
    """Return a phrase that tells the user how a file, a program or a folder listing has changed.

    `then` and `now` are its old and new fingerprints.
    """
    shown = quote(path, 200)
    if access is Access.LISTED:
        return f"other files now match {shown}"
    if access is Access.STARTED:
        return f"the program {shown} has changed"
    if MISSING in (then, now):
        return f"{shown} {'is gone' if now == MISSING else 'has appeared'}"
    return f"{shown} has changed"


def with_unused_files(plan: Plan, schedule: Schedule, stored: StoredDependencies) -> Plan:
    """Return the plan, with each student's unopened files added to those that are `unused`.

    Only Python's use of files is observed, so nothing is added for a program in another language.
    """
    students = dict(schedule.plan.students)
    for agent in schedule.config.agents:
        student = students.get(agent.name)
        if student and student.other_files and agent.spec.sources:
            owner = schedule.owners[agent.name]
            used = [file.path for source in agent.spec.sources for file in source.files]
            used += map(Path, agent.spec.project_files)
            used += [
                owner.folder / path
                for access, path in stored.of(owner.key)
                if access in (Access.READ, Access.SHARED, Access.STARTED)
            ]
            students[agent.name] = _with_unused(student, {os.path.realpath(each) for each in used})
    return replace(plan, students=students)


def _with_unused(student: Student, used: set[str]) -> Student:
    never_opened = [
        name
        for name, paths in student.other_files.items()
        if used.isdisjoint(map(os.path.realpath, paths))
    ]
    return replace(student, unused=student.unused | dict.fromkeys(never_opened, NEVER_OPENED))
