"""Counting how many of an agent's losses began from an opening that was already lost."""

from collections import Counter
from typing import NamedTuple

from arena.config.validated import Config
from arena.core.position import replay
from arena.core.record import GameBlock
from arena.store.plan import Plan


class _Start(NamedTuple):
    """How a lost game began, and which seat lost it."""

    position: str
    moves: tuple[str, ...]
    loser: int


class LostOpenings:
    """Finds how many of the losses that break a config's `max_losses` began in a lost position."""

    def __init__(self, config: Config) -> None:
        self._game = config.game
        self._expectations = {
            str(index): each
            for index, each in enumerate(config.expectations)
            if each.key == "max_losses" and config.openings.are_given
        }
        self._losses = {index: Counter[_Start]() for index in self._expectations}

    def add(self, block: GameBlock) -> None:
        """Record the opening of each of these games that counts against a `max_losses` limit."""
        for index, expected in self._expectations.items():
            if expected.agent in block.names and set(block.names) & set(expected.opponents):
                for game in (each for each in block.games() if each.loser == expected.agent):
                    record, loser = game.record, game.names.index(expected.agent)
                    moves = tuple(record.moves.split()[: record.opening_plies])
                    self._losses[index][_Start(record.start, moves, loser)] += 1

    def finish(self, plan: Plan) -> dict[str, int] | None:
        """Return, for each exceeded `max_losses`, how many losses began in a lost position.

        The key is the limit's index among the config's expectations. Return None if none was
        exceeded. The counts are only a remark on a finished run, so the search gives up after a few
        seconds' work, and the result is then empty.
        """
        failed = {
            index: losses
            for index, losses in self._losses.items()
            if losses.total() > self._expectations[index].limit
        }
        if not failed:
            return None
        from arena.analysis.judge import Judge  # Few runs get here, and the rest start sooner.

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
