"""Finding out, before giving any answer about a game, whether the game can be trusted."""

import pickle
from functools import lru_cache

from arena.core.errors import InputError, RulesError, printable
from arena.core.game import Game
from arena.core.limits import NO_LIMITS, Limits
from arena.games.conformance import check_rules
from arena.plugins.watchdog import WATCHDOG, HungError
from arena.processes.child import ExitedError, SilentError
from arena.processes.clocks import awake
from arena.processes.remote import Remote

PATIENCE_SECONDS = 20


def validate_game(game: Game, limits: Limits = NO_LIMITS, positions: int = 200) -> None:
    """Refuse a user's game that breaks the contract for games, in a sample of `positions`.

    From here on, each call to the game is held to the watchdog of these limits.
    """
    if game.is_user_code:
        WATCHDOG.limits = limits
        _check_contract(game, positions)


@lru_cache(64)
def _check_contract(game: Game, positions: int) -> None:
    try:
        check_rules(game, positions)
    except RulesError as error:
        if isinstance(error.__context__, HungError):
            raise
        raise InputError(f"{game} breaks the rules for games {error.fault}") from None


@lru_cache(64)
def check_options(game: Game) -> None:
    """Refuse a game whose `fault()` objects to its options.

    That may crash or hang in another library's code, so it is called in a process of its own.
    """
    if type(game).fault is Game.fault:
        return
    remote = Remote(type(game).__module__, log=lambda _: None, memory_mb=NO_LIMITS.memory_mb)
    remote.install(pickle.dumps(game))
    try:
        fault = remote.call(awake() + PATIENCE_SECONDS, Game.fault)
    except SilentError:
        fault = f"it did not start in {PATIENCE_SECONDS} s. Check its parameters."
    except ExitedError:
        fault = "it crashes. Check its parameters."
    finally:
        remote.stop()
    if fault:
        raise InputError(f"{printable(str(game), 100)} cannot be played: {printable(fault, 400)}")
