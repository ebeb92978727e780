"""What the person did in a program's own game, and what its boards showed in between."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from arena.plugins.conventions.own_game.variables import Marks
from arena.plugins.conventions.steering import Action
from arena.plugins.scripts.window import Area, Point, View, Visitor


class Deed(NamedTuple):
    """An action that the person has done."""

    action: Action
    place: str = ""
    """For text that was typed, where in its code the program asked for it."""


@dataclass
class Scene:
    """A stretch of a game in which no board changed."""

    boards: dict[tuple[str, str], Marks]
    """All that may be a board, as `boards_among` gives it."""
    deeds: list[Deed] = field(default_factory=list)
    areas: Sequence[Area] = ()
    """The surfaces that the window offered to click on, when the person last acted."""


class Numbering:
    """Numbers a window's buttons in the order in which they first appear.

    So a cell's button keeps its number when others are disabled.
    """

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}

    def of_buttons_in(self, view: View) -> list[int]:
        """Return the number of each button that a window now offers."""
        return [self._numbers.setdefault(b.identity, len(self._numbers)) for b in view.buttons]


class Witness:
    """Stands between a window and the person at it, and adds each action to the latest scene."""

    def __init__(self, person: Visitor, scenes: list[Scene]) -> None:
        self._person, self._scenes = person, scenes
        self._numbering = Numbering()
        self._areas: Sequence[Area] = ()

    def notice(self) -> None:
        """Let the person see what the program shows."""
        self._person.notice()

    def type(self, prompt: str = "") -> str:
        """Have the person type. Only the person knows what for, and so notes this action."""
        return self._person.type(prompt)

    def choose(self, labels: Sequence[str], question: str) -> int:
        """Have the person answer a dialog."""
        index = self._person.choose(labels, question)
        self._note(Action("answer", labels[index]))
        return index

    def act(self, view: View) -> None:
        """Have the person do one of the things that a window offers."""
        buttons = [
            each._replace(press=partial(self._press, each.press, Action("press", each.label, (n,))))
            for n, each in zip(self._numbering.of_buttons_in(view), view.buttons, strict=True)
        ]
        settings = [
            each._replace(pick=partial(self._pick, each.pick, number))
            for number, each in enumerate(view.settings)
        ]
        areas = [
            each._replace(click=partial(self._click, each.click, number))
            for number, each in enumerate(view.areas)
        ]
        key = view.press_key and partial(self._press_key, view.press_key)
        self._areas = view.areas
        self._person.act(
            replace(view, buttons=buttons, settings=settings, areas=areas, press_key=key)
        )

    def _press(self, press: Callable[[], object], action: Action) -> None:
        self._note(action)
        press()

    def _pick(self, pick: Callable[[str], object], number: int, option: str) -> None:
        self._note(Action("pick", option, (number,)))
        pick(option)

    def _click(self, click: Callable[[Point], object], number: int, point: Point) -> None:
        self._note(Action("click", "", (*point, number)))
        click(point)

    def _press_key(self, press_key: Callable[[str], object], key: str) -> None:
        self._note(Action("key", key))
        press_key(key)

    def _note(self, action: Action) -> None:
        self._scenes[-1].deeds.append(Deed(action))
        self._scenes[-1].areas = self._areas
