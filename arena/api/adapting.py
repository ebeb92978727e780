"""`arena.adapt`: writing how a program is called as an interface file, to keep or to edit."""

from dataclasses import dataclass, replace
from pathlib import Path

from arena.agents.python import PythonSpec
from arena.api import arguments
from arena.api.arguments import PathLike, SpecLike
from arena.config.agents import read_one_agent
from arena.core.errors import InputError
from arena.core.source import FileSource
from arena.plugins.conventions.playing.interface_file import interface_file
from arena.plugins.conventions.program.quotations import lines_about
from arena.plugins.validate_game import validate_game


@dataclass(frozen=True)
class Adapted:
    """What `arena.adapt` returns: an interface file for a program."""

    interface: str
    """The text of the file."""
    convention: str | None
    """How the file calls the program, in words. It is None if that is in doubt."""
    doubt: str | None
    """Why no way of calling the program fits, or None if one does. The file then needs edits."""

    def __str__(self) -> str:
        return self.interface


def adapt(game: SpecLike, file: SpecLike | PathLike, *, watchdog: float | None = None) -> Adapted:
    """Find how to call a program that was not written for Arena, and write that as an interface.

    If no way fits, the result is the nearest, with what is in doubt marked.
    """
    played, limits = arguments.game_argument(game), arguments.limits_argument(watchdog=watchdog)
    validate_game(played, limits)
    named = read_one_agent(arguments.argument("file", file), played)
    if not isinstance(named.spec, PythonSpec):
        raise InputError(f"file: {named.name} is no Python program. Give one, such as mine.py.")
    spec = named.spec.with_convention(played, limits)
    if spec.trial and spec.trial.steering:  # An interface needs a function to call.
        spec = replace(spec, trial=spec.trial.without_steering())
    if not spec.trial or not (spec.doubt or spec.trial.convention):
        with named.launch(played, limits):  # If it does not load, this says why.
            raise InputError(f"file: {spec.source} can be played as it is, with no interface.")
    convention, quotations = spec.trial.convention, []
    doubts = [spec.doubt] if spec.doubt else []
    if doubts and convention and isinstance(spec.source, FileSource):
        paths = [*(each.path for each in spec.source.files), *map(Path, spec.project_files)]
        owner = f"{convention.instance.of.path}." if convention.instance else ""
        quotations = lines_about(owner + convention.function, paths)
    text = interface_file(convention, played, doubts, spec.trial.doubts, quotations)
    return Adapted(text, spec.convention_in_words or None, spec.doubt or None)
