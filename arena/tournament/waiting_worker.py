"""What runs in a worker's process when its games wait for a server: many games, on one core.

Each game has a thread and agents of its own, and is played just as any other is. `core.waiting`
shows how the threads take turns.
"""

import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from arena.agents.agent_cache import AgentCache
from arena.agents.launch import for_each_in_threads, launch
from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.decision import Decision
from arena.core.errors import ArenaError, Unavailable
from arena.core.messages import counted, notify
from arena.core.position import Position
from arena.core.record import MoveReport
from arena.core.waiting import SharedCore, waiting
from arena.plugins.watchdog import WATCHDOG
from arena.processes.child import CHECK_SECONDS
from arena.processes.remote import CALLER
from arena.processes.resources import descendants_exceed, most_children, own_memory
from arena.tournament.batch import Batch, Setup
from arena.tournament.worker import FinishedGames, GameSlot, Outbox, prepare_process

STACK_BYTES = 8 << 20
"""The size of each thread's stack. On some systems the default is too small for a deep search."""


class PaidMove(NamedTuple):
    """A move for which an agent has called its server."""

    agent: str
    ply: int
    player: int
    extras: dict[str, Any]
    """The numbers that the agent reported with the move, such as its tokens."""

    @property
    def report(self) -> MoveReport:
        """What the agent reported with the move, less any text."""
        return MoveReport(self.ply, self.player, self.extras, None)


class News(NamedTuple):
    """A worker's message about one game: either a move has been paid for, or the game is over."""

    ticket: int
    """The number by which the main process knows the game."""
    move: PaidMove | None = None
    finished: FinishedGames | None = None


class WaitingWorker:
    """Plays many games at once in a worker process.

    The object is made in the main process, and a `Pool` sends it to the worker process. Its games
    go on only during a call, so the main process calls it again for as long as it has any.
    """

    def __init__(self, setup: Setup, memory: int) -> None:
        """Keep the run's settings. `memory` is how many bytes the games' agents may use in all."""
        self._setup, self._memory = setup, memory
        self._has_started = False

    def __call__(self, new_games: dict[int, Batch]) -> None:
        """Begin these games, given by ticket, and play all games until there is `News` of one.

        A first call with no games only gets the process ready.
        """
        if not self._has_started:
            self._start()
            if not new_games:
                return
        for ticket, game in new_games.items():
            threading.Thread(target=self._play, args=(ticket, game), daemon=True).start()
        self._has_news.clear()
        with waiting():
            while not self._has_news.wait(CHECK_SECONDS):
                pass  # On Windows, an endless wait cannot be interrupted.
        if self._error:
            raise self._error

    def close(self) -> None:
        """Ask the agents that are running to quit."""
        if self._has_started:
            self._is_closing = True
            for_each_in_threads(GameSlot.close, self._slots)

    def _start(self) -> None:
        """Finish setting up inside the worker process, making the parts that cannot be pickled."""
        self._outbox = Outbox()
        prepare_process(self._setup, self._outbox)
        threading.stack_size(STACK_BYTES)
        self._core = SharedCore(on_taking=_have_this_thread_watched)
        self._core.take()
        self._slots: list[GameSlot] = []
        self._free_slots = queue.SimpleQueue[GameSlot]()
        self._has_news = threading.Event()
        self._error: BaseException | None = None
        self._is_full = self._is_closing = False
        self._has_started = True
        for spec in self._setup.agents.values():
            if spec.calls_a_server:  # Its client is slow to import. A fault is left for its games.
                with suppress(ArenaError):
                    launch(spec, self._setup.game, self._setup.limits).close()

    def _play(self, ticket: int, game: Batch) -> None:
        """Play one game in this thread, and send the main process its news."""

        def on_move(name: str, position: Position, extras: dict[str, float]) -> None:
            move = PaidMove(name, len(position.history) + 1, position.player, extras)
            self._send(News(ticket, move=move))

        def metered(name: str, agent: Agent) -> Agent:
            calls_a_server = self._setup.specs(game)[name].calls_a_server
            return _Metered(agent, partial(on_move, name)) if calls_a_server else agent

        with self._core:
            try:
                slot = self._take_slot()
                void = slot.play(game, 0, metered)
                # The core has been held since the game ended, so the only record there is its own.
                self._send(News(ticket, finished=self._outbox.take()._replace(void=void)))
                self._free_slots.put(slot)
            except BaseException as error:
                self._error = self._error or error
                self._has_news.set()

    def _take_slot(self) -> GameSlot:
        """Return a free slot. If there is none, make one if there is room, or else wait."""
        if not self._free_slots.empty():
            return self._free_slots.get()
        if self._slots and not self._has_room():
            with waiting():
                return self._free_slots.get()
        setup = self._setup
        agents = AgentCache(setup.game, setup.limits, setup.agents, memory=0)
        self._slots.append(GameSlot(setup, agents, self._outbox))
        return self._slots[-1]

    def _has_room(self) -> bool:
        """Say whether one more game's agents fit in memory. The first time not, tell the user."""
        if not self._is_full and (
            descendants_exceed(self._memory - own_memory()) or len(self._slots) >= most_children()
        ):
            self._is_full = True
            notify(
                f"A worker is playing only {counted(len(self._slots), 'game')} at once, as each "
                "needs agents of its own, and memory or open files are short."
            )
        return not self._is_full

    def _send(self, news: News) -> None:
        if not self._is_closing:  # An agent that was told to quit would seem to have crashed.
            CALLER.send_progress(news)
            self._has_news.set()


def _have_this_thread_watched() -> None:
    """Put the time limit on this thread's calls to a user's game, as it is the one that runs."""
    WATCHDOG.main_thread = threading.get_ident()


class _Metered(Agent):
    """Plays as another agent does, and passes on at once the numbers that each move reports."""

    def __init__(self, agent: Agent, on_move: Callable[[Position, dict[str, float]], None]) -> None:
        self._agent, self._on_move = agent, on_move
        self.counts_nodes, self.keeps_time = agent.counts_nodes, agent.keeps_time
        self._last_report = Decision("")
        """What the agent had reported when it last failed to move."""

    def begin_game(self, seed: int) -> None:
        self._agent.begin_game(seed)

    def choose(self, position: Position, turn: Turn) -> Decision:
        try:
            decision = self._agent.choose(position, turn)
        except (ForfeitError, Unavailable):
            self._last_report = self._agent.take_report(turn)
            if self._last_report.extras:
                self._on_move(position, self._last_report.extras)
            raise
        self._on_move(position, decision.extras or {})
        return decision

    def take_report(self, turn: Turn) -> Decision:
        return self._last_report

    def forfeited(self, forfeit: ForfeitError) -> None:
        self._agent.forfeited(forfeit)
