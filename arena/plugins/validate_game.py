"""Checking that a game works properly, before Arena plays it or analyses it."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache

from arena.core.errors import InputError, RulesError, printable
from arena.core.game import Game
from arena.core.limits import NO_LIMITS, Limits
from arena.core.messages import notify
from arena.games.conformance import check_rules
from arena.plugins.watchdog import WATCHDOG, HungError
from arena.processes.child import ExitedError, SilentError
from arena.processes.clocks import awake
from arena.processes.remote import CALLER, Remote

PATIENCE_SECONDS = 20
_notify_once = cache(notify)


def validate_game(game: Game, limits: Limits = NO_LIMITS) -> None:
    """Do as `game_warnings` does, and show the user each warning that is new."""
    for warning in game_warnings(game, limits):
        if not CALLER.is_connected:  # Otherwise the process that started this one has shown it.
            _notify_once(f"Warning: {warning}")


def game_warnings(game: Game, limits: Limits, positions: int = 200) -> list[str]:
    """Test and compile a user's game, and return a warning for any part that does not compile.

    Raise `InputError` if the game does not behave as Arena requires of every game. `positions` is
    the number of positions to test. From now on, each call to the game must also return within the
    time that `limits.watchdog` allows.
    """
    if not game.is_user_code:
        return []
    WATCHDOG.limits = limits
    return [f"{game} {warning}" for warning in _check_contract(game, positions)]


@lru_cache(64)
def _check_contract(game: Game, positions: int) -> list[str]:
    """Test a user's game and compile it. Return its `compile_warnings`."""
    with _refused_if_at_fault(f"{game} breaks the rules for games:"):
        game.check_own_rules(positions)
    with _refused_if_at_fault(f"{game} breaks the rules for games"):  # A place in a game follows.
        check_rules(game, positions)
    return game.compile_warnings()


@contextmanager
def _refused_if_at_fault(opening_words: str) -> Iterator[None]:
    """In a `with` block, turn a `RulesError` into an `InputError`, unless the rules have hung."""
    try:
        yield
    except RulesError as error:
        if isinstance(error, HungError) or isinstance(error.__context__, HungError):
            raise
        raise InputError(f"{opening_words} {error.fault}") from None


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
