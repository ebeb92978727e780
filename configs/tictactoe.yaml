# The four kinds of agent at tic-tac-toe. Full minimax must lose no game.
game: tic-tac-toe
seed: 7
games_per_pair: 200
agents:
  - {name: minimax, type: minimax}
  - {name: depth-2, type: minimax, depth: 2, heuristic: zero}
  - greedy
  - random
expect:
  - {agent: minimax, max_losses: 0}
