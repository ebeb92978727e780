"""A minimax agent that runs a user's compiled heuristic in the worker's own process.

A shallow search takes less time than a message to the host does, so this is several times as quick
as asking the host for each move. Only a worker may do it: if the user's machine code crashes or
hangs, the worker is replaced by one that leaves the whole search to the host.
"""

from arena.agents.heuristics import HeuristicSpec
from arena.agents.hosted import Hosted
from arena.core.agent import Agent, AgentSpec, ForfeitError, Log, Turn
from arena.core.decision import Decision
from arena.core.game import Game
from arena.core.limits import Limits
from arena.core.position import Position
from arena.core.rules import Buffer, Preparation
from arena.search.board_heuristic import BoardHeuristic

NODES_BETWEEN_CHECKS = 2048
"""The search stops this often to look for Ctrl-C. It has no clock, so it need not stop oftener."""


class InProcessHeuristicAgent(Agent):
    """Searches in this process, and asks the host only about positions that need Python.

    The host's process starts when the machine code first has no score for a position.
    """

    counts_nodes = False

    def __init__(
        self, spec: AgentSpec, game: Game, limits: Limits, compiled: Preparation, host: Hosted
    ) -> None:
        assert isinstance(spec, HeuristicSpec)
        heuristic = BoardHeuristic(
            game.rules, lambda: compiled, self._score_in_host, NODES_BETWEEN_CHECKS
        )
        self._host = host
        self._local_search = spec.search_with(heuristic, game, limits)
        self._local_search.start()
        self._messages_saved = 0
        """The moves made without the host, less the positions that the host had to score."""
        self._searches_here = True

    def start(self) -> None:
        self._host.start()

    def begin_game(self, seed: int) -> None:
        # If Python must score many positions, it is quicker to let the host do the whole search.
        self._searches_here = self._messages_saved >= 0
        if not self._searches_here:
            self._host.begin_game(seed)

    def choose(self, position: Position, turn: Turn) -> Decision:
        if not self._searches_here:
            return self._host.choose(position, turn)
        self._turn = turn
        self._messages_saved += 1
        return self._local_search.choose(position, turn)

    def forfeited(self, forfeit: ForfeitError) -> None:
        self._host.forfeited(forfeit)

    def take_log(self) -> Log:
        return self._host.take_log()

    def close(self) -> None:
        self._host.close()

    def _score_in_host(self, cells: Buffer, piece: int) -> int:
        self._messages_saved -= 1
        return self._host.score_cells(cells, piece, self._turn)
