"""Confining this process on Linux, which takes no privilege.

Landlock decides which files can be opened. It says nothing about much else that one process can do
to another, so a seccomp filter refuses those system calls. A filter sees only a call's numbers. The
few calls that cannot be judged by those are referred to the supervisor, in Arena's own process.
"""

import contextlib
import ctypes
import errno
import os
import resource
import socket
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

import seccompy
from landlockpy import AccessFS, Ruleset, Scope, fs_for_abi, net_for_abi, scope_for_abi
from seccompy import ArgCmp, CmpOp, Filter, FilterFlag

from arena.processes.confinement.policy import Policy
from arena.processes.confinement.referred_calls import CHANGES_OF_MODE, SIGNALS

assert sys.platform == "linux"  # This tells mypy to pass over the rest elsewhere.

_FIRST_VERSION_WITH_TRUNCATE, _FIRST_VERSION_WITH_SIGNALS = 3, 6

_FORBIDDEN = (
    # The network.
    *("connect", "bind", "listen"),
    # Leaving the process group, by which all that is in the sandbox is counted and killed.
    *("setsid", "setpgid", "unshare", "setns"),
    # Looking into other processes.
    *("ptrace", "process_vm_readv", "process_vm_writev", "process_madvise", "process_mrelease"),
    *("pidfd_getfd", "kcmp", "perf_event_open", "bpf", "syslog", "migrate_pages", "move_pages"),
    "ioprio_set",
    # What all of a user's processes share, and what would outlast the sandbox.
    *("shmget", "shmat", "shmctl", "semget", "semop", "semtimedop", "semctl", "msgget", "msgsnd"),
    *("msgrcv", "msgctl", "mq_open", "mq_unlink", "add_key", "request_key", "keyctl"),
    # Ways to watch or alter a file that Landlock does not govern.
    *("inotify_add_watch", "fanotify_init", "open_by_handle_at", "file_setattr"),
    *("chown", "fchown", "lchown", "fchownat", "utime", "utimes", "futimesat"),
)
_UNSUPPORTED = (
    # This takes up any amount of disk in an instant. The C library then writes zeros instead.
    "fallocate",
    *("setxattr", "lsetxattr", "fsetxattr", "setxattrat"),
    *("removexattr", "lremovexattr", "fremovexattr", "removexattrat"),
)
_ABSENT = ("clone3", "openat2", "io_uring_setup", "io_uring_enter", "io_uring_register")
"""Calls whose arguments a filter cannot see. If these seem absent, programs use older ones."""
_ONLY_ON_ITSELF = (
    *("prlimit64", "sched_setaffinity", "sched_setscheduler", "sched_setparam", "sched_setattr"),
)
"""Calls whose first argument names a process, where 0 means the caller."""
_FORBIDDEN_COMMANDS = {
    "fcntl": {"F_SETOWN": 8, "F_SETOWN_EX": 15, "F_SETLEASE": 1024, "F_NOTIFY": 1026},
    "ioctl": {
        "TIOCSTI": 0x5412,
        "TIOCLINUX": 0x541C,
        "FIOSETOWN": 0x8901,
        "SIOCSPGRP": 0x8902,
        "FS_IOC_SETFLAGS": 0x40086602,
        "FS_IOC_FSSETXATTR": 0x401C5820,
        "FS_IOC_RESVSP": 0x40305828,
        "FS_IOC_RESVSP64": 0x4030582A,
        "FS_IOC_ZERO_RANGE": 0x40305839,
        "FS_IOC_ENABLE_VERITY": 0x40806685,
    },
}
"""Values of a second argument that send signals, type at the terminal, or alter or grow a file."""

_CLONE_NEWUSER, _CLONE_PARENT = 0x10000000, 0x8000
_PR_SET_DUMPABLE, _PR_SET_CHILD_SUBREAPER = 4, 36
_CAPABILITY_VERSION, _CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2
_SOCKET_TYPE_BITS = 0xF
_INT_BITS = 0xFFFFFFFF

_READING = AccessFS.READ_FILE | AccessFS.READ_DIR | AccessFS.EXECUTE
_DEVICES = AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK | AccessFS.IOCTL_DEV


def confine(policy: Policy) -> None:
    """Restrict this process, which must have only one thread, and all that it starts."""
    libc = ctypes.CDLL(None, use_errno=True)
    libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # Orphans become our children, for `forks`.
    _limit_processes(policy.most_processes)
    calls = _filter_for(policy.landlock_version)
    _drop_capabilities(libc)
    _restrict_files(policy)
    assert policy.supervisor is not None
    with socket.socket(fileno=policy.supervisor) as supervisor:
        try:
            listener = calls.load()
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            # A container has the one listener that there can be. Referred calls will just fail.
            _filter_for(policy.landlock_version, FilterFlag.NONE).load()
        else:
            assert listener
            socket.send_fds(supervisor, [b"."], [listener.fileno()])
            listener.close()


def _limit_processes(most: int) -> None:
    """Have the kernel stop runaway forking before the supervisor next counts.

    The kernel's limit is on all the user's threads, in or out of the sandbox, so it is set well
    above the number that the machine has now. It does not apply to root.
    """
    with contextlib.suppress(OSError, ValueError):
        threads_now = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
        resource.setrlimit(resource.RLIMIT_NPROC, (threads_now + max(16 * most, 4096),) * 2)


def _drop_capabilities(libc: ctypes.CDLL) -> None:
    """Give up root's powers, except that of reading a Python that belongs to another user."""
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION, 0))
    for kept in (_CAP_DAC_READ_SEARCH, 0):  # Only a process that has it can keep it.
        if libc.capset(header, struct.pack("6I", kept, kept, 0, 0, 0, 0)) == 0:
            return
    raise OSError(ctypes.get_errno(), "cannot give up capabilities")


def _restrict_files(policy: Policy) -> None:
    version = policy.landlock_version
    scopes = (Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) & scope_for_abi(version)
    everything = fs_for_abi(version)
    with Ruleset(handled_fs=everything, handled_net=net_for_abi(version), scoped=scopes) as rules:
        rules.allow_path(policy.folder, everything & ~_DEVICES)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
        for path in policy.listable:
            rules.allow_path(path, AccessFS.READ_DIR)
        with contextlib.suppress(OSError):
            # A rule in /proc lasts only while the kernel remembers the folder, so it stays open.
            os.set_inheritable(os.open("/proc/self", os.O_PATH), True)
        for path in (*policy.readable, "/proc/self"):
            with contextlib.suppress(FileNotFoundError, PermissionError):
                is_folder = os.path.isdir(path)
                rules.allow_path(path, _READING if is_folder else _READING & ~AccessFS.READ_DIR)
        rules.restrict()


class _KnownCallsFilter(Filter):
    """A filter that also refuses every system call that is newer than the lists in this file.

    That includes the second set of numbers, called x32, that some kernels have for the same calls.
    """

    @property
    def program(self) -> bytes:
        load_word, jump_if_greater, give = 0x20, 0x25, 0x06  # Instructions of classic BPF.
        first_instructions = [
            (load_word, 0, 0, 0),  # The number of the call.
            (jump_if_greater, 0, 1, seccompy.syscall_nr("file_setattr")),
            (give, 0, 0, seccompy.Action.ERRNO | errno.ENOSYS),
        ]
        return b"".join(struct.pack("HBBI", *each) for each in first_instructions) + super().program


def _filter_for(version: int, flags: FilterFlag = FilterFlag.NEW_LISTENER) -> Filter:
    """Return the filter that closes what this version of Landlock leaves open.

    Of the rules for one call, the first that matches decides.
    """
    calls = _KnownCallsFilter(flags=flags)
    for names, error in (
        (_FORBIDDEN, errno.EPERM),
        (_UNSUPPORTED, errno.EOPNOTSUPP),
        (_ABSENT, errno.ENOSYS),
    ):
        for name in _existing(*names):
            calls.errno(name, error)
    for name, commands in _FORBIDDEN_COMMANDS.items():
        for command in commands.values():
            calls.errno(name, errno.EPERM, args=[_equals(1, command)])
    _filter_sockets(calls)
    _filter_processes(calls, version)
    _filter_files(calls, version)
    return calls


def _filter_sockets(calls: Filter) -> None:
    """Allow only sockets that can reach nobody without `connect`, `bind` or `listen`."""
    is_stream = _equals(1, socket.SOCK_STREAM, _SOCKET_TYPE_BITS)
    for family in (socket.AF_INET, socket.AF_INET6, socket.AF_UNIX):
        for protocol in (0, socket.IPPROTO_TCP):
            calls.allow("socket", args=[_equals(0, family), is_stream, _equals(2, protocol)])
    calls.errno("socket", errno.EPERM)
    for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):
        is_of_kind = _equals(1, kind, _SOCKET_TYPE_BITS)
        calls.allow("socketpair", args=[_equals(0, socket.AF_UNIX), is_of_kind])
    calls.errno("socketpair", errno.EPERM)
    for name, flags_at in (("sendto", 3), ("sendmsg", 2), ("sendmmsg", 3)):
        calls.errno(name, errno.EPERM, args=[_has_flag(flags_at, socket.MSG_FASTOPEN)])


def _filter_processes(calls: Filter, version: int) -> None:
    for flag in (_CLONE_NEWUSER, _CLONE_PARENT):
        calls.errno("clone", errno.EPERM, args=[_has_flag(0, flag)])
    # This would hide its open files from the supervisor.
    calls.errno("prctl", errno.EPERM, args=[_equals(0, _PR_SET_DUMPABLE)])
    for name in _ONLY_ON_ITSELF:
        calls.allow(name, args=[_equals(0, 0)])
        calls.allow(name, args=[_equals(0, os.getpid())])
        calls.errno(name, errno.EPERM)
    calls.allow("setpriority", args=[_equals(0, os.PRIO_PROCESS), _equals(1, 0)])
    calls.errno("setpriority", errno.EPERM)
    if version < _FIRST_VERSION_WITH_SIGNALS:
        calls.errno("pidfd_send_signal", errno.ENOSYS)
        for name in SIGNALS:
            calls.allow(name, args=[_equals(0, os.getpid())])
            calls.notify(name)


def _filter_files(calls: Filter, version: int) -> None:
    for name in _existing(*CHANGES_OF_MODE):
        calls.notify(name)
    # Copying a file sets its times, so that is reported as done, though no time changes. Setting a
    # named file's times to now has to fail, or `touch` would take it that the file exists.
    calls.errno("utimensat", errno.EPERM, args=[ArgCmp(1, CmpOp.NE, 0), ArgCmp(2, CmpOp.EQ, 0)])
    calls.errno("utimensat", 0)
    if version < _FIRST_VERSION_WITH_TRUNCATE:
        calls.errno("truncate", errno.EPERM)
        for name in _existing("open", "openat"):
            flags_at = 1 if name == "open" else 2
            for not_writing in (os.O_RDONLY, os.O_ACCMODE):
                empties = _equals(flags_at, os.O_TRUNC | not_writing, os.O_TRUNC | os.O_ACCMODE)
                calls.errno(name, errno.EACCES, args=[empties])


def _equals(index: int, value: int, bits: int = _INT_BITS) -> ArgCmp:
    """Return a test of some bits of an argument. The kernel ignores the top half of an `int`."""
    return ArgCmp(index, CmpOp.MASKED_EQ, int(value), bits)


def _has_flag(index: int, flag: int) -> ArgCmp:
    return _equals(index, flag, int(flag))


def _existing(*names: str) -> Iterator[str]:
    """Yield the system calls that this processor has. ARM lacks the oldest, such as `open`."""
    for name in names:
        with contextlib.suppress(ValueError):
            seccompy.syscall_nr(name)
            yield name
