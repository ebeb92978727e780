"""Writing a convention as an interface file, which plays the same moves and which a user can edit.

The file uses only Arena's public names. Each step in `calling` has its counterpart here.
"""

import glob
import inspect
import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from arena.core.errors import printable
from arena.core.game import Game
from arena.core.position import Position
from arena.plugins.conventions.convention import (
    AtFirstMove,
    BoardForm,
    BySide,
    Cells,
    Container,
    Convention,
    Heights,
    Instance,
    Items,
    LastMove,
    LegalMoves,
    MovesPlayed,
    Name,
    Notation,
    Origin,
    OwnNumber,
    Reading,
    Replay,
    Role,
    Shape,
    Style,
    Unknown,
    Value,
    values_in,
    with_inner_values,
)
from arena.plugins.conventions.playing import aima, kaggle
from arena.plugins.conventions.playing.boards import (
    CHESS_SHAPES,
    GRID_SHAPES,
    fill_cells,
    holes,
    is_flat,
    shapes_for,
)
from arena.plugins.conventions.playing.calling import (
    NEEDS_EVERY_MOVE,
    blank,
    is_the_board,
    put_board,
    tells_the_last_move,
)
from arena.plugins.conventions.playing.notation import (
    NAME_STYLES,
    NUMBER_STYLES,
    PAIR_STYLES,
    moves_are_columns,
    notations_for,
)
from arena.plugins.conventions.playing.wording import (
    in_words,
    literal,
    mancala_picture,
    steps_as_code,
)

_WIDTH = 100
_LONGEST_QUOTATION = 200
_TEMPLATE_FUNCTION = "your_function"
_TEMPLATE_HEADING = (
    f"A start for an interface. `code` is the program's module. Replace {_TEMPLATE_FUNCTION}, and "
    "edit the board, the arguments and the answer to match it."
)
_NEAREST_HEADING = (
    "The nearest way that Arena found to call this program. It is a guess, so compare each step "
    "with how the program's own game calls its computer player, and fill in any `...`. `code` is "
    'the program\'s module. For another of its files, write import_module("rules") in `choose`, '
    "with importlib's import_module."
)
_STEPS = {
    "board": "Write the position as the program does: its marks, its layout and its way up.",
    "call": "Call the function that chooses a move, with what the program's own game gives it.",
    "answer": "Turn what it answered into a move.",
}
"""What each step of `choose` has to do, for a user who must edit it."""
_STEP_OF_PART = {"marks": "board", "function": "call", "arguments": "call"}
_TEMPLATE_WITHOUT_BOARD = [
    f"answer = code.{_TEMPLATE_FUNCTION}(position.text, position.legal_moves())",
    "return str(answer)",
]
_MANCALA_CODE = {
    "a1..an, A": "*a",
    "a1..an": "*a[:-1]",
    "an..a1": "*a[-2::-1]",
    "A": "a[-1]",
    "b1..bn, B": "*b",
    "b1..bn": "*b[:-1]",
    "bn..b1": "*b[-2::-1]",
    "B": "b[-1]",
}
"""The code for each part of a mancala board's picture, to be put in its place in this order."""
_MANCALA_PARTS = {
    Role.PITS_A: "[0][:-1]",
    Role.PITS_B: "[1][:-1]",
    Role.STORE_A: "[0][-1]",
    Role.STORE_B: "[1][-1]",
}
_EMPTY_CELLS = '''
def empty_cells(position):
    """Yield the row and the column of each empty cell, counting from 0 at the top left."""
    for row, cells in enumerate(position.board):
        for column, cell in enumerate(cells):
            if cell == ".":
                yield row, column
'''
_MOVES_SO_FAR = '''
def moves_so_far(position):
    """Yield each move of the game, after the position in which it was played."""
    before = arena.position({game}, position.start)
    for move in position.history:
        yield before, move
        before = before.play(move)
'''
_SIDES = '''
def sides(position, agent):
    """Return the sides a and b. Each is its pits in the order of sowing, and then its store."""
    top, bottom = position.grid(0)
    seeds = [bottom, top[::-1]]  # The first player's, and the second's.
    return seeds[{a}], seeds[{b}]
'''
_MIRRORED = '''
def mirrored(move, position):
    """Turn a move into the same move on the program's board, or back. It always plays {colour}."""
    is_mirrored = position.player == {other}
    return move.translate(str.maketrans("12345678", "87654321")) if is_mirrored else move
'''
_KAGGLE_OBSERVATION = '''
def observation(position, context):
    """Return the first argument of an agent for Kaggle's Connect X."""
    board = [cell for row in position.grid(0, first=1, second=2) for cell in row]
    overage = 60 if context.seconds is None else max(0, context.seconds - 2)
    mark, step = position.player + 1, len(board) - board.count(0)
    return AttributeDict(board=board, mark=mark, step=step, remainingOverageTime=overage)
'''
_KAGGLE_CONFIGURATION = '''
def configuration(code, position, context):
    """Return the second argument of an agent for Kaggle's Connect X."""
    seconds = 60 if context.seconds is None else context.seconds
    return AttributeDict(
        rows=len(position.board),
        columns=len(position.board[0]),
        inarow=4,
        episodeSteps=1000,
        actTimeout=min(2, seconds),
        timeout=min(2, seconds),
        agentTimeout=min(60, seconds),
        runTimeout=1200,
        __raw_path__=vars(code).get("__file__"),
    )
'''


def interface_file(
    convention: Convention | None,
    game: Game,
    doubts: Sequence[str] = (),
    parts: Sequence[str] = (),
    quotations: Sequence[str] = (),
) -> str:
    """Return the text of an interface file that calls a program as `convention` does.

    Each of `doubts` is a sentence, and becomes a comment that begins "In doubt:". `parts` are the
    parts of the convention that seem to be wrong, such as "marks", and their lines are marked too.
    `quotations` are lines of the program to compare with. With no convention, the file is a
    template for the game.
    """
    if convention is None:
        convention = _commonest_convention(game)
        heading = _comment(_TEMPLATE_HEADING)
    elif doubts:
        convention = _fitting_the_game(convention, game)
        heading = _comment(_NEAREST_HEADING)
    else:
        heading = _comment(f"An interface for Arena: {in_words(convention)}.")
    if shapes_for(game):
        writer = _Writer(convention, game, parts if doubts else None)
        body, helpers, imported = writer.body(), [*writer.helpers.values()], writer.imports
    else:
        body, helpers, imported = _TEMPLATE_WITHOUT_BOARD, [], set()
    notes = "".join(_comment(f"In doubt: {doubt}") for doubt in doubts)
    if quotations:
        notes += "#\n# The program's own code has:\n"
        notes += "".join(f"#     {printable(line, _LONGEST_QUOTATION)}\n" for line in quotations)
    imports = "".join(f"{line}\n" for line in sorted(imported, key=_import_order))
    games = f"GAMES = [{literal(glob.escape(str(game)))}]\n"
    top = "\n".join(part for part in (heading, notes, imports, games) if part)
    choose = _function("choose(code, position, context)", body)
    return "\n\n\n".join(part.strip() for part in (top, choose, *helpers)) + "\n"


def _commonest_convention(game: Game) -> Convention:
    """Return the plainest way to call a program for a game, as a start for a user's own edits."""
    shapes = shapes_for(game)
    if not shapes:
        return Convention(_TEMPLATE_FUNCTION)
    form = BoardForm(shapes[0], empty=0, marks=(1, 2))
    reading = Reading(notations_for(game, form)[0])
    return Convention(_TEMPLATE_FUNCTION, form, (Role.BOARD, Role.MOVER), reading=reading)


def _fitting_the_game(convention: Convention, game: Game) -> Convention:
    """Give a convention the game's usual board and notation, where its program showed none."""
    if convention.board.shape not in shapes_for(game):
        convention = replace(convention, board=_commonest_convention(game).board)
    if convention.reading != Reading():
        return convention
    return replace(convention, reading=Reading(notations_for(game, convention.board)[0]))


def _mancala_board(shape: Shape) -> str:
    """Return the code for a mancala board, made from the sides `a` and `b`."""
    code = mancala_picture(shape)
    for part, expression in _MANCALA_CODE.items():
        code = code.replace(part, expression)
    return code


def _import_order(line: str) -> tuple[bool, str]:
    return line.startswith("from"), line


def _comment(text: str) -> str:
    lines = textwrap.wrap(printable(text, 2000), _WIDTH - 2, break_on_hyphens=False)
    return "".join(f"# {line}\n" for line in lines)


def _function(signature: str, lines: list[str]) -> str:
    return "\n".join([f"def {signature}:", *_indented(lines)])


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _in_shape(name: str, shape: Shape) -> list[str]:
    """Return the lines that give a shape to the rows in a variable."""
    return {
        Shape.FLAT: [f"{name} = [cell for row in {name} for cell in row]"],
        Shape.COLUMNS: [f"{name} = [list(column) for column in zip(*{name})]"],
    }.get(shape, [])


def _plus(expression: str, number: int) -> str:
    """Return the code for an expression with a number added to it."""
    return f"{expression} {'+' if number > 0 else '-'} {abs(number)}" if number else expression


class _Writer:
    """Writes the body of `choose`, and gathers the imports and the helpers that it needs.

    `parts` are those of the convention that are in doubt, or None if the file needs no edits.
    """

    def __init__(self, convention: Convention, game: Game, parts: Sequence[str] | None) -> None:
        self._parts = parts
        self.imports: set[str] = set()
        self.helpers: dict[str, str] = {}
        self._convention, self._form, self._game = convention, convention.board, game
        start = Position(game, game.usual_start)
        rows = start.board
        # Where a piece may go in any empty cell or any column, nobody ever has to pass.
        cells = len(rows[0]) if moves_are_columns(game) else sum(map(len, rows))
        self._has_free_placement = len(start.legal_moves()) == cells
        self._height, self._width = len(rows), len(rows[0])
        self._lines: list[str] = []
        self._modules: dict[str, str] = {}
        self._variables: dict[Instance | Cells | int, str] = {}
        self._prepared: set[Instance | int] = set()
        self._board_afterwards = "board"
        self._argument_with_the_move = ""

    def body(self) -> list[str]:
        """Return the lines of `choose`."""
        convention, lines = self._convention, self._lines
        if self._form.shape in GRID_SHAPES and not self._has_free_placement:
            lines += ['if position.legal_moves() == ["pass"]:', '    return "pass"']
        if Role.BOARD in values_in(convention) or convention.reading.origin is Origin.BOARD:
            lines += self._advice("board") + self._board()
        lines += self._advice("call")
        for name, value in convention.variables:
            self._assign(self._module(name), name.path, value)
        owner = self._value(convention.instance) if convention.instance else "code"
        call = f"{owner}.{convention.function}({self._arguments_of_the_agent()})"
        if convention.reading.origin is Origin.ANSWER:
            lines.append(f"answer = {call}")
        else:
            self.imports.add("import contextlib")
            lines += [
                "# After its move it may end the game, or ask for a person's move.",
                "with contextlib.suppress(SystemExit, EOFError):",
                f"    {call}",
            ]
        lines += self._advice("answer") + self._reading(owner)
        modules = self._modules.items()
        return [*(f"{each} = import_module({literal(name)})" for each, name in modules), *lines]

    def _arguments_of_the_agent(self) -> str:
        """Return the code for the arguments. One in which the move is left gets a variable."""
        convention = self._convention
        named = [*(("", value) for value in convention.arguments), *convention.keywords]
        codes = [self._value(value) for _, value in named]
        if convention.reading.origin is Origin.ARGUMENTS:
            at = cast(int, convention.reading.path[0])
            if not codes[at].isidentifier():
                self._lines.append(f"reply = {codes[at]}")
                codes[at] = "reply"
            self._argument_with_the_move = codes[at]
        pairs = zip(named, codes, strict=True)
        return ", ".join(f"{name}={code}" if name else code for (name, _), code in pairs)

    def _advice(self, step: str) -> list[str]:
        """Return the comment that goes above a step, in a file that needs edits."""
        if self._parts is None:
            return []
        is_in_doubt = any(_STEP_OF_PART.get(part, part) == step for part in self._parts)
        return [f"# {'IN DOUBT. ' if is_in_doubt else ''}{_STEPS[step]}"]

    # The board

    def _board(self) -> list[str]:
        """Return the lines that set the variable `board`."""
        shape = self._form.shape
        if shape is Shape.FEN:
            return ["board = position.text"]
        if shape is Shape.PYTHON_CHESS:
            self.imports.add("import chess")
            lines = ["board = chess.Board(position.start)"]
            if self._form.is_relative:
                other = int(bool(self._form.marks[0]))
                lines += [f"if position.player == {other}:", "    board = board.mirror()"]
            push = f"    board.push_uci({self._as_shown('move')})"
            return [*lines, "for move in position.history:", push]
        if shape in GRID_SHAPES:
            return self._grid() + self._container() + self._without_empty_cells()
        sides = f"a, b = {self._sides('position')}"
        return [sides, f"board = {_mancala_board(shape)}", *self._container()]

    def _as_shown(self, move: str) -> str:
        """Return the code for a chess move on the program's board, which may be mirrored."""
        if not self._form.is_relative:
            return move
        is_white = bool(self._form.marks[0])
        colour = "White" if is_white else "Black"
        self.helpers["mirrored"] = _MIRRORED.format(colour=colour, other=int(is_white))
        return f"mirrored({move}, position)"

    def _without_empty_cells(self) -> list[str]:
        if not self._form.is_sparse:
            return []
        is_filled = f"cell != {self._empty()}"
        if self._form.container is Container.DICT:
            return [f"board = {{key: cell for key, cell in board.items() if {is_filled}}}"]
        return [f"board = [[cell for cell in column if {is_filled}] for column in board]"]

    def _empty(self) -> str:
        """Return the code for the mark of an empty cell, or for None if it holds its number."""
        empty = self._form.empty
        return "None" if isinstance(empty, OwnNumber) else self._value(empty)

    def _grid(self) -> list[str]:
        form = self._form
        lines = self._rows("board", self._empty(), *map(self._value, form.marks))
        if isinstance(form.empty, OwnNumber):
            number = _plus(f"row * {self._width} + column", form.empty.base)
            lines += [
                "for row, cells in enumerate(board):",
                "    for column, cell in enumerate(cells):",
                "        if cell is None:",
                f"            cells[column] = {f'str({number})' if form.empty.is_text else number}",
            ]
        if form.border:
            lines += [
                f"edge = [{self._value(form.border[0])}]",
                "board = [edge + row + edge for row in board]",
                f"board = [edge * {self._width + 2}, *board, edge * {self._width + 2}]",
            ]
        return lines + _in_shape("board", form.shape)

    def _rows(self, name: str, empty: str, one: str, other: str) -> list[str]:
        """Return the lines that put a grid's rows in a variable, in the program's order."""
        owners = ("mine", "theirs") if self._form.is_relative else ("first", "second")
        lines = [f"{name} = position.grid(empty={empty}, {owners[0]}={one}, {owners[1]}={other})"]
        if self._form.is_upside_down:
            lines.append(f"{name}.reverse()  # Row 0 is the bottom row.")
        return lines

    def _container(self) -> list[str]:
        """Return the lines that turn the lists in `board` into the type that the program uses."""
        form, flat = self._form, is_flat(self._form)
        if form.container is Container.DICT:
            if form.keys:
                return [f"board = dict(zip({self._keys()}, board))"]
            if flat:
                return [f"board = dict(enumerate(board, {form.base}))"]
            outer = f"for i, line in enumerate(board, {form.base})"
            inner = f"for j, cell in enumerate(line, {form.base})"
            return [f"board = {{(i, j): cell {outer} {inner}}}"]
        lines = []
        if form.base:
            if isinstance(form.empty, OwnNumber):
                spare = '"0"' if form.empty.is_text else "0"
            else:
                spare = self._value(form.empty) if form.shape in GRID_SHAPES else "0"
            if not flat:
                lines.append(f"board = [[{spare}, *line] for line in board]")
                spare = f"[{spare}] * len(board[0])"
            lines.append(f"board.insert(0, {spare})  # The program counts from 1.")
        if form.container is Container.LIST:
            return lines
        if form.container is Container.TUPLE:
            board = "tuple(board)" if flat else "tuple(tuple(line) for line in board)"
        elif form.container is Container.TEXT:
            board = '"".join(board)' if flat else '["".join(line) for line in board]'
        else:
            self.imports.add("import numpy as np")
            is_float = form.container is Container.FLOAT_ARRAY
            board = "np.array(board, dtype=float)" if is_float else "np.array(board)"
        return [*lines, f"board = {board}"]

    def _keys(self) -> str:
        self.helpers["KEYS"] = f"KEYS = [{', '.join(map(literal, self._form.keys))}]"
        return "KEYS"

    def _sides(self, position: str) -> str:
        a, b = ("agent", "1 - agent") if self._form.is_relative else ("0", "1")
        a, b = (b, a) if self._form.is_upside_down else (a, b)
        self.helpers["sides"] = _SIDES.format(a=a, b=b)
        return f"sides({position}, position.player)"

    def _side(self, player: str, agent: str) -> str:
        """Return the code for a player's side of a mancala board: 0 for `a`, and 1 for `b`."""
        is_swapped = self._form.is_upside_down
        if not self._form.is_relative:
            return f"1 - {player}" if is_swapped else player
        if player == agent:
            return str(int(is_swapped))
        return f"int({player} {'==' if is_swapped else '!='} {agent})"

    def _pit_indices(self) -> list[list[int]]:
        """Return the index of each pit of the sides `a` and `b`, in the list that holds it."""
        pits = self._width - 1
        index = {hole: at for row in holes(self._form.shape, pits) for at, hole in enumerate(row)}
        return [[index[side, pit] for pit in range(pits)] for side in (0, 1)]

    # The arguments

    def _module(self, name: Name) -> str:
        """Return the variable that holds a name's module. `body` imports those of other files."""
        if not name.module:
            return "code"
        self.imports.add("from importlib import import_module")
        variable = re.sub(r"\W|^(?=\d)", "_", name.module) + "_file"
        self._modules[variable] = name.module
        return variable

    def _arguments(
        self,
        arguments: tuple[Value, ...],
        keywords: tuple[tuple[str, Value], ...] = (),
        at: str = "position",
    ) -> str:
        positional = [self._value(value, at) for value in arguments]
        named = [f"{name}={self._value(value, at)}" for name, value in keywords]
        return ", ".join(positional + named)

    def _value(self, value: Value, at: str = "position") -> str:
        """Return the code for a value in the position that the variable `at` holds."""
        match value:
            case Name(path, "builtins"):
                return path
            case Name():
                return f"{self._module(value)}.{value.path}"
            case Role():
                return self._role(value, at)
            case BySide(first, second):
                return f"({self._value(first, at)}, {self._value(second, at)})[{at}.player]"
            case AtFirstMove(first, later):
                has_moved = f"any(each.player == {at}.player for each, _ in {self._moves_so_far()})"
                return f"({self._value(later, at)} if {has_moved} else {self._value(first, at)})"
            case LegalMoves(notation):
                return f"list({self._written(notation, at)}.values())"
            case MovesPlayed():
                return self._moves_played(value)
            case LastMove():
                return self._last_move(value, at)
            case Heights(start, step):
                height = f"{start} {'+' if step > 0 else '-'} sum(column)"
                return f"[{height} for column in zip(*{at}.grid(0, first=1, second=1))]"
            case Cells():
                return self._cells(value)
            case Unknown(name):
                self._lines.append(f"# Arena cannot keep up {name}. Set it here if moves need it.")
                return self._mock()
            case Items(values, is_list):
                items = self._arguments(values, at=at)
                return f"[{items}]" if is_list else f"({items}{',' if len(values) == 1 else ''})"
            case Instance():
                if at != "position":
                    return self._construction(value, at)
                return self._instance(value)
            case float() if math.isinf(value):
                self.imports.add("from math import inf")
        return literal(value)

    def _role(self, role: Role, at: str) -> str:
        if role in (Role.MOVER, Role.OPPONENT):
            one, other = self._form.marks if role is Role.MOVER else self._form.marks[::-1]
            if not self._form.is_relative:
                return self._value(BySide(one, other), at)
            if at == "position":
                return self._value(one)
            return f"{self._value(one)} if {at}.player == position.player else {self._value(other)}"
        if role in _MANCALA_PARTS:
            return self._sides(at) + _MANCALA_PARTS[role]
        if role in (Role.OBSERVATION, Role.CONFIGURATION):
            return self._kaggle_argument(role)
        if role in (Role.AIMA_GAME, Role.AIMA_STATE):
            return self._aima_argument(role)
        if role is Role.WINDOW:
            return self._mock()
        if role in (Role.MOVERS_PIECES, Role.OPPONENTS_PIECES):
            counted = "mine=1, theirs=0" if role is Role.MOVERS_PIECES else "mine=0, theirs=1"
            return f"sum(map(sum, {at}.grid(0, {counted})))"
        if role is Role.EMPTY_CELLS:
            return f'sum(row.count(".") for row in {at}.board)'
        return f"len({at}.history)" if role is Role.PLIES else role.name.lower()

    def _cells(self, cells: Cells) -> str:
        """Add the lines that make a board of other values, and return the name of its variable."""
        if cells in self._variables:
            return self._variables[cells]
        name = "board" if is_the_board(cells, self._form) else f"cells{len(self._variables) + 1}"
        self._variables[cells] = name
        values = cells.empty, *(dict(cells.pieces)[mark] for mark in self._form.marks)
        makers = [
            f"    lambda row, column: {self._construction(each)},"
            if isinstance(each, Instance) and not each.number
            else f"    lambda row, column: {self._value(each)},"
            for each in values
        ]
        self._lines += [
            "makers = [",
            *makers,
            "]",
            *self._rows(name, "0", "1", "2"),
            f"for row, line in enumerate({name}):",
            "    line[:] = [makers[each](row, column) for column, each in enumerate(line)]",
            *_in_shape(name, cells.shape),
        ]
        return name

    def _mock(self) -> str:
        """Return the code for an object that accepts any call and does nothing."""
        self.imports.add("from unittest.mock import MagicMock")
        return "MagicMock()"

    def _kaggle_argument(self, role: Role) -> str:
        self._helper(kaggle.AttributeDict)
        if role is Role.OBSERVATION:
            self.helpers["observation"] = _KAGGLE_OBSERVATION
            return "observation(position, context)"
        self.helpers["configuration"] = _KAGGLE_CONFIGURATION
        return "configuration(code, position, context)"

    def _aima_argument(self, role: Role) -> str:
        self.imports |= {"from itertools import product", "from typing import NamedTuple"}
        self.imports.add("from arena import Position")
        self.helpers["Cell"] = "Cell = tuple[int, int]"
        for part in (aima.aima_state, aima.AimaState, aima.AimaTicTacToe):
            self.helpers[part.__name__] = inspect.getsource(part)
        if role is Role.AIMA_STATE:
            return "aima_state(position)"
        return f"AimaTicTacToe({self._height}, {self._width}, {aima.line_length(self._game)})"

    def _instance(self, instance: Instance) -> str:
        """Add the lines that make an object, and return the name of its variable."""
        key = instance.number or instance
        if key not in self._variables:
            construction = self._construction(instance)
            name = "agent" if instance is self._convention.instance else "state"
            if name in self._variables.values():
                name += str(len(self._variables) + 1)
            self._variables[key] = name
            self._lines.append(f"{name} = {construction}")
        name = self._variables[key]
        if key in self._prepared or not instance.has_steps:
            return name
        self._prepared.add(key)
        if instance.replay:
            self._replay(name, instance.replay)
        for attribute, value in instance.attributes:
            self._assign(name, attribute, value)
        return name

    def _construction(self, instance: Instance, at: str = "position") -> str:
        kind = self._value(instance.of)
        arguments = self._arguments(instance.arguments, instance.keywords, at)
        if not instance.is_blank:
            return f"{kind}({arguments})"
        return f"{self._helper(blank)}({', '.join(filter(None, (kind, arguments)))})"

    def _helper(self, definition: Any) -> str:
        """Copy one of Arena's own functions or classes into the file, and return its name."""
        self.imports.add("from typing import Any")
        self.helpers[definition.__name__] = inspect.getsource(definition)
        return str(definition.__name__)

    def _replay(self, name: str, replay: Replay) -> None:
        arguments = self._arguments(replay.arguments, at="before")
        values = with_inner_values(Items(replay.arguments))
        moves = [value for value in values if isinstance(value, LastMove)]
        written = [self._written(each.notation, "before") for each in moves[:1]]
        for table in written:  # It is looked up once, though a row and a column may both use it.
            arguments = arguments.replace(f"{table}[move]", "played")
        self._require_usual_start()
        self._lines += [
            f"for before, move in {self._moves_so_far()}:",
            '    if move != "pass":',
            *(f"        played = {table}[move]" for table in written),
            *(
                f"        {name}.{attribute} = {self._value(value, 'before')}"
                for attribute, value in replay.attributes
            ),
            f"        result = {name}.{replay.method}({arguments})",
            f"        {name} = result if type(result) is type({name}) else {name}",
            *(f"        {name}.{method}()" for method in replay.then),
        ]

    def _require_usual_start(self) -> None:
        check = [
            f"if position.start != arena.position({literal(str(self._game))}).start:",
            f"    raise arena.Unavailable({literal(NEEDS_EVERY_MOVE)})",
        ]
        if check[0] not in self._lines:
            self._lines += check

    def _moves_played(self, value: MovesPlayed) -> str:
        self._require_usual_start()
        written = f"{self._written(value.notation, 'before')}[move]"
        moves = f'{written} for before, move in {self._moves_so_far()} if move != "pass"'
        if value.by:
            moves += (
                f" and before.player {'==' if value.by is Role.MOVER else '!='} position.player"
            )
        return f"{{{moves}}}" if value.is_set else f"[{moves}]"

    def _moves_so_far(self) -> str:
        self.imports.add("import arena")
        self.helpers["moves_so_far"] = _MOVES_SO_FAR.format(game=literal(str(self._game)))
        return "moves_so_far(position)"

    def _assign(self, holder: str, path: str, value: Value) -> None:
        expression, target = self._value(value), f"{holder}.{path}"
        if isinstance(value, Unknown):
            self._lines.append(
                f"# {target} follows the game too. Set it here if the move needs it."
            )
            return
        holder, _, name = target.rpartition(".")
        if value is Role.BOARD:
            self._board_afterwards, attribute = target, self._form.attribute
            if attribute:
                call = f"{self._helper(fill_cells)}({target}, board, {literal(attribute)})"
            else:
                call = f"{self._helper(put_board)}({holder}, {literal(name)}, board)"
            self._lines.append(f"board = {call}")
        elif tells_the_last_move(value):
            is_needed = f"position.history or not hasattr({holder}, {literal(name)})"
            self._lines += [f"if {is_needed}:", f"    {target} = {expression}"]
        else:
            self._lines.append(f"{target} = {expression}")

    def _last_move(self, value: LastMove, at: str) -> str:
        item = "" if value.item is None else f"[{value.item}]"
        written = f"{self._written(value.notation, 'before')}[move]{item}"
        if at != "position":
            return written
        name = f"last_move{'' if value.item is None else value.item}"
        self._lines += [
            f"{name} = None",
            f"for before, move in list({self._moves_so_far()})[-1:]:",
            f'    {name} = None if move == "pass" else {written}',
        ]
        return name

    def _written(self, notation: Notation, at: str) -> str:
        """Return the code for a dict from each legal move to the program's way of writing it."""
        if notation.style is Style.KEY:
            self._keys()
        if notation.style is Style.CHESS:
            is_object = self._form.shape is Shape.PYTHON_CHESS
            if is_object:
                self.imports.add("import chess")
            move = f"chess.Move.from_uci({self._as_shown('each')})" if is_object else "each"
            return f"{{each: {move} for each in {at}.legal_moves()}}"
        name = f"moves_by_{notation.style.name.lower()}_from_{notation.base}"
        gap = {" ": "", "": "_without_a_gap", ",": "_with_a_comma"}[notation.separator]
        name += f"_as_text{gap}" if notation.is_text else ""
        about = '"""Map each legal move to the way in which the program writes it."""'
        if self._form.shape in GRID_SHAPES:
            lines = [about, *self._written_cells(notation)]
            self.helpers[name] = _function(f"{name}(position)", lines)
            return f"{name}({at})"
        lines = [about, *self._written_pits(notation)]
        self.helpers[name] = _function(f"{name}(position, agent)", lines)
        return f"{name}({at}, position.player)"

    def _written_cells(self, notation: Notation) -> list[str]:
        self.helpers["empty_cells"] = _EMPTY_CELLS
        row = f"({self._height - 1} - row)" if self._form.is_upside_down else "row"
        number = "column" if notation.style is Style.COLUMN else self._index(row)
        return [
            "moves = {}",
            "for row, column in empty_cells(position):",
            "    move = position.move_at(row=row, column=column)",
            f"    moves[move] = {_write(notation, row, 'column', number)}",
            "return {move: moves.get(move) for move in position.legal_moves()}",
        ]

    def _written_pits(self, notation: Notation) -> list[str]:
        lines, pit = [], "int(move) - 1"
        index = f"indices[{pit}]"
        if notation.style is not Style.PIT:
            side = self._side("position.player", "agent")
            lines = [f"side = {side}", f"indices = {self._pit_indices()}[side]"]
        written = _write(notation, "side", index, pit if notation.style is Style.PIT else index)
        return [*lines, f"return {{move: {written} for move in position.legal_moves()}}"]

    def _index(self, row: str) -> str:
        """Return the code for the number of the cell in `row` and the variable `column`."""
        if self._form.border:
            return f"({row} + 1) * {self._width + 2} + column + 1"
        return f"{row} * {self._width} + column"

    # The answer

    def _reading(self, owner: str) -> list[str]:
        """Return the lines that turn what the program did into a move, and return it."""
        reading, shape = self._convention.reading, self._form.shape
        start = {
            Origin.ANSWER: "answer",
            Origin.BOARD: self._board_afterwards,
            Origin.INSTANCE: owner,
            Origin.ARGUMENTS: self._argument_with_the_move,
            Origin.GLOBAL: "code",
        }[reading.origin]
        path = reading.path[1:] if reading.origin is Origin.ARGUMENTS else reading.path
        value = start + steps_as_code(path)
        if reading.pair:
            value = ", ".join(value + steps_as_code((step,)) for step in reading.pair)
        notation = reading.notation
        if notation.style is Style.BOARD:
            return [f"after = {value}", *self._read_board()]
        if notation.style is Style.CHESS:
            text = self._as_shown("move if isinstance(move, str) else move.uci()")
            return [f"move = {value}", f"return {text}"]
        if notation.style is Style.KEY:
            value, notation = f"{self._keys()}.index({value})", Notation(Style.INDEX)
        if notation.is_text and notation.style in PAIR_STYLES:
            self.imports.add("import re")
            value = f'map(int, re.findall(r"\\d+" if len({value}) > 2 else r"\\d", {value}))'
        elif notation.is_text:
            value = f"int({value})"
        if shape in GRID_SHAPES:
            return self._read_cell(value, notation)
        return self._read_pit(value, notation)

    def _read_cell(self, value: str, notation: Notation) -> list[str]:
        style, base, margin = notation.style, notation.base, len(self._form.border)
        if style is Style.COLUMN:
            return [f"return position.move_at(column={_plus(value, -base)})"]
        is_row_first = style in (Style.ROW_COLUMN, Style.ROW_LETTER, Style.INDEX)
        names = "row, column" if is_row_first else "column, row"
        if style in PAIR_STYLES:
            lines, offset = [f"{names} = {value}"], base
        elif style in NAME_STYLES:
            numbers = f'ord(name[0]) - ord("a"), {_plus("int(name[1:])", -base)}'
            lines, offset = [f"name = {value}.strip().lower()", f"{names} = {numbers}"], 0
        else:
            numbers = f"divmod({_plus(value, -base)}, {self._width + 2 * margin})"
            lines, offset = [f"{names} = {numbers}"], margin
        row = _plus("row", -offset)
        if self._form.is_upside_down:
            row = f"{self._height - 1 + offset} - row"
        return [*lines, f"return position.move_at(row={row}, column={_plus('column', -offset)})"]

    def _read_pit(self, value: str, notation: Notation) -> list[str]:
        style, base = notation.style, notation.base
        about = "  # Arena numbers each side's pits from 1, in the order of sowing."
        if style is Style.PIT:
            return [f"return str({_plus(f'int({value})', 1 - base)}){about}"]
        side = self._side("position.player", "position.player")
        lines = [f"index = {value}" if style is Style.INDEX else f"_, index = {value}"]
        return [
            *lines,
            "# The indices of its own pits, in the order of sowing.",
            f"indices = {self._pit_indices()}[{side}]",
            f"return str(indices.index({_plus('index', -base)}) + 1)",
        ]

    def _read_board(self) -> list[str]:
        """Return the lines that find the move which leads to the board `after`."""
        form = self._form
        if form.shape in CHESS_SHAPES:
            played = "[move] = after.move_stack[len(position.history) :]"
            return [played, f"return {self._as_shown('move.uci()')}"]
        if form.shape not in GRID_SHAPES:
            return self._read_mancala_board()
        self.helpers["empty_cells"] = _EMPTY_CELLS
        row = f"({self._height - 1} - row)" if form.is_upside_down else "row"
        is_dict = form.container is Container.DICT
        if form.keys:
            keys = [f"{self._keys()}[{self._index(row)}]"]
        elif form.shape is Shape.FLAT:
            keys = [_plus(self._index(row), form.base)]
        else:
            keys = [_plus(each, len(form.border) + form.base) for each in (row, "column")]
            keys = keys if form.shape is Shape.ROWS else keys[::-1]
        at = f"[{', '.join(keys)}]" if is_dict else "".join(f"[{key}]" for key in keys)
        content = f"after{at}"
        if form.attribute:
            content = f"getattr({content}, {literal(form.attribute)}, {content})"
        lines = []
        if form.is_sparse and is_dict:
            is_filled = f"({', '.join(keys)}) in after"
        elif form.is_sparse:
            is_filled = f"len(after[{keys[0]}]) > {keys[1]}"
        elif not self._has_free_placement:  # The program may mark the legal replies as well.
            is_filled = f"{content} in {self._value(Items(form.marks))}"
        else:
            is_filled = f"{content} != board{at}"
            lines = ["# The program may have changed the board that it was given. Here is another."]
            lines += self._board()
            lines += [
                "rows = enumerate(position.board)",
                'pieces = [(i, j) for i, row in rows for j, cell in enumerate(row) if cell != "."]',
                f"if 2 * sum({is_filled} for row, column in pieces) > len(pieces):",
                "    # Its move has ended the game, and it has cleared its board for the next.",
                "    return next(m for m in position.legal_moves() if position.play(m).outcome)",
            ]
        return [
            *lines,
            "[move] = [",
            "    position.move_at(row=row, column=column)",
            "    for row, column in empty_cells(position)",
            f"    if {is_filled}",
            "]",
            "return move",
        ]

    def _read_mancala_board(self) -> list[str]:
        form = self._form
        side = self._side("position.player", "position.player")
        if form.keys:
            lines = [f"seeds = [after[key] for key in {self._keys()}]"]
        elif form.container is Container.DICT and not is_flat(form):
            values = "values = list(after.values())"
            lines = [values, "seeds = [values[: len(values) // 2], values[len(values) // 2 :]]"]
        elif form.container is Container.DICT:
            lines = ["seeds = list(after.values())"]
        elif is_flat(form):
            lines = ["seeds = list(after)[1:]" if form.base else "seeds = list(after)"]
        else:
            spare = "[1:]" if form.base else ""
            lines = [f"seeds = [list(row){spare} for row in after{spare}]"]
        own = "seeds" if is_flat(form) else "seeds[side]"
        return [
            *lines,
            f"side = {side}",
            f"earlier = {self._sides('position')}[side]",
            f"now = [{own}[index] for index in {self._pit_indices()}[side]]",
            "sown = [str(pit + 1) for pit in range(len(now)) if now[pit] < earlier[pit]]",
            "for move in sown:  # Several pits lose seeds when a game ends.",
            f"    a, b = {self._sides('position.play(move)')}",
            f"    if len(sown) == 1 or seeds == {_mancala_board(form.shape)}:",
            "        return move",
            'raise ValueError("no move leads to that board")',
        ]


def _write(notation: Notation, row: str, column: str, number: str) -> str:
    """Return the code for a move in a notation, given the code for its numbers from 0."""
    style, base = notation.style, notation.base
    if style is Style.KEY:
        return f"KEYS[{number}]"
    if style in NUMBER_STYLES:
        return f"str({_plus(number, base)})" if notation.is_text else _plus(number, base)
    one, other = (row, column) if style in (Style.ROW_COLUMN, Style.ROW_LETTER) else (column, row)
    if style in NAME_STYLES:
        return f'chr(ord("a") + {one}) + str({_plus(other, base)})'
    pair = f"({_plus(one, base)}, {_plus(other, base)})"
    return f'"{notation.separator}".join(map(str, {pair}))' if notation.is_text else pair
