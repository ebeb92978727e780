"""The speed of `weighted` beside each game's default heuristic, and a whole tuning."""

import json
import subprocess
import sys
from functools import partial
from itertools import islice
from pathlib import Path
from time import perf_counter, process_time

import arena
from arena.core.position import game_of
from arena.core.weighted import features_of
from arena.search.searcher import Searcher
from arena.tournament.openings import random_openings
from benchmarks.measuring import Row, best_rates, scratch_folder

DEPTHS = {"mnk:rows=6,columns=6,k=4": 4, "connect-four": 8, "othello": 6, "checkers": 8}
CONFIG = Path(__file__).parents[1] / "configs" / "tune-connect-four.yaml"


def nodes_per_second(searcher, positions, depth):
    nodes, began = 0, process_time()
    for position in positions:
        searcher.begin(position)
        searcher.first_best(position.legal_moves(), depth)
        nodes += searcher.budget.spent
    return nodes / (process_time() - began)


def weighted():
    """Every feature has a weight, which is the slowest case."""
    for spec, depth in DEPTHS.items():
        game = game_of(arena.position(spec))
        positions = list(islice(random_openings(game, 10, seed=0), 100))
        weights = {each.name: 1.5 + n for n, each in enumerate(features_of(game, "weighted"))}
        default = game.heuristic_names()[0]
        both = game.heuristic("weighted", **weights), game.heuristic(default)
        searchers = [Searcher(game, each, deepest=depth) for each in both]
        ours, theirs = best_rates(
            *(partial(nodes_per_second, each, positions, depth) for each in searchers)
        )
        figures = f"{ours:,.0f} nodes/s", f"`{default}` {theirs:,.0f}"
        yield Row(f"`weighted`, {game.name}", *figures, ours / theirs)


def from_zero():
    """The whole command, with its confirmation match and report."""
    with scratch_folder() as folder:
        command = [sys.executable, "-m", "arena", "tune", CONFIG, "--out", folder, "--json"]
        began = perf_counter()
        found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        seconds = perf_counter() - began
    assert found["better"]
    gain = "{elo:+.0f} Elo ({elo_low:+.0f} to {elo_high:+.0f})".format(**found)
    yield Row(f"Tuning Connect Four from 0, {found['games']:,} games", f"{seconds:.0f} s, {gain}")
