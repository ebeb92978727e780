"""Calling a user's function, so that whatever goes wrong is reported as that function's fault.

What can be read off a function without calling it, such as its parameters, is here too.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from types import CodeType
from typing import Any

from arena.core.agent import ForfeitError
from arena.core.errors import InputError, RulesError, Unavailable, file_and_line, printable, quote
from arena.core.messages import counted, listed
from arena.core.reachable import nested_code


def guarded(function: Callable[..., Any], *arguments: object) -> Any:
    """Call a user's function and return its result. Turn any error into a `ForfeitError`.

    Two errors are not the agent's fault, and are passed on: `Unavailable`, by which an agent
    reports an outage, and `RulesError`, which is a fault in the game's own rules.
    """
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
    """Raise `InputError` unless a user's function accepts the arguments that Arena will pass.

    Those are one positional argument for each of `names`, and `options` as keywords.
    """
    try:
        inspect.signature(target).bind(*names, **options)
    except TypeError as error:
        given = ", ".join([*names, *(f"{key}=..." for key in options)])
        name = getattr(target, "__name__", "it")
        problem = f"Arena calls {name}({given}), but {_mismatch(target, names, options, error)}."
        raise InputError(f"{problem} {remedy}".rstrip()) from None
    except ValueError:
        pass  # Some compiled functions have no signature to check.


def _mismatch(
    target: Callable[..., Any], names: list[str], options: Mapping[str, Any], error: TypeError
) -> str:
    """Say why a function cannot take these arguments, more plainly than Python's `error` does."""
    parameters, positional = parameters_of(target), positional_parameters(target)
    takes_any_number = any(each.kind is each.VAR_POSITIONAL for each in parameters)
    if len(positional) < len(names) and not takes_any_number:
        return f"it takes {counted(len(positional), 'parameter')}, and needs {len(names)}"
    given = {*positional[: len(names)], *options}
    required = [each.name for each in named_parameters(target) if each.default is each.empty]
    if missing := [quote(name) for name in required if name not in given]:
        return f"it also needs a value for {listed(missing)}"
    return f"it cannot take those arguments: {error}"


def accepts(target: Callable[..., Any], names: list[str], options: Mapping[str, Any]) -> bool:
    """Return whether a function takes one argument for each of `names`, and these keywords."""
    try:
        check_signature(target, names, options)
    except InputError:
        return False
    return True


def parameters_of(function: Any) -> list[inspect.Parameter]:
    """List a function's parameters. Some that are not written in Python have none to show."""
    try:
        return [*inspect.signature(function).parameters.values()]
    except (TypeError, ValueError):
        return []


def named_parameters(function: Any) -> list[inspect.Parameter]:
    """List a function's parameters, or a class's constructor's, but not `*args` or `**keywords`."""
    parameters = parameters_of(function)
    return [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


def positional_parameters(function: Any) -> list[str]:
    """Return the names of a function's parameters that can be given by position, but no `*args`."""
    parameters = parameters_of(function)
    return [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]


def keywords_of(function: Callable[..., Any], skipped: int) -> list[str] | None:
    """List the names of a function's parameters after the first few, or None if it takes any."""
    parameters = parameters_of(function)
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        return None
    return [each.name for each in parameters[skipped:] if each.kind is not each.VAR_POSITIONAL]


def default_weights(score: Any) -> dict[str, float]:
    """Return a heuristic's keywords, after its first two parameters, that default to numbers."""
    return {
        each.name: each.default
        for each in parameters_of(score)[2:]
        if type(each.default) in (int, float) and each.kind is not each.POSITIONAL_ONLY
    }


def names_in(code: CodeType) -> set[str]:
    """Return the names that a function uses, with those of any function or lambda inside it."""
    return {name for part in nested_code(code) for name in (*part.co_names, *part.co_freevars)}


def attribute_at(value: Any, path: str) -> Any:
    """Return the attribute at a path such as `board.cells`, or None if there is none."""
    for name in filter(None, path.split(".")):
        value = getattr(value, name, None)
    return value


def name_of(target: Callable[..., Any]) -> str:
    """Return the name to show for a user's function, class or callable object."""
    named = without_partials(target)
    return printable(str(getattr(named, "__name__", type(named).__name__)), 100)


def place_of(function: Any) -> str:
    """Return where a function is defined, such as " (nim.py, line 3)", or "" if it has no code."""
    code = getattr(inspect.unwrap(without_partials(function)), "__code__", None)
    return file_and_line(code.co_filename, code.co_firstlineno) if code else ""


def without_partials(target: Any) -> Any:
    """Return the function or class inside any number of `functools.partial` objects."""
    while isinstance(target, partial):
        target = target.func
    return target
