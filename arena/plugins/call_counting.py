"""Watching a user's agent choose a move: which of its functions call which, and how often.

`analysis.nodes` turns those calls into a count of nodes.
"""

import contextlib
import inspect
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from types import CodeType, FrameType, ModuleType
from typing import Self

from arena.core.decision import Calls
from arena.core.position import Position
from arena.core.user_code import Origin, origin_of_module
from arena.plugins.calling import names_in

MOST_RECENT_CALLERS = 256
"""How many frames are remembered for a pair of functions. Each keeps its variables alive."""
_RESUMABLE = inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR


@dataclass(slots=True)
class _Tally:
    """The calls so far from one function to another."""

    recent_callers: set[FrameType | None]
    """The frames that made the latest calls. One that calls a second time shows a loop.

    The last caller alone would not do, as deeper calls can come between any two passes of a loop.
    """
    times: int = 1
    in_a_loop: bool = False


class CallCounter:
    """Counts the calls among a user's functions, for the length of a `with` block.

    Lambdas, comprehensions, generators, decorators' wrappers and libraries are looked through: what
    they call counts as called by the nearest of the user's functions that is running.
    """

    def __init__(self, other_modules: Iterable[ModuleType]) -> None:
        self._other_globals = {id(getattr(each, "__dict__", None)) for each in other_modules}
        # A code object is slow to hash, so these go by its id. `_codes` keeps that id in use.
        self._codes: dict[int, CodeType] = {}
        self._is_counted: dict[int, bool] = {}
        self._tallies: dict[tuple[int | None, int], _Tally] = {}
        self._was_interrupted = False

    def __enter__(self) -> Self:
        self._earlier = sys.gettrace(), threading.gettrace()
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)
        return self

    def __exit__(self, *exception: object) -> None:
        self._was_interrupted = sys.gettrace() != self._on_call
        sys.settrace(self._earlier[0])
        threading.settrace(self._earlier[1])

    def calls(self) -> tuple[Calls, ...]:
        """Return the calls that were seen, or none if the watching was switched off part way."""
        if self._was_interrupted:
            return ()
        found = []
        for (caller_id, callee_id), tally in list(self._tallies.items()):
            caller, callee = self._codes[caller_id] if caller_id else None, self._codes[callee_id]
            may_call_back = bool(
                caller and caller is not callee and caller.co_name in names_in(callee)
            )
            names = _name_of(caller) if caller else "", _name_of(callee)
            found.append(Calls(*names, tally.times, tally.in_a_loop, may_call_back))
        return tuple(found)

    def _on_call(self, frame: FrameType, _event: str, _argument: object) -> None:
        callee, is_counted = id(frame.f_code), self._is_counted
        if callee not in is_counted:
            self._codes[callee] = frame.f_code
            is_counted[callee] = self._is_users_function(frame)
        if not is_counted[callee]:
            return
        caller = frame.f_back
        while caller and not is_counted.get(id(caller.f_code)):
            caller = caller.f_back
        pair = id(caller.f_code) if caller else None, callee
        if tally := self._tallies.get(pair):
            tally.times += 1
            if not tally.in_a_loop:
                tally.in_a_loop = caller in tally.recent_callers
                if len(tally.recent_callers) >= MOST_RECENT_CALLERS:
                    tally.recent_callers.clear()
                tally.recent_callers.add(caller)
        else:
            self._tallies[pair] = _Tally({caller})

    def _is_users_function(self, frame: FrameType) -> bool:
        code, variables = frame.f_code, frame.f_globals
        is_wrapper = code.co_flags & inspect.CO_VARARGS and code.co_freevars
        if code.co_name.startswith("<") or code.co_flags & _RESUMABLE or is_wrapper:
            return False
        is_agents = id(variables) not in self._other_globals
        return is_agents and origin_of_module(variables) is Origin.USER


def _name_of(code: CodeType) -> str:
    """Return a name that tells a function from every other, even one of the same name."""
    return f"{code.co_filename}:{code.co_firstlineno}:{code.co_name}"


@contextlib.contextmanager
def legal_moves_in_order(root: Position, order: Sequence[str]) -> Iterator[None]:
    """Make one position list its legal moves in this order, for the length of a `with` block.

    An agent that plays the first of its best moves then shows which others are as good.
    """
    usual = Position.legal_moves

    def legal_moves(self: Position) -> list[str]:
        return list(order) if self is root else usual(self)

    Position.legal_moves = legal_moves  # type: ignore[method-assign]
    try:
        yield
    finally:
        Position.legal_moves = usual  # type: ignore[method-assign]
