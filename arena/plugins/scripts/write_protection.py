"""Keeping a user's script from altering the user's Python files while it is being loaded.

Kaggle's notebooks write their agent to a file, which could overwrite a later version of that file
beside them. An audit hook (PEP 578) is a function that Python tells of each attempt to write, move
or remove a file, and the one installed here can refuse the attempt.
"""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.core.user_code import Origin, origin_of_file
from arena.processes import audit

_PROTECTED_ENDINGS = (".py", ".ipynb")
_WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_TRUNC | os.O_CREAT
_PATHS_IN = {"open": 1, "os.remove": 1, "os.rename": 2, "os.truncate": 1, "shutil.rmtree": 1}
"""For each of Python's audit events that can alter a file, how many of its arguments are paths."""
_loading: list[tuple[ModuleType, set[str]]] = []
"""The scripts that are being loaded, each with the names of the modules that it tried to write."""


class ProtectedError(Exception):
    """A script has tried to write or remove a Python file."""


@contextmanager
def protecting_python_files(script: ModuleType) -> Iterator[None]:
    """Within a `with` block, raise `ProtectedError` if a script tries to alter a Python file.

    Such a script is usually saving its own agent to the file. So if it goes on to import the file
    that it was kept from writing, the import gives it the script's own module.
    """
    _install_hook()
    unwritten: set[str] = set()
    _loading.append((script, unwritten))
    try:
        yield
    finally:
        _loading.pop()
        for name in unwritten:
            sys.modules.pop(name, None)


@cache
def _install_hook() -> None:
    """Make Python call Arena's check before any file is altered, by adding an audit hook.

    The hook is added only once, since Python offers no way to remove it again.
    """
    audit.listen(_PATHS_IN, _refuse_changes)


def paths_altered_by(event: str, arguments: tuple[Any, ...]) -> list[Path]:
    """Return the files or folders that one of Python's audit events would write, move or remove."""
    if event not in _PATHS_IN or (event == "open" and not arguments[2] & _WRITING_FLAGS):
        return []
    # A number stands for a file that is already open.
    paths = [each for each in arguments[: _PATHS_IN[event]] if not isinstance(each, int)]
    return [Path(os.fsdecode(each)) for each in paths]


def _refuse_changes(event: str, arguments: tuple[Any, ...]) -> None:
    if not _loading:
        return
    script, unwritten = _loading[-1]
    for path in paths_altered_by(event, arguments):
        if _is_protected(path, script):
            if path.suffix == ".py" and path.stem not in sys.modules:
                unwritten.add(path.stem)
                sys.modules[path.stem] = script
            raise ProtectedError(f"{path.name} is not altered while a script is loaded")


def _is_protected(path: Path, script: ModuleType) -> bool:
    """Return whether a loading script is forbidden to alter this Python file, or folder with one.

    Return False for any other kind of path, and for what a library writes outside the script's
    folder.
    """
    files = path.rglob("*") if path.is_dir() else [path, path.resolve()]
    if not any(file.suffix.lower() in _PROTECTED_ENDINGS for file in files):
        return False
    is_beside = path.resolve().is_relative_to(Path(str(script.__file__)).resolve().parent)
    # Some libraries, such as PyTorch, write code of their own to a temporary folder.
    return is_beside or not _is_called_by_a_library()


def _is_called_by_a_library() -> bool:
    """Return whether an installed library, not the user's code directly, made the present call."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        origin = origin_of_file(frame.f_code.co_filename)
        if origin in (Origin.USER, Origin.INSTALLED_LIBRARY):
            return origin is Origin.INSTALLED_LIBRARY
    return False
