"""Trying a user's program in a process of its own, once for as long as nothing changes.

What a trial shows is kept in the user's cache folder. Its name there is a hash of the program, the
game, the libraries and Arena's own code. Beside it are the other files that the program used, and
it stands only while those are unchanged.
"""

import contextlib
import json
import os
import pickle
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from arena.agents.private_copy import PrivateCopy
from arena.agents.untrusted import checked_trial
from arena.core.agent import AgentSpec, ForfeitError
from arena.core.atomic_write import replacing
from arena.core.cache_folder import cache_folder
from arena.core.dependency import Access, Use, fingerprint_of, stamp_of
from arena.core.digest import digest
from arena.core.errors import ArenaError, InputError, Unavailable
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.source import File, FileSource, Options, Source, package_digest, value_for_id
from arena.core.user_code import Origin, origin_of_file
from arena.core.version import VERSION
from arena.plugins import trial_host
from arena.plugins.conventions.convention import Instance, values_in
from arena.plugins.conventions.program.project import (
    calling_files,
    indirect_callers,
    with_class_files,
    with_files_named_in,
    with_modules,
    with_own_game,
)
from arena.plugins.trial_host import TrialHost
from arena.plugins.trial_report import TrialReport
from arena.processes import plain_data
from arena.processes.child import ChildError, SilentError
from arena.processes.clocks import awake
from arena.processes.remote import Remote

SHORTEST_TRIAL = 60.0
"""The seconds that a trial may take in all, unless the `watchdog` allows a single move more."""


def try_in_project(
    spec: AgentSpec,
    source: FileSource,
    interface: str | FileSource | None,
    options: Options,
    game: Game,
    limits: Limits,
) -> tuple[FileSource, TrialReport | None]:
    """Try a program with its own game, and if anything stays open, with its project's classes.

    Return the source to play, which has any files that were added, and what `try_program` shows.
    """
    if interface:
        if isinstance(interface, FileSource):
            wider = with_files_named_in(interface, source)
            source = wider if spec.may_see(wider.files) else source
        return source, try_program(spec, source, interface, options, game, limits)
    callers = [each for each in calling_files(source) if spec.may_see([File.at(each.path)])]
    texts = [File.at(each.path) for each in (*callers, *indirect_callers(source, callers))]
    files = tuple(each for each in texts if spec.may_see([each]))
    project, first = with_own_game(source, callers), None
    if not spec.may_see(project.files):
        project = source
    if project != source:
        first = try_program(spec, project, None, options, game, limits, files)
    first = first or try_program(spec, source, None, options, game, limits, files)
    # A submission may be asked about any position, and an option needs a call to go to.
    if first and first.steering and (spec.own_files or options):
        first = first.without_steering()
    named = {*_modules_named_in(first and first.convention and first.convention.to_data())}
    alone = source
    source = project if first and first.steering else with_modules(source, project, named)
    consulted = tuple(sorted({str(each.path) for each in (*project.files, *files)}))
    first = first and first._replace(project_files=consulted)
    if not first or first.is_final or not (first.problem or (first.notes and not first.is_seen)):
        return source, first
    wider, modules = with_class_files(alone, callers)
    if not (modules and spec.may_see(wider.files)):
        return source, first
    trial = try_program(spec, wider, None, options, game, limits, files, modules)
    if not (trial and trial.convention) or (trial.problem and first.is_playable):
        return source, first
    objects = [each for each in values_in(trial.convention) if isinstance(each, Instance)]
    uses_a_class = any(each.of.module for each in objects)
    return (wider, trial._replace(project_files=consulted)) if uses_a_class else (source, first)


def _modules_named_in(data: object) -> Iterator[str]:
    """Yield the module of each `Name` in a convention that is given as plain data."""
    if isinstance(data, dict):
        yield from [data["Name"]["module"]] if "Name" in data else []
        data = [*data.values()]
    for part in data if isinstance(data, list) else ():
        yield from _modules_named_in(part)


def try_program(
    spec: AgentSpec,
    source: Source,
    interface: str | FileSource | None,
    options: Options,
    game: Game,
    limits: Limits,
    callers: tuple[File, ...] = (),
    modules: Sequence[str] = (),
) -> TrialReport | None:
    """Find how a program is to be called, or check the `interface` that the user named for it.

    `spec` is the agent whose program it is. If that runs in the sandbox, so does the trial.
    `callers` are read for how they call it, and `modules` are imported for their classes.
    Return None if the program does not load, or is unavailable. Starting the agent then says why.
    """
    seconds = max(limits.watchdog, SHORTEST_TRIAL)
    program = str(source.folder), str(source), value_for_id(source), value_for_id(interface)
    # The values of options play no part in finding, so a sweep needs only one trial.
    given = options if interface else sorted(options)
    project = value_for_id(callers), [*modules], _given_files(spec)
    key = digest(
        program, project, given, game.definition(), seconds, limits.memory_mb, _surroundings()
    )
    path = cache_folder() / "conventions" / f"{key:x}.json"
    if (trial := _read(path)) is not None:
        return trial
    with contextlib.ExitStack() as stack:
        try:
            copy = None
            if spec.own_files:
                stack.callback((copy := PrivateCopy(spec)).remove)
                source, interface, callers = copy.of((source, interface, callers))
                game = copy.of(game) if game.is_user_code else game
            host = TrialHost(source, interface, options, game, limits, callers, modules)
            remote = Remote(
                TrialHost.__module__,
                progress_type=Use,
                folder=source.folder,
                sandbox=copy.sandbox() if copy else None,
                log=lambda output: None,
                memory_mb=limits.memory_mb,
            )
            stack.callback(remote.stop)
            remote.install(copy.pickled(host) if copy else pickle.dumps(host))
            remote.time_by_work(sleep_weight=1)
            remote.call(awake() + limits.start_up, TrialHost.load)
            trial = _check(remote, seconds) if interface else _find(remote, seconds)
        except (InputError, ForfeitError, ChildError, Unavailable):
            return None
        except ArenaError:
            if copy:  # A submission cannot stop the run, whatever it raises.
                return None
            raise
    if copy:
        trial = checked_trial(trial, copy)
    _write(path, trial, copy.original_uses(remote.progress) if copy else remote.progress)
    return trial


def _given_files(spec: AgentSpec) -> object:
    """Return what decides a trial in the sandbox besides the program, or None outside it."""
    own = spec.own_files
    return own and [str(own.folder), value_for_id(spec.listed_files), spec.value_at("env")]


def _find(remote: Remote, seconds: float) -> TrialReport:
    """Have a loaded program's convention found. If trying it goes wrong, that is left in doubt."""
    try:
        remote.time_by_work(sleep_weight=1)
        return remote.call(awake() + seconds, TrialHost.find)
    except SilentError:
        problem = f'was still being tried after {seconds:g} s. If it is slow, raise "watchdog".'
        return TrialReport(problem=problem, doubts=("function",), is_final=True)
    except ChildError as error:
        problem = f"could not be tried, as its process {error}."
    except ForfeitError as error:
        problem = f"could not be tried: {error.detail}."
    return TrialReport(problem=problem, doubts=("function",))


def _check(remote: Remote, seconds: float) -> TrialReport:
    """Have a loaded program's interface checked. If that goes wrong, there is no warning."""
    remote.time_by_work(sleep_weight=1)
    deadline = awake() + seconds
    trial = remote.call(deadline, TrialHost.describe)
    with contextlib.suppress(ChildError, ForfeitError):
        return trial._replace(warning=remote.call(deadline, TrialHost.compare))
    return trial


def _surroundings() -> list[object]:
    """Return what decides a trial besides the program: Arena, Python and the installed libraries.

    A folder of libraries is stamped anew whenever one is installed or removed.
    """
    libraries = [
        stamp_of(folder)
        for folder in sys.path
        if origin_of_file(os.path.join(folder, "")) is Origin.INSTALLED_LIBRARY
    ]
    return [VERSION, _own_code(), sys.version, os.environ.get("PYTHONPATH"), libraries]


@cache
def _own_code() -> str:
    """Return a hash of the part of Arena that loads programs and finds their conventions."""
    return package_digest(Path(trial_host.__file__).parent)


def _read(path: Path) -> TrialReport | None:
    """Return the trial in a cache file, or None if it is missing, damaged or out of date."""
    try:
        fields, inputs = json.loads(path.read_text(encoding="utf-8"))
        if any(fingerprint_of(Access(access), file) != then for access, file, then in inputs):
            return None
        as_tuples = plain_data.unpack(plain_data.pack(fields))
        trial: TrialReport = plain_data.reader_for(TrialReport)(as_tuples)
        trial.convention  # noqa: B018  This raises an error if it is damaged.
    except (OSError, TypeError, ValueError):
        return None
    return trial


def _write(path: Path, trial: TrialReport, uses: list[Use]) -> None:
    """Keep a trial, with the files that were its inputs. If that fails, it is made again."""
    written = {use.path for use in uses if use.access is Access.WRITTEN}
    inputs = [
        (use.access, use.path, fingerprint_of(use.access, use.path))
        for use in uses
        if use.access in (Access.READ, Access.SOUGHT) and use.path not in written
    ]
    with contextlib.suppress(OSError), replacing(path) as draft:
        draft.write_text(json.dumps([trial, inputs]), encoding="utf-8")
