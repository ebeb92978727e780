"""The file's last function takes (observation, configuration) and gives a column."""

import inspect
import math
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from arena.core.agent import Context
from arena.core.position import Position
from arena.plugins.stand_ins import StandIn, has_rules
from arena.plugins.watchdog import WATCHDOG

GAMES = ["connect-four*"]
ACT_TIMEOUT, OVERAGE = 2, 60
"""Kaggle's seconds for each move, and those by which a game's moves together may overrun that."""
_OVERAGE_SPENT: dict[Context, float] = {}
"""Each game has a context of its own."""
_USUAL_NAMES = ("agent", "my_agent")


def recognises(functions: dict[str, list[str]]) -> bool:
    return any(map(_is_agent, functions.values()))


def _is_agent(parameters: list[str]) -> bool:
    return len(parameters) in (1, 2) and parameters[0] in ("obs", "observation")


def choose(code: Any, position: Position, context: Context, function: str = "") -> str:
    rows = position.grid(0, first=1, second=2)
    board = [cell for row in rows for cell in row]
    # On Kaggle a move may take actTimeout plus the overage, so the two share the time that it has.
    seconds = WATCHDOG.limits.watchdog if context.seconds is None else context.seconds
    per_move = min(ACT_TIMEOUT, seconds)
    overage = seconds - per_move
    if context.seconds is None:
        overage = min(overage, max(0, OVERAGE - _OVERAGE_SPENT.get(context, 0)))
    observation = Struct(
        board=board,
        mark=position.player + 1,
        step=len(board) - board.count(0),
        remainingOverageTime=overage,
    )
    configuration = Struct(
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
    agent = getattr(code, function or _ranked(code)[-1])
    arguments = (observation, configuration)[: len(_positional(agent))]
    began = perf_counter()
    column = agent(*arguments)
    if (overrun := perf_counter() - began - per_move) > 0:
        _OVERAGE_SPENT[context] = _OVERAGE_SPENT.get(context, 0) + overrun
    return position.move_at(column=column)


def _positional(function: Any) -> list[str]:
    """The names of the parameters that can be given by position. A `*args` counts as two."""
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


def doubts(code: Any) -> list[str]:
    """Of a notebook's other functions, one that the agent does not call might be the real one."""
    *others, chosen = _ranked(code)
    if not others or not _has_cells(code):
        return []
    own, order = vars(code), [*_own_callables(code)]
    helpers = own[chosen].__code__.co_names if inspect.isfunction(own[chosen]) else ()
    fit, later = _fit(chosen, own[chosen]), order[order.index(chosen) :]
    rivals = [
        name
        for name in others
        if own[name] is not own[chosen] and name not in helpers
        if (_could_play(name, own[name]) if name in later else 0 < fit == _fit(name, own[name]))
    ]
    return [
        f"has several functions that could be its agent, and plays {chosen}. "
        f'For another, give "source: {Path(code.__file__).name}:{rival}" and "interface: kaggle".'
        for rival in rivals[-1:]
    ]


def _ranked(code: Any) -> list[str]:
    """The agent comes last, as in a file. But a notebook's cells may go on, to draw a board."""
    own = _own_callables(code)
    names = sorted(own, key=lambda name: _fit(name, own[name])) if _has_cells(code) else [*own]
    return names or ["agent"]


def _has_cells(code: Any) -> bool:
    return hasattr(code, "get_ipython")


def _own_callables(code: Any) -> dict[str, Any]:
    """Its functions in the order of the file, then any object or new name that ends it."""
    every, file = {k: v for k, v in vars(code).items() if callable(v)}, vars(code).get("__file__")
    functions = {k: inspect.unwrap(v) for k, v in every.items() if inspect.isfunction(v)}
    lines: dict[str, float] = {
        name: each.__code__.co_firstlineno
        for name, each in functions.items()
        if each.__module__ == code.__name__ or each.__code__.co_filename == file
    }
    # A stand-in is callable, but what it stands for seldom is, as with `env = make("connectx")`.
    real = [(k, v) for k, v in every.items() if not isinstance(v, StandIn) or _is_chosen(k, v)]
    for name, last in real[-1:]:
        called = last.func if isinstance(last, partial) else last
        is_new_name = any(every[each] is called for each in lines if each != name)
        is_agent = not inspect.isclass(last) and (_is_chosen(name, last) or _fit(name, last) == 2)
        is_meant = name in _USUAL_NAMES or not _has_cells(code)
        is_other_agent = is_agent and name not in lines
        if ((is_new_name or is_other_agent) and is_meant) or type(last).__module__ == code.__name__:
            lines[name] = math.inf
    return {name: every[name] for name in sorted(lines, key=lines.__getitem__)}


def _is_chosen(name: str, value: Any) -> bool:
    """As in `agent = negamax_agent`, where that is Kaggle's own, and is not installed."""
    return name in _USUAL_NAMES and has_rules(value)


def _fit(name: str, function: Any) -> int:
    """From 0 to 2, how much it looks like an agent."""
    parameters = _positional(function)
    if not _is_agent(parameters[:2]):
        return 2 if name in _USUAL_NAMES and len(parameters) in (1, 2) else 0
    return 2 if len(parameters) > 1 or "agent" in name.lower() else 1


def _could_play(name: str, function: Any) -> bool:
    _, *rest = _positional(function) or [""]
    return bool(_fit(name, function)) or rest in (["config"], ["configuration"])


class Struct(dict[str, Any]):
    """Kaggle's values are both keys and attributes. As there, only an attribute sets the two."""

    def __init__(self, **values: Any) -> None:
        super().__init__(values)
        vars(self).update(values)

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self)[name] = self[name] = value
