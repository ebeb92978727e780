"""Finding the call with which a program's own game was seen to play moves on one of its objects.

Between two moves of the computer, the game might call `game.drop(3, "X")` and `game.next_turn()`.
The first has the move that was played as an argument, and both alter the object. So together they
may bring a new object up to any position.
"""

import inspect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import Any

from arena.core.game import Game
from arena.core.position import Position, game_of, line_to
from arena.plugins.conventions.convention import (
    BoardForm,
    Instance,
    Items,
    LastMove,
    Name,
    Replay,
    Role,
    Value,
    with_inner_values,
)
from arena.plugins.conventions.own_game.recording import SeenCall, SeenGame, callers_of
from arena.plugins.conventions.playing.boards import look_up
from arena.plugins.conventions.playing.notation import (
    PAIR_STYLES,
    PASS,
    moves_are_columns,
    notations_for,
    write_move,
)
from arena.plugins.conventions.positions.questions import questions_for
from arena.plugins.conventions.program.introspection import fields_of, is_object, method_path
from arena.plugins.conventions.program.likeness import are_alike
from arena.plugins.conventions.program.outline import ProgramOutline, distinct

_MOST_CALLS = 4
_LONGEST_REPLAY = 20
_MOST_SPELLINGS = 200
_MOST_FOR_ONE_METHOD = 3
_MOST_ITEMS = 4

Meaning = tuple[Value, Any]
"""A part of a convention, and what it gives for one move."""


def alters_its_object(call: SeenCall) -> bool:
    """Tell whether a method was seen to alter its object, without waiting for the person."""
    if call.subject is None or not call.after or call.asks_person:
        return False
    if type(inspect.getattr_static(type(call.subject), call.code.co_name, None)) is property:
        return False
    return not are_alike(call.subject, next(iter(call.after.arguments.values())))


def arguments_of(call: SeenCall) -> dict[str, Any]:
    """Return what a method was given, without `self`."""
    return dict([*call.before.arguments.items()][1:])


def positions_to_replay(game: Game) -> list[Position]:
    """Return an early and a later position for each seat, and one with a pass or full column."""
    positions = [each.position for each in questions_for(game)]
    line = line_to(max(positions, key=lambda each: len(each.history)))[:_LONGEST_REPLAY]
    latest = {each.player: each for each in line}
    unusual = [each for each in positions if PASS in each.history[:-1]]
    if moves_are_columns(game):
        unusual = [each for each in positions if len(each.legal_moves()) < len(each.board[0])]
    return [*line[1:3], *latest.values(), *unusual[:1]]


class SeenReplays:
    """Lists the calls that may have played the moves of a game, up to the last of an agent's."""

    def __init__(
        self,
        outline: ProgramOutline,
        game: SeenGame,
        calls: Sequence[SeenCall],
        position: Position,
        form: BoardForm,
    ) -> None:
        self._outline, self._game, self._form = outline, game, form
        self._calls = [
            call
            for call in game.calls[: game.calls.index(calls[-1])]
            if call.subject is not None and call.code.co_name != "__init__"
            if not any(e in calls or e.code is calls[0].code for e in (call, *callers_of(call)))
            if not any(call in callers_of(each) for each in calls)
        ]
        played = zip(line_to(position)[:-1], position.history, strict=True)
        self._moves = [self._meanings(before, move) for before, move in played if move != PASS]

    def _meanings(self, before: Position, move: str) -> list[Meaning]:
        """List what a method may be told about a move."""
        form, code = self._form, self._outline.modules[0]
        marks = form.marks[before.player], form.marks[1 - before.player]
        found: list[Meaning] = [(Role.MOVER, look_up(code, marks[0]))]
        for notation in notations_for(game_of(before), form)[:-1]:
            written = write_move(move, notation, form, before, before.player)
            found.append((LastMove(notation), written))
            if notation.style in PAIR_STYLES and not notation.is_text:
                found += [(LastMove(notation, at), each) for at, each in enumerate(written)]
        found.append((Role.OPPONENT, look_up(code, marks[1])))
        return [*found, (Role.PLIES, len(before.history))]

    def for_class(self, kind: type, path: str = "") -> Iterator[Replay]:
        """Yield the ways to play a move on an object of a class, which is at `path` in another."""
        methods: defaultdict[str, list[SeenCall]] = defaultdict(list)
        for call in self._calls:
            gives_the_next = type(call.result) is kind and not call.asks_person
            if type(call.subject) is kind and (gives_the_next or alters_its_object(call)):
                methods[call.code.co_name].append(call)
        for name, calls in sorted(methods.items(), key=lambda item: -self._turns_with(item[1])):
            method = method_path(kind, name, path)
            for arguments in islice(self._spellings_of(calls), _MOST_FOR_ONE_METHOD):
                yield Replay(method, arguments)
                if then := self._calls_after(calls[0], path):
                    yield Replay(method, arguments, then=then)
                for turn in self._turns_in(calls):
                    yield Replay(method, arguments, ((f"{path}.{turn}".lstrip("."), Role.MOVER),))

    @staticmethod
    def _turns_with(calls: list[SeenCall]) -> int:
        """Count the person's turns in which a method was called. A set-up call has only one."""
        return len({each.turn for each in calls})

    def _turns_in(self, calls: list[SeenCall]) -> list[str]:
        """List the attributes that held each player's mark in turn, as moves were played."""
        marks = [look_up(self._outline.modules[0], each) for each in self._form.marks]
        held = [fields_of(call.subject) for call in calls]
        return [
            name
            for name in held[0]
            if all(any(are_alike(each.get(name), mark) for each in held) for mark in marks)
            if are_alike(held[0][name], marks[0])
        ]

    def _spellings_of(self, calls: list[SeenCall]) -> Iterator[tuple[Value, ...]]:
        """Yield the arguments that make each of some calls play one of the game's moves."""
        spellings = [
            dict.fromkeys(
                each
                for meanings in self._moves
                for each in self._combined([*arguments_of(call).values()], meanings)
            )
            for call in calls[:_MOST_CALLS]
        ]
        shared = [each for each in spellings[0] if all(each in other for other in spellings)]

        def parts_of_the_move(arguments: tuple[Value, ...]) -> int:
            return len({v for v in with_inner_values(Items(arguments)) if isinstance(v, LastMove)})

        return iter(sorted(filter(parts_of_the_move, shared), key=lambda a: -parts_of_the_move(a)))

    def _combined(self, given: list[Any], meanings: list[Meaning]) -> list[tuple[Value, ...]]:
        """List the ways to write some arguments in which all numbers of the move count alike."""
        ways = islice(product(*(self._ways(each, meanings) for each in given)), _MOST_SPELLINGS)
        return [
            way
            for way in ways
            if len({v.notation for v in with_inner_values(Items(way)) if isinstance(v, LastMove)})
            <= 1
        ]

    def _ways(self, given: Any, meanings: list[Meaning]) -> list[Value]:
        """List the parts of a convention that give one argument, at one move."""
        ways = [value for value, meant in meanings if are_alike(given, meant)]
        ways += self._outline.as_constant(given)
        if type(given) in (list, tuple) and len(given) <= _MOST_ITEMS and not ways[1:]:
            ways += [Items(each, type(given) is list) for each in self._combined(given, meanings)]
        elif is_object(given):  # It is such as `Move(row, column)` or `Player("X")`.
            kind, fields = type(given), fields_of(given)
            with suppress(KeyError, ValueError):
                parameters = inspect.signature(kind).parameters.values()
                parts = [
                    fields[p.name] for p in parameters if p.name in fields or p.default is p.empty
                ]
                if not any(map(is_object, parts)):
                    name = name_of_class(self._outline, kind)
                    ways += [Instance(name, each) for each in self._combined(parts, meanings)]
        return distinct(ways)

    def _calls_after(self, move: SeenCall, path: str) -> tuple[str, ...]:
        """Return the methods without arguments that alter an object straight after a move on it."""
        found: list[str] = []
        for call in self._game.calls[self._game.calls.index(move) + 1 :]:
            if call.parent is not move.parent or type(call.subject) is not type(move.subject):
                continue
            if call not in self._calls or call.code is move.code or call.asks_person:
                break
            if alters_its_object(call) and not arguments_of(call):
                found.append(method_path(type(call.subject), call.code.co_name, path))
        return tuple(distinct(found))


def name_of_class(outline: ProgramOutline, kind: type) -> Name:
    """Return the name by which a convention knows a class."""
    is_in_main_file = kind.__module__ == outline.modules[0].__name__
    return Name(kind.__qualname__, "" if is_in_main_file else kind.__module__)
