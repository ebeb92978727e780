"""Timing a process by its own work, so that a busy machine does not make it seem slow."""

import contextlib

import psutil

from arena.processes.pauses import awake

SAMPLE_SECONDS = 0.1


class WorkClock:
    """Says how much of the time since it began should not be held against a process.

    Time on a core counts in full, and so does that of the process's descendants. Time spent queuing
    for a core does not count. Time spent asleep, as in waiting for a server, counts for
    `sleep_weight`, so that a process that never wakes is still given up on.
    """

    def __init__(self, pid: int, sleep_weight: float) -> None:
        self._pid, self._sleep_weight = pid, sleep_weight
        self._excused = 0.0
        self._sampled_at: float | None = None
        self._worked: dict[int, float] | None = None

    def excused(self) -> float:
        """Call this every so often while waiting. Quick answers are never measured at all."""
        now = awake()
        if self._sampled_at is None:
            self._sampled_at = now
        elif (elapsed := now - self._sampled_at) >= SAMPLE_SECONDS:
            worked, is_running = self._sample()
            if self._worked is not None:
                before = self._worked
                work = sum(max(0, each - before.get(pid, 0)) for pid, each in worked.items())
                least = 0 if is_running else elapsed * self._sleep_weight
                self._excused += elapsed - min(elapsed, max(work, least))
            self._sampled_at, self._worked = now, worked
        return self._excused

    def _sample(self) -> tuple[dict[int, float], bool]:
        """The seconds on a core of each process in the family, and whether any wants a core now."""
        worked, is_running = {}, False
        with contextlib.suppress(psutil.Error):
            root = psutil.Process(self._pid)
            for process in (root, *root.children(recursive=True)):
                with contextlib.suppress(psutil.Error), process.oneshot():
                    times = process.cpu_times()
                    worked[process.pid] = times.user + times.system
                    # Windows calls every process running unless it has been suspended.
                    is_running |= psutil.LINUX and process.status() == psutil.STATUS_RUNNING
        return worked, is_running
