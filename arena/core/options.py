"""The options of games and agents, each declared once as a field of a dataclass.

Validation, `arena list`, the reference pages and game ids are all derived from these declarations.
Worker processes load them too, so this module must not import pydantic, which is slow to import.
"""

import dataclasses
from collections.abc import Collection, Iterable, Mapping
from dataclasses import MISSING, dataclass
from pathlib import Path
from types import UnionType
from typing import Any, ClassVar, TypeAlias, Union, get_args, get_origin

from arena.core.errors import InputError
from arena.core.source import Command, File, PickledSource, Source, value_for_id

REQUIRED: Any = MISSING
"""The default of an option that the user must give."""
NumberTree: TypeAlias = tuple["float | NumberTree", ...]
"""The type of an option that holds numbers in nested lists."""


@dataclass(frozen=True)
class Option:
    """The name, type, default, help text and bounds of one option of a game or an agent."""

    name: str
    type: Any
    default: Any
    help: str
    limits: Mapping[str, float]
    """Bounds on a number, by pydantic's names: `ge`, `gt`, `le`, `lt`, `multiple_of`."""

    @property
    def value_type(self) -> Any:
        """The option's type, or the first of a union: `int` for an option of `int | None`."""
        return get_args(self.type)[0] if get_origin(self.type) in (Union, UnionType) else self.type


class OptionError(InputError):
    """The value of the option `key` does not fit the other options or the game.

    The code that reads a config adds the file and line where that option was written.
    """

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key

    def __reduce__(self) -> tuple[Any, ...]:
        return OptionError, (self.key, str(self))


def option(default: Any, help: str, **limits: float) -> Any:
    """Declare a dataclass field that users can set, with any bounds on a number, such as `ge=1`."""
    return dataclasses.field(default=default, metadata={"help": help, "limits": limits})


def options_of(cls: type[Any]) -> list[Option]:
    """List the fields of a dataclass that were declared with `option`, in their order."""
    return [
        Option(field.name, field.type, field.default, **field.metadata)
        for field in dataclasses.fields(cls)
        if field.metadata
    ]


@dataclass(frozen=True, kw_only=True)
class Spec:
    """A type of game or agent together with values for its options, such as `minimax:depth=4`.

    This is the base class of `Game` and `AgentSpec`. The first line of a subclass's docstring is
    shown to users by `arena list`.
    """

    name: ClassVar[str]
    """What users call this type of game or agent, such as `connect-four` or `minimax`."""
    aliases: ClassVar[tuple[str, ...]] = ()
    revision: ClassVar[int] = 1
    """The version number of this game's or agent's behaviour.

    Increase it whenever a change to the code makes the same options give different games. Games
    that were stored under the old number are then played again.
    """

    def settings(self) -> dict[str, Any]:
        """Return the options that differ from their defaults, by name.

        The ids of stored games are made from these alone, so adding an option to a class changes no
        stored id.
        """
        values = ((each, getattr(self, each.name)) for each in options_of(type(self)))
        return {each.name: value for each, value in values if value != each.default}

    def all_settings(self) -> dict[str, Any]:
        """Return every option by name, including those that have their default values."""
        return {each.name: getattr(self, each.name) for each in options_of(type(self))}

    @property
    def sources(self) -> list[Source]:
        """The user's Python that its options name, such as a `source` or a `heuristic`."""
        return [each for each in self.settings().values() if isinstance(each, Source)]

    @property
    def is_given_as_object(self) -> bool:
        """Whether any of its code was passed from Python as a function or a class, with no file."""
        return any(isinstance(each, PickledSource) for each in self.sources)

    @property
    def listed_files(self) -> tuple[File, ...]:
        """The files besides code that its options name, such as `files` and `checkpoint`."""
        single = (each for each in self.settings().values() if isinstance(each, File))
        return *(getattr(self, "files", None) or ()), *single

    @property
    def folder(self) -> Path | None:
        """The folder in which a user's game or agent runs, or None if it has no user's code."""
        values = self.settings().values()
        return next((each.folder for each in values if isinstance(each, Source | Command)), None)

    def definition(self) -> dict[str, Any]:
        """Return everything about this game or agent that can affect play, as JSON values."""
        settings = {key: value_for_id(value) for key, value in self.settings().items()}
        return {"kind": self.name, "revision": self.revision, **settings}

    def value_at(self, path: str, absent: object = 0) -> Any:
        """Return an option's value, or the value inside it at a dotted path like `weights.twos`.

        If a key in the path is missing, return `absent`. That is 0 by default, because a
        heuristic's weights of 0 are left out of its options.
        """
        option, *keys = path.split(".")
        value = getattr(self, option)
        for key in keys:
            inside = value if isinstance(value, dict) else {}
            value = inside.get(spelling_in(inside, key), absent)
        return value

    def spelled(self, paths: Iterable[str]) -> str:
        """Write this game or agent with just the options in `paths`, as in `minimax:depth=4`."""
        pairs = ",".join(f"{path}={spell(self.value_at(path))}" for path in paths)
        return f"{self.name}:{pairs}" if pairs else self.name

    def __str__(self) -> str:
        return self.spelled(self.settings())

    def __getstate__(self) -> dict[str, Any]:
        # Cached properties stay behind when a spec goes to another process.
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}


def spell(value: object) -> str:
    """Write an option's value as a user would type it."""
    if value is None:
        return "null"
    if isinstance(value, tuple | list):
        return f"[{','.join(map(spell, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key}: {spell(each)}' for key, each in sorted(value.items()))}}}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def loosely(name: str) -> str:
    """Drop a name's case, spaces, hyphens and underscores, so that its spellings compare equal."""
    return "".join(name.lower().replace("-", " ").replace("_", " ").split())


def spelling_in(keys: Collection[str], key: str) -> str:
    """Return `key` as it is spelled among `keys`, or unchanged if none is `loosely` the same."""
    if key in keys:
        return key
    return next((each for each in keys if loosely(each) == loosely(key)), key)
