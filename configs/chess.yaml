# What a second ply is worth at chess, and what quiescence is. Needs the extra `chess`.
game: chess
seed: 7
games_per_pair: 6
openings: [e4 e5 Nf3 Nc6, d4 d5 c4 e6, e4 c5 Nf3 d6]
move_limit: 200
agents:
  - {name: depth, type: minimax, sweep: {depth: [1, 2]}}
  - {name: quiescent-2, type: minimax, depth: 2, quiescence: true}
  - random
expect:
  - {agent: quiescent-2, against: depth-2, min_score: 0.6}
  - {agent: depth-2, against: random, min_score: 0.8}
