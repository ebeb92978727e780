"""Watching which pieces a program tries on its board, or on copies of it, as it looks ahead.

A search for the wrong player still takes wins and makes blocks, since one player's win is the
other's block. So its moves may look sound. The first piece that it tries shows whom it plays for.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from itertools import chain
from types import FrameType, ModuleType
from typing import Any

from arena.core.position import Position
from arena.plugins.conventions.convention import BoardForm, Container, Convention
from arena.plugins.conventions.playing.boards import (
    GRID_SHAPES,
    is_flat,
    mark_in,
    seeds_on,
    spell_board,
    turned_round,
)
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.introspection import is_array
from arena.plugins.conventions.trying.containment import Stopped

_MOST_LOOKS = 3_000
_LAST_LOOKS = 300
"""Once it is plain whom a search is for, it is watched for only so many more calls."""
_MOST_EXPECTED = 500
_LEVELS = 2
"""Through how many objects a board is looked for, as in `self.game.cells`."""
_FREE, _MOVER, _OPPONENT = ".", "mover", "opponent"


class Tried(Enum):
    """A piece that a program was seen to add to the position."""

    OWN = auto()
    OPPONENTS = auto()
    """The opponent's piece, as the first to be added."""
    REPLY = auto()
    """The opponent's piece, beside one of its own."""
    TWICE = auto()
    """Two pieces of its own, and none of its opponent's."""
    FOREIGN = auto()
    """A mark that neither player has on the board, as the first piece or as the reply."""


class Watcher:
    """Looks at the boards that a program's functions are given, in one position of a grid."""

    def __init__(self, code: ModuleType, convention: Convention, position: Position) -> None:
        self.tried: set[Tried] = set()
        self._convention, form = convention, convention.board
        # An object that is told each move keeps its board whichever way up it likes.
        boards = [
            spell_board(code, _naming_owners(form, is_upside_down), position)
            for is_upside_down in (form.is_upside_down, not form.is_upside_down)
        ]
        self._length = len(boards[0])
        self._owners = [_flatten(each, form) for each in boards]
        self._start: list[Any] = []
        """The cells of the first board that was seen to show the position."""
        self._marks: list[Any] = []
        """The mover's mark on that board, and the opponent's."""
        self._looks_left = _MOST_LOOKS

    def look(self, frame: FrameType) -> None:
        """Look at the boards within reach of a call. Raise `Stopped` when enough has been seen."""
        if frame.f_code.co_name.startswith("<"):  # A comprehension has its function's board.
            return
        for cells in _boards_near(frame, self._convention, self._length):
            with suppress(Exception):  # It may be no board, and hold objects that raise anything.
                if not self._start:
                    self._take_as_the_position(cells)
                elif cells != self._start:
                    self._note_new_pieces(cells)
        self._looks_left -= bool(self._start)
        if self._looks_left <= 0:
            raise Stopped("it has been watched for long enough")

    def _take_as_the_position(self, cells: list[Any]) -> None:
        """Learn the players' marks from a board, if it shows the position."""
        for owners in self._owners:
            pairs = [*zip(owners, cells, strict=True)]
            marks = [dict(pairs)[_MOVER], dict(pairs)[_OPPONENT]]
            if all(
                (cell == marks[0]) == (owner == _MOVER)
                and (cell == marks[1]) == (owner == _OPPONENT)
                for owner, cell in pairs
            ):
                self._start, self._marks = cells, marks
                return

    def _note_new_pieces(self, cells: list[Any]) -> None:
        """Note what was tried, if a board shows the position with one or two more pieces."""
        own, opponents = marks = self._marks
        changes = [(old, new) for old, new in zip(self._start, cells, strict=True) if old != new]
        added = [new for old, new in changes if old not in marks]
        turned = [new for old, new in changes if old in marks]
        if len(added) == 1 and all(each == added[0] for each in turned):
            if added[0] == own:
                self.tried.add(Tried.OWN)
                self._looks_left = min(self._looks_left, _LAST_LOOKS)
            else:
                self.tried.add(Tried.OPPONENTS if added[0] == opponents else Tried.FOREIGN)
        elif len(added) == 2 and own in added and all(each in added for each in turned):
            if added[0] == added[1]:
                self.tried.add(Tried.TWICE)
                return
            if not all(each in marks for each in added):
                self.tried.add(Tried.FOREIGN)
            elif opponents in added and Tried.OWN in self.tried:
                self.tried.add(Tried.REPLY)
            self._looks_left = min(self._looks_left, _LAST_LOOKS * (Tried.OWN not in self.tried))


class RuleWatcher:
    """Looks among a search's boards for one that follows from a legal move and a legal reply.

    A search that is given a wrong mark, a board upside down or a ring of pits that runs the wrong
    way makes no such board.
    """

    def __init__(self, code: ModuleType, convention: Convention, position: Position) -> None:
        self.has_seen_a_move = self.has_seen_a_reply = False
        self._code, self._convention, self._player = code, convention, position.player
        form = convention.board
        if form.is_relative:  # The board is not turned round during a search.
            form = replace(turned_round(form, position.player), is_relative=False)
        self._form = replace(form, is_sparse=False)
        self._length = len(spell_board(code, self._form, position))
        self._expected: dict[tuple[Any, ...], tuple[int, Position]] = {}
        """By their cells, the positions that may come next, each after the player who moved."""
        self._expect_moves_from(position)

    def look(self, frame: FrameType) -> None:
        """Look at the boards within reach of a call. Raise `Stopped` once a reply is seen."""
        for cells in _boards_near(frame, self._convention, self._length):
            with suppress(Exception):  # It may be no board, and hold objects that raise anything.
                mover, position = self._expected.pop(tuple(cells))
                self.has_seen_a_move = True
                if mover != self._player:
                    self.has_seen_a_reply = True
                elif len(self._expected) < _MOST_EXPECTED:
                    self._expect_moves_from(position)
        if self.has_seen_a_reply:
            raise Stopped("it has been watched for long enough")

    def _expect_moves_from(self, position: Position) -> None:
        for after in map(position.play, position.legal_moves()):
            cells = _flatten(spell_board(self._code, self._form, after), self._form)
            self._expected[tuple(cells)] = position.player, after


class SideWatcher:
    """Reads the attributes that name an object's side, before and after its method's first step.

    Some programs learn their side from being asked to open the game, and remember it. Arena makes a
    new object for each move, so it has to give the first player that same side.
    """

    def __init__(self, method: str) -> None:
        self.before: dict[str, object] = {}
        self.after: dict[str, object] = {}
        self._method = method
        self._attributes: dict[str, object] | None = None

    def look(self, frame: FrameType) -> None:
        """Read the attributes as the method begins, and again at the first call that it makes."""
        if self._attributes is not None:
            self.after = _sides_among(self._attributes)
            raise Stopped("it has been watched for long enough")
        if frame.f_code.co_name == self._method:
            attributes = getattr(frame.f_locals.get("self"), "__dict__", {})
            self._attributes, self.before = attributes, _sides_among(attributes)

    def changes(self) -> dict[str, object]:
        """Return the attributes that the method set to something else, with their new values."""
        return {name: new for name, new in self.after.items() if new != self.before.get(name)}


def _sides_among(attributes: dict[str, object]) -> dict[str, object]:
    return {
        name: value
        for name, value in attributes.items()
        if name in words.SIDE and name not in words.TURN and isinstance(value, int | str | Enum)
    }


def _naming_owners(form: BoardForm, is_upside_down: bool) -> BoardForm:
    """Return a form with the same order of cells, in which each cell says who owns it."""
    return replace(
        form,
        container=Container.DICT if form.container is Container.DICT else Container.LIST,
        empty=_FREE,
        marks=(_MOVER, _OPPONENT),
        is_relative=True,
        is_upside_down=is_upside_down,
        border=(_FREE,) * len(form.border),
    )


def _boards_near(frame: FrameType, convention: Convention, length: int) -> Iterator[list[Any]]:
    """Yield the cells of all that may be a board, among a call's variables and the globals set."""
    form = convention.board
    given = [frame.f_globals.get(name.path) for name, _ in convention.variables]
    for board in _boards_among([*frame.f_locals.values(), *given], length, _LEVELS):
        with suppress(Exception):  # It may be no board, and hold objects that raise anything.
            cells = _flatten(board, form)
            yield [mark_in(each, form) for each in cells] if form.attribute else cells


def _boards_among(values: Iterable[Any], length: int, levels: int) -> Iterator[Any]:
    """Yield what has a board's length. This runs at every call, so `with_paths` is too slow."""
    for value in values:
        kind = type(value)
        if kind in (list, tuple, dict, str):
            if len(value) == length:
                yield value
        elif is_array(value):
            if value.shape[:1] == (length,):
                yield value.tolist()
        elif levels and kind.__dictoffset__ and not callable(value) and kind is not ModuleType:
            attributes = object.__getattribute__(value, "__dict__")
            yield from _boards_among([*attributes.values()], length, levels - 1)


def _flatten(board: Any, form: BoardForm) -> list[Any]:
    if form.shape not in GRID_SHAPES:
        board = seeds_on(board, form)
    elif type(board) is dict:
        return [*board.values()]
    return [*board] if is_flat(form) else [*chain.from_iterable(board)]
