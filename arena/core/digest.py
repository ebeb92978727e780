"""Hashes that are the same in every process, on every machine and in every release."""

import json
from hashlib import blake2b


def digest(*parts: object) -> int:
    """Hash `parts`, which must be JSON values, to 63 bits. SQLite stores no larger an integer."""
    text = json.dumps(parts, sort_keys=True)
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) >> 1
