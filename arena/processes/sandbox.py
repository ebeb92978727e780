"""What a sandboxed process may do: the files that it can use, and the variables that it gets.

This is the side of the process that starts it. `confinement` enforces what is decided here.
"""

import glob
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from arena.processes.confinement.enforcers import choose_enforcer
from arena.processes.confinement.policy import Enforcer, Policy
from arena.processes.private_folders import make_folder

HOME = ".home"
"""The folder, inside a sandbox's own, that serves as its home and for its temporary files."""

_NEEDED_VARIABLES = (
    *("PATH", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "JAVA_HOME"),
    *("PYTHONHOME", "PYTHONUTF8", "ARENA_JIT"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT"),
)
_SEARCH_PATHS = ("PATH", "LD_LIBRARY_PATH", "PYTHONPATH")
_PARTS_OF_AN_INSTALLATION = ("bin", "lib", "lib32", "lib64", "libexec", "include")
_SYSTEM_PATTERNS = (
    *(
        f"{prefix}/{part}"
        for prefix in ("", "/usr", "/usr/local")
        for part in (*_PARTS_OF_AN_INSTALLATION, "sbin", "share", "games")
    ),
    *("/nix/store", "/opt/homebrew", "/usr/local/Cellar", "/usr/local/opt", "/System/Library"),
    *("/Library/Frameworks", "/Library/Java", "/private/var/db/timezone"),
    # The rest of /etc may hold secrets, which a process that is run by root could read.
    *("/etc/ld.so.*", "/etc/ld-musl*", "/etc/alternatives", "/etc/localtime", "/etc/timezone"),
    *("/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/locale.alias", "/etc/mime.types"),
    *("/etc/java*", "/etc/perl", "/etc/python*", "/etc/fonts", "/etc/ssl/openssl.cnf"),
    *("/etc/crypto-policies", "/dev/random", "/dev/urandom", "/dev/zero"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu"),
    *("/sys/devices/system/node", "/sys/kernel/mm/transparent_hugepage"),
)


@dataclass(frozen=True)
class Sandbox:
    """The limits of a process that runs somebody else's code, and of all that it starts.

    Python, its libraries and the system's programs can always be read.
    """

    folder: Path
    """The one place where it can write. Whoever starts the process makes and removes it."""
    readable: tuple[Path, ...] = ()
    """Further files and folders that it can read and run."""
    env: tuple[str, ...] = ()
    """The names of further environment variables that it inherits."""
    hidden: tuple[Path, ...] = ()
    """Files and folders that it cannot read, although they lie inside a folder that it can.

    Whatever is itself named as readable stays so, such as a Python inside a hidden folder.
    """
    disk_mb: int = 256
    """How much it may add to its folder."""
    most_processes: int = 256
    """How many processes it may have at once."""

    def environment(self) -> dict[str, str]:
        """Return the environment variables that the process starts with."""
        home = str(self.folder / HOME)
        variables = dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), home)
        variables["PYTHONUSERBASE"] = site.getuserbase()  # It would move with HOME.
        on_the_path = os.environ.get("PYTHONPATH", "").split(os.pathsep)
        variables["PYTHONPATH"] = os.pathsep.join(filter(_holds_libraries, on_the_path))
        for name in (*_NEEDED_VARIABLES, *self.env):
            if name in os.environ:
                variables[name] = os.environ[name]
        # A relative entry would load the submission's files before the process is confined.
        for name in _SEARCH_PATHS:
            if entries := [*filter(os.path.isabs, variables.pop(name, "").split(os.pathsep))]:
                variables[name] = os.pathsep.join(entries)
        return variables

    def policy(self, program: str | None = None) -> Policy:
        """Return what is to be enforced on a Python process, or on the `program` at this path."""
        libraries = _python_libraries(tuple(sys.path))
        roots = [*libraries, *_installed_programs(), *_real_paths(self.readable)]
        if program and not Path(program).resolve().is_relative_to(self.folder.resolve()):
            for path in (Path(program), Path(program).resolve()):
                roots += [*_real_paths([path]), *_installation_of(path.parent)]
        hidden = _real_paths(self.hidden)
        on_the_path = _installations_on(os.environ.get("PATH", ""))
        roots += [each for each in on_the_path if not any(map(Path(each).is_relative_to, hidden))]
        # Python cannot import from a folder without listing it.
        listable = [each for each in libraries if _lying_inside(each, hidden)]
        return Policy(
            *choose_enforcer(),
            folder=os.path.realpath(self.folder),
            readable=[part for root in dict.fromkeys(roots) for part in _without(root, hidden)],
            listable=listable,
            disk_mb=self.disk_mb,
            most_processes=self.most_processes,
        )


def new_folder() -> Path:
    """Make an empty folder for a sandbox. `private_folders.remove_folder` removes it.

    On Linux and macOS it is also removed if this process is killed while it has children.
    """
    owner = ""
    if sys.platform != "win32":
        from arena.processes.orphans import CHILDREN

        owner = CHILDREN.own_mark
    return make_folder(owner)


def weakness() -> str | None:
    """Return a warning for the user if this system's kernel cannot enforce a sandbox."""
    if choose_enforcer()[0] is not Enforcer.AUDIT_HOOK:
        return None
    return (
        "This system's kernel does not enforce the sandbox. Arena checks what Python agents do, "
        "but a determined program could get round that, and other programs are not checked."
    )


def _without(root: str, hidden: Sequence[str]) -> Iterator[str]:
    """Yield paths that together cover all that is under `root`, except for what is hidden.

    The kernel can only be told what to allow, so a folder with something hidden in it is replaced
    by its other entries.
    """
    inside = _lying_inside(root, hidden)
    if not inside:
        yield root
        return
    for entry in Path(root).iterdir():
        if str(entry) not in inside and not entry.is_symlink():
            yield from _without(str(entry), inside)


def _lying_inside(folder: str, paths: Sequence[str]) -> list[str]:
    start = os.path.join(folder, "")
    return [path for path in paths if path.startswith(start) and path != folder]


@cache
def _python_libraries(search_path: tuple[str, ...]) -> list[str]:
    """Return the folders of Arena's package, of the standard library and of installed libraries.

    The rest of Python's `search_path` is left out, as it may have the project or the class in it.
    """
    standard = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib")]
    installed = filter(_holds_libraries, search_path)
    return _real_paths([Path(__file__).parents[1], *standard, *installed])


def _holds_libraries(folder: str) -> bool:
    """Return whether a package manager has installed libraries into this folder."""
    if not os.path.isabs(folder):
        return False
    is_named_so = os.path.basename(folder) in ("site-packages", "dist-packages")
    return is_named_so or bool(glob.glob("*.dist-info", root_dir=folder))


@cache
def _installed_programs() -> list[str]:
    """Return the files and folders that the system's programs, Python and Java need to run.

    A virtual environment is not taken whole, since it may have been made in the project's folder.
    """
    paths = [path for pattern in _SYSTEM_PATTERNS for path in glob.glob(pattern)]
    for prefix in (sys.prefix, sys.base_prefix, sys.exec_prefix, sys.base_exec_prefix):
        parts = (*_PARTS_OF_AN_INSTALLATION, "pyvenv.cfg", "DLLs", "Library", "Scripts", "Python")
        paths += [os.path.join(prefix, part) for part in parts]
    paths += filter(None, [sys.executable, *map(os.environ.get, ("JAVA_HOME", "SYSTEMROOT"))])
    return _real_paths(paths)


def _installation_of(programs: Path) -> list[str]:
    """Return what was installed together with a folder of programs, as by conda, nvm or pyenv."""
    prefix = programs.parent
    if prefix in map(Path, map(os.path.expanduser, ("~", "~/.local"))):
        return []  # These hold the user's own scripts.
    if programs.name == "shims":  # A version manager's, which lead to the rest of its folder.
        return _real_paths([prefix])
    if programs.name == "bin" and (prefix / "lib").is_dir():
        parts = (*_PARTS_OF_AN_INSTALLATION, "conf", "pyvenv.cfg")
        return _real_paths(prefix / part for part in parts)
    return []


@cache
def _installations_on(search_path: str) -> list[str]:
    folders = map(Path, filter(os.path.isabs, search_path.split(os.pathsep)))
    return [path for folder in folders for path in _installation_of(folder)]


def _real_paths(paths: Iterable[str | Path]) -> list[str]:
    """Return those of the paths that exist, with their symbolic links resolved."""
    return [os.path.realpath(path) for path in paths if os.path.exists(path)]
