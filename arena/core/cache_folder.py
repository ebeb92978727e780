"""Where Arena keeps what it has worked out and can work out again, such as machine code."""

import os
from pathlib import Path

from platformdirs import user_cache_path

CODE_IN_USE: set[Path] = set()
"""The cache's files of machine code that this process has used.

A process that starts sandboxes runs no submission's code, so it can give them copies of these.
"""


def cache_folder() -> Path:
    """Return the folder of Arena's cache. The environment variable `ARENA_CACHE` sets it."""
    return Path(os.environ.get("ARENA_CACHE") or user_cache_path("arena"))
