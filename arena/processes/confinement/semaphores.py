"""Letting `multiprocessing` work on Linux without /dev/shm.

Its locks and shared values are usually files in that folder. Every program on the machine shares
the folder, so a sandbox cannot be given it. Memory that is passed on by `fork` serves as well.
"""

import ctypes
import mmap
from typing import Any

from arena.processes.confinement.refusals import refusal

_SEMAPHORE_BYTES = 128
"""This is more than any C library's `sem_t` takes."""


def keep_in_private_memory() -> None:
    """Make `multiprocessing` start its processes by forking, and keep its locks out of /dev/shm."""
    import _multiprocessing
    import multiprocessing.context
    import multiprocessing.heap

    usual: Any = _multiprocessing.SemLock

    class SemLock(usual):  # type: ignore[misc]
        def __new__(cls, kind: int, value: int, most: int, name: str, is_forked: bool) -> Any:
            if not is_forked:
                raise refusal('share a lock with a process that is not started by "fork"')
            memory = mmap.mmap(-1, _SEMAPHORE_BYTES)
            address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
            libc.sem_init(ctypes.c_void_p(address), True, value)
            lock = cls._rebuild(address, kind, most, None)
            lock.memory = memory  # It must last as long as the lock does.
            return lock

    libc = ctypes.CDLL(None)
    vars(_multiprocessing)["SemLock"] = SemLock
    arena: Any = multiprocessing.heap.Arena
    arena._dir_candidates = []
    default: Any = vars(multiprocessing.context)["_default_context"]
    default._default_context = multiprocessing.get_context("fork")
