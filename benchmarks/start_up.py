"""A trivial match, which is nearly all start-up, beside importing pandas."""

import os
import subprocess
import sys
from time import perf_counter

from benchmarks.measuring import Row, scratch_folder

MATCH = "match tic-tac-toe random random --games 2"
TURNS = 10


def rows():
    with scratch_folder() as folder:
        commands = ["-m", "arena", *MATCH.split()], ["-c", "import pandas"]
        turns = [[_seconds(words, folder) for words in commands] for _ in range(TURNS)]
    # The best of each is kept, since a shared machine's speed wanders.
    ours, pandas = (map(min, zip(*times, strict=True)) for times in zip(*turns, strict=True))
    works = f"A trivial match: `{MATCH}`", "The same: CPU time of all its processes"
    for work, one, other in zip(works, ours, pandas, strict=True):
        yield Row(work, f"{one:.2f} s", f"`import pandas` {other:.2f} s", one / other)


def _seconds(words, folder):
    """The wall time and the CPU time of a Python command, with the settings that a user has."""
    env = {name: value for name, value in os.environ.items() if name != "ARENA_JIT"}
    before, began = os.times(), perf_counter()
    subprocess.run([sys.executable, *words], cwd=folder, env=env, capture_output=True, check=True)
    wall, after = perf_counter() - began, os.times()
    cpu = after.children_user + after.children_system
    return wall, cpu - before.children_user - before.children_system
