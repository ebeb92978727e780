"""Looking for the boards and the methods of a program's objects, where no game has shown them."""

import inspect
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from arena.core.position import Position
from arena.plugins.calling import named_parameters
from arena.plugins.conventions.convention import BoardForm, Instance, Name, Role, Value
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.introspection import as_written
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.trying.forms import Forms
from arena.plugins.conventions.trying.object_maker import ObjectMaker
from arena.plugins.conventions.trying.trials import Trial, Trials


class HeldBoard(NamedTuple):
    """A board that is an attribute of an object, or of an object within that."""

    path: str
    holder: Any
    """The object whose own attribute it is."""
    layouts: list[BoardForm]
    """The layouts that it may have, or [] if it is yet to be made."""


class Objects:
    """Makes one program's objects with a likely form of board, and looks into them."""

    def __init__(
        self, outline: ProgramOutline, forms: Forms, trials: Trials, classes: Mapping[type, Name]
    ) -> None:
        self._outline, self._forms, self._classes = outline, forms, classes
        self._maker = ObjectMaker(outline.modules[0], trials)

    def make(
        self, instance: Instance, position: Position | None = None, layout: BoardForm | None = None
    ) -> Trial:
        """Make an object for a position, which is the start unless another is given."""
        marks = self._marks_for_a_replay(instance)
        spellings = self._forms.spellings(layout or self._forms.layouts[0][0], marks)
        forms = [each.value for each in spellings]
        if layout:  # A replay is tested one way up, and with a fixed mark for each player.
            forms = [replace(each, is_upside_down=layout.is_upside_down) for each in forms]
            forms.sort(key=lambda each: each.is_relative)
        return self._maker.make(instance, position or self._forms.start, forms[0])

    def _marks_for_a_replay(self, instance: Instance) -> list[Value]:
        """Return the marks that the program gives the method by which a game is to be replayed.

        They need not be those in its cells: `move("X", 5)` may write a 1.
        """
        replay, outline = instance.replay, self._outline
        if not (replay and Role.MOVER in replay.arguments and self._forms.is_grid):
            return []
        method, place = as_written(replay.method), replay.arguments.index(Role.MOVER)
        return outline.values_of(outline.arguments_for(method, place, ""))

    def attributes(self, value: Any) -> dict[str, Any]:
        """Return the attributes of an object of the program's classes, and its classes' own."""
        if type(value) not in self._classes:
            return {}
        spaces = [vars(each) for each in reversed(type(value).__mro__[:-1])]
        found = {name: each for space in spaces for name, each in space.items()}
        fields = (*found.get("__slots__", ()), *found.get("_fields", ()))
        found |= {name: getattr(value, name, None) for name in fields}
        found |= getattr(value, "__dict__", {})
        return {
            name: each
            for name, each in found.items()
            if name[:2] != "__" and not hasattr(type(each), "__get__")
        }

    def boards_in(self, value: Any, path: str = "") -> list[HeldBoard]:
        """List the boards in an object, the likeliest first."""
        found = []
        for name, part in self.attributes(value).items():
            layouts = self._forms.layouts_of(part)
            is_unset = part is None or (type(part) in (list, dict) and not part)
            if layouts or (is_unset and name.strip("_").lower() in ("board", "grid")):
                found.append(HeldBoard(path + name, value, layouts))
            elif not path:
                found += self.boards_in(part, f"{name}.")
        return sorted(found, key=lambda each: (not each.layouts, each.path not in words.BOARD))

    def has_a_board(self, value: Any) -> bool:
        """Tell whether an object holds a board that is already made."""
        return any(each.layouts for each in self.boards_in(value))

    def methods(self, kind: type) -> Iterator[tuple[str, list[str]]]:
        """Yield each method of a class that starts no search, with the parameters that it needs."""
        outline = self._outline
        for name, method in inspect.getmembers(kind, inspect.isfunction):
            is_own = name[:2] != "__" and as_written(name) in outline.definitions
            if is_own and not {name, *outline.reach(as_written(name))} & outline.searches:
                yield name, [p.name for p in named_parameters(method)[1:] if p.default is p.empty]
