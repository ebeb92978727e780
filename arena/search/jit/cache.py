"""Keeps machine code between runs, in the user's cache folder.

Numba's own cache watches only the file of the function that it keeps, and would run stale code
after an edit to a game. Here each file is named by a hash of all that could have gone into it.
"""

import contextlib
import hashlib
import marshal
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from arena.core.cache_folder import CODE_IN_USE, cache_folder
from arena.core.messages import notify
from arena.search.jit.fingerprint import fingerprint
from arena.search.jit.native import MachineCode, NativeFunction
from arena.search.jit.struct_layout import StateLayout, Struct, StructLayout

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_notify_once = cache(notify)
"""Show the user a notice, such as "Compiling ...", unless this process has shown it already.

A second try at compiling a function is part of the same wait, so it needs no second notice.
"""
FIRST_TIME_ONLY = "This takes some seconds, the first time only."


@dataclass(eq=False)
class Compilation:
    """A search function on its way to machine code, for one layout of its context and its state.

    The code has two ways in: the `function` itself, and the `step` that it calls over and over.
    """

    function: Callable[..., int]
    step: Callable[..., int]
    context: StructLayout
    state: StateLayout
    key: str = ""
    """The name of the code in the cache."""
    code: dict[str, tuple[Any, ...]] | None = None
    """The fields of the `MachineCode` of each of the two functions, by the function's name."""
    _loaded: dict[str, NativeFunction] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.key = self.present_key()

    def present_key(self) -> str:
        """Work out the code's name in the cache, from the functions as this process has them."""
        return f"{self.function.__name__}-{fingerprint(self.function, self.context, self.state)}"

    def is_finished(self) -> bool:
        """Say whether there is machine code. Another process may have put it in the cache."""
        if self.code is None:
            with contextlib.suppress(OSError):
                self.code = _read(_path_of(self.key)) or self.code
        return self.code is not None

    def finish(self, label: str, remark: str = FIRST_TIME_ONLY) -> None:
        """Compile the functions here and now, unless that has been done. See `cached`."""
        if self.code is None:
            self.code = cached(self.key, label, self._compile, remark)

    def bound(self, function: Callable[..., int], context: object) -> Callable[..., int]:
        """Return the machine code of one of the two functions, with its `context` filled in.

        The result is called as `result(state, *integers)`.
        """
        assert self.code
        name, layout = function.__name__, self.state
        if name not in self._loaded:
            self._loaded[name] = NativeFunction(MachineCode(*self.code[name]))
        call = self._loaded[name].bound_to(Struct(context))
        if any(layout.is_buffer):
            return lambda state, *rest: call(layout.split(layout.with_addresses(state)), *rest)
        if max(layout.words) == 1:
            return call
        return lambda state, *rest: call(layout.split(state), *rest)

    def _compile(self) -> dict[str, tuple[Any, ...]]:
        with _keeping_interrupts(), _without_numba_settings():
            from arena.search.jit.compiler import compile_search  # This is what imports Numba.

            codes = compile_search(self.function, self.step, self.context, self.state)
        return {name: tuple(code) for name, code in codes.items()}


_shared_compilation = cache(Compilation)


def compilation_for(
    function: Callable[..., int],
    step: Callable[..., int],
    context: object,
    state: tuple[int, ...],
    wide_words: int = 1,
) -> Compilation:
    """Return this process's one `Compilation` of a function, for arguments that are like these."""
    layouts = Struct(context).layout, StateLayout.of(state, wide_words)
    return _shared_compilation(function, step, *layouts)


def cached(
    key: str, label: str, compile_now: Callable[[], Any], remark: str = FIRST_TIME_ONLY
) -> Any:
    """Return the code cached under `key`, or else call `compile_now` and cache its result.

    The result can be anything that `marshal` can write. `label` names what is being compiled, for
    the notice that the user is shown, and `remark` is that notice's second sentence.
    """
    folder, path = cache_folder(), _path_of(key)
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if (code := _read(path)) is None:
                from filelock import FileLock  # It is slow to import, and seldom needed.

                # Of several workers, one compiles and the rest wait.
                stack.enter_context(FileLock(path.with_suffix(".lock")))
                code = _read(path)
        except OSError:
            obstacle = f"The cache in {folder} cannot be used; ARENA_CACHE moves it."
            _notify_once(f"Compiling {label}. {obstacle}")
            return compile_now()
        if code is None:
            _notify_once(f"Compiling {label}. {remark}")
            code = compile_now()
            with contextlib.suppress(OSError):  # With a full disk, the next run compiles again.
                body = marshal.dumps(code)
                path.write_bytes(hashlib.sha256(body).digest() + body)
    return code


def _path_of(key: str) -> Path:
    """Return the cache's file for the code that is named `key`, and note that it is in use."""
    path = cache_folder() / f"{key}.code"
    CODE_IN_USE.add(path)
    return path


@contextlib.contextmanager
def _without_numba_settings() -> Iterator[None]:
    """Hide the user's `NUMBA_` environment variables while Arena compiles.

    People set them for code of their own, such as to compile it for another processor.
    `NUMBA_NUM_THREADS` stays, as Numba does not let it change and Arena uses no threads.
    """
    names = {name for name in os.environ if name.startswith("NUMBA_")} - {"NUMBA_NUM_THREADS"}
    settings = {name: os.environ.pop(name) for name in names}
    try:
        yield
    finally:
        os.environ.update(settings)
        if config := sys.modules.get("numba.core.config"):
            config.reload_config()


@contextlib.contextmanager
def _keeping_interrupts() -> Iterator[None]:
    """Make sure that a Ctrl-C pressed while compiling still raises `KeyboardInterrupt`.

    If it arrives while LLVM is calling back into Python, Python only prints it and carries on. This
    context manager saves it, and raises it when the `with` block ends.
    """
    usual, lost = sys.unraisablehook, []

    def keep(unraisable: "sys.UnraisableHookArgs") -> None:
        if isinstance(unraisable.exc_value, KeyboardInterrupt):
            lost.append(unraisable.exc_value)
        else:
            usual(unraisable)

    sys.unraisablehook = keep
    try:
        yield
    finally:
        sys.unraisablehook = usual
        if lost:
            raise lost[0]


def _read(path: Path) -> Any:
    """Return the machine code in a cache file, or None if the file is missing or damaged.

    Damaged code would crash the process, so each file begins with a checksum.
    """
    data = path.read_bytes() if path.exists() else b""
    checksum, body = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
    return marshal.loads(body) if checksum == hashlib.sha256(body).digest() else None
