"""Who made each move of a game that was stored in format 1, which did not record that."""

import contextlib
from dataclasses import dataclass
from functools import cached_property

from arena.config.games import stored_game_spec
from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.position import line_to
from arena.core.record import GameRecord
from arena.store.plan import Plan


@dataclass
class MoversByTheRules:
    """Only the rules can say, as a player may move twice running. Without them, it is None.

    A user's own rules are not asked, since reading a run executes none of its code.
    """

    plan: Plan

    def __call__(self, record: GameRecord) -> list[int | None]:
        if record.plies == record.opening_plies or self._game is None:
            return [None] * (record.plies - record.opening_plies)
        return [
            each.player
            for each in line_to(record.last_position(self._game))[record.opening_plies : -1]
        ]

    @cached_property
    def _game(self) -> Game | None:
        with contextlib.suppress(InputError):
            game = stored_game_spec(self.plan.game_spec, self.plan.rules)
            return None if game.is_outside else game
        return None
