"""What a program's moves in test positions show about whether it is being called correctly.

A `TrialQuestion` is a position whose right moves are known. A program that is called as its author
meant plays legal moves, and gets more questions right than chance would.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from typing import Self

from arena.core.position import Position, state_of
from arena.plugins.conventions.positions.lookahead import Lookahead

SIGNIFICANCE = 0.05
"""A difference is clear if luck alone would give it less often than this."""
_WORK_OF_A_VERDICT = 2_000
"""How hard to look for a slower win after a move that passes over a quick one."""


class Kind(Enum):
    """What a question asks of the player to move."""

    WIN = "a win in one move"
    RACE = "a win in one move, where the opponent threatens to win too"
    """A program whose marks are swapped takes wins and makes blocks, but here it blocks."""
    BLOCK = "the only move that does not lose at once"
    ENDGAME = "the only move that wins, a few moves from the end"
    GAIN = "a move that gains far more than any other"
    """This is only the opinion of one of the game's heuristics, so no other move is wrong."""
    QUIET = "any legal move"


class TrialVerdict(IntEnum):
    """What one move shows, from the worst to the best."""

    ILLEGAL = 0
    WRONG = 1
    LEGAL = 2
    """The move is not a right one, but a sound player might choose it: a slower win, say."""
    RIGHT = 3


@dataclass(frozen=True, eq=False)
class TrialQuestion:
    """A test position, with the moves that are right in it."""

    position: Position
    kind: Kind
    right: frozenset[str]
    chance_legal: float
    """The chance that a move is legal here, if it is picked at random from all of the game's."""
    _lookahead: Lookahead = field(repr=False)
    _verdicts: dict[str, TrialVerdict] = field(default_factory=dict, repr=False)

    @property
    def chance_right(self) -> float:
        """The chance that a legal move is right, if it is picked at random."""
        return len(self.right) / len(self.position.legal_moves())

    def verdict(self, move: str | None) -> TrialVerdict:
        """Judge a move, given in the game's own spelling. None stands for no move at all."""
        if move in self.right:
            return TrialVerdict.RIGHT
        if move is None or move not in self.position.legal_moves():
            return TrialVerdict.ILLEGAL
        if move not in self._verdicts:
            self._verdicts[move] = (
                TrialVerdict.LEGAL if self._is_as_good(move) else TrialVerdict.WRONG
            )
        return self._verdicts[move]

    def _is_as_good(self, move: str) -> bool:
        """Tell whether a sound player might choose a legal move that is not among the right."""
        if self.kind in (Kind.GAIN, Kind.QUIET):
            return True
        after, player = state_of(self.position.play(move)), self.position.player
        if self.kind is Kind.WIN:
            return self._lookahead.forces_win(after, player, _WORK_OF_A_VERDICT)
        if self.kind is Kind.BLOCK:  # On a wide board, not every move was tried in advance.
            return not self._lookahead.wins_within(after, 1 - player, plies=1)
        return False


@dataclass(frozen=True)
class Evidence:
    """The verdicts on the moves that one way of calling a program gave."""

    verdicts: dict[TrialQuestion, TrialVerdict]

    @classmethod
    def of(cls, answers: Iterable[tuple[TrialQuestion, str | None]]) -> Self:
        """Judge the move that was given for each question."""
        return cls({question: question.verdict(move) for question, move in answers})

    @property
    def asked(self) -> int:
        """How many questions were asked."""
        return len(self.verdicts)

    @property
    def illegal(self) -> int:
        """How many questions got an illegal move, or none."""
        return self._count(TrialVerdict.ILLEGAL)

    @property
    def wrong(self) -> int:
        """How many questions got a legal move that throws away a win, or loses needlessly."""
        return self._count(TrialVerdict.WRONG)

    @property
    def right(self) -> int:
        """How many questions got a right move."""
        return self._count(TrialVerdict.RIGHT)

    @property
    def chance(self) -> float:
        """The chance that a player of random legal moves gets at least as many questions right."""
        return _chance_of_at_least(self.right, [each.chance_right for each in self.verdicts])

    @property
    def chance_legal(self) -> float:
        """The chance that a player who never looks at the board plays as many legal moves."""
        chances = [each.chance_legal for each in self.verdicts]
        return _chance_of_at_least(self.asked - self.illegal, chances)

    @property
    def takes_every_win(self) -> bool:
        """Whether no win was missed, and one was taken where it was also possible to block."""
        wins = [v for q, v in self.verdicts.items() if q.kind in (Kind.WIN, Kind.RACE)]
        has_raced = any(each.kind is Kind.RACE for each in self.verdicts)
        return has_raced and min(wins) > TrialVerdict.WRONG

    def is_clearly_better_than(self, other: "Evidence") -> bool:
        """Tell whether these moves beat the others by more than luck, on the questions of both.

        This is a sign test: were the two as good, either would be as likely to have the better
        verdict wherever their verdicts differ.
        """
        shared = self.verdicts.keys() & other.verdicts.keys()
        better = sum(self.verdicts[each] > other.verdicts[each] for each in shared)
        worse = sum(self.verdicts[each] < other.verdicts[each] for each in shared)
        return _chance_of_at_least(better, [0.5] * (better + worse)) < SIGNIFICANCE

    def _count(self, verdict: TrialVerdict) -> int:
        return sum(each is verdict for each in self.verdicts.values())


def _chance_of_at_least(successes: int, chances: list[float]) -> float:
    """Return the chance of so many successes or more, in independent trials with these chances."""
    exactly = [1.0]  # Item n is the chance of exactly n successes in the trials so far.
    for chance in chances:
        failing, succeeding = [*exactly, 0.0], [0.0, *exactly]
        exactly = [
            same * (1 - chance) + one_fewer * chance
            for same, one_fewer in zip(failing, succeeding, strict=True)
        ]
    return min(math.fsum(exactly[successes:]), 1.0)
