"""Finding out what this system has that can enforce a sandbox."""

import os
import re
import subprocess
import sys
from functools import cache

from arena.core.errors import InputError, quote
from arena.processes.confinement.policy import Enforcer
from arena.processes.interpreter import python_command

SETTING = "ARENA_SANDBOX"


def choose_enforcer() -> tuple[Enforcer, int]:
    """Return what will enforce a sandbox, and which version of Landlock it uses, or 0 for none.

    The variable `SETTING` can ask for less than the system has, to show how an older one behaves.
    """
    setting = os.environ.get(SETTING, "")
    if setting == Enforcer.AUDIT_HOOK:
        return Enforcer.AUDIT_HOOK, 0
    enforcer, version = _best_enforcer()
    if older := re.fullmatch(r"landlock-([1-9][0-9]?)", setting):
        return enforcer, min(version, int(older[1]))
    if setting:
        raise InputError(
            f'{SETTING} is {quote(setting)}. Unset it, or set it to "audit" or, say, "landlock-4".'
        )
    return enforcer, version


@cache
def _best_enforcer() -> tuple[Enforcer, int]:
    if sys.platform == "linux":
        import landlockpy
        import seccompy

        try:
            seccompy.arch()  # This raises for a processor whose system calls it does not know.
            is_64_bit = sys.maxsize > 1 << 32
            if is_64_bit and seccompy.supported() and (version := landlockpy.abi_version()):
                return Enforcer.LANDLOCK, version
        except OSError:
            pass  # The kernel is too old, or a container forbids even the question.
    elif sys.platform == "darwin":
        trial = subprocess.run(python_command(f"{__package__}.macos"), capture_output=True)
        if trial.returncode == 0:
            return Enforcer.SEATBELT, 0
    return Enforcer.AUDIT_HOOK, 0
