"""Telling the games that an agent lost by its own play from those that the opening had lost."""

from collections import Counter
from typing import NamedTuple

from arena.analysis.judge import Judge
from arena.config.validated import Config
from arena.core.position import replay
from arena.core.record import GameBlock, Result
from arena.store.plan import Plan


class _Start(NamedTuple):
    """How a lost game began, and which seat lost it."""

    position: str
    moves: tuple[str, ...]
    loser: int


class LostOpenings:
    """Collects the openings of the games that count against each `max_losses` of a config."""

    def __init__(self, config: Config) -> None:
        self._game = config.game
        self._expectations = {
            str(index): each
            for index, each in enumerate(config.expectations)
            if each.key == "max_losses" and config.openings.are_given
        }
        self._losses = {index: Counter[_Start]() for index in self._expectations}

    def add(self, block: GameBlock) -> None:
        """Note the opening of each game in `block` that an expectation counts as a loss."""
        for index, expected in self._expectations.items():
            if expected.agent in block.names and set(block.names) & set(expected.opponents):
                for record in (e.record for e in block.games() if e.loser == expected.agent):
                    moves = tuple(record.moves.split()[: record.opening_plies])
                    loser = 1 if record.result == Result.FIRST else 0
                    self._losses[index][_Start(record.start, moves, loser)] += 1

    def finish(self, plan: Plan) -> dict[str, int] | None:
        """Return, by the index of each failed expectation, how many of its losses began lost.

        Return None if none failed. This is only a remark on a finished run, so it gives up after a
        few seconds' work, and then returns no counts at all.
        """
        failed = {
            index: losses
            for index, losses in self._losses.items()
            if losses.total() > self._expectations[index].limit
        }
        if not failed:
            return None
        judge = Judge(self._game, self._game.max_nodes // max(20, len(plan.openings)))
        counts = dict.fromkeys(failed, 0)
        for index, losses in failed.items():
            for start, games in losses.items():
                position = replay(self._game, start.position, start.moves)
                value = judge.value(position)
                if value is None:
                    return {}
                if value == ("loss" if position.player == start.loser else "win"):
                    counts[index] += games
        return counts
