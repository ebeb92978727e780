"""The levels of difficulty of an agent that was seen in its own game.

Arena does not always find the answer that picks the hardest level. A call such as
`computer_move(board, "easy")` would then make a sound program look like a random player. So each
*setting*, a value that the game chooses once and the agent tests, is tried at its other values.
"""

import ast
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from typing import Any, NamedTuple

from arena.core.errors import InputError
from arena.plugins.conventions.convention import Convention, Name, Value
from arena.plugins.conventions.playing.options import given_by_name, with_options
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.introspection import attributes_of
from arena.plugins.conventions.program.outline import ProgramOutline, distinct
from arena.plugins.conventions.seen.sightings import Sighting
from arena.plugins.syntax import name_of

_MOST_LEVELS = 5
_SKILL = words.Words(r"easy hard smart skill mistakes? blunder randomness")
_KINDS = str, int, float, bool


class Setting(NamedTuple):
    """A parameter, an attribute or a global that may be a level of difficulty."""

    name: str
    value: Value
    """The value that a convention gives it."""
    others: list[Value]
    """The other values that the program knows, beginning with those that sound hardest."""
    is_fixed: bool
    """Whether the program's text gives it its only value, so that no player can choose it."""
    is_made_up: bool
    """Whether Arena typed its value, which the program neither offered nor knows."""

    @property
    def is_nonsense(self) -> bool:
        """Whether Arena made up a word for it. A number may well be a depth that it can use."""
        return self.is_made_up and type(self.value) is str


def strength_of(level: Value) -> int:
    """Return how hard a level sounds. It is the same for all numbers."""
    return words.strength_of(level.path if isinstance(level, Name) else str(level))


class Levels:
    """The settings of a function that was seen, and is now called by a `convention`."""

    def __init__(self, outline: ProgramOutline, sighting: Sighting, convention: Convention) -> None:
        self._outline, self._sighting, self._convention = outline, sighting, convention
        agent = sighting.candidate
        functions = [agent.bare_name, *sorted(agent.reach), *["__init__"] * bool(agent.owner)]
        self._nodes = [(node, each) for each in functions for node in outline.nodes[each]]
        self._read = {name for each in functions for name in outline.mentions[each]}
        answers = sighting.game.answers
        self._typed = {each.text.lower() for each in answers if not each.is_move}
        self._made_up = {a.text.lower() for a in answers if not (a.is_move or a.is_offered)}

    def settings(self) -> Iterator[Setting]:
        """Yield the values that the agent reads, and that may be its level."""
        for name, value in self._constants().items():
            is_named = name in words.DIFFICULTY or name in _SKILL
            is_a_depth = self._outline.limits_search(name) or name in self._outline.counted_up
            is_a_side = words.names_a_side(name) or value in self._convention.board.marks
            if name not in self._read or is_a_depth or (is_a_side and not is_named):
                continue
            known: list[Value] = [
                each for each in self._values_of(name) if type(each) is type(value)
            ]
            known = [True, False] if type(value) is bool else known
            is_typed = str(value).lower() in self._typed
            has_a_hard_one = any(strength_of(each) > words.USUAL_STRENGTH for each in known)
            if is_named or is_typed or has_a_hard_one:
                others = [each for each in known if each != value]
                others.sort(key=strength_of, reverse=True)
                is_made_up = str(value).lower() in self._made_up and value not in known
                is_fixed = not is_typed and self._is_fixed(name)
                yield Setting(name, value, others[:_MOST_LEVELS], is_fixed, is_made_up)

    def at(self, name: str, level: Value) -> Convention:
        """Return the convention with another value for one of its settings."""
        convention, instance = self._convention, self._convention.instance
        with suppress(InputError):
            return with_options(self._outline.modules[0], convention, {name: level})
        if instance and name in attributes_of(self._sighting.calls[0].subject):
            attributes = (*instance.attributes, (name, level))
            return replace(convention, instance=replace(instance, attributes=attributes))
        return replace(convention, variables=(*convention.variables, (Name(name), level)))

    def _constants(self) -> dict[str, Value]:
        """Return the parameters, attributes and globals that are the same in every position."""
        code, instance = self._outline.modules[0], self._convention.instance
        samples = [
            call.before.variables.get(code.__name__, {})
            | (attributes_of(call.subject) if instance else {})
            | call.before.arguments
            for call in self._sighting.calls
        ]
        found: dict[str, Any] = {
            name: constant
            for name, value in samples[0].items()
            if type(value) in _KINDS or issubclass(type(value), Enum)
            if all(type(each.get(name)) is type(value) and each[name] == value for each in samples)
            for constant in self._outline.as_constant(value)
        }
        found |= given_by_name(code, self._convention)
        return {name: value for name, value in found.items() if type(value) in (*_KINDS, Name)}

    def _values_of(self, name: str) -> list[Value]:
        """Return the constants that the agent tests a variable against, or that it is given."""

        def is_it(node: ast.expr) -> bool:
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
                return is_it(node.func.value)  # As in `level.lower()`.
            own = name_of(node)  # A level may be passed on under another name.
            return own == name or (own in words.DIFFICULTY and name in words.DIFFICULTY)

        found = [*self._outline.assignments[name]]
        for node, function in self._nodes:
            found += [(each, function) for each in self._tested_in(node, is_it)]
        return distinct(self._outline.values_of(found))[::-1]

    def _tested_in(self, node: ast.AST, is_it: Callable[[ast.expr], bool]) -> list[ast.expr]:
        """List what a test compares a variable with, or the keys of a dict that it indexes."""
        match node:
            case ast.Compare(left, _, [right]) if is_it(left):
                return getattr(right, "elts", [right])
            case ast.Match(subject, cases) if is_it(subject):
                return [c.pattern.value for c in cases if isinstance(c.pattern, ast.MatchValue)]
            case ast.Subscript(table, key) | ast.Call(ast.Attribute(table, "get"), [key, *_]):
                tables = [table, *(each for each, _ in self._outline.assignments[name_of(table)])]
                dicts = [each for each in tables if isinstance(each, ast.Dict) and is_it(key)]
                return [own for each in dicts for own in each.keys if own]
        return []

    def _is_fixed(self, name: str) -> bool:
        agent, outline = self._sighting.candidate, self._outline
        names = [each.name for each in agent.parameters]
        given = outline.assignments[name]
        if name in names:
            given = outline.arguments_for(agent.bare_name, names.index(name), name)
        return not given or len(outline.fixed_values(given)) == 1
