"""The files and programs that a user's code has used, and how to tell if they have changed."""

import glob
import os
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from arena.core.digest import digest
from arena.core.source import content_digest

MISSING = "missing"
"""What is recorded, in place of a hash, for a file or a program that does not exist."""


class Access(StrEnum):
    """The way in which a user's code has used a file or a program."""

    READ = "read"
    """The code opened the file to read it, or tried to."""
    SHARED = "shared"
    """The code opened the file in a way that allows writing too, as SQLite does."""
    WRITTEN = "written"
    """The user's code wrote the file, so a change to it is no reason to play any game again."""
    SOUGHT = "sought"
    """The code asked only whether the file exists."""
    LISTED = "listed"
    """The code asked which files match a wildcard."""
    STARTED = "started"
    """The agent is a program that was found on PATH, or has started such a program."""


class Stamp(NamedTuple):
    """Numbers that change whenever a file is saved. The times are in nanoseconds."""

    inode: int
    size: int
    modified_at: int
    changed_at: int


class Use(NamedTuple):
    """One use that a user's code has made of a file or a program."""

    access: Access
    path: str
    """The file's absolute path, or the bare name of a program on PATH."""
    stamp: Stamp | None = None
    """The file's inode, size and times of change when it was opened, or None if it was absent."""


def stamp_of(path: str) -> Stamp | None:
    """Return a file's present inode, size and times of change, or None if it does not exist."""
    try:
        status = os.lstat(os.path.realpath(path))  # Not `os.stat`, which the audit is watching.
    except (OSError, ValueError):
        return None
    return Stamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def fingerprint_of(access: Access, path: str) -> str:
    """Return a short text that sums up what a user's code would now find at `path`.

    `access` says how the code used the path, and so what counts: the file's contents, whether it
    exists, or which files match a wildcard. The text changes whenever that does.
    """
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
        return content_digest(Path(path))
    except OSError:
        return "unreadable"
