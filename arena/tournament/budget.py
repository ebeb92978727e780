"""Counting the tokens and the money that a run's agents spend, and keeping to the config's budget.

A game that is stopped halfway has been paid for and counts for nothing. So a game that has begun is
always finished, and the budget is kept by beginning only as many as it is likely to cover.
"""

import math
from collections.abc import Collection, Iterable
from dataclasses import asdict

from arena.config.validated import SpendingLimit
from arena.core.record import RAISE_THE_BUDGET, MoveReport, PlayedGame
from arena.core.usage import Usage
from arena.store.games import GameStore
from arena.store.plan import LASTING

SPENT = f"{LASTING}spent"
"""The name of the stored note that holds, by agent, all that has been spent in a run's folder."""
MOVES_FORESEEN = 100
"""How many moves an agent is expected to pay for in a game, until it has finished one."""


class Ledger:
    """Adds up what a run folder's agents have spent, and says whether another game can be afforded.

    The totals are stored, so they hold across a resume. They cover every move that was paid for,
    also in games that were void, cut off by a kill, or later played again.
    """

    def __init__(self, budget: SpendingLimit | None, games: GameStore) -> None:
        self._budget, self._games = budget, games
        stored = games.notes().get(SPENT, {})
        self._spent = {name: Usage(**amount) for name, amount in stored.items()}
        self._is_saved = True
        self._uncounted: set[str] = set()
        """The agents that have paid for a move without learning how much of the budget it took."""
        self._dearest_move: dict[str, float] = {}
        """By agent, the greatest share of the budget that one move has taken."""
        self._dearest_game: dict[str, float] = {}
        """By agent, the greatest share of the budget that its moves in one game have taken."""

    @property
    def is_spent(self) -> bool:
        """Whether there is a budget, and nothing is left of it."""
        return self._share(self._total) >= 1

    def why_stopped(self, name: str) -> str | None:
        """Return why an agent that costs something may begin nothing more, or None if it may."""
        if name in self._uncounted:
            return (
                "its server sent a reply with no count of tokens, so the budget cannot be kept. "
                'Remove "budget" to play without one'
            )
        if not (self._budget and self.is_spent):
            return None
        tokens, cost = self._budget.tokens, self._budget.cost
        if tokens and (self._total.tokens or 0) >= tokens:
            return f"the budget of {tokens:,} tokens is spent. {RAISE_THE_BUDGET}"
        return f"the budget, a cost of {cost:g}, is spent. {RAISE_THE_BUDGET}"

    def has_spent(self, name: str) -> bool:
        """Say whether this agent has ever reported tokens or a cost."""
        return name in self._spent

    def covers(self, players: Iterable[str]) -> bool:
        """Say whether what is left should pay for one game by each of these agents.

        An agent is listed once for each of its games. One that has yet to move is not covered.
        """
        if self._budget is None:
            return True
        foreseen = sum(map(self._share_of_a_game, players))
        return self._share(self._total) + foreseen <= 1

    def add_move(self, name: str, report: MoveReport) -> None:
        """Count a move that an agent has just had from its server, with the numbers it reported."""
        amount = Usage.of([report])
        self._add(name, amount)
        lacks_tokens = self._budget and self._budget.tokens and not amount.tokens
        lacks_cost = self._budget and self._budget.cost and amount.cost is None
        if lacks_tokens or lacks_cost:
            self._uncounted.add(name)
        self._dearest_move[name] = max(self._dearest_move.get(name, 0), self._share(amount))

    def add_game(self, game: PlayedGame, counted_already: Collection[str]) -> None:
        """Count a finished game, less the moves of the agents that went through `add_move`."""
        reports = game.record.move_reports()
        for player, name in enumerate(game.names):
            if not (own := [each for each in reports if each.player == player]):
                continue
            amount = Usage.of(own)
            self._dearest_game[name] = max(self._dearest_game.get(name, 0), self._share(amount))
            if name not in counted_already:
                self._add(name, amount)

    def save(self) -> None:
        """If anything more has been spent, store the totals, and commit the games stored so far."""
        if not self._is_saved:
            self._games.save_note(SPENT, {name: asdict(each) for name, each in self._spent.items()})
            self._is_saved = True

    @property
    def _total(self) -> Usage:
        return sum(self._spent.values(), Usage())

    def _add(self, name: str, amount: Usage) -> None:
        if amount.tokens or amount.cost:
            self._spent[name] = self._spent.get(name, Usage()) + amount
            self._is_saved = False

    def _share(self, amount: Usage) -> float:
        """Return an amount as a share of the budget, by whichever of its two limits is nearer."""
        if self._budget is None:
            return 0
        tokens, cost = self._budget.tokens or math.inf, self._budget.cost or math.inf
        return max((amount.tokens or 0) / tokens, (amount.cost or 0) / cost)

    def _share_of_a_game(self, name: str) -> float:
        if name in self._dearest_game:
            return self._dearest_game[name]
        return MOVES_FORESEEN * self._dearest_move.get(name, math.inf)
