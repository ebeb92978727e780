"""`OwnFiles`: the files that an agent in the sandbox is given."""

from dataclasses import dataclass
from pathlib import Path

SANDBOX_HELP = (
    "keep it from all files but its own, and from the network; by default, true for a submission "
    "or an agent that can earn points"
)
ENV_HELP = "the names of environment variables that it is given in the sandbox"


@dataclass(frozen=True)
class OwnFiles:
    """What an agent in the sandbox may see, besides the files that its options name.

    `config.sandboxing` works this out, and `agents.private_copy` copies the files.
    """

    folder: Path
    """The folder that holds the agent's work. It may hold other people's files too."""
    paths: frozenset[Path]
    """The files in that folder, or below it, that the agent is given."""
    project: Path
    """The folder that relative paths in the config start from."""
    withheld: tuple[str, ...] = ()
    """The names of the files that the agent imports, but that are not its own."""
    problem: str = ""
    """Why the agent cannot be run at all, or "" if it can."""
