"""Clocks that leave out time lost to a paused or busy machine, so that time limits are fair.

`awake` stands still while this process is paused, as after SIGSTOP or in a paused virtual machine.
`WorkClock` leaves out the time that another process spends waiting for a free core.
`COLD_SEARCHES` knows how long searches have waited for the compiler.
"""

import contextlib
import math
import threading
from bisect import bisect
from time import perf_counter, process_time, sleep

import psutil

from arena.processes.system import after_fork

BEAT_SECONDS = 0.05
SHORTEST_PAUSE = 0.15
SAMPLE_SECONDS = 0.1
OWN_THREAD = "arena"
"""The name of a thread that Arena may start at any moment, to tell it from a user's threads."""


class Pauses:
    """Notices when this process has been paused.

    A thread notes the time, which is called a beat, many times a second. A long gap between two
    beats, in which the process did no work either, is a pause.
    """

    def __init__(self) -> None:
        self._last_beat, self._cpu_at_last_beat = math.inf, 0.0
        self._middles: list[float] = []
        """For each time that this process was paused, the `perf_counter()` time halfway through."""
        self._totals = [0.0]
        """Running totals of time spent paused: item n is the seconds in the first n pauses."""
        self._lock = threading.Lock()

    def watch(self) -> None:
        """Start the thread that notices when this process is paused, unless it has started."""
        with self._lock:
            if self._last_beat == math.inf:
                self._last_beat, self._cpu_at_last_beat = perf_counter(), process_time()
                threading.Thread(target=self._keep_beating, name=OWN_THREAD, daemon=True).start()

    def before(self, moment: float) -> float:
        """Return how many seconds this process spent paused before a `perf_counter()` time."""
        if moment - self._last_beat > SHORTEST_PAUSE:  # The caller woke before the thread did.
            self._beat()
        return self._totals[bisect(self._middles, moment)]

    def since(self, moment: float) -> float:
        """Return how many seconds this process has spent paused since a `perf_counter()` time."""
        return self.before(perf_counter()) - self.before(moment)

    def _keep_beating(self) -> None:
        while True:
            sleep(BEAT_SECONDS)
            self._beat()

    def _beat(self) -> None:
        with self._lock:
            now, cpu = perf_counter(), process_time()
            idle = (now - self._last_beat) - (cpu - self._cpu_at_last_beat)
            if idle > SHORTEST_PAUSE:
                self._totals.append(self._totals[-1] + idle)
                self._middles.append((self._last_beat + now) / 2)
            self._last_beat, self._cpu_at_last_beat = now, cpu


PAUSES = Pauses()
after_fork(PAUSES.__init__)  # type: ignore[misc]


def awake(moment: float | None = None) -> float:
    """Return the time on a clock that stops whenever this process is paused, as by SIGSTOP.

    If `moment` is given, convert that `perf_counter()` time to this clock instead.
    """
    moment = moment or perf_counter()
    return moment - PAUSES.before(moment)


class ColdSearches(threading.local):
    """Keeps count of this thread's searches that have had no machine code to run.

    A search in another process counts too, if this thread called that process.
    """

    def __init__(self) -> None:
        self.last_seen = -math.inf
        """The `perf_counter()` time at which such a search was last at work."""
        self._waits: list[tuple[float, float]] = []
        """For each wait for the compiler, the time at which it ended, and its length in seconds."""

    def add(self, seconds_waited: float) -> None:
        """Note that a search has just run interpreted, and how long it then waited."""
        self.last_seen = perf_counter()
        if seconds_waited > 0:
            self._waits.append((self.last_seen, seconds_waited))

    def waited_since(self, moment: float) -> float:
        """Return the seconds spent waiting for the compiler since a `perf_counter()` time."""
        return sum(min(length, ended - moment) for ended, length in self._waits if ended > moment)


COLD_SEARCHES = ColdSearches()


def cpu_seconds(pid: int) -> float:
    """Return the seconds that a Python process has spent on a core, or 0 if it has ended."""
    try:
        process = psutil.Process(pid)
        # In a virtual environment on Windows, the process is only a launcher of the real Python.
        processes = [process, *process.children()] if psutil.WINDOWS else [process]
        return sum(_own_cpu_seconds(each) for each in processes)
    except psutil.Error:
        return 0.0


def _own_cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


class WorkClock:
    """Measures how much of the time from now on should not count towards a process's time limit.

    Time on a core counts in full, and so does that of the process's descendants. Time spent queuing
    for a core does not count. Time spent asleep, as in waiting for a server, is multiplied by
    `sleep_weight`, so that a process that never wakes still runs out of time.
    """

    def __init__(self, pid: int, sleep_weight: float) -> None:
        self._pid, self._sleep_weight = pid, sleep_weight
        self._excused = 0.0
        self._sampled_at: float | None = None
        self._worked: dict[int, float] | None = None

    def excused(self) -> float:
        """Return the seconds so far that should not count towards the process's time limit.

        Call this every so often while waiting, since the calls take the measurements. The first
        call takes none, so a process that answers quickly is never measured.
        """
        now = awake()
        if self._sampled_at is None:
            self._sampled_at = now
        elif (elapsed := now - self._sampled_at) >= SAMPLE_SECONDS:
            worked, wants_a_core = self._sample()
            if self._worked is not None:
                before = self._worked
                work = sum(max(0, each - before.get(pid, 0)) for pid, each in worked.items())
                least_charge = 0 if wants_a_core else elapsed * self._sleep_weight
                self._excused += elapsed - min(elapsed, max(work, least_charge))
            self._sampled_at, self._worked = now, worked
        return self._excused

    def _sample(self) -> tuple[dict[int, float], bool]:
        """Return the CPU seconds of the process and each descendant, and whether any is running."""
        worked, wants_a_core = {}, False
        with contextlib.suppress(psutil.Error):
            root = psutil.Process(self._pid)
            for process in (root, *root.children(recursive=True)):
                with contextlib.suppress(psutil.Error), process.oneshot():
                    worked[process.pid] = _own_cpu_seconds(process)
                    # Windows calls every process running unless it has been suspended.
                    wants_a_core |= psutil.LINUX and process.status() == psutil.STATUS_RUNNING
        return worked, wants_a_core
