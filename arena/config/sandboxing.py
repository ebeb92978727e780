"""Deciding which agents run in the sandbox, and which files each of them is given there.

An agent is given the files that its options name, and those in its own folder. If it shares that
folder, as `class/*.py` do, it is given none that is another agent's, a config or a result.
"""

import os
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from arena.core.agent import AgentSpec
from arena.core.errors import printable
from arena.core.file_names import MARKS, NOT_WORK, STORE, is_yaml
from arena.core.own_files import OwnFiles, normal
from arena.core.source import Command, File, FileSource, Source

MOST_FILES = 2000
"""The most files that an agent is given from its folder. Those nearest to the top come first."""
_MOST_FOLDERS = 2000
_CONFIG_BYTES = 1 << 20
_MARKS = {MARKS, "gradebook.csv"}
_RESULT_ENDINGS = (".csv", ".json", ".html", ".md", ".pgn", ".db", ".db-wal", ".db-shm")
_RESULT_FOLDERS = {"feedback", "logs"}
_SIGNS_OF_NO_WORK = (STORE, "pyvenv.cfg", "conda-meta")
"""A folder that holds one of these is a run's results or an installation, and nobody's work."""


class SandboxRequest(NamedTuple):
    """What has to be known of an agent to decide what it may see, and what to keep from others."""

    spec: AgentSpec
    is_submission: bool
    """Whether it comes from a wildcard or `submissions`, or can earn points."""
    home: Path | None
    """The folder that holds its work and nobody else's, if there is one."""
    project: Path
    """The folder that relative paths in its config start from."""


def sandboxed(requests: Sequence[SandboxRequest], private: Iterable[Path]) -> list[AgentSpec]:
    """Return the agents' options, with `own_files` filled in for those that run in the sandbox.

    `private` lists files and folders that none of them may see, such as the config and the roster.
    """
    if not any(map(_needs_own_files, requests)):
        return [each.spec for each in requests]
    taken = {normal(path) for path in private}
    for each in requests:
        mains = _main_paths(each.spec)
        taken.update(mains, (path.parent for path in mains), [normal(each.project)])
        if each.home:
            taken.update([normal(each.home), normal(each.home).parent])
    taken |= {Path(os.path.realpath(path)) for path in taken}
    is_config = cache(_is_config)
    titles = {_title(path) for each in requests for path in _main_paths(each.spec)}

    def with_own_files(request: SandboxRequest) -> AgentSpec:
        mains = _main_paths(request.spec)
        folder = _own_folder(request, mains)
        others = taken - _with_parents([folder, *mains])
        found = islice(_files_under(folder, others, is_shared=not request.home), MOST_FILES + 1)
        paths = [*found]
        if not request.home:
            theirs = titles - {*map(_title, mains)}
            paths = [path for path in paths if not (is_config(path) or _title(path) in theirs)]
        own = OwnFiles(folder, frozenset(paths), request.project)
        if request.home and len(paths) > MOST_FILES:
            own = replace(own, problem=f"its folder holds more than {MOST_FILES:,} files.")
        return given_only(request.spec, _with_named_files(own, request.spec, others))

    return [with_own_files(each) if _needs_own_files(each) else each.spec for each in requests]


def given_only(spec: AgentSpec, own: OwnFiles) -> AgentSpec:
    """Return an agent's options for the sandbox, less any imported files that are not its own."""
    withheld: set[str] = set()
    changes: dict[str, Any] = {}
    for key, source in _own_code(spec).items():
        if not isinstance(source, FileSource):
            continue
        kept = tuple(file for file in source.imports if own.holds([file]))
        for file in {*source.imports} - {*kept}:
            withheld.update(file.path.relative_to(source.folder).with_suffix("").parts)
        changes[key] = replace(source, imports=kept)
    return replace(spec, own_files=replace(own, withheld=tuple(sorted(withheld))), **changes)


def _needs_own_files(request: SandboxRequest) -> bool:
    spec = request.spec
    if not spec.is_user_code or spec.own_files:
        return False
    asked: bool | None = spec.value_at("sandbox")
    return request.is_submission if asked is None else asked


def _own_code(spec: AgentSpec) -> dict[str, Source | Command]:
    """Return the options that hold an agent's own code. An `interface` is the teacher's."""
    return {
        key: value
        for key, value in spec.settings().items()
        if isinstance(value, Source | Command) and key != "interface"
    }


def _main_paths(spec: AgentSpec) -> list[Path]:
    """Return the files that an agent runs, and any folders that its command names."""
    paths = []
    for code in _own_code(spec).values():
        if isinstance(code, FileSource):
            paths.append(code.file.path)
        elif isinstance(code, Command):
            paths += [file.path for file in code.files]
            words = [code.folder / word for word in code.words[1:] if isinstance(word, str)]
            paths += filter(os.path.isdir, words)  # As in `java -cp ann Agent`.
    return [*map(normal, paths)]


def _title(path: Path) -> Path:
    """Return a path without its endings, which ann.py shares with ann.ipynb and ann.py.bak."""
    return path.parent / path.name.partition(".")[0]


def _own_folder(request: SandboxRequest, mains: list[Path]) -> Path:
    """Return the folder whose files an agent is given."""
    if request.home:
        return normal(request.home)
    assert request.spec.folder
    folder = normal(request.spec.folder)
    is_python_file = request.spec.needs_host and mains
    # An import can put the root of a project above its main file, but not among the teacher's.
    if is_python_file and normal(request.project).is_relative_to(folder):
        return mains[0].parent
    return folder


def _with_parents(paths: Iterable[Path]) -> set[Path]:
    """Return these paths and all the folders above them, both as written and as they really are."""
    spellings = [each for path in paths for each in (path, _in_real_folder(path))]
    return {each for path in spellings for each in (path, *path.parents)}


def _in_real_folder(path: Path) -> Path:
    """Follow the symbolic links that lead to a file's folder, but not a file that is one itself."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _files_under(folder: Path, others: Collection[Path], is_shared: bool) -> Iterator[Path]:
    """Yield the files in a folder and below it that may be an agent's work, the nearest first.

    `others` are the files and folders of other people.
    """
    waiting = deque([folder])
    has_results = is_shared and (folder / STORE).exists()
    for _ in range(_MOST_FOLDERS):
        for path in _listing(waiting.popleft()) if waiting else ():
            name = path.name
            if path in others or name in NOT_WORK:
                continue
            is_result = has_results and (name.endswith(_RESULT_ENDINGS) or name in _RESULT_FOLDERS)
            if is_shared and (is_result or name in _MARKS or name.startswith(".")):
                continue
            if os.path.isfile(path):
                if _stays_within(path, folder, others):
                    yield path
            elif not (path.is_symlink() or name.startswith(".")) and not any(
                os.path.exists(path / sign) for sign in _SIGNS_OF_NO_WORK
            ):
                waiting.append(path)
        if not waiting:
            return


def _listing(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def _stays_within(file: Path, folder: Path, others: Collection[Path]) -> bool:
    """Return whether a file is no symbolic link, or a link to another of the agent's own files."""
    if not file.is_symlink():
        return True
    real = file.resolve()
    is_anothers = any(each in others for each in (real, *real.parents))
    is_hidden = real.name.startswith(".") or real.name in _MARKS
    is_beside = real.parent == file.parent.resolve() and real.suffix == file.suffix
    return is_beside and not (is_anothers or is_hidden) and real.is_relative_to(folder.resolve())


def _is_config(path: Path) -> bool:
    """Return whether a file is a tournament's config, even one that is not being run."""
    if not is_yaml(path.name):
        return False
    try:
        with path.open("rb") as file:
            return b"agents:" in file.read(_CONFIG_BYTES)
    except OSError:
        return True


def _with_named_files(own: OwnFiles, spec: AgentSpec, others: Collection[Path]) -> OwnFiles:
    """Add the agent's main file, its `files`, and its imports that the listing did not reach.

    The teacher names `files`, so those may be anywhere. The others must be in the agent's folder.
    """
    named: list[File] = [*spec.listed_files]
    listed, real_folder = {normal(file.path) for file in named}, own.folder.resolve()

    def is_own(file: File) -> bool:
        path = normal(file.path)
        if not _in_real_folder(path).is_relative_to(real_folder):
            return False
        is_anothers = any(each in others for each in (path, *path.parents))
        return not is_anothers and _stays_within(path, own.folder, others)

    for code in _own_code(spec).values():
        mains = code.files if isinstance(code, Command) else ()
        if isinstance(code, FileSource):
            mains = (code.file,)
            named += filter(is_own, code.imports)
        for file in mains:
            is_in_folder = normal(file.path).is_relative_to(own.folder)
            if _is_installed(file.path, own.folder):
                continue
            if is_own(file):
                named.append(file)
            elif is_in_folder and normal(file.path) not in listed:
                problem = "is a link to a file that is not its own, which the sandbox leaves out."
                own = replace(own, problem=f"{printable(file.path.name, 200)} {problem}")
    return replace(own, paths=own.paths | {normal(file.path) for file in named})


def _is_installed(program: Path, folder: Path) -> bool:
    """Return whether a program is the Python of a virtual environment that lies in `folder`."""
    prefix = program.parent.parent
    is_python = program.name.lower().startswith("python") and os.access(program, os.X_OK)
    return is_python and prefix != folder and (prefix / "pyvenv.cfg").exists()
