"""Interfaces, which let Arena play a program that was written for Kaggle, CS50 or the like.

An interface is the name of a convention that comes with Arena, or a small Python file with a
function `choose(code, position, context, **options)`, where `code` is the program's module. That
gives the program the position in the form that it expects, and turns the answer into a move. If
`choose` has a parameter `function`, that is the name of the program's function to call. The file
may list the `GAMES` that it is for.

`adapter` loads a program together with its interface.
"""

from fnmatch import fnmatchcase

from arena.core.game import Game
from arena.core.source import FileSource
from arena.plugins.conventions.named import NAMED
from arena.plugins.syntax import constant_in


def games_of(interface: str | FileSource) -> list[str]:
    """Return the games that an interface is for, as wildcard patterns such as "connect-four*".

    An interface lets Arena call one style of program, such as Kaggle's.
    """
    if isinstance(interface, str):
        return [*NAMED[interface].games]
    games = constant_in(interface.file.path, "GAMES") or ["*"]
    return [*map(str, games)] if isinstance(games, list | tuple) else [str(games)]


def serves(interface: str | FileSource, game: Game) -> bool:
    """Return whether an interface, which calls programs of one style, can be used for a game."""
    return any(fnmatchcase(str(game), pattern) for pattern in games_of(interface))
