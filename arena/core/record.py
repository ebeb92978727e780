"""The record of a finished game, and the blocks of records that flow through a run."""

import zlib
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
    """Who won a game: the player who moved first, the other player, or neither."""

    FIRST = "first"
    SECOND = "second"
    DRAW = "draw"

    @staticmethod
    def of(winner: int | None) -> "Result":
        """Return the result of a game that player 0 or 1 won, or with None, of a draw."""
        return _BY_WINNER[winner]


_BY_WINNER = {0: Result.FIRST, 1: Result.SECOND, None: Result.DRAW}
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
"""How the `detail` begins in a game that an agent lost by hanging."""
NOT_PLAYED = "not played"
"""The `detail` of a game that an agent forfeited unasked, since it had hung too often."""


class MoveStats(NamedTuple):
    """The time that one move took, and the nodes, depth and score that its agent gave with it."""

    player: int
    seconds: float
    nodes: int | None
    depth: int | None
    score: float | None


pack_move_stats: Callable[[list[Any]], bytes] = msgpack.packb
"""Pack a flat list of every move's `MoveStats` fields, with times in whole microseconds."""


class GameRecord(NamedTuple):
    """One finished game. The fields are named as the columns of the store's table of games."""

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
    """The packed `move_stats`, or None in a game that was stored in format 1."""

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
            raise InputError(
                "The run's store is damaged: the figures of a game's moves cannot be read. "
                "Restore it, or play the run again into another folder."
            ) from None

    def last_position(self, game: Game) -> Position:
        """Replay the game, and return the position in which it ended."""
        return replay(game, self.start, self.moves.split())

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


class Void(NamedTuple):
    """A count of games that could not be played because an agent was unavailable.

    Such games are not stored, and the next run tries them again.
    """

    agent: str
    cause: str
    games: int = 1


class PlayedGame(NamedTuple):
    """A game's record, with its id and the names of the agents that moved first and second."""

    game_id: str
    first: str
    second: str
    record: GameRecord

    @property
    def loser(self) -> str | None:
        """The name of the agent that lost, or None in a draw."""
        return {Result.FIRST: self.second, Result.SECOND: self.first}.get(self.record.result)

    @property
    def forfeiter(self) -> str:
        """The name of the agent at fault, in a game that ended in a forfeit.

        That is the loser, unless a flag fell in a position that the opponent could not have won.
        The game is then a draw, and at fault is whoever was asked for a move and made none.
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
"""The names of the fields in each row of a `GameBlock`."""


@dataclass(frozen=True)
class GameBlock:
    """Consecutive games between two agents. A run passes its games on in such blocks.

    A run may have millions of games, so each is a plain tuple, and most readers take whole columns.
    """

    names: tuple[str, str]
    """The two agents. The first moves first in the games with even numbers."""
    start: int
    """The number of the block's first game, among all the games of its pairing."""
    rows: Sequence[tuple[Any, ...]]
    """One tuple for each game, with the fields that `ROW` names."""
    is_trial: bool = False
    """Whether the games only steer tuning, and so count in no table."""
    round: int = 1

    @property
    def numbers(self) -> range:
        """The numbers of the block's games."""
        return range(self.start, self.start + len(self.rows))

    @cached_property
    def columns(self) -> dict[str, tuple[Any, ...]]:
        """The values of each field of `ROW`, for all the block's games."""
        return dict(zip(ROW, zip(*self.rows, strict=True), strict=True))

    def seatings(self) -> Iterator[tuple[tuple[str, str], slice]]:
        """Yield each order of the two agents, with the slice of rows played in that order."""
        for index in range(min(2, len(self.rows))):
            yield seating(self.names, self.start + index), slice(index, None, 2)

    def game(self, index: int) -> PlayedGame:
        """Return the game in the row of this index."""
        game_id, *record = self.rows[index]
        return PlayedGame(game_id, *seating(self.names, self.start + index), GameRecord(*record))

    def games(self) -> Iterator[PlayedGame]:
        """Yield all the block's games in order."""
        return map(self.game, range(len(self.rows)))


def seating(names: tuple[str, str], number: int) -> tuple[str, str]:
    """Return a pairing's two names in the order that they move in its game of this number."""
    return (names[1], names[0]) if number % 2 else names


class BlunderCount(NamedTuple):
    """How many of each player's moves in one game were blunders, and how many were not judged."""

    key: int
    """The `game_key` of the game."""
    first_blunders: int
    second_blunders: int
    first_unjudged: int
    second_unjudged: int


def game_key(game_id: str, moves: str) -> int:
    """Return a number that identifies a game by its id and its moves.

    A game that is played again keeps its id, so the id alone could find counts that are stale.
    """
    # Dropping a bit of the id makes it fit in SQLite's signed integers.
    return (int(game_id, 16) >> 1) ^ zlib.crc32(moves.encode())
