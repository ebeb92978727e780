"""Finding the best convention for one function, with as few calls as will show it.

The conventions run a race through the test positions. The one with the fewest faults so far is
always asked next, so a bad convention is soon left behind, and the first to finish is the best.
"""

import heapq
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import ModuleType

from arena.core.game import Game
from arena.core.position import Position
from arena.plugins.conventions.convention import (
    BoardForm,
    Convention,
    Origin,
    Reading,
    Style,
    replays_in,
)
from arena.plugins.conventions.playing.answers import Answer
from arena.plugins.conventions.playing.boards import GRID_SHAPES, spell_board
from arena.plugins.conventions.playing.calling import ask, play
from arena.plugins.conventions.positions.evidence import Kind, TrialQuestion
from arena.plugins.conventions.positions.questions import questions_for
from arena.plugins.conventions.trying.attempts import (
    FEWEST_ANSWERS,
    Attempt,
    TrialReply,
    gets_no_reply,
)
from arena.plugins.conventions.trying.choices import Choice
from arena.plugins.conventions.trying.shortcuts import FEW_PLAYOUTS
from arena.plugins.conventions.trying.trials import OutOfWork, Trial, Trials
from arena.plugins.conventions.trying.watching import SideWatcher, Tried, Watcher
from arena.plugins.scripts.stand_ins import NotKnownError

WORK_IN_ALL = 10_000_000
"""No further question is asked once so many lines of a program have run, in all of its races."""
WORK_FOR_A_FIRST_CALL = 120_000
"""A wrong convention may loop for ever, so one gets more only after the others have had a turn."""
WORK_FOR_A_CALL = 1_500_000
WORK_FOR_A_CONVENTION = 2_000_000
"""After this much, a slow program is judged on the positions that it has answered."""
DEPTH = 2
"""How many plies a trial searches, unless the game is small enough to search to its end."""
MANY_MOVES = 12
"""With more legal moves than this, a trial searches only one ply deep."""
_WORK_BEFORE_HURRYING = 1_000_000
"""After a call that takes this much, a search is made as small as can be: one ply, few playouts."""
_PLAYOUTS_IN_A_HURRY = 4
_LONG_GAME = 70
"""A program that is told every move takes long to reach a position with more plies than this."""
_QUICKEST_FIRST = 4
_WORK_FOR_THE_START = 60_000
_WORK_FOR_WATCHING = 100_000
_WATCHED_FOR_EACH_PLAYER = 2
_LEGAL_BEFORE_WATCHING = 3
_FAULTS_PER_COST = 0.4
_RIVALS_WITHIN = 6
"""A convention with this many more faults than the best is no rival to it."""
_MOST_RIVALS = 7
_MOST_LATE_FINISHERS = 3
"""When the work is spent, so many of the leading conventions may still finish."""


class Race:
    """A race between conventions for one function. Its searches go no deeper than `depth`.

    It goes through all the game's test positions, or `only` those of one kind.
    """

    def __init__(
        self,
        code: ModuleType,
        trials: Trials,
        game: Game,
        depth: int | None,
        only: Kind | None = None,
    ) -> None:
        self.code, self.game, self._trials, self._depth = code, game, trials, depth
        questions = [each for each in questions_for(game) if only in (None, each.kind)]
        self._questions = _quickest_first(questions)
        self._for_a_replay = _quickest_first(
            [each for each in questions if len(each.position.history) < _LONG_GAME]
        )
        self._start = Position(game, game.usual_start)
        self._dead_ends: set[str] = set()
        """The calls that fail whatever the marks are, as `_without_marks` gives them."""
        self._replies: dict[tuple[str, TrialQuestion], TrialReply] = {}
        self._watched = _to_watch(questions_for(game))
        self._tried: dict[tuple[str, TrialQuestion], set[Tried]] = {}
        self._is_slow = False
        """Whether the function is known to need more than a first call gets."""
        self._hurried: set[Attempt | None] = set()
        """The conventions under which the search is made as small as can be. None is for all."""
        self.attempts: list[Attempt] = []
        """Every convention that has been tried."""

    def run(self, choices: Sequence[Choice], most_work: int) -> list[Attempt]:
        """Return the conventions that fit, the best first. Only a weak best has any after it.

        New conventions enter until half of the work is spent.
        """
        began = self._trials.work
        waiting = [(_FAULTS_PER_COST * each.cost, at) for at, each in enumerate(choices)]
        heapq.heapify(waiting)
        running: dict[int, Attempt] = {}
        finished: list[Attempt] = []
        while waiting and self._trials.work - began < most_work:
            handicap, at = heapq.heappop(waiting)
            if finished and handicap > _handicap(finished[0]) + _RIVALS_WITHIN:
                break
            if at not in running:
                is_late = self._trials.work - began > most_work / 2
                if is_late or _without_marks(choices[at].value) in self._dead_ends:
                    continue
                running[at] = Attempt(choices[at])
                self.attempts.append(running[at])
            attempt = running[at]
            if not self._has_finished(attempt):
                self._ask_next(attempt)
                if attempt.asked == 1 and _is_miscalled(attempt):
                    self._ask_next(attempt)
                    if _is_miscalled(attempt):
                        self._dead_ends.add(_without_marks(attempt.choice.value))
                if not (_is_hopeless(attempt) or attempt.is_ruled_out):
                    heapq.heappush(waiting, (_handicap(attempt), at))
            elif attempt.fits:
                finished.append(attempt)
                if finished[0].is_skilled or len(finished) > _MOST_RIVALS:
                    return finished
        unfinished = [running[at] for _, at in waiting if at in running]
        leaders = sorted(filter(_is_promising, unfinished), key=_faults_per_answer)
        legal = [each for each in leaders if each.reading and not each.evidence.illegal]
        likeliest = sorted(legal, key=lambda each: each.cost)
        for leader in [*leaders[:1], *likeliest][:_MOST_LATE_FINISHERS]:
            if not finished and self.finish(leader).fits:
                finished.append(leader)
        rivals = [each for each in leaders if each not in finished and each.fits]
        if finished:
            return sorted(finished + rivals, key=lambda each: bool(each.wrong_side))
        # With nothing better, one that plays for the wrong side shows why the program is in doubt.
        misled = sorted((each for each in running.values() if each.is_ruled_out), key=_handicap)
        return [each for each in misled[:1] if self.finish(each).fits]

    def enter(self, choice: Choice, is_slow: bool) -> Attempt:
        """Ask the test positions under one convention, until it is plain that it does not fit.

        A function that is known to be slow is asked only until it takes too long even in a hurry.
        """
        attempt = Attempt(choice)
        self.attempts.append(attempt)
        self._is_slow |= is_slow
        while not (self._has_finished(attempt) or _is_hopeless(attempt) or attempt.is_ruled_out):
            self._ask_next(attempt)
            if is_slow and attempt.timeouts > attempt.was_shortened:
                break
        if attempt.timeouts:
            self._watch_both_seats(attempt)
        return attempt

    def finish(self, attempt: Attempt, works_longer: bool = False) -> Attempt:
        """Ask the rest of the test positions under one convention, unless it is hopeless.

        A slow convention gets a second allowance of work if `works_longer` is true.
        """
        if works_longer:
            attempt.work = 0
        while not self._has_finished(attempt) and not _is_hopeless(attempt):
            self._ask_next(attempt)
        return attempt

    def _has_finished(self, attempt: Attempt) -> bool:
        is_slow = attempt.work > WORK_FOR_A_CONVENTION and len(attempt.replies) >= FEWEST_ANSWERS
        is_slow |= self._trials.work > WORK_IN_ALL
        return is_slow or attempt.asked == len(self._questions_for(attempt))

    def _questions_for(self, attempt: Attempt) -> list[TrialQuestion]:
        return self._for_a_replay if replays_in(attempt.choice.value) else self._questions

    def _ask_next(self, attempt: Attempt) -> None:
        question, convention = self._questions_for(attempt)[attempt.asked], attempt.choice.value
        key = repr(_as_seen_by_mover(convention, question)), question
        if key not in self._replies:
            is_first = not (attempt.reading or attempt.timeouts or self._is_slow)
            is_hurried, before = self._hurried & {attempt, None}, self._trials.work
            trial = self._trials.run(
                partial(ask, self.code, convention, question.position),
                WORK_FOR_A_FIRST_CALL if is_first else WORK_FOR_A_CALL,
                1 if is_hurried else self._depth_in(question.position),
                seed=attempt.asked,
                rounds=_PLAYOUTS_IN_A_HURRY if is_hurried else FEW_PLAYOUTS,
            )
            work = self._trials.work - before
            attempt.work += work
            attempt.was_shortened |= trial.was_shortened
            if work > _WORK_BEFORE_HURRYING and self._depth and attempt.asked < FEWEST_ANSWERS:
                self._hurried.add(attempt if trial.error else None)  # A wrong call may never end.
            if isinstance(trial.error, OutOfWork):
                attempt.timeouts += 1
                attempt.asked += not is_first
                return
            self._is_slow |= not trial.error and work > WORK_FOR_A_FIRST_CALL
            self._replies[key] = _reply(trial, attempt.reading)
        attempt.add(question, self._replies[key])
        attempt.asked += 1
        if len(attempt.replies) == FEWEST_ANSWERS and attempt.reading:
            self._try_the_start(attempt)
        legal = sum(move is not None for move in attempt.moves.values())
        if legal == _LEGAL_BEFORE_WATCHING:
            self._watch_both_seats(attempt)

    def _watch_both_seats(self, attempt: Attempt) -> None:
        convention = attempt.choice.value
        is_a_grid = convention.board.shape in GRID_SHAPES and not convention.board.is_sparse
        if is_a_grid and not attempt.tried:
            # A slow program may take long to try its first move.
            work = max(_WORK_FOR_WATCHING, attempt.work // (2 * len(attempt.replies) or 4))
            for each in self._watched:
                tried = attempt.tried.setdefault(each.position.player, set())
                if tried <= {Tried.OPPONENTS} or gets_no_reply(tried):
                    tried |= self._watch(convention, each, work)

    def _try_the_start(self, attempt: Attempt) -> None:
        first_move = partial(play, self.code, attempt.convention, self._start)
        trial = self._trials.run(first_move, _WORK_FOR_THE_START, self._depth_in(self._start))
        attempt.fails_at_the_start = bool(trial.error) and not isinstance(trial.error, OutOfWork)
        convention = attempt.convention
        if convention.instance and (learnt := self._watch_side(convention, self._start).changes()):
            later = self._watch_side(convention, self._watched[0].position)
            kept = later.after.keys() - later.changes().keys()
            forgotten = [name for name in learnt if name in kept]
            attempt.forgets = next((n for n in forgotten if later.after[n] != learnt[n]), "")

    def _watch_side(self, convention: Convention, position: Position) -> SideWatcher:
        watcher = SideWatcher(convention.function)
        call = partial(ask, self.code, convention, position, watches_changes=False)
        self._trials.run(call, _WORK_FOR_WATCHING, self._depth, watch=watcher.look)
        return watcher

    def _watch(self, convention: Convention, question: TrialQuestion, work: int) -> set[Tried]:
        """Return the pieces that the program tries in a position."""
        key = repr(_as_seen_by_mover(convention, question)), question
        if key not in self._tried:
            watcher = Watcher(self.code, convention, question.position)
            call = partial(ask, self.code, convention, question.position, watches_changes=False)
            self._trials.run(call, work, self._depth, watch=watcher.look)
            self._tried[key] = watcher.tried
        return self._tried[key]

    def _depth_in(self, position: Position) -> int | None:
        return 1 if self._depth and len(position.legal_moves()) > MANY_MOVES else self._depth


def _to_watch(questions: Sequence[TrialQuestion]) -> list[TrialQuestion]:
    """Pick the positions in which a search is watched, for each player.

    The first are early ones with no win to cut it short. In the last, all of it can be seen.
    """
    watched = []
    for player in (0, 1):
        own = [each for each in questions if each.position.player == player]
        own = [each for each in own if len(each.position.history) > 1]
        own.sort(key=lambda each: (each.kind is not Kind.QUIET, len(each.position.history)))
        blocks = [each for each in own if each.kind is Kind.BLOCK]
        blocks.sort(key=lambda each: len(each.position.legal_moves()))
        watched += own[:_WATCHED_FOR_EACH_PLAYER] + blocks[:1]
    return watched


def _quickest_first(questions: Sequence[TrialQuestion]) -> list[TrialQuestion]:
    """Put the positions with many moves last, and first a few with the very fewest.

    Most conventions drop out in those, and a slow program is asked only the first few.
    """
    moves = {each: len(each.position.legal_moves()) for each in questions}
    first = [each for each in sorted(moves, key=moves.__getitem__) if each.right][:_QUICKEST_FIRST]
    rest = [each for each in questions if each not in first]
    return first + sorted(rest, key=lambda each: moves[each] > MANY_MOVES)


def _reply(trial: Trial, reading: Reading | None) -> TrialReply:
    """Return what a trial of `ask` shows. `reading` is the best one so far."""
    if trial.error:
        return TrialReply({}, None, trial.error, trial.entered)
    answer: Answer = trial.value
    moves = answer.readings()
    # A move that is left in a variable may happen to equal what was there before.
    if reading and (move := answer.move(reading)):
        moves[reading] = move
    miswritten = frozenset(each for each in moves if _is_miswritten(answer, each, moves[each]))
    return TrialReply(moves, answer.origins[Origin.ANSWER], None, trial.entered, miswritten)


def _is_miswritten(answer: Answer, reading: Reading, move: str) -> bool:
    """Tell whether a program made its move on a grid with another mark than it was given."""
    form, position = answer.form, answer.position
    has_plain_cells = form.shape in GRID_SHAPES and not form.attribute
    if reading.notation.style is not Style.BOARD or not has_plain_cells:
        return False
    marks = form.marks[::-1] if form.is_relative and position.player else form.marks
    with suppress(Exception):  # The program's own objects may raise anything.
        fixed = replace(form, marks=marks, is_relative=False)
        boards = answer.value(reading), spell_board(answer.code, fixed, position.play(move))
        left, expected = (each.tolist() if hasattr(each, "tolist") else each for each in boards)
        return bool(left != expected)
    return False


def _is_miscalled(attempt: Attempt) -> bool:
    """Tell whether every call failed in a way that other marks would not mend.

    An error about None is not such a way: it may come of finding no move.
    """
    errors = [reply.error for reply in attempt.replies.values()]
    kinds = AttributeError, ImportError, NameError, NotKnownError, TypeError
    is_each_such = all(isinstance(each, kinds) and "NoneType" not in str(each) for each in errors)
    return is_each_such and not attempt.timeouts


def _without_marks(convention: Convention) -> str:
    """Return a text that is the same for conventions which differ only in marks and way up."""
    form = convention.board
    kinds = [type(each) for each in (form.empty, *form.marks)]
    return repr((replace(convention, board=BoardForm(form.shape, form.container)), kinds))


def _as_seen_by_mover(convention: Convention, question: TrialQuestion) -> Convention:
    """Return a convention with relative marks that makes the same call in one position."""
    form = convention.board
    if form.is_relative or form.shape not in GRID_SHAPES:
        return convention
    marks = form.marks[::-1] if question.position.player else form.marks
    return replace(convention, board=replace(form, marks=marks, is_relative=True))


def _handicap(attempt: Attempt) -> float:
    may_be_stuck = attempt.timeouts and not attempt.replies
    return attempt.faults + _FAULTS_PER_COST * (attempt.cost + (1.5 if may_be_stuck else 0))


def _is_hopeless(attempt: Attempt) -> bool:
    illegal = sum(move is None for move in attempt.moves.values())
    answered = len(attempt.replies)
    return illegal > 1 + answered / 3 or attempt.timeouts > 2 + answered / 4


def _is_promising(attempt: Attempt) -> bool:
    return bool(attempt.reading or attempt.timeouts) and not _is_hopeless(attempt)


def _faults_per_answer(attempt: Attempt) -> float:
    return (_handicap(attempt) + 2) / (len(attempt.replies) + 1)
