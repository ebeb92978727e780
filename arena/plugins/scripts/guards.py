"""Keeping a script from doing harm outside its process while it is being loaded.

Many programs are clients of a course's game server, or serve a web page to play on. To connect or
to serve is how such a script begins its own game, so that is treated as a call of `input()` is. A
library may still fetch what the script needs.

Kaggle's notebooks write their agent to a file, which could overwrite a later version of that file
beside them. So a script may not write, move or remove a Python file.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.core.user_code import Origin, is_user_file, origin_of_file
from arena.plugins.scripts.stand_ins import EndOfLoading, is_loading
from arena.processes import audit

_PROTECTED_ENDINGS = (".py", ".ipynb")
_loading: list[tuple[ModuleType, set[str]]] = []
"""The scripts that are being loaded, each with the names of the modules that it tried to write."""
_seals: list[object] = []
"""One item for each `sealed` block that is now running."""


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
        if _is_protected(path, script):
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
