"""Adjudication: ending a game early when the agents' own scores show how it will go.

The rules are those of fastchess, a program that runs matches between chess engines.
"""

from dataclasses import dataclass
from enum import Enum, auto

from arena.core.messages import counted
from arena.core.options import REQUIRED, OptionError, option
from arena.core.position import Position, game_of, line_to, state_of
from arena.core.record import Result

LARGEST_SCORE = 10**8
"""The highest score that a user may set as the threshold for resigning or for a draw.

The score of a proven loss is further from 0 than this, so it always counts as losing.
"""


class Scale(Enum):
    """What the scores that an agent gives with its moves are measured in."""

    NONE = auto()
    """The agent gives no score."""
    POINTS = auto()
    """Centipawns, or the units of a built-in heuristic. A lead of 1 is slight."""
    MEAN_RESULT = auto()
    """Scores run from -1 for a sure loss to 1 for a sure win."""
    EXACT = auto()
    """Every score is a proven win, draw or loss."""
    FLAT = auto()
    """The score is 0 for any position that is not a proven win or loss."""
    OWN = auto()
    """The agent's author chose the scale, so it is not known. There may be no scores at all."""


@dataclass(frozen=True, kw_only=True)
class Resign:
    """The rule by which an agent loses once its own score has stayed low enough."""

    score: float = option(
        REQUIRED, "how far below 0 an agent's own score must be", ge=0, le=LARGEST_SCORE
    )
    moves: int = option(1, "for how many of its moves running", ge=1)


@dataclass(frozen=True, kw_only=True)
class Draw:
    """The rule by which a game is drawn once both agents' scores have stayed near 0."""

    score: float = option(0.0, "how near to 0 both agents' scores must be", ge=0, le=LARGEST_SCORE)
    moves: int = option(1, "for how many moves of each running", ge=1)
    after: int = option(0, "the moves that each side must have made, the opening's too", ge=0)


@dataclass(frozen=True, kw_only=True)
class Adjudication:
    """The rules for ending games early, as a tournament's config gives them under `adjudicate`."""

    resign: Resign | None = option(None, "when a game counts as lost")
    draw: Draw | None = option(None, "when a game counts as drawn")

    def __post_init__(self) -> None:
        if not (self.resign or self.draw):
            example = "{resign: {score: 600, moves: 3}}"
            raise OptionError("resign", f'give "resign", "draw" or both, as in {example}.')


class Adjudicator:
    """Follows the agents' scores through one game, and says when it can be ended early.

    It counts how many moves in a row have had a losing score, or a score near 0. A move with no
    score breaks such a streak.
    """

    def __init__(self, rules: Adjudication, opening: Position) -> None:
        self._resign = rules.resign
        self._draw = rules.draw
        self._game = game = game_of(opening)
        self._plies = len(opening.history)
        if game.match_rules:  # A FEN says how many moves came before it.
            self._plies += game.match_rules.plies_before(state_of(line_to(opening)[0]))
        self._losing_moves = [0, 0]
        self._level_plies = 0

    def verdict(
        self, player: int, score: float | None, reached: Position
    ) -> tuple[Result, str] | None:
        """Take in the score that `player` gave with the move that led to `reached`.

        Return the result and the reason if the game is now decided, or None if it goes on.
        """
        self._plies += 1
        if reached.outcome:
            return None
        if resign := self._resign:
            is_losing = score is not None and score <= -resign.score
            self._losing_moves[player] = self._losing_moves[player] + 1 if is_losing else 0
            if self._losing_moves[player] >= resign.moves and score != 0:
                span = counted(resign.moves, "move")
                why = f"the loser's score was {-resign.score:zg} or less for {span}"
                return Result.of(1 - player), why
        if draw := self._draw:
            if self._game.rules.quiet_plies(state_of(reached)) == 0:  # A capture or a pawn's move.
                self._level_plies = 0
            is_level = score is not None and abs(score) <= draw.score
            self._level_plies = self._level_plies + 1 if is_level else 0
            if self._level_plies >= 2 * draw.moves and self._plies >= 2 * draw.after:
                span = counted(draw.moves, "move")
                return Result.DRAW, f"both scores were within {draw.score:g} of 0 for {span}"
        return None
