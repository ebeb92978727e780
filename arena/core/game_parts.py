"""The optional parts of a `Game`: what engines, PGN files and formal matches need to know.

Most games have none of these. The part that pictures need is in `arena.core.board_layout`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias


@dataclass(frozen=True)
class UciProtocol:
    """Says that engines play the game over UCI, the protocol of chess engines."""


@dataclass(frozen=True)
class GtpProtocol:
    """Says that engines play the game over GTP, the protocol of Go engines, and on what board."""

    size: int
    """The number of lines each way."""
    komi: float
    """The points that White is given for moving second."""


EngineProtocol: TypeAlias = UciProtocol | GtpProtocol


@dataclass(frozen=True)
class PgnSupport:
    """How a game appears in PGN, the file format of chess games, or in PDN, that of checkers."""

    variants: tuple[str, ...]
    """The values of a `Variant` or `GameType` tag that mean this game."""
    numbered_moves: Callable[[str, list[str]], Iterable[str]] | None = None
    """Turns a start's position text and the moves from it into PGN's words, such as `1. e4`.

    None if Arena reads such files for this game, but does not write them.
    """


@dataclass(frozen=True)
class MatchRules:
    """What a game's own laws add to a match that is played with clocks or adjudication."""

    can_still_win: Callable[[Any, int], bool]
    """Tells whether a player could still win from a state. One who could not gets only a draw
    when the opponent runs out of time."""
    plies_before: Callable[[Any], int]
    """Gives the number of plies that led to a state, as FEN's move number records it."""
