"""Explaining the objects and global variables that an agent was seen with, in its own game.

An object becomes an `Instance`, constructed as the game constructed it. Its arguments and
attributes are explained in turn, and may be objects too. `plans` sees what has to be set.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from inspect import Parameter, isbuiltin
from itertools import islice
from keyword import iskeyword
from types import MethodType
from typing import Any

from arena.core.position import Position, game_of, line_to
from arena.plugins.calling import parameters_of
from arena.plugins.conventions.convention import (
    AtFirstMove,
    BoardForm,
    Instance,
    Items,
    MovesPlayed,
    Name,
    Role,
    Unknown,
    Value,
    with_inner_values,
)
from arena.plugins.conventions.own_game.recording import SeenCall, SeenGame
from arena.plugins.conventions.playing.boards import spell_board
from arena.plugins.conventions.playing.notation import moves_are_columns
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.introspection import (
    MISSING,
    is_from_library,
    is_frozen,
    is_object,
    leaves_of,
    parts_of,
)
from arena.plugins.conventions.program.likeness import are_alike, are_all_alike
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.program.phases import Phases
from arena.plugins.conventions.seen.cells import SeenCells, can_be_filled
from arena.plugins.conventions.seen.counts import heights_in, open_columns_in, own_moves_in
from arena.plugins.conventions.seen.histories import Given, Histories, Samples
from arena.plugins.conventions.seen.plans import (
    MOST_WAYS,
    Plan,
    Planner,
    constructed,
    is_a_hash,
    unknown,
)
from arena.plugins.conventions.seen.replays import SeenReplays, name_of_class
from arena.plugins.conventions.trying.arguments import names_the_mover
from arena.plugins.conventions.trying.choices import OMITTED, Choice, as_arguments, cheapest_first
from arena.plugins.conventions.trying.trials import Trials
from arena.plugins.scripts.stand_ins import StandIn

_MOST_ITEMS = 9
_MOST_OBJECTS = 24
_MADE_ANEW = ("queue", "Queue"), ("threading", "Event"), ("random", "Random")
_LONGEST_RECORD = 3
"""A longer list that changes, such as a count for each line, is not explained item by item."""


class SeenObjects:
    """Explains the objects in an agent's `calls`, each of which was made in one of `positions`.

    `plain` gives the choices for a value that is no object, from its name and its samples.
    """

    def __init__(
        self,
        outline: ProgramOutline,
        trials: Trials,
        game: SeenGame,
        calls: Sequence[SeenCall],
        positions: Sequence[Position],
        form: BoardForm,
        plain: Callable[[str, Samples], list[Choice]],
        phases: Phases,
    ) -> None:
        self._outline, self._trials, self._code = outline, trials, outline.modules[0]
        self._positions, self._form, self._plain = positions, form, plain
        self._phases = phases
        self._histories = histories = Histories(game, calls)
        replays = SeenReplays(outline, game, calls, positions[-1], form)
        self._planner = Planner(self._code, trials, histories, replays, positions, form, self)
        self._cells = SeenCells(histories, positions, form, self._constant)
        self._empty_board = spell_board(self._code, form, line_to(positions[0])[0])
        self._objects: dict[tuple[int, ...], list[Choice]] = {}

    def choices(self, name: str, samples: Samples) -> list[Choice]:
        """Return what an argument or a variable may stand for, or [] if it cannot be explained."""
        first = samples[0]
        if any(type(each) is not type(first) for each in samples):
            return [] if any(map(is_object, samples)) else self._plain(name, samples)
        if type(first) is StandIn:
            return [Choice(Role.WINDOW)]
        if is_object(first):
            return self._object(samples)
        if type(first) is MethodType:
            methods = [
                replace(each, value=_built_in("getattr", each.value, first.__name__))
                for each in self.choices(name, [each.__self__ for each in samples])
            ]
            if not methods or methods[0].boards:
                return methods
            return [methods[0], Choice(Unknown(name), 1)]  # It may only tell a window of the move.
        plain = self._plain(name, samples)
        if plain and plain[0].value is Role.BOARD:
            return plain
        found = (
            heights_in(samples, self._positions, self._code, self._form)
            or self._cells.choices(samples)
            or plain
            or self._container(name, samples)
            or _new_from_a_library(samples)
        )
        if found and isinstance(found[0].value, Items) and len(first) > _LONGEST_RECORD:
            is_a_table = not (found[0].boards or any(map(is_object, first)))
            return [] if is_a_table and not are_all_alike(samples) else found
        return found

    def _constant(self, value: Any) -> list[Value]:
        """List the ways to write a value that does not depend on the position."""
        if issubclass(type(value), type):
            return [] if "<" in value.__qualname__ else [name_of_class(self._outline, value)]
        return self._outline.as_constant(value) or [
            each.value for each in self.choices("", [value] * len(self._positions))
        ]

    def _container(self, name: str, samples: Samples) -> list[Choice]:
        """Explain a short list, tuple or dict by its items, as for a list of the two players."""
        first = samples[0]
        if type(first) not in (list, tuple, dict) or len(first) > _MOST_ITEMS:
            return []
        if type(first) is dict:
            if any(each.keys() != first.keys() for each in samples):
                return []
            keys = [self.choices("", [key] * len(samples))[:1] for key in first]
            values = [
                self.choices(
                    key if type(key) is str and len(key) > 1 else name,
                    [each[key] for each in samples],
                )
                for key in first
            ]
            return [
                Choice(_dict_of([each.value for each in both])).joined(both)
                for both in islice(cheapest_first([*keys, *values]), MOST_WAYS)
            ]
        if any(len(each) != len(first) for each in samples):
            return []
        slots = [self.choices(name, each) for each in zip(*samples, strict=True)]
        return [
            Choice(Items(tuple(each.value for each in items), type(first) is list)).joined(items)
            for items in islice(cheapest_first(slots), MOST_WAYS)
        ]

    # Variables

    def variables(self) -> dict[Name, list[Choice]]:
        """Return the choices for each global that the agent reads, and loading does not give it."""
        self._trials.run(lambda: None, 0)  # This puts the variables back as they were loaded.
        compared = []
        for module, name in self._histories.reach.variables:
            samples, later = self._histories.of_global(module, name)
            loaded = vars(module).get(name, MISSING)
            # `from time import time` gives the watched game another clock, which is no setting.
            is_imported = isbuiltin(loaded) and name not in self._outline.assigned_globals
            if samples[-1] is not MISSING and not is_imported:
                differs = not all(are_alike(loaded, each) for each in samples)
                compared.append((module, name, samples, later, loaded, differs))
        found = self._class_variables()
        for module, name, samples, later, loaded, differs in compared:
            choices = self.setting(name, samples, later, loaded, differs)
            if choices is not None:
                found[self._outline.name_in(module, name)] = choices or [unknown(name)]
        return found

    def _class_variables(self) -> dict[Name, list[Choice]]:
        """Return the choices for each variable of a class that the game sets, as `Bot.depth`."""
        histories, found = self._histories, {}
        loaded = {
            (kind, name): vars(kind).get(name, MISSING)
            for kind, name in histories.calls[-1].before.class_variables
            if name in histories.reach.attributes
        }
        for (kind, name), new in loaded.items():
            samples, later = histories.of_class(kind, name)
            if all(are_alike(new, each) for each in samples):
                continue
            if (choices := self.setting(name, samples, later, new, True)) is not None:
                owner = name_of_class(self._outline, kind)
                variable = replace(owner, path=f"{owner.path}.{name}")
                found[variable] = choices or [unknown(name)]
        return found

    def setting(
        self, name: str, samples: Samples, later: Samples, new: Any, differs: bool
    ) -> list[Choice] | None:
        """Return the choices for a variable, or None if it is to keep the value `new`.

        `later` holds its value after each call. The result is [] if the variable is stale.
        """
        if self._form.attribute and self._planner.are_boards(samples):
            if can_be_filled(new, samples[-1], self._form.attribute):
                return [Choice(Role.BOARD, boards=1)]
            return self._cells.choices(samples) if differs else None
        if words.names_a_limit(name) and self._phases.decide_variable(name):
            return []
        if self._may_list_columns(name, samples[0]) and are_all_alike([*samples, *later]):
            return open_columns_in(samples, self._positions, self._code, self._form)
        if not differs:
            # A mancala store may have yet to get its first seed.
            stores = self.choices(name, samples) if name in words.STORE else []
            if stores and {Role.STORE_A, Role.STORE_B} & {*with_inner_values(stores[0].value)}:
                return stores
            # The game has shown only one seat, in which the variable happens to name the mover.
            is_a_turn = name in words.TURN and self._outline.varies(name)
            turns = self._plain(name, samples) if is_a_turn else []
            return turns if any(names_the_mover(each.value) for each in turns) else None
        if are_all_alike(samples):
            # Each run of the program draws its own Zobrist keys, and any will do.
            return None if _are_random_tables(new, samples[0]) else self.choices(name, samples)
        if all(map(are_alike, later, samples[1:])):
            return self._own_note(name, samples, new)
        if self._is_a_chosen_level(name, samples[-1]):
            # Arena, as the person, has clicked on another level in the middle of the game.
            return self.choices(name, [samples[-1]] * len(samples))
        # A dict that the game fills may be its board, but is no cache that can start empty.
        choices = self.choices(name, samples)
        return [each for each in choices if each.boards or not are_alike(samples[0], {})]

    def _is_a_chosen_level(self, name: str, value: Any) -> bool:
        """Tell whether a variable holds the name of a level, which the phase does not decide."""
        is_a_name = any(isinstance(each, str | Name) for each in self._outline.as_constant(value))
        return is_a_name and name in words.DIFFICULTY and not self._phases.decide_variable(name)

    def _may_list_columns(self, name: str, value: Any) -> bool:
        """Tell whether a variable may change once a column is full, which was not yet seen."""
        outline, agent = self._outline, self._histories.calls[0].code.co_name
        if type(value) not in (list, set) or not moves_are_columns(game_of(self._positions[0])):
            return False
        others = outline.nodes.keys() - outline.searches - {agent}
        return len(value) in (0, len(self._positions[0].board[0])) and any(
            name in outline.updated_in(each) and outline.filled_in(each) for each in others
        )

    def _own_note(self, name: str, samples: Samples, new: Any) -> list[Choice] | None:
        """Return the choices for a variable that only the agent alters, from one move to the next.

        Most are such as a count of nodes or a cache, which may as well start afresh at each move.
        """
        first, last = (self._outline.as_constant(samples[at]) for at in (0, -1))
        has_settled = are_all_alike(samples[1:]) and (len(samples) > 2 or type(samples[1]) is bool)
        if first and last and has_settled:
            if is_a_hash(samples[-1]):  # It is a random key, which is drawn when first needed.
                return None
            later = self._plain(name, [samples[-1]] * len(samples))
            return [replace(each, value=AtFirstMove(first[0], each.value)) for each in later]
        choices = [] if any(map(is_object, samples)) else self.choices(name, samples)
        if tallies := [each for each in choices if _is_a_tally(each.value)]:
            return tallies
        if self._notes_each_piece(samples):
            return []
        if self._is_a_tested_counter(name) and (
            counts := own_moves_in(samples, self._positions, self._code, self._form)
        ):
            return counts
        if samples[0] is MISSING or are_alike(new, samples[0]):
            return None
        return self.choices(name, [samples[0]] * len(samples))

    def _notes_each_piece(self, samples: Samples) -> bool:
        """Tell whether a table gains a cell for each piece, as a copy of the board does."""
        empty, *later = map(leaves_of, samples)
        for cells, before in zip(later, self._positions, strict=False):
            pieces = sum(cell != "." for row in before.board for cell in row)
            if not len(cells) == len(empty) >= sum(map(len, before.board)):
                return False
            changed = len(cells) - sum(map(are_alike, cells, empty))
            if changed - pieces not in (0, 1):  # It may have its own move too.
                return False
        return True

    def _is_a_tested_counter(self, name: str) -> bool:
        """Tell whether the program adds to a variable, and compares it as in `turns < 20`."""
        outline = self._outline
        is_counted = any(name in outline.updated_in(each) for each in [*outline.nodes])
        return is_counted and bool(outline.compared_with(lambda each: each == name))

    # Objects

    def known(self, samples: Samples) -> list[Choice] | None:
        """Return the choices for an object: [] if it awaits its arguments, or None if it is new."""
        return self._objects.get(tuple(map(self._histories.identity, samples)))

    def _object(self, samples: Samples) -> list[Choice]:
        """Return the ways to make an object. The same object always gets the same number."""
        key = tuple(map(self._histories.identity, samples))
        if key not in self._objects and len(self._objects) < _MOST_OBJECTS:
            self._objects[key] = []
            number = len(self._objects)
            plans: list[Plan] = []
            for bare in self._constructions(samples, number):
                if plans and bare.start.value.is_blank:  # That is only a last resort.
                    break
                self._objects[key] = [bare.start]  # This is what the objects within it refer to.
                plans += self._planner.plans(bare, samples)
                if any(not each.stale for each in plans):
                    break
            plans.sort(key=lambda each: len(each.stale))
            self._objects[key] = [
                replace(choice, cost=choice.cost + at)
                for at, plan in enumerate(plans)
                for choice in plan.choices()
            ]
        return self._objects.get(key, [])

    def _constructions(self, samples: Samples, number: int) -> Iterator[Plan]:
        """Yield the ways to construct an object, with the game's own way first."""
        kind = type(samples[0])
        if "<" in kind.__qualname__:  # It is defined within a function.
            return
        instance = Instance(name_of_class(self._outline, kind), number=number)
        for given in self._histories.constructions(samples):
            if arguments := self._arguments(kind, given):
                yield Plan(Choice(constructed(instance, arguments[0])), arguments)
        if not is_frozen(samples[0]):
            yield Plan(Choice(replace(instance, is_blank=True)), [Choice(((), ()))])

    def _arguments(self, function: Any, given: Given) -> list[Choice]:
        """Return the choices of arguments and keywords that give a function what it was given."""
        parameters, slots = [], []
        for parameter, samples in _spread(parameters_of(function), given):
            parameters.append(parameter)
            if any(each is Parameter.empty for each in samples):
                return []
            if all(are_alike(each, parameter.default) for each in samples):
                slots.append([Choice(OMITTED)])
            elif all(are_alike(each, self._empty_board) for each in samples):
                slots.append([Choice(Role.BOARD, boards=1)])
            else:
                slots.append(self.choices(parameter.name, samples))
        return [
            Choice(as_arguments(parameters, choices)).joined(choices)
            for choices in islice(cheapest_first(slots), MOST_WAYS)
        ]


def _spread(parameters: list[Parameter], given: Given) -> Iterator[tuple[Parameter, Samples]]:
    """Yield each parameter with its samples. Each item of `*args` or `**keywords` counts as one."""
    for parameter in parameters:
        name = parameter.name
        if parameter.kind is Parameter.VAR_POSITIONAL:
            for samples in zip(*(each.get(name, ()) for each in given), strict=False):
                yield Parameter(name, Parameter.POSITIONAL_ONLY), samples
        elif parameter.kind is Parameter.VAR_KEYWORD:
            for key in [k for k in given[0].get(name, {}) if k.isidentifier() and not iskeyword(k)]:
                yield (
                    Parameter(key, Parameter.KEYWORD_ONLY),
                    [e.get(name, {}).get(key) for e in given],
                )
        else:
            yield parameter, [each.get(name, parameter.default) for each in given]


def _dict_of(keys_then_values: list[Value]) -> Instance:
    half = len(keys_then_values) // 2
    pairs = zip(keys_then_values[:half], keys_then_values[half:], strict=True)
    return _built_in("dict", Items(tuple(map(Items, pairs)), is_list=True))


def _built_in(name: str, *arguments: Value) -> Instance:
    return Instance(Name(name, "builtins"), arguments)


def _new_from_a_library(samples: Samples) -> list[Choice]:
    """Explain an empty queue, an event or a random generator by a new one."""
    for module, name in _MADE_ANEW:
        if is_from_library(samples[0], module, name) and not any(map(parts_of, samples)):
            return [Choice(Instance(Name(name, module)))]
    return []


def _are_random_tables(new: Any, seen: Any) -> bool:
    """Tell whether two values are tables of one type and size, whose numbers are large."""
    if type(new) is not type(seen):
        return False
    own, other = ([n for n in leaves_of(table) if type(n) is int] for table in (new, seen))
    return len(own) == len(other) > _MOST_ITEMS and any(map(is_a_hash, own))


def _is_a_tally(value: Value) -> bool:
    """Tell whether a value is one that an agent could keep up by itself, move after move."""
    counts = Role.BOARD, Role.PLIES, Role.EMPTY_CELLS, Role.MOVERS_PIECES, Role.OPPONENTS_PIECES
    return any(each in counts or isinstance(each, MovesPlayed) for each in with_inner_values(value))
