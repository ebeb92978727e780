"""The `minimax` agent: full, to a fixed depth, or deepening until its budget is spent."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from time import perf_counter
from typing import Literal, Self

from arena.agents import heuristics
from arena.agents.appraising import Appraiser
from arena.agents.borrowing import Borrowing
from arena.agents.hosted import Hosted
from arena.core.adjudication import Scale
from arena.core.agent import Agent, AgentSpec, ForfeitError, Turn
from arena.core.decision import Appraisal, Decision
from arena.core.errors import OutOfReachError
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.options import OptionError, option
from arena.core.position import Position
from arena.core.record import Termination
from arena.core.rules import UNLIMITED, Heuristic, Preparation
from arena.core.source import FILES_HELP, File, Options, Source
from arena.plugins.seeding import GENERATORS
from arena.search import exact
from arena.search.binding import INTERPRETED_COST
from arena.search.budget import ExhaustedError
from arena.search.deepening import MAX_DEPTH, deepen
from arena.search.repetitions import TooDeepError
from arena.search.searcher import Best, Searcher


@dataclass(frozen=True, kw_only=True)
class Minimax(AgentSpec):
    """Searches to the end of the game; or, given a limit, as far as that allows."""

    name = "minimax"

    depth: int | None = option(None, "plies to look ahead, its own included", ge=1, le=MAX_DEPTH)
    nodes: int | None = option(None, "positions to visit for each move", ge=1)
    seconds: float | None = option(None, "time to think about each move", gt=0, le=10**6)
    heuristic: str | Source | None = option(None, heuristics.HELP)
    pruning: bool = option(True, "use alpha-beta; false turns the table off too")
    table: bool = option(True, "remember positions within one search")
    quiescence: bool = option(False, "play out captures past the horizon, in checkers and chess")
    tie_break: Literal["random", "first"] = option("random", "which of equally good moves to play")
    board: Literal["array"] | None = option(None, heuristics.BOARD_HELP)
    weights: Options | None = option(None, heuristics.WEIGHTS_HELP)
    files: tuple[File, ...] | None = option(None, FILES_HELP)

    @property
    def searches_to_the_end(self) -> bool:
        return self.depth is None and self.nodes is None and self.seconds is None

    @property
    def states_choices(self) -> bool:
        return self.seconds is None

    @property
    def fixed_depth(self) -> int | None:
        return self.depth

    @property
    def is_outside(self) -> bool:
        return isinstance(self.heuristic, Source)

    def at_depth(self, depth: int) -> Self | None:
        if self.depth is None or self.nodes or self.seconds:
            return None
        return replace(self, depth=depth, pruning=True, table=True)  # They change no choice.

    def for_game(self, game: Game) -> Self:
        if self.quiescence and (self.searches_to_the_end or not game.has_captures):
            lack = f"{game.name} has no captures"
            if self.searches_to_the_end:
                lack = "a full search has no captures past a horizon"
            raise OptionError("quiescence", f'{lack} to play out. Remove "quiescence".')
        if not self.searches_to_the_end:
            name = heuristics.resolve_heuristic(self, game)
            return replace(self, heuristic=name, weights=heuristics.resolve_weights(self, game))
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
        return Scale.OWN if self.is_outside or self.weights or game.is_outside else Scale.POINTS

    def build(self, game: Game, limits: Limits) -> Agent:
        if isinstance(self.heuristic, Source):
            return Hosted(self, self.heuristic.folder, game, limits)
        agent = self.build_here(game, limits)
        agent.start()
        return agent

    def build_here(self, game: Game, limits: Limits) -> "SearchingAgent":
        """It is ready to play once it has started."""
        kind = FullMinimax if self.searches_to_the_end else LimitedMinimax
        return kind(self, game, heuristics.make_heuristic(self, game), limits)

    def build_borrowing(self, game: Game, limits: Limits, lent: Preparation) -> Agent:
        assert isinstance(self.heuristic, Source)
        searching_with = partial(LimitedMinimax, self, game, limits=limits)
        return Borrowing(self, self.heuristic.folder, game, limits, lent, searching_with)

    def scorer(self, game: Game, limits: Limits) -> Appraiser:
        agent = self.build_here(game, limits)
        agent.start()
        return agent.appraiser


def sparring_partner(game: Game) -> Minimax:
    """Perfect where that is instant, and otherwise as strong as a moment's thought allows."""
    is_short = game.rules.longest(game.usual_start) <= 16
    return Minimax() if is_short else Minimax(nodes=game.max_nodes // 100)


class SearchingAgent(Agent):
    def __init__(self, spec: Minimax, game: Game, heuristic: Heuristic, limits: Limits) -> None:
        self.spec = spec
        self.heuristic = heuristic
        self.published = lru_cache(256)(partial(game.rules.published, heuristic))
        self.margin = limits.margin
        self.max_nodes = limits.max_nodes or game.max_nodes
        self._game = game
        self._has_started = False

    def start(self) -> None:
        if not self._has_started:
            self._has_started, spec = True, self.spec
            self.preparation = self.heuristic.prepare()
            self.searcher = Searcher(
                self._game,
                self.heuristic,
                pruning=spec.pruning,
                table=spec.table,
                quiescence=spec.quiescence,
                deepest=spec.depth or UNLIMITED,
                most_nodes=spec.nodes,
            )

    @abstractmethod
    def search(self, position: Position) -> tuple[list[str], int]:
        """All the best moves, and the depth at which they were found."""

    @abstractmethod
    def decide(self, position: Position, moves: list[str], turn: Turn) -> Decision:
        """Play the first of the best of `moves`."""

    def choose(self, position: Position, turn: Turn) -> Decision:
        return self.decide(position, self.in_order_of_preference(position, turn), turn)

    def in_order_of_preference(self, position: Position, turn: Turn) -> list[str]:
        """The first best move of a shuffled list is a uniform choice among the best, and is much
        cheaper to find than all of them."""
        moves = position.legal_moves()
        if self.spec.tie_break == "random":
            turn.random.shuffle(moves)
        return moves

    def choices(self, position: Position) -> list[str]:
        return self.tied(self.search(position)[0])

    def appraise(self, position: Position, turn: Turn) -> Appraisal:
        began = perf_counter()
        best, depth = self.search(position)
        if not (self.spec.nodes or self.spec.seconds):
            # Report the cost of making a move, which does not include finding every tie.
            began = perf_counter()
            self.decide(position, position.legal_moves(), Turn(0))
        seconds = perf_counter() - began
        return Appraisal(
            position.player,
            self.tied(best),
            self.appraiser.moves(position, depth),
            self.searcher.budget.spent,
            seconds,
            None if depth == UNLIMITED else depth,
            self.appraiser.line(position, depth),
        )

    @cached_property
    def appraiser(self) -> Appraiser:
        game, spec = self.searcher.game, self.spec
        return Appraiser(game, self.heuristic, spec.pruning, spec.quiescence, self.max_nodes)

    def tied(self, best_moves: list[str]) -> list[str]:
        return best_moves if self.spec.tie_break == "random" else best_moves[:1]


class FullMinimax(SearchingAgent):
    REMEDY = (
        'Give the agent a "depth", start later in the game (in a tournament, with "openings"), '
        'or raise "max_nodes" under "limits" (the flag is --max-nodes).'
    )

    def decide(self, position: Position, moves: list[str], turn: Turn) -> Decision:
        flag_falls = None if turn.seconds is None else turn.began + turn.seconds + self.margin
        try:
            with exact.within_reach(self.searcher, position, self.max_nodes, self.REMEDY):
                self.searcher.budget.limit(self.max_nodes, flag_falls)
                move, score = exact.first_best(self.searcher, moves)
        except OutOfReachError:
            if flag_falls is not None and perf_counter() >= flag_falls:
                detail = 'out of time: a full search cannot stop early. Give it a "depth".'
                raise ForfeitError(Termination.TIMEOUT, detail) from None
            raise
        return Decision(move, self.searcher.budget.spent, None, self.published(score))

    def search(self, position: Position) -> tuple[list[str], int]:
        with exact.within_reach(self.searcher, position, self.max_nodes, self.REMEDY):
            return exact.best_moves(self.searcher), UNLIMITED


class LimitedMinimax(SearchingAgent):
    keeps_time = True

    def begin_game(self, seed: int) -> None:
        if self.heuristic.may_be_random():
            GENERATORS.seed(seed)

    def choose(self, position: Position, turn: Turn) -> Decision:
        spec = self.spec
        if spec.depth and not (spec.nodes or spec.seconds or turn.clock):
            return self.decide(position, self.in_order_of_preference(position, turn), turn)
        best, depth = self._search_until(position, turn.stop_time(spec.seconds))
        move = best.moves[turn.random.below(len(self.tied(best.moves)))]
        nodes = self.searcher.budget.spent
        return Decision(move, nodes, depth, self.published(best.score))

    def decide(self, position: Position, moves: list[str], turn: Turn) -> Decision:
        searcher, depth = self.searcher, self.spec.depth or MAX_DEPTH
        searcher.begin(position)
        move, score = searcher.first_best(moves, depth)
        return Decision(move, searcher.budget.spent, depth, self.published(score))

    def search(self, position: Position) -> tuple[list[str], int]:
        deadline = self.spec.seconds and perf_counter() + self.spec.seconds
        best, depth = self._search_until(position, deadline)
        return best.moves, depth

    def choices_at(self, position: Position, depth: int, max_nodes: int) -> list[str] | None:
        searcher = self.searcher
        is_slowed = searcher.game.compiled and not self.heuristic.compilable
        searcher.begin(position)
        searcher.budget.limit(max_nodes // (INTERPRETED_COST if is_slowed else 1), None)
        try:
            return self.tied(searcher.every_best(searcher.likeliest_first(), depth).moves)
        except (ExhaustedError, TooDeepError):
            return None

    def _search_until(self, position: Position, deadline: float | None) -> tuple[Best, int]:
        self.searcher.begin(position)
        if (depth := self.spec.depth) and not (self.spec.nodes or deadline):
            return self.searcher.every_best(self.searcher.likeliest_first(), depth), depth
        return deepen(self.searcher, self.spec.depth, self.spec.nodes, deadline)
