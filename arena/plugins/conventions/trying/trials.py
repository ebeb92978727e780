"""Running a user's function on trial: within a limit, harmlessly, and the same way every time.

Nobody knows yet what the function does, or whether its arguments make sense. It may never return,
wait for a person, write a file or alter its own variables. So a trial counts the lines that it
runs, and even its clock shows that count. This guards against accidents, and is no sandbox.
"""

import builtins
import datetime
import dis
import inspect
import io
import opcode
import os
import shutil
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import CodeType, FrameType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NoReturn, Self

from arena.core.digest import digest
from arena.plugins.conventions.program.vocabulary import names_a_limit
from arena.plugins.conventions.trying.shortcuts import Shortcuts
from arena.plugins.fresh_games.checkpoint import Checkpoint, OpaqueError
from arena.plugins.fresh_games.seeding import GENERATORS, keeping_global_generators
from arena.plugins.scripts.stand_ins import EndOfLoading, take_refusal
from arena.processes import audit

WORK_PER_TRIAL = 2_500
"""What a trial costs before any of the user's code runs. The unit of work is a line of Python."""
WORK_PER_CALL = 3
WORK_PER_VALUE = 10
"""What it costs to see whether a trial has altered one of the program's values."""
WORK_PER_SECOND = 100_000
"""How fast a trial's clock runs at first. It speeds up, so that a minute is soon over too."""

_CALLS_FOR_IMPORTS = 3_000_000
"""A library is left broken if its import is stopped, so imports have an allowance of their own."""
_scratch_folders: list[Path] = []
"""While a trial runs, this holds the only folder that it may write in."""
_RETURNING = {code for name, code in opcode.opmap.items() if name.startswith("RETURN_")}

OnReturn = Callable[[Any, bool], None]
"""A function that is given the result of a call, and whether an error ended the call instead."""


class Stopped(EndOfLoading):
    """Ends a trial. As with the end of loading, a script's own `except` cannot catch it."""


class OutOfWork(Stopped):
    """A trial has run all the lines that it may."""


@dataclass(frozen=True)
class Trial:
    """What came of running a user's code once."""

    value: Any
    error: BaseException | None
    entered: frozenset[CodeType]
    """The user's functions that ran."""
    was_shortened: bool
    """Whether a search was made shallower than the program asked for."""


class Trials:
    """Runs trials of one program, each from the state in which the program was loaded.

    Use it in a `with` block. `depths` gives, by the name of a function, its parameters that say how
    deep to search. `other_files` are those of the program that a trial may yet import.
    """

    def __init__(
        self,
        modules: Sequence[ModuleType],
        depths: Mapping[str, Sequence[str]] | None = None,
        other_files: Iterable[Path] = (),
    ) -> None:
        self._modules = modules
        self._files = {vars(module).get("__file__") for module in modules}
        self._files.update(map(str, other_files))
        self._shortcuts = Shortcuts(depths or {})
        self.work = 0
        """The work of all the trials so far."""

    def __enter__(self) -> "Trials":
        _watch_trials()
        self._exits = ExitStack()
        self._scratch = Path(self._exits.enter_context(tempfile.TemporaryDirectory())).resolve()
        self._exits.enter_context(keeping_global_generators())
        self._restore, values = _save_variables(self._modules)
        self._work_per_trial = WORK_PER_TRIAL + WORK_PER_VALUE * values
        self._exits.callback(self._restore)
        self._replacements = self._list_replacements()
        self._settings = [
            (vars(module), name)
            for module in self._modules
            for name in vars(module)
            if names_a_limit(name)
        ]
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def run(
        self,
        function: Callable[[], Any],
        most_work: int,
        depth: int | None = None,
        seed: int = 0,
        watch: Callable[[FrameType], OnReturn | None] | None = None,
        rounds: int = 20,
    ) -> Trial:
        """Call a function that runs the user's code. Any search goes no deeper than `depth`.

        A long loop that only repeats, as one of playouts does, is left after so many `rounds`.
        `watch` is given the frame of each call of the user's functions, and may return a function
        to be told how that call ends. The program's variables stay as the trial left them until
        the next trial begins.
        """
        self._restore()
        GENERATORS.seed(seed)
        self._slept = 0.0
        self._written: dict[str, Path] = {}
        self._tracer = tracer = _Tracer(
            self._files, most_work, self._shortcuts, watch, self._replace
        )
        self._shortcuts.begin(depth, rounds, tracer.work)
        for variables, name in self._settings:
            self._shortcuts.lower(variables, name)
        value, error = None, None
        with self._contained():
            usual = sys.gettrace()
            sys.settrace(tracer.on_call)
            try:
                value = function()
            except KeyboardInterrupt:
                raise
            except BaseException as raised:
                error = raised
            finally:
                sys.settrace(usual)
        self.work += self._work_per_trial + tracer.work()
        error = take_refusal() or error
        return Trial(value, error, frozenset(tracer.entered), self._shortcuts.were_taken)

    def work_of_this_trial(self) -> int:
        """Return how much work the trial that is now running has done."""
        return self._tracer.work()

    @contextmanager
    def _contained(self) -> Iterator[None]:
        """Keep the code in a `with` block from the screen, the keyboard, the clock and the disk."""
        recursion_limit, silence = sys.getrecursionlimit(), _Silence()
        no_warnings = warnings.catch_warnings(action="ignore")
        self._replace()
        threading.settrace(self._tracer.on_call)
        module_count = len(sys.modules)
        _scratch_folders.append(self._scratch)
        try:
            with redirect_stdout(silence), redirect_stderr(silence), no_warnings:
                yield
        finally:
            _scratch_folders.pop()
            threading.settrace(None)
            sys.setrecursionlimit(recursion_limit)
            for variables, name, original, _ in self._replacements:
                variables[name] = original
            if len(sys.modules) > module_count:
                self._take_back_replacements([*sys.modules.values()][module_count:])

    def _replace(self) -> None:
        for variables, name, original, replacement in self._replacements:
            if variables.get(name) is original:
                variables[name] = replacement

    def _take_back_replacements(self, modules: Sequence[object]) -> None:
        """Give the usual values to newly imported modules, which took the trial's for their own."""
        usual = {id(replacement): original for *_, original, replacement in self._replacements}
        usual.pop(id(sys.exit), None)
        for variables in (vars(each) for each in modules if type(each) is ModuleType):
            variables |= {name: usual[id(v)] for name, v in variables.items() if id(v) in usual}

    def _list_replacements(self) -> list[tuple[dict[str, Any], str, Any, Any]]:
        """List each variable that a trial replaces, with its usual value and the trial's."""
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
        replacements += [  # To compile a function for Numba would be more work than any trial.
            (value, value.py_func)
            for module in self._modules
            for value in vars(module).values()
            if type(value).__name__ == "CPUDispatcher"
        ]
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
        """Return `datetime` and its module, each with a twin that reads the trial's clock."""
        read_clock = self._read_clock

        class Calendar(datetime.datetime):
            @classmethod
            def now(cls, tz: datetime.tzinfo | None = None) -> Self:
                return cls(2000, 1, 1, tzinfo=tz) + datetime.timedelta(seconds=read_clock())

        module = SimpleNamespace(**vars(datetime) | {"datetime": Calendar})
        return [(datetime.datetime, Calendar), (datetime, module)]

    def _read_clock(self) -> float:
        seconds = self._tracer.work() / WORK_PER_SECOND
        return self._slept + seconds + seconds**4

    def _sleep(self, seconds: float) -> None:
        self._slept += seconds

    def _open_a_copy(
        self, usual_open: Any, file: Any, mode: str = "r", *arguments: Any, **keywords: Any
    ) -> Any:
        """Act as `open`, but give a trial its own copy of any file that it writes."""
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


class _Tracer:
    """Counts the work of one trial, by Python's hook for debuggers."""

    def __init__(
        self,
        files: set[Any],
        most: int,
        shortcuts: Shortcuts,
        watch: Callable[[FrameType], OnReturn | None] | None,
        on_top_level: Callable[[], None],
    ) -> None:
        self.entered: set[CodeType] = set()
        entered, spinning, work = self.entered, set[CodeType](), 0
        is_importing, calls_for_imports = False, _CALLS_FOR_IMPORTS

        # These run for every line, and closures are quicker than methods. Neither may raise an
        # error as a generator is closed: Python would ignore it, and stop the counting.
        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal work
            work += 1
            if work > most and event in ("line", "opcode"):
                raise OutOfWork("it takes too long")
            return on_line

        def on_import(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal is_importing
            is_importing = event != "return"
            return on_import

        def go_on_importing(*_: object) -> None:
            nonlocal is_importing
            is_importing = True

        def on_call(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal work, is_importing, calls_for_imports
            code = frame.f_code
            if code.co_filename not in files:
                if watch and code.co_name == "__init__" and code.co_filename == "<string>":
                    # Python has written this for a dataclass.
                    is_own = frame.f_globals.get("__file__") in files
                    return _reporting(None, watch(frame)) if is_own else None
                if is_importing and calls_for_imports:
                    calls_for_imports -= 1
                    return None
                if code.co_name == "_find_and_load":  # Python calls this for a new module.
                    return on_import
                work += WORK_PER_CALL if entered else 0  # Until then, Arena is spelling the board.
                if work > most and not code.co_flags & inspect.CO_GENERATOR:
                    raise OutOfWork("it takes too long")
                return None
            work += WORK_PER_CALL
            on_return = watch(frame) if watch and not code.co_flags & inspect.CO_GENERATOR else None
            is_new = code not in entered
            entered.add(code)
            if is_new and code.co_name == "<module>":  # An import may have undone a replacement.
                on_top_level()
            if is_new and _can_spin(code):
                spinning.add(code)
            if spinning and code in spinning:
                frame.f_trace_opcodes = True
            hook = shortcuts.enter(frame, code, is_new, on_line)
            if is_importing and code.co_flags & inspect.CO_OPTIMIZED:
                # What a file computes as it is imported, perhaps in a library, is ordinary work.
                is_importing, hook = False, _reporting(hook, go_on_importing)
            return _reporting(hook, on_return) if on_return else hook

        self.on_call = on_call
        self.work: Callable[[], int] = lambda: work


@cache
def _can_spin(code: CodeType) -> bool:
    """Tell whether some code has a loop like `while True: pass`, for which Python tells no line."""
    steps = dis.get_instructions(code)
    return any(each.opname == "JUMP_BACKWARD" and each.argval == each.offset for each in steps)


@contextmanager
def uncounted() -> Iterator[None]:
    """Let Arena's own code in a `with` block run at full speed, in the midst of a trial."""
    hook = sys.gettrace()
    sys.settrace(None)
    try:
        yield
    finally:
        sys.settrace(hook)


def report_return(frame: FrameType, on_return: OnReturn) -> None:
    """Have a function told how a call ends that is now running on trial."""
    frame.f_trace = _reporting(frame.f_trace, on_return)


def _reporting(hook: Callable[..., Any] | None, on_return: OnReturn | None) -> Any:
    """Return a hook for one frame that does what `hook` does, and also reports the call's end."""
    if not on_return:
        return hook

    def on_event(frame: FrameType, event: str, argument: object) -> None:
        if hook:
            hook(frame, event, argument)
        if event == "return":  # Python says this too if an error ends the call.
            on_return(argument, frame.f_code.co_code[frame.f_lasti] not in _RETURNING)

    return on_event  # As this returns None, Python goes on using it for the frame.


class _Silence(io.StringIO):
    """A stream that forgets what is written to it."""

    def write(self, text: str) -> int:
        return len(text)


def _stop(why: str, *_: object) -> NoReturn:
    raise Stopped(why)


@cache
def _watch_trials() -> None:
    """Begin to check what code on trial does outside its process. This cannot be undone."""
    audit.listen([*audit.OUTWARD_EVENTS, *audit.WRITING_EVENTS], _refuse_to_reach_out)


def _refuse_to_reach_out(event: str, arguments: tuple[Any, ...]) -> None:
    if not _scratch_folders:
        return
    if event in audit.OUTWARD_EVENTS:
        # A library's thread passes on only ordinary errors. After any other, its caller would hang.
        is_main = threading.current_thread() is threading.main_thread()
        refusal = Stopped if is_main else PermissionError
        raise refusal(f"it uses {event}, which is not allowed while Arena tries it out")
    for path in audit.paths_altered_by(event, arguments):
        if str(path) != os.devnull and not path.is_relative_to(_scratch_folders[-1]):
            raise Stopped(f"it alters {path.name}, which is not allowed while Arena tries it out")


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
