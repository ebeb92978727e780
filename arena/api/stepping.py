"""Stepping through textbook alpha-beta."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from arena.agents.heuristics import resolve_heuristic
from arena.agents.minimax import Minimax
from arena.analysis.search_steps import MOST_DEPTH, SearchSteps, TooManyNodesError, record_steps
from arena.api.arguments import argument, count_argument
from arena.core.errors import InputError
from arena.core.position import Position, game_of, state_of
from arena.views.analysis.tree_steps import steps_document

SHORT_GAME = 20
USUAL_DEPTH = 2


def search_steps(
    position: Position, depth: int | str | None = None, heuristic: str | None = None
) -> SearchSteps:
    """Each step of alpha-beta from `position`, with one of the game's built-in heuristics.

    With no `depth`, it takes the first that fits of: to an end that is near, two plies, and one.
    """
    game = game_of(position)
    if position.outcome:
        raise InputError("position: the game is over, so there is nothing to search.")
    with argument("heuristic", heuristic).blamed():
        name = str(resolve_heuristic(Minimax(heuristic=heuristic), game))
    if depth is None:
        longest = game.rules.longest(state_of(position))
        for usual in [longest] * (longest <= SHORT_GAME) + [USUAL_DEPTH]:
            with contextlib.suppress(TooManyNodesError):
                return record_steps(position, usual, name)
    return record_steps(position, count_argument("depth", depth, 1, le=MOST_DEPTH), name)


@dataclass(frozen=True)
class Stepper:
    """Takes the arguments of `search_steps` in a process of its own, and gives the page's JSON."""

    def ready(
        self, stack: contextlib.ExitStack
    ) -> Callable[[tuple[Position, str | None, str | None]], dict[str, Any]]:
        return lambda question: steps_document(search_steps(*question))
