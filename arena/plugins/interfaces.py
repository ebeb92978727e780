"""Interfaces, which let Arena play a program that was written for Kaggle, CS50 or the like.

An interface is the name of a convention that comes with Arena, or a small Python file with a
function `choose(code, position, context, **options)`, where `code` is the program's module. That
gives the program the position in the form that it expects, and turns the answer into a move. If
`choose` has a parameter `function`, that is the name of the program's function to call. The file
may list the `GAMES` that it is for.

This module loads a program, and joins it to its interface or to a convention that was found by
trying. The result is a `choose` function that Arena can call.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from arena.core.agent import Context
from arena.core.game import Game
from arena.core.position import Position, canonical_move
from arena.core.source import FileSource, Options, Source
from arena.plugins.calling import check_signature
from arena.plugins.conventions.convention import Convention
from arena.plugins.conventions.playing.calling import bad_answer, play
from arena.plugins.conventions.playing.named import NAMED, NamedConvention, is_among
from arena.plugins.loading import find_function, load_function, load_module, loading_warnings
from arena.plugins.scripts.running import skipped_statements
from arena.plugins.scripts.stand_ins import take_refusal
from arena.plugins.syntax import constant_in, may_define

_SET_TOO_LATE = "The script's own game is not started, so set it above that, and outside __main__"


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
    return is_among(game, games_of(interface))


class AdaptedProgram(NamedTuple):
    """A user's program, loaded and ready to be called as `choose(position, context, **options)`."""

    choose: Callable[..., Any]
    options: Options
    warnings: list[str]
    """The warnings about the program. Each continues a sentence that begins with its name."""


def load_with_interface(
    source: Source, interface: str | FileSource, options: Options | None
) -> AdaptedProgram:
    """Load a user's program without starting its own game, and return it ready for Arena to call.

    `interface` is the code that translates between Arena and the program. It is the name of a
    built-in one, such as "kaggle", or a user's file.
    """
    module = load_module(source, is_script=True, skips_failures=True)
    return adapt_interface(module, source, interface, options)


def adapt_interface(
    module: ModuleType, source: Source, interface: str | FileSource, options: Options | None
) -> AdaptedProgram:
    """Return a program that is already loaded from `source`, ready to be called by an interface."""
    options = Options(options or {})
    if source.attribute:
        options["function"] = source.attribute
    if isinstance(interface, str):
        return _adapt_named_convention(module, source, NAMED[interface], options)
    choose = load_function(interface, "choose", has_own_process=False)
    check_signature(choose, ["code", "position", "context"], options)
    parameter = inspect.signature(choose).parameters.get("function")
    if name := options.get("function", parameter and parameter.default):
        find_function(module, source, name)  # If it is missing, say so now and not in every game.
    adapted = _adapt(module, choose, _record_answers(module))
    return AdaptedProgram(adapted, options, loading_warnings(module))


def _adapt_named_convention(
    module: ModuleType, source: Source, named: NamedConvention, options: Options
) -> AdaptedProgram:
    check_signature(named.convention, ["code"], options)
    convention = named.convention(module, **options)
    find_function(module, source, convention.function)
    program = adapt_convention(module, convention)
    if "function" in options:
        return program
    return program._replace(warnings=[*program.warnings, *named.warnings(module)])


def adapt_convention(module: ModuleType, convention: Convention) -> AdaptedProgram:
    """Return a program that is already loaded, ready to be called by a convention."""

    def choose(code: ModuleType, position: Position, context: Context) -> str:
        return play(code, convention, position, context)

    return AdaptedProgram(_adapt(module, choose, []), Options({}), loading_warnings(module))


def _adapt(
    module: ModuleType, interface: Callable[..., Any], last_answer: list[object]
) -> Callable[..., Any]:
    """Return a `choose` function that asks a user's program for its move, through `interface`.

    `interface` translates positions and moves between Arena and the program. If the move is
    illegal, the error quotes the program's own answer and not the translation. That answer is in
    `last_answer`, which stays empty if the interface quotes it itself.
    """

    def choose(position: Position, context: Context, **options: Any) -> Any:
        last_answer.clear()
        try:
            move = interface(module, position, context, **options)
            # An illegal move is found here, while the answer that led to it can still be quoted.
            return canonical_move(position, move) if last_answer else move
        except NameError as error:
            _explain_missing_name(error, module)
            raise
        except (TypeError, ValueError, IndexError) as error:
            if not last_answer:  # The program itself has failed.
                raise
            raise bad_answer(last_answer[0], error) from None
        finally:
            if refusal := take_refusal():  # The program, or a library, may have caught it.
                raise refusal

    return choose


def _explain_missing_name(error: NameError, module: ModuleType) -> None:
    """Add a hint to a `NameError`, if code that Arena skipped on loading may have set the name."""
    file, name = vars(module).get("__file__"), error.name
    if skipped := skipped_statements(module):
        error.args = (f"{error}, after {skipped} on loading",)
    elif file and name and name not in vars(module) and may_define(Path(file), name):
        error.args = (f"{error}. {_SET_TOO_LATE}",)


def _record_answers(module: ModuleType) -> list[object]:
    """Return a list that will always hold the result of the latest call into a user's module.

    The list is empty if that call raised an error. Only calls from outside the module are recorded,
    so the module's calls to its own functions cost nothing more.
    """
    last_answer: list[object] = []

    class RecordingModule(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            found = super().__getattribute__(name)
            if not inspect.isroutine(found):
                return found

            @wraps(found)
            def call_and_record(*arguments: Any, **keywords: Any) -> Any:
                try:
                    last_answer[:] = [found(*arguments, **keywords)]
                except BaseException:
                    last_answer.clear()
                    raise
                return last_answer[0]

            return call_and_record

    module.__class__ = RecordingModule
    return last_answer
