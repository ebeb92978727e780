"""Setting an exam: positions whose answers are known, worked out once for any number of agents."""

import contextlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

from arena.analysis.graph import SMALL_GAME, GameGraph, estimated_lines
from arena.analysis.judge import Proof, Question
from arena.analysis.sample import SAMPLE, sample
from arena.analysis.verdict import worth
from arena.core.errors import OutOfReachError
from arena.core.game import Game
from arena.core.position import Position
from arena.core.scores import value_of

FEWEST_WITNESSES = 5
"""So many positions must hold a blunder of a depth, for a sample to test that depth."""


@dataclass(frozen=True)
class Exam:
    """It can be pickled, and so handed to other processes."""

    game: Game
    questions: list[Question]
    source: Literal["all", "sample", "file"]
    max_nodes: int | None
    """For each search about something that a question leaves open."""

    def tested_depths(self) -> list[int]:
        """The depths at which enough positions offer a blunder to catch an agent that stops a ply
        short. A deeper blunder cannot catch it out, and it sees the shallower ones."""
        witnesses = Counter(depth for each in self.questions for depth in _depths_offered(each))
        return sorted(depth for depth, count in witnesses.items() if count >= FEWEST_WITNESSES)


def _depths_offered(question: Question) -> set[int]:
    """To pass over a win in one tells against a horizon even where the move cannot be solved."""
    depths = {proof.depth for proof in question.proofs.values() if proof}
    unsolved = set(question.position.legal_moves()) - question.is_blunder.keys()
    return depths | {1} if unsolved and question.wins_in_one else depths


def set_exam(
    game: Game, positions: int | None = None, seed: int = 0, max_nodes: int | None = None
) -> Exam:
    """Every unfinished position of a small game, or else a sample of those that can be solved."""
    if not game.can_go_round and estimated_lines(game, (0, 1), games=3) < 1e18:
        with contextlib.suppress(OutOfReachError):
            graph = GameGraph(game, max(SMALL_GAME, 2 * (positions or 0)))
            every = [_answered(graph, n) for n, children in enumerate(graph.children) if children]
            chosen = _some(every, positions, seed)
            return Exam(game, chosen, "all" if chosen is every else "sample", max_nodes)
    nodes = game.max_nodes // 2000
    questions = sample(game, positions or SAMPLE, Random(seed), nodes)
    if not questions:
        raise OutOfReachError(
            f"No position of {game} was found that can be solved quickly and leaves a choice. "
            "Try another --seed, or give late positions with --file."
        )
    return Exam(game, questions, "sample", max_nodes or nodes)


def exam_of(
    game: Game, questions: list[Question], positions: int | None, seed: int, max_nodes: int | None
) -> Exam:
    """An exam of a file's questions. What they leave open is solved only if an agent plays it."""
    return Exam(game, _some(questions, positions, seed), "file", max_nodes)


def given_question(
    position: Position,
    score: int | None,
    best: Sequence[str],
    avoid: Sequence[str],
    margins: Mapping[str, int],
) -> Question:
    """A position with whichever answers a test suite gives for it."""

    def spelled(move: str) -> str:
        return position.play(move).history[-1]

    question = Question(position, None if score is None else value_of(score))
    if margins:
        question.value = value_of(max(margins.values()))
        for move, margin in margins.items():
            question.is_blunder[spelled(move)] = value_of(margin) != question.value
    if best or avoid:
        good = set(map(spelled, best) if best else position.legal_moves()) - {*map(spelled, avoid)}
        question.is_blunder = {move: move not in good for move in position.legal_moves()}
    return question


def _some(questions: list[Question], count: int | None, seed: int) -> list[Question]:
    return Random(seed).sample(questions, count) if count and count < len(questions) else questions


def _answered(graph: GameGraph, number: int) -> Question:
    position, winner = graph.positions[number], graph.winners[number]
    player = position.player
    question = Question(position, value_of(worth(winner, player)))
    missed = [Proof(graph.plies[number], "missed_win")] if winner == player else []
    for move, child in zip(position.legal_moves(), graph.children[number], strict=True):
        question.is_blunder[move] = graph.winners[child] != winner
        if question.is_blunder[move]:
            loses = graph.winners[child] == 1 - player
            question.proofs[move] = min([Proof(graph.plies[child] + 1, "loss")] * loses + missed)
    return question
