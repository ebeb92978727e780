"""The forms that a program's board may have, from the boards that it makes and its constants."""

import ast
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from functools import cached_property, partial
from itertools import chain, combinations, groupby, product
from operator import itemgetter
from types import FunctionType
from typing import Any

from arena.core.game import Game
from arena.core.position import Position
from arena.plugins.conventions.convention import BoardForm, Container, Mark, Name, OwnNumber, Shape
from arena.plugins.conventions.playing.boards import (
    GRID_SHAPES,
    RING_SHAPES,
    holes,
    mark_at,
    seeds_in,
    seeds_on,
    shapes_for,
)
from arena.plugins.conventions.playing.notation import moves_are_columns
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.introspection import fields_of, is_array, is_object
from arena.plugins.conventions.program.outline import ProgramOutline, distinct
from arena.plugins.conventions.trying.choices import Choice
from arena.plugins.conventions.trying.trials import Trials
from arena.plugins.scripts.stand_ins import NotKnownError
from arena.plugins.syntax import name_of

Pair = tuple[Mark, Mark]

NO_BOARD = (TypeError, ValueError, LookupError, AttributeError, NotKnownError)
"""The errors that come of reading a value as a board when it is none."""
WORK_TO_MAKE_A_BOARD = 20_000
_USUAL_EMPTIES = (" ", 0, None, "", "-", "_", ".", "0", "*", "#", -1)
_USUAL_PAIRS: tuple[Pair, ...] = (
    *(("X", "O"), ("x", "o"), ("R", "Y"), ("r", "y"), ("B", "W"), ("b", "w"), ("X", "0")),
    *(("R", "B"), ("black", "white"), ("red", "yellow"), (1, 2), (1, -1), ("1", "2"), (0, 1)),
)
_NAMES_OF_SIDES = words.Words("x o black white red yellow blue p p1 p2 first second cross max min")
_BUILDERS = frozenset(
    ["array", "dict", "full", "len", "list", "ones", "range", "str", "tuple", "zeros", "fromkeys"]
)
"""The functions that an expression may call, if it is to be run to see whether it is a board."""
_CONTAINERS: dict[type, Container] = {
    list: Container.LIST,
    tuple: Container.TUPLE,
    dict: Container.DICT,
    str: Container.TEXT,
}
_UNSET = (None, "")
"""What a variable holds until a side is chosen. Neither is ever a player's mark."""
_IN_A_CELL = words.Words(r"\w*mark\w* value val state symbol colou?r piece player owner content")
_STACKS = BoardForm(Shape.COLUMNS, empty=None, is_upside_down=True, is_sparse=True)
"""A list for each column, to which pieces are appended."""
_RARE_SHAPES = (
    Shape.RING_BACKWARDS_TO_STORE,
    Shape.FACING_STORES_LAST,
    Shape.FACING_PITS_FROM_BELOW,
)
"""Each starts a game just as a commoner shape does."""
_LONGEST_MARK = 20
"""This leaves room for the codes that colour a letter in a terminal."""
_COST_OF_UNSHOWN_MARKS = 2
_MOST_MAKERS = 12
_MOST_PAIRS = 10
_MOST_EXPRESSIONS = 60


class Forms:
    """Finds the forms of one program's board. A *layout* is a form without its marks."""

    def __init__(self, outline: ProgramOutline, trials: Trials, game: Game) -> None:
        self._outline, self._trials, self._game = outline, trials, game
        self.start = Position(game, game.usual_start)
        self.height, self.width = len(self.start.board), len(self.start.board[0])
        self._shapes = shapes_for(game)
        self.is_grid = self._shapes == GRID_SHAPES
        self.is_chess = Shape.PYTHON_CHESS in self._shapes
        self._pairs_seen: list[Pair] = []

    def layouts_of(self, value: Any) -> list[BoardForm]:
        """Return the layouts in which a value is a board of this game. Most values have none."""
        if self.is_chess:
            is_board = type(value).__module__ == "chess" and hasattr(value, "move_stack")
            return [BoardForm(Shape.PYTHON_CHESS)] if is_board else []
        layouts = []
        for layout in self.arrangements_of(value):
            with suppress(*NO_BOARD):
                if not self.is_grid:  # The start shows no direction of sowing.
                    is_start = seeds_on(value, layout) == seeds_in(layout, self.start, 0)
                    layouts += [layout] if is_start else []
                elif not layout.is_sparse:
                    layouts += self._with_empty_mark(layout, value)
                elif layout == _STACKS and not any(value):
                    layouts.append(layout)
        if self.height == self.width:  # An empty square board shows nothing against rows.
            layouts = [e for e in layouts if e.shape is not Shape.COLUMNS or e.is_sparse]
        return layouts[:2] if self.is_grid else layouts

    def arrangements_of(self, value: Any) -> list[BoardForm]:
        """Return the ways in which a value may be indexed as a board, going by its size alone."""
        container = _container_of(value)
        if container is None:
            return []
        layouts: list[BoardForm] = []
        with suppress(*NO_BOARD):
            if not self.is_grid:
                return self._mancala_arrangements(value, container)
            layouts += self._sparse_arrangements(value)
            layout, first = self._arrangement(value, container)
            shapes = [layout.shape]
            if layout.shape is Shape.ROWS and self.height == self.width:
                shapes += [Shape.COLUMNS] if moves_are_columns(self._game) else []
            # If each cell is an object, its mark is in one of its attributes.
            names = [""] if self._outline.as_constant(first) else [*fields_of(first)]
            names.sort(key=lambda name: name not in _IN_A_CELL)
            layouts += [replace(layout, shape=s, attribute=name) for name in names for s in shapes]
        return layouts

    def as_mark(self, cell: Any) -> Mark:
        """Return what a cell holds as a convention's mark, or raise `ValueError` if it is none."""
        marks: list[Mark] = self._outline.as_constant(cell)
        [mark] = marks
        return int(mark) if type(mark) is float and mark.is_integer() else mark

    def _mancala_arrangements(self, value: Any, container: Container) -> list[BoardForm]:
        keys = tuple(value) if container is Container.DICT else ()
        if not all(type(key) in (int, str) for key in keys):
            return []
        if len(keys) == 2 * self.width:
            rings = distinct(ring for shape in RING_SHAPES for ring in _rings(keys, shape))
            return [BoardForm(Shape.RING, container, 0, keys=each) for each in rings]
        layouts = [BoardForm(shape, container, 0, keys=keys) for shape in self._shapes]
        if container is Container.LIST and len(value) == 2 * self.width + 1:
            layouts = [replace(each, base=1) for each in layouts]
        return [
            each
            for each in layouts
            if len(value) == len(seeds_in(each, self.start, 0)) + each.base
            if not (each.base and each.shape not in RING_SHAPES)
        ]

    def _sparse_arrangements(self, value: Any) -> list[BoardForm]:
        """Return the layouts without empty cells that a value may have."""
        if type(value) is list and len(value) == self.width and moves_are_columns(self._game):
            are_lists = all(type(each) is list for each in value)
            return [_STACKS] if are_lists and min(map(len, value)) < self.height else []
        if type(value) is not dict or not 0 < len(value) < self.height * self.width:
            return []
        layouts = [
            BoardForm(shape, Container.DICT, None, base=base, is_sparse=True)
            for shape, base in product(GRID_SHAPES, (0, 1))
        ]
        cells = [*product(range(self.height), range(self.width))]
        return [
            layout
            for layout in layouts
            if sum(mark_at(value, layout, c, self.width) is not None for c in cells) == len(value)
        ]

    def _arrangement(self, value: Any, container: Container) -> tuple[BoardForm, Any]:
        """Return how a grid is indexed, and one cell. Raise `LookupError` if it is no grid."""
        layout = BoardForm(container=container)
        items = value.tolist() if hasattr(value, "tolist") else value
        if container is Container.DICT and all(type(key) is str for key in value):
            layout, items = replace(layout, keys=tuple(value)), [*value.values()]
        elif container is Container.DICT:
            keys = sorted(value)
            items = [value[key] for key in keys]
            first = keys[0][0] if type(keys[0]) is tuple else keys[0]
            layout = replace(layout, base=(0, 1).index(first))
            if type(keys[0]) is tuple:
                items = [[value[k] for k in line] for _, line in groupby(keys, itemgetter(0))]
        elif container is Container.LIST and type(items[0]) is str and len(items) == self.height:
            layout, items = replace(layout, container=Container.TEXT), [*map(list, items)]
        height, width = self.height, self.width
        is_flat = len(items) >= height * width
        size = (len(items),) if is_flat else (len(items), len(items[0]))
        cells = list(items) if is_flat else [cell for line in items for cell in line]
        shape, spare, border = {
            (width, height): (Shape.COLUMNS, 0, 0),
            (height, width): (Shape.ROWS, 0, 0),
            (width + 1, height + 1): (Shape.COLUMNS, 1, 0),
            (height + 1, width + 1): (Shape.ROWS, 1, 0),
            (height + 2, width + 2): (Shape.ROWS, 0, 1),
            (height * width,): (Shape.FLAT, 0, 0),
            (height * width + 1,): (Shape.FLAT, 1, 0),
            ((height + 2) * (width + 2),): (Shape.FLAT, 0, 1),
        }[size]
        if (spare and container is Container.DICT) or (layout.keys and not is_flat):
            raise LookupError("a dict of this size is no board")
        cell = next(filter(is_object, cells), cells[-1])
        edge = (self.as_mark(cells[0]),) if border else ()
        return replace(layout, shape=shape, base=layout.base or spare, border=edge), cell

    def marks_on(self, board: Any, layout: BoardForm) -> list[list[Mark]]:
        """Return the rows of a grid in the program's order, or raise an error of `NO_BOARD`."""
        rows, columns = range(self.height), range(self.width)
        return [
            [self.as_mark(mark_at(board, layout, (row, column), self.width)) for column in columns]
            for row in rows
        ]

    def _with_empty_mark(self, layout: BoardForm, board: Any) -> list[BoardForm]:
        """Return a list of a layout with the empty mark that a board shows, or an empty list."""
        cells = [*chain(*self.marks_on(board, layout))]
        if layout.attribute and len({*cells}) != len({*chain(*self.start.board)}):
            return []
        for own in OwnNumber:
            numbers = range(own.base, own.base + len(cells))
            if cells == [str(number) if own.is_text else number for number in numbers]:
                return [replace(layout, empty=own)]
        marks = [mark for mark, _ in Counter(cells).most_common()]
        if len(marks) > 3:
            return []  # It is a table of weights.
        if len(marks) == 3:
            self._pairs_seen.append((marks[2], marks[1]))
        return [replace(layout, empty=marks[0])]

    @cached_property
    def made(self) -> list[Any]:
        """The values that the program has made or can make, among which are its boards."""
        outline = self._outline
        functions = [
            value
            for module in outline.modules
            for name, value in vars(module).items()
            if type(value) is FunctionType and outline.only_returns(name)
        ]
        makers: list[Callable[[], Any]] = [*functions[:_MOST_MAKERS]]
        for module in outline.modules:
            makers += [partial(eval, code, vars(module)) for code in self._board_expressions]
        made = [self._trials.run(each, WORK_TO_MAKE_A_BOARD).value for each in makers]
        self._trials.run(lambda: None, 0)  # This puts the program's own variables back.
        spaces = [vars(module) for module in outline.modules]
        return [space[name] for space in spaces for name in space if name in words.BOARD] + made

    @cached_property
    def _board_expressions(self) -> list[Any]:
        """The program's expressions that may build a board, compiled. The likeliest come first."""
        outline = self._outline
        names = sorted(outline.assignments, key=lambda name: name not in words.BOARD)
        nodes = [node for name in names for node, _ in outline.assignments[name]]
        nodes += [n.value for n in outline.all_nodes() if isinstance(n, ast.Return) and n.value]
        kinds = ast.List, ast.ListComp, ast.Dict, ast.DictComp, ast.BinOp, ast.Call
        texts = [
            ast.unparse(node) for node in nodes if isinstance(node, kinds) and _only_builds(node)
        ]
        calls = [  # Such as `board = new_board(8)`.
            ast.unparse(node)
            for name in names
            for node, _ in outline.assignments[name]
            if name in words.BOARD and isinstance(node, ast.Call) and node.args
            if name_of(node.func) in outline.definitions and outline.is_plain(name_of(node.func))
        ]
        texts = distinct([*calls[:3], *texts])[: max(_MOST_EXPRESSIONS // len(outline.modules), 10)]
        return [compile(text, "<board>", "eval") for text in texts if "yield" not in text]

    @cached_property
    def seen(self) -> list[BoardForm]:
        """The layouts of the boards that the program makes."""
        values = [*self.made, *(item for v in self.made if type(v) is tuple for item in v[:3])]
        layouts = distinct(layout for value in values for layout in self.layouts_of(value))
        return [each for each in layouts if not each.attribute]  # Arena cannot make such cells.

    @cached_property
    def layouts(self) -> list[tuple[BoardForm, int]]:
        """Every layout to try, with its cost. Those that were seen are the cheapest."""
        containers = [Container.LIST]
        if any(_is_numpy(v) for module in self._outline.modules for v in vars(module).values()):
            containers.append(Container.ARRAY)
        if self.is_chess:
            guesses = [(BoardForm(shape), 2 * at) for at, shape in enumerate(self._shapes)]
        elif not self.is_grid:
            guesses = [
                (BoardForm(shape, container, 0), int(shape is not Shape.RING))
                for shape, container in product(self._shapes, containers)
            ]
        else:
            empties = self._empties()
            shapes = [(Shape.ROWS, 0), (Shape.FLAT, 0), (Shape.FLAT, 1)]
            if self.height != self.width:
                shapes[2] = Shape.COLUMNS, 0
            guesses = [
                (BoardForm(shape, container, empty, base=base), at + (shape is not Shape.ROWS))
                for at, empty in enumerate(empties[:7])
                for (shape, base), container in product(shapes, containers)
            ]
            guesses += [
                (BoardForm(Shape.FLAT, container, empty), 3 + at)
                for at, empty in enumerate(empties[:4])
                for container in (Container.TUPLE, Container.TEXT)
            ]
        extra = 3 if self.seen else 0
        guesses = [(each, cost + extra) for each, cost in guesses if each not in self.seen]
        return [(each, min(at, 2)) for at, each in enumerate(self.seen)] + guesses

    def _empties(self) -> list[Any]:
        """Return what an empty cell may hold, the likeliest first."""
        outline = self._outline
        named = self._named(words.Words("empty blank free none vide vacio"))
        seen = [each.empty for each in self.seen if not each.is_sparse]
        usual = [each for each in _USUAL_EMPTIES if outline.constants[each]]
        others = [m for m in self._in_cells if not any(m in pair for pair in _USUAL_PAIRS)]
        # A program often passes a player's mark to its functions, and seldom the empty one.
        calls = [call for name in [*outline.definitions] for call in outline.calls[name]]
        passed = outline.values_of((each, call.caller) for call in calls for each in call.node.args)
        others.sort(key=lambda mark: mark in passed)
        likely = sorted([*usual, *others[:3]], key=lambda mark: mark not in self._in_cells)
        return distinct([*named, *seen, *likely, " ", 0])

    def _variables(self, named: words.Words) -> list[str]:
        """List the variables with one of some names, but no setting such as `ai_level`."""
        names = [name for name in self._outline.assignments if name in named]
        return [n for n in names if not (n in words.DIFFICULTY or words.names_a_limit(n))]

    def _named(self, named: words.Words) -> list[Any]:
        """Return the marks that the program keeps in variables with one of some names."""
        outline = self._outline
        names = self._variables(named)
        names.sort(key=lambda name: name not in words.SIDE)
        values = [outline.values_of(outline.assignments[name]) for name in names]
        return [each for marks in values for each in marks if _could_be_mark(each)]

    def _settled_marks(self, named: words.Words) -> list[Mark]:
        """Return the marks of those variables with one of some names that have only one value."""
        outline = self._outline
        names = self._variables(named)
        if any(name in words.SIDE for name in names):
            names = [name for name in names if name in words.SIDE]
        names = [name for name in names if name not in words.TURN and name not in words.MOVING]
        values = [outline.values_of(outline.assignments[name]) for name in names]
        return distinct(
            marks[0] for marks in values if len(marks) == 1 and _could_be_mark(marks[0])
        )

    @cached_property
    def _pairs(self) -> list[Pair]:
        """The pairs of marks that the program mentions, the likeliest first."""
        outline, constants = self._outline, self._outline.constants
        computers, humans = (
            [mark for mark in self._named(named) if mark not in _UNSET]
            for named in (words.COMPUTER, words.HUMAN)
        )
        pairs = [*product(computers[:2], humans[:2])]
        usual = [pair for pair in _USUAL_PAIRS if constants[pair[0]] and constants[pair[1]]]
        named = distinct([*self._named(words.SIDE), *self._named(_NAMES_OF_SIDES)])
        pairs += [pair for pair in usual if pair[0] in named and pair[1] in named]
        pairs += [pair for pair in usual if isinstance(pair[0], str)]
        for module in outline.modules:
            for kind in vars(module).values():
                if issubclass(type(kind), type) and issubclass(kind, Enum) and len(kind) <= 3:
                    members = [mark for each in kind for mark in outline.as_constant(each)]
                    pairs += combinations(members, 2)
        # Where a program has both "X" and "O", no third value is the partner of either.
        paired = {mark for pair in usual for mark in pair if isinstance(mark, str)}
        unpaired = [mark for mark in self._in_cells if mark not in paired]
        pairs += [*combinations(named[:4], 2), *usual, *combinations(unpaired[:4], 2)]
        return [*pairs, *(pair for pair in _USUAL_PAIRS if any(constants[each] for each in pair))]

    @cached_property
    def _in_cells(self) -> list[Any]:
        """The marks that the program may compare with a cell, or put there."""
        return [*filter(_could_be_mark, self._outline.values_of_items())]

    @cached_property
    def _players_of_mancala(self) -> list[Pair]:
        """The pairs of values by which a mancala program may name the players."""
        compared = self._outline.compared_with(lambda name: name in words.SIDE)
        pairs: list[Pair] = [(0, 1), (1, 2), ("1", "2"), (1, -1)]
        others: list[Any] = [each for each in compared if isinstance(each, str | Name)]
        pairs += combinations(others[:2], 2)
        pairs.sort(key=lambda pair: -sum(mark in compared for mark in pair))
        return [p for p in pairs if p[1] in compared or self._outline.constants[p[1]]][:3] or pairs[
            :1
        ]

    def pairs_for(self, layout: BoardForm, passed: Sequence[Any]) -> list[Pair]:
        """List the marks that the players may have, with first those among the marks `passed`."""
        if not self.is_grid:
            return self._players_of_mancala
        pairs = [*self._pairs_seen, *self._pairs, ("X", "O"), (1, 2), (1, -1), (0, 2)]
        pairs = [pair for pair in pairs if pair[0] != pair[1] and type(pair[0]) is type(pair[1])]
        pairs = [pair for pair in pairs if {*pair}.isdisjoint([layout.empty, *_UNSET])]
        is_array = layout.container in (Container.ARRAY, Container.FLOAT_ARRAY)
        if is_array and isinstance(layout.empty, int):
            pairs = [pair for pair in pairs if all(isinstance(mark, int) for mark in pair)]
        kind = str if isinstance(layout.empty, OwnNumber) else type(layout.empty)
        pairs.sort(key=lambda pair: not all(type(mark) is kind for mark in pair))
        pairs.sort(key=lambda pair: not all(mark in self._in_cells for mark in pair))
        pairs.sort(key=lambda pair: not any(mark in passed for mark in pair))
        unordered: dict[frozenset[Mark], Pair] = {}
        for pair in pairs:
            unordered.setdefault(frozenset(pair), pair)
        return [*unordered.values()][:_MOST_PAIRS]

    def spellings(
        self,
        layout: BoardForm,
        passed: Sequence[Any] = (),
        is_told: bool = False,
        searches: bool = False,
    ) -> list[Choice]:
        """Return a layout with each choice of marks, and each way up that can matter.

        `passed` holds the marks that the program itself gives its agent as an argument. `is_told`
        says that the agent takes its mark as an argument, and so can probably play either side.
        An agent that `searches` has to tell the marks apart, so its text must show them.
        """
        if self.is_chess:
            return _colours(layout)
        found = []
        has_a_top = not self.is_grid or (moves_are_columns(self._game) and layout != _STACKS)
        passed = [mark for mark in passed if type(mark) is not bool]  # That is a flag.
        turn = [] if self.is_grid else self._outline.turn_of_the_search
        passed = passed or turn
        # Nothing but a board looks like the start of mancala, so one that was seen is the true one.
        is_unseen = not self.is_grid and bool(self.seen) and layout not in self.seen
        pairs = self.pairs_for(layout, passed)
        is_stated = self.is_grid and any(mark in passed for pair in pairs for mark in pair)
        for cost, pair in enumerate(pairs):
            own = self._own_mark(pair, passed)
            is_foreign = is_stated and not any(mark in passed for mark in pair)
            guesses = ("its marks",) if searches and not self._are_shown(pair, passed) else ()
            cost += _COST_OF_UNSHOWN_MARKS * len(guesses)
            if isinstance(pair[0], str) or pair == (1, 2):  # The computer is usually second.
                relative = [pair[::-1], pair]
            else:
                relative = [pair, pair[::-1]]
            relative.sort(key=lambda marks: marks[0] not in own)
            choices = [(pair, False), (relative[0], True), (relative[1], True), (pair[::-1], False)]
            if own:
                choices[:2] = choices[1::-1]
            for marks, is_relative in choices:
                is_against = bool(is_relative and own and marks[0] not in own)
                if own:
                    extra = 2 if is_against else int(not is_relative)
                elif is_told:
                    extra = 3 if is_relative else 0
                else:  # On a larger board than tic-tac-toe's, few programs count whose turn it is.
                    extra = int(self.is_grid and self.width > 3 and not is_relative)
                is_against |= is_foreign or is_unseen or bool(turn and own and not is_relative)
                extra += layout.shape in _RARE_SHAPES
                for is_upside_down in (False, True) if has_a_top else (layout.is_upside_down,):
                    form = replace(layout, marks=marks, is_relative=is_relative)
                    form = replace(form, is_upside_down=is_upside_down)
                    choice = Choice(form, cost + extra, is_against_file=is_against, guesses=guesses)
                    found.append(replace(choice, has_its_mark=is_told or bool(own)))
        return found

    def _are_shown(self, pair: Pair, passed: Sequence[Any]) -> bool:
        """Tell whether the program's text has two marks. A 5 or a 10 may be a mere score."""
        if not self.is_grid:
            return True
        named = [*passed, *chain(*self._sides_by_name), *chain(*self._pairs_seen)]
        unnamed = [mark for mark in pair if not (mark in named or isinstance(mark, Name))]
        if any(isinstance(mark, int) and abs(mark) > 2 for mark in unnamed):
            return False
        return all(self._outline.constants[mark] or mark in self._in_cells for mark in unnamed)

    def _own_mark(self, pair: Pair, passed: Sequence[Any]) -> list[Mark]:
        """Return a list of whichever mark is plainly the computer's, or an empty list."""
        computers, humans = self._sides_by_name
        # A turn that is a number may well count the players otherwise than the marks do.
        turn = [each for each in self._outline.turn_of_the_search if not isinstance(each, int)]
        for marks in (passed, computers, [m for m in pair if m not in humans], turn):
            if len(own := [mark for mark in pair if mark in marks]) == 1:
                return own
        return []

    @cached_property
    def _sides_by_name(self) -> tuple[list[Mark], list[Mark]]:
        return self._settled_marks(words.COMPUTER), self._settled_marks(words.HUMAN)


def _container_of(value: Any) -> Container | None:
    if is_array(value):
        return Container.FLOAT_ARRAY if value.dtype.kind == "f" else Container.ARRAY
    return Container.LIST if issubclass(type(value), list) else _CONTAINERS.get(type(value))


def _colours(layout: BoardForm) -> list[Choice]:
    """Return a chess board as it is, and then mirrored for a program that has only one colour."""
    as_it_is = replace(layout, marks=(True, False))
    if layout.shape is Shape.FEN:
        return [Choice(as_it_is)]
    as_white = replace(as_it_is, is_relative=True)
    return [
        Choice(as_it_is),
        Choice(replace(as_white, marks=(False, True)), 2),
        Choice(as_white, 2),
    ]


def _rings(keys: tuple[Any, ...], shape: Shape) -> list[tuple[Any, ...]]:
    """Return each likely order of sowing for a dict's keys, with the stores of a shape."""
    store = len(keys) // 2 - 1
    [places] = holes(shape, store)
    if len(places) != len(keys):
        return []
    pits = [key for key, (_, number) in zip(keys, places, strict=True) if number != store]
    stores = [key for key in keys if key not in pits]
    a, b = pits[: len(pits) // 2], pits[len(pits) // 2 :]
    return [
        (*one, store, *other, other_store)
        for one, other in product((a, a[::-1]), (b, b[::-1]))
        for store, other_store in (stores, stores[::-1])
    ]


def _could_be_mark(value: Any) -> bool:
    if isinstance(value, str):
        return len(value) <= _LONGEST_MARK
    if isinstance(value, tuple):
        return len(value) >= 3  # It is a colour.
    return abs(value) <= 10 if isinstance(value, int) else value is None or isinstance(value, Name)


def _is_numpy(value: Any) -> bool:
    return type(value) is type(ast) and value.__name__ == "numpy"


def _only_builds(expression: ast.expr) -> bool:
    """Tell whether an expression makes a list, dict, array or text, and calls nothing else."""
    nodes = [*ast.walk(expression)]
    called = {name_of(node.func) for node in nodes if isinstance(node, ast.Call)}
    is_text = isinstance(expression, ast.BinOp) and isinstance(expression.op, ast.Mult)
    is_text = is_text and any(isinstance(getattr(node, "value", None), str) for node in nodes)
    has_list = any(isinstance(n, ast.List | ast.ListComp | ast.Dict | ast.DictComp) for n in nodes)
    return called <= _BUILDERS and (has_list or is_text or bool(called - {"len", "str"}))
