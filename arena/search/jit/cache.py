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


@cache
def compile_cached(
    function: Callable[..., int], context: StructLayout, state: StateLayout, label: str
) -> NativeFunction:
    """Load a function's machine code from the cache, compiling it first if it is not there."""
    key = f"{function.__name__}-{fingerprint(function, context, state)}"
    code = cached(key, label, lambda: tuple(_compile(function, context, state)))
    return NativeFunction(MachineCode(*code))


def cached(key: str, label: str, compile_now: Callable[[], Any]) -> Any:
    """Return the code cached under `key`, or else call `compile_now` and cache its result.

    The result can be anything that `marshal` can write. `label` names what is being compiled, for
    the notice that tells the user to wait.
    """
    folder = cache_folder()
    path = folder / f"{key}.code"
    CODE_IN_USE.add(path)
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
            _notify_once(f"Compiling {label}. This takes some seconds, the first time only.")
            code = compile_now()
            with contextlib.suppress(OSError):  # With a full disk, the next run compiles again.
                body = marshal.dumps(code)
                path.write_bytes(hashlib.sha256(body).digest() + body)
    return code


def _compile(
    function: Callable[..., int], context: StructLayout, state: StateLayout
) -> MachineCode:
    with _keeping_interrupts(), _without_numba_settings():
        from arena.search.jit.compiler import compile_function  # This is what imports Numba.

        return compile_function(function, context, state)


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


def compile_bound(
    function: Callable[..., int],
    context: object,
    state: tuple[int, ...],
    label: str,
    wide_words: int = 1,
) -> Callable[..., int]:
    """Compile `function(context, state, *integers)`, and return it with `context` filled in.

    The result is called as `result(state, *integers)`. The game state given here is only an
    example, which shows what fields a state has.
    """
    struct, layout = Struct(context), StateLayout.of(state, wide_words)
    call = compile_cached(function, struct.layout, layout, label).bound_to(struct)
    if any(layout.is_buffer):
        return lambda state, *integers: call(layout.split(layout.with_addresses(state)), *integers)
    if max(layout.words) == 1:
        return call
    return lambda state, *integers: call(layout.split(state), *integers)
