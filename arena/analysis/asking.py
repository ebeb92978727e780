"""Asking an agent about many unrelated positions, and carrying on when it fails in some."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter
from typing import Self

from arena.agents.ask import ask, spelled_move
from arena.analysis.subscriptable import Subscriptable
from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.decision import MoveScore, ObservedMove
from arena.core.digest import digest
from arena.core.limits import Limits
from arena.core.position import Position
from arena.core.record import Termination

COUNTING_SLOWDOWN = 20
"""How many times the usual time an agent gets for a move while its calls are being counted."""
RESTART_SECONDS = 0.25
"""About how long it takes to start an agent's process again."""
SLOW_ERROR_SECONDS = 1.0
"""An error that takes longer than this to come, such as running out of memory, is like a hang."""
MOST_SECONDS_LOST = 15.0
"""How many seconds an agent's hangs, slow errors and restarts may waste before its exam is stopped.

The allowance is raised to one and a half times the time limit for a move, if that is more.
"""


@dataclass(frozen=True)
class Failure(Subscriptable):
    """A position in which the agent gave no legal move, and why."""

    position: str
    cause: str
    trace: str

    @classmethod
    def of(cls, position: Position, forfeit: ForfeitError) -> Self:
        """Describe the forfeit that an agent made when it was asked about a position."""
        return cls(position.text, f"{forfeit.termination}: {forfeit.detail}", forfeit.trace)


class Asker:
    """Asks an agent about positions, each as a new game, so that no answer depends on another."""

    def __init__(self, agent: Agent, lists_its_choices: bool, limits: Limits, seed: int) -> None:
        self._agent, self._lists_its_choices, self._limits = agent, lists_its_choices, limits
        self._seed, self._asked = seed, 0
        self._seat: int | None = None
        self.latest_position: Position | None = None
        self._seconds_to_lose = max(MOST_SECONDS_LOST, 1.5 * limits.watchdog)

    @property
    def has_given_up(self) -> bool:
        """Whether the agent has hung or died so often that it is not to be asked again."""
        return self._seconds_to_lose < 0

    def choices(self, position: Position) -> list[str]:
        """Return every move that the agent may play, or else the one that it does play.

        Raises `ForfeitError` if it gives no legal move.
        """
        if self._agent.begins_at_once and not self._lists_its_choices:
            with self._question(position) as turn:
                return [spelled_move(position, self._agent.choose_in_new_game(position, turn).move)]
        with self._new_game(position) as turn:
            if self._lists_its_choices and (moves := self._agent.choices(position)):
                return moves
            decision, _ = ask(self._agent, position, turn)
            return [decision.move]

    def scores(self, position: Position) -> list[MoveScore]:
        """Return the agent's score for each legal move, or nothing if it gives no scores."""
        with self._new_game(position) as turn:
            found = self._agent.score_moves(position, turn)
            return found.moves if found else []

    def move_among(self, position: Position, order: Sequence[str]) -> str:
        """Return the agent's move when a user's Python is shown the legal moves in this `order`.

        Raises `ForfeitError` if it gives no legal move.
        """
        with self._new_game(position) as turn:
            seen = self._agent.choose_observed(position, turn, list(order))
            return spelled_move(position, seen.move)

    def observe(self, position: Position) -> ObservedMove:
        """Return the agent's move, with what Arena saw of its search, or raise `ForfeitError`.

        Counting calls slows a search. So the move comes from a first search, at full speed and
        under the usual time limit, and the counts from a second one that is given longer.
        """
        move = self.move_among(position, position.legal_moves())
        self._seat = None  # Even if it takes a new process, the first search must be forgotten.
        with self._new_game(position) as turn:
            turn.began += (COUNTING_SLOWDOWN - 1) * self._limits.watchdog
            return self._agent.choose_observed(position, turn, [])._replace(move=move)

    @contextmanager
    def _question(self, position: Position) -> Iterator[Turn]:
        """Give a turn with a seed of its own, and recover if the agent then forfeits."""
        self._asked += 1
        self.latest_position = position
        turn = Turn(digest(self._seed, self._asked) % 2**32)
        try:
            yield turn
        except ForfeitError as forfeit:
            self._recover(forfeit, perf_counter() - turn.began)
            raise

    @contextmanager
    def _new_game(self, position: Position) -> Iterator[Turn]:
        with self._question(position) as turn:
            # Starting a process for each of thousands of positions would take too long.
            if position.player != self._seat or not self._agent.restarts_for_each_game:
                self._agent.begin_game(turn.seed)
                self._seat = position.player
            turn.began = perf_counter()
            yield turn

    def _recover(self, forfeit: ForfeitError, seconds: float) -> None:
        """Count the time that a forfeit wasted, and replace the agent if it hung or died.

        One that only raised an error can be asked again.
        """
        has_hung = forfeit.termination == Termination.TIMEOUT
        has_died = forfeit.termination == Termination.CRASH and not forfeit.trace
        if has_hung or has_died:
            self._agent.forfeited(forfeit)
            self._seat = None
            self._seconds_to_lose -= RESTART_SECONDS
        if has_hung:
            self._seconds_to_lose -= self._limits.watchdog
        elif seconds > SLOW_ERROR_SECONDS:
            self._seconds_to_lose -= min(seconds, self._limits.watchdog)
