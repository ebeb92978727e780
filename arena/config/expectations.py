"""Reading `expect`, and the names and patterns by which a config refers to its agents."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import get_args
from unicodedata import normalize

from arena.config.node import Node
from arena.config.values import build
from arena.core.errors import quote, suggest
from arena.core.expectation import FROM_EXAMINE, FROM_VERIFY, Expectation, Key
from arena.core.options import OptionError, option


@dataclass(frozen=True, kw_only=True)
class _Keys:
    agent: Node | None = option(None, "a name or a pattern")
    against: Node | None = option(None, "the opponents that count; by default, all")
    max_losses: int | None = option(None, "the most games that it may lose", ge=0)
    min_score: float | None = option(None, "the least that it must score", ge=0, le=1)
    max_forfeits: int | None = option(None, "the most games that it may forfeit", ge=0)
    never_loses: bool | None = option(None, "verify finds no way for it to lose")
    max_blunders: int | None = option(None, "the most positions that it may fail in examine", ge=0)
    min_horizon: int | None = option(None, "the fewest plies that it must see in examine", ge=0)
    points: float | None = option(None, "what it earns if all of this holds", ge=0, le=10**6)

    def __post_init__(self) -> None:
        if self.never_loses is False:
            raise OptionError("never_loses", "this can only be true. To ask nothing, remove it.")


def match_names(node: Node, names: Sequence[str]) -> list[str]:
    """The agents that a name or a pattern such as `student/*` stands for."""
    pattern = normalize("NFC", node.text("an agent's name").strip())
    matches = [pattern] if pattern in names else [n for n in names if fnmatchcase(n, pattern)]
    if not matches:
        raise node.error(f"no agent is named {quote(pattern)}. {suggest(pattern, names)}")
    return matches


def read_expectations(
    node: Node,
    names: Sequence[str],
    meetings: Sequence[tuple[str, str]],
    missing: Sequence[str] = (),
    all_meet: bool = True,
) -> tuple[Expectation, ...]:
    """One expectation for each agent that an entry names, and each limit that it sets.

    An entry with points also covers the `missing` submissions, so that each gets a mark.
    Unless `all_meet`, the results decide which of the `meetings` take place.
    """
    if twins := sorted({*missing} & {*names}):
        raise node.error(
            f"{quote(twins[0])} is the name of both an agent and a folder with no submission, so "
            "one would get the other's marks. Their accents may be stored differently. Rename one."
        )
    met = {*meetings, *(meeting[::-1] for meeting in meetings)}
    expectations = []
    for index, entry in enumerate(node.items("expectations") if node.value else []):
        keys = build(_Keys, entry)
        limits = {key: limit for key in get_args(Key) if (limit := getattr(keys, key)) is not None}
        if not keys.agent or not limits:
            raise entry.error(f'give "agent", and one or more of {", ".join(get_args(Key))}.')
        against = keys.against.text("an agent's name") if keys.against else None
        rivals = match_names(keys.against, names) if keys.against else names
        points = keys.points if keys.points is None or keys.points % 1 else int(keys.points)
        is_of_games = not limits.keys() <= FROM_VERIFY | FROM_EXAMINE
        if is_of_games and points is not None and not all_meet:
            raise entry.error(
                "in this format the agents meet different opponents, so points for games would "
                'come from the luck of the draw. Use a gauntlet: "format: gauntlet", with the '
                'agents to be marked as its "challengers".'
            )
        found: list[Expectation] = []
        for agent in match_names(keys.agent, names if points is None else [*names, *missing]):
            opponents = tuple(rival for rival in rivals if (agent, rival) in met)
            if "min_score" in limits and not all_meet and {*names} - {agent, *rivals}:
                raise entry.error(
                    f"in this format {quote(agent)} may never meet {quote(against)}, so the "
                    'pairings would decide this. Remove "against", or use a gauntlet.'
                )
            if opponents or agent in missing or not is_of_games:
                found += (
                    Expectation(agent, against, opponents, *each, index, points)
                    for each in limits.items()
                )
        if not found:
            raise entry.error('these agents never play each other. Change "agent" or "against".')
        expectations += found
    return tuple(expectations)
