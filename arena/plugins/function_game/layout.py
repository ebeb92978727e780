"""How a function game is drawn and clicked on, worked out from what its file offers.

A file may give `view`, `cells`, `PIECES` and `LOOK`, or none of them. What it leaves unsaid is
learnt from a short sample of seeded random play. That is done once, so the look of a game never
changes while it is played, and is the same in every process.
"""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from arena.core.board_layout import OPEN, PITS, BoardLayout, Cell, Rows, column_name
from arena.core.errors import InputError, RulesError, printable, suggest
from arena.core.game import Game
from arena.core.move_codes import PlainMove
from arena.core.scores import IN_PLAY
from arena.plugins.function_game.board_type import shown, whole_number
from arena.plugins.function_game.functions import GameFunctions
from arena.plugins.function_game.view import View, rows_from, shape_of
from arena.plugins.watchdog import HungError
from arena.search.function_rules import FunctionState

SUB_BOARDS = "sub-boards"
LOOKS = ("squares", "chequered", "lines", PITS, SUB_BOARDS)
"""What a file's `LOOK` may be, with the default first. Each is the name of a style of board."""
SAMPLE_PLIES = 200
LONGEST_PIECE = 12
"""A piece's text is cut after this many characters."""

_DISCS = {0: ".", 1: "X", 2: "O"}
_SIGNED_DISCS = {0: ".", 1: "X", -1: "O"}
_EMOJI_SELECTORS = str.maketrans("", "", "\N{VARIATION SELECTOR-15}\N{VARIATION SELECTOR-16}")


class _Ply(NamedTuple):
    """One move of the sample of random play."""

    state: FunctionState
    code: int
    after: FunctionState


class Drawing:
    """Turns a function game's states into rows of text, and its moves into cells to click."""

    def __init__(self, game: Game[FunctionState], functions: GameFunctions) -> None:
        self._game, self._functions = game, functions
        self._view = View(functions, game.usual_start)
        self._look = self._read_look()
        self._own_pieces = _read_pieces(getattr(functions.module, "PIECES", None))
        self._latest_names: tuple[FunctionState | None, Mapping[str, int]] = None, {}

    # The cells' contents.

    def rows(self, state: FunctionState) -> Rows:
        """Return the text of each cell that is drawn. A number with no piece stands for itself."""
        pieces = self._pieces
        rows = [tuple(pieces.get(n) or str(n) for n in row) for row in self._view.of(state)]
        if pieces and all(len(cell) == 1 for row in rows for cell in row):
            return tuple(map("".join, rows))
        return tuple(rows)

    @cached_property
    def marks(self) -> tuple[str, str]:
        """The text of each player's piece, or "" where there is none that is that player's own."""
        pieces = self._pieces
        first, second = pieces.get(1, ""), pieces.get(2, pieces.get(-1, ""))
        if first == second:
            return "", ""
        return "" if first == "." else first, "" if second == "." else second

    @cached_property
    def _pieces(self) -> Mapping[int, str]:
        """The text for each number. It is empty in a game that is drawn as numbers."""
        if self._look == PITS:
            return {}
        if self._own_pieces is not None:
            return {0: ".", **self._own_pieces}
        numbers: set[int] = set()
        for state in self._sampled_states():
            numbers.update(*self._view.of(state))
            if max(map(abs, numbers)) > 2:
                return {}
        return _SIGNED_DISCS if -1 in numbers and 2 not in numbers else _DISCS

    def sub_boards(self, state: FunctionState) -> tuple[str, ...]:
        """Return the map that `BoardLayout.sub_boards` describes."""
        if self._look != SUB_BOARDS:
            return ()
        winners = rows_from(self._functions, "sub_board_winners", state)
        (height, width), (down, across) = self._view.shape, shape_of(winners)
        if height % down or width % across:
            problem = f"gave {down} by {across} numbers"
            remedy = f"That many equal boards do not fill the {height} by {width} that are drawn."
            about = "sub_board_winners", state.cells, state.player + 1
            raise self._functions.fault(*about, problem, remedy=remedy)
        marks = [[str(each) if each in (1, 2) else "." for each in row] for row in winners]
        for code in self._legal_codes(state):
            for row, column in self._cells_of_code(state, code)[:1]:
                marks[row * down // height][column * across // width] = OPEN
        return tuple(map("".join, marks))

    # The moves' cells.

    def cells_of(self, state: FunctionState, move: str) -> list[Cell]:
        """Return the cells to click, in order, for the legal move with this name."""
        return self._cells_of_code(state, self._codes_by_name(state)[move])

    def cell_name(self, row: int, column: int) -> str | None:
        """Return the name, such as `c3`, of a cell of the board, or None if it is not drawn."""
        columns, rows = self._lettered_labels
        drawn = self._cells_on_path((row, column))
        return columns[drawn[0][1]] + rows[drawn[0][0]] if drawn else None

    def move_at(self, row: int | None, column: int) -> str | None:
        """Return a cell's name, if the game's first moves are all named after their one cell."""
        if row is None or not self._moves_are_named_cells:
            return None
        columns, rows = self._labels
        return columns[column] + rows[row]

    def _codes_by_name(self, state: FunctionState) -> Mapping[str, int]:
        """Return a state's legal moves. A page asks about each in turn, so the latest are kept."""
        known, names = self._latest_names
        if known != state:
            names = self._game.legal_moves(state)
            self._latest_names = state, names
        return names

    def _cells_of_code(self, state: FunctionState, code: int) -> list[Cell]:
        move = self._functions.decode(code)
        if self._functions.optional("cells"):
            return self._own_cells(state, move)
        if _is_a_path(move):
            return self._cells_on_path(move)
        if not self._each_move_changes_one_cell:
            return []
        changed = self._changed_cells(state, self._game.rules.play(state, code))
        return changed if len(changed) == 1 else []

    def _own_cells(self, state: FunctionState, move: PlainMove) -> list[Cell]:
        """Ask the file's `cells`, and check its answer."""
        functions, player, (height, width) = self._functions, state.player + 1, self._view.shape
        arguments = (move, player) if self._cells_takes_player else (move,)
        call = functions.prepared("cells", state.cells, player, *arguments, move=move)
        given = call.make(functions.form.board_of(state.cells))
        cells = _as_cells(given, is_one_row=height == 1)
        if cells is None:
            remedy = "It must give a list of (row, column), or [] for a move that gets a button."
            raise call.fault(f"gave {shown(given)}", remedy)
        for row, column in cells:
            if not (0 <= row < height and 0 <= column < width):
                remedy = f"Count from (0, 0), in the {height} by {width} cells that are drawn."
                raise call.fault(f"gave the cell {row, column}, which is off the board", remedy)
        return cells

    @cached_property
    def _cells_takes_player(self) -> bool:
        return self._functions.takes("cells", 3)

    def _cells_on_path(self, move: Any) -> list[Cell]:
        """Read a move as rows and columns of the board, and find where those cells are drawn."""
        rows, columns = self._view.origins or map(range, self._view.shape)
        # A move from a cell to itself takes one click.
        path = [cell for cell, _ in groupby(zip(move[::2], move[1::2], strict=True))]
        if all(row in rows and column in columns for row, column in path):
            return [(rows.index(row), columns.index(column)) for row, column in path]
        return []

    def _changed_cells(self, state: FunctionState, after: FunctionState) -> list[Cell]:
        (height, width), was, now = self._view.shape, self._view.of(state), self._view.of(after)
        return [(r, c) for r in range(height) for c in range(width) if was[r][c] != now[r][c]]

    @cached_property
    def _each_move_changes_one_cell(self) -> bool:
        """Whether a move that names no cell can be told by the one cell that it changes."""
        return all(
            len(self._changed_cells(ply.state, ply.after)) <= 1
            for ply in self._sample
            if not _is_a_path(self._functions.decode(ply.code))
        )

    @cached_property
    def _moves_are_named_cells(self) -> bool:
        start, (columns, rows) = self._game.usual_start, self._labels
        if not (columns and rows):
            return False
        return all(
            [columns[column] + rows[row] for row, column in self.cells_of(start, move)] == [move]
            for move in self._codes_by_name(start)
        )

    # The layout.

    def layout(self) -> BoardLayout:
        """Return the board's style and labels, with the means to play on it by clicking."""
        columns, rows = self._labels
        return _FunctionLayout(
            style=self._look,
            column_labels=columns,
            row_labels=rows,
            cell_labels=self._pit_labels() if self._look == PITS else {},
            marks=self.marks,
            has_discs=self._own_pieces is None,
            drawing=self,
        )

    @cached_property
    def _labels(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The labels of the columns and of the rows, chosen to match the names of the moves."""
        functions, (height, width) = self._functions, self._view.shape
        if self._look == PITS:
            return (), ()
        first_moves = map(functions.decode, self._legal_codes(self._game.usual_start))
        if functions.optional("move_text") or any(isinstance(move, tuple) for move in first_moves):
            return self._lettered_labels
        # A move that is named by a bare number is most often an index of a column or a flat list.
        rows, columns = self._view.origins or (range(height), range(width))
        return tuple(map(str, columns)), tuple(map(str, rows)) if height > 1 else ()

    @cached_property
    def _lettered_labels(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """A letter for each column that is drawn and a number for each row, from `a` and `1`."""
        height, width = self._view.shape
        from_bottom = getattr(self._functions.module, "ROWS_FROM_BOTTOM", False)
        numbers = range(height, 0, -1) if from_bottom else range(1, height + 1)
        return tuple(map(column_name, range(width))), tuple(map(str, numbers))

    def _pit_labels(self) -> dict[Cell, str]:
        """Label each pit with the name of the move that a click on it makes."""
        labels: dict[Cell, str] = {}
        for ply in self._sample:
            for name, code in self._game.legal_moves(ply.state).items():
                if len(cells := self._cells_of_code(ply.state, code)) == 1:
                    labels.setdefault(cells[0], name)
            if len(labels) == 2 * (self._view.shape[1] - 1):
                break
        return labels

    def _read_look(self) -> str:
        look = getattr(self._functions.module, "LOOK", LOOKS[0])
        if not isinstance(look, str) or look not in LOOKS:
            raise InputError(f"LOOK is {shown(look)}. {suggest(str(look), LOOKS)}")
        height, width = self._view.shape
        if look == PITS and (height != 2 or width < 2):
            raise InputError(
                f'LOOK is "pits", but {height} by {width} cells are drawn. Let view(board) give '
                "two rows: a store and then pits on top, and pits and then a store below."
            )
        if look == SUB_BOARDS and not self._functions.optional("sub_board_winners"):
            raise InputError(
                'LOOK is "sub-boards", which needs a function sub_board_winners(board). It gives '
                "rows with a number for each small board: 1 or 2 for its winner, or else 0."
            )
        return look

    # The sample of random play.

    def _legal_codes(self, state: FunctionState) -> list[int]:
        if self._game.rules.result(state) != IN_PLAY:
            return []
        return self._functions.moves(state.cells, state.player + 1)

    def _sampled_states(self) -> Iterator[FunctionState]:
        """Yield the start, and only then play the sample, as the start is often enough."""
        yield self._game.usual_start
        yield from (ply.after for ply in self._sample)

    @cached_property
    def _sample(self) -> list[_Ply]:
        """`SAMPLE_PLIES` moves of random games, or fewer if the rules fail on the way."""
        rules, start = self._game.rules, self._game.usual_start
        chance, state = random.Random(0), start
        plies: list[_Ply] = []
        try:
            while len(plies) < SAMPLE_PLIES and (codes := self._legal_codes(state)):
                code = chance.choice(codes)
                plies.append(_Ply(state, code, after := rules.play(state, code)))
                state = after if rules.result(after) == IN_PLAY else start
        except HungError:
            raise
        except RulesError:
            pass  # A game that reaches the fault will report it. Other boards can still be drawn.
        return plies


@dataclass(frozen=True, kw_only=True)
class _FunctionLayout(BoardLayout):
    """The layout of a function game, which puts each question to the game's `Drawing`."""

    drawing: Drawing = field(compare=False, repr=False)

    def sub_boards(self, state: FunctionState) -> tuple[str, ...]:
        return self.drawing.sub_boards(state)

    def cells_of(self, state: FunctionState, move: str) -> list[Cell]:
        return self.drawing.cells_of(state, move)

    def move_at(self, row: int | None, column: int) -> str | None:
        return self.drawing.move_at(row, column)


def _is_a_path(move: PlainMove) -> bool:
    """Tell whether a move can be read as cells: a row and a column, and perhaps more of each."""
    return isinstance(move, tuple) and len(move) % 2 == 0


def _as_cells(given: Any, is_one_row: bool) -> list[Cell] | None:
    """Read a list of cells, or return None if it is not one. In one row, a column is enough."""
    cells = []
    try:
        for item in given:
            is_column = is_one_row and whole_number(item) is not None
            row, column = map(whole_number, (0, item) if is_column else item)
            if row is None or column is None:
                return None
            cells.append((row, column))
    except (TypeError, ValueError):
        return None
    return cells


def _read_pieces(given: object) -> dict[int, str] | None:
    """Read a file's `PIECES` as the text for each number. Return None if it has none."""
    if given is None:
        return None
    texts = dict(enumerate(given)) if isinstance(given, str | list | tuple) else given
    if not isinstance(texts, Mapping) or not all(
        whole_number(number) is not None and isinstance(text, str) for number, text in texts.items()
    ):
        raise InputError(
            f"PIECES is {shown(given)}. Give it a character for each number, "
            'as in PIECES = {0: ".", 1: "X", 2: "O"}.'
        )
    return {
        int(number): printable(text.translate(_EMOJI_SELECTORS).strip(), LONGEST_PIECE) or "."
        for number, text in texts.items()
    }
