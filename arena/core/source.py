"""Users' code and programs: where they are, and what about them goes into a game's id."""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.core.errors import InputError, describe_exception, suggest, trace_of


@dataclass(frozen=True)
class File:
    path: Path
    """Absolute. It is no part of any id, so a project can be moved."""
    sha256: str

    def __str__(self) -> str:
        return self.path.name


@dataclass(frozen=True)
class Source:
    """`mine.py` or `mine.py:Name`."""

    file: File
    attribute: str | None
    imports: tuple[File, ...]
    """The files beside it that it imports, directly or not."""

    def __str__(self) -> str:
        return f"{self.file}:{self.attribute}" if self.attribute else str(self.file)


@dataclass(frozen=True)
class Command:
    """A program and its arguments, which never pass through a shell."""

    words: tuple[str | File, ...]
    folder: Path = field(compare=False)
    """Where it runs: beside the file that names it."""

    def __str__(self) -> str:
        return f"[{','.join(map(str, self.words))}]"

    def arguments(self) -> list[str]:
        return [str(word.path) if isinstance(word, File) else word for word in self.words]


class Options(dict[str, Any]):
    """Settings that Arena only passes on. Their values are JSON's. Do not change them."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self))


def identity(value: Any) -> Any:
    """An option's value as it goes into an id: files count by their bytes."""
    if isinstance(value, File):
        return value.sha256
    if isinstance(value, Source):
        return [value.file.sha256, value.attribute, {str(f): f.sha256 for f in value.imports}]
    if isinstance(value, Command):
        return identity(value.words)
    return [identity(each) for each in value] if isinstance(value, tuple) else value


_plug_in_files: set[str] = set()


def load(source: Source, default_attribute: str) -> Any:
    """Run the file, and return the thing that it names."""
    path = source.file.path
    # Forget the last plug-in's modules, or this one would get its `utils` rather than its own.
    for name, loaded in list(sys.modules.items()):
        if getattr(loaded, "__dict__", {}).get("__file__") in _plug_in_files:
            del sys.modules[name]
    _plug_in_files.update(str(each.path) for each in (source.file, *source.imports))

    is_free = path.stem not in sys.modules and path.stem not in sys.stdlib_module_names
    module = ModuleType(path.stem if is_free else f"plug_in_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(path.parent))
    try:
        exec(compile(python_text(path), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        refusal = InputError(f"{path.name} does not load: {describe_exception(error)}")
        refusal.add_note(trace_of(error))
        raise refusal from None
    finally:
        # It stays on the path for late imports, but at the end, where it cannot hide Arena's.
        sys.path[:] = [*(each for each in sys.path if each != str(path.parent)), str(path.parent)]

    attribute = source.attribute or default_attribute
    if not callable(getattr(module, attribute, None)):
        own = [
            n for n, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__
        ]
        remedy = f"{suggest(attribute, own)} Name one as {path.name}:NAME." if own else "Add it."
        raise InputError(f'{path.name} has no function or class "{attribute}". {remedy}')
    return getattr(module, attribute)


def python_text(path: Path) -> bytes | str:
    """What to compile. Python reads every encoding itself, except the UTF-16 that Windows saves."""
    data = path.read_bytes()
    return data.decode("utf-16") if data[:2] in (b"\xff\xfe", b"\xfe\xff") else data
