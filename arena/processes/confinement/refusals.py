"""The sentences that tell the author of a program what the sandbox refused it."""

import os
import re

from arena.core.errors import printable

NOT_ALLOWED = "which the sandbox does not allow"
NETWORK = "use the network"
SIGNAL = "send a signal to a process that it did not start"

_SIGNS = {
    r"name resolution|UnknownHost|EAI_AGAIN|(?i:socket|connect).*(not permitted|EPERM)": (
        "the sandbox allows no network"
    ),
    r"File too large|EFBIG|File size limit": "the sandbox limits the size of a file",
    r"Permission denied|EACCES|AccessDenied": (
        "the sandbox allows no use of files outside its own folder"
    ),
    r"Operation not permitted|EPERM": "the sandbox allows nothing that reaches outside it",
    r"No module named": "in the sandbox it can import only its own files and installed libraries",
}
"""What programs print when the kernel refuses them, and the rule that is the likely cause."""


def refusal(attempt: str) -> PermissionError:
    """Return the error for an attempt, which is given in words that can follow "it tried to"."""
    return PermissionError(f"it tried to {attempt}, {NOT_ALLOWED}")


def outside(verb: str, path: str) -> str:
    """Describe an attempt on a file. Its folders are left out, as they may name a student."""
    kind = "folder" if os.path.isdir(path) else "file"
    return f"{verb} a {kind} outside its own folder (…/{printable(os.path.basename(path), 80)})"


def likely_rule(output: str) -> str | None:
    """Return the rule of the sandbox that a program's error message seems to be about, if any."""
    if NOT_ALLOWED in output:
        return None  # It has been said already.
    return next((rule for sign, rule in _SIGNS.items() if re.search(sign, output)), None)


def explained(message: str, earlier: PermissionError | None) -> str:
    """Add to an error's message the refusal that came before it, or else the likely rule."""
    if earlier and NOT_ALLOWED not in message:
        return f"{message.rstrip('.')}. Before that, {earlier}."
    rule = likely_rule(message)
    return f"{message.rstrip('.')} ({rule})" if rule else message
