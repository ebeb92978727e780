"""The time limit on each call to a game that a user has written, in case the call never returns.

Reading a clock for every call would slow a search down. So each call only records that it is under
way, and a background thread, the watchdog, notices when the same call stays on record. In a process
that Arena has started, the thread then sends a `TimeLimit` to the calling process, which enforces
it like any other deadline. The process that the user started has no caller to stop it, so there the
thread interrupts the call when its time is up.

Only the main thread can be interrupted. So the threads of the web server hand their calls to it.
"""

import contextlib
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial, wraps
from threading import get_ident
from time import sleep
from typing import Any, TypeVar, cast

from arena.core.errors import RulesError, describe_exception
from arena.core.limits import NO_LIMITS
from arena.plugins.calling import place_of
from arena.processes.interrupts import MainThreadInterrupter
from arena.processes.remote import CALLER, TimeLimit
from arena.processes.resources import own_memory

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

LOOK_SECONDS = 0.1
REMOTE_LOOK_SECONDS = 0.02
"""The seconds between checks for a stuck call to a user's game, in a process that Arena started.

It is short because a stuck game must be reported before the time runs out for the agent that called
it. Otherwise the agent would be blamed.
"""

Describe = Callable[[str, str], str]
"""A function that words the error about a call, given what went wrong and the remedy.

What went wrong is the rest of a sentence that begins with the name of the user's function.
"""
TimedCall = tuple[Describe, bool]
"""A call to a user's game that is being timed, and whether it is the one that loads the game."""


class HungError(RulesError):
    """A function of a user's game has not returned in time."""


class Watchdog:
    """Enforces a time limit on each call that the main thread makes to a user's game.

    The limit is `limits.watchdog` seconds. A call may also take only `limits.memory_mb` of memory.
    """

    def __init__(self) -> None:
        self.limits = NO_LIMITS
        self.main_thread: int | None = None
        self.call: TimedCall | None = None
        """The call to the user's game that is under way, or None.

        Each call is a new tuple, so `is` tells two calls apart.
        """
        self._thread: threading.Thread | None = None
        self._handed_over: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] | None = None
        """The calls that other threads wait for, or None if the main thread does not take any."""
        self._memory_at_first: int | None = None
        """The bytes that this process occupied when the present call was first seen to last."""

    def start(self) -> None:
        """Start the thread that looks out for calls to a user's game that take too long.

        Do nothing if it is running already, or if this is not the main thread.
        """
        is_running = self._thread and self._thread.is_alive()
        if is_running or threading.current_thread() is not threading.main_thread():
            return
        self.main_thread = get_ident()
        if not CALLER.is_connected:
            self._interrupter = MainThreadInterrupter()
        watch = self._watch_for_the_caller if CALLER.is_connected else self._watch_alone
        self._thread = threading.Thread(target=watch, daemon=True)
        self._thread.start()

    def load(self, source: object, function: Callable[[], T]) -> T:
        """Return `function()`, which loads a user's game, in the time allowed for starting up."""
        self.start()
        return self._timed(
            (lambda problem, remedy: f"{source} {problem}. {remedy}", True), function, ()
        )

    def watch(self, describe: Describe, function: Callable[..., T], *arguments: object) -> T:
        """Return `function(*arguments)`, which calls a user's game, unless it takes too long."""
        return self._timed((describe, False), function, arguments)

    def make_calls_for(self, other: threading.Thread) -> None:
        """Start the thread `other`. Until it ends, make all other threads' calls to users' games.

        Call this in the main thread. The calls are then timed, and a game's code never runs in two
        threads at once.
        """
        self.start()
        self._handed_over = queue.SimpleQueue()
        other.start()
        while other.is_alive():
            with contextlib.suppress(queue.Empty):
                # On Windows, an endless wait is deaf to Ctrl-C.
                make_call, answer = self._handed_over.get(timeout=LOOK_SECONDS)
                try:
                    answer.set_result(make_call())
                except (Exception, SystemExit) as error:
                    answer.set_exception(error)
        self._handed_over = None

    def _timed(
        self, call: TimedCall, function: Callable[..., T], arguments: tuple[object, ...]
    ) -> T:
        if get_ident() == self.main_thread:
            try:
                self.call = call
                return function(*arguments)
            finally:
                self.call = None
        if self._handed_over is None:
            return function(*arguments)
        answer = Future[T]()
        self._handed_over.put((partial(self._timed, call, function, arguments), answer))
        return answer.result()

    def _watch_for_the_caller(self) -> None:
        for call, _ in self._calls_that_last(REMOTE_LOOK_SECONDS):
            CALLER.set_time_limit(self._time_limit(call))
            exceeded = None
            while self._is_in(call):
                # Each message starts the caller's wait afresh, so this one is sent only once.
                if not exceeded and (exceeded := self._memory_limit_if_exceeded(call)):
                    CALLER.set_time_limit(exceeded)
                sleep(REMOTE_LOOK_SECONDS)
            CALLER.set_time_limit(None)

    def _watch_alone(self) -> None:
        for call, waited in self._calls_that_last(LOOK_SECONDS):
            limit = self._memory_limit_if_exceeded(call) or self._time_limit(call)
            if waited >= limit.seconds:
                self._interrupter.interrupt(HungError(limit.fault), partial(self._is_in, call))

    def _is_in(self, call: TimedCall) -> bool:
        return self.call is call

    def _calls_that_last(self, look_seconds: float) -> Iterator[tuple[TimedCall, float]]:
        """Keep checking on the user's game, and yield any call that the last check saw too.

        Each call comes with the seconds since it was first yielded.
        """
        last_call, looks = None, 0  # Looks are counted, so a suspended run adds no time.
        while True:
            sleep(look_seconds)
            call = self.call
            if call is not None and call is last_call:
                yield call, looks * look_seconds
                looks += 1
            else:
                last_call, looks, self._memory_at_first = call, 0, None

    def _memory_limit_if_exceeded(self, call: TimedCall) -> TimeLimit | None:
        """Return a limit that ends the call at once, if it has taken more memory than it may.

        An endless loop that appends to a list would fill the machine before its time was up.
        """
        describe, _ = call
        now, megabytes = own_memory(), self.limits.memory_mb
        self._memory_at_first = self._memory_at_first or now
        if now - self._memory_at_first <= megabytes * 2**20:
            return None
        problem = f"did not return, and took more than {megabytes:,} MB of memory"
        return TimeLimit(
            0, describe(problem, 'If it needs more, raise "memory_mb" under "limits".')
        )

    def _time_limit(self, call: TimedCall) -> TimeLimit:
        describe, is_loading = call
        seconds = self.limits.start_up if is_loading else self.limits.watchdog
        problem = f"did not return within the watchdog's {seconds:g} s"
        remedy = 'If it is only slow, raise "watchdog" under "limits".'
        return TimeLimit(seconds, describe(problem, remedy))


WATCHDOG = Watchdog()


def _describe_method(state: object, name: str, problem: str, remedy: str) -> str:
    place = place_of(getattr(type(state), name, None))
    return f"{type(state).__qualname__}.{name}() {problem}{place}. {remedy}"


def calls_the_game(name: str) -> Callable[[F], F]:
    """Return a decorator for a method that calls `state.<name>` on a state of a user's game.

    The state must be the method's first argument. The call is given a time limit, and whatever it
    raises becomes a `RulesError`, which stops the run.
    """

    def decorate(method: F) -> F:
        @wraps(method)
        def watched(self: object, state: object, *arguments: object) -> Any:
            try:
                describe = partial(_describe_method, state, name)
                return WATCHDOG.watch(describe, method, self, state, *arguments)
            except RulesError:
                raise
            except (Exception, SystemExit) as error:
                raise RulesError(describe_exception(error)) from error

        return cast(F, watched)

    return decorate
