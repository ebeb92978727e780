"""Suspending the agents that keep failing, since asking them again would only waste time."""

from collections import Counter
from collections.abc import Mapping

from arena.core.agent import ForfeitError
from arena.core.record import NOT_PLAYED, PlayedGame, Termination, Void

STRIKES = 3
"""How many games in a row an agent must hang, or be unavailable, before it is no longer asked."""


class Suspensions:
    """Follows the games of a run, and says which agents are no longer asked to play.

    An agent that did not load, or that keeps hanging, forfeits its remaining games. If an agent
    keeps reporting that it is unavailable, its remaining games are not played and count for nobody.
    """

    def __init__(self, unloadable: Mapping[str, ForfeitError]) -> None:
        self._unloadable = unloadable
        self._hung: set[str] = set()
        self._unavailable: dict[str, Void] = {}
        self._hangs = Counter[str]()
        self._outages = Counter[str]()

    def forfeits_among(self, names: tuple[str, str]) -> dict[str, ForfeitError]:
        """Return which of these two agents forfeit without playing, each with the reason.

        An agent does so if it failed to load or keeps hanging. If one failed to load and the other
        keeps hanging, only the one that failed to load forfeits.
        """
        if unloadable := {n: self._unloadable[n] for n in names if n in self._unloadable}:
            return unloadable
        return {n: ForfeitError(Termination.TIMEOUT, NOT_PLAYED) for n in names if n in self._hung}

    def void_among(self, names: tuple[str, str]) -> Void | None:
        """Return why the games between these two agents cannot be played, or None if they can."""
        if self._hung.issuperset(names):  # Nobody has earned a win.
            return Void(names[0], f"it and {names[1]} have both hung in three games running")
        return next((self._unavailable[name] for name in names if name in self._unavailable), None)

    def observe(self, game: PlayedGame) -> None:
        """Use a finished game to update each agent's counts of failures in a row.

        A hang adds to the agent's count of hangs, and playing without one clears that count. Being
        asked for a move clears its count of games for which it was unavailable.
        """
        record = game.record
        for seat, name in enumerate(game.names):
            was_asked = record.turns[seat]
            if was_asked:
                self._outages[name] = 0
            if record.watchdog_fired and record.losing_seat == seat:
                self._hangs[name] += 1
                if self._hangs[name] == STRIKES:
                    self._hung.add(name)
            elif was_asked:
                self._hangs[name] = 0

    def observe_void(self, void: Void) -> None:
        """Count a game for which an agent was unavailable."""
        self._outages[void.agent] += 1
        if self._outages[void.agent] == STRIKES:
            self._unavailable[void.agent] = void
