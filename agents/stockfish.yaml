# Stockfish, at a fixed effort so that its games can be repeated.
type: uci
command: [stockfish]
nodes: 10000
options: {Threads: 1, Hash: 16}
