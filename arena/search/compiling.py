"""The choice between running a search compiled and running the same source interpreted."""

import os
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from arena.core.compiled import MAX_PLY
from arena.core.errors import describe_exception
from arena.core.messages import notify

INTERPRETED_COST = 100
"""About how many compiled nodes take the time of one in Python."""
_notify_once = cache(notify)


def may_compile() -> bool:
    """Whether compiling is allowed. `ARENA_JIT=0` turns it off."""
    return os.environ.get("ARENA_JIT") != "0"


def bind(
    function: Callable[..., int], context: Any, state: Any, compiled: bool, label: str
) -> Callable[..., int]:
    """Return `function(context, state, *integers)` with `context` fixed, compiled if possible.

    `context` must have `rules` and a `budget`. `state` is a sample of the second argument, and
    `label` names the work in the notice that is shown while it compiles.
    """
    if compiled and may_compile():
        try:
            from arena.search.jit.cache import (
                compile_bound,  # An interpreted search need not load LLVM.
            )

            return compile_bound(function, context, state, label, context.rules.wide_words)
        except Exception as error:
            _notify_once(
                f"Could not compile {label}, so it runs interpreted: to the same moves, but about "
                f"a hundred times slower. The cause: {describe_exception(error)}"
            )
    context.budget.check_at_every_node()
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 3 * MAX_PLY))
    return partial(function, context)
