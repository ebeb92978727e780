"""Packing a run's settings with the users' files, for cluster machines that share no disk."""

import os
from dataclasses import dataclass
from pathlib import Path

from arena.core import relocation
from arena.core.own_files import is_small
from arena.core.source import File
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
    packed = relocation.pack(setup)
    paths = [*(file.path for file in packed.files), *filter(is_small, sorted(packed.beside))]
    files = {path: (path.read_bytes(), os.access(path, os.X_OK)) for path in paths}
    return Bundle(packed.pickled, files)


def unpack(bundle: Bundle, root: Path) -> Setup:
    """Write a bundle's files under `root`, and return the run's `Setup`, pointing at those copies.

    The files are laid out as they were on the sender's machine.
    """
    for path, (contents, is_executable) in bundle.files.items():
        copy = relocation.moved(path, root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(contents)
        copy.chmod(0o700 if is_executable else 0o600)
    setup: Setup = relocation.unpack(bundle.setup, root, _is_on_this_machine)
    return setup


def _is_on_this_machine(program: File) -> bool:
    return program.path.is_file() and File.at(program.path) == program
