"""Giving the position to a program that keeps it in its own objects or global variables.

Beside its cells, such a program may keep whose turn it is, which is set too. It may also keep
counters or lists that follow the game. Those are *stale* unless the game is replayed move by move.
"""

import ast
import builtins
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from arena.core.game import Game
from arena.plugins.calling import attribute_at, named_parameters
from arena.plugins.conventions.convention import Instance, Name, Role, Value
from arena.plugins.conventions.guessed.objects import HeldBoard, Objects
from arena.plugins.conventions.guessed.replays import Replays, Settings
from arena.plugins.conventions.positions.questions import questions_for
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.introspection import as_written, is_frozen
from arena.plugins.conventions.program.likeness import are_alike
from arena.plugins.conventions.program.outline import ProgramOutline, distinct
from arena.plugins.conventions.program.reach import Reach
from arena.plugins.conventions.trying.arguments import Arguments, names_the_mover
from arena.plugins.conventions.trying.choices import OMITTED, Choice, as_arguments, cheapest_first
from arena.plugins.conventions.trying.forms import Forms
from arena.plugins.conventions.trying.trials import Trials
from arena.plugins.scripts.stand_ins import StandIn
from arena.plugins.syntax import name_of

_MOST_CONSTRUCTIONS = 12
_MOST_OBJECTS = 40
_LAYOUTS_COMPARED = 3


class Holders:
    """Lists the ways to fill a program's objects and global variables with a position."""

    def __init__(self, outline: ProgramOutline, forms: Forms, trials: Trials, game: Game) -> None:
        self._outline, self._forms, self._game = outline, forms, game
        self.arguments = Arguments(outline, forms, game)
        self._objects = Objects(outline, forms, trials, self.arguments.classes)
        self._replays = Replays(outline, forms, self._objects, game)
        self._instances: dict[type, list[Choice]] = {}
        self.failures: dict[type, BaseException] = {}
        """The first error that was met in making an object of each class."""
        self.classes = self.arguments.classes

    def states(self, class_name: str = "") -> list[Choice]:
        """Return the objects of the class with this name, or else all that hold the position."""
        named = [each for each in self.classes if each.__name__ == class_name]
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
        objects, parameters = self._objects, named_parameters(kind)
        slots = self.arguments.slots(kind.__name__, parameters, self.states)
        bare = objects.make(Instance(self.classes[kind])).value
        layouts = tuple(each for board in objects.boards_in(bare) for each in board.layouts)
        for choices in islice(cheapest_first(slots), _MOST_CONSTRUCTIONS):
            instance = Instance(self.classes[kind], *as_arguments(parameters, choices))
            choice = Choice(instance).joined(choices)
            if choice.boards:
                # Whether this works depends on the form, so it is left to the trials.
                stale = choice.stale | self._not_worked_out(instance)
                choice = replace(choice, layouts=choice.layouts or layouts, stale=stale)
                yield from self._with_sides(choice, bare)
                continue
            trial = objects.make(instance)
            if trial.error:
                self.failures.setdefault(kind, trial.error)
            else:
                yield from self._with_position(choice, trial.value)

    def _not_worked_out(self, instance: Instance) -> frozenset[str]:
        """Return the stale attributes of an object that is constructed from a board.

        They are those that its moves update, and that it makes alike whatever the board holds.
        """
        objects = self._objects
        new = objects.make(instance).value
        boards = [each for each in objects.boards_in(new) if each.layouts]
        changing = self._updated_with(boards[0]) - {boards[0].path} if boards else frozenset()
        position = questions_for(self._game)[0].position
        for layout, _ in self._forms.layouts[:_LAYOUTS_COMPARED]:
            if changing:
                pair = [objects.make(instance, each, layout).value for each in (None, position)]
                changing = frozenset(
                    path
                    for path in changing
                    if are_alike(*(attribute_at(each, path) for each in pair))
                )
        return self._stale(new, changing)

    def _with_position(self, choice: Choice, made: Any) -> Iterator[Choice]:
        """Yield the ways to bring a new object up to the position."""
        instance: Instance = choice.value
        boards = self._objects.boards_in(made)
        replays = self._replays.find(instance, made, self._turns(made))
        ways, is_replay_needed = [], is_frozen(made) or not self._objects.has_a_board(made)
        for at, board in enumerate(boards[:2]):
            changing = replays[0].changes if replays else self._updated_with(board)
            stale = self._stale(made, changing - {board.path})
            if replays:  # A replay keeps the last move in the program's own form.
                stale |= {name for name in map(as_written, changing) if name in words.LAST_MOVE}
            is_replay_needed |= bool(stale) and not at
            filled = replace(instance, attributes=((board.path, Role.BOARD),))
            layouts = replays[0].layouts if replays and not at else tuple(board.layouts)
            ways.append(Choice(filled, at + bool(stale), 1, layouts, stale=stale))
        if is_replay_needed:
            name = type(made).__name__
            is_a_player = not boards and (name in words.AGENT or name in words.SIDE)
            ways += [Choice(each.instance, int(is_a_player), 1, each.layouts) for each in replays]
        if is_replay_needed and self._objects.has_a_board(made):
            # The board may be wanted as an argument too, or be where the move is left.
            shared = ((boards[0].path, Role.BOARD),)
            ways += [
                Choice(replace(each.instance, attributes=shared), 1, 1, each.layouts)
                for each in replays[:1]
            ]
        for way in (*ways, Choice(instance, int(bool(boards)))):
            yield from self._with_sides(way.joined([choice]), made)

    def _turns(self, made: Any) -> list[Settings]:
        """Return the likeliest ways to tell an object whose turn it is."""
        turns = [
            ((name, choice.value),)
            for name, value in self._objects.attributes(made).items()
            if as_written(name) in words.TURN
            for choice in self._settings(as_written(name), value)
            if names_the_mover(choice.value)
        ]
        return [*turns[:3]]

    def _stale(self, made: Any, changing: frozenset[str]) -> frozenset[str]:
        """Return the names of those attributes that follow the game and that Arena cannot set."""
        names = {as_written(path): attribute_at(made, path) for path in changing}
        return frozenset(name for name, value in names.items() if not self._settings(name, value))

    def _with_sides(self, choice: Choice, made: Any) -> Iterator[Choice]:
        """Yield an object with each choice for attributes that name a player or a level."""
        instance: Instance = choice.value
        given = (
            {each.name for each in named_parameters(type(made))} if instance.arguments else set()
        )
        attributes = self._objects.attributes(made)
        for path, _ in instance.attributes:
            inner, dot, _ = path.rpartition(".")
            parts = self._objects.attributes(attributes.get(inner)) if dot else {}
            attributes |= {f"{inner}.{name}": value for name, value in parts.items()}
        replay = instance.replay
        keeps_the_turn = replay and not replay.attributes and "." not in replay.method
        settings = {}
        for path, value in attributes.items():
            found = self._settings(as_written(path), value)
            if found and path not in given and path not in dict(instance.attributes):
                name = as_written(path)
                is_kept_up = keeps_the_turn and (name in words.TURN or name in words.LAST_MOVE)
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
        varies = len(assigned) > 1 and any(outline.values_of([each]) != own for each in assigned)
        if not is_missing and not (own and (varies or is_counted or value is None)):
            return []
        own = distinct([*own, *outline.values_of(assigned)])
        own = [each for each in own if each not in (None, "")]
        left = [] if is_missing else [Choice(OMITTED, 1)]
        if name in words.DIFFICULTY and (levels := self.arguments.levels(name, own)):
            return levels + left
        if engines := self.arguments.engines(name, own):
            return engines
        if outline.limits_search(name) and own and (is_missing or not value):
            return self.arguments.depths(name, own)
        if name in words.LAST_MOVE and name in words.MOVING:
            return self.arguments.moves(name) + left
        if name in words.TALLY or name in words.BOARD or name in words.ONE_MOVE:
            return []
        if sides := self._sides(name, own):
            if sides[-1].is_against_file:  # The file shows its value, so it is not left as it is.
                return sides
            counts_plies = is_counted and own == [0]
            return [*([Choice(Role.PLIES)] if counts_plies else []), *sides, *left]
        return [Choice(each, guesses=(name,)) for each in own[:2]] if is_missing else []

    def _sides(self, name: str, own: list[Value]) -> list[Choice]:
        """Return the choices for a variable that names a player, or [] if its name is not such."""
        is_side = name in words.SIDE or name in words.COMPUTER or name in words.HUMAN
        if is_side and own and all(type(each) is bool for each in own):
            return self.arguments.flags([])
        if name in words.TURN:
            sides = self.arguments.sides(Role.MOVER, own)
            stated = self._outline.turns_to_search(name, own)
            if len(stated) != 1 or self._forms.is_chess:
                return sides
            others = [replace(each, cost=each.cost + 2, is_against_file=True) for each in sides]
            return [Choice(stated[0]), *others]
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

    def _updated_with(self, board: HeldBoard) -> frozenset[str]:
        """Return the paths of the attributes that are updated by the methods that alter a board.

        This goes by their text, for an object on which no move could be played and watched.
        """
        outline = self._outline
        methods = {as_written(name) for name, _ in self._objects.methods(type(board.holder))}
        moving = {name for name in methods if as_written(board.path) in outline.filled_in(name)}
        moving |= {n for n in methods if n in words.PLAYING and outline.mentions[n] & moving}
        moving |= {helper for name in moving for helper in outline.reach(name) & methods}
        updated = {each for n in moving for each in outline.updated_in(n) | outline.filled_in(n)}
        updated |= {
            name
            for name, assigned in outline.assignments.items()
            for value, function in assigned
            if function in moving and isinstance(value, ast.Call | ast.BinOp)
        }
        inner, dot, _ = board.path.rpartition(".")
        # A result that starts as None or False is still so in any position that is asked about.
        return frozenset(
            inner + dot + name
            for name, value in self._objects.attributes(board.holder).items()
            if as_written(name) in updated and value is not None and value is not False
        )

    def variables(self, function: str) -> dict[Name, list[Choice]]:
        """Return what to try for each global variable that tells a function the position."""
        outline, found = self._outline, {}
        reached = {function, *outline.reach(function)}
        read = [
            (module, name)
            for module, name in Reach(outline.modules, reached).variables
            if name in outline.assigned_globals
            # One file may count its moves in `round`, while another calls Python's function.
            if name in vars(module) or not (hasattr(builtins, name) and outline.calls[name])
        ]
        for module, name in read:
            value = vars(module).get(name, OMITTED)
            choices = self._global_board(name, value, reached) or self._settings(name, value)
            if choices:
                found[outline.name_in(module, name)] = choices
        boards = {name.path for name, choices in found.items() if choices[0].boards}
        for module, name in read:
            key = outline.name_in(module, name)
            if key not in found and self._follows_the_game(name, vars(module).get(name), boards):
                found[key] = [Choice(OMITTED, stale=frozenset([name]))]
        return found

    def _global_board(self, name: str, value: Any, reached: set[str]) -> list[Choice]:
        """Return the ways to give the position to a global variable, if it seems to hold one."""
        outline = self._outline
        if type(value) in self.classes and self._objects.boards_in(value):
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
