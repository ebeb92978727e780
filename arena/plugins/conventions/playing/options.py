"""Passing an agent's `options` to a program whose convention was found by trying."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from types import ModuleType
from typing import Any, TypeVar

from arena.core.errors import InputError, quote, suggest
from arena.plugins.calling import attribute_at, parameters_of
from arena.plugins.conventions.convention import Convention, Instance, Value
from arena.plugins.conventions.playing.boards import look_up

Call = TypeVar("Call", Convention, Instance)


def with_options(
    code: ModuleType, convention: Convention, options: Mapping[str, Any]
) -> Convention:
    """Return a convention in which each option is the argument or the variable of that name.

    It goes to the function that chooses the move, or else to the constructor of its class, or else
    to an attribute or a global that the convention sets. Raise `InputError` if none has its name.
    """
    for key, value in options.items():
        instance = convention.instance
        own, of_class = _parameters_in(code, convention)
        attributes = dict(instance.attributes if instance else ())
        variables = {name.path: name for name, _ in convention.variables}
        if any(each.name == key or each.kind is each.VAR_KEYWORD for each in own):
            convention = _with_argument(convention, own, key, value)
        elif instance and key in (*(each.name for each in of_class), *attributes):
            if any(each.name == key for each in of_class):
                instance = _with_argument(instance, of_class, key, value)
            if key in attributes:  # This would otherwise undo what the constructor was given.
                instance = replace(instance, attributes=(*(attributes | {key: value}).items(),))
            convention = replace(convention, instance=instance)
        elif key in variables:
            changed = dict(convention.variables) | {variables[key]: value}
            convention = replace(convention, variables=(*changed.items(),))
        else:
            names = [*(each.name for each in (*own, *of_class)), *attributes, *variables]
            raise InputError(
                f"{convention.function} has no parameter for the option {quote(key)}. "
                f"{suggest(key, names)}"
            )
    return convention


def given_by_name(code: ModuleType, convention: Convention) -> dict[str, Value]:
    """Return what a convention passes or sets, by the name that an option for it would have."""
    own, of_class = _parameters_in(code, convention)
    given = {name.path: value for name, value in convention.variables}
    if instance := convention.instance:
        given |= zip([each.name for each in of_class], instance.arguments, strict=False)
        given |= (*instance.keywords, *instance.attributes)
    given |= zip([each.name for each in own], convention.arguments, strict=False)
    return given | dict(convention.keywords)


def _parameters_in(
    code: ModuleType, convention: Convention
) -> tuple[list[inspect.Parameter], list[inspect.Parameter]]:
    """Return the parameters of a convention's function, and those of its object's constructor."""
    instance = convention.instance
    owner = look_up(code, instance.of) if instance else code
    own = parameters_of(attribute_at(owner, convention.function))
    as_defined = inspect.getattr_static(owner, convention.function, None)
    if instance and inspect.isfunction(as_defined):
        own = own[1:]  # It is `self`.
    return own, parameters_of(owner) if instance and not instance.is_blank else []


def _with_argument(call: Call, parameters: list[inspect.Parameter], key: str, value: Any) -> Call:
    """Return a call in which the parameter `key` gets `value`, in place of any that it had."""
    names = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    names = names[: len(call.arguments)]
    if key not in names:
        return replace(call, keywords=tuple((dict(call.keywords) | {key: value}).items()))
    arguments = [*call.arguments]
    arguments[names.index(key)] = value
    return replace(call, arguments=tuple(arguments))
