"""Confining this process on macOS, with Seatbelt."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from arena.processes.confinement.policy import Enforcer, Policy


def confine(policy: Policy) -> None:
    """Restrict this process, and all that it starts, to the policy's files and to no network."""
    from nono_py import AccessMode, CapabilitySet, apply

    allowed = CapabilitySet()
    allowed.allow_path(policy.folder, AccessMode.READ_WRITE)
    allowed.allow_file(os.devnull, AccessMode.READ_WRITE)
    for path in policy.readable:
        allow = allowed.allow_path if os.path.isdir(path) else allowed.allow_file
        allow(path, AccessMode.READ)
    allowed.block_network()
    apply(allowed)


def main() -> None:
    """Try Seatbelt on this process, and exit with 0 only if it both allows and refuses rightly."""
    if sys.platform == "win32":
        raise NotImplementedError
    readable = ["/usr", "/bin", "/System/Library", sys.prefix, sys.base_prefix]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as outer:
        inner, secret = Path(outer, "inner").resolve(), Path(outer, "secret")
        inner.mkdir()
        secret.touch()
        if (child := os.fork()) == 0:
            try:
                confine(Policy(Enforcer.SEATBELT, 0, str(inner), readable, [], 1, 1))
                subprocess.run(["/bin/sh", "-c", "echo > made"], cwd=inner, check=True)
                os._exit(0 if subprocess.run(["/bin/cat", secret]).returncode else 1)
            finally:
                os._exit(1)
        sys.exit(1 if os.waitpid(child, 0)[1] else 0)
