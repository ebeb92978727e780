"""Whose code a file is: Arena's, a library's, or else the user's."""

import os
import sysconfig
from pathlib import Path

_ARENA = os.path.join(Path(__file__).parents[1], "")
_STANDARD_LIBRARY = os.path.join(sysconfig.get_path("stdlib"), "")
_PACKAGES = {"site-packages", "dist-packages"}


def is_arenas(file: str) -> bool:
    return file.startswith(_ARENA)


def is_standard(file: str) -> bool:
    """In Python's own library."""
    return file.startswith(_STANDARD_LIBRARY) and _PACKAGES.isdisjoint(file.split(os.sep))


def is_installed(file: str) -> bool:
    """In Python's own library, or wherever pip or apt has put it."""
    return file.startswith(_STANDARD_LIBRARY) or not _PACKAGES.isdisjoint(file.split(os.sep))


def is_users(file: str) -> bool:
    """Frozen and generated code, whose name is in angle brackets, is in nobody's file."""
    return not (file.startswith("<") or is_arenas(file) or is_installed(file))
