"""Interfaces, which let Arena play a program that was written for Kaggle, CS50 or the like.

An interface is a small Python file with a function `choose(code, position, context, **options)`,
where `code` is the program's module. It gives the program the position in the form that the program
expects, and turns the answer into a move. If `choose` has a parameter `function`, that is the name
of the program's function to call. The file may list the `GAMES` that it is for.

The interfaces in this folder are such files too. Each also has `recognises(functions)`, which says
whether a program seems to be written for it. If so, the file's docstring is shown to the user.
`adapter` loads a program together with its interface.
"""

from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path
from types import ModuleType

from arena.core.game import Game
from arena.core.source import File, FileSource
from arena.plugins.syntax import constant_in, functions_in

SHIPPED = {
    name: import_module(f"{__name__}.{name.replace('-', '_')}")
    for name in ("cs50", "best-move", "aima", "kaggle", "drop-piece")
}
"""The interfaces that come with Arena, by the names that a config gives them.

Each is a module that calls programs written in one style, such as Kaggle's or CS50's.
"""


def source_of(interface: str | FileSource) -> FileSource:
    """Return the Python file of an interface: the code that lets Arena call one style of program.

    The interface is given as the name of a built-in one, such as "kaggle", or as a user's file.
    """
    if isinstance(interface, FileSource):
        return interface
    return FileSource(File.at(Path(str(SHIPPED[interface].__file__))), None, ())


def games_of(interface: str | FileSource) -> list[str]:
    """Return the games that an interface is for, as wildcard patterns such as "connect-four*".

    An interface is a file that lets Arena call one style of program, such as Kaggle's.
    """
    games = constant_in(source_of(interface).file.path, "GAMES") or ["*"]
    return [*map(str, games)] if isinstance(games, list | tuple) else [str(games)]


def serves(interface: str | FileSource, game: Game) -> bool:
    """Return whether an interface, which calls programs of one style, can be used for a game."""
    return any(fnmatchcase(str(game), pattern) for pattern in games_of(interface))


def recognising(source: FileSource) -> list[str]:
    """Return the names of the built-in interfaces, such as "kaggle", that seem to fit a program.

    They judge by the names and parameters of its functions. If the user has named one function in
    the file, only that function is looked at.
    """
    functions = {
        name: parameters
        for name, parameters in functions_in(source.file.path).items()
        if source.attribute in (None, name)
    }
    return [name for name, interface in SHIPPED.items() if interface.recognises(functions)]


def warnings_about(interface: str | FileSource, code: ModuleType) -> list[str]:
    """Return any warnings that Arena had to guess which of a program's functions is its agent.

    Only a built-in interface, such as the one for Kaggle's programs, gives such warnings.
    """
    shipped = SHIPPED[interface] if isinstance(interface, str) else None
    return shipped.warnings(code) if shipped and hasattr(shipped, "warnings") else []
