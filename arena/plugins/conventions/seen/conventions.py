"""The conventions that make the same calls as a program's own game was seen to make.

Most games give the computer only one seat. Several conventions then make those calls, and differ in
what they do in the other seat. The likeliest shows the program a board on which it has its usual
mark, so that nothing else has to change. But a program that is told its mark, and may be told
either, is played as each side in turn: a bug may affect only one of them.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from inspect import Parameter
from itertools import combinations, islice
from typing import Any

from arena.plugins.conventions.convention import (
    BoardForm,
    BySide,
    Instance,
    Name,
    Role,
    Shape,
    Unknown,
    values_in,
)
from arena.plugins.conventions.own_game.recording import SeenCall
from arena.plugins.conventions.playing.boards import turned_round
from arena.plugins.conventions.program.likeness import are_alike, are_all_alike
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.program.phases import Phases
from arena.plugins.conventions.seen.objects import SeenObjects
from arena.plugins.conventions.seen.sightings import Sighting, just_before
from arena.plugins.conventions.seen.values import SeenValues
from arena.plugins.conventions.trying.arguments import Arguments
from arena.plugins.conventions.trying.choices import OMITTED, Choice, cheapest_first
from arena.plugins.conventions.trying.trials import Trials

BOTH_SEATS = frozenset([0, 1])
_MOST_FORMS = 2
_MOST_COMBINATIONS = 60
_COST_OF_FIXED_MARKS = 1
_COST_OF_A_MISMATCH = 4
"""One value stays with the player and another with the seat, which seldom suits a program."""
_MOST_STEPS = 2
"""Through how many earlier calls an argument is traced."""


def conventions_seen(
    outline: ProgramOutline, arguments: Arguments, trials: Trials, sighting: Sighting
) -> list[Choice]:
    """List the conventions of a seen call, each the value of a `Choice`, cheapest first."""
    choices: list[Choice] = []
    phases = Phases(outline, sighting.candidate.bare_name)
    for form in sighting.forms[:_MOST_FORMS]:
        for call in _Calls(sighting, form, outline, arguments, trials, phases).choices():
            choices += _in_both_seats(call, form, sighting.seat)
    seats, readings = frozenset([sighting.seat]), sighting.readings
    stale = phases.stale_choice()
    choices = [replace(c, seats=seats, readings=readings, stale=c.stale | stale) for c in choices]
    if _is_told_either_mark(outline, sighting):
        choices = [replace(c, seats=BOTH_SEATS) if _varies_only_marks(c) else c for c in choices]
    return sorted(choices, key=lambda each: each.cost)


def has_a_fixed_mark(outline: ProgramOutline, sighting: Sighting) -> bool:
    """Tell whether the program's text gives the agent or its class only the mark that was seen."""
    agent, passed = sighting.candidate, defaultdict(list)
    for name in {agent.bare_name, agent.name.partition(".")[0]}:
        for node, caller in outline.calls[name]:
            given = [*enumerate(node.args), *((each.arg, each.value) for each in node.keywords)]
            for place, argument in given if caller not in agent.reach else ():
                passed[name, place].append((argument, caller))
    mark = sighting.forms[0].marks[sighting.seat]
    return any(outline.fixed_values(each) == [mark] for each in passed.values())


def _is_told_either_mark(outline: ProgramOutline, sighting: Sighting) -> bool:
    """Tell whether the game has two calls, as `Bot(game, 1)` and `Bot(game, 2)`, one for each side.

    They are calls of the agent or of its class, and differ in nothing but the players' marks.
    """
    agent, marks = sighting.candidate, {*sighting.forms[0].marks}
    for name in (agent.bare_name, agent.name.partition(".")[0]):
        calls = [
            [(each, caller) for each in (*node.args, *(k.value for k in node.keywords))]
            for node, caller in outline.calls[name]
            if caller not in agent.reach and (not caller or outline.is_used(caller))
        ]
        for one, other in combinations(calls, 2):
            pairs = zip(one, other, strict=True) if len(one) == len(other) else ()
            differing = [(a, b) for a, b in pairs if ast.dump(a[0]) != ast.dump(b[0])]
            if differing and all({*outline.fixed_values(each)} == marks for each in differing):
                return True
    return False


def _varies_only_marks(choice: Choice) -> bool:
    """Tell whether a convention gives each seat its own mark, and otherwise makes the same call."""
    values = [*values_in(choice.value)]
    is_fixed = choice.value.board.is_relative or choice.fixes_the_side
    return Role.MOVER in values and not (is_fixed or any(isinstance(e, BySide) for e in values))


def _in_both_seats(call: Choice, form: BoardForm, seat: int) -> Iterator[Choice]:
    """Yield a call with its board turned round for the other seat, and with it left as it is."""
    turned = turned_round(form, seat)
    forms = call.layouts or (turned, form)
    if turned in forms and form.shape is not Shape.FEN:
        changes_sides = any(isinstance(each, BySide) for each in values_in(call.value))
        cost = call.cost + _COST_OF_A_MISMATCH * changes_sides
        yield replace(call, value=replace(call.value, board=turned), cost=cost)
    if form in forms:
        cost = call.cost + _COST_OF_FIXED_MARKS + _COST_OF_A_MISMATCH * call.fixes_the_side
        yield replace(call, value=replace(call.value, board=form), cost=cost)


class _Calls:
    """Explains each argument of a sighting's calls, if its board has a `form`."""

    def __init__(
        self,
        sighting: Sighting,
        form: BoardForm,
        outline: ProgramOutline,
        arguments: Arguments,
        trials: Trials,
        phases: Phases,
    ) -> None:
        self._phases = phases
        self._sighting, self._outline, self._arguments = sighting, outline, arguments
        calls, positions = sighting.calls, sighting.positions
        self._values = SeenValues(outline, arguments, sighting.game, positions, form)
        self._objects = SeenObjects(
            outline, trials, sighting.game, calls, positions, form, self._values.plain, phases
        )

    def choices(self) -> Iterator[Choice]:
        """Yield the ways to make the calls, as conventions whose board is yet to be set."""
        candidate, calls = self._sighting.candidate, self._sighting.calls
        owners = [Choice(None)]
        if candidate.owner:
            owners = self._objects.choices("self", [call.subject for call in calls])
        slots = [self._for_parameter(each) for each in candidate.parameters]
        slots = self._with_copies_of_the_board(slots)
        variables = self._objects.variables()
        ways = cheapest_first([owners, *slots, *variables.values()])
        for choices in islice(ways, _MOST_COMBINATIONS):
            yield candidate.call(choices, variables)

    def _with_copies_of_the_board(self, slots: list[list[Choice]]) -> list[list[Choice]]:
        """Give a parameter its own copy of the board, if the game passed a second one there."""
        seen, parameters = self._sighting.calls[0].before, self._sighting.candidate.parameters
        identities = {name: seen.identity(value) for name, value in seen.arguments.items()}
        own = identities.get(self._sighting.board)
        result = []
        for place, (parameter, slot) in enumerate(zip(parameters, slots, strict=True)):
            is_another = own is not None and identities.get(parameter.name) != own
            # The program's own objects are numbered upwards from 1.
            copy = Instance(Name("deepcopy", "copy"), (Role.BOARD,), number=-1 - place)
            result.append([Choice(copy)] if is_another and slot[0].value is Role.BOARD else slot)
        return result

    def _for_parameter(self, parameter: Parameter) -> list[Choice]:
        """Return the choices for a parameter. One that cannot be explained is `Unknown`."""
        calls, name = self._sighting.calls, parameter.name
        samples = [call.before.arguments.get(name, parameter.default) for call in calls]
        choices = self._explain(name, samples, calls, _MOST_STEPS)
        default, at_call_site = parameter.default, self._at_call_site(name)
        if are_all_alike(samples) and self._phases.decide_argument(name, at_call_site):
            return [replace(each, stale=frozenset([name])) for each in choices[:1]]
        if all(type(each) is type(default) and are_alike(each, default) for each in samples):
            of_the_seat = [each for each in choices if not self._is_constant(each.value)]
            fixes_the_side = any(each.fixes_the_side for each in choices)
            left_out = Choice(OMITTED, fixes_the_side=fixes_the_side)
            return [left_out, *(replace(each, cost=each.cost + 1) for each in of_the_seat)]
        if choices and self._outline.limits_search(name):
            # The game may have levels of which Arena has seen only one.
            depths = self._outline.values_of(at_call_site)
            if len(depths) > 1 and choices[0].value in depths:
                return self._arguments.depths(name, depths)
        return choices or [Choice(Unknown(name))]

    def _at_call_site(self, name: str) -> list[tuple[ast.expr, str]]:
        """Return a list of what the seen call has for a parameter in the program's text, or []."""
        candidate, line = self._sighting.candidate, self._sighting.calls[0].line
        place = [each.name for each in candidate.parameters].index(name)
        return [
            (node, caller)
            for node, caller in self._outline.arguments_for(candidate.bare_name, place, name)
            if line <= node.lineno <= line + len(candidate.parameters)
        ][:1]

    @staticmethod
    def _is_constant(value: Any) -> bool:
        return not isinstance(value, Role | BySide)

    def _explain(
        self, name: str, samples: Sequence[Any], calls: Sequence[SeenCall], steps: int
    ) -> list[Choice]:
        """Return what an argument of some calls may stand for, given its value in each."""
        plain = self._objects.choices(name, samples)
        if not steps or (plain and plain[0].boards and not plain[0].stale):
            return plain
        # `search(board, depth_for(board))` may get one depth in the opening, and another later.
        is_constant = bool(plain) and are_all_alike(samples)
        worked_out = self._worked_out(samples, calls, steps, on_the_same_line=is_constant)
        return [*worked_out, *(replace(each, cost=each.cost + bool(worked_out)) for each in plain)]

    def _worked_out(
        self, samples: Sequence[Any], calls: Sequence[SeenCall], steps: int, on_the_same_line: bool
    ) -> list[Choice]:
        """Explain an argument as the result of a call that came just before, as `moves(board)`."""
        game, sources = self._sighting.game, list[SeenCall]()
        for call, sample in zip(calls, samples, strict=True):
            earlier = [
                each
                for each in just_before(call, game.calls, game)
                if each.after and not each.asks_person and are_alike(each.result, sample)
                if each.line == call.line or not on_the_same_line
            ]
            sources += earlier[-1:]
        source = sources[0] if len(sources) == len(calls) else None
        if not source or "<" in source.name or any(e.code is not source.code for e in sources):
            return []
        slots = [
            self._explain(name, [e.before.arguments[name] for e in sources], sources, steps - 1)
            for name in source.before.arguments
        ]
        is_in_main_file = source.module == self._outline.modules[0].__name__
        function = Name(source.name, "" if is_in_main_file else source.module)
        return [
            replace(
                Choice(Instance(function, tuple(each.value for each in given))).joined(given),
                boards=0,
            )
            for given in islice(cheapest_first(slots), 2)
            if any(each.boards for each in given)
        ]
