"""Deciding which of a script's imports give a stand-in, and not a real library.

A library that would open a window or move the mouse is always replaced. So is a missing one, as
most programs need it only for their own game: to show the board, say, or to serve a web page.
"""

import ast
import builtins
import difflib
import importlib.util
import inspect
import math
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from arena.core.user_code import is_user_file
from arena.plugins.scripts.pygame_parts import Pygame
from arena.plugins.scripts.stand_ins import StandIn, WhyUnknown, why_replaced
from arena.plugins.scripts.text_parts import TextLibrary
from arena.plugins.scripts.tkinter_parts import Tkinter
from arena.plugins.syntax import syntax_of

WINDOW_LIBRARIES = (
    *("arcade", "customtkinter", "kivy", "pygame", "pygame_gui", "pygame_menu", "pyglet", "PyQt5"),
    *("PyQt6", "PySide2", "PySide6", "PySimpleGUI", "tkinter", "ttkbootstrap", "turtle", "wx"),
)
"""The libraries that open windows. They are always replaced, so they need not be installed."""
_DEVICE_LIBRARIES = (
    *("curses", "keyboard", "mouse", "playsound", "pyautogui", "pydirectinput", "pynput"),
    *("pyttsx3", "winsound"),
)
"""The libraries that take over the mouse, keyboard, terminal or speakers. They are replaced too."""
_WORKING_PARTS = {
    "pygame": Pygame(),
    **dict.fromkeys(["tkinter", "customtkinter", "ttkbootstrap"], Tkinter()),
}
_TEXT_LIBRARIES = ("colorama", "prettytable", "pyfiglet", "tabulate", "termcolor", "texttable")
_HARMLESS_LIBRARIES = (
    *("google.colab", "IPython", "kaggle_environments", "matplotlib", "PIL", "rich"),
    *_TEXT_LIBRARIES,
)
"""Libraries that only show or run a game. If one is missing, a board may still be passed to it."""
_LIKENESS_OF_A_TYPO = 0.8
_DROPPED_FROM_NUMPY = {
    **dict.fromkeys(["Inf", "Infinity", "infty", "PINF"], math.inf),
    "NINF": -math.inf,
    "NaN": math.nan,
    "int": int,
    "float": float,
}
"""Names that older programs use, and that were only ever other names for these values."""

_project_folders: list[Path] = []
"""The folders of the program for which any missing library is replaced, if there is one."""
_missing: set[str] = set()
_lines_with_real_imports: set[tuple[str, int]] = set()
_usual_import = builtins.__import__


def replace_missing_libraries(folders: Iterable[Path]) -> None:
    """From now on, replace any missing library for the program whose files are in these folders."""
    _project_folders[:] = folders


def missing_libraries() -> list[str]:
    """Return the missing libraries that were replaced, except those known to be harmless."""
    return sorted(_missing)


def import_really(file: str, lines: Iterable[int]) -> None:
    """Have a missing library raise its usual error while these lines of a user's file run."""
    _lines_with_real_imports.update((file, line) for line in lines)


def import_or_stand_in(
    name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
) -> Any:
    """Act as `__import__`, but give the user's code a placeholder for a library such as pygame.

    Imports made by other libraries always get the real module, as they would mistake a placeholder
    for the real thing.
    """
    wanted = "google.colab" if name == "google" and fromlist == ("colab",) else name
    importer = str((globals or {}).get("__file__", "<none>"))
    if level or not is_user_file(importer):
        return _usual_import(name, globals, locals, fromlist, level)
    if _is_replaced(wanted):
        module = stand_in_for(name if fromlist else name.partition(".")[0], _library_of(wanted))
        if fromlist == ("*",):
            _import_all(module, globals)
        return module
    if name == "numpy":
        vars(_usual_import(name)).update(_DROPPED_FROM_NUMPY)
    return _usual_import(name, globals, locals, fromlist, level)


def _import_all(module: StandIn, variables: dict[str, Any]) -> None:
    """Do the work of `from module import *` for a placeholder, which has no list of names.

    It is taken to have every name that the importing file uses but never sets.
    """
    names = [n for n in ast.walk(syntax_of(variables["__file__"])) if isinstance(n, ast.Name)]
    assigned = {each.id for each in names if isinstance(each.ctx, ast.Store)}
    for name in sorted({each.id for each in names} - assigned - {*variables, *vars(builtins)}):
        if not name.startswith("__"):
            variables[name] = getattr(module, name, None)


def _is_replaced(module: str) -> bool:
    """Return whether a script that now imports this module gets a placeholder in its place."""
    library = _library_of(module)
    if library in WINDOW_LIBRARIES:
        return True
    if library in _DEVICE_LIBRARIES:  # A program may well have its own mouse.py.
        return not _is_the_users_own(library)
    if library in sys.modules or _can_be_imported(library) or _wants_the_real_error():
        return False
    if library in _HARMLESS_LIBRARIES:
        return True
    return bool(_project_folders) and not _is_a_slip(library)


def stand_in_for(module: str, library: str = "") -> StandIn:
    """Return the placeholder that a script gets in place of a module such as pygame."""
    library = library or _library_of(module)
    if library in WINDOW_LIBRARIES:
        return StandIn(module, why_replaced(library), _WORKING_PARTS.get(library))
    if library in _DEVICE_LIBRARIES:
        message = f"this needs a value from {library}, which is replaced so that it uses no device"
        return StandIn(module, WhyUnknown(message, only_draws=True))
    is_harmless = library in _HARMLESS_LIBRARIES
    message = f"this needs {library}, which is not installed"
    if not is_harmless:
        _missing.add(library)
        message += f" (or, if it is part of the program, {library}.py is missing)"
    why = WhyUnknown(message, only_draws=is_harmless, is_missing=not is_harmless)
    return StandIn(module, why, TextLibrary(why) if library in _TEXT_LIBRARIES else None)


def _library_of(module: str) -> str:
    is_colab = f"{module}.".startswith("google.colab.")  # Many libraries share the name google.
    return "google.colab" if is_colab else module.partition(".")[0]


def _can_be_imported(library: str) -> bool:
    try:
        return importlib.util.find_spec(library) is not None
    except (ImportError, ValueError):
        return False


def _is_the_users_own(module: str) -> bool:
    spec = PathFinder.find_spec(module)
    if spec is None:
        return False
    return is_user_file(spec.origin or next(iter(spec.submodule_search_locations or ()), "<none>"))


def _wants_the_real_error() -> bool:
    """Return whether one of the lines given to `import_really` has led to the present import."""
    frame = inspect.currentframe()
    while frame and (frame.f_code.co_filename, frame.f_lineno) not in _lines_with_real_imports:
        frame = frame.f_back
    return frame is not None


@cache
def _is_a_slip(name: str) -> bool:
    """Return whether a missing module seems to be a mistyped name, or a file in the wrong folder.

    Python's own error says more about those than a placeholder would.
    """
    if name in sys.stdlib_module_names:  # It is only for another operating system.
        return False
    own = [path for each in _project_folders for path in (*each.glob("*.py"), *each.glob("*/*.py"))]
    standard = [each for each in sys.stdlib_module_names if not each.startswith("_")]
    known = {"arena", "numpy", *standard, *(path.stem.lower() for path in own)}
    alike = difflib.get_close_matches(name.lower(), known, cutoff=_LIKENESS_OF_A_TYPO)
    # A longer name is seldom a typo: requests_mock is not requests, and gymboard is not board.
    return any(abs(len(each) - len(name)) <= 1 for each in alike)


def notebook_builtins() -> dict[str, Any]:
    """Return replacements for the names that Jupyter lets a cell use without an import."""
    shell = StandIn("get_ipython", WhyUnknown("this needs IPython's shell", only_draws=True))
    return {"display": lambda *_, **__: None, "get_ipython": shell}
