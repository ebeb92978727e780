"""Following a game on a program's own board.

A `BoardView` is right if, through it, the boards in a transcript show one legal game.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, permutations, product

from arena.core.board_layout import PITS
from arena.core.game import Game
from arena.core.position import Position, game_of, line_to
from arena.plugins.conventions.own_game.transcript import Scene
from arena.plugins.conventions.own_game.variables import Marks
from arena.plugins.conventions.playing.boards import holes, shapes_for
from arena.plugins.conventions.playing.reaching import position_with, within_two_turns
from arena.plugins.conventions.steering import BoardView

_MOST_VALUES = 4
"""Beside the players' marks, cells may come to hold the empty mark and one for a legal move."""
_MOST_SPARE_LINES = 2


def is_mancala(game: Game) -> bool:
    """Tell whether a game's cells hold seeds, and not pieces."""
    return game.layout is not None and game.layout.style == PITS


def position_shown(board: Marks, view: BoardView, seat: int, earlier: Position) -> Position | None:
    """Return the position on a program's board, if a few moves lead to it from an earlier one.

    `seat` is 0 if the program is the first player, and 1 if it is the second.
    """
    if len(board) <= max(view.indexes):
        return None
    if is_mancala(game_of(earlier)):
        return _mancala_position(board, view, seat, earlier)
    players = dict(zip(view.marks, (seat, 1 - seat), strict=True))
    owners = [players.get(board[at]) for at in view.indexes]
    width = len(earlier.board[0])
    rows = tuple(tuple(owners[at : at + width]) for at in range(0, len(owners), width))
    return position_with(rows, earlier)


def _mancala_position(
    board: Marks, view: BoardView, seat: int, earlier: Position
) -> Position | None:
    counts = [board[at].removesuffix(".0") if at >= 0 else "" for at in view.indexes]
    half = len(counts) // 2
    sides = counts[:half], counts[half:]
    if all(map(str.isdecimal, counts)) and any({*each[:-1]} == {"0"} for each in sides):
        # The game is over, and the program may have left the last seeds in their pits.
        counts = [c for each in sides for c in (*"0" * (half - 1), str(sum(map(int, each))))]
    for position, seeds in within_two_turns(earlier):
        pairs = zip(counts, seeds[seat] + seeds[1 - seat], strict=True)
        if all(count in ("", str(expected)) for count, expected in pairs):
            return position
    return None


def games_in(scenes: Sequence[Scene], game: Game) -> Iterator[tuple[BoardView, list[Position]]]:
    """Yield each view through which some scenes show a game, with the position in each scene.

    The views take the program for the first player. A list of positions ends early if the board
    then shows something else. A scene without that board is given the position before it.
    """
    tried = set()
    for variable, part in dict.fromkeys(key for scene in scenes for key in scene.boards):
        boards = tuple(scene.boards.get((variable, part)) for scene in scenes)
        if boards in tried:
            continue
        tried.add(boards)
        for indexes, marks in _readings([each for each in boards if each], game):
            view = BoardView(variable, part, indexes, marks)
            positions = _follow(boards, view, Position(game, game.usual_start))
            if len({each.player for each in line_to(positions[-1])[:-1]}) == 2:
                yield view, positions


def _follow(boards: Sequence[Marks | None], view: BoardView, start: Position) -> list[Position]:
    positions, has_begun = [start], False
    for board in boards:
        shown = position_shown(board, view, 0, positions[-1]) if board else None
        if board and has_begun and not shown:
            break
        has_begun |= bool(shown)
        positions.append(shown or positions[-1])
    return positions[1:]


def _readings(boards: list[Marks], game: Game) -> Iterator[tuple[tuple[int, ...], Marks]]:
    """Yield the `indexes` and the `marks` that a view of some copies of one board may have."""
    changes = (zip(a, b, strict=False) for a, b in pairwise(boards))
    values = [*dict.fromkeys(new for old, new in chain(*changes) if new != old)]
    size = len(boards[-1])
    if is_mancala(game):
        yield from ((each, ()) for each in _mancala_layouts(size, game) if values)
    elif len(values) <= _MOST_VALUES:
        commonest = max(boards[0], key=boards[0].count)
        marks = [each for each in dict.fromkeys([*values, *boards[-1]]) if each != commonest]
        pairs = permutations(marks[:_MOST_VALUES], 2) if values else ()
        yield from product(_grid_layouts(size, *game.rules.board_shape()), pairs)


def _grid_layouts(size: int, height: int, width: int) -> Iterator[tuple[int, ...]]:
    """Yield the ways to keep a grid in a list of some size, with a spare item, line or border."""
    cells = [*product(range(height), range(width))]
    ways: list[tuple[int, int, int]] = []  # The first cell, and the steps down and across.
    if size == len(cells) + 1:
        ways += [(1, width, 1), (0, width, 1)]
    for spare in range(_MOST_SPARE_LINES + 1):
        if size == (height + spare) * (width + spare):
            rows, columns = (width + spare, 1), (1, height + spare)
            for down, across in (rows,) if height == width else (rows, columns):
                ways.append((down + across if spare else 0, down, across))
                ways += [(0, down, across)] if spare == 1 else []
    for first, down, across in ways:
        yield tuple(first + row * down + column * across for row, column in cells)
        yield tuple(first + (height - 1 - row) * down + column * across for row, column in cells)


def _mancala_layouts(size: int, game: Game) -> list[tuple[int, ...]]:
    """List the ways to keep the pits and the stores in a list of some size."""
    pits = game.rules.board_shape()[1] - 1
    layouts = []
    for shape, first_side in product(shapes_for(game), (0, 1)):
        order = [*chain(*holes(shape, pits))]
        wanted = product((first_side, 1 - first_side), range(pits + 1))
        if (spare := size - len(order)) in (0, 1):
            layouts.append(tuple(order.index(h) + spare if h in order else -1 for h in wanted))
    return [*dict.fromkeys(layouts)]


def with_sides_swapped(view: BoardView) -> BoardView:
    """Return a view that takes the person's pieces, or pits, for the program's."""
    if view.marks:
        return view._replace(marks=view.marks[::-1])
    half = len(view.indexes) // 2
    return view._replace(indexes=view.indexes[half:] + view.indexes[:half])
