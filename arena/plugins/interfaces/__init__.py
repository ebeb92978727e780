"""Interfaces, which let Arena play a program that was written for another convention.

An interface is a small Python file with a function `choose(code, position, context, **options)`,
where `code` is the program's module. If it has a parameter `function`, that is the name of the
program's function to call. It may list the `GAMES` that it is for.

The interfaces in this folder are such files too. Each also has `recognises(functions)`, which says
whether a program seems to be written for it, and its docstring is shown to the user when it does.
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
"""The interfaces that come with Arena, by the names that a config gives them."""


def source_of(interface: str | FileSource) -> FileSource:
    """Return the file of an interface, which is given as a shipped one's name or as a file."""
    if isinstance(interface, FileSource):
        return interface
    return FileSource(File.at(Path(str(SHIPPED[interface].__file__))), None, ())


def games_of(interface: str | FileSource) -> list[str]:
    """Return the games that an interface is for, as wildcard patterns for their specs."""
    games = constant_in(source_of(interface).file.path, "GAMES") or ["*"]
    return [*map(str, games)] if isinstance(games, list | tuple) else [str(games)]


def serves(interface: str | FileSource, game: Game) -> bool:
    """Return whether an interface can be used for a game."""
    return any(fnmatchcase(str(game), pattern) for pattern in games_of(interface))


def recognising(source: FileSource) -> list[str]:
    """Return the names of the shipped interfaces that a file's functions seem to be written for.

    If the source names one function, only that function is looked at.
    """
    functions = {
        name: parameters
        for name, parameters in functions_in(source.file.path).items()
        if source.attribute in (None, name)
    }
    return [name for name, interface in SHIPPED.items() if interface.recognises(functions)]


def warnings_about(interface: str | FileSource, code: ModuleType) -> list[str]:
    """Return the warnings of a shipped interface that had to guess which function is the agent."""
    shipped = SHIPPED[interface] if isinstance(interface, str) else None
    return shipped.warnings(code) if shipped and hasattr(shipped, "warnings") else []
