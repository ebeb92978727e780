"""Stand-ins for what a program keeps in step with its board, where Arena cannot do the same.

Often the agent only adds to such a thing, as to a log or to a stack of moves to undo. It then plays
as it always does. If it does need the contents, it fails, and so is never judged on wrong ones.
"""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from arena.plugins.conventions.convention import Unknown
from arena.plugins.scripts.stand_ins import NotKnownError, StandIn, WhyUnknown


@dataclass(frozen=True)
class _WhyStale(WhyUnknown):
    name: str = ""


def make_unknown(unknown: Unknown) -> Any:
    """Return the stand-in for an `Unknown`."""
    message = f"it needs {unknown.name}, which follows its game, and which Arena could not keep up"
    stand_in = StandIn(f"{unknown.name}()", _WhyStale(message, only_draws=True, name=unknown.name))
    return _Stack(stand_in, []) if unknown.is_list else stand_in


def stale_needed(errors: Iterable[BaseException | None]) -> frozenset[str]:
    """Return the names of the `Unknown`s for want of which some calls have failed."""
    reasons = [each.why for each in errors if isinstance(each, NotKnownError)]
    return frozenset(each.name for each in reasons if isinstance(each, _WhyStale))


class _Stack:
    """A list whose beginning is not known. Only the items that were `added` to it can be read."""

    def __init__(self, beginning: StandIn, added: list[Any]) -> None:
        self._beginning: Any = beginning
        self._added = added

    def append(self, item: Any) -> None:
        self._added.append(item)

    def pop(self, at: int = -1) -> Any:
        return self._added.pop() if at == -1 and self._added else self._beginning.pop(at)

    def copy(self) -> "_Stack":
        return _Stack(self._beginning, [*self._added])

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Stack":
        return _Stack(self._beginning, deepcopy(self._added, memo))

    __copy__ = copy

    def __add__(self, more: list[Any]) -> "_Stack":
        return _Stack(self._beginning, [*self._added, *more])

    def __getitem__(self, at: Any) -> Any:
        if at == slice(None):
            return self.copy()
        is_added = type(at) is int and -len(self._added) <= at < 0
        return self._added[at] if is_added else self._beginning[at]

    def __bool__(self) -> bool:
        return bool(self._added or self._beginning)

    def __len__(self) -> int:
        return len(self._beginning)

    def __iter__(self) -> Any:
        return iter(self._beginning)

    def __eq__(self, other: object) -> Any:
        return bool(self._beginning == other)

    __hash__ = None  # type: ignore[assignment]

    def __setitem__(self, at: Any, item: Any) -> None:
        """Forget the added items, as this one may have replaced any of them."""
        self._added.clear()

    def __getattr__(self, name: str) -> Any:
        """Act as a stand-in for any other method, which may alter the added items."""
        self._added.clear()
        return getattr(self._beginning, name)
