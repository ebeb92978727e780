"""Letting many games share one core while their agents wait for a server's replies.

Each game has a thread, but only the thread that holds the `SharedCore` runs. It lets go only inside
`waiting`. So the rules and the agents need not be safe for threads, and an agent that is thinking
on a clock has the core to itself.

    game 1   ███ waiting ········ ██ waiting ·······
    game 2      ██ waiting ·········███ waiting ····
    game 3        ███ waiting ·········██ waiting ··
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter

from arena.core.agent import Turn

DEFAULT_CONCURRENCY = 4
"""How many calls to a server may be under way at once, unless the user says."""

_this_thread = threading.local()


class SharedCore:
    """The right to run, which one thread holds at a time, in a `with` block."""

    def __init__(self, on_taking: Callable[[], object] = lambda: None) -> None:
        """Make a core that nobody holds. Each thread calls `on_taking` whenever it gets it."""
        self._lock, self._on_taking = threading.Lock(), on_taking

    def take(self) -> None:
        """Wait until no other thread holds the core, and then hold it."""
        self._lock.acquire()
        _this_thread.core = self
        self._on_taking()

    def let_go(self) -> None:
        """Let another thread have the core."""
        _this_thread.core = None
        self._lock.release()

    def __enter__(self) -> None:
        self.take()

    def __exit__(self, *exception: object) -> None:
        self.let_go()


@contextmanager
def waiting(turn: Turn | None = None) -> Iterator[None]:
    """Let other games run during a `with` block that only waits, as for a server or in a sleep.

    The block must not use a position or the game. The time that it then takes to get the core back
    is not charged to the clock of `turn`. In a thread that shares no core, this does nothing.
    """
    core: SharedCore | None = getattr(_this_thread, "core", None)
    if core is None:
        yield
        return
    core.let_go()
    try:
        yield
    finally:
        ready_at = perf_counter()
        core.take()
        if turn:
            turn.began += perf_counter() - ready_at
