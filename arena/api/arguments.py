"""Reading the arguments that several commands share, whether from Python or the command line.

An argument is checked by the same code as a value in a tournament's config file. An error message
then names the argument, where it would otherwise name a line of the file.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from arena.config.agents import read_agents, read_one_agent
from arena.config.games import names_game_file, read_game
from arena.config.node import Node, from_python
from arena.config.numbers import parse_number
from arena.config.tournaments import read_config, read_match, read_position_node
from arena.config.validated import Config, NamedSpec, in_sandboxes, with_conventions
from arena.config.validation import validate
from arena.core.errors import InputError, Place, quote
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position

PathLike: TypeAlias = str | os.PathLike[str]
SpecLike: TypeAlias = str | Mapping[str, Any]
AgentLike: TypeAlias = SpecLike | PathLike | Callable[..., Any]
Number = TypeVar("Number", int, float)


def argument(name: str, value: object) -> Node:
    """Wrap an argument in a `Node`, so that the code that checks config files can check it.

    Any error message about the value will start with `name`.
    """
    return from_python(value, Place(path=name))


def number_argument(name: str, value: object, kind: type[Number], **limits: float) -> Number:
    """Return an argument as an `int` or a `float`, checked against `limits` such as `gt=0`."""
    return validate(argument(name, value), kind, **limits)


def count_argument(name: str, value: object, default: int, **limits: float) -> int:
    """Read a whole number of at least 1, or return `default` if the value is None."""
    return default if value is None else number_argument(name, value, int, ge=1, **limits)


def path_argument(name: str, path: PathLike) -> Path:
    """Read a path, in which `~` stands for the home folder."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{name}: expected a path, not a value of type {type(path).__name__}.")
    return Path(os.path.expanduser(argument(name, os.fspath(path)).text("a path")))


def game_argument(game: SpecLike) -> Game:
    """Return the game that a text such as "tic-tac-toe" names, or that a dict describes."""
    return read_game(argument("game", game))


def position_argument(name: str, value: object, game: Game) -> Position:
    """Return the position that an argument gives as a board in text, or as the moves so far.

    The moves may be in one string or in a list.
    """
    return read_position_node(argument(name, value), game)


def agent_argument(agent: AgentLike, game: Game, limits: Limits) -> NamedSpec:
    """Return the one agent that an argument describes, ready to be launched.

    It may be a text such as "minimax:depth=2", a dict, a file, a function or a class.
    """
    return callable_agent(read_one_agent(argument("agent", agent), game), game, limits)


def callable_agent(agent: NamedSpec, game: Game, limits: Limits) -> NamedSpec:
    """Return an agent with the way to call it, or raise `InputError` if that is in doubt."""
    [agent] = with_conventions([agent], game, limits)
    agent.refuse_if_in_doubt(game)
    return agent


def agents_argument(agent: str, game: Game) -> list[NamedSpec]:
    """Return the agents that an argument describes, which may be one or several.

    Several come from a wildcard, from a `sweep` that lists several values for an option, or from a
    file.
    """
    return read_agents([argument("agent", agent)], game)


def submissions_argument(
    agent: str, game: Game, limits: Limits, like: str | None = None
) -> list[NamedSpec]:
    """Return the one or several agents that an argument describes, each with the way to call it.

    Only those that a wildcard matched may have a `doubt`. For any other, raise `InputError`.
    `like` describes a model answer, whose files the submissions must not see.
    """
    agents = agents_argument(agent, game)
    models = [read_one_agent(argument("like", like), game)] if like else []
    agents = with_conventions(in_sandboxes([*agents, *models])[: len(agents)], game, limits)
    for each in agents:
        if not each.from_wildcard:
            each.refuse_if_in_doubt(game)
    return agents


def limits_argument(max_nodes: int | None = None, watchdog: float | None = None) -> Limits:
    """Return the default limits on time and searching, with any that the user has given."""
    limits = Limits(max_nodes=count_argument("max_nodes", max_nodes, 0) or None)
    if watchdog is None:
        return limits
    return replace(limits, watchdog=number_argument("watchdog", watchdog, float, gt=0, le=10**6))


def tournament_config(
    source: PathLike | Mapping[str, Any], seed: int | None, max_nodes: int | None = None
) -> Config:
    """Read a config from a file or a dict. A `seed` or `max_nodes` replaces the config's own."""
    if names_code(source):
        raise InputError(
            f"{quote(source, 200)} is code, and not a tournament's YAML file. If it is a game, "
            'name it in such a file, after "game:", or use `arena match GAME AGENT AGENT`.'
        )
    config = read_config(source, {} if seed is None else {"seed": argument("seed", seed)})
    if max_nodes is None:
        return config
    return replace(config, limits=replace(config.limits, max_nodes=max_nodes))


def names_code(source: PathLike | Mapping[str, Any]) -> bool:
    """Whether an argument names a user's code, as `konane.py:size=6` does, and not a config."""
    return not isinstance(source, Mapping) and names_game_file(argument("config", str(source)))


def match_config(game: SpecLike, agents: Iterable[AgentLike], flags: Mapping[str, Any]) -> Config:
    """Return the config of a match between two agents.

    The keys of `flags` are spelled as the user wrote them, `--max-nodes` or `max_nodes`, so that
    error messages can quote them.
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
