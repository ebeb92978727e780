"""Watching a user's `functools.cache`, so that its entries can be kept from game to game.

A minimax with a cache would be a hundred times slower if each game began with an empty one. But an
entry may be kept only if it cannot change a move, that is, if calling the function again would give
the same result. So each entry is watched as it is made. The cached function must draw no random
number, must not read a position's history (equal positions share an entry), and must take and
return immutable values. The variables that it can reach must also be as they were when the code
loaded.
"""

import functools
import sys
import weakref
from collections.abc import Callable
from typing import Any

from arena.core.position import Position
from arena.plugins.fresh_games.checkpoint import IMMUTABLE_TYPES, is_saved_module
from arena.plugins.fresh_games.seeding import GENERATORS

_HIGHEST_RECURSION_LIMIT = 2**31 - 1


class CacheWatcher:
    """Keeps track of the cached functions that the user's code has made in this process."""

    def __init__(self) -> None:
        self.are_pure = True
        """Whether every cached result so far depends only on the arguments of its call.

        Once this is false, it stays false.
        """
        self.before_next_entry: Callable[[], None] | None = None
        """A check to run once, just before a cached function next computes a new result."""
        self._caches: weakref.WeakSet[Any] = weakref.WeakSet()
        self._depth = 0
        """How many cached functions are running, one inside the other."""

    def watch(self) -> None:
        """Watch every cache that the user's code makes from now on."""
        usual_lru_cache, usual_history = functools.lru_cache, Position.history

        def lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
            if callable(maxsize):  # Used with no brackets, it is given the function.
                return lru_cache(128, typed)(maxsize)
            return functools.partial(self._cached, usual_lru_cache(maxsize, typed))

        def history(position: Position) -> tuple[str, ...]:
            if self._depth:
                self.are_pure = False
            return usual_history.__get__(position)  # type: ignore[no-any-return]

        functools.lru_cache = lru_cache
        Position.history = property(history)  # type: ignore[method-assign, assignment]

    def functions(self) -> list[object]:
        """Return the user's cached functions."""
        return list(self._caches)

    def have_entries(self) -> bool:
        """Return whether any of the user's caches holds anything."""
        return any(each.cache_info().currsize for each in self._caches)

    def clear(self) -> None:
        """Empty all the user's caches."""
        for each in self._caches:
            each.cache_clear()

    def _cached(self, decorate: Callable[[Any], Any], function: Any) -> Any:
        """Return a function wrapped in the real `lru_cache`, and watch it if it is the user's.

        Each new result is checked for signs that it depends on more than the function's arguments.
        """
        variables = getattr(function, "__globals__", None)
        if variables is None or not is_saved_module(variables):
            return decorate(function)

        @functools.wraps(function)
        def make_entry(*arguments: Any, **keywords: Any) -> Any:
            if not self.are_pure:
                return function(*arguments, **keywords)
            if self.before_next_entry:
                check, self.before_next_entry = self.before_next_entry, None
                check()
            generators, limit = None, sys.getrecursionlimit()
            if not self._depth:  # This is the outermost of the cached calls.
                # Watching adds a frame to each call, which must not cost the user any depth.
                sys.setrecursionlimit(min(2 * limit, _HIGHEST_RECURSION_LIMIT))
                generators, given = GENERATORS.state(), [*arguments, *keywords.values()]
                if not all(type(each) is Position or _is_immutable(each) for each in given):
                    self.are_pure = False
            self._depth += 1
            try:
                result = function(*arguments, **keywords)
            finally:
                self._depth -= 1
                if generators:
                    sys.setrecursionlimit(limit)
                    self.are_pure &= generators == GENERATORS.state()
            if not _is_immutable(result):
                self.are_pure = False
            return result

        cached = decorate(make_entry)
        cached.__wrapped__ = function
        self._caches.add(cached)
        return cached


CACHES = CacheWatcher()


def _is_immutable(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_immutable, value))
    kind = type(value)
    if kind in IMMUTABLE_TYPES:
        return True
    return kind.__module__ == "numpy" and kind.__hash__ is not None  # A number, and no array.
