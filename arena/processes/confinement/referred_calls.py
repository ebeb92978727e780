"""Answering the system calls that Linux refers from a sandboxed process to its supervisor.

No Landlock governs `chmod`, which a compiler needs for the program that it has made, and Landlock
before Linux 6.12 does not govern signals. The process waits in such a call until it is answered.
"""

import contextlib
import ctypes
import errno
import os
import select
import socket
import stat
import sys
from collections.abc import Callable

import seccompy
from seccompy.notify import Listener, Notification, RespFlag

SIGNALS = ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo")
CHANGES_OF_MODE = ("chmod", "fchmod", "fchmodat", "fchmodat2")

assert sys.platform == "linux"  # This tells mypy to pass over the rest elsewhere.

_AT_FDCWD = -100
_LONGEST_PATH = 4096
_PATIENCE_MS = 2000


def answer_calls(
    channel: socket.socket, group: int, folder: str, has_ended: Callable[[], bool]
) -> None:
    """Answer the calls from the sandbox with this process group and folder, until it has ended.

    Its first process sends through `channel` the descriptor on which the calls will arrive.
    """
    with channel:
        descriptors = socket.recv_fds(channel, 1, 1)[1]
    if not descriptors:
        return
    os.set_inheritable(descriptors[0], False)
    with contextlib.closing(Listener(descriptors[0])) as listener:
        poll = select.poll()
        poll.register(descriptors[0], select.POLLIN)
        while not has_ended():
            for _, event in poll.poll(_PATIENCE_MS):
                if event & select.POLLHUP:
                    return  # No process is left.
                _answer_next(listener, group, folder)


def _answer_next(listener: Listener, group: int, folder: str) -> None:
    with contextlib.suppress(OSError):  # The caller may be killed at any moment.
        call = listener.recv()
        name = seccompy.syscall_name(call.nr)
        try:
            if name in SIGNALS:
                _check_target(_as_int(call.args[0]), group)
                listener.respond(call.id, flags=RespFlag.CONTINUE)
            else:
                _change_mode(name, call, folder)
                listener.respond(call.id)
        except (OSError, ValueError) as error:
            listener.respond(call.id, error=getattr(error, "errno", None) or errno.EINVAL)


def _check_target(target: int, group: int) -> None:
    """Raise an error unless a signal's target is inside the sandbox."""
    is_own_group = target in (0, -group)
    if not is_own_group and (target < 0 or os.getpgid(target) != group):
        raise PermissionError(errno.EPERM, "outside the sandbox")


def _change_mode(name: str, call: Notification, folder: str) -> None:
    """Do a `chmod` on the caller's behalf, if the file is in its folder.

    The file is opened first and checked afterwards, so that it cannot be swapped in between.
    """
    if name == "chmod":
        start, path, mode = _AT_FDCWD, _text_at(call.pid, call.args[0]), call.args[1]
    elif name == "fchmod":
        start, path, mode = _as_int(call.args[0]), "", call.args[1]
    else:
        start, path, mode = _as_int(call.args[0]), _text_at(call.pid, call.args[1]), call.args[2]
    process = f"/proc/{call.pid}/"
    base = process + ("cwd" if start == _AT_FDCWD else f"fd/{start}")
    path = os.path.join(base, path).replace("/proc/self/", process, 1) if path else base
    descriptor = os.open(path, os.O_PATH)
    try:
        opened = f"/proc/self/fd/{descriptor}"
        if not os.readlink(opened).startswith(os.path.join(folder, "")):
            raise PermissionError(errno.EPERM, "outside the sandbox")
        # Arena must still be able to measure and remove whatever is in the folder.
        needed = stat.S_IRWXU if os.path.isdir(opened) else stat.S_IRUSR
        os.chmod(opened, (mode & 0o777) | needed)
    finally:
        os.close(descriptor)


def _text_at(pid: int, address: int) -> str:
    """Return the C string at an address in another process."""
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        memory.seek(ctypes.c_int64(address).value)
        return os.fsdecode(memory.read(_LONGEST_PATH).partition(b"\0")[0])


def _as_int(argument: int) -> int:
    return ctypes.c_int(argument).value
