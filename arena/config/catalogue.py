"""The games, agents and heuristics that Arena offers, described from their own declarations.

`arena list` prints this, and `make docs` writes docs/reference/options.md from it.
"""

import inspect
from typing import Any, Literal, get_args, get_origin

from arena.agents import AGENTS
from arena.config.games import GAME_KINDS
from arena.config.validation import describe_limits
from arena.core.limits import Clock
from arena.core.options import REQUIRED, NumberTree, Option, Spec, options_of
from arena.core.source import Command, File, FileSource, Options, Source
from arena.core.weighted import features_of

_TYPE_NAMES: dict[Any, str] = {
    int: "integer",
    float: "number",
    bool: "boolean",
    str: "text",
    Source: "Python file",
    FileSource: "Python file",
    Command: "list",
    Options: "mapping",
    File: "file",
    tuple[File, ...]: "list of files",
    tuple[str, ...]: "names",
    Clock: "time control",
    NumberTree: "nested lists of numbers",
}


def catalogue() -> dict[str, list[dict[str, Any]]]:
    """Describe every game, agent and heuristic, as `arena list --json` prints them."""
    return {
        "games": [{**_describe(game), "heuristics": game.heuristic_names()} for game in GAME_KINDS],
        "agents": [_describe(agent) for agent in AGENTS],
        "heuristics": [
            {
                "name": name,
                "game": game.name,
                "default": index == 0,
                "description": _first_line(game.heuristics[name])
                if name in game.heuristics
                else "Every unfinished position scores 0.",
                "features": [
                    {"name": each.name, "description": each.help}
                    for each in features_of(game, name)
                ],
            }
            for game in GAME_KINDS
            for index, name in enumerate(game.heuristic_names())
        ],
    }


def _describe(kind: type[Spec]) -> dict[str, Any]:
    options = [describe_option(option) for option in options_of(kind)]
    return {"name": kind.name, "description": _first_line(kind), "options": options}


def describe_option(option: Option) -> dict[str, Any]:
    """Describe one option: its name, the values that it takes, its default and its meaning."""
    kind = option.value_type
    values = " or ".join(get_args(kind)) if get_origin(kind) is Literal else _TYPE_NAMES[kind]
    return {
        "name": option.name,
        "values": f"{values}, {describe_limits(option.limits)}" if option.limits else values,
        "required": option.default is REQUIRED,
        "default": None if option.default is REQUIRED else option.default,
        "description": option.help,
    }


def _first_line(documented: object) -> str:
    return (inspect.getdoc(documented) or "").partition("\n")[0]
