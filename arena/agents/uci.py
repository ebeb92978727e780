"""The `uci` agent: a chess engine that speaks the Universal Chess Interface."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from arena.agents.program import ProgramAgent, ProgramSpec, resignation
from arena.core.adjudication import Scale
from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.decision import Decision
from arena.core.errors import InputError, quote, suggest
from arena.core.game import Game, UciProtocol
from arena.core.limits import Limits
from arena.core.options import OptionError, option, spell
from arena.core.position import Position, start_text
from arena.core.scores import DISPLAYED_WIN
from arena.processes.child import Child, ChildError, SilentError
from arena.processes.clocks import awake

DEFAULT_DEPTH = 8
"""The depth to search if no limit is given, since an engine would otherwise never stop."""
TRIAL_LIMITS = {"depth": 2, "nodes": 1000}
"""The depth and the node count for the tiny searches that test whether an engine obeys limits."""
TRIAL_SECONDS = 5.0
"""An engine that takes this long over a tiny test search is taken to ignore the search's limit."""
SPARE_NODES = 2048
"""How far each of an engine's threads may overshoot a limit on nodes before it notices."""
MOST_REMARKS = 1000
MOST_COMPLAINTS = 3

_OPTION = re.compile(r"option name (?P<name>.+?) type (?P<type>\w+)(?P<rest>.*)")
_PROTOCOL = {"", "id", "option", "uciok", "readyok", "bestmove", "info"}
_NUMBER = re.compile(r" (depth|nodes|multipv|cp|mate) ([-+]?[0-9]{1,15})\b")
_COMPLAINT = re.compile(
    r"\b(error|fatal|fail(s|ed|ure)?|cannot|can't|could not|unable|invalid|illegal|no such"
    r"|not found|unsupported|unknown (option|command))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class UciSpec(ProgramSpec):
    """A chess engine that speaks UCI, such as Stockfish."""

    name = "uci"

    depth: int | None = option(
        None, f"plies to search; {DEFAULT_DEPTH} if there is no other limit", ge=1, le=1000
    )
    nodes: int | None = option(None, "positions to search for each move", ge=1)

    @property
    def threads(self) -> int:
        given = {name.lower(): spell(value) for name, value in (self.options or {}).items()}
        return max(1, int(given["threads"])) if given.get("threads", "").isdecimal() else 1

    def for_game(self, game: Game) -> Self:
        if not isinstance(game.protocol, UciProtocol):
            raise OptionError("type", f'a UCI engine cannot play {game}. Use the game "chess".')
        return self

    def score_scale(self, game: Game) -> Scale:
        return Scale.POINTS

    def make_agent(self, game: Game, limits: Limits) -> Agent:
        return UciAgent(self, game, limits)


@dataclass(frozen=True)
class DeclaredOption:
    """An option that an engine says it has, in a line like `option name Hash type spin min 1`."""

    name: str
    type: str
    rest: str

    def command(self, value: object) -> str:
        """Return the command that sets the option. Raise `InputError` if `value` does not fit."""
        if remedy := self._objection(value):
            raise InputError(f'the option "{self.name}" cannot be {quote(spell(value))}. {remedy}')
        if self.type == "button":
            return f"setoption name {self.name}"
        text = "<empty>" if value in (None, "") else spell(value)
        return f"setoption name {self.name} value {text}"

    def _objection(self, value: object) -> str:
        """Return what the user should write instead of `value`, or "" if it fits."""
        text = spell(value)
        if isinstance(value, list | dict) or not text.isprintable():
            return "Give one value, on one line."
        if self.name.lower() == "uci_chess960" and value:
            return "Remove it: the game is standard chess."
        if self.type == "check" and not isinstance(value, bool):
            return "Use true or false."
        if self.type == "button" and value is not True and value is not None:
            return "It is a button: use true, or remove it."
        if self.type == "spin":
            bounds = dict(re.findall(r"\b(min|max) (-?[0-9]{1,20})", self.rest))
            least, most = int(bounds.get("min", -(2**63))), int(bounds.get("max", 2**63))
            if not (re.fullmatch(r"-?[0-9]{1,20}", text) and least <= int(text) <= most):
                return f"Use a whole number from {least} to {most}."
        if self.type == "combo":
            choices = self.rest.split(" var ")[1:]
            if text.lower() not in map(str.lower, choices):
                return suggest(text, choices)
        return ""


@dataclass
class SearchInfo:
    """The nodes, depth and score of one search, gathered from the engine's `info` lines."""

    nodes: int | None = None
    depth: int | None = None
    score: int | None = None
    """The score from the engine's side, in centipawns.

    A forced mate is `DISPLAYED_WIN` less the plies to mate, and is negative if the engine is mated.
    """
    _is_exact: bool = False
    """Whether the engine has reported an exact score. If so, later mere bounds are ignored."""

    def read(self, line: str) -> None:
        """Update the nodes, depth and score from a line of the engine's output, if it gives any."""
        if not line.startswith("info "):
            return
        # All that follows `string` is free text.
        line = line.partition(" string ")[0]
        numbers = {name: int(n) for name, n in _NUMBER.findall(line)}
        self.nodes = numbers.get("nodes", self.nodes)
        if numbers.get("multipv", 1) > 1:  # The line is about a second-best move.
            return
        has_score = "cp" in numbers or "mate" in numbers
        is_bound = " lowerbound" in line or " upperbound" in line
        if is_bound and self._is_exact:
            return
        if has_score or self.score is None:
            self.depth = numbers.get("depth", self.depth)
        if has_score:
            self.score = _mate_score(numbers["mate"]) if "mate" in numbers else numbers["cp"]
            self._is_exact = not is_bound


def _mate_score(moves: int) -> int | None:
    """Convert UCI's `mate N`, which counts moves, to Arena's score, which counts plies.

    `mate 0` gives None. It should mean that the engine is already mated, but some engines print it
    as they give mate.
    """
    if moves == 0:
        return None
    return DISPLAYED_WIN - (2 * moves - 1) if moves > 0 else -(DISPLAYED_WIN + 2 * moves)


class Remarks:
    """The free text that an engine prints: each `info string`, and any line that is not UCI."""

    def __init__(self) -> None:
        self.complaints: list[str] = []
        """The first few lines of free text from the engine that sound like error messages."""
        self._heard: set[str] = set()

    def add(self, line: str) -> bool:
        """Record a line from the engine. Return whether it is free text that was not seen before.

        Some engines repeat the same message, and it need be logged only once.
        """
        word = line.partition(" ")[0]
        if word == "info":
            remark = line.partition(" string ")[2]
        else:
            remark = "" if word in _PROTOCOL else line
        if not remark or remark in self._heard:
            return False
        if len(self._heard) < MOST_REMARKS:
            self._heard.add(remark)
        if len(self.complaints) < MOST_COMPLAINTS and _COMPLAINT.search(remark):
            self.complaints.append(remark)
        return True


class UciAgent(ProgramAgent[UciSpec]):
    """The running `uci` agent."""

    def __init__(self, spec: UciSpec, game: Game, limits: Limits) -> None:
        super().__init__(spec, game, limits)
        self._remarks = Remarks()

    def handshake(self, child: Child, deadline: float) -> None:
        self._remarks = Remarks()
        lines = self._exchange(child, ["uci"], "uciok", deadline)
        declared = (DeclaredOption(*found.groups()) for found in map(_OPTION.match, lines) if found)
        known = {each.name.lower(): each for each in declared}
        commands = []
        for name, value in (self.spec.options or {}).items():
            if name.lower() not in known:
                remedy = suggest(name, (each.name for each in known.values()))
                raise InputError(f"the engine has no option {quote(name)}. {remedy}")
            commands.append(known[name.lower()].command(value))
        self._settle(child, commands, deadline)

    def warnings(self) -> list[str]:
        limits = {"depth": self.spec.depth, "nodes": self.spec.nodes}
        found = [
            f'ignores the limit "{name}": {evidence}. Give it another limit, or a clock.'
            for name, limit in limits.items()
            if limit and (evidence := self._try_limit(name, limit))
        ]
        if complaints := self._remarks.complaints:
            found.append(f"said {quote(' '.join(complaints), 400)}. Check its options.")
        return found

    def last_error(self) -> str:
        return " ".join(self._remarks.complaints) or super().last_error()

    def new_game(self, child: Child, seed: int, deadline: float) -> None:
        self._settle(child, ["ucinewgame"], deadline)

    def request_move(self, child: Child, position: Position, turn: Turn) -> Decision:
        # The moves go too, and not just the last position, so that the engine sees repetitions.
        start, moves = start_text(position), " ".join(position.history)
        setup = f"position fen {start}" if start else "position startpos"
        commands = [f"{setup} moves {moves}" if moves else setup, self._go(position.player, turn)]
        search = SearchInfo()
        for line in self._exchange(child, commands, "bestmove", self.deadline(turn)):
            search.read(line)
        words = line.split()
        move = words[1] if len(words) > 1 else ""
        if move == "resign":  # UCI has no such move, but it can mean nothing else.
            raise resignation()
        return Decision(move, search.nodes, search.depth, search.score)

    def _go(self, player: int, turn: Turn) -> str:
        """Return the `go` command that starts a search, with the agent's limits and both clocks."""
        limits = {"depth": self.spec.depth, "nodes": self.spec.nodes}
        if turn.clock and turn.clock.per_move:
            limits["movetime"] = _milliseconds(turn.clock.share(turn.seconds or 0.0, None))
        elif own := _time_and_increment(turn):
            # Engines expect both clocks, and UCI has no word for an opponent that lacks one.
            opposing = _time_and_increment(turn.opponent) or own
            white, black = (opposing, own) if player else (own, opposing)
            limits |= {"wtime": white[0], "btime": black[0], "winc": white[1], "binc": black[1]}
            limits["movestogo"] = turn.moves_to_go
        words = " ".join(f"{name} {limit}" for name, limit in limits.items() if limit)
        return f"go {words or f'depth {DEFAULT_DEPTH}'}"

    def _settle(self, child: Child, commands: list[str], deadline: float) -> None:
        """Send `commands` and wait for the engine to finish them, so no timed move is delayed."""
        for _ in self._exchange(child, [*commands, "isready"], "readyok", deadline):
            pass

    def _try_limit(self, name: str, limit: int) -> str:
        """Test with a tiny search whether the engine obeys a limit on `depth` or on `nodes`.

        Return a phrase that says how it broke the limit, or else "". The test is needed since UCI
        gives an engine no way to say which limits it obeys.
        """
        go, search = f"go {name} {min(limit, TRIAL_LIMITS[name])}", SearchInfo()
        most = limit + 1 if name == "depth" else 2 * limit + SPARE_NODES * self.spec.threads
        with contextlib.suppress(ChildError, ForfeitError):  # Its games will show a crash.
            self.begin_game(0)
            commands, deadline = ["position startpos", go], awake() + TRIAL_SECONDS
            try:
                for line in self._exchange(self.connected(), commands, "bestmove", deadline):
                    search.read(line)
                    if (reached := getattr(search, name) or 0) > most:
                        self.close()
                        return f'after "{go}" it reported {name} {reached:,}'
            except SilentError:
                self.close()
                return f'{TRIAL_SECONDS:g} s after "{go}" it was still searching'
            return ""
        self.close()
        return ""

    def _exchange(
        self, child: Child, commands: list[str], last: str, deadline: float
    ) -> Iterator[str]:
        """Send `commands`, and yield the engine's lines up to one that starts with `last`."""
        self.send_lines(child, commands, deadline)
        while True:
            line = " ".join(child.read_line(deadline).split())
            if self._remarks.add(line):
                self.keep_line(line)
            yield line
            if line.partition(" ")[0] == last:
                return


def _time_and_increment(turn: Turn | None) -> tuple[int, int] | None:
    """Return a player's time left and increment, in milliseconds.

    Return None if the player has no clock, or has a fixed time for each move.
    """
    if not (turn and turn.clock) or turn.clock.per_move:
        return None
    return _milliseconds(turn.seconds or 0.0), round(1000 * turn.clock.increment)


def _milliseconds(seconds: float) -> int:
    """Convert a time to whole milliseconds, but never to 0, which engines take for no limit."""
    return max(1, int(1000 * seconds))
