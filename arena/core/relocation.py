"""Making a game's or an agent's options point at copies of their files.

A cluster's machines and the sandbox both run a user's code from copies. The copies are laid out as
the originals are, under a new root, so a relative path from one to another still works.
"""

import io
import pickle
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from arena.core.own_files import OwnFiles, normal
from arena.core.source import Command, File, PickledSource


class Packed(NamedTuple):
    """A value that holds users' files, in a form from which `unpack` can make it again."""

    pickled: bytes
    files: list[File]
    """The files that the value names."""
    beside: set[Path]
    """The further files that its agents are given in the sandbox."""


def moved(path: Path, root: Path) -> Path:
    """Return where the copy of a file or folder goes under `root`."""
    return root / normal(path).relative_to(normal(path).anchor)


def pack(value: object) -> Packed:
    """Pickle a value, with a placeholder for each part of it that holds a path."""
    files: dict[Path, File] = {}
    beside: set[Path] = set()

    class Packer(pickle.Pickler):
        def persistent_id(self, part: Any) -> Any:
            if isinstance(part, File):
                part.check_unchanged()
                files[part.path] = part
            elif isinstance(part, OwnFiles):
                beside.update(part.paths)
            elif not isinstance(part, Command | PickledSource):
                return None
            return type(part), vars(part)

    stream = io.BytesIO()
    Packer(stream).dump(value)
    return Packed(stream.getvalue(), [*files.values()], beside)


def unpack(pickled: bytes, root: Path, is_installed: Callable[[File], bool]) -> Any:
    """Return a packed value with its paths moved under `root`, and make its working folders.

    An installed program needs the files around it. So a command's program is left where it is if
    `is_installed` says so.
    """
    originals: dict[Path, File] = {}

    def made(folder: Path) -> Path:
        moved(folder, root).mkdir(parents=True, exist_ok=True)
        return moved(folder, root)

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, placeholder: Any) -> Any:
            kind, fields = placeholder
            part = kind(**fields)
            if isinstance(part, File):
                originals[moved(part.path, root)] = part
                return File(moved(part.path, root), part.digests)
            if isinstance(part, PickledSource):
                return replace(part, working_folder=made(part.folder))
            if isinstance(part, OwnFiles):
                paths = frozenset(moved(path, root) for path in part.paths)
                project = moved(part.project, root)
                return replace(part, folder=made(part.folder), paths=paths, project=project)
            program, *arguments = part.words
            if isinstance(program, File) and is_installed(originals[program.path]):
                program = originals[program.path]
            return Command((program, *arguments), made(part.folder))

    return Unpacker(io.BytesIO(pickled)).load()
