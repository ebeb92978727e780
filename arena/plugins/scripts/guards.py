"""Keeping a script from doing harm outside its process while it is being loaded.

Many programs are clients of a course's game server, or serve a web page to play on. To connect or
to serve is how such a script begins its own game, so that is treated as a call of `input()` is. A
library may still fetch what the script needs.

Kaggle's notebooks write their agent to a file, which could overwrite a later version of that file
beside them. So a script may not write, move or remove a Python file. And one that is only being
tried, and may never be played, leaves all the files beside it as they were.
"""

import builtins
import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.core.digest import digest
from arena.core.user_code import Origin, is_user_file, origin_of_file
from arena.plugins.scripts.stand_ins import EndOfLoading, is_loading
from arena.processes import audit

_PROTECTED_ENDINGS = (".py", ".ipynb")
_loading: list[tuple[ModuleType, set[str]]] = []
"""The scripts that are being loaded, each with the names of the modules that it tried to write."""
_seals: list[object] = []
"""One item for each `sealed` block that is now running."""
_kept_folders: list[Path] = []
"""The folder of each `leaving_as_it_is` block that is now running."""


class ReachedOut(EndOfLoading):
    """A script that is being loaded has tried to reach outside its process."""


class ProtectedError(Exception):
    """A script has tried to write or remove a Python file, or any file in a `sealed` block."""


@cache
def watch_scripts() -> None:
    """Begin to check what scripts do as they load. This cannot be undone."""
    # A sandbox would refuse the connection, and the script would then seem to have failed.
    audit.listen(audit.OUTWARD_EVENTS, _stop_a_script, goes_first=True)
    audit.listen(audit.WRITING_EVENTS, _refuse_changes)


@contextmanager
def sealed() -> Iterator[None]:
    """Within a `with` block, let no script that loads start a program, use the network or write.

    This is for files that the user has not asked Arena to run. It is no sandbox.
    """
    _seals.append(object())
    try:
        yield
    finally:
        _seals.pop()


class ScratchCopies:
    """Gives a program its own copy, in a scratch folder, of each file that it writes."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._copies: dict[str, Path] = {}

    def open_a_copy(
        self, usual_open: Any, file: Any, mode: str = "r", *arguments: Any, **keywords: Any
    ) -> Any:
        """Act as `open`."""
        if isinstance(file, int):
            return usual_open(file, mode, *arguments, **keywords)
        path = os.path.abspath(os.fsdecode(file))
        if path not in self._copies and set(mode) & set("wax+"):
            self._copies[path] = self._copy_of(path, mode, usual_open)
        return usual_open(self._copies.get(path, file), mode, *arguments, **keywords)

    def _copy_of(self, path: str, mode: str, usual_open: Any) -> Path:
        copy = self._scratch / f"{digest(path):x}"
        copy.unlink(missing_ok=True)
        if "w" not in mode and os.path.isfile(path):
            with usual_open(path, "rb") as old, usual_open(copy, "wb") as new:
                shutil.copyfileobj(old, new)
        return copy


@contextmanager
def leaving_as_it_is(folder: Path) -> Iterator[None]:
    """Within a `with` block, let no script that loads alter the files in its `folder`.

    What it writes there goes to copies, from which it is read back. A statement that would move or
    remove a file is skipped.
    """
    usual_open, usual_mkdir = builtins.open, os.mkdir

    def open_a_copy(file: Any, *arguments: Any, **keywords: Any) -> Any:
        is_data = _is_kept(file) and not os.fsdecode(file).lower().endswith(_PROTECTED_ENDINGS)
        opener = partial(copies.open_a_copy, usual_open) if is_data else usual_open
        return opener(file, *arguments, **keywords)

    def make_folder(path: Any, *arguments: Any, **keywords: Any) -> None:
        if not _is_kept(path):
            usual_mkdir(path, *arguments, **keywords)

    changes = (builtins, "open", open_a_copy), (io, "open", open_a_copy), (os, "mkdir", make_folder)
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        copies = ScratchCopies(Path(scratch))
        for holder, name, value in changes:
            stack.callback(setattr, holder, name, getattr(holder, name))
            setattr(holder, name, value)
        _kept_folders.append(folder.resolve())
        stack.callback(_kept_folders.pop)
        yield


def _is_kept(file: Any) -> bool:
    """Return whether a file is to be left as it is. Libraries' caches and scratch files are not."""
    if isinstance(file, int) or not _kept_folders:
        return False
    path, folder = Path(os.path.realpath(os.fsdecode(file))), _kept_folders[-1]
    if not path.is_relative_to(folder):
        return False
    inner = path.relative_to(folder).parts[:-1]
    scratch = Path(tempfile.gettempdir()).resolve()
    is_scratch = scratch.is_relative_to(folder) and path.is_relative_to(scratch)
    is_cache = "__pycache__" in path.parts or any(each.startswith(".") for each in inner)
    return not (is_scratch or is_cache)


def _stop_a_script(event: str, arguments: tuple[Any, ...]) -> None:
    if not is_loading():
        return
    if _seals:
        raise ReachedOut(f"it uses {event}")
    if event == "socket.bind" and (_is_the_scripts_own_socket() or _is_a_server(arguments[1])):
        arguments[0].close()  # Or else a later statement could still listen on it, and wait.
        raise ReachedOut("it starts a server, which is taken for the start of its own game")
    if event.startswith("socket.") and _is_the_scripts_own_socket():
        raise ReachedOut("it opens a connection, which is taken for the start of its own game")


def _is_a_server(address: object) -> bool:
    """Return whether a library binds a socket to this address in order to serve.

    A socket for the library's own use, such as a test for IPv6, asks for port 0: any that is free.
    """
    modules = {frame.f_globals.get("__name__") for frame in audit.callers(__file__)}
    return "socketserver" in modules or (isinstance(address, tuple) and bool(address[1]))


def _is_the_scripts_own_socket() -> bool:
    """Return whether the call that is being audited came straight from the user's code."""
    frames = audit.callers(__file__)
    caller = next(each for each in frames if each.f_globals.get("__name__") != "socket")
    return is_user_file(caller.f_code.co_filename)


@contextmanager
def protecting_python_files(script: ModuleType) -> Iterator[None]:
    """Within a `with` block, raise `ProtectedError` if a script tries to alter a Python file.

    Such a script is usually saving its own agent to the file. So if it goes on to import the file
    that it was kept from writing, the import gives it the script's own module.
    """
    unwritten: set[str] = set()
    _loading.append((script, unwritten))
    try:
        yield
    finally:
        _loading.pop()
        for name in unwritten:
            sys.modules.pop(name, None)


def _refuse_changes(event: str, arguments: tuple[Any, ...]) -> None:
    if not _loading:
        return
    script, unwritten = _loading[-1]
    for path in audit.paths_altered_by(event, arguments):
        if _is_protected(path, script) or _is_kept(path):
            if path.suffix == ".py" and path.stem not in sys.modules:
                unwritten.add(path.stem)
                sys.modules[path.stem] = script
            raise ProtectedError(f"{path.name} is not altered while a script is loaded")


def _is_protected(path: Path, script: ModuleType) -> bool:
    """Return whether a loading script is forbidden to alter this Python file, or folder with one.

    Return False for any other kind of path, unless the script is `sealed`, and for what a library
    writes outside the script's folder.
    """
    files = path.rglob("*") if path.is_dir() else [path, path.resolve()]
    is_sealed = _seals and "__pycache__" not in path.parts and str(path) != os.devnull
    if not (is_sealed or any(file.suffix.lower() in _PROTECTED_ENDINGS for file in files)):
        return False
    is_beside = path.resolve().is_relative_to(Path(str(script.__file__)).resolve().parent)
    # Some libraries, such as PyTorch, write code of their own to a temporary folder.
    return is_beside or not _is_called_by_a_library()


def _is_called_by_a_library() -> bool:
    """Return whether an installed library, not the user's code directly, made the present call."""
    for frame in audit.callers(__file__):
        origin = origin_of_file(frame.f_code.co_filename)
        if origin in (Origin.USER, Origin.INSTALLED_LIBRARY):
            return origin is Origin.INSTALLED_LIBRARY
    return False
