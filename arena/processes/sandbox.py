"""What a sandboxed process may do: the files that it can use, and the variables that it gets."""

import os
from dataclasses import dataclass
from pathlib import Path

_NEEDED_VARIABLES = (
    *("PATH", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "JAVA_HOME"),
    *("PYTHONHOME", "PYTHONUTF8", "ARENA_JIT"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT"),
)


@dataclass(frozen=True)
class Sandbox:
    """The limits of a process that runs somebody else's code, and of all that it starts.

    Python, its libraries and the system's programs can always be read.
    """

    folder: Path
    """The one place where it can write. Whoever starts the process makes and removes it."""
    readable: tuple[Path, ...] = ()
    """Further files and folders that it can read and run."""
    env: tuple[str, ...] = ()
    """The names of further environment variables that it inherits."""
    hidden: tuple[Path, ...] = ()
    """Files and folders that it cannot read even if they lie among Python's or the system's."""

    def environment(self) -> dict[str, str]:
        """Return the environment variables that the process starts with."""
        names = (*_NEEDED_VARIABLES, *self.env)
        inherited = {name: os.environ[name] for name in names if name in os.environ}
        return {"HOME": str(self.folder), "TMPDIR": str(self.folder), **inherited}
