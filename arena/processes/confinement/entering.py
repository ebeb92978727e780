"""How a new process enters its sandbox, before it runs any code of a user's.

A Python host calls `enter` itself. Any other program is started by `main`, which confines itself
and then becomes that program.
"""

import contextlib
import os
import signal
import sys

from arena.processes.confinement.policy import VARIABLE, Enforcer, Policy


def enter() -> Policy | None:
    """Confine this process for good, if it was started with a policy, and return that policy."""
    if VARIABLE not in os.environ:
        return None
    policy = Policy.from_text(os.environ.pop(VARIABLE))
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(ValueError):  # The limit is already lower.
            resource.setrlimit(resource.RLIMIT_FSIZE, (policy.disk_mb << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux" and policy.enforcer is Enforcer.LANDLOCK:
        from arena.processes.confinement import linux

        linux.confine(policy)
    elif policy.enforcer is Enforcer.SEATBELT:
        from arena.processes.confinement import macos

        macos.confine(policy)
    return policy


def main() -> None:
    """Enter the sandbox, and run in this same process the command that is in the arguments."""
    if sys.platform == "win32":
        raise NotImplementedError
    enter()
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and that is inherited.
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execv(sys.argv[1], sys.argv[1:])
    except OSError as error:
        sys.exit(f"cannot start {os.path.basename(sys.argv[1])}: {error.strerror}")
