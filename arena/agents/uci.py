"""The `uci` agent: a chess engine that speaks the Universal Chess Interface."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from arena.agents.process import Program, ProgramSpec
from arena.agents.uci_output import Remarks, Search
from arena.core.adjudication import Scale
from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.decision import Decision
from arena.core.errors import InputError, quote, suggest
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.options import OptionError, option, spell
from arena.core.position import Position, start_text
from arena.core.record import Termination
from arena.processes.child import Child, ChildError, SilentError
from arena.processes.pauses import awake

DEFAULT_DEPTH = 8
"""With no limit at all, an engine would think until it was told to stop."""
TRIAL_LIMITS = {"depth": 2, "nodes": 1000}
TRIAL_SECONDS = 5.0
"""A search with either of those limits is over long before this."""
SPARE_NODES = 2048
"""An engine looks at its limit only every so many nodes, in each thread."""

_OPTION = re.compile(r"option name (?P<name>.+?) type (?P<type>\w+)(?P<rest>.*)")


@dataclass(frozen=True, kw_only=True)
class Uci(ProgramSpec):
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
        if not game.speaks_uci:
            raise OptionError("type", f'a UCI engine cannot play {game}. Use the game "chess".')
        return self

    def score_scale(self, game: Game) -> Scale:
        return Scale.POINTS

    def build(self, game: Game, limits: Limits) -> Agent:
        return UciEngine(self, game, limits)


@dataclass(frozen=True)
class Offer:
    """An option as the engine declares it."""

    name: str
    type: str
    rest: str

    def command(self, value: object) -> str:
        if remedy := self._objection(value):
            raise InputError(f'the option "{self.name}" cannot be {quote(spell(value))}. {remedy}')
        if self.type == "button":
            return f"setoption name {self.name}"
        text = "<empty>" if value in (None, "") else spell(value)
        return f"setoption name {self.name} value {text}"

    def _objection(self, value: object) -> str:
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


class UciEngine(Program[Uci]):
    farewell = b"quit\n"

    def __init__(self, spec: Uci, game: Game, limits: Limits) -> None:
        super().__init__(spec, game, limits)
        self._remarks = Remarks()

    def greet(self, child: Child, deadline: float) -> None:
        self._remarks = Remarks()
        lines = self._exchange(child, ["uci"], "uciok", deadline)
        declared = (Offer(*found.groups()) for found in map(_OPTION.match, lines) if found)
        offers = {offer.name.lower(): offer for offer in declared}
        commands = []
        for name, value in (self.spec.options or {}).items():
            if name.lower() not in offers:
                remedy = suggest(name, (offer.name for offer in offers.values()))
                raise InputError(f"the engine has no option {quote(name)}. {remedy}")
            commands.append(offers[name.lower()].command(value))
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

    def complaint(self) -> str:
        return " ".join(self._remarks.complaints) or self.last_line()

    def new_game(self, child: Child, seed: int, deadline: float) -> None:
        self._settle(child, ["ucinewgame"], deadline)

    def ask(self, child: Child, position: Position, turn: Turn) -> Decision:
        # The moves go too, and not just the last position, so that the engine sees repetitions.
        start, moves = start_text(position), " ".join(position.history)
        setup = f"position fen {start}" if start else "position startpos"
        commands = [f"{setup} moves {moves}" if moves else setup, self._go(position.player, turn)]
        search = Search()
        for line in self._exchange(child, commands, "bestmove", self.deadline(turn)):
            search.read(line)
        move = [*line.split(), ""][1]
        if move == "resign":  # No part of UCI, but it can mean nothing else.
            raise ForfeitError(Termination.RESIGNATION, "resigned")
        return Decision(move, search.nodes, search.depth, search.score)

    def _go(self, player: int, turn: Turn) -> str:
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
        """Wait until the engine has dealt with `commands`, so that no clock pays for them."""
        for _ in self._exchange(child, [*commands, "isready"], "readyok", deadline):
            pass

    def _try_limit(self, name: str, limit: int) -> str:
        """UCI cannot declare which limits an engine obeys, so ask for a tiny search and watch."""
        go, search = f"go {name} {min(limit, TRIAL_LIMITS[name])}", Search()
        most = limit + 1 if name == "depth" else 2 * limit + SPARE_NODES * self.spec.threads
        with contextlib.suppress(ChildError, ForfeitError):  # Its games will show a crash.
            self.begin_game(0)
            commands, deadline = ["position startpos", go], awake() + TRIAL_SECONDS
            try:
                for line in self._exchange(self._connected(), commands, "bestmove", deadline):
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
        """Send `commands`, and give the engine's lines up to the one whose first word is `last`."""
        child.write("".join(f"{command}\n" for command in commands).encode(), deadline)
        while True:
            line = " ".join(child.read_line(deadline).split())
            if self._remarks.is_news(line):
                self.keep_output(f"{line}\n".encode())
            yield line
            if line.partition(" ")[0] == last:
                return


def _time_and_increment(turn: Turn | None) -> tuple[int, int] | None:
    """In milliseconds, for a side whose clock runs down from move to move."""
    if not (turn and turn.clock) or turn.clock.per_move:
        return None
    return _milliseconds(turn.seconds or 0.0), round(1000 * turn.clock.increment)


def _milliseconds(seconds: float) -> int:
    """Never 0, which engines take for no limit."""
    return max(1, int(1000 * seconds))
