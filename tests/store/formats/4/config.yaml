game: tic-tac-toe
seed: 1
games_per_pair: 4
openings: {plies: 2}
agents:
  - {name: Zoë, type: minimax, sweep: {depth: [1, 3]}}
  - {name: "=1+1", type: random}
  - {name: broken, type: python, source: broken.py}
expect:
  - {agent: "=1+1", max_losses: 0}
