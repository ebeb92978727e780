"""`arena examine --like`: comparing an agent's moves and nodes with those of a model.

The model is any other agent, such as a teacher's own answer. It is asked first, by `ask_model`, and
its answers then serve for a whole class.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, Literal, Self

from arena.analysis.asking import Asker, Failure
from arena.analysis.exam import SAMPLE_SIZE, Exam, Question, latest_first
from arena.analysis.judge import Verdict
from arena.analysis.nodes import count_nodes
from arena.analysis.subscriptable import Subscriptable
from arena.core.agent import Agent, AgentSpec, ForfeitError
from arena.core.decision import ObservedMove
from arena.core.errors import InputError, quote
from arena.core.limits import Limits
from arena.core.position import Position
from arena.core.record import Termination
from arena.core.scores import Value

MOST_EXAMPLES = 10
CHANCE_OF_MISSING_A_TIE = 1e-4
"""How likely it may be, in one position, that a random model never shows one of its choices."""

Ties = Literal["listed", "seen", "solved", "unknown"]
"""How the moves that a model thinks equally good came to be known.

`listed`: it states them, and a slower win or a quicker loss counts too.
`seen`: it played them, with other seeds or other orders of the legal moves.
`solved`: it always plays one move and never blunders, so every move that is proved as good counts.
`unknown`: it always plays one move, and only that move counts.
"""


@dataclass(frozen=True)
class Model:
    """The answers of the agent with which others are compared. It can be pickled."""

    name: str
    questions: list[Question]
    choices: list[list[str]]
    """For each position, every move that the model may play."""
    ties: Ties
    nodes: list[int] | None
    """For each position, the nodes that the model searched; or None if they cannot be counted."""
    same_outcome: list[list[str]] | None = None
    """For each position, the moves that the model sees win or lose as its own do, soon or late."""

    def agrees_with(self, index: int, move: str) -> bool:
        """Whether a move is as good as the model's, in the position with this index."""
        alike = self.same_outcome[index] if self.same_outcome else []
        return move in self.choices[index] or move in alike


@dataclass(frozen=True)
class Difference(Subscriptable):
    """A position in which an agent plays a move that the model would not."""

    position: str
    played: str
    choices: list[str]
    """The moves that the model may play."""
    same_value: Value | None
    """The result under best play, if its move and the model's first are proved to share it."""
    nodes: int | None
    model_nodes: int | None


@dataclass(frozen=True)
class Comparison(Subscriptable):
    """How an agent's moves and nodes compare with a model's, in the same positions."""

    like: str
    """The model's name."""
    asked: int
    agreed: int
    """In how many positions the agent's move was one of the model's choices, or as good."""
    ties: Ties
    examples: list[Difference]
    """A few of the positions in which the moves differ, those with the fewest legal moves first."""
    nodes: int | None
    """The agent's nodes in all the positions that it answered, or None if they were not counted."""
    model_nodes: int | None
    """The model's nodes in those same positions, or None if they were not counted."""
    forfeits: int
    """In how many positions the agent gave no legal move, or was not asked because it had hung."""
    timeouts: int
    first_forfeit: Failure | None

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Rebuild a comparison from what `dataclasses.asdict` made of it."""
        examples = [Difference(**each) for each in stored["examples"]]
        failure = Failure(**stored["first_forfeit"]) if stored["first_forfeit"] else None
        return cls(**{**stored, "examples": examples, "first_forfeit": failure})

    @property
    def agreement(self) -> float:
        """The share of the positions in which the agent's move agreed with the model's."""
        return self.agreed / self.asked

    @property
    def work(self) -> float | None:
        """The agent's nodes over the model's, or None unless both were counted."""
        if self.nodes is None or not self.model_nodes:
            return None
        return self.nodes / self.model_nodes


def shortened(exam: Exam, seed: int) -> Exam:
    """Return the part of an exam in which agents are compared, unless the user chooses otherwise.

    Counting calls is slow. So an exam of all of a game's positions gives only a sample of those
    that leave a choice.
    """
    if exam.source != "all":
        return exam
    with_a_choice = [each for each in exam.questions if len(each.position.legal_moves()) > 1]
    sample = Random(seed).sample(with_a_choice, min(len(with_a_choice), SAMPLE_SIZE))
    return replace(exam, questions=sample or exam.questions, source="sample")


def ask_model(
    name: str, agent: Agent, spec: AgentSpec, exam: Exam, limits: Limits, seed: int
) -> Model:
    """Ask a model about an exam's positions. Raise `InputError` if it forfeits in any of them."""
    asker = Asker(agent, spec.lists_its_choices, limits, seed)
    try:
        return _answers_of(name, asker, spec, exam)
    except ForfeitError as forfeit:
        assert asker.latest_position
        failure = Failure.of(asker.latest_position, forfeit)
        raise InputError(
            f"Nothing can be compared with {name}, as it forfeits in the position "
            f"{quote(failure.position, 200)}. The cause is {failure.cause}"
        ) from None


def _answers_of(name: str, asker: Asker, spec: AgentSpec, exam: Exam) -> Model:
    questions = sorted(exam.questions, key=latest_first)
    positions = [each.position for each in questions]
    observed = [asker.observe(each) for each in positions]
    nodes = count_nodes(observed)
    if spec.lists_its_choices:
        choices = [asker.choices(each) for each in positions]
        alike = [_same_outcome(asker, spec, exam, each) for each in questions]
        return Model(name, questions, choices, "listed", nodes, alike)

    played = [(each, seen.move) for each, seen in zip(positions, observed, strict=True)]
    is_random = any(asker.move_among(each, each.legal_moves()) != move for each, move in played)
    choices = [_moves_seen(asker, each, move, is_random) for each, move in played]
    if any(len(each) > 1 for each in choices):
        return Model(name, questions, choices, "seen", nodes)
    # Solving is slow, so the other moves are solved only once the model's own all prove right.
    if all(_right_moves(exam, each, own) for each, own in zip(questions, choices, strict=True)):
        return Model(name, questions, [_right_moves(exam, q) for q in questions], "solved", nodes)
    return Model(name, questions, choices, "unknown", nodes)


def compare(
    model: Model, agent: Agent, lists_its_choices: bool, limits: Limits, seed: int
) -> Comparison:
    """Ask an agent the positions that a model has answered, and compare their moves and nodes.

    An agent that can list every move that it might play agrees only if all of them do.
    """
    asker = Asker(agent, lists_its_choices, limits, seed)
    observed: dict[int, ObservedMove] = {}
    differing: dict[int, str] = {}
    first_forfeit, timeouts = None, 0
    positions = [each.position for each in model.questions]
    for index, position in enumerate(positions):
        try:
            seen = asker.observe(position)
            moves = asker.choices(position) if lists_its_choices else [seen.move]
        except ForfeitError as forfeit:
            first_forfeit = first_forfeit or Failure.of(position, forfeit)
            timeouts += forfeit.termination == Termination.TIMEOUT
            if asker.has_given_up:
                if timeouts + len(observed) > index:  # All its forfeits so far were timeouts.
                    timeouts = len(positions) - len(observed)
                break
            continue
        observed[index] = seen
        if others := [move for move in moves if not model.agrees_with(index, move)]:
            differing[index] = others[0]

    counts = count_nodes(list(observed.values()))
    nodes = dict(zip(observed, counts, strict=True)) if counts else {}
    simplest = sorted(differing, key=lambda index: len(positions[index].legal_moves()))
    examples = [
        Difference(
            position=positions[index].text,
            played=differing[index],
            choices=model.choices[index],
            same_value=_same_value(
                model.questions[index], differing[index], model.choices[index][0]
            ),
            nodes=nodes.get(index),
            model_nodes=model.nodes[index] if model.nodes else None,
        )
        for index in simplest[:MOST_EXAMPLES]
    ]
    return Comparison(
        like=model.name,
        asked=len(positions),
        agreed=len(observed) - len(differing),
        ties=model.ties,
        examples=examples,
        nodes=sum(counts) if counts else None,
        model_nodes=sum(model.nodes[index] for index in observed) if model.nodes else None,
        forfeits=len(positions) - len(observed),
        timeouts=timeouts,
        first_forfeit=first_forfeit,
    )


def _same_value(question: Question, *moves: str) -> Value | None:
    """Return a position's value if all of these moves are known to keep it, and otherwise None."""
    answers = [question.answers.get(move) for move in moves]
    all_keep_it = all(each and each.verdict is Verdict.RIGHT for each in answers)
    return question.value if all_keep_it else None


def _same_outcome(asker: Asker, spec: AgentSpec, exam: Exam, question: Question) -> list[str]:
    """Return the moves that a model might also play, if it scored all wins and all losses alike.

    Arena's minimax takes the quickest win and the slowest loss. The textbook's does not care how
    soon the game ends, and is just as correct.
    """
    if exam.game.rules.has_margins:
        return []  # Here one win outscores another by its points, as it does in the textbook.
    if spec.searches_to_the_end:
        alike = _right_moves(exam, question)
    else:
        scores = asker.scores(question.position)
        all_lose = all(each.value == "loss" for each in scores)
        alike = [each.move for each in scores if all_lose or each.value == "win"]
    return alike[:1] if spec.settings().get("tie_break") == "first" else alike


def _moves_seen(asker: Asker, position: Position, first: str, is_random: bool) -> list[str]:
    """Ask a model about a position until it stops playing new moves, and return all that it played.

    `first` is its move so far. The moves that it has played are put last, for a model that keeps
    the first of its best moves; and then first, for one that keeps the last.
    """
    legal, seen, repeats = position.legal_moves(), {first}, 0
    while len(seen) < len(legal) and repeats < _patience(len(seen), is_random):
        order = sorted(legal, key=seen.__contains__, reverse=repeats % 2 == 1)
        move = asker.move_among(position, order)
        repeats = repeats + 1 if move in seen else 0
        seen.add(move)
    return [move for move in legal if move in seen]


def _patience(moves_seen: int, is_random: bool) -> int:
    """Return after how many answers in a row with no new move a model is taken to have no more."""
    if not is_random:
        return 2
    chance_of_a_repeat = moves_seen / (moves_seen + 1)
    return math.ceil(math.log(CHANCE_OF_MISSING_A_TIE, chance_of_a_repeat))


def _right_moves(exam: Exam, question: Question, moves: Sequence[str] = ()) -> list[str]:
    """Return which of `moves`, by default all legal moves, are proved to keep the value."""
    position = question.position
    moves = moves or position.legal_moves()
    return exam.judge().right_moves(position, moves, question.value, question.answers)
