"""Watching a sandboxed process from outside, for the limits that the kernel cannot keep by itself.

A thread does this, since a program can fill the disk just as well when it is not its turn to move.
"""

import contextlib
import errno
import os
import select
import shutil
import signal
import socket
import stat
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import psutil

from arena.processes import system
from arena.processes.confinement import entering
from arena.processes.confinement.policy import VARIABLE, Enforcer
from arena.processes.confinement.refusals import NOT_ALLOWED
from arena.processes.interpreter import python_command
from arena.processes.sandbox import HOME, Sandbox

GLANCE_SECONDS = 0.05
"""How often to look at the whole machine's free disk and number of processes, which is cheap."""
MEASURE_SECONDS = 2
"""How often to measure the sandbox itself, if no glance gives a reason to do so sooner."""
MOST_FILES = 10_000
THREADS_PER_PROCESS = 8
"""A sandbox may have this many threads in all for each process that it may have."""


class Supervisor:
    """Starts a process in a sandbox, and kills it and its descendants if they take too much."""

    def __init__(
        self,
        command: Sequence[str],
        env: Mapping[str, str],
        memory_mb: int | None,
        sandbox: Sandbox,
        confines_itself: bool,
        **options: Any,
    ) -> None:
        """Start `command`. It goes through a launcher, unless it will call `entering.enter`."""
        options["cwd"] = options.get("cwd") or sandbox.folder
        program = None if confines_itself else _find(command[0], options["cwd"], env.get("PATH"))
        if program and sys.platform != "win32":
            command = python_command(entering.__name__, program, *command[1:])
        with contextlib.suppress(FileExistsError):
            (sandbox.folder / HOME).mkdir()
        self._policy = policy = sandbox.policy(program)
        self._at_start = self._measure_folder(most_files=sys.maxsize) or (0, 0)
        self.offence: str | None = None
        """Why the process was killed, if it was, in words that can follow "the process"."""
        self._has_ended = threading.Event()
        self._channel: socket.socket | None = None
        with contextlib.ExitStack() as theirs, contextlib.ExitStack() as ours:
            if policy.enforcer is Enforcer.LANDLOCK:
                self._channel, their_end = socket.socketpair()  # The thread closes our end.
                options["pass_fds"] = [theirs.enter_context(their_end).fileno()]
                policy = policy._replace(supervisor=their_end.fileno())
            env = {**env, VARIABLE: policy.to_text()}
            self.tree = system.ProcessTree(command, env, memory_mb, **options)
            self.process = self.tree.process
            if sys.platform == "linux":
                ours.enter_context(_killed_with_us(self.process.pid))
            self._held = ours.pop_all()
        threading.Thread(target=self._supervise, daemon=True).start()

    def stop(self) -> None:
        """Stop watching the sandbox, and kill what is in it."""
        self._has_ended.set()
        self._kill_now()
        self._held.close()

    def _kill_now(self) -> None:
        with contextlib.suppress(OSError, psutil.Error):
            if sys.platform != "win32":
                os.killpg(self.process.pid, signal.SIGKILL)
            else:
                for pid in self._members():
                    psutil.Process(pid).kill()

    def _supervise(self) -> None:
        policy = self._policy
        measured_at, free_then, processes_then = time.monotonic(), *self._glance()
        for _ in self._ticks():
            free, processes = self._glance()
            if (
                time.monotonic() - measured_at > MEASURE_SECONDS
                or free_then - free > (policy.disk_mb << 20) / 8
                or processes - processes_then > policy.most_processes / 8
            ):
                measured_at, free_then, processes_then = time.monotonic(), free, processes
                if (offence := self._find_offence()) and not self._has_ended.is_set():
                    self.offence = f"{offence}, {NOT_ALLOWED}"
                    self._kill_now()
                    return

    def _ticks(self) -> Iterator[None]:
        """Yield every `GLANCE_SECONDS` until the end, and answer referred calls in between."""
        if sys.platform == "linux" and self._channel:
            from seccompy.notify import Listener

            from arena.processes.confinement.referred_calls import answer_next

            descriptors: list[int] = []
            with contextlib.suppress(OSError), self._channel as channel:
                descriptors = socket.recv_fds(channel, 1, 1, socket.MSG_CMSG_CLOEXEC)[1]
            for descriptor in descriptors:
                with contextlib.closing(Listener(descriptor)) as listener:
                    poll = select.poll()
                    poll.register(descriptor, select.POLLIN)
                    while not self._has_ended.is_set():
                        for _, event in poll.poll(1000 * GLANCE_SECONDS):
                            if event & select.POLLHUP:
                                return  # No process is left.
                            answer_next(listener, self.process.pid, self._policy.folder)
                        yield
        while not self._has_ended.wait(GLANCE_SECONDS):
            yield

    def _glance(self) -> tuple[int, int]:
        """Return the free bytes of the sandbox's disk, and how many tasks the machine has."""
        try:
            return shutil.disk_usage(self._policy.folder).free, _tasks_on_the_machine()
        except OSError:
            return 0, 0

    def _find_offence(self) -> str | None:
        policy, members = self._policy, self._members()
        if len(members) > policy.most_processes:
            return f"started more than {policy.most_processes:,} processes"
        most_threads = THREADS_PER_PROCESS * policy.most_processes
        if sum(map(_threads_of, members)) > most_threads:
            return f"started more than {most_threads:,} threads"
        files_at_start, bytes_at_start = self._at_start
        measured = self._measure_folder(files_at_start + MOST_FILES)
        if measured is None:
            return "made a folder that cannot be looked into"
        files, size = measured
        if files - files_at_start > MOST_FILES:
            return f"made more than {MOST_FILES:,} files"
        if size + _bytes_deleted_but_open(members) - bytes_at_start > policy.disk_mb << 20:
            return f"wrote more than {policy.disk_mb:,} MB"
        return None

    def _members(self) -> list[int]:
        """Return the ids of the processes in the sandbox."""
        members = []
        if sys.platform == "win32":
            with contextlib.suppress(psutil.Error):
                first = psutil.Process(self.process.pid)
                members = [each.pid for each in (first, *first.children(recursive=True))]
        else:
            for pid in psutil.pids():
                with contextlib.suppress(OSError):
                    if os.getsid(pid) == self.process.pid:
                        members.append(pid)
        return members

    def _measure_folder(self, most_files: int) -> tuple[int, int] | None:
        """Return the number of files in the folder and their bytes, or None if some are hidden.

        Counting stops once it is past `most_files`.
        """
        files = size = 0
        unvisited = [self._policy.folder]
        while unvisited:
            try:
                with os.scandir(unvisited.pop()) as entries:
                    for entry in entries:
                        files += 1
                        if files > most_files:
                            return files, size
                        with contextlib.suppress(FileNotFoundError):
                            size += entry.stat(follow_symlinks=False).st_size
                        if entry.is_dir(follow_symlinks=False):
                            unvisited.append(entry.path)
            except OSError as error:
                if error.errno in (errno.EACCES, errno.ENAMETOOLONG) and sys.platform != "win32":
                    return None
        return files, size


def _find(program: str, folder: Path, search_path: str | None) -> str:
    """Return the path of a program, or raise the error that starting it would."""
    path = os.path.join(folder, program) if os.path.dirname(program) else program
    if found := shutil.which(path, path=search_path):
        return os.path.abspath(found)
    number = errno.EACCES if os.path.dirname(path) and os.path.exists(path) else errno.ENOENT
    raise OSError(number, os.strerror(number), program)


def _tasks_on_the_machine() -> int:
    """Return the number of threads on Linux, and the number of processes elsewhere."""
    if sys.platform != "linux":
        return len(psutil.pids())
    with open("/proc/loadavg", "rb", buffering=0) as file:
        return int(file.read(128).split()[3].partition(b"/")[2])


def _threads_of(pid: int) -> int:
    try:
        return psutil.Process(pid).num_threads()
    except psutil.Error:
        return 0


def _bytes_deleted_but_open(pids: list[int]) -> int:
    """Return the size of the files that these processes hold open, but that no folder lists."""
    sizes = {}
    for pid in pids:
        with contextlib.suppress(OSError):  # Only Linux has this folder.
            for descriptor in os.listdir(f"/proc/{pid}/fd"):
                with contextlib.suppress(OSError):
                    file = os.stat(f"/proc/{pid}/fd/{descriptor}")
                    is_inherited = descriptor == "2"  # It may be Arena's own standard error.
                    if stat.S_ISREG(file.st_mode) and file.st_nlink == 0 and not is_inherited:
                        sizes[file.st_dev, file.st_ino] = file.st_size
    return sum(sizes.values())


@contextlib.contextmanager
def _killed_with_us(group: int) -> Iterator[None]:
    """Have Linux kill a process group when this block or this process ends, however it ends.

    One end of a pipe can be set to send a signal when the other end closes. This process holds both
    ends, so nothing in the sandbox can undo it, as it could drop the mark that `orphans` looks for.
    """
    assert sys.platform == "linux"
    import fcntl

    ends = os.pipe()
    try:
        for end in ends:
            fcntl.fcntl(end, fcntl.F_SETOWN, -group)
            fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)
        yield
    finally:
        for end in ends:
            os.close(end)
