"""Checking that a game works properly, before Arena plays it or analyses it."""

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
    """Raise `InputError` if a user's game does not behave as Arena requires of every game.

    `positions` is the number of positions to test. From now on, each call to the game must also
    return within the time that `limits.watchdog` allows.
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
    """Raise `InputError` if a game reports that it cannot be played with the options it was given.

    The game's `fault()` method makes that check. It may crash or hang in another library's code, so
    it is called in a process of its own.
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
