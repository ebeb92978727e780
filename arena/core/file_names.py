"""Turning agents' names into file names that are legal and distinct on every operating system."""

import re
from collections.abc import Callable, Iterable
from unicodedata import normalize

_ILLEGAL = re.compile(r"^\.|[^\w .,=+()@-]|[. ]$|^$")
_DEVICE = re.compile(r"(?i)^(?=(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\.|$))")
"""Matches before a name that Windows reserves for a device, whatever ending follows it."""


def legal_stem(text: str) -> str:
    """Turn text into a short file name, with no ending, that is legal on every system."""
    return _DEVICE.sub("_", _ILLEGAL.sub("_", text[:60]))


def distinct_stems(names: Iterable[str], stem_of: Callable[[str], str]) -> dict[str, str]:
    """Give each name a file name, with no ending, such that no two are one file on any system.

    A name that `stem_of` leaves as it is has the first claim to its file. Of names that then
    still clash, each later one gains an underscore.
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
