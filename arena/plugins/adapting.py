"""A submission and its interface, made into one `choose` function."""

import inspect
from functools import wraps
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.core.agent import Context, ForfeitError
from arena.core.errors import InputError, printable
from arena.core.position import Position
from arena.core.record import Termination
from arena.core.source import FileSource, Options, Source
from arena.plugins import interfaces
from arena.plugins.calling import check_signature
from arena.plugins.kernel import failures
from arena.plugins.loading import function_of, load
from arena.plugins.stand_ins import take_refusal
from arena.plugins.syntax import binds

_TOO_LATE = "The script's own game is not started, so set it above that, and outside __main__"


class Interface:
    def __init__(
        self, interface: str | FileSource, submission: Source, options: Options | None
    ) -> None:
        self._choose = load(interfaces.source_of(interface), "choose", has_own_process=False)
        self._submission = submission
        self._interface = interface
        self.doubts: list[str] = []
        """About which function of the submission is its agent."""
        self.options = Options(options or {})
        if submission.attribute:
            self.options["function"] = submission.attribute
        check_signature(self._choose, ["code", "position", "context"], self.options)

    def around(self, code: ModuleType) -> Any:
        parameter = inspect.signature(self._choose).parameters.get("function")
        if name := self.options.get("function", parameter and parameter.default):
            function_of(code, self._submission, name)
        else:
            self.doubts = interfaces.doubts_of(self._interface, code)
        answers: list[object] = []
        code.__class__ = _noting(answers)

        def choose(position: Position, context: Context, **options: Any) -> Any:
            answers.clear()
            try:
                move = self._choose(code, position, context, **options)
                return position.play(move).history[-1] if answers else move
            except NameError as error:
                if on_loading := failures(code):
                    error.args = (f"{error}, after {on_loading} on loading",)
                elif _is_set_too_late(code, error.name):
                    error.args = (f"{error}. {_TOO_LATE}",)
                raise
            except (TypeError, ValueError, IndexError) as error:
                if not answers:
                    raise
                why = error if isinstance(error, InputError) else "not the kind of answer expected"
                detail = (
                    f"{printable(repr(answers[0]), 60)} ({printable(str(why), 140).rstrip('.')})"
                )
                raise ForfeitError(Termination.ILLEGAL_MOVE, detail) from None
            finally:
                if refusal := take_refusal():  # The agent, or a library, may have caught it.
                    raise refusal

        return choose


def _is_set_too_late(code: ModuleType, name: str | None) -> bool:
    file = vars(code).get("__file__")
    return bool(file and name and name not in vars(code) and binds(Path(file), name))


def _noting(answers: list[object]) -> type[ModuleType]:
    """A class of module that keeps the last answer, so that a bad one is quoted as it was given.

    Only calls from outside pass through it. The submission's own cost nothing more.
    """

    class Noting(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            found = super().__getattribute__(name)
            if not inspect.isroutine(found):
                return found

            @wraps(found)
            def noted(*arguments: Any, **keywords: Any) -> Any:
                try:
                    answers[:] = [found(*arguments, **keywords)]
                except BaseException:
                    answers.clear()
                    raise
                return answers[0]

            return noted

    return Noting
