"""An interface is a small Python file that lets Arena play code written for another convention.

It has `choose(code, position, context, **options)`, where `code` is the submission's module. If it
has a parameter `function`, that is the name of the function to call. It may list the `GAMES` that
it is for. Those in this folder are such files too, and also say which files they `recognise`.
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


def source_of(interface: str | FileSource) -> FileSource:
    if isinstance(interface, FileSource):
        return interface
    return FileSource(File.at(Path(str(SHIPPED[interface].__file__))), None, ())


def games_of(interface: str | FileSource) -> list[str]:
    """Patterns for the games' specs."""
    value = constant_in(source_of(interface).file.path, "GAMES") or ["*"]
    return [*map(str, value)] if isinstance(value, list | tuple) else [str(value)]


def serves(interface: str | FileSource, game: Game) -> bool:
    return any(fnmatchcase(str(game), pattern) for pattern in games_of(interface))


def doubts_of(interface: str | FileSource, code: ModuleType) -> list[str]:
    """Warnings, from a shipped interface that has to guess which function is the agent."""
    shipped = SHIPPED[interface] if isinstance(interface, str) else None
    return shipped.doubts(code) if shipped and hasattr(shipped, "doubts") else []


def recognising(source: FileSource) -> list[str]:
    """The shipped interfaces that the file's definitions fit, or the one that is named."""
    every = functions_in(source.file.path)
    functions = {name: every[name] for name in every if source.attribute in (None, name)}
    return [name for name, interface in SHIPPED.items() if interface.recognises(functions)]
