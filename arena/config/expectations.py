"""Reading a config's `expect` key: checks on a tournament's results, and the points they earn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from arena.config.agents import match_names
from arena.config.node import Node
from arena.config.validation import validate
from arena.core.errors import quote
from arena.core.expectation import FROM_EXAMINE, FROM_VERIFY, Expectation, Key
from arena.core.options import OptionError, option


@dataclass(frozen=True, kw_only=True)
class _ExpectKeys:
    """The keys of one entry in a config's `expect` list, which sets targets for agents' results."""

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


def read_expectations(
    node: Node,
    names: Sequence[str],
    meetings: Sequence[tuple[str, str]],
    missing: Sequence[str],
    all_meet: bool,
) -> tuple[Expectation, ...]:
    """Read a config's `expect` list, which sets targets such as `min_score` for agents' results.

    Return one `Expectation` for each agent that an entry names and each target that it sets.

    `meetings` are the pairs of agents that may play each other. `all_meet` is false if the results
    decide which of them do, as in a knockout. `missing` names the students who handed in no file.
    An entry that awards points covers them too, so that every student gets a mark.
    """
    if clashes := sorted({*missing} & {*names}):
        raise node.error(
            f"{quote(clashes[0])} is the name of both an agent and a folder with no submission, so "
            "one would get the other's marks. Their accents may be stored differently. Rename one."
        )
    may_meet = {*meetings, *((second, first) for first, second in meetings)}
    expectations: list[Expectation] = []
    for index, entry in enumerate(node.items("expectations") if node.value else []):
        keys = validate(entry, _ExpectKeys)
        limits = {key: limit for key in get_args(Key) if (limit := getattr(keys, key)) is not None}
        if not keys.agent or not limits:
            raise entry.error(f'give "agent", and one or more of {", ".join(get_args(Key))}.')
        against = keys.against.text("an agent's name") if keys.against else None
        rivals = match_names(keys.against, names) if keys.against else names
        points = keys.points
        if points is not None and points.is_integer():
            points = int(points)
        needs_games = not limits.keys() <= FROM_VERIFY | FROM_EXAMINE
        if needs_games and points is not None and not all_meet:
            raise entry.error(
                "in this format the agents meet different opponents, so points for games would "
                'come from the luck of the draw. Use a gauntlet: "format: gauntlet", with the '
                'agents to be marked as its "challengers".'
            )
        found: list[Expectation] = []
        for agent in match_names(keys.agent, names if points is None else [*names, *missing]):
            leaves_some_out = bool({*names} - {agent, *rivals})
            if "min_score" in limits and leaves_some_out and not all_meet:
                raise entry.error(
                    f"in this format {quote(agent)} may never meet {quote(against)}, so the "
                    'pairings would decide this. Remove "against", or use a gauntlet.'
                )
            opponents = tuple(rival for rival in rivals if (agent, rival) in may_meet)
            if opponents or agent in missing or not needs_games:
                for key, limit in limits.items():
                    found.append(Expectation(agent, against, opponents, key, limit, index, points))
        if not found:
            raise entry.error('these agents never play each other. Change "agent" or "against".')
        expectations += found
    return tuple(expectations)
