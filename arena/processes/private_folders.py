"""Temporary folders for sandboxes, which are removed whatever a program has left in them."""

import contextlib
import os
import secrets
import stat
import tempfile
from pathlib import Path

_PREFIX = "arena-sandbox-"


def make_folder(owner: str) -> Path:
    """Make a folder that `remove_folders_of` will find by any prefix of the mark `owner`."""
    return Path(tempfile.mkdtemp(prefix=_name_for(owner))).resolve()


def remove_folders_of(mark: str) -> None:
    """Remove the folders that were left by the processes whose marks start with `mark`."""
    parent, start = tempfile.gettempdir(), _name_for(mark)
    with contextlib.suppress(OSError):
        for name in os.listdir(parent):
            if name.startswith(start):
                remove_folder(Path(parent, name))


def remove_folder(folder: Path) -> None:
    """Remove a folder, even with locked or very deeply nested folders in it. No link is followed.

    Each inner folder is moved to the top before it is emptied, so no path grows too long to use.
    """
    if not _is_real_folder(folder):
        return
    unemptied = [folder]
    while unemptied:
        current = unemptied.pop()
        with contextlib.suppress(OSError):
            current.chmod(stat.S_IRWXU)
            for entry in [*current.iterdir()]:
                with contextlib.suppress(OSError):
                    if _is_real_folder(entry):
                        entry.chmod(stat.S_IRWXU)
                        unemptied.append(entry.rename(folder / secrets.token_hex(8)))
                    else:
                        _remove_file(entry)
            if current != folder:
                current.rmdir()
    with contextlib.suppress(OSError):
        folder.rmdir()


def _remove_file(file: Path) -> None:
    try:
        file.unlink()
    except PermissionError:  # Windows does not remove a file that is marked read-only.
        if not file.is_symlink():
            file.chmod(stat.S_IWRITE)
            file.unlink()


def _is_real_folder(path: Path) -> bool:
    """Return whether a path is a folder, and not a symbolic link or a Windows junction to one."""
    try:
        status = path.lstat()
    except OSError:
        return False
    is_junction = getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_REPARSE_POINT
    return stat.S_ISDIR(status.st_mode) and not is_junction


def _name_for(mark: str) -> str:
    return _PREFIX + mark.replace("/", "_")
