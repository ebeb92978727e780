# Two kinds of search, given the same time for each move. Games on a clock are not repeatable.
game: othello
seed: 7
games_per_pair: 40
openings: {plies: 4}
time: {per_move: 0.01}
agents:
  - {name: minimax, type: minimax, seconds: 0.01}
  - {name: mcts, type: mcts, seconds: 0.01}
