"""What is known of one game once it is over."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import msgpack

from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.position import Position, replay


class Result(StrEnum):
    FIRST = "first"
    SECOND = "second"
    DRAW = "draw"

    @staticmethod
    def of(winner: int | None) -> "Result":
        return _BY_WINNER[winner]


_BY_WINNER = {0: Result.FIRST, 1: Result.SECOND, None: Result.DRAW}
FIRST_MOVERS_HALVES = {Result.FIRST: 2, Result.DRAW: 1, Result.SECOND: 0}


class Termination(StrEnum):
    RULES = "rules"
    MOVE_LIMIT = "move_limit"
    RESIGNATION = "resignation"
    ADJUDICATION = "adjudication"
    ILLEGAL_MOVE = "illegal_move"
    TIMEOUT = "timeout"
    CRASH = "crash"


FORFEITS = (Termination.ILLEGAL_MOVE, Termination.TIMEOUT, Termination.CRASH)
WATCHDOG = "no answer within the watchdog's"
NOT_PLAYED = "not played"


class MoveFigures(NamedTuple):
    """What is known of one move that an agent chose."""

    player: int
    seconds: float
    nodes: int | None
    depth: int | None
    score: float | None


pack_figures: Callable[[list[Any]], bytes] = msgpack.packb
"""Takes the fields of each move's `MoveFigures` in one flat list, with whole microseconds."""


class GameRecord(NamedTuple):
    result: Result
    termination: Termination
    detail: str
    start: str
    """The position text that `moves` replays from; empty for the usual start."""
    moves: str
    opening_plies: int
    plies: int
    first_seconds: float
    second_seconds: float
    first_nodes: int | None
    second_nodes: int | None
    first_turns: int
    """How many times the first agent was asked for a move."""
    second_turns: int
    figures: bytes | None = None
    """From `pack_figures`. None in a game that was stored in format 1."""

    def move_figures(self) -> list[MoveFigures] | None:
        """For each move after the opening."""
        if self.figures is None:
            return None
        width = len(MoveFigures._fields)
        try:
            values = msgpack.unpackb(self.figures)
            rows = zip(*(values[at::width] for at in range(width)), strict=True)
            return [MoveFigures(player, micro / 1e6, *rest) for player, micro, *rest in rows]
        except (ValueError, TypeError, LookupError):
            raise InputError(
                "The run's store is damaged: the figures of a game's moves cannot be read. "
                "Restore it, or play the run again into another folder."
            ) from None

    def last_position(self, game: Game) -> Position:
        return replay(game, self.start, self.moves.split())

    @property
    def cause(self) -> str:
        """Why the game ended, for a sentence."""
        if self.termination == Termination.RULES:
            return self.detail
        return f"{self.termination}, {self.detail}"

    @property
    def watchdog_fired(self) -> bool:
        return self.detail.startswith(WATCHDOG) and self.termination == Termination.TIMEOUT


class Void(NamedTuple):
    """Games that could not be played, through no fault of an agent's play. None is stored."""

    agent: str
    cause: str
    games: int = 1


class PlayedGame(NamedTuple):
    game_id: str
    first: str
    second: str
    record: GameRecord

    @property
    def loser(self) -> str | None:
        return {Result.FIRST: self.second, Result.SECOND: self.first}.get(self.record.result)

    @property
    def is_lost_by_rules(self) -> bool:
        return self.record.termination == Termination.RULES and self.loser is not None


ROW = ("game_id", *GameRecord._fields)


@dataclass(frozen=True)
class GameBlock:
    """Games of one pairing whose numbers follow one another: what flows through a run.

    There may be millions, so each is a plain tuple, and most readers take whole columns.
    """

    names: tuple[str, str]
    """As they are seated in the games of even number."""
    start: int
    rows: Sequence[tuple[Any, ...]]
    """Each has the fields of `ROW`."""
    is_trial: bool = False
    round: int = 1
    """These two are its pairing's."""

    @property
    def numbers(self) -> range:
        return range(self.start, self.start + len(self.rows))

    @cached_property
    def columns(self) -> dict[str, tuple[Any, ...]]:
        return dict(zip(ROW, zip(*self.rows, strict=True), strict=True))

    def seatings(self) -> Iterator[tuple[tuple[str, str], slice]]:
        """Each way of seating the two, and which of the rows have it."""
        for index in range(min(2, len(self.rows))):
            yield seating(self.names, self.start + index), slice(index, None, 2)

    def game(self, index: int) -> PlayedGame:
        game_id, *record = self.rows[index]
        return PlayedGame(game_id, *seating(self.names, self.start + index), GameRecord(*record))

    def games(self) -> Iterator[PlayedGame]:
        return map(self.game, range(len(self.rows)))


def seating(names: tuple[str, str], number: int) -> tuple[str, str]:
    """Who is first and who second in a pairing's game of this number."""
    return (names[1], names[0]) if number % 2 else names
