"""Putting an exam to an agent, and marking its answers."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from arena.analysis.asking import Asker
from arena.analysis.exam import Exam
from arena.analysis.judge import Blunder, Judge, Question
from arena.analysis.verdict import Subscriptable
from arena.core.agent import Agent, ForfeitError
from arena.core.display import Finding
from arena.core.limits import Limits
from arena.core.record import Termination
from arena.search.deepening import MAX_DEPTH

EXAMPLES = 10


@dataclass(frozen=True)
class Failure(Subscriptable):
    position: str
    cause: str
    trace: str


@dataclass(frozen=True)
class Examination(Finding):
    """What `arena.examine` returns."""

    asked: int
    exhaustive: bool
    """Every unfinished position of the game was asked."""
    blunders: int
    """The positions in which it may worsen the exact value."""
    forfeits: int
    accuracy: float | None
    """The share of the `judged` answers that are right. None if none was judged."""
    missed_wins: int
    """The positions with a win in one that it may not take, blunder or not."""
    horizon: int | None
    """The least depth of a blunder, less 1. None if no blunder has a depth, or if an answer that
    is out of reach could be a shallower one."""
    examples: list[Blunder]
    """The shallowest first."""
    depths: list[dict[str, int]]
    """How many `blunders` there are of each `depth`."""
    unjudged: int
    """The positions where its move could not be solved, and so counts neither way."""
    abandoned: int
    """The forfeits in positions that it never saw, since it had hung or died too often."""
    first_forfeit: Failure | None
    judged: int
    """The positions in which it was right, blundered or forfeited: all but the `unjudged` and the
    `abandoned`."""
    horizon_at_least: int | None
    """No answer is a blunder of this depth or less, judged or not. None if that is any depth."""
    timeouts: int
    """The `forfeits` by the watchdog, with those `abandoned` if all the others are."""


class _Slip(NamedTuple):
    depth: float
    """Infinite where it is not known."""
    question: Question
    move: str


def examine_agent(
    exam: Exam,
    agent: Agent,
    states_choices: bool,
    limits: Limits,
    seed: int = 0,
    progress: Callable[[list[Question]], Iterable[Question]] = iter,
) -> Examination:
    asker, judge = Asker(agent, states_choices, limits, seed), Judge(exam.game, exam.max_nodes)
    slips: list[_Slip] = []
    in_doubt: list[tuple[Question, list[str]]] = []
    first_forfeit = None
    forfeits = timeouts = abandoned = missed_wins = unjudged = 0
    for question in progress(sorted(exam.questions, key=_latest_first)):
        if asker.has_given_up:
            abandoned += 1
            continue
        try:
            moves = asker.choices(question.position)
        except ForfeitError as forfeit:
            forfeits += 1
            timeouts += forfeit.termination == Termination.TIMEOUT
            cause = f"{forfeit.termination}: {forfeit.detail}"
            first_forfeit = first_forfeit or Failure(question.position.text, cause, forfeit.trace)
            continue
        if question.value in ("win", None) and question.wins_in_one:
            missed_wins += not question.wins_in_one.issuperset(moves)
        blunders = judge.blunders(question, moves)
        unjudged += blunders is None
        proofs = judge.proofs(question, blunders or [])
        if proofs:
            depth, move = min((p.depth if p else math.inf, m) for m, p in proofs.items())
            slips.append(_Slip(depth, question, move))
        not_right = [move for move in moves if question.is_blunder.get(move) is not False]
        if unexplained := [move for move in not_right if not proofs.get(move)]:
            in_doubt.append((question, unexplained))

    slips.sort(key=lambda slip: (slip.depth, len(slip.question.position.history)))
    depths = Counter(int(slip.depth) for slip in slips if slip.depth < math.inf)
    at_most = min(depths) - 1 if depths else None
    at_least = _horizon_at_least(judge, in_doubt, at_most)
    asked = len(exam.questions)
    judged = asked - unjudged - abandoned
    return Examination(
        asked=asked,
        exhaustive=exam.source == "all",
        blunders=len(slips),
        forfeits=forfeits + abandoned,
        accuracy=1 - (len(slips) + forfeits) / judged if judged else None,
        missed_wins=missed_wins,
        horizon=at_most if at_least == at_most else None,
        examples=[judge.describe(slip.question, slip.move) for slip in slips[:EXAMPLES]],
        depths=[{"depth": depth, "blunders": count} for depth, count in depths.items()],
        unjudged=unjudged,
        abandoned=abandoned,
        first_forfeit=first_forfeit,
        judged=judged,
        horizon_at_least=at_least,
        timeouts=timeouts + abandoned if timeouts == forfeits else timeouts,
    )


def _horizon_at_least(
    judge: Judge, in_doubt: list[tuple[Question, list[str]]], at_most: int | None
) -> int | None:
    """Lower the horizon that the blunders allow, until the moves `in_doubt` bear it out too."""
    plies = MAX_DEPTH if at_most is None else at_most
    for question, moves in in_doubt:
        plies = judge.plies_cleared(question, moves, plies)
    return None if plies == MAX_DEPTH else plies


def _latest_first(question: Question) -> tuple[int, int]:
    """A slow agent answers what it can before it runs out of time, and seldom changes seat."""
    return -len(question.position.history), question.position.player
