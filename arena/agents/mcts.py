"""The `mcts` agent. The tree search itself is in `arena.search`; this module picks the move."""

from contextlib import nullcontext
from dataclasses import dataclass
from time import perf_counter
from typing import Self

from arena.agents.checkpoints import CHECKPOINT_HELP, keywords_for
from arena.agents.puct import PuctAgent
from arena.core.adjudication import Scale
from arena.core.agent import Agent, AgentSpec, Turn
from arena.core.decision import Decision, MoveScore, MoveScores
from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.options import OptionError, option
from arena.core.own_files import ENV_HELP, SANDBOX_HELP
from arena.core.position import Position
from arena.core.scores import Value
from arena.core.source import FILES_HELP, File, Options, Source
from arena.plugins.evaluator import Evaluator
from arena.search.compiling import waiting_for_the_compiler
from arena.search.mcts import NOBODY, UNPROVEN, MonteCarloSearcher, MoveStatistics
from arena.search.puct import MOST_SIMULATIONS

DEFAULT_SIMULATIONS = 1000
DEFAULT_BATCH_SIZE = 8
MOST_SIMULATIONS_INTERPRETED = 200_000
"""One search of more simulations than this takes longer in Python than compiling it does."""
_ONLY_WITH_EVALUATOR = ("checkpoint", "options", "c_puct", "batch_size", "files", "sandbox", "env")


@dataclass(frozen=True, kw_only=True)
class MctsSpec(AgentSpec):
    """Monte Carlo tree search: UCT with random playouts, or PUCT with your own network."""

    name = "mcts"

    simulations: int | None = option(
        None, f"for each move; {DEFAULT_SIMULATIONS} if nothing else limits it", ge=1
    )
    seconds: float | None = option(None, "time to think about each move", gt=0, le=10**6)
    exploration: float = option(1.0, "c in UCB1, where a win scores 1 and a loss 0", ge=0, le=1000)
    evaluator: Source | None = option(
        None, "your own file.py:name that gives (priors, value), for a search by PUCT"
    )
    checkpoint: File | None = option(None, CHECKPOINT_HELP)
    options: Options | None = option(None, "passed to the evaluator as keywords")
    c_puct: float = option(1.25, "c in PUCT, where a win scores 1 and a loss -1", ge=0, le=1000)
    batch_size: int | None = option(
        None,
        f"the most positions for a call of evaluate_batch; by default {DEFAULT_BATCH_SIZE}",
        ge=1,
        le=4096,
    )
    files: tuple[File, ...] | None = option(None, FILES_HELP)
    sandbox: bool | None = option(None, SANDBOX_HELP)
    env: tuple[str, ...] | None = option(None, ENV_HELP)

    def for_game(self, game: Game) -> Self:
        given = self.settings()
        if not self.evaluator:
            if key := next((each for each in _ONLY_WITH_EVALUATOR if each in given), None):
                remedy = f'Name one, as in "evaluator: net.py:Net", or remove "{key}".'
                raise OptionError(key, f"this is for a search with an evaluator. {remedy}")
            return self
        if "exploration" in given:
            raise OptionError(
                "exploration", 'with an evaluator the search is PUCT, whose constant is "c_puct".'
            )
        if (self.simulations or 0) > MOST_SIMULATIONS:
            raise OptionError(
                "simulations", f"with an evaluator, the limit is {MOST_SIMULATIONS:,}."
            )
        keywords_for(self.options, self.checkpoint)  # This refuses a second checkpoint.
        return self

    def score_scale(self, game: Game) -> Scale:
        return Scale.MEAN_RESULT

    def make_agent(self, game: Game, limits: Limits) -> Agent:
        if not self.evaluator:
            is_timed = self.is_timed(limits)
            is_long = (self.simulations or 0) > MOST_SIMULATIONS_INTERPRETED
            with waiting_for_the_compiler() if is_long else nullcontext():
                searcher = MonteCarloSearcher(game, self.exploration, is_timed=is_timed)
            return MctsAgent(self, searcher)
        evaluator = Evaluator(self.evaluator, keywords_for(self.options, self.checkpoint))
        if (self.batch_size or 1) > 1 and not evaluator.takes_batches:
            raise InputError(
                f'"batch_size" is for a class with evaluate_batch, which {self.evaluator} lacks.'
            )
        return PuctAgent(
            evaluator,
            Position(game, game.usual_start),
            c_puct=self.c_puct,
            batch_size=self.batch_size or (DEFAULT_BATCH_SIZE if evaluator.takes_batches else 1),
            simulations=self.simulations,
            untimed_simulations=DEFAULT_SIMULATIONS,
            seconds=self.seconds,
        )


@dataclass
class MctsAgent(Agent):
    """The running `mcts` agent, when it has no evaluator."""

    keeps_time = True

    _spec: MctsSpec
    _searcher: MonteCarloSearcher

    def choose(self, position: Position, turn: Turn) -> Decision:
        best = _best_move(self._search(position, turn), position.player)
        return Decision(
            best.move, self._searcher.budget.spent, None, _display_score(best, position.player)
        )

    def score_moves(self, position: Position, turn: Turn) -> MoveScores:
        turn.began = perf_counter()
        player = position.player
        found = {each.move: each for each in self._search(position, turn)}
        values: dict[int, Value] = {player: "win", NOBODY: "draw", 1 - player: "loss"}
        moves = [
            MoveScore(
                move, values.get(found[move].proof), None, _display_score(found[move], player)
            )
            for move in position.legal_moves()
        ]
        best = _best_move(list(found.values()), player)
        seconds = perf_counter() - turn.began
        return MoveScores(player, [best.move], moves, self._searcher.budget.spent, seconds)

    def _search(self, position: Position, turn: Turn) -> list[MoveStatistics]:
        deadline = turn.stop_time(self._spec.seconds)
        simulations = self._spec.simulations or (None if deadline else DEFAULT_SIMULATIONS)
        return self._searcher.search(position, turn.random.below(2**63), simulations, deadline)


def _display_score(move: MoveStatistics, player: int) -> float | None:
    """Return a move's mean result for `player`, from -1 for a loss to 1 for a win.

    A proven result takes the place of the mean. A move that was never tried gives None.
    """
    mean = {player: 1.0, NOBODY: 0.5, 1 - player: 0.0}.get(move.proof, move.mean_score)
    return None if mean is None else round(2 * mean - 1, 4)


def _best_move(moves: list[MoveStatistics], player: int) -> MoveStatistics:
    """Pick a proven win, or else the most visited move, unless a proven draw looks better."""

    def merit(each: MoveStatistics) -> tuple[bool, bool, int, float]:
        is_win, is_loss = each.proof == player, each.proof == 1 - player
        return is_win, not is_loss, each.visits, each.mean_score or 0

    best = max(moves, key=merit)
    if best.proof == UNPROVEN and (best.mean_score or 0) <= 0.5:
        best = next((each for each in moves if each.proof == NOBODY), best)
    return best
