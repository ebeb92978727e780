"""Processes, pipes and signals on Windows. `system.py` documents each public name."""

import _thread
import contextlib
import ctypes
import msvcrt
import os
import secrets
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from ctypes import byref, c_size_t, c_void_p
from ctypes.wintypes import DWORD, HANDLE, LARGE_INTEGER
from functools import cache
from time import perf_counter, sleep
from types import FrameType
from typing import Any

assert sys.platform == "win32"  # This tells mypy to pass over the rest on other systems.

END = signal.SIGBREAK
"""The signal that asks a process to end.

Windows sends no signals between processes. So the parent sets a Windows event, and a thread in the
child, which waits for that event, raises this signal there.
"""
ALARM = signal.SIGTERM
READABLE, WRITABLE = 1, 4

_END_EVENT = "ARENA_END_EVENT"
"""The environment variable that names the Windows event that a parent sets to ask its child to end.
"""
_PIPE_BYTES, _PIPE_NOWAIT = 1 << 16, 1
_CREATE_SUSPENDED, _SET_QUOTA_AND_TERMINATE, _FOR_EVER = 0x4, 0x101, DWORD(-1)
_PROCESS_MEMORY, _DIE_ON_UNHANDLED_EXCEPTION, _KILL_ON_JOB_CLOSE = 0x100, 0x400, 0x2000
_BASIC_PROCESS_ID_LIST, _EXTENDED_LIMIT_INFORMATION, _VIRTUAL_TERMINAL_PROCESSING = 3, 9, 0x4
_SYNCHRONIZE, _DYING_MS = 0x100000, 5000

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
for _opener in (_kernel.CreateEventW, _kernel.CreateJobObjectW, _kernel.OpenProcess):
    _opener.restype = HANDLE


def _checked(result: Any) -> Any:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def _handle(descriptor: int) -> HANDLE:
    return HANDLE(msvcrt.get_osfhandle(descriptor))


def _event(name: str) -> HANDLE:
    """Open the Windows event (a flag that processes share) of this name, creating it if need be."""
    return HANDLE(_checked(_kernel.CreateEventW(None, False, False, name)))


class _JobLimits(ctypes.Structure):
    """The limits, such as on memory, that Windows puts on a job object: a group of processes.

    This is the C structure JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with its basic limits written out.
    """

    _fields_ = (
        ("times", LARGE_INTEGER * 2),
        ("flags", DWORD),
        ("working_sets", c_size_t * 2),
        ("active_processes", DWORD),
        ("affinity", c_size_t),
        ("classes", DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("process_memory", c_size_t),
        ("other_memory", c_size_t * 3),
    )


class _JobMembers(ctypes.Structure):
    """The ids of the processes in a job object, which is how Windows groups processes.

    This is the C structure JOBOBJECT_BASIC_PROCESS_ID_LIST.
    """

    _fields_ = (("assigned", DWORD), ("listed", DWORD), ("ids", c_size_t * 256))


def _end(job: HANDLE) -> None:
    """Kill every process in a job object (a Windows group of processes), and wait for each to end.

    Only then have they let go of their files. Waiting for our own child is not enough: in a virtual
    environment, that child is only a launcher of the real Python.
    """
    members = _JobMembers()
    sized = byref(members), ctypes.sizeof(members)
    _kernel.QueryInformationJobObject(job, _BASIC_PROCESS_ID_LIST, *sized, None)
    opened = [
        _kernel.OpenProcess(_SYNCHRONIZE, False, id_) for id_ in members.ids[: members.listed]
    ]
    _kernel.TerminateJobObject(job, 1)
    for process in map(HANDLE, filter(None, opened)):
        _kernel.WaitForSingleObject(process, _DYING_MS)
        _kernel.CloseHandle(process)


class ProcessTree:
    """A child process and its descendants, held together in what Windows calls a job object.

    Windows kills all that is in the job once its last handle closes, as it must when this process
    ends. The child joins before it runs, so nothing that it starts can escape.
    """

    def __init__(
        self, command: Sequence[str], env: Mapping[str, str], memory_mb: int | None, **options: Any
    ) -> None:
        import psutil  # The command line starts without it.

        with contextlib.ExitStack() as handles:

            def kept(handle: HANDLE) -> HANDLE:
                handles.callback(_kernel.CloseHandle, handle)
                return handle

            job = kept(HANDLE(_checked(_kernel.CreateJobObjectW(None, None))))
            flags = _KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION
            limits = _JobLimits(flags=flags | _PROCESS_MEMORY if memory_mb else flags)
            limits.process_memory = (memory_mb or 0) << 20
            sized = byref(limits), ctypes.sizeof(limits)
            _checked(_kernel.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, *sized))
            event_name = f"arena-{secrets.token_hex(8)}"
            self._end_event = kept(_event(event_name))

            # In a group of its own, it does not get the console's Ctrl-C.
            flags = _CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
            # Ctrl-Break, and the closing of the window, still reach all that share the console.
            # An agent must not seem to have crashed then, so only one that writes there shares it.
            if options.get("stderr") is not None or not _kernel.GetConsoleCP():
                flags |= subprocess.CREATE_NO_WINDOW
            if options.get("stderr") is None and sys.__stderr__ is None:
                options["stderr"] = subprocess.DEVNULL  # Under pythonw it would get a broken pipe.
            env = {**env, _END_EVENT: event_name}
            self.process = subprocess.Popen(command, env=env, creationflags=flags, **options)
            try:
                opened = _kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, self.process.pid)
                _checked(_kernel.AssignProcessToJobObject(job, kept(HANDLE(_checked(opened)))))
                psutil.Process(self.process.pid).resume()
            except BaseException:
                self.process.kill()
                raise
            handles.callback(_end, job)
            self.kill = handles.pop_all().close

    def has_outgrown_its_limit(self) -> bool:
        return False  # The job refuses it the memory.

    def ask_to_end(self) -> None:
        if self.process.poll() is None:
            _kernel.SetEvent(self._end_event)

    @staticmethod
    def describe_end(code: int) -> str:
        if 0xC000_0000 <= code <= 0xCFFF_FFFF:  # These are the system's own codes for errors.
            return f"crashed with status 0x{code:X}"
        return f"exited with code {code}"


def on_signal(number: int, handler: Callable[[int, FrameType | None], Any]) -> None:
    signal.signal(number, handler)
    if number == END:
        _listen_for_the_end_event()


@cache
def _listen_for_the_end_event() -> None:
    def keep_listening(event: HANDLE) -> None:
        while _kernel.WaitForSingleObject(event, _FOR_EVER) == 0:
            signal_main_thread(END)

    if name := os.environ.get(_END_EVENT):
        threading.Thread(target=keep_listening, args=[_event(name)], daemon=True).start()


def signal_main_thread(number: int) -> None:
    _thread.interrupt_main(signal.Signals(number))
    with contextlib.suppress(AttributeError):  # A sleep is woken only by the event of Ctrl-C.
        event_of_ctrl_c = ctypes.PYFUNCTYPE(c_void_p)(("_PyOS_SigintEvent", ctypes.pythonapi))
        _kernel.SetEvent(HANDLE(event_of_ctrl_c()))


def new_pipe() -> tuple[int, int]:
    # A pipe from `os.pipe` would hold only 4 kB.
    reading, writing = HANDLE(), HANDLE()
    _checked(_kernel.CreatePipe(byref(reading), byref(writing), None, _PIPE_BYTES))
    return (
        msvcrt.open_osfhandle(reading.value or 0, os.O_RDONLY | os.O_NOINHERIT),
        msvcrt.open_osfhandle(writing.value or 0, os.O_WRONLY | os.O_NOINHERIT),
    )


def writer_to(pipe: int) -> Callable[[bytes], int]:
    handle, written = _handle(pipe), DWORD()
    _checked(_kernel.SetNamedPipeHandleState(handle, byref(DWORD(_PIPE_NOWAIT)), None, None))

    def write(data: bytes) -> int:
        size = min(len(data), _PIPE_BYTES // 4)  # What does not fit whole may not go at all.
        if not _kernel.WriteFile(handle, data, size, byref(written), None):
            raise BrokenPipeError
        if not written.value:
            raise BlockingIOError
        return written.value

    return write


@contextlib.contextmanager
def emptying(reading_end: int, writing_end: int) -> Iterator[Callable[[], bool]]:
    # A flush ends when all has been read. A peek would wait behind the child's own read.
    flush = threading.Thread(
        target=_kernel.FlushFileBuffers, args=[_handle(writing_end)], daemon=True
    )
    flush.start()
    try:
        yield lambda: not flush.is_alive()
    finally:
        while flush.is_alive():
            _kernel.CancelIoEx(_handle(writing_end), None)
            flush.join(0.01)


class Poll:
    """Stands in for `select.poll`. Windows cannot wait for pipes, so this keeps looking at them."""

    def __init__(self) -> None:
        self._pipes: dict[int, tuple[HANDLE, int]] = {}

    def register(self, pipe: int, event: int) -> None:
        self._pipes[pipe] = _handle(pipe), event

    def unregister(self, pipe: int) -> None:
        del self._pipes[pipe]

    def poll(self, milliseconds: float) -> list[tuple[int, int]]:
        began = perf_counter()
        while True:
            waited = perf_counter() - began
            ready = [
                (pipe, event)
                for pipe, (handle, event) in self._pipes.items()
                # Whether there is room to write can be found only by trying again.
                if (_has_news(handle) if event == READABLE else waited > 0.001)
            ]
            if ready or 1000 * waited >= milliseconds:
                return ready
            sleep(0 if waited < 0.0005 else 0.0005)


def _has_news(pipe: HANDLE) -> bool:
    """Return whether a pipe has bytes to read, or has been closed at its other end."""
    size = DWORD()
    return not _kernel.PeekNamedPipe(pipe, None, 0, None, byref(size), None) or size.value > 0


def become_child() -> None:
    """Do nothing. On Windows, this process's parent will already kill all its descendants."""


def most_open_files() -> int:
    return 8192  # The C runtime's limit.


def after_fork(reset: Callable[[], None]) -> None:
    """Do nothing, as Windows has no fork."""


def prepare_terminal() -> None:
    """Ask the Windows console to obey escape codes, such as those for colours."""
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            if _kernel.GetConsoleMode(handle := _handle(descriptor), byref(mode := DWORD())):
                _kernel.SetConsoleMode(handle, mode.value | _VIRTUAL_TERMINAL_PROCESSING)
