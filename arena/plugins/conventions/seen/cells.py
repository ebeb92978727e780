"""Explaining a value that has an item for each cell, and so shows the position in its own way.

It may be a board of the program's own objects, or a second board beside the first.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from arena.core.position import Position
from arena.plugins.conventions.convention import (
    BoardForm,
    Cells,
    Instance,
    Name,
    Role,
    Unknown,
    Value,
    with_inner_values,
)
from arena.plugins.conventions.playing.boards import GRID_SHAPES, in_shape, rows_of, turned_round
from arena.plugins.conventions.program.introspection import (
    field_at,
    fields_of,
    is_array,
    is_frozen,
    is_object,
    parts_of,
)
from arena.plugins.conventions.program.likeness import are_all_alike
from arena.plugins.conventions.seen.histories import Histories, Samples
from arena.plugins.conventions.trying.choices import Choice


class _Cell(NamedTuple):
    """One cell of a board that was seen."""

    content: Any
    owner: int
    """0 if it is empty, 1 for the first of the form's marks, and 2 for the second."""
    row: int
    column: int


class SeenCells:
    """Explains boards that were seen in `positions`. `constant` lists ways to write one value."""

    def __init__(
        self,
        histories: Histories,
        positions: Sequence[Position],
        form: BoardForm,
        constant: Callable[[Any], list[Value]],
    ) -> None:
        self._histories, self._positions = histories, positions
        self._form, self._constant = form, constant

    def choices(self, boards: Samples) -> list[Choice]:
        """Return the choices for a value whose items go by who owns each cell, or else []."""
        form = self._form
        for shape in GRID_SHAPES if form.shape in GRID_SHAPES else ():
            cells = []
            for position, board in zip(self._positions, boards, strict=True):
                owners = rows_of(position, form, 0, 1, 2)
                places = [[(o, r, c) for c, o in enumerate(row)] for r, row in enumerate(owners)]
                cells += _paired(board, in_shape(places, shape))
            values = [value for owner in range(3) for value in self._content(cells, owner)[:1]]
            if len(values) == 3 and len({*values}) > 1:
                made: Value = Cells(shape, values[0], (*zip(form.marks, values[1:], strict=True),))
                if is_array(boards[0]):
                    kind = "dtype", str(boards[0].dtype)
                    made = Instance(Name("array", "numpy"), (made,), (kind,))
                # A player's own object has to stay with the agent in the other seat.
                has_players = any(getattr(each, "number", 0) for each in with_inner_values(made))
                layouts = (turned_round(form, self._positions[0].player),) if has_players else ()
                return [Choice(made, boards=1, layouts=layouts)]
        return []

    def _content(self, cells: list[_Cell], owner: int) -> list[Value]:
        """List the ways to write what all the cells of one owner hold."""
        own = [each.content for each in cells if each.owner == owner]
        if len({*map(type, own)}) != 1:
            return []
        first, kind = own[0], type(own[0])
        places = {(each.row, each.column) for each in cells if each.owner == owner}
        if not is_object(first) or len({*map(self._histories.identity, own)}) == 1 < len(places):
            return self._constant(first) if are_all_alike(own) else []
        objects = [each for each in cells if type(each.content) is kind]
        keywords = tuple(
            (name, self._attribute(name, objects, owner))
            for name in fields_of(first)
            if name in self._histories.reach.attributes or issubclass(kind, tuple)
        )
        names = [each for each in self._constant(kind) if isinstance(each, Name)]
        return [Instance(each, keywords=keywords, is_blank=True) for each in names]

    def _attribute(self, name: str, cells: list[_Cell], owner: int) -> Value:
        """Return what an attribute of one owner's cells stands for."""
        values = [fields_of(each.content).get(name) for each in cells]
        lines = {Role.ROW: [e.row for e in cells], Role.COLUMN: [e.column for e in cells]}
        fitting = [
            role for role in lines if {*map(type, values)} == {int} and values == lines[role]
        ]
        if fitting and name != self._form.attribute:
            return Unknown(name) if fitting[1:] else fitting[0]
        own = [value for value, each in zip(values, cells, strict=True) if each.owner == owner]
        return next(iter(self._constant(own[0]) if are_all_alike(own) else []), Unknown(name))


def can_be_filled(new: Any, seen: Any, attribute: str) -> bool:
    """Tell whether a new board of objects becomes the seen one if each cell is given its mark."""
    if not is_object(seen):
        parts = parts_of(new), parts_of(seen)
        pairs = [*zip(*parts, strict=False)]
        is_same_size = 0 < len(parts[0]) == len(parts[1])
        return is_same_size and all(can_be_filled(*pair, attribute) for pair in pairs)
    flags = [name for name, value in fields_of(seen).items() if type(value) is bool]
    is_alike = all(field_at(new, each) is field_at(seen, each) for each in {*flags} - {attribute})
    return type(new) is type(seen) and not is_frozen(seen) and is_alike


def _paired(board: Any, places: list[Any]) -> list[_Cell]:
    """Pair the items of a list or an array with their places. Return [] if it has another shape."""
    items = board.tolist() if is_array(board) else board
    if type(items) is not list or len(items) != len(places):
        return []
    if type(places[0]) is tuple:
        return [_Cell(item, *place) for item, place in zip(items, places, strict=True)]
    lines = [*map(_paired, items, places)]
    return [cell for line in lines for cell in line] if all(lines) else []
