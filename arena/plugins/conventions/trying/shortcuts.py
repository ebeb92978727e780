"""Making a long search smaller, so that a trial still shows what kind of moves it finds.

A trial needs a sensible move, and not the program's best. There are three shortcuts:

- A depth or a number of playouts is lowered, where the program's text shows which variable it is.
- A number that is seen to change by 1 with each ply is taken to have reached its limit.
- A loop that only repeats, as one of playouts or of iterative deepening does, is left early.
"""

import operator
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial, partialmethod
from itertools import pairwise
from types import CodeType, FrameType
from typing import Any

from arena.plugins.conventions.program.vocabulary import PLAYOUTS, names_a_limit
from arena.plugins.conventions.trying.loops import Loop, loops_in

FEW_PLAYOUTS = 40
WORK_FOR_REPEATS = 60_000
"""A loop that only repeats is not left before it has had this much work."""
_WORK_BETWEEN_LOOKS = 5_000
_LOOKS_FOR_A_COUNT = 4

Hook = Callable[[FrameType, str, object], Any]
Count = tuple[str, str]
"""A parameter, and the attribute of it that holds a number. That is "" for the parameter itself."""


class Shortcuts:
    """The shortcuts in one program. `depths` gives each function's parameters that are limits."""

    def __init__(self, depths: Mapping[str, Sequence[str]]) -> None:
        self._depths = depths
        self._loops = cache(partial(loops_in, searches={name for name in depths if depths[name]}))
        self._agreeing_looks: Counter[Count] = Counter()
        self._refuted: set[Count] = set()
        self._ply_counts: defaultdict[CodeType, dict[Count, int]] = defaultdict(dict)
        """The numbers that count the plies in each function, with their steps of 1 or -1."""

    def begin(self, depth: int | None, rounds: int, work: Callable[[], int]) -> None:
        """Begin a trial that searches `depth` plies deep, and leaves a loop after `rounds`."""
        self._depth, self._rounds, self._work = depth, rounds, work
        self.were_taken = False
        self._lowered: list[float] = []
        self._first_counts: dict[Count, int] = {}
        self._next_look, self._stack = _WORK_BETWEEN_LOOKS, list[FrameType]()

    def enter(self, frame: FrameType, code: CodeType, is_first_call: bool, on_line: Hook) -> Hook:
        """Take the shortcuts as a call of `code` begins, and return the hook for its lines."""
        if self._depth:
            if self._work() > self._next_look:
                self._look_for_ply_counts(frame, self._depth)
            limits, counts = self._depths.get(code.co_name, ()), self._ply_counts.get(code, {})
            if code.co_name == "__init__" and not is_first_call:
                limits = ()  # It makes a node of the search tree, whose depth may count up.
            if limits or counts or is_first_call:
                variables = frame.f_locals  # To read this again would undo any change to it.
                for name in limits:
                    if not self._counts_up(frame.f_back, name, variables.get(name)):
                        self.lower(variables, name)
                for count, step in counts.items():
                    self._end_if_deep(variables, count, step, self._depth)
                attributes = _attributes_of(variables.get("self")) if is_first_call else {}
                for name in filter(names_a_limit, attributes):
                    self.lower(attributes, name)
        loops = self._loops(code.co_filename).get((code.co_firstlineno, code.co_name))
        return self._leaving_early(loops, on_line) if loops else on_line

    def _counts_up(self, caller: FrameType | None, name: str, value: object) -> bool:
        """Tell whether a depth is one more than the caller's. If lowered, it would never end."""
        if type(value) is not int or value <= (self._depth or 0) or not caller:
            return False
        has_it_too = name in self._depths.get(caller.f_code.co_name, ())
        return has_it_too and type(own := caller.f_locals.get(name)) is int and own == value - 1

    def lower(self, variables: Any, name: str) -> None:
        """Lower a variable that holds a depth or a number of playouts, if it is too high."""
        most = FEW_PLAYOUTS if PLAYOUTS.search(name) else self._depth
        value = variables.get(name)
        if self._depth and most and type(value) in (int, float) and value > most:
            variables[name], self.were_taken = most, True
            self._lowered.append(value)

    def _look_for_ply_counts(self, innermost: FrameType, depth: int) -> None:
        """Look along the stack for a number that counts the plies of a search which is too deep.

        A row or a cell may also go up in steps of 1 for a while, so it takes several looks.
        """
        earlier, self._stack = self._stack, _recursion_around(innermost)
        self._next_look = self._work() + _WORK_BETWEEN_LOOKS
        seen: defaultdict[Count, dict[FrameType, int]] = defaultdict(dict)
        for frame in self._stack:
            for count, value in _numbers_in(frame):
                seen[count][frame] = value
        for count, values in seen.items():
            steps = [new - old for old, new in pairwise(values.values()) if new != old]
            outermost = next(iter(values))
            if steps and set(steps) not in ({1}, {-1}):
                self._refuted.add(count)
            elif len(steps) > depth and outermost in earlier and count not in self._refuted:
                self._agreeing_looks[count] += 1
                if self._agreeing_looks[count] >= _LOOKS_FOR_A_COUNT:
                    self._first_counts.setdefault(count, values[outermost])
                    for frame in values:
                        self._ply_counts[frame.f_code][count] = steps[0]

    def _end_if_deep(self, variables: Any, count: Count, step: int, depth: int) -> None:
        """Let a count of plies pass for its limit, once the search is `depth` plies deep."""
        parameter, attribute = count
        holder = _attributes_of(variables.get(parameter)) if attribute else variables
        if type(value := holder.get(attribute or parameter)) is int:
            first = self._first_counts.setdefault(count, value)
            # A count that starts at 1 has already counted the move that is being tried.
            plies = value if step == first == 1 and value > 1 else (value - first) * step
            if plies >= depth:
                holder[attribute or parameter] = _AtTheLimit(value, step)
                self.were_taken = True

    def _leaving_early(self, loops: Sequence[Loop], on_line: Hook) -> Hook:
        """Return a hook for one frame's lines, which ends a loop that has run for long enough."""
        starts: dict[Loop, list[int]] = {loop: [] for loop in loops}

        def on_line_of_loop(frame: FrameType, event: str, argument: object) -> Any:
            on_line(frame, event, argument)
            for loop, rounds in starts.items() if event == "line" else ():
                if frame.f_lineno not in loop.lines:
                    rounds.clear()
                elif frame.f_lineno == loop.lines.start:
                    rounds.append(self._work())
                    if loop.is_over_a_range and len(rounds) == 1:
                        _replace_next_range(frame, partial(self._shortened, loop))
                    elif not loop.is_over_a_range and self._is_enough(len(rounds), rounds[0]):
                        rounds.clear()
                        with suppress(ValueError):  # Python refuses some jumps.
                            frame.f_lineno = loop.lines.stop  # type: ignore[misc]
            return on_line_of_loop

        return on_line_of_loop

    def _shortened(self, loop: Loop, numbers: range) -> Iterator[int]:
        """Yield the numbers of a loop, for as long as another round would show anything new."""
        began, at_first = self._work(), len(self._lowered)
        for rounds, number in enumerate(numbers, start=1):
            was_lowered = len(self._lowered) > at_first
            yield number
            # If the first value to be lowered was this number, the loop only deepens a search.
            is_a_depth = not was_lowered and self._lowered[at_first : at_first + 1] == [number]
            if is_a_depth or (loop.only_repeats and self._is_enough(rounds, began)):
                return

    def _is_enough(self, rounds: int, work_before: int) -> bool:
        is_enough = rounds >= self._rounds and self._work() - work_before > WORK_FOR_REPEATS
        self.were_taken |= is_enough and bool(self._depth)
        return is_enough


class _AtTheLimit(int):
    """A count of plies that has reached, and passed, any number which lies ahead of it.

    So `ply == limit` and `ply > limit` both hold, wherever the limit is kept. The same goes for
    the next count, as in `ply + 1 >= limit`. Other sums are as usual.
    """

    _step: int

    def __new__(cls, value: int, step: int = 1) -> "_AtTheLimit":
        count = super().__new__(cls, value)
        count._step = step
        return count

    def __add__(self, other: Any) -> Any:
        total = int(self) + other
        is_next = type(other) is int and other == self._step
        return _AtTheLimit(total, self._step) if is_next else total

    def __sub__(self, other: Any) -> Any:
        return self + -other if type(other) is int else int(self) - other

    def _compare(self, holds: Callable[[Any, Any], bool], other: Any) -> bool:
        if not (isinstance(other, int | float) and (other - self) * self._step >= 0):
            return holds(int(self), other)
        return holds(0, 0) if holds in (operator.eq, operator.ne) else holds(self._step, 0)

    __eq__: Any = partialmethod(_compare, operator.eq)
    __ne__: Any = partialmethod(_compare, operator.ne)
    __lt__: Any = partialmethod(_compare, operator.lt)
    __le__: Any = partialmethod(_compare, operator.le)
    __gt__: Any = partialmethod(_compare, operator.gt)
    __ge__: Any = partialmethod(_compare, operator.ge)
    __hash__ = int.__hash__


def _recursion_around(innermost: FrameType) -> list[FrameType]:
    """Return the calls under way, from the outermost one of a function that has called itself."""
    stack, frame = [], innermost.f_back
    while frame:
        if frame.f_trace:
            stack.append(frame)
        frame = frame.f_back
    calls = Counter(each.f_code for each in stack)
    while stack and calls[stack[-1].f_code] == 1:
        stack.pop()
    return stack[::-1]


def _numbers_in(frame: FrameType) -> Iterator[tuple[Count, int]]:
    """Yield the whole numbers among a call's arguments, and among their attributes."""
    variables = frame.f_locals
    for name in frame.f_code.co_varnames[: frame.f_code.co_argcount]:
        argument = variables.get(name)
        for attribute, value in [("", argument), *_attributes_of(argument).items()]:
            if type(value) is int:
                yield (name, attribute), value


def _attributes_of(value: object) -> dict[str, Any]:
    """Return the very dict of an object's attributes, to alter it without running its code."""
    has_some = type(value).__dictoffset__ and not issubclass(type(value), type)
    attributes: dict[str, Any] = object.__getattribute__(value, "__dict__") if has_some else {}
    return attributes


def _replace_next_range(frame: FrameType, replace: Callable[[range], Iterator[int]]) -> None:
    """Have the call of `range` that a frame is about to make give other numbers."""

    def just_once(*arguments: int) -> Iterable[int]:
        if sys._getframe(1) is not frame:
            return range(*arguments)
        del frame.f_globals["range"]
        return replace(range(*arguments))

    frame.f_globals.setdefault("range", just_once)
