"""Reading the entries that say `retired: true`, whose agents play no more games in a league.

Only the names of such agents are needed. Their options and games are in the run's store, so their
files may be gone.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from glob import has_magic
from pathlib import PurePath
from unicodedata import normalize

from arena.config.node import Node
from arena.config.sources import is_source, split_source
from arena.config.validated import NamedSpec, Retired
from arena.config.validation import validate
from arena.core.errors import InputError
from arena.core.options import loosely


def without_retired(entry: Node) -> tuple[Node, bool]:
    """Return an agent's entry without its key `retired`, and whether that key was true."""
    if (flag := entry.find("retired")) is None:
        return entry, False
    rest = {key: value for key, value in entry.entries().items() if loosely(key) != "retired"}
    return replace(entry, value=rest), validate(flag, bool)


def read_retired(
    entry: Node, default_name: str | None, agents: Iterable[object]
) -> Iterator[Retired]:
    """Yield the names that a retired entry stands for.

    `agents` reads the entry in the usual way. It is used only if the entry gives no name.
    """
    if name := entry.find("name"):
        text = normalize("NFC", name.text("a name").strip())
        yield Retired(text, entry.place, is_only_a_name=len(entry.entries()) == 1)
        return
    try:
        names = [each.name for each in agents if isinstance(each, NamedSpec)]
    except InputError as error:
        if not (likely := default_name or _name_from_file(entry.find("source"))):
            remedy = 'A retired agent needs only its "name", as the standings show it.'
            raise InputError(f"{error} {remedy}") from None
        names = [likely]
    yield from (Retired(normalize("NFC", each), entry.place) for each in names)


def _name_from_file(source: Node | None) -> str | None:
    """Return the name that an agent takes from `mine.py` or `mine.py:name`, without reading it."""
    if source is None or not isinstance(source.value, str) or not is_source(source):
        return None
    path, _ = split_source(source)
    return None if has_magic(path) else PurePath(path).stem
