"""An agent that is a user's `choose` function, run in this process."""

from collections.abc import Callable
from typing import Any

from arena.core.agent import Agent, Context, ForfeitError
from arena.core.errors import describe_exception
from arena.core.position import Position
from arena.core.record import Termination


class FunctionAgent(Agent):
    nodes = None

    def __init__(self, function: Callable[[Position, Context], Any]) -> None:
        self._function = function

    def choose(self, position: Position, context: Context) -> Any:
        try:
            return self._function(position, context)
        except (Exception, SystemExit) as error:
            raise ForfeitError(Termination.CRASH, describe_exception(error)) from error
