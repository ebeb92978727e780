"""Reading a config's `tune` key: which agent's options to optimise, over what ranges and games."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from arena.config.node import Node
from arena.config.numbers import number_in
from arena.config.specs import read_paths
from arena.config.validated import TUNE_EXAMPLE, NamedSpec, Tune, TuningRange
from arena.config.validation import validate
from arena.core.agent import AgentSpec
from arena.core.errors import quote
from arena.core.game import Game
from arena.core.options import (
    REQUIRED,
    OptionError,
    option,
    options_of,
    spell,
    spelling_in,
)
from arena.core.source import Options

MAX_GAMES = 10_000_000
MAX_RANGES = 200
MIN_CANDIDATES = 4


def require_even(key: str, games: int | None) -> None:
    """Raise `OptionError` if the config's `key` asks for an odd number of games.

    Games are played in pairs, so that each agent goes first equally often.
    """
    if games and games % 2:
        message = f"{games} is odd, but the agents take turns to go first. Use {games + 1}."
        raise OptionError(key, message)


@dataclass(frozen=True, kw_only=True)
class _TuneKeys:
    """The keys of a config's `tune` section, which sets up a search for an agent's best options."""

    agent: Node = option(REQUIRED, "the name of the agent to tune")
    ranges: Node = option(REQUIRED, "what to vary, such as {weights.centre: [-10, 10]}")
    games: int = option(10_000, "the most games to spend on candidates", ge=1, le=MAX_GAMES)
    confirmation: int | None = option(None, "the games of the last match", ge=2, le=100_000)

    def __post_init__(self) -> None:
        require_even("confirmation", self.confirmation)


def read_tune(node: Node, agents: Sequence[NamedSpec], game: Game[Any]) -> Tune:
    """Read a config's `tune` section, which names one agent and the options of it to optimise.

    All the config's other agents become its opponents.
    """
    keys = validate(node, _TuneKeys)
    by_name = {each.name: each for each in agents}
    name = keys.agent.text("the name of an agent")
    agent = by_name[name if name in by_name else keys.agent.choice("agent", by_name)]
    opponents = tuple(each for each in by_name if each != agent.name)
    range_nodes = read_paths(keys.ranges, type(agent.spec))
    if not 0 < len(range_nodes) <= MAX_RANGES:
        raise keys.ranges.error(f'give from 1 to {MAX_RANGES} ranges, as in "{TUNE_EXAMPLE}".')
    fewest_games = 2 * MIN_CANDIDATES * len(opponents)
    if keys.games < fewest_games:
        message = f"{keys.games} is too few to compare candidates. Use at least {fewest_games}."
        raise node.error_at("games", message)
    ranges = {path: _read_range(each, path, agent.spec, game) for path, each in range_nodes.items()}
    confirmation = keys.confirmation or min(max(keys.games // 5, 200), 1000)
    tune = Tune(agent, opponents, ranges, keys.games, confirmation // 2, node.place.folder)
    # The agent must accept both ends. Values are added one by one, to find the range at fault.
    for share in (0, 1):
        values: dict[str, float] = {}
        for path, each in ranges.items():
            values[path] = each.at(share)
            try:
                tune.spec_with(values).for_game(game)
            except OptionError as error:
                raise range_nodes[path].error(str(error)) from None
    return tune


def _default_weight(spec: AgentSpec, name: str, game: Game[Any]) -> float:
    """Return the weight that an agent's heuristic uses if none is given: its default, or 0."""
    parameters = game.weight_parameters(str(spec.value_at("heuristic")))
    defaults = parameters.defaults if parameters else {}
    return defaults.get(spelling_in(defaults, name), 0)


def _read_range(node: Node, path: str, spec: AgentSpec, game: Game[Any]) -> TuningRange:
    name, _, inside = path.partition(".")
    declared = next(each for each in options_of(type(spec)) if each.name == name)
    kind = declared.value_type
    if kind is Options and not inside:
        raise node.error(f'"{name}" holds many values. Give each a range: "{name}.NAME: [0, 1]".')
    is_weight = name == "weights"  # A weight may be any fraction.
    start = spec.value_at(path, _default_weight(spec, inside, game) if is_weight else None)
    if kind not in (int, float, Options) or type(start) not in (int, float, type(None)):
        raise node.error(
            f'"{path}" is {quote(spell(start))}, not a number, so it cannot be tuned. '
            'Compare its choices with "sweep".'
        )
    if not isinstance(node.value, list) or len(node.value) != 2:
        raise node.error("a range is its lowest and its highest number. Write it as [0, 10].")
    is_whole = kind is int
    low, high = (validate(end, int if is_whole else float, **declared.limits) for end in node.value)
    if not high - low > 1e-100:
        remedy = f"Write [{high:g}, {low:g}]" if high < low else "Widen it, or remove it"
        raise node.error(f"the range from {low:g} to {high:g} is empty. {remedy}.")
    if kind is Options and not is_weight:
        # An option of a user's agent has no declared type, so how it is written has to decide.
        looks_whole = all(isinstance(number_in(end), int) for end in node.value)
        is_whole = looks_whole and high - low > 1 and not isinstance(start, float)
    return TuningRange(low, high, is_whole, start)
