"""Giving the position to a program that keeps it in its own objects or global variables.

Beside its cells, such a program may keep whose turn it is, which is set too. It may also keep
counters or lists that follow the game. Those are *stale* unless the game is replayed move by move.
"""

import ast
import dis
import inspect
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from types import CodeType, FunctionType, ModuleType
from typing import Any

from arena.core.game import Game
from arena.core.position import Position, line_to
from arena.plugins.conventions import vocabulary as words
from arena.plugins.conventions.arguments import (
    Arguments,
    as_arguments,
    names_the_mover,
    parameters_in,
)
from arena.plugins.conventions.boards import mark_at
from arena.plugins.conventions.calling import make_value
from arena.plugins.conventions.choices import OMITTED, Choice, cheapest_first
from arena.plugins.conventions.convention import (
    BoardForm,
    Convention,
    Instance,
    LastMove,
    Name,
    Replay,
    Role,
    Value,
)
from arena.plugins.conventions.forms import Forms
from arena.plugins.conventions.notation import (
    NUMBER_STYLES,
    PAIR_STYLES,
    PASS,
    moves_are_columns,
    notations_for,
)
from arena.plugins.conventions.outline import Outline, distinct, name_of
from arena.plugins.conventions.questions import questions_for
from arena.plugins.conventions.stones import history_of, lists_of_stones
from arena.plugins.conventions.trials import Trial, Trials
from arena.plugins.scripts.stand_ins import StandIn

WORK_TO_MAKE_AN_OBJECT = 200_000
WORK_FOR_ALL_OBJECTS = 1_500_000
_MOST_CONSTRUCTIONS = 12
_MOST_OBJECTS = 40
_PLIES_TO_TEST_A_REPLAY = 6


class Holders:
    """Lists the ways to fill a program's objects and global variables with a position."""

    def __init__(self, outline: Outline, forms: Forms, trials: Trials, game: Game) -> None:
        self._outline, self._forms, self._trials, self._game = outline, forms, trials, game
        self.arguments = Arguments(outline, forms, game)
        positions = [each.position for each in questions_for(game)]
        after_a_pass = [each for each in positions if PASS in each.history[:-1]]
        self._examples = [
            line_to(positions[0])[: _PLIES_TO_TEST_A_REPLAY + 1][-1],
            *after_a_pass[:1],
        ]
        """The positions on which a way of replaying a game is tested."""
        self._after_one_move = line_to(positions[0])[:2][-1]
        self._work = 0
        self._instances: dict[type, list[Choice]] = {}
        self.failures: dict[type, BaseException] = {}
        """The first error that was met in making an object of each class."""
        self.classes = self.arguments.classes

    def states(self, class_name: str = "") -> list[Choice]:
        """Return the objects of the class with this name, or else all that hold the position."""
        named = [each for each in self.classes if each.__name__ == class_name]
        if named and not any(each.boards for each in self.instances(named[0])):
            # It is a helper, such as a table of scores, and may be only a base class.
            kinds = [each for each in self.classes if issubclass(each, named[0])]
            return [choice for each in kinds for choice in self.instances(each)[:2]]
        classes = named or sorted(self.classes, key=lambda each: each.__name__ not in words.BOARD)
        return [
            replace(choice, cost=choice.cost + (each.__name__ not in words.BOARD))
            for each in classes
            for choice in self.instances(each)
            if choice.boards
        ]

    def instances(self, kind: type) -> list[Choice]:
        """Return the ways to make an object of a class, and to give it the position."""
        if kind not in self._instances:
            self._instances[kind] = []  # So an object is not made as an argument of its own class.
            found = sorted(self._make_instances(kind), key=lambda choice: choice.cost)
            self._instances[kind] = found[:_MOST_OBJECTS]
        return self._instances[kind]

    def _make_instances(self, kind: type) -> Iterator[Choice]:
        parameters = parameters_in(kind)
        slots = self.arguments.slots(kind.__name__, parameters, self.states)
        bare = self._make(Instance(self.classes[kind]), self._forms.start).value
        layouts = tuple(each for _, _, found in self._boards_in(bare) for each in found)
        for choices in islice(cheapest_first(slots), _MOST_CONSTRUCTIONS):
            instance = Instance(self.classes[kind], *as_arguments(parameters, choices))
            choice = Choice(instance).joined(choices)
            if (
                choice.boards
            ):  # Whether this works depends on the form, so it is left to the trials.
                yield from self._with_sides(
                    replace(choice, layouts=choice.layouts or layouts), bare
                )
                continue
            trial = self._make(instance, self._forms.start)
            if trial.error:
                self.failures.setdefault(kind, trial.error)
            else:
                yield from self._with_position(choice, trial.value)

    def _make(self, value: Value, position: Position, layout: BoardForm | None = None) -> Trial:
        forms = [each.value for each in self._forms.spellings(layout or self._forms.layouts[0][0])]
        if layout:  # A replay is tested one way up, and with a fixed mark for each player.
            forms = [replace(each, is_upside_down=layout.is_upside_down) for each in forms]
            forms.sort(key=lambda each: each.is_relative)
        form = forms[0]
        make = partial(make_value, self._outline.modules[0], Convention("", form), position, value)
        before = self._trials.work
        trial = self._trials.run(make, WORK_TO_MAKE_AN_OBJECT * (self._work < WORK_FOR_ALL_OBJECTS))
        self._work += self._trials.work - before
        return trial

    def _attributes(self, value: Any) -> dict[str, Any]:
        """Return the attributes of an object of the program's classes, and its classes' own."""
        if type(value) not in self.classes:
            return {}
        spaces = [vars(each) for each in reversed(type(value).__mro__[:-1])]
        found = {name: each for space in spaces for name, each in space.items()}
        found |= {name: getattr(value, name, None) for name in found.get("__slots__", ())}
        found |= getattr(value, "__dict__", {})
        return {
            name: each
            for name, each in found.items()
            if name[:2] != "__" and not hasattr(type(each), "__get__")
        }

    def _boards_in(self, value: Any, path: str = "") -> list[tuple[str, Any, list[BoardForm]]]:
        """List the boards in an object: the path to each, what holds it, and its layouts."""
        found = []
        for name, part in self._attributes(value).items():
            layouts = self._forms.layouts_of(part)
            is_unset = part is None or (type(part) in (list, dict) and not part)
            if layouts or (is_unset and name.strip("_").lower() in ("board", "grid")):
                found.append((path + name, value, layouts))
            elif not path:
                found += self._boards_in(part, f"{name}.")
        return sorted(found, key=lambda each: (not each[2], each[0] not in words.BOARD))

    def _with_position(self, choice: Choice, made: Any) -> Iterator[Choice]:
        """Yield the ways to bring a new object up to the position."""
        instance: Instance = choice.value
        boards = self._boards_in(made)
        for at, (path, holder, layouts) in enumerate(boards[:2]):
            stale = self._stale_attributes(holder, path)
            filled = replace(instance, attributes=((path, Role.BOARD),))
            parts = [Choice(None, at + bool(stale), 1, tuple(layouts), stale=stale)]
            yield from self._with_sides(replace(choice, value=filled).joined(parts), made)
        if boards:
            needs_replay = bool(self._stale_attributes(boards[0][1], boards[0][0]))
        else:  # Its position may be in a form that Arena cannot spell, such as bitboards.
            needs_replay = type(made).__name__ not in words.AGENT
        if needs_replay:
            for replayed, found in self._replays(instance, made, boards[0][2] if boards else []):
                parts = [Choice(None, 0, 1, found)]
                yield from self._with_sides(replace(choice, value=replayed).joined(parts), made)
        yield from self._with_sides(replace(choice, cost=choice.cost + bool(boards)), made)

    def _with_sides(self, choice: Choice, made: Any) -> Iterator[Choice]:
        """Yield an object with each choice for attributes that name a player or a level."""
        instance: Instance = choice.value
        given = {each.name for each in parameters_in(type(made))} if instance.arguments else set()
        attributes = self._attributes(made)
        for path, _ in instance.attributes:
            inner, dot, _ = path.rpartition(".")
            parts = self._attributes(attributes.get(inner)) if dot else {}
            attributes |= {f"{inner}.{name}": value for name, value in parts.items()}
        settings = {}
        for path, value in attributes.items():
            found = self._settings(_as_written(path), value)
            if found and path not in given:
                is_replayed = instance.replay and not instance.replay.attributes
                is_kept_up = is_replayed and _as_written(path) in words.TURN
                settings[path] = [Choice(OMITTED), *found] if is_kept_up else found
        for choices in islice(cheapest_first([*settings.values()]), _MOST_CONSTRUCTIONS):
            pairs = zip(settings, choices, strict=True)
            added = [(path, each.value) for path, each in pairs if each.value is not OMITTED]
            value = replace(instance, attributes=(*instance.attributes, *added))
            yield replace(choice, value=value).joined(choices)

    def _settings(self, name: str, value: Any) -> list[Choice]:
        """Return what to try for a variable that the program's own game would have set, if any."""
        outline = self._outline
        is_missing = value is OMITTED or type(value) is StandIn
        own = [] if is_missing else outline.as_constant(value)
        assigned = outline.assignments[name]
        is_counted = any(name in outline.updated_in(each) for each in [*outline.nodes])
        if not is_missing and not (own and (len(assigned) > 1 or is_counted or value is None)):
            return []
        own = distinct([*own, *outline.values_of(assigned)])
        own = [each for each in own if each not in (None, "")]
        left = [] if is_missing else [Choice(OMITTED, 1)]
        if name in words.DIFFICULTY and (levels := self.arguments.levels(name, own)):
            return levels + left
        if is_missing and len(own) == len(assigned) == 1:
            return [Choice(own[0])]
        if outline.limits_search(name) and own and (is_missing or not value):
            return self.arguments.depths(name, own)
        is_unset = is_missing or value is None or (type(value) is int and value == 0)
        if is_unset and name in words.EXTENT and (sizes := self.arguments.sizes(name)):
            return sizes
        if name in words.LAST_MOVE and name in words.MOVING:
            return self.arguments.moves(name) + left
        if name in words.TALLY or name in words.BOARD or name in words.ONE_MOVE:
            return []
        if sides := self._sides(name, own):
            counts_plies = is_counted and own == [0] and len(assigned) == 1
            return [*([Choice(Role.PLIES)] if counts_plies else []), *sides, *left]
        return [Choice(each, guesses=(name,)) for each in own[:2]] if is_missing else []

    def _sides(self, name: str, own: list[Value]) -> list[Choice]:
        """Return the choices for a variable that names a player, or [] if its name is not such."""
        is_side = name in words.SIDE or name in words.COMPUTER or name in words.HUMAN
        if is_side and own and all(type(each) is bool for each in own):
            return self.arguments.flags([])
        if name in words.TURN:
            return self.arguments.sides(Role.MOVER, own)
        if name in words.COMPUTER:
            return [Choice(Role.MOVER)]
        if name in words.HUMAN or name in words.OPPONENT:
            return [Choice(Role.OPPONENT)]
        if is_side and self._has_a_computer():
            return [Choice(Role.OPPONENT), Choice(Role.MOVER, 1)]
        return self.arguments.sides(Role.MOVER, own) if is_side else []

    def _has_a_computer(self) -> bool:
        """Tell whether a variable holds the computer's mark, so that `player` is a person."""
        names = [name for name, assigned in self._outline.assignments.items() if assigned]
        return any(name in words.COMPUTER and name not in words.MOVING for name in names)

    def _stale_attributes(self, holder: Any, path: str) -> frozenset[str]:
        """Return the attributes that an object's methods keep in step with its board at `path`."""
        outline, board = self._outline, _as_written(path)
        methods = {_as_written(name) for name in dir(type(holder))} & outline.definitions.keys()
        methods = {
            name
            for name in methods - {"__init__"}
            if not {name, *outline.reach(name)} & outline.searches
        }
        moving = {name for name in methods if board in outline.filled_in(name)}
        moving |= {n for n in methods if n in words.PLAYING and outline.mentions[n] & moving}
        moving |= {helper for name in moving for helper in outline.reach(name) & methods}
        updated = {each for n in moving for each in outline.updated_in(n) | outline.filled_in(n)}
        updated |= {
            name
            for name, assigned in outline.assignments.items()
            for value, function in assigned
            if function in moving and isinstance(value, ast.Call | ast.BinOp)
        }
        attributes = {_as_written(name): each for name, each in self._attributes(holder).items()}
        # A result that starts as None or False is still so in any position that is asked about.
        return frozenset(
            name
            for name in updated & attributes.keys() - {board}
            if attributes[name] is not None and attributes[name] is not False
            if not self._settings(name, attributes[name])
        )

    def _replays(
        self, instance: Instance, made: Any, layouts: list[BoardForm]
    ) -> list[tuple[Instance, tuple[BoardForm, ...]]]:
        """Return the ways of replaying a game that fill an object's board, with their layouts."""
        layout = layouts[0] if layouts else self._forms.layouts[0][0]
        found = [(each, tuple(layouts)) for each in self._replays_in(layout, instance, made)]
        start = self._forms.start.board
        has_a_top = start != start[::-1] or moves_are_columns(self._game)
        if not found and layouts and self._forms.is_grid and has_a_top:
            # Row 0 may be the bottom row. In Othello, that is the start with its colours swapped.
            mirrored = replace(layout, is_upside_down=True)
            found = [(each, (mirrored,)) for each in self._replays_in(mirrored, instance, made)]
        return found

    def _replays_in(self, layout: BoardForm, instance: Instance, made: Any) -> list[Instance]:
        turns = [
            ((name, choice.value),)
            for name, value in self._attributes(made).items()
            if _as_written(name) in words.TURN
            for choice in self._settings(_as_written(name), value)
            if names_the_mover(choice.value)
        ]

        def reaches(replay: Replay, positions: list[Position]) -> bool:
            replayed = replace(instance, replay=replay)
            return all(self._reaches(each, replayed, made, layout) for each in positions)

        found: list[Replay] = []
        for name, method in inspect.getmembers(type(made), inspect.isfunction):
            if name not in words.PLAYING or name in words.QUERY:
                continue
            if self._outline.reach(name) & self._outline.searches:
                continue
            for arguments in self._arguments_of_a_move(method, layout):
                if reaches(Replay(name, arguments), [self._after_one_move]):
                    replays = [Replay(name, arguments, turn) for turn in ((), *turns[:3])]
                    found += islice((each for each in replays if reaches(each, self._examples)), 1)
        return [replace(instance, replay=each) for each in found[:4]]

    def _arguments_of_a_move(self, method: Any, layout: BoardForm) -> Iterator[tuple[Value, ...]]:
        names = [p.name for p in parameters_in(method)[1:] if p.default is p.empty]
        of_move = [name for name in names if name not in words.SIDE]
        for notation in notations_for(self._game, layout)[:-1]:
            if len(of_move) == 1 and (notation.style in NUMBER_STYLES or not notation.is_text):
                moves = {of_move[0]: LastMove(notation)}
            elif len(of_move) == 2 and notation.style in PAIR_STYLES:
                moves = {name: LastMove(notation, at) for at, name in enumerate(of_move)}
            else:
                continue
            yield tuple(moves.get(name, Role.MOVER) for name in names)
            if len(of_move) == 1 and notation.style in PAIR_STYLES:
                numbers = LastMove(notation, 0), LastMove(notation, 1)
                for kind in self._classes_of_cells():
                    cell = Instance(kind, numbers)
                    yield tuple(cell if name in moves else Role.MOVER for name in names)

    def _classes_of_cells(self) -> list[Name]:
        """Return the classes that are made from a cell's two numbers, such as `Point(x, y)`."""
        return [
            name
            for kind, name in self.classes.items()
            if [each.name in words.ONE_MOVE for each in parameters_in(kind)] == [True, True]
        ]

    def _reaches(self, position: Position, instance: Instance, new: Any, layout: BoardForm) -> bool:
        """Tell whether a replay leaves the board of a new object showing the position."""
        trial = self._make(instance, position, layout)
        if trial.error:
            return False
        replayed = trial.value
        boards = [(path, found) for path, _, found in self._boards_in(new) if found]
        if not boards or not self._forms.is_grid:
            return repr(self._attributes(replayed)) != repr(self._attributes(new))
        return _shows(_follow(replayed, boards[0][0]), layout, position)

    def variables(self, function: str) -> dict[Name, list[Choice]]:
        """Return what to try for each global variable that tells a function the position."""
        outline, found = self._outline, {}
        reached = {function, *outline.reach(function)}
        read = self._globals_read_by(reached)
        for module, name in read:
            value = vars(module).get(name, OMITTED)
            choices = self._global_board(name, value, reached) or self._settings(name, value)
            if choices:
                found[outline.name_in(module, name)] = choices
        boards = {name.path for name, choices in found.items() if choices[0].boards}
        if not boards and self._forms.is_grid:
            values = {name: vars(module).get(name) for module, name in read}
            stones = lists_of_stones(outline, self._game, function, values)
            found |= {outline.name_in(m, n): [stones[n]] for m, n in read if n in stones}
        for module, name in read:
            key = outline.name_in(module, name)
            if key not in found and self._follows_the_game(name, vars(module).get(name), boards):
                found[key] = [Choice(OMITTED, stale=frozenset([name]))]
                if type(vars(module)[name]) is list and not vars(module)[name]:
                    found[key][:0] = history_of(outline, self._game, name, boards)
                if name in words.COUNT and type(vars(module).get(name)) is int:
                    found[key].insert(0, Choice(Role.PLIES, guesses=(name,)))
        return found

    def _globals_read_by(self, functions: set[str]) -> list[tuple[ModuleType, str]]:
        modules = {id(vars(module)): module for module in self._outline.modules}
        spaces = [vars(each) for each in (*self._outline.modules, *self.classes)]
        values = [
            getattr(v, "__func__", v) if type(v) is staticmethod else v
            for s in spaces
            for v in s.values()
        ]
        read = {
            (modules[id(each.__globals__)], name): None
            for each in values
            if type(each) is FunctionType and each.__name__ in functions
            if id(each.__globals__) in modules
            for name in _globals_loaded(each.__code__)
            if self._outline.assignments[name]
        }
        return [*read]

    def _global_board(self, name: str, value: Any, reached: set[str]) -> list[Choice]:
        """Return the ways to give the position to a global variable, if it seems to hold one."""
        outline = self._outline
        if type(value) in self.classes and self._boards_in(value):
            return [each for each in self.instances(type(value)) if each.boards]
        layouts = tuple(self._forms.layouts_of(value))
        is_filled = any(name in outline.filled_in(each) for each in [*outline.nodes])
        if layouts and (is_filled or name in words.BOARD):
            unset = Choice(OMITTED, 1)
            return [Choice(Role.BOARD, int(name not in words.BOARD), 1, layouts), unset]
        is_unset = value is OMITTED or value is None or type(value) is StandIn
        is_empty = type(value) in (list, dict) and not value
        is_likely = (name in words.BOARD and name not in words.SIZE) or (is_filled and is_unset)
        if is_likely and (is_unset or is_empty):
            makers = [
                name_of(v.func) for v, _ in outline.assignments[name] if isinstance(v, ast.Call)
            ]
            held = [
                each
                for kind in self.classes
                if kind.__name__ in makers
                for each in self.states(kind.__name__)
            ]
            return [*held, Choice(Role.BOARD, boards=1), Choice(OMITTED, 1)]
        return []

    def _follows_the_game(self, name: str, value: Any, boards: set[str]) -> bool:
        """Tell whether a global variable is updated wherever a move is made on the board."""
        outline = self._outline
        if name in words.TALLY and name not in words.MOVES:
            return False
        if type(value) is int and name in outline.updated_in(""):
            return True
        return type(value) in (int, list, set) and any(
            name in outline.updated_in(function) and outline.filled_in(function) & boards
            for function in outline.definitions.keys() - outline.searches
            if not outline.reach(function) & outline.searches or function not in words.AGENT
        )


def _as_written(path: str) -> str:
    """Return the last name of a path as its class writes it: `__cells` for `a._Board__cells`."""
    return re.sub(r"^_[A-Za-z]\w*?(?=__)", "", path.rpartition(".")[2])


def _globals_loaded(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _globals_loaded(instruction.argval)


def _follow(value: Any, path: str) -> Any:
    for name in path.split("."):
        value = getattr(value, name, None)
    return value


def _shows(board: Any, layout: BoardForm, position: Position) -> bool:
    """Tell whether a board has a position's pieces in their cells, with one mark for each side."""
    rows = position.board[::-1] if layout.is_upside_down else position.board
    marks: defaultdict[str, set[str]] = defaultdict(set)
    try:
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                marks[cell].add(str(mark_at(board, layout, (row, column), len(cells))))
    except (TypeError, LookupError):
        return False
    empty = marks.pop(".", set())
    pieces = {mark for each in marks.values() for mark in each}
    is_one_each = len(pieces) == len(marks) and all(len(each) == 1 for each in marks.values())
    return is_one_each and not pieces & empty
