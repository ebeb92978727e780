"""Why a convention that was found cannot be trusted, or why none was found.

Each reason is the rest of a sentence that begins with the name of the program's file.
"""

import inspect
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from arena.core.errors import describe_exception, printable
from arena.core.messages import listed
from arena.plugins.conventions.convention import Convention, Origin, Role, values_in
from arena.plugins.conventions.playing.notation import PAIR_STYLES
from arena.plugins.conventions.positions.evidence import SIGNIFICANCE, Evidence, Kind, TrialVerdict
from arena.plugins.conventions.trying.attempts import BEYOND_LUCK, FEWEST_ANSWERS, Attempt
from arena.plugins.conventions.trying.trials import Stopped
from arena.plugins.conventions.trying.watching import Tried
from arena.plugins.scripts.stand_ins import NotKnownError

_LIKELY_COST = 3
"""A convention that costs more than this is not one that the program's text suggests."""
_FAULTS_THAT_COUNT = 2
_FEWEST_OF_A_KIND = 4


class Doubt(NamedTuple):
    """A reason not to judge a program by the way in which it was called."""

    reason: str
    part: str
    """The part of the convention that is in doubt."""
    is_in_the_file: bool = False
    """Whether it seems to come of a bug in the program's own call, and not of Arena's."""


def doubt_about_seen_call(name: str, attempt: Attempt) -> Doubt | None:
    """Return what is in doubt about a convention that makes the calls of the program's own game."""
    if doubt := _doubt_about_state(name, attempt):
        return doubt
    if attempt.choice.guesses and not attempt.is_flawless:
        return _doubt_about_guesses(name, attempt)
    if attempt.is_skilled:
        return None
    if attempt.evidence.asked < FEWEST_ANSWERS and not _needs_no_test(attempt):
        return _doubt_about_time(name)
    return _doubt_about_reading(name) if attempt.is_read_by_chance else None


def _needs_no_test(attempt: Attempt) -> bool:
    """Tell whether a program's own game has shown how to read it, and how to seat it either way."""
    choice = attempt.choice
    if {each.notation.style for each in choice.readings} >= {*PAIR_STYLES}:
        return False  # All its moves were on the diagonal.
    return len(choice.seats) == 2 or choice.value.board.is_relative or attempt.alternates


def _doubt_about_time(name: str) -> Doubt:
    reason = f"could not be tried out, as {name} takes too long over a move"
    return Doubt(f"{reason}. A program that is given an interface needs no trial", "function")


def _doubt_about_guesses(name: str, attempt: Attempt) -> Doubt:
    guesses = listed([*dict.fromkeys(attempt.choice.guesses)])
    return Doubt(f"does not show what {name} should be given as {guesses}", "arguments")


def _doubt_about_reading(name: str) -> Doubt:
    return Doubt(f"gave no moves that show how the answer of {name} is to be read", "answer")


def _doubt_about_state(name: str, best: Attempt) -> Doubt | None:
    """Return a doubt if a function is not told all about the position, or about its side."""
    if best.stale:
        stale = listed(sorted(best.stale))
        reason = f"changes {stale} during its game, and Arena could not do the same for {name}"
        return Doubt(reason, "board")
    if best.wrong_side:
        reason = f"could not be told which side it plays: when {name} is called, {best.wrong_side}"
        return Doubt(reason, "marks")
    if side := side_played_badly(best):
        return Doubt(
            f"seems to play only one side: {name} plays badly as the {side} player", "marks"
        )
    return None


def doubt_about(name: str, best: Attempt, rivals: Sequence[Attempt]) -> Doubt | None:
    """Return what is in doubt about the best of the conventions that Arena has guessed."""
    choice = best.choice
    if doubt := _doubt_about_state(name, best):
        return doubt
    # A variable may hold a good move that is not the program's, such as the first that it tries.
    is_plain = best.convention.reading.origin in (Origin.ANSWER, Origin.BOARD)
    if best.fails_at_the_start and not (best.is_flawless and is_plain):
        return Doubt(f"gave no first move when {name} was called", "board")
    if best.is_flawless:
        return None
    if choice.guesses:
        return _doubt_about_guesses(name, best)
    if _may_have_swapped_marks(best):
        reason = f"blocks where it could win, and {name} is too slow to show which mark is its own"
        return Doubt(reason, "marks")
    if best.is_skilled:
        if habit := _one_sided_habit(best):
            reason = (
                f"{habit} when {name} is called, and Arena cannot tell whether that is how it "
                "plays or it sees only one player's pieces"
            )
            return Doubt(reason, "marks")
        return None
    if choice.is_against_file:
        return Doubt(f"gives legal moves only if {name} is called unlike in the file", "arguments")
    if best.is_read_by_chance or _reads_a_constant(best):
        return _doubt_about_reading(name)
    return next(filter(None, (_doubt_from_rival(name, best, each) for each in rivals)), None)


def _may_have_swapped_marks(attempt: Attempt) -> bool:
    """Tell whether a slow program plays as it would with swapped marks, and was not watched."""
    evidence = attempt.evidence
    unwatched = [player for player in (0, 1) if Tried.OWN not in attempt.tried.get(player, ())]
    return evidence.asked < 2 * FEWEST_ANSWERS and any(map(evidence.never_wins_a_race, unwatched))


def _doubt_from_rival(name: str, best: Attempt, rival: Attempt) -> Doubt | None:
    """Return a doubt if a weak program might just as well be meant to follow another convention."""
    part = part_that_differs(best.convention, rival.convention)
    if rival.choice.is_against_file and not best.choice.is_against_file:
        is_better = rival.is_skilled and rival.evidence.is_clearly_better_than(best.evidence)
        if not is_better or best.evidence.chance < SIGNIFICANCE:
            return None
        part = part or "marks"
        return Doubt(f"plays well only if {name} gets other {part} than the file gives it", part)
    is_as_likely = rival.cost <= best.cost and rival.evidence.illegal <= best.evidence.illegal
    plays_better = part != "marks" and rival.faults + _FAULTS_THAT_COUNT <= best.faults
    if not part or not (is_as_likely or plays_better) or rival.plays_as(best):
        return None
    # Wrong arguments seldom leave any skill, as wrong marks or an upturned board may.
    if part == "arguments" and not plays_better and best.evidence.chance < SIGNIFICANCE:
        return None
    if best.evidence.is_clearly_better_than(rival.evidence):
        return None
    return Doubt(f"gave no moves that settle the {part} of {name}, on which its play depends", part)


def _reads_a_constant(attempt: Attempt) -> bool:
    """Tell whether the part of the answer that is read never changes, as in `return column, 0`."""
    is_a_part = bool(attempt.convention.reading.path)
    return is_a_part and len(set(attempt.moves.values()) - {None}) == 1


def _one_sided_habit(attempt: Attempt) -> str:
    """Say how a program plays as it would if one of the marks were wrong, or return "".

    To block and never win is such a sign. To win and never block is common in a weak program, so
    that counts only if the convention is an unlikely one too.
    """
    if attempt.alternates and not attempt.choice.cost:
        return ""  # Its search was seen to use both marks, so the habit is its own.
    verdicts = attempt.evidence.verdicts

    def share_wrong(kind: Kind) -> float:
        """The share of such questions that it got wrong. With too few of them, it is even."""
        asked = [verdict for question, verdict in verdicts.items() if question.kind is kind]
        return (
            asked.count(TrialVerdict.WRONG) / len(asked) if len(asked) >= _FEWEST_OF_A_KIND else 0.5
        )

    is_unlikely = attempt.choice.cost > _LIKELY_COST
    wins, blocks = share_wrong(Kind.WIN), share_wrong(Kind.BLOCK)
    if wins > 0.5 and blocks == 0:
        return "blocks but misses most wins"
    return "wins but misses most blocks" if is_unlikely and blocks > 0.5 and wins == 0 else ""


def side_played_badly(attempt: Attempt) -> str:
    """Return "first" or "second" if the program shows skill for the other player only.

    If its own game was seen to call it so in both seats, then that is simply how it plays.
    """
    if len(attempt.choice.seats) == 2:
        return ""
    verdicts = attempt.evidence.verdicts
    first, second = (
        Evidence({q: verdict for q, verdict in verdicts.items() if q.position.player == player})
        for player in (0, 1)
    )
    for side, bad, good in (("first", first, second), ("second", second, first)):
        if (
            bad.asked
            and good.chance < BEYOND_LUCK
            and bad.right / bad.asked < good.right / good.asked / 4
        ):
            return side
    return ""


def part_that_differs(one: Convention, other: Convention) -> str:
    """Name a part in which two conventions differ, or return "" if both mean the same."""
    form, other_form = one.board, other.board
    if replace(form, marks=other_form.marks, is_relative=other_form.is_relative) != other_form:
        return "board"
    if one.reading != other.reading:
        return "answer"
    if replace(one, board=other_form) != other:
        return "arguments"
    # A program that is told its own mark can play under either.
    is_told = any(value is Role.MOVER for value in values_in(one))
    return "" if is_told and set(form.marks) == set(other_form.marks) else "marks"


def why_no_fit(name: str, attempts: Sequence[Attempt]) -> Doubt:
    """Return what went wrong when a function was tried, going by the attempt that got furthest."""
    nearest = nearest_of(attempts)
    replies = [reply for attempt in attempts for reply in attempt.replies.values()]
    for error in (reply.error for reply in replies):
        if isinstance(error, NotKnownError) and error.why.opens_a_window:
            reason = f"reads from its window, as from buttons or a menu. In {name}, {error}"
            return Doubt(reason, "board")
        if isinstance(error, NotKnownError):
            return Doubt(f"cannot be played as it is. In {name}, {error}", "function")
        if isinstance(error, ImportError):
            return Doubt(
                f"needs a library that is missing: {describe_exception(error)}", "function"
            )
    if nearest.timeouts > 1 or not nearest.replies:
        return _doubt_about_time(name)
    outcome = how_it_failed(nearest)
    reason = (
        "fits none of the ways of calling it that Arena tried, which need not be its fault. "
        f"In the nearest, a call of {name}, {outcome}"
    )
    if "NoneType" in outcome and any(each is None for each in values_in(nearest.convention)):
        reason += ". That None may be one that Arena gave for a value that it could not work out"
    has_errors = any(reply.error for reply in nearest.replies.values())
    return Doubt(reason, "board" if has_errors else "answer")


def how_it_failed(attempt: Attempt) -> str:
    """Return a clause that says what a function did in place of giving a legal move."""
    failures = [attempt.replies[each] for each, move in attempt.moves.items() if move is None]
    if errors := Counter(_describe(each.error) for each in failures if each.error):
        return errors.most_common(1)[0][0]
    if not failures:
        return "it took too long" if attempt.timeouts else "it gave too few answers"
    if inspect.iscoroutine(failures[0].returned):
        return "it turned out to be async, which needs an interface"
    if failures[0].returned is None:
        return (
            "it returned None and made no move that Arena could see. It may wait for a "
            "condition, such as whose turn it is, or hand its move to a queue or a callback"
        )
    return f"it answered {printable(repr(failures[0].returned), 40)}, which is no legal move"


def _describe(error: BaseException) -> str:
    return str(error) if isinstance(error, Stopped) else f"it raised {describe_exception(error)}"


def nearest_of(attempts: Sequence[Attempt]) -> Attempt:
    """Return the attempt that got furthest: with the most legal moves, or else with no error."""

    def progress(attempt: Attempt) -> tuple[int, ...]:
        evidence, replies = attempt.evidence, attempt.replies.values()
        legal = evidence.asked - evidence.illegal if evidence.chance_legal < 0.05 else 0
        returns = any(not reply.error for reply in replies)
        return legal, attempt.timeouts > 1, returns, len(attempt.entered)

    return max(attempts, key=progress)
