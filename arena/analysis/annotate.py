"""`arena explain --all-moves`: judging every move of a run, and adding up the verdicts."""

import contextlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

from tqdm import tqdm

from arena.analysis.horizon_curve import EXTRA_PLIES, HorizonCurve
from arena.analysis.judge import BlunderKind, Judge, Judgement, Verdict
from arena.analysis.solved_cache import SolvedCache
from arena.analysis.subscriptable import Subscriptable
from arena.core.agent import AgentSpec
from arena.core.display import Drawable
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.messages import counted
from arena.core.record import PlayedGame, game_key
from arena.core.scores import Value
from arena.core.spool import Spool
from arena.processes.pool import map_on_every_core

MOST_GAMES_IN_A_BATCH = 500
FEWEST_GAMES_FOR_WORKERS = 20_000
"""How many games of something as small as tic-tac-toe are worth judging in several processes.

One process can judge fewer games than this before the others could even start.
"""

Depths = Mapping[str, int | None]
"""For each agent's name, how many plies it looks ahead, or None if that is not fixed."""


@dataclass(frozen=True)
class Avoided(Subscriptable):
    """The share of an agent's blunders that it would have avoided by searching `depth` plies.

    This is one point of its horizon curve, which plots that share against the depth.
    """

    depth: int
    share: float
    blunders: int
    """How many blunders were tested to find the share that a deeper search avoids.

    Any others took too much searching to test at this depth.
    """


@dataclass(frozen=True)
class Accuracy(Subscriptable):
    """How well one agent played in a run, measured against perfect play."""

    agent: str
    depth: int | None
    moves: int
    judged: int
    blunders: int
    accuracy: float | None
    """The share of the judged moves that are right."""
    avoided: list[Avoided]


@dataclass(frozen=True)
class RunBlunder(Subscriptable):
    """An entry of `Judged.blunders`: a blunder, and where in the run it was made."""

    game_id: str
    agent: str
    ply: int
    played: str
    better: list[str]
    """The moves that are known to keep the win or the draw that the blunder threw away."""
    depth: int | None
    """How many plies a search with no heuristic needs to prove that another move was better."""
    value: Value
    value_after: Value
    exact: bool
    """Whether all of the better moves and the depth that exposes the blunder are known.

    It is False if a search reached its node limit before it could find them.
    """
    kind: BlunderKind | None
    """What a search of `depth` plies sees: the `loss` that follows, or the `missed_win`."""


@dataclass(frozen=True)
class JudgedMove(Subscriptable):
    """One move of a played game, with its true value beside what the agent thought of it.

    Scores and values are from the side of the player who moved, and are None if they are not known.
    """

    ply: int
    player: int
    agent: str
    move: str
    seconds: float | None
    nodes: int | None
    depth: int | None
    score: float | None
    """The score that the agent itself gave the move."""
    value: Value | None
    value_after: Value | None
    is_blunder: bool | None
    better: list[str]
    """If this move is a blunder, the moves known to keep the win or the draw that it threw away."""
    depth_needed: int | None
    kind: BlunderKind | None
    """What a search of `depth_needed` plies sees: the `loss` that follows, or the `missed_win`."""


class JudgedGame(NamedTuple):
    """One game of a run, with a verdict on each move after its opening."""

    played: PlayedGame
    moves: list[JudgedMove]


@dataclass(frozen=True)
class Judged(Drawable):
    """What `arena.explain` returns with `all_moves`: each agent's accuracy, and every blunder."""

    agents: list[Accuracy]
    max_nodes: int
    """The most nodes that each search was allowed to visit while the moves were judged."""
    warnings: list[str]
    _blunders: Spool = field(repr=False)
    """Every blunder of the run, each as a tuple of the fields of a `RunBlunder`."""
    _by_game: Spool = field(repr=False)
    """For each game, how many of each player's moves were blunders, and how many were not judged.

    Each row is a tuple of the fields of a `BlunderCount`.
    """
    _shallowest: list[RunBlunder] = field(repr=False)
    """For each agent, its most obvious blunder: the one that takes the fewest plies to see."""
    _game: JudgedGame | None = field(default=None, repr=False)
    pictures: list[Path] = field(default_factory=list)
    conventions: Mapping[str, str] = field(default_factory=dict)
    """How each agent that was not written for Arena was called, in words, by its name."""

    @cached_property
    def blunders(self) -> list[RunBlunder]:
        """Every blunder, in the order of the games and of their moves."""
        return [RunBlunder(*row) for row in self._blunders.rows()]

    @property
    def unjudged(self) -> int:
        """How many moves could not be judged, because solving them took too much searching."""
        return sum(each.moves - each.judged for each in self.agents)

    @property
    def moves(self) -> list[JudgedMove]:
        """Every move and its verdict, if the user asked about one game, or else an empty list."""
        return self._game.moves if self._game else []

    def to_json(self) -> dict[str, Any]:
        """Return what `arena explain --all-moves --json` prints.

        The value of the key "blunders" is an iterator, as there can be very many.
        """
        found = {
            "agents": [asdict(each) for each in self.agents],
            "blunders": (vars(RunBlunder(*row)) for row in self._blunders.rows()),
            "unjudged": self.unjudged,
            "max_nodes": self.max_nodes,
            "warnings": self.warnings,
            "conventions": dict(self.conventions),
        }
        if self._game:
            found["moves"] = [vars(move) for move in self.moves]
        return found | {"pictures": [str(path) for path in self.pictures]}


@dataclass
class _AgentCounts:
    """Counts of the verdicts on one agent's moves, and of the blunders that more depth avoids."""

    verdicts: Counter[Verdict] = field(default_factory=Counter)
    asked_again: Counter[int] = field(default_factory=Counter)
    """For each number of extra plies, how many blunders were tested with that much more depth.

    A blunder counts only if the test showed whether the deeper search avoids it.
    """
    avoided: Counter[int] = field(default_factory=Counter)
    cut_short: int = 0
    """How many blunders were made when the clock had stopped the agent short of its usual depth.

    These are not tested with a deeper search.
    """

    def add(self, other: Self) -> None:
        self.verdicts += other.verdicts
        self.asked_again += other.asked_again
        self.avoided += other.avoided
        self.cut_short += other.cut_short

    def accuracy(self, agent: str, depth: int | None) -> Accuracy:
        blunders = self.verdicts[Verdict.BLUNDER]
        judged = blunders + self.verdicts[Verdict.RIGHT]
        curve = [
            Avoided((depth or 0) + extra, self.avoided[extra] / asked, asked)
            for extra in EXTRA_PLIES
            if (asked := self.asked_again[extra])
        ]
        accuracy = 1 - blunders / judged if judged else None
        return Accuracy(agent, depth, self.verdicts.total(), judged, blunders, accuracy, curve)


class _Batch(NamedTuple):
    """The verdicts and blunders that one worker process found in a group of games.

    The rows are plain tuples, which are quick to pickle and send back.
    """

    counts: dict[str, _AgentCounts]
    blunders: list[tuple[Any, ...]]
    """The blunders in this group of games, each as a tuple of the fields of a `RunBlunder`."""
    games: list[tuple[int, ...]]
    """For each game, how many of each player's moves were blunders, and how many were not judged.

    Each row is a tuple of the fields of a `BlunderCount`.
    """
    failures: dict[str, str]
    """For each agent whose heuristic failed when a blunder was searched deeper, what went wrong."""


@dataclass(frozen=True)
class Annotator:
    """Judges whether each move of a played game was right or a blunder.

    Until it is first used, an annotator can be pickled and sent to a worker process.
    """

    game: Game
    limits: Limits
    agents: Mapping[str, AgentSpec]
    """The agents to ask again at each of their blunders, to see if a deeper search avoids it."""
    cache_file: Path
    max_nodes: int

    @classmethod
    def of(
        cls,
        games: int,
        game: Game,
        limits: Limits,
        agents: Mapping[str, AgentSpec],
        cache_file: Path,
    ) -> Self:
        """Make an annotator whose node limit for each search suits the number of games to judge.

        If the user has set `limits.max_nodes`, that limit is used instead.
        """
        # With no opening book, each game spends a few budgets on positions that are out of reach.
        shares = 1 if game.rules.has_book else min(max(3 * games, 20), 1000)
        return cls(game, limits, agents, cache_file, limits.max_nodes or game.max_nodes // shares)

    def one_game(self, played: PlayedGame) -> JudgedGame:
        """Return a verdict on each move of one game, beside the agent's own search statistics."""
        moves, stats = [], played.record.move_stats()
        for index, judged in enumerate(self._judgements(played)):
            own, player = stats[index] if stats else None, judged.position.player
            move = JudgedMove(
                ply=played.record.opening_plies + index + 1,
                player=player,
                agent=played.names[player],
                move=judged.move,
                seconds=own.seconds if own else None,
                nodes=own.nodes if own else None,
                depth=own.depth if own else None,
                score=own.score if own else None,
                value=judged.value,
                value_after=judged.value_after,
                is_blunder=judged.verdict.is_blunder,
                better=list(judged.better),
                depth_needed=judged.depth,
                kind=judged.kind,
            )
            moves.append(move)
        return JudgedGame(played, moves)

    def __call__(self, games: list[PlayedGame]) -> _Batch:
        """Judge every move of `games`, and return only the counts and the blunders."""
        batch = _Batch(defaultdict(_AgentCounts), [], [], self._curve.failures)
        for played in games:
            self._add_game(batch, played)
        return batch

    def close(self) -> None:
        """Stop any agents started to retry blunders, and close the cache of solved positions."""
        for part in ("_curve", "_cache"):
            if part in vars(self):
                vars(self)[part].close()

    def _add_game(self, batch: _Batch, played: PlayedGame) -> None:
        record, names = played.record, played.names
        blunders, unjudged = [0, 0], [0, 0]
        for index, judged in enumerate(self._judgements(played)):
            player = judged.position.player
            agent, counts = names[player], batch.counts[names[player]]
            counts.verdicts[judged.verdict] += 1
            if judged.verdict is Verdict.NOT_JUDGED:
                unjudged[player] += 1
            elif judged.verdict is Verdict.BLUNDER:
                blunders[player] += 1
                where = played.game_id, agent, record.opening_plies + index + 1
                what = judged.move, judged.better, judged.depth, judged.value, judged.value_after
                batch.blunders.append((*where, *what, judged.is_exact, judged.kind))
                stats = record.move_stats()
                if stats and self._curve.was_cut_short(agent, stats[index].depth):
                    counts.cut_short += 1
                    continue
                for extra, is_avoided in self._curve.avoids(agent, judged).items():
                    counts.asked_again[extra] += 1
                    counts.avoided[extra] += is_avoided
        batch.games.append((game_key(played.game_id, record.moves), *blunders, *unjudged))

    def _judgements(self, played: PlayedGame) -> list[Judgement]:
        record = played.record
        return self._judge.judge_game(record.last_position(self.game), record.opening_plies)

    @cached_property
    def _cache(self) -> SolvedCache:
        return SolvedCache(self.game, self.cache_file)

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.game, self.max_nodes, cache=self._cache)

    @cached_property
    def _curve(self) -> HorizonCurve:
        return HorizonCurve(self.game, self.agents, self.limits, self._cache)


def annotate_games(
    annotator: Annotator,
    games: Iterable[PlayedGame],
    count: int,
    depths: Depths,
    warnings: list[str],
) -> Judged:
    """Judge every move of a run's games, and return each agent's accuracy and every blunder.

    The work is spread over the processor's cores. `count` is the number of games, which are read
    from `games` only as the worker processes need them.
    """
    size, waiting = min(count // 200 + 1, MOST_GAMES_IN_A_BATCH), iter(games)
    batches = iter(lambda: list(islice(waiting, size)), [])
    workers = 1 if annotator.game.is_tiny and count < FEWEST_GAMES_FOR_WORKERS else None
    totals = {agent: _AgentCounts() for agent in depths}
    blunders, by_game = Spool(), Spool()
    failures: dict[str, str] = {}
    plainest: dict[str, RunBlunder] = {}
    with (
        contextlib.closing(replace(annotator)) as unused,
        tqdm(None, "Judging", count, False, unit=" games", disable=None, delay=1) as progress,
    ):
        for batch in map_on_every_core(unused, batches, workers):
            for agent, counts in batch.counts.items():
                totals.setdefault(agent, _AgentCounts()).add(counts)
            failures |= batch.failures
            blunders.add(batch.blunders)
            by_game.add(batch.games)
            for each in (RunBlunder(*row) for row in batch.blunders):
                plainest[each.agent] = min(plainest.get(each.agent, each), each, key=_depth_of)
            progress.update(len(batch.games))
    return Judged(
        [totals[agent].accuracy(agent, depth) for agent, depth in depths.items()],
        annotator.max_nodes,
        warnings + _curve_warnings(totals, failures),
        blunders,
        by_game,
        sorted(plainest.values(), key=_depth_of),
    )


def _depth_of(blunder: RunBlunder) -> float:
    return blunder.depth or math.inf


def _curve_warnings(totals: Mapping[str, _AgentCounts], failures: Mapping[str, str]) -> list[str]:
    failed = [
        f"The horizon curve of {agent} is cut short, as its heuristic failed: {cause}"
        for agent, cause in failures.items()
    ]
    hurried = [
        f"The horizon curve of {agent} leaves out {counted(counts.cut_short, 'blunder')} at which "
        "its clock stopped it short of its depth."
        for agent, counts in totals.items()
        if counts.cut_short
    ]
    return failed + hurried
