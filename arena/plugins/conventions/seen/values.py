"""What the values that a program passed in its own game stand for.

A value is *explained* by a part of a convention if that part gives the very same value at every
call that was seen. In two calls `search(board, "O", 8)` and `search(board, "O", 6)`, "O" is the
mover's mark, and 8 and 6 are the numbers of empty cells.
"""

import ast
import inspect
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from arena.core.position import Position, game_of
from arena.plugins.conventions.convention import (
    AtFirstMove,
    BoardForm,
    BySide,
    Instance,
    Items,
    LastMove,
    LegalMoves,
    MovesPlayed,
    Name,
    Role,
    Value,
)
from arena.plugins.conventions.own_game.recording import SeenGame
from arena.plugins.conventions.playing.boards import GRID_SHAPES, look_up
from arena.plugins.conventions.playing.calling import make_value
from arena.plugins.conventions.playing.notation import PAIR_STYLES, notations_for
from arena.plugins.conventions.positions.questions import questions_for
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.introspection import is_array
from arena.plugins.conventions.program.likeness import are_alike, are_all_alike
from arena.plugins.conventions.program.outline import CLOCKS, ProgramOutline, distinct
from arena.plugins.conventions.program.vocabulary import PLAYOUTS
from arena.plugins.conventions.seen.counts import ROUND
from arena.plugins.conventions.trying.arguments import Arguments
from arena.plugins.conventions.trying.choices import Choice, Chosen, cheapest_first
from arena.plugins.scripts.stand_ins import StandIn
from arena.plugins.syntax import name_of

_MOST_ITEMS = 100
"""A longer table is passed only if a global variable holds it."""
_LONGEST_BOARD = 1000
_MOST_WAYS = 4
_MOST_EARLY_PLIES = 4
_MANCALA_PARTS = (Role.PITS_A, Role.PITS_B, Role.STORE_A, Role.STORE_B)


class SeenValues:
    """Explains values that were seen in some positions of one game, whose board has a `form`."""

    def __init__(
        self,
        outline: ProgramOutline,
        arguments: Arguments,
        game: SeenGame,
        positions: Sequence[Position],
        form: BoardForm,
    ) -> None:
        self._outline, self._arguments = outline, arguments
        self._positions, self._form = positions, form
        self._made_up = game.made_up_answers

    def plain(self, name: str, samples: Sequence[Any]) -> list[Choice]:
        """Return what a variable may stand for, given its value in each position, or else [].

        An object of the program's own classes is not explained here.
        """
        choices = self._explanations(name, samples)
        if len(samples) > 1 or not self._may_follow_the_game(name, samples[0]):
            return choices
        if type(samples[0]) is list and choices and isinstance(choices[0].value, LastMove):
            return choices  # Unlike a small number, a pair is not the last move by chance.
        return [each if each.boards else replace(each, guesses=(name,)) for each in choices]

    def _may_follow_the_game(self, name: str, value: Any) -> bool:
        """Tell whether a value that was seen only once could be a count, or a record of moves."""
        if type(value) in (list, dict, set):
            return self._outline.varies(name)
        is_explained = words.names_a_side(name) or self._outline.limits_search(name)
        return type(value) is int and not is_explained and 0 <= value <= _MOST_EARLY_PLIES

    def _explanations(self, name: str, samples: Sequence[Any]) -> list[Choice]:
        if any(type(each) is StandIn for each in samples):
            return [Choice(Role.WINDOW)]
        if self._gives(Role.BOARD, samples):
            return [Choice(Role.BOARD, boards=1)]
        if type(samples[-1]) is float and (assigned := self._read_from_a_clock(name)):
            return [Choice(each) for each in self._outline.as_value(*assigned[-1])]
        constants = [self._outline.as_constant(each) for each in samples]
        if all(constants) and len(distinct(constants)) == 1:
            return self._constant(name, constants[0][0])
        is_a_flag = all(type(each) is bool for each in samples) and are_all_alike(samples[1:])
        if is_a_flag and len(self._positions[0].history) < 2:
            return [Choice(AtFirstMove(samples[0], samples[1]))]
        found = [each for each in self._of_the_position(samples[-1]) if self._gives(each, samples)]
        if type(samples[-1]) is int and not self._always_agree(found):
            return []
        if found and not self._is_always_empty(samples):
            return [
                Choice(each, cost, boards=int(each is Role.PITS_A))
                for cost, each in enumerate(found[:_MOST_WAYS])
            ]
        return self._named(samples) or self._item_by_item(name, samples) or self._table(samples)

    def _read_from_a_clock(self, name: str) -> list[tuple[ast.expr, str]]:
        """Return what is assigned to a variable with the help of a clock, and in which function."""
        return [
            (node, function)
            for node, function in self._outline.assignments[name]
            if any(name_of(each) in CLOCKS for each in ast.walk(node))
        ]

    def _gives(self, value: Value, samples: Sequence[Any]) -> bool:
        """Tell whether a part of a convention gives the value that was seen in each position."""
        code = self._outline.modules[0]
        with suppress(Exception):  # The program's own objects may raise anything when compared.
            for position, sample in zip(self._positions, samples, strict=True):
                made, seen = _bare(make_value(code, self._form, position, value)), _bare(sample)
                if isinstance(value, LegalMoves):  # Each program lists them in its own order.
                    made, seen = sorted(made, key=repr), sorted(seen, key=repr)
                if made != seen or (type(made) is bool) != (type(seen) is bool):
                    return False
            return True
        return False

    def _constant(self, name: str, value: Any) -> list[Choice]:
        """Return the choices for a value that never changed, as the program had only one seat.

        In the other seat it stays if it is a depth, and changes if it names a player.
        """
        samples = [look_up(self._outline.modules[0], value)] * len(self._positions)
        is_a_limit = bool(self._outline.limits_search(name) or PLAYOUTS.search(name))
        is_side = words.names_a_side(name)
        if (is_a_limit or not is_side) and self._is_made_up(name, value, is_a_limit):
            return self._in_place_of(name, value, is_a_limit)
        if is_a_limit:
            return [self._limit(name, value)]
        roles: list[Value] = [Role.MOVER, Role.OPPONENT]
        if self._form.shape not in GRID_SHAPES and type(value) is not bool:
            roles = [*_MANCALA_PARTS[2:]] if name in words.STORE else []
        roles = [each for each in roles if self._gives(each, samples)]
        if roles and (is_side or isinstance(value, str | Name | tuple)):
            return [*map(Choice, roles), Choice(value, 1, fixes_the_side=True)]
        if roles:
            return [Choice(value), *(Choice(each, 1) for each in roles)]
        if not is_side:
            return [Choice(value)]
        seat = self._positions[0].player
        pairs = [(other, value) if seat else (value, other) for other in self._others(name, value)]
        by_side = [Choice(BySide(*pair), 1 + at) for at, pair in enumerate(pairs)]
        return [Choice(value, fixes_the_side=type(value) is not bool), *by_side]

    def _is_made_up(self, name: str, value: Any, is_a_limit: bool) -> bool:
        """Tell whether a value came of Arena's answer to a question that proposed none."""
        is_known = value in self._form.marks or value in self._outline.constants
        if type(value) not in (int, float, str) or (type(value) is str and is_known):
            return False
        parts = words.Words(re.sub(r"_|(?=[A-Z][a-z])", " ", name).lower())
        asked = [e.question for e in self._made_up if str(value) in (e.text, f"{e.text}.0")]
        return any(is_a_limit or each in parts for each in asked)

    def _limit(self, name: str, limit: Value) -> Choice:
        """Return a search's limit, with a note if it may come of a level that Arena made up."""
        if not (levels := [each for each in self._made_up if each.question in words.LEVEL]):
            return Choice(limit)
        question, answer = levels[-1].question, levels[-1].text
        note = f'asks "{question}", and had {name} {limit} after Arena chose to answer {answer}'
        return Choice(limit).noting(Chosen.LEVEL, name, note)

    def _in_place_of(self, name: str, made_up: Value, is_a_limit: bool) -> list[Choice]:
        """Return the choices for a value that Arena made up. The program's own is preferred."""
        given = self._outline.values_of(self._outline.assignments[name])
        kinds = (str,) if type(made_up) is str else (int, float)
        own = [each for each in given if type(each) in kinds and each]
        if is_a_limit:
            return self._arguments.depths(name, [each for each in own if each != 1])
        if len(own) == 1 or type(made_up) is str:  # A word may be only a player's name.
            return [Choice(own[0] if len(own) == 1 else made_up)]
        note = f"asks a person for {name}, and is given {made_up}"
        return [Choice(made_up).noting(Chosen.INVENTED_VALUE, name, note)]

    def _others(self, name: str, value: Any) -> list[Value]:
        """Return what may name the other player, in a variable in which `value` names one."""
        if type(value) is bool:
            return [not value]
        outline = self._outline
        written = outline.values_of(outline.assignments[name])
        written += outline.compared_with(lambda each: each == name)
        for choice in self._arguments.sides(Role.MOVER, [value]):
            if isinstance(choice.value, BySide) and choice.value.first == value:
                written.append(choice.value.second)
        return distinct(each for each in written if type(each) is type(value) and each != value)[:2]

    def _of_the_position(self, last: Any) -> Iterator[Value]:
        """Yield what a convention can take from a position, that may be like the `last` sample."""
        yield from (Role.MOVER, Role.OPPONENT, Role.EMPTY_CELLS, Role.PLIES)
        is_grid = self._form.shape in GRID_SHAPES
        yield from (ROUND, Role.MOVERS_PIECES, Role.OPPONENTS_PIECES) if is_grid else _MANCALA_PARTS
        position = self._positions[-1]
        length = len(last) if type(last) in (list, tuple, set) or _is_table(last) else None
        for notation in notations_for(game_of(position), self._form)[:-1]:
            yield LastMove(notation)
            if notation.style in PAIR_STYLES and not notation.is_text:
                yield from (LastMove(notation, 0), LastMove(notation, 1))
            if length == len(position.legal_moves()):
                moves = LegalMoves(notation)
                yield Instance(Name("set", "builtins"), (moves,)) if type(last) is set else moves
            for by in (None, Role.MOVER, Role.OPPONENT) if length is not None else ():
                yield MovesPlayed(notation, by, is_set=type(last) is set)
        if type(last) is int:  # It may count the moves from 1.
            yield Instance(Name("add", "operator"), (Role.PLIES, 1))

    def _always_agree(self, values: Sequence[Value]) -> bool:
        """Tell whether some values are the same later in a game too, and not just by chance.

        In Othello both players often have as many discs in the first few positions.
        """
        code = self._outline.modules[0]
        later = [each.position for each in questions_for(game_of(self._positions[0]))]
        later = [each for each in later if each.player == self._positions[0].player]
        return all(
            are_all_alike([make_value(code, self._form, position, each) for each in values])
            for position in later[:_MOST_WAYS]
        )

    @staticmethod
    def _is_always_empty(samples: Sequence[Any]) -> bool:
        return all(type(each) in (list, set) and not each for each in samples)

    def _named(self, samples: Sequence[Any]) -> list[Choice]:
        """Return the function, class or table of the loaded program that every sample is."""
        first = samples[0]
        if inspect.ismethod(first):
            return []
        for module in self._outline.modules:
            for name, value in vars(module).items():
                is_table = type(value) is type(first) and _is_table(value)
                if all(each is value or (is_table and are_alike(each, value)) for each in samples):
                    return [Choice(self._outline.name_in(module, name))]
            is_its_function = inspect.isfunction(first) and first.__module__ == module.__name__
            if is_its_function and "<" not in first.__qualname__ and len({*samples}) == 1:
                return [Choice(self._outline.name_in(module, first.__qualname__))]
        return []

    def _item_by_item(self, name: str, samples: Sequence[Any]) -> list[Choice]:
        """Explain a tuple or a list by its items, as for the state `(board, player)`."""
        first = samples[0]
        if type(first) not in (list, tuple) or len(first) > _MOST_ITEMS:
            return []
        if any(type(each) is not type(first) or len(each) != len(first) for each in samples):
            return []
        is_list = type(first) is list
        columns = [*zip(*samples, strict=True)]
        if any(self._gives(Role.BOARD, each) for each in columns):
            name = "player"
        elif are_all_alike(samples) and name not in words.STORE:
            return [Choice(each) for each in self._as_written(first)]
        slots = [self.plain(name, each) for each in columns]
        if name in words.STORE:  # Two stores that are still empty look alike.
            slots = [slot[at : at + 1] if len(slot) > 2 else slot for at, slot in enumerate(slots)]
        return [
            Choice(Items(tuple(each.value for each in choices), is_list)).joined(choices)
            for choices in islice(cheapest_first(slots), _MOST_WAYS)
        ]

    def _as_written(self, value: Any) -> list[Value]:
        """Return a list of a constant, or a table of them, as a convention holds it, or else []."""
        if is_array(value) and value.size <= _MOST_ITEMS:
            tables = self._as_written(value.tolist())
            return [Instance(Name("array", "numpy"), (each,)) for each in tables]
        if type(value) not in (list, tuple):
            return self._outline.as_constant(value)
        items = [self._as_written(each) for each in value]
        is_list = type(value) is list
        return [Items(tuple(each for [each] in items), is_list)] if all(items) else []

    def _table(self, samples: Sequence[Any]) -> list[Choice]:
        """Explain a dict or an array that never changes, or a cache that starts empty."""
        first = samples[0]
        if is_array(first) and len(samples) > 1 and are_all_alike(samples):
            return [*map(Choice, self._as_written(first))]
        if type(first) is not dict:
            return []
        if not first:
            return [Choice(Instance(Name("dict", "builtins")))]
        if len(first) > _MOST_ITEMS or not are_all_alike(samples):
            return []
        pairs = self._as_written([*first.items()])
        return [Choice(Instance(Name("dict", "builtins"), (each,))) for each in pairs]


def _bare(value: Any) -> Any:
    """Return a value in a form that can be compared: an array or a tuple becomes a list."""
    if _is_table(value) and len(value) > _LONGEST_BOARD:
        return type(value)  # It is such as a transposition table, and equals nothing that is made.
    if type(value).__module__ == "numpy":
        value = value.tolist()
    return [*map(_bare, value)] if type(value) in (list, tuple) else value


def _is_table(value: Any) -> bool:
    is_container = type(value) in (list, tuple, dict, set) or is_array(value)
    return is_container and getattr(value, "ndim", 1) > 0 and len(value) > 0
