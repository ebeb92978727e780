"""Holding a guess to what the program's own game has shown.

A game may show much, although its call cannot be copied: its boards may break the rules, or it may
keep something that Arena cannot. A guess that plays well but disagrees with that game has mended a
bug, or has found another player. It is refused.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, product
from typing import Any

from arena.plugins.conventions.convention import (
    Convention,
    Origin,
    Role,
    Style,
    Unknown,
    has_board_like,
    replays_in,
    variables_set_by,
)
from arena.plugins.conventions.own_game.recording import SeenCall, SeenGame, callers_of
from arena.plugins.conventions.playing.answers import Answer
from arena.plugins.conventions.playing.boards import mark_at
from arena.plugins.conventions.playing.options import given_by_name, with_options
from arena.plugins.conventions.program.introspection import as_written, attributes_of, with_paths
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.program.vocabulary import names_a_limit, names_a_side
from arena.plugins.conventions.trying.arguments import tells_the_mover
from arena.plugins.conventions.trying.candidates import candidates_in
from arena.plugins.conventions.trying.choices import Chosen
from arena.plugins.conventions.trying.forms import NO_BOARD, Forms
from arena.plugins.conventions.trying.found import FoundConvention, Settled

MarksByCell = dict[tuple[int, int], Any]
"""The mark in each row and column, counted from the top left."""


class Binding:
    """Compares a guess that plays with the calls that were recorded in the program's own games."""

    def __init__(
        self,
        outline: ProgramOutline,
        forms: Forms,
        own_games: Sequence[SeenGame],
        guess: FoundConvention,
    ) -> None:
        assert guess.convention
        self._code, self._forms, self._guess = outline.modules[0], forms, guess
        self._convention: Convention = guess.convention
        self._given = given_by_name(self._code, guess.convention)
        self._variables = {
            as_written(path): value for path, value in variables_set_by(guess.convention)
        }
        """What the guess puts in each global and attribute, by its name."""
        self._functions = {each.name: each for each in candidates_in(outline, None)}
        self._agent = self._functions.get(guess.function)
        self._calls = {game: self._calls_in(game) for game in own_games}

    def _calls_in(self, game: SeenGame) -> list[SeenCall]:
        """List the calls of the guessed function, other than those from within itself."""
        calls = [each for each in game.calls if self._agent and each.code == self._agent.code]
        return [each for each in calls if set(calls).isdisjoint(callers_of(each))]

    def finding(self, seen: FoundConvention | None) -> FoundConvention:
        """Return the guess, or a refusal. `seen` is what came of copying the game's own call."""
        if seen and self._is_unlike(seen):
            return seen
        faults = [fault for calls in self._calls.values() for fault in self._faults_in(calls)]
        if faults.count("") >= len(faults) / 2:
            return self._at_the_depth_seen()
        part = max(("marks", "answer"), key=faults.count)
        name = self._guess.function
        problem = {
            "marks": f"gives {name} one mark in its own game, but it seems to play for the other.",
            "answer": f"does not seem to put its piece where {name} says, in its own game.",
        }[part]
        return seen or replace(self._guess, problem=problem, doubts=(part,), notes=())

    def _is_unlike(self, seen: FoundConvention) -> bool:
        """Tell whether the guess is another player than was seen, or gets less, or is misread."""
        own, as_seen = self._convention, seen.convention
        used, agent = self._functions.get(seen.function), self._agent
        if not (as_seen and used and agent):
            return False
        if agent is not used:
            are_one_player = agent.bare_name in used.reach or used.bare_name in agent.reach
            return used.searches and not are_one_player
        takes_it = any(isinstance(each, Unknown) for each in as_seen.arguments)
        if seen.stale - self._variables.keys() and not (takes_it or replays_in(own)):
            return True
        reading = as_seen.reading
        is_same_answer = replace(own.reading, notation=reading.notation) == reading
        return is_same_answer and own.reading != reading and has_board_like(own, as_seen.board)

    def _faults_in(self, calls: list[SeenCall]) -> Iterator[str]:
        """Yield for each move of the computer's the part that the guess has wrong, or "".

        A move shows as one of two new pieces on the board of a later call.
        """
        reading, form, start = self._convention.reading, self._convention.board, self._forms.start
        is_a_cell = reading.origin is Origin.ANSWER and reading.notation.style is not Style.BOARD
        if not (self._forms.is_grid and is_a_cell):
            return
        is_told = tells_the_mover(self._convention)
        is_told |= any(map(names_a_side, [*self._given, *self._variables]))
        own_marks = form.marks[:1] if form.is_relative and not is_told else form.marks
        boards = [self._cells_at(call) for call in calls]
        for at, call in enumerate(calls):
            move = Answer(self._code, form, start, {Origin.ANSWER: call.result}, {}).move(reading)
            for later in boards[at + 1 : at + 3] if move else ():
                if not (new := _two_new_pieces(boards[at], later)):
                    continue
                played = [m for (r, c), m in new.items() if start.move_at(row=r, column=c) == move]
                has_its_mark = {*new.values()} == {*form.marks} and {*played} & {*own_marks}
                yield "answer" if not played else "" if has_its_mark else "marks"

    def _cells_at(self, call: SeenCall) -> MarksByCell:
        """Return the marks on the board that a call had where the guess puts one, or else {}."""
        given = self._given | self._variables
        names = {name for name, value in given.items() if value is Role.BOARD}
        spaces = call.before.arguments, *call.before.variables.values()
        for name, variable in chain.from_iterable(each.items() for each in spaces):
            for path, board in with_paths(variable, name):
                if as_written(path) in names and (cells := self._cells_of(board)):
                    return cells
        return {}

    def _cells_of(self, board: Any) -> MarksByCell:
        """Return a board's marks as the guess reads them. It may be smaller than Arena's."""
        forms, form, cells = self._forms, self._convention.board, {}
        for row, column in product(range(forms.height), range(forms.width)):
            own_row = forms.height - 1 - row if form.is_upside_down else row
            with suppress(*NO_BOARD):
                content = mark_at(board, form, (own_row, column), forms.width)
                cells[row, column] = forms.as_mark(content)
        return cells

    def _at_the_depth_seen(self) -> FoundConvention:
        """Return the guess with each depth that was seen, in place of a lesser or a made-up one."""
        guess, convention = self._guess, self._convention
        if guess.interface or not isinstance(guess, Settled):
            return guess
        made_up = {Chosen.INVENTED_VALUE}
        # A game with no person may be the first of many experiments, so it lowers no default.
        if any(each.is_move for game in self._calls for each in game.answers):
            made_up.add(Chosen.DEFAULT_LIMIT)
        outdated = set()
        for name, own in self._given.items():
            if not (names_a_limit(name) and (depth := max(self._numbers_seen(name), default=0))):
                continue
            notes = [each for each in guess.chosen if each.variable == name]
            if any(each.chosen in made_up for each in notes) or (type(own) is int and own < depth):
                convention = with_options(self._code, convention, {name: depth})
                outdated |= {each.text for each in notes}
        current = tuple(each for each in guess.notes if each not in outdated)
        return replace(guess, convention=convention, notes=current)

    def _numbers_seen(self, name: str) -> Iterator[int]:
        """Yield the numbers that a variable held in the calls, but none that Arena made up."""
        for game, calls in self._calls.items():
            made_up = {each.text for each in game.made_up_answers}
            owner = self._agent.owner if self._agent else None
            constructor = getattr(getattr(owner, "__init__", None), "__code__", None)
            for call in (*calls, *(each for each in game.calls if each.code is constructor)):
                before = call.before
                spaces = before.arguments, attributes_of(call.subject), *before.variables.values()
                number = next((each[name] for each in spaces if name in each), None)
                if type(number) is int and str(number) not in made_up:
                    yield number


def _two_new_pieces(earlier: MarksByCell, later: MarksByCell) -> MarksByCell:
    """Return the two cells in which a board has gained a piece of each side, or else {}."""
    new = {cell: mark for cell, mark in later.items() if mark != earlier.get(cell, mark)}
    marks = {*new.values()}
    return new if len(new) == len(marks) == 2 and marks.isdisjoint(map(earlier.get, new)) else {}
