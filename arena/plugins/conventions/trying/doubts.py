"""Why a convention that was found cannot be trusted, or why none was found.

Each reason is the rest of a sentence that begins with the name of the program's file.
"""

import inspect
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from arena.core.errors import describe_exception, printable
from arena.core.messages import listed
from arena.plugins.conventions.convention import values_in
from arena.plugins.conventions.playing.notation import PAIR_STYLES
from arena.plugins.conventions.positions.evidence import Evidence
from arena.plugins.conventions.trying.attempts import BEYOND_LUCK, FEWEST_ANSWERS, Attempt
from arena.plugins.conventions.trying.trials import Stopped
from arena.plugins.scripts.stand_ins import NotKnownError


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
        return _doubt_about_time(name)
    return doubt_about_reading(name) if attempt.is_read_by_chance else None


def _needs_no_test(attempt: Attempt) -> bool:
    """Tell whether a program's own game has shown how to read it, and how to seat it either way."""
    choice = attempt.choice
    if {each.notation.style for each in choice.readings} >= {*PAIR_STYLES}:
        return False  # All its moves were on the diagonal.
    return len(choice.seats) == 2 or choice.value.board.is_relative or attempt.alternates


def _doubt_about_time(name: str) -> Doubt:
    reason = f"could not be tried out, as {name} takes too long over a move"
    return Doubt(f"{reason}. A program that is given an interface needs no trial", "function")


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
