# A depth ladder at checkers, beside an agent that only counts material.
game: checkers
seed: 7
games_per_pair: 40
openings: {plies: 3}
agents:
  - ../agents/ladder.yaml
  - {name: material-4, type: minimax, depth: 4, heuristic: material}
expect:
  - {agent: depth-6, against: depth-2, min_score: 0.8}
