"""Finding the moves that lead from one position to a board that a program shows later."""

from collections.abc import Iterator
from functools import lru_cache

from arena.core.position import Position, position_after
from arena.plugins.conventions.convention import BoardForm, Shape
from arena.plugins.conventions.playing.boards import sides
from arena.plugins.conventions.playing.notation import PASS

Owners = tuple[tuple[int | None, ...], ...]
"""For each row and column, the player who has a piece there, or None."""

_MOST_NEW_PIECES = 5
"""More moves than this are not looked for between one board and the next."""
_MOST_SOWINGS = 7


def position_with(owners: Owners, start: Position) -> Position | None:
    """Return the position whose cells have certain owners, if a few moves lead to it.

    If the player to move must then pass, that is done too.
    """
    return _position_with(owners, start, start.history)


@lru_cache(1024)
def _position_with(owners: Owners, start: Position, _history: object) -> Position | None:
    wanted, tried = [*map(list, owners)], set()

    def search(position: Position) -> Position | None:
        now = position.grid(None, first=0, second=1)
        if now == wanted:
            return after_forced_pass(position)
        new = [
            (row, column)
            for row, cells in enumerate(wanted)
            for column, owner in enumerate(cells)
            if owner is not None and now[row][column] is None
        ]
        if position in tried or position.outcome or len(new) > _MOST_NEW_PIECES:
            return None
        tried.add(position)
        for move in [*(position.move_at(row=row, column=column) for row, column in new), PASS]:
            after = position_after(position, move)
            if after is None or _has_a_piece_beyond(after, owners):
                continue
            if (found := search(after)) is not None:
                return found
        return None

    return search(start)


def _has_a_piece_beyond(position: Position, wanted: Owners) -> bool:
    """Tell whether a position has a piece on a cell that should be empty."""
    return any(
        cell != "." and owner is None
        for cells, owners in zip(position.board, wanted, strict=True)
        for cell, owner in zip(cells, owners, strict=True)
    )


def after_forced_pass(position: Position) -> Position:
    """Return the position after a pass if that is the only move, and otherwise the same one."""
    return position.play(PASS) if position.legal_moves() == [PASS] else position


def within_two_turns(start: Position) -> list[tuple[Position, list[list[int]]]]:
    """List a mancala position and those up to the end of its opponent's next turn, nearest first.

    With each come the seeds of the first player's side and of the second's.
    """
    return _within_two_turns(start, start.history)


@lru_cache(32)
def _within_two_turns(start: Position, _history: object) -> list[tuple[Position, list[list[int]]]]:
    found, latest = [start], [(start, 0)]
    for _ in range(_MOST_SOWINGS):
        latest = [
            (after, turns + (after.player != position.player))
            for position, turns in latest
            if turns < 2
            for after in children_of(position)
        ]
        found += [position for position, _ in latest]
    return [(each, sides(BoardForm(Shape.RING), each, 0)) for each in found]


def children_of(position: Position) -> Iterator[Position]:
    """Yield the position after each legal move."""
    return map(position.play, position.legal_moves())
