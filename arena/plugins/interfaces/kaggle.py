"""The file's last function takes (observation, configuration) and gives a column."""

import inspect
import math
from enum import IntEnum
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from arena.core.agent import Context
from arena.core.position import Position
from arena.plugins.scripts.stand_ins import StandIn, stands_for_kaggle_rules
from arena.plugins.watchdog import WATCHDOG

GAMES = ["connect-four*"]
ACT_TIMEOUT = 2
"""The seconds that Kaggle allows for each move."""
OVERAGE = 60
"""The seconds by which the moves of one game may, all together, run over `ACT_TIMEOUT`."""
_OVERAGE_SPENT: dict[Context, float] = {}
"""The seconds by which each game's moves have so far run over Kaggle's limit for one move.

The key is the `Context` object that the agent is given throughout that game.
"""
_USUAL_NAMES = ("agent", "my_agent")


def recognises(functions: dict[str, list[str]]) -> bool:
    """Return whether any of a file's functions has the parameters of a Kaggle agent."""
    return any(map(_are_agent_parameters, functions.values()))


def choose(code: Any, position: Position, context: Context, function: str = "") -> str:
    """Ask the program for its column, with the arguments that Kaggle's Connect X would give it."""
    rows = position.grid(0, first=1, second=2)
    board = [cell for row in rows for cell in row]
    # On Kaggle a move may take actTimeout plus the overage, so the two share the time that it has.
    seconds = WATCHDOG.limits.watchdog if context.seconds is None else context.seconds
    per_move = min(ACT_TIMEOUT, seconds)
    overage = seconds - per_move
    if context.seconds is None:
        overage = min(overage, max(0, OVERAGE - _OVERAGE_SPENT.get(context, 0)))
    observation = AttributeDict(
        board=board,
        mark=position.player + 1,
        step=len(board) - board.count(0),
        remainingOverageTime=overage,
    )
    configuration = AttributeDict(
        rows=len(rows),
        columns=len(rows[0]),
        inarow=4,
        episodeSteps=1000,
        actTimeout=per_move,
        timeout=per_move,
        agentTimeout=min(OVERAGE, seconds),
        runTimeout=1200,
        __raw_path__=vars(code).get("__file__"),
    )
    agent = getattr(code, function or _candidates(code)[-1])
    arguments = (observation, configuration)[: len(_positional_parameters(agent))]
    began = perf_counter()
    column = agent(*arguments)
    if (overrun := perf_counter() - began - per_move) > 0:
        _OVERAGE_SPENT[context] = _OVERAGE_SPENT.get(context, 0) + overrun
    return position.move_at(column=column)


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


def warnings(code: Any) -> list[str]:
    """Return a warning if a notebook has several functions that could be its Kaggle agent."""
    *others, chosen = _candidates(code)
    if not others or not _is_notebook(code):
        return []
    variables, in_order = vars(code), [*_own_callables(code)]
    agent, later = variables[chosen], in_order[in_order.index(chosen) :]
    helpers = agent.__code__.co_names if inspect.isfunction(agent) else ()

    def is_rival(name: str) -> bool:
        other = variables[name]
        if other is agent or name in helpers:
            return False
        likeness = _likeness(name, other)
        if name in later:  # In a file, the last function would be the agent whatever its looks.
            return likeness > _Likeness.NONE or _takes_a_configuration(other)
        return likeness > _Likeness.NONE and likeness == _likeness(chosen, agent)

    rivals = [*filter(is_rival, others)]
    return [
        f"has several functions that could be its agent, and plays {chosen}. "
        f'For another, give "source: {Path(code.__file__).name}:{rival}" and "interface: kaggle".'
        for rival in rivals[-1:]
    ]


def _candidates(code: Any) -> list[str]:
    """Return the names that could be the program's agent, with the likeliest last.

    In a file, that is the last one defined. A notebook's cells may go on after its agent, for
    example to draw a board, so there it is the last of those that look most like an agent.
    """
    callables = _own_callables(code)
    names = [*callables]
    if _is_notebook(code):
        names.sort(key=lambda name: _likeness(name, callables[name]))
    return names or ["agent"]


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
            _is_kaggles_own_agent(name, last) or _likeness(name, last) is _Likeness.STRONG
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


class _Likeness(IntEnum):
    """How much a function looks like a Kaggle agent, by its name and its parameters."""

    NONE = 0
    WEAK = 1
    STRONG = 2


def _likeness(name: str, function: Any) -> _Likeness:
    parameters = _positional_parameters(function)
    if _are_agent_parameters(parameters[:2]):
        is_clear = len(parameters) > 1 or "agent" in name.lower()
        return _Likeness.STRONG if is_clear else _Likeness.WEAK
    is_named_so = name in _USUAL_NAMES and len(parameters) in (1, 2)
    return _Likeness.STRONG if is_named_so else _Likeness.NONE


def _are_agent_parameters(parameters: list[str]) -> bool:
    return len(parameters) in (1, 2) and parameters[0] in ("obs", "observation")


def _takes_a_configuration(function: Any) -> bool:
    return _positional_parameters(function)[1:] in (["config"], ["configuration"])


def _positional_parameters(function: Any) -> list[str]:
    """Return the names of the parameters that can be given by position. `*args` counts as two."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # Some compiled functions have no signature.
        return []
    names = []
    for each in parameters:
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD):
            names.append(each.name)
        elif each.kind == each.VAR_POSITIONAL:
            names += [each.name, each.name]
    return names
