"""Run the `arena` command in a fork of a process that has already imported it.

Importing Arena and its libraries takes about a second, which is more than most tests' commands
do. The command still has a process of its own, with real streams and a real exit code.
"""

import atexit
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

IS_AVAILABLE = "forkserver" in multiprocessing.get_all_start_methods()
_PRELOADED = [
    __name__,
    "arena.cli",
    "arena.api.runs",
    "arena.api.results",
    "arena.search.jit.cache",
    "jinja2",
    "scipy.optimize",
    "scipy.sparse.csgraph",
    "scipy.special",
]


def run(words, cwd, env, typed, timeout):
    """Give what `subprocess.run` would for `arena WORDS`, with `typed` as its standard input."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        streams[0].write_text(typed, encoding="utf-8")
        process = context.Process(target=_become_arena, args=(words, cwd, env, streams))
        process.start()
        try:
            process.join(timeout)
            if process.exitcode is None:
                raise subprocess.TimeoutExpired(words, timeout)
        finally:
            process.kill()
        stdout, stderr = (stream.read_text(encoding="utf-8") for stream in streams[1:])
    return subprocess.CompletedProcess(words, process.exitcode, stdout, stderr)


def _become_arena(words, cwd, env, streams):
    from arena.cli import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND), number)
    sys.stdin = os.fdopen(0, encoding="utf-8")
    sys.argv = ["arena", *words]
    try:
        main(prog_name="arena")
    finally:
        atexit._run_exitfuncs()  # A fork ends without them.
