"""The `minimax` agent, which searches to the end, to a fixed depth, or until a budget is spent.

This module chooses which search to run and breaks ties. The search itself is in `arena.search`.
"""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from time import perf_counter
from typing import Literal, Self

from arena.agents.heuristics import BOARD_HELP, HEURISTIC_HELP, WEIGHTS_HELP, HeuristicSpec
from arena.agents.move_scores import MoveScorer
from arena.core.adjudication import Scale
from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.decision import Decision, MoveScores
from arena.core.errors import OutOfReachError
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.options import OptionError, option
from arena.core.own_files import ENV_HELP, SANDBOX_HELP
from arena.core.position import Position, coded_moves
from arena.core.record import Termination
from arena.core.rules import UNLIMITED, Heuristic
from arena.core.source import FILES_HELP, File, Options, Source
from arena.plugins.fresh_games.seeding import GENERATORS
from arena.search import exact
from arena.search.budget import ExhaustedError
from arena.search.compiling import INTERPRETED_COST
from arena.search.repetitions import TooDeepError
from arena.search.searcher import MAX_DEPTH, Best, Searcher, deepen

INTERPRETED_NODES_A_SECOND = 20_000
"""About how many nodes a search visits in a second, if each calls a user's Python."""


@dataclass(frozen=True, kw_only=True)
class MinimaxSpec(HeuristicSpec):
    """Searches to the end of the game; or, given a limit, as far as that allows."""

    name = "minimax"

    depth: int | None = option(None, "plies to look ahead, its own included", ge=1, le=MAX_DEPTH)
    nodes: int | None = option(None, "positions to visit for each move", ge=1)
    seconds: float | None = option(None, "time to think about each move", gt=0, le=10**6)
    heuristic: str | Source | None = option(None, HEURISTIC_HELP)
    pruning: bool = option(True, "use alpha-beta; false turns the table off too")
    table: bool = option(True, "remember positions within one search")
    quiescence: bool = option(False, "play out captures past the horizon, in checkers and chess")
    tie_break: Literal["random", "first"] = option("random", "which of equally good moves to play")
    board: Literal["array"] | None = option(None, BOARD_HELP)
    weights: Options | None = option(None, WEIGHTS_HELP)
    files: tuple[File, ...] | None = option(None, FILES_HELP)
    sandbox: bool | None = option(None, SANDBOX_HELP)
    env: tuple[str, ...] | None = option(None, ENV_HELP)

    @property
    def searches_to_the_end(self) -> bool:
        return self.depth is None and self.nodes is None and self.seconds is None

    @property
    def lists_its_choices(self) -> bool:
        return self.seconds is None

    @property
    def fixed_depth(self) -> int | None:
        return self.depth

    def at_depth(self, depth: int) -> Self | None:
        if self.depth is None or self.nodes or self.seconds:
            return None
        # Pruning and the table make the search quicker, and never change its choice of move.
        return replace(self, depth=depth, pruning=True, table=True)

    def for_game(self, game: Game) -> Self:
        if self.quiescence and (self.searches_to_the_end or not game.has_captures):
            lack = f"{game.name} has no captures"
            if self.searches_to_the_end:
                lack = "a full search has no captures past a horizon"
            raise OptionError("quiescence", f'{lack} to play out. Remove "quiescence".')
        if not self.searches_to_the_end:
            return super().for_game(game)
        if self.heuristic is not None or self.board or self.weights:
            raise OptionError(
                "heuristic",
                "a full search never guesses, so it has no use for a heuristic. "
                'Add "depth", "nodes" or "seconds", or remove "heuristic".',
            )
        return self

    def score_scale(self, game: Game) -> Scale:
        if self.searches_to_the_end:
            return Scale.EXACT
        if self.heuristic == "zero":
            return Scale.FLAT
        is_users_scale = self.is_user_code or self.weights or game.is_user_code
        return Scale.OWN if is_users_scale else Scale.POINTS

    def search_with(self, heuristic: Heuristic, game: Game, limits: Limits) -> Agent:
        kind = FullMinimaxAgent if self.searches_to_the_end else LimitedMinimaxAgent
        return kind(self, game, heuristic, limits)


def default_opponent(game: Game) -> MinimaxSpec:
    """Return the settings of the agent that a person plays against if they name none.

    It plays perfectly if the game is short enough. In a longer game it searches for about a second
    for each move.
    """
    if game.rules.longest(game.usual_start) <= 16:
        return MinimaxSpec()
    nodes = game.max_nodes // 100
    if game.is_user_code and game.compile_warnings():
        # `max_nodes` allows for slow rules, but not for a slow heuristic.
        nodes = min(nodes, INTERPRETED_NODES_A_SECOND)
    return MinimaxSpec(nodes=nodes)


class MinimaxAgent(Agent):
    """The base class of the minimax agents: one searches to the end, and one stops at a limit."""

    def __init__(self, spec: MinimaxSpec, game: Game, heuristic: Heuristic, limits: Limits) -> None:
        self.spec = spec
        self.heuristic = heuristic
        self.display_score = lru_cache(256)(partial(game.rules.display_score, heuristic))
        self.margin = limits.margin
        self.max_nodes = limits.max_nodes or game.max_nodes
        self._game = game
        self._is_timed = spec.is_timed(limits)
        self._has_started = False

    def start(self) -> None:
        if self._has_started:
            return
        self._has_started = True
        self.preparation = self.heuristic.prepare()
        self.searcher = Searcher(
            self._game,
            self.heuristic,
            pruning=self.spec.pruning,
            table=self.spec.table,
            quiescence=self.spec.quiescence,
            deepest=self.spec.depth or UNLIMITED,
            most_nodes=self.spec.nodes,
            is_timed=self._is_timed,
        )

    def probe(self) -> list[str]:
        return self.heuristic.probe()

    @abstractmethod
    def all_best(self, position: Position) -> tuple[list[str], int]:
        """Return all the best moves, and the depth to which they were searched."""

    @abstractmethod
    def first_best(self, position: Position, moves: list[str], turn: Turn) -> Decision:
        """Search `moves` in order, and decide on the first of those with the best score."""

    def choose(self, position: Position, turn: Turn) -> Decision:
        return self.first_best(position, self.moves_for_ties(position, turn), turn)

    def moves_for_ties(self, position: Position, turn: Turn) -> list[str]:
        """List the legal moves in an order in which the earlier of two wins a tie.

        The first best move of a shuffled list is a fair choice among the best moves, and is much
        cheaper to find than all of them.
        """
        moves = [*coded_moves(position)]
        if self.spec.tie_break == "random":
            turn.random.shuffle(moves)
        return moves

    def choices(self, position: Position) -> list[str]:
        best_moves, _ = self.all_best(position)
        return self.playable(best_moves)

    def playable(self, best_moves: list[str]) -> list[str]:
        """Return which of these equally good moves the agent might play.

        That is all of them if it breaks ties at random, and otherwise only the first.
        """
        return best_moves if self.spec.tie_break == "random" else best_moves[:1]

    def score_moves(self, position: Position, turn: Turn) -> MoveScores:
        began = perf_counter()
        best_moves, depth = self.all_best(position)
        if not (self.spec.nodes or self.spec.seconds):
            # Report the cost of making a move, which does not include finding every tie.
            began = perf_counter()
            self.first_best(position, position.legal_moves(), Turn(0))
        seconds = perf_counter() - began
        return MoveScores(
            position.player,
            self.playable(best_moves),
            self._scorer.moves(position, depth),
            self.searcher.budget.spent,
            seconds,
            None if depth == UNLIMITED else depth,
            self._scorer.line(position, depth, best_moves[0]),
        )

    def scorer(self) -> MoveScorer:
        return self._scorer

    @cached_property
    def _scorer(self) -> MoveScorer:
        game, spec = self.searcher.game, self.spec
        return MoveScorer(game, self.heuristic, spec.pruning, spec.quiescence, self.max_nodes)


class FullMinimaxAgent(MinimaxAgent):
    """A minimax agent that searches to the end of the game, and so plays perfectly."""

    REMEDY = (
        'Give the agent a "depth", start later in the game (in a tournament, with "openings"), '
        'or raise "max_nodes" under "limits" (the flag is --max-nodes).'
    )

    def first_best(self, position: Position, moves: list[str], turn: Turn) -> Decision:
        deadline = None if turn.seconds is None else turn.began + turn.seconds + self.margin
        try:
            with exact.within_reach(self.searcher, position, self.max_nodes, self.REMEDY):
                self.searcher.budget.limit(self.max_nodes, deadline)
                move, score = exact.first_best(self.searcher, moves)
        except OutOfReachError:
            if deadline is not None and perf_counter() >= deadline:
                detail = 'out of time: a full search cannot stop early. Give it a "depth".'
                raise ForfeitError(Termination.TIMEOUT, detail) from None
            raise
        return Decision(move, self.searcher.budget.spent, None, self.display_score(score))

    def all_best(self, position: Position) -> tuple[list[str], int]:
        with exact.within_reach(self.searcher, position, self.max_nodes, self.REMEDY):
            return exact.best_moves(self.searcher), UNLIMITED


class LimitedMinimaxAgent(MinimaxAgent):
    """A minimax agent that stops at a depth, or deepens until its nodes or its time run out."""

    keeps_time = True

    def begin_game(self, seed: int) -> None:
        if self.heuristic.may_be_random():
            GENERATORS.seed(seed)

    def choose(self, position: Position, turn: Turn) -> Decision:
        spec = self.spec
        if spec.depth and not (spec.nodes or spec.seconds or turn.clock):
            return self.first_best(position, self.moves_for_ties(position, turn), turn)
        best, depth = self._search_until(position, turn.stop_time(spec.seconds))
        move = best.moves[turn.random.below(len(self.playable(best.moves)))]
        return Decision(move, self.searcher.budget.spent, depth, self.display_score(best.score))

    def first_best(self, position: Position, moves: list[str], turn: Turn) -> Decision:
        searcher, depth = self.searcher, self.spec.depth or MAX_DEPTH
        searcher.begin(position)
        move, score = searcher.first_best(moves, depth)
        return Decision(move, searcher.budget.spent, depth, self.display_score(score))

    def all_best(self, position: Position) -> tuple[list[str], int]:
        deadline = perf_counter() + self.spec.seconds if self.spec.seconds else None
        best, depth = self._search_until(position, deadline)
        return best.moves, depth

    def choices_at(self, position: Position, depth: int, max_nodes: int) -> list[str] | None:
        searcher = self.searcher
        if searcher.game.compiled and not self.heuristic.compilable:
            max_nodes //= INTERPRETED_COST  # The limit assumed the speed of a compiled search.
        searcher.begin(position)
        searcher.budget.limit(max_nodes, None)
        try:
            return self.playable(searcher.every_best(searcher.likeliest_first(), depth).moves)
        except (ExhaustedError, TooDeepError):
            return None

    def _search_until(self, position: Position, deadline: float | None) -> tuple[Best, int]:
        """Search within the agent's limits. Return the best moves and the depth that it reached."""
        self.searcher.begin(position)
        depth = self.spec.depth
        if depth and not (self.spec.nodes or deadline):
            return self.searcher.every_best(self.searcher.likeliest_first(), depth), depth
        return deepen(self.searcher, depth, self.spec.nodes, deadline)
