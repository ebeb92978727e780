"""Chooses whether a search runs as compiled machine code, or as the same source in plain Python."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cache, partial
from typing import Any

from arena.core.compiled import MAX_PLY
from arena.core.errors import describe_exception
from arena.core.game import Game
from arena.core.messages import notify
from arena.core.rules import Rules
from arena.search.budget import Budget

INTERPRETED_COST = 100
"""About how many times longer a search takes in plain Python than as compiled code."""
_WAITS = ContextVar("waits", default=False)
_notify_once = cache(notify)


def may_compile() -> bool:
    """Whether compiling is allowed. `ARENA_JIT=0` turns it off."""
    return os.environ.get("ARENA_JIT") != "0"


@contextlib.contextmanager
def waiting_for_the_compiler() -> Iterator[None]:
    """Compile at once each search that is set up in a `with` block, as `ARENA_JIT=wait` does."""
    token = _WAITS.set(True)
    try:
        yield
    finally:
        _WAITS.reset(token)


def rules_for_search(game: Game, budget: Budget, compiled: bool) -> Rules:
    """Return a game's rules in the form that one search will use. Its root comes from `as_root`."""
    return game.rules.for_compiled_search(budget.check_clock) if compiled else game.rules


def bind(
    function: Callable[..., int],
    step: Callable[..., int],
    context: Any,
    state: Any,
    *,
    compiled: bool,
    label: str,
    is_timed: bool = False,
) -> Callable[..., int]:
    """Return a search function with its first argument fixed, as machine code once there is some.

    The function has the form `function(context, state, *integers)`. So has `step`, the function of
    the same module that it calls over and over to do its work. `context`, the argument to fix, must
    have `rules` and a `budget`. `state` is an example of a position, from which the compiler learns
    its type. `label` names the work in the notice that is shown while it compiles.

    If the cache has no machine code for it, the search starts interpreted: see `jit.tiers`. But one
    that `is_timed` would then play worse, so it is compiled before this returns.
    """
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 3 * MAX_PLY))
    if compiled and may_compile():
        try:
            from arena.search.jit.cache import compilation_for  # With no compiling, LLVM is spared.

            compilation = compilation_for(function, step, context, state, context.rules.wide_words)
            if is_timed:
                compilation.finish(label, "A search that is limited by time has to wait for it.")
            elif _WAITS.get() or os.environ.get("ARENA_JIT") == "wait":
                compilation.finish(label)
            if compilation.is_finished():
                return compilation.bound(function, context)
            from arena.search.jit.tiers import TieredSearch

            return TieredSearch(compilation, context, label, partial(_report_failure, label))
        except Exception as error:
            _report_failure(label, error)
    context.budget.check_at_every_node()
    return partial(function, context)


def _report_failure(label: str, error: Exception) -> None:
    _notify_once(
        f"Could not compile {label}, so it runs interpreted: to the same moves, but about "
        f"a hundred times slower. The cause: {describe_exception(error)}"
    )
