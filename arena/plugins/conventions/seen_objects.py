"""Making again the objects and global variables that an agent was seen with, in its own game.

An object is constructed as the game constructed it, and compared with the copies that were taken at
the agent's calls. Each attribute that differs, and that the agent may read, is then put right:

- by setting it, if it is the board, the mover, a constant or anything else that Arena can explain;
- or by a call that the game made too, such as `build_tables()` or `find_legal_moves("X")`;
- or by replaying the moves, with the method that the game played them with.

An attribute that still differs is *stale*. It gets a stand-in, which shows if the agent needs it.
"""

import inspect
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from types import MethodType, ModuleType
from typing import Any

from arena.core.position import Position, game_of
from arena.plugins.calling import named_parameters
from arena.plugins.conventions import vocabulary as words
from arena.plugins.conventions.arguments import as_arguments, names_the_mover
from arena.plugins.conventions.boards import look_up, spell_board
from arena.plugins.conventions.calling import make_value
from arena.plugins.conventions.choices import OMITTED, Choice, cheapest_first
from arena.plugins.conventions.convention import (
    AtFirstMove,
    BoardForm,
    Call,
    Convention,
    Instance,
    Items,
    MovesPlayed,
    Name,
    Replay,
    Role,
    Unknown,
    Value,
    with_inner_values,
)
from arena.plugins.conventions.likeness import (
    MISSING,
    are_alike,
    are_all_alike,
    field_at,
    fields_of,
    held_twice,
    is_object,
    leaves_of,
    parts_of,
    within,
)
from arena.plugins.conventions.objects import (
    WORK_FOR_ALL_OBJECTS,
    WORK_TO_MAKE_AN_OBJECT,
    as_written,
    is_frozen,
)
from arena.plugins.conventions.outline import ProgramOutline
from arena.plugins.conventions.reach import Reach
from arena.plugins.conventions.recording import SeenCall, SeenGame, callers_of
from arena.plugins.conventions.replays import positions_to_replay
from arena.plugins.conventions.seen_counts import heights_in, pieces_in
from arena.plugins.conventions.seen_replays import (
    SeenReplays,
    alters_its_object,
    arguments_of,
    method_path,
    name_of_class,
    turned_round,
)
from arena.plugins.conventions.snapshots import Snapshot
from arena.plugins.conventions.trials import Trials
from arena.plugins.scripts.stand_ins import StandIn

_MOST_WAYS = 4
_MOST_METHODS = 6
_MOST_REPLAYS = 12
_MOST_ITEMS = 9
_MOST_OBJECTS = 24
_MOST_VOTES = 60
_LONGEST_RECORD = 3
"""A longer list that changes, such as a count for each line, is not explained item by item."""

Samples = Sequence[Any]
"""The value that something had at each of the agent's calls."""


@dataclass
class _Plan:
    """A way to make an object, and what is then to be set in it."""

    start: Choice
    """Its value is the `Instance`, as yet without attributes."""
    arguments: list[Choice]
    """The arguments and keywords that its constructor may get. `start` has the first."""
    boards: list[str] = field(default_factory=list)
    """The paths of the attributes that hold the position."""
    settings: dict[str, list[Choice]] = field(default_factory=dict)
    """The choices for each attribute that is set, by its path."""
    stale: set[str] = field(default_factory=set)
    lists: set[str] = field(default_factory=set)
    """The paths of the attributes that are lists."""
    missing: int = 0
    """How many attributes the object lacks until they are set."""
    is_frozen: bool = False

    @property
    def faults(self) -> tuple[int, int]:
        """A measure of how far the object is from the one that was seen."""
        return len(self.stale), self.missing

    @property
    def instance(self) -> Instance:
        """The object with the likeliest choice of its attributes, and the stale ones left alone."""
        attributes = tuple((path, choices[0].value) for path, choices in self.settings.items())
        return replace(self.start.value, attributes=attributes)

    def choices(self) -> Iterator[Choice]:
        """Yield the object with each likely choice of its attributes."""
        settings, start = {**self.settings}, self.start
        if self.is_frozen:
            start = start.joined([Choice(None, stale=frozenset(map(as_written, self.stale)))])
        else:
            settings |= {path: [_unknown(path, path in self.lists)] for path in sorted(self.stale)}
        slots = [self.arguments, *settings.values()]
        for given, *choices in islice(cheapest_first(slots), _MOST_WAYS):
            attributes = tuple(zip(settings, (each.value for each in choices), strict=True))
            instance = replace(_constructed(start.value, given), attributes=attributes)
            yield replace(start, value=instance).joined([given, *choices])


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
    ) -> None:
        self._outline, self._trials, self._game = outline, trials, game
        self._calls, self._positions, self._form, self._plain = calls, positions, form, plain
        self.setup: tuple[Instance, ...] = ()
        """The calls that fill the program's global tables. `variables` finds them."""
        self._work, self._is_tracing = 0, False
        self._objects: dict[tuple[int, ...], list[Choice]] = {}
        """The choices for each object by its identities: [] while its arguments are explained."""
        self._snapshots = [call.before for call in game.calls]
        self._held = [[*within(_roots_of(call.before))] for call in calls]
        """All the values within reach at each call."""
        name = calls[0].code.co_name
        callable_by = [(name, each) for each in calls[0].before.arguments.values()]
        callable_by += [
            p for each in self._held[0] if is_object(each) for p in fields_of(each).items()
        ]
        if calls[0].subject is not None:
            name = method_path(type(calls[0].subject), name)
        self._reach = Reach(game.modules, [name], callable_by)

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
            return [
                replace(each, value=_built_in("getattr", each.value, first.__name__))
                for each in self.choices(name, [each.__self__ for each in samples])
            ]
        found = (
            heights_in(samples, self._positions, self._outline.modules[0], self._form)
            or self._plain(name, samples)
            or self._container(name, samples)
            or self._result(samples)
        )
        if found and isinstance(found[0].value, Items) and len(first) > _LONGEST_RECORD:
            is_a_table = not (found[0].boards or any(map(is_object, first)))
            return [] if is_a_table and not are_all_alike(samples) else found
        return found

    def variables(self) -> dict[Name, list[Choice]]:
        """Return the choices for each global that the agent reads, and loading does not give it."""
        self._trials.run(lambda: None, 0)  # This puts the variables back as they were loaded.
        loaded = {each: vars(each[0]).get(each[1], MISSING) for each in self._reach.variables}
        different = {
            (module, name): value is MISSING
            or not all(are_alike(value, _global(c.before, module, name)) for c in self._calls)
            for (module, name), value in loaded.items()
        }
        found = {}
        for (module, name), value in loaded.items():
            samples = [_global(call.before, module, name) for call in self._calls]
            if samples[-1] is MISSING:
                continue
            later = [_global(call.after, module, name) for call in self._calls]
            choices = self._setting(name, samples, later, value, different[module, name])
            if choices == [] and are_all_alike(samples) and self._set_up(module, name):
                continue
            if choices is not None:
                found[self._outline.name_in(module, name)] = choices or [
                    _unknown(name, type(samples[-1]) is list)
                ]
        return found

    @cached_property
    def _preparations(self) -> list[SeenCall]:
        """The calls of plain functions that were over before the agent's first."""
        earlier = self._game.calls[: self._game.calls.index(self._calls[0])]
        return [
            call
            for call in earlier
            if call.after and call.name.isidentifier() and not call.asks_person
            if call not in callers_of(self._calls[0])
        ]

    def _repeated(self, call: SeenCall) -> list[Choice]:
        """Return a list of an `Instance` that makes a call of a plain function again, or []."""
        is_in_main_file = call.module == self._outline.modules[0].__name__
        name = Name(call.name, "" if is_in_main_file else call.module)
        module = next(each for each in self._game.modules if each.__name__ == call.module)
        parameters = named_parameters(vars(module).get(call.name))
        choices = self._arguments(parameters, [call.before.arguments] * len(self._calls))
        return [Choice(_constructed(Instance(name), c)) for c in choices[:1] if not c.boards]

    def _result(self, samples: Samples) -> list[Choice]:
        """Explain a table or a closure that never changes, by the call that returned it."""
        if self._is_tracing or not are_all_alike(samples):
            return []
        identity, self._is_tracing = self._identity(samples[0]), True
        choices = [
            choice
            for call in self._preparations
            if call.after and call.after.identity(call.result) == identity
            for choice in self._repeated(call)
        ]
        self._is_tracing = False
        return choices[:1]

    def _set_up(self, module: ModuleType, name: str) -> bool:
        """Add to `setup` the call that filled a global table. Tell whether there is one."""
        seen = _global(self._calls[0].before, module, name)
        for call in self._preparations:
            before, after = (_global(each, module, name) for each in (call.before, call.after))
            if are_alike(after, seen) and not are_alike(before, seen):
                for choice in self._repeated(call):
                    if self._make(choice.value, self._positions[0]) is not MISSING:
                        self.setup = (*dict.fromkeys([*self.setup, choice.value]),)
                        return True
        return False

    def _setting(
        self, name: str, samples: Samples, later: Samples, new: Any, differs: bool
    ) -> list[Choice] | None:
        """Return the choices for a variable, or None if it is to keep the value `new`.

        `later` holds its value after each call. The result is [] if the variable is stale.
        """
        if self._form.attribute and self._are_boards(samples):
            can_be_filled = len(parts_of(new)) == len(samples[0])
            return [Choice(Role.BOARD, boards=1)] if can_be_filled else []
        if not differs:
            # A mancala store may have yet to get its first seed.
            stores = self.choices(name, samples) if name in words.STORE else []
            if stores and {Role.STORE_A, Role.STORE_B} & {*with_inner_values(stores[0].value)}:
                return stores
            # The game has shown only one seat, in which the variable happens to name the mover.
            turns = self._plain(name, samples) if name in words.TURN else []
            return turns if any(names_the_mover(each.value) for each in turns) else None
        if are_all_alike(samples):
            # Each run of the program draws its own Zobrist keys, and any will do.
            return None if _are_random_tables(new, samples[0]) else self.choices(name, samples)
        if all(map(are_alike, later, samples[1:])):
            return self._own_note(name, samples, new)
        return self.choices(name, samples)

    def _own_note(self, name: str, samples: Samples, new: Any) -> list[Choice] | None:
        """Return the choices for a variable that only the agent alters, from one move to the next.

        Most are such as a count of nodes or a cache, which may as well start afresh at each move.
        """
        first, last = (self._outline.as_constant(samples[at]) for at in (0, -1))
        has_settled = are_all_alike(samples[1:]) and (len(samples) > 2 or type(samples[1]) is bool)
        if first and last and has_settled:
            later = self._plain(name, [samples[-1]] * len(samples))
            return [replace(each, value=AtFirstMove(first[0], each.value)) for each in later]
        choices = [] if any(map(is_object, samples)) else self.choices(name, samples)
        if tallies := [each for each in choices if _is_a_tally(each.value)]:
            return tallies
        if samples[0] is MISSING or are_alike(new, samples[0]):
            return None
        return self.choices(name, [samples[0]] * len(samples))

    def _are_boards(self, samples: Samples) -> bool:
        """Tell whether some values are the boards of the positions. Their cells may be objects."""

        def marks_on(cells: Any) -> Any:
            if type(cells) is dict:
                return {key: marks_on(each) for key, each in cells.items()}
            if type(cells) is list:
                return [*map(marks_on, cells)]
            return field_at(cells, self._form.attribute)

        return all(map(are_alike, map(marks_on, samples), self._boards))

    @cached_property
    def _boards(self) -> list[Any]:
        return [spell_board(self._outline.modules[0], self._form, each) for each in self._positions]

    def _container(self, name: str, samples: Samples) -> list[Choice]:
        """Explain a short list, tuple or dict by its items, as for a list of the two players."""
        first = samples[0]
        if type(first) not in (list, tuple, dict) or len(first) > _MOST_ITEMS:
            return []
        if type(first) is dict:
            if any(each.keys() != first.keys() for each in samples):
                return []
            pairs = self._container(name, [[*each.items()] for each in samples])
            return [replace(each, value=_built_in("dict", each.value)) for each in pairs]
        if any(len(each) != len(first) for each in samples):
            return []
        slots = [self.choices(name, each) for each in zip(*samples, strict=True)]
        return [
            Choice(Items(tuple(each.value for each in items), type(first) is list)).joined(items)
            for items in islice(cheapest_first(slots), _MOST_WAYS)
        ]

    # One object

    @cached_property
    def _shared(self) -> set[int]:
        """The identities of the objects that the agent can reach in more than one way."""
        before = self._calls[0].before
        roots = [*before.arguments.values(), *(_global(before, *e) for e in self._reach.variables)]
        twice = held_twice(roots)
        return {before.identity(each) for each in self._held[0] if id(each) in twice}

    def _identity(self, value: Any) -> int:
        holding = (each for each in self._snapshots if id(value) in each.originals)
        return next(holding, self._calls[0].before).identity(value)

    def _object(self, samples: Samples) -> list[Choice]:
        """Return the ways to make an object. The same object always gets the same number."""
        key = tuple(map(self._identity, samples))
        if key not in self._objects and len(self._objects) < _MOST_OBJECTS:
            self._objects[key] = []
            number = len(self._objects)
            plans: list[_Plan] = []
            for bare in self._constructions(samples, number):
                self._objects[key] = [bare.start]  # This is what the objects within it refer to.
                plans += self._plans(bare, samples)
                if any(not each.stale for each in plans):
                    break
            plans.sort(key=lambda each: len(each.stale))
            self._objects[key] = [
                replace(choice, cost=choice.cost + at)
                for at, plan in enumerate(plans)
                for choice in plan.choices()
                if not (at and plan.start.value.is_blank)
            ]
        return self._objects.get(key, [])

    def _constructions(self, samples: Samples, number: int) -> Iterator[_Plan]:
        """Yield the ways to construct an object, with the game's own way first."""
        kind = type(samples[0])
        blank = Instance(name_of_class(self._outline, kind), number=number)
        if "<" in kind.__qualname__:  # It is defined within a function.
            return
        constructors = [
            call
            for call in self._game.calls
            if type(call.subject) is kind and call.code is getattr(kind.__init__, "__code__", None)
        ]
        made_by = {call.before.identity(call.subject): call for call in constructors}
        own = [made_by.get(self._identity(each)) for each in samples]
        ways = [self._given_to([call for call in own if call])] if all(own) else []
        if is_frozen(samples[0]):
            ways.append([*map(fields_of, samples)])
        if constructors and constructors[0] not in own[-1:]:  # It was copied from the first.
            ways.append(self._given_to(constructors[:1] * len(samples)))
        for given in ways if ways else [[{}]]:
            if arguments := self._arguments(named_parameters(kind), given):
                yield _Plan(Choice(_constructed(blank, arguments[0])), arguments)
        if not is_frozen(samples[0]):
            yield _Plan(Choice(replace(blank, is_blank=True)), [Choice(((), ()))])

    def _given_to(self, calls: Sequence[SeenCall]) -> list[dict[str, Any]]:
        """Return the arguments of one earlier call for each of the agent's.

        An argument that lives on, such as the board, is taken as it was when the agent was called.
        So is a state that has since been replaced by the next.
        """
        given = []
        for call, own, held in zip(calls, self._calls, self._held, strict=True):
            now = {own.before.identity(each): each for each in held}
            kinds = Counter(type(each) for each in now.values() if is_object(each))
            only = {type(each): each for each in now.values() if kinds[type(each)] == 1}
            given.append(
                {
                    name: now.get(call.before.identity(value), only.get(type(value), value))
                    for name, value in arguments_of(call).items()
                }
            )
        return given

    def _arguments(
        self, parameters: list[inspect.Parameter], given: list[dict[str, Any]]
    ) -> list[Choice]:
        """Return the choices of arguments and keywords that give a function what it was given."""
        slots = []
        for parameter in parameters:
            samples = [each.get(parameter.name, parameter.default) for each in given]
            if all(are_alike(each, parameter.default) for each in samples):
                slots.append([Choice(OMITTED)])
            elif all(are_alike(each, self._empty_board) for each in samples):
                slots.append([Choice(Role.BOARD, boards=1)])
            else:
                slots.append(self.choices(parameter.name, samples))
        return [
            Choice(as_arguments(parameters, choices)).joined(choices)
            for choices in islice(cheapest_first(slots), _MOST_WAYS)
        ]

    @cached_property
    def _start(self) -> Position:
        game = game_of(self._positions[0])
        return Position(game, game.usual_start)

    @cached_property
    def _empty_board(self) -> Any:
        return spell_board(self._outline.modules[0], self._form, self._start)

    def _plans(self, bare: _Plan, samples: Samples) -> list[_Plan]:
        """Return the ways to make an object that is constructed in one way like those seen."""
        plan = self._plan(bare, bare.start, samples)
        if plan is None:
            return []
        calls = self._calls_on(samples)
        if any(plan.faults):
            plan = self._with_setup(plan, calls, samples)
        if plan.stale:
            plan = self._with_finish(plan, calls, samples)
        return [*self._replayed(plan, samples), plan]

    def _make(self, instance: Instance, position: Position, form: BoardForm | None = None) -> Any:
        """Make an object on trial, or return `MISSING` if that fails."""
        if self._work >= WORK_FOR_ALL_OBJECTS:
            return MISSING
        convention = Convention("", form or self._form)
        make = partial(make_value, self._outline.modules[0], convention, position, instance)
        before = self._trials.work
        trial = self._trials.run(make, WORK_TO_MAKE_AN_OBJECT)
        self._work += self._trials.work - before
        return MISSING if trial.error else trial.value

    def _plan(self, like: _Plan, start: Choice, samples: Samples) -> _Plan | None:
        """Return what has to be set in a new object, or None if it cannot be made.

        It is constructed as in the plan `like`, and then prepared as `start` says.
        """
        plan, differing = _Plan(start, like.arguments, is_frozen=is_frozen(samples[0])), set()
        paths: list[str] = []
        for position, seen in zip(self._positions, samples, strict=True):
            if (made := self._make(start.value, position)) is MISSING:
                return None
            if not paths:
                new, paths = made, [*self._paths(made, samples[-1], held_twice([made]))]
            differing |= {p for p in paths if not are_alike(field_at(made, p), field_at(seen, p))}
        plan.lists = {path for path in paths if type(field_at(samples[-1], path)) is list}
        afterwards = self._afterwards(samples)
        given = {each.number for each in _objects_given_to(start.value)}
        for path in paths:
            values, old = [field_at(each, path) for each in samples], field_at(new, path)
            if is_object(values[0]):
                known = self._objects.get(tuple(map(self._identity, values)))
                is_given = known and known[0].value.number in given and type(old) is type(values[0])
                if is_given or known == []:  # That one is being constructed from this one.
                    continue
                differing.add(path)  # It must be the very object that is held elsewhere.
            later = [field_at(each, path) for each in afterwards]
            choices = self._setting(as_written(path), values, later, old, path in differing)
            if (choices and choices[0].boards) or self._are_boards(values):
                plan.boards.append(path)
            plan.missing += choices is not None and old is MISSING
            if choices and not is_frozen(field_at(new, path.rpartition(".")[0])):
                plan.settings[path] = choices
            elif choices is not None and path in differing:
                plan.stale.add(path)
        for path in sorted(differing) if plan.boards and not plan.is_frozen else ():
            if counts := self._counts_of_pieces(samples, plan.boards[0], path):
                plan.settings[path] = counts
                plan.stale.discard(path)
        return plan

    def _counts_of_pieces(self, samples: Samples, board: str, path: str) -> list[Choice]:
        """Return the choices for an attribute that counts pieces on the attribute `board`."""
        marks = [look_up(self._outline.modules[0], each) for each in self._form.marks]
        others = [c.subject for c in self._game.calls if type(c.subject) is type(samples[0])]
        own, others = (
            [(field_at(each, board), field_at(each, path)) for each in objects]
            for objects in (samples, others[:: 1 + len(others) // _MOST_VOTES])
        )
        return pieces_in(own, others, marks, self._positions[0].player)

    def _paths(self, made: Any, seen: Any, twice: set[int], path: str = "") -> Iterator[str]:
        """Yield the path of each attribute that the agent may read, through the objects within."""
        for name, part in fields_of(seen).items():
            own = fields_of(made).get(name)
            if name not in self._reach.attributes:
                continue
            is_private = id(own) not in twice and self._identity(part) not in self._shared
            if is_object(part) and type(own) is type(part) and is_private and not is_frozen(own):
                yield from self._paths(own, part, twice, f"{path}{name}.")
            else:
                yield path + name

    def _afterwards(self, samples: Samples) -> list[Any]:
        """Return each of an object's samples as it was once the agent had returned."""
        return [
            next(
                (
                    each
                    for each in within(_roots_of(call.after))
                    if is_object(each) and call.after.identity(each) == self._identity(seen)
                ),
                MISSING,
            )
            if call.after
            else MISSING
            for call, seen in zip(self._calls, samples, strict=True)
        ]

    # Calls that prepare an object

    def _calls_on(self, samples: Samples) -> list[Choice]:
        """List the `Call`s that altered an object before each of the agent's, in their order."""
        latest: list[dict[str, SeenCall]] = []
        for own, seen in zip(self._calls, samples, strict=True):
            earlier = self._game.calls[: self._game.calls.index(own)]
            identity = self._identity(seen)
            on_it = [
                call
                for call in earlier
                if call.subject is not None and call.before.identity(call.subject) == identity
                if call.code not in (own.code, *(each.code for each in callers_of(own)))
                if call.code.co_name != "__init__" and alters_its_object(call)
                if not any(outer.code is own.code for outer in callers_of(call))
            ]
            latest.append({c.code.co_name: c for c in on_it if c.parent not in on_it})
        kind, found = type(samples[0]), []
        for name in [name for name in latest[0] if all(name in each for each in latest)]:
            method = method_path(kind, name)
            given = self._given_to([each[name] for each in latest])
            parameters = named_parameters(getattr(kind, method))[1:]
            for choice in self._arguments(parameters, given)[:1]:
                found.append(replace(choice, value=Call(method, *choice.value)))
        return found[:_MOST_METHODS]

    def _with_setup(self, plan: _Plan, calls: list[Choice], samples: Samples) -> _Plan:
        """Return a plan with those of some calls that bring a new object nearer to the seen one."""

        def after(chosen: list[Choice]) -> _Plan | None:
            instance = replace(plan.start.value, setup=tuple(each.value for each in chosen))
            return self._plan(plan, replace(plan.start, value=instance).joined(chosen), samples)

        # One call may only prepare for the next, so each that does no harm is taken at first.
        best, taken = plan, list[Choice]()
        for call in calls:
            if (longer := after([*taken, call])) and longer.faults <= best.faults:
                best, taken = longer, [*taken, call]
        for call in taken[::-1] if best.faults < plan.faults else []:
            fewer = [each for each in taken if each is not call]
            if fewer and (shorter := after(fewer)) and shorter.faults <= best.faults:
                best, taken = shorter, fewer
        return best if best.faults < plan.faults else plan

    def _with_finish(self, plan: _Plan, calls: list[Choice], samples: Samples) -> _Plan:
        """Return a plan with the calls that work out its stale attributes from the position."""
        for call in calls:
            instance = replace(plan.start.value, finish=(*plan.start.value.finish, call.value))
            longer = replace(plan, start=replace(plan.start, value=instance).joined([call]))
            wrong = self._wrong_in(longer, samples)
            if wrong is not None and wrong < plan.stale:
                plan = replace(longer, stale=wrong)
        return plan

    def _wrong_in(self, plan: _Plan, samples: Samples) -> set[str] | None:
        """Return the paths that a plan does not make as they were seen, or None if it fails."""
        instance, wrong = plan.instance, set()
        paths = [*plan.stale, *plan.boards]
        for position, seen in zip(self._positions, samples, strict=True):
            if (made := self._make(instance, position)) is MISSING:
                return None
            wrong |= {p for p in paths if not are_alike(field_at(made, p), field_at(seen, p))}
        return wrong

    # Replays

    @cached_property
    def _replays(self) -> SeenReplays:
        return SeenReplays(self._outline, self._game, self._calls, self._positions[-1], self._form)

    def _replayed(self, filled: _Plan, samples: Samples) -> list[_Plan]:
        """Return the plans that replay the game on an object, if that does more than `filled`.

        What a replay shows to follow the game is marked as stale in `filled`.
        """
        boards = filled.boards
        if not boards and not filled.stale:
            return []
        holders = dict.fromkeys(["", *(p.rpartition(".")[0] for p in (*boards, *filled.stale))])
        turns = tuple(
            (path, each.value)
            for path, choices in filled.settings.items()
            if as_written(path) in words.TURN
            for each in [each for each in choices if names_the_mover(each.value)][:1]
        )
        replays = (
            replace(replay, attributes=each)
            for path in holders
            for replay in self._replays.for_class(type(field_at(samples[0], path)), path)
            for each in dict.fromkeys([(), turns])
        )
        seat = self._positions[0].player
        wanted = [self._form, turned_round(self._form, seat)]
        plans = []
        for replay in islice(replays, _MOST_REPLAYS):
            if wanted and (plan := self._with_replay(filled, replay, samples)):
                forms = [f for f in wanted if self._keeps_up(plan, filled, f)]
                if forms and len(plan.stale) <= len(filled.stale):
                    plans.append(replace(plan, start=replace(plan.start, layouts=tuple(forms))))
                    wanted = [each for each in wanted if each not in forms or plan.stale]
        return plans if filled.stale else []

    def _with_replay(self, filled: _Plan, replay: Replay, samples: Samples) -> _Plan | None:
        """Return the plan with a replay, or None if that does not give the seen boards."""
        instance = replace(filled.start.value, replay=replay)
        start = replace(filled.start, value=instance, boards=1)
        made = self._make(instance, self._positions[-1])
        shown = filled.boards or [*filled.stale]
        if not any(are_alike(field_at(made, p), field_at(samples[-1], p)) for p in shown):
            return None
        plan = self._plan(filled, start, samples)
        if plan is None or plan.stale & {*filled.boards}:
            return None
        return plan

    def _keeps_up(self, plan: _Plan, filled: _Plan, form: BoardForm) -> bool:
        """Tell whether a replay gives the right board in both seats, further on in a game."""
        instances = [each.instance for each in (plan, filled)]
        boards, changing = filled.boards, set[str]()
        for position in positions_to_replay(game_of(self._positions[0])):
            replayed, plain = (self._make(each, position, form) for each in instances)
            if replayed is MISSING:
                return False
            if not all(are_alike(field_at(replayed, p), field_at(plain, p)) for p in boards):
                return False
            paths = self._paths(plain, replayed, held_twice([plain]))
            changing |= {
                p for p in paths if not are_alike(field_at(replayed, p), field_at(plain, p))
            }
        if not boards and form.is_relative:  # No board shows that the marks are turned round.
            replay = plan.start.value.replay
            is_told = Role.MOVER in (*replay.arguments, *dict(replay.attributes).values())
            return is_told and all(cell == "." for row in self._start.board for cell in row)
        filled.stale |= changing
        return True


def _constructed(instance: Instance, given: Choice) -> Instance:
    arguments, keywords = given.value
    return replace(instance, arguments=arguments, keywords=keywords)


def _objects_given_to(instance: Instance) -> list[Instance]:
    """List an object, and those that are given to its constructor."""
    given = Items((*instance.arguments, *(value for _, value in instance.keywords)))
    return [instance, *(each for each in with_inner_values(given) if isinstance(each, Instance))]


def _roots_of(snapshot: Snapshot) -> list[Any]:
    variables = (value for each in snapshot.variables.values() for value in each.values())
    return [*snapshot.arguments.values(), *variables]


def _global(snapshot: Snapshot | None, module: ModuleType, name: str) -> Any:
    return snapshot.variables.get(module.__name__, {}).get(name, MISSING) if snapshot else MISSING


def _unknown(path: str, is_list: bool) -> Choice:
    return Choice(Unknown(as_written(path), is_list), cost=1)


def _built_in(name: str, *arguments: Value) -> Instance:
    return Instance(Name(name, "builtins"), arguments)


def _are_random_tables(new: Any, seen: Any) -> bool:
    """Tell whether two values are tables of one type and size, whose numbers are large."""
    if type(new) is not type(seen):
        return False
    own, other = ([n for n in leaves_of(table) if type(n) is int] for table in (new, seen))
    return len(own) == len(other) > _MOST_ITEMS and max(own) > 2**16


def _is_a_tally(value: Value) -> bool:
    """Tell whether a value is one that an agent could keep up by itself, move after move."""
    counts = Role.BOARD, Role.PLIES, Role.EMPTY_CELLS, Role.MOVERS_PIECES, Role.OPPONENTS_PIECES
    return any(each in counts or isinstance(each, MovesPlayed) for each in with_inner_values(value))
