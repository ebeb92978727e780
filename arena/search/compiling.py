"""Chooses whether a search runs as compiled machine code, or as the same source in plain Python."""

import os
import sys
from collections.abc import Callable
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
_notify_once = cache(notify)


def may_compile() -> bool:
    """Whether compiling is allowed. `ARENA_JIT=0` turns it off."""
    return os.environ.get("ARENA_JIT") != "0"


def rules_for_search(game: Game, budget: Budget, compiled: bool) -> Rules:
    """Return a game's rules in the form that one search will use. Its root comes from `as_root`."""
    return game.rules.for_compiled_search(budget.check_clock) if compiled else game.rules


def bind(
    function: Callable[..., int], context: Any, state: Any, compiled: bool, label: str
) -> Callable[..., int]:
    """Return a search function with its first argument fixed, compiled to machine code if possible.

    The function has the form `function(context, state, *integers)`. `context`, the argument to fix,
    must have `rules` and a `budget`. `state` is an example of a position, from which the compiler
    learns its type. `label` names the work in the notice that is shown while it compiles.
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
