"""Recognising the counts that a program was seen to keep beside its board.

They can be worked out from any position, so a program that keeps them needs no replay.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

from arena.core.position import Position, game_of
from arena.plugins.conventions.convention import (
    BoardForm,
    BySide,
    Heights,
    Instance,
    Items,
    LegalMoves,
    MovesPlayed,
    Name,
    Notation,
    Role,
    Style,
    Value,
)
from arena.plugins.conventions.playing.calling import make_value
from arena.plugins.conventions.playing.notation import moves_are_columns, notations_for
from arena.plugins.conventions.program.introspection import is_array, leaves_of
from arena.plugins.conventions.program.likeness import are_alike
from arena.plugins.conventions.trying.choices import Choice

_STEPS_OF_A_COUNTER = 1, 2, -1, -2
"""It counts up or down, and may count the opponent's move too."""

Sample = tuple[Any, Any]
"""A board, and the value that a variable had beside it."""
ROUND = Instance(Name("add", "operator"), (Role.MOVERS_PIECES, 1))
"""The number of the move that the player is about to make, in a game in which each adds a piece.

The second player finds as many of its opponent's pieces, but the first finds one fewer.
"""


def heights_in(
    samples: Sequence[Any], positions: Sequence[Position], code: ModuleType, form: BoardForm
) -> list[Choice]:
    """Return the choices for a list or an array that says how full each column is, or else []."""
    if not moves_are_columns(game_of(positions[0])):
        return []
    rows = len(positions[0].board)
    for heights in (Heights(0), Heights(-1), Heights(rows - 1, -1), Heights(rows, -1)):
        made = (make_value(code, form, each, heights) for each in positions)
        if all(map(are_alike, made, samples)):
            array = Instance(Name("array", "numpy"), (heights,))
            return [Choice(array if is_array(samples[0]) else heights)]
    return []


def open_columns_in(
    samples: Sequence[Any], positions: Sequence[Position], code: ModuleType, form: BoardForm
) -> list[Choice]:
    """Return the choices for a list or a set of the columns that are not full, or else []."""
    for base in (0, 1):
        columns: Value = LegalMoves(Notation(Style.COLUMN, base))
        if type(samples[0]) is set:
            columns = Instance(Name("set", "builtins"), (columns,))
        made = (make_value(code, form, each, columns) for each in positions)
        if all(map(are_alike, made, samples)):
            return [Choice(columns)]
    return []


def own_moves_in(
    samples: Sequence[Any], positions: Sequence[Position], code: ModuleType, form: BoardForm
) -> list[Choice]:
    """Return the choices for a number that takes one step at each of the agent's moves, or []."""
    if len(samples) < 2 or any(type(each) is not int for each in samples):
        return []
    moves = MovesPlayed(notations_for(game_of(positions[0]), form)[0], Role.MOVER)
    count = Instance(Name("len", "builtins"), (moves,))
    counts = [make_value(code, form, each, count) for each in positions]
    for step in _STEPS_OF_A_COUNTER:
        starts = {sample - step * made for sample, made in zip(samples, counts, strict=True)}
        if len(starts) == 1:
            steps = count if step == 1 else Instance(Name("mul", "operator"), (step, count))
            [start] = starts
            return [Choice(Instance(Name("add", "operator"), (start, steps)) if start else steps)]
    return []


def pieces_in(
    samples: Sequence[Sample], others: Sequence[Sample], marks: Sequence[Any], seat: int
) -> list[Choice]:
    """Return the choices for a count of one player's pieces, or a pair of counts, or else [].

    In the `samples`, taken when the player in `seat` was to move, both may have had as many. The
    `others`, from the rest of the game, then decide whose pieces are counted.
    """
    first = samples[0][1]
    keys: list[Any] = [None]
    if type(first) in (list, tuple, dict) and len(first) == 2:
        keys = [*first] if type(first) is dict else [0, 1]

    def is_counted(sample: Sample, key: Any, player: int) -> bool:
        board, value = sample
        with suppress(LookupError, TypeError):
            count = value if key is None else value[key]
            return type(count) is not bool and are_alike(
                count, sum(are_alike(cell, marks[player]) for cell in leaves_of(board))
            )
        return False

    owners = []
    for key in keys:
        fitting = [p for p in (0, 1) if all(is_counted(each, key, p) for each in samples)]
        votes = [sum(is_counted(each, key, p) for each in others) for p in fitting]
        if not votes or votes.count(max(votes)) > 1 or not isinstance(key, int | str | None):
            return []
        owners.append(fitting[votes.index(max(votes))])

    def written(count_for: Callable[[int], Value]) -> Value:
        counts = tuple(map(count_for, owners))
        if type(first) is dict:
            pairs = Items(tuple(map(Items, zip(keys, counts, strict=True))))
            return Instance(Name("dict", "builtins"), (pairs,))
        return counts[0] if keys == [None] else Items(counts, type(first) is list)

    roles = Role.MOVERS_PIECES, Role.OPPONENTS_PIECES
    return [
        Choice(written(lambda owner: roles[owner != seat]), fixes_the_side=True),
        Choice(written(lambda owner: BySide(roles[owner], roles[1 - owner])), 1),
    ]
