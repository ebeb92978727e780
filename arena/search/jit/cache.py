"""Keeps compiled code between runs, in the user's cache folder.

Numba watches only the file of the function that it caches, and would run stale code after an
edit to a game. So each piece of compiled code has a folder of its own, named by a hash of all
the source that could have gone into it.
"""

import contextlib
import fcntl
import hashlib
import inspect
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numba
from platformdirs import user_cache_path

from arena.core import machine
from arena.core.notices import notify
from arena.search.jit.translate import ENTRY_OPTIONS, translate


@cache
def compile_cached(function: Callable[..., int], signature: tuple[Any, ...], label: str) -> Any:
    """The entry point of `function` compiled for `signature`, from the cache if it is there."""
    root = Path(os.environ.get("ARENA_CACHE") or user_cache_path("arena"))
    folder = root / f"{function.__name__}-{_fingerprint(function, signature)}"
    with _holding(folder) as usable:
        if usable:
            if not any(folder.rglob("*.nbc")):
                notify(f"Compiling {label}. This takes a few seconds, the first time only.")
            try:
                return _compile(function, signature, folder)
            except numba.core.errors.NumbaError:
                raise
            except Exception:  # A full disk or a damaged file. The next run starts clean.
                shutil.rmtree(folder, ignore_errors=True)
    notify(f"Compiling {label}. The cache in {root} cannot be used; ARENA_CACHE moves it.")
    return _compile(function, signature, None)


def _compile(function: Callable[..., int], signature: tuple[Any, ...], folder: Path | None) -> Any:
    dispatcher = numba.njit(**ENTRY_OPTIONS)(translate(function))
    if folder:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            dispatcher.enable_caching()
        finally:
            numba.config.CACHE_DIR = usual
    return dispatcher.compile(signature)


@contextlib.contextmanager
def _holding(folder: Path) -> Iterator[bool]:
    """Lock the folder, so that of several workers one compiles and the others load."""
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            fcntl.flock(stack.enter_context(open(folder / "lock", "w")), fcntl.LOCK_EX)
            usable = True
        except OSError:
            usable = False
        yield usable


def _fingerprint(function: Callable[..., int], signature: tuple[Any, ...]) -> str:
    """Covers `core`, this package, and the folders of the function and of each class it uses."""
    parts: list[Any] = [machine, _fingerprint, function, *signature[0].classes()]
    folders = sorted({Path(inspect.getfile(part)).parent for part in parts})
    digest = hashlib.sha256(f"{signature} {numba.__version__} {sys.version} {folders}".encode())
    for folder in folders:
        for source in sorted(folder.glob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:20]
