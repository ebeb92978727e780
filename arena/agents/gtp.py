"""The `gtp` agent: a Go engine that speaks version 2 of the Go Text Protocol."""

from dataclasses import dataclass
from time import perf_counter
from typing import Self

from arena.agents.process import Program, ProgramSpec
from arena.core.adjudication import Scale
from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.decision import Decision
from arena.core.errors import InputError, quote, suggest
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.options import OptionError, spell
from arena.core.position import Position, is_repetition
from arena.core.record import Termination
from arena.core.source import Options
from arena.games.go.cleanup import Cleanup
from arena.processes.child import Child
from arena.processes.pauses import awake

COLOURS = "black", "white"
SEED = "set_random_seed"
"""GNU Go's own command. Without it, the time of day would choose among equal moves."""
CLEANUP = "kgs-genmove_cleanup"
"""Like `genmove`, but the engine does not pass while its opponent has dead stones."""
STATUS = "final_status_list"
RESERVED = {
    *("boardsize", "komi", "clear_board", "play", "genmove", "undo", "quit", "loadsgf"),
    *("fixed_handicap", "place_free_handicap", "set_free_handicap", "time_settings", "time_left"),
}
MOST_LINES = 10_000
"""Of one response; any more are dropped."""


class RefusalError(ForfeitError):
    """The engine has answered a command with `?`."""


@dataclass(frozen=True, kw_only=True)
class Gtp(ProgramSpec):
    """A Go engine that speaks GTP, such as GNU Go. Each of its `options` is sent as a command."""

    name = "gtp"
    revision = 2

    def for_game(self, game: Game) -> Self:
        if not game.gtp_setup():
            raise OptionError("type", f'a GTP engine cannot play {game}. Use the game "go".')
        for name, value in (self.options or {}).items():
            if name in RESERVED:
                raise OptionError("options", f'"{name}" is for the referee to send. Remove it.')
            if isinstance(value, dict) or not _as_command(name, value).isprintable():
                raise OptionError("options", f"give {quote(name)} a value or a list, on one line.")
        return self

    def score_scale(self, game: Game) -> Scale:
        return Scale.NONE

    def build(self, game: Game, limits: Limits) -> Agent:
        return GtpEngine(self, game, limits)


class GtpEngine(Program[Gtp]):
    farewell = b"quit\n"

    _played: tuple[str, ...]
    """The moves on the engine's own board."""

    def greet(self, child: Child, deadline: float) -> None:
        set_size, self._set_komi = self.game.gtp_setup() or ("", "")
        try:
            self._offered = self._send(child, "list_commands", deadline).split()
            self._send(child, set_size, deadline)
            self._clear(child, deadline)
            for name, value in (self.spec.options or {}).items():
                if name not in self._offered:
                    remedy = suggest(name, self._offered)
                    raise InputError(f"the engine has no command {quote(name)}. {remedy}")
                self._send(child, _as_command(name, value), deadline)
        except ForfeitError as refusal:
            raise InputError(f"{refusal.detail}. Change that setting, or the engine.") from None

    def warnings(self) -> list[str]:
        clock = self.limits.clock
        if clock and not {"time_settings", "time_left"} & {*self._offered}:
            return ['has no command "time_settings", so it cannot know the clock, and may forfeit.']
        if clock and clock.at_start < 1:
            return [
                f"is told that it has 1 s and not {clock.at_start:g} s, as GTP counts whole "
                'seconds, so it may forfeit on time. Give "time" a second or more.'
            ]
        return []

    def complaint(self) -> str:
        return self.last_line()

    def new_game(self, child: Child, seed: int, deadline: float) -> None:
        self._clear(child, deadline)
        if SEED in self._offered:
            chosen = (self.spec.options or Options()).get(SEED, seed % (2**31 - 1) + 1)
            self._send(child, _as_command(SEED, chosen), deadline)
        if (clock := self.limits.clock) and "time_settings" in self._offered:
            # A time for so many moves is overtime of so many stones. GTP has no increment.
            seconds, stones = _whole(clock.at_start), 1 if clock.per_move else clock.moves
            settings = f"0 {seconds} {stones}" if stones else f"{seconds} 0 0"
            self._send(child, f"time_settings {settings}", deadline)

    def ask(self, child: Child, position: Position, turn: Turn) -> Decision:
        move = self._generate(child, position, turn, "genmove")
        thought = perf_counter() - turn.began
        if _may_spoil_a_win(position, move):
            if move == "pass" and (again := self._ask_to_clean_up(child, position, turn)):
                return Decision(again)
            move = self._clean_up_for_it(child, position, turn) or move
        turn.began = perf_counter() - thought  # The engine is charged only for its own answer.
        return Decision(move)

    def _ask_to_clean_up(self, child: Child, position: Position, turn: Turn) -> str | None:
        """The engine's own way to capture dead stones, if it has one."""
        if CLEANUP not in self._offered:
            return None
        self._set_board(child, position.history, awake() + self.limits.start_up)
        turn.began = perf_counter()  # This answer takes the place of the pass, on the clock too.
        try:
            move = self._generate(child, position, turn, CLEANUP)
        except RefusalError:
            return None
        return None if _may_spoil_a_win(position, move) else move

    def _clean_up_for_it(self, child: Child, position: Position, turn: Turn) -> str | None:
        """If the engine has won but for dead stones, a move that keeps the win."""
        cleanup, deadline = Cleanup(position), awake() + self.limits.start_up
        self._set_board(child, position.history, deadline)
        named = self._stones_it_calls_dead(child, deadline)
        dead = cleanup.likely_dead(turn.rng) if named is None else cleanup.stones_at(named)
        if cleanup.lead(dead) <= 0:
            return None
        return cleanup.capturing_move(dead) or ("pass" if cleanup.may_pass() else None)

    def _stones_it_calls_dead(self, child: Child, deadline: float) -> list[str] | None:
        """The names of their points, or None if the engine will not say."""
        if STATUS not in self._offered:
            return None
        try:
            return self._send(child, f"{STATUS} dead", deadline).lower().split()
        except RefusalError:
            return None

    def _generate(self, child: Child, position: Position, turn: Turn, command: str) -> str:
        deadline, colour = self.deadline(turn), COLOURS[position.player]
        self._set_board(child, position.history, deadline)
        if turn.clock and "time_left" in self._offered:
            left = f"{_whole(turn.seconds or 0)} {turn.moves_to_go or int(turn.clock.per_move)}"
            self._send(child, f"time_left {colour} {left}", deadline)
        move = self._send(child, f"{command} {colour}", deadline).lower()
        if move == "resign":
            raise ForfeitError(Termination.RESIGNATION, "resigned")
        self._played += (move,)
        return move

    def _set_board(self, child: Child, history: tuple[str, ...], deadline: float) -> None:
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
        """A response begins with `=`, or with `?` for a failure, and ends at an empty line."""
        child.write(f"{command}\n".encode(), deadline)
        while not (first := child.read_line(deadline)).startswith(("=", "?")):
            self.keep_output(f"{first}\n".encode())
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
    """Whether a move relies on customs that are not the rules here.

    Engines pass with dead stones on the board, and many repeat a board unless it is a simple ko.
    """
    if move == "pass":
        return not Cleanup(position).may_pass()
    return move in position.legal_moves() and is_repetition(position.play(move))


def _as_command(name: str, value: object) -> str:
    arguments = [] if value is None else value if isinstance(value, list) else [value]
    return " ".join([name, *map(spell, arguments)])


def _whole(seconds: float) -> int:
    """GTP counts whole seconds, and 0 can mean no limit."""
    return max(1, int(seconds))
