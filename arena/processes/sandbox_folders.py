"""The temporary folders in which sandboxed processes run.

A process that is killed outright cannot remove its folders. So each folder's name says which
process made it, and any other can remove it once that process is gone.
"""

import atexit
import contextlib
import os
import socket
import tempfile
from functools import cache
from pathlib import Path

import psutil

from arena.core.digest import digest


def new_folder() -> Path:
    """Make an empty folder that only this user can read. Remove it with `remove_folder`."""
    _tidy_now_and_at_exit()
    return Path(tempfile.mkdtemp(prefix=f"{_prefix()}{os.getpid()}-")).resolve()


def remove_folder(folder: Path) -> None:
    """Delete a folder, however deeply its contents are nested and whatever their permissions.

    Each inner folder is first moved to the top, so that no path grows too long for the system.
    """
    waiting = [folder]
    while waiting:
        present = waiting.pop()
        with contextlib.suppress(OSError):
            present.chmod(0o700)
            for entry in [*os.scandir(present)]:
                with contextlib.suppress(OSError):
                    if not _is_folder(entry):
                        os.unlink(entry)
                    elif present == folder:
                        waiting.append(Path(entry))
                    else:
                        os.chmod(entry, 0o700)
                        waiting.append(Path(entry).rename(folder / os.urandom(8).hex()))
            if present != folder:
                present.rmdir()
    with contextlib.suppress(OSError):
        folder.rmdir()


def remove_abandoned() -> None:
    """Delete the folders whose makers have ended without removing them."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_prefix()}*"):
        maker = folder.name.removeprefix(_prefix()).partition("-")[0]
        if maker.isdecimal() and not folder.is_symlink() and not _is_running(int(maker)):
            remove_folder(folder)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    """Return whether an entry is a real folder, and neither a link nor a junction of Windows'."""
    is_junction = getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0)
    return entry.is_dir(follow_symlinks=False) and not is_junction


def _is_running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return not isinstance(error, psutil.NoSuchProcess)


def _prefix() -> str:
    """Return the start of the folders' names. Machines that share a disk each have their own."""
    return f"arena-sandbox-{digest(socket.gethostname()) % 16**6:x}-"


@cache
def _tidy_now_and_at_exit() -> None:
    remove_abandoned()
    atexit.register(remove_abandoned)
