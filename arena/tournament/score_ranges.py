"""Warning when the rules of adjudication do not suit the scores that an agent gives.

Adjudication ends a game early, as a draw or a resignation, going by the scores that the agents give
their positions. The scale of a user's agent is not known in advance, so its scores are watched as
the run goes on.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from arena.config.validated import Config
from arena.core.adjudication import LARGEST_SCORE, Adjudication, Scale
from arena.core.messages import counted
from arena.core.record import GameBlock, PlayedGame, Result, Termination
from arena.store.plan import Plan


@dataclass
class _Seen:
    """The range of one agent's evaluation scores so far, and counts of how its games ended."""

    scale: Scale
    moves: int = 0
    scores: int = 0
    lowest: float = math.inf
    """The lowest score that the agent gave a position, not counting proven wins and losses."""
    highest: float = -math.inf
    """The highest score that the agent gave a position, not counting proven wins and losses."""
    adjudicated_draws: int = 0
    adjudicated_losses: int = 0
    losses_by_rules: int = 0

    def add(self, game: PlayedGame, player: int) -> None:
        record = game.record
        given = [move.score for move in record.move_stats() or () if move.player == player]
        scores = [score for score in given if score is not None]
        guesses = [score for score in scores if abs(score) <= LARGEST_SCORE]
        self.moves += len(given)
        self.scores += len(scores)
        self.lowest = min([self.lowest, *guesses])
        self.highest = max([self.highest, *guesses])
        has_lost = record.losing_seat == player
        if record.termination == Termination.ADJUDICATION:
            self.adjudicated_draws += record.result == Result.DRAW
            self.adjudicated_losses += has_lost
        elif record.termination == Termination.RULES:
            self.losses_by_rules += has_lost

    def doubts(self, rules: Adjudication) -> Iterator[str]:
        """Yield a warning for each way in which the agent's scores do not suit the adjudication.

        Each is the rest of a sentence that begins with the agent's name.
        """
        if self.moves and not self.scores:
            yield (
                'never gave a score, so "adjudicate" could not make it resign or draw its games. '
                'Have it report one, or remove "adjudicate".'
            )
        if self.lowest > self.highest:
            return
        scale = f"gave scores only from {self.lowest:zg} to {self.highest:zg}"
        remedy = 'Check that the rule\'s "score" suits its scale.'
        size = max(-self.lowest, self.highest)
        if rules.draw and self.adjudicated_draws and size <= rules.draw.score:
            yield (
                f'{scale}, so it always met the "draw" rule, which puts in doubt its '
                f"{counted(self.adjudicated_draws, 'adjudicated draw')}. {remedy}"
            )
        if not rules.resign or self.scale != Scale.OWN:
            return
        if self.adjudicated_losses and self.highest <= -rules.resign.score:
            yield (
                f'{scale}, so it always met the "resign" rule, which puts in doubt its '
                f"{counted(self.adjudicated_losses, 'adjudicated loss')}. {remedy}"
            )
        if self.losses_by_rules and self.lowest > -rules.resign.score:
            yield (
                f'{scale}, so it never met the "resign" rule, even in a game that it lost. '
                f"It may play on where its opponents resign. {remedy}"
            )


class ScoreRanges:
    """Takes in a run's games, and warns of each agent whose scores do not suit the adjudication."""

    def __init__(self, config: Config) -> None:
        self._rules = config.limits.adjudication
        entrants = config.agents if self._rules else ()
        scales = {each.name: each.spec.score_scale(config.game) for each in entrants}
        self._seen = {
            name: _Seen(scale)
            for name, scale in scales.items()
            if scale in (Scale.OWN, Scale.POINTS)
        }

    def add(self, block: GameBlock) -> None:
        """Record the scores that the agents gave their positions in these games."""
        if self._seen.keys().isdisjoint(block.names):
            return
        for game in block.games():
            for player, name in enumerate(game.names):
                if name in self._seen:
                    self._seen[name].add(game, player)

    def finish(self, plan: Plan) -> list[str] | None:
        """Return warnings of scores that do not suit the adjudication, or None if that is off."""
        if not (rules := self._rules):
            return None
        return [
            f"{name} {each}" for name, seen in self._seen.items() for each in seen.doubts(rules)
        ]
