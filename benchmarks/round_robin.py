"""A Connect Four round-robin of depths 2, 4, 6 and 8, in Arena and in OpenSpiel."""

import itertools
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import pyspiel
from open_spiel.python.algorithms.minimax import alpha_beta_search

import arena

DEPTHS = (2, 4, 6, 8)
CONFIG = """
game: connect-four
games_per_pair: {games}
openings: {{plies: 4}}
agents: [{{name: depth, type: minimax, heuristic: zero, sweep: {{depth: [2, 4, 6, 8]}}}}]
"""


def arena_rate(games_per_pair: int) -> tuple[float, list[str]]:
    """Moves per second of the whole command, and the openings that it used."""
    with tempfile.TemporaryDirectory() as folder:
        config, out = Path(folder, "ladder.yaml"), Path(folder, "out")
        config.write_text(CONFIG.format(games=games_per_pair))
        command = [sys.executable, "-m", "arena", "run", config, "--out", out, "--workers", "1"]
        began = perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        seconds = perf_counter() - began
        results = arena.load(out)
    games = results.games
    assert list(results.standings.agent) == [f"depth-{depth}" for depth in reversed(DEPTHS)]
    openings = [moves[:7] for moves in games.moves[:games_per_pair:2]]
    return (games.plies - games.opening_plies).sum() / seconds, openings


def openspiel_rate(openings: list[str]) -> float:
    game, moves = pyspiel.load_game("connect_four"), 0
    began = perf_counter()
    for opening, depths in itertools.product(openings, itertools.permutations(DEPTHS, 2)):
        state = game.new_initial_state()
        for column in opening.split():
            state.apply_action(int(column) - 1)
        while not state.is_terminal():
            player = state.current_player()
            _, action = alpha_beta_search(game, state, lambda _: 0, depths[player], player)
            state.apply_action(action)
            moves += 1
    return moves / (perf_counter() - began)


def main() -> None:
    arena_rate(2 * 50)  # Compiling happens once for each machine, so it is not timed.
    ours, openings = arena_rate(2000)
    theirs = openspiel_rate(random.Random(0).sample(openings, 8))
    print(f"Arena {ours:,.0f} moves/s, OpenSpiel {theirs:,.0f} moves/s: {ours / theirs:.0f}×")


if __name__ == "__main__":
    main()
