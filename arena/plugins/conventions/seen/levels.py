"""The levels of difficulty of an agent that was seen in its own game.

Arena does not always find the answer that picks the hardest level. A call such as
`computer_move(board, "easy")` would then make a sound program look like a random player. So each
*setting*, a value that the game chooses once and the agent tests, is tried at its other values.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from typing import Any, NamedTuple

from arena.core.errors import InputError
from arena.plugins.conventions.convention import Convention, Name, Value
from arena.plugins.conventions.own_game.prompts import words_quoted_in
from arena.plugins.conventions.playing.options import given_by_name, with_options
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.introspection import attributes_of
from arena.plugins.conventions.program.outline import ProgramOutline, distinct
from arena.plugins.conventions.seen.sightings import Sighting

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
    is_nonsense: bool
    """Whether its value is a word that Arena typed, which the program neither offered nor knows."""


def strength_of(level: Value) -> int:
    """Return how hard a level sounds. It is the same for all numbers."""
    return words.strength_of(level.path if isinstance(level, Name) else str(level))


def _has_a_hard_one(levels: list[Value]) -> bool:
    return any(strength_of(each) > words.USUAL_STRENGTH for each in levels)


class Levels:
    """The settings of a function that was seen, and is now called by a `convention`."""

    def __init__(self, outline: ProgramOutline, sighting: Sighting, convention: Convention) -> None:
        self._outline, self._sighting, self._convention = outline, sighting, convention
        agent = sighting.candidate
        functions = [agent.bare_name, *sorted(agent.reach), *["__init__"] * bool(agent.owner)]
        self._read = {name for each in functions for name in outline.mentions[each]}
        game = sighting.game
        took_part = {game.entry, *(call.module for call in game.calls)}
        self._words_of_the_game = words_quoted_in(
            each for each in game.modules[1:] if each.__name__ in took_part
        )
        self._typed = {each.text.lower() for each in game.answers if not each.is_move}
        made_up = [each.text for each in game.made_up_answers]
        self._made_up = [case(each) for each in made_up for case in (str, str.lower, str.upper)]

    def settings(self) -> Iterator[Setting]:
        """Yield the values that the agent reads, and that may be its level."""
        for name, value in self._constants().items():
            is_named = name in words.DIFFICULTY or name in _SKILL
            is_a_depth = self._outline.limits_search(name) or name in self._outline.counted_up
            is_a_side = words.names_a_side(name) or value in self._convention.board.marks
            if name not in self._read or is_a_depth or (is_a_side and not is_named):
                continue
            known = self._values_of(name, value)
            is_typed = str(value).lower() in self._typed
            if is_named or is_typed or _has_a_hard_one(known):
                others = sorted((e for e in known if e != value), key=strength_of, reverse=True)
                is_fixed = not is_typed and self._is_fixed(name)
                is_nonsense = value in self._made_up and value not in known
                yield Setting(name, value, others[:_MOST_LEVELS], is_fixed, is_nonsense)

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

    def _values_of(self, name: str, value: Value) -> list[Value]:
        """Return the constants like its `value` that a variable is given, or is compared with."""
        outline, is_a_level = self._outline, name in words.DIFFICULTY
        if type(value) is bool:
            return [True, False]
        # A level may be passed on under another name.
        found = outline.compared_with(lambda e: e == name or (is_a_level and e in words.DIFFICULTY))
        found = [*reversed(found), *outline.values_of(outline.assignments[name])]
        found += self._keys_beside(value)
        is_easy = any(strength_of(each) < words.USUAL_STRENGTH for each in (value, *found))
        if (is_a_level or is_easy) and not _has_a_hard_one(found):
            # The hardest level may be the `else` of a test, or a key of a local dict.
            texts = [each for each in outline.constants if type(each) is str and each.isalpha()]
            hard = [each for each in texts if _has_a_hard_one([each])]
            found += sorted(hard, key=lambda e: (e.islower(), strength_of(e)))[-1:]
        # If the game's own files name the levels, any other is only for tests or for tools.
        offered = [each for each in self._words_of_the_game if each in found]
        if value in offered and len({each.lower() for each in offered}) > 1:
            found = [*offered]
        return distinct(each for each in found if type(each) is type(value))

    def _keys_beside(self, value: Value) -> list[Value]:
        """Return the keys of the agent's global dicts in which a level can be looked up."""
        tables = [each for each in vars(self._outline.modules[0]).values() if type(each) is dict]
        return [key for each in tables if type(value) is str and value in each for key in each]

    def _is_fixed(self, name: str) -> bool:
        agent, outline = self._sighting.candidate, self._outline
        names = [each.name for each in agent.parameters]
        given = outline.assignments[name]
        if name in names:
            given = outline.arguments_for(agent.bare_name, names.index(name), name)
        return not given or len(outline.fixed_values(given)) == 1
