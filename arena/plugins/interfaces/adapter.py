"""Making the `choose` function that Arena calls from a program written in another style.

The program is joined to an interface: a small file that knows how to call programs of that style,
such as Kaggle's or CS50's.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from arena.core.agent import Context, ForfeitError
from arena.core.errors import InputError, printable
from arena.core.position import Position, canonical_move
from arena.core.record import Termination
from arena.core.source import FileSource, Options, Source
from arena.plugins import interfaces
from arena.plugins.calling import check_signature
from arena.plugins.loading import find_function, load_function, load_module, loading_warnings
from arena.plugins.scripts.running import skipped_statements
from arena.plugins.scripts.stand_ins import take_refusal
from arena.plugins.syntax import may_define

_SET_TOO_LATE = "The script's own game is not started, so set it above that, and outside __main__"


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
    choose = load_function(interfaces.source_of(interface), "choose", has_own_process=False)
    options = Options(options or {})
    if source.attribute:
        options["function"] = source.attribute
    check_signature(choose, ["code", "position", "context"], options)

    module = load_module(source, is_script=True, skips_failures=True)
    warnings = loading_warnings(module)
    parameter = inspect.signature(choose).parameters.get("function")
    if name := options.get("function", parameter and parameter.default):
        find_function(module, source, name)  # If it is missing, say so now and not in every game.
    else:
        warnings += interfaces.warnings_about(interface, module)
    return AdaptedProgram(_adapt(module, choose), options, warnings)


def _adapt(module: ModuleType, interface: Callable[..., Any]) -> Callable[..., Any]:
    """Return a `choose` function that asks a user's program for its move, through `interface`.

    `interface` translates positions and moves between Arena and the program. If the move is
    illegal, the error quotes the program's own answer and not the translation.
    """
    last_answer = _record_answers(module)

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
            raise _bad_answer(last_answer[0], error) from None
        finally:
            if refusal := take_refusal():  # The program, or a library, may have caught it.
                raise refusal

    return choose


def _bad_answer(answer: object, error: Exception) -> ForfeitError:
    """Return the forfeit for a program whose answer could not be turned into a legal move."""
    why = str(error) if isinstance(error, InputError) else "not the kind of answer expected"
    detail = f"{printable(repr(answer), 60)} ({printable(why, 140).rstrip('.')})"
    return ForfeitError(Termination.ILLEGAL_MOVE, detail)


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
