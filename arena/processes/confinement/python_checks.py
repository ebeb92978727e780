"""Refusing, from inside a Python process, what its sandbox does not allow.

Where the kernel enforces the sandbox, these checks only put its refusals into words. Elsewhere they
are all that there is, and code that calls the system directly gets round them.
"""

import contextlib
import os
import sys
from collections.abc import Callable
from typing import Any

import psutil

from arena.core.user_code import Origin, origin_of_file
from arena.processes import audit
from arena.processes.confinement.policy import Enforcer, Policy
from arena.processes.confinement.refusals import NETWORK, SIGNAL, explained, outside, refusal

_ALTERING_EVENTS = {
    **dict.fromkeys(("os.chmod", "os.chown", "os.chflags", "os.utime", "os.truncate"), (0,)),
    **dict.fromkeys(("os.setxattr", "os.removexattr", "shutil.rmtree"), (0,)),
    "os.link": (0, 1),
}
"""Audit events that alter the file that a path leads to, and which arguments are such paths."""
_NAMING_EVENTS = {
    **dict.fromkeys(("os.remove", "os.rmdir", "os.mkdir"), (0,)),
    "os.rename": (0, 1),
    "os.symlink": (1,),
}
"""Audit events that add or remove a name in a folder, and which arguments are such names."""
_NETWORK_EVENTS = (
    *("socket.bind", "socket.connect", "socket.sendto", "socket.getaddrinfo"),
    *("socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo"),
)
_OWN_STREAMS = (os.devnull, "/dev/stdin", "/dev/stdout", "/dev/stderr")


class PythonChecks:
    """Checks each file, connection and signal that this process's Python code asks for."""

    def __init__(self, policy: Policy) -> None:
        self._is_alone = policy.enforcer is Enforcer.AUDIT_HOOK
        self._first_process = os.getpid()
        self._writable = (_as_folder(policy.folder),)
        readable = [policy.folder, f"/proc/{os.getpid()}", *policy.readable]
        self._readable = tuple(map(_as_folder, readable))
        self._listable = (*self._readable, *map(_as_folder, policy.listable))
        self.latest_refusal: PermissionError | None = None
        """The last thing that the user's code was refused. It may have caught the exception."""
        self._checks: dict[str, Callable[..., None]] = {
            "open": self._on_open,
            "os.listdir": self._on_listing,
            "os.scandir": self._on_listing,
            "sqlite3.connect": self._on_database,
            "os.kill": self._on_signal,
            "os.killpg": self._on_signal,
            "socket.sendmsg": self._on_message,
            "subprocess.Popen": lambda _, words, folder, *rest: self._on_program(words, folder),
            "os.system": self._on_program,
            "os.exec": lambda _, words, *rest: self._on_program(words),
            "os.posix_spawn": lambda _, words, *rest: self._on_program(words),
        }

    def start(self) -> None:
        """Begin to check. This cannot be undone."""
        sys.path[:] = [each for each in sys.path if _is_under(each, self._listable)]
        events = [*self._checks, *_ALTERING_EVENTS, *_NAMING_EVENTS, *_NETWORK_EVENTS]
        audit.listen(events, self._check)

    def explain(self, message: str) -> str:
        """Return an error's message, with the sandbox's part in the error added to it."""
        return explained(message, self.latest_refusal)

    def _check(self, event: str, arguments: tuple[Any, ...]) -> None:
        # Arguments that make no sense are for the function itself to refuse.
        with contextlib.suppress(TypeError, ValueError):
            if event in self._checks:
                self._checks[event](*arguments)
            elif event in _NETWORK_EVENTS:
                if not _is_making_a_socket_pair():
                    self._refuse(NETWORK)
            elif event in _ALTERING_EVENTS:
                for index in _ALTERING_EVENTS[event]:
                    self._require("alter", arguments[index], self._writable)
            else:
                for index in _NAMING_EVENTS[event]:
                    self._on_name(event, os.path.abspath(os.fsdecode(arguments[index])))

    def _on_open(self, path: Any, mode: str | None, flags: int) -> None:
        if isinstance(path, int) or os.fsdecode(path) in _OWN_STREAMS:
            return
        if flags & audit.WRITING_FLAGS:
            self._require("write", path, self._writable)
        elif mode or not os.path.isdir(path):  # Opening a folder does not yet list it.
            self._require("read", path, self._readable)

    def _on_listing(self, folder: Any) -> None:
        self._require("look into", folder or ".", self._listable)

    def _on_name(self, event: str, path: str) -> None:
        if event == "os.mkdir" and os.path.lexists(path):
            return  # It fails anyway, with the error that `os.makedirs` expects.
        if not _is_under(os.path.dirname(path), self._writable):
            self._refuse(outside("alter", path), path)

    def _on_database(self, database: Any) -> None:
        if name := audit.database_file(database):
            self._require("read", name, self._readable)

    def _on_message(self, socket: object, address: object) -> None:
        if address is not None:
            self._refuse(NETWORK)

    def _on_signal(self, target: int, number: int) -> None:
        if target != 0 and not self._is_in_sandbox(abs(target)):
            self._refuse(SIGNAL)

    def _is_in_sandbox(self, pid: int) -> bool:
        try:
            if sys.platform != "win32":
                return os.getsid(pid) == os.getsid(0)
            process = psutil.Process(pid)
            return self._first_process in (each.pid for each in (process, *process.parents()))
        except (ProcessLookupError, psutil.NoSuchProcess):
            return True  # The call itself will say that there is no such process.

    def _on_program(self, words: Any, folder: Any = None) -> None:
        """Check the files that another program is told to use. No hook sees what it does use."""
        words = audit.command_words(words)
        try:
            for word in [*words, *" ".join(words).split()]:
                path = os.path.join(os.fsdecode(folder or "."), word.strip("\"'<>;"))
                if os.path.isfile(path):
                    self._require("use", path, self._readable)
        except PermissionError:
            # A kernel can judge better. The refusal is remembered, in case the program fails.
            if self._is_alone:
                raise

    def _require(self, verb: str, path: Any, allowed: tuple[str, ...]) -> None:
        if isinstance(path, int):
            return
        name = os.fsdecode(path)
        # To look for a file that is not there is no offence, and has an error of its own.
        if not _is_under(name, allowed) and (verb == "write" or os.path.lexists(name)):
            self._refuse(outside(verb, os.path.abspath(name)), name)

    def _refuse(self, attempt: str, path: str = "") -> None:
        if "__pycache__" not in path and _is_for_the_user():
            self.latest_refusal = refusal(attempt)
        raise refusal(attempt)


def _as_folder(path: str) -> str:
    return os.path.normcase(os.path.join(path, ""))


def _is_under(path: str, folders: tuple[str, ...]) -> bool:
    return _as_folder(os.path.realpath(path)).startswith(folders)


def _is_for_the_user() -> bool:
    """Return whether the user's code asked, and not Arena or a library that looks for settings."""
    origins = (origin_of_file(frame.f_code.co_filename) for frame in audit.callers(__file__))
    nearest = next((each for each in origins if each is not Origin.STANDARD_LIBRARY), None)
    return nearest in (Origin.USER, Origin.NO_FILE)


def _is_making_a_socket_pair() -> bool:
    """Return whether this is `socket.socketpair`, which on Windows connects a process to itself."""
    caller = next(audit.callers(__file__))
    return caller.f_globals.get("__name__") == "socket" and "socketpair" in caller.f_code.co_name
