"""Rewinding an agent, so that it need not replay the moves that two games share.

In `verify`, an agent plays hundreds of games that differ only near their ends. A game depends on
nothing but its seed and its moves. So the agent's state is saved after each of its moves, and a new
game goes on from the last state that was saved before it differs from the previous game.
"""

from time import perf_counter

from arena.core.agent import Agent, ForfeitError, Turn
from arena.core.decision import Decision
from arena.core.position import Position


class RewindingAgent(Agent):
    """Wraps an agent, and repeats its moves from memory while a game goes as the previous one did.

    An agent whose state cannot be saved and restored is asked for every move.
    """

    counts_nodes = False

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._seed: int | None = None
        self._line: list[tuple[Position, Decision]] = []
        """The positions that the agent met in the previous game, each with the move that it chose.

        The list goes only as far as the agent's state could be saved after each move.
        """
        self._moves = 0
        """How many moves the agent has made in this game, repeated ones included."""
        self._is_in_step = False
        """Whether the wrapped agent's state is up to date with the game that is being played.

        It is not while its moves are being repeated from memory.
        """
        self.ignores_its_seed = True
        """Whether the agent is known to have drawn no random number in any move so far."""
        self.has_used_chance = False
        """Whether the agent was seen to use a random generator. It may have done so unseen."""

    def begin_game(self, seed: int) -> None:
        if seed != self._seed:
            self._seed, self._line = seed, []
        self._moves, self._is_in_step = 0, False
        if not self._line:
            self._catch_up(Turn(seed))

    def choose(self, position: Position, turn: Turn) -> Decision:
        if not self._is_in_step:
            if self._moves < len(self._line):
                earlier, decision = self._line[self._moves]
                if (earlier.history, earlier) == (position.history, position):
                    self._moves += 1
                    return decision
            self._catch_up(turn)
        decision = self._agent.choose(position, turn)
        saved = self._agent.save() if len(self._line) == self._moves else None
        if saved:
            self._line.append((position, decision))
            self.has_used_chance |= saved.has_used_chance
        if not saved or saved.has_used_chance:
            self.ignores_its_seed = False
        self._moves += 1
        return decision

    def forfeited(self, forfeit: ForfeitError) -> None:
        self._agent.forfeited(forfeit)
        self._line = []

    def _catch_up(self, turn: Turn) -> None:
        """Bring the wrapped agent up to date with the moves that were repeated from memory for it.

        Restore its saved state if that is possible, and otherwise have it play those moves again.
        """
        assert self._seed is not None
        del self._line[self._moves :]
        self._is_in_step = True
        if not (self._line and self._agent.rewind(self._moves)):
            repeated, self._line = self._line, []
            self._agent.begin_game(self._seed)
            for position, _ in repeated:
                turn.began = perf_counter()
                self._agent.choose(position, turn)
        turn.began = perf_counter()
