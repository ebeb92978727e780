"""The functions and methods that may be a program's agent."""

import ast
import inspect
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from inspect import Parameter
from types import CodeType, FunctionType
from typing import Any

from arena.core.reachable import nested_code
from arena.plugins.calling import named_parameters, names_in, without_partials
from arena.plugins.conventions.convention import Convention, Name
from arena.plugins.conventions.program import vocabulary as words
from arena.plugins.conventions.program.introspection import as_written
from arena.plugins.conventions.program.outline import ProgramOutline
from arena.plugins.conventions.trying.choices import OMITTED, Choice, as_arguments
from arena.plugins.scripts.stand_ins import StandIn
from arena.plugins.syntax import name_of


@dataclass(frozen=True, eq=False)
class Candidate:
    """A function or a method that may be a program's agent."""

    name: str
    """Its name in the main file: `function` or `Class.method`."""
    owner: type | None
    code: CodeType
    parameters: tuple[Parameter, ...]
    reach: frozenset[str]
    """The program's functions that it may call, directly or not."""
    searches: bool
    """Whether it is a search of the game tree, or may call one."""
    asks_a_person: bool

    @property
    def bare_name(self) -> str:
        """The name in its definition, by which the program's `ProgramOutline` knows it."""
        return self.code.co_name

    @property
    def function(self) -> str:
        """Its name in a `Convention`, which knows a method by its object and not by its class."""
        return self.name.rpartition(".")[2] if self.owner else self.name

    @property
    def is_named_as_agent(self) -> bool:
        """Whether its name, or its class's, suggests that it chooses the computer's move."""
        name = self.name.rpartition(".")[2]
        is_of_person = self.owner is not None and self.owner.__name__ in words.HUMAN
        if is_of_person or name in words.HUMAN or name in words.HELPING:
            return False
        is_of_agent = self.owner is not None and self.owner.__name__ in words.AGENT
        return name in words.AGENT or (
            name in words.MOVING and (is_of_agent or name in words.ASKING)
        )

    def call(self, choices: Sequence[Choice], variables: Iterable[Name]) -> Choice:
        """Return a call of it, as the choice of a convention whose board is yet to be set.

        `choices` has one for its object, one for each parameter, and one for each of `variables`.
        """
        instance, *rest = choices
        count = len(self.parameters)
        arguments, keywords = as_arguments(self.parameters, rest[:count])
        assigned = zip(variables, (each.value for each in rest[count:]), strict=True)
        convention = Convention(
            self.function,
            arguments=arguments,
            keywords=keywords,
            instance=instance.value,
            variables=tuple((name, value) for name, value in assigned if value is not OMITTED),
        )
        return Choice(convention).joined(choices)


def candidates_in(outline: ProgramOutline, wanted: str | None) -> list[Candidate]:
    """List what may be a program's agent, the likeliest first.

    `wanted` is the name of a function, a class or a `Class.method`, if the user has given one.
    """
    module, found = outline.modules[0], []
    files = {each.__file__ for each in outline.modules}
    for name, value in vars(module).items():
        if type(value) is StandIn or not callable(value):
            continue
        is_wanted = name == (wanted or "").partition(".")[0]
        if wanted and not is_wanted:
            continue
        if inspect.isclass(value):
            if is_wanted or value.__module__ == module.__name__:
                found += [c for c in _methods(outline, name, value) if c.code.co_filename in files]
        elif (code := _code_of(value)) and (is_wanted or code.co_filename == module.__file__):
            found.append(
                _candidate(outline, name, None, code, named_parameters(_undecorated(value)))
            )
    if wanted and "." in wanted:
        found = [each for each in found if each.name == wanted]

    def order(candidate: Candidate) -> tuple[bool, ...]:
        name = candidate.bare_name
        has_a_loop = any(isinstance(node, ast.While) for node in outline.nodes[name])
        return (
            (candidate.asks_a_person or has_a_loop) and not candidate.is_named_as_agent,
            not candidate.searches,
            name.startswith("_") and not name.endswith("__"),
            name in candidate.reach,
            not candidate.is_named_as_agent,
            name in words.MINIMISING,
            not outline.is_used(name),
        )

    found.reverse()  # Of two that look alike, the later is usually the better version.
    return sorted(found, key=order)


def _methods(outline: ProgramOutline, class_name: str, kind: type) -> Iterator[Candidate]:
    for name in dir(kind):
        member = inspect.getattr_static(kind, name, None)
        function = member.__func__ if type(member) in (staticmethod, classmethod) else member
        is_special = name.startswith("__") and name != "__call__"
        if not is_special and not inspect.isclass(function) and (code := _code_of(function)):
            is_static = function is member and _is_called_on_its_class(outline, class_name, code)
            is_static |= type(member) is staticmethod
            parameters = named_parameters(_undecorated(function))[not is_static :]
            owner = kind if function is member and not is_static else None
            yield _candidate(outline, f"{class_name}.{name}", owner, code, parameters)


def _is_called_on_its_class(outline: ProgramOutline, class_name: str, code: CodeType) -> bool:
    """Tell whether a program uses a method without an object, as in `Bot.choose(board)`."""
    called = [each.node.func for each in outline.calls[code.co_name]]
    on_the_class = [name_of(getattr(each, "value", None)) == class_name for each in called]
    return bool(called) and all(on_the_class) and "self" not in outline.mentions[code.co_name]


def _code_of(value: Any) -> CodeType | None:
    """Return the code of a function, within any decorator or `partial`, or of a callable object."""
    if type(value) is StandIn or not callable(value):
        return None
    function = _undecorated(inspect.unwrap(without_partials(value)))
    for each in (function, getattr(function, "__func__", None), type(function).__call__):
        if type(each) is FunctionType:
            return each.__code__
    return None


def _undecorated(value: Any) -> Any:
    """Return the function within a `wrapper(*args)` that does not say which function it wraps."""
    if type(value) is not FunctionType or hasattr(value, "__wrapped__"):
        return value
    if value.__code__.co_argcount or not value.__code__.co_flags & inspect.CO_VARARGS:
        return value
    with suppress(ValueError):  # It holds no function, or several, or a variable with no value.
        held = [cell.cell_contents for cell in value.__closure__ or ()]
        [inner] = [each for each in held if type(each) is FunctionType and each is not value]
        return _undecorated(inner)
    return value


def _candidate(
    outline: ProgramOutline,
    name: str,
    owner: type | None,
    code: CodeType,
    parameters: list[Parameter],
) -> Candidate:
    # The outline does not tell apart the methods of one name in several classes. Their code does.
    _, *inner = nested_code(code)
    used = {*map(as_written, [*names_in(code), *(each.co_name for each in inner)])}
    called = used & outline.definitions.keys()
    reach = frozenset(called).union(*map(outline.reach, called))
    searches = bool({code.co_name, *reach} & outline.searches)
    asks = "input" in used or any("input" in outline.mentions[each] for each in reach)
    return Candidate(name, owner, code, tuple(parameters), reach, searches, asks)
