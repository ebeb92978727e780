"""The users' files, functions and programs that a config names, and their hashes.

The hashes go into the ids of stored games, so that a game is played again if its code changes.
"""

import glob
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from arena.core.errors import UnfinishedError, printable
from arena.core.text import python_text

FILES_HELP = "other files that it needs, to send with it to a cluster; wildcards work"
FRESH_HELP = "false lets it keep what it has learnt between games; by default each starts afresh"

_BYTES_THAT_TELL_TEXT = 8000
"""How many of a file's first bytes are searched for a zero, which marks it as binary, as in Git."""
_BYTES_READ_AT_ONCE = 1 << 20


def content_digest(path: Path) -> str:
    """Return a SHA-256 of a file's contents that does not depend on the editor that saved it.

    A text file is hashed as if its lines ended in LF. A Python file or a notebook is also hashed as
    if it were in UTF-8.
    """
    if path.suffix.lower() in (".py", ".ipynb"):
        return hashlib.sha256(python_text(path).encode(errors="replace")).hexdigest()
    with path.open("rb") as file:
        if b"\0" in file.read(_BYTES_THAT_TELL_TEXT):
            return bytes_digest(path)
        file.seek(0)
        total = hashlib.sha256()
        while lines := b"".join(file.readlines(_BYTES_READ_AT_ONCE)):
            total.update(lines.replace(b"\r\n", b"\n"))
    return total.hexdigest()


def package_digest(folder: Path) -> str:
    """Return a hash of all the Python files in a folder and below it, such as a part of Arena."""
    files = sorted(folder.rglob("*.py"), key=lambda file: file.parts)  # Windows would ignore case.
    return hashlib.sha256("".join(map(content_digest, files)).encode()).hexdigest()


class Digests(NamedTuple):
    """Two SHA-256 hashes of a file."""

    content: str
    """The hash that ignores the file's style of line ends. It goes into the ids of games."""
    exact: str
    """The hash of the file's exact bytes. It is quick to work out, and shows any edit in a run."""


@dataclass(frozen=True)
class File:
    """A user's file, as it was when the config was read."""

    path: Path
    """The absolute path. Games' ids do not depend on it, so a project can be moved."""
    digests: Digests
    siblings: tuple[str, int] | None = field(default=None, compare=False)
    """If a wildcard found the file, that pattern and how many files in its folder match it."""

    @classmethod
    def at(cls, path: Path) -> Self:
        """Read the file at `path`, and remember what it holds now."""
        exact = bytes_digest(path)
        return cls(path.absolute(), Digests(content_digest(path), exact))

    def __str__(self) -> str:
        return printable(self.path.name, 200)

    def check_unchanged(self) -> None:
        """Raise `UnfinishedError` if the file has been edited since the config was read.

        Otherwise games played by the new code would be stored as if the old code had played them.
        """
        path = self.path
        if not path.is_file() or _cached_bytes_digest(path, _stamp(path)) != self.digests.exact:
            raise _changed_error(path)
        if self.siblings:
            pattern, _ = self.siblings
            if self.siblings != siblings_of(path, pattern):
                raise _changed_error(path.with_name(pattern))


def _changed_error(path: Path) -> UnfinishedError:
    return UnfinishedError(
        f"{path} has changed during the run. Run the same command again. If an agent writes it, "
        'it must be neither in "files" nor a word of "command" on its own.'
    )


def siblings_of(path: Path, pattern: str) -> tuple[str, int]:
    """Return `pattern`, and how many of the files in the same folder as `path` match it."""
    return pattern, _count_files(path.parent, pattern, _stamp(path.parent))


def _stamp(path: Path) -> tuple[int, ...]:
    """Return numbers that change whenever a file or a folder does: its inode, size and times.

    Files are checked after every game. A cached function that takes these numbers as an argument
    reads a file again only if it has been touched.
    """
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(256)
def _count_files(folder: Path, pattern: str, stamp: tuple[int, ...]) -> int:
    return sum((folder / name).is_file() for name in glob.glob(pattern, root_dir=folder))


@lru_cache(4096)
def _cached_bytes_digest(path: Path, stamp: tuple[int, ...]) -> str:
    return bytes_digest(path)


def bytes_digest(path: Path) -> str:
    """Return the SHA-256 of a file's exact bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class ImportPlace(NamedTuple):
    """Where a user's file stands in its project, as far as its imports show."""

    depth: int = 0
    """How many folders below the project's root the file is. Imports are found from the root."""
    is_in_package: bool = False
    """Whether the file must be imported under a dotted name, such as `agents.minimax`."""
    root_is_package: bool = False
    """Whether a relative import reaches the root, which must then be a package too."""


class Source(ABC):
    """A user's Python code, in a form that any process can give to `plugins.loading`."""

    attribute: str | None
    """The name of the function, class or `Class.method` that is meant, if the user gave one."""
    imports: tuple[File, ...]
    """The files in this code's own folder that it imports, directly or through other files."""
    place = ImportPlace()

    @property
    @abstractmethod
    def name(self) -> str:
        """The name that an agent made from this code has, unless it is given another."""

    @property
    @abstractmethod
    def folder(self) -> Path:
        """The working folder in which the code runs."""

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """A hash of the code, without the files that it imports."""

    @property
    def files(self) -> tuple[File, ...]:
        """All the files that the code consists of. If it has a main file, that comes first."""
        return self.imports


@dataclass(frozen=True)
class FileSource(Source):
    """Code that a config gives as a file or a notebook: `mine.py` or `mine.py:Name`."""

    file: File
    attribute: str | None
    imports: tuple[File, ...]
    place: ImportPlace = field(default_factory=ImportPlace)

    @property
    def name(self) -> str:
        return self.file.path.stem

    @property
    def folder(self) -> Path:
        return self.file.path.parents[self.place.depth]

    @property
    def fingerprint(self) -> str:
        return self.file.digests.content

    @property
    def files(self) -> tuple[File, ...]:
        return self.file, *self.imports

    def __str__(self) -> str:
        return f"{self.file}:{self.attribute}" if self.attribute else str(self.file)


@dataclass(frozen=True)
class PickledSource(Source):
    """A function or class that the user has given as an object, from a script or a notebook."""

    attribute: str
    function_id: str
    imports: tuple[File, ...]
    working_folder: Path = field(compare=False)
    pickled: bytes = field(compare=False, repr=False)
    texts: Mapping[str, str] = field(compare=False, repr=False)
    """The text of the files and notebook cells that define the code, for tracebacks to quote."""

    @property
    def name(self) -> str:
        return self.attribute

    @property
    def folder(self) -> Path:
        return self.working_folder

    @property
    def fingerprint(self) -> str:
        return self.function_id

    def __str__(self) -> str:
        return self.attribute


@dataclass(frozen=True)
class Command:
    """A program and its arguments, which never pass through a shell."""

    words: tuple[str | File, ...]
    folder: Path = field(compare=False)
    """The working folder in which the program runs, which is that of the config."""

    @property
    def files(self) -> tuple[File, ...]:
        """The files that the command names, as its program or among its arguments."""
        return tuple(word for word in self.words if isinstance(word, File))

    def __str__(self) -> str:
        return f"[{','.join(map(str, self.words))}]"

    def arguments(self) -> list[str]:
        """Return the command as a list of words, ready to start a process with.

        Raise an error if a file that the command names has changed since the config was read.
        """
        for file in self.files:
            file.check_unchanged()
        return [str(word.path) if isinstance(word, File) else word for word in self.words]


class Options(dict[str, Any]):
    """Settings that Arena only passes on to a user's code or program.

    The values are of JSON's types. Do not change them, since they are part of an agent's or a
    game's options, which are hashed.
    """

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self))


def value_for_id(value: Any) -> Any:
    """Return an option's value in the form used for games' ids, with a hash for each file."""
    if isinstance(value, File):
        return value.digests.content
    if isinstance(value, Source):
        imports = {
            file.path.relative_to(value.folder).as_posix(): file.digests.content
            for file in value.imports
        }
        return [value.fingerprint, value.attribute, imports]
    if isinstance(value, Command):
        return value_for_id(value.words)
    return [value_for_id(each) for each in value] if isinstance(value, tuple) else value


def value_for_config(value: Any, spell: Callable[[Path], str] = str) -> Any:
    """Return an option's value as a config would give it. `spell` writes each file's path."""
    if isinstance(value, FileSource):
        path = spell(value.file.path)
        return f"{path}:{value.attribute}" if value.attribute else path
    if isinstance(value, Command):
        return value_for_config(value.words, spell)
    if isinstance(value, File):
        return spell(value.path)
    return [value_for_config(each, spell) for each in value] if isinstance(value, tuple) else value
