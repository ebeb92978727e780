"""The functions and methods that may be a program's agent, and the conventions to try for each."""

import ast
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from inspect import Parameter
from itertools import islice
from types import CodeType, FunctionType
from typing import Any

from arena.core.reachable import nested_code
from arena.plugins.calling import named_parameters, names_in, without_partials
from arena.plugins.conventions import vocabulary as words
from arena.plugins.conventions.arguments import as_arguments, repeats_the_marks
from arena.plugins.conventions.choices import OMITTED, Choice, cheapest_first
from arena.plugins.conventions.convention import BoardForm, Convention, Instance, Role, values_in
from arena.plugins.conventions.forms import Forms
from arena.plugins.conventions.holders import Holders
from arena.plugins.conventions.objects import as_written
from arena.plugins.conventions.outline import ProgramOutline
from arena.plugins.scripts.stand_ins import StandIn

_MOST_COMBINATIONS = 400
_COST_OF_ONE_SIDE_IN_BOTH_SEATS = 4


@dataclass(frozen=True, eq=False)
class Candidate:
    """A function or a method that may be a program's agent."""

    name: str
    """Its name in the main file: `function` or `Class.method`."""
    owner: type | None
    code: CodeType
    parameters: tuple[Parameter, ...]
    reach: frozenset[str]
    """The program's functions that it may call, directly or not."""
    searches: bool
    """Whether it is a search of the game tree, or may call one."""
    asks_a_person: bool

    @property
    def bare_name(self) -> str:
        """The name in its definition, by which the program's `ProgramOutline` knows it."""
        return self.code.co_name

    @property
    def is_named_as_agent(self) -> bool:
        """Whether its name, or its class's, suggests that it chooses the computer's move."""
        name = self.name.rpartition(".")[2]
        is_of_person = self.owner is not None and self.owner.__name__ in words.HUMAN
        if is_of_person or name in words.HUMAN or name in words.HELPING:
            return False
        is_of_agent = self.owner is not None and self.owner.__name__ in words.AGENT
        return name in words.AGENT or (
            name in words.MOVING and (is_of_agent or name in words.ASKING)
        )


def candidates_in(outline: ProgramOutline, wanted: str | None) -> list[Candidate]:
    """List what may be a program's agent, the likeliest first.

    `wanted` is the name of a function, a class or a `Class.method`, if the user has given one.
    """
    module, found = outline.modules[0], []
    files = {each.__file__ for each in outline.modules}
    for name, value in vars(module).items():
        if type(value) is StandIn or not callable(value):
            continue
        is_wanted = name == (wanted or "").partition(".")[0]
        if wanted and not is_wanted:
            continue
        if inspect.isclass(value):
            if is_wanted or value.__module__ == module.__name__:
                found += [c for c in _methods(outline, name, value) if c.code.co_filename in files]
        elif (code := _code_of(value)) and (is_wanted or code.co_filename == module.__file__):
            found.append(_candidate(outline, name, None, code, named_parameters(value)))
    if wanted and "." in wanted:
        found = [each for each in found if each.name == wanted]

    def order(candidate: Candidate) -> tuple[bool, ...]:
        name = candidate.bare_name
        has_a_loop = any(isinstance(node, ast.While) for node in outline.nodes[name])
        return (
            (candidate.asks_a_person or has_a_loop) and not candidate.is_named_as_agent,
            not candidate.searches,
            name.startswith("_") and not name.endswith("__"),
            name in candidate.reach,
            not candidate.is_named_as_agent,
            name in words.MINIMISING,
            not outline.is_used(name),
        )

    found.reverse()  # Of two that look alike, the later is usually the better version.
    return sorted(found, key=order)


def _methods(outline: ProgramOutline, class_name: str, kind: type) -> Iterator[Candidate]:
    for name in dir(kind):
        member = inspect.getattr_static(kind, name, None)
        function = member.__func__ if type(member) in (staticmethod, classmethod) else member
        is_special = name.startswith("__") and name != "__call__"
        if not is_special and not inspect.isclass(function) and (code := _code_of(function)):
            parameters = named_parameters(function)[type(member) is not staticmethod :]
            owner = kind if function is member else None
            yield _candidate(outline, f"{class_name}.{name}", owner, code, parameters)


def _code_of(value: Any) -> CodeType | None:
    """Return the code of a function, within any decorator or `partial`, or of a callable object."""
    if type(value) is StandIn or not callable(value):
        return None
    function = inspect.unwrap(without_partials(value))
    for each in (function, getattr(function, "__func__", None), type(function).__call__):
        if type(each) is FunctionType:
            return each.__code__
    return None


def _candidate(
    outline: ProgramOutline,
    name: str,
    owner: type | None,
    code: CodeType,
    parameters: list[Parameter],
) -> Candidate:
    # The outline does not tell apart the methods of one name in several classes. Their code does.
    _, *inner = nested_code(code)
    used = {*map(as_written, [*names_in(code), *(each.co_name for each in inner)])}
    called = used & outline.definitions.keys()
    reach = frozenset(called).union(*map(outline.reach, called))
    searches = bool({code.co_name, *reach} & outline.searches)
    asks = "input" in used or any("input" in outline.mentions[each] for each in reach)
    return Candidate(name, owner, code, tuple(parameters), reach, searches, asks)


def conventions_for(
    candidate: Candidate, outline: ProgramOutline, forms: Forms, holders: Holders
) -> list[Choice]:
    """List the conventions to try for a function, each the value of a `Choice`, cheapest first.

    Their readings are yet to be found.
    """
    name, owner, arguments = candidate.bare_name, candidate.owner, holders.arguments
    owners = holders.instances(owner) if owner in holders.classes and owner else [Choice(None)]
    slots = arguments.slots(name, candidate.parameters, holders.states)
    variables = holders.variables(name)
    passed = arguments.marks_passed_to(name, candidate.parameters)
    if owner and not passed:
        passed = arguments.marks_passed_to(owner.__name__, named_parameters(owner))
    passed = passed or outline.marks_placed_for(name) or outline.marks_tried_by(name)
    read = {
        each for function in (name, *outline.reach(name)) for each in outline.mentions[function]
    }

    calls = []
    for choices in islice(
        cheapest_first([owners, *slots, *variables.values()]), _MOST_COMBINATIONS
    ):
        instance, *rest = choices
        given, assigned = rest[: len(slots)], zip(variables, rest[len(slots) :], strict=True)
        # A plain board may come beside the object that holds it: `best_move(game.board, game)`.
        holding = [type(each.value) for each in given if each.boards]
        if len(holding) > len(set(holding)) and forms.is_grid:
            continue
        positional, keywords = as_arguments(candidate.parameters, given)
        convention = Convention(
            candidate.name.rpartition(".")[2] if owner else candidate.name,
            arguments=positional,
            keywords=keywords,
            instance=instance.value,
            variables=tuple((key, c.value) for key, c in assigned if c.value is not OMITTED),
        )
        call = Choice(convention).joined(choices)
        if call.boards:
            calls.append(replace(call, stale=call.stale & read))
    is_told = any(Role.MOVER in (each.value for each in slot[:1]) for slot in slots)
    return _with_each_form(calls, partial(forms.spellings, passed=passed, is_told=is_told), forms)


def _with_each_form(
    calls: list[Choice], spell: Callable[[BoardForm], list[Choice]], forms: Forms
) -> list[Choice]:
    """Return the cheapest ways to give each call a form of the board."""

    def spellings(layouts: tuple[BoardForm, ...]) -> list[Choice]:
        priced = [(each, 0) for each in layouts] or forms.layouts
        return [
            replace(each, cost=each.cost + cost)
            for layout, cost in priced
            for each in spell(layout)
        ]

    found = []
    for layouts in dict.fromkeys(call.layouts for call in calls):
        slots = [[call for call in calls if call.layouts == layouts], spellings(layouts)]
        for call, form in islice(cheapest_first(slots), 2 * _MOST_COMBINATIONS):
            if call.fixes_the_side and not form.value.is_relative:
                call = replace(call, cost=call.cost + _COST_OF_ONE_SIDE_IN_BOTH_SEATS)
            found.append((call.cost + form.cost, call, form))
    found.sort(key=lambda each: each[0])
    choices = [
        replace(call, value=replace(call.value, board=form.value)).joined([form])
        for _, call, form in found[: 2 * _MOST_COMBINATIONS]
    ]
    choices = [each for each in choices if not repeats_the_marks(each.value)]
    return [each for each in choices if not _cannot_be_turned_round(each.value, forms)]


def _cannot_be_turned_round(convention: Convention, forms: Forms) -> bool:
    """Tell whether a convention gives the agent one mark in both seats, but its board does not.

    An object that is told only the moves gives the first player the same mark in every game. So
    does one that starts with pieces on its board, as in Othello, even if it is told each mover.
    """
    values = [*values_in(convention)]
    replays = [each.replay for each in values if isinstance(each, Instance) and each.replay]
    if not (replays and convention.board.is_relative) or Role.BOARD in values:
        return False
    if forms.is_grid and any(cell != "." for row in forms.start.board for cell in row):
        return True
    return not any(
        Role.MOVER in (*each.arguments, *dict(each.attributes).values()) for each in replays
    )
