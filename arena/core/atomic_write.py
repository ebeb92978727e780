"""Replacing a file in one step, so that nobody ever reads it half written."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

_RETRY_SECONDS = 0.01, 0.05, 0.2, 0.5


@contextlib.contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give the path of a draft to write, which replaces `target` if the `with` block succeeds.

    The folder is made if need be. Each draft has a name of its own, so several processes may write
    the same target at once.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".draft-{os.urandom(8).hex()}")
    try:
        yield draft
        move_into_place(draft, target)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def move_into_place(draft: Path, target: Path) -> None:
    """Replace a file, with retries: on Windows, a virus scanner can hold it for a moment."""
    for seconds in _RETRY_SECONDS:
        try:
            draft.replace(target)
        except PermissionError:
            time.sleep(seconds)
        else:
            return
    draft.replace(target)
