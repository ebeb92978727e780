"""`Attempt`: what a program did in the test positions, when it was called by one convention."""

from dataclasses import dataclass, field, replace
from types import CodeType
from typing import NamedTuple

from arena.plugins.conventions.convention import (
    Convention,
    Origin,
    Reading,
)
from arena.plugins.conventions.playing.unknowns import stale_needed
from arena.plugins.conventions.positions.evidence import Evidence, Kind, TrialQuestion, TrialVerdict
from arena.plugins.conventions.trying.choices import Choice
from arena.plugins.conventions.trying.watching import Tried

FEWEST_ANSWERS = 6
BEYOND_LUCK = 0.002
"""This is strict, since the best of many conventions has had many chances to be lucky."""
_SHARE_OF_SLIPS = 0.1
_COST_OF_THE_WRONG_SIDE = 50
_COST_OF_NOT_OPENING = 4
_COST_OF_ANOTHER_MARK = 10


class TrialReply(NamedTuple):
    """What a program did in one test position."""

    moves: dict[Reading, str]
    returned: object
    error: BaseException | None
    entered: frozenset[CodeType]
    miswritten: frozenset[Reading] = frozenset()
    """The readings of a board that shows the move, but not as the convention would spell it."""


@dataclass(eq=False)
class Attempt:
    """A convention in the race, and the program's replies under it."""

    choice: Choice
    replies: dict[TrialQuestion, TrialReply] = field(default_factory=dict)
    work: int = 0
    timeouts: int = 0
    asked: int = 0
    was_shortened: bool = False
    fails_at_the_start: bool = False
    """Whether it gives no first move. That may show wrong marks, or a program that only replies."""
    writes_another_mark: bool = False
    tried: dict[int, set[Tried]] = field(default_factory=dict)
    """The pieces that it was seen to try, as the first player (0) and as the second (1)."""
    forgets: str = ""
    """An attribute in which it notes its side as it opens a game, and which later has another."""
    faults: float = 0
    reading: Reading | None = None
    """The reading under which the replies have the most legal moves, and then the fewest faults."""
    _faults_by_reading: dict[Reading, float] = field(default_factory=dict)

    def add(self, question: TrialQuestion, reply: TrialReply) -> None:
        """Record a reply, and judge it under every reading."""
        faults, unread = self._faults_by_reading, _faults(question, None)
        for reading in reply.moves:
            if reading in self.choice.readings or not self.choice.readings:
                faults.setdefault(reading, unread * len(self.replies))
        self.replies[question] = reply
        for reading in faults:
            faults[reading] += _faults(question, reply.moves.get(reading))

        def rank(reading: Reading) -> tuple[int, float]:
            return sum(reading not in each.moves for each in self.replies.values()), faults[reading]

        self.reading = min(faults, key=rank, default=None)
        self.faults = faults[self.reading] if self.reading else unread * len(self.replies)
        self.writes_another_mark |= self.reading in reply.miswritten

    @property
    def cost(self) -> int:
        """How unlikely the convention is, going by all but how well the program plays."""
        seen = _COST_OF_NOT_OPENING * self.fails_at_the_start
        seen += _COST_OF_THE_WRONG_SIDE * self.is_ruled_out
        return self.choice.cost + seen + _COST_OF_ANOTHER_MARK * self.writes_another_mark

    @property
    def alternates(self) -> bool:
        """Whether in both seats it was seen to try a move of its own, and then a reply."""
        return len(self.tried) == 2 and all(Tried.REPLY in each for each in self.tried.values())

    @property
    def is_ruled_out(self) -> bool:
        """Whether it plays for the wrong side, and should make way for another convention.

        One with no faults does not: the program may only try its opponent's moves, to block them.
        """
        return bool(self.forgets or (self.wrong_side and self.faults))

    @property
    def wrong_side(self) -> str:
        """A clause that says how it was seen to play for another side than it was given, or ""."""
        if self.forgets:
            return f"it sets {self.forgets} only on the first move of a game"
        as_seen = [tried for player, tried in self.tried.items() if player in self.choice.seats]
        for player, tried in self.tried.items():
            seat = "second" if player else "first"
            if Tried.FOREIGN in tried and self.faults:
                return "it tries a mark that neither player has on the board"
            if tried in as_seen:  # It does so in its own game too, so that is no fault of the call.
                continue
            if tried == {Tried.OPPONENTS}:
                return f"as the {seat} player it tries only its opponent's moves"
            # Swapped marks mislead a program that tells the turn by counting. If it moves twice in
            # both seats, that is its own way or its own bug.
            if gets_no_reply(tried) and Tried.REPLY in self.tried.get(1 - player, ()):
                return f"as the {seat} player it looks ahead as if it moved twice in a row"
        return ""

    @property
    def convention(self) -> Convention:
        """The convention, with its best reading."""
        convention: Convention = self.choice.value
        as_seen = next(iter(self.choice.readings), convention.reading)
        return replace(convention, reading=self.reading or as_seen)

    @property
    def moves(self) -> dict[TrialQuestion, str | None]:
        """The move in each position, or None if there was no legal one."""
        reading = self.convention.reading
        return {question: reply.moves.get(reading) for question, reply in self.replies.items()}

    @property
    def fails_at_a_win(self) -> bool:
        """Whether it gave no legal move in a position in which it could win at once."""
        unanswered = [question for question, move in self.moves.items() if move is None]
        return any(question.kind in (Kind.WIN, Kind.RACE) for question in unanswered)

    @property
    def is_read_by_chance(self) -> bool:
        """Whether another reading of the replies is always legal too, and gives other moves."""
        replies = self.replies.values()
        legal = [r for r in self._faults_by_reading if all(r in each.moves for each in replies)]
        return len({tuple(reply.moves[each] for reply in replies) for each in legal}) > 1

    @property
    def stale(self) -> frozenset[str]:
        """The variables that follow the game, which it needs and Arena could not give it."""
        return self.choice.stale | stale_needed(each.error for each in self.replies.values())

    @property
    def lists_moves(self) -> bool:
        """Whether the move is read from a list that varies in length, as the legal moves do."""
        answers = [reply.returned for reply in self.replies.values()]
        lengths = {len(each) for each in answers if isinstance(each, list | tuple)}
        return len(lengths) > 1 and self.convention.reading.origin is Origin.ANSWER

    @property
    def evidence(self) -> Evidence:
        """The verdicts on the moves."""
        return Evidence.of(self.moves.items())

    @property
    def entered(self) -> set[CodeType]:
        """The program's functions that ran."""
        return {code for reply in self.replies.values() for code in reply.entered}

    @property
    def is_skilled(self) -> bool:
        """Whether it finds more right moves than luck could explain."""
        return self.evidence.chance < BEYOND_LUCK

    @property
    def is_flawless(self) -> bool:
        """Whether it is skilled, and made no move that is known to be wrong."""
        return self.is_skilled and not (self.evidence.wrong or self.evidence.illegal)

    @property
    def hardly_errs(self) -> bool:
        """Whether it is flawless, or takes every win and misses only the odd block."""
        evidence = self.evidence
        errs_seldom = evidence.wrong + evidence.illegal <= _SHARE_OF_SLIPS * evidence.asked
        return self.is_flawless or (self.is_skilled and evidence.takes_every_win and errs_seldom)

    @property
    def has_faultless_tactics(self) -> bool:
        """Whether it is flawless, in a game whose wins and blocks would show a wrong call."""
        return self.is_flawless and self.evidence.takes_every_win

    @property
    def fits(self) -> bool:
        """Whether its moves are legal, or are so often good that the rest must be its own bugs."""
        evidence = self.evidence
        if evidence.asked < FEWEST_ANSWERS or evidence.illegal > evidence.asked / 3:
            return False
        return not evidence.illegal or self.is_skilled or evidence.chance_legal < BEYOND_LUCK**2

    def plays_as(self, other: "Attempt") -> bool:
        """Tell whether two attempts made the same move wherever both were asked."""
        moves, others = self.moves, other.moves
        return all(moves[each] == others[each] for each in moves.keys() & others.keys())


def gets_no_reply(tried: set[Tried]) -> bool:
    """Tell whether a search tried two of its own moves in a row, and never a reply."""
    return Tried.TWICE in tried and Tried.REPLY not in tried


def _faults(question: TrialQuestion, move: str | None) -> float:
    verdict = question.verdict(move)
    if verdict is TrialVerdict.LEGAL:
        return 0.5 if question.kind is Kind.GAIN else 0
    if verdict is TrialVerdict.WRONG:
        return 1 if question.kind is Kind.ENDGAME else 2
    return 8 if verdict is TrialVerdict.ILLEGAL else 0
