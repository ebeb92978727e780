"""Stand-ins for what a program keeps in step with its board, where Arena cannot do the same.

Often the agent only adds to such a thing, as to a log or to a stack of moves to undo. It then plays
as it always does. If it does need the contents, it fails, and so is never judged on wrong ones.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from arena.core.errors import Unavailable
from arena.plugins.conventions.convention import Unknown
from arena.plugins.scripts.stand_ins import (
    NotKnownError,
    StandIn,
    WhyUnknown,
    raise_any_refusal,
    take_refusal,
)


@dataclass(frozen=True)
class _WhyStale(WhyUnknown):
    name: str = ""


def make_unknown(unknown: Unknown) -> Any:
    """Return the stand-in for an `Unknown`."""
    message = f"it needs {unknown.name}, which follows its game, and which Arena could not keep up"
    path, why = f"{unknown.name}()", _WhyStale(message, only_draws=True, name=unknown.name)
    return _Stack.of(path, why, []) if unknown.is_list else StandIn(path, why)


def stale_needed(errors: Iterable[BaseException | None]) -> frozenset[str]:
    """Return the names of the `Unknown`s for want of which some calls have failed."""
    reasons = [each.why for each in errors if isinstance(each, NotKnownError)]
    return frozenset(each.name for each in reasons if isinstance(each, _WhyStale))


@contextmanager
def excusing_unknowns() -> Iterator[None]:
    """Raise `Unavailable` if a program needs an `Unknown` in a game, where its trials did not.

    That is no fault of the program's, so the game is void and not lost.
    """
    try:
        yield
    finally:
        try:
            raise_any_refusal()  # The program may have caught it.
        except NotKnownError as error:
            if isinstance(error.why, _WhyStale):
                take_refusal()
                raise Unavailable(error.why.message) from None


class _Stack(StandIn):
    """A stand-in for a list, from which the items that were added to it can be read back."""

    __slots__ = ("_added_",)
    _added_: list[Any]

    @staticmethod
    def of(path: str, why: WhyUnknown, added: list[Any]) -> "_Stack":
        stack = _Stack(path, why)
        object.__setattr__(stack, "_added_", added)
        return stack

    def append(self, item: Any) -> None:
        self._added_.append(item)

    def pop(self, at: int = -1) -> Any:
        return self._added_.pop() if at == -1 and self._added_ else self.__getattr__("pop")(at)

    def copy(self) -> "_Stack":
        return _Stack.of(self._path_, self._why_, [*self._added_])

    __copy__ = copy  # type: ignore[assignment]

    def __deepcopy__(self, memo: Any = None) -> "_Stack":
        return _Stack.of(self._path_, self._why_, deepcopy(self._added_, memo))

    def __add__(self, more: list[Any]) -> "_Stack":
        return _Stack.of(self._path_, self._why_, [*self._added_, *more])

    def __getitem__(self, at: Any) -> Any:
        if type(at) is slice and at == slice(None):
            return self.copy()
        is_added = type(at) is int and -len(self._added_) <= at < 0
        return self._added_[at] if is_added else super().__getitem__(at)

    def __bool__(self) -> bool:
        return bool(self._added_) or super().__bool__()

    def __setitem__(self, at: object, item: object) -> None:
        """Forget the added items, as this one may have replaced any of them."""
        self._added_.clear()

    def __getattr__(self, name: str) -> Any:
        """Act as a plain stand-in for any other method. One of a list's may alter the items."""
        if hasattr(list, name):
            self._added_.clear()
        return super().__getattr__(name)
