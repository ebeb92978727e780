"""Telling a user's code from Arena's, from Python's and from an installed library's.

Every part of Arena that needs to know whose code it has met asks here: to point an error at the
user's own line, to decide which code is hashed to identify an agent, and to know whose variables to
reset for a game.
"""

import os
import sys
import sysconfig
from collections.abc import Mapping
from enum import Enum, auto
from pathlib import Path
from typing import Any

PRIVATE_PACKAGE_PREFIX = "arena_plug_in_"
"""Starts the name of a package that `plugins.loading` has made to hold a user's files."""

_ARENA_FOLDER = os.path.join(Path(__file__).parents[1], "")
_STANDARD_LIBRARY_FOLDER = os.path.join(sysconfig.get_path("stdlib"), "")
_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
_COMPILED_ENDINGS = (".so", ".pyd", ".pyc")


class Origin(Enum):
    """Who a file or a module belongs to: the user, Arena, Python or an installed library."""

    USER = auto()
    ARENA = auto()
    STANDARD_LIBRARY = auto()
    INSTALLED_LIBRARY = auto()
    """A package that pip or apt has installed, or a module that is already compiled."""
    NO_FILE = auto()
    """Code that was made as the program ran, for example by `exec`."""


def origin_of_file(file: str) -> Origin:
    """Return whether a file belongs to the user, Arena, Python or a library, going by its path."""
    if file.startswith("<"):  # Python's names for code with no file, such as "<string>".
        return Origin.STANDARD_LIBRARY if file.startswith("<frozen") else Origin.NO_FILE
    if file.startswith(_ARENA_FOLDER):
        return Origin.ARENA
    if not _PACKAGE_FOLDERS.isdisjoint(file.split(os.sep)):
        return Origin.INSTALLED_LIBRARY
    return Origin.STANDARD_LIBRARY if file.startswith(_STANDARD_LIBRARY_FOLDER) else Origin.USER


def is_user_file(file: str) -> bool:
    """Return whether a file is the user's own, and not Arena's, Python's or a library's."""
    return origin_of_file(file) is Origin.USER


def origin_of_module(variables: Mapping[str, Any]) -> Origin:
    """Return whether a module belongs to the user, Arena, Python or an installed library.

    `variables` is `vars(module)`, or a function's globals. The running script or notebook is always
    the user's. So is a file that Arena has loaded as a user's plug-in, wherever that file lies.
    """
    package = str(variables.get("__name__")).partition(".")[0]
    if package == "__main__" or package.startswith(PRIVATE_PACKAGE_PREFIX):
        return Origin.USER
    file = str(variables.get("__file__") or "<none>")
    origin = origin_of_file(file)
    if origin is Origin.USER and not file.endswith(_COMPILED_ENDINGS):
        return Origin.USER
    if package in sys.stdlib_module_names and origin is not Origin.INSTALLED_LIBRARY:
        return Origin.STANDARD_LIBRARY  # It may be built into the interpreter, with no file.
    return Origin.INSTALLED_LIBRARY if origin is Origin.USER else origin
