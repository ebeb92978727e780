"""Where the values that an agent was seen with came from, in the program's own game.

A value has one *sample* for each of the agent's calls: the copy that was taken as that call began.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from types import ModuleType
from typing import Any

from arena.plugins.conventions.own_game.recording import SeenCall, SeenGame
from arena.plugins.conventions.own_game.snapshots import Snapshot
from arena.plugins.conventions.program.introspection import (
    MISSING,
    fields_of,
    held_twice,
    is_frozen,
    is_object,
    method_path,
    within,
)
from arena.plugins.conventions.program.likeness import are_alike
from arena.plugins.conventions.program.reach import Reach
from arena.plugins.conventions.seen.replays import arguments_of

Samples = Sequence[Any]
"""The value that something had at each of the agent's calls."""
Given = list[dict[str, Any]]
"""The arguments of one earlier call for each of the agent's, by their parameters' names."""


class Histories:
    """Looks up what a game did to the objects and globals that it gave an agent's `calls`."""

    def __init__(self, game: SeenGame, calls: Sequence[SeenCall]) -> None:
        self.game, self.calls = game, calls
        self._held = [[*within(_roots_of(call.before))] for call in calls]
        """All the values within reach at each call."""
        first, name = calls[0], calls[0].code.co_name
        if first.subject is not None:
            name = method_path(type(first.subject), name)
        held = [(name, each) for each in first.before.arguments.values()]
        held += [
            pair for each in filter(is_object, self._held[0]) for pair in fields_of(each).items()
        ]
        self.reach = Reach(game.modules, [name], held)
        """What the agent may read."""

    def identity(self, value: Any) -> int:
        """Return a number that is the same for all copies of one object."""
        holding = (call for call in self.game.calls if id(value) in call.before.originals)
        return next(holding, self.calls[0]).before.identity(value)

    def is_shared(self, value: Any) -> bool:
        """Tell whether the agent can reach an object in more than one way."""
        return self.identity(value) in self._shared

    @cached_property
    def _shared(self) -> set[int]:
        before = self.calls[0].before
        roots = [*before.arguments.values(), *(_global(before, *e) for e in self.reach.variables)]
        twice = held_twice(roots)
        return {before.identity(each) for each in self._held[0] if id(each) in twice}

    def of_global(self, module: ModuleType, name: str) -> tuple[Samples, Samples]:
        """Return a global's value as each call began, and as each ended. It may be `MISSING`."""
        before = [_global(call.before, module, name) for call in self.calls]
        return before, [_global(call.after, module, name) for call in self.calls]

    def of_class(self, kind: type, name: str) -> tuple[Samples, Samples]:
        """Return a class variable's value as each call began, and as each ended."""

        def value_in(snapshot: Snapshot | None) -> Any:
            return snapshot.class_variables.get((kind, name), MISSING) if snapshot else MISSING

        return [value_in(c.before) for c in self.calls], [value_in(c.after) for c in self.calls]

    def afterwards(self, samples: Samples) -> Samples:
        """Return each of an object's samples as it was once the agent had returned."""
        pairs = zip(self._objects_afterwards, samples, strict=True)
        return [objects.get(self.identity(seen), MISSING) for objects, seen in pairs]

    @cached_property
    def _objects_afterwards(self) -> list[dict[int, Any]]:
        """The objects within reach as each call ended, by their identities."""
        return [
            {after.identity(each): each for each in within(_roots_of(after)) if is_object(each)}
            for after in (call.after or call.before for call in self.calls)
        ]

    def constructions(self, samples: Samples) -> list[Given]:
        """List what an object's constructor may be given, with the game's own arguments first."""
        kind = type(samples[0])
        constructors = [
            call
            for call in self.game.calls
            if type(call.subject) is kind and call.code is getattr(kind.__init__, "__code__", None)
        ]
        made_by = {call.before.identity(call.subject): call for call in constructors}
        own = [made_by.get(self.identity(each)) for each in samples]
        ways = [self._given_to([call for call in own if call])] if all(own) else []
        if is_frozen(samples[0]):
            ways.append([*map(fields_of, samples)])
        if constructors and constructors[0] not in own[-1:]:  # It was copied from the first.
            ways.append(self._given_to(constructors[:1] * len(samples)))
        return ways or [[{}]]

    def are_made_by_a_search(self, samples: Samples) -> bool:
        """Tell whether each sample is another object, just as a searching constructor left it."""
        made = {
            call.before.identity(call.subject): next(iter(call.after.arguments.values()))
            for call in self.game.calls
            if call.code.co_name == "__init__" and call.is_searching and call.after
        }
        return all(are_alike(made.pop(self.identity(each), MISSING), each) for each in samples)

    def _given_to(self, calls: Sequence[SeenCall]) -> Given:
        """Return the arguments of one earlier call for each of the agent's.

        An argument that lives on, such as the board, is taken as it was when the agent was called.
        So is a state that has since been replaced by the next.
        """
        given = []
        for call, own, held in zip(calls, self.calls, self._held, strict=True):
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


def _roots_of(snapshot: Snapshot) -> list[Any]:
    variables = (value for each in snapshot.variables.values() for value in each.values())
    return [*snapshot.arguments.values(), *variables]


def _global(snapshot: Snapshot | None, module: ModuleType, name: str) -> Any:
    return snapshot.variables.get(module.__name__, {}).get(name, MISSING) if snapshot else MISSING
