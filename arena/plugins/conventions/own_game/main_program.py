"""Running a file as the main program, in the module that is already loaded from it.

The file's top level is run again. Its functions and classes are not defined again, so those that
its game uses are the very ones that Arena calls later.
"""

import __future__

import argparse
import ast
import builtins
import io
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from enum import EnumType
from functools import cache, partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TextIO

from arena.core.source import FileSource
from arena.core.user_code import is_user_file
from arena.plugins.conventions.program.project import call_of_main
from arena.plugins.conventions.trying.containment import Stopped
from arena.plugins.scripts.running import rewrite_try
from arena.plugins.scripts.stand_ins import NotKnownError, StandIn, take_refusal
from arena.plugins.scripts.window import Visitor, visited_by
from arena.plugins.syntax import is_future_import, parse_or_empty
from arena.processes import audit

_CLASSES = type, EnumType

_own_files: set[str] = set()
"""While a program's games are watched, this holds the only files of a user that may run."""


class MainProgram:
    """The top level of a loaded module's file, ready to be run as `python file.py` runs it."""

    def __init__(self, module: ModuleType) -> None:
        self.module, self._path = module, str(module.__file__)
        tree = parse_or_empty(Path(self._path))
        has_future = any(map(is_future_import, tree.body))
        self._flags = __future__.annotations.compiler_flag if has_future else 0
        self._steps = [
            _name_defined_by(each, vars(module)) or self._compile(each)
            for each in (*tree.body, *call_of_main(tree))
            if not is_future_import(each)
        ]
        """For each statement, the name of the definition that stands for it, or else its code."""
        self.parser: argparse.ArgumentParser | None = None
        """What declares the program's options, once a run has come to read them."""

    def _compile(self, statement: ast.stmt) -> CodeType:
        tree = ast.Module([_as_in_main_program(statement)], [])
        with warnings.catch_warnings(action="ignore"):
            code: CodeType = compile(tree, self._path, "exec", self._flags, dont_inherit=True)
        return code

    def run(
        self, person: Visitor, screen: TextIO, arguments: Sequence[str], allows_threads: bool = True
    ) -> None:
        """Run the program, with a person at its keyboard and its window. It must be contained.

        A thread that it starts is run to its end at once, or stops it if none is allowed.
        """
        variables = vars(self.module)
        loaded = dict(variables)
        with self._surroundings(person, screen, arguments, allows_threads):
            for step in self._steps:
                if isinstance(step, str):  # An `import *` may just have taken the name.
                    variables[step] = loaded[step]
                    continue
                try:
                    exec(step, variables)
                except NotKnownError:  # It was most likely drawing something.
                    take_refusal()

    @contextmanager
    def _surroundings(
        self, person: Visitor, screen: TextIO, arguments: Sequence[str], allows_threads: bool
    ) -> Iterator[None]:
        """Within a `with` block, give the program a person, a command line and only one thread."""
        usual_parse = argparse.ArgumentParser.parse_known_args

        def parse(parser: argparse.ArgumentParser, *others: Any, **keywords: Any) -> Any:
            self.parser = self.parser or parser
            return usual_parse(parser, *others, **keywords)

        changes: list[tuple[object, str, object]] = [
            (builtins, "input", person.type),
            (sys, "stdin", _Keyboard(person.type)),
            (sys, "argv", [self._path, *arguments]),
            (argparse.ArgumentParser, "parse_known_args", parse),
            (sys, "path", [*sys.path]),
            (sys, "settrace", partial(_set_only_arenas_trace, sys.settrace)),
            (threading.Thread, "start", _run_at_once if allows_threads else _refuse_a_thread),
            (threading.Thread, "join", lambda *_, **__: None),
            (threading.Condition, "wait", _wait_in_vain),
        ]
        with ExitStack() as stack:
            for holder, name, value in changes:
                stack.callback(setattr, holder, name, getattr(holder, name))
                setattr(holder, name, value)
            stack.enter_context(redirect_stdout(screen))
            stack.enter_context(visited_by(person))
            yield


class _Keyboard(io.TextIOBase):
    """Standard input, on which a person types."""

    def __init__(self, type_a_line: Callable[[], str]) -> None:
        self._type_a_line = type_a_line

    def readline(self, size: int | None = -1) -> str:  # type: ignore[override]
        return self._type_a_line() + "\n"


def _name_defined_by(statement: ast.stmt, variables: dict[str, Any]) -> str:
    """Return the name of a function or a class that a statement has made already, or else ""."""
    match statement:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            pass
        case ast.Assign([ast.Name(name)], ast.Call()) if type(variables.get(name)) in _CLASSES:
            pass  # As in `Cell = namedtuple(...)`.
        case _:
            return ""
    value = variables.get(name)
    return name if callable(value) and type(value) is not StandIn else ""


def _as_in_main_program(statement: ast.stmt) -> ast.stmt:
    """Alter a statement so that `__name__` is "__main__", and no `try` hides a stop."""
    for node in [*ast.walk(statement)]:
        if isinstance(node, ast.Try) and node.handlers:
            rewrite_try(node)
        elif isinstance(node, ast.Compare):
            node.left, *node.comparators = map(_named_main, (node.left, *node.comparators))
    return statement


def _named_main(node: ast.expr) -> ast.expr:
    is_the_name = isinstance(node, ast.Name) and node.id == "__name__"
    return ast.copy_location(ast.Constant("__main__"), node) if is_the_name else node


def _run_at_once(thread: threading.Thread) -> None:
    """Act as `Thread.start`, in the same way every time. A library's thread never runs."""
    is_own = is_user_file(sys._getframe(1).f_code.co_filename)
    if is_own and not isinstance(thread, threading.Timer):
        thread.run()


def _refuse_a_thread(_: threading.Thread) -> None:
    """Act as `Thread.start` where timing matters, as a timer that runs at once is too early."""
    raise Stopped("it starts a thread")


def _set_only_arenas_trace(settrace: Callable[[Any], None], hook: Any) -> None:
    """Act as `sys.settrace`. A game may time its players by it, which would end the watching."""
    if not is_user_file(sys._getframe(1).f_code.co_filename):
        settrace(hook)


def _wait_in_vain(_: threading.Condition, timeout: float | None = None) -> bool:
    """Act as `Condition.wait`, by which events and queues wait, when no other thread will run."""
    if timeout is None:
        raise Stopped("it waits for another thread")
    return False


@cache
def _guard_other_files() -> None:
    """Begin to check which files a game runs. This cannot be undone."""
    audit.listen(["exec"], _refuse_another_file)


def _refuse_another_file(_: str, arguments: tuple[Any, ...]) -> None:
    """Stop a game that finds a file to run by itself, as a teacher's runs each student's."""
    file = getattr(arguments[0], "co_filename", "")
    if _own_files and file not in _own_files and os.path.isfile(file) and is_user_file(file):
        raise Stopped(f"it runs {Path(file).name}, which is not known to be part of it")


@contextmanager
def running_only(source: FileSource) -> Iterator[None]:
    """Within a `with` block, let no Python file of a user run but those of one source."""
    _guard_other_files()
    _own_files.update(str(file.path) for file in source.files)
    try:
        yield
    finally:
        _own_files.clear()
