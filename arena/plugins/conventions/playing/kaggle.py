"""What Kaggle's Connect X gives an agent, and which of a program's functions it takes for one."""

import inspect
import math
from functools import partial
from pathlib import Path
from typing import Any

from arena.core.agent import Context
from arena.core.position import Position
from arena.plugins.calling import parameters_of, positional_parameters
from arena.plugins.scripts.stand_ins import StandIn, stands_for_kaggle_rules
from arena.plugins.watchdog import WATCHDOG

ACT_TIMEOUT = 2
"""The seconds that Kaggle allows for each move."""
OVERAGE = 60
"""The seconds by which the moves of one game may, all together, run over `ACT_TIMEOUT`."""
_OVERAGE_SPENT: dict[Context, float] = {}
"""The seconds by which each game's moves have so far run over Kaggle's limit for one move.

The key is the `Context` object that the agent is given throughout that game.
"""
_USUAL_NAMES = ("agent", "my_agent")


def observation(position: Position, context: Context) -> "AttributeDict":
    """Return a Kaggle agent's first argument, which holds the board."""
    board = [cell for row in position.grid(0, first=1, second=2) for cell in row]
    # On Kaggle a move may take actTimeout plus the overage, so the two share the time that it has.
    overage = _seconds(context) - _act_timeout(context)
    if context.seconds is None:
        overage = min(overage, max(0, OVERAGE - _OVERAGE_SPENT.get(context, 0)))
    return AttributeDict(
        board=board,
        mark=position.player + 1,
        step=len(board) - board.count(0),
        remainingOverageTime=overage,
    )


def configuration(code: Any, position: Position, context: Context) -> "AttributeDict":
    """Return a Kaggle agent's second argument, which holds the rules and the time limits."""
    return AttributeDict(
        rows=len(position.board),
        columns=len(position.board[0]),
        inarow=4,
        episodeSteps=1000,
        actTimeout=_act_timeout(context),
        timeout=_act_timeout(context),
        agentTimeout=min(OVERAGE, _seconds(context)),
        runTimeout=1200,
        __raw_path__=vars(code).get("__file__"),
    )


def spend(context: Context, seconds: float) -> None:
    """Note how long a move took, so that later observations give the overage that is left."""
    if (overrun := seconds - _act_timeout(context)) > 0:
        _OVERAGE_SPENT[context] = _OVERAGE_SPENT.get(context, 0) + overrun


def _seconds(context: Context) -> float:
    return WATCHDOG.limits.watchdog if context.seconds is None else context.seconds


def _act_timeout(context: Context) -> float:
    return min(ACT_TIMEOUT, _seconds(context))


class AttributeDict(dict[str, Any]):
    """A dict whose values can also be read as attributes, as in `observation.board`.

    As on Kaggle, setting an attribute also sets the item, but setting an item leaves the attribute
    unchanged.
    """

    def __init__(self, **values: Any) -> None:
        super().__init__(values)
        vars(self).update(values)

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self)[name] = self[name] = value


def agent_name(code: Any) -> str:
    """Return the name of the function that a program hands in: as on Kaggle, its last.

    A notebook's cells may go on after its agent, for example to draw a board, so there the
    functions that are not declared as agents are passed over.
    """
    callables = _own_callables(code)
    agents = [name for name, value in callables.items() if _is_declared_as_agent(name, value)]
    names = agents if agents and _is_notebook(code) else [*callables]
    return names[-1] if names else "agent"


def rival_warnings(code: Any) -> list[str]:
    """Return a warning if a notebook has a second function that Kaggle could play."""
    if not _is_notebook(code):
        return []
    chosen, callables = agent_name(code), _own_callables(code)
    agent = callables.get(chosen)
    helpers = agent.__code__.co_names if inspect.isfunction(agent) else ()
    names = [*callables]
    rivals = [
        name
        for name, other in callables.items()
        if other is not agent and name not in helpers
        if _is_declared_as_agent(name, other)
        or (names.index(name) > names.index(chosen) and _has_kaggles_parameters(other))
    ]
    return [
        f"has several functions that could be its agent, and plays {chosen}. "
        f'For another, give "source: {Path(code.__file__).name}:{rival}" and "interface: kaggle".'
        for rival in rivals[-1:]
    ]


def _is_notebook(code: Any) -> bool:
    return hasattr(code, "get_ipython")


def _own_callables(code: Any) -> dict[str, Any]:
    """Return the program's own functions by name, in the order of its file.

    If the file ends by making an agent in another way, as in `agent = Player()` or
    `submission = mine`, that one comes last.
    """
    callables = {name: value for name, value in vars(code).items() if callable(value)}
    file = vars(code).get("__file__")
    functions = {name: inspect.unwrap(f) for name, f in callables.items() if inspect.isfunction(f)}
    line_of: dict[str, float] = {
        name: function.__code__.co_firstlineno
        for name, function in functions.items()
        if function.__module__ == code.__name__ or function.__code__.co_filename == file
    }
    # A stand-in is callable, but what it stands for seldom is, as with `env = make("connectx")`.
    real = [
        (name, value)
        for name, value in callables.items()
        if not isinstance(value, StandIn) or _is_kaggles_own_agent(name, value)
    ]
    if real:
        name, last = real[-1]
        called = last.func if isinstance(last, partial) else last
        is_alias = any(callables[other] is called for other in line_of if other != name)
        looks_like_an_agent = not inspect.isclass(last) and (
            _is_kaggles_own_agent(name, last) or _is_declared_as_agent(name, last)
        )
        is_another_agent = is_alias or (looks_like_an_agent and name not in line_of)
        is_meant = name in _USUAL_NAMES or not _is_notebook(code)
        is_of_own_class = type(last).__module__ == code.__name__
        if (is_another_agent and is_meant) or is_of_own_class:
            line_of[name] = math.inf
    return {name: callables[name] for name in sorted(line_of, key=line_of.__getitem__)}


def _is_kaggles_own_agent(name: str, value: Any) -> bool:
    """Return whether a variable names one of Kaggle's own agents, as in `agent = negamax_agent`.

    This applies only if Kaggle's library is not installed, so that the value is a placeholder.
    """
    return name in _USUAL_NAMES and stands_for_kaggle_rules(value)


def _is_declared_as_agent(name: str, function: Any) -> bool:
    """Return whether a function has a Kaggle agent's usual name, or its usual parameters."""
    parameters = arguments_taken(function)
    if parameters[:1] in (["obs"], ["observation"]):
        return len(parameters) > 1 or "agent" in name.lower()
    return name in _USUAL_NAMES and len(parameters) in (1, 2)


def _has_kaggles_parameters(function: Any) -> bool:
    parameters = arguments_taken(function)
    takes_observation = parameters in (["obs"], ["observation"])
    return takes_observation or parameters[1:] in (["config"], ["configuration"])


def arguments_taken(function: Any) -> list[str]:
    """Return the name of each argument that a function takes by position. `*args` counts as two."""
    starred = [each.name for each in parameters_of(function) if each.kind is each.VAR_POSITIONAL]
    return positional_parameters(function) + starred * 2
