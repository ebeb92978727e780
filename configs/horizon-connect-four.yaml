# The horizon effect at Connect Four. With no heuristic, depth is all that tells these agents apart.
game: connect-four
seed: 7
games_per_pair: 100
openings: {plies: 2}
agents:
  - {name: depth, type: minimax, heuristic: zero, sweep: {depth: [1, 2, 4, 6, 8, 10]}}
expect:
  - {agent: depth-10, against: depth-2, min_score: 0.7}
