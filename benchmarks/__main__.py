"""Runs Arena beside each peer, checks the answers, and prints the ratios as a Markdown table.

python -m benchmarks [ROW ...]
"""

import sys

from benchmarks import (
    books,
    chess,
    examining,
    explaining,
    first_job,
    heuristics,
    marking,
    mcts,
    pairing,
    plain_games,
    puct,
    rating,
    round_robin,
    scale,
    serving,
    solving,
    start_up,
    throughput,
    tuning,
)

ROWS = {
    "round-robin": round_robin.rows,
    "heuristics": heuristics.rows,
    "plain-mcts": plain_games.mcts,
    "plain-minimax": plain_games.minimax,
    "connect-four": solving.connect_four,
    "mcts": mcts.rows,
    "chess": chess.rows,
    "go": mcts.go,
    "puct-speed": puct.speed,
    "puct-strength": puct.strength,
    "compiling": chess.first_compile,
    "start-up": start_up.rows,
    "first-small": first_job.small,
    "first-large": first_job.large,
    "random": throughput.random_games,
    "plug-ins": throughput.plug_ins,
    "many-plug-ins": throughput.many_plug_ins,
    "long-game": throughput.long_game,
    "othello": solving.othello,
    "examine": examining.rows,
    "all-moves": explaining.all_moves,
    "recording": explaining.recording,
    "weighted": tuning.weighted,
    "tuning": tuning.from_zero,
    "workers": scale.two_workers,
    "million": scale.a_million_games,
    "serving": serving.rows,
    "marking": marking.rows,
    "marking-12": marking.small_class,
    "sandbox": marking.sandbox,
    "swiss": pairing.rows,
    "league": pairing.league,
    "writer": throughput.writer,
    "rating": rating.rows,
    "books": books.rows,
}

if unknown := set(sys.argv[1:]) - ROWS.keys():
    sys.exit(f"Unknown: {', '.join(unknown)}. The rows are: {', '.join(ROWS)}.")
print("| work | Arena | beside | ratio |\n| --- | --- | --- | --- |")
for name in sys.argv[1:] or ROWS:
    for row in ROWS[name]():
        print(row, flush=True)
