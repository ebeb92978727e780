"""Bringing a long search to an end, without changing its depth or any other variable.

Once a function that calls itself has run for long enough, each further call of it gives the same
result as the last one, at once. The calls under way then finish their loops, and the outermost
returns a legal move. So the program's own game goes on, and the depth that it asked for is seen.
The same is done to a function that returns a score, once a long loop has called it many times.
"""

import copy
import gc
from collections import Counter
from collections.abc import Callable, Container
from functools import partial
from itertools import pairwise
from numbers import Real
from types import CodeType, FrameType, FunctionType
from typing import Any

from arena.plugins.conventions.own_game.recording import is_plain_function
from arena.plugins.conventions.trying.trials import OnReturn, report_return

WORK_BETWEEN_LOOKS = 6_000
"""A call has run for long enough if it is found on the stack at two looks in a row."""
_TIMES_FOR_A_SCORER = 5


class SearchCutter:
    """Watches the calls of one trial. `on_cut` is called whenever a search is cut short.

    It never cuts the `spared` functions, such as one whose cut has broken an earlier game.
    """

    def __init__(self, on_cut: Callable[[], None], spared: Container[CodeType] = ()) -> None:
        self._on_cut, self._spared = on_cut, spared
        self.last_cut: CodeType | None = None
        self._next_look = WORK_BETWEEN_LOOKS
        self._stack: set[FrameType] = set()
        self._searches: set[CodeType] = set()
        """The functions that have a call under way which has run for long enough."""
        self._scorers: set[CodeType] = set()
        """The functions that such a call has been found in again and again."""
        self._times_found: Counter[tuple[FrameType, CodeType]] = Counter()
        self._loops: set[tuple[CodeType, CodeType]] = set()
        """Each function whose loop has been cut in that way, with the one that the loop calls."""
        self._functions: dict[CodeType, list[FunctionType]] = {}
        self._replaced: set[CodeType] = set()

    def watch(self, frame: FrameType, work: int) -> OnReturn | None:
        """Take note of a call that begins when the trial has done so much `work`."""
        if work > self._next_look:
            self._next_look = work + WORK_BETWEEN_LOOKS
            self._look_at_stack(frame.f_back)
        if (code := frame.f_code) in self._searches or code in self._scorers:
            return partial(self._repeat_result, code)
        return None

    def note_waiting(self) -> None:
        """Take note that the program waits for the person, so that its loop is no search."""
        self._times_found.clear()

    def restore(self) -> None:
        """Give every function its own code back. Call this when the trial has ended."""
        for code in [*self._replaced]:
            self._give_back(code)

    def _look_at_stack(self, frame: FrameType | None) -> None:
        stack = []
        while frame:
            if frame.f_trace and is_plain_function(frame.f_code):
                stack.append(frame)
            frame = frame.f_back
        stack.reverse()
        for frame in stack:
            if frame in self._stack and frame.f_code not in self._searches:
                self._searches.add(frame.f_code)
                report_return(frame, partial(self._end, self._searches, frame.f_code))
        for caller, called in pairwise(stack):
            if caller in self._stack and called not in self._stack:
                loop = caller.f_code, called.f_code
                self._times_found[caller, called.f_code] += 1
                if self._times_found[caller, called.f_code] == _TIMES_FOR_A_SCORER:
                    self._loops.add(loop)
                if loop in self._loops and called.f_code not in self._scorers:
                    self._scorers.add(called.f_code)
                    report_return(caller, partial(self._end, self._scorers, called.f_code))
        self._stack = set(stack)

    def _repeat_result(self, code: CodeType, result: Any, has_failed: bool) -> None:
        # A search that has been cut before gives a verdict too, even as a `(score, move)`.
        is_a_verdict = isinstance(result, Real | str) or code in self._functions
        may_repeat = code in self._searches or (code in self._scorers and is_a_verdict)
        if has_failed or code in self._replaced or code in self._spared or not may_repeat:
            return
        if code not in self._functions or "<locals>" in code.co_qualname:
            self._functions[code] = [f for f in gc.get_referrers(code) if type(f) is FunctionType]
        self._replaced.add(code)
        self.last_cut = code
        for function in self._functions[code]:
            function.__code__ = _code_returning(result, len(code.co_freevars))
        self._on_cut()

    def _end(self, slow: set[CodeType], code: CodeType, *_: object) -> None:
        """Take a function out of one of the two sets, as the call that put it there has ended."""
        slow.discard(code)
        if code in self._replaced and not (code in self._searches or code in self._scorers):
            self._give_back(code)

    def _give_back(self, code: CodeType) -> None:
        self._replaced.remove(code)
        for function in self._functions[code]:
            function.__code__ = code
            cached = function.__globals__.get(function.__name__)
            if hasattr(type(cached), "cache_clear"):  # It has remembered the repeated result.
                cached.cache_clear()  # type: ignore[union-attr]


def _code_returning(result: Any, free_variables: int) -> CodeType:
    """Return the code of a function that takes any arguments, and returns a copy of `result`.

    Python lets it replace another's code only if both use as many variables of outer functions.
    """
    names = "".join(f"outer_{number}, " for number in range(free_variables))
    function = eval(f"lambda {names}: lambda *_, **__: [..., {names}][0]()")(*[0] * free_variables)
    code: CodeType = function.__code__
    give = partial(copy.copy, copy.copy(result))
    return code.replace(co_consts=tuple(give if each is ... else each for each in code.co_consts))
