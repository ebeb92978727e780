"""`Choice`: one of the values to try for a part of a convention, and how choices are combined."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from inspect import Parameter
from typing import Any, NamedTuple

from arena.plugins.conventions.convention import BoardForm, Reading, Value

OMITTED: Any = object()
"""The value of an argument that is left to its default, or of a variable that is left alone."""


class Chosen(Enum):
    """What Arena has chosen for a program. A *limit* is a depth or a number of playouts."""

    INVENTED_VALUE = auto()
    DEFAULT_LIMIT = auto()
    GREATEST_LIMIT = auto()
    LEVEL = auto()


class Note(NamedTuple):
    """Tells a program's user what Arena has chosen for the `variable` of some name."""

    chosen: Chosen
    variable: str
    text: str
    """The rest of a sentence that begins with the program's name."""


@dataclass(frozen=True)
class Choice:
    """A value to try, and what follows from choosing it."""

    value: Any
    cost: int = 0
    """How unlikely it is to be right. The cheapest are tried first."""
    boards: int = 0
    """In how many places it gives the program the position."""
    layouts: tuple[BoardForm, ...] = ()
    """The layouts that the board must have, or () if any will do."""
    is_against_file: bool = False
    """Whether the program itself is seen to use another value."""
    guesses: tuple[str, ...] = ()
    """The parameters or variables whose value is a mere guess."""
    stale: frozenset[str] = frozenset()
    """The variables or attributes that follow the game, and would not match the position."""
    notes: tuple[Note, ...] = ()
    fixes_the_side: bool = False
    """Whether it names one player in both seats. That suits only a board that is turned round."""
    has_its_mark: bool = False
    """Whether the program is told which mark it plays, or its text shows that."""
    seats: frozenset[int] = frozenset()
    """The players for whom the program's own game was seen to make just these calls."""
    readings: tuple[Reading, ...] = ()
    """The readings that give the moves of the program's own game, if that was seen."""

    def noting(self, chosen: Chosen, variable: str, text: str) -> "Choice":
        """Return this choice with a further `Note`."""
        return replace(self, notes=(*self.notes, Note(chosen, variable, text)))

    def joined(self, others: Sequence["Choice"]) -> "Choice":
        """Return this choice, with all that follows from the choices of its parts."""
        parts = [self, *others]
        return replace(
            self,
            cost=sum(each.cost for each in parts),
            boards=sum(each.boards for each in parts),
            layouts=next((each.layouts for each in parts if each.layouts), ()),
            is_against_file=any(each.is_against_file for each in parts),
            guesses=tuple(name for each in parts for name in each.guesses),
            stale=frozenset(name for each in parts for name in each.stale),
            fixes_the_side=any(each.fixes_the_side for each in parts),
            has_its_mark=any(each.has_its_mark for each in parts),
            notes=tuple(dict.fromkeys(note for each in parts for note in each.notes)),
        )


def cheapest_first(slots: Sequence[Sequence[Choice]]) -> Iterator[list[Choice]]:
    """Yield each way to take one choice from every slot, in order of total cost."""
    ordered = [sorted(slot, key=lambda choice: choice.cost) for slot in slots]
    if not all(ordered):
        return

    def entry(places: tuple[int, ...]) -> tuple[int, int, tuple[int, ...]]:
        cost = sum(slot[at].cost for slot, at in zip(ordered, places, strict=True))
        return cost, sum(places), places

    start = (0,) * len(ordered)
    waiting, seen = [entry(start)], {start}
    while waiting:
        *_, places = heapq.heappop(waiting)
        yield [slot[at] for slot, at in zip(ordered, places, strict=True)]
        for index, at in enumerate(places):
            following = (*places[:index], at + 1, *places[index + 1 :])
            if at + 1 < len(ordered[index]) and following not in seen:
                seen.add(following)
                heapq.heappush(waiting, entry(following))


def as_arguments(
    parameters: Sequence[Parameter], choices: Sequence[Choice]
) -> tuple[tuple[Value, ...], tuple[tuple[str, Value], ...]]:
    """Return the arguments and the keywords of a call. After a gap, all go by keyword."""
    arguments, keywords, has_gap = [], [], False
    for parameter, choice in zip(parameters, choices, strict=True):
        if choice.value is OMITTED:
            has_gap = True
        elif has_gap or parameter.kind is Parameter.KEYWORD_ONLY:
            keywords.append((parameter.name, choice.value))
        else:
            arguments.append(choice.value)
    return tuple(arguments), tuple(keywords)
