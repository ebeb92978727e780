"""The `process` agent: a program in any language that reads JSON lines and answers with moves."""

import json
from dataclasses import dataclass
from time import perf_counter

from arena.agents.program import ProgramAgent, ProgramSpec
from arena.agents.untrusted import as_forfeit
from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.decision import (
    MOST_EXTRAS,
    Decision,
    checked_extras,
    checked_move_stats,
    is_name_for_extra,
)
from arena.core.errors import Unavailable, printable
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.options import option
from arena.core.position import Position, start_text
from arena.core.record import Termination
from arena.core.source import FRESH_HELP
from arena.processes.child import Child, SilentError

LONGEST_ANSWER = 4 << 20
"""The most bytes in an answer. That is room for the longest text, however JSON escapes it."""


@dataclass(frozen=True, kw_only=True)
class ProcessSpec(ProgramSpec):
    """A program in any language, which reads a line of JSON and answers with a move."""

    name = "process"

    fresh: bool | None = option(None, FRESH_HELP)

    def make_agent(self, game: Game, limits: Limits) -> Agent:
        return ProcessAgent(self, game, limits)


class ProcessAgent(ProgramAgent[ProcessSpec]):
    """The running `process` agent, which writes one line for each move and reads one back."""

    quit_message = b""
    has_no_greeting = True

    def __init__(self, spec: ProcessSpec, game: Game, limits: Limits) -> None:
        super().__init__(spec, game, limits)
        self.restarts_for_each_game = not spec.learns
        self._is_listening = False
        """Whether the program has read the first request sent to it, and so has finished starting.
        """

    def last_error(self) -> str:
        return ""  # What it prints is its author's debugging, and is kept in its log.

    def handshake(self, child: Child, deadline: float) -> None:
        self._is_listening = False

    def begin_game(self, seed: int) -> None:
        if self._is_listening and self.restarts_for_each_game:
            self.close()  # Nothing else can make a program forget the last game.
        super().begin_game(seed)

    def new_game(self, child: Child, seed: int, deadline: float) -> None:
        self.keep_output(child.take_unread())  # Leftover output is not this game's first move.
        self._seed = seed % 2**31  # Small enough for any language's integers.

    def request_move(self, child: Child, position: Position, turn: Turn) -> Decision:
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
        answer = child.read_line(self.deadline(turn), LONGEST_ANSWER)
        if answer.startswith("{") and answer not in position.legal_moves():
            try:
                return _read_decision(answer)
            except Unavailable as error:
                if self.spec.own_files:
                    raise as_forfeit(error) from None
                raise
        return Decision(answer.strip('"'))

    def _send_first(self, child: Child, line: bytes) -> None:
        """Send the program its first request for a move, and wait until it has read it.

        The program never says that it is ready, so the time until then counts as starting up.
        """
        deadline = self.start_up_deadline(child)
        try:
            child.write_first(line, deadline)
        except SilentError as error:
            raise self.forfeit_for(error, None) from None
        self._is_listening = True


def _read_decision(line: str) -> Decision:
    """Read an answer that is a JSON object, such as {"move": "b2", "score": 3}.

    Its "text" and its further numbers are reported with the move. Any other field is ignored.
    """
    try:
        fields = json.loads(line)
        if "unavailable" in fields:
            raise Unavailable(fields["unavailable"])
        stats = checked_move_stats(*map(fields.get, ("score", "depth", "nodes")))
        numbers = [
            (name, value)
            for name, value in fields.items()
            if is_name_for_extra(name) and type(value) in (int, float)
        ]
        stats["extras"] = checked_extras(dict(numbers[:MOST_EXTRAS])) or None
        if isinstance(fields.get("text"), str):
            stats["text"] = fields["text"]
        if not isinstance(fields.get("move"), str | int):
            raise ValueError('it has no "move"')
    except (ValueError, RecursionError) as error:
        detail = f"{printable(line, 80)} ({printable(str(error), 80)})"
        raise ForfeitError(Termination.ILLEGAL_MOVE, detail) from None
    return Decision(str(fields["move"]), **stats)
