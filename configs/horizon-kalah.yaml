# The horizon effect at Kalah. All the agents count seeds alike, so only depth tells them apart.
# On this small board the game can be solved, and so `arena explain` can judge every move.
game: {name: kalah, pits: 4, seeds: 3}
seed: 7
games_per_pair: 40
openings: {plies: 3}
agents:
  - {name: depth, type: minimax, sweep: {depth: [1, 2, 4, 6, 8]}}
expect:
  - {agent: depth-8, against: depth-2, min_score: 0.6}
