"""The cores and memory that this process may use, and the memory that its descendants occupy."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil

from arena.processes.system import most_open_files

CGROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def available_cores() -> int:
    """Return how many cores this process may use, which in a container may not be all."""
    affinity = getattr(psutil.Process(), "cpu_affinity", None)  # macOS has none.
    cores = len(affinity()) if affinity else os.cpu_count() or 1
    quotas = [*_limits("cpu", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return max(1, min([cores, *(quota // period for quota, period in quotas)]))


def available_memory() -> int:
    """Return how many bytes of memory are free for this process and its children to use."""
    limits = [*_limits("memory", "memory.max"), *_limits("memory", "memory.limit_in_bytes")]
    return min([psutil.virtual_memory().available, *(limit for (limit,) in limits)])


def memory_for_agents(workers: int = 1) -> int:
    """Return the bytes that each worker's agents may keep: an equal share of half of those free."""
    return available_memory() // 2 // workers


def most_children() -> int:
    """Return how many child processes this one can keep before it runs out of file descriptors.

    Each child takes three for its pipes, and four more if it is in a sandbox.
    """
    return most_open_files() // 8


def own_memory() -> int:
    """Return the bytes that this process occupies."""
    return int(psutil.Process().memory_info().rss)


def descendants_exceed(most_bytes: int) -> bool:
    """Say whether this process's descendants occupy more than so many bytes between them.

    The quick measure counts a page once for each fork that shares it. The exact one takes some
    milliseconds for each process, so it is used only when the quick one is over the limit.
    """
    processes = psutil.Process().children(recursive=True)
    return all(
        sum(map(measure, processes)) > most_bytes
        for measure in (_resident_memory, _proportional_memory)
    )


def _resident_memory(process: psutil.Process) -> int:
    """Return the bytes that a process occupies, less its shared libraries, or 0 if it has ended."""
    try:
        memory = process.memory_info()
    except psutil.Error:
        return 0
    return int(memory.rss - getattr(memory, "shared", 0))


def _proportional_memory(process: psutil.Process) -> int:
    """Return a process's bytes, with each page divided among the processes that share it.

    Only Linux tells this, and only there are agents forked. Elsewhere, return the resident bytes.
    """
    if sys.platform == "linux":
        with contextlib.suppress(psutil.Error):
            return int(process.memory_full_info().pss)
    return _resident_memory(process)


def _limits(controller: str, *files: str) -> Iterator[list[int]]:
    """Yield the limits on CPU or memory that Linux's control groups set for this process.

    Control groups are how Linux confines a container or a batch job. For each group, this yields
    the numbers in its `files`, such as `memory.max`. A group with no limit has `max` or -1 there,
    and is skipped.
    """
    for line in MEMBERSHIP.read_bytes().splitlines() if MEMBERSHIP.exists() else ():
        _, controllers, path = os.fsdecode(line).split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            for group in (CGROUPS / controllers / each for each in (own, *own.parents)):
                with contextlib.suppress(OSError):
                    words = " ".join((group / name).read_text() for name in files).split()
                    if all(map(str.isdigit, words)):
                        yield [int(word) for word in words]
