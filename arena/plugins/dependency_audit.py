"""Seeing which files, modules and programs a user's code uses, while it loads or plays.

Python lets a program install an audit hook (PEP 578): a function that is told whenever a file is
opened, a folder is listed or a program is started. The hook is not told when code checks whether a
file exists, or when an import fails. To see those, this module wraps `os.stat`, and adds a finder
of its own to the end of Python's import system.
"""

import contextlib
import glob
import math
import os
import sys
import time
from collections.abc import Callable, Sequence
from functools import wraps
from importlib.util import source_from_cache
from types import FrameType
from typing import Any

from arena.core.dependency import Access, Use, stamp_of
from arena.core.user_code import Origin, is_user_file, origin_of_file
from arena.processes import audit

MOST_USES, MOST_FOLDERS = 20_000, 20_000
_CLOCK_TICK = 10_000_000
"""The most, in nanoseconds, by which a file's timestamp may lag behind the system's clock."""
_SYSTEM_FOLDERS = ("/dev/", "/etc/", "/proc/", "/run/lock/", "/sys/", "/usr/lib/", "/usr/share/")
_WRITING_FLAGS = os.O_WRONLY | os.O_APPEND | os.O_TRUNC | os.O_EXCL


class DependencyAudit:
    """Watches which files and programs the user's code uses, and reports each use once."""

    def __init__(self, report: Callable[[Use], None]) -> None:
        self._report = report
        self._seen: set[tuple[Access, str]] = set()
        self._own_folders: tuple[str, ...] = ()
        """The folders that the user's code has made. Their files are its output, not its input."""
        self._first_program_at = math.inf
        """The time, in nanoseconds, at which the user's code first started another program."""
        self._handlers: dict[str, Callable[..., None]] = {
            "open": self._on_open,
            "import": self._on_import,
            "ctypes.dlopen": self._on_library,
            "sqlite3.connect": self._on_database,
            "os.rename": lambda _, target, *rest: self._note(Access.WRITTEN, target),
            "os.remove": lambda path, *rest: self._note(Access.WRITTEN, path),
            "os.mkdir": self._on_new_folder,
            "os.system": lambda command: self._on_program("", command, None, None),
            "os.listdir": self._on_listing,
            "os.scandir": self._on_listing,
            "glob.glob/2": lambda pattern, _, root, *rest: self._on_wildcard(root, pattern),
            "pathlib.Path.glob": self._on_wildcard,
            "pathlib.Path.rglob": lambda root, pattern: self._on_wildcard(root, f"**/{pattern}"),
            "subprocess.Popen": self._on_program,
        }

    def start(self) -> None:
        """Begin to watch which files and programs the user's code uses.

        This cannot be undone, so do it only in a process that Arena started.
        """
        handlers, usual_stat = self._handlers, os.stat

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            # Arguments that make no sense are for the function itself to refuse.
            with contextlib.suppress(OSError, TypeError, ValueError):
                handlers[event](*arguments)

        @wraps(usual_stat)
        def stat(path: Any, **keywords: Any) -> os.stat_result:
            if keywords.get("dir_fd") is None:
                with contextlib.suppress(OSError, TypeError, ValueError):
                    self._note(Access.SOUGHT, path)
            return usual_stat(path, **keywords)

        for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if usual_stat in supported:
                supported.add(stat)
        os.stat = stat
        audit.listen(handlers, hook)
        sys.meta_path.append(self)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        """Record where Python looked for a module that is missing, as it may be installed later.

        This object is the last finder on `sys.meta_path`, so Python calls this method only when no
        other finder has found the module.
        """
        if _caller_is_the_user(through_libraries=False, through_imports=True):
            for folder in sys.path if path is None else path:
                stem = os.path.join(folder, name.rpartition(".")[2])
                for file in (f"{stem}.py", os.path.join(stem, "__init__.py")):
                    if os.path.isdir(folder or ".") and not _is_in_standard_library(file):
                        self._add(Use(Access.READ, os.path.abspath(file)))

    def _on_open(self, path: Any, mode: str | None, flags: int) -> None:
        if flags & _WRITING_FLAGS:
            self._note(Access.WRITTEN, path)
        elif flags & os.O_RDWR:
            self._note(Access.SHARED, path)
        elif os.path.basename(os.path.dirname(name := os.fsdecode(path))) == "__pycache__":
            self._note(Access.READ, source_from_cache(name))
        elif mode or os.path.isfile(name):  # `os.open`, which has no mode, opens folders too.
            self._note(Access.READ, name)

    def _on_new_folder(self, path: Any, *rest: object) -> None:
        if not os.path.lexists(path) and len(self._own_folders) < MOST_FOLDERS:
            self._own_folders += (os.path.join(os.path.abspath(os.fsdecode(path)), ""),)

    def _on_import(self, name: str, compiled_file: str | None, *rest: object) -> None:
        if compiled_file:
            self._note(Access.READ, compiled_file)

    def _on_library(self, name: Any) -> None:
        if os.path.dirname(name):  # A bare name is one of the system's.
            self._note(Access.READ, name)

    def _on_database(self, database: Any) -> None:
        if name := audit.database_file(database):
            self._note(Access.SHARED, name)

    def _on_listing(self, folder: Any) -> None:
        if not any(map(_is_matching_a_wildcard, audit.callers(__file__))):
            self._on_wildcard(folder, "*")

    def _on_wildcard(self, root: Any, pattern: Any) -> None:
        root = glob.escape(os.path.abspath(os.fsdecode(root or ".")))
        self._note(Access.LISTED, os.path.join(root, os.fsdecode(pattern)))

    def _on_program(self, program: Any, words: Any, folder: Any, environment: object) -> None:
        self._first_program_at = min(self._first_program_at, time.time_ns() - _CLOCK_TICK)
        words = audit.command_words(words)
        name = os.fsdecode(program or words[0])
        if not os.path.dirname(name) and " " not in name:
            self._add(Use(Access.STARTED, name))
        # A word may be a whole command line for a shell.
        for word in {name, *words, *(each.strip("\"'") for w in words for each in w.split())}:
            path = os.path.join(os.fsdecode(folder or "."), word)
            if os.path.isfile(path):
                self._note(Access.SHARED, path)

    def _note(self, access: Access, path: Any) -> None:
        """Report an access to a file, if both the file and the code that used it are the user's."""
        file = os.path.abspath(os.fsdecode(path))
        if (access, file) in self._seen or file.startswith(_SYSTEM_FOLDERS):
            return
        if not is_user_file(file + os.sep) or file.startswith(self._own_folders):
            return
        # Libraries look around a great deal, for reasons that have nothing to do with a move.
        is_opened = access not in (Access.SOUGHT, Access.LISTED)
        if _caller_is_the_user(through_libraries=is_opened, through_imports=is_opened):
            stamp = stamp_of(file) if access in (Access.READ, Access.SHARED) else None
            if stamp and stamp.changed_at >= self._first_program_at:
                self._add(Use(Access.WRITTEN, file))  # Its own program has just made it.
            self._add(Use(access, file, stamp))

    def _add(self, use: Use) -> None:
        key = use.access, use.path
        if key not in self._seen and len(self._seen) < MOST_USES:
            self._seen.add(key)
            self._report(use)


def _caller_is_the_user(*, through_libraries: bool, through_imports: bool) -> bool:
    """Return whether the call stack shows that a user's code, not Arena's, made the present call.

    A call that the user's code makes through the standard library always counts. One made through
    an installed library counts only with `through_libraries`, and one made by an `import` only with
    `through_imports`.
    """
    for frame in audit.callers(__file__):
        file = frame.f_code.co_filename
        origin = origin_of_file(file)
        if origin is Origin.STANDARD_LIBRARY:
            if "importlib" in file and not through_imports:
                return False
        elif origin is Origin.INSTALLED_LIBRARY:
            if not through_libraries:
                return False
        elif frame.f_code.co_name != "_open_a_copy":  # That stands in for `open` during a trial.
            return origin is not Origin.ARENA
    return through_libraries  # This is a thread that a library has started.


def _is_in_standard_library(file: str) -> bool:
    return origin_of_file(file) is Origin.STANDARD_LIBRARY


def _is_matching_a_wildcard(frame: FrameType) -> bool:
    """Return whether a stack frame belongs to `glob`, which finds the files that match a pattern.

    The pattern is recorded, so the folders that `glob` lists along the way need not be.
    """
    code = frame.f_code
    is_glob = code.co_filename == glob.__file__ or code.co_name in ("glob", "rglob")
    return is_glob and _is_in_standard_library(code.co_filename)
