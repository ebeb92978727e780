"""Resetting a user's agent before each game, to the state that it had just after loading.

There are three ways back to that state. The quickest that will work is used.

| the agent's variables                     | each game begins by                            |
| ----------------------------------------- | ---------------------------------------------- |
| can all be saved, as a `Checkpoint`       | putting the saved values back, in this module  |
| cannot, but the process can be copied     | forking the process: see `processes.forks`     |
| neither, as with threads or on Windows    | starting a new process: see `agents.hosted`    |
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from arena.core.agent import Agent, ForfeitError, Saved, Turn
from arena.core.decision import Decision
from arena.core.position import Position
from arena.plugins.fresh_games.caches import CACHES
from arena.plugins.fresh_games.checkpoint import Checkpoint, OpaqueError
from arena.plugins.fresh_games.seeding import GENERATORS


class CannotRestoreError(Exception):
    """The agent's variables cannot be reset for a new game, so it needs a new process."""


class _Moment(NamedTuple):
    """An agent's state just after one of its moves, to which `rewind` can return."""

    variables: Checkpoint
    generators: list[Any]


class RestoringAgent(Agent):
    """Wraps a user's agent that has just loaded, and puts its variables back for each game."""

    def __init__(self, agent: Agent, loaded: Iterable[object]) -> None:
        """Save the variables of the user's modules and functions, which are listed in `loaded`.

        Raise `OpaqueError` if they cannot be saved.
        """
        if CACHES.have_entries():  # If the caches had to be emptied, these could not be put back.
            raise OpaqueError
        self._agent, self._loaded = agent, list(loaded)
        self.counts_nodes = agent.counts_nodes
        self._as_loaded = Checkpoint(self._loaded)
        self._read_by_caches = Checkpoint(CACHES.functions())
        """A saved copy of the variables that the user's cached functions can reach.

        A cached result can be trusted only while these variables are unchanged.
        """
        self._moments: list[_Moment] = []
        self._seed = 0
        self._asked: list[Position] = []
        """The positions in which the agent has been asked for a move in this game."""
        self._has_older_entries = False
        """Whether the user's cached functions still hold results from an earlier game."""

    def begin_game(self, seed: int) -> None:
        if not self._as_loaded.restore():
            raise CannotRestoreError
        if not CACHES.are_pure:
            CACHES.clear()
        self._has_older_entries = CACHES.have_entries()
        self._seed, self._asked, self._moments = seed, [], []
        self._agent.begin_game(seed)

    def choose(self, position: Position, turn: Turn) -> Decision:
        self._asked.append(position)
        if not CACHES.are_pure:
            return self._agent.choose(position, turn)
        CACHES.before_next_entry = self._check_variables
        try:
            decision = self._agent.choose(position, turn)
        except ForfeitError:
            if not self._may_have_used_a_stale_entry():
                raise
        else:
            if not self._may_have_used_a_stale_entry():
                return decision
        return self._ask_again(turn)

    def _check_variables(self) -> None:
        if not self._read_by_caches.is_intact():
            CACHES.are_pure = False

    def _may_have_used_a_stale_entry(self) -> bool:
        """Return whether the agent's latest move may have used an out-of-date cached result."""
        if CACHES.have_entries():
            self._check_variables()
        return self._has_older_entries and not CACHES.are_pure

    def _ask_again(self, turn: Turn) -> Decision:
        """Empty the agent's caches, ask it for all of this game's moves again, and return the last.

        This is done when a move may have used an out-of-date cached result. It happens at most
        once, since from then on the caches are emptied for every game.
        """
        asked = self._asked
        self.begin_game(self._seed)
        self._asked, replayed = asked, Turn(self._seed, turn.clock)
        replayed.seconds, replayed.moves_to_go = turn.seconds, turn.moves_to_go
        return [self._agent.choose(position, replayed) for position in asked][-1]

    def save(self) -> Saved | None:
        game_state = self._agent.game_state()
        is_in_order = len(self._moments) == len(self._asked) - 1
        if game_state is None or not is_in_order or not self._caches_can_stay():
            return None
        try:
            moment = _Moment(Checkpoint([*self._loaded, *game_state]), GENERATORS.state())
        except OpaqueError:
            return None
        self._moments.append(moment)
        # `context.rng` is made when it is first used.
        has_new_generator = moment.variables.generators > self._as_loaded.generators
        return Saved(has_new_generator or GENERATORS.have_been_used())

    def rewind(self, moves: int) -> bool:
        if moves > len(self._moments) or not self._caches_can_stay():
            return False
        del self._moments[moves:], self._asked[moves:]
        self._has_older_entries = CACHES.have_entries()
        variables, generators = self._moments[-1]
        return variables.restore() and GENERATORS.set_state(generators)

    def _caches_can_stay(self) -> bool:
        return CACHES.are_pure or not CACHES.have_entries()


class _RestoringInPlace(RestoringAgent):
    """Resets an agent's variables for each game, when it plays in the process that called Arena.

    That process cannot be replaced by a new one. So if the agent does something that cannot be
    undone, it plays on without being reset.
    """

    def begin_game(self, seed: int) -> None:
        try:
            super().begin_game(seed)
        except CannotRestoreError:
            self._as_loaded = Checkpoint([])
            super().begin_game(seed)


def restoring_if_possible(agent: Agent, loaded: Iterable[object]) -> Agent:
    """Return the agent, wrapped so that its variables are reset before each game.

    This is for an agent that plays in the process that called Arena. If its variables cannot be
    saved, the agent is returned as it is.
    """
    try:
        return _RestoringInPlace(agent, loaded)
    except OpaqueError:
        return agent
