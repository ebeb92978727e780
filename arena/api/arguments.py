"""Reading the arguments that several commands share, whether from Python or the command line.

An argument is checked as a value in a config is. An error names the argument in place of a line.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from arena.config.agents import read_agents, read_one_agent
from arena.config.games import read_game
from arena.config.node import Node, from_python
from arena.config.numbers import parse_number
from arena.config.tournaments import read_config, read_match, read_position_node
from arena.config.validated import Config, NamedSpec
from arena.config.validation import validate
from arena.core.errors import Place
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position

PathLike: TypeAlias = str | os.PathLike[str]
SpecLike: TypeAlias = str | Mapping[str, Any]
AgentLike: TypeAlias = SpecLike | PathLike | Callable[..., Any]
Number = TypeVar("Number", int, float)


def argument(name: str, value: object) -> Node:
    """Turn an argument into a config node, whose errors will start with `name`."""
    return from_python(value, Place(path=name))


def number_argument(name: str, value: object, kind: type[Number], **limits: float) -> Number:
    """Read an `int` or a `float` within `limits`, such as `gt=0`."""
    return validate(argument(name, value), kind, **limits)


def count_argument(name: str, value: object, default: int, **limits: float) -> int:
    """Read a whole number of at least 1, or return `default` if the value is None."""
    return default if value is None else number_argument(name, value, int, ge=1, **limits)


def path_argument(name: str, path: PathLike) -> Path:
    """Read a path, in which `~` stands for the home folder."""
    return Path(os.path.expanduser(argument(name, os.fspath(path)).text("a path")))


def game_argument(game: SpecLike) -> Game:
    """Read a game from a one-line spec or a dict."""
    return read_game(argument("game", game))


def position_argument(name: str, value: object, game: Game) -> Position:
    """Read a position from position text, a line of moves or a list of moves."""
    return read_position_node(argument(name, value), game)


def agent_argument(agent: AgentLike, game: Game) -> NamedSpec:
    """Read exactly one agent from a one-line spec, a dict, a file, a function or a class."""
    return read_one_agent(argument("agent", agent), game)


def agents_argument(agent: str, game: Game) -> list[NamedSpec]:
    """Read one agent, or the several that a wildcard, a sweep or a file stands for."""
    return read_agents([argument("agent", agent)], game)


def limits_argument(max_nodes: int | None) -> Limits:
    """Return the default limits, with the user's `max_nodes` if one was given."""
    return Limits(max_nodes=count_argument("max_nodes", max_nodes, 0) or None)


def tournament_config(
    source: PathLike | Mapping[str, Any], seed: int | None, max_nodes: int | None = None
) -> Config:
    """Read a config from a file or a dict. A `seed` or `max_nodes` replaces the config's own."""
    config = read_config(source, {} if seed is None else {"seed": argument("seed", seed)})
    if max_nodes is None:
        return config
    return replace(config, limits=replace(config.limits, max_nodes=max_nodes))


def match_config(game: SpecLike, agents: Iterable[AgentLike], flags: Mapping[str, Any]) -> Config:
    """Make the config of a match between two agents.

    `flags` are named as the user wrote them, `--max-nodes` or `max_nodes`, for the error messages.
    """
    fields = {}
    for flag, value in flags.items():
        if value is None:
            continue
        key = flag.lstrip("-").replace("-", "_")
        if key == "games":
            key = "games_per_pair"
        elif key == "max_nodes":
            key, value = "limits", {"max_nodes": value}
        elif key == "openings" and not isinstance(value, Mapping | list | tuple):
            value = {"plies" if isinstance(parse_number(str(value)), int) else "file": value}
        fields[key] = argument(flag, value)
    return read_match(argument("game", game), [argument("agent", each) for each in agents], fields)
