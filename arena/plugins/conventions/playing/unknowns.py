"""Stand-ins for what a program keeps in step with its board, where Arena cannot do the same.

Often the agent only adds to such a thing, as to a log. It then plays as it always does.
If it does need the contents, it fails, and so is never judged on wrong ones.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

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


def make_unknown(unknown: Unknown) -> StandIn:
    """Return the stand-in for an `Unknown`."""
    message = f"it needs {unknown.name}, which follows its game, and which Arena could not keep up"
    return StandIn(f"{unknown.name}()", _WhyStale(message, only_draws=True, name=unknown.name))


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
