"""Keeping a script that is being loaded from altering the Python files that were handed in.

Kaggle's notebooks write their agent to a file, and a later version of that file may be beside them.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from arena.core.ownership import is_arenas, is_users

_ENDINGS = (".py", ".ipynb")
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC | os.O_CREAT
_PATHS_IN = {"open": 1, "os.remove": 1, "os.rename": 2, "os.truncate": 1, "shutil.rmtree": 1}
"""The audit events that can alter a file, each with how many of its arguments are paths."""
_loading: list[tuple[ModuleType, set[str]]] = []
"""The scripts that are being loaded, each with the modules that it was kept from writing."""


class ProtectedError(Exception):
    """A script has tried to write or remove a Python file."""


@contextmanager
def protecting_python_files(module: ModuleType) -> Iterator[None]:
    """Importing a file that the script was kept from writing gives `module` itself."""
    _start_auditing()
    _loading.append((module, set()))
    try:
        yield
    finally:
        for name in _loading.pop()[1]:
            sys.modules.pop(name, None)


@cache
def _start_auditing() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if not _loading or event not in _PATHS_IN or (event == "open" and not arguments[2] & _WRITING):
        return
    module, unwritten = _loading[-1]
    for given in arguments[: _PATHS_IN[event]]:
        if isinstance(given, int) or not _is_protected(path := Path(os.fsdecode(given)), module):
            continue
        if path.suffix == ".py" and path.stem not in sys.modules:
            unwritten.add(path.stem)
            sys.modules[path.stem] = module
        raise ProtectedError(f"{path.name} is not altered while a script is loaded")


def _is_protected(path: Path, script: ModuleType) -> bool:
    files = path.rglob("*") if path.is_dir() else [path, path.resolve()]
    if not any(each.suffix.lower() in _ENDINGS for each in files):
        return False
    is_beside = path.resolve().is_relative_to(Path(str(script.__file__)).resolve().parent)
    return is_beside or not _is_called_by_a_library()


def _is_called_by_a_library() -> bool:
    """Some libraries, such as PyTorch, write code of their own to a temporary folder."""
    frame: FrameType | None = sys._getframe()
    while frame and not is_users(file := frame.f_code.co_filename):
        if "-packages" in file and not is_arenas(file):
            return True
        frame = frame.f_back
    return False
