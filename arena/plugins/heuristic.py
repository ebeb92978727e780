"""Letting the search use a heuristic that a user has written as `score(position, player)`."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from arena.core.agent import ForfeitError
from arena.core.errors import InputError, printable, quote, suggest
from arena.core.game import Game
from arena.core.position import Position
from arena.core.record import Termination
from arena.core.rules import Heuristic, Preparation
from arena.core.scores import from_score, to_score
from arena.core.source import Options, Source
from arena.plugins.calling import check_signature, guarded, keywords_of
from arena.plugins.heuristic_probe import probe_of_position
from arena.plugins.loading import load_function


class UsersHeuristic(Heuristic[Any]):
    """A heuristic that hands each position to a user's Python function."""

    compilable = False

    def __init__(self, source: Source, game: Game[Any], weights: Options | None = None) -> None:
        function = load_function(source, "score")
        check_weights(function, ["position", "player"], weights or {})
        self._function = partial(function, **(weights or Options()))
        self._game = game

    def score(self, state: Any, player: int) -> int:
        try:
            return score_from(self._function, Position(self._game, state), player)
        except ForfeitError as forfeit:
            if "'Position'" in forfeit.detail:
                forfeit.detail += (
                    '. If it is written for an array of cells, add "board: array" '
                    '(on the command line, ",board=array")'
                )
            raise

    def prepare(self) -> Preparation:
        return Preparation(is_user_code=True)

    def probe(self) -> list[str]:
        return probe_of_position(self._function, self._game)

    def may_be_random(self) -> bool:
        return True

    def unscaled(self, score: int) -> float:
        return from_score(score)


def score_from(function: Callable[..., Any], *arguments: object) -> int:
    """Call a user's heuristic, and return its result on the search's integer scale of scores.

    Raise `ForfeitError`, which loses the game, if the result is anything but a finite number.
    """
    given = guarded(function, *arguments)
    if (score := to_score(given)) is None:
        shown = printable(guarded(repr, given), 60)
        remedy = "Every path needs a return" if given is None else "For a win, return 1e9, say"
        detail = f"the heuristic returned {shown}, which is not a finite number. {remedy}"
        raise ForfeitError(Termination.CRASH, detail)
    return score


def check_weights(
    function: Callable[..., Any], leading: list[str], weights: Mapping[str, float]
) -> None:
    """Raise `InputError` unless a user's heuristic accepts the weights as keyword arguments.

    `leading` names the positional arguments that it must take first, such as `board` and `piece`.
    """
    if weights and inspect.isfunction(function):
        known = keywords_of(function, len(leading))
        if known is not None and (unknown := [name for name in weights if name not in known]):
            remedy = suggest(unknown[0], known) if known else "Add it as a parameter."
            raise InputError(f"{function.__name__} has no weight {quote(unknown[0])}. {remedy}")
    remedy = ""
    if inspect.ismethod(function):
        remedy = (
            f"{function.__qualname__} is a method, and no object of its class holds the position. "
            f"Write a function score({', '.join(leading)}) that fills one in and calls it."
        )
    check_signature(function, leading, weights, remedy)
