"""Keeping a script that is being loaded from altering the Python files that were handed in.

Kaggle's notebooks write their agent to a file, and a later version of that file may be beside them.
An audit hook (PEP 578) sees each attempt to write, move or remove a file, and can refuse it.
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

_PROTECTED_ENDINGS = (".py", ".ipynb")
_WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_TRUNC | os.O_CREAT
_PATHS_IN = {"open": 1, "os.remove": 1, "os.rename": 2, "os.truncate": 1, "shutil.rmtree": 1}
"""The audit events that can alter a file, each with how many of its arguments are paths."""
_loading: list[tuple[ModuleType, set[str]]] = []
"""The scripts that are being loaded, each with the modules that it was kept from writing."""


class ProtectedError(Exception):
    """A script has tried to write or remove a Python file."""


@contextmanager
def protecting_python_files(script: ModuleType) -> Iterator[None]:
    """Raise `ProtectedError` wherever the script tries to alter a Python file, during the block.

    Such a script is usually saving its own agent. So if it goes on to import the file that it was
    kept from writing, it is given itself.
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
    """Add the audit hook, once. Python offers no way to remove it again."""
    sys.addaudithook(_refuse_changes)


def _refuse_changes(event: str, arguments: tuple[Any, ...]) -> None:
    if not _loading or event not in _PATHS_IN:
        return
    if event == "open" and not arguments[2] & _WRITING_FLAGS:
        return
    script, unwritten = _loading[-1]
    for argument in arguments[: _PATHS_IN[event]]:
        if isinstance(argument, int):  # A file that is already open.
            continue
        path = Path(os.fsdecode(argument))
        if _is_protected(path, script):
            if path.suffix == ".py" and path.stem not in sys.modules:
                unwritten.add(path.stem)
                sys.modules[path.stem] = script
            raise ProtectedError(f"{path.name} is not altered while a script is loaded")


def _is_protected(path: Path, script: ModuleType) -> bool:
    """Return whether `path` is a Python file, or a folder with one, that must stay as it is."""
    files = path.rglob("*") if path.is_dir() else [path, path.resolve()]
    if not any(file.suffix.lower() in _PROTECTED_ENDINGS for file in files):
        return False
    is_beside = path.resolve().is_relative_to(Path(str(script.__file__)).resolve().parent)
    # Some libraries, such as PyTorch, write code of their own to a temporary folder.
    return is_beside or not _is_called_by_a_library()


def _is_called_by_a_library() -> bool:
    """Return whether an installed library stands between the user's code and the present call."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        origin = origin_of_file(frame.f_code.co_filename)
        if origin in (Origin.USER, Origin.INSTALLED_LIBRARY):
            return origin is Origin.INSTALLED_LIBRARY
    return False
