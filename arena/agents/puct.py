"""The `mcts` agent with an `evaluator`, which searches by PUCT. The search is in `arena.search`."""

from dataclasses import dataclass, field
from random import Random
from time import perf_counter

from arena.core.agent import Agent, Turn
from arena.core.decision import Decision, MoveScore, MoveScores
from arena.core.position import Position
from arena.plugins.evaluator import Evaluator
from arena.plugins.fresh_games.seeding import GENERATORS
from arena.search.puct import MOST_SIMULATIONS, Evaluation, MoveStatistics, PuctSearch

MOST_TRIAL_PLIES = 30


@dataclass
class PuctAgent(Agent):
    """Plays the move that a PUCT search, guided by a user's evaluator, visits most."""

    keeps_time = True

    evaluator: Evaluator
    usual_start: Position
    c_puct: float
    batch_size: int
    simulations: int | None
    """The simulations for each move, or None for as many as time allows."""
    untimed_simulations: int
    """The simulations for a move that nothing else limits."""
    seconds: float | None
    _first_answer: Evaluation = field(init=False)

    def __post_init__(self) -> None:
        # This shows a faulty evaluator before any game. It also makes one that loads its weights
        # when first called do so now, so that they are part of what each game starts from.
        positions = _trial_positions(self.usual_start)
        for position in positions:
            self.evaluator.evaluate(position)
        if self.batch_size > 1:
            self.evaluator.evaluate_batch(positions[:1])
            self.evaluator.evaluate_batch(positions)
        self._first_answer = self._answer_at_start()

    def warnings(self) -> list[str]:
        return self.evaluator.warnings

    def acts_as_when_loaded(self) -> bool:
        """Return whether the evaluator still gives the starting position the answer that it did."""
        return self._answer_at_start() == self._first_answer

    def _answer_at_start(self) -> Evaluation:
        GENERATORS.seed(0)
        return self.evaluator.evaluate(self.usual_start)

    def begin_game(self, seed: int) -> None:
        GENERATORS.seed(seed)

    def choose(self, position: Position, turn: Turn) -> Decision:
        moves = self._search(position, turn)
        return Decision(moves[0].move, sum(each.visits for each in moves), None, _score(moves[0]))

    def score_moves(self, position: Position, turn: Turn) -> MoveScores:
        turn.began = perf_counter()
        moves = self._search(position, turn)
        scores = {
            each.move: MoveScore(
                each.move, score=_score(each), prior=each.prior, visits=each.visits
            )
            for each in moves
        }
        return MoveScores(
            position.player,
            [moves[0].move],
            [scores[move] for move in position.legal_moves()],
            sum(each.visits for each in moves),
            perf_counter() - turn.began,
        )

    def _search(self, position: Position, turn: Turn) -> list[MoveStatistics]:
        deadline = turn.stop_time(self.seconds)
        most = MOST_SIMULATIONS if deadline else self.untimed_simulations
        random = Random(turn.random.below(2**63))
        search = PuctSearch(self.evaluator, self.c_puct, self.batch_size, random)
        return search.search(position, self.simulations or most, deadline)


def _trial_positions(start: Position) -> list[Position]:
    """Return `start`, and if one is near, a later position with another number of legal moves.

    Every move may be legal at the start, which would hide an evaluator that gives priors for all.
    """
    position, count = start, len(start.legal_moves())
    for _ in range(MOST_TRIAL_PLIES):
        position = position.play(position.legal_moves()[0])
        if position.outcome:
            break
        if len(position.legal_moves()) != count:
            return [start, position]
    return [start]


def _score(move: MoveStatistics) -> float | None:
    return None if move.value is None else round(move.value, 4)
