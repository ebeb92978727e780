"""Finding out before any game whether the users' code loads."""

import contextlib
from typing import Any

from arena.config.agents import Entrant
from arena.config.tournament import Config
from arena.core.agent import Agent, ForfeitError
from arena.core.errors import InputError, RulesError, quote
from arena.core.game import Game
from arena.core.record import Termination
from arena.games.conformance import check_rules
from arena.games.python.game import PythonGame


def check_game(game: Game[Any], positions: int) -> None:
    if isinstance(game, PythonGame):
        try:
            check_rules(game, positions)
        except RulesError as error:
            raise InputError(f"{game.source} breaks the rules for games {error.fault}") from None


def failure_to_start(agent: Agent) -> ForfeitError | None:
    try:
        agent.start()
    except InputError as error:
        return ForfeitError(Termination.CRASH, str(error), "".join(getattr(error, "__notes__", ())))
    except ForfeitError as forfeit:
        last_words = agent.take_log().output.strip().rpartition("\n")[2]
        said = f", after printing {quote(last_words)}" if last_words else ""
        return ForfeitError(forfeit.termination, f"it did not start: {forfeit.detail}{said}")
    return None


def refusal(entrant: Entrant, failure: ForfeitError) -> InputError:
    return entrant.place.error(f"{entrant.name}: {failure.detail}")


def find_unloadable(config: Config) -> dict[str, ForfeitError]:
    """The agents from a wildcard that do not start. For any other agent, that is bad input."""
    check_game(config.game, 200)
    outside = [entrant for entrant in config.entrants if entrant.spec.is_outside]
    unloadable = {}
    for entrant in outside:
        with contextlib.closing(entrant.spec.build(config.game, config.limits)) as agent:
            failure = failure_to_start(agent)
        if failure and not entrant.from_wildcard:
            raise refusal(entrant, failure)
        if failure:
            unloadable[entrant.name] = failure
    return unloadable
