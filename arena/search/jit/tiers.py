"""Starts a search interpreted, and changes to machine code once the job has proved worth it.

    seconds of searching in Python   0 ──── 0.3 ──────────────── 8 ──────────▶
    another process compiles                 ├───────────────────────────┤
    the search                       interpreted                 │ waits │ compiled

A small job ends before anything is compiled. Interpreting beside the compiler may take a core from
it, and is lost work if the job then ends first. So the seconds of all processes are added up in the
cache, from one command to the next, and once there are enough the search waits for the compiler.

A run's first games show how long the rest will take. A run that would end before the compiler does
not start one, and a run that would take very long waits for it at once.

Both tiers run the same source on the same buffers. So the change can come in the middle of a
search, with nothing lost or repeated: the calls that are under way finish in Python, and each new
call of the search's step, such as `negamax`, goes to machine code.
"""

import atexit
import contextlib
import gc
import pickle
import threading
from collections.abc import Callable
from functools import cache
from time import perf_counter, thread_time
from types import FunctionType
from typing import Any

from arena.core.cache_folder import cache_folder
from arena.core.workload import WORKLOAD
from arena.processes.clocks import OWN_THREAD
from arena.processes.remote import CALLER, Remote
from arena.search.jit.cache import FIRST_TIME_ONLY, Compilation

SECONDS_BEFORE_COMPILING = 0.3
"""How long a process interprets a search before it has that search compiled beside it."""
SECONDS_BEFORE_WAITING = 8.0
"""How long all processes together, in every command so far, interpret a search before they wait."""
SECONDS_OF_A_SHORT_RUN = 2.0
"""A run that is foreseen to interpret a search for less than this starts no compiler."""
SECONDS_OF_A_LONG_RUN = 60.0
"""A run that is foreseen to interpret a search for this long waits for the compiler at once.

This is well above `SECONDS_BEFORE_WAITING`, since a run's first game may be its slowest.
"""
TICK_SECONDS = 0.02
"""How often an interpreted search counts its time, and looks for machine code."""
LONGEST_COMPILATION = 300.0
"""The seconds added to a time limit by a process that has to stop and compile for itself."""


class TieredSearch:
    """A search function with its context filled in, which is interpreted until it is compiled."""

    starts_interpreted = True

    def __init__(
        self,
        compilation: Compilation,
        context: Any,
        label: str,
        report_failure: Callable[[Exception], None],
    ) -> None:
        self._compilation, self._context = compilation, context
        self._label, self._report_failure = label, report_failure
        self._schedule = _schedule_of(compilation)
        self._compiled: Callable[..., int] | None = None
        # These copies find each other in globals of their own, where the step can be replaced.
        self._globals = dict(compilation.function.__globals__)
        for each in (compilation.function, compilation.step):
            self._globals[each.__name__] = FunctionType(each.__code__, self._globals)
        self._interpreted = self._globals[compilation.function.__name__]

    def __call__(self, state: Any, *integers: int) -> int:
        if self._compiled:
            return self._compiled(state, *integers)
        self._counted_to = thread_time(), perf_counter()
        self._context.budget.call_at_renewals(self._look_for_code)
        try:
            self._look_for_code()
            answer: int = self._interpreted(self._context, state, *integers)
            return answer
        finally:
            self._context.budget.call_at_renewals(None)
            if self._compiled:
                self._globals.clear()  # They would keep the search's table in memory.
            else:
                self._count_time()

    def _look_for_code(self) -> None:
        """Count the time so far, and change to machine code if there is some by now."""
        if self._compiled:
            return
        self._count_time()
        try:
            if self._schedule.has_code(self._label):
                self._change_to_machine_code()
        except Exception as error:
            self._schedule.has_failed = True
            self._report_failure(error)

    def _change_to_machine_code(self) -> None:
        compilation = self._compilation
        step = compilation.bound(compilation.step, self._context)
        self._globals[compilation.step.__name__] = lambda context, *rest: step(*rest)
        self._compiled = compilation.bound(compilation.function, self._context)

    def _count_time(self) -> None:
        (worked, passed), self._counted_to = self._counted_to, (thread_time(), perf_counter())
        self._schedule.add(self._counted_to[0] - worked, self._counted_to[1] - passed)


class Schedule:
    """Decides when one search is compiled, for every `TieredSearch` of a process that runs it."""

    def __init__(self, compilation: Compilation) -> None:
        self.has_failed = False
        self._compilation = compilation
        self._seconds = self._next_tick = 0.0
        """The processor time that the search has taken in Python, and when to act on that next."""
        self._unexcused = 0.0
        """The real time that it has taken since time limits were last extended."""
        self._compiler: threading.Thread | None = None

    def add(self, processor_seconds: float, real_seconds: float) -> None:
        """Count a stretch of interpreted search."""
        self._seconds += processor_seconds
        self._unexcused += real_seconds

    def has_code(self, label: str) -> bool:
        """Start the compiler or wait for it, if it is time to. Say whether there is code."""
        if self._compilation.code is None and self._seconds >= self._next_tick:
            self._next_tick = self._seconds + TICK_SECONDS
            if not self.has_failed:
                self._tick(label)
        return self._compilation.code is not None and not self.has_failed

    def _tick(self, label: str) -> None:
        # A watchdog allows for a compiled search, so time in Python must not count against it.
        CALLER.extend_time_limits(self._unexcused)
        self._unexcused = 0.0
        if self._compilation.is_finished():
            return
        is_measured = self._seconds >= SECONDS_BEFORE_COMPILING
        foreseen = WORKLOAD.foresee(self._seconds)
        is_short = WORKLOAD.games_begun > 0 and foreseen < SECONDS_OF_A_SHORT_RUN
        is_long = is_measured and foreseen >= SECONDS_OF_A_LONG_RUN
        must_wait = max(self._seconds, self._add_to_tally()) >= SECONDS_BEFORE_WAITING or is_long
        if self._compiler is None and (must_wait or (is_measured and not is_short)):
            remark = FIRST_TIME_ONLY if must_wait else "Meanwhile it runs interpreted."
            self._compiler = _start_compiler(self._compilation, label, remark)
        if self._compiler is None or (self._compiler.is_alive() and not must_wait):
            CALLER.report_cold_search(seconds_waited=0.0)
            return
        began = perf_counter()
        try:
            self._wait_for(self._compiler, label)
        finally:
            CALLER.report_cold_search(seconds_waited=perf_counter() - began)

    def _wait_for(self, compiler: threading.Thread, label: str) -> None:
        """Wait until there is code. If the other process has failed, compile in this one."""
        while compiler.is_alive() and not self._compilation.is_finished():
            began = perf_counter()
            compiler.join(TICK_SECONDS)
            CALLER.extend_time_limits(perf_counter() - began)
        if not self._compilation.is_finished():
            CALLER.extend_time_limits(LONGEST_COMPILATION)
            self._compilation.finish(label)

    def _add_to_tally(self) -> float:
        """Count a tick in the cache, and return the seconds that all processes have counted there.

        The tally is a file with a byte for each tick, since appending needs no lock.
        """
        with contextlib.suppress(OSError):
            cache_folder().mkdir(parents=True, exist_ok=True)
            with open(
                cache_folder() / f"{self._compilation.key}.tally", "ab", buffering=0
            ) as tally:
                tally.write(b".")
                return tally.tell() * TICK_SECONDS
        return 0.0


_schedule_of = cache(Schedule)


def _start_compiler(compilation: Compilation, label: str, remark: str) -> threading.Thread:
    """Start a process that compiles, and return a thread that puts its code in `compilation`.

    If several processes do so, the cache's lock lets one compile, and the others read its result.
    """

    def fetch_code() -> None:
        # Whatever goes wrong here happens again, and is reported, when this process tries itself.
        with contextlib.suppress(Exception):
            request = pickle.dumps(_Request(compilation, label, remark))
            process = Remote(__name__, is_trusted=True, log=lambda output: None)
            atexit.register(process.stop)
            try:
                process.install(request)
                compilation.code = process.call(None, _Request.compile) or compilation.code
            finally:
                process.stop()
                atexit.unregister(process.stop)

    thread = threading.Thread(target=fetch_code, name=OWN_THREAD, daemon=True)
    thread.start()
    return thread


class _Request:
    """What the process that compiles is sent."""

    def __init__(self, compilation: Compilation, label: str, remark: str) -> None:
        self._compilation, self._label, self._remark = compilation, label, remark

    def compile(self) -> dict[str, tuple[Any, ...]] | None:
        """Return the code, or None if the source has been edited since the caller imported it."""
        gc.disable()  # Numba makes many objects and frees few, and this process soon ends.
        if self._compilation.present_key() == self._compilation.key:
            self._compilation.finish(self._label, self._remark)
        return self._compilation.code
