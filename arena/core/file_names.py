"""The names of files: making legal and distinct ones, and knowing some by sight."""

import re
from collections.abc import Callable, Iterable
from unicodedata import normalize

STORE = "arena.db"
"""The database in which a run is stored, in its folder."""
MARKS = "marks.csv"
NOT_WORK = frozenset({"__pycache__", "__MACOSX"})
"""The folders that Python and macOS put among a person's files."""
_ILLEGAL = re.compile(r"^\.|[^\w .,=+()@-]|[. ]$|^$")
_DEVICE = re.compile(r"(?i)^(?=(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\.|$))")
"""Matches at the start of a file name that Windows reserves, such as `nul` or `con.txt`."""


def is_yaml(name: str) -> bool:
    """Whether a file's name ends as a config's does."""
    return name.lower().endswith((".yaml", ".yml"))


def legal_stem(text: str) -> str:
    """Turn text into a short file name, with no extension, that is legal on every system."""
    return _DEVICE.sub("_", _ILLEGAL.sub("_", text[:60]))


def distinct_stems(names: Iterable[str], stem_of: Callable[[str], str]) -> dict[str, str]:
    """Map each name to a file name, with no extension, that clashes with no other on any system.

    `stem_of` proposes a file name for each name. When proposals clash, a name that `stem_of` left
    unchanged keeps its file name, or else the first in sorted order does. The others gain
    underscores until they are distinct.
    """
    wanted = {name: stem_of(name) for name in names}
    owners: dict[str, str] = {}
    for name in sorted(wanted, key=lambda name: (wanted[name] != name, name)):
        owners.setdefault(folded(wanted[name]), name)
    for name in sorted(wanted):
        while owners.setdefault(folded(wanted[name]), name) != name:
            wanted[name] += "_"
    return wanted


def folded(file_name: str) -> str:
    """Return a key that is equal for file names that Windows or macOS would take for one file.

    Those systems ignore case, and macOS also ignores how an accent is encoded.
    """
    return normalize("NFD", normalize("NFD", file_name).upper().casefold())
