"""The `gtp` agent: a Go engine that speaks version 2 of the Go Text Protocol."""

from dataclasses import dataclass
from time import perf_counter
from typing import Self

from arena.agents.program import ProgramAgent, ProgramSpec, resignation
from arena.core.adjudication import Scale
from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.decision import Decision
from arena.core.errors import InputError, quote, suggest
from arena.core.game import Game, GtpProtocol
from arena.core.limits import Limits
from arena.core.options import OptionError, spell
from arena.core.position import Position, is_repetition
from arena.core.record import Termination
from arena.core.source import Options
from arena.games.go_cleanup import Cleanup
from arena.processes.child import Child
from arena.processes.clocks import awake

COLOURS = "black", "white"
SEED = "set_random_seed"
"""GNU Go's command to set its seed. Without it, the time of day chooses among equal moves."""
CLEANUP = "kgs-genmove_cleanup"
"""A command like `genmove`, but the engine does not pass while its opponent has dead stones."""
STATUS = "final_status_list"
RESERVED = {
    *("boardsize", "komi", "clear_board", "play", "genmove", "undo", "quit", "loadsgf"),
    *("fixed_handicap", "place_free_handicap", "set_free_handicap", "time_settings", "time_left"),
}
"""The GTP commands that only Arena may send. A user cannot give them as an agent's `options`."""
MOST_LINES = 10_000
"""The most lines that are kept of the engine's response to one command."""


class RefusalError(ForfeitError):
    """The engine has refused a command, which GTP shows by a response that starts with `?`."""


@dataclass(frozen=True, kw_only=True)
class GtpSpec(ProgramSpec):
    """A Go engine that speaks GTP, such as GNU Go. Each of its `options` is sent as a command."""

    name = "gtp"
    revision = 2

    def for_game(self, game: Game) -> Self:
        if not isinstance(game.protocol, GtpProtocol):
            raise OptionError("type", f'a GTP engine cannot play {game}. Use the game "go".')
        for name, value in (self.options or {}).items():
            if name in RESERVED:
                raise OptionError("options", f'"{name}" is for the referee to send. Remove it.')
            if isinstance(value, dict) or not _as_command(name, value).isprintable():
                raise OptionError("options", f"give {quote(name)} a value or a list, on one line.")
        return self

    def score_scale(self, game: Game) -> Scale:
        return Scale.NONE

    def make_agent(self, game: Game, limits: Limits) -> Agent:
        return GtpAgent(self, game, limits)


class GtpAgent(ProgramAgent[GtpSpec]):
    """The running `gtp` agent.

    Engines follow human custom, and pass once the result is clear. Arena's rules count every stone
    left on the board, so this agent makes sure that dead stones are captured before it passes.
    """

    _played: tuple[str, ...]
    """The moves that have been played so far on the board that the engine keeps for itself."""

    def handshake(self, child: Child, deadline: float) -> None:
        setup = self.game.protocol
        assert isinstance(setup, GtpProtocol)
        self._set_komi = f"komi {setup.komi:g}"
        try:
            self._commands = self._send(child, "list_commands", deadline).split()
            self._send(child, f"boardsize {setup.size}", deadline)
            self._clear(child, deadline)
            for name, value in (self.spec.options or {}).items():
                if name not in self._commands:
                    remedy = suggest(name, self._commands)
                    raise InputError(f"the engine has no command {quote(name)}. {remedy}")
                self._send(child, _as_command(name, value), deadline)
        except ForfeitError as refusal:
            raise InputError(f"{refusal.detail}. Change that setting, or the engine.") from None

    def warnings(self) -> list[str]:
        clock = self.limits.clock
        if clock and not {"time_settings", "time_left"} & {*self._commands}:
            return ['has no command "time_settings", so it cannot know the clock, and may forfeit.']
        if clock and clock.at_start < 1:
            return [
                f"is told that it has 1 s and not {clock.at_start:g} s, as GTP counts whole "
                'seconds, so it may forfeit on time. Give "time" a second or more.'
            ]
        return []

    def new_game(self, child: Child, seed: int, deadline: float) -> None:
        self._clear(child, deadline)
        if SEED in self._commands:
            chosen = (self.spec.options or Options()).get(SEED, seed % (2**31 - 1) + 1)
            self._send(child, _as_command(SEED, chosen), deadline)
        if (clock := self.limits.clock) and "time_settings" in self._commands:
            # The arguments are main time, overtime, and the stones to play in each overtime. A
            # time for so many moves is sent as overtime. GTP has no way to give an increment.
            seconds = _whole_seconds(clock.at_start)
            stones = 1 if clock.per_move else clock.moves
            settings = f"0 {seconds} {stones}" if stones else f"{seconds} 0 0"
            self._send(child, f"time_settings {settings}", deadline)

    def request_move(self, child: Child, position: Position, turn: Turn) -> Decision:
        move = self._generate(child, position, turn, "genmove")
        thought = perf_counter() - turn.began
        if _may_spoil_a_win(position, move):
            if move == "pass" and (again := self._ask_to_clean_up(child, position, turn)):
                return Decision(again)
            move = self._clean_up_for_it(child, position, turn) or move
        turn.began = perf_counter() - thought  # The engine is charged only for its own answer.
        return Decision(move)

    def _ask_to_clean_up(self, child: Child, position: Position, turn: Turn) -> str | None:
        """Ask an engine that has passed too early for a move that captures dead stones instead.

        Return None if the engine lacks the command for this, refuses it, or gives no usable move.
        """
        if CLEANUP not in self._commands:
            return None
        self._set_board(child, position.history, awake() + self.limits.start_up)
        turn.began = perf_counter()  # This answer takes the place of the pass, on the clock too.
        try:
            move = self._generate(child, position, turn, CLEANUP)
        except RefusalError:
            return None
        return None if _may_spoil_a_win(position, move) else move

    def _clean_up_for_it(self, child: Child, position: Position, turn: Turn) -> str | None:
        """Choose a move on the engine's behalf, to capture its opponent's dead stones.

        Return `pass` if there is no such move and passing is safe. Return None, so that the
        engine's own move stands, if neither will do or if the engine would not win even once the
        dead stones were removed.
        """
        cleanup, deadline = Cleanup(position), awake() + self.limits.start_up
        self._set_board(child, position.history, deadline)
        named = self._stones_it_calls_dead(child, deadline)
        dead = cleanup.likely_dead(turn.rng) if named is None else cleanup.stones_at(named)
        if cleanup.lead(dead) <= 0:
            return None
        return cleanup.capturing_move(dead) or ("pass" if cleanup.may_pass() else None)

    def _stones_it_calls_dead(self, child: Child, deadline: float) -> list[str] | None:
        """Return the points whose stones the engine thinks are dead, or None if it will not say."""
        if STATUS not in self._commands:
            return None
        try:
            return self._send(child, f"{STATUS} dead", deadline).lower().split()
        except RefusalError:
            return None

    def _generate(self, child: Child, position: Position, turn: Turn, command: str) -> str:
        """Tell the engine the position and the time left, and return the move that it chooses.

        `command` is the GTP command that asks for the move, such as `genmove`.
        """
        deadline, colour = self.deadline(turn), COLOURS[position.player]
        self._set_board(child, position.history, deadline)
        if turn.clock and "time_left" in self._commands:
            seconds = _whole_seconds(turn.seconds or 0)
            stones = 1 if turn.clock.per_move else turn.moves_to_go or 0
            self._send(child, f"time_left {colour} {seconds} {stones}", deadline)
        move = self._send(child, f"{command} {colour}", deadline).lower()
        if move == "resign":
            raise resignation()
        self._played += (move,)
        return move

    def _set_board(self, child: Child, history: tuple[str, ...], deadline: float) -> None:
        """Bring the engine's own board up to date, by sending the moves of `history` that it lacks.

        If that board holds moves that are not in `history`, it is cleared first.
        """
        if history[: len(self._played)] != self._played:
            self._clear(child, deadline)
        for ply in range(len(self._played), len(history)):
            self._send(child, f"play {COLOURS[ply % 2]} {history[ply]}", deadline)
        self._played = history

    def _clear(self, child: Child, deadline: float) -> None:
        self._send(child, "clear_board", deadline)
        self._send(child, self._set_komi, deadline)
        self._played = ()

    def _send(self, child: Child, command: str, deadline: float) -> str:
        """Send a command and return the response, or raise `RefusalError`.

        A response begins with `=`, or with `?` for a failure, and ends at an empty line.
        """
        self.send_lines(child, [command], deadline)
        while not (first := child.read_line(deadline)).startswith(("=", "?")):
            self.keep_line(first)
        lines = [first[1:]]
        while line := child.read_line(deadline):
            if len(lines) < MOST_LINES:
                lines.append(line)
        response = "\n".join(lines).strip()
        if first[0] == "?":
            detail = f"the engine refused {quote(command)}, saying {quote(response)}"
            raise RefusalError(Termination.CRASH, detail)
        return response


def _may_spoil_a_win(position: Position, move: str) -> bool:
    """Say whether an engine's move follows a custom of Go that could lose under Arena's rules.

    There are two such moves. One is a pass while dead stones remain, since Arena counts them as
    alive. The other repeats an earlier board, which many engines avoid only in a simple ko.
    """
    if move == "pass":
        return not Cleanup(position).may_pass()
    return move in position.legal_moves() and is_repetition(position.play(move))


def _as_command(name: str, value: object) -> str:
    """Return the GTP command for one of the agent's `options`: its name, then its values."""
    if value is None:
        return name
    arguments = value if isinstance(value, list) else [value]
    return " ".join([name, *map(spell, arguments)])


def _whole_seconds(seconds: float) -> int:
    """Round a time down to whole seconds, but never to 0, which GTP can take for no limit."""
    return max(1, int(seconds))
