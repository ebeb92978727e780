"""Reading a config's `expect` key: checks on a tournament's results, and the points they earn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

from arena.config.agents import match_names
from arena.config.node import Node
from arena.config.validation import validate
from arena.core.errors import quote
from arena.core.expectation import FROM_COMPARISON, FROM_EXAMINE, FROM_VERIFY, Expectation, Key
from arena.core.messages import listed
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
    like: Node | None = option(
        None, "the agent to compare it with in examine, such as a model answer"
    )
    min_agreement: float | None = option(
        None,
        "the least share of positions in which it must play as that agent may; by default, 1",
        ge=0,
        le=1,
    )
    max_work: float | None = option(
        None, "the most nodes that it may search, as a multiple of that agent's", gt=0, le=10**6
    )
    positions: Node | None = option(None, "a file of the positions that examine asks")
    points: float | None = option(None, "what it earns if all of this holds", ge=0, le=10**6)
    title: Node | None = option(None, "what to call these points in the marks and the feedback")

    def __post_init__(self) -> None:
        if self.never_loses is False:
            raise OptionError("never_loses", "this can only be true. To ask nothing, remove it.")
        given = {key for key in FROM_EXAMINE if getattr(self, key) is not None}
        if given & FROM_COMPARISON and not self.like:
            message = 'this compares two agents. Name the other, as in "like: model".'
            raise OptionError(min(given & FROM_COMPARISON), message)
        if self.like and not given & FROM_COMPARISON:
            raise OptionError("like", 'say what to compare. Add "min_agreement" or "max_work".')
        if self.positions and not given:
            users = listed(sorted(FROM_EXAMINE))
            raise OptionError("positions", f"only {users} use these. Add one, or remove this.")
        if self.title and self.points is None:
            raise OptionError("title", 'this names a task that earns points. Add "points".')

    def limits(self) -> dict[Key, bool | int | float]:
        """Return each target that the entry sets, by its key.

        A shallow or broken search also visits few nodes. So an agent that is compared with another
        must play as that one may in every position, unless `min_agreement` asks for less.
        """
        values = {key: getattr(self, key) for key in get_args(Key)}
        if self.like and self.min_agreement is None:
            values["min_agreement"] = 1.0
        return {key: limit for key, limit in values.items() if limit is not None}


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
        limits = keys.limits()
        if not keys.agent or not limits:
            raise entry.error(f'give "agent", and one or more of {", ".join(get_args(Key))}.')
        against = keys.against.text("an agent's name") if keys.against else None
        rivals = match_names(keys.against, names) if keys.against else names
        like = _read_model(keys.like, names) if keys.like else None
        if keys.positions and not keys.positions.path().is_file():
            missing_file = quote(str(keys.positions.path()), 200)
            raise keys.positions.error(
                f"there is no file {missing_file}. Name a file with a position on each line."
            )
        title = " ".join(keys.title.text("a title").split()) if keys.title else None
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
                    expected = Expectation(
                        agent, against, opponents, key, limit, index, points, title=title
                    )
                    if key in FROM_COMPARISON:
                        expected = replace(expected, like=like)
                    if key in FROM_EXAMINE and keys.positions:
                        file, path = keys.positions.text("a file"), keys.positions.path().absolute()
                        expected = replace(expected, positions=file, positions_path=str(path))
                    found.append(expected)
        if not found:
            raise entry.error('these agents never play each other. Change "agent" or "against".')
        expectations += found
    return tuple(expectations)


def _read_model(node: Node, names: Sequence[str]) -> str:
    """Return the name of the one agent that `like` names."""
    matches = match_names(node, names)
    if len(matches) > 1:
        raise node.error(f"this matches {listed(matches)}. Name one agent to compare with.")
    return matches[0]
