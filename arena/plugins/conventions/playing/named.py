"""The conventions that a config can name as an agent's `interface`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from math import inf
from types import ModuleType

from arena.core.game import Game
from arena.plugins.calling import attribute_at
from arena.plugins.conventions.convention import (
    BoardForm,
    Container,
    Convention,
    Mark,
    Name,
    Notation,
    Reading,
    Role,
    Shape,
    Style,
)
from arena.plugins.conventions.playing.kaggle import agent_name, arguments_taken, rival_warnings
from arena.plugins.scripts.stand_ins import StandIn


def cs50(code: ModuleType, function: str = "minimax") -> Convention:
    """Return the convention of the tic-tac-toe project of the course CS50 AI."""
    return Convention(function, BoardForm(empty=None))


def best_move(
    code: ModuleType,
    function: str = "best_move",
    mark: Mark = "X",
    empty: Mark = " ",
    flat: bool = False,
) -> Convention:
    """Return the convention of many tic-tac-toe tutorials, whose computer always has one mark."""
    marks = mark, "O" if mark == "X" else "X"
    # Such programs often read their global board as well. It is a stand-in if the script's own
    # game, which is not started, would have changed it.
    has_global_board = isinstance(vars(code).get("board"), list | StandIn)
    return Convention(
        function,
        BoardForm(Shape.FLAT if flat else Shape.ROWS, empty=empty, marks=marks, is_relative=True),
        variables=((Name("board"), Role.BOARD),) if has_global_board else (),
        reading=Reading(Notation(Style.INDEX if flat else Style.ROW_COLUMN)),
    )


def aima(code: ModuleType, function: str = "player") -> Convention:
    """Return the convention of `games.py` in aima-python, the code of Russell and Norvig's book."""
    # The book's players take the game first, but its search functions take the state first.
    is_search = _parameters_of(code, function)[:2] == ["state", "game"]
    arguments = Role.AIMA_GAME, Role.AIMA_STATE
    return Convention(
        function,
        arguments=arguments[::-1] if is_search else arguments,
        reading=Reading(Notation(Style.ROW_COLUMN, base=1)),
    )


def kaggle(code: ModuleType, function: str = "") -> Convention:
    """Return the convention of Kaggle's Connect X."""
    function = function or agent_name(code)
    return Convention(
        function,
        BoardForm(Shape.FLAT, empty=0, marks=(1, 2)),
        arguments=(Role.OBSERVATION, Role.CONFIGURATION)[: len(_parameters_of(code, function))],
        reading=Reading(Notation(Style.COLUMN)),
    )


def drop_piece(code: ModuleType, function: str = "minimax", depth: int = 4) -> Convention:
    """Return the convention of a Connect Four tutorial that has a function `drop_piece`."""
    board = BoardForm(
        container=Container.FLOAT_ARRAY,
        empty=0,
        marks=(2, 1),
        is_relative=True,
        is_upside_down=True,
    )
    return Convention(
        function,
        board,
        arguments=(Role.BOARD, depth, -inf, inf, True),
        reading=Reading(Notation(Style.COLUMN), path=(0,)),
    )


def python_chess(code: ModuleType, function: str = "choose_move") -> Convention:
    """Return the convention of a function that takes a python-chess board and returns a move."""
    board = BoardForm(Shape.PYTHON_CHESS, marks=(True, False))
    return Convention(function, board, reading=Reading(Notation(Style.CHESS)))


def _parameters_of(code: ModuleType, function: str) -> list[str]:
    """Return the positional parameters of a program's function, or [] if it has no such one."""
    found = attribute_at(code, function)
    return arguments_taken(found) if callable(found) else []


def is_among(game: Game, patterns: Iterable[str]) -> bool:
    """Return whether a game matches any of some wildcard patterns, such as "connect-four*"."""
    return any(fnmatchcase(str(game), pattern) for pattern in patterns)


@dataclass(frozen=True)
class NamedConvention:
    """A convention that many programs follow."""

    convention: Callable[..., Convention]
    """A function of the program's module and of the agent's `options`, as keywords."""
    games: tuple[str, ...]
    """The games that it is for, as wildcard patterns."""
    warnings: Callable[[ModuleType], list[str]] = lambda code: []
    """A function that gives any warnings about a program for which the user named no function."""


NAMED = {
    "cs50": NamedConvention(cs50, ("tic-tac-toe", "mnk")),
    "best-move": NamedConvention(best_move, ("tic-tac-toe", "mnk")),
    "aima": NamedConvention(aima, ("tic-tac-toe", "mnk*")),
    "kaggle": NamedConvention(kaggle, ("connect-four*",), rival_warnings),
    "drop-piece": NamedConvention(drop_piece, ("connect-four*",)),
    "python-chess": NamedConvention(python_chess, ("chess",)),
}
