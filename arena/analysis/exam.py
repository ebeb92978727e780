"""Setting an exam: positions whose answers are worked out once, for any number of agents."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Literal

from arena.analysis.game_graph import SMALL_GAME, GameGraph, estimated_lines, worth
from arena.analysis.judge import Judge, Judgement, Proof, Verdict, immediate_wins
from arena.analysis.solved_cache import SolvedCache
from arena.core.errors import OutOfReachError
from arena.core.game import Game
from arena.core.position import Position, canonical_move, line_to
from arena.core.scores import PROVEN, Value, value_of
from arena.search.searcher import Searcher

SAMPLE_SIZE = 200
SMALLEST_SAMPLE = 40
"""The size up to which an exam is filled with positions that are only partly solved.

An exam that has this many fully solved positions uses no others.
"""
MOST_FROM_ONE_GAME = 6
LONGEST_GAME = 400
FEWEST_TO_TEST_A_DEPTH = 5
"""How many positions an exam needs in order to test whether an agent sees n plies ahead.

Each of them must offer a blunder that takes exactly n plies to see.
"""


@dataclass(frozen=True)
class Question:
    """An unfinished position of an exam, with whatever is known about it in advance."""

    position: Position
    value: Value | None
    answers: Mapping[str, Judgement]
    """For each move that is already known to be right or to be a blunder, its judgement."""
    _immediate_wins: set[str] | None = None

    @cached_property
    def immediate_wins(self) -> set[str]:
        """The moves that win the game at once."""
        known = self._immediate_wins
        return immediate_wins(self.position) if known is None else known

    def blunder_depths(self) -> set[int]:
        """Return how many plies it takes to see each known blunder in this position, as a set."""
        depths = {each.depth for each in self.answers.values() if each.depth}
        # Passing over a win in one counts against a horizon even if the move cannot be judged.
        if len(self.answers) < len(self.position.legal_moves()) and self.immediate_wins:
            depths.add(1)
        return depths


@dataclass(frozen=True)
class Exam:
    """The questions to put to an agent. An exam can be pickled, and so sent to other processes."""

    game: Game
    questions: list[Question]
    source: Literal["all", "sample", "file"]
    max_nodes: int | None
    """The most nodes that a search may visit to judge a move that the exam has no answer for."""

    def judge(self) -> Judge:
        """Return a `Judge` to tell right moves from blunders in this exam.

        All of an exam's judges share one cache of solved positions.
        """
        return Judge(self.game, self.max_nodes, cache=self._cache)

    def tested_depths(self) -> list[int]:
        """Return each depth n at which the exam would catch an agent that sees only n - 1 plies.

        That takes positions with a blunder that needs exactly n plies to see.
        """
        counts = Counter(depth for each in self.questions for depth in each.blunder_depths())
        return sorted(depth for depth, count in counts.items() if count >= FEWEST_TO_TEST_A_DEPTH)

    @cached_property
    def _cache(self) -> SolvedCache:
        return SolvedCache(self.game)


def set_exam(
    game: Game, positions: int | None = None, seed: int = 0, max_nodes: int | None = None
) -> Exam:
    """Return an exam of every unfinished position of a small game, or of a sample of a large one.

    `positions` is how many positions to sample, and `seed` seeds the random choice of them.
    """
    if not game.can_cycle and estimated_lines(game, (0, 1), games=3) < 1e18:
        with contextlib.suppress(OutOfReachError):
            graph = GameGraph(game, max(SMALL_GAME, 2 * (positions or 0)))
            unfinished = [number for number, children in enumerate(graph.children) if children]
            every = [_question_from_graph(graph, number) for number in unfinished]
            chosen = _at_most(every, positions, seed)
            return Exam(game, chosen, "all" if chosen is every else "sample", max_nodes)
    nodes = game.max_nodes // 2000
    questions = _sample(game, positions or SAMPLE_SIZE, Random(seed), nodes)
    if not questions:
        raise OutOfReachError(
            f"No position of {game} was found that can be solved quickly and leaves a choice. "
            "Try another --seed, or give late positions with --file."
        )
    return Exam(game, questions, "sample", max_nodes or nodes)


def exam_from_file(
    game: Game, questions: list[Question], positions: int | None, seed: int, max_nodes: int | None
) -> Exam:
    """Return an exam of the questions that were read from a file, or of a random sample of them.

    If the agent plays a move that the file has no answer for, the move is judged by a search.
    """
    return Exam(game, _at_most(questions, positions, seed), "file", max_nodes)


def question_from_suite(
    position: Position,
    score: int | None,
    best: Sequence[str],
    avoid: Sequence[str],
    margins: Mapping[str, int],
) -> Question:
    """Return an exam question with the answers that one line of a file of test positions gives.

    The line may give the position's score, the best moves and those to avoid, or the final lead
    that each move ends in. Raises `InputError` if one of the moves is illegal.
    """

    def spelled(move: str) -> str:
        return canonical_move(position, move)

    value = None if score is None else value_of(score)
    is_right: dict[str, bool] = {}
    if margins:
        value = value_of(max(margins.values()))
        is_right = {spelled(move): value_of(margin) == value for move, margin in margins.items()}
    if best or avoid:
        allowed = set(map(spelled, best) if best else position.legal_moves())
        allowed -= set(map(spelled, avoid))
        is_right = {move: move in allowed for move in position.legal_moves()}
    answers = {
        move: Judgement(position, move, Verdict.of(right), value)
        for move, right in is_right.items()
    }
    return Question(position, value, answers)


def latest_first(question: Question) -> tuple[int, int]:
    """Return a sort key that puts the positions from late in a game first.

    A slow agent then gets the quick questions first, and seldom has to change sides.
    """
    return -len(question.position.history), question.position.player


def _at_most(questions: list[Question], count: int | None, seed: int) -> list[Question]:
    return Random(seed).sample(questions, count) if count and count < len(questions) else questions


def _question_from_graph(graph: GameGraph, number: int) -> Question:
    """Return the exam question for one position in the solved graph of all of a game's positions.

    Reading the answers off the graph is far quicker than searching for each.
    """
    position, winner = graph.positions[number], graph.winners[number]
    player, answers, wins = position.player, {}, set()
    value = value_of(worth(winner, player))
    to_win = graph.plies[number] if winner == player else None
    for move, child in zip(position.legal_moves(), graph.children[number], strict=True):
        if graph.winners[child] == winner:
            answers[move] = Judgement(position, move, Verdict.RIGHT, value)
            if to_win and not graph.children[child]:
                wins.add(move)
        else:
            to_loss = graph.plies[child] + 1 if graph.winners[child] == 1 - player else None
            proof = Proof.shallowest(to_loss, to_win)
            answers[move] = Judgement(position, move, Verdict.BLUNDER, value, None, proof)
    return Question(position, value, answers, wins)


def _sample(game: Game, count: int, rng: Random, nodes: int) -> list[Question]:
    """Return up to `count` exam questions: solvable positions in which the choice of move matters.

    They come from random games, and each search may visit at most `nodes` nodes. The work is
    counted in nodes, not in seconds, so that a seed gives the same positions on every machine.
    """
    judge, games = Judge(game, nodes), _RandomGames(game, rng)
    complete: dict[Position, Question] = {}
    incomplete: dict[Position, Question] = {}
    allowed = 1.5 * max(count, SAMPLE_SIZE) * nodes
    for _ in range(10 * count + 100):
        spent = judge.nodes + games.nodes
        if len(complete) >= count or spent > allowed:
            break
        if complete or spent <= allowed / 10:
            end, won = games.careful_game(), list[Position]()
        else:  # Careful games of chess or Go end in hardly any position that can be solved.
            end, won = games.careless_game()
        found = list(_solvable(judge, end))
        found += [(position, "win") for position in won]
        for position, value in rng.sample(found, min(len(found), MOST_FROM_ONE_GAME)):
            judged = judge.judge_moves(position, position.legal_moves(), value)
            not_right = [each for each in judged if each.verdict is not Verdict.RIGHT]
            if not_right:
                answers = {e.move: e for e in judged if e.verdict is not Verdict.NOT_JUDGED}
                kept = complete if all(each.proof for each in not_right) else incomplete
                kept.setdefault(position, Question(position, value, answers))
    spare = sorted(incomplete.values(), key=_known_blunders, reverse=True)
    return [*complete.values(), *spare][: min(count, max(len(complete), SMALLEST_SAMPLE))]


def _known_blunders(question: Question) -> int:
    return sum(each.verdict is Verdict.BLUNDER for each in question.answers.values())


def _solvable(judge: Judge, end: Position) -> Iterator[tuple[Position, Value]]:
    """Yield the positions of one game in which a blunder may be possible, each with its value.

    In those, the player to move has a choice and is not lost already. This works backwards from the
    game's last position, and stops at one that is too hard to solve.
    """
    for position in reversed(line_to(end)):
        if len(position.legal_moves()) > 1:
            value = judge.value(position)
            if value is None:
                return
            if value != "loss":
                yield position, value


class _RandomGames:
    """Plays random games to take exam positions from, and counts the nodes that they search."""

    def __init__(self, game: Game, rng: Random) -> None:
        self._start = Position(game, game.usual_start)
        self._searcher, self._rng = Searcher(game, deepest=2), rng
        self.nodes = 0

    def careful_game(self) -> Position:
        """Return the end of a random game in which both sides take wins and block losses.

        In a purely random game, most late positions would offer a win in one move, which is too
        easy.
        """
        position = self._start
        for _ in range(LONGEST_GAME):
            if not (moves := self._shuffled(position)):
                break
            position = position.play(self._best(position, moves, 2)[0])
        return position

    def careless_game(self) -> tuple[Position, list[Position]]:
        """Play a game that neither side ends until it must.

        Return its last position, and the positions in which a win in one was passed over.
        """
        position, won = self._start, []
        for _ in range(LONGEST_GAME // 2):
            if not (moves := self._shuffled(position)):
                break
            if self._best(position, moves, 1)[1] > PROVEN:
                won.append(position)
            unfinished = (child for child in map(position.play, moves) if not child.outcome)
            position = next(unfinished, None) or position.play(moves[0])
        return position, won

    def _shuffled(self, position: Position) -> list[str]:
        moves = position.legal_moves()
        self._rng.shuffle(moves)
        return moves

    def _best(self, position: Position, moves: list[str], depth: int) -> tuple[str, int]:
        self._searcher.begin(position)
        best = self._searcher.first_best(moves, depth)
        self.nodes += self._searcher.budget.spent
        return best
