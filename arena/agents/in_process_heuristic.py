"""A minimax agent that runs a user's compiled heuristic in the process that plays the game.

A user's code normally runs in a separate process, the host. But a shallow search takes less time
than a message to the host, so searching here is several times as quick. Only a tournament's worker
processes may do it, since they can be replaced: if the user's machine code crashes or hangs one,
the new worker leaves the whole search to the host.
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
"""How many nodes the compiled search visits between two checks for Ctrl-C.

This agent never plays on a clock, so nothing else needs the search to pause more often.
"""


class InProcessHeuristicAgent(Agent):
    """A minimax agent that searches in this process, with a user's heuristic as machine code.

    A position that the machine code cannot score is sent to a separate process, which runs the
    heuristic as ordinary Python. That process starts when it is first needed.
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
        """How many messages to the process with the user's Python were saved by searching here.

        Each move made here saves one, and each position that Python has to score costs one.
        """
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
