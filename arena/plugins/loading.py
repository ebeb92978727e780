"""Loading a user's Python code, and the files beside it that it imports."""

import builtins
import inspect
import linecache
import pickle
import sys
from collections.abc import Sequence
from functools import cached_property, partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.core.digest import digest
from arena.core.errors import InputError, Unavailable, describe_exception, suggest, trace_of
from arena.core.source import FileSource, PickledSource, Source, identity
from arena.plugins import kernel, scripts
from arena.plugins.calling import guarded
from arena.plugins.functions import without_partials
from arena.plugins.notebook import ORDINARY, Notebook, is_notebook
from arena.plugins.seeding import GENERATORS
from arena.plugins.syntax import parse

LOADED: list[object] = []
"""The users' functions and objects that this process has loaded, but that no module holds."""


def load(
    source: Source, default_attribute: str, *, has_own_process: bool = True, is_script: bool = False
) -> Any:
    """The thing that the source names. A class with a method of the default name gives that."""
    module = Loader(source, has_own_process=has_own_process, is_script=is_script).run()
    found = function_of(module, source, source.attribute or default_attribute)
    if inspect.isclass(made := without_partials(found)) and hasattr(made, default_attribute):
        LOADED.append(instance := guarded(found))
        return getattr(instance, default_attribute)
    return found


def function_of(module: ModuleType, source: Source, name: str) -> Any:
    if not callable(getattr(module, name, None)):
        homes = {key: getattr(value, "__module__", "") for key, value in vars(module).items()}
        own = [key for key, home in homes.items() if home == module.__name__]
        remedy = f"{suggest(name, own)} Name one as {_title(source)}:NAME." if own else "Add it."
        if scripts.ended_early(module):
            remedy = "Loading ends at the first input(), so define it before that."
        if failures := kernel.failures(module):
            remedy += f" In the notebook: {failures}."
        raise InputError(f'{_title(source)} has no function or class "{name}". {remedy}')
    return getattr(module, name)


def _title(source: Source) -> str:
    return str(source.file if isinstance(source, FileSource) else source)


class Loader:
    """With a process of its own, a file imports as a script would. Otherwise the files beside it
    go into a private package, so that its `utils` is never confused with anyone else's.

    `is_script` says that it may end in a game of its own, which must not start. With
    `is_forgiving`, a notebook goes on past a statement that fails, and the caller must pass on
    the `warnings`.
    """

    def __init__(
        self,
        source: Source,
        *,
        has_own_process: bool,
        is_script: bool = False,
        is_forgiving: bool = False,
    ) -> None:
        for file in source.files:
            file.check_unchanged()
        self._failures = ""
        self._source, path = source, source.folder / f"{source.name}.py"
        package = (
            "" if has_own_process else f"arena_plug_in_{digest(identity(source), str(path)):x}"
        )
        self._neighbours = _Neighbours(source, package, is_script, is_forgiving)
        if package not in sys.modules:
            sys.meta_path.insert(0, self._neighbours)
        if package:
            sys.modules.setdefault(package, ModuleType(package)).__path__ = [str(path.parent)]
        else:
            sys.path.insert(0, str(path.parent))
        name = f"{package}.{path.stem}" if package else path.stem
        self._name = f"plug_in_{name}" if name in sys.stdlib_module_names | {"arena"} else name

    def run(self) -> ModuleType:
        """Run the code, and return its module."""
        if not self._neighbours.package:
            GENERATORS.seed(0)  # Even what it draws at random on import is repeatable.
        source = self._source
        try:
            return _unpickled(source) if isinstance(source, PickledSource) else self._executed()
        except Unavailable as error:
            raise Unavailable(error.cause) from None
        except (Exception, SystemExit) as error:
            refusal = InputError(
                f"{_title(self._source)} does not load: {describe_exception(error)}"
            )
            refusal.add_note(trace_of(error))
            raise refusal from None

    def _executed(self) -> ModuleType:
        neighbours, notebook = self._neighbours, self._notebook
        name = f"{self._name}_notebook" if self._source.name in neighbours.written else self._name
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = path = str(self._source.files[0].path)
        part = (ORDINARY if self._source.attribute else notebook.handed_in) if notebook else None
        if part == ORDINARY:
            kernel.prepare(module)
        _FileLoader(name, path, neighbours, part).exec_module(module)
        if notebook and part == ORDINARY:
            for written in filter(notebook.defines_anything, neighbours.written):
                kernel.adopt(module, partial(neighbours.imported, written))
        self._failures = kernel.failures(module)
        return module

    def warnings(self) -> list[str]:
        """About the last `run`. Each reads on from an agent's name."""
        warning = f"was loaded without these statements: {self._failures}"
        return [warning] if self._failures else []

    @cached_property
    def _notebook(self) -> Notebook | None:
        if not is_notebook(path := self._source.files[0].path):
            return None
        notebook = Notebook(path)
        self._neighbours.add_written(str(path), notebook.modules)
        return notebook


def _unpickled(source: PickledSource) -> ModuleType:
    for name, text in source.texts.items():
        linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    module = ModuleType(source.name)
    LOADED.append(target := pickle.loads(source.pickled))
    setattr(module, source.attribute, target)
    return module


class _Neighbours:
    """Finds the files that a source imports."""

    def __init__(self, source: Source, package: str, is_script: bool, is_forgiving: bool) -> None:
        self.package, self.is_script, self._is_forgiving = package, is_script, is_forgiving
        self.written: dict[str, str] = {}
        """The modules that a notebook's cells would write, each with that notebook's path."""
        self._files = {str(each.path): each for each in source.imports}
        folder = source.folder
        self._names = {Path(each.path.relative_to(folder).parts[0]).stem for each in source.imports}

    def add_written(self, notebook: str, modules: list[str]) -> None:
        self.written = {name: notebook for name in modules if name not in sys.stdlib_module_names}
        self._names.update(self.written)

    def imported(self, name: str) -> ModuleType:
        return import_module(f"{self.package}.{name}".lstrip("."))

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        top, _, rest = name.partition(".")
        if not (top == self.package and rest if self.package else top in self._names):
            return None
        if notebook := self.written.get(module := rest if self.package else name):
            loader = _FileLoader(name, notebook, self, module)
            return spec_from_file_location(name, notebook, loader=loader)
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin in self._files:
            self._files[spec.origin].check_unchanged()  # It may be imported long after the start.
            spec.loader = _FileLoader(name, str(spec.origin), self)
        return spec

    def execute(self, module: ModuleType, path: str, part: str | None) -> None:
        """Always from the source: cached bytecode can miss an edit made within the same second."""
        tree = parse(Path(path), part)
        if self.is_script:
            is_forgiving = self._is_forgiving and part == ORDINARY
            scripts.Script(tree, path, is_forgiving).run(module)
        else:
            exec(compile(tree, path, "exec", dont_inherit=True), vars(module))

    def private_import(
        self, name: str, scope: Any = None, local: Any = None, names: Any = (), level: int = 0
    ) -> ModuleType:
        top = name.partition(".")[0]
        if level or top not in self._names:
            return __import__(name, scope, local, names, level)
        __import__(f"{self.package}.{name}", scope, local, names)
        return sys.modules[f"{self.package}.{name if names else top}"]


class _FileLoader(SourceFileLoader):
    def __init__(
        self, name: str, path: str, neighbours: _Neighbours, part: str | None = None
    ) -> None:
        """`part` says which cells, if the file is a notebook."""
        super().__init__(name, path)
        self._neighbours, self._part = neighbours, part

    def exec_module(self, module: ModuleType) -> None:
        neighbours = self._neighbours
        if neighbours.package:
            vars(module)["__builtins__"] = vars(builtins) | {
                "__import__": neighbours.private_import
            }
        neighbours.execute(module, self.path, self._part)
