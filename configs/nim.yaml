# A game of your own. From heaps of 3, 4 and 5, the first player can force a win.
game: {name: python, source: ../agents/nim.py:Nim, options: {heaps: [3, 4, 5]}}
games_per_pair: 20
agents:
  - minimax
  - minimax:depth=3
  - random
expect:
  - {agent: minimax, min_score: 0.5}
