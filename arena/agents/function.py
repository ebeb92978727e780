"""A user's `choose` function or class, run in this process."""

import inspect
import random
import sys
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from typing import Any

from arena.core.agent import Agent, Context, ForfeitError, Turn
from arena.core.errors import InputError, RulesError, printable
from arena.core.position import Position
from arena.core.record import Termination


class FunctionAgent(Agent):
    """A class is built afresh for each game. Either kind gets `options` as keywords."""

    nodes = None

    def __init__(
        self, target: Callable[..., Any], options: Mapping[str, Any] | None = None
    ) -> None:
        self._target = target
        self._options = dict(options or {})
        if inspect.isclass(target) and not callable(getattr(target, "choose", None)):
            raise InputError(
                f"the class {target.__name__} needs a method choose(self, position, context)."
            )
        check_signature(
            target, [] if inspect.isclass(target) else ["position", "context"], self._options
        )

    def begin_game(self, seed: int) -> None:
        seed_global_generators(seed)
        self._context = Context(seed)
        options = deepcopy(self._options)
        if inspect.isclass(self._target):
            self._choose = guarded(lambda: self._target(**options).choose)
        else:
            self._choose = partial(self._target, **options)

    def choose(self, position: Position, turn: Turn) -> str:
        self._context.seconds = turn.seconds
        move = guarded(self._choose, position, self._context)
        if not isinstance(move, str):
            shown = printable(guarded(repr, move), 60)
            raise ForfeitError(Termination.ILLEGAL_MOVE, f"{shown} (a move must be text)")
        return "".join(move)  # A plain string, whatever subclass it was.


def guarded(function: Callable[..., Any], *arguments: object) -> Any:
    """Call a user's code. Whatever it raises is a forfeit."""
    try:
        return function(*arguments)
    except RulesError:
        raise
    except (Exception, SystemExit) as error:
        raise ForfeitError.caused_by(error) from None


def seed_global_generators(seed: int) -> None:
    """Most people use these rather than `context.rng`. They get a seed of their own."""
    random.seed(seed + 1)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)


def check_signature(
    target: Callable[..., Any], names: list[str], options: Mapping[str, Any]
) -> None:
    try:
        inspect.signature(target).bind(*names, **options)
    except TypeError as error:
        given = ", ".join([*names, *(f"{key}=..." for key in options)])
        name = getattr(target, "__name__", "it")
        raise InputError(f"Arena calls {name}({given}), but: {error}.") from None
    except ValueError:
        pass  # Some compiled functions have no signature to check.
