"""`OwnFiles`: the files that an agent in the sandbox is given."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from arena.core.source import File

SANDBOX_HELP = (
    "keep it from all files but its own, and from the network; by default, true for a submission "
    "or an agent that can earn points"
)
ENV_HELP = "the names of environment variables that it is given in the sandbox"
LARGEST_COPY = 1 << 22
"""The most bytes in a file that is copied for an agent. A larger one is lent, for reading only."""


@dataclass(frozen=True)
class OwnFiles:
    """What an agent in the sandbox may see of the user's files.

    `config.sandboxing` works this out, and `agents.private_copy` copies the files.
    """

    folder: Path
    """The folder that holds the agent's work. It may hold other people's files too."""
    paths: frozenset[Path]
    """The files that the agent is given: those of its work, and any that `files` lists."""
    project: Path
    """The folder that relative paths in the config start from."""
    withheld: tuple[str, ...] = ()
    """The names of the modules and packages that the agent imports, but that are not its own."""
    problem: str = ""
    """Why the agent cannot be run at all, or "" if it can."""

    def holds(self, files: Iterable[File]) -> bool:
        """Return whether the agent is given all of these files."""
        return all(normal(file.path) in self.paths for file in files)

    def to_data(self) -> dict[str, Any]:
        """Return these fields as JSON values, for a stored run."""
        paths = sorted(os.path.relpath(path, self.folder) for path in self.paths)
        folders = {"folder": str(self.folder), "project": str(self.project)}
        return {**folders, "paths": paths, "withheld": [*self.withheld], "problem": self.problem}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        """Undo `to_data`."""
        folder = Path(data["folder"])
        paths = frozenset(normal(folder / path) for path in data["paths"])
        return cls(folder, paths, Path(data["project"]), tuple(data["withheld"]), data["problem"])


def normal(path: Path | str) -> Path:
    """Return an absolute path with no `..` in it, so that two spellings of it compare equal."""
    return Path(os.path.abspath(path))


def is_small(path: Path) -> bool:
    """Return whether a file can be read, and is small enough to be copied as a matter of course."""
    try:
        return path.stat().st_size <= LARGEST_COPY and os.access(path, os.R_OK)
    except OSError:
        return False
