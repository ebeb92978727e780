"""The games and agents that a page of the web app may ask for by name."""

import contextlib
import threading
from collections.abc import Sequence

from arena.agents.minimax import default_opponent
from arena.api.arguments import agents_argument, argument, position_argument
from arena.api.stored_specs import reload_agent
from arena.config.agents import read_built_in_agent
from arena.config.games import read_built_in_game, reload_game, stored_game_spec
from arena.config.validated import NamedSpec
from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.limits import NO_LIMITS
from arena.core.messages import notify
from arena.core.position import Position, replay, start_text
from arena.games import GAMES
from arena.plugins.validate_game import validate_game
from arena.store.plan import Plan, StoredSpec

USUAL_AGENTS = ("random", "greedy", "minimax:depth=2", "minimax:depth=4", "mcts")


class Offered:
    """The games and agents that the web server offers. A request cannot name any other code.

    They are the built-in ones, those of the tournament that the server shows, and those on its
    command line. A game that a user wrote is listed without running its code, which runs only once
    a page needs one of its positions.
    """

    def __init__(self, plan: Plan | None, agent_specs: Sequence[str]) -> None:
        self._basis = _basis(plan)
        self.limits = NO_LIMITS
        self.games: dict[str, Game] = {}
        self._specs = agent_specs
        self._stored_agents: Sequence[StoredSpec] = ()
        self._plan = plan
        self._game_of_run: Game | None = None
        self._loading, self._is_loaded = threading.Lock(), False
        self._why_no_game = "No run is open."
        if plan:
            try:
                self._take_from(plan)
            except InputError as error:
                self._why_no_game = f"The games of this run cannot be replayed. {error}"
                notify(f"Warning: {self._why_no_game}")
        for kind in GAMES:
            with contextlib.suppress(InputError):  # It needs options, or an extra.
                self.games.setdefault(kind.name, read_built_in_game(argument("game", kind.name)))
        for spec in agent_specs:
            self._check_agent(spec)

    def following(self, plan: Plan) -> "Offered":
        """Return the games and agents to offer, given the tournament's latest stored settings.

        They can change while the server is up, if the tournament's config is edited and run again.
        """
        return self if _basis(plan) == self._basis else Offered(plan, self._specs)

    def game(self, spec: str) -> Game:
        """Return the game that a text such as "tic-tac-toe" names.

        An empty text gives the first game on offer.
        """
        listed = self.games.get(spec) if spec.strip() else next(iter(self.games.values()))
        if listed is None:
            return read_built_in_game(argument("game", spec))
        return self.game_of_run() if listed == self._game_of_run else listed

    def game_of_run(self) -> Game:
        """Return the run's game, which is loaded and validated when it is first asked for."""
        if self._plan is None or self._game_of_run is None:
            raise InputError(self._why_no_game)
        with self._loading:
            if not self._is_loaded:  # Its files may have changed since the server began.
                game = reload_game(self._plan.game_spec, self._plan.rules)
                validate_game(game)
                self._game_of_run, self._is_loaded = game, True
        return self._game_of_run

    def position(self, game: Game, start: str, moves: str) -> Position:
        """Return the position that `moves` reach from the position `start`. Both are given as text.

        If `start` is empty, `moves` are played from the game's usual start, or may spell out a
        board.
        """
        if not start.strip():
            return position_argument("position", moves, game)
        first = position_argument("start", start, game)
        with argument("position", moves).blamed():
            return replay(game, start_text(first), [*first.history, *game.split_moves(moves)])

    def agent_names(self, game: Game) -> list[str]:
        """Return the names of the agents on offer for a game, with the default opponent first."""
        of_run = (each.name for each in self._stored_agents if game == self._game_of_run)
        names = *self._from_command_line(game), str(default_opponent(game)), *of_run, *USUAL_AGENTS
        return [*dict.fromkeys(names)]

    def agent(self, name: str, game: Game) -> NamedSpec:
        """Return the agent of this name. An empty name gives a strong built-in agent.

        A user's agent is read from its file each time. If the server's command line named it, an
        edit takes effect at once. If it played in the tournament that is shown, it is refused once
        it has changed.
        """
        name = name.strip()
        if named := self._from_command_line(game).get(name):
            return named
        for each in self._stored_agents if game == self._game_of_run else ():
            if each.name == name:
                with argument("agent", name).blamed():
                    return reload_agent(each, game)
        return read_built_in_agent(argument("agent", name or str(default_opponent(game))), game)

    def _from_command_line(self, game: Game) -> dict[str, NamedSpec]:
        found: list[NamedSpec] = []
        for spec in self._specs:
            with contextlib.suppress(InputError):  # It is for another game.
                found += agents_argument(spec, game)
        return {each.name: each for each in found}

    def _take_from(self, plan: Plan) -> None:
        game = stored_game_spec(plan.game_spec, plan.rules)
        self.games[plan.game] = self._game_of_run = game
        self._stored_agents, self.limits = plan.participants, plan.limits

    def _check_agent(self, spec: str) -> None:
        """Raise `InputError` if an agent can play none of the games on offer.

        The error is the one that the first game gave.
        """
        errors = []
        for game in self.games.values():
            try:
                agents_argument(spec, game)
                return
            except InputError as error:
                errors.append(error)
        raise errors[0]


def _basis(plan: Plan | None) -> object:
    """Return the parts of a run's description that decide which games and agents are offered."""
    return plan and (plan.game_spec, plan.rules, plan.participants, plan.limits)
