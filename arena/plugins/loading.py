"""Loading a user's Python file, notebook or function.

Agents, heuristics, interfaces and games are all loaded by `load_module`. `load_function` does that
and then picks out the function or class that is wanted.
"""

import builtins
import inspect
import os
import pickle
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from arena.core.digest import digest
from arena.core.errors import InputError, Unavailable, describe_exception, suggest, trace_of
from arena.core.source import FileSource, PickledSource, Source, value_for_id
from arena.core.user_code import PRIVATE_PACKAGE_PREFIX
from arena.plugins.calling import check_signature, guarded, without_partials
from arena.plugins.fresh_games.seeding import GENERATORS
from arena.plugins.notebook import ORDINARY_CELLS, Notebook, is_notebook
from arena.plugins.scripts.libraries import (
    missing_libraries,
    notebook_builtins,
    replace_missing_libraries,
)
from arena.plugins.scripts.running import Script, ended_early, note_skipped, skipped_statements
from arena.plugins.syntax import may_define, parse, remember_lines

_ROOT_PACKAGE = f"{PRIVATE_PACKAGE_PREFIX}root"
"""The name of the package that a project's root folder becomes, if a relative import needs one."""

LOADED: list[object] = []
"""The user's functions and objects that this process has loaded, but that no module holds.

They are listed so that their variables too can be reset before each game.
"""


def load_module(
    source: Source,
    *,
    has_own_process: bool = True,
    is_script: bool = False,
    skips_failures: bool = False,
    variant: str = "",
) -> ModuleType:
    """Run a user's code, and return its module. Raise `InputError` if it does not load.

    If `has_own_process` is true, the code imports the files beside it just as `python file.py`
    would. Otherwise it shares the process, so those files go into a package with a unique name. Two
    users can then each have a `utils.py`. So can each `variant` of one user's code.

    `is_script` says that the code may go on to play a game of its own, which must not start. If
    such a script is a notebook, `skips_failures` lets it go on past a statement that fails. The
    caller must then show the user the `loading_warnings`. That also lets a script do without a
    missing library, unless it is a notebook that was written for Arena.
    """
    for file in source.files:
        file.check_unchanged()
    package = "" if has_own_process else _private_package_name(source, variant)
    importer = _Importer(source, package, is_script, skips_failures)
    importer.install()
    if has_own_process:
        GENERATORS.seed(0)  # Even what the code draws at random as it loads is repeatable.
    try:
        if isinstance(source, PickledSource):
            return _load_pickle(source)
        path = source.files[0].path
        if is_script and skips_failures and not (is_notebook(path) and may_define(path, "choose")):
            replace_missing_libraries([source.folder, path.parent])
        if is_notebook(path):
            return _load_notebook(source, importer)
        return importer.load_main_file()
    except Unavailable as error:
        raise Unavailable(error.cause) from None  # Another process may lack the user's subclass.
    except (Exception, SystemExit) as error:
        refusal = InputError(f"{_title(source)} does not load: {describe_exception(error)}")
        refusal.add_note(trace_of(error))
        raise refusal from None


def load_function(
    source: Source, default_name: str, *, has_own_process: bool = True, is_script: bool = False
) -> Any:
    """Load a user's code, and return the function or class that the user has named in it.

    If the user has named none, the one called `default_name` is taken. If it is a class with a
    method called `default_name`, an instance is made, and its method is returned. So it is
    for a name such as `Class.method`. The keywords are those of `load_module`.
    """
    module = load_module(source, has_own_process=has_own_process, is_script=is_script)
    name, _, method = (source.attribute or default_name).partition(".")
    found = find_function(module, source, name)
    unwrapped = without_partials(found)
    if method or (inspect.isclass(unwrapped) and hasattr(unwrapped, default_name)):
        method = method or default_name
        function = _method_of(unwrapped, name, method)
        is_static = isinstance(inspect.getattr_static(unwrapped, method, None), staticmethod)
        if is_static or inspect.ismethod(function):  # It needs no instance.
            return function
        remedy = f"{method} is a method, and needs an instance. Name a function that makes one."
        check_signature(found, [], {}, remedy)
        instance = guarded(found)
        LOADED.append(instance)
        return getattr(instance, method)
    return found


def find_function(module: ModuleType, source: Source, name: str) -> Any:
    """Return the function or class with this name in a user's module.

    If there is none, raise an `InputError` that suggests what to do.
    """
    owner, _, method = name.partition(".")
    if method:
        return _method_of(find_function(module, source, owner), owner, method)
    if callable(getattr(module, name, None)):
        return getattr(module, name)
    defined_here = [
        key
        for key, value in vars(module).items()
        if getattr(value, "__module__", "") == module.__name__
    ]
    if ended_early(module):
        remedy = "Loading ended at an input() or an exit(), so define it before that."
    elif defined_here:
        remedy = f"{suggest(name, defined_here)} Name one as {_title(source)}:NAME."
    else:
        remedy = "Add it."
    if skipped := skipped_statements(module):
        remedy += f" In the notebook: {skipped}."
    raise InputError(f'{_title(source)} has no function or class "{name}". {remedy}')


def _method_of(owner: Any, owner_name: str, name: str) -> Any:
    """Return the function that a user's class holds under `name`, or raise `InputError`."""
    if callable(getattr(owner, name, None)):
        return getattr(owner, name)
    methods = [key for key in dir(owner) if not key.startswith("_")]
    advice = suggest(name, methods) if methods else "Add it."
    raise InputError(f'{owner_name} has no method "{name}". {advice}')


def loading_warnings(module: ModuleType) -> list[str]:
    """Return warnings of the statements and libraries that a user's module was loaded without.

    Each is worded as the rest of a sentence that begins with the agent's name.
    """
    warnings = []
    if skipped := skipped_statements(module):
        warnings.append(f"was loaded without these statements: {skipped}")
    if missing := missing_libraries():
        errors = "; ".join(f"No module named {name!r}" for name in missing)
        warnings.append(
            f"was loaded without all that it imports ({errors}). "
            "If its moves need that, install the library or add the file"
        )
    return warnings


def _title(source: Source) -> str:
    """Return the name for a user's code in messages: its file's name, or else its function's."""
    return str(source.file if isinstance(source, FileSource) else source)


def _load_pickle(source: PickledSource) -> ModuleType:
    """Return a new module that holds only the function or class that was pickled."""
    for file_name, text in source.texts.items():
        remember_lines(file_name, text)
    target = pickle.loads(source.pickled)
    LOADED.append(target)
    module = ModuleType(source.name)
    setattr(module, source.attribute, target)
    return module


def _load_notebook(source: Source, importer: "_Importer") -> ModuleType:
    """Run a user's notebook, and return it as a module.

    Usually the cells that write no file are run. But if a Kaggle notebook writes its submission
    with `%%writefile`, and the user has named no function, only that file's cells are run.
    """
    notebook = Notebook(source.files[0].path)
    importer.add_written_modules(notebook.written_modules)
    cells = ORDINARY_CELLS if source.attribute else notebook.submitted_module()
    module = importer.run_main_file(cells)
    if cells == ORDINARY_CELLS:
        for name in filter(notebook.defines_anything, importer.written_modules):
            _copy_missing_names(importer, name, module)
    return module


def _copy_missing_names(importer: "_Importer", written: str, notebook: ModuleType) -> None:
    """Copy into a notebook the names that it lacks from a file that it makes with `%%writefile`.

    The notebook's agent may be defined only in that file.
    """
    try:
        variables = vars(importer.import_module(written))
    except Exception as error:
        note_skipped(vars(notebook), describe_exception(error))
        return
    for name, value in variables.items():
        if name not in vars(builtins) and not name.startswith("__"):
            vars(notebook).setdefault(name, value)


class _Importer:
    """Runs a user's main file, and finds and runs the files beside it that it imports.

    It is part of Python's import system, as a finder on `sys.meta_path`. So those files are run in
    the same way as the main one, however late they are imported.
    """

    def __init__(self, source: Source, package: str, is_script: bool, skips_failures: bool) -> None:
        self._source, self._is_script, self._skips_failures = source, is_script, skips_failures
        self._package = package
        """The package made for the user's files, or "" if they have the process to themselves."""
        own_files = source.files if source.place.is_in_package else source.imports
        self._files = {str(file.path): file for file in own_files}
        self._folders = [source.folder]
        """Where imports are looked for: the project's root, and then the main file's folder."""
        if source.place.depth:
            self._folders.append(source.files[0].path.parent)
        self._top_level_names = {
            Path(file.path.relative_to(folder).parts[0]).stem
            for file in own_files
            for folder in self._folders
            if file.path.is_relative_to(folder)
        }
        self.written_modules: list[str] = []
        """The modules that a notebook's `%%writefile` cells would make."""

    def install(self) -> None:
        """Make the files beside the user's main file importable."""
        if not self._package:
            sys.meta_path.insert(0, self)
            sys.path[:0] = map(str, self._folders)
        elif self._package not in sys.modules:  # Otherwise the same source was loaded before.
            sys.meta_path.insert(0, self)
            self._make_package(self._package)

    def _make_package(self, name: str) -> None:
        """Make a package whose modules are the user's files."""
        package = sys.modules[name] = ModuleType(name)
        package.__path__ = [*map(str, self._folders)]

    def add_written_modules(self, names: list[str]) -> None:
        """Make a notebook's `%%writefile` cells importable as modules, without writing files."""
        self.written_modules = [name for name in names if name not in sys.stdlib_module_names]
        self._top_level_names.update(self.written_modules)

    def import_module(self, name: str) -> ModuleType:
        """Import one of the user's own modules, by the name that the user knows it by."""
        return import_module(self._full_name(name))

    def load_main_file(self) -> ModuleType:
        """Run the user's main file, and return its module.

        Files that import each other in a circle may work only if a certain one is imported first,
        as it is when the program is started in its author's way. So each is tried as the first.
        """
        is_in_package = self._source.place.is_in_package
        try:
            return self._import_main_file() if is_in_package else self.run_main_file()
        except (ImportError, AttributeError, NameError) as error:
            main = self._source.files[0]
            frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
            circle = [
                frame.f_globals["__name__"]
                for frame in frames
                if frame.f_code.co_name == "<module>" and frame.f_code.co_filename in self._files
            ]
            self._files[str(main.path)] = main
            self._top_level_names.add(self._source.name)
            for first in circle:
                self._forget_modules()
                with suppress(Exception):
                    import_module(first)
                    if module := self._module_of(main.path):
                        return module
            raise

    def _forget_modules(self) -> None:
        """Have each of the user's files run anew when it is next imported."""
        for file in self._files.values():
            while module := self._module_of(file.path):
                del sys.modules[next(key for key, each in sys.modules.items() if each is module)]

    def _module_of(self, path: Path) -> ModuleType | None:
        """Return the module that has been imported from one of the user's files, if any."""
        modules = [each for name, each in sys.modules.items() if name.startswith(self._package)]
        plain = [each for each in modules if type(each) is ModuleType]
        return next((each for each in plain if vars(each).get("__file__") == str(path)), None)

    def _import_main_file(self) -> ModuleType:
        """Import the user's main file as a module of its package, and return the module."""
        path = self._source.files[0].path.relative_to(self._source.folder)
        name = ".".join(path.with_suffix("").parts)
        if self._package or not self._source.place.root_is_package:
            return self.import_module(name)
        self._make_package(_ROOT_PACKAGE)
        self._top_level_names.add(_ROOT_PACKAGE)
        return import_module(f"{_ROOT_PACKAGE}.{name}")

    def run_main_file(self, cells: str | None = None) -> ModuleType:
        """Run the user's main file in a new module, and return the module.

        For a notebook, `cells` picks the cells to run: it is the name of a module that they write
        with `%%writefile`, or `ORDINARY_CELLS` for those that write no file.
        """
        name = self._full_name(self._source.name)
        if name in sys.stdlib_module_names or name == "arena":
            name = f"plug_in_{name}"  # A file called random.py must not replace Python's module.
        if self._source.name in self.written_modules:
            name += "_notebook"
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = path = str(self._source.files[0].path)
        if cells == ORDINARY_CELLS:
            vars(module).update(notebook_builtins())
        self.run_file(module, path, cells)
        return module

    def run_file(self, module: ModuleType, path: str, cells: str | None) -> None:
        """Run a file's code in `module`.

        The text is always compiled anew. Python's cached bytecode can miss an edit that is made
        within the same second.
        """
        if self._package:
            replaced = {"__import__": self._import_privately, "input": _refuse_input}
            vars(module)["__builtins__"] = vars(builtins) | replaced
        tree = parse(Path(path), cells)
        if self._is_script:
            Script(tree, path, self._skips_failures and cells == ORDINARY_CELLS).run(module)
        else:
            exec(compile(tree, path, "exec", dont_inherit=True), vars(module))

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Tell Python's import system how to load a module, if it is one of the user's own."""
        top, _, rest = name.partition(".")
        if self._package:
            is_own, own_name = top == self._package and bool(rest), rest
        else:
            is_own, own_name = top in self._top_level_names, name
        if not is_own:
            return None
        if own_name in self.written_modules:
            notebook = str(self._source.files[0].path)
            loader = _FileLoader(name, notebook, self, cells=own_name)
            return spec_from_file_location(name, notebook, loader=loader)
        if self._is_package_of_main_file(own_name):
            path = [str(self._source.folder)]  # A file within it may have the package's own name.
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and spec.has_location:  # `sys.path` may hold a folder like "../ai".
            spec.origin = os.path.abspath(spec.origin)
        if spec and spec.origin in self._files:
            self._files[spec.origin].check_unchanged()  # It may be imported long after the start.
            spec.loader = _FileLoader(name, str(spec.origin), self)
        return spec

    def _is_package_of_main_file(self, name: str) -> bool:
        """Return whether `name` is the outermost package of which the main file is a module."""
        source = self._source
        if not source.place.is_in_package:
            return False
        return source.files[0].path.is_relative_to(source.folder / name)

    def _full_name(self, name: str) -> str:
        return f"{self._package}.{name}" if self._package else name

    def _import_privately(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        """Act as `__import__`, but look for the user's own modules in a package made for them.

        That package keeps them apart from another user's modules with the same names.
        """
        top = name.partition(".")[0]
        if level or top not in self._top_level_names:
            # With no globals, it gets none of the stand-ins that a script in this process would.
            return __import__(name, globals if level else None, locals, fromlist, level)
        __import__(self._full_name(name), globals, locals, fromlist)
        return sys.modules[self._full_name(name if fromlist else top)]


def _refuse_input(*_: object) -> NoReturn:
    """Stand in for `input` in code that shares Arena's process, and so would take its keyboard."""
    raise EOFError(
        "input() cannot be used here. Put your own game's loop under "
        'if __name__ == "__main__", so that Arena does not run it'
    )


def _private_package_name(source: Source, variant: str) -> str:
    """Return a name for the package that keeps one user's modules apart from all others.

    The name is unique to this version of the user's code, in this folder.
    """
    path = source.folder / f"{source.name}.py"
    return f"{PRIVATE_PACKAGE_PREFIX}{digest(value_for_id(source), str(path), variant):x}"


class _FileLoader(SourceFileLoader):
    """Makes Python's import system hand one of the user's files to the `_Importer` to run."""

    def __init__(self, name: str, path: str, importer: _Importer, cells: str | None = None) -> None:
        super().__init__(name, path)
        self._importer, self._cells = importer, cells

    def exec_module(self, module: ModuleType) -> None:
        self._importer.run_file(module, self.path, self._cells)
