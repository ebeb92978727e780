"""The private, writable copy of its own files in which a sandboxed agent's process runs.

    /home/me/class/ann/agent.py  →  /tmp/arena-sandbox-x/home/me/class/ann/agent.py

Each process gets a new copy, which is removed when it ends. The rest of Arena knows only the
originals, so paths are translated here, on the way in and on the way out.
"""

import os
import pickle
import shutil
import sys
import threading
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from arena.core import relocation
from arena.core.agent import AgentSpec
from arena.core.cache_folder import CODE_IN_USE, cache_folder
from arena.core.dependency import Access, Stamp, Use, stamp_of
from arena.core.errors import InputError, UnfinishedError, reword_exceptions
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.messages import send_notices_to
from arena.core.own_files import is_small, normal
from arena.core.source import Command
from arena.core.user_code import Origin, origin_of_file
from arena.processes.private_folders import remove_folder
from arena.processes.sandbox import Sandbox, new_folder
from arena.search.compiling import may_compile

T = TypeVar("T")

_CACHE = ".arena-cache"
_compiling = threading.Lock()


class PrivateCopy:
    """A temporary folder with copies of an agent's own files. The caller must `remove` it."""

    def __init__(self, spec: AgentSpec) -> None:
        """Copy the agent's `own_files`. Raise `InputError` if it cannot be run in the sandbox."""
        assert spec.own_files and spec.folder
        if spec.own_files.problem:
            raise InputError(spec.own_files.problem)
        self._spec, self.own = spec, spec.own_files
        self._working_folder = spec.folder
        self._env: tuple[str, ...] = spec.value_at("env") or ()
        self._given: dict[Path, Stamp | None] = {}
        """Each file that was copied or lent, with its stamp at that time."""
        self._lent: list[Path] = []
        self._written: set[str] = set()
        self._root = new_folder()
        try:
            for path in self.own.paths:
                self._add(path)
        except BaseException:
            self.remove()
            raise

    def remove(self) -> None:
        """Delete the copy, with whatever the agent wrote."""
        remove_folder(self._root)

    # On the way in.

    def of(self, value: T) -> T:
        """Copy any further files that `value` names, and return it pointing at the copies."""
        packed = relocation.pack(value)
        program = value.words[0] if isinstance(value, Command) else None
        for file in packed.files:
            if file is not program:  # That is the agent's own, or else is installed.
                self._add(normal(file.path))
        result: T = relocation.unpack(
            packed.pickled, self._root, lambda program: not self.own.holds([program])
        )
        return result

    def add_compiled_search(self, game: Game, limits: Limits) -> None:
        """Give the agent a cache of its own, which starts with Arena's search if it needs that."""
        if not self._spec.settings().get("board"):
            return
        # Whose heuristic it is makes no difference to the search.
        unnamed: dict[str, Any] = dict.fromkeys(["heuristic", "weights", "files", "own_files"])
        with _compiling:
            _compile_search(replace(self._spec, **unnamed), game, limits)
        (self._root / _CACHE).mkdir()
        for path in filter(Path.is_file, [*CODE_IN_USE]):
            shutil.copyfile(path, self._root / _CACHE / path.name)

    def pickled(self, service: object) -> bytes:
        """Pickle the object that a sandboxed Python process is to serve."""
        return pickle.dumps(_Sandboxed(pickle.dumps(service), self._root, self.own.folder.drive))

    def sandbox(self, *programs: Path) -> Sandbox:
        """Return the limits for a process that runs in this copy, and may run these programs."""
        listed = [file.path for file in self._spec.listed_files]
        readable = (*self._lent, *listed, *programs, *self._python_path())
        numba = [name for name in os.environ if name.startswith("NUMBA_")]  # Cache keys hold them.
        hidden = self.own.project, self.own.folder, self.own.folder.parent, cache_folder()
        return Sandbox(self._root, readable, (*self._env, *numba), hidden)

    def _python_path(self) -> list[Path]:
        """Return the folders of PYTHONPATH, if the agent's `env` asks for that variable."""
        folders = os.environ.get("PYTHONPATH", "") if "PYTHONPATH" in self._env else ""
        return [normal(each) for each in folders.split(os.pathsep) if os.path.isabs(each)]

    def _add(self, path: Path) -> None:
        """Copy one file, or link to it if it is large. One that has gone is left out."""
        if path in self._given or not (os.path.isfile(path) and os.access(path, os.R_OK)):
            return
        self._given[path] = stamp_of(str(path))
        copy = relocation.moved(path, self._root)
        try:
            copy.parent.mkdir(parents=True, exist_ok=True)
            if is_small(path) or not self._lend(path, copy):
                shutil.copyfile(path, copy)
                copy.chmod(0o700 if os.access(path, os.X_OK) else 0o600)
        except OSError as error:
            raise UnfinishedError(
                f"{path} cannot be copied to {self._root}, for the sandbox: {error.strerror}. "
                "TMPDIR names the folder for such copies."
            ) from None

    def _lend(self, path: Path, link: Path) -> bool:
        try:
            link.symlink_to(path.resolve())
        except OSError:  # On Windows, few users may make a link.
            return False
        self._lent.append(path.resolve())
        return True

    # On the way out. The process may have made any of this up.

    def original_text(self, text: str) -> str:
        """Return a message or a traceback with the paths of the originals in place of copies'."""
        return _original_text(self._root, self.own.folder.drive, text)

    def is_withheld(self, path: str) -> bool:
        """Return whether a path that the agent failed to open is of a file that is not its own."""
        original = normal(self._working_folder / path)
        if original in self._given:
            return False
        return not original.is_relative_to(self.own.folder) or os.path.lexists(original)

    def original_uses(self, uses: Iterable[Use]) -> list[Use]:
        """Return those of the agent's uses that bear on its games, as uses of the original files.

        Arena reads the files that a `Use` names. So none is kept that the agent could not have
        read. What the agent writes is lost with the copy, so it is not kept either.
        """
        return [each for each in map(self._original_use, uses) if each]

    def _original_use(self, use: Use) -> Use | None:
        if not use.path.isprintable():
            return None
        if use.access is Access.STARTED:
            return None if os.path.dirname(use.path) else Use(use.access, use.path)
        if use.access is Access.WRITTEN:
            self._written.add(use.path)
            return None
        access = Access.READ if use.access is Access.SHARED else use.access
        path = normal(self.original_text(use.path))
        if access is Access.LISTED:
            is_own = path.is_relative_to(self.own.folder) and "**" not in use.path
            return Use(access, str(path)) if is_own else None
        if path in self._given:
            return Use(access, str(path), self._given[path] if access is Access.READ else None)
        if any(map(path.is_relative_to, self._python_path())):
            return Use(access, str(path), stamp_of(str(path)) if access is Access.READ else None)
        if use.path in self._written or os.path.lexists(path):
            return None
        # The file is missing, and the games are played again if it appears.
        may_appear = any(map(path.is_relative_to, [self.own.folder, *_library_folders()]))
        return Use(access, str(path)) if may_appear else None


def _original_text(root: Path, drive: str, text: str) -> str:
    return text.replace(str(root), drive).replace(repr(str(root))[1:-1], drive)


def _library_folders() -> list[Path]:
    folders = [os.path.join(each, "") for each in sys.path]
    return [normal(each) for each in folders if origin_of_file(each) is Origin.INSTALLED_LIBRARY]


@lru_cache(64)
def _compile_search(spec: AgentSpec, game: Game, limits: Limits) -> None:
    spec.compile_search(game, limits)


class _Sandboxed:
    """Stands for a pickled object, and sets up the sandboxed process that unpickles it."""

    def __init__(self, pickled: bytes, root: Path, drive: str) -> None:
        self._arguments = pickled, root, drive

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_in_sandbox, self._arguments


def _unpickle_in_sandbox(pickled: bytes, root: Path, drive: str) -> Any:
    os.environ["ARENA_CACHE"] = str(root / _CACHE)
    if may_compile():  # A sandbox is given no extra time for a search that starts interpreted.
        os.environ["ARENA_JIT"] = "wait"
    reword_exceptions(partial(_original_text, root, drive))
    send_notices_to(lambda notice: None)  # A class would otherwise say "Compiling" 100 times.
    return pickle.loads(pickled)
