"""Options, declared once as dataclass fields.

Validation, `arena list`, the reference pages and game ids are all derived from these.
"""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

from arena.core.digest import digest
from arena.core.errors import InputError
from arena.core.source import Command, File, Source, identity

REQUIRED: Any = MISSING
NumberTree: TypeAlias = tuple["float | NumberTree", ...]
"""The type of an option that holds numbers in nested lists."""


@dataclass(frozen=True)
class Option:
    name: str
    type: Any
    default: Any
    help: str
    limits: Mapping[str, float]
    """Bounds on a number, by pydantic's names: `ge`, `gt`, `le`, `lt`, `multiple_of`."""


class OptionError(InputError):
    """An option's value does not fit the other options or the game."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key

    def __reduce__(self) -> tuple[Any, ...]:
        return OptionError, (self.key, str(self))


def option(default: Any, help: str, **limits: float) -> Any:
    """Declare a dataclass field that users can set."""
    return dataclasses.field(default=default, metadata={"help": help, "limits": limits})


def options_of(cls: type[Any]) -> list[Option]:
    return [
        Option(field.name, field.type, field.default, **field.metadata)
        for field in dataclasses.fields(cls)
        if field.metadata
    ]


@dataclass(frozen=True, kw_only=True)
class Spec:
    """A kind of game or agent, with its options. The docstring's first line is shown to users."""

    name: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    revision: ClassVar[int] = 1
    """Raise this whenever the same options would give other games, so that they are replayed."""

    def settings(self) -> dict[str, Any]:
        """The options that differ from their defaults; so adding an option changes no id."""
        values = ((each, getattr(self, each.name)) for each in options_of(type(self)))
        return {each.name: value for each, value in values if value != each.default}

    @property
    def listed_files(self) -> tuple[File, ...]:
        """Those under `files`, if it has that option."""
        return getattr(self, "files", None) or ()

    @property
    def folder(self) -> Path | None:
        """Where the user's code or program that it names is run, if it names one."""
        values = self.settings().values()
        return next((each.folder for each in values if isinstance(each, Source | Command)), None)

    def definition(self, form: int = 0) -> dict[str, Any]:
        """Everything about this spec that can change a game, as JSON values."""
        settings = {key: identity(value) for key, value in self.settings().items()}
        return {"kind": self.name, "revision": self.revision, **settings}

    def definitions(self) -> dict[int, dict[str, Any]]:
        """By digest: its definition, and then any others by which a stored run may know it."""
        return {digest(self.definition()): self.definition()}

    def value_at(self, path: str, absent: object = 0) -> Any:
        """An option's value, or with a dotted path one inside it. A weight of 0 is not kept."""
        option, *keys = path.split(".")
        value = getattr(self, option)
        for key in keys:
            inside = value if isinstance(value, dict) else {}
            alike = (each for name, each in inside.items() if loosely(name) == loosely(key))
            value = inside.get(key, next(alike, absent))
        return value

    def spelled(self, paths: Iterable[str]) -> str:
        """The one-line spec that shows just these options."""
        pairs = ",".join(f"{path}={spell(self.value_at(path))}" for path in paths)
        return f"{self.name}:{pairs}" if pairs else self.name

    def __str__(self) -> str:
        return self.spelled(self.settings())

    def __getstate__(self) -> dict[str, Any]:
        # Cached properties stay behind when a spec goes to another process.
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}


def spell(value: object) -> str:
    """An option's value as a user would type it."""
    if value is None:
        return "null"
    if isinstance(value, tuple | list):
        return f"[{','.join(map(spell, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key}: {spell(each)}' for key, each in sorted(value.items()))}}}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def loosely(name: str) -> str:
    """A name without the differences that do not matter: `Tic Tac Toe` is `tic-tac-toe`."""
    return "".join(name.lower().replace("-", " ").replace("_", " ").split())
