"""`arena examine`: putting an exam to an agent, and counting its blunders."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from arena.analysis.asking import Asker, Failure
from arena.analysis.comparison import Comparison
from arena.analysis.exam import Exam, Question, latest_first
from arena.analysis.judge import BlunderKind, Judge, Judgement, Verdict
from arena.analysis.subscriptable import Subscriptable
from arena.core.agent import Agent, ForfeitError
from arena.core.display import Finding
from arena.core.limits import Limits
from arena.core.position import Position
from arena.core.record import Termination
from arena.search.searcher import MAX_DEPTH

MOST_EXAMPLES = 10


@dataclass(frozen=True)
class ExamBlunder(Subscriptable):
    """An entry of `Examination.examples`: a blunder, and the line of play that shows it."""

    position: str
    """The position, as text that `arena.position` reads."""
    played: str
    better: list[str]
    """The moves that are known to keep the win or the draw that the blunder threw away."""
    depth: int | None
    """How many plies a search needs to prove that another move was better.

    It is None if finding that out took too much searching.
    """
    kind: BlunderKind | None
    line: list[str]
    """The line of play that shows why the move is a blunder.

    It is either the blunder and the loss that follows, or the win that the agent missed.
    """


@dataclass(frozen=True)
class Examination(Finding):
    """What `arena.examine` returns: an agent's mistakes, and how far ahead it sees."""

    asked: int
    exhaustive: bool
    """Whether the agent was asked for a move in every unfinished position of the game."""
    blunders: int
    """In how many positions the agent may play a move that throws away a win or a draw."""
    forfeits: int
    accuracy: float | None
    """The share of the agent's answers that are right, out of those that could be judged.

    It is None if no answer could be judged.
    """
    missed_wins: int
    """In how many positions the agent may pass over a move that wins at once.

    A position counts even if the agent's own move still wins later.
    """
    horizon: int | None
    """How many plies ahead the agent sees: one less than it takes to see its most obvious blunder.

    It is None if that number of plies is not known for any blunder. It is also None if a more
    obvious blunder could have gone unseen, behind a forfeit or a move that was too hard to solve.
    """
    examples: list[ExamBlunder]
    """A few of the agent's blunders, starting with those that take the fewest plies to see."""
    depths: list[dict[str, int]]
    """How many of the agent's blunders take each number of plies to see.

    Each entry is a dict with the keys "depth" and "blunders".
    """
    unjudged: int
    """How many of the agent's moves were too hard to solve, and so count neither way."""
    abandoned: int
    """How many positions the agent was never asked, because it had hung or died too often.

    They are included in the count of its forfeits.
    """
    first_forfeit: Failure | None
    judged: int
    """In how many positions the agent was right, blundered or failed to give a legal move.

    This leaves out the moves that were too hard to solve, and the positions that were never asked.
    """
    horizon_at_least: int | None
    """How many plies ahead the agent is shown to see, at the least, where it gave a move.

    A search of this depth finds no fault in any of its moves, even those that were too hard to
    solve. It is None if no search of any depth finds a fault.
    """
    timeouts: int
    """In how many positions the agent forfeited by taking too long.

    If all of its forfeits were timeouts, the positions that it was then never asked count too.
    """
    agreement: float | None = None
    """The share of positions in which its move is among the choices of the agent given as `like`.

    It is None if no such agent was given.
    """
    work: float | None = None
    """Its nodes over those of the agent given as `like`, or None unless both were counted."""
    comparison: Comparison | None = None
    """The figures and examples behind `agreement` and `work`."""


def examine_agent(
    exam: Exam,
    agent: Agent,
    lists_its_choices: bool,
    limits: Limits,
    seed: int = 0,
    progress: Callable[[list[Question]], Iterable[Question]] = iter,
) -> Examination:
    """Ask `agent` for a move in each position of `exam`, and return a report of its mistakes.

    If the agent can list every move that it might play, it is judged on all of them.
    """
    asker, judge = Asker(agent, lists_its_choices, limits, seed), exam.judge()
    blunders: list[tuple[Judgement, Question]] = []
    in_doubt: list[tuple[Position, list[str]]] = []
    first_forfeit = None
    forfeits = timeouts = abandoned = missed_wins = unjudged = 0
    for question in progress(sorted(exam.questions, key=latest_first)):
        position = question.position
        if asker.has_given_up:
            abandoned += 1
            continue
        try:
            moves = asker.choices(position)
        except ForfeitError as forfeit:
            forfeits += 1
            timeouts += forfeit.termination == Termination.TIMEOUT
            first_forfeit = first_forfeit or Failure.of(position, forfeit)
            continue
        if question.value in ("win", None) and question.immediate_wins:
            missed_wins += not question.immediate_wins.issuperset(moves)
        answers = judge.judge_moves(position, moves, question.value, question.answers)
        not_right = [each for each in answers if each.verdict is not Verdict.RIGHT]
        if wrong := [each for each in not_right if each.verdict is Verdict.BLUNDER]:
            blunders.append((min(wrong, key=lambda each: (_depth_of(each), each.move)), question))
        elif not_right:
            unjudged += 1
        if unproved := [each.move for each in not_right if each.proof is None]:
            in_doubt.append((position, unproved))

    blunders.sort(key=lambda pair: (_depth_of(pair[0]), len(pair[0].position.history)))
    depths = Counter(blunder.depth for blunder, _ in blunders if blunder.depth)
    at_most = min(depths) - 1 if depths else None
    at_least = _horizon_at_least(judge, in_doubt, at_most)
    could_see_less = at_least != at_most or (forfeits > 0 and at_most != 0)
    asked = len(exam.questions)
    judged = asked - unjudged - abandoned
    return Examination(
        asked=asked,
        exhaustive=exam.source == "all",
        blunders=len(blunders),
        forfeits=forfeits + abandoned,
        accuracy=1 - (len(blunders) + forfeits) / judged if judged else None,
        missed_wins=missed_wins,
        horizon=None if could_see_less else at_most,
        examples=[_example(judge, *pair) for pair in blunders[:MOST_EXAMPLES]],
        depths=[{"depth": depth, "blunders": count} for depth, count in depths.items()],
        unjudged=unjudged,
        abandoned=abandoned,
        first_forfeit=first_forfeit,
        judged=judged,
        horizon_at_least=at_least,
        timeouts=timeouts + abandoned if timeouts == forfeits else timeouts,
    )


def _depth_of(blunder: Judgement) -> float:
    return blunder.depth or math.inf


def _example(judge: Judge, blunder: Judgement, question: Question) -> ExamBlunder:
    blunder = judge.with_better_moves(blunder, question.answers)
    return ExamBlunder(
        position=blunder.position.text,
        played=blunder.move,
        better=list(blunder.better),
        depth=blunder.depth,
        kind=blunder.kind,
        line=judge.line_of_proof(blunder),
    )


def _horizon_at_least(
    judge: Judge, in_doubt: list[tuple[Position, list[str]]], at_most: int | None
) -> int | None:
    """Return the greatest depth at which a search finds no fault in any of the doubtful moves.

    Those are the moves that are not known to be right, but that no search has yet shown to be
    wrong. The result is no more than `at_most`. It is None if no depth shows a fault.
    """
    plies = MAX_DEPTH if at_most is None else at_most
    for position, moves in in_doubt:
        plies = judge.depth_without_blunder(position, moves, plies)
    return None if plies == MAX_DEPTH else plies
