"""Finding the method that plays a move on a program's object, by calling it and watching the board.

With that method an object can be brought up to any position, along with all else that it keeps.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any, NamedTuple

from arena.core.game import Game
from arena.core.position import Position, line_to
from arena.plugins.calling import attribute_at
from arena.plugins.conventions.convention import (
    BoardForm,
    Instance,
    LastMove,
    Replay,
    Role,
    Value,
)
from arena.plugins.conventions.guessed.objects import HeldBoard, Objects
from arena.plugins.conventions.playing.boards import mark_at, seeds_in, seeds_on
from arena.plugins.conventions.playing.notation import (
    NUMBER_STYLES,
    PAIR_STYLES,
    PASS,
    moves_are_columns,
    notations_for,
)
from arena.plugins.conventions.positions.questions import questions_for
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.introspection import as_written
from arena.plugins.conventions.program.likeness import are_alike, are_all_alike
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.trying.forms import Forms

_PLIES_TO_TEST_A_REPLAY = 6
_MOST_METHODS = 6
_MOST_REPLAYS = 4

Settings = tuple[tuple[str, Value], ...]


class Replayed(NamedTuple):
    """A way to replay a game on an object."""

    instance: Instance
    layouts: tuple[BoardForm, ...]
    changes: frozenset[str]
    """The paths of the attributes that the moves were seen to change."""


class Replays:
    """Finds the ways to replay a game on one program's objects."""

    def __init__(
        self,
        outline: ProgramOutline,
        forms: Forms,
        objects: Objects,
        game: Game,
    ) -> None:
        self._outline, self._forms, self._objects, self._game = outline, forms, objects, game
        positions = [each.position for each in questions_for(game)]
        line = line_to(max(positions, key=lambda each: len(each.history)))
        after_a_pass = [each for each in positions if PASS in each.history[:-1]]
        self._after_one_move = line[:2][-1]
        self._examples = [line[: _PLIES_TO_TEST_A_REPLAY + 1][-1], *after_a_pass[:1]]
        """The positions on which a way of replaying a game is tested."""
        self._twins = _with_the_same_last_move(positions)

    def find(self, instance: Instance, new: Any, turns: Sequence[Settings]) -> list[Replayed]:
        """Return the ways of replaying a game on a new object.

        Each of `turns` is a way to tell it whose turn it is, should its method not keep that.
        """
        board = next((each for each in self._objects.boards_in(new) if each.layouts), None)
        layout = board.layouts[0] if board else self._forms.layouts[0][0]
        start = self._forms.start.board
        layouts = [layout]
        has_a_top = start != start[::-1] or moves_are_columns(self._game)
        if board and self._forms.is_grid and has_a_top:
            # Row 0 may be the bottom row. In Othello, that is the start with its colours swapped.
            layouts.append(replace(layout, is_upside_down=True))
        for method, parameters in self._methods(new, board):
            for each in layouts:
                replays = self._replays_by(method, parameters, instance, each, board, turns)
                if found := [*islice(replays, _MOST_REPLAYS)]:
                    known = self._layouts_shown(found[0], each, board) if board else ()
                    changes = self._changes(found[0], new, each, board)
                    return [Replayed(replayed, known, changes) for replayed in found]
        return []

    def _methods(self, new: Any, board: HeldBoard | None) -> list[tuple[str, list[str]]]:
        """List the methods that could play a move, the object's own before its board's.

        With no board to watch, a method has to be named for playing.
        """
        inner = board.path.rpartition(".")[0] if board else ""
        found = [
            (f"{path}.{name}".lstrip("."), parameters)
            for path in dict.fromkeys(["", inner])
            for name, parameters in self._objects.methods(type(attribute_at(new, path)))
            if 1 <= len(parameters) <= 3
            if _is_named_for_playing(name) or (board and self._sets_an_item(as_written(name)))
        ]
        found.sort(key=lambda each: ("." in each[0], not _is_named_for_playing(each[0])))
        # A method that calls another, as `play` may call `put_disc`, keeps more up to date.
        called = {n for method, _ in found for n in self._outline.reach(as_written(method))}
        found.sort(key=lambda each: as_written(each[0]) in called)
        return found[:_MOST_METHODS]

    def _sets_an_item(self, function: str) -> bool:
        outline = self._outline
        reached = {function, *outline.reach(function)}
        return any(outline.filled_in(each) or outline.updated_in(each) for each in reached)

    def _replays_by(
        self,
        method: str,
        parameters: list[str],
        instance: Instance,
        layout: BoardForm,
        board: HeldBoard | None,
        turns: Sequence[Settings],
    ) -> Iterator[Instance]:
        """Yield an object with each way of calling a method that is seen to replay a game."""
        for arguments in self._arguments_of_a_move(parameters, layout):
            ways = [replace(instance, replay=Replay(method, arguments, t)) for t in ((), *turns)]
            if self._reaches(ways[0], [self._after_one_move], layout, board):
                working = (w for w in ways if self._reaches(w, self._examples, layout, board))
                first = [*islice(working, 1)]
                yield from first
                if first == ways[:1] and board:
                    # If it is told whose turn it is, the agent can have one mark in both seats.
                    yield from islice(working, 1)

    def _arguments_of_a_move(
        self, parameters: list[str], layout: BoardForm
    ) -> Iterator[tuple[Value, ...]]:
        of_move = [name for name in parameters if name not in words.SIDE]
        if len(of_move) > (1 if moves_are_columns(self._game) else 2):
            of_move = [name for name in of_move if name in words.ONE_MOVE]
        for notation in notations_for(self._game, layout)[:-1]:
            if len(of_move) == 1 and (notation.style in NUMBER_STYLES or not notation.is_text):
                moves = {of_move[0]: LastMove(notation)}
            elif len(of_move) == 2 and notation.style in PAIR_STYLES and not notation.is_text:
                moves = {name: LastMove(notation, at) for at, name in enumerate(of_move)}
            else:
                continue
            yield tuple(moves.get(name, Role.MOVER) for name in parameters)

    def _reaches(
        self,
        instance: Instance,
        positions: list[Position],
        layout: BoardForm,
        board: HeldBoard | None,
    ) -> bool:
        """Tell whether a replay brings a new object up to each of some positions."""
        objects = self._objects
        for position in positions:
            trial = objects.make(instance, position, layout)
            if trial.error:
                return False
            if board and not self._layouts_of(trial.value, board, layout, position):
                return False
        if board or positions is not self._examples:
            return True
        # The position is kept in a form that Arena cannot read, such as bitboards. At least the
        # object must remember more than the last move.
        return not are_all_alike([objects.make(instance, p, layout).value for p in self._twins])

    def _layouts_of(
        self, replayed: Any, board: HeldBoard, layout: BoardForm, position: Position
    ) -> list[BoardForm]:
        """Return the layouts in which an object's board shows a position.

        A grid is tested in the one `layout`. A mancala board is tested in all that fit its start.
        """
        cells = attribute_at(replayed, board.path)
        with suppress(AttributeError, LookupError, TypeError, ValueError):
            if not self._forms.is_grid:
                return [each for each in board.layouts if _has_the_seeds(cells, each, position)]
            if _has_the_pieces(cells, layout, position):
                return board.layouts if layout in board.layouts else [layout]
        return []

    def _layouts_shown(
        self, instance: Instance, layout: BoardForm, board: HeldBoard
    ) -> tuple[BoardForm, ...]:
        """Return the layouts that a board is seen to have once some moves are played on it."""
        position = self._examples[0]
        replayed = self._objects.make(instance, position, layout).value
        return tuple(self._layouts_of(replayed, board, layout, position))

    def _changes(
        self, instance: Instance, new: Any, layout: BoardForm, board: HeldBoard | None
    ) -> frozenset[str]:
        """Return the paths of the attributes in which a replayed object differs from a new one."""
        objects, changed = self._objects, set()
        inner = board.path.rpartition(".")[0] if board else ""
        for position in (self._after_one_move, *self._examples):
            replayed = objects.make(instance, position, layout).value
            for path in {"", inner}:
                before = objects.attributes(attribute_at(new, path))
                changed |= {
                    f"{path}.{name}".lstrip(".")
                    for name, value in objects.attributes(attribute_at(replayed, path)).items()
                    if not are_alike(value, before.get(name))
                }
        return frozenset(changed - {inner})


def _is_named_for_playing(name: str) -> bool:
    return name in words.PLAYING and name not in words.QUERY


def _with_the_same_last_move(positions: list[Position]) -> list[Position]:
    """Return two positions with different boards, in which the same player made the same move."""
    seen: dict[tuple[str, int, int], Position] = {}
    for position in positions:
        for before, each in pairwise(line_to(position)):
            # A column stands for a different cell each time that it is played.
            row = next((at for at, old in enumerate(before.board) if old != each.board[at]), 0)
            twin = seen.setdefault((each.history[-1], row, each.player), each)
            if twin.board != each.board:
                return [twin, each]
    return positions[:2]


def _has_the_pieces(board: Any, layout: BoardForm, position: Position) -> bool:
    """Tell whether a board has a position's pieces in their cells, with one mark for each side."""
    rows = position.board[::-1] if layout.is_upside_down else position.board
    marks: defaultdict[str, set[str]] = defaultdict(set)
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            marks[cell].add(str(mark_at(board, layout, (row, column), len(cells))))
    empty = marks.pop(".", set())
    pieces = {mark for each in marks.values() for mark in each}
    is_one_each = len(pieces) == len(marks) and all(len(each) == 1 for each in marks.values())
    return is_one_each and not pieces & empty


def _has_the_seeds(board: Any, layout: BoardForm, position: Position) -> bool:
    """Tell whether a mancala board has a position's seeds, whichever side moved first."""
    forms = [replace(layout, is_upside_down=each) for each in (False, True)]
    return any(seeds_on(board, layout) == seeds_in(each, position, 0) for each in forms)
