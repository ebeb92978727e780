"""Watching a sandboxed process from outside, for the limits that the kernel cannot keep by itself.

A thread does this, since a program can fill the disk just as well when it is not its turn to move.
"""

import contextlib
import errno
import os
import shutil
import signal
import socket
import stat
import sys
import threading
import time
from collections.abc import Mapping, Sequence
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
"""How often to measure each sandbox, if no glance gives a reason to do so sooner."""
_NOTABLE_BYTES, _NOTABLE_TASKS = 32 << 20, 32
"""A glance that finds this much more in use is a reason to measure."""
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
        self.policy = policy = sandbox.policy(program)
        self._at_start = self._measure_folder(most_files=sys.maxsize) or (0, 0)
        self.offence: str | None = None
        """Why the process was killed, if it was, in words that can follow "the process"."""
        self._has_ended = False
        with contextlib.ExitStack() as theirs, contextlib.ExitStack() as ours:
            if policy.enforcer is Enforcer.LANDLOCK:
                our_end, their_end = socket.socketpair()
                ours.enter_context(our_end)
                options["pass_fds"] = [theirs.enter_context(their_end).fileno()]
                policy = policy._replace(supervisor=their_end.fileno())
            env = {**env, VARIABLE: policy.to_text()}
            self.tree = system.ProcessTree(command, env, memory_mb, **options)
            self.process = self.tree.process
            if sys.platform == "linux":
                from arena.processes.orphans import killed_with_us

                ours.enter_context(killed_with_us(self.process.pid))
            self._held = ours.pop_all()
        if sys.platform == "linux" and policy.enforcer is Enforcer.LANDLOCK:
            from arena.processes.confinement.referred_calls import answer_calls

            arguments = our_end.dup(), self.process.pid, policy.folder, lambda: self._has_ended
            threading.Thread(target=answer_calls, args=arguments, daemon=True).start()
        _WATCH.add(self)

    def stop(self) -> None:
        """Stop watching the sandbox, and kill what is in it."""
        self._has_ended = True
        _WATCH.remove(self)
        self._kill(members=[])
        self._held.close()

    def inspect(self, sessions: Mapping[int, list[int]]) -> None:
        """Kill the sandbox's processes if they are past a limit.

        `sessions` has the ids of the machine's processes, by the id of the one that began them.
        """
        members = sessions.get(self.process.pid, [])
        if (offence := self._find_offence(members)) and not self._has_ended:
            self.offence = f"{offence}, {NOT_ALLOWED}"
            self._kill(members)

    def _kill(self, members: Sequence[int]) -> None:
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        for pid in members:  # Without Landlock, some may have left the group.
            with contextlib.suppress(psutil.Error):
                psutil.Process(pid).kill()

    def _find_offence(self, members: list[int]) -> str | None:
        policy = self.policy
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
        size += _bytes_deleted_but_open(members)
        if size - bytes_at_start > policy.disk_mb << 20:
            return f"wrote more than {policy.disk_mb:,} MB"
        return None

    def _measure_folder(self, most_files: int) -> tuple[int, int] | None:
        """Return the number of files in the folder and their bytes, or None if some are hidden.

        Counting stops once it is past `most_files`.
        """
        files = size = 0
        unvisited = [self.policy.folder]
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


class _Watch:
    """The one thread that inspects all of this process's sandboxes, while there are any."""

    def __init__(self) -> None:
        self._supervisors: set[Supervisor] = set()
        self._is_running = False
        self._lock = threading.Lock()

    def add(self, supervisor: Supervisor) -> None:
        with self._lock:
            self._supervisors.add(supervisor)
            if not self._is_running:
                self._is_running = True
                threading.Thread(target=self._run, daemon=True).start()

    def remove(self, supervisor: Supervisor) -> None:
        with self._lock:
            self._supervisors.discard(supervisor)

    def _watched(self) -> list[Supervisor]:
        with self._lock:
            self._is_running = bool(self._supervisors)
            return [*self._supervisors]

    def _run(self) -> None:
        measured_at, free_then, tasks_then = 0.0, 0, 0
        while watched := self._watched():
            disks = {os.path.dirname(each.policy.folder) for each in watched}
            free, tasks = sum(map(_free_bytes, disks)), _tasks_on_the_machine()
            if (
                time.monotonic() - measured_at > MEASURE_SECONDS
                or free_then - free > _NOTABLE_BYTES
                or tasks - tasks_then > _NOTABLE_TASKS
            ):
                measured_at, free_then, tasks_then = time.monotonic(), free, tasks
                sessions = _sessions([each.process.pid for each in watched])
                for supervisor in watched:
                    supervisor.inspect(sessions)
            time.sleep(GLANCE_SECONDS)


_WATCH = _Watch()
system.after_fork(_WATCH.__init__)  # type: ignore[misc]


def _sessions(leaders: list[int]) -> dict[int, list[int]]:
    """Return, for each of these processes, its own id and those of all that it has started."""
    sessions: dict[int, list[int]] = {leader: [] for leader in leaders}
    if sys.platform == "win32":
        for leader in leaders:
            with contextlib.suppress(psutil.Error):
                descendants = psutil.Process(leader).children(recursive=True)
                sessions[leader] = [leader, *(each.pid for each in descendants)]
    else:
        for pid in psutil.pids():
            with contextlib.suppress(OSError, KeyError):
                sessions[os.getsid(pid)].append(pid)
    return sessions


def _free_bytes(folder: str) -> int:
    try:
        return shutil.disk_usage(folder).free
    except OSError:
        return 0


def _find(program: str, folder: Path, search_path: str | None) -> str:
    """Return the path of a program, or raise the error that starting it would."""
    path = os.path.join(folder, program) if os.path.dirname(program) else program
    if found := shutil.which(path, path=search_path):
        return os.path.abspath(found)
    number = errno.EACCES if os.path.dirname(path) and os.path.exists(path) else errno.ENOENT
    raise OSError(number, os.strerror(number), program)


def _tasks_on_the_machine() -> int:
    """Return the number of threads on Linux, and the number of processes elsewhere."""
    try:
        with open("/proc/loadavg", "rb", buffering=0) as file:
            return int(file.read(128).split()[3].partition(b"/")[2])
    except OSError:
        return len(psutil.pids())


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
                    if stat.S_ISREG(file.st_mode) and file.st_nlink == 0:
                        sizes[file.st_dev, file.st_ino] = file.st_size
    with contextlib.suppress(OSError):
        own_errors = os.fstat(2)  # A child may share it, and what is in it is not the child's.
        sizes.pop((own_errors.st_dev, own_errors.st_ino), None)
    return sum(sizes.values())
