"""The worker's side: it plays batches of games and returns their records."""

import contextlib
import itertools
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Mapping
from functools import lru_cache
from time import perf_counter, sleep
from typing import Any, TypeVar

from arena.agents.startup import AlwaysForfeits, failure_to_start
from arena.core.agent import Agent, Log, VoidGameError
from arena.core.dependency import Use
from arena.core.errors import ArenaError, OutOfReachError, Unavailable
from arena.core.position import Position, replay
from arena.core.record import Termination, Void
from arena.plugins.audit import Audit
from arena.plugins.watchdog import WATCHDOG
from arena.processes.interrupts import heed_interrupts
from arena.processes.messages import Parent
from arena.processes.pauses import PAUSES
from arena.processes.system import die_after
from arena.referee import play_game
from arena.tournament.bench import MOST_BYTES, Bench
from arena.tournament.work import THE_GAME, Batch, Played, Setup, game_id, game_seeds

T = TypeVar("T")

SLICE_SECONDS = 0.25
"""After this long, a worker hands back the rest of the batch, to keep the shares even."""
FIRST_SLICE_SECONDS = 1.0
"""Meanwhile the main process is at its chores, and could not hand out another batch."""
SEND_SECONDS = 0.02
BORROWED_GAME_SECONDS = 2.0
"""A game with a user's machine code in it that takes longer may be stuck, and could well afford
a host. The worker dies, and the pool has the game played again in that way."""


class Outbox:
    """Holds finished games for a moment. A thread sends them, even while a later game stalls."""

    def __init__(self, send: Callable[[Played], None]) -> None:
        self.rows = deque[tuple[Any, ...]]()
        self.logs = deque[tuple[str, Log]]()
        self.batch: Batch
        """Its first game is the first of `rows`."""
        self._send, self._lock = send, threading.Lock()
        threading.Thread(target=self._keep_sending, daemon=True).start()

    def send(
        self, is_last: bool, error: ArenaError | None = None, void: Void | None = None
    ) -> None:
        with self._lock:
            if self.rows or is_last:
                rows, logs = _drain(self.rows), _drain(self.logs)
                played = Played(self.batch, rows, logs, is_last, error, void)
                self.batch = played.rest
                self._send(played)

    def _keep_sending(self) -> None:
        while True:
            sleep(SEND_SECONDS)
            self.send(is_last=False)


def _drain(waiting: deque[T]) -> list[T]:
    return [waiting.popleft() for _ in range(len(waiting))]


class Worker:
    def __init__(
        self, setup: Setup, send: Callable[[Played], None], memory: int = MOST_BYTES
    ) -> None:
        self._outbox = Outbox(send)
        self.setup = setup
        self._bench = Bench(setup, memory)
        self._opening = lru_cache(2048)(self._reach_opening)
        if setup.game.is_outside:
            Audit(self._note_the_games_use).start()
        self._slices = itertools.chain([FIRST_SLICE_SECONDS], itertools.repeat(SLICE_SECONDS))

    def play(self, batch: Batch) -> None:
        self._outbox.batch = batch
        try:
            void = self._play_a_slice(batch)
        except OutOfReachError as error:
            names = " and ".join(batch.pairing.names)
            self._outbox.send(True, OutOfReachError(f"In a game between {names}: {error}"))
        except ArenaError as error:
            self._outbox.send(True, error)
        else:
            self._outbox.send(True, void=void)
        finally:
            die_after(0)

    def close(self) -> None:
        self._bench.close()

    def _play_a_slice(self, batch: Batch) -> Void | None:
        """Play the first of its games. One that is void ends the slice, and is returned."""
        setup, names, matchups = self.setup, batch.pairing.names, batch.pairing.matchups
        specs = setup.specs(batch)
        guests = batch.variants
        ready = self._bench.take([name for name in names if name not in batch.suspended], guests)
        agents = [ready.get(name) or AlwaysForfeits(batch.suspended[name]) for name in names]
        is_timed = setup.is_timed(specs.values())
        seatings, until = (agents, agents[::-1]), perf_counter() + next(self._slices)
        clocks = [setup.clock_of(specs[name]) for name in names]
        seated_clocks = clocks, clocks[::-1]
        outside = [
            (guests[name].base if name in guests else name, agent)  # They share a log.
            for name, agent in zip(names, agents, strict=True)
            if specs[name].is_outside
        ]
        files = [file for spec in (setup.game, *specs.values()) for file in spec.listed_files]
        is_borrowing = not self._bench.borrowing.isdisjoint(names)
        if batch.suspended and (void := _absentee(ready)):  # It must be there to win by forfeit.
            return void
        began = perf_counter()
        for number in batch.numbers:
            repeat, place = divmod(number // 2, len(setup.openings))
            key, swapped = setup.openings[place].key, number % 2
            seeds = game_seeds(batch.streams[swapped], key, repeat)
            if is_borrowing:
                die_after(min(BORROWED_GAME_SECONDS, setup.limits.watchdog))
            terms = seatings[swapped], seeds, setup.limits, seated_clocks[swapped]
            identifier = game_id(matchups[swapped], key, repeat)
            try:
                record = play_game(self._opening(place), *terms)
                # No clock is charged for a pause, but an agent that reads the time is cut short.
                at_stake = is_timed or (outside and record.termination == Termination.TIMEOUT)
                if at_stake and PAUSES.since(began):
                    for name, agent in outside:
                        self._outbox.logs.append((name, Log("", uses=agent.take_log().uses)))
                    record = play_game(self._opening(place), *terms)
            except VoidGameError as error:
                self._pass_on_logs(outside, f"game {identifier}, which is void")
                return Void(names[error.seat ^ swapped], error.cause)
            for file in files:
                file.check_unchanged()
            if outside:
                self._pass_on_logs(outside, f"game {identifier}")
            # SQLite takes plain text three times as fast as an enum.
            self._outbox.rows.append((identifier, str(record[0]), str(record[1]), *record[2:]))
            # The main process must hear of each hang at once, to count the agent's strikes.
            if (began := perf_counter()) > until or (outside and record.watchdog_fired):
                break
        return None

    def _pass_on_logs(self, agents: list[tuple[str, Agent]], heading: str) -> None:
        for name, agent in agents:
            if any(log := agent.take_log()):
                self._outbox.logs.append((name, log.headed(f"\n--- {heading}\n")))

    def _note_the_games_use(self, use: Use) -> None:
        self._outbox.logs.append((THE_GAME, Log("", uses=(use,))))

    def _reach_opening(self, place: int) -> Position:
        opening = self.setup.openings[place]
        return replay(self.setup.game, opening.start, opening.moves)


def _absentee(agents: Mapping[str, Agent]) -> Void | None:
    """The first of these agents that is unavailable even to start."""
    for name, agent in agents.items():
        try:
            failure_to_start(agent)
        except Unavailable as error:
            return Void(name, error.cause)
    return None


def main() -> None:
    parent = Parent()
    messages = iter(parent)
    PAUSES.watch()
    for setup, memory in messages:
        WATCHDOG.limits = setup.limits
        worker = Worker(setup, parent.send, memory)
        with contextlib.suppress(KeyboardInterrupt), contextlib.closing(worker):
            heed_interrupts()
            for batch in messages:
                worker.play(batch)
        sys.stdout.flush()
        os._exit(0)  # The run is waiting, and an interpreter is slow to take itself apart.
