"""The `process` agent: a program in any language that reads JSON lines and answers with moves."""

import json
from dataclasses import dataclass
from time import perf_counter
from typing import Generic, TypeVar

from arena.agents.supervised import Supervised
from arena.core.agent import Agent, AgentSpec, ForfeitError, Turn
from arena.core.decision import Decision, reported_figures
from arena.core.dependency import Access, Use
from arena.core.errors import Unavailable, printable
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.options import REQUIRED, option
from arena.core.position import Position, start_text
from arena.core.record import Termination
from arena.core.source import FILES_HELP, FRESH_HELP, Command, File, Options
from arena.processes.child import Child, SilentError
from arena.processes.interpreter import ENVIRONMENT
from arena.processes.system import find_program


@dataclass(frozen=True, kw_only=True)
class ProgramSpec(AgentSpec):
    """The options of every agent that is another program."""

    gives_scores = False
    is_outside = True

    command: Command = option(REQUIRED, "the program and its arguments; no shell is used")
    options: Options | None = option(None, "settings that are passed to it")
    files: tuple[File, ...] | None = option(None, FILES_HELP)


SpecT = TypeVar("SpecT", bound=ProgramSpec)


class Program(Supervised[Child], Generic[SpecT]):
    has_no_greeting = False

    def __init__(self, spec: SpecT, game: Game, limits: Limits) -> None:
        super().__init__(game, limits)
        self.spec = spec

    def launch(self) -> Child:
        program, *arguments = self.spec.command.arguments()
        if isinstance(self.spec.command.words[0], str):  # A path would be in the games' ids.
            self._uses.append(Use(Access.STARTED, program))
        return Child(
            [find_program(program) or program, *arguments],
            ENVIRONMENT,
            folder=self.spec.command.folder,
            log=self.keep_output,
            memory_mb=self.limits.memory_mb,
            has_no_greeting=self.has_no_greeting,
        )


@dataclass(frozen=True, kw_only=True)
class Process(ProgramSpec):
    """A program in any language, which reads a line of JSON and answers with a move."""

    name = "process"

    fresh: bool | None = option(None, FRESH_HELP)

    def build(self, game: Game, limits: Limits) -> Agent:
        return LineAgent(self, game, limits)


class LineAgent(Program[Process]):
    farewell = b""
    has_no_greeting = True
    _is_listening = False
    """Whether the process has taken its first line."""

    @property
    def restarts_for_each_game(self) -> bool:  # type: ignore[override]
        return not self.spec.learns

    def greet(self, child: Child, deadline: float) -> None:
        self._is_listening = False

    def begin_game(self, seed: int) -> None:
        if self._is_listening and self.restarts_for_each_game:
            self.close()  # Nothing else can make a program forget the last game.
        super().begin_game(seed)

    def new_game(self, child: Child, seed: int, deadline: float) -> None:
        self.keep_output(child.take_unread())  # A parting remark is no move in the next game.
        self._seed = seed % 2**31  # Small enough for any language's integers.

    def ask(self, child: Child, position: Position, turn: Turn) -> Decision:
        request = {
            "game": str(self.game),
            "player": position.player,
            "start": start_text(position),
            "history": position.history,
            "board": position.board,
            "legal_moves": position.legal_moves(),
            "seconds": turn.seconds,
            "increment": turn.increment,
            "moves_to_go": turn.moves_to_go,
            "seed": self._seed,
            "options": self.spec.options or {},
        }
        line = json.dumps(request).encode() + b"\n"
        if self._is_listening:
            child.write(line, self.deadline(turn))
        else:
            self._send_first(child, line)
            self.start_timing(child, turn)
            turn.began = perf_counter()
        answer = child.read_line(self.deadline(turn))
        if answer.startswith("{") and answer not in position.legal_moves():
            return _read_decision(answer)
        return Decision(answer.strip('"'))

    def _send_first(self, child: Child, line: bytes) -> None:
        """The protocol has no greeting, so start-up ends when the program reads its first line."""
        deadline = self.start_up_deadline(child)
        try:
            child.write_first(line, deadline)
        except SilentError as error:
            raise self.forfeit_for(error, None) from None
        self._is_listening = True


def _read_decision(line: str) -> Decision:
    try:
        fields = json.loads(line)
        if "unavailable" in fields:
            raise Unavailable(fields["unavailable"])
        figures = reported_figures(*map(fields.get, ("score", "depth", "nodes")))
        if not isinstance(fields.get("move"), str | int):
            raise ValueError('it has no "move"')
    except (ValueError, RecursionError) as error:
        detail = f"{printable(line, 80)} ({printable(str(error), 80)})"
        raise ForfeitError(Termination.ILLEGAL_MOVE, detail) from None
    return Decision(str(fields["move"]), **figures)
