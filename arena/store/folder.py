"""Writing files in a run's folder, one run at a time, without harming any that the user made."""

import contextlib
import errno
import itertools
import os
import re
import sqlite3
from collections.abc import Callable, Container, Iterable, Iterator
from pathlib import Path
from typing import TextIO

from arena.core.atomic_write import move_into_place, replacing
from arena.core.errors import InputError, UnfinishedError
from arena.core.file_names import STORE
from arena.core.messages import notify
from arena.core.source import bytes_digest
from arena.store.database import STILL_SAFE, connect

LOCK = ".arena.lock"
EDITION = 4
"""The version of the reports and tables. Raise it when they change, to have old ones remade."""
_DISK_ERRORS = errno.ENOSPC, errno.EFBIG, errno.EDQUOT, errno.EIO
_LOCK_PATIENCE_SECONDS = 0.05
"""How long to wait for a folder's lock, since `is_in_use` may be holding it for an instant."""


class BusyError(UnfinishedError):
    """Another run is using the folder."""


class Folder:
    """A run folder that is locked for writing. Its store lists the files that Arena wrote."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self.connection = connection

    def is_current(self, name: str) -> bool:
        """Say whether a file is as this release wrote it, and the run has not changed since."""
        with contextlib.suppress(PermissionError):
            return self.digests(name).get(_sha256(self.path / name) or "") == EDITION
        return False

    @contextlib.contextmanager
    def replacing(self, name: str) -> Iterator[TextIO]:
        """Open a temporary file that replaces the named one if the `with` block succeeds.

        The replacement takes one step, so the named file is never half written.
        """
        target, draft = self.path / name, self.path / f".{Path(name).name}.arena-draft"
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.unlink(missing_ok=True)
            with draft.open("x", encoding="utf-8", errors="backslashreplace", newline="") as file:
                yield file
            try:
                self._put(draft, name)
            except PermissionError:
                beside = Path(_name_beside(name)).name
                try:
                    self._put(draft, _name_beside(name))
                    news = f"The new one is {beside}. Close it"
                except PermissionError:
                    if not (target.with_name(beside).exists() and target.exists()):
                        raise
                    news = f"So is {beside}. Close both"
                notify(
                    f"{target} is open in another program, so it is out of date. {news}, "
                    f"then run: arena report {self.path}"
                )
            else:
                self._remove(_name_beside(name))
        except OSError as error:
            if error.filename is None and error.errno not in _DISK_ERRORS:
                raise  # The games are played inside this block, and it came from there.
            raise UnfinishedError(
                f"Could not write {error.filename or target}: {error.strerror}. {STILL_SAFE} "
                "Check that the disk has room and can be written, then run the same command again."
            ) from None
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()

    def _put(self, draft: Path, name: str) -> None:
        """Move a temporary file to `name`. A file there that Arena did not write is renamed."""
        target = self.path / name
        ours, found, written = self.digests(name), _sha256(target), _sha256(draft)
        # Recorded first, so that a kill between the two steps leaves a file that we know.
        with self.connection:
            self.connection.execute("REPLACE INTO files VALUES (?, ?, ?)", (name, written, EDITION))
        if os.path.lexists(target) and found not in (*ours, written):
            _set_aside(target)
        move_into_place(draft, target)
        with self.connection:
            older = "DELETE FROM files WHERE name = ? AND sha256 != ?"
            self.connection.execute(older, (name, written))

    def remove_others(self, subfolder: str, kept: Container[str]) -> None:
        """Remove the files that Arena has written in `subfolder`, except those that are `kept`."""
        for (name,) in self.connection.execute("SELECT DISTINCT name FROM files").fetchall():
            if name.startswith(f"{subfolder}/") and name not in kept:
                self._remove(name)

    def _remove(self, name: str) -> None:
        """Remove a file, but only if it is as Arena wrote it."""
        with contextlib.suppress(OSError):
            if self.is_as_written(name):
                (self.path / name).unlink()

    def is_as_written(self, name: str) -> bool:
        """Say whether a file is exactly as Arena wrote it."""
        return _sha256(self.path / name) in self.digests(name)

    def digests(self, name: str) -> dict[str, int]:
        """Return, by its SHA-256, each version of a file that Arena has recorded writing.

        The value is the `EDITION` of the reports that wrote it, or 0 if the run has changed since.
        """
        query = "SELECT sha256, current FROM files WHERE name = ?"
        return dict(self.connection.execute(query, (name,)))


@contextlib.contextmanager
def open_for_writing(path: Path, derived: Iterable[str] = ()) -> Iterator[Folder]:
    """Lock a run folder and open its database, making both if need be.

    `derived` names the files that the run will write, such as reports. The folder is refused if it
    already has one of them, and Arena never wrote that file.
    """
    from filelock import FileLock, Timeout  # It is slow to import, and only a writer needs it.

    try:
        path.mkdir(parents=True, exist_ok=True)
        (lock := FileLock(path / LOCK)).acquire(_LOCK_PATIENCE_SECONDS)  # Released however we end.
    except Timeout:
        raise BusyError(
            f"Another run is using {path}. Wait for it to end, or choose another folder."
        ) from None
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"{path} cannot be a run folder: {reason}. Choose another.") from None
    try:
        if not (path / STORE).exists():
            _refuse_if_present(path, derived)
        with connect(path / STORE, writing=True) as connection:
            folder = Folder(path, connection)
            # Refuse, before any game, if one of these files is there and Arena never wrote it.
            _refuse_if_present(path, [name for name in derived if not folder.digests(name)])
            yield folder
    finally:
        with contextlib.suppress(OSError):
            (path / LOCK).unlink()
        lock.release()


def is_in_use(path: Path) -> bool:
    """Say whether a run is using a folder now.

    A killed run leaves its lock file behind, so only trying the lock can tell.
    """
    if not os.path.exists(path / LOCK):
        return False
    from filelock import FileLock, Timeout

    try:
        with FileLock(path / LOCK, timeout=_LOCK_PATIENCE_SECONDS):
            return False
    except OSError as error:  # In a read-only folder, the lock cannot even be tried.
        return isinstance(error, Timeout)


FindLines = Callable[[Iterable[bytes]], Iterable[bytes]]


def check_export(path: Path, own_line: re.Pattern[bytes], lines: FindLines = iter) -> None:
    """Raise `InputError` if writing to a file that the user named for output would lose anything.

    Earlier output of the same kind may be replaced. It is recognised by every line of it matching
    the pattern `own_line`. `lines` may first join lines that belong together, as in a row of CSV.
    """
    if path.resolve().name.lower().startswith(STORE):  # On macOS, Arena.db is the same file.
        raise InputError(f"{path} would overwrite a run's store. Choose another name.")
    if not os.path.isfile(path):
        return
    with contextlib.suppress(OSError), path.open("rb") as file:
        if all(map(own_line.fullmatch, lines(file))):
            return
    raise InputError(
        f"{path} exists, and is not as this command writes it, so it has been left alone. "
        "Choose another name, or remove the file."
    )


def open_for_export(path: Path, own_line: re.Pattern[bytes], lines: FindLines = iter) -> TextIO:
    """Open a file that the user has named for output, if `check_export` allows it."""
    check_export(path, own_line, lines)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("w", encoding="utf-8", newline="")
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Choose another name, or close any "
            "program that has it open."
        ) from None


def save_picture(path: Path, svg: str) -> bool:
    """Save a picture in one step, and say whether that worked. It needs no lock and no store.

    Arena knows its own pictures by their opening tag. Any other file there is kept, renamed.
    """
    try:
        with replacing(path) as draft:
            draft.write_text(svg, encoding="utf-8", errors="backslashreplace")
            if path.exists() and b'class="arena plot"' not in path.read_bytes()[:100]:
                _set_aside(path)
    except OSError as error:
        notify(f"The picture could not be saved as {path} ({error.strerror}).")
        return False
    return True


def store_in(path: Path) -> Path:
    """Return the path of `arena.db` in a run folder. Raise `InputError` if it is not there."""
    if not (path / STORE).is_file():
        problem = f"it has no {STORE}" if path.is_dir() else "it is a file"
        problem = problem if path.exists() else "there is no such folder"
        raise InputError(
            f"{path} is not a run folder: {problem}. Give the folder that a run wrote."
        )
    return path / STORE


def _refuse_if_present(folder: Path, names: Iterable[str]) -> None:
    if present := [name for name in names if os.path.lexists(folder / name)]:
        raise InputError(
            f"{folder} has files that this run did not write, and will not overwrite: "
            f"{', '.join(present)}. Move them, or choose another folder with --out."
        )


def _name_beside(name: str) -> str:
    """Return the name to use when a file cannot be replaced, as when Excel has it open."""
    stem, _, ending = name.rpartition(".")
    return f"{stem}.new.{ending}"


def _set_aside(path: Path) -> None:
    """Rename a file that the user has edited, so that it is not overwritten."""
    names = (path.with_stem(f"{path.stem}.edited-{n}") for n in itertools.count(1))
    kept = next(name for name in names if not os.path.lexists(name))
    path.rename(kept)
    notify(f"{path} is not as Arena left it, so it has been kept as {kept.name}.")


def _sha256(path: Path) -> str | None:
    return bytes_digest(path) if path.is_file() else None
