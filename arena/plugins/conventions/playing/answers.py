"""`Answer`: what one call of a program has left behind, and the moves that can be read from it."""

from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import islice, pairwise
from numbers import Real
from types import ModuleType
from typing import Any

from arena.core.errors import InputError
from arena.core.position import Position, canonical_move, game_of
from arena.plugins.conventions.convention import (
    Attribute,
    BoardForm,
    Notation,
    Origin,
    Reading,
    Step,
    Style,
)
from arena.plugins.conventions.playing.boards import spell_board
from arena.plugins.conventions.playing.notation import (
    NAME_STYLES,
    NUMBER_STYLES,
    PAIR_STYLES,
    move_before_new_game,
    notations_for,
    read_board,
    read_move,
)
from arena.plugins.conventions.program.introspection import attributes_of, is_object
from arena.plugins.conventions.program.likeness import are_alike
from arena.plugins.scripts.stand_ins import StandIn

UNREADABLE = (InputError, TypeError, ValueError, LookupError, AttributeError, OverflowError)
"""The errors that mean that a value is not a move under some reading."""
Path = tuple[Step, ...]
_MOST_STEPS = 2
"""How deep within an answer a move is looked for. `(score, node)` has `node.move` two steps in."""
_MOST_STEPS_TO_A_BOARD = 3
"""A board is looked for further in, as in `self.game.board.cells`. Little else is like one."""
_MOST_ITEMS = 5
"""A sequence or dict with more items than this is a board or a table, and holds no move."""
_MOST_ATTRIBUTES = 40
_MOST_CELLS = 1000


@dataclass
class Answer:
    """What a program returned or changed when it was asked about one position."""

    code: ModuleType
    form: BoardForm
    position: Position
    origins: Mapping[Origin, Any]
    """The object at each place where the program may have left its move."""
    earlier: Mapping[Origin, Mapping[Path, Any]]
    """What some of those objects held before the call, as `snapshot` gives it."""

    def value(self, reading: Reading) -> Any:
        """Return the part of the answer that a reading takes for the move."""
        value = reduce(_follow, reading.path, self.origins[reading.origin])
        return tuple(_follow(value, step) for step in reading.pair) if reading.pair else value

    def read(self, reading: Reading) -> str:
        """Return the legal move that a reading gives, or raise one of the errors `UNREADABLE`."""
        return self._read(self.value(reading), reading.notation)

    def move(self, reading: Reading) -> str | None:
        """Return the legal move that a reading gives, or None if it gives none."""
        with suppress(Exception):  # The program's own objects may raise anything.
            return self.read(reading)
        return None

    def readings(self) -> dict[Reading, str]:
        """Return every reading that gives a legal move, with that move. The plainest come first.

        An attribute or a global variable counts only if the call changed it, or else a constant
        such as `self.depth` would pass for a move. So a true reading may be missing where the move
        happens to equal the old value. Use `move` to follow a reading through further answers.
        """
        found = {}
        for origin, path, pair, value in self._candidates():
            for notation in self._notations_of(value):
                with suppress(Exception):
                    move = self._read(value, notation)
                    found[Reading(notation, origin, path, pair)] = move
        if (new_board := Notation(Style.BOARD)) in self._notations:
            for origin, path, value in self._inner_boards():
                with suppress(Exception):
                    found[Reading(new_board, origin, path)] = self._read(value, new_board)
        return found

    def _read(self, value: Any, notation: Notation) -> str:
        if notation.style is Style.BOARD:
            boards = value, self._board_before, self.form, self.position
            is_its_own = value is self.origins.get(Origin.BOARD)
            return (is_its_own and move_before_new_game(*boards)) or read_board(*boards)
        move = read_move(value, notation, self.form, self.position)
        return move if move in self._legal_moves else canonical_move(self.position, move)

    @cached_property
    def _board_before(self) -> Any:
        return spell_board(self.code, self.form, self.position)

    @cached_property
    def _legal_moves(self) -> set[str]:
        return set(self.position.legal_moves())

    @cached_property
    def _notations(self) -> list[Notation]:
        notations = notations_for(game_of(self.position), self.form)
        return [each for each in notations if each.separator == " "]  # That reads the others too.

    def _notations_of(self, value: Any) -> list[Notation]:
        """List the notations in which a value of this type could be a move."""
        styles: tuple[Style, ...]
        if value is None or isinstance(value, StandIn):
            return []
        if isinstance(value, str):
            styles = (Style.KEY, *NAME_STYLES, Style.CHESS, Style.BOARD)
            return [each for each in self._notations if each.is_text or each.style in styles]
        if isinstance(value, Real):
            styles = (Style.KEY, *NUMBER_STYLES)
        elif _is_sequence(value):
            styles = (*PAIR_STYLES, Style.BOARD) if len(value) == 2 else (Style.BOARD,)
        else:
            styles = (Style.BOARD,) if hasattr(value, "move_stack") else (Style.CHESS, Style.BOARD)
        return [each for each in self._notations if not each.is_text and each.style in styles]

    def _candidates(self) -> Iterator[tuple[Origin, Path, Path, Any]]:
        """Yield each value that could be the move, after its origin, its path and its `pair`."""
        for origin, start in self.origins.items():
            if origin in (Origin.ANSWER, Origin.BOARD):
                yield origin, (), (), start
            if origin is Origin.ANSWER:
                if start is self.origins.get(Origin.BOARD):
                    continue  # A mark in one of its cells could pass for a column.
                for path, pair, value in _search(_parts_of(start), (), _is_pair(start)):
                    yield origin, path, pair, value
            elif origin is not Origin.BOARD:
                for path, holder in _holders_in(start):
                    if holder is self.origins.get(Origin.BOARD):
                        continue
                    parts = _changed_parts(holder, path, self.earlier[origin])
                    for inner, pair, value in _search(parts, (), is_pair=False):
                        yield origin, path + inner, pair, value

    def _inner_boards(self) -> Iterator[tuple[Origin, Path, Any]]:
        """Yield each value within the program's objects that has the board's type."""
        kind, given = type(self._board_before), self.origins.get(Origin.BOARD)
        for origin, start in self.origins.items():
            latest = _holders_in(start)
            for _ in range(_MOST_STEPS_TO_A_BOARD):
                parts = [
                    ((*path, Attribute(name)), part)
                    for path, holder in latest
                    for name, part in attributes_of(holder).items()
                    if part is not given
                ]
                yield from ((origin, path, part) for path, part in parts if type(part) is kind)
                latest = [each for each in parts if _is_an_object(each[1])][:_MOST_ATTRIBUTES]


def _search(
    parts: list[tuple[Step, Any]], path: Path, is_pair: bool
) -> Iterator[tuple[Path, Path, Any]]:
    """Yield the parts of the value at `path`, their own parts, and numbers that may be a cell."""
    numbers = [(step, part) for step, part in parts if isinstance(part, Real)]
    if not is_pair:  # A pair has already been tried as a whole.
        for (one, first), (other, second) in pairwise(numbers):
            yield path, (one, other), (first, second)
    for step, part in parts:
        yield (*path, step), (), part
    if len(path) + 1 < _MOST_STEPS:
        for step, part in parts:
            yield from _search(_parts_of(part), (*path, step), _is_pair(part))


def _follow(value: Any, step: Step) -> Any:
    return getattr(value, step.name) if isinstance(step, Attribute) else value[step]


def _is_sequence(value: Any) -> bool:
    if isinstance(value, StandIn):
        return False
    is_array = type(value).__module__ == "numpy" and getattr(value, "ndim", 0) > 0
    return isinstance(value, list | tuple | deque) or is_array


def _is_pair(value: Any) -> bool:
    return _is_sequence(value) and len(value) == 2


def _parts_of(value: Any) -> list[tuple[Step, Any]]:
    """List the items or attributes of a value in which a move might be, each after its step."""
    if _is_sequence(value):
        # A long sequence may still begin with the move, as a line of best play does.
        items: list[tuple[Step, Any]] = [
            *enumerate(islice(value, 1 if len(value) > _MOST_ITEMS else None))
        ]
        # A list of cells may end with the move, if the program adds each better one that it finds.
        ends_with_a_cell = type(value) is list and value and _is_pair(value[-1])
        return [*items, (-1, value[-1])] if ends_with_a_cell else items
    if isinstance(value, dict):
        is_record = len(value) <= _MOST_ITEMS and all(type(key) is str for key in value)
        return [*value.items()] if is_record else []
    if not _is_an_object(value):
        return []
    attributes = [(Attribute(name), part) for name, part in attributes_of(value).items()]
    return [*attributes[:_MOST_ATTRIBUTES]]


def _is_an_object(value: Any) -> bool:
    """Tell whether a value's attributes may hold a move or a board."""
    return not (isinstance(value, str | Real | StandIn | ModuleType) or callable(value))


def _holders_in(origin: Any) -> list[tuple[Path, Any]]:
    """List the objects at an origin, each after its path. A tuple of them has several."""
    if type(origin) is tuple:
        return [((at,), each) for at, each in enumerate(origin) if _is_an_object(each)]
    return [((), origin)]


def _contents(holder: Any) -> list[tuple[Step, Any]]:
    """List what a module, an object or a short list or dict holds, each after the step to it."""
    if isinstance(holder, list | dict):
        return _parts_of(holder) if len(holder) <= 2 else []
    return [(Attribute(name), part) for name, part in attributes_of(holder).items()]


def contents_of(origin: Any) -> dict[Path, Any]:
    """Return what a module, an object or some arguments hold, so that changes can be seen later."""
    return {
        (*path, step): _copy(part)
        for path, holder in _holders_in(origin)
        for step, part in _contents(holder)
    }


def _copy(value: Any) -> Any:
    """Copy a list, dict or array that is small enough to be a board. Leave other values alone."""
    if type(value) is dict and len(value) <= _MOST_CELLS:
        return dict(value)
    if _is_sequence(value) and len(value) <= _MOST_CELLS:
        if isinstance(value, list | tuple | deque):
            return [[*item] if type(item) is list else item for item in value]
        return value.tolist() if value.size <= _MOST_CELLS else value
    return value


def _changed_parts(holder: Any, path: Path, earlier: Mapping[Path, Any]) -> list[tuple[Step, Any]]:
    """List the contents of the holder at `path` that differ from those that `contents_of` gave."""
    return [
        (step, part)
        for step, part in _contents(holder)
        if (*path, step) not in earlier or _differs(part, earlier[(*path, step)])
    ]


def _differs(value: Any, earlier: Any) -> bool:
    if value is earlier:
        return False
    if isinstance(value, StandIn) or isinstance(earlier, StandIn):
        return True
    if is_object(value):  # In a seen game these are two copies.
        return not are_alike(value, earlier)
    try:
        return bool(_copy(value) != earlier)
    except (TypeError, ValueError):  # Arrays compare cell by cell, which gives no single truth.
        return True
