"""The record of a finished game, and the groups in which a tournament passes records on."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import msgpack

from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.position import Position, replay


class Result(StrEnum):
    """Who won a game: the player who moved first, the other player, or neither."""

    FIRST = "first"
    SECOND = "second"
    DRAW = "draw"

    @staticmethod
    def of(winner: int | None) -> "Result":
        """Return the result of a game that player 0 or 1 won, or with None, of a draw."""
        return _BY_WINNER[winner]


_BY_WINNER = {0: Result.FIRST, 1: Result.SECOND, None: Result.DRAW}
_LOSING_SEAT = {Result.FIRST: 1, Result.SECOND: 0, Result.DRAW: None}
FIRST_MOVERS_HALVES = {Result.FIRST: 2, Result.DRAW: 1, Result.SECOND: 0}
"""The first player's score for each result, in half points."""


class Termination(StrEnum):
    """What ended a game."""

    RULES = "rules"
    MOVE_LIMIT = "move_limit"
    RESIGNATION = "resignation"
    ADJUDICATION = "adjudication"
    ILLEGAL_MOVE = "illegal_move"
    TIMEOUT = "timeout"
    CRASH = "crash"


FORFEITS = (Termination.ILLEGAL_MOVE, Termination.TIMEOUT, Termination.CRASH)
WATCHDOG = "no answer within the watchdog's"
"""The start of the reason that is recorded when an agent loses a game by hanging.

The watchdog is the time limit on a move that has no clock.
"""
NOT_PLAYED = "not played"
"""The reason recorded for a game that an agent loses unplayed, as it has hung too often."""


class MoveStats(NamedTuple):
    """The time that one move took, and the nodes, depth and score that its agent gave with it."""

    player: int
    seconds: float
    nodes: int | None
    depth: int | None
    score: float | None


pack_move_stats: Callable[[list[Any]], bytes] = msgpack.Packer().pack
"""Pack the statistics of a game's moves into bytes, to be stored.

It takes one flat list of every move's `MoveStats` fields, with times in whole microseconds.
Making a packer for each game would cost more than the packing, so there is only one.
"""


class MoveReport(NamedTuple):
    """The further numbers and the text that an agent reported when it was asked for one move."""

    ply: int
    """The move's number, from 1. It is one past the last move if the agent forfeited instead."""
    player: int
    extras: dict[str, float]
    text: str | None


def pack_reports(reports: Iterable[MoveReport]) -> bytes:
    """Pack what both agents reported in a game into bytes, in the order of play, to be stored."""
    packed: bytes = msgpack.packb(sorted(reports, key=lambda report: report.ply))
    return packed


def unpack_reports(packed: bytes) -> list[MoveReport]:
    """Return the reports that `pack_reports` packed."""
    try:
        return [
            MoveReport(ply, player, dict(extras), text)
            for ply, player, extras, text in msgpack.unpackb(packed)
        ]
    except (ValueError, TypeError):
        raise _unreadable("reports") from None


def reworded_reports(packed: bytes | None, reword: Callable[[str], str]) -> bytes | None:
    """Pass each text in a game's packed reports through `reword`, which may hide API keys."""
    if packed is None:
        return None
    return pack_reports(
        report._replace(text=report.text and reword(report.text))
        for report in unpack_reports(packed)
    )


def _unreadable(column: str) -> InputError:
    return InputError(
        f"The run's store is damaged: the {column} of a game's moves cannot be read. "
        "Restore it, or play the run again into another folder."
    )


class GameRecord(NamedTuple):
    """One finished game. The fields have the names of the columns in the database's games table."""

    result: Result
    termination: Termination
    detail: str
    start: str
    """The text of the position that `moves` begin from, or "" for the usual start."""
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
    """The time, nodes, depth and score of each move, as bytes that `move_stats` unpacks.

    It is None in a game that was stored in database format 1, which did not keep them.
    """
    reports: bytes | None = None
    """What else the agents reported, as bytes that `move_reports` unpacks, or None if nothing."""

    def move_reports(self) -> list[MoveReport]:
        """Return the further numbers and the text of each move that has any, in order."""
        return unpack_reports(self.reports) if self.reports else []

    def move_stats(self) -> list[MoveStats] | None:
        """Return the statistics of each move after the opening, or None if none were stored."""
        if self.figures is None:
            return None
        width = len(MoveStats._fields)
        try:
            values = msgpack.unpackb(self.figures)
            rows = zip(*(values[at::width] for at in range(width)), strict=True)
            return [MoveStats(player, micro / 1e6, *rest) for player, micro, *rest in rows]
        except (ValueError, TypeError, LookupError):
            raise _unreadable("figures") from None

    def last_position(self, game: Game) -> Position:
        """Replay the game, and return the position in which it ended."""
        return replay(game, self.start, self.moves.split())

    @property
    def losing_seat(self) -> int | None:
        """The player who lost: 0 for the first, 1 for the second, or None in a draw."""
        return _LOSING_SEAT[self.result]

    @property
    def turns(self) -> tuple[int, int]:
        """How many times each player was asked for a move."""
        return self.first_turns, self.second_turns

    @property
    def cause(self) -> str:
        """Why the game ended, as a phrase that can be shown to a user."""
        if self.termination == Termination.RULES:
            return self.detail
        return f"{self.termination}, {self.detail}"

    @property
    def watchdog_fired(self) -> bool:
        """Whether the game ended because an agent hung, as opposed to overrunning a clock."""
        return self.detail.startswith(WATCHDOG) and self.termination == Termination.TIMEOUT


RAISE_THE_BUDGET = 'Raise "budget" to go on'
"""The advice that ends the `cause` of games which a spent budget has held back."""


class Void(NamedTuple):
    """A count of games that could not be played because an agent was unavailable.

    Such games are not stored, and the next run tries them again.
    """

    agent: str
    cause: str
    games: int = 1

    @property
    def is_over_budget(self) -> bool:
        """Whether nothing went wrong, and the games were held back because the budget is spent."""
        return self.cause.endswith(RAISE_THE_BUDGET)


class PlayedGame(NamedTuple):
    """A game's record, with its id and the names of the agents that moved first and second."""

    game_id: str
    first: str
    second: str
    record: GameRecord

    @property
    def names(self) -> tuple[str, str]:
        """The names of the two agents, with the one that moved first in front."""
        return self.first, self.second

    def opponent_of(self, agent: str) -> str:
        """Return the name of the agent that `agent` played against."""
        return self.second if agent == self.first else self.first

    @property
    def loser(self) -> str | None:
        """The name of the agent that lost, or None in a draw."""
        seat = self.record.losing_seat
        return None if seat is None else self.names[seat]

    @property
    def forfeiter(self) -> str:
        """The name of the agent at fault, in a game that ended in a forfeit.

        That is the loser, unless an agent ran out of time in a position that its opponent could not
        have won. The game is then a draw, and the agent at fault is the one that was asked for a
        move and made none.
        """
        if self.loser is not None:
            return self.loser
        first_moves = sum(move.player == 0 for move in self.record.move_stats() or ())
        return self.first if self.record.first_turns > first_moves else self.second

    @property
    def is_lost_by_rules(self) -> bool:
        """Whether an agent lost on the board, rather than by forfeit, resigning or adjudication."""
        return self.record.termination == Termination.RULES and self.loser is not None


ROW = ("game_id", *GameRecord._fields)
"""The names of the fields in the tuple that holds one game of a `GameBlock`."""


@dataclass(frozen=True)
class GameBlock:
    """The records of consecutive games between two agents, which a tournament handles together.

    There may be millions of games, so each is a plain tuple, and most code reads one field of all
    the games at once, through `columns`.
    """

    names: tuple[str, str]
    """The names of the two agents. The one named first moves first in the even-numbered games."""
    start: int
    """The number of the first of these games, among all the games between the two agents."""
    rows: Sequence[tuple[Any, ...]]
    """One tuple for each game, with the fields that `ROW` names."""
    is_trial: bool = False
    """Whether the games were played only to tune an agent's options, and so count in no results."""
    round: int = 1

    @property
    def numbers(self) -> range:
        """The numbers of these games, among all the games between the two agents."""
        return range(self.start, self.start + len(self.rows))

    @cached_property
    def columns(self) -> dict[str, tuple[Any, ...]]:
        """For each field of a game's record, by name, its value in each of these games."""
        return dict(zip(ROW, zip(*self.rows, strict=True), strict=True))

    def seatings(self) -> Iterator[tuple[tuple[str, str], slice]]:
        """Yield each (first mover, second mover) pair of names, with its slice of the games."""
        for index in range(min(2, len(self.rows))):
            yield seating(self.names, self.start + index), slice(index, None, 2)

    def game(self, index: int) -> PlayedGame:
        """Return the game at `index` among these games, with its id and its players' names."""
        game_id, *record = self.rows[index]
        return PlayedGame(game_id, *seating(self.names, self.start + index), GameRecord(*record))

    def games(self) -> Iterator[PlayedGame]:
        """Yield each of these games in order, with its id and its players' names."""
        return map(self.game, range(len(self.rows)))


def seating(names: tuple[str, str], number: int) -> tuple[str, str]:
    """Return two agents' names in the order in which they move in their game of this number.

    The agents take turns to go first, and the one named first does so in game 0.
    """
    return (names[1], names[0]) if number % 2 else names


class BlunderCount(NamedTuple):
    """How many of each player's moves in one game were blunders, and how many were not checked."""

    key: int
    """The number that identifies the game, which `game_key` makes from its id and its moves."""
    first_blunders: int
    second_blunders: int
    first_unjudged: int
    second_unjudged: int


def game_key(game_id: str, moves: str) -> int:
    """Return a number that identifies a game by its id and its moves.

    Counts of blunders are stored under this number. A game that is played again keeps its id but
    may have other moves, so the id alone could find the counts of the earlier game.
    """
    # Dropping a bit of the id makes it fit in SQLite's signed integers.
    return (int(game_id, 16) >> 1) ^ zlib.crc32(moves.encode())
