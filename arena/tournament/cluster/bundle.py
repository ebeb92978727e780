"""Packing a run's settings with the users' files, for cluster machines that share no disk."""

import io
import os
import pickle
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from arena.core.source import Command, File, PickledSource
from arena.tournament.batch import Setup


@dataclass(frozen=True)
class Bundle:
    """Everything that another machine needs to play a run's games."""

    setup: bytes
    """The pickled `Setup`, with a placeholder for each file, command and pickled function."""
    files: dict[Path, tuple[bytes, bool]]
    """Each file's contents and whether it is executable, by its path on the sender's machine."""


def pack(setup: Setup) -> Bundle:
    """Pack a run's game, agents and openings, with the files they need, for another machine."""
    files = {}

    class Packer(pickle.Pickler):
        def persistent_id(self, part: Any) -> Any:
            if isinstance(part, File):
                part.check_unchanged()
                files[part.path] = part.path.read_bytes(), os.access(part.path, os.X_OK)
                return part.path, part.digests
            if isinstance(part, PickledSource):
                return vars(part)
            return (part.words, part.folder) if isinstance(part, Command) else None

    stream = io.BytesIO()
    Packer(stream).dump(setup)
    return Bundle(stream.getvalue(), files)


def unpack(bundle: Bundle, root: Path) -> Setup:
    """Write a bundle's files under `root`, and return the run's `Setup`, pointing at those copies.

    The files are laid out as they were on the sender's machine.
    """

    def moved(path: Path) -> Path:
        return root / Path(os.path.normpath(path)).relative_to(path.anchor)

    for path, (contents, is_executable) in bundle.files.items():
        moved(path).parent.mkdir(parents=True, exist_ok=True)
        moved(path).write_bytes(contents)
        moved(path).chmod(0o700 if is_executable else 0o600)
    originals: dict[File, File] = {}

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, part: Any) -> Any:
            if isinstance(part, dict):
                source = PickledSource(**part)
                moved(source.folder).mkdir(parents=True, exist_ok=True)
                return replace(source, working_folder=moved(source.folder))
            if isinstance(part[0], Path):
                copy = File(moved(part[0]), part[1])
                originals[copy] = File(*part)
                return copy
            (program, *arguments), folder = part
            # An installed program needs the files around it, so use this machine's if it has one.
            original = originals.get(program)
            if original and original.path.is_file() and File.at(original.path) == original:
                program = original
            moved(folder).mkdir(parents=True, exist_ok=True)
            return Command((program, *arguments), moved(folder))

    setup: Setup = Unpacker(io.BytesIO(bundle.setup)).load()
    return setup
