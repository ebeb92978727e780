"""Judging every move of a run: the games are dealt out to every core, and the counts added up."""

import contextlib
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Self

from tqdm import tqdm

from arena.analysis.curve import EXTRA_PLIES, Deeper
from arena.analysis.hindsight import Hindsight, Step
from arena.analysis.judged import (
    Accuracy,
    Avoided,
    Judged,
    JudgedGame,
    JudgedMove,
    RowFile,
    RunBlunder,
)
from arena.analysis.losses import Depths
from arena.analysis.solved import Solved
from arena.core.agent import AgentSpec
from arena.core.blunder_count import game_key
from arena.core.digest import digest
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.record import PlayedGame
from arena.core.words import counted
from arena.processes.mapping import map_on_every_core

MOST_GAMES_IN_A_BATCH = 500
WORTH_WORKERS = 20_000
"""Fewer games of a tiny game are judged sooner than workers start."""


@dataclass
class Counts:
    """Of some of the games."""

    games: list[tuple[int, ...]] = field(default_factory=list)
    """Each has the fields of a `BlunderCount`."""
    counts: Counter[tuple[Any, ...]] = field(default_factory=Counter)
    """By agent and `is_blunder`; and by agent, extra plies and whether they avoid a blunder."""
    blunders: list[tuple[Any, ...]] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Judging:
    """All that a worker needs. Each makes its own searches and its own connection."""

    game: Game
    limits: Limits
    deeper: Mapping[str, AgentSpec]
    solved: Path
    nodes: int

    @classmethod
    def of(
        cls, games: int, game: Game, limits: Limits, agents: Mapping[str, AgentSpec], solved: Path
    ) -> Self:
        # Where the opening is out of reach, each game spends a few budgets in finding that out.
        share = 1 if game.rules.has_book else min(max(3 * games, 20), 1000)
        deeper = {
            name: further
            for name, spec in agents.items()
            if (further := spec.at_depth((spec.fixed_depth or 0) + EXTRA_PLIES[-1]))
        }
        return cls(game, limits, deeper, solved, limits.max_nodes or game.max_nodes // share)

    def __call__(self, games: list[PlayedGame]) -> Counts:
        found = Counts(failures=self._deeper.failures)
        for played in games:
            blunders, unjudged = [0, 0], [0, 0]
            for ply, agent, step in self._steps(played):
                found.counts[agent, step.is_blunder] += 1
                if step.is_blunder is None:
                    unjudged[step.position.player] += 1
                elif step.is_blunder:
                    blunders[step.position.player] += 1
                    verdicts = self._judge.verdicts(step)
                    better, depth = self._why(step, verdicts)
                    exact = depth is not None and None not in verdicts.values()
                    row = played.game_id, agent, ply, step.move, better, depth
                    found.blunders.append((*row, step.before, step.after, exact))
                    if self._was_cut_short(played, ply, agent):
                        found.counts[agent, "cut short"] += 1
                        continue
                    named = self._judge.name_of(step.position)
                    avoids = self._deeper.avoids(agent, step.position, named, verdicts)
                    for extra, answer in zip(EXTRA_PLIES, avoids, strict=False):
                        found.counts[agent, extra, answer] += 1
            key = game_key(played.game_id, played.record.moves)
            found.games.append((key, *blunders, *unjudged))
        return found

    def one_game(self, played: PlayedGame) -> JudgedGame:
        moves, figures = [], played.record.move_figures()
        for at, (ply, agent, step) in enumerate(self._steps(played)):
            own: tuple[Any, Any, Any, Any] = figures[at][1:] if figures else (None,) * 4
            why = self._why(step, self._judge.verdicts(step)) if step.is_blunder else ([], None)
            what = ply, step.position.player, agent, step.move
            moves.append(JudgedMove(*what, *own, step.before, step.after, step.is_blunder, *why))
        return JudgedGame(played, moves)

    def close(self) -> None:
        for part in ("_deeper", "_solved"):
            if part in vars(self):
                vars(self)[part].close()

    def _steps(self, played: PlayedGame) -> Iterator[tuple[int, str, Step]]:
        record, names = played.record, (played.first, played.second)
        steps = self._judge.steps(record.last_position(self.game), record.opening_plies)
        for ply, step in enumerate(steps, record.opening_plies + 1):
            yield ply, names[step.position.player], step

    def _was_cut_short(self, played: PlayedGame, ply: int, agent: str) -> bool:
        """A clock may have stopped the search before the depth that the curve counts from."""
        figures, deeper = played.record.move_figures(), self.deeper.get(agent)
        reached = figures and figures[ply - played.record.opening_plies - 1].depth
        return bool(deeper and reached and reached + EXTRA_PLIES[-1] < (deeper.fixed_depth or 0))

    def _why(self, step: Step, verdicts: dict[str, bool | None]) -> tuple[list[str], int | None]:
        better = [move for move, is_blunder in verdicts.items() if is_blunder is False]
        return better, self._judge.depth(step, verdicts)

    @cached_property
    def _solved(self) -> Solved:
        return Solved(self.solved, digest(self.game.definition()))

    @cached_property
    def _judge(self) -> Hindsight:
        return Hindsight(self.game, self.nodes, self._solved)

    @cached_property
    def _deeper(self) -> Deeper:
        return Deeper(self.game, self.deeper, self.limits, self._solved)


def judge_games(
    judging: Judging, games: Iterable[PlayedGame], count: int, depths: Depths, warnings: list[str]
) -> Judged:
    """`games` is read as the workers need it, and `count` says how many it holds."""
    size, waiting = min(count // 200 + 1, MOST_GAMES_IN_A_BATCH), iter(games)
    batches = iter(lambda: [*islice(waiting, size)], [])
    workers = 1 if judging.game.is_tiny and count < WORTH_WORKERS else None
    total, plainest = Counts(), dict[str, RunBlunder]()
    blunders, by_game = RowFile(), RowFile()
    with (
        contextlib.closing(replace(judging)) as fresh,
        tqdm(None, "Judging", count, False, unit=" games", disable=None, delay=1) as progress,
    ):
        for found in map_on_every_core(fresh, batches, workers):
            total.counts.update(found.counts)
            total.failures |= found.failures
            blunders.add(found.blunders)
            by_game.add(found.games)
            for each in (RunBlunder(*row) for row in found.blunders):
                plainest[each.agent] = min(plainest.get(each.agent, each), each, key=_depth)
            progress.update(len(found.games))
    failures = [
        f"The horizon curve of {name} is cut short, as its heuristic failed: {cause}"
        for name, cause in total.failures.items()
    ]
    failures += [
        f"The horizon curve of {name} leaves out {counted(short, 'blunder')} at which its clock "
        "stopped it short of its depth."
        for name in depths
        if (short := total.counts[name, "cut short"])
    ]
    agents = [_accuracy(name, depth, total.counts) for name, depth in depths.items()]
    examples = sorted(plainest.values(), key=_depth)
    return Judged(agents, judging.nodes, warnings + failures, blunders, by_game, examples)


def _depth(blunder: RunBlunder) -> float:
    return blunder.depth or math.inf


def _accuracy(agent: str, depth: int | None, counts: Counter[tuple[Any, ...]]) -> Accuracy:
    blunders, judged = counts[agent, True], counts[agent, True] + counts[agent, False]
    avoided = [
        Avoided((depth or 0) + extra, counts[agent, extra, True] / known, known)
        for extra in EXTRA_PLIES
        if (known := counts[agent, extra, True] + counts[agent, extra, False])
    ]
    accuracy = 1 - blunders / judged if judged else None
    return Accuracy(agent, depth, judged + counts[agent, None], judged, blunders, accuracy, avoided)
