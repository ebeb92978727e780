"""Why a convention that was found cannot be trusted, or why none was found.

Each reason is the rest of a sentence that begins with the name of the program's file. An
error that may come of Arena's own guess is not shown, as it would send the author after a bug that
is not there.
"""

import inspect
import traceback
from collections.abc import Sequence
from typing import NamedTuple

from arena.core.errors import describe_exception, file_and_line, printable
from arena.core.messages import listed
from arena.core.user_code import is_user_file
from arena.plugins.conventions.playing.notation import PAIR_STYLES
from arena.plugins.conventions.positions.evidence import SIGNIFICANCE, Evidence
from arena.plugins.conventions.trying.attempts import (
    BEYOND_LUCK,
    FEWEST_ANSWERS,
    Attempt,
    TrialReply,
)
from arena.plugins.conventions.trying.containment import Stopped
from arena.plugins.scripts.stand_ins import NotKnownError

_TOO_SLOW = "it takes too long for Arena to try it out. With an interface, it needs no trial"


class Doubt(NamedTuple):
    """A reason not to judge a program by the way in which it was called."""

    reason: str
    part: str
    """The part of the convention that is in doubt."""
    is_in_the_file: bool = False
    """Whether it seems to come of a bug in the program's own call, and not of Arena's."""


def doubt_about_seen_call(name: str, attempt: Attempt) -> Doubt | None:
    """Return what is in doubt about a convention that makes the calls of the program's own game."""
    if doubt := doubt_about_state(name, attempt):
        return doubt
    if attempt.choice.guesses and not attempt.is_flawless:
        return doubt_about_guesses(name, attempt)
    if attempt.is_skilled:
        return None
    if attempt.evidence.asked < FEWEST_ANSWERS and not _needs_no_test(attempt):
        return cannot_call(name, _TOO_SLOW, "function")
    return doubt_about_reading(name) if attempt.is_read_by_chance else None


def _needs_no_test(attempt: Attempt) -> bool:
    """Tell whether a program's own game has shown how to read it, and how to seat it either way."""
    choice = attempt.choice
    if {each.notation.style for each in choice.readings} >= {*PAIR_STYLES}:
        return False  # All its moves were on the diagonal.
    return len(choice.seats) == 2 or choice.value.board.is_relative or attempt.alternates


def doubt_about_guesses(name: str, attempt: Attempt) -> Doubt:
    """Return the doubt about a call in which some values were invented."""
    guesses = listed([*dict.fromkeys(attempt.choice.guesses)])
    return Doubt(f"does not show what {name} should be given as {guesses}", "arguments")


def doubt_about_reading(name: str) -> Doubt:
    """Return the doubt about an answer that could be read in more than one way."""
    return Doubt(f"gave no moves that show how the answer of {name} is to be read", "answer")


def doubt_about_state(name: str, best: Attempt) -> Doubt | None:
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


def cannot_call(name: str, obstacle: str, part: str) -> Doubt:
    """Return the doubt about a function that seems to be the agent, and that gave no moves."""
    return Doubt(f"seems to choose its moves with {name}, but {obstacle}", part)


def why_no_fit(name: str, attempts: Sequence[Attempt]) -> Doubt:
    """Return what Arena could not supply or read, going by the attempt that got furthest."""
    for error in (reply.error for attempt in attempts for reply in attempt.replies.values()):
        if isinstance(error, NotKnownError):
            return cannot_call(
                name, str(error), "board" if error.why.opens_a_window else "function"
            )
        if isinstance(error, ImportError):
            return cannot_call(name, f"it raised {describe_exception(error)}", "function")
    nearest = nearest_of(attempts)
    failure = _first_failure(nearest)
    if nearest.timeouts > 1 or not failure:
        return cannot_call(name, _TOO_SLOW, "function")
    if not (error := failure.error):
        return cannot_call(name, how_it_failed(nearest), "answer")
    if isinstance(error, NameError):  # That may be a slip, or the start of its game may set it.
        obstacle = f"{error.name or 'a variable'} was not set when Arena called it"
        return cannot_call(name, obstacle + where_it_stopped(error), "function")
    if isinstance(error, Stopped | OSError):  # It asks a person, say, or lacks a file.
        return cannot_call(name, how_it_failed(nearest), "function")
    if nearest.choice.seats and _legal_beyond_luck(nearest):
        obstacle = f"in some test positions, called as in its own game, {how_it_failed(nearest)}"
        return cannot_call(name, obstacle, "board")
    obstacle = f"Arena could not work out what to give it{where_it_stopped(error)}"
    return cannot_call(name, obstacle, "arguments")


def where_it_stopped(error: BaseException) -> str:
    """Return a sentence to append, which quotes the line at which a trial failed, or else ""."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if is_user_file(frame.filename) and frame.line:
            place = file_and_line(frame.filename, frame.lineno or 0)
            return f". The nearest try stopped at `{printable(frame.line, 100)}`{place}"
    return ""


def how_it_failed(attempt: Attempt) -> str:
    """Return a clause that says what a function did in place of giving a legal move."""
    if not (failure := _first_failure(attempt)):
        return _TOO_SLOW
    if error := failure.error:
        return (
            str(error) if isinstance(error, Stopped) else f"it raised {describe_exception(error)}"
        )
    if inspect.iscoroutine(failure.returned):
        return "it is async, which needs an interface"
    if failure.returned is None:
        return "it returned None, and Arena could not see where it leaves its move"
    return f"Arena could not read its answer, {printable(repr(failure.returned), 40)}, as a move"


def _first_failure(attempt: Attempt) -> TrialReply | None:
    return next((attempt.replies[each] for each, move in attempt.moves.items() if not move), None)


def _legal_beyond_luck(attempt: Attempt) -> int:
    """Count an attempt's legal moves, or return 0 if luck could explain them."""
    evidence = attempt.evidence
    return evidence.asked - evidence.illegal if evidence.chance_legal < SIGNIFICANCE else 0


def nearest_of(attempts: Sequence[Attempt]) -> Attempt:
    """Return the attempt that got furthest: with the most legal moves, or else with no error."""

    def progress(attempt: Attempt) -> tuple[int, ...]:
        returns = any(not reply.error for reply in attempt.replies.values())
        return _legal_beyond_luck(attempt), attempt.timeouts > 1, returns, len(attempt.entered)

    return max(attempts, key=progress)
