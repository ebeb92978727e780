# Shallow searches at Go on a small board. Needs the extra `openspiel`.
game: {name: go, size: 7, komi: 7.5}
seed: 7
games_per_pair: 40
openings: {plies: 2}
agents:
  - {name: depth, type: minimax, sweep: {depth: [1, 2]}}
  - random
expect:
  - {agent: "depth-*", against: random, min_score: 0.8}
