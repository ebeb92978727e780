"""Agents that are no longer asked to play, since asking would only waste time."""

from collections import Counter
from collections.abc import Mapping

from arena.core.agent import ForfeitError
from arena.core.record import NOT_PLAYED, PlayedGame, Result, Termination, Void

STRIKES = 3


class Suspensions:
    """An agent that did not load, or that hung in `STRIKES` games running, forfeits the rest.

    The rest are void for one that was unavailable in `STRIKES` games running.
    """

    def __init__(self, unloadable: Mapping[str, ForfeitError]) -> None:
        self._unloadable = unloadable
        self._hung: set[str] = set()
        self._unavailable: dict[str, Void] = {}
        self._hangs = Counter[str]()
        self._outages = Counter[str]()

    def forfeits_among(self, names: tuple[str, str]) -> dict[str, ForfeitError]:
        """An agent that does not load loses even to one that would hang."""
        if unloadable := {n: self._unloadable[n] for n in names if n in self._unloadable}:
            return unloadable
        return {n: ForfeitError(Termination.TIMEOUT, NOT_PLAYED) for n in names if n in self._hung}

    def void_among(self, names: tuple[str, str]) -> Void | None:
        """Why the games of these two cannot be played, if they cannot."""
        if self._hung.issuperset(names):  # Nobody has earned a win.
            return Void(names[0], f"it and {names[1]} have both hung in three games running")
        return next((self._unavailable[name] for name in names if name in self._unavailable), None)

    def observe(self, game: PlayedGame) -> None:
        record = game.record
        for seat, name in enumerate((game.first, game.second)):
            was_asked = (record.first_turns, record.second_turns)[seat]
            if was_asked:
                self._outages[name] = 0
            if record.watchdog_fired and record.result == Result.of(1 - seat):
                self._hangs[name] += 1
                if self._hangs[name] == STRIKES:
                    self._hung.add(name)
            elif was_asked:
                self._hangs[name] = 0

    def observe_void(self, void: Void) -> None:
        self._outages[void.agent] += 1
        if self._outages[void.agent] == STRIKES:
            self._unavailable[void.agent] = void
