"""What the benchmarks share."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

# A child's peak memory starts from its parent's, so the command is started by a tiny process.
STOPWATCH = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - began, peak, file=sys.stderr)
"""


@dataclass
class Row:
    work: str
    ours: str
    beside: str = ""
    ratio: float | None = None

    def __str__(self):
        ratio = "" if self.ratio is None else f"{float(f'{self.ratio:.3g}'):,g}×"
        return f"| {self.work} | {self.ours} | {self.beside} | {ratio} |"


@dataclass
class Timed:
    seconds: float
    peak_megabytes: float
    """Of the largest process."""
    document: dict
    folder: Path


@contextlib.contextmanager
def scratch_folder():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def timed_run(config, folder, workers=1):
    """The whole `arena run` command, from start-up to the last file of the report."""
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(json.dumps(config))
    return timed(["run", "config.yaml", "--out", "out", "--workers", str(workers)], folder)


def timed(words, folder):
    """A command about the run in `folder`/out."""
    arena = [sys.executable, "-m", "arena", *words, "--json"]
    command = [sys.executable, "-S", "-c", STOPWATCH, *arena]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    seconds, kilobytes = map(float, done.stderr.split()[-2:])
    return Timed(seconds, kilobytes / 1024, json.loads(done.stdout), folder / "out")


def best_rates(*measures, rounds=3):
    """Take turns, and keep the best of each, since a shared machine's speed wanders."""
    return [
        max(rates)
        for rates in zip(*([each() for each in measures] for _ in range(rounds)), strict=True)
    ]


def warm_up(config):
    """Compiling happens once on each machine, so it is not timed."""
    with scratch_folder() as folder:
        timed_run({**config, "games_per_pair": 20}, folder)


def reference_lines(name):
    if "ARENA_REFERENCE" not in os.environ:
        sys.exit("Set ARENA_REFERENCE to a folder of test positions, as benchmarks.md describes.")
    return Path(os.environ["ARENA_REFERENCE"], name).read_text().splitlines()


def random_twins(games):
    agents = [{"name": name, "type": "random"} for name in ("one", "other")]
    return {"game": "tic-tac-toe", "games_per_pair": games, "agents": agents}


def check_random_draws(draws, games):
    """Exactly 8 in 63 random games of tic-tac-toe are drawn."""
    assert abs(draws / games - 8 / 63) < 5 * (8 / 63 * 55 / 63 / games) ** 0.5
