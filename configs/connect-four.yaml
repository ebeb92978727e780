# A depth ladder at Connect Four. Each opening is played twice, with the seats swapped.
game: connect-four
seed: 7
games_per_pair: 200
openings: {plies: 4}
agents:
  - ../agents/ladder.yaml
  - greedy
  - random
expect:
  - {agent: depth-8, against: depth-2, min_score: 0.6}
  - {agent: "depth-*", against: random, min_score: 0.9}
