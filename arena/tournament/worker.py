"""What runs in a worker's process: it plays batches of games, and sends back their records."""

import threading
from collections import deque
from collections.abc import Callable, Mapping
from functools import lru_cache
from time import perf_counter, sleep
from typing import Any, NamedTuple, TypeVar

from arena.agents.agent_cache import AgentCache
from arena.agents.launch import AlwaysForfeits, failure_to_start
from arena.core.agent import Agent, Log, VoidGameError
from arena.core.dependency import Use
from arena.core.errors import ArenaError, OutOfReachError, Unavailable
from arena.core.position import Position, replay
from arena.core.record import Termination, Void
from arena.core.workload import WORKLOAD
from arena.plugins.dependency_audit import DependencyAudit
from arena.plugins.watchdog import WATCHDOG
from arena.processes.clocks import PAUSES
from arena.processes.remote import CALLER, TimeLimit
from arena.referee import play_game
from arena.tournament.batch import THE_GAME, Batch, Setup, game_id, game_seeds

T = TypeVar("T")

SLICE_SECONDS = 0.25
"""After this long, a worker hands back its unplayed games, so that the work is shared evenly."""
FIRST_SLICE_SECONDS = 1.0
"""How long a new worker plays before it first hands back its unplayed games.

This is longer than usual, as at the start the main process is too busy to hand out more.
"""
SEND_SECONDS = 0.02
"""The longest that a finished game waits before the worker sends it to the main process."""
MACHINE_CODE_SECONDS = 2.0
"""The time limit on a game in which a user's compiled heuristic runs inside the worker.

A longer game may be stuck, so the worker is stopped. The game is then played again with the
heuristic in a separate process, whose extra cost matters little in so long a game.
"""
RENEW_SECONDS = 0.05
"""The least time between two restarts of the timer that catches a stuck compiled heuristic.

A worker restarts it between games, but not after every game, as each restart takes a message.
"""


class FinishedGames(NamedTuple):
    """The records and logs of the games that a worker has finished since its last message."""

    rows: list[tuple[Any, ...]]
    logs: list[tuple[str, Log]]
    void: Void | None = None
    """If the next game could not be played, which agent was the cause and why."""


class Worker:
    """Plays games in a worker process.

    The object is made in the main process, and a `Pool` sends it to the worker process.
    """

    def __init__(self, setup: Setup, memory: int) -> None:
        """Keep the run's settings. `memory` is how many bytes the agents' processes may use."""
        self.setup, self.memory = setup, memory
        self._has_started = False

    def __call__(self, batch: Batch) -> FinishedGames:
        """Play the games of `batch` in order, until they are done or a short time is up.

        Games are sent to the main process as they finish. Those not yet sent at the end are
        returned.
        """
        seconds = SLICE_SECONDS if self._has_started else FIRST_SLICE_SECONDS
        if not self._has_started:
            self._start()
        try:
            void = self._slot.play(batch, seconds)
        except ArenaError:
            CALLER.send_progress(self._outbox.take())
            raise
        return self._outbox.take()._replace(void=void)

    def close(self) -> None:
        """Ask the agents that are running to quit."""
        if self._has_started:
            self._slot.close()

    def _start(self) -> None:
        """Finish setting up inside the worker process, making the parts that cannot be pickled."""
        setup = self.setup
        self._outbox = Outbox()
        self._outbox.keep_sending(CALLER.send_progress)
        prepare_process(setup, self._outbox)
        agents = AgentCache(setup.game, setup.limits, setup.agents, setup.compiled, self.memory)
        self._slot = GameSlot(setup, agents, self._outbox)
        self._has_started = True


def prepare_process(setup: Setup, outbox: "Outbox") -> None:
    """Start to watch this worker process for pauses, and a user's game for hangs and used files."""

    def note_use(use: Use) -> None:
        outbox.logs.append((THE_GAME, Log("", uses=(use,))))

    PAUSES.watch()
    WATCHDOG.limits = setup.limits
    if setup.game.is_user_code:
        WATCHDOG.start()
        DependencyAudit(note_use).start()


Wrapper = Callable[[str, Agent], Agent]
"""A function that is given an agent's name and the agent, and returns one to play in its place."""


class GameSlot:
    """A place where one game at a time is played, with running agents of its own."""

    def __init__(self, setup: Setup, agents: AgentCache, outbox: "Outbox") -> None:
        self.setup, self._agents, self._outbox = setup, agents, outbox
        self._opening = lru_cache(2048)(self._reach_opening)

    def play(self, batch: Batch, seconds: float, wrap: Wrapper | None = None) -> Void | None:
        """Play games for about `seconds`, and queue their records to be sent to the main process.

        If a game cannot be played because an agent is unavailable, stop and return the cause.
        """
        try:
            return self._play(batch, seconds, wrap)
        except OutOfReachError as error:
            names = " and ".join(batch.pairing.names)
            raise OutOfReachError(f"In a game between {names}: {error}") from None

    def close(self) -> None:
        """Ask the agents that are running to quit."""
        self._agents.close()

    def _play(self, batch: Batch, seconds: float, wrap: Wrapper | None) -> Void | None:
        setup, names, matchups = self.setup, batch.pairing.names, batch.pairing.matchups
        specs, variants = setup.specs(batch), batch.variants
        ready = self._agents.take([name for name in names if name not in batch.suspended], variants)
        agents = [ready.get(name) or AlwaysForfeits(batch.suspended[name]) for name in names]
        is_timed = setup.is_timed(specs.values())
        is_paid_for = any(spec.calls_a_server for spec in specs.values())
        clocks = [setup.clock_of(specs[name]) for name in names]
        players = list(map(wrap, names, agents)) if wrap else agents
        seated_agents, seated_clocks = (players, players[::-1]), (clocks, clocks[::-1])
        users_agents = [
            (variants[name].base if name in variants else name, agent)  # Variants share a log.
            for name, agent in zip(names, agents, strict=True)
            if specs[name].is_user_code
        ]
        files = [file for spec in (setup.game, *specs.values()) for file in spec.listed_files]
        runs_machine_code = self._agents.runs_user_machine_code(names)
        game_limit = min(MACHINE_CODE_SECONDS, setup.limits.watchdog) + RENEW_SECONDS
        # An agent must be available even to win by its opponent's forfeit.
        if batch.suspended and (void := _first_unavailable(ready)):
            return void
        openings, limits = setup.openings, setup.limits
        began = renew_at = perf_counter()
        stop_at = began + seconds
        WORKLOAD.games_in_all = WORKLOAD.games_begun + len(batch.numbers) + batch.games_after
        for number in batch.numbers:
            WORKLOAD.games_begun += 1
            repeat, place = divmod(number // 2, len(openings))
            key, swapped = openings[place].key, number % 2
            seeds = game_seeds(batch.streams[swapped], key, repeat)
            if runs_machine_code and began >= renew_at:
                CALLER.set_time_limit(TimeLimit(game_limit, counts_waiting=False))
                renew_at = began + RENEW_SECONDS
            seated, their_clocks = seated_agents[swapped], seated_clocks[swapped]
            identifier = game_id(matchups[swapped], key, repeat)
            try:
                opening = self._opening(place)
                record = play_game(opening, seated, seeds, limits, their_clocks)
                # No clock is charged for a pause, but an agent that reads the time is cut short by
                # one. So a game that a pause may have decided is played again. One that costs
                # money is played again only if it was lost on time.
                pause_could_matter = (is_timed and not is_paid_for) or (
                    (is_timed or users_agents) and record.termination == Termination.TIMEOUT
                )
                if pause_could_matter and PAUSES.since(began):
                    for name, agent in users_agents:
                        self._outbox.logs.append((name, Log("", uses=agent.take_log().uses)))
                    record = play_game(opening, seated, seeds, limits, their_clocks)
            except VoidGameError as error:
                self._pass_on_logs(users_agents, f"game {identifier}, which is void")
                return Void(names[1 - error.seat if swapped else error.seat], error.cause)
            for file in files:
                file.check_unchanged()
            if users_agents:
                self._pass_on_logs(users_agents, f"game {identifier}")
            self._outbox.rows.append((identifier, *record))
            began = perf_counter()
            # The main process must hear of each hang at once, to suspend an agent that keeps on.
            if began > stop_at or (users_agents and record.watchdog_fired):
                break
        return None

    def _pass_on_logs(self, agents: list[tuple[str, Agent]], heading: str) -> None:
        for name, agent in agents:
            if any(log := agent.take_log()):
                self._outbox.logs.append((name, log.headed(f"\n--- {heading}\n")))

    def _reach_opening(self, place: int) -> Position:
        opening = self.setup.openings[place]
        return replay(self.setup.game, opening.start, opening.moves)


class Outbox:
    """Holds a worker's finished games until they are sent to the main process."""

    def __init__(self) -> None:
        self.rows = deque[tuple[Any, ...]]()
        self.logs = deque[tuple[str, Log]]()
        self._lock = threading.RLock()

    def keep_sending(self, send: Callable[[FinishedGames], None]) -> None:
        """Start a thread that sends the games, so that they go even if a later one stalls."""
        threading.Thread(target=self._keep_sending, args=(send,), daemon=True).start()

    def take(self) -> FinishedGames:
        """Remove and return the finished games and logs that have not yet been sent."""
        with self._lock:
            return FinishedGames(_drain(self.rows), _drain(self.logs))

    def _keep_sending(self, send: Callable[[FinishedGames], None]) -> None:
        while True:
            sleep(SEND_SECONDS)
            with self._lock:  # It is held while sending, so that no later game can overtake.
                if self.rows:
                    send(self.take())


def _drain(waiting: deque[T]) -> list[T]:
    return [waiting.popleft() for _ in range(len(waiting))]


def _first_unavailable(agents: Mapping[str, Agent]) -> Void | None:
    """Start these agents. Return the name and cause of the first that is unavailable, or None."""
    for name, agent in agents.items():
        try:
            failure_to_start(agent)
        except Unavailable as error:
            return Void(name, error.cause)
    return None
