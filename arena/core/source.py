"""Users' code and programs: where they are, and what about them goes into a game's id."""

import glob
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from arena.core.errors import InputError, UnfinishedError, printable
from arena.core.text import python_text

FILES_HELP = "other files that it needs, to send with it to a cluster; wildcards work"
FRESH_HELP = "false lets it keep what it has learnt between games; by default each starts afresh"


class Digests(NamedTuple):
    """SHA-256 of a file, in several forms. They are all the same unless it is text."""

    plain: str
    """With LF for line ends, and for Python in UTF-8 too. This is what goes into an id."""
    raw: str
    """Store format 1 took the bytes as they were. They may have been converted since, so a folder
    is searched for the ids that these last three give."""
    with_lf: str
    with_crlf: str

    @classmethod
    def of(cls, path: Path) -> Self:
        raw, lf, crlf = (hashlib.sha256() for _ in range(3))
        with path.open("rb") as file:
            is_binary = b"\0" in file.read(8000)  # As git tells.
            file.seek(0)
            if is_binary:
                raw = lf = crlf = hashlib.file_digest(file, "sha256")
            while lines := b"".join(file.readlines(1 << 20)):
                raw.update(lines)
                lf.update(lines := lines.replace(b"\r\n", b"\n"))
                crlf.update(lines.replace(b"\n", b"\r\n"))
        is_python = path.suffix.lower() in (".py", ".ipynb")
        plain = hashlib.sha256(python_text(path).encode(errors="replace")) if is_python else lf
        return cls(*(each.hexdigest() for each in (plain, raw, lf, crlf)))


@dataclass(frozen=True)
class File:
    path: Path
    """Absolute. It is no part of any id, so a project can be moved."""
    digests: Digests
    siblings: tuple[str, int] | None = field(default=None, compare=False)
    """If a wildcard found it, the pattern for its name and how many files in its folder match."""

    @classmethod
    def at(cls, path: Path) -> Self:
        return cls(path.absolute(), Digests.of(path))

    def __str__(self) -> str:
        return printable(self.path.name, 200)

    def check_unchanged(self) -> None:
        """Otherwise the new code's games would be stored under the old code's ids."""
        path = self.path
        if not path.is_file() or _as_last_saved(path, _stamp(path)) != self.digests.raw:
            raise _changed(path)
        if self.siblings and self.siblings != siblings_of(path, self.siblings[0]):
            raise _changed(path.with_name(self.siblings[0]))


def _changed(path: Path) -> UnfinishedError:
    return UnfinishedError(
        f"{path} has changed during the run. Run the same command again. If an agent writes it, "
        'it must be neither in "files" nor a word of "command" on its own.'
    )


def siblings_of(path: Path, pattern: str) -> tuple[str, int]:
    return pattern, _count_files(path.parent, pattern, _stamp(path.parent))


@lru_cache(256)
def _count_files(folder: Path, pattern: str, stamp: tuple[int, ...]) -> int:
    return sum((folder / name).is_file() for name in glob.glob(pattern, root_dir=folder))


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(4096)
def _as_last_saved(path: Path, stamp: tuple[int, ...]) -> str:
    """A file is checked after every game, but read again only if it has been touched."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Source(ABC):
    """A user's Python code, in a form that any process can load."""

    attribute: str | None
    """The function or class that is meant, if that has been said."""
    imports: tuple[File, ...]
    """The files in its folder that it imports, directly or not."""

    @property
    @abstractmethod
    def name(self) -> str:
        """What an agent made of it is called."""

    @property
    @abstractmethod
    def folder(self) -> Path:
        """Where it runs."""

    @property
    @abstractmethod
    def digests(self) -> Digests: ...

    @property
    def files(self) -> tuple[File, ...]:
        return self.imports


@dataclass(frozen=True)
class FileSource(Source):
    """`mine.py` or `mine.py:Name`."""

    file: File
    attribute: str | None
    imports: tuple[File, ...]

    @property
    def name(self) -> str:
        return self.file.path.stem

    @property
    def folder(self) -> Path:
        return self.file.path.parent

    @property
    def digests(self) -> Digests:
        return self.file.digests

    @property
    def files(self) -> tuple[File, ...]:
        return self.file, *self.imports

    def __str__(self) -> str:
        return f"{self.file}:{self.attribute}" if self.attribute else str(self.file)


@dataclass(frozen=True)
class PickledSource(Source):
    """A function or class that was given as an object."""

    attribute: str
    fingerprint: str
    imports: tuple[File, ...]
    working_folder: Path = field(compare=False)
    pickled: bytes = field(compare=False, repr=False)
    texts: Mapping[str, str] = field(compare=False, repr=False)
    """Its files and cells by name, so that a traceback can quote them."""

    @property
    def name(self) -> str:
        return self.attribute

    @property
    def folder(self) -> Path:
        return self.working_folder

    @property
    def digests(self) -> Digests:
        return Digests._make([self.fingerprint] * len(Digests._fields))

    def __str__(self) -> str:
        return self.attribute


@dataclass(frozen=True)
class Command:
    """A program and its arguments, which never pass through a shell."""

    words: tuple[str | File, ...]
    folder: Path = field(compare=False)
    """Where it runs: beside the file that names it."""

    @property
    def files(self) -> tuple[File, ...]:
        return tuple(word for word in self.words if isinstance(word, File))

    def __str__(self) -> str:
        return f"[{','.join(map(str, self.words))}]"

    def arguments(self) -> list[str]:
        for file in self.files:
            file.check_unchanged()
        return [str(word.path) if isinstance(word, File) else word for word in self.words]


class Options(dict[str, Any]):
    """Settings that Arena only passes on. Their values are JSON's. Do not change them."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self))


def identity(value: Any, form: int = 0) -> Any:
    """An option's value as it goes into an id, with files in that `form` of their `Digests`."""
    if isinstance(value, File):
        return value.digests[form]
    if isinstance(value, Source):
        folder = value.folder
        imports = {f.path.relative_to(folder).as_posix(): f.digests[form] for f in value.imports}
        return [value.digests[form], value.attribute, imports]
    if isinstance(value, Command):
        return identity(value.words, form)
    return [identity(each, form) for each in value] if isinstance(value, tuple) else value


@dataclass(frozen=True)
class Place:
    file: Path | None = None
    line: int | None = None
    path: str = ""

    @property
    def folder(self) -> Path:
        """What the paths written here start from."""
        return (self.file.parent if self.file else Path()).absolute()

    def key(self, key: str) -> "Place":
        key = printable(key, 40)
        return replace(self, path=f"{self.path}.{key}" if self.path else key)

    def item(self, index: int) -> "Place":
        return replace(self, path=f"{self.path}[{index}]")

    def error(self, message: str) -> InputError:
        where = f"{self.file}:{self.line}" if self.file and self.line else self.file
        return InputError(": ".join(str(part) for part in (where, self.path, message) if part))


def written(value: Any, spell: Callable[[Path], str] = str) -> Any:
    """An option's value as a config would give it. `spell` is given each file's whole path."""
    if isinstance(value, FileSource):
        return ":".join(filter(None, (spell(value.file.path), value.attribute)))
    if isinstance(value, Command):
        return written(value.words, spell)
    if isinstance(value, File):
        return spell(value.path)
    return [written(each, spell) for each in value] if isinstance(value, tuple) else value
