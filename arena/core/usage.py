"""Adding up the tokens, cost and illegal replies that agents report, as language models do."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self, TypeVar

from arena.core.decision import LARGEST_COUNT
from arena.core.record import GameBlock, MoveReport, unpack_reports

Number = TypeVar("Number", int, float)


@dataclass(frozen=True)
class Usage:
    """What some moves used. A total is None if it was reported with none of them."""

    tokens: int | None = None
    """The sum of `input_tokens` and `output_tokens`."""
    cost: float | None = None
    illegal_replies: int | None = None
    replies: int | None = None
    """How many replies there were, legal or not: one for each move, and one for each retry.

    It is known only for moves that were reported with both `illegal_replies` and `retries`.
    """

    @classmethod
    def of(cls, reports: Iterable[MoveReport]) -> Self:
        """Add up the numbers that were reported with these moves."""
        extras = [report.extras for report in reports]

        def total(*names: str) -> float | None:
            numbers = (each[name] for each in extras for name in names if name in each)
            # A negative or infinite number is no amount, and would hide the true ones.
            return _sum(number for number in numbers if 0 <= number <= LARGEST_COUNT)

        def count(*names: str) -> int | None:
            return None if (found := total(*names)) is None else round(found)

        retries = (each.get("retries", -1) for each in extras if "illegal_replies" in each)
        replies = _sum(1 + round(number) for number in retries if 0 <= number <= LARGEST_COUNT)
        tokens = count("input_tokens", "output_tokens")
        return cls(tokens, total("cost"), count("illegal_replies"), replies)

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            _sum([self.tokens, other.tokens]),
            _sum([self.cost, other.cost]),
            _sum([self.illegal_replies, other.illegal_replies]),
            _sum([self.replies, other.replies]),
        )


def _sum(numbers: Iterable[Number | None]) -> Number | None:
    known = [each for each in numbers if each is not None]
    return sum(known) if known else None


def usage_in(block: GameBlock) -> dict[str, Usage]:
    """Return what each agent used in some games, or nothing if neither agent reported anything."""
    if not block.rows or not any(block.columns["reports"]):
        return {}
    return {name: Usage.of(_reports_by(name, block)) for name in block.names}


def _reports_by(agent: str, block: GameBlock) -> Iterator[MoveReport]:
    for seated, rows in block.seatings():
        for packed in filter(None, block.columns["reports"][rows]):
            yield from (each for each in unpack_reports(packed) if seated[each.player] == agent)
