"""What a user's code was seen to use besides its source, and how to tell that it has changed."""

import glob
import os
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from arena.core.digest import digest
from arena.core.source import Digests

MISSING = "missing"


class Access(StrEnum):
    READ = "read"
    """It opened the file to read it, or tried to."""
    SHARED = "shared"
    """It opened the file in a way that allows writing too, as SQLite does."""
    WRITTEN = "written"
    """The file is its own output, and so no cause of its games."""
    SOUGHT = "sought"
    """It asked only whether the file exists."""
    LISTED = "listed"
    """It asked which files match a wildcard."""
    STARTED = "started"
    """It is, or it started, the program of this name on PATH."""


class Stamp(NamedTuple):
    """Numbers that change whenever a file is saved. The times are in nanoseconds."""

    inode: int
    size: int
    modified_at: int
    changed_at: int


class Use(NamedTuple):
    access: Access
    path: str
    """Absolute; or for a program on PATH, its name."""
    stamp: Stamp | None = None
    """At the moment when the file was opened."""


def stamp_of(path: str) -> Stamp | None:
    """None if there is no such file."""
    try:
        status = os.lstat(os.path.realpath(path))
    except (OSError, ValueError):
        return None
    return Stamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def fingerprint_of(access: Access, path: str) -> str:
    """All that such an access could now learn of the file, in a few characters."""
    if access is Access.WRITTEN:
        return ""
    if access is Access.LISTED:
        matches = [Path(each) for each in glob.glob(path, recursive=True)]
        names = sorted(each.name for each in matches if "__pycache__" not in each.parts)
        return f"{digest(names):x}"
    if not os.path.exists(path):
        return MISSING
    if access is Access.SOUGHT or not os.path.isfile(path):
        return "present"
    try:
        return Digests.of(Path(path)).plain
    except OSError:
        return "unreadable"
