"""The files in a run's `logs/`, which hold what users' agents print and why they forfeited."""

import itertools
import re
from collections.abc import Mapping
from pathlib import Path

from arena.core.agent import Log
from arena.core.file_names import distinct_stems, folded, legal_stem

OUTPUT_BYTES = 400_000
FAILURE_BYTES = 800_000
"""The size up to which failures are added to a log file.

It is above the limit for printed output, so that a flood of output cannot crowd out a traceback.
"""
_HEADER = "Arena's log of "


class Logs:
    """A log file for each agent. It goes on from run to run, until the agent is changed."""

    def __init__(self, folder: Path | None, definitions: Mapping[str, int]) -> None:
        self._folder = folder and folder / "logs"
        self._definitions = definitions
        self._stems = distinct_stems(definitions, _stem_of)
        self._paths: dict[str, Path] = {}

    def add(self, name: str, log: Log) -> None:
        """Add to an agent's log, as far as its size limit allows."""
        if self._folder is None:
            return
        if name not in self._paths:
            self._paths[name] = self._open(self._folder, name)
        with self._paths[name].open("ab") as file:
            for text, cap in ((log.output, OUTPUT_BYTES), ("".join(log.failures), FAILURE_BYTES)):
                data, room = text.encode(errors="replace"), cap - file.tell()
                if room > 0:
                    file.write(data[:room])
                    if len(data) >= room:
                        file.write(b"\n[No more of this is kept.]\n")

    def _open(self, folder: Path, name: str) -> Path:
        """Return the path of an agent's log file, which is started afresh if the agent has changed.

        If some other file has the name, a numbered name is used instead.
        """
        folder.mkdir(exist_ok=True)
        stem = self._stems[name]
        own, version = f"{_HEADER}{name}\n".encode(), f"{self._definitions[name]:016x}\n\n".encode()
        present = {folded(path.name): path for path in folder.iterdir()}
        for number in itertools.count(1):
            path = folder / f"{stem}{'' if number == 1 else f'.{number}'}.log"
            path = present.get(folded(path.name), path)
            found = own
            if path.exists():
                with path.open("rb") as file:
                    found = file.read(len(own + version))
            if found.startswith(own):
                break
        if found != own + version:
            path.write_bytes(own + version)
        return path


def _stem_of(name: str) -> str:
    return legal_stem(re.sub(r"[^\w=,+-]", "-", name)[:50])
