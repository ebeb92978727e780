"""What is known of one game once it is over."""

from enum import StrEnum
from typing import NamedTuple


class Result(StrEnum):
    FIRST = "first"
    SECOND = "second"
    DRAW = "draw"

    @staticmethod
    def of(winner: int | None) -> "Result":
        return _BY_WINNER[winner]


_BY_WINNER = {0: Result.FIRST, 1: Result.SECOND, None: Result.DRAW}


class Termination(StrEnum):
    RULES = "rules"
    MOVE_LIMIT = "move_limit"
    RESIGNATION = "resignation"
    ILLEGAL_MOVE = "illegal_move"
    TIMEOUT = "timeout"
    CRASH = "crash"


FORFEITS = (Termination.ILLEGAL_MOVE, Termination.TIMEOUT, Termination.CRASH)
WATCHDOG = "no answer within the watchdog's"
NOT_PLAYED = "not played"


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

    @property
    def cause(self) -> str:
        """Why the game ended, for a sentence."""
        if self.termination == Termination.RULES:
            return self.detail
        return f"{self.termination}, {self.detail}"

    @property
    def watchdog_fired(self) -> bool:
        return self.detail.startswith(WATCHDOG) and self.termination == Termination.TIMEOUT
