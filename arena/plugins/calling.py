"""Calling a user's function, so that whatever goes wrong is laid at its door."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from arena.core.agent import ForfeitError
from arena.core.errors import InputError, RulesError, Unavailable


def guarded(function: Callable[..., Any], *arguments: object) -> Any:
    """Call a user's code. Whatever it raises is a forfeit, unless it is `Unavailable`."""
    try:
        return function(*arguments)
    except (RulesError, ForfeitError):
        raise
    except Unavailable as error:
        raise Unavailable(error.cause) from None  # Another process may lack the user's subclass.
    except (Exception, SystemExit) as error:
        raise ForfeitError.caused_by(error) from None


def check_signature(
    target: Callable[..., Any], names: list[str], options: Mapping[str, Any], remedy: str = ""
) -> None:
    try:
        inspect.signature(target).bind(*names, **options)
    except TypeError as error:
        given = ", ".join([*names, *(f"{key}=..." for key in options)])
        name = getattr(target, "__name__", "it")
        raise InputError(f"Arena calls {name}({given}), but: {error}. {remedy}".rstrip()) from None
    except ValueError:
        pass  # Some compiled functions have no signature to check.
