"""The games and agents that a page of the web app may ask for by name."""

import contextlib
import threading
from collections.abc import Sequence
from pathlib import Path

from arena.agents.minimax import default_opponent
from arena.api.arguments import (
    agents_argument,
    argument,
    callable_agent,
    game_argument,
    position_argument,
    tournament_config,
)
from arena.api.stored_specs import reload_agent
from arena.config.agents import read_built_in_agent
from arena.config.games import (
    GAME_KINDS,
    read_built_in_game,
    read_edited_game,
    reload_game,
    stored_game_spec,
)
from arena.config.sources import is_source
from arena.config.validated import NamedSpec, in_sandboxes
from arena.core.errors import InputError, UnfinishedError
from arena.core.file_names import is_yaml
from arena.core.game import Game
from arena.core.limits import NO_LIMITS
from arena.core.messages import notify
from arena.core.options import Spec
from arena.core.position import Position, replay, start_text
from arena.plugins import BUILT_IN_GAMES
from arena.plugins.validate_game import validate_game
from arena.store.plan import Plan, StoredSpec

USUAL_AGENTS = ("random", "greedy", "minimax:depth=2", "minimax:depth=4", "mcts")


class GivenGame:
    """The game that the web server's command line names, by itself or through a config.

    A user's game is read again once its file has been edited, so its author can try each change.
    """

    def __init__(self, spec: str) -> None:
        self._spec, self._lock = spec, threading.Lock()
        self.limits = NO_LIMITS
        self.agents: dict[str, NamedSpec] = {}
        """The config's agents by name, if a config named the game."""
        self.latest = self._read()
        """The game as it was last read."""
        self.name = str(self.latest)

    @staticmethod
    def is_meant_by(text: str) -> bool:
        """Tell whether the argument of `arena serve` is a game or a config, not a run's folder."""
        if Path(text).is_dir():
            return False
        is_spec = text.partition(":")[0] in (kind.name for kind in GAME_KINDS)
        return is_spec or is_yaml(text) or is_source(argument("game", text))

    def game(self) -> Game:
        """Return the game as its files now define it."""
        with self._lock:
            if _has_been_edited(self.latest):
                self.latest = self._read()
            return self.latest

    def agent(self, name: str) -> NamedSpec | None:
        """Return the config's agent of this name, as its files now define it, if there is one."""
        with self._lock:
            if name in self.agents and _has_been_edited(self.agents[name].spec):
                self.latest = self._read()
            return self.agents.get(name)

    def _read(self) -> Game:
        if is_yaml(self._spec):
            config = tournament_config(self._spec, None)
            game, self.limits = config.game, config.limits
            self.agents = {each.name: each for each in config.agents}
        else:
            game = game_argument(self._spec)
        validate_game(game, self.limits)
        return game


def _has_been_edited(spec: Spec) -> bool:
    """Tell whether any file of a game's or an agent's code has changed since it was read."""
    try:
        for file in [*spec.listed_files, *(file for each in spec.sources for file in each.files)]:
            file.check_unchanged()
    except UnfinishedError:
        return True
    return False


class Offered:
    """The games and agents that the web server offers. A request cannot name any other code.

    They are the built-in ones, those of the tournament that the server shows, and those on its
    command line. A tournament's game that a user wrote is listed without running its code, which
    runs only once a page needs one of its positions. If it is edited while the server is up, the
    boards to play on follow the edit, but the stored games keep the rules they were played by.
    """

    def __init__(
        self, plan: Plan | None, agent_specs: Sequence[str], given: GivenGame | None = None
    ) -> None:
        self._basis = _basis(plan)
        self.given = given
        self.limits = given.limits if given else NO_LIMITS
        self.games: dict[str, Game] = {given.name: given.latest} if given else {}
        self._specs = agent_specs
        self._stored_agents: Sequence[StoredSpec] = ()
        self._plan = plan
        self._game_of_run: Game | None = None
        self._edited_game: Game | None = None
        """The run's game as it was last read, if it has been edited since the server began."""
        self._loading, self._is_loaded = threading.Lock(), False
        self._why_no_game = "No run is open."
        if plan:
            try:
                self._take_from(plan)
            except InputError as error:
                self._why_no_game = f"The games of this run cannot be replayed. {error}"
                notify(f"Warning: {self._why_no_game}")
        for kind in BUILT_IN_GAMES:
            with contextlib.suppress(InputError):  # It needs options, or an extra.
                self.games.setdefault(kind.name, read_built_in_game(argument("game", kind.name)))
        for spec in agent_specs:
            self._check_agent(spec)

    def following(self, plan: Plan) -> "Offered":
        """Return the games and agents to offer, given the tournament's latest stored settings.

        They can change while the server is up, if the tournament's config is edited and run again.
        """
        return self if _basis(plan) == self._basis else Offered(plan, self._specs, self.given)

    def game(self, spec: str) -> Game:
        """Return the game that a text such as "tic-tac-toe" names.

        An empty text gives the first game on offer.
        """
        name = spec if spec.strip() else next(iter(self.games))
        if self.given and name == self.given.name:
            return self.given.game()
        listed = self.games.get(name)
        if listed is None:
            return read_built_in_game(argument("game", spec))
        if self._plan is None or listed != self._game_of_run:
            return listed
        with self._loading:
            if _has_been_edited(self._edited_game or listed):
                edited = read_edited_game(self._plan.game_spec)
                validate_game(edited, self.limits)
                self._edited_game = edited
        return self._edited_game or self.game_of_run()

    def game_of_run(self) -> Game:
        """Return the run's game as it was played. It is loaded when it is first asked for."""
        if self._plan is None or self._game_of_run is None:
            raise InputError(self._why_no_game)
        with self._loading:
            if not self._is_loaded:  # Its files may have changed since the server began.
                game = reload_game(self._plan.game_spec, self._plan.rules)
                validate_game(game, self.limits)
                self._game_of_run, self._is_loaded = game, True
        return self._game_of_run

    def game_to_judge(self) -> Game:
        """Return the run's game for another process, which has to load it from its files.

        If those no longer hold the rules that the run was played by, `InputError` says so.
        """
        game = self.game_of_run()
        if self._plan and _has_been_edited(game):
            return reload_game(self._plan.game_spec, self._plan.rules)
        return game

    def position(self, game: Game, start: str, moves: str) -> Position:
        """Return the position that `moves` reach from the position `start`. Both are given as text.

        If `start` is empty, `moves` are played from the game's usual start. They may instead spell
        out a board, which then takes the place of any start.
        """
        if not start.strip():
            return position_argument("position", moves, game)
        first = position_argument("start", start, game)
        with argument("position", moves).blamed():
            try:
                return replay(game, start_text(first), [*first.history, *game.split_moves(moves)])
            except InputError:
                if game.read_position(moves.strip()) is None:
                    raise
        return position_argument("position", moves, game)

    def agent_names(self, game: Game) -> list[str]:
        """Return the names of the agents on offer for a game, with the default opponent first."""
        of_run = (each.name for each in self._agents_of_run(game))
        of_config = self.given.agents if self.given and game == self.given.latest else ()
        usual = str(default_opponent(game))
        names = *self._from_command_line(game), usual, *of_config, *of_run, *USUAL_AGENTS
        return [*dict.fromkeys(names)]

    def agent(self, name: str, game: Game) -> NamedSpec:
        """Return the agent of this name. An empty name gives a strong built-in agent.

        A user's agent is read from its file each time. If the server's command line named it, an
        edit takes effect at once. If it played in the tournament that is shown, it is refused once
        it has changed.
        """
        return callable_agent(self._agent_named(name.strip(), game), game, self.limits)

    def _agent_named(self, name: str, game: Game) -> NamedSpec:
        if named := self._from_command_line(game).get(name):
            return named
        if self.given and game == self.given.latest and (named := self.given.agent(name)):
            return named
        for each in self._agents_of_run(game):
            if each.name == name:
                with argument("agent", name).blamed():
                    return reload_agent(each, game)
        return read_built_in_agent(argument("agent", name or str(default_opponent(game))), game)

    def _agents_of_run(self, game: Game) -> Sequence[StoredSpec]:
        """Return the run's agents if `game` is the run's game, edited or not, and else none."""
        return self._stored_agents if game in (self._game_of_run, self._edited_game) else ()

    def _from_command_line(self, game: Game) -> dict[str, NamedSpec]:
        found: list[NamedSpec] = []
        for spec in self._specs:
            with contextlib.suppress(InputError):  # It is for another game.
                found += agents_argument(spec, game)
        return {each.name: each for each in in_sandboxes(found)}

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
