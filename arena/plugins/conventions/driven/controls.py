"""Working out how to enter any move in a program's own game, from a few that were entered.

Every action comes down to numbers: those in a text, the number of a button, or a click's two
coordinates. Each of them is taken to rise or fall in even steps with the row, the column or the
index of the move.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, product
from math import dist
from typing import NamedTuple

from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.position import Position
from arena.plugins.conventions.driven.boards import is_mancala
from arena.plugins.conventions.playing.notation import moves_are_columns
from arena.plugins.conventions.steering import Action
from arena.plugins.scripts.window import Area

Controls = dict[str, tuple[Action, ...]]
"""What to do for each of a game's moves."""
Measure = dict[str, int]
"""A number for each of a game's moves, such as its row."""

_TOKENS = re.compile(r"(\d+|[A-Za-z])"), re.compile(r"(\d|[A-Za-z])")
"""The two ways to split a text. In the second, "12" is a row and a column."""
_NARROWEST_CELL = 12
_MOST_SPACINGS = 30
_MOST_WAYS = 60
_MERIT_OF_SQUARES = 2
_NEARLY_THE_SAME_POINT = 12


class Example(NamedTuple):
    """A move that some actions were seen to make."""

    move: str
    actions: tuple[Action, ...]


def likeliest_controls(
    examples: Sequence[Example], failures: Sequence[Example], game: Game, areas: Sequence[Area]
) -> Controls | None:
    """Return controls that agree with some examples, and repeat nothing that has failed."""
    if len({tuple(action.kind for action in each.actions) for each in examples}) != 1:
        return None
    measures, moves = _measures(game), [each.move for each in examples]
    steps = zip(*(each.actions for each in examples), strict=True)
    fits = [_fit(dict(zip(moves, each, strict=True)), measures, areas) for each in steps]
    for parts in product(*(islice(each, _MOST_WAYS) for each in fits)):
        controls = {move: tuple(part[move] for part in parts) for move in measures[0]}
        has_failed = any(all(map(_are_alike, controls[move], tried)) for move, tried in failures)
        if not has_failed and len({*controls.values()}) == len(controls):
            return controls
    return None


def _are_alike(one: Action, other: Action) -> bool:
    is_near = one.kind == "click" and dist(one.numbers, other.numbers) < _NEARLY_THE_SAME_POINT
    return is_near or one == other


def _measures(game: Game) -> list[Measure]:
    """List the ways to number a game's moves from 0: by row, by column or by cell, either way."""
    start = Position(game, game.usual_start)
    if is_mancala(game) or moves_are_columns(game):
        moves = start.legal_moves()
        return [{move: at for at, move in enumerate(each)} for each in (moves, moves[::-1])]
    height, width = game.rules.board_shape()
    cells = {}
    for row, column in product(range(height), range(width)):
        with suppress(InputError):
            cells[start.move_at(row=row, column=column)] = row, column
    rows = [
        {m: r for m, (r, _) in cells.items()},
        {m: height - 1 - r for m, (r, _) in cells.items()},
    ]
    columns = [
        {m: c for m, (_, c) in cells.items()},
        {m: width - 1 - c for m, (_, c) in cells.items()},
    ]
    indexes = [
        {move: outer[move] * length + inner[move] for move in cells}
        for lines, along, length in ((rows, columns, width), (columns, rows, height))
        for outer, inner in product(lines, along)
    ]
    return [rows[0], columns[0], rows[1], columns[1], *indexes]


def _fit(
    seen: dict[str, Action], measures: list[Measure], areas: Sequence[Area]
) -> Iterator[dict[str, Action]]:
    """Yield the ways to extend one action of each example to every move."""
    first, moves = next(iter(seen.values())), [*measures[0]]
    if first.kind == "click":
        yield from _fit_clicks(seen, measures, areas)
    elif first.kind == "press":
        for numbers in _fit_numbers({m: each.numbers[0] for m, each in seen.items()}, measures):
            yield {move: Action("press", "", (numbers[move],)) for move in moves}
    elif first.kind in ("type", "key"):
        for texts in _fit_texts({move: each.text for move, each in seen.items()}, measures):
            yield {move: Action(first.kind, texts[move]) for move in moves}


def _fit_numbers(seen: Measure, measures: list[Measure]) -> list[Measure]:
    """List the measures that give some numbers once they are shifted, the least shifted first."""
    fits = []
    for measure in measures:
        shifts = {number - measure[move] for move, number in seen.items()}
        if len(shifts) == 1 and (shift := shifts.pop()) >= 0:
            fits.append((shift, {move: number + shift for move, number in measure.items()}))
    return [measure for _, measure in sorted(fits, key=lambda fit: max(fit[0], 1))]


def _fit_texts(seen: dict[str, str], measures: list[Measure]) -> Iterator[dict[str, str]]:
    """Yield the ways to write every move like some texts, such as "b3" or "2, 3"."""
    for pattern in _TOKENS:
        pieces = {move: pattern.split(text) for move, text in seen.items()}
        if len({len(each) for each in pieces.values()}) > 1:
            continue
        places = range(len(next(iter(pieces.values()))))
        options = [
            _fit_piece({m: each[at] for m, each in pieces.items()}, measures) for at in places
        ]
        for parts in product(*options):
            yield {move: "".join(part[move] for part in parts) for move in measures[0]}
        if not any(re.search(r"\d\d", text) for text in seen.values()):
            return


def _fit_piece(seen: dict[str, str], measures: list[Measure]) -> list[dict[str, str]]:
    """List the ways to extend a number, a letter or what stands between them to every move."""
    first = next(iter(seen.values()))
    write: Callable[[int], str]
    if all(map(str.isdecimal, seen.values())):
        numbers, write = {move: int(text) for move, text in seen.items()}, str
    elif all(map(str.isalpha, seen.values())):
        a = ord("A" if first.isupper() else "a")
        numbers = {move: ord(text) - a for move, text in seen.items()}
        write = partial(_letter, a)
    else:
        return [dict.fromkeys(measures[0], first)]
    return [{m: write(n) for m, n in each.items()} for each in _fit_numbers(numbers, measures)]


def _letter(first: int, number: int) -> str:
    return chr(first + number)


class _Spacing(NamedTuple):
    """A guess at where the rows or the columns of a board are, along one side of a window."""

    merit: float
    step: int
    middles: Measure


def _fit_clicks(
    seen: dict[str, Action], measures: list[Measure], areas: Sequence[Area]
) -> Iterator[dict[str, Action]]:
    """Yield the ways to click in the middle of every cell, or of every column or pit."""
    _, height, number = [*seen.values()][-1].numbers
    if number >= len(areas):
        return
    lines = measures[:4]
    across, down = (
        [
            spacing
            for each in lines
            for spacing in _spacings(
                {m: a.numbers[axis] for m, a in seen.items()}, each, areas[number], axis
            )
        ]
        for axis in (0, 1)
    )
    if len(lines) < 4:  # The moves lie side by side, so one height will do for all.
        down = [_Spacing(0, 0, dict.fromkeys(lines[0], height))]

    def merit(pair: tuple[_Spacing, _Spacing]) -> float:
        return pair[0].merit + pair[1].merit + _MERIT_OF_SQUARES * (pair[0].step == pair[1].step)

    for xs, ys in sorted(product(across, down), key=merit, reverse=True):
        yield {m: Action("click", "", (xs.middles[m], ys.middles[m], number)) for m in lines[0]}


def _spacings(points: Measure, lines: Measure, area: Area, axis: int) -> list[_Spacing]:
    """List the likeliest places for a board's lines, such that each point lies in its own line.

    A guess has merit if shapes are drawn in the middle of its lines, if the board begins at the
    window's edge or is centred in it, and if the board is large.
    """
    count, length = max(lines.values()) + 1, area.size[axis]
    drawn = {spot[axis] for spot in area.spots}
    near_a_shape = {at + error for at in drawn for error in (-1, 0, 1)}
    found = []
    for step in range(_NARROWEST_CELL, length // (count - 1) + 1):
        offsets = [point - step * lines[move] for move, point in points.items()]
        span = step * (count - 1)
        low = max(max(offsets) - step // 2, 0)
        high = min(min(offsets) + step // 2, length - span)
        usual = {step // 2, (length - span) // 2}
        for first in {(low + high) // 2, *usual, *drawn}:
            if low <= first <= high:
                shapes = len(near_a_shape.intersection(range(first, first + span + 1, step)))
                is_inside = step // 2 <= first <= length - span - step // 2
                merit = max(shapes, 1) + (first in usual) + is_inside + span / length
                found.append((merit + (step % 5 == 0) / 2, step, first))
    return [
        _Spacing(merit, step, {move: first + step * line for move, line in lines.items()})
        for merit, step, first in sorted(found, reverse=True)[:_MOST_SPACINGS]
    ]
