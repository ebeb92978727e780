"""A first job, with nothing in the cache: beside never compiling, and beside compiling first."""

import os
import subprocess
import sys
from time import perf_counter

from benchmarks.measuring import Row, scratch_folder

HEURISTIC = """
def score(board, piece):
    return {weight} * int((board[:, 3] == piece).sum()) - int((board[:, 3] == 3 - piece).sum())
"""
OWN_HEURISTIC = "match connect-four minimax:depth=3,heuristic=mine.py:score,board=array random"
SMALL = {
    "`analyze chess` at depth 2": "analyze chess --agent minimax:depth=2",
    "20 games with your own heuristic": f"{OWN_HEURISTIC} --games 20",
    "`match tic-tac-toe minimax random`": "match tic-tac-toe minimax random",
    "4 games of Kalah": "match kalah minimax:depth=2 mcts:simulations=20 --games 4",
}
LARGE = {
    "2,000 games at depth 8": "match connect-four minimax:depth=8 minimax:depth=7 --games 2000",
    "one search of 2,000,000 simulations": "analyze go:size=5 --agent mcts:simulations=2000000",
}


def seconds_for(command, jit, is_after_an_edit=False):
    """Time a whole command with `ARENA_JIT` set to `jit`, in a new folder with a new cache."""
    with scratch_folder() as folder:

        def run(jit):
            env = os.environ | {"ARENA_CACHE": str(folder / "cache"), "ARENA_JIT": jit}
            words = [sys.executable, "-m", "arena", *command.split()]
            subprocess.run(words, cwd=folder, env=env, capture_output=True, check=True)

        if is_after_an_edit:
            (folder / "mine.py").write_text(HEURISTIC.format(weight=2))
            run("wait")
        (folder / "mine.py").write_text(HEURISTIC.format(weight=3))
        began = perf_counter()
        run(jit)
        return perf_counter() - began


def compared(work, command, other_jit, other_name, turns, is_after_an_edit=False):
    """Take turns, and keep the best of each, since a shared machine's speed wanders."""
    times = [
        (seconds_for(command, "1", is_after_an_edit), seconds_for(command, other_jit))
        for _ in range(turns)
    ]
    ours, other = map(min, zip(*times, strict=True))
    return Row(work, f"{ours:.2f} s", f"{other_name} {other:.2f} s", ours / other)


def small():
    for work, command in SMALL.items():
        yield compared(f"The first time: {work}", command, "0", "interpreted", turns=3)
    command = f"{OWN_HEURISTIC} --games 20"
    yield compared("Those 20 games after an edit", command, "0", "interpreted", 2, True)


def large():
    for work, command in LARGE.items():
        yield compared(f"The first time: {work}", command, "wait", "compiling first", turns=2)
