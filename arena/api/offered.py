"""The games and agents that a page may ask for by name."""

import contextlib
import threading
from collections.abc import Sequence

from arena.agents.minimax import sparring_partner
from arena.api.arguments import agents_argument, argument
from arena.config.agents import Entrant
from arena.config.built_in import read_built_in_agent, read_built_in_game
from arena.config.games import reload_game, stored_game_spec
from arena.config.openings import read_position_node
from arena.core.errors import InputError
from arena.core.game import Game
from arena.core.limits import NO_LIMITS
from arena.core.notices import notify
from arena.core.position import Position, replay, start_text
from arena.games import GAMES
from arena.plugins.vetting import check_game
from arena.store.plan import Participant, Plan
from arena.tournament.reloading import reload_agent

USUAL_AGENTS = ("random", "greedy", "minimax:depth=2", "minimax:depth=4", "mcts")


class Offered:
    """What is built in, what the run's config names, and `agent_specs`; and nothing else.

    A user's game is listed without being run. It runs once a page needs one of its positions.
    """

    def __init__(self, plan: Plan | None, agent_specs: Sequence[str]) -> None:
        self._basis = _basis(plan)
        self.limits = NO_LIMITS
        self.games: dict[str, Game] = {}
        self._specs = agent_specs
        self._participants: Sequence[Participant] = ()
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
        """The folder's config may have been edited and run again since."""
        return self if _basis(plan) == self._basis else Offered(plan, self._specs)

    def game(self, spec: str) -> Game:
        """By default, the first on offer."""
        listed = self.games.get(spec) if spec.strip() else next(iter(self.games.values()))
        if listed is None:
            return read_built_in_game(argument("game", spec))
        return self.game_of_run() if listed == self._game_of_run else listed

    def game_of_run(self) -> Game:
        if self._plan is None or self._game_of_run is None:
            raise InputError(self._why_no_game)
        with self._loading:
            if not self._is_loaded:  # Its files may have changed since the server began.
                check_game(game := reload_game(self._plan.game_spec, self._plan.rules))
                self._game_of_run, self._is_loaded = game, True
        return self._game_of_run

    def position(self, game: Game, start: str, moves: str) -> Position:
        """With no `start`, `moves` may be position text."""
        if not start.strip():
            return read_position_node(argument("position", moves), game)
        first = read_position_node(argument("start", start), game)
        with argument("position", moves).blamed():
            return replay(game, start_text(first), [*first.history, *game.split_moves(moves)])

    def agent_names(self, game: Game) -> list[str]:
        """The one to meet by default comes first."""
        of_run = (each.name for each in self._participants if game == self._game_of_run)
        names = *self._from_command_line(game), str(sparring_partner(game)), *of_run, *USUAL_AGENTS
        return [*dict.fromkeys(names)]

    def agent(self, name: str, game: Game) -> Entrant:
        """With no name, a strong built-in agent.

        A user's is read afresh. An edit takes effect at once if the command line named it, and one
        of the run's is refused once it has changed.
        """
        node = argument("agent", name := name.strip())
        if entrant := self._from_command_line(game).get(name):
            return entrant
        for each in self._participants if game == self._game_of_run else ():
            if each.name == name:
                with node.blamed():
                    return reload_agent(each, game)
        return read_built_in_agent(
            node if name else argument("agent", str(sparring_partner(game))), game
        )

    def _from_command_line(self, game: Game) -> dict[str, Entrant]:
        found: list[Entrant] = []
        for spec in self._specs:
            with contextlib.suppress(InputError):  # It is for another game.
                found += agents_argument(spec, game)
        return {each.name: each for each in found}

    def _take_from(self, plan: Plan) -> None:
        game = stored_game_spec(plan.game_spec, plan.rules)
        self.games[plan.game] = self._game_of_run = game
        self._participants, self.limits = plan.participants, plan.limits

    def _check_agent(self, spec: str) -> None:
        """It must suit some game. If it suits none, the first game's objection is given."""
        errors = []
        for game in self.games.values():
            try:
                agents_argument(spec, game)
                return
            except InputError as error:
                errors.append(error)
        raise errors[0]


def _basis(plan: Plan | None) -> object:
    return plan and (plan.game_spec, plan.rules, plan.participants, plan.limits)
