# The cure for the horizon effect: the same depths with and without playing out captures.
game: checkers
seed: 7
games_per_pair: 100
openings: {plies: 3}
agents:
  - {name: plain, type: minimax, sweep: {depth: [2, 3, 4]}}
  - {name: quiet, type: minimax, quiescence: true, sweep: {depth: [2, 3, 4]}}
expect:
  - {agent: quiet-4, against: plain-4, min_score: 0.6}
