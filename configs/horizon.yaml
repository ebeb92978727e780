# The horizon effect at tic-tac-toe: depths 1 to 6, with and without a heuristic.
game: tic-tac-toe
seed: 7
games_per_pair: 200
agents:
  - {name: minimax, type: minimax}
  - {name: zero, type: minimax, heuristic: zero, sweep: {depth: [1, 2, 3, 4, 5, 6]}}
  - {name: lines, type: minimax, sweep: {depth: [1, 2, 3, 4, 5, 6]}}
expect:
  - {agent: minimax, max_losses: 0}
  - {agent: "*-6", max_losses: 0}
