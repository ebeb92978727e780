"""Where Arena keeps what it has worked out and can work out again, such as machine code."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """Return the folder of Arena's cache. The environment variable `ARENA_CACHE` sets it."""
    return Path(os.environ.get("ARENA_CACHE") or user_cache_path("arena"))
