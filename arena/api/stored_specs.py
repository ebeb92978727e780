"""Making a stored run's agents and rules again, from what its folder says about them."""

import contextlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from arena.config.agents import read_built_in_agent, read_one_agent
from arena.config.games import stored_game_spec
from arena.config.node import from_python
from arena.config.sandboxing import given_only
from arena.config.validated import NamedSpec
from arena.core.digest import digest
from arena.core.errors import InputError, Place
from arena.core.game import Game
from arena.core.own_files import OwnFiles
from arena.core.position import line_to
from arena.core.record import GameRecord
from arena.store.plan import Plan, StoredSpec


def reload_agent(stored: StoredSpec, game: Game) -> NamedSpec:
    """Return the description from which an agent of a stored run can be started again.

    None of the agent's code is run. Raises `InputError` if its files have changed since the run.
    """
    if stored.written:
        # The spec is read as if from a file in the agent's folder, where its program should run.
        place = Place(Path(stored.folder, stored.name.replace("/", "_")))
        agent = read_one_agent(from_python({**stored.written, "name": stored.name}, place), game)
        if stored.own_files:
            agent = replace(
                agent, spec=given_only(agent.spec, OwnFiles.from_data(stored.own_files))
            )
        elif stored.series and "checkpoint" not in stored.written:
            # A submission, in a run that was stored before there was a sandbox.
            agent = replace(agent, wildcard=stored.series)
        if stored.definition != digest(agent.spec.written_definition()):
            raise InputError(
                "its files or its keys have changed since this run. Run the tournament again, or "
                "give it as it is now with --agent."
            )
        return agent
    try:
        agent = read_built_in_agent(from_python(stored.spec, Place()), game)
    except InputError:
        raise InputError(
            "the folder does not say where its code is. Run the tournament again, which replays "
            "nothing. A function is kept only in the results of the call that it was given to."
        ) from None
    return replace(agent, name=stored.name)


@dataclass
class MoversByTheRules:
    """Works out who made each move of a game, for a run whose database format (1) does not say.

    Only the rules can say, as a player may move twice in a row. Rules that a user wrote are not
    asked, since reading a run executes none of the user's code. Where the rules cannot say, the
    mover is None.
    """

    plan: Plan

    def __call__(self, record: GameRecord) -> list[int | None]:
        """Return the player who made each move after the opening."""
        if record.plies == record.opening_plies or self._game is None:
            return [None] * (record.plies - record.opening_plies)
        positions = line_to(record.last_position(self._game))
        return [each.player for each in positions[record.opening_plies : -1]]

    @cached_property
    def _game(self) -> Game | None:
        with contextlib.suppress(InputError):
            game = stored_game_spec(self.plan.game_spec, self.plan.rules)
            return None if game.is_user_code else game
        return None
