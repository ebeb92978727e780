"""`Convention`: how to ask a program that was not written for Arena for its move.

A convention is plain data. This one stands for `column, score = minimax(board, 4, True)`:

    Convention(
        function="minimax",
        arguments=(Role.BOARD, 4, True),
        board=BoardForm(empty=0, marks=(2, 1), is_relative=True),
        reading=Reading(Notation(Style.COLUMN), path=(0,)),
    )
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from enum import Enum, auto
from typing import Any, TypeAlias


@dataclass(frozen=True)
class Name:
    """Something that the program defines or imports, such as `evaluate` or `Piece.BLACK`."""

    path: str
    module: str = ""
    """The module in which `path` is looked up, if it is not the program's main file."""


class OwnNumber(Enum):
    """The mark of an empty cell that holds its own number, as in `[1, 2, "X", 4, ...]`."""

    FROM_0 = auto()
    FROM_1 = auto()
    TEXT_FROM_0 = auto()
    TEXT_FROM_1 = auto()

    @property
    def base(self) -> int:
        """The number of the first cell."""
        return 1 if self in (OwnNumber.FROM_1, OwnNumber.TEXT_FROM_1) else 0

    @property
    def is_text(self) -> bool:
        """Whether the number is written as text, such as "4"."""
        return self in (OwnNumber.TEXT_FROM_0, OwnNumber.TEXT_FROM_1)


Mark: TypeAlias = bool | int | float | str | tuple[int, ...] | Name | None
"""What a cell holds. A tuple is a colour, such as `(255, 0, 0)`."""


class Shape(Enum):
    """The order in which a program keeps the cells of its board.

    In the pictures of mancala boards, `a` and `b` are the pits of the two sides, numbered in the
    order of sowing, and `A` and `B` are their stores.
    """

    ROWS = auto()
    """`board[row][column]`, or in a dict `board[row, column]`."""
    COLUMNS = auto()
    """`board[column][row]`, or in a dict `board[column, row]`."""
    FLAT = auto()
    """`board[index]`, row after row."""
    RING = auto()
    """`[a1 .. a6, A, b1 .. b6, B]`"""
    RING_FROM_STORE = auto()
    """`[B, a1 .. a6, A, b1 .. b6]`"""
    RING_BACKWARDS = auto()
    """`[A, a6 .. a1, B, b6 .. b1]`"""
    RING_BACKWARDS_TO_STORE = auto()
    """`[a6 .. a1, B, b6 .. b1, A]`"""
    PITS_THEN_STORES = auto()
    """`[a1 .. a6, b1 .. b6, A, B]`"""
    STORES_THEN_PITS = auto()
    """`[A, B, a1 .. a6, b1 .. b6]`"""
    RING_OF_PITS = auto()
    """`[a1 .. a6, b1 .. b6]`"""
    SIDES = auto()
    """`[[a1 .. a6, A], [b1 .. b6, B]]`"""
    SIDES_OF_PITS = auto()
    """`[[a1 .. a6], [b1 .. b6]]`"""
    FACING = auto()
    """`[[A, a6 .. a1], [b1 .. b6, B]]`"""
    FACING_STORES_LAST = auto()
    """`[[a6 .. a1, A], [b1 .. b6, B]]`"""
    FACING_FROM_BELOW = auto()
    """`[[a1 .. a6, A], [B, b6 .. b1]]`"""
    FACING_PITS_FROM_BELOW = auto()
    """`[[a1 .. a6], [b6 .. b1]]`"""
    FACING_PITS = auto()
    """`[[a6 .. a1], [b1 .. b6]]`"""
    PYTHON_CHESS = auto()
    """A `Board` of the package python-chess, with the moves so far."""
    FEN = auto()
    """A chess position as text."""


class Container(Enum):
    """The type that holds a board's cells."""

    LIST = auto()
    TUPLE = auto()
    TEXT = auto()
    """One string for a flat board, and otherwise a list of strings."""
    DICT = auto()
    ARRAY = auto()
    """A NumPy array of the type that suits the marks: whole numbers, text or objects."""
    FLOAT_ARRAY = auto()


@dataclass(frozen=True)
class BoardForm:
    """How a program spells a position."""

    shape: Shape = Shape.ROWS
    container: Container = Container.LIST
    empty: Mark | OwnNumber = " "
    marks: tuple[Mark, Mark] = ("X", "O")
    """The first player's mark and the second's. In mancala and chess they only name the players."""
    is_relative: bool = False
    """Whether `marks` are the agent's and its opponent's instead, whoever moved first.

    In chess the program then always has the colour `marks[0]`, and is shown the board mirrored when
    it really has the other.
    """
    is_upside_down: bool = False
    """Whether row 0 is the bottom row.

    In mancala: whether the owner of `marks[0]` has the side `b` of `Shape`'s pictures, and not `a`.
    """
    base: int = 0
    """The number of a dict's first cell, row or column.

    A flat list from 1 has a spare item 0, and a list of lists has a spare row 0 and column 0.
    """
    border: tuple[Mark, ...] = ()
    """The one mark of a ring of cells round the board, or () if there is no such ring."""
    keys: tuple[int | str, ...] = ()
    """The keys of a flat dict in the order of its cells, if it has its own, such as "top-L"."""
    is_sparse: bool = False
    """Whether empty cells are left out, so that a dict lacks their keys, or a column is short."""
    attribute: str = ""
    """The attribute that holds the mark, in a cell that is an object."""


class Style(Enum):
    """A way to write a move. Rows and indices count as the program's own board does."""

    ROW_COLUMN = auto()
    COLUMN_ROW = auto()
    INDEX = auto()
    """The number of a cell, row after row, or the index of a pit in the list that holds it."""
    KEY = auto()
    """One of the board's `keys`."""
    COLUMN = auto()
    PIT = auto()
    """The number of a pit on the mover's side, in the order of sowing."""
    CELL_NAME = auto()
    """Text such as "c3": a letter for the column, and the number of the row."""
    ROW_LETTER = auto()
    """Text such as "c3": a letter for the row, and the number of the column."""
    CHESS = auto()
    """A `Move` of python-chess, or text in UCI or SAN."""
    BOARD = auto()
    """The whole board, after the move."""


@dataclass(frozen=True)
class Notation:
    """How a program writes a move."""

    style: Style
    base: int = 0
    """The number from which it counts."""
    is_text: bool = False
    """Whether a number or a pair is written as text, such as "4" or "1 2"."""
    separator: str = " "
    """What is written between the numbers of a pair in text. Any is accepted in an answer."""


class Role(Enum):
    """An argument that Arena makes, nearly always from the position."""

    BOARD = auto()
    MOVER = auto()
    """The mark of the player to move."""
    OPPONENT = auto()
    PLIES = auto()
    """The number of moves played so far."""
    EMPTY_CELLS = auto()
    """The number of empty cells."""
    MOVERS_PIECES = auto()
    """The number of pieces that the player to move has on the board."""
    OPPONENTS_PIECES = auto()
    PITS_A = auto()
    """The pits of the side `a` of `Shape`'s pictures, in the order of sowing."""
    PITS_B = auto()
    STORE_A = auto()
    STORE_B = auto()
    OBSERVATION = auto()
    """The first argument of an agent for Kaggle's Connect X. It holds a board of its own."""
    CONFIGURATION = auto()
    AIMA_GAME = auto()
    """The rules of tic-tac-toe, with the methods of the games of aima-python."""
    AIMA_STATE = auto()
    WINDOW = auto()
    """A stand-in for a window, or for something in one."""
    ROW = auto()
    """Within `Cells`, the cell's row from 0."""
    COLUMN = auto()


@dataclass(frozen=True)
class BySide:
    """An argument that depends on who is to move, such as "maximising" where X always maximises."""

    first: "Value"
    second: "Value"


@dataclass(frozen=True)
class AtFirstMove:
    """A value that differs until the agent has moved once, such as a flag `is_first_move`."""

    first: "Value"
    later: "Value"


@dataclass(frozen=True)
class LegalMoves:
    """An argument that lists the legal moves."""

    notation: Notation


@dataclass(frozen=True)
class MovesPlayed:
    """An argument that lists the moves so far, as where a program keeps each side's stones."""

    notation: Notation
    by: Role | None = None
    """Whose moves are listed: `Role.MOVER`'s, `Role.OPPONENT`'s, or with None both players'."""
    is_set: bool = False


@dataclass(frozen=True)
class LastMove:
    """An argument that is the latest move, or None if there is none or it was a pass."""

    notation: Notation
    item: int | None = None
    """Which of a cell's two numbers is wanted, or None for the whole move."""


@dataclass(frozen=True)
class Heights:
    """A list that says how full each column is, as in Connect Four."""

    start: int = 0
    """The number for an empty column."""
    step: int = 1
    """What each piece adds to it. This is -1 if the number is that of a row from the top."""


@dataclass(frozen=True)
class Cells:
    """The position as a list, or a list of lists, that has other values than the board's marks.

    It may hold the program's own `Piece`s, or 1 where one player has a piece and 0 elsewhere.
    """

    shape: Shape
    empty: "Value"
    pieces: tuple[tuple[Mark, "Value"], ...]
    """What is put in place of each of the board's two marks."""

    @property
    def values(self) -> tuple["Value", ...]:
        """All that a cell may hold."""
        return self.empty, *(value for _, value in self.pieces)


@dataclass(frozen=True)
class Unknown:
    """A stand-in for something that follows the game, and that Arena cannot keep up.

    A program may add to it, as it does to a log, but fails if it needs to know what is in it.
    """

    name: str


@dataclass(frozen=True)
class Items:
    """An argument that is a tuple or a list of others, such as `(player, board)`."""

    values: tuple["Value", ...]
    is_list: bool = False


@dataclass(frozen=True)
class Replay:
    """A method that is called for each move so far, to bring a new object up to the position.

    Among its arguments, `LastMove` is that move, and the mover is the player who made it. It is not
    called for a pass.
    """

    method: str
    """Its name. It has a dot if it belongs to an object within: `board.drop`."""
    arguments: tuple["Value", ...]
    attributes: tuple[tuple[str, "Value"], ...] = ()
    """What is set before each move, such as whose turn it is if the method does not keep that."""
    then: tuple[str, ...] = ()
    """The methods that are called after each move, with no arguments, such as `switch_player`."""


@dataclass(frozen=True)
class Instance:
    """An object of one of the program's classes, made anew for each move.

    The steps of making it are `of(...)`, `replay` and `attributes`.

    Equal `Instance`s in one convention stand for the same object. But each move of a `Replay`, and
    each of `Cells`, gets its own, made from its arguments alone: `Point(x, y)`.
    """

    of: Name
    """The class, or any function that returns the object."""
    arguments: tuple["Value", ...] = ()
    keywords: tuple[tuple[str, "Value"], ...] = ()
    attributes: tuple[tuple[str, "Value"], ...] = ()
    """What is set once it is made and `replay` is done. A name may have dots: `board.cells`."""
    replay: Replay | None = None
    is_blank: bool = False
    """Whether its constructor is not run, as where that would ask a person or start the game.

    Its `keywords` then become its attributes.
    """
    number: int = 0
    """Unless it is 0, all that have this number are one object. So two can hold each other."""

    @property
    def has_steps(self) -> bool:
        """Whether anything is done to it once it is constructed."""
        return bool(self.replay or self.attributes)


Value: TypeAlias = (
    Mark
    | Role
    | BySide
    | AtFirstMove
    | LegalMoves
    | MovesPlayed
    | LastMove
    | Heights
    | Cells
    | Unknown
    | Items
    | Instance
)
"""What a program is given as an argument, an attribute or a global variable."""


class Origin(Enum):
    """Where a program leaves its move."""

    ANSWER = auto()
    """In what the function returns."""
    BOARD = auto()
    """On the board that it was given."""
    INSTANCE = auto()
    """In the object whose method was called."""
    ARGUMENTS = auto()
    """In an object or a list that it was given. The path begins with that argument's index."""
    GLOBAL = auto()


@dataclass(frozen=True)
class Attribute:
    """A step from an object to one of its attributes."""

    name: str


Step: TypeAlias = int | str | Attribute
"""A step from a value to a part of it: an index, a key or an attribute."""


@dataclass(frozen=True)
class Reading:
    """How a move is read from what a program has done."""

    notation: Notation = Notation(Style.ROW_COLUMN)
    origin: Origin = Origin.ANSWER
    path: tuple[Step, ...] = ()
    """The steps from `origin` to the move."""
    pair: tuple[Step, ...] = ()
    """The further step to each of a cell's two numbers, unless they are a pair by themselves."""


@dataclass(frozen=True)
class Convention:
    """How to ask a program for its move."""

    function: str
    """The name of a method of `instance`, or else of a function. It may have dots: `ai.move`."""
    board: BoardForm = BoardForm()
    arguments: tuple[Value, ...] = (Role.BOARD,)
    keywords: tuple[tuple[str, Value], ...] = ()
    instance: Instance | None = None
    variables: tuple[tuple[Name, Value], ...] = ()
    """The global variables that are set before each call."""
    reading: Reading = Reading()

    def to_data(self) -> Any:
        """Return the convention as dicts, lists, text and finite numbers, which JSON can hold."""
        return _to_data(self)

    @staticmethod
    def from_data(data: Any) -> "Convention":
        """Return the convention for which `to_data` gave `data`, or raise `ValueError`."""
        try:
            convention = _from_data(data)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise ValueError(f"not a convention: {error!r}") from None
        if not isinstance(convention, Convention):
            raise ValueError("not a convention")
        return convention


def has_board_like(convention: Convention, form: BoardForm) -> bool:
    """Tell whether a convention's board has a form, whichever player has which mark."""
    own = convention.board
    is_same_layout = replace(own, marks=form.marks, is_relative=form.is_relative) == form
    return is_same_layout and set(own.marks) == set(form.marks)


def values_in(convention: Convention) -> Iterator[Value]:
    """Yield every value that a convention gives its program, and the values inside those."""
    named = (*convention.keywords, *convention.variables)
    owner = [convention.instance] if convention.instance else []
    for value in (*owner, *convention.arguments, *(value for _, value in named)):
        yield from with_inner_values(value)


def replays_in(convention: Convention) -> list[Replay]:
    """List the ways in which a convention tells its program each move so far. Most have none."""
    values = values_in(convention)
    return [each.replay for each in values if isinstance(each, Instance) and each.replay]


def variables_set_by(convention: Convention) -> list[tuple[str, Value]]:
    """List the path of each global and attribute that a convention sets, with its value."""
    objects = [each for each in values_in(convention) if isinstance(each, Instance)]
    attributes = [setting for each in objects for setting in each.attributes]
    return [*((name.path, value) for name, value in convention.variables), *attributes]


def with_inner_values(value: Value) -> Iterator[Value]:
    """Yield a value, and then every value inside it."""
    yield value
    inner: tuple[Value, ...] = ()
    if isinstance(value, BySide):
        inner = value.first, value.second
    elif isinstance(value, AtFirstMove):
        inner = value.first, value.later
    elif isinstance(value, Items | Cells):
        inner = value.values
    elif isinstance(value, Instance):
        named = (each for _, each in (*value.keywords, *value.attributes))
        inner = (*value.arguments, *named)
        if value.replay:
            inner += (*value.replay.arguments, *(each for _, each in value.replay.attributes))
    for each in inner:
        yield from with_inner_values(each)


_ENUMS: dict[str, type[Enum]] = {
    kind.__name__: kind for kind in (OwnNumber, Shape, Container, Style, Role, Origin)
}
_RECORDS: dict[str, type] = {
    kind.__name__: kind
    for kind in (
        *(Name, BoardForm, Notation, BySide, LegalMoves, MovesPlayed, LastMove, Items),
        *(AtFirstMove, Heights, Cells, Unknown, Replay, Instance),
        *(Attribute, Reading, Convention),
    )
}


def _to_data(value: Any) -> Any:
    if isinstance(value, Enum):
        return {type(value).__name__: value.name}
    if is_dataclass(value):
        parts = {each.name: _to_data(getattr(value, each.name)) for each in fields(value)}
        return {type(value).__name__: parts}
    if isinstance(value, tuple):
        return [_to_data(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    return value


def _from_data(data: Any) -> Any:
    if isinstance(data, list | tuple):
        return tuple(_from_data(item) for item in data)
    if not isinstance(data, dict):
        return data
    [(kind, content)] = data.items()
    if kind == "float":
        return float(content)
    if kind in _ENUMS:
        return _ENUMS[kind][content]
    return _RECORDS[kind](**{name: _from_data(part) for name, part in content.items()})
