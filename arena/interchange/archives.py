"""Listing the files of a zip or a folder in one form, without reading any until it is wanted."""

import contextlib
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO
from unicodedata import normalize

from arena.core.errors import quote

MAX_ENTRIES = 200_000
"""The most files that a whole class's zip may list."""

_LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}
"""What macOS and Windows add to a folder or a zip by themselves."""
_TOOL_FOLDERS = {
    *("__pycache__", ".ipynb_checkpoints", ".mypy_cache", ".pytest_cache"),
    *(".git", ".idea", ".vscode", ".venv", "venv"),
}
_NAME_IS_UTF_8, _IS_ENCRYPTED = 0x800, 0x1
"""Two of the flags of a file in a zip."""
_ZIP_ERRORS = zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError, NotImplementedError


class UnusableError(Exception):
    """Some files cannot be used. The message is a sentence that says why."""


@dataclass(frozen=True)
class ArchiveEntry:
    """A file or a folder that is inside a zip or another folder."""

    parts: tuple[str, ...]
    """The parts of its path, as they were written. In a zip they may be "..", or start with ""."""
    read: Callable[[], bytes] | None = None
    """Returns a file's contents, or raises `UnusableError`. It is None for anything but a file."""
    size: int = 0
    is_executable: bool = False
    left_out: str = ""
    """If the entry is never to be read, a clause that says why."""

    @property
    def path(self) -> str:
        """The entry's path, with forward slashes."""
        return "/".join(self.parts)

    @property
    def leaves_its_folder(self) -> bool:
        """Whether the path is absolute, or goes up a folder."""
        return ".." in self.parts or not self.parts[0] or self.parts[0][1:2] == ":"

    def moved(self, *parts: str) -> "ArchiveEntry":
        """Return the same entry under another path."""
        return replace(self, parts=parts)


@contextlib.contextmanager
def entries_at(path: Path) -> Iterator[list[ArchiveEntry]]:
    """List all that a zip or a folder holds. The files can be read inside the `with` block."""
    if path.is_dir():
        yield list(_folder_entries(path, ()))
    else:
        with path.open("rb") as file:
            yield zip_entries(file, path.name)


def zip_entries(file: IO[bytes], name: str) -> list[ArchiveEntry]:
    """List all that a zip holds, or raise `UnusableError`. `name` is what to call the zip."""
    try:
        archive = zipfile.ZipFile(file)
    except _ZIP_ERRORS:
        raise UnusableError(f"{quote(name)} is damaged, or is not a zip.") from None
    if len(archive.infolist()) > MAX_ENTRIES:
        raise UnusableError(f"{quote(name)} lists more than {MAX_ENTRIES:,} files, the limit.")
    entries: dict[tuple[str, ...], ArchiveEntry] = {}
    for member in archive.infolist():
        written, mode = _name_of(member), member.external_attr >> 16
        parts = tuple(part for part in written.split("/") if part not in ("", "."))
        if not parts or any(map(_is_litter, parts)):
            continue
        entry = ArchiveEntry(("", *parts) if written.startswith("/") else parts)
        tool = next((index for index, part in enumerate(parts) if part in _TOOL_FOLDERS), None)
        if tool is not None:
            entry = _tool_folder(parts[: tool + 1])
        elif stat.S_ISLNK(mode):
            entry = _link(entry.parts)
        elif not written.endswith("/"):
            read = partial(_read_member, archive, member)
            entry = ArchiveEntry(entry.parts, read, member.file_size, bool(mode & stat.S_IXUSR))
        entries[entry.parts] = entry
    return [entries[parts] for parts in sorted(entries)]


def _name_of(member: zipfile.ZipInfo) -> str:
    """Return the path of a zip's file. Some programs write UTF-8 and do not say so."""
    name = member.filename
    if not member.flag_bits & _NAME_IS_UTF_8:
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return normalize("NFC", name).replace("\\", "/")


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    name = quote(_name_of(member).rpartition("/")[2])
    if member.flag_bits & _IS_ENCRYPTED:
        raise UnusableError(f"{name} needs a password.")
    # Only with these two methods does zipfile stop at the size that the zip declares.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnusableError(f"{name} is compressed by another method than Deflate.")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except _ZIP_ERRORS:
        raise UnusableError(f"{name} is damaged in its zip.") from None


def _folder_entries(folder: Path, above: tuple[str, ...]) -> Iterator[ArchiveEntry]:
    """Yield all that a folder holds. A link is followed only at the top, which is the teacher's."""
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        if not above:
            raise
        yield ArchiveEntry((*above, "*"), partial(_refuse, folder, error))
        return
    for name in names:
        path, parts = folder / name, (*above, normalize("NFC", name))
        if _is_litter(name):
            continue
        if name in _TOOL_FOLDERS:
            yield _tool_folder(parts)
        elif (above and path.is_symlink()) or not (path.is_dir() or path.is_file()):
            yield _link(parts)
        elif path.is_dir():
            yield ArchiveEntry(parts)
            yield from _folder_entries(path, parts)
        else:
            status = path.stat()
            is_executable = bool(status.st_mode & stat.S_IXUSR)
            yield ArchiveEntry(parts, partial(_read_file, path), status.st_size, is_executable)


def _read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        return _refuse(path, error)


def _refuse(path: Path, error: OSError) -> bytes:
    raise UnusableError(f"{quote(path.name)} cannot be read: {error.strerror}.")


def _is_litter(name: str) -> bool:
    return name in _LITTER or name.startswith("._")


def _tool_folder(parts: tuple[str, ...]) -> ArchiveEntry:
    return ArchiveEntry(parts, left_out="it is a folder that an editor or another tool made")


def _link(parts: tuple[str, ...]) -> ArchiveEntry:
    return ArchiveEntry(parts, left_out="it is a link, and not an ordinary file")
