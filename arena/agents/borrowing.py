"""A search that runs a user's compiled heuristic in this process, and their Python in a host.

A shallow search takes less time than a message does, so this is several times as quick as asking
the host for each move. Only a worker does it, since a worker can be replaced: see `LocalPool`.
"""

from collections.abc import Callable
from pathlib import Path

from arena.agents.hosted import Hosted
from arena.core.agent import Agent, AgentSpec, ForfeitError, Turn
from arena.core.decision import Decision
from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position
from arena.core.record import Termination
from arena.core.rules import Buffer, Heuristic, Preparation
from arena.processes.child import ChildError
from arena.processes.pauses import awake
from arena.search.on_cells import OnCells

NODES_BETWEEN_CHECKS = 2048
"""There is no clock to look at, only Ctrl-C."""


class Borrowing(Hosted):
    """The host is started only when the machine code first has no score for a position."""

    def __init__(
        self,
        spec: AgentSpec,
        folder: Path,
        game: Game,
        limits: Limits,
        lent: Preparation,
        searching_with: Callable[[Heuristic], Agent],
    ) -> None:
        super().__init__(spec, folder, game, limits)
        heuristic = OnCells(game.rules, lambda: lent, self._ask_host, NODES_BETWEEN_CHECKS)
        self._here = searching_with(heuristic)
        self._here.start()
        self._messages_saved = 0
        self._plays_here = True

    def begin_game(self, seed: int) -> None:
        # A function that Python must often score is quicker with the whole search beside it.
        self._plays_here = self._messages_saved >= 0
        if not self._plays_here:
            super().begin_game(seed)

    def choose(self, position: Position, turn: Turn) -> Decision:
        if not self._plays_here:
            return super().choose(position, turn)
        self._turn = turn
        self._messages_saved += 1
        return self._here.choose(position, turn)

    def _ask_host(self, cells: Buffer, piece: int) -> int:
        self._messages_saved -= 1
        try:
            waited_from, child = awake(), self._connected()
            self._turn.began += awake() - waited_from  # Starting is never charged to an agent.
            self.start_timing(child, self._turn)
            return int(self._call(child, self.deadline(self._turn), ("of_cells", cells, piece)))
        except InputError as error:
            raise ForfeitError(Termination.CRASH, str(error)) from None
        except ChildError as error:
            raise self.forfeit_for(error, self._turn) from None
