"""What the `process`, `uci` and `gtp` agents share: each is a program that reads lines of text."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from arena.agents.private_copy import PrivateCopy
from arena.agents.supervised import Supervised
from arena.core.agent import AgentSpec, ForfeitError
from arena.core.dependency import Access, Use
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.options import REQUIRED, option
from arena.core.own_files import ENV_HELP, SANDBOX_HELP
from arena.core.record import Termination
from arena.core.source import FILES_HELP, Command, File, Options
from arena.processes.child import Child
from arena.processes.interpreter import ENVIRONMENT
from arena.processes.system import find_program


@dataclass(frozen=True, kw_only=True)
class ProgramSpec(AgentSpec):
    """The options of every agent that is another program."""

    gives_scores = False

    command: Command = option(REQUIRED, "the program and its arguments; no shell is used")
    options: Options | None = option(None, "settings that are passed to it")
    files: tuple[File, ...] | None = option(None, FILES_HELP)
    sandbox: bool | None = option(None, SANDBOX_HELP)
    env: tuple[str, ...] | None = option(None, ENV_HELP)


SpecT = TypeVar("SpecT", bound=ProgramSpec)


class ProgramAgent(Supervised[Child], Generic[SpecT]):
    """A running agent that is another program. A subclass adds the program's protocol."""

    quit_message: bytes | None = b"quit\n"
    has_no_greeting = False
    """Whether the protocol gives the program no way to say that it has started and is ready."""

    def __init__(self, spec: SpecT, game: Game, limits: Limits) -> None:
        super().__init__(game, limits)
        self.spec = spec

    def spawn(self) -> Child:
        command = self.spec.command
        if self.spec.own_files:
            self._copy = PrivateCopy(self.spec)
            command = self._copy.of(command)
        program, *arguments = command.arguments()
        # A program that is given by its path is already part of the games' ids.
        if isinstance(command.words[0], str):
            self._uses.append(Use(Access.STARTED, program))
        program = find_program(program) or program
        return Child(
            [program, *arguments],
            ENVIRONMENT,
            folder=command.folder,
            sandbox=self._copy.sandbox(Path(program)) if self._copy else None,
            log=self.keep_output,
            memory_mb=self.limits.memory_mb,
            has_no_greeting=self.has_no_greeting,
        )

    def last_error(self) -> str:
        return self._output.decode(errors="replace").strip().rpartition("\n")[2]

    def send_lines(self, child: Child, lines: Iterable[str], deadline: float) -> None:
        """Write these lines to the program's input."""
        child.write("".join(f"{line}\n" for line in lines).encode(), deadline)

    def keep_line(self, line: str) -> None:
        """Add to the agent's log a line from the program that is not part of its protocol."""
        self.keep_output(f"{line}\n".encode())


def resignation() -> ForfeitError:
    """Make the error that an agent raises when its engine resigns."""
    return ForfeitError(Termination.RESIGNATION, "resigned")
