"""The terms of a sandbox, in the form in which they are handed to the process that must obey."""

import json
from enum import StrEnum
from typing import NamedTuple, Self

VARIABLE = "ARENA_POLICY"
"""The environment variable in which a new process finds its policy."""


class Enforcer(StrEnum):
    """What keeps a process inside its sandbox."""

    LANDLOCK = "landlock"
    SEATBELT = "seatbelt"
    AUDIT_HOOK = "audit"


class Policy(NamedTuple):
    """All that a process needs to know to confine itself. No path has a symbolic link in it."""

    enforcer: Enforcer
    landlock_version: int
    folder: str
    readable: list[str]
    listable: list[str]
    """Folders in which the names can be read, but not the contents of every file."""
    disk_mb: int
    most_processes: int
    supervisor: int | None = None
    """On Linux, the descriptor of a socket that leads to the process that started this one."""

    def to_text(self) -> str:
        return json.dumps(self)

    @classmethod
    def from_text(cls, text: str) -> Self:
        enforcer, *rest = json.loads(text)
        return cls(Enforcer(enforcer), *rest)
