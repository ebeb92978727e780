"""The conventions to try for a function, going by its parameters and by the program's text."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice

from arena.plugins.calling import named_parameters
from arena.plugins.conventions.convention import (
    BoardForm,
    BySide,
    Convention,
    Role,
    replays_in,
    values_in,
)
from arena.plugins.conventions.guessed.holders import Holders
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.program.phases import Phases
from arena.plugins.conventions.program.vocabulary import SIDE
from arena.plugins.conventions.trying.arguments import repeats_the_marks
from arena.plugins.conventions.trying.candidates import Candidate
from arena.plugins.conventions.trying.choices import Choice, cheapest_first
from arena.plugins.conventions.trying.forms import Forms

_MOST_COMBINATIONS = 400
_COST_OF_ONE_SIDE_IN_BOTH_SEATS = 4


def conventions_for(
    candidate: Candidate, outline: ProgramOutline, forms: Forms, holders: Holders
) -> list[Choice]:
    """List the conventions to try for a function, each the value of a `Choice`, cheapest first.

    Their readings are yet to be found.
    """
    name, owner, arguments = candidate.bare_name, candidate.owner, holders.arguments
    owners = holders.instances(owner) if owner in holders.classes and owner else [Choice(None)]
    slots = arguments.slots(name, candidate.parameters, holders.states)
    phases = Phases(outline, name)
    for place, parameter in enumerate(each.name for each in candidate.parameters):
        if phases.decide_argument(parameter, outline.arguments_for(name, place, parameter)):
            slots[place] = [replace(each, stale=frozenset([parameter])) for each in slots[place]]
    variables = holders.variables(name)
    passed = arguments.marks_passed_to(name, candidate.parameters)
    if owner and not passed:
        passed = arguments.marks_passed_to(owner.__name__, named_parameters(owner))
    passed = passed or outline.marks_placed_for(name) or outline.marks_tried_by(name)
    read = {
        each for function in (name, *outline.reach(name)) for each in outline.mentions[function]
    }

    calls, by_phase = [], phases.stale_choice()
    combinations = cheapest_first([owners, *slots, *variables.values()])
    for choices in islice(combinations, _MOST_COMBINATIONS):
        given = choices[1 : 1 + len(slots)]
        # A plain board may come beside the object that holds it: `best_move(game.board, game)`.
        holding = [type(each.value) for each in given if each.boards]
        if len(holding) > len(set(holding)) and forms.is_grid:
            continue
        call = candidate.call(choices, variables)
        # Two lists that look like boards may each hold one player's pieces.
        twins = [name.path for name, value in call.value.variables if value is Role.BOARD]
        if len(twins) > 1:
            call = replace(call, guesses=(*call.guesses, *twins))
        if call.boards:
            calls.append(replace(call, stale=call.stale & read | by_phase))
    is_told = any(Role.MOVER in (each.value for each in slot[:1]) for slot in slots)
    spell = partial(forms.spellings, passed=passed, is_told=is_told, searches=candidate.searches)
    found = _with_each_form(calls, spell, forms)
    return found if forms.is_grid or forms.is_chess else _with_players_checked(found, outline)


def _with_players_checked(choices: list[Choice], outline: ProgramOutline) -> list[Choice]:
    """Mark the conventions that number mancala's players otherwise than the program's tests do.

    A program that tests `player == 0` takes a 2 for its other player. Its moves are then legal and
    may look good, although `1 - player` never gives the opponent a turn.
    """
    tested = {n for n in outline.compared_with(lambda name: name in SIDE) if type(n) is int}
    most = max((len(tested & {*each.value.board.marks}) for each in choices), default=0)

    def is_misnumbered(convention: Convention) -> bool:
        pairs = [(v.first, v.second) for v in values_in(convention) if isinstance(v, BySide)]
        return any(
            all(type(each) is int for each in pair) and len(tested & {*pair}) < most
            for pair in (convention.board.marks, *pairs)
        )

    return [replace(c, is_against_file=True) if is_misnumbered(c.value) else c for c in choices]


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
    replays = replays_in(convention)
    if not (replays and convention.board.is_relative) or Role.BOARD in values:
        return False
    if forms.is_grid and any(cell != "." for row in forms.start.board for cell in row):
        return True
    return not any(
        Role.MOVER in (*each.arguments, *dict(each.attributes).values()) for each in replays
    )
