"""Sorting a run's forfeits into kinds, with one game as the example of each."""

from collections import Counter
from typing import NamedTuple

from arena.core.record import FORFEITS, NOT_PLAYED, GameBlock, PlayedGame, Termination

_FORFEITS = frozenset(FORFEITS)


class ForfeitKind(NamedTuple):
    """One way in which one agent forfeited."""

    agent: str
    termination: str
    unplayed: bool
    """Whether the games counted as timeouts without being played, as the agent kept hanging."""


class ForfeitLog:
    """Counts forfeits as a run's games arrive, and keeps an example of each kind.

    The example is the game whose message sorts first, so it is the same message in whatever order
    the games come. The report, its replays and the feedback therefore all show the same game.
    """

    def __init__(self) -> None:
        self.counts = Counter[ForfeitKind]()
        self.examples: dict[ForfeitKind, PlayedGame] = {}

    def add(self, block: GameBlock) -> list[PlayedGame]:
        """Count the forfeits among these games, and return them."""
        terminations = block.columns["termination"]
        if _FORFEITS.isdisjoint(terminations):
            return []
        games = [block.game(at) for at, each in enumerate(terminations) if each in _FORFEITS]
        for game in games:
            termination, detail = game.record.termination, game.record.detail
            unplayed = termination == Termination.TIMEOUT and detail == NOT_PLAYED
            kind = ForfeitKind(game.forfeiter, str(termination), unplayed)
            self.counts[kind] += 1
            if kind not in self.examples or detail < self.examples[kind].record.detail:
                self.examples[kind] = game
        return games

    def played_examples(self) -> list[PlayedGame]:
        """Return the example of each kind of forfeit that has a game to show."""
        return [game for kind, game in self.examples.items() if not kind.unplayed]
