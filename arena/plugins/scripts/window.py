"""What a program's window offers to a person, in terms that are the same for every library.

No window ever opens. Usually nobody is at it either, and then all that a person would supply is
unknown. Only while a program's own game is on trial does Arena put someone there.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar

Point = tuple[int, int]

WORD = re.compile(r"[^\W\d]{2}")
"""Finds a word in a label. A board's cells have none, but at most a mark or a number."""
ARROWS = "←→↑↓"


class Button(NamedTuple):
    """Something to press, which may be a cell of the board."""

    identity: Hashable
    label: str
    press: Callable[[], object]


class Setting(NamedTuple):
    """A group of options of which one is picked, such as radio buttons."""

    identity: Hashable
    question: str
    options: list[str]
    usual: str | None
    """The option that is picked at first, if any."""
    pick: Callable[[str], object]


class Area(NamedTuple):
    """A surface on which any point can be clicked."""

    size: Point
    spots: Sequence[Point]
    """The middles of the shapes that are drawn on it."""
    click: Callable[[Point], object]


@dataclass
class View:
    """All that a person can do at one moment."""

    buttons: list[Button] = field(default_factory=list)
    settings: list[Setting] = field(default_factory=list)
    areas: list[Area] = field(default_factory=list)
    press_key: Callable[[str], object] | None = None
    """Takes a character, or one of the `ARROWS`."""
    owners: list[object] = field(default_factory=list)
    """The objects that handle events, which may be all that holds the program's board."""


class Visitor(Protocol):
    """A person at a program's window."""

    def act(self, view: View) -> None:
        """Do one of the things that the window offers."""

    def notice(self) -> None:
        """Take note that the program shows something, without waiting for an answer."""

    def choose(self, labels: Sequence[str], question: str) -> int:
        """Return the index of one of a dialog's answers."""

    def type(self, prompt: str = "") -> str:
        """Return the text to type in a box."""


T = TypeVar("T")

_visitors: list[Visitor] = []
_kept: dict[type, Any] = {}


@contextmanager
def visited_by(person: Visitor) -> Iterator[None]:
    """Within a `with` block, which is called a visit, put a person at any window that is made."""
    _visitors.append(person)
    try:
        yield
    finally:
        _visitors.pop()
        _kept.clear()


def visitor() -> Visitor | None:
    """Return the person who is at the window, if any."""
    return _visitors[-1] if _visitors else None


def show(*_: object, **__: object) -> None:
    """Let the person see the window, as when it is redrawn or a message box opens."""
    if person := visitor():
        person.notice()


def kept(kind: type[T]) -> T:
    """Return the one object of a class in which a library keeps its record of the present visit."""
    if kind not in _kept:
        _kept[kind] = kind()
    record: T = _kept[kind]
    return record
