"""Names that a file may have on every system."""

import re
from collections.abc import Callable, Iterable
from unicodedata import normalize

_ILLEGAL = re.compile(r"^\.|[^\w .,=+()@-]|[. ]$|^$")
_DEVICE = re.compile(r"(?i)^(?=(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\.|$))")
"""Windows keeps these names for itself, with any ending."""


def legal_stem(text: str) -> str:
    return _DEVICE.sub("_", _ILLEGAL.sub("_", text[:60]))


def distinct_stems(names: Iterable[str], stem_of: Callable[[str], str]) -> dict[str, str]:
    """A stem for each name, no two of which are the same file on any system.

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
    """The same for names that Windows or macOS takes for one file, as by case or accents' form."""
    return normalize("NFD", normalize("NFD", file_name).upper().casefold())
