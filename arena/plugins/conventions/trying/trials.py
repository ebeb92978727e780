"""Running a user's function on trial: within a limit, harmlessly, and the same way every time.

Nobody knows yet what the function does, or whether its arguments make sense. It may never return,
wait for a person, write a file or alter its own variables. So a trial runs in a `Containment` and
counts the lines that it runs, and even its clock shows that count.
"""

import dis
import inspect
import opcode
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

from arena.plugins.conventions.program.vocabulary import names_a_limit
from arena.plugins.conventions.trying.containment import Containment, Stopped
from arena.plugins.conventions.trying.shortcuts import Shortcuts
from arena.plugins.fresh_games.seeding import GENERATORS, keeping_global_generators
from arena.plugins.scripts.stand_ins import take_refusal

WORK_PER_TRIAL = 2_500
"""What a trial costs before any of the user's code runs. The unit of work is a line of Python."""
WORK_PER_CALL = 3
WORK_PER_VALUE = 10
"""What it costs to see whether a trial has altered one of the program's values."""
WORK_PER_SECOND = 100_000
"""How fast a trial's clock runs at first. It speeds up, so that a minute is soon over too."""

_CALLS_FOR_IMPORTS = 3_000_000
"""A library is left broken if its import is stopped, so imports have an allowance of their own."""
_RETURNING = {code for name, code in opcode.opmap.items() if name.startswith("RETURN_")}

OnReturn = Callable[[Any, bool], None]
"""A function that is given the result of a call, and whether an error ended the call instead."""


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
        uncompiled = [  # To compile a function for Numba would be more work than any trial.
            (value, value.py_func)
            for module in self._modules
            for value in vars(module).values()
            if type(value).__name__ == "CPUDispatcher"
        ]
        self._exits = ExitStack()
        self._exits.enter_context(keeping_global_generators())
        self._containment = Containment(self._modules, self._read_clock, uncompiled)
        self._exits.callback(self._containment.close)
        self._work_per_trial = WORK_PER_TRIAL + WORK_PER_VALUE * self._containment.values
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
        self._containment.reset()
        GENERATORS.seed(seed)
        self._tracer = tracer = _Tracer(
            self._files, most_work, self._shortcuts, watch, self._containment.replace_names
        )
        self._shortcuts.begin(depth, rounds, tracer.work)
        for variables, name in self._settings:
            self._shortcuts.lower(variables, name)
        value, error = None, None
        with self._containment.applied():
            usual = sys.gettrace()
            threading.settrace(tracer.on_call)
            sys.settrace(tracer.on_call)
            try:
                value = function()
            except KeyboardInterrupt:
                raise
            except BaseException as raised:
                error = raised
            finally:
                sys.settrace(usual)
                threading.settrace(None)
        self.work += self._work_per_trial + tracer.work()
        error = take_refusal() or error
        return Trial(value, error, frozenset(tracer.entered), self._shortcuts.were_taken)

    def work_of_this_trial(self) -> int:
        """Return how much work the trial that is now running has done."""
        return self._tracer.work()

    def _read_clock(self) -> float:
        seconds = self._tracer.work() / WORK_PER_SECOND
        return seconds + seconds**4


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
