"""Keeping a running program from the screen, the keyboard, the network and the disk.

What it prints is dropped, a file that it writes is a copy, and its sleeps only move its clock on.
Anything else that would reach outside its process stops it. This guards against accidents, and is
no sandbox.
"""

import builtins
import datetime
import io
import os
import shutil
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import cache, partial
from pathlib import Path
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any, NoReturn, Self

from arena.core.digest import digest
from arena.plugins.fresh_games.checkpoint import Checkpoint, OpaqueError
from arena.plugins.scripts.stand_ins import EndOfLoading
from arena.processes import audit

_contained: list[tuple[int, Path]] = []
"""While a program is contained, this holds its thread and the only folder that it may write in."""


class Stopped(EndOfLoading):
    """Ends a trial. As with the end of loading, a script's own `except` cannot catch it."""


class Containment:
    """The surroundings in which one program runs, as often as need be, from its loaded state.

    `clock` gives the seconds that the program is told have passed. `others` are further values to
    replace in its modules, each with its twin. Call `close` at the end.
    """

    def __init__(
        self,
        modules: Sequence[ModuleType],
        clock: Callable[[], float],
        others: Iterable[tuple[Any, Any]] = (),
    ) -> None:
        _guard_the_outside()
        self._modules, self._clock = modules, clock
        self._folder = tempfile.TemporaryDirectory()
        self._scratch = Path(self._folder.name).resolve()
        self._restore, self.values = _save_variables(modules)
        """How many of the program's values `reset` has to check."""
        self._replacements = self._list_replacements(others)
        self._slept = 0.0
        self._written: dict[str, Path] = {}

    def reset(self) -> None:
        """Put the program's variables, its files and its clock back as they were at first."""
        self._restore()
        self._slept = 0.0
        self._written.clear()

    def close(self) -> None:
        """Put the program's variables back, and remove the files that it wrote."""
        self._restore()
        self._folder.cleanup()

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Contain whatever runs within a `with` block."""
        recursion_limit, silence = sys.getrecursionlimit(), Silence()
        no_warnings = warnings.catch_warnings(action="ignore")
        self.replace_names()
        module_count = len(sys.modules)
        _contained.append((threading.get_ident(), self._scratch))
        try:
            with redirect_stdout(silence), redirect_stderr(silence), no_warnings:
                yield
        finally:
            _contained.pop()
            sys.setrecursionlimit(recursion_limit)
            self._give_back_names()
            if len(sys.modules) > module_count:
                self._take_back_replacements([*sys.modules.values()][module_count:])

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """Give Arena's own code the real functions back, while a contained program is paused."""
        current = [(variables, name, variables[name]) for variables, name, *_ in self._replacements]
        self._give_back_names()
        _contained.pop()
        try:
            yield
        finally:
            _contained.append((threading.get_ident(), self._scratch))
            for variables, name, value in current:
                variables[name] = value

    def _give_back_names(self) -> None:
        for variables, name, original, _ in self._replacements:
            variables[name] = original

    def replace_names(self) -> None:
        """Put in the harmless twins of `open` and the like, which an import may have undone."""
        for variables, name, original, replacement in self._replacements:
            if variables.get(name) is original:
                variables[name] = replacement

    def _take_back_replacements(self, modules: Sequence[object]) -> None:
        """Give the usual values to newly imported modules, which took the twins for their own."""
        usual = {id(replacement): original for *_, original, replacement in self._replacements}
        usual.pop(id(sys.exit), None)
        for variables in (vars(each) for each in modules if type(each) is ModuleType):
            variables |= {name: usual[id(v)] for name, v in variables.items() if id(v) in usual}

    def _list_replacements(
        self, others: Iterable[tuple[Any, Any]]
    ) -> list[tuple[dict[str, Any], str, Any, Any]]:
        """List each variable that is replaced, with its usual value and its twin."""
        clocks = "time", "monotonic", "perf_counter", "process_time"
        replacements: list[tuple[Any, Any]] = [
            *((getattr(time, name), partial(self._read_clock)) for name in clocks),
            *(
                (getattr(time, f"{name}_ns"), lambda: int(self._read_clock() * 1e9))
                for name in clocks
            ),
            (time.sleep, self._sleep),
            *self._calendar(),
            (builtins.open, partial(self._open_a_copy, builtins.open)),
            (builtins.input, partial(_stop, "it waits for a person to type")),
            (os._exit, partial(_stop, "it ends the program")),
            (os.system, lambda *_: 0),  # This is how programs clear the screen.
            (os.mkdir, lambda *_, **__: None),
            (os.chdir, lambda *_: None),
        ]
        replacements += [
            (vars(builtins)[name], sys.exit) for name in ("exit", "quit") if name in vars(builtins)
        ]  # The built-in ones close standard input.
        replacements += others
        starter = sys.modules.get("_posixsubprocess", os)
        if hasattr(starter, "fork_exec"):  # With no audit event, `multiprocessing` spawns by this.
            replacements.append((starter.fork_exec, partial(_stop, "it starts another process")))
        by_id = {id(original): replacement for original, replacement in replacements}
        return [
            (vars(module), name, value, by_id[id(value)])
            for module in (builtins, io, os, time, starter, *self._modules)
            for name, value in vars(module).items()
            if id(value) in by_id
        ]

    def _calendar(self) -> list[tuple[Any, Any]]:
        """Return `datetime` and its module, each with a twin that reads this clock."""
        read_clock = self._read_clock

        class Calendar(datetime.datetime):
            @classmethod
            def now(cls, tz: datetime.tzinfo | None = None) -> Self:
                return cls(2000, 1, 1, tzinfo=tz) + datetime.timedelta(seconds=read_clock())

        module = SimpleNamespace(**vars(datetime) | {"datetime": Calendar})
        return [(datetime.datetime, Calendar), (datetime, module)]

    def _read_clock(self) -> float:
        return self._clock() + self._slept

    def _sleep(self, seconds: float) -> None:
        self._slept += seconds

    def _open_a_copy(
        self, usual_open: Any, file: Any, mode: str = "r", *arguments: Any, **keywords: Any
    ) -> Any:
        """Act as `open`, but give the program its own copy of any file that it writes."""
        if isinstance(file, int):
            return usual_open(file, mode, *arguments, **keywords)
        path = os.path.abspath(os.fsdecode(file))
        if path not in self._written and set(mode) & set("wax+"):
            copy = self._scratch / f"{digest(path):x}"
            copy.unlink(missing_ok=True)
            if "w" not in mode and os.path.isfile(path):
                with usual_open(path, "rb") as old, usual_open(copy, "wb") as new:
                    shutil.copyfileobj(old, new)
            self._written[path] = copy
        return usual_open(self._written.get(path, file), mode, *arguments, **keywords)


class Silence(io.StringIO):
    """A stream that forgets what is written to it."""

    def write(self, text: str) -> int:
        return len(text)

    def reconfigure(self, **_: object) -> None:
        """Do nothing. A program may call this to set the screen's encoding."""


def _stop(why: str, *_: object) -> NoReturn:
    raise Stopped(why)


@cache
def _guard_the_outside() -> None:
    """Begin to check what a contained program does outside its process. This cannot be undone."""
    audit.listen([*audit.OUTWARD_EVENTS, *audit.WRITING_EVENTS], _refuse_to_reach_out)


def _refuse_to_reach_out(event: str, arguments: tuple[Any, ...]) -> None:
    if not _contained:
        return
    thread, scratch = _contained[-1]
    if event in audit.OUTWARD_EVENTS:
        # A library's thread passes on only ordinary errors. After any other, its caller would hang.
        refusal = Stopped if threading.get_ident() == thread else PermissionError
        raise refusal(f"it uses {event}, which Arena does not allow here")
    for path in audit.paths_altered_by(event, arguments):
        if str(path) != os.devnull and not path.is_relative_to(scratch):
            raise Stopped(f"it alters {path.name}, which Arena does not allow here")


def _save_variables(modules: Sequence[ModuleType]) -> tuple[Callable[[], None], int]:
    """Save a program's variables. Return what puts them back, and how many values that checks.

    Each value is saved by itself, so one that hides its state, such as an open file, is left as it
    is without spoiling the rest.
    """
    names = {module.__name__ for module in modules}
    values = [value for module in modules for value in vars(module).values()]
    classes = [each for each in values if issubclass(type(each), type) and each.__module__ in names]
    spaces = {holder: dict(vars(holder)) for holder in (*modules, *classes)}
    values = [v for space in spaces.values() for name, v in space.items() if name[:2] != "__"]
    functions = [each for each in values if type(each) is FunctionType]
    values += [default for each in functions for default in each.__defaults__ or ()]
    values += [vars(each) for each in functions]
    cells = [
        cell for each in functions if each.__module__ in names for cell in each.__closure__ or ()
    ]
    for cell in cells:
        with suppress(ValueError):  # The variable has no value yet.
            values.append(cell.cell_contents)
    caches = [each for each in values if hasattr(type(each), "cache_clear")]
    empty_dicts, checkpoints = [], []
    for value in {id(each): each for each in values if each is not None}.values():
        if type(value) is dict and not value:  # Every function has one, for its attributes.
            empty_dicts.append(value)
        elif not callable(value) and not issubclass(type(value), ModuleType | int | float | str):
            with suppress(OpaqueError):
                checkpoints.append(Checkpoint([value]))

    def restore() -> None:
        for holder, saved in spaces.items():
            now = vars(holder)
            for name in now.keys() - saved.keys():
                delattr(holder, name)
            for name in [name for name in saved if now.get(name, now) is not saved[name]]:
                setattr(holder, name, saved[name])
        for filled in filter(None, empty_dicts):
            filled.clear()
        for checkpoint in checkpoints:
            if checkpoint.generators or not checkpoint.is_intact():
                checkpoint.restore_objects()
        for each in caches:
            each.cache_clear()

    return restore, len(checkpoints)
