"""Two trivial plug-ins at tic-tac-toe, on one worker."""

import tempfile
from pathlib import Path
from time import perf_counter

import arena

GAMES = 5000
SOURCE = "def choose(position, context):\n    return context.rng.choice(position.legal_moves())\n"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        agents = [Path(folder, name) for name in ("one.py", "other.py")]
        for agent in agents:
            agent.write_text(SOURCE)
        config = {"game": "tic-tac-toe", "games_per_pair": GAMES, "agents": agents}
        began = perf_counter()
        results = arena.run(config, Path(folder, "out"), workers=1)
        seconds = perf_counter() - began
    assert set(results.games.termination) == {"rules"}
    print(f"{GAMES / seconds:,.0f} games/s")


if __name__ == "__main__":
    main()
