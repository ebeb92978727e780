"""Asking an agent about positions one by one, outside any game."""

from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.digest import digest
from arena.core.errors import InputError, printable
from arena.core.limits import Limits
from arena.core.position import Position
from arena.core.record import Termination

RESTART = 0.25
"""About the seconds that it takes to start a process again."""
PATIENCE = 15.0
"""The seconds that may be lost to hangs and restarts, unless the watchdog is longer."""


class Asker:
    """Each position is the start of a new game, so that no answer depends on the one before."""

    def __init__(self, agent: Agent, states_choices: bool, limits: Limits, seed: int = 0) -> None:
        self._agent, self._states_choices, self._limits = agent, states_choices, limits
        self._seed, self._asked = seed, 0
        self._seat: int | None = None
        self._patience = max(PATIENCE, 1.5 * limits.watchdog)

    @property
    def has_given_up(self) -> bool:
        return self._patience < 0

    def choices(self, position: Position) -> list[str]:
        """Every move that it may play, or else the one that it does. Raises `ForfeitError`."""
        self._asked += 1
        seed = digest(self._seed, self._asked) % 2**32
        try:
            self._begin(position.player, seed)
            if self._states_choices and (moves := self._agent.choices(position)):
                return moves
            return [_spelled(position, self._agent.choose(position, Turn(seed)).move)]
        except ForfeitError as forfeit:
            self._recover(forfeit)
            raise

    def _begin(self, seat: int, seed: int) -> None:
        """Starting a process for each of thousands of positions would take too long."""
        if seat != self._seat or not self._agent.restarts_for_each_game:
            self._agent.begin_game(seed)
            self._seat = seat

    def _recover(self, forfeit: ForfeitError) -> None:
        """An agent that raised an error or named a bad move is still there to be asked."""
        hung = forfeit.termination == Termination.TIMEOUT
        if hung or (forfeit.termination == Termination.CRASH and not forfeit.trace):
            self._agent.forfeited(forfeit)
            self._seat = None
            self._patience -= RESTART + hung * self._limits.watchdog


def _spelled(position: Position, move: str) -> str:
    if move in position.legal_moves():
        return move
    try:
        return position.play(move).history[-1]
    except InputError:
        raise ForfeitError(Termination.ILLEGAL_MOVE, printable(move, 80) or '""') from None
