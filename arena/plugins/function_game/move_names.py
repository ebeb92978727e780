"""The names of a function game's moves: those that its `move_text` gives, or else Arena's own."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import product
from typing import TypeAlias

from arena.core.errors import RulesError
from arena.core.move_codes import PlainMove
from arena.core.rules import Cells
from arena.plugins.function_game.board_type import shown
from arena.plugins.function_game.call import Call
from arena.plugins.function_game.functions import GameFunctions

LONGEST_NAME = 40
NameCell: TypeAlias = Callable[[int, int], str | None]
"""Gives the name of the cell in a row and a column, or None if that is off the board."""


class MoveNames:
    """Names the moves of one game."""

    def __init__(self, functions: GameFunctions, name_cell: NameCell) -> None:
        self._functions, self._name_cell = functions, name_cell
        self._has_own_names = bool(functions.optional("move_text"))
        self._takes_player = self._has_own_names and functions.takes("move_text", 3)
        self._default_names: dict[int, str] = {}

    def of_legal_moves(self, cells: Cells, player: int) -> dict[str, int]:
        """Map the name of each legal move to its code. Raise `RulesError` if two have one name."""
        codes, known = self._functions.moves(cells, player), self._default_names
        named = {known.get(code) or self.name(cells, player, code): code for code in codes}
        if len(named) < len(codes):
            raise self._shared_name(cells, player, codes)
        return named

    def name(self, cells: Cells, player: int, code: int) -> str:
        """Return the name of the legal move with this code."""
        move = self._functions.decode(code)
        if not self._has_own_names:
            return self._default_names.setdefault(code, default_name(move, self._name_cell))
        call = self._call(cells, player, move)
        name = call.make(self._functions.form.board_of(cells))
        is_word = isinstance(name, str) and name.replace(",", " ").split() == [name]
        if not (is_word and name.isprintable() and len(name) <= LONGEST_NAME):
            remedy = f"A name is text of at most {LONGEST_NAME} characters, with no space or comma."
            raise call.fault(f"gave {shown(name)}", remedy)
        return str(name)

    def read(self, name: str, legal: Iterable[PlainMove]) -> PlainMove | None:
        """Return the move, legal or not, that Arena would give this name, or else None.

        It must be of the same kind as one of the `legal` moves: a number, a cell, or two cells.
        """
        move: PlainMove
        if re.fullmatch("-?[0-9]{1,9}", name):
            move = int(name)
        elif (cells := _cell_names_in(name)) and not self.is_off_board(name):
            move = tuple(number for cell in cells for number in self._cells_by_name[cell])
        else:
            return None
        return move if _length(move) in map(_length, legal) else None

    def is_off_board(self, name: str) -> bool:
        """Whether a move's name has the form of one cell or two, and the board lacks one."""
        return any(cell not in self._cells_by_name for cell in _cell_names_in(name))

    @cached_property
    def _cells_by_name(self) -> dict[str, tuple[int, int]]:
        rows, columns = self._functions.shape
        cells = product(range(rows), range(columns))
        return {name: cell for cell in cells if (name := self._name_cell(*cell))}

    def _call(self, cells: Cells, player: int, move: PlainMove) -> Call:
        arguments = (move, player) if self._takes_player else (move,)
        return self._functions.prepared("move_text", cells, player, *arguments, move=move)

    def _shared_name(self, cells: Cells, player: int, codes: list[int]) -> RulesError:
        """Return the error about the first move that has the name of an earlier one."""
        functions, earlier = self._functions, dict[str, PlainMove]()
        for code in codes:
            name, move = self.name(cells, player, code), functions.decode(code)
            if name in earlier:
                break
            earlier[name] = move
        if earlier[name] == move:
            problem, remedy = f"gave the move {move} twice", "List each move once."
            return functions.fault("moves", cells, player, problem, player, remedy=remedy)
        problem = f"gave the name {shown(name)} to both {earlier[name]} and {move}"
        return self._call(cells, player, move).fault(problem, "Each move needs a name of its own.")


def _cell_names_in(name: str) -> list[str]:
    """Split a name such as `c3` or `a2-a3` into its cells. Any other kind of name has none."""
    cells = re.fullmatch("([a-z]{1,2}[0-9]+)(?:-?([a-z]{1,2}[0-9]+))?", name.lower())
    return [cell for cell in cells.groups() if cell] if cells else []


def _length(move: PlainMove) -> int | None:
    return None if isinstance(move, int) else len(move)


def default_name(move: PlainMove, name_cell: NameCell) -> str:
    """Name a move: `3` for a number, `c3` for a row and a column, and `a2a3` for two cells.

    The empty tuple is `pass`. Any other is written as `1:2:3`, as is one that is off the board.
    """
    if isinstance(move, int):
        return str(move)
    if len(move) in (2, 4):
        names = [name_cell(*move[first : first + 2]) for first in range(0, len(move), 2)]
        if None not in names:
            return "".join(map(str, names))
    if len(move) == 1:
        return f"{move[0]}:"  # It is not the same move as the number alone.
    return ":".join(map(str, move)) or "pass"


def mixed_pairs_warning(moves: Iterable[PlainMove], name_cell: NameCell) -> str:
    """Warn if some pairs among these moves are named as cells and some are not, or else return "".

    Such pairs probably mean something else, such as a pile and a count. A pair with a negative
    number is no sign of that, since `(-1, -1)` is a common way to write a pass.
    """
    pairs = [move for move in moves if isinstance(move, tuple) and len(move) == 2]
    on_board = [pair for pair in pairs if name_cell(*pair)]
    off_board = [pair for pair in pairs if min(pair) >= 0 and not name_cell(*pair)]
    if not (on_board and off_board):
        return ""
    cell, other = on_board[0], off_board[0]
    return (
        f"has moves that are named in two ways: {cell} is {default_name(cell, name_cell)}, as if "
        f"it were a row and a column, but {other} is {default_name(other, name_cell)}, since there "
        "is no such cell. Add move_text(board, move) to name the moves, and cells(board, move) to "
        "say which cells a player clicks."
    )


def respelled(text: str, names: Iterable[str]) -> str:
    """Return the one name that `text` spells, in either case or with a hyphen as in `a2-a3`."""
    spellings = {text.lower(), re.sub(r"(?<=\d)-(?=[a-z])", "", text.lower())}
    matches = [name for name in names if name.lower() in spellings]
    return matches[0] if len(matches) == 1 else text
