"""Putting the conventions of a seen call through the test positions, within a limit on work.

A seen call need not play well: that is the program's own affair. It has to give legal moves, which
shows that Arena can make the call in any position. If only one seat was seen, it has to play alike
in both, which shows that the other has been guessed correctly.
"""

from types import ModuleType

from arena.core.game import Game
from arena.plugins.conventions.positions.evidence import Kind, TrialVerdict
from arena.plugins.conventions.trying.attempts import Attempt
from arena.plugins.conventions.trying.candidates import Candidate
from arena.plugins.conventions.trying.choices import Choice
from arena.plugins.conventions.trying.doubts import doubt_about_seen_call
from arena.plugins.conventions.trying.found import Fit
from arena.plugins.conventions.trying.racing import WORK_IN_ALL, Race
from arena.plugins.conventions.trying.trials import Trials

_WORK_FOR_SEEN_CALLS = WORK_IN_ALL // 2
_MOST_FAULTS_BY_CHANCE = 1
"""A program may err in so many more positions in one seat than in the other, by mere chance."""


class Tester:
    """Tests the calls of one program. Its searches are cut to `depth`, unless that is None."""

    def __init__(self, code: ModuleType, trials: Trials, game: Game, depth: int | None) -> None:
        self._code, self._trials, self._game, self.depth = code, trials, game, depth
        self.attempts: dict[Candidate, list[Attempt]] = {}
        """The conventions under which each function was first tested."""

    @property
    def is_out_of_work(self) -> bool:
        """Whether no further convention will be tested."""
        return self._trials.work > _WORK_FOR_SEEN_CALLS

    def race(self, only: Kind | None = None) -> Race:
        """Return a new race through the test positions, or `only` those of one kind."""
        return Race(self._code, self._trials, self._game, self.depth, only)

    def first_to_pass(
        self, candidate: Candidate, choices: list[Choice], is_slow: bool, in_full: bool = False
    ) -> Fit | None:
        """Return the first convention that passes, or else the best that gives legal moves.

        The search is not cut short if it is to run `in_full`.
        """
        race = Race(self._code, self._trials, self._game, None) if in_full else self.race()
        self.attempts.setdefault(candidate, race.attempts)
        fits = []
        for choice in choices:
            if self.is_out_of_work:
                break
            attempt = race.enter(choice, is_slow)
            # A search that was slow in its own game is not held to every test position.
            is_only_slow = is_slow and attempt.timeouts and not attempt.evidence.illegal
            if attempt.fits or attempt.is_ruled_out or attempt.stale or is_only_slow:
                doubt = doubt_about_seen_call(candidate.name, attempt)
                fits.append(Fit(candidate, attempt, doubt, attempt.fails_at_a_win))
                if not doubt and not _errs_in_only_one_seat(attempt):
                    return fits[-1]
            elif attempt.timeouts and not attempt.evidence.illegal:
                break  # It would be as slow under the other conventions.
        return min(fits, key=lambda each: bool(each.doubt), default=None)


def _errs_in_only_one_seat(attempt: Attempt) -> bool:
    """Tell whether a program is faultless in the only seat that was seen, but not in the other."""
    errors = [0, 0]
    for question, verdict in attempt.evidence.verdicts.items():
        errors[question.position.player] += verdict <= TrialVerdict.WRONG
    seats = attempt.choice.seats
    return len(seats) == 1 and any(
        not errors[each] and errors[1 - each] > _MOST_FAULTS_BY_CHANCE for each in seats
    )
